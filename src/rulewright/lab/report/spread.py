"""How widely a seat's payoff varies from game to game."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import floor, log10, sqrt
from typing import Any

import numpy as np

from rulewright.lab.records import payoff_columns
from rulewright.lab.report.census import Census
from rulewright.lab.report.usage import seat_names
from rulewright.stats.formatting import figure, mean_range, mean_value
from rulewright.stats.intervals import Mean

_PERCENTILES = 1, 10, 50, 90, 99
_MOST_STEPS = 1_000


@dataclass(frozen=True)
class Spread:
    mean: Mean
    deviation: float
    least: float
    most: float
    percentiles: dict[int, float]
    counts: dict[float, int]
    """How many games had each payoff, to the nearest `step`."""
    step: float


def spreads_of(census: Census) -> dict[str, Spread]:
    """By seat. Empty unless the game has scores."""
    spreads, series = {}, census.series()
    for seat, (name, column) in enumerate(
        zip(seat_names(census.variant), payoff_columns(census.variant), strict=False)
    ):
        payoffs, sums = census.payoffs()[:, seat], census.tally.payoff(seat)
        percentiles = np.percentile(payoffs, _PERCENTILES, method="inverted_cdf").tolist()
        step = _step(payoffs)
        steps, counts = np.unique(np.rint(payoffs / step), return_counts=True)
        spreads[name] = Spread(
            sums.mean,
            sqrt(sums.variance),
            series[column].least,
            series[column].most,
            dict(zip(_PERCENTILES, percentiles, strict=True)),
            {float(f"{each * step + 0.0:.12g}"): count for each, count in zip(steps, counts.tolist(), strict=True)},
            step,
        )
    return spreads


def _step(payoffs: Any) -> float:
    """The largest that divides every payoff, if they are halves; or else a power of ten that suits their range."""
    span, halves = float(np.ptp(payoffs)), 2 * payoffs
    if np.abs(halves).max() < 2**53 and not (halves % 1).any():
        step = float(np.gcd.reduce(halves.astype(np.int64))) / 2 or 1.0
        if span <= _MOST_STEPS * step:
            return step
    return 10.0 ** floor(log10((span or abs(payoffs[0]) or 1) / _MOST_STEPS) + 1)


def spread_table(spreads: Mapping[str, Spread]) -> list[tuple[str, ...]]:
    """The header, and a row for each seat."""
    rows: list[tuple[str, ...]] = [("seat", "payoff", "95% interval", "median", "middle 80%", "range")]
    for seat, each in spreads.items():
        low, median, high, least, most = (
            figure(float(f"{value:.5g}")) for value in (*map(each.percentiles.get, (10, 50, 90)), each.least, each.most)
        )
        rows.append(
            (seat, mean_value(each.mean), mean_range(each.mean), median, f"{low} to {high}", f"{least} to {most}")
        )
    return rows
