"""KerPlop: a dungeon of one row, whose pieces anyone can add to."""

from rulewright import Param
from rulewright.kerplop.events import (
    ADVANCE,
    GET_POINT,
    HIT,
    INTERACT,
    KILL,
    MOVE,
    START_LEVEL,
    STEP,
    InteractionResult,
    PieceEvent,
)
from rulewright.kerplop.game import KerPlop, Move
from rulewright.kerplop.pieces import Archer, Door, Guard, King, Room, Window
from rulewright.kerplop.row import Drawable, GamePiece, Moveable, Player

__all__ = [
    "ADVANCE",
    "GET_POINT",
    "HIT",
    "INTERACT",
    "KILL",
    "MOVE",
    "START_LEVEL",
    "STEP",
    "Archer",
    "Door",
    "Drawable",
    "GamePiece",
    "Guard",
    "InteractionResult",
    "KerPlop",
    "King",
    "Move",
    "Moveable",
    "Param",
    "PieceEvent",
    "Player",
    "Room",
    "Window",
]
