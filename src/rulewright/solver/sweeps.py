"""The compiled part of finding values: sweeps over one strongly connected part after another.

Sums are taken over differences from a state's own value, so that rounding shrinks as values agree.
A choice's edges back to its own state are solved for at once. After each sweep a part's heads jump ahead by as much
as is sure to follow, which for a part with one head is Newton's method.
"""

from __future__ import annotations

from typing import NamedTuple

from rulewright.solver.components import Components
from rulewright.solver.graph import ROUNDING, Graph, Policy, shares
from rulewright.solver.kernels import Flags, Floats, Ints, kernel
from rulewright.solver.matrices import solve_table

FINISHED, PAUSED, SLOW = range(3)
_JUMPING_SWEEPS = 40
"""Against an opponent Newton's method may go round in circles, so after this many it is dropped."""
_WORST = -1e300


class Task(NamedTuple):
    """A state's value is the best, over its allowed choices, of the reward plus the value of where they lead.

    A state with no allowed choice keeps the value that it has.
    """

    graph: Graph
    allowed: Flags
    rewards: Floats
    """For each choice; or empty."""
    discount: float = 0.0
    """The chance, at each choice, that play stops there and is worth 0."""


class Work(NamedTuple):
    values: Floats
    policy: Policy
    leaks: Floats
    """In a sweep, the share of a state's value that does not rest on its part's heads."""
    room: Floats
    cursor: Ints
    """The part, and how many sweeps it has had."""
    floor: Floats
    """One number: the lowest value so far, which is where a head starts."""


def weigh(task: Task, values: Floats, state: int, choice: int) -> tuple[float, float]:
    """What a choice gains over the state's present value, and its chance of leaving the state."""
    graph, own = task.graph, values[state]
    gain = (task.rewards[choice] if len(task.rewards) else 0.0) - task.discount * own
    leaves = task.discount
    for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
        target, chance = graph.target[edge], graph.chance[edge]
        gain += chance * (values[target] - own)
        leaves += chance if target != state else 0.0
    return gain, leaves


def _leak(task: Task, work: Work, state: int, choice: int) -> float:
    graph, leak, leaves = task.graph, task.discount, task.discount
    for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
        if graph.target[edge] != state:
            leak += graph.chance[edge] * work.leaks[graph.target[edge]]
            leaves += graph.chance[edge]
    return leak / leaves if leaves > 0 else 0.0


def _update(task: Task, work: Work, state: int, tolerance: float, in_cycle: bool) -> None:
    graph = task.graph
    first, end, columns = graph.first_choice[state], graph.first_choice[state + 1], graph.columns[state]
    if 1 < columns < end - first:
        _update_table(task, work, state, tolerance)
        work.leaks[state] = 0.0 if in_cycle else 1.0
        return
    sign, best, picked = 1.0 if columns == 1 else -1.0, _WORST, -1
    for choice in range(first, end):
        if task.allowed[choice]:
            gain, leaves = weigh(task, work.values, state, choice)
            if leaves > 0 and sign * gain > best * leaves:
                best, picked = sign * gain / leaves, choice
    if picked >= 0:
        work.values[state] += sign * best
        work.policy.picked[state] = picked
    if in_cycle:
        work.leaks[state] = _leak(task, work, state, picked) if picked >= 0 else 1.0


def _update_table(task: Task, work: Work, state: int, tolerance: float) -> None:
    """The state's own value is in its table, so it is found by Newton's method, kept within a shrinking bracket."""
    graph, values = task.graph, work.values
    first, columns = graph.first_choice[state], graph.columns[state]
    cells, low, high = graph.first_choice[state + 1] - first, -1.0, 1.0
    for attempt in range(120):
        for cell in range(cells):
            work.room[cell], work.room[len(work.room) - 1 - cell] = weigh(task, values, state, first + cell)
        gain, leaves = solve_table(work.room, cells // columns, columns, work.policy.mixes, first), 0.0
        for cell in range(cells):
            of_row, of_column = shares(graph, work.policy, state, first + cell)
            leaves += of_row * of_column * work.room[len(work.room) - 1 - cell]
        if abs(gain) <= tolerance * leaves / 4 or high - low <= tolerance / 4:
            return
        low, high = (values[state], high) if gain > 0 else (low, values[state])
        guess = values[state] + gain / leaves
        values[state] = guess if low <= guess <= high and attempt < 30 else (low + high) / 2


def _sweep(task: Task, parts: Components, work: Work, part: int, tolerance: float, jumps: bool) -> bool:
    """Whether the part has settled."""
    start, end, values = parts.bounds[part], parts.bounds[part + 1], work.values
    for place in range(start, end):
        work.leaks[parts.order[place]] = 0.0
    change, largest, least, most = 0.0, 0.0, -_WORST, _WORST
    for place in range(start, end):
        state = parts.order[place]
        before = values[state]
        _update(task, work, state, tolerance, end - start > 1)
        if parts.heads[state]:
            rise, leak = values[state] - before, work.leaks[state]
            change, largest = max(change, abs(rise)), max(largest, abs(values[state]))
            total = rise / leak if leak > 1e-14 else 0.0
            least, most = min(least, total), max(most, total)
    settled = change <= tolerance * largest
    jump = 0.0 if settled or not jumps else least if least > 0 else min(most, 0.0)
    for place in range(start, end):
        state = parts.order[place]
        if parts.heads[state]:
            values[state] += jump * (1 - work.leaks[state])
        work.leaks[state] = 1.0
    return settled


@kernel
def sweep(task: Task, parts: Components, work: Work, tolerance: float, patience: int, effort: int) -> int:
    """Goes on from the cursor. It pauses after `effort` states, and gives up on a part after `patience` sweeps."""
    while work.cursor[0] < len(parts.bounds) - 1:
        part, sweeps = work.cursor[0], work.cursor[1]
        start, end = parts.bounds[part], parts.bounds[part + 1]
        if effort <= 0:
            return PAUSED
        if sweeps >= patience:
            return SLOW
        effort -= end - start
        if sweeps == 0 and end - start > 1 and task.discount == 0:
            for place in range(start, end):
                if parts.heads[parts.order[place]] and _has_choice(task, parts.order[place]):
                    work.values[parts.order[place]] = work.floor[0]
        if _sweep(task, parts, work, part, tolerance, task.discount == 0 or sweeps < _JUMPING_SWEEPS):
            work.floor[0] = min(work.floor[0], work.values[parts.order[end - 1]])
            work.cursor[0], work.cursor[1] = part + 1, 0
        else:
            work.cursor[1] = sweeps + 1
    return FINISHED


def _has_choice(task: Task, state: int) -> bool:
    for choice in range(task.graph.first_choice[state], task.graph.first_choice[state + 1]):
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
        for choice in range(graph.first_choice[state], graph.first_choice[state + 1]):
            of_row, of_column = shares(graph, work.policy, state, choice)
            if of_row * of_column > 0 and task.allowed[choice]:
                gain, leaves = weigh(task, work.values, state, choice)
                into.gains[row] += of_row * of_column * gain
                diagonal += of_row * of_column * leaves
                for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
                    if graph.target[edge] != state and places[graph.target[edge]] >= 0:
                        into.rows[count], into.columns[count] = row, places[graph.target[edge]]
                        into.entries[count] = -of_row * of_column * graph.chance[edge]
                        count += 1
        # A policy that goes round in circles would otherwise make the equations singular.
        into.rows[count], into.columns[count], into.entries[count] = row, row, diagonal * (1 + 1e-14) or 1.0
        count += 1
    return count


@kernel
def measure(task: Task, parts: Components, values: Floats, side: float, gains: Floats, leaves: Floats) -> None:
    """Each allowed choice's gain and chance of leaving. With `side` 1 or -1, the most or least that the gain can be."""
    graph = task.graph
    for state in parts.order:
        for choice in range(graph.first_choice[state], graph.first_choice[state + 1]):
            if task.allowed[choice]:
                gain, leaves[choice] = weigh(task, values, state, choice)
                size = abs(task.rewards[choice]) if len(task.rewards) else 0.0
                for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
                    size += graph.chance[edge] * abs(values[graph.target[edge]] - values[state])
                gains[choice] = gain + side * size * (graph.fuzz + 4 * ROUNDING)
