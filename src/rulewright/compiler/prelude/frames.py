"""Keeps the collections of a suspended rule in its game's cells, and brings them back. Two names for one stay so."""

from __future__ import annotations

from typing import Any

from rulewright.compiler.ir import ITEMS, LAYOUT, LENGTH, ROOM
from rulewright.compiler.prelude.primitives import address_of, allocate, collection_at, outlined, read_cell, write_cell


@outlined
def keep(game: Any, header: int) -> int:
    """Returns 1 more than the place where it is kept: its length, its layout and its items."""
    if not header:
        return 0
    room, length, kept = read_cell(header, ROOM), read_cell(header, LENGTH), game._pending.collections
    if room < -1:
        return int(-room - 1)
    layout, place = read_cell(header, LAYOUT) if length else 0, len(kept)
    stride = layout & 255
    kept._extend(2 + length * stride)
    kept[place], kept[place + 1] = length, layout
    if room >= 0:
        write_cell(header, ROOM, -2 - place)
    for offset in range(length * stride):
        cell = read_cell(read_cell(header, ITEMS), offset)
        kept[place + 2 + offset] = keep(game, cell) if layout >> 8 and layout >> 8 + offset % stride & 1 else cell
    return place + 1


@outlined
def restore(game: Any, number: int) -> Any:
    """The result is a collection, and not its address, so that nothing frees it on the way out."""
    if not number:
        return collection_at(0)
    kept = game._pending.collections
    length, layout = kept[number - 1], kept[number]
    if length < 0:
        return collection_at(-length)
    stride = layout & 255
    header: int = allocate(length * stride + 8)
    kept[number - 1] = -header
    write_cell(header, LENGTH, length)
    write_cell(header, LAYOUT, layout)
    for offset in range(length * stride):
        cell = kept[number + 1 + offset]
        cell = address_of(restore(game, cell)) if layout >> 8 and layout >> 8 + offset % stride & 1 else cell
        write_cell(read_cell(header, ITEMS), offset, cell)
    return collection_at(header)
