"""Walking a game's tree from Python, against `pyspiel`."""

from benchmarks.harness import HERE
from rulewright.envs import initial_state

CONNECT_FOUR = HERE.parent / "examples" / "connect_four" / "connect_four.py"
LEDUC = HERE.parent / "tests" / "solver" / "leduc.py"


def walk_ours(state, depth):
    if state.is_terminal():
        state.payoffs()
        return 1
    nodes = 1
    if depth and state.is_chance():
        for face, _ in state.chance_outcomes():
            nodes += walk_ours(state.child(face), depth - 1)
    elif depth:
        for action in state.legal_actions():
            nodes += walk_ours(state.child(action), depth - 1)
    return nodes


def walk_theirs(state, depth):
    if state.is_terminal():
        state.returns()
        return 1
    nodes = 1
    if depth and state.is_chance_node():
        for face, _ in state.chance_outcomes():
            nodes += walk_theirs(state.child(face), depth - 1)
    elif depth:
        for action in state.legal_actions():
            nodes += walk_theirs(state.child(action), depth - 1)
    return nodes


def compare(bench, job, ours, theirs, depth, repeat):
    nodes = walk_ours(ours, depth)
    assert nodes == walk_theirs(theirs, depth)
    our_speed = nodes / bench.seconds(lambda: walk_ours(ours, depth), repeat)
    their_speed = nodes / bench.seconds(lambda: walk_theirs(theirs, depth), repeat)
    detail = f"{our_speed:,.0f} nodes/s; pyspiel {their_speed:,.0f}"
    bench.row(f"Walking {job} from Python", our_speed / their_speed, "pyspiel", detail, least=1)


def measure(bench):
    import pyspiel

    def theirs(name):
        return pyspiel.load_game(name).new_initial_state()

    compare(bench, "Connect Four to depth 6", initial_state(CONNECT_FOUR), theirs("connect_four"), 6, 10)
    compare(bench, "all of Leduc poker", initial_state(LEDUC), theirs("leduc_poker"), 99, 30)
