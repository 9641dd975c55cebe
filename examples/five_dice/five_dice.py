"""Solitaire five dice: `rulewright solve five_dice.py --preset lower`."""

from collections import Counter
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from rulewright import Game, Param, size


class Box(IntEnum):
    ONES, TWOS, THREES, FOURS, FIVES, SIXES = range(1, 7)
    THREE_OF_A_KIND, FOUR_OF_A_KIND, FULL_HOUSE, SMALL_STRAIGHT, LARGE_STRAIGHT, FIVE_OF_A_KIND, CHANCE = range(7, 14)


class Throw(NamedTuple):
    """Which of the dice are thrown."""

    first: bool
    second: bool
    third: bool
    fourth: bool
    fifth: bool


THROWS = [Throw(*picked) for picked in product((False, True), repeat=5) if any(picked)]
ALL_FIVE = THROWS[-1]


def has_run(faces: list[int], length: int) -> bool:
    return any(all(face in faces for face in range(low, low + length)) for low in range(1, 8 - length))


def score(faces: list[int], box: Box) -> int:
    counts = sorted(Counter(faces).values(), reverse=True)
    match box:
        case Box.THREE_OF_A_KIND:
            return sum(faces) if counts[0] >= 3 else 0
        case Box.FOUR_OF_A_KIND:
            return sum(faces) if counts[0] >= 4 else 0
        case Box.FULL_HOUSE:
            return 25 if counts == [3, 2] else 0
        case Box.SMALL_STRAIGHT:
            return 30 if has_run(faces, 4) else 0
        case Box.LARGE_STRAIGHT:
            return 40 if has_run(faces, 5) else 0
        case Box.FIVE_OF_A_KIND:
            return 50 if counts == [5] else 0
        case Box.CHANCE:
            return sum(faces)
    return box * faces.count(box)


class FiveDice(Game):
    """Throw five dice, throw any of them again up to twice, and score them in an open box. There are no jokers.

    Scoring {needed} in the upper boxes, ones to sixes, earns {bonus} more.
    """

    seats = 1
    needed, bonus = Param(63, least=1), Param(35)
    first_box, last_box = Param(Box.ONES, least=1), Param(Box.CHANCE, least=1)
    presets = {"upper": {"last_box": Box.SIXES}, "lower": {"first_box": Box.THREE_OF_A_KIND}}

    boxes: list[Box] = size(13)
    """Those that are still open."""
    faces: list[int] = size(5)
    throws_left: int
    upper: int

    def play(self) -> None:
        self.boxes = [box for box in Box if self.first_box <= box <= self.last_box]
        while self.boxes:
            self.faces, self.throws_left = [0] * 5, 3
            choice: Box | Throw = ALL_FIVE
            while isinstance(choice, Throw):
                self.throw(choice)
                choice = self.ask(0, [*self.boxes, *(THROWS if self.throws_left else [])], "Score, or throw again?")
            self.fill(choice)
            self.end_turn()

    def throw(self, throw: Throw) -> None:
        self.faces = sorted(self.dice.roll(6) if throw[place] else face for place, face in enumerate(self.faces))
        self.throws_left -= 1

    def fill(self, box: Box) -> None:
        points = score(self.faces, box)
        self.boxes.remove(box)
        self.reward(0, points)
        if box <= Box.SIXES and self.upper < self.needed:
            self.upper = min(self.needed, self.upper + points)  # Totals past the bonus are all one position.
            if self.upper == self.needed:
                self.reward(0, self.bonus)

    def describe_option(self, seat: int, option: Box | Throw) -> str:
        if isinstance(option, Box):
            return f"{super().describe_option(seat, option)} for {score(self.faces, option)}"
        return "throw " + " ".join(
            str(face) if thrown else "_" for face, thrown in zip(self.faces, option, strict=True)
        )
