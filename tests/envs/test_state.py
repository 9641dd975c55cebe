"""The state for researchers, against OpenSpiel's own games and algorithms."""

import copy
import gc
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from rulewright import Game, InputError, Param, RulewrightError, solve
from rulewright.engine.errors import IllegalActionError
from rulewright.envs import initial_state

EXAMPLES = Path(__file__).parents[2] / "examples"
LEDUC = Path(__file__).parents[1] / "solver" / "leduc.py"
CONNECT_FOUR, BAZAAR = EXAMPLES / "connect_four" / "connect_four.py", EXAMPLES / "bazaar" / "bazaar.py"


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


def every_state(state):
    yield state
    for action in state.legal_actions() + [face for face, _ in state.chance_outcomes()]:
        yield from every_state(state.child(action))


def after(state, *actions):
    for action in actions:
        state = state.child(action)
    return state


def test_leduc_has_the_tree_and_the_payoffs_of_openspiel_s(pyspiel):
    def compare(ours, theirs):
        assert (ours.is_terminal(), ours.is_chance()) == (theirs.is_terminal(), theirs.is_chance_node())
        assert list(ours.payoffs()) == theirs.returns()
        if ours.is_chance():
            (faces, chances), (cards, wanted) = zip(*ours.chance_outcomes()), zip(*theirs.chance_outcomes())  # noqa: B905
            assert chances == pytest.approx(wanted)
        else:
            faces, cards = ours.legal_actions(), theirs.legal_actions()
            assert faces == cards
        for seat in ours.seats():
            assert seat == theirs.current_player()
            names.add((ours.information_key(seat), theirs.information_state_string(seat)))
        return 1 + sum(compare(ours.child(a), theirs.child(b)) for a, b in zip(faces, cards, strict=True))

    names = set()
    assert compare(initial_state(LEDUC), pyspiel.load_game("leduc_poker").new_initial_state()) == 9_457
    assert len(names) == len(dict(names)) == len({name for _, name in names}) == 936


def test_expectimax_over_states_gives_the_solver_s_value():
    values = {}

    def value(state):
        if state.is_terminal():
            return state.payoffs()[0]
        if state not in values:
            means = [
                sum(chance * value(child) for child, chance in state.outcomes(action).items())
                for action in state.legal_actions()
            ]
            values[state] = max(means) if state.seats() == (0,) else min(means)
        return values[state]

    options = {"columns": 4, "rows": 3, "line": 3}
    assert value(initial_state(CONNECT_FOUR, set=options)) == 2 * solve(CONNECT_FOUR, set=options).value - 1 == 1
    # The first seat has one turn to reach 4, and then the game is unfinished.
    assert value(initial_state("pig", set={"goal": 4, "max_turns": 1})) == pytest.approx(3 / 6 + 2 / 6 * 5 / 6)


def test_states_are_equal_when_play_from_them_is_the_same():
    root = initial_state(CONNECT_FOUR)
    one, other = after(root, 0, 1, 2), after(initial_state(CONNECT_FOUR), 2, 1, 0)
    assert len({one, other, copy.copy(one), copy.deepcopy(one), pickle.loads(pickle.dumps(one))}) == 1
    assert one.information_key(0) != other.information_key(0)
    assert one != after(root, 0, 2, 1) and root != initial_state(CONNECT_FOUR, set={"line": 3})
    dealt = after(initial_state(LEDUC), 0, 0)
    assert after(dealt, 1, 2, 1, 0) != after(dealt, 2, 1, 0)


def test_a_state_is_printed_and_shows_a_seat_only_its_own_view():
    state = after(initial_state(LEDUC), 5, 3, 2)
    assert "first 5, second 3" in str(state) and repr(state).endswith("leduc.py: second to act>")
    assert "first ?, second 3" in state.describe(1) and list(state.view(1).cards) == [0, 3]
    assert [state.describe_action(1, action) for action in state.legal_actions()] == ["fold", "call", "raise"]
    assert state.child(0).ending().winners == (0,)
    assert "set up" in str(initial_state(LEDUC))


def test_a_pickled_state_opens_in_another_process_unless_the_rules_have_changed(tmp_path):
    (game := tmp_path / "poker.py").write_text(LEDUC.read_text())
    state = after(initial_state(game), 5, 3, 2)
    program = [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer).child(0).payoffs())"]
    assert subprocess.check_output(program, input=pickle.dumps(state)).strip() == b"(1.0, -1.0)"
    game.write_text(LEDUC.read_text().replace("(2, 4)", "(2, 8)"))
    assert b"have changed" in subprocess.run(program, input=pickle.dumps(state), capture_output=True).stderr


def test_seats_that_choose_at_once_give_their_actions_together():
    state = initial_state("codefest").sample(random.Random(1))
    assert state.seats() == (0, 1) and state.legal_actions(1) == state.legal_actions(seat=0) == list(range(12))
    assert sum(state.outcomes(0, np.int64(4)).values()) == pytest.approx(1)
    with pytest.raises(InputError, match="name one"):
        state.legal_actions()


@pytest.mark.parametrize(
    ("actions", "error", "complaint"),
    [
        ((1,), IllegalActionError, "hold is not allowed"),
        ((2,), IllegalActionError, "from 0 to 1"),
        ((-1,), IllegalActionError, "from 0 to 1"),
        ((10**30,), IllegalActionError, "from 0 to 1"),
        ((), IllegalActionError, "not 0"),
        ((0,) * 20, IllegalActionError, "not 20"),
        (("roll",), TypeError, "integer"),
    ],
)
def test_a_wrong_action_is_refused(actions, error, complaint):
    with pytest.raises(error, match=complaint):
        initial_state("pig").child(*actions)


class Rolls(Game[int]):
    seats, menu_size = 1, 4
    one = Param(1)
    total: int

    def apply(self, action):
        if action == 0:
            while (roll := self.dice.roll(3)) == 1:
                continue
            self.total = roll
        elif action == 1:
            self.total = self.dice.chance(30) + self.dice.chance(1, 10**9)
        elif action == 2:
            self.total = 6 // self.dice.below(2)
        else:
            self.total = (self.one << 80) >> 78
        self.win(0)


def test_faces_that_do_the_same_are_one_outcome():
    state = initial_state(Rolls).child(1)
    assert state.chance_outcomes() == [(0, 0.3), (30, 0.7)] and state.child(0) == state.child(17) != state.child(30)
    chances = {child.view().total: chance for child, chance in state.outcomes().items()}
    assert chances == pytest.approx({0: 0.7, 1: 0.3, 2: 0.3e-9}, rel=1e-6)


def test_a_rule_may_roll_until_it_passes():
    state = initial_state(Rolls).child(0)
    assert after(state, 0, 0, 0).is_chance() and after(state, 0, 0, 0, 2).view().total == 3
    assert {state.sample(random.Random(seed)).view().total for seed in range(20)} == {2, 3}
    with pytest.raises(InputError, match=r"256 draws.*\n.*test_state.py, line \d+.*\n.*roll.*\nA rule that rolls"):
        state.outcomes()


class Crumbs(Game[int]):
    """Rolls again, for rewards that are tiny and not opposed."""

    menu_size = 1

    def apply(self, action):
        while (roll := self.dice.roll(3)) == 1:
            continue
        self.reward(0, roll * 1e-12)
        self.tie()


def test_openspiel_plays_a_rule_that_rolls_again_and_is_told_the_sum_on_any_scale(pyspiel):
    from rulewright.envs import to_openspiel

    game = to_openspiel(Crumbs)
    assert game.get_type().utility == pyspiel.GameType.Utility.GENERAL_SUM
    pyspiel.random_sim_test(game, num_sims=5, serialize=False, verbose=False)


def test_a_failing_rule_is_shown_at_its_line_and_large_numbers_are_played_as_python_would():
    root = initial_state(Rolls)
    assert after(root, 2, 1).view().total == 6 and root.child(3).view().total == 4
    with pytest.raises(RulewrightError, match=r"(?s)test_state\.py, line .*ZeroDivisionError"):
        after(root, 2, 0)


def test_threads_share_a_tree_and_no_state_is_leaked():
    root = initial_state(LEDUC)
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: tuple(map(hash, every_state(root))), range(3)))) == 1
    gc.collect()
    before = sys.getallocatedblocks()
    assert sum(1 for _ in every_state(root)) == 9_457
    assert sys.getallocatedblocks() < before + 500


@pytest.mark.parametrize(
    ("game", "values"),
    [
        (LEDUC, {}),
        (CONNECT_FOUR, {}),
        (BAZAAR, {"seats": 3}),
        ("pig", {"goal": 10}),
        ("codefest", {"hp": 30}),
        ("kerplop", {}),
    ],
    ids=lambda each: getattr(each, "stem", str(each)),
)
def test_openspiel_s_consistency_test_passes(pyspiel, game, values):
    from rulewright.envs import to_openspiel

    pyspiel.random_sim_test(to_openspiel(game, set=values), num_sims=2, serialize=True, verbose=False)


def test_openspiel_s_cfr_and_exploitability_give_what_they_do_on_its_own_leduc(pyspiel):
    from open_spiel.python import policy
    from open_spiel.python.algorithms import exploitability

    from rulewright.envs import to_openspiel

    def gap(game):
        solver = pyspiel.CFRSolver(game)
        for _ in range(2):
            solver.evaluate_and_update_policy()
        return pyspiel.exploitability(game, solver.average_policy())

    ours, theirs = to_openspiel(LEDUC), pyspiel.load_game("leduc_poker")
    assert (ours.min_utility(), ours.max_utility(), ours.max_game_length()) == (-13, 13, theirs.max_game_length())
    assert gap(ours) == pytest.approx(gap(theirs))
    assert exploitability.exploitability(ours, policy.UniformRandomPolicy(ours)) == pytest.approx(2.373611111)


class Pennies(Game[int]):
    """The first seat wins 2 if both show heads, 1 if both show tails, and otherwise loses 1."""

    menu_size, simultaneous = 2, True
    heads: int

    def apply(self, action):
        self.heads += action

    def resolve(self):
        self.reward(0, (1, -1, 2)[self.heads])
        self.reward(1, -(1, -1, 2)[self.heads])
        self.end_game("shown")


def test_in_openspiel_seats_that_choose_at_once_cannot_see_each_other(pyspiel):
    from open_spiel.python.algorithms import cfr

    from rulewright.envs import to_openspiel

    solver = cfr.CFRPlusSolver(to_openspiel(Pennies))
    for _ in range(300):
        solver.evaluate_and_update_policy()
    assert solver.average_policy().action_probability_array == pytest.approx(np.array([[0.6, 0.4]] * 2), abs=0.01)
