"""Rules whose meaning a compiler easily changes. Each has its true odds worked out by hand."""

from fractions import Fraction
from itertools import product

import pytest

from rulewright import RulewrightError, simulate, solve

HEAD = """\
import enum, functools, numpy
from typing import NamedTuple
from rulewright import *

class Sword(NamedTuple):
    power: int

class Shield(NamedTuple):
    power: int

    def __lt__(self, other):
        return self.power > other.power

class Way(enum.IntFlag):
    UP = 1
    DOWN = 2
    LEFT = 4

GEAR, SMALL, WIDTH = (Sword(1), Shield(1), Shield(2), Sword(3), Sword(4)), tuple(numpy.arange(3)), 37

def upward(end):
    yield from range(end)

class Trial(Game[int]):
    menu_size = 1

    def apply(self, action):
        self.win(0 if self.wins(self.dice.roll) else 1)

    def wins(self, roll):
"""
RISES = Fraction(sum(a < b for a, b in product(range(6), repeat=2)), 36)
CASES = {
    "a local set on a loop's only way out": (
        "got = 0\nwhile True:\n    if got >= 2:\n        got += roll(6)\n        break\n    got += 1\nreturn got > 6",
        Fraction(1, 3),
    ),
    "the left side is read before := changes it": ("last = roll(6)\nreturn last < (last := roll(6))", RISES),
    "records of two classes in one table": ("return isinstance(GEAR[roll(5) - 1], Sword)", Fraction(3, 5)),
    "an int and a float in one name": (
        "half = 1 if roll(4) > 1 else 0.5\nreturn isinstance(half, int)",
        Fraction(3, 4),
    ),
    "a bool and an int in one name": ("it = True if roll(3) == 1 else 1\nreturn it is True", Fraction(1, 3)),
    "a record's own operator": ("return Shield(roll(6)) < Shield(2)", Fraction(2, 3)),
    "flags by their values": ("return (Way.LEFT.value | roll(5)) & Way.UP.value != 0", Fraction(3, 5)),
    "bit_length of a constant": ("return roll(8) <= WIDTH.bit_length()", Fraction(3, 4)),
    "an int above 2^53 beside a float": ("return 2**53 + roll(2) - 1 > 2.0**53", Fraction(1, 2)),
    "zip reads a list as it changes": (
        "row = [0, 0]\nfor place, item in zip(range(2), row):\n    row[1] = roll(2) * (1 - place)\nreturn item == 2",
        Fraction(1, 2),
    ),
}


def game_with(tmp_path, body):
    path = tmp_path / "trial.py"
    path.write_text(HEAD + "".join(f"        {line}\n" for line in body.splitlines()))
    return path


@pytest.mark.parametrize("case", CASES)
def test_compiled_interpreted_and_solved_are_one_game(case, tmp_path):
    body, chance = CASES[case]
    game = game_with(tmp_path, body)
    compiled, interpreted = (simulate(game, games=200, seed=1, interpreted=each) for each in (False, True))
    assert (compiled.engine, compiled.outcomes) == ("compiled", interpreted.outcomes)
    assert solve(game, players="random").outcomes["first"] == pytest.approx(float(chance))


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("numbers = upward(roll(6))\nreturn any(numbers) and sum(numbers) > 2", "used already"),
        ("return roll(6) in SMALL", "numpy"),
        ("return Way.UP in (Way.LEFT | (Way.UP if roll(5) < 3 else Way.DOWN))", "use its `.value`"),
    ],
)
def test_what_cannot_be_matched_is_refused_at_its_line(body, advice, tmp_path):
    with pytest.raises(RulewrightError, match=rf"line {len((HEAD + body).splitlines())}: .*{advice}"):
        simulate(game_with(tmp_path, body), games=1)


def test_one_run_lists_every_line_that_does_not_compile(tmp_path):
    game = game_with(tmp_path, "if roll(2) == 1:\n    print(1)\nif roll(2) == 1:\n    GEAR.size\nreturn open('x')")
    with pytest.raises(RulewrightError) as caught:
        simulate(game, games=1)
    assert str(caught.value).count("trial.py, line") == 3


def test_a_bot_with_a_descriptor_that_is_not_modelled_runs_as_python(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import functools\nfrom rulewright import Bot\nfrom rulewright.pig import Choice\n"
        "class Lazy(Bot):\n"
        "    @functools.cached_property\n    def bold(self):\n        return False\n"
        "    def choose(self, view):\n        return Choice.ROLL if self.bold or view.pot < 20 else Choice.HOLD\n"
    )
    lazy = simulate("pig", players=[str(tmp_path / "bot.py"), "hold20"], games=100, seed=1)
    assert lazy.engine == "mixed"
    assert 30 < lazy.outcomes["first"].count < 75
