"""Rates, means and their intervals as people read them."""

from __future__ import annotations

from math import floor, isfinite, log10

from rulewright.stats.intervals import Mean, Rate


def percent(rate: float, digits: int | None = None) -> str:
    """Unless told, one decimal, or two near the ends. What may or may not happen is never 0% or 100%."""
    nearness = min(rate, 1 - rate)
    if digits is None:
        digits = 2 if 0 < nearness < 0.01 else 1
        if 1e-12 < nearness < 0.00005:
            return "under 0.01%" if rate < 0.5 else "over 99.99%"
    return f"{rate:.{digits}%}"


def percent_range(low: float, high: float, digits: int | None = None) -> str:
    digits = (1 if high - low > 0.01 else 2) if digits is None else digits
    return f"{percent(low, digits)} to {percent(high, digits)}"


def rate_cells(rate: Rate) -> tuple[str, str, str]:
    """The count, the rate and its interval, for a row of a table."""
    digits = 2 if rate.high - rate.low > 0.001 else 3
    return f"{rate.count:,}", percent(rate.rate, digits), percent_range(rate.low, rate.high, digits)


def figure(value: float, width: float = 0.0) -> str:
    """A number to the precision that an interval of this width deserves, or else to six digits."""
    if not 1e-12 < width < 1e12:
        return f"{value + 0.0:,.6g}"
    digits = max(0, 1 - floor(log10(width)))
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def mean_value(mean: Mean) -> str:
    return figure(mean.mean, mean.high - mean.low)


def mean_range(mean: Mean) -> str:
    width = mean.high - mean.low
    return f"{figure(mean.low, width)} to {figure(mean.high, width)}" if isfinite(width) else "too few games to say"


def counted(count: int, noun: str) -> str:
    """`1 turn`, `2,000 turns`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
