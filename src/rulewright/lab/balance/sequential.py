"""An interval for a mean that stays valid however often it is looked at.

A gambler bets, game after game, that the mean is above some value. If it is not, the chance that his fortune
ever grows k-fold is at most 1/k (Ville's inequality). The values at which it has so grown are ruled out.
Spreading the fortune over many stakes suits rare, large differences as well as common, small ones.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import exp, log

_STAKES = (0.9, *(0.5**halvings for halvings in range(1, 13)))


def lasting_interval(counts: Mapping[float, int], confidence: float) -> tuple[float, float]:
    """From how often each value, between -1 and 1, came up."""
    needed = log(2 * len(_STAKES) / (1 - confidence))
    return _lower_end(counts, needed), -_lower_end({-value: count for value, count in counts.items()}, needed)


def _lower_end(counts: Mapping[float, int], needed: float) -> float:
    low, high = -1.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if _log_fortune(counts, middle) >= needed else (low, middle)
    return low


def _log_fortune(counts: Mapping[float, int], mean: float) -> float:
    fortunes = [
        sum(count * log(1 + stake * (value - mean) / (1 + mean)) for value, count in sorted(counts.items()))
        for stake in _STAKES
    ]
    best = max(fortunes)
    return best + log(sum(exp(fortune - best) for fortune in fortunes))
