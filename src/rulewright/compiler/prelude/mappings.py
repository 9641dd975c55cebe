"""Dicts, defaultdicts and Counters. Each is its pairs, in the order in which their keys came."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rulewright.compiler.prelude.primitives import (
    ABSENT,
    check_hashable,
    count_of,
    cut,
    expect,
    factory_of,
    is_constant,
    item_at,
    new,
    new_like,
    place_in_constant,
    push,
    put_at,
    refuse,
    same,
)
from rulewright.compiler.prelude.sequences import delete_at
from rulewright.engine.containers import Dict


def _find(mapping: Any, key: Any) -> int:
    check_hashable(key)
    looked_up: int | None = place_in_constant(mapping, key)
    if looked_up is not None:
        return looked_up
    for place in range(count_of(mapping)):
        if same(item_at(mapping, place)[0], key):
            return place
    return -1


def _pairs(mapping: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(mapping, Dict):
        return mapping._pairs()
    return _pairs_while(mapping, count_of(mapping))


def _pairs_while(mapping: Any, length: int) -> Iterator[tuple[Any, Any]]:
    """Keys must not come or go meanwhile."""
    for place in range(length):
        if count_of(mapping) != length:
            raise RuntimeError
        key, value = item_at(mapping, place)
        yield key, value
        if not is_constant(mapping) and not (count_of(mapping) == length and same(item_at(mapping, place)[0], key)):
            raise RuntimeError


def _is_mapping(other: Any) -> bool:
    return isinstance(other, dict | Dict)


@dataclass(frozen=True)
class Items:
    _mapping: Any

    def __iter__(self) -> Iterator[Any]:
        return _pairs(self._mapping)

    def __len__(self) -> int:
        return len(self._mapping)

    def __eq__(self, other: object) -> bool:
        refuse("a dict's keys, values and items cannot be compared in compiled code; make them a set or a list")

    def __sub__(self, other: object) -> Any:
        refuse("a dict's keys and items have no operators in compiled code; write `set(...)` around them")

    __rsub__ = __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __sub__


@dataclass(frozen=True, eq=False)
class Keys(Items):
    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in _pairs(self._mapping))

    def __contains__(self, key: Any) -> bool:
        return key in self._mapping


@dataclass(frozen=True, eq=False)
class Values(Items):
    def __iter__(self) -> Iterator[Any]:
        return (value for _, value in _pairs(self._mapping))


@dataclass(frozen=True)
class Keywords:
    """What `**name` is. Its keys are known while compiling."""

    _names: Any
    _values: Any

    def __iter__(self) -> Any:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> Any:
        return self._values[self._names.index(name)]

    def __eq__(self, other: object) -> bool:
        refuse("keywords cannot be compared in compiled code")

    def items(self) -> Any:
        return zip(self._names, self._values, strict=True)


class DictMethods:
    def __iter__(self) -> Iterator[Any]:
        return iter(Keys(self))

    def __contains__(self, key: Any) -> bool:
        return _find(self, key) >= 0

    def __getitem__(self, key: Any) -> Any:
        place = _find(self, key)
        return self._missing(key) if place < 0 else item_at(self, place)[1]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def __setitem__(self, key: Any, value: Any) -> None:
        expect(self, (key, value))
        if (place := _find(self, key)) < 0:
            push(self, (key, value))
        else:
            put_at(self, place, (item_at(self, place)[0], value))

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def keys(self) -> Keys:
        return Keys(self)

    def values(self) -> Values:
        return Values(self)

    def items(self) -> Items:
        return Items(self)

    def get(self, key: Any, default: Any = None, /) -> Any:
        place = _find(self, key)
        return default if place < 0 else item_at(self, place)[1]

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        expect(self, (key, default))
        if (place := _find(self, key)) >= 0:
            return item_at(self, place)[1]
        push(self, (key, default))
        return default

    def pop(self, key: Any, default: Any = ABSENT, /) -> Any:
        if (place := _find(self, key)) < 0:
            if default is ABSENT:
                raise KeyError
            return default
        value = item_at(self, place)[1]
        delete_at(self, place)
        return value

    def popitem(self) -> Any:
        if not count_of(self):
            raise KeyError
        pair = item_at(self, count_of(self) - 1)
        cut(self, count_of(self) - 1)
        return pair

    def clear(self) -> None:
        cut(self, 0)

    def copy(self) -> Any:
        return _take_pairs(new_like(self), self)

    def update(self, other: Any = (), /, **named: Any) -> None:
        _take_pairs(_take_pairs(self, other), named.items())

    def __or__(self, other: Any) -> Any:
        if isinstance(other, defaultdict):
            refuse("a dict and a defaultdict cannot be joined with | in compiled code; use `update`")
        return _take_pairs(self.copy(), other) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> Any:
        return _take_pairs(self, other)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return len(other) == count_of(self) and all(
            key in other and same(value, other[key]) for key, value in _pairs(self)
        )


def _take_pairs(mapping: Any, other: Any) -> Any:
    for key, value in _pairs(other) if _is_mapping(other) else other:
        mapping[key] = value
    return mapping


class DefaultDictMethods(DictMethods):
    def _missing(self, key: Any) -> Any:
        self[key] = value = factory_of(self)()
        return value


def _with_counts(ours: Any, theirs: Any, combine: Any) -> Any:
    """A Counter of what comes out above 0."""
    made = new(Counter)
    for key in list(ours) + [key for key in theirs if key not in ours]:
        if (count := combine(ours[key], theirs[key])) > 0:
            made[key] = count
    return made


def _every_count(ours: Any, theirs: Any, test: Any) -> Any:
    return all(test(ours[key], theirs[key]) for key in list(ours) + list(theirs))


class CounterMethods(DictMethods):
    def _missing(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def update(self, other: Any = (), /) -> None:  # type: ignore[override]
        if not _is_mapping(other):
            for key in other:
                _count(self, key, 1)
        elif not count_of(self):
            _take_pairs(self, other)
        else:
            for key, count in _pairs(other):
                _count(self, key, count)

    def subtract(self, other: Any = (), /) -> None:
        for key, count in _pairs(other) if _is_mapping(other) else ((each, 1) for each in other):
            _count(self, key, -count)

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Iterator[Any]:
        return (key for key, count in _pairs(self) for _ in range(count))

    def most_common(self, n: int | None = None) -> Any:
        ranked = sorted(_pairs(self), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(0, n)]

    def __add__(self, other: Any) -> Any:
        return _with_counts(self, other, lambda one, two: one + two) if isinstance(other, Counter) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return _with_counts(self, other, lambda one, two: one - two) if isinstance(other, Counter) else NotImplemented

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, Counter):
            refuse("| compiles for two Counters, or two dicts")
        return _with_counts(self, other, max)

    def __and__(self, other: Any) -> Any:
        return (
            _with_counts(self, other, lambda one, two: min(two, one)) if isinstance(other, Counter) else NotImplemented
        )

    def __pos__(self) -> Any:
        return Counter({key: count for key, count in _pairs(self) if count > 0})

    def __iadd__(self, other: Any) -> Any:
        self.update(dict(other.items()))
        return self._keep_positive()

    def __isub__(self, other: Any) -> Any:
        self.subtract(dict(other.items()))
        return self._keep_positive()

    def __ior__(self, other: Any) -> Any:
        refuse("|= and &= on a Counter do not compile; assign the result of | or &")

    __iand__ = __ior__

    def _keep_positive(self) -> Any:
        for key in [key for key, count in _pairs(self) if not count > 0]:
            del self[key]
        return self

    def __eq__(self, other: Any) -> Any:
        return _every_count(self, other, lambda one, two: one == two) if isinstance(other, Counter) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return _every_count(self, other, lambda one, two: one <= two) if isinstance(other, Counter) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return _every_count(self, other, lambda one, two: one >= two) if isinstance(other, Counter) else NotImplemented


def _count(counter: Any, key: Any, more: Any) -> None:
    expect(counter, (key, more + 0))
    if (place := _find(counter, key)) < 0:
        push(counter, (key, more + 0))
    else:
        first, count = item_at(counter, place)
        put_at(counter, place, (first, count + more))


def dict_of(other: Any = (), /, **named: Any) -> Any:
    made = new(dict)
    made.update(other, **named)
    return made


def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420  # This is `dict.fromkeys`.


def defaultdict_of(factory: Any, other: Any = (), /) -> Any:
    return _take_pairs(new(defaultdict, factory), other)


def counter_of(items: Any = (), /) -> Any:
    made = new(Counter)
    made.update(items)
    return made
