"""A report as one HTML page, which needs no script, font or network."""

from __future__ import annotations

from dataclasses import astuple
from functools import partial
from math import floor, isfinite, log10
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rulewright.lab import charts
from rulewright.lab.balance.drawing import charts_of, marks_of
from rulewright.lab.report.findings import Finding
from rulewright.lab.report.seating import even_of, favoured
from rulewright.lab.report.spread import spread_table
from rulewright.lab.report.usage import Effect, amounts_per_use, sources_of
from rulewright.lab.scores import Reading, level_within, shift_within
from rulewright.stats.formatting import counted, percent

if TYPE_CHECKING:
    from rulewright.lab.report.report import Report

MOST_PANELS, MOST_SOURCES = 4, 7
_OTHER_ENDINGS = {"lost": "#d55e00", "draw": "#8a8f98", "unfinished": "#c3c7cf", "shared": "#8c6d31"}


def page_of(report: Report) -> str:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"percent": percent, "figure": _figure, "effect": _effect, "place": _place}
    pages.filters["points"] = _signed if report.scored else _points
    pages.filters["within"] = partial(level_within, scored=report.scored)
    pages.filters["shift"] = lambda reading: shift_within(reading, report.scored).replace("-", "\N{MINUS SIGN}")
    inks = {seat: charts.INKS.get(seat.lower(), ink) for seat, ink in zip(report.players, charts.COLOURS, strict=False)}
    # A few very long games would squeeze all the others into one bar.
    lengths = {turns: count for turns, count in report.lengths.items() if turns <= 1.5 * report.turn_percentiles[99]}
    panels = _panels(report)
    return pages.get_template("report.html").render(
        r=report,
        title=Path(report.game).stem,
        inks=_OTHER_ENDINGS | {"won": charts.COLOURS[0]} | inks,
        charts=charts,
        favoured=favoured,
        even_of=even_of,
        counted=counted,
        skill_chart=_skill_chart(report),
        spread_table=spread_table(report.scores),
        matchup_charts=list(charts_of(report.matchups).values()) if report.matchups else [],
        lengths=lengths,
        left_out=report.games - sum(lengths.values()),
        panels=panels,
        per_use=amounts_per_use(report.usage, panels[0][0]) if panels else {},
        largest=max((abs(amount) for _, _, amounts in panels for amount in amounts.values()), default=0) or 1,
    )


def _skill_chart(report: Report) -> Markup | None:
    """Each seat's payoff against skill, or without scores each outcome's rate."""
    if len(report.by_skill) < 2:
        return None
    series: dict[str, dict[str, Reading]] = {}
    for skill, outline in report.by_skill.items():
        payoffs = {seat: astuple(mean) for seat, mean in zip(report.players, outline.payoffs, strict=True)}
        rates = {name: astuple(rate)[1:] for name, rate in outline.outcomes.items()}
        for name, (value, low, high) in (payoffs if report.scored else rates).items():
            series.setdefault(name, {})[skill] = Reading(value, low, high, outline.games)
    shown = {
        name: marks_of(each) for name, each in series.items() if report.scored or any(r.rate for r in each.values())
    }
    title, words = (
        ("Payoffs against skill", charts.number) if report.scored else ("Outcomes against skill", charts.percent)
    )
    return charts.by_skill({name: marks for name, marks in shown.items() if marks}, title=title, words=words)


def _panels(report: Report) -> list[tuple[str, str, dict[str, float]]]:
    """An event, a seat and its sources: the largest event for each seat, or for a lone seat the few largest."""
    sources, panels = list(sources_of(report.usage).items()), []
    for event, by_seat in sources[: 1 if len(report.players) > 1 else MOST_PANELS]:
        for seat in (seat for seat in report.players if seat in by_seat):
            amounts = list(by_seat[seat].items())
            rest = {"the rest": sum(amount for _, amount in amounts[MOST_SOURCES:])} if amounts[MOST_SOURCES:] else {}
            panels.append((event, seat, dict(amounts[:MOST_SOURCES]) | rest))
    return panels


def _figure(value: float) -> str:
    if value < 0:
        return "\N{MINUS SIGN}" + _figure(-value)
    if value >= 1000 or not isfinite(value) or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 10 else 2 if value >= 0.01 else -floor(log10(value))}f}"


def _points(shift: float) -> str:
    return f"{100 * shift:+.{1 if abs(shift) >= 0.001 or not shift else 2}f}".replace("-", "\N{MINUS SIGN}")


def _signed(shift: float) -> str:
    return "+" * (shift >= 0) + _figure(shift)


def _effect(effect: Effect) -> str:
    if effect.way == "altered":
        return _signed(effect.amount)
    if effect.way == "cancelled":
        return f"{_figure(effect.count)} cancelled"
    return _figure(effect.amount) if effect.amount else f"{_figure(effect.count)}\N{MULTIPLICATION SIGN}"


def _place(finding: Finding) -> str:
    """A page gets passed round, so it does not tell where its maker keeps things."""
    path = Path(finding.file or "")
    return f"{Path(*path.parts[-2:]) if path.is_absolute() else path}:{finding.line}"
