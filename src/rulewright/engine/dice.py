"""All chance, from streams that depend on the seed, the game's number and who draws, and on nothing else.

Each method draws once and says which draws would have given the same answer, so that the solver
follows one branch for each distinct answer and not one for each face.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rulewright.engine.machine import multiply_high, shift_right_unsigned, wrapping_add, wrapping_multiply
from rulewright.engine.sequences import Array, List
from rulewright.engine.state import Struct, size

T = TypeVar("T")

# SplitMix64's constants, as signed numbers.
_STEP = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64

MOST_DRAWS = 256


def mix(value: int) -> int:
    value = wrapping_multiply(value ^ shift_right_unsigned(value, 30), _FIRST)
    value = wrapping_multiply(value ^ shift_right_unsigned(value, 27), _SECOND)
    return value ^ shift_right_unsigned(value, 31)


def derive(key: int, branch: int) -> int:
    """A key that is unrelated to `key` and to its other branches."""
    return mix(wrapping_add(mix(key), wrapping_multiply(branch + 1, _STEP)))


def stream(seed: int, index: int, who: int) -> int:
    """The key of a stream in game `index`: `who` is 0 for the rules, and 1 more than the seat for a player."""
    return derive(derive(seed, index), who)


class Draw(Struct):
    value: int
    end: int
    total: int


class Odometer(Struct):
    """Steps through every way that the dice can fall while one piece of code is run again and again."""

    resting: bool
    """While it is set, dice roll from their streams. A bot sets it on its own copy, to try an action out."""
    _next: int
    _draws: List[Draw] = size(MOST_DRAWS)

    def reset(self) -> None:
        self._next = 0
        self._draws.clear()

    def read(self, total: int) -> int:
        if self._next == len(self._draws):
            self._draws.add().total = total
        draw = self._draws[self._next]
        draw.end = draw.value + 1
        self._next += 1
        return draw.value

    def widen(self, end: int) -> None:
        self._draws[self._next - 1].end = end

    def chance(self) -> float:
        """Of the run just made."""
        chance = 1.0
        for draw in self._draws:
            chance *= (draw.end - draw.value) / draw.total
        return chance

    def advance(self) -> bool:
        """Turns to the next way; False when there is none."""
        self._next = 0
        while self._draws:
            last = self._draws[-1]
            if last.end < last.total:
                last.value = last.end
                return True
            del self._draws[-1]
        return False


class Dice(Struct):
    _state: int

    def seed(self, key: int) -> None:
        self._state = key

    def below(self, total: int) -> int:
        """0 to `total` - 1, evenly."""
        if total < 1:
            raise ValueError(f"a die cannot have {total} sides")
        if self.game._mode.enumerated and not self.game._odometer.resting:
            return self.game._odometer.read(total)  # type: ignore[no-any-return]
        if self.game._scripted:
            return self._scripted(total)
        state = wrapping_add(self._state, _STEP)
        self._state = state
        return multiply_high(mix(state), total)

    def _scripted(self, total: int) -> int:
        script = self._world.script
        if not script:
            raise AssertionError(f"A d{total} was rolled, but the scripted rolls have run out.")
        face = script.popleft()
        if not 1 <= face <= total:
            raise AssertionError(f"The next scripted roll is {face}, but the die is a d{total}.")
        return face - 1

    def _same_below(self, end: int) -> None:
        if self.game._mode.enumerated and not self.game._odometer.resting:
            self.game._odometer.widen(end)

    def roll(self, sides: int) -> int:
        """1 to `sides`, evenly."""
        face = self.below(sides) + 1
        if self.game._recorder is not None:
            self.game._recorder.rolled(face, sides)
        return face

    def between(self, least: int, most: int) -> int:
        """`least` to `most`, both included."""
        return least + self.below(most - least + 1)

    def below_divided(self, total: int, divisor: int, plus: int = 0) -> int:
        """`(below(total) + plus) // divisor`, with one branch for each quotient."""
        quotient = (self.below(total) + plus) // divisor
        self._same_below(min(total, (quotient + 1) * divisor - plus))
        return quotient

    def at_least(self, needed: int, sides: int) -> bool:
        """Whether a die with `sides` shows `needed` or more."""
        if isinstance(needed, float):
            raise TypeError("odds are whole numbers, as in `chance(50)` for 50% or `chance(1, 3)`")
        reached = self.roll(sides) >= needed
        self._same_below(sides if reached else min(sides, needed - 1))
        return reached

    def chance(self, ways: int, out_of: int = 100) -> bool:
        """Whether a die with `out_of` sides shows `ways` or less."""
        return not self.at_least(ways + 1, out_of)

    def choice(self, options: Sequence[T] | Array[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, weights: Sequence[int] | Array[int]) -> int:
        """An index, with a chance in proportion to its weight."""
        total = 0
        for weight in weights:
            if weight < 0 or isinstance(weight, float):
                raise ValueError(f"a weight is a whole number, 0 or more, and cannot be {weight}")
            total += weight
        if total == 0:
            raise ValueError("there is nothing to draw: every weight is 0")
        drawn, passed, index, end = self.below(total), 0, 0, total
        for weight in weights:
            passed += weight
            index += passed <= drawn
            end = min(end, passed if passed > drawn else total)
        self._same_below(end)
        return index

    def by_weight(self, *options: tuple[int, T]) -> T:
        """One of the values in `(weight, value)` pairs."""
        weights, values = zip(*options, strict=True)
        return values[self.weighted(weights)]  # type: ignore[no-any-return]

    def by_percent(self, *options: tuple[int, T]) -> T:
        """As `by_weight`, for odds that are meant to total 100."""
        if self.game._recorder is not None:
            self.game._recorder.percentages([weight for weight, _ in options])
        if self.game._mode.audited:
            weights, _ = zip(*options, strict=True)
            if sum(weights) != 100:
                rule = self.game._running
                self.game._audit.odd_percentages |= 1 << (0 if rule is None else rule._number % 63)
        return self.by_weight(*options)

    def take(self, pile: list[T] | List[T]) -> T:
        """Takes an item out of a List, evenly, as if from the top after a shuffle."""
        if not pile:
            raise IndexError("there is nothing to take: the List is empty")
        return pile.pop(self.below(len(pile)))

    def draw(self, deck: Array[int]) -> int:
        """Takes a card from a deck that is kept as a count of each kind, and returns its kind."""
        kind = self.weighted(deck)
        deck[kind] -= 1
        return kind

    def shuffle(self, items: list[T] | Array[T]) -> None:
        """In place. A deck that is drawn from as needed, with `take`, gives `solve` far fewer positions."""
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            if other != last:
                items[last], items[other] = items[other], items[last]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """So many of the items, each from another place, in the order drawn."""
        rest = list(items)
        if not 0 <= count <= len(rest):
            raise ValueError(f"{count} items cannot be drawn from {len(rest)}")
        return [rest.pop(self.below(len(rest))) for _ in range(count)]
