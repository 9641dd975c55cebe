"""Built-in functions, written out in the Python that compiles."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any


def count(start: int, stop: int, step: int) -> Iterator[int]:
    if step == 0:
        raise ValueError
    while (start < stop) if step > 0 else (start > stop):
        yield start
        start += step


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


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def total(items: Any, start: Any = 0) -> Any:
    for item in items:
        start += item
    return start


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


def least(items: Any) -> Any:
    best = None
    for item in items:
        best = item if best is None else min(best, item)
    if best is None:
        raise ValueError
    return best


def most(items: Any) -> Any:
    best = None
    for item in items:
        best = item if best is None else max(best, item)
    if best is None:
        raise ValueError
    return best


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
