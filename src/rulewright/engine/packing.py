"""Copies a game's state: to another game, to a flat run of cells, and back. All of it compiles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from rulewright.engine.machine import address, clear_cells, copy_cells, peek, poke

if TYPE_CHECKING:
    from rulewright.engine.game import Game

A = TypeVar("A")


def state_runs(game: Game[Any]) -> Iterator[tuple[int, int]]:
    """The start and length of each run of cells that a copy of the game needs."""
    for span in game._catalogue.state_spans:
        yield span.start, span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))


def position_runs(game: Game[Any]) -> Iterator[tuple[int, int]]:
    """Likewise for the position alone: two games are in the same position when these cells are equal."""
    for span in game._catalogue.position_spans:
        yield span.start, span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))


def differing_cells(one: Game[A], other: Game[A]) -> list[int]:
    """Where the states of two games of one variant differ. Never compiled."""
    ours, theirs = one._world.cells, other._world.cells
    runs = [slice(start, start + length) for start, length in state_runs(one)]
    return [
        at for run in runs if ours[run] != theirs[run] for at in range(run.start, run.stop) if ours[at] != theirs[at]
    ]


def clear_scratch(game: Game[Any]) -> None:
    """Nothing that an author's rules leave there may reach another decision, another copy or another game."""
    for span in game._catalogue.scratch_spans:
        clear_cells(game, span.start, span.fixed)


def copy_state(into: Game[A], source: Game[A]) -> None:
    """Takes over the state of another game of the same variant."""
    for start, length in state_runs(source):
        copy_cells(into, start, source, start, length)
    if into._mode.recalls or source._mode.recalls:
        copy_cells(into, address(into._keys), source, address(into._keys), into._keys.capacity)
    clear_scratch(into)


def _key_cells(game: Game[Any]) -> int:
    return game._keys.capacity if game._mode.recalls else 0


def packed_size(game: Game[Any]) -> int:
    """It is never more than the catalogue's `largest_state`."""
    return sum(length for _, length in state_runs(game)) + _key_cells(game)


def pack(game: Game[Any], into: Any, at: int) -> int:
    """Writes the state into a buffer or an Array of whole numbers. Returns where it ends."""
    for start, length in state_runs(game):
        for offset in range(length):
            into[at + offset] = peek(game, start + offset)
        at += length
    for seat in range(_key_cells(game)):
        into[at + seat] = peek(game, address(game._keys) + seat)
    return at + _key_cells(game)


def unpack(game: Game[Any], source: Any, at: int) -> int:
    """Undoes `pack`, and likewise returns where the state ends."""
    for span in game._catalogue.state_spans:
        length = span.fixed + (span.stride and span.stride * source[at + span.fixed - 1])
        for offset in range(length):
            poke(game, span.start + offset, source[at + offset])
        at += length
    for seat in range(_key_cells(game)):
        poke(game, address(game._keys) + seat, source[at + seat])
    clear_scratch(game)
    return at + _key_cells(game)


def pack_at(game: Game[Any], at: int) -> int:
    """As `pack`, but quicker: into the game's own allocation, `at` cells from its start. Nothing is checked."""
    for start, length in state_runs(game):
        copy_cells(game, at, game, start, length)
        at += length
    if game._mode.recalls:
        copy_cells(game, at, game, address(game._keys), _key_cells(game))
    return at + _key_cells(game)


def unpack_from(game: Game[Any], at: int) -> int:
    """Undoes `pack_at`."""
    for span in game._catalogue.state_spans:
        length = span.fixed + (span.stride and span.stride * peek(game, at + span.fixed - 1))
        copy_cells(game, span.start, game, at, length)
        at += length
    if game._mode.recalls:
        copy_cells(game, address(game._keys), game, at, _key_cells(game))
    clear_scratch(game)
    return at + _key_cells(game)
