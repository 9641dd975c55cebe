"""A sweep's points as rows, and the CSV file that takes each as it finishes."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, TextIO

from rulewright.engine.saving import FileKind, spreadsheet_text, unwritable
from rulewright.stats.intervals import Mean, Rate

TABLE = FileKind("a sweep's table", rb".*_rate,.*,games,mean_turns")
_NEVER = Rate(0, 0.0, 0.0, 0.0)
"""For an outcome that a point cannot have, such as a win by a seat that is not there."""


@dataclass(frozen=True)
class Point:
    set: dict[str, int]
    outcomes: dict[str, Rate]
    games: int
    mean_turns: float | None
    """None where an exact game may never end."""
    payoffs: list[Mean]
    """By seat."""
    endings: dict[str, Rate]
    """By the reasons that are given to `end_game`."""

    def rate(self, outcome: str) -> Rate:
        return self.outcomes.get(outcome, _NEVER)


def outcome_names(points: Iterable[Point]) -> list[str]:
    fullest_first = sorted((point.outcomes for point in points), key=len, reverse=True)
    return list(dict.fromkeys(name for outcomes in fullest_first for name in outcomes))


@dataclass(frozen=True)
class Columns:
    parameters: list[str]
    outcomes: list[str]
    endings: list[str]
    seats: list[str]
    """Those whose payoffs are shown: none, in a game without scores."""

    def header(self) -> list[str]:
        named = [*self.outcomes, *(f"ending_{name}" for name in self.endings)]
        rates = [f"{name}_{part}" for name in named for part in ("rate", "low", "high")]
        payoffs = [f"payoff_{seat}_{part}" for seat in self.seats for part in ("mean", "low", "high")]
        return [*self.parameters, *rates, *payoffs, "games", "mean_turns"]

    def row(self, point: Point) -> list[Any]:
        rates = [*map(point.rate, self.outcomes), *(point.endings.get(name, _NEVER) for name in self.endings)]
        figures: list[float | None] = [part for rate in rates for part in (rate.rate, rate.low, rate.high)]
        for seat in range(len(self.seats)):
            figures += astuple(point.payoffs[seat]) if seat < len(point.payoffs) else [None] * 3
        return [*point.set.values(), *figures, point.games, point.mean_turns]


def columns_of(points: Sequence[Point], seats: list[str]) -> dict[str, list[Any]]:
    if not points:
        return {}
    columns = Columns(list(points[0].set), outcome_names(points), list(points[0].endings), seats)
    return dict(zip(columns.header(), map(list, zip(*map(columns.row, points), strict=True)), strict=True))


class FinishedPoints(ExitStack):
    """Keeps finished points. With a path, it writes them in the grid's order, so that a killed run leaves them too.

    An older file of that name stays until there is a row to write.
    """

    def __init__(self, path: str | Path | None, columns: Columns) -> None:
        super().__init__()
        self._path, self._columns = path, columns
        self._points: dict[int, Point] = {}
        self._file: TextIO | None = None
        self._next = 0
        self.callback(self._finish)

    def add(self, number: int, point: Point) -> None:
        self._points[number] = point
        while self._next in self._points:
            self._next += 1
            self._write(self._points[self._next - 1])

    def points(self) -> list[Point]:
        return [self._points[number] for number in sorted(self._points)]

    def _write(self, point: Point) -> None:
        if self._path is None:
            return
        try:
            if self._file is None:
                self._file = Path(self._path).open("w", newline="", encoding="utf-8")
                csv.writer(self._file).writerow(map(spreadsheet_text, self._columns.header()))
            csv.writer(self._file).writerow(self._columns.row(point))
            self._file.flush()
        except OSError as error:
            path, self._path = self._path, None
            raise unwritable(path, error) from None

    def _finish(self) -> None:
        for point in self.points()[self._next :]:
            self._write(point)
        if self._file is not None:
            with suppress(OSError):  # Only what has already failed to be written can fail here.
                self._file.close()
