"""Who plays with whom, and in which seats. A table is a set of entrants who play their games together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import comb

import numpy as np

Seating = tuple[int, ...]
"""For each seat, the place at the table, or side, of whoever takes it."""
Table = tuple[int, ...]

FEWEST_TABLES = 35
"""For each entrant, where there are too many for all to be played."""
_TILE = 24


@cache
def seatings(seats: int) -> tuple[Seating, ...]:
    """Game `index` has number `index % len`. They are a Williams design.

    In every `seats` games each side has each seat once. Over them all, each sits just after each other equally often.
    """
    first = [(seats - place // 2 if place % 2 == 0 else (place + 1) // 2) % seats for place in range(seats)]
    rows = [tuple((side + turn) % seats for side in first) for turn in range(seats)]
    return (*rows, *(row[::-1] for row in rows if seats % 2 and seats > 1))


def seating_of(seats: int, index: int) -> Seating:
    return seatings(seats)[index % len(seatings(seats))]


def plays_all(count: int, seats: int) -> bool:
    """Whether every possible table is played."""
    return count <= seats or comb(count - 1, seats - 1) <= max(FEWEST_TABLES, count - 1)


def _quota(count: int, seats: int) -> int:
    """Enough to meet each other entrant about twice."""
    return max(FEWEST_TABLES, -(-2 * (count - 1) // (seats - 1)))


def table_count(count: int, seats: int) -> int:
    """Where tables are drawn, a few more can be needed."""
    if plays_all(count, seats):
        return 1 if 0 < count < seats > 2 else comb(count, seats)
    return -(-count * _quota(count, seats) // seats)


def tables(count: int, seats: int, kept: Sequence[Table] = ()) -> list[Table]:
    """Of the entrants from 0 to `count`. With too few of them, the one table has empty places."""
    if seats == 2:
        return list(_pairs(count))
    if plays_all(count, seats):
        return list(combinations(range(count), min(count, seats))) if count else []
    return _drawn(count, seats, [table for table in kept if len(table) == seats])


def _pairs(count: int) -> Iterator[Table]:
    """A few entrants at a time, so that those with slow starts keep their processes, and with neighbours unlike."""
    tiles = [range(start, min(count, start + _TILE)) for start in range(0, count, _TILE)]
    for ones, others in combinations_with_replacement(tiles, 2):
        pairs = [(one, other) for one in ones for other in others if one < other]
        yield from sorted(pairs, key=lambda pair: (sum(pair) % _TILE, pair))


def _drawn(count: int, seats: int, kept: Sequence[Table]) -> list[Table]:
    """Adds tables until all have their quota: of those who have fewest, the ones who have met least."""
    found, met = dict.fromkeys(kept), np.zeros((count, count))
    for table in found:
        met[np.ix_(table, table)] += 1
    chance, repeats = np.random.RandomState(len(found)), 0
    while (played := met.diagonal()).min() < _quota(count, seats):
        members = [int((played + chance.random_sample(count)).argmin())]
        cost = 2.0 * seats * np.minimum(played, played.min() + 2) + chance.random_sample(count) * 2.0**repeats
        while len(members) < seats:
            cost += met[members[-1]]
            cost[members[-1]] = np.inf
            members.append(int(cost.argmin()))
        repeats = min(repeats + 1, 30) if (table := tuple(sorted(members))) in found else 0
        if not repeats:
            found[table] = None
            met[np.ix_(table, table)] += 1
    return list(found)
