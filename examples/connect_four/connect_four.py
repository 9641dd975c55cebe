"""Connect Four: `rulewright play connect_four.py --players human,mcts`."""

from enum import Enum

from rulewright import Array, Bot, Game, Param, measure, size

WIDEST, TALLEST = 7, 6
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Disc(Enum):
    EMPTY = 0
    RED = 1
    YELLOW = 2


DISCS = (Disc.RED, Disc.YELLOW)
SYMBOLS = {Disc.EMPTY: ".", Disc.RED: "x", Disc.YELLOW: "o"}


class ConnectFour(Game[int]):
    """Drop a disc into one of {columns} columns. The first with {line} in a line wins, and a full board is a draw."""

    columns = Param(WIDEST, least=1, most=WIDEST)
    rows = Param(TALLEST, least=1, most=TALLEST)
    line = Param(4, least=1)
    presets = {"small": {"columns": 4, "rows": 4, "line": 3}}
    menu_size = WIDEST

    grid: Array[Array[Disc]] = size(TALLEST, WIDEST)
    """By row, from the top down, and then by column."""
    heights: Array[int] = size(WIDEST)
    discs: int

    def allows(self, action: int) -> bool:
        return action < self.columns and self.heights[action] < self.rows

    def apply(self, action: int) -> None:
        if self.completes_line(action, self.seat):
            self.win(self.seat)
        self.grid[self.landing(action)][action] = DISCS[self.seat]
        self.heights[action] += 1
        self.discs += 1
        if self.discs == self.columns * self.rows:
            self.tie()
        self.end_turn()

    def landing(self, column: int) -> int:
        return self.rows - 1 - self.heights[column]

    def completes_line(self, column: int, seat: int) -> bool:
        """Whether a disc that `seat` dropped here would win."""
        row, disc = self.landing(column), DISCS[seat]
        for across, down in DIRECTIONS:
            if 1 + self.run(column, row, across, down, disc) + self.run(column, row, -across, -down, disc) >= self.line:
                return True
        return False

    def run(self, column: int, row: int, across: int, down: int, disc: Disc) -> int:
        """How many such discs follow a square in one direction."""
        length, column, row = 0, column + across, row + down
        while 0 <= column < WIDEST and 0 <= row < TALLEST and self.grid[row][column] is disc:
            length, column, row = length + 1, column + across, row + down
        return length

    @measure
    def centre_discs(self, seat: int) -> int:
        return sum(row[self.columns // 2] is DISCS[seat] for row in self.grid)

    def describe_action(self, seat: int, action: int) -> str:
        return str(action + 1)

    def picture(self) -> str:
        columns = range(self.columns)
        rows = [" ".join(SYMBOLS[self.grid[row][column]] for column in columns) for row in range(self.rows)]
        return "\n".join([*rows, " ".join(str(column + 1) for column in columns)])


class Blocker(Bot[ConnectFour, int]):
    """Wins if it can, blocks if it must, and otherwise plays at random."""

    guides_search = True

    def choose(self, view: ConnectFour) -> int:
        view.list_options()
        for seat in (view.seat, 1 - view.seat):
            for column in view.options:
                if view.completes_line(column, seat):
                    return column
        return self.dice.choice(view.options)
