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
from rulewright.solver.sweeps import FINISHED, PAUSED, SLOW, Equations, Task, Work, measure, sweep, write_equations

NO_REWARDS = np.zeros(0)
FINEST = 8 * ROUNDING
_PATIENCE, _MOST_ROUNDS, _LARGEST_FACTORED, _EFFORT = 200, 60, 5_000, 200_000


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
            _solve_slow_part(task, parts, work, places, care)
    return work.policy


def _room(graph: Graph) -> Floats:
    if (columns := int(graph.columns.max())) == 1:
        return np.zeros(1)
    rows = np.diff(graph.first_choice) // graph.columns
    columns = int(graph.columns.max(where=rows > 1, initial=1))
    most_rows = int(rows.max(where=graph.columns > 1, initial=1))
    return np.zeros(room_for(most_rows, columns) + most_rows * columns)


def _solve_slow_part(task: Task, parts: Components, work: Work, places: Ints, care: Care) -> None:
    """Policy iteration, for a part in which play lingers: solve the present policy's equations, sweep, and repeat."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import bicgstab, splu

    graph, part = task.graph, int(work.cursor[0])
    members = parts.order[parts.bounds[part] : parts.bounds[part + 1]]
    alone = parts._replace(bounds=parts.bounds[: part + 2])
    places[members] = np.arange(len(members))
    edges = graph.first_edge[graph.first_choice[members + 1]] - graph.first_edge[graph.first_choice[members]]
    room = int(edges.sum()) + len(members)
    rows, columns, entries = np.empty(room, dtype=np.int32), np.empty(room, dtype=np.int32), np.empty(room)
    for round_ in range(_MOST_ROUNDS):
        gains = np.zeros(len(members))
        count = write_equations(task, work, members, places, Equations(rows, columns, entries, gains))
        matrix = csc_array((entries[:count], (rows[:count], columns[:count])), shape=(len(members), len(members)))
        if len(members) <= _LARGEST_FACTORED:
            change = splu(matrix).solve(gains)
        else:
            scale = np.abs(gains).max() or 1.0
            change = scale * bicgstab(matrix, gains / scale, rtol=1e-8, maxiter=2_000)[0]
        if np.isfinite(change).all():
            # Two sides who both switch at once can chase each other's tails, which shorter steps put an end to.
            work.values[members] += change * (0.5 if task.discount and round_ > 10 and round_ % 4 else 1.0)
        work.cursor[1] = _PATIENCE
        while (status := sweep(task, alone, work, care.tolerance, _PATIENCE + 4, _EFFORT)) == PAUSED:
            care.report(int(parts.bounds[part]), len(parts.order))
        if status == FINISHED:
            break
    places[members], work.cursor[:] = -1, (part + 1, 0)


def gains_of(task: Task, parts: Components, values: Floats, side: float = 0.0) -> tuple[Floats, Floats]:
    """For each choice, as `measure` gives them; 0 for one that is not allowed or not reached."""
    gains, leaves = np.zeros(len(task.allowed)), np.zeros(len(task.allowed))
    measure(task, parts, values, side, gains, leaves)
    return gains, leaves


def shortfall(task: Task, parts: Components, values: Floats, care: Care, known: Floats | None = None) -> float:
    """The most by which the start's true value can be above that in `values`, whatever those are.

    It finds a margin for each state such that, with rounding against it, no choice gains on `values` plus margins.
    No policy can then beat that sum, so long as play cannot go on for ever without cost.
    `known` has the margins of the states that have no choice.
    """
    gains, leaves = gains_of(task, parts, values, 1.0)
    margins = np.zeros(count_states(task.graph)) if known is None else known
    slack = float(np.max(np.divide(gains, leaves, out=np.zeros_like(gains), where=leaves > 0)))
    if slack <= 0 and known is None:
        return 0.0
    slack = max(slack, 1e-20)
    for tolerance in (1e-4, 1e-9, FINEST):
        settle(task._replace(rewards=gains + slack * leaves), parts, margins, Care(tolerance, report=care.report))
        if gains_of(task._replace(rewards=gains), parts, margins, 1.0)[0].max() <= 0:
            return float(margins[START])
        slack *= 4
    return math.inf
