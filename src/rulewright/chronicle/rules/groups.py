"""Some of an encounter's characters, as a bit mask."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rulewright.chronicle.rules.sheet import Sheet
from rulewright.chronicle.rules.squares import Square, distance
from rulewright.chronicle.rules.using import random_bit
from rulewright.engine.machine import lowest_bit

if TYPE_CHECKING:
    from rulewright.chronicle.rules.battlefield import Battlefield
    from rulewright.chronicle.rules.character import Character

    @dataclass
    class _Members(Sequence[Character]):
        game: Battlefield
        mask: int

else:
    _Members = namedtuple("_Members", ["game", "mask"])  # Compiled, a tuple costs nothing to make.


class Group(_Members):
    """A sequence of characters in the order they joined. Whoever dies drops out, even in the middle of a loop."""

    def __iter__(self) -> Iterator[Character]:
        yield from self.game.among(self.mask)

    def __len__(self) -> int:
        return (self.mask & self.game._living).bit_count()

    def __contains__(self, character: Character | None) -> bool:  # type: ignore[override]
        return character is not None and self.mask & self.game._living & character.bit != 0

    def __getitem__(self, index: int) -> Character:  # type: ignore[override]
        mask = self.mask & self.game._living
        if not -len(self) <= index < len(self):
            raise IndexError(f"the index is outside these {len(self)} characters")
        for _ in range(index % len(self)):
            mask &= mask - 1
        return self.game.characters[lowest_bit(mask)]

    def within(self, radius: int, centre: Square, least: int = 0) -> Group:
        mask = 0
        for character in self:
            mask |= character.bit if least <= distance(centre, character.square) <= radius else 0
        return Group(self.game, mask)

    def without(self, left_out: Character | Iterable[Character] | int) -> Group:
        """Leaves out one character, or several, or those whose `bit`s are in a mask."""
        if isinstance(left_out, int):
            return Group(self.game, self.mask & ~left_out)
        if isinstance(left_out, Sheet):
            return Group(self.game, self.mask & ~left_out.bit)
        mask = self.mask
        for character in left_out:
            mask &= ~character.bit
        return Group(self.game, mask)

    def nearest(self, square: Square) -> Character | None:
        """Ties go to whoever joined first."""
        best: Character | None = None
        for character in self:
            if best is None or distance(square, character.square) < distance(square, best.square):
                best = character
        return best

    def random(self) -> Character | None:
        """With only one, nothing is rolled."""
        mask = self.mask & self.game._living
        return self.game.characters[random_bit(mask, self.game.dice)] if mask else None
