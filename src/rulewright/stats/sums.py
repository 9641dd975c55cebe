"""Sums that come to the same however the games are split among cores and machines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rulewright.stats.intervals import Mean

WIDTH = 4
"""The floats that `accumulate` needs: a total and a sum of squares, each as a high and a low part."""
_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True)
class Sums:
    """Of some values and of their squares, without rounding."""

    count: int = 0
    total: Fraction | int = 0
    squares: Fraction | int = 0

    @classmethod
    def read(cls, count: int, floats: Sequence[float], at: int) -> Sums:
        """What `accumulate` has gathered."""
        high, low, squares_high, squares_low = (
            int(each) if each.is_integer() else Fraction(each) for each in floats[at : at + WIDTH]
        )
        return cls(count, high + low, squares_high + squares_low)

    def __add__(self, other: Sums) -> Sums:
        return Sums(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def mean(self) -> Mean:
        return Mean.of(self.total, self.squares, self.count)

    @property
    def variance(self) -> float:
        """Of one value, as estimated from these."""
        if self.count < 2:
            return 0.0
        return max(0.0, float(self.squares - Fraction(self.total) ** 2 / self.count)) / (self.count - 1)


def accumulate(floats: Any, at: int, value: float) -> None:
    """Adds a value and its square, to about 32 digits. It compiles."""
    _add(floats, at, value)
    # Dekker's split: each half has 26 bits, so their products are exact.
    scaled = value * _SPLITTER
    high = scaled - (scaled - value)
    low = value - high
    _add(floats, at + 2, high * high)
    if low:
        _add(floats, at + 2, 2 * high * low)
        _add(floats, at + 2, low * low)


def _add(floats: Any, at: int, value: float) -> None:
    """Knuth's two-sum: what rounding takes off the high part goes to the low one."""
    before = floats[at]
    total = before + value
    taken = total - before
    floats[at] = total
    floats[at + 1] += (before - (total - taken)) + (value - taken)
