"""Tuples, lists, deques, ranges and slices."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rulewright.compiler.prelude.primitives import (
    count_of,
    cut,
    drop_first,
    frozen,
    item_at,
    less,
    new,
    new_like,
    outlined,
    place_in_constant,
    push,
    put_at,
    refuse,
    same,
    whole,
)
from rulewright.engine.machine import Static

_SHORT_RUN = 16


def _place(index: Any, length: int) -> int:
    place: int = whole(index)
    place += length if place < 0 else 0
    if not 0 <= place < length:
        raise IndexError
    return place


def _clamped(index: Any, length: int, low: int, high: int) -> int:
    place: int = whole(index)
    return max(low, place + length) if place < 0 else min(high, place)


@dataclass(frozen=True)
class Slice:
    start: Any
    stop: Any
    step: Any

    def indices(self, length: int) -> tuple[int, int, int]:
        step = 1 if self.step is None else whole(self.step)
        if step == 0:
            raise ValueError
        low, high = (0, length) if step > 0 else (-1, length - 1)
        start = (low if step > 0 else high) if self.start is None else _clamped(self.start, length, low, high)
        stop = (high if step > 0 else low) if self.stop is None else _clamped(self.stop, length, low, high)
        return start, stop, step


@dataclass(frozen=True)
class Range:
    start: int
    stop: int
    step: int

    def __iter__(self) -> Iterator[int]:
        number = self.start
        while (number < self.stop) if self.step > 0 else (number > self.stop):
            yield number
            number += self.step

    def __reversed__(self) -> Iterator[int]:
        last = self.stop - 1 if self.step == 1 else self.start + (len(self) - 1) * self.step
        return iter(range(last, self.start - self.step, -self.step))

    def __len__(self) -> int:
        return max(0, self.stop - self.start if self.step == 1 else -((self.start - self.stop) // self.step))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            return range(self.start + start * self.step, self.start + stop * self.step, step * self.step)
        return self.start + self.step * _place(index, len(self))

    def __contains__(self, number: Any) -> bool:
        if type(number) is not int:
            return any(each == number for each in self)
        within = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return within and (number - self.start) % self.step == 0

    def __eq__(self, other: object) -> Any:
        return tuple(self) == tuple(other) if isinstance(other, range) else NotImplemented

    def index(self, number: Any) -> int:
        return tuple(self).index(number)

    def count(self, number: Any) -> int:
        return int(number in self)


@dataclass(frozen=True)
class Spread:
    """An argument `*items`, where their number is not known while compiling."""

    items: Any


def _backwards(items: Any, place: int) -> Iterator[Any]:
    while 0 < place <= count_of(items):
        place -= 1
        yield item_at(items, place)


def _find(items: Any, wanted: Any) -> int:
    looked_up: int | None = place_in_constant(items, wanted)
    if looked_up is not None:
        return looked_up
    for place in range(count_of(items)):
        if same(item_at(items, place), wanted):
            return place
    return -1


def _first_difference(items: Any, others: Any) -> int:
    """Or -1, if one begins with the whole of the other."""
    for place in range(min(count_of(items), count_of(others))):
        if not same(item_at(items, place), item_at(others, place)):
            return place
    return -1


def _alike(items: Any, others: Any) -> bool:
    return isinstance(others, tuple if isinstance(items, tuple) else list if isinstance(items, list) else deque)


def _finished(items: Any, made: Any) -> Any:
    return frozen(made) if isinstance(items, tuple) else made


def _push_all(made: Any, items: Any) -> None:
    for place in range(count_of(items)):
        push(made, item_at(items, place))


class TupleMethods:
    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < count_of(self):
            yield item_at(self, place)
            place += 1

    def __reversed__(self) -> Iterator[Any]:
        return _backwards(self, count_of(self))

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return item_at(self, _place(index, count_of(self)))
        if isinstance(self, deque):
            raise TypeError
        made = new(list)
        for place in range(*index.indices(count_of(self))):
            push(made, item_at(self, place))
        return _finished(self, made)

    def __contains__(self, wanted: Any) -> bool:
        return _find(self, wanted) >= 0

    def index(self, wanted: Any, start: Any = None, stop: Any = None, /) -> int:
        if start is None:
            if (found := _find(self, wanted)) >= 0:
                return found
        else:
            for place in range(count_of(self))[start:stop]:
                if same(item_at(self, place), wanted):
                    return place
        raise ValueError

    def count(self, wanted: Any, /) -> int:
        found = 0
        for place in range(count_of(self)):
            found += same(item_at(self, place), wanted)
        return found

    def __add__(self, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        made = new(deque if isinstance(self, deque) else list)
        _push_all(made, self)
        _push_all(made, other)
        return _finished(self, made)

    def __mul__(self, times: Any) -> Any:
        if not isinstance(times, int):
            return NotImplemented
        made = new(deque if isinstance(self, deque) else list)
        for _ in range(times if count_of(self) else 0):
            _push_all(made, self)
        return _finished(self, made)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> Any:
        if not _alike(self, other):
            return NotImplemented
        return count_of(self) == count_of(other) and _first_difference(self, other) < 0

    def __lt__(self, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        place = _first_difference(self, other)
        return count_of(self) < count_of(other) if place < 0 else item_at(self, place) < item_at(other, place)

    def __le__(self, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        place = _first_difference(self, other)
        return count_of(self) <= count_of(other) if place < 0 else item_at(self, place) <= item_at(other, place)

    def __gt__(self, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        place = _first_difference(self, other)
        return count_of(self) > count_of(other) if place < 0 else item_at(self, place) > item_at(other, place)

    def __ge__(self, other: Any) -> Any:
        if not _alike(self, other):
            return NotImplemented
        place = _first_difference(self, other)
        return count_of(self) >= count_of(other) if place < 0 else item_at(self, place) >= item_at(other, place)


def insert_at(items: Any, place: int, item: Any) -> None:
    push(items, item)
    for at in range(count_of(items) - 1, place, -1):
        put_at(items, at, item_at(items, at - 1))
    put_at(items, place, item)


def delete_at(items: Any, place: int) -> None:
    for at in range(place + 1, count_of(items)):
        put_at(items, at - 1, item_at(items, at))
    cut(items, count_of(items) - 1)


def _goes_before(one: Any, other: Any, keyed: bool, reverse: bool) -> Any:
    one, other = (one[0], other[0]) if keyed else (one, other)
    return less(other, one) if reverse else less(one, other)


@outlined
def _sort(items: Any, keyed: Static[bool], reverse: Static[bool]) -> None:
    """Stable: short runs by insertion, which are then merged."""
    length = count_of(items)
    for place in range(1, length):
        item, at = item_at(items, place), place
        while at % _SHORT_RUN and _goes_before(item, item_at(items, at - 1), keyed, reverse):
            put_at(items, at, item_at(items, at - 1))
            at -= 1
        put_at(items, at, item)
    if length > _SHORT_RUN:
        _merge_runs(items, keyed, reverse)


@outlined
def _merge_runs(items: Any, keyed: Static[bool], reverse: Static[bool]) -> None:
    run, length, spare = _SHORT_RUN, count_of(items), new(list)
    while run < length:
        for start in range(0, length - run, 2 * run):
            cut(spare, 0)
            for at in range(start, start + run):
                push(spare, item_at(items, at))
            left, right, end = 0, start + run, min(length, start + 2 * run)
            while left < run:
                takes_right = right < end and _goes_before(item_at(items, right), item_at(spare, left), keyed, reverse)
                put_at(items, left + right - run, item_at(items, right) if takes_right else item_at(spare, left))
                left, right = left + (not takes_right), right + bool(takes_right)
        run *= 2


class _Changeable(TupleMethods):
    def append(self, item: Any, /) -> None:
        push(self, item)

    def extend(self, items: Any, /) -> None:
        if isinstance(items, list | deque):  # It may be this one.
            _push_all(self, items)
        else:
            for item in items:
                push(self, item)

    def __iadd__(self, items: Any) -> Any:
        self.extend(items)
        return self

    def __imul__(self, times: Any) -> Any:
        repeated = self * times
        cut(self, 0)
        _push_all(self, repeated)
        return self

    def insert(self, index: int, item: Any, /) -> None:
        insert_at(self, _clamped(index, count_of(self), 0, count_of(self)), item)

    def remove(self, item: Any, /) -> None:
        delete_at(self, self.index(item))

    def clear(self) -> None:
        cut(self, 0)

    def copy(self) -> Any:
        made = new_like(self)
        _push_all(made, self)
        return made

    def reverse(self) -> None:
        last = count_of(self) - 1
        for place in range(count_of(self) // 2):
            item = item_at(self, place)
            put_at(self, place, item_at(self, last - place))
            put_at(self, last - place, item)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            put_at(self, _place(index, count_of(self)), value)
            return
        if isinstance(self, deque):
            raise TypeError
        items = list(value)
        start, stop, step = index.indices(count_of(self))
        if step == 1:
            rest = self[max(start, stop) :]
            cut(self, start)
            _push_all(self, items)
            _push_all(self, rest)
        else:
            for place, item in zip(range(start, stop, step), items, strict=True):
                put_at(self, place, item)

    def __delitem__(self, index: Any) -> None:
        if not isinstance(index, slice):
            delete_at(self, _place(index, count_of(self)))
            return
        if isinstance(self, deque):
            raise TypeError
        gone, kept = range(count_of(self))[index], 0
        for place in range(count_of(self)):
            if place not in gone:
                put_at(self, kept, item_at(self, place))
                kept += 1
        cut(self, kept)


class ListMethods(_Changeable):
    def pop(self, index: int = -1, /) -> Any:
        place = _place(index, count_of(self))
        item = item_at(self, place)
        delete_at(self, place)
        return item

    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        if key is None:
            _sort(self, False, bool(whole(reverse)))
            return
        items, pairs = self.copy(), new(list)
        cut(self, 0)  # As in CPython, the list is empty while its keys are worked out.
        for item in items:
            push(pairs, (key(item), item))
        if count_of(self):
            raise ValueError
        _sort(pairs, True, bool(whole(reverse)))
        for _, item in pairs:
            push(self, item)


class DequeMethods(_Changeable):
    def __iter__(self) -> Iterator[Any]:
        items = self.copy()
        for place in range(count_of(items)):
            yield item_at(items, place)
            if count_of(self) != count_of(items) or not same(item_at(self, place), item_at(items, place)):
                raise RuntimeError

    def __reversed__(self) -> Iterator[Any]:
        refuse("a deque cannot be walked backwards in compiled code; make it a list first")

    def appendleft(self, item: Any, /) -> None:
        insert_at(self, 0, item)

    def pop(self) -> Any:
        return ListMethods.pop(self)  # type: ignore[arg-type]

    def rotate(self, steps: int = 1, /) -> None:
        for _ in range(steps % max(1, count_of(self))):
            self.appendleft(self.pop())

    def popleft(self) -> Any:
        item = self[0]
        drop_first(self)
        return item


def list_of(items: Any = (), /) -> Any:
    made = new(list)
    made.extend(items)
    return made


def tuple_of(items: Any, /) -> Any:
    return frozen(list_of(items))


def deque_of(iterable: Any = (), maxlen: Any = None) -> Any:
    if maxlen is not None:
        refuse("a deque's maxlen does not compile; call `popleft` when it grows too long")
    made = new(deque)
    made.extend(iterable)
    return made
