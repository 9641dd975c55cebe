"""Looks a seat's situation up in a solved game, and draws the action there. It runs compiled or as Python."""

from __future__ import annotations

from typing import Any

from rulewright.engine import control
from rulewright.engine.dice import Dice
from rulewright.engine.game import Game
from rulewright.solver.keys import WIDTH, KeySet, find, hash_of
from rulewright.solver.packing import Packing, Spans, pack
from rulewright.solver.strategies import Table

_FINENESS = 1 << 53


def state_of(view: Game[Any], spans: Spans, packing: Packing, keys: KeySet, key: Any) -> int:
    """Negative for a position that is not there."""
    seat, width = view.seat, keys.sizes[WIDTH]
    for word in range(width):
        key[word] = 0
    view.seat = 0 if view.simultaneous else seat
    known = pack(view, spans, packing, key, width)
    view.seat = seat
    return find(keys, key, 0, hash_of(key, 0, width)) if known else -1


def number_of_situation(situation: int, keys: KeySet, key: Any) -> int:
    """Negative for one that is not there."""
    key[0] = situation
    return find(keys, key, 0, hash_of(key, 0, 1))


def drawn_action(view: Game[Any], table: Table, number: int, dice: Dice) -> Any:
    """A situation that is not there is played at random: another seat has left the menu."""
    control.list_options(view, view.seat)
    options = view._options
    if number < 0:
        return view.action_at(dice.choice(options))
    chosen = int(table.picks[number])
    left = dice.below(_FINENESS) / _FINENESS if view.simultaneous or chosen < 0 else 0.0
    if chosen < 0:
        first = -1 - chosen
        for place in range(len(options)):
            if table.mixes[first + place] > 0 and left >= 0:
                left, chosen = left - table.mixes[first + place], place
    return view.action_at(options[chosen])
