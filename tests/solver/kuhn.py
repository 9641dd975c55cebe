"""Kuhn poker written with `apply`. The one in examples/ asks."""

from enum import Enum

from rulewright import Game, Hidden, PerSeat


class Card(Enum):
    JACK, QUEEN, KING = range(3)


class Act(Enum):
    PASS, BET = range(2)


CARDS = tuple(Card)


class Kuhn(Game[Act]):
    """Each pays 1 and gets one of three cards. Either may bet 1 more, and to pass after a bet is to fold."""

    cards: Hidden[PerSeat[Card]]
    bet: bool
    passed: bool

    def start(self) -> None:
        first = self.dice.below(3)
        self.cards[0], self.cards[1] = CARDS[first], CARDS[(first + self.dice.roll(2)) % 3]

    def apply(self, action: Act) -> None:
        higher = 0 if self.cards[0].value > self.cards[1].value else 1
        if self.bet and action is Act.PASS:
            self.pay(1 - self.seat, 1)
        elif self.bet or (self.passed and action is Act.PASS):
            self.pay(higher, 2 if self.bet else 1)
        self.bet, self.passed = action is Act.BET, action is Act.PASS
        self.end_turn()

    def pay(self, winner: int, stake: int) -> None:
        self.reward(winner, stake)
        self.reward(1 - winner, -stake)
        self.win(winner)
