"""Leduc poker written with `apply`. The one in examples/ asks."""

from enum import Enum

from rulewright import Game, Hidden, List, PerSeat, size

CARDS, MOST_RAISES, RAISES = 6, 2, (2, 4)


class Act(Enum):
    FOLD, CALL, RAISE = range(3)


class Leduc(Game[Act]):
    """Each pays 1 and gets one of six cards, two of a rank. They bet, a card is turned up, and they bet again.

    A pair wins, and otherwise the higher rank.
    """

    deck: Hidden[List[int]] = size(CARDS)
    cards: Hidden[PerSeat[int]]
    board: int | None
    paid: PerSeat[int]
    raises: int
    acted: bool

    def start(self) -> None:
        self.deck.extend(range(CARDS))
        for seat in range(2):
            self.cards[seat], self.paid[seat] = self.dice.take(self.deck), 1

    def allows(self, action: Act) -> bool:
        return self.raises > 0 if action is Act.FOLD else action is Act.CALL or self.raises < MOST_RAISES

    def apply(self, action: Act) -> None:
        seat = self.seat
        self.end_turn()
        if action is Act.FOLD:
            self.pay(1 - seat)
            return
        self.paid[seat] = self.paid[1 - seat]
        if action is Act.RAISE:
            self.paid[seat] += RAISES[self.board is not None]
            self.raises += 1
        if action is Act.RAISE or not self.acted:
            self.acted = True
        elif self.board is None:
            self.board, self.raises, self.acted, self.seat = self.dice.take(self.deck), 0, False, 0
        elif self.strength(0, self.board) == self.strength(1, self.board):
            self.tie()
        else:
            self.pay(0 if self.strength(0, self.board) > self.strength(1, self.board) else 1)

    def strength(self, seat: int, board: int) -> int:
        rank = self.cards[seat] // 2
        return CARDS if rank == board // 2 else rank

    def pay(self, winner: int) -> None:
        self.reward(winner, self.paid[1 - winner])
        self.reward(1 - winner, -self.paid[1 - winner])
        self.win(winner)
