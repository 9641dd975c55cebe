"""Pig and Othello, each written the other way from the one that ships."""

from benchmarks.harness import HERE
from rulewright import Array, Game, Param, PerSeat, size
from rulewright.pig.game import Choice
from rulewright.testing import load_file

othello = load_file(HERE.parent / "examples" / "othello" / "othello.py")
Disc, Square, Othello = othello.Disc, othello.Square, othello.Othello


class AskingPig(Game):
    goal, max_turns = Param(100, least=1), Param(100_000, least=1)
    scores: PerSeat[int]
    pot: int

    def play(self):
        while max(self.scores) < self.goal:
            self.take_turn(self.seat)
            self.end_turn()
        self.win(self.scores.index(max(self.scores)))

    def take_turn(self, seat):
        while self.scores[seat] + self.pot < self.goal:
            if self.ask(seat, [Choice.ROLL, Choice.HOLD] if self.pot else [Choice.ROLL]) is Choice.HOLD:
                break
            face = self.dice.roll(6)
            if face == 1:
                self.pot = 0
                break
            self.pot += face
        self.scores[seat] += self.pot
        self.pot = 0


class ApplyingOthello(Game[int]):
    """It finds each turn's moves once, as the one that asks does."""

    menu_size = 64
    board: Array[Array[Disc]] = size(8, 8)
    legal: list[int]
    moves, trapped, place, discs = Othello.moves, Othello.trapped, Othello.place, Othello.discs

    def start(self):
        self.board[3][4] = self.board[4][3] = Disc.BLACK
        self.board[3][3] = self.board[4][4] = Disc.WHITE
        self.legal = [8 * row + column for row, column in self.moves(0)]

    def allows(self, action):
        return action in self.legal

    def list_options(self):
        self.options.clear()
        self.options.extend(self.legal)

    def apply(self, action):
        self.place(Square(action // 8, action % 8))
        for _ in range(2):
            self.end_turn()
            self.legal = [8 * row + column for row, column in self.moves(self.seat)]
            if self.legal:
                return
        if self.discs(0) == self.discs(1):
            self.tie()
        else:
            self.win(0 if self.discs(0) > self.discs(1) else 1)
