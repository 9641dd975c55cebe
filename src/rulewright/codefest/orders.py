"""What a seat says each turn, and what it is told."""

from enum import IntEnum
from typing import NamedTuple

ATTRIBUTES = "strength", "vitality", "intellect", "luck"


class Move(IntEnum):
    ATTACK = 0
    SKILL = 1
    BLOCK = 2

    def beats(self, other: "Move") -> bool:
        return other - self in (1, -2)

    def counter(self) -> "Move":
        """The move that beats this one."""
        return Move((self + 2) % 3)

    @property
    def attribute(self) -> int:
        """The place in ATTRIBUTES of the one that its damage comes from."""
        return (0, 2, 1)[self]

    def all_behind(self, points: int) -> tuple[int, int, int]:
        """The points on strength, vitality and intellect, when every one is behind this move."""
        return points * (self.attribute == 0), points * (self.attribute == 1), points * (self.attribute == 2)

    def __str__(self) -> str:
        return self.name


class Element(IntEnum):
    NEUTRAL = 0
    FIRE = 1
    WATER = 2
    AIR = 3
    EARTH = 4

    def __str__(self) -> str:
        return self.name


PERCENTS = (
    (100, 75, 75, 75, 75),
    (125, 25, 50, 65, 200),
    (125, 200, 25, 50, 65),
    (125, 65, 200, 25, 50),
    (125, 50, 65, 200, 25),
)
"""The usual damage, by weapon and then armour."""


class Orders(NamedTuple):
    """A whole turn's orders. The four attributes are the points added to each."""

    move: Move
    strength: int = 0
    vitality: int = 0
    intellect: int = 0
    luck: int = 0
    weapon: Element = Element.NEUTRAL
    armour: Element = Element.NEUTRAL
    critical: bool = False
    invulnerable: bool = False


class Sight(NamedTuple):
    """All that a seat learns before it decides. On turn 1 there has been no move or damage, and those read 0."""

    turn: int
    hp: int
    criticals: int
    invulnerabilities: int
    opponent_hp: int
    opponent_strength: int
    opponent_vitality: int
    opponent_intellect: int
    opponent_luck: int
    opponent_move: Move
    damage_dealt: int
    damage_taken: int
