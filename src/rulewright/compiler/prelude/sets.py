"""Sets. One in the arena keeps its items in the order in which they are walked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rulewright.compiler.prelude.primitives import (
    check_hashable,
    check_ordered,
    count_of,
    cut,
    expect,
    is_searchable,
    item_at,
    new,
    new_like,
    place_in_constant,
    push,
    refuse,
    same,
)
from rulewright.compiler.prelude.sequences import delete_at, insert_at
from rulewright.engine.containers import Set
from rulewright.engine.machine import precedes


def _stored(items: Any) -> Iterator[Any]:
    for place in range(count_of(items)):
        yield item_at(items, place)


def in_any_order(items: Any) -> Any:
    return _stored(items) if isinstance(items, set | frozenset) else items


def _place_for(items: Any, item: Any) -> int:
    low, high = 0, count_of(items)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if precedes(item_at(items, middle), item) else (low, middle)
    return low


def _find(items: Any, wanted: Any) -> int:
    check_hashable(wanted)
    looked_up: int | None = place_in_constant(items, wanted)
    if looked_up is not None:
        return looked_up
    if is_searchable(items, wanted):
        place = _place_for(items, wanted)
        return place if place < count_of(items) and same(item_at(items, place), wanted) else -1
    for place in range(count_of(items)):
        if same(item_at(items, place), wanted):
            return place
    return -1


def _add(items: Any, item: Any) -> None:
    expect(items, item)
    check_hashable(item)
    place = _place_for(items, item)
    if place == count_of(items) or not same(item_at(items, place), item):
        insert_at(items, place, item)


def _add_all(items: Any, others: Any) -> Any:
    for item in in_any_order(others):
        _add(items, item)
    return items


def _as_set(items: Any) -> Any:
    return items if isinstance(items, set | frozenset) else _add_all(new(set), items)


def _become(items: Any, other: Any) -> Any:
    cut(items, 0)
    for item in _stored(other):
        push(items, item)
    return items


def _is_set(other: Any) -> bool:
    return isinstance(other, set | frozenset)


class FrozenSetMethods:
    def __iter__(self) -> Iterator[Any]:
        check_ordered(self)
        return iter(list(_stored(self)))  # The interpreter's sorted sets walk a copy too.

    def __contains__(self, item: Any) -> bool:
        return _find(self, item) >= 0

    def copy(self) -> Any:
        if isinstance(self, frozenset):
            refuse("a frozenset needs no copy")
        return self.union()

    def union(self, *others: Any) -> Any:
        made = _add_all(new_like(self), self)
        for other in others:
            _add_all(made, other)
        return made

    def intersection(self, *others: Any) -> Any:
        kept: Any = self.union()
        for other in others:
            # Of equal items such as 1 and True, CPython keeps that of the set which it walks.
            walked, tested = (kept, other) if _is_set(other) and len(other) > len(kept) else (other, kept)
            kept = _add_all(new_like(self), (item for item in in_any_order(walked) if item in tested))
        return kept

    def difference(self, *others: Any) -> Any:
        kept: Any = self.union()
        for other in others:
            gone = _as_set(other)
            kept = _add_all(new_like(self), (item for item in _stored(kept) if item not in gone))
        return kept

    def symmetric_difference(self, other: Any, /) -> Any:
        theirs = _as_set(other)
        return _add_all(self.difference(theirs), (item for item in _stored(theirs) if item not in self))

    def issubset(self, other: Any, /) -> bool:
        theirs = _as_set(other)
        return count_of(self) <= count_of(theirs) and all(item in theirs for item in _stored(self))

    def issuperset(self, other: Any, /) -> bool:
        return all(item in self for item in in_any_order(other))

    def isdisjoint(self, other: Any, /) -> bool:
        return not any(item in self for item in in_any_order(other))

    def __or__(self, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return count_of(self) == count_of(other) and self.issubset(other) if _is_set(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return count_of(self) < count_of(other) and self.issubset(other) if _is_set(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self.issuperset(other) if _is_set(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return count_of(self) > count_of(other) and self.issuperset(other) if _is_set(other) else NotImplemented


def _as_operand(other: Any) -> Any:
    return set(other) if isinstance(other, Set) else other


class SetMethods(FrozenSetMethods):
    def add(self, item: Any, /) -> None:
        _add(self, item)

    def discard(self, item: Any, /) -> None:
        if (place := _find(self, item)) >= 0:
            delete_at(self, place)

    def remove(self, item: Any, /) -> None:
        if (place := _find(self, item)) < 0:
            raise KeyError
        delete_at(self, place)

    def pop(self) -> Any:
        first = next(iter(self))
        delete_at(self, 0)
        return first

    def clear(self) -> None:
        cut(self, 0)

    def update(self, *others: Any) -> None:
        for other in others:
            _add_all(self, other)

    def intersection_update(self, *others: Any) -> None:
        _become(self, self.intersection(*others))

    def difference_update(self, *others: Any) -> None:
        _become(self, self.difference(*others))

    def symmetric_difference_update(self, other: Any, /) -> None:
        _become(self, self.symmetric_difference(other))

    def __ior__(self, other: Any) -> Any:
        return _add_all(self, other) if _is_set(other) or isinstance(other, Set) else NotImplemented

    def __iand__(self, other: Any) -> Any:
        return _become(self, self & _as_operand(other))

    def __isub__(self, other: Any) -> Any:
        return _become(self, self - _as_operand(other))

    def __ixor__(self, other: Any) -> Any:
        return _become(self, self ^ _as_operand(other))


def set_of(items: Any = (), /) -> Any:
    return _add_all(new(set), items)


def frozenset_of(items: Any = (), /) -> Any:
    return items if isinstance(items, frozenset) else _add_all(new(frozenset), items)
