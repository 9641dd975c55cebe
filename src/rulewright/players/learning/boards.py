"""Finds the boards among a game's fields, and the small patterns of squares that a network is shown on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import isqrt
from typing import Any, NamedTuple

from rulewright.engine import shapes
from rulewright.engine.containers import Set
from rulewright.engine.layout import Field
from rulewright.engine.sequences import Array, List, PerSeat

_SHAPES = {
    "across": ((0, 1), (0, 2)),
    "down": ((1, 0), (2, 0)),
    "falling": ((1, 1), (2, 2)),
    "rising": ((1, -1), (2, -2)),
    "block": ((0, 1), (1, 0)),
}
"""Two steps. The four squares are reached by neither, one, the other and both."""


class Pattern(NamedTuple):
    label: str
    shape: str
    cell: int
    one: int
    other: int
    """The steps, in cells."""


class Board(NamedTuple):
    square: shapes.Shape
    cell: int
    rows: int
    columns: int
    stride: int
    """From a row to the next."""

    def patterns(self) -> Iterator[Pattern]:
        for (shape, steps), row, column in product(_SHAPES.items(), range(self.rows), range(self.columns)):
            down, across = map(sum, zip(*steps, strict=True))
            if row + down < self.rows and 0 <= column + across < self.columns:
                one, other = (rows * self.stride + columns for rows, columns in steps)
                yield Pattern(f"{shape} {row} {column}", shape, self.cell + row * self.stride + column, one, other)


def board_of(field: Field, start: Sequence[int]) -> Board | None:
    """Rows of marks, or one row that is a square number long. Lists are as long as in the cells of the `start`."""
    outer = _row_of(field.shape)
    if outer is None:
        return None
    length, first = _length(outer, start, field.offset), field.offset + outer._head
    if _is_mark(outer.item):
        side = isqrt(length)
        return Board(outer.item, first, side, side, side) if side * side == length and side > 3 else None
    inner = _row_of(outer.item)
    if inner is None or not _is_mark(inner.item):
        return None
    columns = min((_length(inner, start, first + row * outer._stride) for row in range(length)), default=0)
    return Board(inner.item, first + inner._head, length, columns, outer._stride)


def _row_of(shape: shapes.Shape) -> Any:
    is_row = isinstance(shape, shapes.Inline) and issubclass(shape.cls, Array)
    return shape.cls if is_row and not issubclass(shape.cls, PerSeat | Set) else None  # type: ignore[attr-defined]


def _length(row: Any, cells: Sequence[int], at: int) -> int:
    return int(cells[at] if issubclass(row, List) else row.capacity)


def _is_mark(shape: shapes.Shape) -> bool:
    inner = getattr(shape, "inner", shape)
    return shape.size == 1 and not isinstance(inner, shapes.Inline | shapes.Reference | shapes.Real)
