"""How a game can stand."""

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
