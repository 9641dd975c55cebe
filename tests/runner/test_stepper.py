import io

import pytest
from rich.console import Console

from rulewright import Game, PlayError, Variant, play, simulate
from rulewright.engine.errors import IllegalActionError
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.testing import check_game

HUMANS = [Player("human", None)] * 2


class Nim(Game[int]):
    menu_size = 4
    pile: int

    def start(self) -> None:
        self.pile = 2

    def allows(self, action: int) -> bool:
        if action > self.pile:
            return self.refuse("only {} stones are left", self.pile)
        return action > 0

    def apply(self, action: int) -> None:
        self.pile -= action
        if self.pile == 0:
            self.win(self.seat)
        self.end_turn()


@pytest.mark.parametrize(
    ("action", "told"),
    [
        (3, "3 is not allowed now: only 2 stones are left."),
        (0, "0 is not allowed now."),
        (9, "9 is not allowed now: the actions are 0 to 3."),
    ],
)
def test_a_refused_action_carries_the_rules_reason(action, told):
    with pytest.raises(IllegalActionError) as caught:
        Match(Variant(Nim), HUMANS, 0).submit(0, action)

    assert str(caught.value) == told


def test_the_reason_reaches_the_terminal_and_the_rules_still_compile(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("3\n2\n"))
    console = Console(file=io.StringIO())

    assert play(Nim, console=console).outcome == "first"

    assert "only 2 stones are left" in console.file.getvalue()
    check_game(Nim)


def test_a_rule_that_loops_for_ever_is_stopped_and_named():
    class Stuck(Nim):
        def apply(self, action: int) -> None:
            while self.pile:
                self.pile = action

    match = Match(Variant(Stuck), HUMANS, 0, most_seconds=0.2)
    match.submit(0, 1)

    with pytest.raises(PlayError, match=r"(?s)test_stepper\.py, line \d+, in apply.*Does it loop for ever\?"):
        match.step()


def test_a_dead_end_under_a_search_is_reported_without_playing_the_search_as_python():
    class DeadEnd(Nim):
        def start(self) -> None:
            self.pile = 201

        def allows(self, action: int) -> bool:
            return action == 2 <= self.pile

    with pytest.raises(PlayError, match="no action is allowed"):
        simulate(DeadEnd, players="mcts", games=2, seed=1)
