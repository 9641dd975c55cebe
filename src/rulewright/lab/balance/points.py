"""A sweep's points as rows, and the CSV file that takes each as it finishes."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from rulewright.engine.saving import FileKind, spreadsheet_text, unwritable
from rulewright.stats.intervals import Rate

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

    def rate(self, outcome: str) -> Rate:
        return self.outcomes.get(outcome, _NEVER)


def outcome_names(points: Iterable[Point]) -> list[str]:
    fullest_first = sorted((point.outcomes for point in points), key=len, reverse=True)
    return list(dict.fromkeys(name for outcomes in fullest_first for name in outcomes))


def _header(parameters: Iterable[str], outcomes: Iterable[str]) -> list[str]:
    rates = [f"{name}_{part}" for name in outcomes for part in ("rate", "low", "high")]
    return [*parameters, *rates, "games", "mean_turns"]


def _row(point: Point, outcomes: Iterable[str]) -> list[Any]:
    rates = [part for rate in map(point.rate, outcomes) for part in (rate.rate, rate.low, rate.high)]
    return [*point.set.values(), *rates, point.games, point.mean_turns]


def columns_of(points: Sequence[Point]) -> dict[str, list[Any]]:
    if not points:
        return {}
    outcomes = outcome_names(points)
    columns = zip(*(_row(point, outcomes) for point in points), strict=True)
    return dict(zip(_header(points[0].set, outcomes), map(list, columns), strict=True))


class Ledger(ExitStack):
    """Keeps finished points. With a path, it writes them in the grid's order, so that a killed run leaves them too.

    An older file of that name stays until there is a row to write.
    """

    def __init__(self, path: str | Path | None, parameters: Iterable[str], outcomes: Iterable[str]) -> None:
        super().__init__()
        self._path, self._outcomes = path, list(outcomes)
        self._header = _header(parameters, self._outcomes)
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
                csv.writer(self._file).writerow(map(spreadsheet_text, self._header))
            csv.writer(self._file).writerow(_row(point, self._outcomes))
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
