"""A report as one HTML page, which needs no script, font or network."""

from __future__ import annotations

from math import floor, log10
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from rulewright.lab import charts
from rulewright.lab.report.causes import percent
from rulewright.lab.report.findings import Finding
from rulewright.lab.report.seating import favoured
from rulewright.lab.report.usage import Effect, amounts_per_use, sources_of

if TYPE_CHECKING:
    from rulewright.lab.report.report import Report

MOST_PANELS, MOST_SOURCES = 4, 7
_OTHER_ENDINGS = {"lost": "#d55e00", "draw": "#8a8f98", "unfinished": "#c3c7cf"}


def page_of(report: Report) -> str:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"percent": percent, "figure": _figure, "points": _points, "effect": _effect, "place": _place}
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
        lengths=lengths,
        left_out=report.games - sum(lengths.values()),
        panels=panels,
        per_use=amounts_per_use(report.usage, panels[0][0]) if panels else {},
        largest=max((abs(amount) for _, _, amounts in panels for amount in amounts.values()), default=0) or 1,
        grid=report.matchups and {(c.name, o): rate for c in report.matchups.choices for o, rate in c.against.items()},
    )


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
    if value >= 1000 or value == round(value):
        return f"{value:,.0f}"
    return f"{value:.{1 if value >= 10 else 2 if value >= 0.01 else -floor(log10(value))}f}"


def _points(shift: float) -> str:
    return f"{100 * shift:+.{1 if abs(shift) >= 0.001 or not shift else 2}f}".replace("-", "\N{MINUS SIGN}")


def _effect(effect: Effect) -> str:
    if effect.way == "altered":
        return "+" * (effect.amount >= 0) + _figure(effect.amount)
    if effect.way == "cancelled":
        return f"{_figure(effect.count)} cancelled"
    return _figure(effect.amount) if effect.amount else f"{_figure(effect.count)}\N{MULTIPLICATION SIGN}"


def _place(finding: Finding) -> str:
    """A page gets passed round, so it does not tell where its maker keeps things."""
    path = Path(finding.file or "")
    return f"{Path(*path.parts[-2:]) if path.is_absolute() else path}:{finding.line}"
