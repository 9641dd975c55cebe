"""Makes a simpler game of a graph: by fixing a side's choices, or by merging states. States keep their numbers."""

from __future__ import annotations

import numpy as np

from rulewright.solver.components import components
from rulewright.solver.graph import NEVER, ROUNDING, Graph, Policy, count_states, owners, shares
from rulewright.solver.kernels import Flags, Floats, Ints, kernel


@kernel
def _weigh_choices(graph: Graph, policy: Policy, free: int, weights: Floats, slots: Ints, first_choice: Ints) -> None:
    for state in range(len(graph.columns)):
        first, end, columns = graph.first_choice[state], graph.first_choice[state + 1], graph.columns[state]
        slot = last = first_choice[state]
        for choice in range(first, end):
            of_row, of_column = shares(graph, policy, state, choice)
            weights[choice] = of_column if free == 0 else of_row if free == 1 else of_row * of_column
            place = (choice - first) // columns if free == 0 else (choice - first) % columns if free == 1 else 0
            slots[choice], last = slot + place, slot + place + 1
        first_choice[state + 1] = last


def following(graph: Graph, policy: Policy, free: int = -1, *, everywhere: bool = False) -> Graph:
    """The game that is left once the policy is followed, but by the `free` side: 0 for rows or 1 for columns.

    Unless asked for `everywhere`, the states that play then never reaches have no choices.
    """
    weights, slots = np.empty(len(graph.turns)), np.empty(len(graph.turns), dtype=np.int32)
    first_choice = np.zeros_like(graph.first_choice)
    _weigh_choices(graph, policy, free, weights, slots, first_choice)
    used = weights > 0
    if not everywhere:
        reached = components(graph, used, everywhere=False).part >= 0
        used &= np.repeat(reached, np.diff(graph.first_choice))
    choices = np.flatnonzero(used)
    choices = choices[np.argsort(slots[choices], kind="stable")]
    opens = np.flatnonzero(np.diff(slots[choices], prepend=-1))
    first_choice = np.searchsorted(slots[choices[opens]], first_choice)
    return _rebuilt(graph, choices, weights[choices], opens, first_choice, np.arange(count_states(graph)))


def merging(graph: Graph, leader: Ints, kept: Flags, stays: Ints) -> tuple[Graph, Ints]:
    """Each state's `kept` choices and incoming edges go to its `leader`. Those in `stays` may also choose NEVER.

    Returns the graph, and where each of its choices came from, with -1 for staying.
    """
    origin = np.concatenate([np.flatnonzero(kept), np.full(len(stays), -1)])
    states = np.concatenate([leader[owners(graph)[kept]], stays])
    order = np.argsort(states, kind="stable")
    origin, first_choice = origin[order], np.searchsorted(states[order], np.arange(count_states(graph) + 1))
    return _rebuilt(graph, origin, np.ones(len(origin)), np.arange(len(origin)), first_choice, leader), origin


def _rebuilt(graph: Graph, choices: Ints, weights: Floats, opens: Ints, first_choice: Ints, renamed: Ints) -> Graph:
    """Each run of `choices` from one of `opens` up to the next is blended into one choice."""
    sizes = np.where(choices < 0, 1, graph.first_edge[choices + 1] - graph.first_edge[choices])
    starts = np.concatenate([[0], np.cumsum(sizes)])
    first_edge = np.append(starts[opens], starts[-1]).astype(np.int32)
    turns = np.add.reduceat(np.where(choices < 0, 0.0, graph.turns[choices]) * weights, opens)
    target, chance = np.empty(starts[-1], dtype=np.int32), np.empty(starts[-1])
    _copy_edges(graph, choices.astype(np.int64), weights, renamed.astype(np.int32), target, chance)
    fuzz = graph.fuzz + 2 * ROUNDING * (float(np.diff(first_edge).max()) + 2) * (len(opens) < len(choices))
    columns = np.ones_like(graph.columns)
    return Graph(first_choice.astype(np.int32), columns, first_edge, turns, target, chance, fuzz)


@kernel
def _copy_edges(graph: Graph, choices: Ints, weights: Floats, renamed: Ints, target: Ints, chance: Floats) -> None:
    at = 0
    for place, choice in enumerate(choices):
        if choice < 0:
            target[at], chance[at] = NEVER, 1.0
            at += 1
            continue
        for edge in range(graph.first_edge[choice], graph.first_edge[choice + 1]):
            target[at], chance[at] = renamed[graph.target[edge]], graph.chance[edge] * weights[place]
            at += 1
