"""Packs a position into a few words, and numbers each distinct key.

A key lists the cells that differ from those of the first position, each as the distance from the last such cell and
the bits that differ. Numbers are written seven bits to a byte, and seven bytes to a word.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright.engine.game import Game
from rulewright.engine.layout import Span
from rulewright.engine.machine import peek, poke, shift_right_unsigned, wrapping_add, wrapping_multiply
from rulewright.solver.kernels import Ints, kernel

_ODD = 0x2545F4914F6CDD1D
_LOW_HALF = 2**32 - 1
Spans = tuple[Span, ...]


def longest_key(spans: Spans) -> int:
    return 2 + 2 * sum(span.most for span in spans)


def _write(key: Any, at: int, number: int) -> int:
    """`at` counts bytes, with eight to each word."""
    while True:
        rest = shift_right_unsigned(number, 7)
        byte = number & 127 | 128 * (rest != 0)
        key[at >> 3] = (key[at >> 3] if at & 7 else 0) | wrapping_multiply(byte, 1 << 8 * (at & 7))
        at += 2 if at & 7 == 6 else 1
        if rest == 0:
            return at
        number = rest


def _read(words: Ints, at: int, end: int) -> tuple[int, int]:
    """A number, or 0 past the end; and where the next begins."""
    number, scale = 0, 1
    while at < end:
        byte = words[at >> 3] >> 8 * (at & 7) & 255
        at += 2 if at & 7 == 6 else 1
        number, scale = number | wrapping_multiply(byte & 127, scale), wrapping_multiply(scale, 128)
        if byte < 128:
            break
    return number, at


def encode(game: Game[Any], spans: Spans, first: Ints, key: Any) -> int:
    """Returns the length in words. `first` holds the first position's cells, each span in full."""
    at = gap = base = 0
    for span in spans:
        for offset in range(span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))):
            difference = peek(game, span.start + offset) ^ first[base + offset]
            gap += 1
            if difference:
                at, gap = _write(key, _write(key, at, gap), difference), 0
        base += span.most
    return at + 7 >> 3


def decode(game: Game[Any], spans: Spans, first: Ints, words: Ints, start: int, end: int) -> None:
    gap, at = _read(words, 8 * start, 8 * end)
    base = 0
    for span in spans:
        offset, length = 0, span.fixed
        while offset < length:
            difference, gap = 0, gap - 1
            if gap == 0:
                difference, at = _read(words, at, 8 * end)
                gap, at = _read(words, at, 8 * end)
            poke(game, span.start + offset, first[base + offset] ^ difference)
            offset += 1
            if offset == span.fixed:
                length += span.stride * peek(game, span.start + offset - 1)
        base += span.most


class Index(NamedTuple):
    """Key number n is `words[starts[n]:starts[n + 1]]`."""

    slots: Ints
    """A power of two of them. Each is empty, or has 31 bits of a key's hash above its number plus 1."""
    starts: Ints
    words: Ints


def hash_of(key: Any, length: int) -> int:
    mixed = length
    for place in range(length):
        mixed = wrapping_multiply(wrapping_add(mixed ^ shift_right_unsigned(mixed, 29), key[place]), _ODD)
    return shift_right_unsigned(wrapping_multiply(mixed ^ shift_right_unsigned(mixed, 32), _ODD), 33)


def find(index: Index, key: Any, length: int, hashed: int) -> int:
    """The key's number; or if it is new, -1 less the slot where it belongs."""
    slot = hashed * len(index.slots) >> 31
    while index.slots[slot]:
        if index.slots[slot] >> 32 == hashed:
            number = (index.slots[slot] & _LOW_HALF) - 1
            start, place = index.starts[number], 0
            if index.starts[number + 1] - start == length:
                while place < length and index.words[start + place] == key[place]:
                    place += 1
                if place == length:
                    return number  # type: ignore[no-any-return]
        slot = slot + 1 & len(index.slots) - 1
    return -1 - slot


def number_of(index: Index, key: Ints, length: int, count: int) -> int:
    """A key that is not among the `count` so far is given the next number. There must be room."""
    hashed = hash_of(key, length)
    number = find(index, key, length, hashed)
    if number >= 0:
        return number
    start = index.starts[count]
    for place in range(length):
        index.words[start + place] = key[place]
    index.starts[count + 1], index.slots[-1 - number] = start + length, hashed << 32 | count + 1
    return count


def number_lately(index: Index, key: Ints, length: int, count: int, lately: Ints) -> int:
    """As `number_of`. One-word keys are kept with their numbers in `lately`, which is small enough to stay in cache."""
    if length != 1:
        return number_of(index, key, length, count)
    at = hash_of(key, 1) & len(lately) - 2
    if lately[at] != key[0]:
        lately[at], lately[at + 1] = key[0], number_of(index, key, 1, count)
    return lately[at + 1]  # type: ignore[no-any-return]


@kernel
def move_slots(old: Ints, new: Ints) -> None:
    for entry in old:
        if entry:
            slot = (entry >> 32) * len(new) >> 31
            while new[slot]:
                slot = slot + 1 & len(new) - 1
            new[slot] = entry
