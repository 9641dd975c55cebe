"""On games of any shape, `solve` agrees with trying every plan in exact fractions, within the error that it claims."""

from fractions import Fraction
from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from rulewright.runner.players import Request
from rulewright.solver.matrix_games import room_for, solve_table
from rulewright.solver.problem import Translations
from rulewright.solver.solving import solve_variant

FIRST, SECOND, DRAW = -1, -2, -3
NAMES = {"first": FIRST, "second": SECOND, "draw": DRAW, "unfinished": "never"}
PICKS = {"random": (mean, mean), "best,random": (max, mean), "random,best": (mean, min), "best": (max, min)}
often = settings(max_examples=100)


TRANSLATED = Translations()


def solve(game, players="best", error=1e-9, **options):
    """Translating the same rules for each of hundreds of mazes would take most of the time."""
    return solve_variant(*Request(game, players, **options).resolve(), error=error, translations=TRANSLATED)


def doors(rooms, count):
    way = st.tuples(st.sampled_from([1, 1, 2, 7, 1_000]), st.integers(0, rooms - 1) | st.integers(DRAW, rooms - 1))
    return st.lists(st.tuples(st.integers(0, 1), st.lists(way, min_size=1, max_size=3)), min_size=count, max_size=count)


@st.composite
def turn_games(draw):
    count = draw(st.integers(1, 6))
    return [(draw(st.integers(0, 1)), draw(doors(count, draw(st.integers(1, 3))))) for _ in range(count)]


@st.composite
def simultaneous_games(draw):
    count = draw(st.integers(1, 3))
    widths = [draw(st.integers(1, 3)) for _ in range(count)]
    return [(width, draw(doors(count, width * draw(st.integers(1, 3))))) for width in widths]


def within(found, exact, error):
    return abs(Fraction(found) - exact) <= error


@often
@given(turn_games())
def test_given_bots_get_each_chance_and_the_mean_turns(mazes, rooms):
    solved = solve(mazes.Maze, setup={"rooms": rooms}, players="random")
    exact, turns = mazes.following(rooms, {})
    assert all(within(solved.outcomes.get(name, 0), exact[way], solved.error) for name, way in NAMES.items())
    assert solved.mean_turns is None if turns is None else within(solved.mean_turns, turns, solved.turns_error)
    assert solved.error < 1e-6


@often
@given(turn_games())
def test_best_gets_the_most_then_wins_most_then_is_quickest(mazes, rooms):
    solved = solve(mazes.Maze, setup={"rooms": rooms}, players="best,random")
    tried = [mazes.following(rooms, plan) for plan in mazes.plans(rooms, 0)]
    payoff, wins = max((each[FIRST] - each[SECOND], each[FIRST]) for each, _ in tried)
    assert within(solved.payoffs[0], payoff, solved.error)
    assert solved.error < 1e-6
    assert solved.value >= wins - 1e-6
    turns = [turns for each, turns in tried if (each[FIRST] - each[SECOND], each[FIRST]) == (payoff, wins) and turns]
    assert not turns or solved.mean_turns <= min(turns) * (1 + 1e-6)


@settings(max_examples=60)
@given(turn_games(), st.sampled_from([1, 2, 5, 40, 100]), st.sampled_from(list(PICKS)), st.data())
def test_the_turn_limit_and_rewards_of_any_size_agree_with_backward_induction(mazes, rooms, limit, players, data):
    rooms = [(seat, [(1, ways) for _, ways in doors]) for seat, doors in rooms]
    count, unit = sum(len(doors) for _, doors in rooms), data.draw(st.sampled_from([None, 1.0, 1e-12, 3e9]))
    prices = unit and [unit * data.draw(st.sampled_from([0, 0, 0, -1, -2.5, 1])) for _ in range(count)]
    game, setup = (mazes.Market, {"prices": prices}) if prices else (mazes.Maze, {})
    error = min(1e-9, 1e-9 * (unit or 1))
    solved = solve(game, setup=setup | {"rooms": rooms}, players=players, set={"max_turns": limit}, error=error)
    assert within(solved.payoffs[0], mazes.within_limit(rooms, limit, PICKS[players], prices), solved.error)
    assert solved.error < 1e-7 * max(1, unit or 1)


@often
@given(turn_games())
def test_best_against_best_gets_the_value_of_the_game(mazes, rooms):
    solved = solve(mazes.Maze, setup={"rooms": rooms})
    tried = [
        [mazes.following(rooms, ours | theirs) for theirs in mazes.plans(rooms, 1)] for ours in mazes.plans(rooms, 0)
    ]
    value = max(min(ends[FIRST] - ends[SECOND] for ends, _ in replies) for replies in tried)
    assert within(solved.payoffs[0], value, solved.error)
    assert solved.error < 1e-6


def table_value(table):
    rows, columns = table.shape
    return -linprog(
        [0] * rows + [-1],
        A_ub=np.hstack([-table.T, np.ones((columns, 1))]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    ).fun


@settings(max_examples=15)
@given(simultaneous_games())
def test_simultaneous_choices_agree_with_linear_programs(mazes, rooms):
    rooms = [
        (
            width,
            [
                (1, [*ways, (sum(weight for weight, _ in ways), -1 - place % 2)])
                for place, (_, ways) in enumerate(doors)
            ],
        )
        for width, doors in rooms
    ]
    values = dict.fromkeys(range(len(rooms)), 0.0) | {FIRST: 1.0, SECOND: -1.0, DRAW: 0.0}
    for _ in range(12):
        for room, (width, doors) in enumerate(rooms):
            cells = [np.average([values[to] for _, to in ways], weights=[w for w, _ in ways]) for _, ways in doors]
            values[room] = table_value(np.reshape(cells, (-1, width)))
    solved = solve(mazes.Standoff, setup={"rooms": rooms})
    assert solved.value - solved.outcomes["second"] == pytest.approx(values[0], abs=5e-4)
    assert solved.error < 1e-9


@often
@given(st.integers(2, 6), st.integers(2, 6), st.data())
def test_neither_side_of_a_table_can_do_better_than_its_mix(rows, columns, data):
    cell = st.sampled_from([0.0, 1.0, 0.5, 1e-9, 1 - 1e-12]) | st.floats(-1, 1)
    table = np.reshape(data.draw(st.lists(cell, min_size=rows * columns, max_size=rows * columns)), (rows, columns))
    room, mixes = [*table.ravel().tolist(), *[0.0] * (room_for(rows, columns) - table.size)], [0.0] * (rows + columns)
    value = solve_table(room, rows, columns, mixes, 0)
    assert (mixes[:rows] @ table).min() > value - 1e-10
    assert (table @ mixes[rows:]).max() < value + 1e-10
    assert [sum(mixes[:rows]), sum(mixes[rows:])] == pytest.approx([1, 1])


def test_a_gamble_that_looks_good_for_a_while_does_not_stop_a_standstill_being_a_draw(mazes):
    wait, gamble = (1, [(1, 1)]), (1, [(2, FIRST), (3, 2)])
    rooms = [(0, [wait, gamble]), (1, [(1, [(1, 0)]), (1, [(1, FIRST)])]), (1, [(1, [(1, 0), (9, SECOND)])])]
    solved = solve(mazes.Maze, setup={"rooms": rooms})
    assert (solved.outcomes["unfinished"], solved.mean_turns) == (1, None)
    assert solved.error < 1e-9


@pytest.mark.parametrize("length", [300, 6_000])
def test_a_long_drunken_walk_comes_out_as_the_gambler_s_ruin(mazes, length):
    def step(room):
        return SECOND if room < 0 else FIRST if room == length else room

    rooms = [(0, [(1, [(1, step(room - 1)), (1, step(room + 1))])]) for room in range(length)]
    solved = solve(mazes.Maze, setup={"rooms": rooms}, players="random")
    assert within(solved.value, Fraction(1, length + 1), solved.error)
    assert within(solved.mean_turns, length, solved.turns_error)
    assert solved.error < 1e-9


def test_a_chance_of_one_in_a_million_each_turn_is_no_slower_and_no_less_exact(mazes):
    rooms = [(0, [(1, [(1, FIRST), (999_999, 1)])]), (1, [(1, [(1, SECOND), (999_999, 0)])])]
    solved = solve(mazes.Maze, setup={"rooms": rooms}, players="random")
    assert within(solved.value, Fraction(10**6, 2 * 10**6 - 1), solved.error)
    assert solved.error < 1e-9


def test_where_no_strategy_is_quite_the_best_the_error_says_so(mazes):
    """Hide or run: the first can get as near to a sure win as it likes, but never there."""
    hide, win, lose = (1, [(1, 0)]), (1, [(1, FIRST)]), (1, [(1, SECOND)])
    solved = solve(mazes.Standoff, setup={"rooms": [(2, [hide, win, win, lose])]})
    assert 1 - (solved.value - solved.outcomes["second"]) <= 2 * solved.error < 1e-5


def test_a_plateau_on_which_play_could_dawdle_for_aeons_does_not_loosen_the_error(mazes):
    """Each rung is climbed safely, or at the risk of falling to the foot. At the top a coin is tossed."""
    rungs = [(0, [(1, [(1, rung + 1)]), (1, [(1, rung + 1), (1, 0)])]) for rung in range(100)]
    rooms = [*rungs, (0, [(1, [(1, FIRST), (2, SECOND)])])]
    solved = solve(mazes.Maze, setup={"rooms": rooms}, players="best,random")
    assert within(solved.value, Fraction(1, 3), solved.error)
    assert solved.error < 1e-9
    assert solved.mean_turns == pytest.approx(101)


def test_a_mix_holds_no_rare_move_that_a_patient_opponent_could_wait_for(mazes):
    wait, win, gamble = (1, [(1, 0)]), (1, [(1, FIRST)]), (1, [(2, FIRST), (1, SECOND)])
    solved = solve(mazes.Standoff, setup={"rooms": [(2, [win, wait, wait, gamble])]})
    assert within(solved.value, Fraction(2, 3), solved.error)
    assert solved.error < 1e-5
