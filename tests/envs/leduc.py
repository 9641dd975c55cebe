"""Games with scores, for the tests of environments and states."""

from enum import Enum

from rulewright import Game, Hidden, List, PerSeat, size


class Bet(Enum):
    FOLD, CALL, RAISE = range(3)


class Leduc(Game[Bet]):
    """Leduc poker, as OpenSpiel plays it."""

    ranks, suits, rounds, most_raises, stakes = 3, 2, 2, 2, (2, 4)
    deck: Hidden[List[int]] = size(6)
    cards: Hidden[PerSeat[int]]
    board: int | None
    pot: PerSeat[int]
    raises: int
    acted: bool

    def start(self):
        self.deck.extend(range(self.ranks * self.suits))
        for seat in range(2):
            self.cards[seat], self.pot[seat] = self.dice.take(self.deck), 1

    def allows(self, action):
        return self.raises > 0 if action is Bet.FOLD else action is Bet.CALL or self.raises < self.most_raises

    def apply(self, action):
        seat = self.seat
        self.end_turn()
        if action is Bet.FOLD:
            self.pay(1 - seat)
            return
        self.pot[seat] = self.pot[1 - seat] + (action is Bet.RAISE) * self.stakes[self.board is not None]
        self.raises += action is Bet.RAISE
        if action is Bet.RAISE or not self.acted:
            self.acted = True
        elif self.board is None and self.rounds == 2:
            self.board, self.raises, self.acted, self.seat = self.dice.take(self.deck), 0, False, 0
        elif self.strength(0) == self.strength(1):
            self.tie()
        else:
            self.pay(int(self.strength(1) > self.strength(0)))

    def strength(self, seat):
        rank, board = self.cards[seat] // self.suits, self.board
        return rank + 10 * (board is not None and board // self.suits == rank)

    def pay(self, winner):
        self.reward(winner, self.pot[1 - winner])
        self.reward(1 - winner, -self.pot[1 - winner])
        self.win(winner)
