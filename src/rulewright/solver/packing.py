"""Packs a state into as few bits as its cells really use.

Each bit of a cell that has ever differed from the first position is given the next free bit of the key. So a field
that never changes takes no room, nothing need be declared, and earlier keys stay valid as more bits are given out.
A state is packed and unpacked by flipping the bits in which it differs from the one before.
"""

from __future__ import annotations

import threading
from typing import Any, NamedTuple

import numpy as np

from rulewright.engine.game import Game
from rulewright.engine.layout import Span
from rulewright.engine.machine import lowest_bit, peek, poke, shift_right_unsigned, wrapping_add, wrapping_multiply
from rulewright.solver.kernels import Ints

Spans = tuple[Span, ...]
_WORD = 63
"""The sign bit is left alone."""


class Packing(NamedTuple):
    """A slot is the place of a cell in the spans, each counted in full."""

    cells: Ints
    """By slot, a state from which others are told by their differences."""
    places: Ints
    """For each bit of each slot, 1 more than its place in the key, or 0."""
    wanted: Ints
    """By slot, the bits that `pack` found no place for."""


class Unpacking(NamedTuple):
    bits: Ints
    """For each place in the key, 64 times the slot plus the bit."""
    addresses: Ints
    """By slot."""
    key: Ints
    """That of the packing's `cells`."""


def _zigzag(cell: int) -> int:
    """Small negative numbers then need few bits too."""
    return wrapping_multiply(cell, 2) ^ cell >> 63


def pack(game: Game[Any], spans: Spans, packing: Packing, key: Any, width: int) -> bool:
    """Turns `key` from that of the packing's cells into the game's. False if it lacks a place for some bit."""
    base, complete = 0, True
    for span in spans:
        used = had = span.fixed
        if span.stride:
            used += span.stride * peek(game, span.start + span.fixed - 1)
            had += span.stride * packing.cells[base + span.fixed - 1]
        for offset in range(max(used, had)):
            cell, old = peek(game, span.start + offset) if offset < used else 0, packing.cells[base + offset]
            if cell != old and not _flip(packing, base + offset, _zigzag(cell) ^ _zigzag(old), key, width):
                complete = False
        base += span.most
    return complete


def _flip(packing: Packing, slot: int, bits: int, key: Any, width: int) -> bool:
    left = bits
    while left:
        place = packing.places[64 * slot + lowest_bit(left)] - 1
        if place < 0 or place >> 6 >= width:
            if len(packing.wanted):
                packing.wanted[slot] = bits
            return False
        key[place >> 6] ^= 1 << (place & 63)
        left &= wrapping_add(left, -1)
    return True


def unpack(game: Game[Any], packing: Packing, unpacking: Unpacking, words: Ints, at: int, width: int) -> None:
    """Makes the game, which must be as the packing's cells are, the state whose key starts at `at`."""
    for word in range(width):
        left = words[at + word] & 2**63 - 1 ^ unpacking.key[word]
        unpacking.key[word] ^= left
        while left:
            slot, bit = divmod(unpacking.bits[64 * word + lowest_bit(left)], 64)
            coded = _zigzag(packing.cells[slot]) ^ (1 << bit if bit < 63 else -(2**63))
            packing.cells[slot] = shift_right_unsigned(coded, 1) ^ -(coded & 1)
            poke(game, unpacking.addresses[slot], packing.cells[slot])
            left &= left - 1


class KeyLayout:
    """Gives out the bits. Threads share it, and may read its arrays while it does so."""

    def __init__(self, spans: Spans, memory: memoryview) -> None:
        """`memory` holds the first position, with zeros in the room that its Lists do not use."""
        self.spans = spans
        self.addresses = np.concatenate([np.arange(span.start, span.start + span.most) for span in spans])
        self.first = np.asarray(memory)[self.addresses]
        self.places = np.zeros(64 * len(self.first), dtype=np.int32)
        self.most_words = len(self.places) // _WORD + 1
        self.bits = np.zeros(64 * self.most_words, dtype=np.int32)
        self._given, self._lock = 0, threading.Lock()

    @property
    def width(self) -> int:
        return max(1, -(-self._given // _WORD))

    def start(self) -> tuple[Packing, Unpacking]:
        """For a game that is at the first position."""
        packing = Packing(self.first.copy(), self.places, np.zeros_like(self.first))
        return packing, Unpacking(self.bits, self.addresses, np.zeros(self.most_words, dtype=np.int64))

    def give(self, wanted: Ints) -> None:
        with self._lock:
            for slot in np.flatnonzero(wanted).tolist():
                for bit in range(64):
                    if int(wanted[slot]) >> bit & 1 and not self.places[64 * slot + bit]:
                        place = self._given + self._given // _WORD
                        self.bits[place], self._given = 64 * slot + bit, self._given + 1
                        self.places[64 * slot + bit] = place + 1
                wanted[slot] = 0

    def mask(self, slots: int) -> Ints:
        """The bits of a key that belong to the first so many slots."""
        places = self.places[: 64 * slots]
        given, mask = places[places > 0].astype(np.int64) - 1, np.zeros(self.width, dtype=np.int64)
        np.bitwise_or.at(mask, given >> 6, 1 << (given & 63))
        return mask
