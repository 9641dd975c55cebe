"""Finds the values of a task's states, on every core."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np

from rulewright.solver.components import Components
from rulewright.solver.falls import MARGIN
from rulewright.solver.graph import (
    DROPPED,
    FORGONE,
    REWARDS,
    ROUNDING,
    STAKE,
    Graph,
    Objective,
    Policy,
    amounts,
    blank_policy,
    largest_table,
)
from rulewright.solver.kernels import Flags, Floats, Ints, bound
from rulewright.solver.matrix_games import room_for
from rulewright.solver.sweeps import FINISHED, SLOW, Task, Work, sweep
from rulewright.solver.threads import Threads

FINEST = 8 * ROUNDING
_PATIENCE, _EFFORT = 200, 200_000
_WORTH_SHARING, _LARGEST_SHARE = 3_000, 50_000
"""The states of a level, and of one thread's share in it."""


@dataclass(frozen=True)
class Care:
    """How exact to be, and with what help."""

    tolerance: float = FINEST
    """A component has settled once a sweep changes its values by no more than this share."""
    tie: float = 1e-11
    """Choices whose values differ by no more than this share are equally good."""
    report: Callable[[int, int], None] = lambda done, total: None
    """Told now and then how many states have their value, and of how many."""
    threads: Threads = field(default_factory=lambda: Threads(1))


def task_for(graph: Graph, allowed: Flags, objective: Objective | None = None) -> Task:
    table = amounts(graph)
    if objective is None:
        return Task(graph, allowed, np.zeros(len(table)), np.zeros(len(table)))
    weights = np.abs(objective.weights[REWARDS:])
    # Rewards of both signs may cancel, and leave only their rounding.
    doubts = table[:, STAKE] * (graph.fuzz * weights.max()) + table[:, FORGONE] * weights.sum()
    return Task(graph, allowed, table @ objective.weights, doubts)


def allowing_for_dropped(task: Task, values: Floats) -> Task:
    """For where a fall of the dice that was too rare to follow may lead. `task_for` has allowed for its rewards."""
    dropped = amounts(task.graph)[:, DROPPED]
    if not dropped.any():
        return task
    return task._replace(doubts=task.doubts + dropped * MARGIN * (np.abs(values).max() + np.abs(task.rewards).max()))


def settle(task: Task, found: Components, values: Floats, care: Care) -> Policy:
    """`values` comes with those of the states that have no choice, and is filled in. Returns the best choices."""
    graph = task.graph
    floor = values.min() + min(0.0, task.rewards.min()) * (task.discount == 0)
    rows, columns = largest_table(graph) if task.column_sign < 0 else (0, 0)
    policy, returns = blank_policy(graph), np.zeros(len(values))

    @cache
    def tools_of(thread: int) -> tuple[Work, Callable[[], int]]:
        room, cursor = np.zeros(room_for(rows, columns) + rows * columns), np.zeros(3, dtype=np.int64)
        work = Work(values, policy, returns, room, cursor, np.zeros(1))
        return work, bound(sweep, task, found, work, care.tolerance, _PATIENCE, _EFFORT)

    def settle_run(run: tuple[int, int]) -> float:
        work, go_on = tools_of(threading.get_ident())
        work.cursor[:], work.floor[0] = (run[0], 0, run[1]), floor
        while (status := go_on()) != FINISHED:
            care.report(int(found.bounds[work.cursor[0]]), len(found.order))
            if status == SLOW:
                _settle_slow_component(task, found, work, care)
        return float(work.floor[0])

    for runs in _side_by_side(found):
        floor = min(care.threads.map(settle_run, runs))
        care.report(int(found.bounds[runs[-1][1]]), len(found.order))
    return policy


def _side_by_side(found: Components) -> Iterator[list[tuple[int, int]]]:
    """Lists of runs of components that can be settled at once. They follow from the graph alone, and so do values."""
    done, bounds, levels = 0, found.bounds, found.levels
    for level in np.flatnonzero((np.diff(bounds[levels]) >= _WORTH_SHARING) & (np.diff(levels) > 1)).tolist():
        first, end = int(levels[level]), int(levels[level + 1])
        if done < first:
            yield [(done, first)]
        size = int(bounds[end] - bounds[first])
        runs = min(end - first, max(2, min(16, size // _WORTH_SHARING), math.ceil(size / _LARGEST_SHARE)))
        yield list(pairwise(first + (end - first) * run // runs for run in range(runs + 1)))
        done = end
    yield [(done, len(bounds) - 1)]


def _settle_slow_component(task: Task, found: Components, work: Work, care: Care) -> None:
    from rulewright.solver.policy_iteration import iterate_policies  # SciPy takes long to import.

    number, last = int(work.cursor[0]), int(work.cursor[2])

    def settles() -> bool:
        care.report(int(found.bounds[number]), len(found.order))
        work.cursor[1:] = _PATIENCE, number + 1
        return sweep(task, found, work, care.tolerance, _PATIENCE + 4, 4 * len(found.order) + 1) == FINISHED

    members: Ints = found.order[found.bounds[number] : found.bounds[number + 1]]
    iterate_policies(task, work, members, settles)
    work.cursor[:] = number + 1, 0, last
