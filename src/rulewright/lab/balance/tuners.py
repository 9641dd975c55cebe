"""The two ways in which `tune` spends its games. Both end by checking their answer on dice of its own.

With games to spare, each point is played until it is ruled in or out. A strong player affords too few for that,
so it plays a little at many points, and the answer is read from a surface through them all.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rulewright.engine.dice import stream
from rulewright.engine.errors import SetupError
from rulewright.lab.balance.grid import Grid
from rulewright.lab.balance.search import Search, Values
from rulewright.lab.balance.targets import Gauge
from rulewright.lab.scores import Estimate

_Z = 2.8
"""Wider than 95%, since each point is looked at several times."""
_FIRST_LOOK = 200
_INNER = 0.7
"""Within this part of the tolerance, the usual games are enough to be sure."""
_LAST_EFFORT = 4
"""How many times the usual games the closest point gets, when no point has been confirmed."""
_CONFIRMING = 0.35
"""The share of a limited number of games that is kept for the answer."""


@dataclass(frozen=True)
class Check:
    """A point's measurement on dice that played no part in choosing it."""

    point: Values
    seed: int
    games: int
    reading: list[Estimate]
    met: bool
    sure: bool
    """Its intervals lie on one side of the tolerance's edge, and not only its rates."""


def _growing(first: int, last: int, factor: int) -> Iterator[int]:
    while first * 1.3 < last:
        yield first
        first *= factor
    yield last


class Tuner:
    """`games` is the most for confirming one point."""

    def __init__(self, gauge: Gauge, grid: Grid, search: Search, seed: int, games: int, exact: bool = False) -> None:
        self.gauge, self.grid, self.search, self.seed, self.games, self.exact = gauge, grid, search, seed, games, exact
        self.screening = max(1, games // 24)
        self.steps = min(search.tries, grid.size)
        self.checks: dict[Values, Check] = {}
        self._fresh_seeds = 0

    def run(self, advance: Callable[[int], None]) -> Check | None:
        """None if no point makes a playable game."""
        search = self.search
        for point in search:
            self._attempt(point)
            advance(1)
        if search.best:
            return self.checks[search.best]
        return self._check(self._closest(), last=True) if any(search.readings.values()) else None

    def _fresh_seed(self) -> int:
        self._fresh_seeds += 1
        return stream(self.seed, self._fresh_seeds, 0) % 10**12

    def _judge(self, reading: list[Estimate]) -> bool | None:
        """Whether every figure is surely within the tolerance, or one is surely not."""
        within = True
        for each, goal in zip(reading, self.search.goals, strict=True):
            low, high = ((end - goal.value) / goal.tolerance / (1 + 1e-9) for end in each.interval(_Z))
            if low > 1 or high < -1:
                return False
            within = within and low >= -1 and high <= 1
        return within or None

    def _miss(self, reading: list[Estimate]) -> float:
        return float(max(goal.miss(each.rate) for each, goal in zip(reading, self.search.goals, strict=True)))

    def _can_still_pass(self, reading: list[Estimate], growth: float) -> bool:
        """Whether, with some luck, `growth` times the games would show every figure to be within the tolerance."""
        for each, goal in zip(reading, self.search.goals, strict=True):
            low, high = each.interval(2)
            hoped = each._replace(rate=min(high, max(low, goal.value)), weight=each.weight * growth)
            if min(max(map(goal.miss, hoped.interval(_Z))), goal.miss(hoped.rate) / _INNER) > 1:
                return False
        return True

    def _screen(self, point: Values) -> list[Estimate]:
        """Every point gets the same dice, and only as many as it takes to rule it out."""
        for games in _growing(_FIRST_LOOK, self.screening, 4):
            reading = self.gauge.read(self.grid.case(point), self.seed, games)
            # A few games may hold no rare prize, and then understate the spread as well as the mean.
            wary = [
                each._replace(spread=max(each.spread or 0, goal.spread)) if goal.spread else each
                for each, goal in zip(reading, self.search.goals, strict=True)
            ]
            if self._judge(wary) is not None:
                break
        return reading

    def _check(self, point: Values, *, last: bool = False) -> Check:
        seed, most = self._fresh_seed(), self.games * (_LAST_EFFORT if last else 1)
        for games in _growing(self.screening, most, 2):
            reading = self.gauge.read(self.grid.case(point), seed, games)
            met = self._judge(reading)
            if met is not None or not (last or self._can_still_pass(reading, most / games)):
                break
        is_near = games == most and self._miss(reading) <= (1 if last else _INNER)
        self.checks[point] = Check(point, seed, games, reading, is_near if met is None else met, met is not None)
        return self.checks[point]

    def _attempt(self, point: Values) -> None:
        try:
            reading = self._screen(point)
        except SetupError:
            self.search.tell(point, None)
            return
        if self._judge(reading) is False or not self._can_still_pass(reading, self.games / self.screening):
            self.search.tell(point, reading)
        else:
            check = self._check(point)
            self.search.tell(point, check.reading, check.met)

    def _closest(self) -> Values:
        """A rough reading may owe its lead to luck, so the leaders are measured better first."""
        search, sure = self.search, set(self.checks)

        def rank(point: Values) -> tuple[float, float]:
            return round(search.miss(point), 7), search.distance(point)

        for _ in range(0 if self.exact else 8):
            if (point := min(search.readings, key=rank)) in sure:
                break
            search.readings[point] = self.gauge.read(self.grid.case(point), self.seed, self.screening)
            sure.add(point)
        return min(search.readings if self.exact else sure, key=rank)


class RoughTuner(Tuner):
    """`games` is all that it may play, unless its answer clearly misses and a second is confirmed."""

    def __init__(self, gauge: Gauge, grid: Grid, search: Search, seed: int, games: int) -> None:
        super().__init__(gauge, grid, search, seed, games)
        self.steps = min(search.tries, len(search.ends()) + 16 + 4 * len(grid.axes))
        self.screening = max(2, int(games * (1 - _CONFIRMING) / self.steps))

    def run(self, advance: Callable[[int], None]) -> Check | None:
        ends = self.search.ends()
        for step in range(self.steps):
            if (point := ends[step] if step < len(ends) else self.search.best_guess()) is None:
                return None
            self._attempt(point)
            advance(1)
        if (first := self._confirmed_guess()) is None or not self._clearly_misses(first.reading):
            return first
        # That reading is far sharper than the others, so it shows the surface where it went wrong.
        self.search.tell(first.point, first.reading)
        second = self._confirmed_guess(unless=first.point)
        return second if second and self._miss(second.reading) < self._miss(first.reading) else first

    def _clearly_misses(self, reading: list[Estimate]) -> bool:
        pairs = zip(reading, self.search.goals, strict=True)
        return any(goal.miss(each.rate) > 1 + each.reading().half / goal.tolerance for each, goal in pairs)

    def _confirmed_guess(self, unless: Values | None = None) -> Check | None:
        while (point := self.search.best_guess()) is not None and point != unless:
            seed, games = self._fresh_seed(), max(2, int(self.games * _CONFIRMING))
            try:
                reading = self.gauge.read(self.grid.case(point), seed, games)
            except SetupError:
                self.search.tell(point, None)
                continue
            met = self._judge(reading)
            return Check(point, seed, games, reading, self._miss(reading) <= 1 if met is None else met, met is not None)
        return None

    def _attempt(self, point: Values) -> None:
        """Each reading has its own dice, so that their errors average out."""
        try:
            reading = self.gauge.read(self.grid.case(point), self._fresh_seed(), self.screening)
        except SetupError:
            self.search.tell(point, None)
            return
        earlier = self.search.readings.get(point)
        self.search.tell(point, list(map(_pooled, earlier, reading)) if earlier else reading)


def _pooled(one: Estimate, other: Estimate) -> Estimate:
    games = one.games + other.games
    rate = (one.rate * one.games + other.rate * other.games) / games if games else one.rate
    return one._replace(rate=rate, weight=one.weight + other.weight, games=games)
