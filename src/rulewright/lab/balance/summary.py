"""A study's result as words, tables and a chart, for the terminal, a notebook and a page alike."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from rulewright.engine.errors import InputError
from rulewright.engine.saving import FileKind, check_destination, write_whole
from rulewright.lab import charts

_ROWS_IN_NOTEBOOK = 60
_SVG = FileKind("a chart", rb'<svg [^>]*role="img" style="max-width:100%;font:')
_PAGE = FileKind("a page of charts", rb"<!doctype html>.*<title>A (sweep|study) of ")


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


class Summary(NamedTuple):
    heading: str
    parts: Sequence[str | Table]


def _kind_of_chart(path: str | Path) -> FileKind:
    if Path(path).suffix.lower() not in (".svg", ".html"):
        raise InputError(f"{path}: a chart's name must end with .svg or .html.")
    return _SVG if Path(path).suffix.lower() == ".svg" else _PAGE


def check_chart(path: str | Path | None) -> None:
    """Before the work, so that none is lost."""
    if path is not None:
        check_destination(path, _kind_of_chart(path))


class Summarised:
    game: str

    def summary(self) -> Summary:
        from rulewright.lab.balance.wording import summary_of

        return summary_of(self)

    def chart(self) -> Markup:
        """As SVG."""
        from rulewright.lab.balance.drawing import charts_of

        return charts.stacked(charts_of(self))

    def save_chart(self, path: str | Path) -> None:
        """As SVG, or in a page with the tables, by the file's ending."""
        kind = _kind_of_chart(path)
        write_whole(path, self.chart() if kind is _SVG else charts.page(f"A study of {self.game}", self.html()), kind)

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
