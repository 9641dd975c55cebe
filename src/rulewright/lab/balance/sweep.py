"""`sweep`: how games end, at each point of a grid of parameters."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.engine.saving import check_destination
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.balance.exact import ExactStage, mean_turns
from rulewright.lab.balance.grid import Grid, Vary
from rulewright.lab.balance.points import TABLE, Columns, FinishedPoints, Point, columns_of
from rulewright.lab.balance.summary import Summarised, check_chart
from rulewright.lab.executor import Case, Executor, Stage, Task
from rulewright.lab.simulation import check_games
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed
from rulewright.runner.tally import Tally
from rulewright.stats.progress import Meter, Progress

MOST_POINTS = 100_000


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
    scored_seats: list[str]
    """The seats' names, where the game has scores."""
    points: list[Point] = field(repr=False)
    """Those that were finished, in the grid's order."""

    def columns(self) -> dict[str, list[Any]]:
        """A row for each point, as `pandas.DataFrame` and `polars.DataFrame` take it."""
        return columns_of(self.points, self.scored_seats)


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
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Sweep:
    """Plays the same games at every point, so each agrees with `simulate` on that seed. `csv` grows as they finish.

    After Ctrl-C it returns the finished points. An error that stops it part way has them as its `finished`.
    """
    check_games(games)
    request = Request(game, players, **options).with_open_hands(open_hands)
    stage, seed = ExactStage(request, memory, jobs) if exact else Stage(request), chosen_seed(seed)
    grid = Grid(stage.variant, vary)
    if grid.size > MOST_POINTS:
        sizes = " x ".join(f"{len(axis):,}" for axis in grid.axes.values())
        told = f"{sizes} = {grid.size:,}" if len(grid.axes) > 1 else sizes
        raise InputError(f"This grid has {told} points, and the limit is {MOST_POINTS:,}. Take a longer step.")
    if csv is not None:
        check_destination(csv, TABLE)
    check_chart(chart)
    tasks = [Task(grid.case(point), seed, 0, 1 if exact else games) for point in grid.points()]
    corners = [stage.resolve(grid.case(corner))[0] for corner in grid.corners()]
    named_alike, columns = all(each.outcomes == corners[0].outcomes for each in corners), _columns(grid, corners, exact)
    turns, stopped = 0, None
    with Executor(stage, jobs, scheduler) as executor, FinishedPoints(csv, columns) as finished:
        executor.prepare(tasks[0].case)
        began = time.perf_counter()
        try:
            for number, tally in executor.tallies(tasks, Meter(progress, len(tasks) * tasks[0].end)):
                case = tasks[number].case
                variant = corners[0] if named_alike else stage.resolve(case)[0]
                finished.add(number, _point(variant, case, tally, exact))
                turns += 0 if exact else tally.turns
        except (KeyboardInterrupt, RulewrightError) as error:
            stopped = error
        seconds = time.perf_counter() - began
    names, points = [player.name for player in stage.players], finished.points()
    cut_short = len(points) < grid.size
    name, games = stage.variant.name, 0 if exact else games
    result = Sweep(name, names, seed, exact, games, turns, seconds, grid.size, cut_short, columns.seats, points)
    if chart is not None and points:
        result.save_chart(chart)
    if isinstance(stopped, RulewrightError):
        stopped.finished = result  # type: ignore[attr-defined]
        raise stopped
    return result


def _columns(grid: Grid, corners: list[Variant], exact: bool) -> Columns:
    """A parameter may add a seat, and with it an outcome."""
    outcomes = dict.fromkeys(name for _, name in sorted(pair for each in corners for pair in each.outcomes.items()))
    fullest = max(corners, key=lambda variant: variant.seats)
    seats = [fullest.template.seat_name(seat) for seat in range(fullest.seats) if fullest.scored]
    return Columns(list(grid.axes), list(outcomes), [] if exact else list(fullest.catalogue.verbs.reasons), seats)


def _point(variant: Variant, case: Case, tally: Tally, exact: bool) -> Point:
    games, endings = (0, {}) if exact else (tally.games, tally.reason_rates(variant))
    rates, payoffs = tally.outcome_rates(variant), tally.mean_payoffs(variant)
    return Point(dict(case.values), rates, games, mean_turns(tally), payoffs, endings)
