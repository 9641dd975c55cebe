"""Which point of a grid to try next, to find the nearest that meets some targets.

A small grid is tried from the present values outward, so its answer is the nearest there is. A large one is
first probed along each parameter, and then wherever a surface through the results so far looks most hopeful.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import product
from math import inf, prod
from typing import Any, NamedTuple

import numpy as np

from rulewright.lab.scores import POINT, Estimate

Values = tuple[int, ...]
_AIM = 0.6
"""The part of the tolerance to aim within, since a rate at its very edge cannot be confirmed."""
_WORTHWHILE = 0.98
"""Confirming is dear, so a point is worth it only if it is at most this part as far as the best so far."""


_STIFF = 25
"""Where every reading is rough, the surface takes them to be this much noisier, and so averages over its neighbours."""
_STRETCH = 4 * POINT
"""What a point of win rate is in log odds. A payoff's tolerance is given the same size."""


class Goal(NamedTuple):
    value: float
    tolerance: float
    is_rate: bool = True
    spread: float | None = None
    """The standard deviation that one game's payoff is expected to have."""

    def stretched(self, values: Any) -> Any:
        """For a rate, log odds, in which effects tend to add up, kept finite at 0 and 1."""
        if self.is_rate:
            return np.log((np.clip(values, 0, 1) + 0.01) / (1.01 - np.clip(values, 0, 1)))
        return np.arcsinh(_STRETCH * (values - self.value) / self.tolerance)

    def restored(self, stretched: Any) -> Any:
        stretched = np.clip(stretched, -50, 50)
        if self.is_rate:
            return np.clip(1.02 / (1 + np.exp(-stretched)) - 0.01, 0, 1)
        return self.value + self.tolerance * np.sinh(stretched) / _STRETCH

    def noise(self, reading: Estimate) -> float:
        scale = 1 if self.is_rate else (_STRETCH * (reading.spread or 0) / self.tolerance / 2) ** 2
        return min(1.0, scale / reading.weight)

    def miss(self, value: Any) -> Any:
        """In tolerances."""
        return abs(value - self.value) / self.tolerance


class Search:
    """Iterate over it, and `tell` it about each point before taking the next."""

    def __init__(
        self, axes: Sequence[Sequence[int]], present: Values, goals: Sequence[Goal], tries: int, exact: bool = False
    ) -> None:
        self._aim, self._worthwhile = (0.999, 1.0) if exact else (_AIM, _WORTHWHILE)
        self.axes, self.present, self.goals, self.tries = axes, present, goals, tries
        self.is_whole = prod(map(len, axes)) <= tries
        """No point will be left untried that could be the answer."""
        self.readings: dict[Values, list[Estimate] | None] = {}
        """None for a point that is no playable game."""
        self.best: Values | None = None
        self._spans = [max(1, axis[-1] - axis[0]) for axis in axes]
        self._home = [_nearest_place(axis, value) for axis, value in zip(axes, present, strict=True)]
        self._random = np.random.RandomState(0)  # Unlike NumPy's newer generators, it is the same in every version.
        self._least_miss, self._since_gain = inf, 0

    def distance(self, point: Values) -> float:
        """Each parameter's change as a share of its range, added up."""
        moves = zip(point, self.present, self._spans, strict=True)
        return round(sum(abs(value - now) / span for value, now, span in moves), 12)

    def miss(self, point: Values) -> float:
        """In tolerances, of the target that is missed most."""
        reading = self.readings[point]
        return max(goal.miss(each.rate) for each, goal in zip(reading, self.goals, strict=True)) if reading else inf

    def tell(self, point: Values, reading: list[Estimate] | None, met: bool = False) -> None:
        self.readings[point] = reading
        self._since_gain += 1
        if self.best is None and self.miss(point) < self._least_miss:
            self._least_miss, self._since_gain = self.miss(point), 0
        if met and (self.best is None or self._rank(point) < self._rank(self.best)):
            self.best, self._since_gain = point, 0

    def _rank(self, point: Values) -> tuple[float, float]:
        return self.distance(point), self.miss(point)

    def _could_be_best(self, point: Values) -> bool:
        return point not in self.readings and (self.best is None or self.distance(point) <= self.distance(self.best))

    def __iter__(self) -> Iterator[Values]:
        points = sorted(product(*self.axes), key=self.distance) if self.is_whole else self._guided()
        for point in points:
            if len(self.readings) >= self.tries:
                return
            if self._could_be_best(point):
                yield point

    def _guided(self) -> Iterator[Values]:
        yield from self._probes()
        self._since_gain = 0
        while self._since_gain < (6 + 4 * len(self.axes) if self.best else 10 + 25 * len(self.axes)):
            if self.best is None and len(self.readings) % 4 == 0:
                yield self._values([self._random.randint(len(axis)) for axis in self.axes])
            if (point := self._most_hopeful()) is None:
                return
            yield point

    def _values(self, places: Sequence[int]) -> Values:
        return tuple(axis[place] for axis, place in zip(self.axes, places, strict=True))

    def _probes(self) -> list[Values]:
        """From the present values, to each end of each parameter in growing strides."""
        probes, strides = [self._home], max(2, min(16, self.tries // (8 * len(self.axes))))
        for number, (axis, home) in enumerate(zip(self.axes, self._home, strict=True)):
            for reach in (-home, len(axis) - 1 - home):
                count = min(strides, abs(reach).bit_length())
                for stride in np.geomspace(abs(reach), 1, count) if reach else ():
                    place = home + round(stride) * (1 if reach > 0 else -1)
                    probes.append([*self._home[:number], place, *self._home[number + 1 :]])
        return sorted(map(self._values, probes), key=self.distance)

    def ends(self) -> list[Values]:
        """The present values, and each parameter by itself at both ends of its range."""
        moved = [
            [*self._home[:number], end, *self._home[number + 1 :]]
            for number, axis in enumerate(self.axes)
            for end in (0, len(axis) - 1)
        ]
        return list(dict.fromkeys(map(self._values, [self._home, *moved])))

    def best_guess(self) -> Values | None:
        """The answer that rough readings suggest when they are taken together. It may have been tried already."""
        return self._most_hopeful(rough=True)

    def _most_hopeful(self, *, rough: bool = False) -> Values | None:
        known = {point: reading for point, reading in self.readings.items() if reading}
        if not known:
            return None
        surface = _Surface(self._scaled(list(known)), list(known.values()), self.goals, _STIFF if rough else 1)
        sizes, home = np.array([len(axis) for axis in self.axes]), np.array(self._home)
        starts = sorted(known, key=self.miss)[:6] + ([self.best] if self.best else [])
        places = [[_nearest_place(axis, value) for axis, value in zip(self.axes, at, strict=True)] for at in starts]
        ranked = np.array([home, *places])
        anywhere = self._random.randint(0, sizes, (200, len(sizes)))
        for generation in range(4):
            parents = ranked[self._random.randint(len(ranked), size=500)]
            reach = sizes ** self._random.uniform(-0.1, 1, (len(parents), 1)) / 2 + 0.5
            moves = np.rint(self._random.normal(size=parents.shape) * reach).astype(np.int64)
            chance = self._random.uniform(size=parents.shape)
            children = np.where(chance < 0.12, home, np.clip(parents + moves * (chance > 0.45), 0, sizes - 1))
            pool = np.unique(np.vstack([ranked, children, *[anywhere] * (generation == 0)]), axis=0)
            chosen = self._hopeful(pool, surface, rough)[:12]
            ranked = pool[chosen] if len(chosen) else ranked
        return self._values(ranked[0].tolist()) if len(chosen) else None

    def _hopeful(self, pool: Any, surface: _Surface, again: bool) -> Any:
        """The rows worth trying: first the nearest that should meet the targets, then those that should miss least."""
        points = list(map(self._values, pool.tolist()))
        scaled = self._scaled(points)
        distances = np.abs(scaled).sum(axis=1)
        excess = np.maximum(0, surface.misses(scaled) - self._aim)
        is_open = np.array([point not in self.readings or (again and bool(self.readings[point])) for point in points])
        if self.best is not None:
            is_open &= distances < self._worthwhile * self.distance(self.best) - 1e-12
        order = np.lexsort((distances.round(12), np.square(excess).sum(axis=1).round(10)))
        return order[is_open[order]]

    def _scaled(self, points: Sequence[Values]) -> Any:
        return (np.array(points) - self.present) / self._spans


class _Surface:
    """A plane, bent to pass near each reading. Its kernel has no length of its own, so it suits any scale."""

    def __init__(self, points: Any, readings: list[list[Estimate]], goals: Sequence[Goal], stiffness: float) -> None:
        self._points, self._goals, count = points, goals, len(points)
        plane = np.hstack([np.ones((count, 1)), points])
        noise = np.diag([stiffness * max(map(Goal.noise, goals, reading)) + 1e-12 for reading in readings])
        # The ridge keeps the plane level along a parameter that has not been moved.
        system = np.block([[self._kernel(points) + noise, plane], [plane.T, -1e-4 * np.eye(plane.shape[1])]])
        values = np.array(
            [[goal.stretched(each.rate) for goal, each in zip(goals, row, strict=True)] for row in readings]
        )
        self._weights = np.linalg.solve(system, np.vstack([values, np.zeros((plane.shape[1], values.shape[1]))]))

    def _kernel(self, points: Any) -> Any:
        from scipy.spatial.distance import cdist

        return -(cdist(points, self._points) ** 1.5)

    def misses(self, points: Any) -> Any:
        """A column for each goal."""
        stretched = np.hstack([self._kernel(points), np.ones((len(points), 1)), points]) @ self._weights
        return np.stack([goal.miss(goal.restored(stretched[:, at])) for at, goal in enumerate(self._goals)], axis=1)


def _nearest_place(axis: Sequence[int], value: int) -> int:
    after = min(len(axis) - 1, bisect_left(axis, value))
    return min(max(0, after - 1), after, key=lambda place: abs(axis[place] - value))
