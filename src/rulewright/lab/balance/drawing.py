"""The studies' results as charts, by their captions."""

from __future__ import annotations

from collections import defaultdict
from functools import singledispatch
from statistics import fmean

from markupsafe import Markup

from rulewright.lab import charts
from rulewright.lab.balance.compare import Comparison
from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.balance.points import Point, outcome_names
from rulewright.lab.balance.sweep import Sweep
from rulewright.lab.balance.tune import Tuning
from rulewright.lab.charts import Mark


@singledispatch
def charts_of(result: object) -> dict[str, Markup]:
    raise NotImplementedError


@charts_of.register
def _(result: Matchups) -> dict[str, Markup]:
    names, caption = [each.name for each in result.choices], f"Win rate by {result.noun}"
    marks = {each.name: Mark(each.rate, each.low, each.high) for each in result.choices}
    drawn = {caption: charts.intervals(marks, title=caption, reference=result.even)}
    if pairs := {(each.name, other): rate for each in result.choices for other, rate in each.against.items()}:
        caption = f"Each {result.noun} against each other"
        drawn[caption] = charts.heatmap(pairs, names, names, title=caption, across="against", even=result.even)
    return drawn


@charts_of.register
def _(result: Comparison) -> dict[str, Markup]:
    caption, mark = "The first seat's score in a, less that in b", Mark(result.difference, result.low, result.high)
    return {caption: charts.intervals({"a - b": mark}, title=caption, reference=0)}


@charts_of.register
def _(result: Tuning) -> dict[str, Markup]:
    drawn = {}
    for each in result.targets:
        marks = {"now": Mark(*each.before)} if each.before else {}
        marks["tuned" if result.met else "closest"] = Mark(each.rate, each.low, each.high)
        drawn[each.name] = charts.intervals(marks, title=each.name, reference=each.target)
    return drawn


@charts_of.register
def _(result: Sweep) -> dict[str, Markup]:
    points = result.points
    if not points:
        return {}
    values = {name: sorted({point.set[name] for point in points}) for name in points[0].set}
    varied = [name for name in values if len(values[name]) > 1] or list(values)[:1]
    outcomes, drawn = outcome_names(points), {}
    if len(varied) == 2:
        down, across = varied
        rates = {(str(point.set[down]), str(point.set[across])): point.rate(outcomes[0]).rate for point in points}
        rows, columns = ([str(value) for value in values[name]] for name in varied)
        caption = f"Rate of the outcome {outcomes[0]}"
        drawn[caption] = charts.heatmap(rates, rows, columns, title=caption, down=down, across=across)
    shown = [name for name in outcomes if any(point.rate(name).rate for point in points)]
    for name in varied:
        caption = f"Outcomes by {name}" + ", averaged over the rest of the grid" * (len(varied) > 1)
        series = {outcome: _along(points, name, outcome) for outcome in shown}
        drawn[caption] = charts.lines(series, title=caption, across=name)
    return drawn


def _along(points: list[Point], parameter: str, outcome: str) -> dict[int, Mark]:
    """Points share their dice, so the intervals are averaged too, and not narrowed."""
    marks = defaultdict[int, list[Mark]](list)
    for point in points:
        rate = point.rate(outcome)
        marks[point.set[parameter]].append(Mark(rate.rate, rate.low, rate.high))
    return {value: Mark(*map(fmean, zip(*group, strict=True))) for value, group in marks.items()}
