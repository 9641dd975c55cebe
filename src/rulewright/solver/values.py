"""Finds the values of a task's states, and checks how far from the truth they can be."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rulewright.solver.components import Components
from rulewright.solver.graph import ROUNDING, START, Graph, Policy, blank_policy, count_states
from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.matrices import room_for
from rulewright.solver.sweeps import FINISHED, SLOW, Task, Work, measure, sweep

NO_REWARDS = np.zeros(0)
FINEST = 8 * ROUNDING
_PATIENCE, _EFFORT = 200, 200_000


@dataclass(frozen=True)
class Care:
    """How exact to be."""

    tolerance: float = FINEST
    """A part has settled once a sweep changes its values by no more than this share."""
    tie: float = 1e-11
    """Choices whose values differ by no more than this share are equally good."""
    report: Callable[[int, int], None] = lambda done, total: None
    """Told now and then how many states have their value, and of how many."""


def settle(task: Task, parts: Components, values: Floats, care: Care) -> Policy:
    """`values` comes with those of the states that have no choice, and is filled in. Returns the best choices."""
    graph = task.graph
    floor = np.array([values.min() + min(0.0, task.rewards.min(initial=0.0)) * (task.discount == 0)])
    work = Work(values, blank_policy(graph), np.ones(len(values)), _room(graph), np.zeros(2, dtype=np.int64), floor)
    places = None
    while (status := sweep(task, parts, work, care.tolerance, _PATIENCE, _EFFORT)) != FINISHED:
        care.report(int(parts.bounds[work.cursor[0]]), len(parts.order))
        if status == SLOW:
            places = np.full(len(values), -1, dtype=np.int32) if places is None else places
            _settle_slow_part(task, parts, work, places, care)
    return work.policy


def _room(graph: Graph) -> Floats:
    if graph.columns.max() == 1:
        return np.zeros(1)
    rows = np.diff(graph.first_choice) // graph.columns
    columns = int(graph.columns.max(where=rows > 1, initial=1))
    most_rows = int(rows.max(where=graph.columns > 1, initial=1))
    return np.zeros(room_for(most_rows, columns) + most_rows * columns)


def _settle_slow_part(task: Task, parts: Components, work: Work, places: Ints, care: Care) -> None:
    from rulewright.solver.policy_iteration import iterate_policies

    part = int(work.cursor[0])
    alone = parts._replace(bounds=parts.bounds[: part + 2])

    def settles() -> bool:
        care.report(int(parts.bounds[part]), len(parts.order))
        work.cursor[1] = _PATIENCE
        return sweep(task, alone, work, care.tolerance, _PATIENCE + 4, 4 * len(parts.order) + 1) == FINISHED

    iterate_policies(task, work, parts.order[parts.bounds[part] : parts.bounds[part + 1]], places, settles)
    work.cursor[:] = part + 1, 0


def gains_of(task: Task, parts: Components, values: Floats, side: float = 0.0) -> tuple[Floats, Floats]:
    """For each choice, as `measure` gives them; 0 for one that is not allowed or not reached."""
    gains, leaves = np.zeros(len(task.allowed)), np.zeros(len(task.allowed))
    measure(task, parts, values, side, gains, leaves)
    return gains, leaves


def largest_ratio(gains: Floats, leaves: Floats) -> float:
    """The most that any choice gains each time that it leaves its state, or 0."""
    return float(np.divide(gains, leaves, out=np.zeros_like(gains), where=leaves > 0).max(initial=0.0))


def shortfall(task: Task, parts: Components, values: Floats, care: Care, known: Floats | None = None) -> float:
    """The most by which the start's true value can be above that in `values`, whatever those are.

    It finds a margin for each state such that, with rounding against it, no choice gains on `values` plus margins.
    No policy can then beat that sum, so long as play cannot go on for ever without cost.
    `known` has the margins of the states that have no choice.
    """
    gains, leaves = gains_of(task, parts, values, 1.0)
    margins = np.zeros(count_states(task.graph)) if known is None else known
    slack = largest_ratio(gains, leaves)
    if slack <= 0 and known is None:
        return 0.0
    slack = max(slack, 1e-20)
    for tolerance in (1e-4, 1e-9, FINEST):
        settle(task._replace(rewards=gains + slack * leaves), parts, margins, Care(tolerance, report=care.report))
        if gains_of(task._replace(rewards=gains), parts, margins, 1.0)[0].max() <= 0:
            return float(margins[START])
        slack *= 4
    return math.inf
