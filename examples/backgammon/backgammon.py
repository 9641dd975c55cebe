"""Backgammon: `rulewright play backgammon.py --players human,mcts`."""

from collections.abc import Iterator
from typing import NamedTuple

from rulewright import Game, PerSeat, size

# Each player counts the points down from their own side, so that one's point 1 is the other's point 24.
OFF, HOME, BAR = 0, 6, 25
OPENING = {24: 2, 13: 5, 8: 3, 6: 5}


class Move(NamedTuple):
    point: int
    die: int

    @property
    def end(self) -> int:
        return max(OFF, self.point - self.die)

    def __str__(self) -> str:
        return f"{'bar' if self.point == BAR else self.point}/{self.end or f'off with the {self.die}'}"


class Backgammon(Game):
    """One game, with no doubling cube. It is worth 1, a gammon 2 and a backgammon 3."""

    checkers: PerSeat[list[int]] = size(BAR + 1)
    """How many stand on each point."""
    roll: list[int] = size(4)
    """The dice that have yet to be played."""

    def play(self) -> None:
        self.checkers = [[OPENING.get(point, 0) for point in range(BAR + 1)] for _ in range(2)]
        self.roll = self.dice.sample(range(1, 7), 2)  # One die each. Level dice are thrown again.
        self.seat = 0 if self.roll[0] > self.roll[1] else 1
        while True:
            while moves := self.legal_moves():
                self.move(self.ask(self.seat, moves, "Move a checker"))
            if self.checkers[self.seat][OFF] == 15:
                break
            self.end_turn()
            low, high = sorted([self.dice.roll(6), self.dice.roll(6)])
            self.roll = [low] * 4 if low == high else [low, high]
        loser = self.checkers[1 - self.seat]
        stake = 1 if loser[OFF] else 3 if any(loser[BAR - HOME :]) else 2
        self.reward(self.seat, stake)
        self.reward(1 - self.seat, -stake)

    def legal_moves(self) -> list[Move]:
        """Both dice must be played if they can be. If only one can, it must be the higher where there is a choice."""
        if not self.roll:
            return []
        low, high = min(self.roll), max(self.roll)
        if low == high:
            return list(self.moves(high))
        lows, highs = list(self.moves(low)), list(self.moves(high))
        both = [move for move in lows + highs if self.can_follow(move, low + high - move.die)]
        return both or highs or lows

    def moves(self, die: int) -> Iterator[Move]:
        own, other = self.checkers[self.seat], self.checkers[1 - self.seat]
        last = next((point for point in range(BAR, OFF, -1) if own[point]), OFF)
        for point in range(BAR if own[BAR] else 1, last + 1):
            if own[point] and (other[BAR - point + die] < 2 if point > die else last <= HOME and point in (die, last)):
                yield Move(point, die)

    def can_follow(self, move: Move, die: int) -> bool:
        """Whether the other die could be played after this move."""
        self.shift(self.seat, move.point, move.end)
        can = any(self.moves(die))
        self.shift(self.seat, move.end, move.point)
        return can

    def move(self, move: Move) -> None:
        self.roll.remove(move.die)
        self.shift(self.seat, move.point, move.end)
        if move.end != OFF and self.checkers[1 - self.seat][BAR - move.end]:
            self.shift(1 - self.seat, BAR - move.end, BAR)

    def shift(self, seat: int, start: int, end: int) -> None:
        self.checkers[seat][start] -= 1
        self.checkers[seat][end] += 1

    def picture(self) -> str:
        """From the side of the player who is to move."""
        own, other = self.checkers[self.seat], self.checkers[1 - self.seat]
        mine, theirs = "xo"[self.seat], "ox"[self.seat]

        def stack(point: int) -> str:
            return (
                f"{own[point]}{mine}" if own[point] else f"{other[BAR - point]}{theirs}" if other[BAR - point] else "."
            )

        top, bottom = range(13, 25), range(12, 0, -1)
        rows = ["".join(f"{cell:>4}" for cell in row) for row in (top, map(stack, top), map(stack, bottom), bottom)]
        aside = f"bar {own[BAR]}{mine} {other[BAR]}{theirs}, off {own[OFF]}{mine} {other[OFF]}{theirs}"
        return "\n".join([*rows, f"{aside}; {mine} to play {' '.join(map(str, self.roll))}"])
