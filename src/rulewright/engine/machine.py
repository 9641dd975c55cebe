"""The few operations that the compiler knows by name.

Everything else in the engine is written once, in the Python that compiles, on top of these.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from rulewright.engine.sets import order_key
from rulewright.engine.shapes import WHOLE, Shape

if TYPE_CHECKING:
    from rulewright.engine.state import Struct

T = TypeVar("T")
S = TypeVar("S", bound="Struct")

STATIC = "known when compiling"
Static = Annotated[T, STATIC]
"""Marks an argument for whose every constant value the function is compiled anew."""

_SIGN, _MASK = 1 << 63, (1 << 64) - 1


def wrapping_add(left: int, right: int) -> int:
    return ((left + right + _SIGN) & _MASK) - _SIGN


def wrapping_multiply(left: int, right: int) -> int:
    return ((left * right + _SIGN) & _MASK) - _SIGN


def shift_right_unsigned(value: int, places: int) -> int:
    """`places` runs from 1 to 63."""
    return (value & _MASK) >> places


def multiply_high(value: int, factor: int) -> int:
    """The upper 64 bits of the product of `value`, taken as unsigned, and a positive factor."""
    return (value & _MASK) * factor >> 64


def lowest_bit(mask: int) -> int:
    """The place of the lowest set bit, or 64 when there is none."""
    return (mask & -mask).bit_length() - 1 if mask else 64


def bits_of(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number), "little", signed=True)


def precedes(one: object, other: object) -> bool:
    """The order in which every set is walked."""
    return order_key(one) < order_key(other)


def is_compiled() -> bool:
    """Known to the compiler, which so leaves out what is for the interpreter alone."""
    return False


def address(view: Struct) -> int:
    return view._at


def view_at(cls: type[S], anchor: Struct, at: int) -> S:
    """The `cls` that starts at cell `at` of the memory that `anchor` lives in."""
    return anchor._world.view(cls, at)


def load(shape: Shape, anchor: Struct, at: int) -> Any:
    return shape.read(anchor._world, at)


def store(shape: Shape, anchor: Struct, at: int, value: Any) -> None:
    anchor._world.store(shape, at, value)


def load_length(items: Struct) -> int:
    return items._world.cells[items._at]


def store_length(items: Struct, length: int) -> None:
    items._world.store(WHOLE, items._at, length)


def close_gap(items: Any, at: int, end: int) -> None:
    """Says that the struct at `at` is deleted, and that those behind it, up to `end`, have moved up."""
    items._world.close_gap(at, items._stride, end)


def cells_of(shape: Shape, anchor: Struct, value: Any) -> tuple[int, ...]:
    return tuple(shape.flatten(anchor._world, value))


def from_cells(shape: Shape, anchor: Struct, cells: tuple[int, ...]) -> Any:
    return shape.assemble(anchor._world, list(cells))


def for_each_type(function: Callable[[Any, Any], T], game: Struct, value: object) -> T:
    """`function(game, value)`, which is compiled once for each type that the value may have."""
    return function(game, value)


def as_secret(code: int) -> int:
    """Tells the compiler's taint analysis that no other seat has seen this."""
    return code


def as_public(value: T) -> T:
    """Tells it that every seat has now seen this list or int."""
    return value


def suspend(game: Struct) -> None:
    """Keeps the live locals of every call back to `run_resumably`, which then returns. Compiled code only."""
    raise NotImplementedError("An interpreted rule is suspended as a greenlet.")


def run_resumably(rules: Callable[[Any, bool], None], game: Struct, opening: bool, resuming: bool) -> None:
    """Calls `rules(game, opening)`, or goes on from where that was suspended. Compiled code only."""
    raise NotImplementedError("An interpreted rule is suspended as a greenlet.")


def peek(anchor: Struct, at: int) -> int:
    """A cell's raw number, unchecked."""
    return anchor._world.cells[at]


def poke(anchor: Struct, at: int, value: int) -> None:
    """Sets a cell's raw number, unchecked and unrecorded."""
    anchor._world.cells[at] = value


def clear_cells(anchor: Struct, at: int, count: int) -> None:
    anchor._world.cells[at : at + count] = memoryview(bytes(8 * count)).cast("q")


def copy_cells(into: Struct, to: int, source: Struct, start: int, count: int) -> None:
    into._world.cells[to : to + count] = source._world.cells[start : start + count]


def elsewhere(view: S, cells: int) -> S:
    """The same struct in another game's memory, `cells` further on in one allocation. Compiled code only."""
    raise NotImplementedError("Interpreted games each have a memory of their own.")


def renew(bot: Any) -> None:
    """Makes a bot's cells those of a new instance. Compiled code only."""
    raise NotImplementedError("An interpreted bot is made by calling its class.")
