"""Kuhn poker: `rulewright solve kuhn.py`. It is worth -1/18 to the first seat."""

from enum import Enum, IntEnum, auto

from rulewright import Game, Hidden, PerSeat


class Card(IntEnum):
    JACK, QUEEN, KING = range(3)


class Act(Enum):
    CHECK = auto()
    BET = auto()
    FOLD = auto()
    CALL = auto()


class Kuhn(Game):
    """Each player antes 1 and gets one of three cards. After one round of betting, the higher card takes the pot."""

    cards: Hidden[PerSeat[Card]]

    def play(self) -> None:
        self.cards = self.dice.sample(Card, 2)
        stake = 1
        for seat in (0, 1):
            if self.ask(seat, [Act.CHECK, Act.BET], "Bet 1?") is Act.BET:
                if self.ask(1 - seat, [Act.FOLD, Act.CALL], "Call the bet?") is Act.FOLD:
                    self.pay(seat, stake)
                    return
                stake = 2
                break
        self.pay(0 if self.cards[0] > self.cards[1] else 1, stake)

    def pay(self, winner: int, stake: int) -> None:
        self.reward(winner, stake)
        self.reward(1 - winner, -stake)
