"""The map and path finding, on bit boards: a word holds several rows, so one shift takes a step from every square."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulewright import Array, Struct, size
from rulewright.chronicle.rules.squares import DIRECTIONS, NOWHERE, Square, shifted

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

WIDEST, TALLEST = 30, 25
MOST_SQUARES = WIDEST * TALLEST
_WORD_BITS = 62
MOST_WORDS = -(-TALLEST // (_WORD_BITS // (WIDEST + 1)))


class Part(Struct):
    """A struct within an Encounter."""

    if TYPE_CHECKING:

        @property
        def game(self) -> Encounter: ...


class Terrain(Struct):
    """Each row is followed by one bit of wall, which keeps a sideways step from wrapping round."""

    width: int
    height: int
    words: int
    floor: Array[int] = size(MOST_WORDS)
    _last_row: int
    _word_of_row: Array[int] = size(TALLEST)
    _start_of_row: Array[int] = size(TALLEST)

    def lay(self, width: int, height: int, floor: list[Square]) -> None:
        rows_in_word = _WORD_BITS // (width + 1)
        self.width, self.height, self.words = width, height, -(-height // rows_in_word)
        self._last_row = (rows_in_word - 1) * (width + 1)
        for y in range(height):
            self._word_of_row[y], self._start_of_row[y] = y // rows_in_word, y % rows_in_word * (width + 1)
        for square in floor:
            self.floor[self.word(square)] |= self.bit(square)

    def contains(self, square: Square) -> bool:
        return 0 <= square.x < self.width and 0 <= square.y < self.height

    def is_floor(self, square: Square) -> bool:
        """At the start. The game's own `is_floor` follows the walls as they change."""
        return self.contains(square) and self.floor[self.word(square)] & self.bit(square) != 0

    def around(self, centre: Square, radius: int) -> Iterator[Square]:
        """The squares within `radius`, walls included, row by row."""
        for y in range(max(0, centre.y - radius), min(self.height, centre.y + radius + 1)):
            across = radius - abs(y - centre.y)
            for x in range(max(0, centre.x - across), min(self.width, centre.x + across + 1)):
                yield Square(x, y)

    def word(self, square: Square) -> int:
        return self._word_of_row[square.y]

    def bit(self, square: Square) -> int:
        return 1 << (self._start_of_row[square.y] + square.x)

    def spread(self, above: int, here: int, below: int) -> int:
        """The squares of one word that are a step from any in that word or in the words on either side."""
        row, last = self.width + 1, self._last_row
        within = here * 2 | here >> 1 | here >> row | (here & ((1 << last) - 1)) << row
        return within | above >> last | (below & ((1 << row) - 1)) << last


class Paths(Part):
    """The result of the latest search: for each number of steps, the squares that can be reached in no more."""

    steps: int
    """How far the search went."""
    _open: Array[int] = size(MOST_WORDS)
    _goals: Array[int] = size(MOST_WORDS)
    _reached: Array[int] = size((MOST_SQUARES + 2) * MOST_WORDS)

    def search(self, start: Square, most_steps: int, ignoring: int = 0, goals: int = 0) -> bool:
        """Walks outward through free squares, and stops early, with True, on coming beside one of `goals`.

        `goals` is a mask of characters, and so is `ignoring`, whose squares count as free.
        """
        game = self.game
        terrain, words = game.terrain, game.terrain.words
        for word in range(words):
            self._open[word], self._goals[word], self._reached[word] = game._vacant[word], 0, 0
        for character in game.among(ignoring | goals):
            if character.square.x >= 0:
                board = self._goals if character.bit & goals else self._open
                board[terrain.word(character.square)] |= terrain.bit(character.square)
        self._reached[terrain.word(start)] = terrain.bit(start)
        steps, touched, grown = 0, 0, 1
        while steps < most_steps:
            at, above, here, grown = steps * words, 0, self._reached[steps * words], 0
            for word in range(words):
                below = self._reached[at + word + 1] if word + 1 < words else 0
                around = terrain.spread(above, here, below)
                touched |= around & self._goals[word]
                fresh = around & self._open[word] & ~here
                self._reached[at + words + word] = here | fresh
                above, here, grown = here, below, grown | fresh
            if touched or not grown:
                break
            steps += 1
        self.steps = steps
        return touched != 0

    def within(self, square: Square, steps: int) -> bool:
        terrain = self.game.terrain
        if not terrain.contains(square):
            return False
        return self._reached[min(steps, self.steps) * terrain.words + terrain.word(square)] & terrain.bit(square) != 0

    def reaches(self, square: Square) -> bool:
        return self.within(square, self.steps)

    def steps_to(self, square: Square) -> int:
        """For a square that was reached."""
        steps = self.steps
        while steps > 0 and self.within(square, steps - 1):
            steps -= 1
        return steps

    def beside(self, square: Square, steps: int) -> Square:
        """The first neighbour of `square` that is no more than `steps` from the start, or NOWHERE."""
        for direction in DIRECTIONS:
            neighbour = shifted(square, direction)
            if self.within(neighbour, steps):
                return neighbour
        return NOWHERE

    def toward(self, goal: Square, most_steps: int) -> Square:
        """Where `most_steps` lead on the way to the side of a goal at which the search stopped."""
        steps = self.steps
        square = self.beside(goal, steps)
        while steps > most_steps:
            steps -= 1
            square = self.beside(square, steps)
        return square

    def first_step(self, start: Square, goal: Square, most_steps: int) -> Square:
        """On a shortest way, the first of right, down, left and up; or NOWHERE if there is no way so short."""
        self.search(goal, most_steps - 1)
        for steps in range(min(most_steps, self.steps + 1)):
            if (square := self.beside(start, steps)) != NOWHERE:
                return square
        return NOWHERE

    def last_free(self, end: Square) -> Square:
        """How far the way to `end` goes before it meets someone whom the search ignored."""
        square = end
        for steps in range(self.steps_to(end) - 1, -1, -1):
            blocked = not self.game.is_free(square)
            square = self.beside(square, steps)
            if blocked:
                end = square
        return end
