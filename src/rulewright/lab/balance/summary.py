"""A study's result as words, tables and a chart, for the terminal, a notebook and a page alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from rulewright.lab import charts

_ROWS_IN_NOTEBOOK = 60


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


class Summary(NamedTuple):
    heading: str
    parts: Sequence[str | Table]


class Summarised:
    def summary(self) -> Summary:
        from rulewright.lab.balance.wording import summary_of

        return summary_of(self)

    def chart(self) -> Markup:
        """As SVG."""
        from rulewright.lab.balance.drawing import charts_of

        return charts.stacked(charts_of(self))

    def html(self, most_rows: int | None = None) -> Markup:
        heading, parts = self.summary()
        shown = [heading, self.chart()]
        for part in parts:
            shown.append(part if isinstance(part, str) else charts.html_table(part.headers, part.rows[:most_rows]))
            if isinstance(part, Table) and most_rows and len(part.rows) > most_rows:
                shown.append(f"These are the first {most_rows} of {len(part.rows):,} rows.")
        return charts.paragraphs(*shown)

    def _repr_html_(self) -> str:
        return str(self.html(_ROWS_IN_NOTEBOOK))
