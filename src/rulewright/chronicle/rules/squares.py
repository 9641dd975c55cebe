"""Squares and the distances between them. x grows rightward and y downward."""

from typing import NamedTuple


class Square(NamedTuple):
    """A place on the map, or a step from one to another."""

    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


NOWHERE = Square(-1, -1)
"""Off every map, and so never free."""
DIRECTIONS = (Square(1, 0), Square(0, 1), Square(-1, 0), Square(0, -1))
"""Right, down, left, up."""


def distance(one: Square, other: Square) -> int:
    return abs(one.x - other.x) + abs(one.y - other.y)


def shifted(square: Square, direction: Square, steps: int = 1) -> Square:
    return Square(square.x + direction.x * steps, square.y + direction.y * steps)
