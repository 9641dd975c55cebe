"""A hash set that numbers keys of a fixed count of words, in the order in which they first come."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rulewright.engine.machine import shift_right_unsigned, wrapping_add, wrapping_multiply
from rulewright.solver.kernels import Ints, kernel

COUNT, WIDTH = range(2)
_ODD = 0x2545F4914F6CDD1D
_TAG_BITS = 2**31 - 1
_AHEAD = 32
"""Slots that are touched before any is needed, so that the waits for memory overlap."""


class KeySet(NamedTuple):
    slots: Ints
    """A power of two of them. Each is empty, or has a key's number plus 1, and above that some bits of its hash."""
    words: Ints
    sizes: Ints
    """COUNT and WIDTH; and a sum that only keeps the touching of slots from being optimised away."""


def stirred(hashed: int, word: int) -> int:
    return wrapping_multiply(wrapping_add(hashed ^ shift_right_unsigned(hashed, 29), word), _ODD)


def hash_of(key: Any, at: int, width: int) -> int:
    hashed = 0
    for place in range(at, at + width):
        hashed = stirred(hashed, key[place])
    return wrapping_multiply(hashed ^ shift_right_unsigned(hashed, 32), _ODD)


def _first_slot(keys: KeySet, hashed: int) -> int:
    return hashed >> 32 & len(keys.slots) - 1


def find(keys: KeySet, key: Any, at: int, hashed: int) -> int:
    """The number of the key that starts at `at`; or if it is new, -1 less the slot where it belongs."""
    width, mask, slot = keys.sizes[WIDTH], len(keys.slots) - 1, _first_slot(keys, hashed)
    while keys.slots[slot]:
        if (keys.slots[slot] ^ hashed) & _TAG_BITS & ~mask == 0:
            number, place = (keys.slots[slot] & mask) - 1, 0
            while place < width and keys.words[number * width + place] == key[at + place]:
                place += 1
            if place == width:
                return number  # type: ignore[no-any-return]
        slot = slot + 1 & mask
    return -1 - slot


def number_of(keys: KeySet, key: Any, at: int) -> int:
    """A new key is given the next number. There must be room."""
    width = keys.sizes[WIDTH]
    hashed = hash_of(key, at, width)
    number = find(keys, key, at, hashed)
    if number >= 0:
        return number
    count = keys.sizes[COUNT]
    for place in range(width):
        keys.words[count * width + place] = key[at + place]
    keys.slots[-1 - number], keys.sizes[COUNT] = hashed & _TAG_BITS & ~(len(keys.slots) - 1) | count + 1, count + 1
    return count  # type: ignore[no-any-return]


def has_room(keys: KeySet, more: int) -> bool:
    count = keys.sizes[COUNT] + more
    return 8 * count <= 5 * len(keys.slots) and count * keys.sizes[WIDTH] <= len(keys.words)  # type: ignore[no-any-return]


def number_all(keys: KeySet, words: Ints, count: int, numbers: Ints) -> None:
    """Of the first `count` keys in `words`, which may be the set's own."""
    width = keys.sizes[WIDTH]
    for start in range(0, count, _AHEAD):
        end, touched = min(count, start + _AHEAD), 0
        for number in range(start, end):
            touched |= keys.slots[_first_slot(keys, hash_of(words, number * width, width))]
        keys.sizes[2] = touched
        for number in range(start, end):
            found = number_of(keys, words, number * width)
            if len(numbers):
                numbers[number] = found


def empty(keys: KeySet) -> None:
    """Takes time for its keys and not for its room. A run of full slots is cleared from the first of its keys on."""
    width = keys.sizes[WIDTH]
    if 16 * keys.sizes[COUNT] > len(keys.slots):
        for slot in range(len(keys.slots)):
            keys.slots[slot] = 0
    else:
        for number in range(keys.sizes[COUNT]):
            slot = _first_slot(keys, hash_of(keys.words, number * width, width))
            while keys.slots[slot]:
                keys.slots[slot], slot = 0, slot + 1 & len(keys.slots) - 1
    keys.sizes[COUNT] = 0


_number_all = kernel(number_all)
_NO_NUMBERS = np.zeros(0, dtype=np.int32)


def new_keys(width: int, room: int = 64) -> KeySet:
    return KeySet(_empty_slots(room), np.zeros(room * width, dtype=np.int64), np.array([0, width, 0], dtype=np.int64))


def _empty_slots(room: int) -> Ints:
    """Filled at once: untouched zeros would be faulted in twice, first to read and then to write."""
    return np.full(1 << (room * 8 // 5).bit_length(), 0, dtype=np.int32)


def rows_of(keys: KeySet) -> Ints:
    count, width = keys.sizes[:2]
    return keys.words[: count * width].reshape(count, width)


def distinct(rows: Ints) -> tuple[KeySet, Ints]:
    """A set of the rows of a table, and the number of each."""
    keys, numbers = new_keys(rows.shape[1], len(rows) + 1), np.zeros(len(rows), dtype=np.int32)
    _number_all(keys, np.ascontiguousarray(rows, dtype=np.int64).ravel(), len(rows), numbers)
    return keys, numbers


def enlarge(array: np.ndarray, size: int) -> None:
    """In place where the system can, with no copy. Large arrays grow by less, as the slack counts there."""
    if size > len(array):
        array.resize(max(size, min(2 * len(array), len(array) * 9 // 8 + (1 << 20))), refcheck=False)


def with_room(keys: KeySet, more: int, width: int = 0) -> KeySet:
    """The same keys with room for `more`, and padded with zeros if a greater `width` is given."""
    count, narrow = keys.sizes[:2].tolist()
    if width > narrow:
        keys = keys._replace(words=np.pad(rows_of(keys), ((0, 0), (0, width - narrow))).flatten())
        keys.sizes[WIDTH] = width
    enlarge(keys.words, (count + more) * max(width, narrow))
    if width > narrow or not has_room(keys, more):
        keys.slots.resize(0, refcheck=False)
        keys = keys._replace(slots=_empty_slots((count + more) * (3 if count < 1 << 20 else 1)))
        keys.sizes[COUNT] = 0
        _number_all(keys, keys.words, count, _NO_NUMBERS)
    return keys
