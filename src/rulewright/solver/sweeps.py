"""The compiled part of value iteration: Gauss-Seidel sweeps over one strongly connected component after another.

Sums are taken over differences from a state's own value, so that rounding shrinks as values agree.
A choice's edges back to its own state are solved for at once. After each sweep a component's heads jump ahead by as
much as is sure to follow, which for a component with one head is Newton's method.
"""

from __future__ import annotations

from typing import NamedTuple

from rulewright.solver.components import Components
from rulewright.solver.graph import ROUNDING, Graph, Policy, choices, columns_of, edges, row_of, shares
from rulewright.solver.kernels import Flags, Floats, Ints, kernel
from rulewright.solver.matrix_games import solve_table

FINISHED, PAUSED, SLOW = range(3)
_JUMPING_SWEEPS = 40
"""Against an opponent Newton's method may go round in circles, so after this many it is dropped."""
WORST = -1e300


class Task(NamedTuple):
    """A state's value is the best, over its allowed choices, of the reward plus the value of where they lead.

    A state with no allowed choice keeps the value that it has.
    """

    graph: Graph
    allowed: Flags
    rewards: Floats
    """By row, as are `doubts`: how far a reward may be from the truth."""
    doubts: Floats
    column_sign: float = 1.0
    """-1 where the seat that picks columns wants little, and 1 where all choices serve one aim."""
    per_move: float = 0.0
    """A further reward each time that play leaves a state."""
    discount: float = 0.0
    """The chance, at each choice, that play stops there and is worth 0."""


class Work(NamedTuple):
    values: Floats
    policy: Policy
    returns: Floats
    """In a sweep, the share of a state's value that rests on its component's heads."""
    room: Floats
    cursor: Ints
    """The component, how many sweeps it has had, and the component at which to stop."""
    floor: Floats
    """One number: the lowest value so far, which is where a head starts."""


def weigh(task: Task, values: Floats, state: int, choice: int) -> tuple[float, float]:
    """What a choice gains over the state's present value, and its chance of leaving the state."""
    own = values[state]
    gain, leaves = task.rewards[row_of(task.graph, state, choice)] - task.discount * own, task.discount
    for target, chance in edges(task.graph, state, choice):
        gain += chance * (values[target] - own)
        leaves += chance if target != state else 0.0
    return gain + task.per_move * leaves, leaves


def _returns(task: Task, work: Work, state: int, choice: int) -> float:
    share, leaves = 0.0, task.discount
    for target, chance in edges(task.graph, state, choice):
        if target != state:
            share += chance * work.returns[target]
            leaves += chance
    return share / leaves if leaves > 0 else 1.0


def _update(task: Task, work: Work, state: int, tolerance: float, in_cycle: bool) -> None:
    graph, sign = task.graph, 1.0
    first, end = graph.first_choice[state], graph.first_choice[state + 1]
    if task.column_sign < 0 and columns_of(graph, state) > 1:
        sign = -1.0
        if columns_of(graph, state) < end - first:
            _update_table(task, work, state, tolerance)
            return
    best, picked = WORST, -1
    for choice in range(first, end):
        if task.allowed[choice]:
            gain, leaves = weigh(task, work.values, state, choice)
            if leaves > 0 and sign * gain > best * leaves:
                best, picked = sign * gain / leaves, choice
    if picked >= 0:
        work.values[state] += sign * best
        work.policy.picked[state] = picked
    if in_cycle:
        work.returns[state] = _returns(task, work, state, picked) if picked >= 0 else 0.0


def _update_table(task: Task, work: Work, state: int, tolerance: float) -> None:
    """The state's own value is in its table, so it is found by Newton's method, kept within a shrinking bracket."""
    graph, values = task.graph, work.values
    first, columns = graph.first_choice[state], columns_of(graph, state)
    cells, low, high = graph.first_choice[state + 1] - first, -WORST, WORST
    for attempt in range(120):
        for cell in range(cells):
            gain, leaves = weigh(task, values, state, first + cell)
            work.room[cell], work.room[len(work.room) - 1 - cell] = gain, leaves
            if attempt == 0:
                alone = values[state] + (gain / leaves if leaves > 0 else 0.0)
                low, high = min(low, alone), max(high, alone)
        gain, leaves = solve_table(work.room, cells // columns, columns, work.policy.mixes, first), 0.0
        for cell in range(cells):
            of_row, of_column = shares(graph, work.policy, state, first + cell)
            leaves += of_row * of_column * work.room[len(work.room) - 1 - cell]
        near = tolerance * max(1.0, abs(values[state])) / 4
        if abs(gain) <= near * leaves or (attempt > 0 and high - low <= near):
            return
        low, high = (max(low, values[state]), high) if gain > 0 else (low, min(high, values[state]))
        guess = values[state] + gain / leaves
        values[state] = guess if low <= guess <= high and attempt < 30 else (low + high) / 2


def _sweep(task: Task, found: Components, work: Work, start: int, end: int, tolerance: float, jumps: bool) -> bool:
    """Whether the component has settled."""
    values = work.values
    for place in range(start, end):
        work.returns[found.order[place]] = 1.0
    change, largest, least, most = 0.0, 0.0, -WORST, WORST
    for place in range(start, end):
        state = found.order[place]
        before = values[state]
        _update(task, work, state, tolerance, True)
        if found.heads[state]:
            rise, leak = values[state] - before, 1 - work.returns[state]
            change, largest = max(change, abs(rise)), max(largest, abs(values[state]))
            total = rise / leak if leak > 1e-12 else 0.0
            least, most = min(least, total), max(most, total)
    settled = change <= tolerance * largest
    jump = 0.0 if settled or not jumps else least if least > 0 else min(most, 0.0)
    for place in range(start, end):
        state = found.order[place]
        if found.heads[state]:
            values[state] += jump * work.returns[state]
        work.returns[state] = 0.0
    return settled


@kernel
def sweep(task: Task, found: Components, work: Work, tolerance: float, patience: int, effort: int) -> int:
    """Goes on from the cursor. It pauses after `effort` states, and gives up on a component after `patience` sweeps."""
    while work.cursor[0] < work.cursor[2]:
        number, sweeps = work.cursor[0], work.cursor[1]
        start, end = found.bounds[number], found.bounds[number + 1]
        if effort <= 0:
            return PAUSED
        if sweeps >= patience:
            return SLOW
        effort -= end - start
        if end - start == 1:
            _update(task, work, found.order[start], tolerance, False)
        else:
            if sweeps == 0 and task.discount == 0:
                for place in range(start, end):
                    if found.heads[found.order[place]] and _has_choice(task, found.order[place]):
                        work.values[found.order[place]] = work.floor[0]
            if not _sweep(task, found, work, start, end, tolerance, task.discount == 0 or sweeps < _JUMPING_SWEEPS):
                work.cursor[1] = sweeps + 1
                continue
        work.floor[0] = min(work.floor[0], work.values[found.order[end - 1]])
        work.cursor[0], work.cursor[1] = number + 1, 0
    return FINISHED


def _has_choice(task: Task, state: int) -> bool:
    for choice in choices(task.graph, state):
        if task.allowed[choice]:
            return True
    return False


class Equations(NamedTuple):
    """A sparse matrix by coordinates, and the right-hand side."""

    rows: Ints
    columns: Ints
    entries: Floats
    gains: Floats


@kernel
def write_equations(task: Task, work: Work, members: Ints, places: Ints, into: Equations) -> int:
    """For how much the members' values must change to be those of the present policy. Returns how many entries."""
    graph, count = task.graph, 0
    for row, state in enumerate(members):
        diagonal = 0.0
        for choice in choices(graph, state):
            share = 1.0 if choice == work.policy.picked[state] else 0.0
            if task.column_sign < 0:
                of_row, of_column = shares(graph, work.policy, state, choice)
                share = of_row * of_column
            if share > 0 and task.allowed[choice]:
                gain, leaves = weigh(task, work.values, state, choice)
                into.gains[row] += share * gain
                diagonal += share * leaves
                for target, chance in edges(graph, state, choice):
                    if target != state and places[target] >= 0:
                        into.rows[count], into.columns[count], into.entries[count] = (
                            row,
                            places[target],
                            -share * chance,
                        )
                        count += 1
        # A policy that goes round in circles would otherwise make the equations singular.
        into.rows[count], into.columns[count], into.entries[count] = row, row, diagonal * (1 + 1e-14) or 1.0
        count += 1
    return count


def bounds_on_gain(task: Task, values: Floats, state: int, choice: int) -> tuple[float, float, float]:
    """The least and the most that a choice can gain, with rounding against it; and its chance of leaving."""
    graph, own, row = task.graph, values[state], row_of(task.graph, state, choice)
    gain, size, leaves = task.rewards[row], abs(task.rewards[row]), 0.0
    for target, chance in edges(graph, state, choice):
        step = chance * (values[target] - own)
        gain, size, leaves = gain + step, size + abs(step), leaves + (chance if target != state else 0.0)
    gain += task.per_move * leaves
    doubt = (size + task.per_move * leaves) * (graph.fuzz + 4 * ROUNDING) + task.doubts[row]
    return gain - doubt, gain + doubt, leaves
