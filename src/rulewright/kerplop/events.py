"""What can happen in a level."""

from __future__ import annotations

from enum import Enum
from typing import Any

from rulewright import EventType, Rule, TurnEvent


class InteractionResult(Enum):
    NONE = 0
    HIT = 1
    GET_POINT = 2
    KILL = 3
    ADVANCE = 4


START_LEVEL = EventType("start level", "level {amount} begins")
INTERACT = EventType("interact", "the pieces meet the player on {target.square}")
MOVE = EventType("move", "the pieces move")

HIT = EventType("hit", "{piece} on {square} hits the player")
GET_POINT = EventType("get point", "{piece} on {square} gives the player a point")
KILL = EventType("kill", "{piece} on {square} kills the player")
ADVANCE = EventType("advance", "{piece} on {square} lets the player through")
RESULTS = HIT, GET_POINT, KILL, ADVANCE

STEP = EventType("step", "{piece} moves from {square} to {destination}")
BLOCKED = EventType("blocked", "{piece} on {square} cannot move to {destination}")
APPEAR = EventType("appear", "{piece} appears on {destination}")
VANISH = EventType("vanish", "{piece} vanishes from {square}")


class PieceEvent(TurnEvent[Any]):
    """Its target is always the player."""

    piece: Rule[Any] | None
    square: int
    """Where the piece stood as the event began."""
    destination: int
