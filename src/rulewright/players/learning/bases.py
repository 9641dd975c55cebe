"""How the rows of a network's tables are made from its weights.

Compiled code only looks rows up. Each row is a fixed sum of weights, some shared with other rows, so that what is
learnt about a score of 41 tells on 42. A weight is known by a key made from names, and never by its place, so a
player survives new fields, new content and another order.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

EXACT, EXACT_NEGATIVES, OCTAVES = 128, 16, 24
NEGATIVES_AT = EXACT
LARGE_AT = NEGATIVES_AT + EXACT_NEGATIVES + OCTAVES
BITS_AT = LARGE_AT + OCTAVES
NUMBER_ROWS = BITS_AT + 64
"""A number has a row for each small value and each octave beyond. A large one, which may be a mask, adds its bits."""
_BIT_SHARE = 0.3


class Basis(NamedTuple):
    matrix: sparse.csr_array[np.float32]
    """Rows by weights."""
    keys: NDArray[np.uint64]
    common: int = 0
    """The last so many weights belong to the input's family, and not to it alone."""


def key_of(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=8).digest(), "little")


def number_row(value: int) -> int:
    """It compiles."""
    if value >= EXACT:
        return LARGE_AT + min(OCTAVES - 1, (value // EXACT).bit_length() - 1)
    if value >= 0:
        return value
    depth = -(value + 1)
    return NEGATIVES_AT + (depth if depth < EXACT_NEGATIVES else EXACT_NEGATIVES + min(OCTAVES - 1, depth.bit_length()))


def of_terms(rows: Iterable[Mapping[str, float]]) -> Basis:
    """From each row's weights, by name, and their shares."""
    places: dict[str, int] = {}
    shares, columns, ends = list[float](), list[int](), [0]
    for row in rows:
        shares += row.values()
        columns += (places.setdefault(name, len(places)) for name in row)
        ends.append(len(shares))
    parts = np.array(shares, np.float32), np.array(columns, np.int32), np.array(ends, np.int32)
    keys = np.array([key_of(name) for name in places], np.uint64)
    return Basis(sparse.csr_array(parts, shape=(len(ends) - 1, len(places))), keys)


def _number_terms(row: int) -> dict[str, float]:
    if row >= BITS_AT:
        return {f"bit {row - BITS_AT}": _BIT_SHARE}
    if row >= LARGE_AT:
        return {f"row {row}": 0.5, "size": 2.0 + (row - LARGE_AT), f"near {EXACT} by 16": 1.0}
    if row >= NEGATIVES_AT:
        return {f"row {row}": 0.5, "negative": 1.0, "size": -(row - NEGATIVES_AT + 1) / 64}
    terms = {f"row {row}": 0.5, "size": row / 64}
    for step in (4, 16):
        below, share = row - row % step, row % step / step
        terms |= {f"near {below} by {step}": 1 - share, f"near {below + step} by {step}": share}
    terms |= {f"bit {bit}": _BIT_SHARE for bit in range(row.bit_length()) if row >> bit & 1}
    return {name: share for name, share in terms.items() if share}


def _relative(rows: Sequence[dict[str, float]], usual: int | None, first_unchanged: int) -> Basis:
    """The usual value is never looked up, so the others' rows hold their difference from it."""
    origin = rows[usual] if usual is not None else {}
    moved = [
        {name: share for name in row | origin if (share := row.get(name, 0) - origin.get(name, 0))}
        for row in rows[:first_unchanged]
    ]
    return of_terms([*moved, *rows[first_unchanged:]])


@cache
def for_numbers(usual: int | None) -> Basis:
    rows = [_number_terms(row) for row in range(NUMBER_ROWS)]
    return _relative(rows, None if usual is None else number_row(usual), BITS_AT)


@cache
def for_members(names: tuple[str, ...]) -> Basis:
    return of_terms({name: 1.0} for name in names)


@cache
def for_patterns(marks: int) -> Basis:
    """Each way to fill four squares has a weight for this place, and one for the same shape anywhere."""
    own = for_members(tuple(map(str, range(marks**4))))
    return Basis(sparse.hstack([0.3 * own.matrix, 0.1 * own.matrix], "csr"), np.tile(own.keys, 2), marks**4)


def joined(named: Sequence[tuple[str, str, Basis]]) -> Basis:
    """One after another, from each one's name and family."""
    keys: list[NDArray[np.uint64]] = []
    for name, family, basis in named:
        own, common = np.split(basis.keys, [len(basis.keys) - basis.common])
        keys += own ^ np.uint64(key_of(f"{name}:")), common ^ np.uint64(key_of(f"{family}:"))
    apart: Any = sparse.block_diag([basis.matrix for _, _, basis in named], format="csr")
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    parts = apart.data, columns[apart.indices], apart.indptr
    return Basis(sparse.csr_array(parts, shape=(apart.shape[0], len(distinct))), distinct)
