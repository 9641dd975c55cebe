"""How a game can stand, and how one has ended."""

from dataclasses import dataclass
from enum import IntEnum


class Outcome(IntEnum):
    PLAYING = 0
    FIRST = 1
    SECOND = 2
    THIRD = 3
    FOURTH = 4
    FIFTH = 5
    SIXTH = 6
    SEVENTH = 7
    EIGHTH = 8
    DRAW = 9
    LOST = 10
    UNFINISHED = 11
    SHARED = 12
    """Several seats have won."""


@dataclass(frozen=True)
class Ending:
    outcome: str
    """Its name in this game."""
    reason: str
    """What was given to `end_game`, or nothing."""
    winners: tuple[int, ...]
    payoffs: tuple[float, ...]
    turns: int
