"""`tune`: the values nearest the present ones that meet some targets, confirmed on fresh seeds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf
from pathlib import Path
from typing import Any

from rulewright.engine.dice import stream
from rulewright.engine.errors import InputError, SetupError
from rulewright.engine.variant import GameName
from rulewright.lab.balance.exact import ExactStage, rates_of
from rulewright.lab.balance.grid import Grid, Vary
from rulewright.lab.balance.lineups import Estimate
from rulewright.lab.balance.progress import Meter, Progress
from rulewright.lab.balance.search import Search, Values
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.balance.targets import Gauge, Target, Wanted, read_targets
from rulewright.lab.executor import Executor, Stage
from rulewright.lab.simulation import check_games
from rulewright.runner.players import Players, Request, chosen_seed
from rulewright.stats.intervals import Z95, Rate, wilson

MOST_TRIES = 5_000
LEAST_TOLERANCE, LEAST_EXACT_TOLERANCE = 1e-4, 1e-8
_Z = 2.8
"""Wider than 95%, since each point is looked at several times."""
_FIRST_LOOK = 200
_INNER = 0.7
"""Within this part of the tolerance, the usual games are enough to be sure."""
_LAST_EFFORT = 4
"""How many times the usual games the closest point gets, when no point has been confirmed."""


@dataclass(frozen=True)
class Achieved:
    name: str
    target: float
    rate: float
    low: float
    high: float
    before: tuple[float, float, float] | None
    """The rate and its interval at the present values, if they lie in the grid."""


@dataclass(frozen=True)
class Tuning(Summarised):
    game: str
    met: bool
    sure: bool
    """False if a rate's interval reaches across the edge of the tolerance."""
    message: str
    set: dict[str, int]
    """The values found. If none meet the targets, the closest."""
    present: dict[str, int]
    outcomes: dict[str, Rate]
    """With those values, on the fresh seed."""
    targets: list[Achieved]
    tolerance: float
    tried: int
    size: int
    exhaustive: bool
    """No untried point could have been the answer."""
    interrupted: bool
    exact: bool
    players: list[str]
    seed: int
    fresh_seed: int
    games: int
    """All that were played."""


@dataclass(frozen=True)
class _Check:
    """A point's measurement on dice that played no part in choosing it."""

    point: Values
    seed: int
    games: int
    reading: list[Estimate]
    met: bool
    sure: bool
    """Its intervals lie on one side of the tolerance's edge, and not only its rates."""


def _interval(estimate: Estimate, z: float = Z95) -> tuple[float, float]:
    return (estimate.rate, estimate.rate) if estimate.weight == inf else wilson(estimate.rate, estimate.weight, z)


def _growing(first: int, last: int, factor: int) -> Iterator[int]:
    while first * 1.3 < last:
        yield first
        first *= factor
    yield last


class _Tuner:
    def __init__(self, gauge: Gauge, grid: Grid, search: Search, seed: int, games: int, exact: bool) -> None:
        self.gauge, self.grid, self.search, self.seed, self.games, self.exact = gauge, grid, search, seed, games, exact
        self.screening = max(1, games // 24)
        self.checks: dict[Values, _Check] = {}
        self._fresh_seeds = 0

    def _judge(self, reading: list[Estimate], z: float) -> bool | None:
        """Whether every rate is surely within the tolerance, or one is surely not."""
        allowed, ends = self.search.tolerance + 1e-12, [_interval(each, z) for each in reading]
        gaps = [(low - goal, high - goal) for (low, high), goal in zip(ends, self.search.goals, strict=True)]
        if any(low > allowed or high < -allowed for low, high in gaps):
            return False
        return all(-allowed <= low and high <= allowed for low, high in gaps) or None

    def _can_still_pass(self, reading: list[Estimate], growth: float) -> bool:
        """Whether, with some luck, `growth` times the games would show every rate to be within the tolerance."""
        for each, goal in zip(reading, self.search.goals, strict=True):
            low, high = _interval(each, 2)
            hoped = Estimate(min(high, max(low, goal)), each.weight * growth, 0)
            reach = max(abs(end - goal) for end in _interval(hoped, _Z))
            if min(reach, abs(hoped.rate - goal) / _INNER) > self.search.tolerance:
                return False
        return True

    def screen(self, point: Values) -> list[Estimate]:
        """Every point gets the same dice, and only as many as it takes to rule it out."""
        for games in _growing(_FIRST_LOOK, self.screening, 4):
            reading = self.gauge.read(self.grid.case(point), self.seed, games)
            if self._judge(reading, _Z) is not None:
                break
        return reading

    def check(self, point: Values, *, last: bool = False) -> _Check:
        self._fresh_seeds += 1
        seed, most = stream(self.seed, self._fresh_seeds, 0) % 10**12, self.games * (_LAST_EFFORT if last else 1)
        for games in _growing(self.screening, most, 2):
            reading = self.gauge.read(self.grid.case(point), seed, games)
            met = self._judge(reading, _Z)
            if met is not None or not (last or self._can_still_pass(reading, most / games)):
                break
        miss = max(abs(each.rate - goal) for each, goal in zip(reading, self.search.goals, strict=True))
        is_near = games == most and miss <= self.search.tolerance * (1 if last else _INNER)
        self.checks[point] = _Check(point, seed, games, reading, is_near if met is None else met, met is not None)
        return self.checks[point]

    def attempt(self, point: Values) -> None:
        try:
            reading = self.screen(point)
        except SetupError:
            self.search.tell(point, None)
            return
        if self._judge(reading, _Z) is False or not self._can_still_pass(reading, self.games / self.screening):
            self.search.tell(point, reading)
        else:
            check = self.check(point)
            self.search.tell(point, check.reading, check.met)

    def closest(self) -> Values:
        """A rough reading may owe its lead to luck, so the leaders are measured better first."""
        search, sure = self.search, set(self.checks)

        def rank(point: Values) -> tuple[float, float]:
            return round(search.miss(point), 9), search.distance(point)

        for _ in range(0 if self.exact else 8):
            if (point := min(search.readings, key=rank)) in sure:
                break
            search.readings[point] = self.gauge.read(self.grid.case(point), self.seed, self.screening)
            sure.add(point)
        return min(search.readings if self.exact else sure, key=rank)


def _message(check: _Check, search: Search, present: Values, interrupted: bool) -> str:
    if not check.sure:
        told = "These values seem to meet" if check.met else "The closest values seem to miss"
        return f"{told} the targets, but too narrowly to be sure. More --games would tell."
    if check.met:
        if check.point == present:
            return "The present values already meet the targets."
        if interrupted:
            return "Interrupted. These values meet the targets, though nearer ones may."
        return f"These are the nearest values {'that' if search.is_whole else 'found that'} meet the targets."
    claim = "No values in these ranges can meet the targets."
    if not search.is_whole:
        claim = f"No values that meet the targets were found in {len(search.readings):,} tries."
    for number, goal in enumerate(search.goals):
        rates = [reading[number].rate for reading in search.readings.values() if reading]
        if not min(rates) < goal < max(rates):
            side = "above" if min(rates) >= goal else "below"
            return f"{claim} The rate stays {side} {goal:.1%}: widen the ranges, or vary another parameter."
    if len(search.goals) > 1:
        return f"{claim} Each target lies within reach, but not all at once: vary another parameter too."
    return f"{claim} One step jumps over the target: vary a finer parameter too, or raise --tolerance."


def _check_effort(tolerance: float, tries: int, exact: bool) -> None:
    least = LEAST_EXACT_TOLERANCE if exact else LEAST_TOLERANCE
    if not least <= tolerance <= 0.5:
        raise InputError(f"--tolerance must be from {least:g} to 0.5, as in 0.01 for one point, not {tolerance:g}.")
    if not 1 <= tries <= MOST_TRIES:
        raise InputError(f"--tries must be from 1 to {MOST_TRIES:,}, not {tries:,}.")


def tune(
    game: GameName,
    *,
    vary: Vary,
    target: Wanted,
    tolerance: float = 0.01,
    games: int | None = None,
    tries: int = 300,
    exact: bool = False,
    memory: float | None = None,
    open_hands: bool = False,
    repeats: bool = False,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Tuning:
    """Tries at most `tries` points, and spends up to `games` on confirming each that looks right.

    A target is surely met when its whole interval on a fresh seed lies within `tolerance` of it.
    """
    _check_effort(tolerance, tries, exact)
    games = (1 if exact else ceil(24 / tolerance**2)) if games is None else games
    check_games(games)
    request = Request(game, players, setup, preset, set, include).with_open_hands(open_hands)
    stage, seed = ExactStage(request, memory) if exact else Stage(request), chosen_seed(seed)
    grid = Grid(stage.variant, vary)
    targets = read_targets(stage.variant, _outcomes_within(stage, grid), target, tolerance)
    present = tuple(stage.variant.values[name] for name in grid.axes)
    search = Search(list(grid.axes.values()), present, [each.rate for each in targets], tolerance, tries, exact)
    played, tried, interrupted = Meter(None, 0), Meter(progress, min(tries, grid.size)), False
    with Executor(stage, jobs, scheduler) as executor:
        tuner = _Tuner(Gauge(executor, targets, repeats, exact, played), grid, search, seed, games, exact)
        is_within = all(value in axis for value, axis in zip(present, grid.axes.values(), strict=True))
        before = tuner.gauge.read(grid.case(present), seed, tuner.screening) if is_within else [None] * len(targets)
        try:
            for point in search:
                tuner.attempt(point)
                tried(1)
            if not any(search.readings.values()):
                stage.resolve(grid.case(next(iter(search.readings))))
            check = tuner.checks[search.best] if search.best else tuner.check(tuner.closest(), last=True)
        except KeyboardInterrupt:
            if not search.best:
                raise
            interrupted, check = True, tuner.checks[search.best]
        case = grid.case(check.point)
        for_outcomes = tuner.screening if all(each.is_choice for each in targets) else check.games
        outcomes = rates_of(stage.resolve(case)[0], tuner.gauge.outcomes(case, check.seed, for_outcomes))
    return Tuning(
        game=stage.variant.name,
        met=check.met,
        sure=check.sure,
        message=_message(check, search, present, interrupted),
        set=dict(case.values),
        present=dict(grid.case(present).values),
        outcomes=outcomes,
        targets=list(map(_achieved, targets, check.reading, before)),
        tolerance=tolerance,
        tried=len(search.readings),
        size=grid.size,
        exhaustive=search.is_whole and not interrupted,
        interrupted=interrupted,
        exact=exact,
        players=[player.name for player in stage.players],
        seed=seed,
        fresh_seed=check.seed,
        games=0 if exact else played.done,
    )


def _outcomes_within(stage: Stage, grid: Grid) -> list[str]:
    """A parameter may add a seat, and with it an outcome."""
    names = dict.fromkeys(stage.variant.outcomes.values())
    for name, axis in grid.axes.items():
        for end in (axis[0], axis[-1]):
            with suppress(SetupError):
                names |= dict.fromkeys(stage.variant.with_values({name: end}).outcomes.values())
    return list(names)


def _achieved(target: Target, now: Estimate, before: Estimate | None) -> Achieved:
    return Achieved(target.label, target.rate, now.rate, *_interval(now), before and (before.rate, *_interval(before)))
