"""A mistake in a rule gets the author's file and line and a likely fix, in a few lines."""

import pytest

from rulewright import RulewrightError, simulate

GAME = """\
import random
from rulewright import *

TABLE = {{1: 2}}

class Mine(Game[int]):
    menu_size = 2
    goal = Param(5)
    score: int
    start_at: Setup[int]

    def bonus(self, roll: int) -> int:
        {bonus}

    def apply(self, action: int) -> None:
        {apply}
        self.score += self.bonus(self.dice.roll(6))
        if self.score > self.goal:
            self.win(self.seat)
        self.end_turn()
"""


def failure(tmp_path, *, apply="pass", bonus="return roll", interpreted=False):
    (tmp_path / "mine.py").write_text(GAME.format(apply=apply, bonus=bonus))
    with pytest.raises(RulewrightError) as caught:
        simulate(tmp_path / "mine.py", games=50, seed=1, interpreted=interpreted)
    assert len(str(caught.value).splitlines()) < 10
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("self.scroe = 1", "did you mean score?"),
        ("self.score = self.scores", "did you mean score?"),
        ("TABLE[action] = 1", "TABLE is a constant that every game shares"),
        ("self.score += len(f'{action}')", "new text cannot be made"),
        ("self.score = self.score / 2", "divide with //"),
        ("self.score += random.random() < 0.5", "roll `self.dice`"),
        ("self.score += random.randint(1, 2)", "roll `self.dice`"),
        ("self.score = sum(g := (n for n in range(3))) + sum(g)", "used already"),
        ("self.goal = 3", "goal is a parameter"),
        ("self.start_at = 3", "only `configure`"),
        ("self.bonus()", "missing a required argument"),
        ("self.score = undefined", "undefined is not defined"),
        ("self.score = self.bonus", "call it"),
        ("self.score = len({1, 2} - TABLE.keys())", "write `set(...)`"),
        ("print(self.score)", "print() does not compile"),
    ],
)
def test_code_that_does_not_compile_is_named_with_a_fix(tmp_path, line, advice):
    message = failure(tmp_path, apply=line)
    assert "mine.py, line 16" in message
    assert advice in message


def test_a_missing_return_is_named(tmp_path):
    message = failure(tmp_path, bonus="roll + 1")
    assert "mine.py, line 12" in message
    assert "add a `return`" in message


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("self.scroe = 1", "Did you mean score?"),
        ("self.score = 0.5", "Divide with //"),
        ("self.start_at = 3", "configure"),
    ],
)
def test_the_same_mistakes_fail_interpreted(tmp_path, line, advice):
    message = failure(tmp_path, apply=line, interpreted=True)
    assert "mine.py, line 16" in message
    assert advice in message


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("self.score //= action", "ZeroDivisionError"),
        ("assert action, 'no zeros'", "no zeros"),
        ("self.options[7] = 1", "IndexError"),
    ],
)
def test_a_fault_shows_the_line_and_how_to_repeat_it(tmp_path, line, error, interpreted):
    message = failure(tmp_path, apply=line, interpreted=interpreted)
    assert "mine.py, line 16" in message
    assert error in message
    assert "--seed 1 --index " in message
