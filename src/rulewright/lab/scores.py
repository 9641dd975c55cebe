"""What the lab judges a seat by: its payoff where the game has scores, and otherwise its share of the wins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import hypot, inf, sqrt
from statistics import fmean
from typing import NamedTuple

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.tally import Tally
from rulewright.stats.formatting import figure, mean_range, percent, percent_range
from rulewright.stats.intervals import Z95, Mean, Rate, t95, wilson
from rulewright.stats.sums import Sums

POINT = 0.01
"""One percentage point: a difference in win rates that is too small to matter."""
_COIN = 0.5
"""The standard deviation of winning an even game."""
_NO_WINNER = Outcome.DRAW, Outcome.LOST, Outcome.UNFINISHED


@dataclass(frozen=True)
class Reading:
    """A win rate or a mean payoff, or a difference of two, with its 95% interval."""

    rate: float
    low: float
    high: float
    games: int

    @property
    def half(self) -> float:
        return (self.high - self.low) / 2

    @classmethod
    def above(cls, each: Reading | Rate, even: float) -> Reading:
        return cls(each.rate - even, each.low - even, each.high - even, getattr(each, "games", 0))

    def less(self, other: Reading) -> Reading:
        """The difference from a reading of other games."""
        gap, half = self.rate - other.rate, hypot(self.half, other.half)
        return Reading(gap, gap - half, gap + half, self.games)

    def averaged_with(self, other: Reading) -> Reading:
        mean, half = (self.rate + other.rate) / 2, hypot(self.half, other.half) / 2
        return Reading(mean, mean - half, mean + half, self.games + other.games)


class Estimate(NamedTuple):
    rate: float
    weight: float
    """The number of independent games that would tell as much. It is infinite for an exact figure."""
    games: int
    spread: float | None = None
    """The standard deviation of one game's payoff. None for a rate."""

    def interval(self, z: float = Z95) -> tuple[float, float]:
        if self.weight == inf:
            return self.rate, self.rate
        if self.spread is None:
            return wilson(self.rate, self.weight, z)
        half = z / Z95 * t95(int(self.weight) - 1) * self.spread / sqrt(self.weight) if self.weight >= 2 else inf
        return self.rate - half, self.rate + half

    def reading(self) -> Reading:
        return Reading(self.rate, *self.interval(), self.games)


def win_scores(seat: int, seats: int) -> list[float]:
    """By Outcome, in a game without scores: 1 for a win, and an equal share of a game that no seat wins."""
    return [_share(seats) if outcome in _NO_WINNER else float(outcome == seat + 1) for outcome in Outcome]


def _share(seats: int) -> float:
    """Alone, only a win counts."""
    return 1 / seats if seats > 1 else 0.0


def score_of(variant: Variant, tally: Tally, seat: int) -> Sums:
    if variant.scored:
        return tally.payoff(seat)
    wins, shares, share = tally.wins(seat), sum(tally.counts[each] for each in _NO_WINNER), _share(variant.seats)
    return Sums(tally.games, Fraction(wins + shares * share), Fraction(wins + shares * share**2))


def estimate_of(variant: Variant, score: Sums) -> Estimate:
    spread = sqrt(score.variance) if variant.scored else None
    return Estimate(float(score.total / score.count), score.count, score.count, spread)


def reading_of(variant: Variant, tally: Tally, seat: int) -> Reading:
    return estimate_of(variant, score_of(variant, tally, seat)).reading()


def lead_of(own: Estimate, others: Sequence[Estimate]) -> Estimate:
    """A seat's payoff less the mean of the others' in the same games.

    Its spread is the widest that theirs allow, which is that of a game in which one gains what the others lose.
    """
    rate, spread = fmean(each.rate for each in others), fmean(each.spread or 0 for each in others)
    return own._replace(rate=own.rate - rate, spread=(own.spread or 0) + spread)


def point_of(spread: float | None) -> float:
    """What is to payoffs of this standard deviation as one percentage point is to a win rate, as a round number."""
    return float(f"{POINT * spread / _COIN:.1g}") if spread else POINT


def level(value: float, scored: bool, width: float = 0.0) -> str:
    return figure(value, width) if scored else percent(value, 1)


def level_range(low: float, high: float, scored: bool) -> str:
    return mean_range(Mean(low, low, high)) if scored else percent_range(low, high)


def level_within(reading: Reading, scored: bool, digits: int = 1) -> str:
    """`52.1% ± 1.4`, or `31.2 ± 0.4`."""
    half = max(reading.high - reading.rate, reading.rate - reading.low)
    if scored:
        return f"{figure(reading.rate, 2 * half)} ± {figure(half, 2 * half)}"
    return f"{percent(reading.rate, digits)} ± {100 * half:.{digits}f}"


def shift_within(reading: Reading, scored: bool) -> str:
    """`+4.1 ± 2.0`, in payoff or in percentage points."""
    if scored:
        return "+" * (reading.rate > 0) + level_within(reading, scored)
    return f"{round(100 * reading.rate, 1) + 0.0:+.1f} ± {100 * reading.half:.1f}"
