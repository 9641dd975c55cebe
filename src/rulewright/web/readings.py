"""The figures that Balance shows of a run of games, and how two runs differ."""

from __future__ import annotations

from math import hypot, isfinite

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.tally import Tally

Reading = tuple[float, float, float]
"""A value, and the ends of its 95% interval."""
Readings = dict[str, Reading]
"""Each is named by its kind and then a word of the game's: `outcome red`, `payoff first`, `ending deck ran out`."""


def readings_of(variant: Variant, tally: Tally) -> Readings:
    found: Readings = {}
    for seat, mean in enumerate(tally.mean_payoffs(variant) if variant.scored else ()):
        if isfinite(mean.low):
            found[f"payoff {variant.template.seat_name(seat)}"] = mean.mean, mean.low, mean.high
    for kind, rates in (("outcome", tally.outcome_rates(variant)), ("ending", tally.reason_rates(variant))):
        found |= {f"{kind} {name}": (rate.rate, rate.low, rate.high) for name, rate in rates.items()}
    if variant.only_scored:
        found.pop(f"outcome {variant.outcome_name(Outcome.FIRST)}", None)
    return found


def difference(before: Reading, after: Reading) -> Reading:
    """By Newcombe's method, which joins the two intervals. Shared dice make the true error smaller than it says."""
    (old, old_low, old_high), (new, new_low, new_high) = before, after
    return new - old, new - old - hypot(new - new_low, old_high - old), new - old + hypot(new_high - new, old - old_low)


def changes(before: Readings, after: Readings) -> dict[str, dict[str, Reading]]:
    shared = (name for name in after if name in before)
    return {name: {"before": before[name], "difference": difference(before[name], after[name])} for name in shared}
