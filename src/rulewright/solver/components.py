"""A graph's strongly connected components, in an order in which their values can be found, many at a time."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.solver.graph import START, Graph, choices, count_states, edges, entries
from rulewright.solver.kernels import Flags, Floats, Ints, kernel

ON_PATH, HEAD = 1, 2
_STATE, _NUMBER, _CHOICE, _EDGE, _LEVEL, _FRAME = range(6)
_WORTH_LEVELS = 100_000
"""Fewer states than this are not worth sharing among cores."""


class Components(NamedTuple):
    """Each comes after all that it leads to."""

    order: Ints
    """Within a component, a state comes after all that it leads to, other than heads."""
    bounds: Ints
    label: Ints
    """For each state, one member of its component, or -1 if it was not reached."""
    heads: Flags
    """Every cycle of two states or more passes through one of these."""
    levels: Ints
    """The bounds of runs of components of which none leads to another; or empty, where that was not looked for."""


def components(graph: Graph, allowed: Flags, *, everywhere: bool = True) -> Components:
    """Through the `allowed` choices: of all states, or only of those that can be reached from the start."""
    states = count_states(graph)
    heads, levels = np.zeros(states, dtype=np.uint8), np.zeros(states + 1, dtype=np.int32)
    if (everywhere or allowed.all()) and (count := _forward_levels(graph, levels)):
        numbers = np.arange(states + 1, dtype=np.int32)
        return Components(numbers[states - 1 :: -1].copy(), numbers, numbers[:-1], heads, levels[:count].copy())
    order, bounds, low, waiting = (np.zeros(states + 1, dtype=np.int32) for _ in range(4))
    found = Components(order, bounds, np.full(states, -1, dtype=np.int32), heads, levels)
    path = np.empty(_FRAME * states, dtype=np.int32)
    count = _search(graph, allowed, states if everywhere else START + 1, found, low, path, waiting)
    del low, path, waiting
    found = found._replace(order=order[: bounds[count]], bounds=bounds[: count + 1], levels=levels[:0])
    return found if len(found.order) < _WORTH_LEVELS else _by_level(found, levels[:count])


def most_moves(graph: Graph) -> float:
    """A quick bound on the length of play, which is finite only if every edge leads to a later state."""
    return _forward_levels(graph, np.zeros(count_states(graph) + 1, dtype=np.int32)) or math.inf


@kernel
def _forward_levels(graph: Graph, levels: Ints) -> int:
    """Where every edge leads to a later state, no search is needed. Returns how many bounds, or 0 if it is not so."""
    states, count = len(graph.pattern), 1
    settled = states
    for state in range(states - 1, -1, -1):
        nearest = states
        for edge in range(graph.first_edge[state], graph.first_edge[state + 1]):
            nearest = min(nearest, graph.target[edge])
        if nearest <= state:
            return 0
        if nearest < settled:
            settled, levels[count] = state + 1, states - 1 - state
            count += 1
    levels[count] = states
    return count + 1


@kernel
def _search(graph: Graph, allowed: Flags, roots: int, found: Components, low: Ints, path: Ints, waiting: Ints) -> int:
    """Tarjan's search, with a stack of its own. Once a state has its component, `low` is -1 less that one's level."""
    numbered = placed = count = waits = 0
    found.levels[0] = 0
    for root in range(roots):
        state, top = root if low[root] == 0 else -1, -_FRAME
        while state >= 0 or top >= 0:
            if state >= 0:
                numbered, top = numbered + 1, top + _FRAME
                low[state], found.heads[state] = numbered, ON_PATH
                path[top + _STATE], path[top + _NUMBER], path[top + _LEVEL] = state, numbered, 0
                path[top + _CHOICE], path[top + _EDGE] = graph.first_choice[state], graph.first_edge[state]
            state = _scan(graph, allowed, low, found.heads, path, top)
            if state >= 0:
                continue
            done, number, level = path[top + _STATE], path[top + _NUMBER], path[top + _LEVEL]
            found.heads[done] &= HEAD
            waiting[waits] = done
            waits, top = waits + 1, top - _FRAME
            if low[done] == number:
                bottom = waits - 1
                while bottom and low[waiting[bottom - 1]] >= number:
                    bottom -= 1
                for place in range(bottom, waits):
                    member = waiting[place]
                    found.order[placed], found.label[member], low[member] = member, done, -1 - level
                    placed += 1
                found.levels[count], found.bounds[count + 1] = level, placed
                waits, count, level = bottom, count + 1, level + 1
            else:
                low[path[top + _STATE]] = min(low[path[top + _STATE]], low[done])
            if top >= 0:
                path[top + _LEVEL] = max(path[top + _LEVEL], level)
    return count


def _scan(graph: Graph, allowed: Flags, low: Ints, marks: Flags, path: Ints, top: int) -> int:
    """Goes on through a state's edges, and returns the first target that is new, or -1."""
    state, edge, level = path[top + _STATE], path[top + _EDGE], path[top + _LEVEL]
    lowest = low[state]
    for choice in range(path[top + _CHOICE], graph.first_choice[state + 1]):
        _, last, shift = entries(graph, state, choice)
        while allowed[choice] and edge < last + shift:
            target = graph.target[edge]
            edge += 1
            if low[target] == 0:
                low[state], path[top + _CHOICE], path[top + _EDGE], path[top + _LEVEL] = lowest, choice, edge, level
                return target  # type: ignore[no-any-return]
            if low[target] < 0:
                level = max(level, -low[target])
            elif target != state:
                lowest = min(lowest, low[target])
                if marks[target] == ON_PATH:
                    marks[target] = ON_PATH | HEAD
        edge = last + shift
    low[state], path[top + _LEVEL] = lowest, level
    return -1


def _by_level(found: Components, level: Ints) -> Components:
    """`level` is the length of the longest path of components from each."""
    levels = np.concatenate([[0], np.cumsum(np.bincount(level))]).astype(np.int32)
    ranked = np.argsort(level, kind="stable").astype(np.int32)
    ordered = found._replace(order=np.empty_like(found.order), bounds=np.zeros_like(found.bounds), levels=levels)
    _reorder(found, ranked, ordered)
    return ordered


@kernel
def _reorder(found: Components, ranked: Ints, into: Components) -> None:
    placed = 0
    for number, old in enumerate(ranked):
        for place in range(found.bounds[old], found.bounds[old + 1]):
            into.order[placed] = found.order[place]
            placed += 1
        into.bounds[number + 1] = placed


@kernel
def spread_highest(graph: Graph, allowed: Flags, found: Components, values: Floats) -> None:
    """Raises each state's value to the highest among the states that it can reach."""
    for number in range(len(found.bounds) - 1):
        highest = values[found.order[found.bounds[number]]]
        for place in range(found.bounds[number], found.bounds[number + 1]):
            state = found.order[place]
            highest = max(highest, values[state])
            for choice in choices(graph, state):
                if allowed[choice]:
                    for target, _ in edges(graph, state, choice):
                        highest = max(highest, values[target])
        for place in range(found.bounds[number], found.bounds[number + 1]):
            values[found.order[place]] = highest


@kernel
def _mark_endings(graph: Graph, allowed: Flags, order: Ints, reached: Flags) -> None:
    for state in order:
        for choice in choices(graph, state):
            if allowed[choice]:
                for target, _ in edges(graph, state, choice):
                    if target >= graph.never:
                        reached[target - graph.never] = 1


def endings_reached(graph: Graph, allowed: Flags, found: Components) -> Flags:
    """For each ending, whether an allowed choice of a state among those found leads there."""
    reached = np.zeros(count_states(graph) - graph.never, dtype=bool)
    _mark_endings(graph, allowed, found.order, reached)
    return reached
