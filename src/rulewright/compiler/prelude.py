"""Built-in functions, written out in the Python that compiles."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from rulewright.engine.machine import Static

NO_DEFAULT = object()
_SUM_COMPENSATES = sum([0.1] * 10) == 1.0  # Since Python 3.12, `sum` makes up for what rounding loses.


def count(start: int, stop: int, step: int) -> Iterator[int]:
    if step == 0:
        raise ValueError
    while (start < stop) if step > 0 else (start > stop):
        yield start
        start += step


def count_length(start: int, stop: int, step: int) -> int:
    return max(0, -((start - stop) // step))


def count_item(start: int, stop: int, step: int, index: int) -> int:
    length = count_length(start, stop, step)
    if not -length <= index < length:
        raise IndexError
    return start + step * (index + length if index < 0 else index)


def by_index(items: Any) -> Iterator[Any]:
    for index in range(len(items)):
        yield items[index]


def backwards(items: Any) -> Iterator[Any]:
    for index in range(len(items) - 1, -1, -1):
        yield items[index]


def numbered(items: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield start, item
        start += 1


def paired(left: Any, right: Any, strict: bool = False) -> Iterator[tuple[Any, Any]]:
    if strict and len(left) != len(right):
        raise ValueError
    for index in range(min(len(left), len(right))):
        yield left[index], right[index]


def keyword_items(keywords: Any) -> Any:
    return zip(keywords.names, keywords, strict=True)


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def total(items: Any, start: Any = 0) -> Any:
    lost = 0.0
    for item in items:
        before, start = start, start + item
        if _SUM_COMPENSATES and isinstance(item, float):
            lost += (before - start) + item if abs(before) >= abs(item) else (item - start) + before
    return start + lost if isinstance(start, float) and abs(lost) < math.inf else start


def any_of(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def first(items: Any, default: Any = NO_DEFAULT) -> Any:
    for item in items:
        return item
    return _or_fail(default)


def extreme(items: Any, greatest: Static[bool], keyed: Static[bool], default: Any = NO_DEFAULT) -> Any:
    """`min` or `max`. With `keyed`, each item comes in a pair with its key."""
    found = False
    for item in items:
        if not found:
            best, found = item, True
        else:
            new, old = (item[1], best[1]) if keyed else (item, best)
            if (new > old) if greatest else (new < old):
                best = item
    if not found:
        return _or_fail(default)
    return best[0] if keyed else best


def _or_fail(default: Any) -> Any:
    if default is NO_DEFAULT:
        raise ValueError
    return default


def absolute(number: Any) -> Any:
    return max(number, -number)


def divide_with_rest(number: Any, divisor: Any) -> Any:
    return number // divisor, number % divisor


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def float_power(base: float, exponent: float) -> float:
    return math.pow(base, exponent)
