"""Keeps a game's state in a bot's own array, so that the bot can try things out and then put everything back."""

from __future__ import annotations

from array import array
from typing import Any

from rulewright.engine import control
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.game import Game
from rulewright.engine.machine import address, copy_cells, is_compiled


def snapshot_size(catalogue: Catalogue) -> int:
    """Room for any state of the game."""
    return sum(span.most + 2 for span in catalogue.state_spans) + 1


def save(game: Game[Any], cells: Any, at: int = 0) -> int:
    """Writes the start, length and cells of each run of the state, and then a 0. Returns the place after that."""
    for start, length in control.state_runs(game):
        cells[at], cells[at + 1], cells[at + 2 + length] = start, length, 0  # The last also checks that it fits.
        if is_compiled():
            copy_cells(cells, address(cells) + at + 2, game, start, length)
        else:
            cells[at + 2 : at + 2 + length] = game._world.cells[start : start + length].tolist()
        at += 2 + length
    return at + 1


def restore(game: Game[Any], cells: Any, at: int = 0) -> None:
    while cells[at]:
        start, length = cells[at], cells[at + 1]
        if is_compiled():
            copy_cells(game, start, cells, address(cells) + at + 2, length)
        else:
            game._world.cells[start : start + length] = memoryview(array("q", cells[at + 2 : at + 2 + length]))
        at += 2 + length
    control.begin_step(game)
