"""Checks how far values can be from the truth, however they were found, with rounding counted against them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rulewright.solver.components import Components
from rulewright.solver.graph import START, choices, count_states
from rulewright.solver.kernels import Flags, Floats, Ints, kernel
from rulewright.solver.sweeps import Task, bounds_on_gain
from rulewright.solver.values import FINEST, Care, allowing_for_dropped, settle, task_for

_SHARE = 100_000


def over_states(found: Components, care: Care, work: Callable[[Ints], float]) -> float:
    """The largest result of `work`, for shares of the states that were found."""
    states = found.order
    if len(states) == len(found.label):  # All of them, which are quicker in the order in which they lie.
        return max(
            care.threads.map(
                lambda at: work(np.arange(at, min(at + _SHARE, len(states)), dtype=np.int32)),
                range(0, len(states), _SHARE),
            )
        )
    return max(care.threads.map(lambda at: work(states[at : at + _SHARE]), range(0, len(states), _SHARE)))


@kernel
def _largest_gain(task: Task, values: Floats, states: Ints, either_way: int) -> float:
    largest = 0.0
    for state in states:
        for choice in choices(task.graph, state):
            if task.allowed[choice]:
                least, most, leaves = bounds_on_gain(task, values, state, choice)
                gain = max(most, -least) if either_way else most
                if leaves > 0 and gain > largest * leaves:
                    largest = gain / leaves
    return largest


def residual(task: Task, found: Components, values: Floats, care: Care, *, either_way: bool = False) -> float:
    """The most that any choice gains on its state's value each time that it leaves the state; or gains or loses."""
    task = allowing_for_dropped(task, values)
    return over_states(found, care, lambda states: _largest_gain(task, values, states, int(either_way)))


@kernel
def _mark_close(task: Task, values: Floats, states: Ints, within: float, close: Flags) -> float:
    for state in states:
        for choice in choices(task.graph, state):
            if task.allowed[choice]:
                _, most, leaves = bounds_on_gain(task, values, state, choice)
                close[choice] = leaves > 0 and most >= -within * leaves
    return 0.0


@kernel
def _largest_with_margins(task: Task, values: Floats, plain: Task, margins: Floats, states: Ints) -> float:
    largest = 0.0
    for state in states:
        for choice in choices(task.graph, state):
            if task.allowed[choice]:
                _, most, leaves = bounds_on_gain(task, values, state, choice)
                if leaves > 0:
                    largest = max(largest, most + bounds_on_gain(plain, margins, state, choice)[1])
    return largest


def shortfall(task: Task, found: Components, values: Floats, care: Care, known: Floats | None = None) -> float:
    """The most by which the start's true value can be above that in `values`, whatever those are.

    It finds a margin for each state such that no choice gains on `values` plus margins. No policy can then beat that
    sum, so long as play cannot go on for ever without cost. Margins need cover only the choices that are close to the
    best, and the check of all choices shows whether they do. `known` has the margins of the states with no choice.
    """
    slack = residual(task, found, values, care)
    if slack <= 0 and known is None:
        return 0.0
    task, slack = allowing_for_dropped(task, values), max(slack, 1e-20)
    margins = np.zeros(count_states(task.graph)) if known is None else known
    plain, within = task_for(task.graph, np.zeros_like(task.allowed)), 100 * slack
    for tolerance in (1e-4, 1e-6, 1e-9, FINEST, FINEST):
        over_states(found, care, lambda states: _mark_close(task, values, states, within, plain.allowed))  # noqa: B023
        settle(plain._replace(per_move=2 * slack), found, margins, replace(care, tolerance=tolerance))
        if over_states(found, care, lambda states: _largest_with_margins(task, values, plain, margins, states)) <= 0:
            return float(margins[START])
        within, slack = max(within, 4 * float(margins.max())), max(2 * slack, FINEST * float(margins.max()))
    return math.inf


def longest(task: Task, found: Components, care: Care) -> tuple[float, float]:
    """Upper bounds on the mean total, from the start and from any state, of a task whose every move earns at least 1.

    If no move is out by more than r, the total is out by no more than r times itself.
    """
    totals = np.zeros(count_states(task.graph))
    for tolerance in (1e-7, FINEST):
        settle(task, found, totals, replace(care, tolerance=tolerance))
        if (out_by := residual(task, found, totals, care)) < 0.5:
            return 1.001 * float(totals[START]) / (1 - out_by), 1.001 * float(totals.max()) / (1 - out_by)
    return math.inf, math.inf
