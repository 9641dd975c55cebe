"""One row for each game, with the measures that the game declares."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.saving import FileKind, replacing, spreadsheet_text
from rulewright.engine.variant import Variant
from rulewright.runner.collector import Collector, Sheet
from rulewright.runner.measures import Measure, measures_of, take

RECORDS = FileKind("a table of records", rb"game,outcome,turns\b")
MOST_RECORDS = 50_000_000
_LEADING = 3
_TYPES: dict[str, Any] = {"int": np.int64, "bool": np.bool_}


def payoff_columns(variant: Variant) -> list[str]:
    return [f"payoff_{variant.template.seat_name(seat)}" for seat in range(variant.seats) if variant.scored]


def _write_row(game: Game[Any], measures: tuple[Measure, ...], notes: Any, index: int, row: int) -> None:
    seats = game.seats if game._catalogue.scored else 0
    at = row * (_LEADING + seats + len(measures))
    notes[at], notes[at + 1], notes[at + 2] = game.outcome, game.turns, game._reason
    for seat in range(seats):
        notes[at + _LEADING + seat] = control.payoff_of(game, seat)
    for column, measure in enumerate(measures):
        notes[at + _LEADING + seats + column] = take(game, measure)


class RecordCollector(Collector):
    """A row is a game's outcome, turns and reason, its payoffs where it has scores, and its measures."""

    measured = True
    write = staticmethod(_write_row)

    def __init__(self, variant: Variant) -> None:
        self.plan = measures_of(variant)
        self._width = _LEADING + len(payoff_columns(variant)) + len(self.plan)

    def blank(self, games: int) -> Any:
        return np.zeros(games * self._width)


class Records(dict[str, Any]):
    """NumPy columns by name, in the order of the games: `pandas.DataFrame(records)`, `polars.DataFrame(records)`."""

    @classmethod
    def of(cls, variant: Variant, sheets: Iterable[Sheet]) -> Records:
        figures = [(name, np.float64) for name in payoff_columns(variant)]
        figures += [(each.column, _TYPES.get(each.returns, np.float64)) for each in measures_of(variant)]
        ordered = sorted(sheets, key=lambda sheet: sheet.first)
        blocks = [(first, notes.reshape(-1, _LEADING + len(figures))) for first, notes in ordered]

        def joined(parts: Sequence[Any], dtype: Any) -> Any:
            return np.concatenate([np.zeros(0), *parts]).astype(dtype, copy=False)

        def column(place: int, dtype: Any) -> Any:
            return joined([block[:, place] for _, block in blocks], dtype)

        names = np.array([variant.outcome_name(each) for each in Outcome], dtype=object)
        records = cls(
            game=joined([np.arange(first, first + len(block)) for first, block in blocks], np.int64),
            outcome=names[column(0, np.int64)],
            turns=column(1, np.int64),
        )
        if variant.catalogue.reasons:
            records["ending"] = np.array(["", *variant.catalogue.reasons], dtype=object)[column(2, np.int64)]
        return cls(records | {name: column(place, dtype) for place, (name, dtype) in enumerate(figures, _LEADING)})

    def save(self, path: str | Path) -> None:
        """As CSV."""
        with replacing(path, RECORDS) as file:
            writer = csv.writer(file)
            writer.writerow(map(spreadsheet_text, self))
            for start in range(0, len(self["game"]), 100_000):
                part = {name: column[start : start + 100_000].tolist() for name, column in self.items()}
                part |= {name: map(spreadsheet_text, part[name]) for name in part if self[name].dtype == object}
                writer.writerows(zip(*part.values(), strict=True))

    def _repr_html_(self) -> str:
        from rulewright.lab import charts

        rows = zip(*(column[:10].tolist() for column in self.values()), strict=True)
        count = len(self["game"])
        return str(charts.paragraphs(charts.html_table(list(self), rows), f"{min(10, count)} of {count:,} games."))
