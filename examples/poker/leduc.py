"""Leduc poker: `rulewright solve leduc.py`. It is worth -0.085606424 to the first seat."""

from enum import Enum, auto
from typing import NamedTuple

from rulewright import Game, Hidden, Param, PerSeat


class Card(NamedTuple):
    rank: int
    suit: int

    def __str__(self) -> str:
        return "JQK"[self.rank] + "♠♥"[self.suit]


DECK = [Card(rank, suit) for rank in range(3) for suit in range(2)]


class Bet(Enum):
    FOLD = auto()
    CALL = auto()
    RAISE = auto()


class Leduc(Game):
    """Each player antes 1 and gets one of six cards. They bet, a shared card is turned up, and they bet again.

    A raise is {small_raise} in the first round and {big_raise} in the second, and a round has at most {most_raises}.
    A pair wins the showdown, and otherwise the higher card.
    """

    small_raise, big_raise, most_raises = Param(2, least=1), Param(4, least=1), Param(2)

    cards: Hidden[PerSeat[Card]]
    board: Card | None
    stakes: PerSeat[int]

    def play(self) -> None:
        self.cards, self.stakes = self.dice.sample(DECK, 2), [1, 1]
        if not self.bet(self.small_raise):
            return
        self.board = self.dice.choice([card for card in DECK if card not in self.cards])
        if not self.bet(self.big_raise):
            return
        first, second = [(card.rank == self.board.rank, card.rank) for card in self.cards]
        if first != second:
            self.pay(0 if first > second else 1)

    def bet(self, amount: int) -> bool:
        """One round of betting. False if somebody folds."""
        seat, raises = 0, 0
        while True:
            bets = [Bet.FOLD, Bet.CALL] if raises else [Bet.CALL]
            if raises < self.most_raises:
                bets.append(Bet.RAISE)
            bet = self.ask(seat, bets, "Your bet?")
            if bet is Bet.FOLD:
                self.pay(1 - seat)
                return False
            self.stakes[seat] = self.stakes[1 - seat]
            if bet is Bet.RAISE:
                self.stakes[seat] += amount
                raises += 1
            elif raises or seat == 1:
                return True
            seat = 1 - seat

    def pay(self, winner: int) -> None:
        self.reward(winner, self.stakes[1 - winner])
        self.reward(1 - winner, -self.stakes[1 - winner])
