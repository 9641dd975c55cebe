"""A confidence sequence: an interval for a mean that stays valid however often it is looked at.

A gambler bets, game after game, that the mean is above some value. If it is not, the chance that his fortune
ever grows k-fold is at most 1/k (Ville's inequality). The values at which it has so grown are ruled out.
Spreading the fortune over many stakes suits rare, large differences as well as common, small ones.
"""

from __future__ import annotations

from collections.abc import Mapping
from math import log
from typing import Any

import numpy as np

_STAKES = np.array([0.9, *(0.5**halvings for halvings in range(1, 13))])


def lasting_interval(counts: Mapping[float, int], confidence: float, bound: float = 1.0) -> tuple[float, float]:
    """From how often each value, between -`bound` and `bound`, came up."""
    needed = log(2 * len(_STAKES) / (1 - confidence))
    values, times = np.array(sorted(counts.items()), dtype=float).T
    return bound * _lower_end(values / bound, times, needed), -bound * _lower_end(-values / bound, times, needed)


def _lower_end(values: Any, times: Any, needed: float) -> float:
    low, high = -1.0, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        fortunes = (times * np.log1p(np.outer(_STAKES, (values - middle) / (1 + middle)))).sum(axis=1)
        low, high = (middle, high) if np.logaddexp.reduce(fortunes) >= needed else (low, middle)
    return low
