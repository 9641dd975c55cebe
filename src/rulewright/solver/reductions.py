"""Makes a simpler game of a graph: by fixing a side's choices, or by merging states. States keep their numbers."""

from __future__ import annotations

import numpy as np

from rulewright.solver.components import components
from rulewright.solver.graph import (
    ROUNDING,
    Graph,
    Patterns,
    Policy,
    amounts,
    by_choice,
    choices,
    columns_of,
    count_states,
    entries,
    every_choice,
    largest_table,
    owners,
    rows,
    shares,
)
from rulewright.solver.kernels import Flags, Floats, Ints, kernel

NEITHER, ROWS, COLUMNS = -1, 0, 1


def _weight(graph: Graph, policy: Policy, free: int, state: int, choice: int) -> float:
    of_row, of_column = shares(graph, policy, state, choice)
    return of_column if free == ROWS else of_row if free == COLUMNS else of_row * of_column


@kernel
def _mark_used(graph: Graph, policy: Policy, free: int, used: Flags) -> None:
    for state in range(graph.never):
        for choice in choices(graph, state):
            used[choice] = _weight(graph, policy, free, state, choice) > 0


@kernel
def _weigh_choices(graph: Graph, policy: Policy, free: int, weights: Floats, slots: Ints, first_choice: Ints) -> None:
    for state in range(len(graph.pattern)):
        first, columns = graph.first_choice[state], columns_of(graph, state)
        slot = last = first_choice[state]
        for choice in choices(graph, state):
            weights[choice] = _weight(graph, policy, free, state, choice)
            place = (
                (choice - first) // columns if free == ROWS else (choice - first) % columns if free == COLUMNS else 0
            )
            slots[choice], last = slot + place, slot + place + 1
        first_choice[state + 1] = last


def following(graph: Graph, policy: Policy, free: int = NEITHER, *, everywhere: bool = False) -> tuple[Graph, Flags]:
    """The game that is left once the policy is followed, but by the `free` side; and the choices allowed in it.

    Unless asked for `everywhere`, the states that play then never reaches may have no choices.
    """
    used = np.zeros(graph.first_choice[-1], dtype=bool)
    _mark_used(graph, policy, free, used)
    if not policy.mixes.any() or largest_table(graph) == (0, 0):
        return graph, used
    weights, slots = np.empty(len(used)), np.empty(len(used), dtype=np.int32)
    first_choice = np.zeros_like(graph.first_choice)
    _weigh_choices(graph, policy, free, weights, slots, first_choice)
    if not everywhere:
        used &= by_choice(graph, components(graph, used, everywhere=False).label >= 0)
    kept = np.flatnonzero(used)
    kept = kept[np.argsort(slots[kept], kind="stable")]
    opens = np.flatnonzero(np.diff(slots[kept], prepend=-1))
    first_choice = np.searchsorted(slots[kept[opens]], first_choice)
    mixed = _rebuilt(graph, kept, weights[kept], opens, first_choice, np.arange(count_states(graph)))
    return mixed, every_choice(mixed)


def blended(graph: Graph, weights: Floats) -> Graph:
    """The Markov chain in which each choice is taken as often as its weight says."""
    kept = np.flatnonzero(weights)
    states = owners(graph)[kept]
    opens, numbers = np.flatnonzero(np.diff(states, prepend=-1)), np.arange(count_states(graph) + 1)
    return _rebuilt(graph, kept, weights[kept], opens, np.searchsorted(states[opens], numbers), numbers)


def merging(graph: Graph, leader: Ints, kept: Flags, stays: Ints) -> tuple[Graph, Ints]:
    """Each state's `kept` choices and incoming edges go to its `leader`. Those in `stays` may also choose never to end.

    Returns the graph, and where each of its choices came from, with -1 for staying.
    """
    origin = np.concatenate([np.flatnonzero(kept), np.full(len(stays), -1)])
    states = np.concatenate([leader[owners(graph)[kept]], stays])
    order = np.argsort(states, kind="stable")
    origin, first_choice = origin[order], np.searchsorted(states[order], np.arange(count_states(graph) + 1))
    return _rebuilt(graph, origin, np.ones(len(origin)), np.arange(len(origin)), first_choice, leader), origin


def _rebuilt(graph: Graph, kept: Ints, weights: Floats, opens: Ints, first_choice: Ints, renamed: Ints) -> Graph:
    """Each run of the `kept` choices from one of `opens` up to the next is blended into one choice."""
    row, staying = rows(graph)[kept], kept < 0
    starts = np.concatenate([[0], np.cumsum(np.where(staying, 1, np.diff(graph.patterns.first_entry)[row]))])
    # One more row, with no entries, is the pattern of the states that are left with no choice.
    first_entry = np.append(starts[opens], [starts[-1]] * 2).astype(np.int32)
    table = np.zeros((len(opens) + 1, amounts(graph).shape[1]))
    for place, amount in enumerate(amounts(graph).T):
        if amount.any():
            table[:-1, place] = np.add.reduceat(np.where(staying, 0.0, amount[row] * weights), opens)
    target, turns = np.empty(starts[-1], dtype=np.int32), np.zeros(starts[-1], dtype=np.int32)
    patterns = Patterns(np.ones(len(table), dtype=np.int32), first_entry, table.ravel(), np.empty(starts[-1]), turns)
    fuzz = graph.fuzz + 2 * ROUNDING * (float(np.diff(first_entry).max()) + 2) * (len(opens) < len(kept))
    first_choice = first_choice.astype(np.int32)
    made = Graph(first_choice, first_entry[first_choice], first_choice[:-1], target, patterns, graph.never, fuzz)
    _copy_edges(graph, owners(graph)[kept], kept.astype(np.int64), weights, renamed.astype(np.int32), made)
    return made


@kernel
def _copy_edges(graph: Graph, states: Ints, kept: Ints, weights: Floats, renamed: Ints, into: Graph) -> None:
    at = 0
    for place, choice in enumerate(kept):
        if choice < 0:
            into.target[at], into.patterns.chance[at] = graph.never, 1.0
            at += 1
            continue
        start, end, shift = entries(graph, states[place], choice)
        for entry in range(start, end):
            into.target[at], into.patterns.turns[at] = renamed[graph.target[entry + shift]], graph.patterns.turns[entry]
            into.patterns.chance[at] = graph.patterns.chance[entry] * weights[place]
            at += 1
