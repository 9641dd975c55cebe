"""Arrays and lists that live in a game's cells. They index as Python's do, and check their bounds."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from rulewright.engine.machine import (
    address,
    clear_cells,
    close_gap,
    copy_cells,
    is_compiled,
    load,
    load_length,
    store,
    store_length,
)
from rulewright.engine.shapes import Inline, Replaced, Shape
from rulewright.engine.state import Struct

T = TypeVar("T")
_IN_PLACE_OPERATORS = range(13, 26)  # The arguments of the instruction BINARY_OP for `+=` and its like.


def detached(value: Any) -> Any:
    """A list, set or dict that no later change to a field can alter. Anything else is given back as it is."""
    if not is_compiled() and isinstance(getattr(value, "_world", None), Replaced):
        return value._world.content
    if isinstance(value, Struct) and value._is_collection:
        return value._detach()  # type: ignore[attr-defined]
    return [detached(each) for each in value] if isinstance(value, list) else value


def is_in_place(left: object) -> bool:
    """For `cards += self.hand` Python asks the field before the list, and does not say that it means `+=`."""
    frame = sys._getframe(2)
    return isinstance(left, list | set) and frame.f_code.co_code[frame.f_lasti + 1] in _IN_PLACE_OPERATORS


def _as_list(other: Any) -> Any:
    return other.copy() if isinstance(other, Array) else other


class Array(Struct, Generic[T]):
    """A fixed number of items."""

    item: ClassVar[Shape]
    capacity: ClassVar[int]
    _stride: ClassVar[int]
    _head: ClassVar[int] = 0
    _is_collection: ClassVar[bool] = True
    _field: ClassVar[str] = ""
    """The author's field that has this class to itself."""

    if TYPE_CHECKING:  # So that a type checker lets a field be assigned a list.

        def __get__(self, holder: object, owner: type) -> Self: ...
        def __set__(self, holder: object, items: Sequence[Any] | Array[Any]) -> None: ...

    def __len__(self) -> int:
        return self.capacity

    def _place(self, index: int) -> int:
        if isinstance(index, tuple | float):
            raise TypeError(f"an index is one whole number, not {index}; write [row][column]")
        length = len(self)
        if index < 0:
            index += length
        if not 0 <= index < length:
            raise IndexError(f"the index is outside these {length} items")
        return address(self) + self._head + index * self._stride

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        return load(self.item, self, self._place(index))

    @overload
    def __setitem__(self, index: int, value: T) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[T]) -> None: ...
    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            items = self._detach()
            items[index] = [detached(each) for each in value]
            self._assign(items)
        else:
            store(self.item, self, self._place(index), value)

    def _put(self, index: int, value: Any) -> None:
        store(self.item, self, address(self) + self._head + index * self._stride, value)

    def _to_assign(self, values: Any) -> Any:
        items = detached(values) if isinstance(values, Struct) or isinstance(self.item, Inline) else values
        if not isinstance(items, list | tuple):
            raise TypeError("this field is a list; write `list(...)` around what you assign")
        if isinstance(self.item, Inline):
            for place in range(len(values) if isinstance(values, list) else 0):
                if isinstance(values[place], list) and any(row is values[place] for row in values[:place]):
                    raise ValueError(
                        "two rows are one list, as `[row] * 3` makes them; write `[... for _ in range(3)]`"
                    )
        return items

    def _assign(self, values: Any) -> None:
        """What assigning to the field does."""
        items = self._to_assign(values)
        if len(items) != len(self):
            raise ValueError(f"this Array has {len(self)} items, and cannot be given {len(items)}; declare a List")
        for index, item in enumerate(items):
            self._put(index, item)

    def _detach(self) -> Any:
        return [detached(each) for each in self]

    def copy(self) -> list[T]:
        return list(self)

    def _walk(self) -> Iterator[T]:
        index = 0
        while index < len(self):
            yield load(self.item, self, address(self) + self._head + index * self._stride)
            index += 1

    __iter__ = _walk

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Array | tuple | list):
            return NotImplemented
        return len(self) == len(other) and all(item == other[index] for index, item in enumerate(self))

    __hash__ = Struct.__hash__

    def __lt__(self, other: Any) -> Any:
        return self.copy() < _as_list(other)

    def __le__(self, other: Any) -> Any:
        return self.copy() <= _as_list(other)

    def __gt__(self, other: Any) -> Any:
        return self.copy() > _as_list(other)

    def __ge__(self, other: Any) -> Any:
        return self.copy() >= _as_list(other)

    def __add__(self, other: Any) -> Any:
        return self.copy() + _as_list(other)

    def __radd__(self, other: Any) -> Any:
        return NotImplemented if not is_compiled() and is_in_place(other) else other + self.copy()

    def __mul__(self, times: int) -> list[T]:
        return self.copy() * times

    __rmul__ = __mul__

    def __contains__(self, value: object) -> bool:
        return self.count(value) > 0

    def count(self, value: object) -> int:
        found = 0
        for each in self:
            found += each == value
        return found

    def index(self, value: T, *bounds: int) -> int:
        if bounds:
            return self.copy().index(value, *bounds)
        for index, each in enumerate(self):
            if each == value:
                return index
        raise ValueError(f"{value!r} is not here")

    def place_of(self, item: Struct) -> int:
        """The index of a struct that lives in this array, found without a search."""
        place = (address(item) - address(self) - self._head) // self._stride
        if place < 0:
            raise ValueError("the struct is not in this array")
        return place

    def fill(self, value: T) -> None:
        for index in range(len(self)):
            self._put(index, value)

    def sort(self, *, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        if key is not None or isinstance(self.item, Inline):
            self._assign(sorted(self._detach(), key=key, reverse=reverse))
            return
        for index in range(1, len(self)):
            value, at = self[index], index
            while at and ((self[at - 1] < value) if reverse else (value < self[at - 1])):  # type: ignore[operator]
                self[at] = self[at - 1]
                at -= 1
            self[at] = value

    def reverse(self) -> None:
        for index in range(len(self) // 2):
            front, back = detached(self[index]), detached(self[-1 - index])
            self[index], self[-1 - index] = back, front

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
        return load_length(self)

    def _assign(self, values: Any) -> None:
        items = self._to_assign(values)
        self.clear()
        self.extend(items)

    def _extend(self, items: int) -> int:
        """Makes room at the end, and returns its address."""
        length = len(self)
        if length + items > self.capacity:
            raise OverflowError(self._describe_full())
        store_length(self, length + items)
        return address(self) + 1 + length * self._stride

    def _describe_full(self) -> str:
        name = self._field.rpartition(".")[2] or "this List"
        return f"{name} is full, at {self.capacity} items; declare it with more room, as `= size({2 * self.capacity})`"

    def add(self) -> T:
        """Appends a zeroed item, and returns it."""
        at = self._extend(1)
        clear_cells(self, at, self._stride)
        return load(self.item, self, at)  # type: ignore[no-any-return]

    def append(self, value: T) -> None:
        store(self.item, self, self._extend(1), value)

    def extend(self, values: Iterable[T]) -> None:
        if isinstance(values, Array):  # It may be this one.
            for index in range(len(values)):
                self.append(values[index])
        else:
            for value in values:
                self.append(value)

    def __iadd__(self, values: Any) -> Any:
        self.extend(values)
        return self

    def insert(self, index: int, value: T) -> None:
        value = detached(value)
        self.append(value)
        last = len(self) - 1
        place = max(0, index + last) if index < 0 else min(index, last)
        for at in range(last, place, -1):
            self[at] = self[at - 1]
        self[place] = value

    def pop(self, index: int = -1) -> T:
        value = detached(self[index])
        if isinstance(self.item, Inline) and isinstance(value, Struct):
            raise TypeError("a struct cannot leave its List; read its fields and then `del` it, or use a NamedTuple")
        del self[index]
        return value  # type: ignore[no-any-return]

    def __delitem__(self, index: int | slice) -> None:
        if isinstance(index, slice) or (isinstance(self.item, Inline) and self.item.cls._is_collection):
            items = self._detach()
            del items[index]
            self._assign(items)
        else:
            self._delete(index)

    def _delete(self, index: int) -> None:
        at, end = self._place(index), self._place(-1)
        copy_cells(self, at, self, at + self._stride, end - at)
        self.truncate(len(self) - 1)
        if isinstance(self.item, Inline):
            close_gap(self, at, end + self._stride)

    def remove(self, value: T) -> None:
        del self[self.index(value)]

    def truncate(self, length: int) -> None:
        """Keeps the first `length` items."""
        if not 0 <= length <= len(self):
            raise IndexError(f"a List of {len(self)} cannot be cut to {length}")
        clear_cells(self, address(self) + 1 + length * self._stride, (len(self) - length) * self._stride)
        store_length(self, length)

    def clear(self) -> None:
        self.truncate(0)


Sequence.register(Array)
