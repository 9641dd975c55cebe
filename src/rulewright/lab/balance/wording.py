"""The studies' results in words and tables."""

from __future__ import annotations

import shlex
from functools import singledispatch

from rulewright.lab.balance.compare import Comparison
from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.balance.points import outcome_names
from rulewright.lab.balance.summary import Summary, Table
from rulewright.lab.balance.sweep import Sweep
from rulewright.lab.balance.tune import Tuning
from rulewright.stats.intervals import Rate

_SLIGHT = 0.01


@singledispatch
def summary_of(result: object) -> Summary:
    raise NotImplementedError


def _who(players: list[str]) -> str:
    return " against ".join(players)


def _interval(low: float, high: float) -> str:
    return f"{low:.1%} to {high:.1%}" if high - low > 0.01 else f"{low:.2%} to {high:.2%}"


def _rate(rate: Rate, exact: bool, digits: int) -> str:
    half = 100 * max(rate.high - rate.rate, rate.rate - rate.low)
    return f"{rate.rate:.4%}" if exact else f"{rate.rate:.{digits}%} ± {half:.{digits}f}"


@summary_of.register
def _(result: Matchups) -> Summary:
    which = f"a sample of {result.lineups:,}" if result.sampled else f"{result.lineups:,}"
    heading = f"{result.game}: {result.games:,} games in {which} lineups, {_who(result.players)}, seed {result.seed}"
    rows = []
    for each in result.choices:
        verdict = "strong" if each.low > result.even + _SLIGHT else "weak" if each.high < result.even - _SLIGHT else ""
        figures = (f"{each.rate:.1%}", _interval(each.low, each.high)) if each.games else ("", "not played")
        rows.append((each.name, *figures, f"{each.games:,}", verdict))
    note = f"The rate is that of teams with more of the {result.noun} than their opponents. Even is {result.even:.0%}."
    return Summary(heading, [Table((result.noun, "win rate", "95% interval", "games", ""), rows), note])


@summary_of.register
def _(result: Comparison) -> Summary:
    rows = [
        (f"{name}: {side.label}", f"{side.score:.2%}", f"{side.mean_turns:.1f}")
        for name, side in (("a", result.a), ("b", result.b))
    ]
    seat = result.a.seat if result.a.seat == result.b.seat and result.a.seat not in ("first", "player") else ""
    seat, sign = seat or "the first seat", -1 if result.verdict == "b" else 1
    low, high = sorted((100 * sign * result.low, 100 * sign * result.high))
    span = f"{result.confidence * 100:g}% interval {low:.2f} to {high:.2f}"
    if result.verdict != "too close":
        verdict = f"{result.verdict} is better for {seat}, by {100 * abs(result.difference):.2f} points ({span})."
    elif result.settled:
        verdict = f"Too close: a is within {100 * result.margin:g} of b, in points for {seat} ({span})."
    else:
        verdict = f"Too close to tell in these games: a less b is {100 * result.difference:.2f} points ({span})."
    heading = f"{result.game}: {result.games:,} games of each variant on the same dice, seed {result.seed}"
    return Summary(heading, [Table(("variant", f"score of {seat}", "mean turns"), rows), verdict])


@summary_of.register
def _(result: Sweep) -> Summary:
    points, how = result.points, "exact" if result.exact else f"{result.games:,} games each, seed {result.seed}"
    heading = f"{result.game}: {len(points):,} point{'s' * (len(points) != 1)}, {_who(result.players)}, {how}"
    stop = [f"Stopped with {len(points):,} of {result.size:,} points finished."] * result.interrupted
    if not points:
        return Summary(heading, stop)
    names = [name for name in outcome_names(points) if any(point.rate(name).rate for point in points)]
    rows = [
        (
            *map(str, point.set.values()),
            *(_rate(point.rate(name), result.exact, 1 if result.games < 100_000 else 2) for name in names),
            "endless" if point.mean_turns is None else f"{point.mean_turns:.1f}",
        )
        for point in points
    ]
    notes = [] if result.exact else ["Each ± covers the rate's 95% interval, in points."]
    return Summary(heading, [Table((*points[0].set, *names, "mean turns"), rows), *notes, *stop])


@summary_of.register
def _(result: Tuning) -> Summary:
    how = "exact" if result.exact else f"{result.games:,} games, seed {result.seed}"
    heading = f"{result.game}: {result.tried:,} of {result.size:,} points tried, {_who(result.players)}, {how}"
    values = [(name, str(result.present[name]), str(value)) for name, value in result.set.items()]
    aims = [
        (
            each.name,
            f"{100 * each.target:g}% ± {100 * result.tolerance:g}",
            _rate(Rate(0, each.rate, each.low, each.high), result.exact, 2),
        )
        for each in result.targets
    ]
    tables = [
        Table(("parameter", "now", "tuned" if result.met else "closest"), values),
        Table(("target", "wanted", "exact" if result.exact else "on a fresh seed"), aims),
    ]
    options = shlex.join(word for name, value in result.set.items() for word in ("--set", f"{name}={value}"))
    return Summary(
        heading, [*tables, result.message, *[f"Use: {options}"] * (result.met and result.set != result.present)]
    )
