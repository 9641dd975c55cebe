"""Rates with their intervals."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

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


def wilson(rate: float, games: float, z: float = Z95) -> tuple[float, float]:
    spread = z**2 / games
    centre = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0
