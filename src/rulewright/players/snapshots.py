"""Keeps a game's state in a bot's own array, so that the bot can try things out on its copy and then put it back."""

from __future__ import annotations

from typing import Any

from rulewright.engine import control, packing
from rulewright.engine.game import Game
from rulewright.engine.machine import address, is_compiled


def save(view: Game[Any], cells: Any, at: int = 0) -> int:
    """Returns where the state ends."""
    end = at + packing.packed_size(view)
    if end > len(cells):
        raise IndexError("the bot has no room to keep this state")
    if is_compiled():
        packing.pack_at(view, address(cells) + at)  # A compiled bot lives in the memory of its copy.
    else:
        packing.pack(view, cells, at)
    return end


def restore(view: Game[Any], cells: Any, at: int = 0) -> None:
    if is_compiled():
        packing.unpack_from(view, address(cells) + at)
    else:
        packing.unpack(view, cells, at)
    control.begin_step(view)
