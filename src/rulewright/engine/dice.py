"""All chance, from streams that depend on the seed, the game's number and who draws, and on nothing else.

Each method draws once and says which draws would have given the same answer, so that the solver
follows one branch for each distinct answer and not one for each face.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from rulewright.engine.machine import (
    address,
    as_secret,
    multiply_high,
    peek,
    shift_right_unsigned,
    wrapping_add,
    wrapping_multiply,
)
from rulewright.engine.sequences import Array, List
from rulewright.engine.state import Struct, size

T = TypeVar("T")

# SplitMix64's constants, as signed numbers.
_STEP = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64

MOST_DRAWS = 256
TINY = 1e-20
"""A fall of the dice that is less likely than this is not followed further by the solver."""
RUNNING, TOO_DEEP, AT_LOOP = range(3)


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
    """Steps through every way that the dice can fall while one piece of code is run again and again.

    A run may be `stopped` early. It then plays on to its end with ordinary dice, and its result means nothing.
    """

    stopped: int
    standing: int
    """A hash of all that matters to the rest of a run that was stopped AT_LOOP."""
    passes: int
    """How often this run has entered a loop or gone round one."""
    watching: bool
    """Whether loops stop the run."""
    resting: bool
    """While it is set, dice roll from their streams. A bot sets it on its own copy, to try an action out."""
    _next: int
    _stop_at: int
    """The draw, counted from 1, that stops the run. With 0 it is an error to need more than MOST_DRAWS."""
    _fixed: int
    """The draws that `advance` leaves alone."""
    _skipped: int
    """The passes at which the run is not stopped."""
    _luck: int
    _also_start: int
    _also_length: int
    _draws: List[Draw] = size(MOST_DRAWS)

    def reset(self, most: int = -1) -> None:
        """If `most` is given, a run is stopped after so many draws."""
        self._draws.clear()
        self._stop_at, self._fixed, self.watching = most + 1, 0, False
        self.rewind()

    def rewind(self) -> None:
        self._next, self.stopped, self.standing, self.passes, self._luck = 0, RUNNING, 0, 0, 0

    def read(self, total: int) -> int:
        if self._next == len(self._draws) and self.stopped == RUNNING:
            if self._next + 1 == self._stop_at or (self.watching and self.chance() < TINY):
                self.stopped = TOO_DEEP
            else:
                self._draws.add()
        if self.stopped != RUNNING:
            self._luck = wrapping_add(self._luck, _STEP)
            return multiply_high(mix(self._luck), total)
        draw = self._draws[self._next]
        draw.end, draw.total = draw.value + 1, total
        self._next += 1
        return draw.value

    def widen(self, end: int) -> None:
        if self.stopped == RUNNING:
            self._draws[self._next - 1].end = end

    def chance(self) -> float:
        """Of the run just made, given the fixed draws."""
        chance = 1.0
        for place in range(self._fixed, len(self._draws)):
            draw = self._draws[place]
            chance *= (draw.end - draw.value) / draw.total
        return chance

    def advance(self) -> bool:
        """Turns to the next way; False when there is none."""
        self.rewind()
        for place in range(len(self._draws) - 1, self._fixed - 1, -1):
            last = self._draws[place]
            if last.end < last.total:
                last.value = last.end
                return True
            self._draws.truncate(place)
        return False

    def roll_freely(self, key: int) -> None:
        """Makes the next run an ordinary one, with the dice of this stream."""
        self.reset(0)
        self._luck = key

    def again_as_python(self) -> None:
        """Makes the next run repeat the last, although Python does not report its loops."""
        self._stop_at = len(self._draws) + 1 if self.stopped else self._stop_at
        self.rewind()

    # Loops that roll again

    def draws(self) -> int:
        return len(self._draws)

    def face(self, draw: int) -> int:
        return self._draws[draw].value

    def set_face(self, draw: int, face: int) -> None:
        self._draws[draw].value = face

    def start_after(self, draws: int, passes: int) -> None:
        """Goes through the ways on from a run that was stopped at a loop. Its faces must then be set."""
        self.reset(MOST_DRAWS)
        for _ in range(draws):
            self._draws.add()
        self._fixed, self._skipped, self.watching = draws, passes, True

    def also_watch(self, start: int, length: int) -> None:
        """Cells beyond the game's own that a loop may change: a bot's."""
        self._also_start, self._also_length = start, length

    def enter_loop(self) -> int:
        """A token for this one run of a loop. All outside the loop is settled by the draws that came before it."""
        self.passes += self.stopped == RUNNING
        token = self.passes
        for place in range(self._next):
            token = derive(token, self._draws[place].value)
        return token & -512 | self._next

    def pass_loop(self, token: int, changing: int) -> int:
        """`changing` is a hash of the loop's local names. Returns the token for the next pass."""
        if self.stopped == RUNNING:
            self.passes += 1
            if self.passes > self._skipped and self._next > token & 511:
                self.stopped, self.standing = AT_LOOP, self._hash_of_memory(mix(token & -512 ^ mix(changing)))
        return token & -512 | self._next

    def _hash_of_memory(self, hashed: int) -> int:
        game = self.game
        for span in (*game._catalogue.state_spans, *game._catalogue.scratch_spans):
            length = span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))
            hashed = hash_of_cells(game, span.start, length, hashed)
        hashed = hash_of_cells(game, address(game._events), game._depth * game._events._stride, hashed)
        return hash_of_cells(game, self._also_start, self._also_length, hashed)


# Compiled `while` loops call these, in the enumerated mode.


def watches_loops(game: Any) -> bool:
    return game._odometer.watching  # type: ignore[no-any-return]


def enter_loop(game: Any) -> int:
    return game._odometer.enter_loop()  # type: ignore[no-any-return]


def pass_loop(game: Any, token: int, changing: int) -> int:
    return game._odometer.pass_loop(token, changing)  # type: ignore[no-any-return]


def hash_of_cells(anchor: Struct, start: int, length: int, hashed: int) -> int:
    for at in range(start, start + length):
        hashed = mix(wrapping_add(hashed, _STEP) ^ peek(anchor, at))
    return hashed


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
        face = script(total) if callable(script) else script.popleft()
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
            other = as_secret(self.below(last + 1))
            if other != last:
                items[last], items[other] = items[other], items[last]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """So many of the items, each from another place, in the order drawn."""
        rest = list(items)
        if not 0 <= count <= len(rest):
            raise ValueError(f"{count} items cannot be drawn from {len(rest)}")
        return [rest.pop(as_secret(self.below(len(rest)))) for _ in range(count)]
