"""The graph as it grows, block by block, within a limit on memory."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.engine.errors import InputError
from rulewright.engine.outcomes import Outcome
from rulewright.solver import expanding as x
from rulewright.solver.graph import REWARDS, ROUNDING, Graph, Patterns
from rulewright.solver.kernels import Ints, kernel
from rulewright.solver.keys import COUNT, WIDTH, KeySet, enlarge, has_room, new_keys, number_all, number_of, with_room

GIGABYTE = 10**9
USUAL_GIGABYTES = 8.0
_MOST_EDGES = 2**31 - 2**24
MERGED, CHOICES, EDGES, ROWS, COPIES, LAYERS, LAYER_END = range(7)
"""COPIES is 1 once it is known that solving may need a second graph: there are cycles, or choices made at once."""


def chosen_memory(gigabytes: float | None, usual: float = USUAL_GIGABYTES) -> float:
    """In bytes."""
    if gigabytes is None:
        import psutil

        return min(usual * GIGABYTE, psutil.virtual_memory().total / 2)
    if not 0 < gigabytes < math.inf:
        raise InputError(f"--memory is a number of gigabytes above 0, not {gigabytes}.")
    return gigabytes * GIGABYTE


class Store(NamedTuple):
    """States are numbered and expanded breadth first, so the graph is the same however the blocks were cut."""

    counts: Ints
    keys: KeySet
    endings: KeySet
    shapes: KeySet
    first_row: Ints
    """By shape."""
    patterns: Patterns
    first_choice: Ints
    first_edge: Ints
    pattern: Ints
    target: Ints
    """-1 less its number, for an ending."""


def _ints(size: int) -> Ints:
    return np.zeros(size, dtype=np.int32)


def new_patterns(seats: int, rows: int, entries: int) -> Patterns:
    columns = np.ones(rows, dtype=np.int32)
    return Patterns(columns, _ints(rows + 1), np.zeros(rows * (REWARDS + seats)), np.zeros(entries), _ints(entries))


def enlarge_patterns(patterns: Patterns, rows: int, entries: int) -> None:
    width = len(patterns.amounts) // len(patterns.columns)
    enlarge(patterns.columns, rows)
    patterns.first_entry.resize(len(patterns.columns) + 1, refcheck=False)
    patterns.amounts.resize(len(patterns.columns) * width, refcheck=False)
    enlarge(patterns.chance, entries)
    patterns.turns.resize(len(patterns.chance), refcheck=False)


def new_store(seats: int) -> Store:
    """With the start, the ending for play that never ends, and a first row for the states that have no choice."""
    room, counts = 1 << 12, np.zeros(LAYER_END + 1, dtype=np.int64)
    keys, endings = new_keys(1, room), new_keys(x.ENDING_CELLS + seats)
    number_of(KeySet(*(each.data for each in keys)), [-(2**63)], 0)
    number_of(KeySet(*(each.data for each in endings)), [int(Outcome.UNFINISHED), 0, 0, *[0] * seats], 0)
    counts[ROWS] = 1
    patterns = new_patterns(seats, 64, 256)
    return Store(counts, keys, endings, new_keys(2), _ints(64), patterns, *(_ints(room) for _ in range(4)))


def merge(block: x.Block, store: Store, numbers: Ints, most_bytes: int) -> int:
    """Adds the next block to the graph, and returns 1. Returns 0 if it needs room first, and -1 if it is too large."""
    counts, states, known = store.counts, block.counts[x.STATES], block.found.sizes[COUNT]
    entries = store.patterns.first_entry[counts[ROWS]] + block.patterns.first_entry[block.counts[x.ROWS]]
    if not (
        has_room(store.keys, known)
        and has_room(store.endings, block.endings.sizes[COUNT])
        and has_room(store.shapes, block.shapes.sizes[COUNT])
        and store.keys.sizes[WIDTH] == block.found.sizes[WIDTH]
        and store.shapes.sizes[COUNT] + block.shapes.sizes[COUNT] <= len(store.first_row)
        and counts[ROWS] + block.counts[x.ROWS] <= len(store.patterns.columns)
        and entries <= len(store.patterns.chance)
        and counts[MERGED] + states < len(store.pattern)
        and counts[EDGES] + block.counts[x.EDGES] <= len(store.target)
    ):
        return 0
    found_before = store.keys.sizes[COUNT]
    number_all(store.keys, block.found.words, known, numbers)
    for number in range(known):
        block.numbers[x.place_of(number)] = numbers[number]
    number_all(store.endings, block.endings.words, block.endings.sizes[COUNT], numbers)
    for number in range(block.endings.sizes[COUNT]):
        block.numbers[x.place_of(-1 - number)] = -1 - numbers[number]
    for shape in range(block.shapes.sizes[COUNT]):
        numbers[shape] = _first_row_of(block, store, shape)
    _append_states(block, store, numbers, found_before)
    return 1 if bytes_needed(store) <= most_bytes and counts[EDGES] < _MOST_EDGES else -1


def _first_row_of(block: x.Block, store: Store, shape: int) -> int:
    known, old, new = store.shapes.sizes[COUNT], block.patterns, store.patterns
    number, width = number_of(store.shapes, block.shapes.words, 2 * shape), len(old.amounts) // len(old.columns)
    if number == known:
        first, end, to = block.first_row[shape], block.first_row[shape + 1], store.counts[ROWS]
        store.first_row[number], store.counts[ROWS], new.columns[to] = to, to + end - first, old.columns[first]
        store.counts[COPIES] |= 1 < old.columns[first] < end - first
        shift = new.first_entry[to] - old.first_entry[first]
        for row in range(first, end):
            new.first_entry[to + row - first + 1] = old.first_entry[row + 1] + shift
        for place in range((end - first) * width):
            new.amounts[to * width + place] = old.amounts[first * width + place]
        for entry in range(old.first_entry[first], old.first_entry[end]):
            new.chance[entry + shift], new.turns[entry + shift] = old.chance[entry], old.turns[entry]
    return store.first_row[number]  # type: ignore[no-any-return]


def _append_states(block: x.Block, store: Store, first_rows: Ints, found: int) -> None:
    counts, first_entry, backwards = store.counts, block.patterns.first_entry, False
    choices, edge, shift = counts[CHOICES], counts[EDGES], counts[EDGES]
    for place in range(block.counts[x.STATES]):
        state, shape = counts[MERGED] + place, block.shape[place]
        if state >= counts[LAYER_END]:
            counts[LAYERS], counts[LAYER_END] = counts[LAYERS] + 1, found
        first, end = block.first_row[shape], block.first_row[shape + 1]
        for _ in range(first_entry[end] - first_entry[first]):
            target = store.target[edge] = block.numbers[x.place_of(block.target[edge - shift])]
            edge, found, backwards = edge + 1, max(found, target + 1), backwards | (0 <= target <= state)
        choices += end - first
        store.pattern[state], store.first_choice[state + 1], store.first_edge[state + 1] = (
            first_rows[shape],
            choices,
            edge,
        )
    counts[MERGED], counts[CHOICES], counts[EDGES] = counts[MERGED] + block.counts[x.STATES], choices, edge
    counts[COPIES] |= backwards


def bytes_needed(store: Store) -> int:
    """At the height of solving what has been found so far."""
    counts, states = store.counts, store.keys.sizes[COUNT] + store.endings.sizes[COUNT]
    entries = store.patterns.first_entry[counts[ROWS]]
    needed = states * (52 + 8 * store.keys.sizes[WIDTH]) + 5 * counts[CHOICES] + 5 * counts[EDGES]
    needed += 14 * entries + 100 * counts[ROWS]
    return needed + counts[COPIES] * (40 * states + 60 * counts[CHOICES] + 8 * counts[EDGES])  # type: ignore[no-any-return]


def with_room_for(store: Store, block: x.Block) -> Store:
    counts, shapes = store.counts.tolist(), int(block.shapes.sizes[COUNT])
    rows = int(block.counts[x.ROWS])
    entries = int(store.patterns.first_entry[counts[ROWS]] + block.patterns.first_entry[rows])
    enlarge_patterns(store.patterns, counts[ROWS] + rows, entries)
    enlarge(store.first_row, int(store.shapes.sizes[COUNT]) + shapes)
    enlarge(store.target, counts[EDGES] + int(block.counts[x.EDGES]))
    for array in (store.first_choice, store.first_edge, store.pattern):
        enlarge(array, counts[MERGED] + int(block.counts[x.STATES]) + 1)
    return store._replace(
        keys=with_room(store.keys, int(block.found.sizes[COUNT]), int(block.found.sizes[WIDTH])),
        endings=with_room(store.endings, int(block.endings.sizes[COUNT])),
        shapes=with_room(store.shapes, shapes),
    )


@kernel
def _place_endings(target: Ints, never: int) -> None:
    for edge in range(len(target)):
        target[edge] = target[edge] if target[edge] >= 0 else never - 1 - target[edge]


def finished_graph(store: Store, seats: int, roundings: int) -> Graph:
    """`roundings` is the most that went into the chance of any one pick or fall of the dice."""
    never, choices, edges, rows = store.counts[:COPIES].tolist()
    states, patterns = never + int(store.endings.sizes[COUNT]), store.patterns
    entries = int(patterns.first_entry[rows])
    for array, size in (
        (store.first_choice, states + 1), (store.first_edge, states + 1), (store.pattern, states),
        (store.target, edges), (store.keys.words, never * int(store.keys.sizes[WIDTH])),
        (patterns.columns, rows), (patterns.first_entry, rows + 1), (patterns.amounts, rows * (REWARDS + seats)),
        (patterns.chance, entries), (patterns.turns, entries),
    ):  # fmt: skip
        array.resize(size, refcheck=False)
    store.first_choice[never:], store.first_edge[never:], store.pattern[never:] = choices, edges, 0
    np.maximum(patterns.columns, 1, out=patterns.columns)
    _place_endings(store.target, never)
    fuzz = ROUNDING * float((seats + 1) * (roundings + 2) + 2 * np.diff(patterns.first_entry).max() + 4)
    return Graph(store.first_choice, store.first_edge, store.pattern, store.target, patterns, never, fuzz)
