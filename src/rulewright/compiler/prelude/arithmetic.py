"""Arithmetic that is more than one machine instruction."""

from __future__ import annotations

import math
import sys
from typing import Any

from rulewright.compiler.prelude.primitives import outlined, whole

# Newer Pythons make up for what rounding loses in a sum.
_SUM_COMPENSATES, _FOR_INTS_TOO = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError  # The result is a float, which is left to the interpreter.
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


@outlined
def float_remainder(number: float, divisor: float) -> float:
    """It has the divisor's sign."""
    rest = math.fmod(number, divisor)
    if not rest:
        return math.copysign(0.0, divisor)
    return rest + divisor if (rest < 0) != (divisor < 0) else rest


@outlined
def float_quotient(number: float, divisor: float) -> float:
    rest = math.fmod(number, divisor)
    nearly = (number - rest) / divisor - (1.0 if rest and (rest < 0) != (divisor < 0) else 0.0)
    if not nearly:
        return math.copysign(0.0, number / divisor)
    below = float(math.floor(nearly))
    return below + 1.0 if nearly - below > 0.5 else below


def total(items: Any, start: Any) -> Any:
    lost = 0.0
    for item in items:
        before, start = start, start + item
        if (
            _SUM_COMPENSATES
            and isinstance(before, float)
            and isinstance(item, (float, int) if _FOR_INTS_TOO else float)
        ):
            term = float(item)
            lost += (before - start) + term if abs(before) >= abs(term) else (term - start) + before
    return start + lost if isinstance(start, float) and lost and abs(lost) < math.inf else start


def product(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def greatest_common_divisor(*numbers: int) -> int:
    result = 0
    for number in numbers:
        other = abs(whole(number))
        while other:
            result, other = other, result % other
    return result


def arrangements(count: int, chosen: int | None = None, /) -> int:
    count, result = whole(count), 1
    chosen = count if chosen is None else whole(chosen)
    if count < 0 or chosen < 0:
        raise ValueError
    for place in range(min(chosen, count + 1)):
        result *= count - place
    return result


def factorial(count: int, /) -> int:
    return arrangements(count)


def selections(count: int, chosen: int, /) -> int:
    count, chosen, result = whole(count), whole(chosen), 1
    if count < 0 or chosen < 0:
        raise ValueError
    for place in range(min(chosen, count - chosen)):
        result = result * (count - place) // (place + 1)
    return result if chosen <= count else 0


def is_nan(number: float, /) -> bool:
    return not math.fabs(number) >= 0


def is_infinite(number: float, /) -> bool:
    return math.fabs(number) == math.inf


def is_finite(number: float, /) -> bool:
    return math.fabs(number) < math.inf
