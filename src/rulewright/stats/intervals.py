"""Rates and means with their intervals."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import atan, cos, inf, pi, sin, sqrt
from typing import Any

Z95 = 1.959963984540054


@dataclass(frozen=True)
class Rate:
    count: int
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, count: int, games: int) -> Rate:
        """With Wilson's 95% interval, which stays sensible at 0% and 100%."""
        if games == 0:
            return cls(0, 0.0, 0.0, 1.0)
        return cls(count, count / games, *wilson(count / games, games))


@dataclass(frozen=True)
class Mean:
    """With its 95% interval, by Student's t. That of a single value has no bounds."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, total: float | Fraction, squares: float | Fraction, count: int) -> Mean:
        if count < 2:
            return cls(float(total), -inf, inf)
        mean = Fraction(total) / count
        spread = max(0.0, float(Fraction(squares) - Fraction(total) * mean))
        return cls._around(float(mean), spread, count)

    @classmethod
    def among(cls, column: Any) -> Mean:
        """Of a NumPy array."""
        values = column.astype(float)
        if len(values) < 2:
            return cls.of(float(values.sum()), 0, len(values))
        return cls._around(float(values.mean()), float(values.var()) * len(values), len(values))

    @classmethod
    def _around(cls, mean: float, spread: float, count: int) -> Mean:
        half = t95(count - 1) * sqrt(spread / (count * (count - 1)))
        return cls(mean, mean - half, mean + half)


@cache
def t95(freedom: int) -> float:
    """What Student's t stays within 95% of the time. SciPy has it too, but takes longer to import than most runs."""
    if freedom > 200:  # Fisher's expansion, which from here on is good to eight digits.
        z = Z95
        terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    low, high = Z95, 13.0
    while high - low > 1e-12:
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_within(middle, freedom) < 0.95 else (low, middle)
    return high


def _chance_within(t: float, freedom: int) -> float:
    angle, odd = atan(t / sqrt(freedom)), freedom % 2
    term, series = cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * series) if odd else sin(angle) * series


def wilson(rate: float, games: float, z: float = Z95) -> tuple[float, float]:
    spread = z**2 / games
    centre = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0
