"""The studies' results as charts, by their captions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from functools import singledispatch
from math import isfinite
from statistics import fmean

from markupsafe import Markup

from rulewright.lab import charts
from rulewright.lab.balance.compare import Comparison
from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.balance.points import Point, outcome_names
from rulewright.lab.balance.sweep import Sweep
from rulewright.lab.balance.tune import Tuning
from rulewright.lab.charts import Mark
from rulewright.lab.scores import Reading


@singledispatch
def charts_of(result: object) -> dict[str, Markup]:
    raise NotImplementedError


def _words(scored: bool) -> charts.Words:
    return charts.number if scored else charts.percent


def marks_of(readings: Mapping[str, Reading], less: Mapping[str, float] | None = None) -> dict[str, Mark]:
    """Without those that too few games leave unbounded."""
    return {
        name: Mark(*(end - (less[name] if less else 0) for end in (each.rate, each.low, each.high)))
        for name, each in readings.items()
        if isfinite(each.half)
    }


@charts_of.register
def _(result: Matchups) -> dict[str, Markup]:
    names, words, drawn = [each.name for each in result.choices], _words(result.scored), {}
    what, leader = "Mean payoff" if result.scored else "Win rate", result.skills.players[-1]
    if len(result.skills.players) > 1:
        # Where better play raises every figure, only the distance from even can be compared.
        evens = result.even_by_skill if len({round(each, 9) for each in result.even_by_skill.values()}) > 1 else None
        caption = f"{what}{' above even,' * bool(evens)} against skill"
        series = {each.name: marks for each in result.choices if (marks := marks_of(each.by_skill, evens))}
        drawn[caption] = charts.by_skill(series, title=caption, reference=0 if evens else result.even, words=words)
    caption, marks = f"{what} by {result.noun}", marks_of({each.name: each.by_skill[leader] for each in result.choices})
    drawn[caption] = charts.intervals(marks, title=caption, reference=result.even, words=words)
    if pairs := {(each.name, other): rate for each in result.choices for other, rate in each.against.items()}:
        caption = f"Each {result.noun} against each other"
        drawn[caption] = charts.heatmap(
            pairs, names, names, title=caption, across="against", even=result.even, words=words
        )
    return drawn


@charts_of.register
def _(result: Comparison) -> dict[str, Markup]:
    caption = f"The first seat's {'payoff' if result.scored else 'score'} in a, less that in b"
    marks, words = marks_of(result.by_skill), _words(result.scored)
    if len(marks) > 1:
        return {caption: charts.by_skill({"a - b": marks}, title=caption, reference=0, words=words)}
    return {
        caption: charts.intervals(dict.fromkeys(["a - b"], *marks.values()), title=caption, reference=0, words=words)
    }


@charts_of.register
def _(result: Tuning) -> dict[str, Markup]:
    drawn, label = {}, "tuned" if result.met else "closest"
    for each in result.targets:
        readings = {"now": Reading(*each.before, 0)} if each.before else {}
        marks, words = marks_of(readings | {label: Reading(each.rate, each.low, each.high, 0)}), _words(each.scored)
        drawn[each.name] = charts.intervals(marks, title=each.name, reference=each.target, words=words)
        if len(marks := marks_of(each.by_skill)) > 1:
            caption = f"{each.name} against skill"
            drawn[caption] = charts.by_skill({label: marks}, title=caption, reference=each.target, words=words)
    return drawn


@charts_of.register
def _(result: Sweep) -> dict[str, Markup]:
    points, seats = result.points, result.scored_seats
    if not points:
        return {}
    values = {name: sorted({point.set[name] for point in points}) for name in points[0].set}
    varied = [name for name in values if len(values[name]) > 1] or list(values)[:1]
    outcomes, words, drawn = outcome_names(points), _words(bool(seats)), {}
    shown = seats or [name for name in outcomes if any(point.rate(name).rate for point in points)]
    marks = [(point, _marks_at(point, seats, outcomes)) for point in points]
    if len(varied) == 2:
        (down, across), first = varied, (seats or outcomes)[0]
        grid = {(str(point.set[down]), str(point.set[across])): own[first].value for point, own in marks}
        rows, columns = ([str(value) for value in values[name]] for name in varied)
        caption, even = (
            (f"Mean payoff of {first}", fmean(grid.values())) if seats else (f"Rate of the outcome {first}", 0.5)
        )
        drawn[caption] = charts.heatmap(
            grid, rows, columns, title=caption, down=down, across=across, even=even, words=words
        )
    for name in varied:
        caption = f"{'Mean payoffs' if seats else 'Outcomes'} by {name}"
        caption += ", averaged over the rest of the grid" * (len(varied) > 1)
        series = {each: _along((point.set[name], own[each]) for point, own in marks if each in own) for each in shown}
        drawn[caption] = charts.lines(series, title=caption, across=name, words=words)
    return drawn


def _marks_at(point: Point, seats: list[str], outcomes: list[str]) -> dict[str, Mark]:
    if not seats:
        return {name: Mark(rate.rate, rate.low, rate.high) for name in outcomes for rate in [point.rate(name)]}
    means = dict(zip(seats, point.payoffs, strict=False))
    return {
        seat: Mark(*astuple(each)) if isfinite(each.low) else Mark(*[each.mean] * 3) for seat, each in means.items()
    }


def _along(marks: Iterable[tuple[int, Mark]]) -> dict[int, Mark]:
    """Points share their dice, so the intervals are averaged too, and not narrowed."""
    groups = defaultdict[int, list[Mark]](list)
    for value, mark in marks:
        groups[value].append(mark)
    return {value: Mark(*map(fmean, zip(*group, strict=True))) for value, group in groups.items()}
