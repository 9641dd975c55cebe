"""Every game keeps the contract, and the suite notices a game that does not."""

from pathlib import Path
from textwrap import indent

import pytest

from rulewright.engine.files import registered_games
from rulewright.testing import ContractError, act, check_game, start

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("game", registered_games())
def test_every_registered_game_keeps_the_contract(game):
    check_game(game, games=3, decisions=80)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        (EXAMPLES / "connect_four" / "connect_four.py", {}),
        (EXAMPLES / "bazaar" / "bazaar.py", {}),
        (EXAMPLES / "bazaar" / "bazaar.py", {"set": {"seats": 4, "hand_size": 6}}),
        ("pig", {"set": {"seats": 1, "goal": 20}}),
    ],
)
def test_the_examples_keep_it_too(game, options):
    check_game(game, games=2, **options)


GAME = """\
from rulewright import *

class Mine(Game[int]):
    menu_size = 3
    total: int
    secrets: Hidden[PerSeat[int]]
    working: Scratch[int]

    def imagine(self, seat):
        self.secrets[1 - seat] = self.dice.below(2)

    def apply(self, action):
        self.total += action + self.bonus()
        self.secrets[self.seat] = self.dice.below(2)
        if self.total > 12:
            self.win(self.seat)
        self.end_turn()

    def bonus(self):
        return 0

"""


def written(tmp_path, extra=""):
    (tmp_path / "mine.py").write_text(GAME + indent(extra, "    "))
    return tmp_path / "mine.py"


def test_a_sound_game_passes(tmp_path):
    check_game(written(tmp_path))


def test_a_game_with_few_secrets_needs_no_imagine(tmp_path):
    check_game(written(tmp_path, "imagine = Game.imagine"), games=1)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("def allows(self, action):\n self.total += action\n return True", "changes `total`"),
        ("def allows(self, action):\n return self.dice.roll(6) > 0", "changes `dice`"),
        ("def allows(self, action):\n return self.total < 3", "no action is allowed"),
        ("def allows(self, action):\n return action != self.secrets[1 - self.seat]", "cannot see"),
        ("def list_options(self):\n self.options.clear()\n self.options.extend((2, 1))", "must rise"),
        ("def bonus(self):\n self.working += 1\n return self.working", "relies on a Scratch field"),
        ("def bonus(self):\n return (self.total + 9) ** 30 % 2", "64 bits"),
        ("def bonus(self):\n return self.queue.begin(OVERRIDE).amount", "never finished"),
        ("imagine = Game.imagine\ndef start(self):\n self.secrets.fill(self.dice.below(10**9))", "Give it an `imagine"),
        ("def imagine(self, seat):\n self.secrets[seat] = 7", "`imagine` changes `secrets`"),
        ("def apply(self, action):\n self.total += 1", "call `end_turn`"),
        ("def outcome_names(self):\n return {}", "`outcome_names` does not have"),
        ("def picture(self):\n return str(1 // self.total)", r"(?s)mine\.py, line 23.*ZeroDivisionError"),
    ],
)
def test_a_broken_promise_is_named(tmp_path, fault, complaint):
    with pytest.raises(ContractError, match=complaint):
        check_game(written(tmp_path, fault), decisions=30)


def test_scripted_rolls_must_all_be_made():
    game = start("pig")
    roll = game.action_at(0)
    act(game, roll, roll, rolls=[3, 4])
    assert game.pot == 7
    with pytest.raises(AssertionError, match=r"never made: \[6\]"):
        act(game, roll, rolls=[2, 6])


def test_a_simultaneous_step_takes_an_action_from_each_seat():
    game = start("codefest")
    attack, block = game.action_at(0), game.action_at(8)
    with pytest.raises(ValueError, match="All 2 seats"):
        act(game, attack)
    act(game, attack, block)
    assert [fighter.last.move.name for fighter in game.fighters] == ["ATTACK", "BLOCK"]
