"""The built-in functions that make or consume iterators, and those of `itertools`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rulewright.compiler.ir import MOST_TURNS
from rulewright.compiler.prelude import arithmetic
from rulewright.compiler.prelude.primitives import ABSENT, check_ordered, frozen, is_constant, same, whole
from rulewright.compiler.prelude.sets import in_any_order
from rulewright.engine.machine import precedes

_MOST_NESTED = 6
"""Up to this length, a combination is made by nested loops, and needs no room in the arena."""


def each_of(items: Any) -> Iterator[Any]:
    yield from items


def by_index(items: Any) -> Iterator[Any]:
    for index in range(len(items)):
        yield items[index]


def backwards(items: Any, place: int) -> Iterator[Any]:
    while 0 < place <= len(items):
        place -= 1
        yield items[place]


def numbered(iterable: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    return _numbered(iter(iterable), whole(start))


def _numbered(items: Any, number: int) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield number, item
        number += 1


def mapped(function: Any, first: Any, /, *others: Any) -> Iterator[Any]:
    if not others:
        return (function(item) for item in iter(first))
    return (function(*items) for items in zip(first, *others, strict=False))


def filtered(test: Any, items: Any, /) -> Iterator[Any]:
    return (item for item in iter(items) if (item if test is None else test(item)))


def _all_reach(columns: Any, index: int) -> bool:
    for column in columns:
        if index >= len(column):
            return False
    return True


def _row(columns: Any, index: int) -> Any:
    return (columns[0][index], *_row(columns[1:], index)) if columns else ()


def zipped(before: Any, driver: Any, after: Any, strict: Any) -> Iterator[Any]:
    """Only the driver need be an iterator. The columns on either side are indexed, each when Python would step it."""
    index = 0
    if strict or _all_reach(before, 0):
        leading = _row(before, 0) if _all_reach(before, 0) else None
        for item in driver:
            if not strict and not _all_reach(after, index):
                return
            yield (*leading, item, *_row(after, index))  # type: ignore[misc]
            index += 1
            if not strict and not _all_reach(before, index):
                return
            leading = _row(before, index) if _all_reach(before, index) else None
    if strict:
        for column in (*before, *after):
            if len(column) != index:
                raise ValueError


def zipped_ahead(first: Any, others: Any, strict: Any) -> Iterator[Any]:
    """For several iterators. All but the first are run to their end at once, so the loop must change nothing."""
    yield from zipped((), first, _listed(others), strict)


def _listed(columns: Any) -> Any:
    return (list(columns[0]), *_listed(columns[1:])) if columns else ()


def transposed(rows: Any) -> Iterator[Any]:
    index = 0
    while rows and _all_reach(rows, index):
        yield frozen([_indexable(row)[index] for row in rows])
        index += 1


def _indexable(row: Any) -> Any:
    return row if isinstance(row, list | tuple) else list(row)


def chain(*parts: Any) -> Iterator[Any]:
    return chained(parts)


def chained(parts: Any, /) -> Iterator[Any]:
    for part in parts:
        yield from part


def cycle(items: Any, /) -> Iterator[Any]:
    kept = []
    for item in items:
        kept.append(item)
        yield item
    for _ in range(MOST_TURNS):
        if not kept:
            return
        yield from kept
    raise RuntimeError


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    for _ in range(MOST_TURNS):
        yield start
        start += step
    raise RuntimeError


def product(*parts: Any, repeat: int = 1) -> Iterator[Any]:
    if repeat < 0:
        raise ValueError
    pools = _pools(parts) * repeat
    return _nested_product(pools) if is_constant(len(pools)) and len(pools) <= _MOST_NESTED else _odometer(pools)


def _pools(parts: Any) -> Any:
    return (tuple(parts[0]), *_pools(parts[1:])) if parts else ()


def _nested_product(pools: Any) -> Iterator[Any]:
    if not pools:
        yield ()
    else:
        for item in by_index(pools[0]):
            for rest in _nested_product(pools[1:]):
                yield (item, *rest)


def product_of_any(parts: Any) -> Iterator[Any]:
    return _odometer([tuple(part) for part in parts])


def _odometer(pools: Any) -> Iterator[Any]:
    for number in range(arithmetic.product(len(pool) for pool in pools)):
        items = []
        for pool in reversed(pools):
            number, place = divmod(number, len(pool))
            items.append(pool[place])
        items.reverse()
        yield frozen(items)


def combinations(iterable: Any, r: int) -> Iterator[Any]:
    return _selections(tuple(iterable), whole(r), 1, False)


def combinations_with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    return _selections(tuple(iterable), whole(r), 0, False)


def permutations(iterable: Any, r: int | None = None) -> Iterator[Any]:
    pool = tuple(iterable)
    return _selections(pool, len(pool) if r is None else whole(r), 0, True)


def _selections(pool: Any, count: int, gap: int, in_any_order: bool) -> Iterator[Any]:
    """Each next place is `gap` or more past the one before or, in any order, one that has not been taken."""
    if count < 0:
        raise ValueError
    if is_constant(count) and count <= _MOST_NESTED:
        return _nested_selections(pool, count, gap, in_any_order, ())
    return _long_selections(pool, count, gap, in_any_order)


def _nested_selections(pool: Any, count: int, gap: int, in_any_order: bool, taken: Any) -> Iterator[Any]:
    if len(taken) == count:
        yield _at_places(pool, taken)
    else:
        for place in range(taken[-1] + gap if taken and not in_any_order else 0, len(pool)):
            if not (in_any_order and place in taken):
                yield from _nested_selections(pool, count, gap, in_any_order, (*taken, place))


def _at_places(pool: Any, places: Any) -> Any:
    return (pool[places[0]], *_at_places(pool, places[1:])) if places else ()


def _long_selections(pool: Any, count: int, gap: int, in_any_order: bool) -> Iterator[Any]:
    taken, place = [0][:0], 0
    while True:
        if len(taken) == count:
            yield frozen([pool[each] for each in taken])
        if len(taken) == count or place >= len(pool):
            if not taken:
                return
            place = taken.pop() + 1
        elif in_any_order and place in taken:
            place += 1
        else:
            taken.append(place)
            place = 0 if in_any_order else place + gap


def pairwise(items: Any, /) -> Iterator[Any]:
    begun = False
    for item in items:
        if begun:
            yield previous, item  # type: ignore[has-type]  # noqa: F821
        previous, begun = item, True  # noqa: F841


def accumulate(iterable: Any) -> Iterator[Any]:
    begun = False
    for item in iterable:
        so_far: Any = so_far + item if begun else item  # noqa: F821
        begun = True
        yield so_far


@dataclass(frozen=True)
class ItemGetter:
    _index: Any

    def __call__(self, holder: Any) -> Any:
        return holder[self._index]


# Consumers


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if same(item, wanted):
            return True
    return False


def counted(items: Any, least: int, exactly: bool) -> Any:
    """For unpacking."""
    row = items if isinstance(items, list) else list(items)
    if len(row) != least if exactly else len(row) < least:
        raise ValueError
    return row


def total(items: Any, /, start: Any = 0) -> Any:
    if isinstance(items, set | frozenset) and not all(isinstance(item, int) for item in in_any_order(items)):
        check_ordered(items)
    return arithmetic.total(in_any_order(items), start)


def any_of(items: Any, /) -> bool:
    for item in in_any_order(items):
        if item:
            return True
    return False


def all_of(items: Any, /) -> bool:
    for item in in_any_order(items):
        if not item:
            return False
    return True


def first(items: Any, default: Any = ABSENT, /) -> Any:
    for item in items:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


def extreme(greatest: bool, *values: Any, key: Any = None, default: Any = ABSENT) -> Any:
    if len(values) != 1 and (default is not ABSENT or not values):
        raise TypeError
    items = values[0] if len(values) == 1 else values
    found = False
    for item in in_any_order(items) if key is None else items:
        worth = item if key is None else key(item)
        if not found:
            best, best_worth, found = item, worth, True
        elif (worth > best_worth) if greatest else (worth < best_worth):
            best, best_worth = item, worth
    if found:
        return best
    if default is ABSENT:
        raise ValueError
    return default


def ordered(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    made = list(in_any_order(items) if key is None else items)
    made.sort(key=key, reverse=reverse)
    return made


def precedes_item_by_item(items: Any, others: Any) -> Any:
    for place in range(min(len(items), len(others))):
        if not same(items[place], others[place]):
            return precedes(items[place], others[place])
    return len(items) < len(others)
