"""One row for each game, with the measures that the game declares."""

from __future__ import annotations

import csv
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import where
from rulewright.engine.outcomes import Outcome
from rulewright.engine.saving import FileKind, replacing, spreadsheet_text
from rulewright.engine.variant import Variant
from rulewright.runner.collector import Collector, Sheet
from rulewright.stats.intervals import Z95

RECORDS = FileKind("a table of records", rb"game,outcome,turns\b")
MOST_RECORDS = 50_000_000
MOST_MEASURES = 256
LARGEST_MEASURE = 2.0**53
"""Past this a float skips whole numbers."""
_TYPES: dict[str, Any] = {"int": np.int64, "bool": np.bool_}


@dataclass(frozen=True)
class Measure:
    column: str
    function: Callable[..., Any]
    seat: int | None

    @property
    def doc(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def dtype(self) -> Any:
        returns = self.function.__annotations__.get("return")
        return _TYPES.get(getattr(returns, "__name__", str(returns)), np.float64)


@dataclass(frozen=True)
class Mean:
    """With its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, total: float, squares: float, count: int) -> Mean:
        mean = total / max(1, count)
        half = Z95 * sqrt(max(0.0, squares - total * mean) / max(1, count * (count - 1)))
        return cls(mean, mean - half, mean + half)

    @classmethod
    def among(cls, column: Any) -> Mean:
        values = column.astype(float)
        return cls.of(float(values.sum()), float(np.square(values).sum()), len(values))


def measures_of(variant: Variant) -> tuple[Measure, ...]:
    """The game's own, and then those of its included files."""
    marked = {name: each for base in reversed(variant.game_class.__mro__) for name, each in vars(base).items()}
    for part in variant.catalogue.includes:
        marked |= vars(part) if isinstance(part, ModuleType) else {getattr(part, "__name__", ""): part}
    found: dict[str, Measure] = {}
    for name, function in marked.items():
        if not (isinstance(function, FunctionType) and hasattr(function, "is_measure")):
            continue
        takes = len(inspect.signature(function).parameters)
        if takes not in (1, 2):
            raise DefinitionError(f"{where(function)}: the measure {name} must take the game, and perhaps a seat.")
        for seat in range(variant.seats) if takes == 2 else (None,):
            column = name if seat is None else f"{name}_{variant.template.seat_name(seat)}"
            if column in ("game", "outcome", "turns", *found):
                raise DefinitionError(f"{where(function)}: there is already a column called {column}.")
            found[column] = Measure(column, function, seat)
    if len(found) > MOST_MEASURES:
        raise DefinitionError(f"{variant.name} has {len(found)} columns of measures, and the limit is {MOST_MEASURES}.")
    return tuple(found.values())


def take(game: Game[Any], measure: Measure) -> float:
    value = float(measure.function(game) if measure.seat is None else measure.function(game, measure.seat))
    if not -LARGEST_MEASURE <= value <= LARGEST_MEASURE:
        raise ValueError(f"{measure.column} is {value}, and a measure must be a number within 2**53 of 0")
    return value


def _write_row(game: Game[Any], measures: tuple[Measure, ...], notes: Any, index: int, row: int) -> None:
    at = row * (2 + len(measures))
    notes[at], notes[at + 1] = game.outcome, game.turns
    for column, measure in enumerate(measures):
        notes[at + 2 + column] = take(game, measure)


class RecordScribe(Collector):
    """A row is a game's outcome, its turns and its measures."""

    write = staticmethod(_write_row)

    def __init__(self, variant: Variant) -> None:
        self.plan = measures_of(variant)

    def blank(self, games: int) -> Any:
        return np.zeros(games * (2 + len(self.plan)))


class Records(dict[str, Any]):
    """NumPy columns by name, in the order of the games: `pandas.DataFrame(records)`, `polars.DataFrame(records)`."""

    @classmethod
    def of(cls, variant: Variant, sheets: Iterable[Sheet]) -> Records:
        measures, ordered = measures_of(variant), sorted(sheets, key=lambda sheet: sheet.first)
        blocks = [(first, notes.reshape(-1, 2 + len(measures))) for first, notes in ordered]

        def joined(parts: Sequence[Any], dtype: Any) -> Any:
            return np.concatenate([np.zeros(0), *parts]).astype(dtype, copy=False)

        def column(place: int, dtype: Any) -> Any:
            return joined([block[:, place] for _, block in blocks], dtype)

        names = np.array([variant.outcomes.get(each, each.name.lower()) for each in Outcome], dtype=object)
        return cls(
            game=joined([np.arange(first, first + len(block)) for first, block in blocks], np.int64),
            outcome=names[column(0, np.int64)],
            turns=column(1, np.int64),
            **{each.column: column(place, each.dtype) for place, each in enumerate(measures, 2)},
        )

    def means(self) -> dict[str, Mean]:
        """Of each measure."""
        return {name: Mean.among(self[name]) for name in list(self)[3:]}

    def save(self, path: str | Path) -> None:
        """As CSV."""
        with replacing(path, RECORDS) as file:
            writer = csv.writer(file)
            writer.writerow(map(spreadsheet_text, self))
            for start in range(0, len(self["game"]), 100_000):
                part = {name: column[start : start + 100_000].tolist() for name, column in self.items()}
                part["outcome"] = map(spreadsheet_text, part["outcome"])
                writer.writerows(zip(*part.values(), strict=True))

    def _repr_html_(self) -> str:
        from rulewright.lab import charts

        rows = zip(*(column[:10].tolist() for column in self.values()), strict=True)
        count = len(self["game"])
        return str(charts.paragraphs(charts.html_table(list(self), rows), f"{min(10, count)} of {count:,} games."))
