"""The check in use. `is_compiled()` makes real differences between the machine code and Python."""

import time
from textwrap import indent

import pytest

import rulewright
from rulewright import envs, simulate, sweep
from rulewright.runner.cross_check import MismatchError
from rulewright.runner.watchdog import for_at_most

RACE = """\
from rulewright import Bot, Game, Hidden, Param, PerSeat, measure
from rulewright.engine.machine import is_compiled

class Race(Game[int]):
    menu_size = 2
    goal = Param(9)
    scores: PerSeat[int]

    def apply(self, action):
        self.scores[self.seat] += action + self.dice.roll(2) + self.bonus()
        if self.scores[self.seat] >= self.goal:
            self.win(self.seat)
        self.end_turn()

    def bonus(self):
        return 0

"""
LATE_BONUS = "def bonus(self):\n    return int(is_compiled() and self.scores[self.seat] > 3)"
BOT = "\nclass Mine(Bot):\n    def choose(self, view):\n        {}\n"


@pytest.fixture
def race(tmp_path):
    def write(members="", rest=""):
        (tmp_path / "race.py").write_text(RACE + indent(members, "    ") + "\n" + rest)
        return tmp_path / "race.py"

    return write


TOOLS = {
    "simulate": lambda game: simulate(game, games=1),
    "with a Python bot": lambda game: simulate(game, games=1, players=[envs.as_player(lambda seen, mask: 0), "random"]),
    "one game": lambda game: rulewright.play(game, players="mcts"),
    "solve": lambda game: rulewright.solve(game),
    "sweep": lambda game: sweep(game, vary={"goal": "8,9"}, games=1, players="random"),
    "environment": lambda game: envs.GymEnv(game),
    "contest": lambda game: rulewright.tournament(game, ["random", "mcts"], games=2, db=game.with_suffix(".db")),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_difference_stops_every_tool_and_names_the_game_decision_field_and_rule(race, tool):
    told = r"In game \d+ of seed 0, at decision \d+ \(turn \d+\): `scores\[\d\]` is \d+ interpreted, and \d+ compiled"
    with pytest.raises(MismatchError, match=rf"{told}\.\nIt was last written by Race\.apply, at .*race\.py, line 10"):
        TOOLS[tool](race(LATE_BONUS))


@pytest.mark.parametrize(
    ("members", "rest", "told"),
    [
        ("", BOT.format("return int(is_compiled())"), "the choice of mine is 0 interpreted, and 1 compiled"),
        ("def start(self): self.scores[1] = int(is_compiled())", "", r"at the start: `scores\[1\]`"),
        ("def allows(self, action): return action == 0 or is_compiled()", "", "the choice of random|the menu of seat"),
        ("def payoff(self, seat): return 1.0 + is_compiled()", "", "the payoff of seat 0 is 1.0 interpreted"),
        ("@measure\ndef odd(self): return int(is_compiled())", "", "a measure differs"),
        ("def bonus(self): return 0 if is_compiled() else 1 // 0", "", "(?s)only when interpreted.*ZeroDivisionError"),
    ],
)
def test_bots_menus_payoffs_measures_and_errors_are_compared_too(race, members, rest, told):
    with pytest.raises(MismatchError, match=told):
        simulate(race(members, rest), games=1, players="mine" if rest else "random")


def test_the_verdict_is_kept_with_the_code(race, cli, tmp_path):
    game = race("def bonus(self):\n    if not is_compiled():\n        print('interpreted')\n    return 0")
    cold, warm = (cli("simulate", game, "--games", 1, RULEWRIGHT_CACHE=tmp_path / "cache") for _ in range(2))
    assert cold.status == warm.status == 0
    assert (cold.out + cold.err).count("interpreted") > 200 > (warm.out + warm.err).count("interpreted")


def test_an_edit_that_leaves_the_compiled_code_as_it_was_is_checked_again(race):
    simulate(race("def bonus(self):\n    return 0 if is_compiled() else 0"), games=1)
    with pytest.raises(MismatchError):
        simulate(race("def bonus(self):\n    return 0 if is_compiled() else 1"), games=1)


def test_a_bot_that_would_think_for_ever_when_interpreted_does_not_hold_the_check_up(race):
    slow = BOT.format("while not is_compiled():\n            pass\n        return 1")
    assert simulate(race("", slow), games=3, players="mine").games == 3
    with pytest.raises(MismatchError):
        simulate(race(LATE_BONUS, slow), games=3, players="mine")


def test_a_long_game_is_checked_as_far_as_there_is_time(race):
    with pytest.raises(MismatchError, match="scores"):
        simulate(race(LATE_BONUS + " * 2"), games=1, set={"goal": 10**6, "max_turns": 10**6})


def test_a_difference_after_a_question_is_found(race):
    asking = "def bonus(self):\n    return self.ask(self.seat, [0, 1]) * is_compiled()"
    with pytest.raises(MismatchError, match=r"at decision \d+ .*`scores\[\d\]` is"):
        simulate(race(asking), games=1)


def test_a_sample_that_never_ends_is_given_up_even_if_it_swallows_the_first_interruption():
    rounds = []

    def endless():
        while not rounds:
            try:
                while True:
                    time.sleep(0)
            except BaseException:
                rounds.append(1)
        while True:
            time.sleep(0)

    for_at_most(0.05, endless)
    assert rounds == [1]
