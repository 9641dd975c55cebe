"""A game with secrets, with markup in its words, and with a rule that can be made to fail or never to end."""

from enum import Enum

from rulewright import Game, Hidden, Param, PerSeat


class Choice(Enum):
    WAIT = 0
    CLAIM = 1
    BREAK = 2
    SPIN = 3


class Riddle(Game[Choice]):
    """<img src=x onerror=alert(1)> Claim to win."""

    base = Param(7_000_000)
    secrets: Hidden[PerSeat[int]]
    waits: int

    def start(self) -> None:
        for seat in range(self.seats):
            self.secrets[seat] = self.base + 111_111 * (seat + 1)

    def allows(self, action: Choice) -> bool:
        return action != Choice.CLAIM or self.waits > 0

    def apply(self, action: Choice) -> None:
        assert action != Choice.BREAK, "<b>broken</b>"
        while action == Choice.SPIN:
            pass
        if action == Choice.CLAIM:
            self.win(self.seat)
        self.waits += 1
        self.secrets[self.seat] += 1
        self.end_turn()

    def describe_action(self, seat: int, action: Choice) -> str:
        return f"<i>{action.name.lower()}</i>"
