"""Charts as SVG, and tables and pages as HTML, that need no script, font or network.

Everything returned is `Markup`, which Jinja inserts as it is. Every label given is treated as text.
Ink is `currentColor`, so a chart suits a light or a dark page.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from markupsafe import Markup

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7f7f7f")
"""Mostly Okabe and Ito's, which stay apart for colour-blind readers."""
INKS = {
    "red": "#d1495b", "blue": "#2f7ed8", "green": "#2a9d6f", "yellow": "#c9a100", "orange": "#e07b1a",
    "purple": "#8e5bd1", "pink": "#d96ba6",
}  # fmt: skip
"""For a team that is named after a colour."""
WIDTH = 640
_LETTER, _LONGEST_LABEL = 7, 32
_NOT_IN_XML = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")

Words = Callable[[float], str]
Scale = Callable[[float], float]


class Mark(NamedTuple):
    """A value with its interval."""

    value: float
    low: float
    high: float


def percent(value: float) -> str:
    return f"{100 * value:.3g}%"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def intervals(
    marks: Mapping[str, Mark], *, title: str, reference: float | None = None, words: Words = percent
) -> Markup:
    """A row for each name: a dot and its interval, with a dashed line at `reference`."""
    left, bottom = _room_for(marks), 10 + 26 * len(marks)
    ends = [end for mark in marks.values() for end in mark] + ([] if reference is None else [reference])
    ticks = _ticks(min(ends, default=0), max(ends, default=1))
    x = _scale(ticks[0], ticks[-1], left, WIDTH - 70)
    parts = [_rule(x(tick), 6, x(tick), bottom) + _text(x(tick), bottom + 16, words(tick)) for tick in ticks]
    if reference is not None:
        parts.append(_rule(x(reference), 6, x(reference), bottom, dashed=True))
    for row, (name, mark) in enumerate(marks.items()):
        y = 22 + 26 * row
        bar = _tag("line", x1=x(mark.low), x2=x(mark.high), y1=y, y2=y, stroke=COLOURS[0], stroke_width=2)
        dot = _tag("circle", _tip(name, mark, words), cx=x(mark.value), cy=y, r=4, fill=COLOURS[0])
        parts += [_text(left - 12, y + 4, name, "end"), bar, dot, _text(WIDTH - 4, y + 4, words(mark.value), "end")]
    return _svg(title, bottom + 24, parts)


def lines(series: Mapping[str, Mapping[int, Mark]], *, title: str, across: str, words: Words = percent) -> Markup:
    """A line for each series, through its marks by x, in a band that shows their intervals."""
    xs = [x for marks in series.values() for x in marks] or [0]
    right, ticks = WIDTH - _room_for(series) - 20, _ticks_for(series)
    x, y = _scale(min(xs), max(xs), 64, right), _scale(ticks[0], ticks[-1], 270, 12)
    parts = _axes(x, y, min(xs), max(xs), ticks, right, across, words)
    for place, (name, colour) in enumerate(_colours(series).items()):
        marks = sorted(series[name].items())
        band = [(x(at), y(mark.low)) for at, mark in marks] + [(x(at), y(mark.high)) for at, mark in marks[::-1]]
        parts.append(_tag("polygon", points=_path(band), fill=colour, opacity=0.2))
        parts.append(_line(((x(at), y(mark.value)) for at, mark in marks), colour))
        for at, mark in marks if len(marks) <= 60 else ():
            tip = _tip(f"{name} at {across} = {at}", mark, words)
            parts.append(_tag("circle", tip, cx=x(at), cy=y(mark.value), r=3, fill=colour))
        parts.append(_tag("rect", x=right + 16, y=12 + 20 * place, width=10, height=10, fill=colour))
        parts.append(_text(right + 31, 21 + 20 * place, name, "start"))
    return _svg(title, 312, parts)


def by_skill(
    series: Mapping[str, Mapping[str, Mark]], *, title: str, reference: float | None = None, words: Words = percent
) -> Markup:
    """A line for each series, through its marks by player, the weakest first. Each is named where it ends."""
    players = list(dict.fromkeys(player for marks in series.values() for player in marks))
    right, ticks = WIDTH - _room_for(series) - 20, _ticks_for(series, *[] if reference is None else [reference])
    bottom = max(270, 12 + 15 * len(series))
    x, y = _scale(-0.3, len(players) - 0.85, 64, right), _scale(ticks[0], ticks[-1], bottom, 12)
    parts = [_rule(64, y(tick), right, y(tick)) + _text(56, y(tick) + 4, words(tick), "end") for tick in ticks]
    parts += [_text(x(place), bottom + 16, player) for place, player in enumerate(players)]
    parts.append(_text((64 + right) / 2, bottom + 36, "skill of the players, weakest first"))
    if reference is not None:
        parts.append(_rule(64, y(reference), right, y(reference), dashed=True))
    ends = _spaced({name: y([*marks.values()][-1].value) for name, marks in series.items()}, bottom)
    for number, (name, colour) in enumerate(_colours(series).items()):
        aside = min(4, 40 / len(series)) * (number - (len(series) - 1) / 2)  # So that intervals do not hide each other.
        marks = [(x(players.index(player)) + aside, player, mark) for player, mark in series[name].items()]
        parts.append(_line(((at, y(mark.value)) for at, _, mark in marks), colour))
        for at, player, mark in marks:
            parts.append(_line([(at, y(mark.low)), (at, y(mark.high))], colour, opacity=0.5))
            tip = _tip(f"{name} under {player}", mark, words)
            parts.append(_tag("circle", tip, cx=at, cy=y(mark.value), r=3.5, fill=colour))
        parts.append(_tag("rect", x=right + 8, y=ends[name] - 5, width=10, height=10, fill=colour))
        parts.append(_text(right + 23, ends[name] + 4, name, "start"))
    return _svg(title, bottom + 42, parts)


def histogram(counts: Mapping[Any, int], *, title: str, across: str, step: float = 1, most_bars: int = 60) -> Markup:
    """The share of each value, or of each run of them, from how often each came up. They are multiples of `step`."""
    least, most, total = min(counts, default=0), max(counts, default=0), sum(counts.values()) or 1
    run, bars = math.ceil((round((most - least) / step) + 1) / most_bars), dict[float, float]()
    for value, count in counts.items():
        start = least + round((value - least) / step) // run * run * step
        bars[start] = bars.get(start, 0) + count / total
    ticks, width = _ticks(0, max(bars.values(), default=1)), run * step
    x = _scale(least - step / 2, max(bars, default=0) + width - step / 2, 64, WIDTH - 20)
    y = _scale(0, ticks[-1], 270, 12)
    parts = _axes(x, y, least, most, ticks, WIDTH - 20, across, percent, whole=step >= 1)
    for start, share in bars.items():
        tip = _tag("title", f"{number(start)}{f' to {number(start + width - step)}' * (run > 1)}: {percent(share)}")
        box = {"x": x(start - step / 2), "y": y(share), "width": 0.9 * (x(width) - x(0)), "height": 270 - y(share)}
        parts.append(_tag("rect", tip, fill=COLOURS[0], **box))
    return _svg(title, 312, parts)


def heatmap(
    rates: Mapping[tuple[str, str], float],
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    title: str,
    down: str = "",
    across: str = "",
    even: float = 0.5,
    words: Words = percent,
) -> Markup:
    """Rates or other figures by (row, column): blue above `even`, orange below, and blank where there is none."""
    left, are_rates = _room_for(rows) + 20, words is percent
    least = 0.05 if are_rates else 1e-12
    wide, tall = min(90, (WIDTH - left - 10) / max(1, len(columns))), min(30, 600 / max(1, len(rows)))
    bottom, reach = 6 + tall * len(rows), max([abs(rate - even) for rate in rates.values()] + [least])
    parts, each_row, each_column = [], math.ceil(14 / tall), math.ceil((_room_for(columns) - 12) / wide)
    for r, row in enumerate(rows):
        y = 6 + tall * r
        parts += [_text(left - 8, y + tall / 2 + 4, row, "end")] if r % each_row == 0 else []
        for c, column in enumerate(columns):
            if (rate := rates.get((row, column))) is not None:
                tip = _tag("title", f"{down} {row}, {across} {column}: {words(rate)}".strip())
                paint = {"fill": COLOURS[rate < even], "opacity": 0.05 + 0.65 * abs(rate - even) / reach}
                parts.append(_tag("rect", tip, x=left + wide * c, y=y, width=0.97 * wide, height=0.95 * tall, **paint))
                if wide >= 34 and tall >= 14:
                    parts.append(
                        _text(left + wide * (c + 0.5), y + tall / 2 + 4, f"{rate:.0%}" if are_rates else f"{rate:.3g}")
                    )
    slanted = each_column > 1 and wide >= 16
    for c, column in list(enumerate(columns))[:: 1 if slanted else each_column]:
        x = left + wide * (c + 0.5)
        parts.append(_text(x, bottom + 16, column, "end", -40) if slanted else _text(x, bottom + 16, column))
    bottom += 0.6 * _room_for(columns) if slanted else 0
    deepest = f"{100 * reach:.0f} points" if are_rates else words(reach)
    key = f"Blue is above {words(even)} and orange below; the deepest is {deepest} away."
    parts += [_text(left + wide * len(columns) / 2, bottom + 34, across), _text(12, bottom / 2, down, turn=-90)]
    return _svg(title, bottom + 60, [*parts, _text(WIDTH / 2, bottom + 54, key)])


def stacked(captioned: Mapping[str, Markup]) -> Markup:
    """Several charts as one, each under its caption."""
    parts, top = [], 0
    for caption, chart in captioned.items():
        height = int(re.findall(r'viewBox="0 0 \d+ (\d+)"', chart)[0])
        inside = Markup(chart[chart.index("</title>") + len("</title>") : -len("</svg>")])
        parts.append(_tag("g", _text(WIDTH / 2, top + 18, caption), font_size=14, font_weight=600))
        parts.append(_tag("g", inside, transform=f"translate(0 {top + 28})"))
        top += height + 40
    return _svg("; ".join(captioned), top, parts)


def html_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = _tag("tr", Markup().join(_tag("th", header) for header in headers))
    body = Markup().join(_tag("tr", Markup().join(_tag("td", str(cell)) for cell in row)) for row in rows)
    return _tag("table", _tag("thead", head) + _tag("tbody", body))


def paragraphs(*parts: str) -> Markup:
    """One block of HTML from text, which becomes paragraphs, and from Markup."""
    return _tag("div", Markup().join(part if isinstance(part, Markup) else _tag("p", part) for part in parts))


def page(title: str, body: Markup) -> Markup:
    return Markup(
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        "<title>{0}</title><style>:root{{color-scheme:light dark}}"
        "body{{font:15px system-ui,sans-serif;max-width:50rem;margin:2rem auto;padding:0 1rem}}"
        "table{{border-collapse:collapse;margin:1rem 0;font-variant-numeric:tabular-nums}}"
        "td,th{{padding:.2rem .8rem;text-align:right;border-bottom:1px solid #8884}}</style><h1>{0}</h1>{1}</html>"
    ).format(title, body)


def _tag(name: str, content: str = "", **attributes: object) -> Markup:
    written = Markup().join(
        Markup(' {}="{}"').format(key.replace("_", "-"), round(value, 2) if isinstance(value, float) else value)
        for key, value in attributes.items()
    )
    text = content if isinstance(content, Markup) else content.translate(_NOT_IN_XML)
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, text)


def _svg(title: str, height: float, parts: Iterable[Markup]) -> Markup:
    return _tag(
        "svg",
        _tag("title", title) + Markup().join(parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {height:.0f}",
        width=WIDTH,
        role="img",
        style="max-width:100%;font:12px system-ui,sans-serif;display:block",
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", turn: int = 0) -> Markup:
    short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
    turned = {"transform": f"rotate({turn} {x:.1f} {y:.1f})"} if turn else {}
    return _tag(
        "text", text if anchor == "middle" else short, x=x, y=y, text_anchor=anchor, fill="currentColor", **turned
    )


def _rule(x1: float, y1: float, x2: float, y2: float, *, dashed: bool = False) -> Markup:
    ink = {"opacity": 0.7, "stroke_dasharray": "4 3"} if dashed else {"opacity": 0.15}
    return _tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke="currentColor", **ink)


def _tip(name: str, mark: Mark, words: Words) -> Markup:
    interval = f" ({words(mark.low)} to {words(mark.high)})" if mark.low < mark.high else ""
    return _tag("title", f"{name}: {words(mark.value)}{interval}")


def _axes(
    x: Scale,
    y: Scale,
    least: float,
    most: float,
    ticks: list[float],
    right: float,
    across: str,
    words: Words,
    whole: bool = True,
) -> list[Markup]:
    parts = [_rule(64, y(tick), right, y(tick)) + _text(56, y(tick) + 4, words(tick), "end") for tick in ticks]
    marked = [tick for tick in _ticks(least, most) if least <= tick <= most and (tick == int(tick) or not whole)] or [
        least
    ]
    return [*parts, *(_text(x(tick), 286, number(tick)) for tick in marked), _text((64 + right) / 2, 306, across)]


def _line(points: Iterable[tuple[float, float]], colour: str, **more: object) -> Markup:
    return _tag("polyline", "", points=_path(points), fill="none", stroke=colour, stroke_width=2, **more)


def _colours(names: Iterable[str]) -> dict[str, str]:
    inks = {name: INKS.get(name.lower()) for name in names}
    spare = cycle(COLOURS[::-1] if any(inks.values()) else COLOURS)
    return {name: ink or next(spare) for name, ink in inks.items()}


def _spaced(heights: Mapping[str, float], bottom: float) -> dict[str, float]:
    """The same labels, moved apart until each has a line of its own."""
    placed, last = {}, -math.inf
    for place, name in enumerate(sorted(heights, key=heights.__getitem__)):
        last = placed[name] = min(max(heights[name], last + 15), bottom - 15 * (len(heights) - 1 - place))
    return placed


def _path(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _room_for(labels: Iterable[str]) -> int:
    return 20 + _LETTER * min(_LONGEST_LABEL, max(map(len, labels), default=0))


def _scale(least: float, most: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * ((value - least) / (most - least) if most > least else 0.5)


def _ticks_for(series: Mapping[str, Mapping[Any, Mark]], *more: float) -> list[float]:
    ends = [*more, *(end for marks in series.values() for mark in marks.values() for end in mark)] or [0, 1]
    return _ticks(min(ends), max(ends))


def _ticks(least: float, most: float) -> list[float]:
    """Round numbers that cover a range."""
    rough = (most - least if most - least > 1e-9 * abs(most) else abs(most) / 100 or 0.005) / 7
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)
    return [float(f"{step * each:.12g}") for each in range(first, last + 1)]
