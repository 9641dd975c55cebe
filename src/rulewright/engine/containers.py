"""What a field typed `set[T]` or `dict[K, V]` is: a set or a dict that lives in a game's cells."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView, MutableMapping, MutableSet, ValuesView
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NoReturn, TypeVar

from rulewright.engine.machine import is_compiled, precedes
from rulewright.engine.sequences import List, detached, is_in_place
from rulewright.engine.sets import SortedSet
from rulewright.engine.state import Struct

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")

_NO_DEFAULT: Any = object()


def _is_set(other: object) -> bool:
    return isinstance(other, set | frozenset | Set)


class Set(List[T]):
    """Its items are kept, and walked, in sorted order, so that equal sets are equal bytes."""

    def _assign(self, values: Any) -> None:
        items = detached(values)
        if not _is_set(items):
            raise TypeError("this field is a set; write `set(...)` around what you assign")
        self.clear()
        self.update(items)

    def __iter__(self) -> Iterator[T]:
        return iter(list(self._walk()))

    def __contains__(self, value: object) -> bool:
        return self._place_of(value) >= 0

    def _place_of(self, value: object) -> int:
        for place, each in enumerate(self._walk()):
            if each == value:
                return place
        return -1

    def add(self, value: T) -> None:  # type: ignore[override]
        if value not in self:
            List.append(self, value)
            at = len(self) - 1
            added = self[at]
            while at and precedes(added, self[at - 1]):
                self._put(at, self[at - 1])
                at -= 1
            self._put(at, added)

    def discard(self, value: T) -> None:
        if (place := self._place_of(value)) >= 0:
            self._delete(place)

    def remove(self, value: T) -> None:
        if value not in self:
            raise KeyError(value)
        self.discard(value)

    def pop(self) -> T:  # type: ignore[override]
        """Takes the first in order."""
        if not self:
            raise KeyError("pop from an empty set")
        value = self[0]
        self._delete(0)
        return value

    def update(self, *others: Iterable[T]) -> None:
        for other in others:
            # A set may be this very one, or have no fixed order.
            for value in set(other) if isinstance(other, set | frozenset | Set) else other:
                self.add(value)

    def difference_update(self, *others: Iterable[T]) -> None:
        self._assign(self.difference(*others))

    def intersection_update(self, *others: Iterable[T]) -> None:
        self._assign(self.intersection(*others))

    def symmetric_difference_update(self, other: Iterable[T]) -> None:
        self._assign(self.symmetric_difference(other))

    def copy(self) -> set[T]:  # type: ignore[override]
        return SortedSet(self._walk())

    _detach = copy

    def union(self, *others: Iterable[T]) -> set[T]:
        return self.copy().union(*others)

    def intersection(self, *others: Iterable[T]) -> set[T]:
        return self.copy().intersection(*others)

    def difference(self, *others: Iterable[T]) -> set[T]:
        return self.copy().difference(*others)

    def symmetric_difference(self, other: Iterable[T]) -> set[T]:
        return self.copy().symmetric_difference(other)

    def issubset(self, other: Iterable[T]) -> bool:
        return self.copy().issubset(other)

    def issuperset(self, other: Iterable[T]) -> bool:
        return self.copy().issuperset(other)

    def isdisjoint(self, other: Iterable[T]) -> bool:
        return self.copy().isdisjoint(other)

    def __or__(self, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return other.__ior__(self.copy()) if not is_compiled() and is_in_place(other) else other | self.copy()

    def __rand__(self, other: Any) -> Any:
        return other.__iand__(self.copy()) if not is_compiled() and is_in_place(other) else other & self.copy()

    def __rsub__(self, other: Any) -> Any:
        return other.__isub__(self.copy()) if not is_compiled() and is_in_place(other) else other - self.copy()

    def __rxor__(self, other: Any) -> Any:
        return other.__ixor__(self.copy()) if not is_compiled() and is_in_place(other) else other ^ self.copy()

    def __ior__(self, other: Any) -> Any:
        self._assign(self | other)
        return self

    def __iand__(self, other: Any) -> Any:
        self._assign(self & other)
        return self

    def __isub__(self, other: Any) -> Any:
        self._assign(self - other)
        return self

    def __ixor__(self, other: Any) -> Any:
        self._assign(self ^ other)
        return self

    def __eq__(self, other: Any) -> bool:
        return _is_set(other) and len(self) == len(other) and self.issubset(other)

    __hash__ = Struct.__hash__

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self.issubset(other) if _is_set(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self.issuperset(other) if _is_set(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return len(self) > len(other) and self.issuperset(other) if _is_set(other) else NotImplemented

    def _not_for_a_set(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("this field is a set, which has no places; use `add`, `discard` and `update`")

    append = extend = insert = sort = reverse = fill = __setitem__ = __iadd__ = __add__ = _not_for_a_set

    def __repr__(self) -> str:
        return repr(self.copy())


class Dict(Struct, Generic[K, V]):
    """Its keys keep the order in which they came, as Python's do. Each field of this type has its own subclass."""

    _is_collection: ClassVar[bool] = True

    if TYPE_CHECKING:
        key_list: List[K]
        value_list: List[V]

    def _assign(self, mapping: Any) -> None:
        items = detached(mapping)
        if not isinstance(items, dict):
            raise TypeError("this field is a dict; write `dict(...)` around what you assign")
        self.clear()
        self.update(items)

    def _place_of(self, key: object) -> int:
        for place, each in enumerate(self.key_list):
            if each == key:
                return place
        return -1

    def _pairs(self) -> Iterator[tuple[K, V]]:
        length = len(self)
        for place in range(length):
            yield self.key_list[place], self.value_list[place]
            if len(self) != length:
                raise RuntimeError("dictionary changed size during iteration")

    def __len__(self) -> int:
        return len(self.key_list)

    def __iter__(self) -> Iterator[K]:
        return (key for key, _ in self._pairs())

    def __contains__(self, key: object) -> bool:
        return self._place_of(key) >= 0

    def __getitem__(self, key: K) -> V:
        if (place := self._place_of(key)) < 0:
            raise KeyError(key)
        return self.value_list[place]

    def __setitem__(self, key: K, value: V) -> None:
        if (place := self._place_of(key)) >= 0:
            self.value_list[place] = value
        else:
            self.value_list.append(value)
            self.key_list.append(key)

    def __delitem__(self, key: K) -> None:
        if (place := self._place_of(key)) < 0:
            raise KeyError(key)
        del self.key_list[place], self.value_list[place]

    def keys(self) -> KeysView[K]:
        return KeysView(self)

    def values(self) -> ValuesView[V]:
        return ValuesView(self)

    def items(self) -> ItemsView[K, V]:
        return ItemsView(self)

    def get(self, key: K, default: Any = None) -> Any:
        place = self._place_of(key)
        return default if place < 0 else self.value_list[place]

    def setdefault(self, key: K, default: V) -> V:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: K, default: Any = _NO_DEFAULT) -> Any:
        if default is not _NO_DEFAULT and key not in self:
            return default
        value = detached(self[key])
        del self[key]
        return value

    def popitem(self) -> tuple[K, V]:
        key = self.key_list[-1]
        return key, self.pop(key)

    def update(self, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict | Dict) else other:
            self[key] = value

    def clear(self) -> None:
        self.key_list.clear()
        self.value_list.clear()

    def copy(self) -> dict[K, V]:
        return dict(self._pairs())

    def _detach(self) -> Any:
        return {key: detached(value) for key, value in self._pairs()}

    def __or__(self, other: Any) -> Any:
        return self.copy() | (other.copy() if isinstance(other, Dict) else other)

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, dict | Dict) and self.copy() == dict(other.items())

    __hash__ = Struct.__hash__

    def __repr__(self) -> str:
        return repr(self.copy())


MutableSet.register(Set)
MutableMapping.register(Dict)
