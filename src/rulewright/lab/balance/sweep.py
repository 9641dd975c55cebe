"""`sweep`: how games end, at each point of a grid of parameters."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.engine.saving import FileKind, check_destination, write_whole
from rulewright.engine.variant import GameName
from rulewright.lab import charts
from rulewright.lab.balance.exact import ExactStage, mean_turns, rates_of
from rulewright.lab.balance.grid import Grid, Vary
from rulewright.lab.balance.points import TABLE, Ledger, Point, columns_of
from rulewright.lab.balance.progress import Meter, Progress
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.executor import Executor, Stage, Task
from rulewright.lab.simulation import check_games
from rulewright.runner.players import Players, Request, chosen_seed

MOST_POINTS = 100_000

_SVG = FileKind("a chart", rb'<svg [^>]*role="img" style="max-width:100%;font:')
_PAGE = FileKind("a sweep's page", rb"<!doctype html>.*<title>A sweep of ")


@dataclass(frozen=True)
class Sweep(Summarised):
    game: str
    players: list[str]
    seed: int
    exact: bool
    games: int
    """At each point."""
    turns: int
    seconds: float
    """Without compiling."""
    size: int
    """The points in the grid."""
    interrupted: bool
    points: list[Point] = field(repr=False)
    """Those that were finished, in the grid's order."""

    def columns(self) -> dict[str, list[Any]]:
        """A row for each point, as `pandas.DataFrame` and `polars.DataFrame` take it."""
        return columns_of(self.points)

    def save_chart(self, path: str | Path) -> None:
        """As SVG, or in a page with the table, by the file's ending."""
        kind = _kind_of_chart(path)
        write_whole(path, self.chart() if kind is _SVG else charts.page(f"A sweep of {self.game}", self.html()), kind)


def _kind_of_chart(path: str | Path) -> FileKind:
    if Path(path).suffix.lower() not in (".svg", ".html"):
        raise InputError(f"{path}: a chart's name must end with .svg or .html.")
    return _SVG if Path(path).suffix.lower() == ".svg" else _PAGE


def sweep(
    game: GameName,
    *,
    vary: Vary,
    games: int = 10_000,
    exact: bool = False,
    memory: float | None = None,
    open_hands: bool = False,
    csv: str | Path | None = None,
    chart: str | Path | None = None,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Sweep:
    """Plays the same games at every point, so each agrees with `simulate` on that seed. `csv` grows as they finish.

    After Ctrl-C it returns the finished points. An error that stops it part way has them as its `finished`.
    """
    check_games(games)
    request = Request(game, players, setup, preset, set, include).with_open_hands(open_hands)
    stage, seed = ExactStage(request, memory) if exact else Stage(request), chosen_seed(seed)
    grid = Grid(stage.variant, vary)
    if grid.size > MOST_POINTS:
        sizes = " x ".join(f"{len(axis):,}" for axis in grid.axes.values())
        told = f"{sizes} = {grid.size:,}" if len(grid.axes) > 1 else sizes
        raise InputError(f"This grid has {told} points, and the limit is {MOST_POINTS:,}. Take a longer step.")
    if csv is not None:
        check_destination(csv, TABLE)
    if chart is not None:
        check_destination(chart, _kind_of_chart(chart))
    tasks = [Task(grid.case(point), seed, 0, 1 if exact else games) for point in grid.points()]
    corners = [stage.resolve(grid.case(corner))[0].outcomes for corner in grid.corners()]
    named_alike = all(outcomes == corners[0] for outcomes in corners)
    alike = stage.resolve(tasks[0].case)[0]
    outcomes = dict.fromkeys(name for _, name in sorted(pair for each in corners for pair in each.items()))
    turns, stopped = 0, None
    with Executor(stage, jobs, scheduler) as executor, Ledger(csv, grid.axes, outcomes) as ledger:
        executor.prepare(tasks[0].case)
        began = time.perf_counter()
        try:
            for number, tally in executor.tallies(tasks, Meter(progress, len(tasks) * tasks[0].end)):
                case = tasks[number].case
                rates = rates_of(alike if named_alike else stage.resolve(case)[0], tally)
                ledger.add(number, Point(dict(case.values), rates, 0 if exact else games, mean_turns(tally)))
                turns += 0 if exact else tally.turns
        except (KeyboardInterrupt, RulewrightError) as error:
            stopped = error
        seconds = time.perf_counter() - began
    names, points = [player.name for player in stage.players], ledger.points()
    cut_short = len(points) < grid.size
    result = Sweep(
        stage.variant.name, names, seed, exact, 0 if exact else games, turns, seconds, grid.size, cut_short, points
    )
    if chart is not None and points:
        result.save_chart(chart)
    if isinstance(stopped, RulewrightError):
        stopped.finished = result  # type: ignore[attr-defined]
        raise stopped
    return result
