"""Arrays and lists that live in a game's cells. They index as Python's do, and check their bounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import ClassVar, Generic, TypeVar

from rulewright.engine.machine import address, clear_cells, copy_cells, load, store
from rulewright.engine.shapes import WHOLE, Inline, Shape
from rulewright.engine.state import Struct

T = TypeVar("T")


class Array(Struct, Generic[T]):
    """A fixed number of items."""

    item: ClassVar[Shape]
    capacity: ClassVar[int]
    _stride: ClassVar[int]
    _head: ClassVar[int] = 0

    def __len__(self) -> int:
        return self.capacity

    def _place(self, index: int) -> int:
        if isinstance(index, slice | tuple | float):
            raise TypeError(f"an index is one whole number, not {index}; write [row][column], or loop over a range")
        length = len(self)
        if index < 0:
            index += length
        if not 0 <= index < length:
            raise IndexError(f"the index is outside these {length} items")
        return address(self) + self._head + index * self._stride

    def __getitem__(self, index: int) -> T:
        return load(self.item, self, self._place(index))  # type: ignore[no-any-return]

    def __setitem__(self, index: int, value: T) -> None:
        store(self.item, self, self._place(index), value)

    def __iter__(self) -> Iterator[T]:
        index = 0
        while index < len(self):
            yield load(self.item, self, address(self) + self._head + index * self._stride)
            index += 1

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Array | tuple | list):
            return False
        return len(self) == len(other) and all(item == other[index] for index, item in enumerate(self))

    __hash__ = Struct.__hash__

    def __contains__(self, value: object) -> bool:
        return self.count(value) > 0

    def count(self, value: object) -> int:
        found = 0
        for each in self:
            found += each == value
        return found

    def index(self, value: T) -> int:
        for index, each in enumerate(self):
            if each == value:
                return index
        raise ValueError(f"{value!r} is not here")

    def place_of(self, item: Struct) -> int:
        """The index of a struct that lives in this array, found without a search."""
        return (address(item) - address(self) - self._head) // self._stride

    def fill(self, value: T) -> None:
        for index in range(len(self)):
            store(self.item, self, address(self) + self._head + index * self._stride, value)

    def sort(self, *, reverse: bool = False) -> None:
        for index in range(1, len(self)):
            value, at = self[index], index
            while at and ((self[at - 1] < value) if reverse else (value < self[at - 1])):  # type: ignore[operator]
                self[at] = self[at - 1]
                at -= 1
            self[at] = value

    def reverse(self) -> None:
        for index in range(len(self) // 2):
            self[index], self[-1 - index] = self[-1 - index], self[index]

    def __repr__(self) -> str:
        return repr(list(self))


class PerSeat(Array[T]):
    """One item for each seat."""

    def __len__(self) -> int:
        return min(self.capacity, self.game.seats)


class List(Array[T]):
    """Up to a fixed number of items. Room that is given up is zeroed, so that equal lists are equal bytes."""

    _head: ClassVar[int] = 1

    def __len__(self) -> int:
        return load(WHOLE, self, address(self))  # type: ignore[no-any-return]

    def _extend(self, items: int) -> int:
        """Makes room at the end, and returns its address."""
        length = len(self)
        if length + items > self.capacity:
            raise OverflowError(f"this List is full, at {self.capacity} items; declare a larger size")
        store(WHOLE, self, address(self), length + items)
        return address(self) + 1 + length * self._stride

    def add(self) -> T:
        """Appends a zeroed item, and returns it."""
        at = self._extend(1)
        clear_cells(self, at, self._stride)
        return load(self.item, self, at)  # type: ignore[no-any-return]

    def append(self, value: T) -> None:
        store(self.item, self, self._extend(1), value)

    def extend(self, values: Iterable[T]) -> None:
        for value in values:
            self.append(value)

    def insert(self, index: int, value: T) -> None:
        self.append(value)
        last = len(self) - 1
        place = max(0, index + last) if index < 0 else min(index, last)
        for at in range(last, place, -1):
            self[at] = self[at - 1]
        self[place] = value

    def pop(self, index: int = -1) -> T:
        if isinstance(self.item, Inline):
            raise TypeError("a struct cannot leave its List; read its fields and then `del` it, or use a NamedTuple")
        value = self[index]
        del self[index]
        return value

    def __delitem__(self, index: int) -> None:
        at, end = self._place(index), self._place(-1)
        copy_cells(self, at, self, at + self._stride, end - at)
        self.truncate(len(self) - 1)

    def remove(self, value: T) -> None:
        del self[self.index(value)]

    def truncate(self, length: int) -> None:
        """Keeps the first `length` items."""
        if not 0 <= length <= len(self):
            raise IndexError(f"a List of {len(self)} cannot be cut to {length}")
        clear_cells(self, address(self) + 1 + length * self._stride, (len(self) - length) * self._stride)
        store(WHOLE, self, address(self), length)

    def clear(self) -> None:
        self.truncate(0)
