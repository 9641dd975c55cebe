"""The arrays that exploring fills, grown as they run out, within a limit on memory."""

from __future__ import annotations

import math

import numpy as np

from rulewright.engine.errors import InputError
from rulewright.solver.expanding import CHOICES, COUNTERS, CURRENT, EDGES, ROUNDINGS, STATES, Store
from rulewright.solver.graph import ENDINGS, ROUNDING, START, Graph
from rulewright.solver.kernels import Ints, kernel
from rulewright.solver.keys import Index, move_slots

GIGABYTE = 10**9
USUAL_GIGABYTES = 8.0
MOST_EDGES = 2**31 - 2**24
# Bytes at the height of a solve, when a second graph and the values are there too.
_PER_STATE, _PER_WORD, _PER_CHOICE, _PER_EDGE = 110, 10, 70, 26
_GROWTH = 1.25


def chosen_memory(gigabytes: float | None, usual: float = USUAL_GIGABYTES) -> float:
    """In bytes."""
    if gigabytes is None:
        import psutil

        return min(usual * GIGABYTE, psutil.virtual_memory().total / 2)
    if not 0 < gigabytes < math.inf:
        raise InputError(f"--memory is a number of gigabytes above 0, not {gigabytes}.")
    return gigabytes * GIGABYTE


def new_index(keys: int, words: int) -> Index:
    return Index(_empty_slots(keys), np.zeros(keys + 1, dtype=np.int64), np.zeros(words, dtype=np.int64))


def _empty_slots(keys: int) -> Ints:
    """Filled at once: untouched zeros would be faulted in twice, first to read and then to write."""
    return np.full(_slots_for(keys), 0, dtype=np.int64)


def _slots_for(keys: int) -> int:
    return 1 << (keys * 4 // 3).bit_length()


def new_store() -> Store:
    room, counts = 1 << 14, np.zeros(COUNTERS, dtype=np.int64)
    counts[STATES], counts[CURRENT] = ENDINGS, START
    waiting, first_choice, first_edge, target = (np.zeros(room, dtype=np.int32) for _ in range(4))
    rank, columns = np.arange(room, dtype=np.int32), np.ones(room, dtype=np.int32)
    index = new_index(room, room)
    return Store(
        counts, index, waiting, rank, first_choice, columns, first_edge, np.zeros(room), target, np.zeros(room)
    )


def bytes_needed(store: Store) -> float:
    """To solve what has been found so far."""
    counts, words = store.counts.tolist(), int(store.keys.starts[store.counts[STATES]])
    needed = counts[STATES] * _PER_STATE + words * _PER_WORD + counts[CHOICES] * _PER_CHOICE + counts[EDGES] * _PER_EDGE
    return float(needed) if counts[EDGES] < MOST_EDGES else math.inf


def grown(store: Store, longest_key: int, again: bool) -> Store:
    """Enlarges what is nearly full. `again` says that the last time was not enough for even one more state."""
    counts, index = store.counts, store.keys

    def grow(used: int, *arrays: np.ndarray) -> None:
        if again or used > 0.9 * len(arrays[0]):
            size = int(len(arrays[0]) * _GROWTH)
            for array in arrays:
                array.resize(size, refcheck=False)  # In place where the system can, with no copy.

    grow(counts[STATES], store.rank, store.waiting, store.first_choice, store.columns, index.starts)
    grow(index.starts[counts[STATES]] + longest_key, index.words)
    grow(counts[CHOICES], store.turns, store.first_edge)
    grow(counts[EDGES], store.target, store.chance)
    if _slots_for(len(store.rank)) == len(index.slots):
        return store
    slots = _empty_slots(len(store.rank))
    move_slots(index.slots, slots)
    return store._replace(keys=index._replace(slots=slots))


@kernel
def _renumber(target: Ints, rank: Ints) -> None:
    for edge in range(len(target)):
        target[edge] = rank[target[edge]]


def finished_graph(store: Store, seats: int) -> Graph:
    """With the states numbered as they were expanded, which keeps neighbours together in memory."""
    states, choices, edges = (int(store.counts[each]) for each in (STATES, CHOICES, EDGES))
    for array, size in (
        (store.first_choice, states + 1), (store.columns, states), (store.rank, states), (store.waiting, 0),
        (store.keys.starts, states + 1), (store.keys.words, int(store.keys.starts[states])),
        (store.first_edge, choices + 1), (store.turns, choices), (store.target, edges), (store.chance, edges),
    ):  # fmt: skip
        array.resize(size, refcheck=False)
    _renumber(store.target, store.rank)
    fuzz = ROUNDING * (seats + 2) * float(store.counts[ROUNDINGS] + 4)
    return Graph(store.first_choice, store.columns, store.first_edge, store.turns, store.target, store.chance, fuzz)
