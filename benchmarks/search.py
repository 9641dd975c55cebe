"""`mcts`: its speed beside OpenSpiel's, and its strength beside `best` and `greedy`."""

import pyspiel

import rulewright
from rulewright.runner.players import Request, seated
from rulewright.runner.table import CompiledHost

SIMULATIONS = 10_000
POSITIONS = ((0, 0, 8), (30, 45, 14), (60, 55, 20), (75, 88, 6))
"""Pig's two scores and its pot, with the first seat to decide."""


def their_state(game, position):
    """Reached by play, since a state cannot be written to."""
    state = game.new_initial_state()
    for seat, points in enumerate(position):
        while points:
            face = 2 if points % 2 == 0 else 3
            state.apply_action(0)
            state.apply_action(face - 1)
            points -= face
        if seat < 2:
            state.apply_action(1)
    return state


def their_search():
    game = pyspiel.load_game("pig")
    states = [their_state(game, position) for position in POSITIONS]
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, SIMULATIONS, 1_000, False, 1, False)
    return lambda: [bot.step(state) for state in states]


def our_search(guided):
    variant, players = Request("pig", "mcts", set={"mcts.simulations": SIMULATIONS, "mcts.guided": guided}).resolve()
    host, views = CompiledHost(variant, seated(variant, players)[0], 0), [variant.start() for _ in POSITIONS]
    for view, position in zip(views, POSITIONS, strict=True):
        view.scores[0], view.scores[1], view.pot = position
    return lambda: [(host.begin(0, 1), host.choose([0], [view])) for view in views]


def measure(bench):
    theirs, simulations = bench.seconds(their_search()), SIMULATIONS * len(POSITIONS)
    for guided, job in enumerate(("mcts on Pig, random play-outs", "mcts on Pig, guided play-outs (the default)")):
        ours = bench.seconds(our_search(guided))
        detail = f"{simulations / ours:,.0f} simulations/s against {simulations / theirs:,.0f}"
        bench.row(job, theirs / ours, "OpenSpiel's C++ MCTS", detail, least=5)

    def wins(game, players, outcome, games):
        return rulewright.simulate(game, players=players, games=games, seed=1).outcomes[outcome]

    for game, others, outcome, games in (("kerplop", [], "won", 200), ("pig", ["best"], "first", 200)):
        rate, best = wins(game, ["mcts", *others], outcome, games), rulewright.solve(game, players=["best", *others])
        detail = f"{rate.rate:.1%} ({rate.low:.1%} to {rate.high:.1%}) against {best.value:.1%}"
        bench.row(f"mcts's wins in {game}", rate.rate / best.value, "best's", detail)
    red, blue = wins("chronicle", "mcts,greedy", "red", 25), wins("chronicle", "greedy,mcts", "blue", 25)
    won = red.count + blue.count
    bench.row("mcts's wins in Chronicle", won / max(1, 50 - won), "greedy's wins and draws", f"{won} of 50", least=1.5)
