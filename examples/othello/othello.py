"""Othello: `rulewright play othello.py --players human,mcts`."""

from enum import Enum
from itertools import product
from typing import NamedTuple

from rulewright import Array, Game, measure, size


class Disc(Enum):
    EMPTY = "."
    BLACK = "x"
    WHITE = "o"


class Square(NamedTuple):
    row: int
    column: int

    def __str__(self) -> str:
        return f"{'abcdefgh'[self.column]}{self.row + 1}"


DISCS = [Disc.BLACK, Disc.WHITE]
DIRECTIONS = [direction for direction in product((-1, 0, 1), repeat=2) if direction != (0, 0)]


class Othello(Game):
    """Place a disc so that it traps lines of the other colour, and flip them. Pass if you cannot.

    When neither player can, the one with more discs wins.
    """

    board: Array[Array[Disc]] = size(8, 8)

    def play(self) -> None:
        self.board[3][4] = self.board[4][3] = Disc.BLACK
        self.board[3][3] = self.board[4][4] = Disc.WHITE
        while (moves := self.moves(self.seat)) or self.moves(1 - self.seat):
            if moves:
                self.place(self.ask(self.seat, moves, "Place a disc"))
            self.end_turn()
        if self.discs(0) == self.discs(1):
            self.tie()
        else:
            self.win(0 if self.discs(0) > self.discs(1) else 1)

    def moves(self, seat: int) -> list[Square]:
        return [
            Square(row, column)
            for row in range(8)
            for column in range(8)
            if self.board[row][column] is Disc.EMPTY
            and any(self.trapped(seat, row, column, down, across) for down, across in DIRECTIONS)
        ]

    def trapped(self, seat: int, row: int, column: int, down: int, across: int) -> int:
        """How many discs a move here would flip in one direction."""
        count, row, column = 0, row + down, column + across
        while 0 <= row < 8 and 0 <= column < 8 and self.board[row][column] is not Disc.EMPTY:
            if self.board[row][column] is DISCS[seat]:
                return count
            count, row, column = count + 1, row + down, column + across
        return 0

    def place(self, square: Square) -> None:
        row, column = square
        for down, across in DIRECTIONS:
            for step in range(1 + self.trapped(self.seat, row, column, down, across)):
                self.board[row + step * down][column + step * across] = DISCS[self.seat]

    @measure
    def discs(self, seat: int) -> int:
        return sum(row.count(DISCS[seat]) for row in self.board)

    def seat_name(self, seat: int) -> str:
        return DISCS[seat].name.lower()

    def picture(self) -> str:
        rows = [f"{number} {' '.join(disc.value for disc in row)}" for number, row in enumerate(self.board, 1)]
        return "\n".join(["  a b c d e f g h", *rows])
