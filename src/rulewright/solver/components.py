"""What follows from a graph's shape alone: its cycles, what can be reached, and where play can stay for ever."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.graph import ENDINGS, Graph, count_states
from rulewright.solver.kernels import Flags, Floats, Ints, kernel

_DONE = 2**31 - 1
ON_PATH, HEAD = 1, 2


class Components(NamedTuple):
    """The strongly connected parts, each after all that it leads to."""

    order: Ints
    """Within a part, a state comes after all that it leads to, other than heads."""
    bounds: Ints
    part: Ints
    """Each state's, or -1 if it was not reached."""
    heads: Flags
    """Every cycle of two states or more passes through one of these."""


@kernel
def _search(graph: Graph, allowed: Flags, roots: int, found: Components, low: Ints, path: Ints, waiting: Ints) -> int:
    """Tarjan's search, with a stack of its own. A step of the path is a state, its number, a choice and an edge."""
    numbered = placed = parts = waits = 0
    for root in range(roots):
        state, depth = root if low[root] == 0 else -1, 0
        while state >= 0 or depth:
            if state >= 0:
                numbered += 1
                low[state], found.heads[state] = numbered, ON_PATH
                path[depth], path[depth + 1], path[depth + 2] = state, numbered, graph.first_choice[state]
                path[depth + 3] = graph.first_edge[graph.first_choice[state]]
                depth += 4
            state = _scan(graph, allowed, low, found.heads, path, depth - 4)
            if state >= 0:
                continue
            depth -= 4
            done, number = path[depth], path[depth + 1]
            found.heads[done] &= HEAD
            waiting[waits] = done
            waits += 1
            if low[done] == number:
                bottom = waits - 1
                while bottom and low[waiting[bottom - 1]] >= number:
                    bottom -= 1
                for place in range(bottom, waits):
                    found.order[placed], found.part[waiting[place]], low[waiting[place]] = waiting[place], parts, _DONE
                    placed += 1
                waits, parts = bottom, parts + 1
                found.bounds[parts] = placed
            else:
                low[path[depth - 4]] = min(low[path[depth - 4]], low[done])
    return parts


def _scan(graph: Graph, allowed: Flags, low: Ints, marks: Flags, path: Ints, step: int) -> int:
    """Goes on through a state's edges, and returns the first target that is new, or -1."""
    state, edge = path[step], path[step + 3]
    lowest = low[state]
    for choice in range(path[step + 2], graph.first_choice[state + 1]):
        end = graph.first_edge[choice + 1]
        while allowed[choice] and edge < end:
            target = graph.target[edge]
            edge += 1
            if low[target] == 0:
                low[state], path[step + 2], path[step + 3] = lowest, choice, edge
                return target  # type: ignore[no-any-return]
            if low[target] != _DONE and target != state:
                lowest = min(lowest, low[target])
                if marks[target] == ON_PATH:
                    marks[target] = ON_PATH | HEAD
        edge = end
    low[state] = lowest
    return -1


def components(graph: Graph, allowed: Flags, *, everywhere: bool = True) -> Components:
    """Through the `allowed` choices: of all states, or only of those that can be reached from the start."""
    states = count_states(graph)
    order, bounds, low, waiting = (np.zeros(states + 1, dtype=np.int32) for _ in range(4))
    found = Components(order, bounds, np.full(states, -1, dtype=np.int32), np.zeros(states, dtype=np.uint8))
    path = np.empty(4 * states, dtype=np.int32)
    parts = _search(graph, allowed, states if everywhere else ENDINGS, found, low, path, waiting)
    return found._replace(order=order[: bounds[parts]], bounds=bounds[: parts + 1].copy())


@kernel
def _prune(graph: Graph, parts: Components, inside: Flags, alive: Flags) -> int:
    """Drops the choices that may leave their part, or reach a state with none left. Returns how many it dropped."""
    dropped = 0
    for part in range(len(parts.bounds) - 1):
        start, end, again = parts.bounds[part], parts.bounds[part + 1], True
        for place in range(start, end):
            alive[parts.order[place]] = 1
        while again:
            again = False
            for place in range(start, end):
                state = parts.order[place]
                if alive[state]:
                    left = 0
                    for choice in range(graph.first_choice[state], graph.first_choice[state + 1]):
                        if inside[choice] and _may_leave(graph, parts, alive, choice, part):
                            inside[choice] = 0
                            dropped += 1
                        left |= inside[choice]
                    alive[state] = left
                    again = again or (left == 0 and parts.heads[state] != 0)
    return dropped


def _may_leave(graph: Graph, parts: Components, alive: Flags, choice: int, part: int) -> bool:
    for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
        if parts.part[graph.target[edge]] != part or not alive[graph.target[edge]]:
            return True
    return False


class Havens(NamedTuple):
    """The largest sets of states within which play can stay for ever and go anywhere: maximal end components."""

    members: Ints
    leader: Ints
    """For each state, one member of its haven, or itself."""
    inside: Flags
    """The choices that keep within their haven."""


def havens(graph: Graph, allowed: Flags, parts: Components) -> Havens | None:
    """`parts` may have been found with more choices than these."""
    inside, alive = allowed.copy(), np.zeros(count_states(graph), dtype=bool)
    _prune(graph, parts, inside, alive)
    if not alive.any():
        return None
    inside &= np.repeat(alive, np.diff(graph.first_choice))
    while _prune(graph, parts := components(graph, inside), inside, alive):
        pass
    return Havens(np.flatnonzero(alive), parts.order[parts.bounds[parts.part]], inside) if alive.any() else None


@kernel
def spread_highest(graph: Graph, allowed: Flags, parts: Components, values: Floats) -> None:
    """Raises each state's value to the highest among the states that it can reach."""
    for part in range(len(parts.bounds) - 1):
        highest = values[parts.order[parts.bounds[part]]]
        for place in range(parts.bounds[part], parts.bounds[part + 1]):
            state = parts.order[place]
            for choice in range(graph.first_choice[state], graph.first_choice[state + 1]):
                if allowed[choice]:
                    for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
                        highest = max(highest, values[graph.target[edge]])
        for place in range(parts.bounds[part], parts.bounds[part + 1]):
            values[parts.order[place]] = highest


@kernel
def lead_out(graph: Graph, found: Havens, picked: Ints) -> None:
    """Gives each member whose pick is -1 a choice within its haven that may bring it nearer to one with a pick."""
    changed, forwards = True, True
    while changed:
        changed, forwards = False, not forwards
        for place in range(len(found.members)):
            state = found.members[place if forwards else len(found.members) - 1 - place]
            for choice in range(graph.first_choice[state], graph.first_choice[state + 1]):
                if picked[state] < 0 and found.inside[choice]:
                    for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
                        if picked[graph.target[edge]] >= 0:
                            picked[state], changed = choice, True
