"""Sets of active abilities, with one bit for each place in the encounter's `abilities`."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rulewright.engine.machine import lowest_bit, peek, store
from rulewright.engine.shapes import WHOLE

if TYPE_CHECKING:
    from rulewright.chronicle.rules.base import Ability, ActiveAbility
    from rulewright.chronicle.rules.battlefield import Battlefield

    @dataclass
    class _Words:
        game: Battlefield
        first: int
        rest: int

else:
    _Words = namedtuple("_Words", ["game", "first", "rest"])  # Compiled, a tuple costs nothing to make.

MOST_ACTIVE_ABILITIES = 1_000
WORD_BITS = 62
MOST_SET_WORDS = MOST_ACTIVE_ABILITIES // WORD_BITS + 1


class AbilitySet(_Words):
    """A view of cells: `first` is the address of its first word, and `rest` of the others, which few games need."""

    def _word(self, number: int) -> int:
        return self.rest + number - 1 if number else self.first

    def __contains__(self, ability: type[Ability]) -> bool:
        slot = self.game.slot_of(ability)
        return peek(self.game, self._word(slot // WORD_BITS)) >> slot % WORD_BITS & 1 != 0

    def __iter__(self) -> Iterator[type[ActiveAbility]]:
        for number in range(self.game._set_words):
            bits = peek(self.game, self._word(number))
            while bits:
                ability = self.game.abilities[number * WORD_BITS + lowest_bit(bits)]
                bits &= bits - 1
                yield ability

    def put(self, ability: type[Ability], present: bool) -> None:
        slot = self.game.slot_of(ability)
        at, bit = self._word(slot // WORD_BITS), 1 << slot % WORD_BITS
        store(WHOLE, self.game, at, peek(self.game, at) | bit if present else peek(self.game, at) & ~bit)

    def become(self, other: AbilitySet) -> None:
        for number in range(self.game._set_words):
            store(WHOLE, self.game, self._word(number), peek(self.game, other._word(number)))
