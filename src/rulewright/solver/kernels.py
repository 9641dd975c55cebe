"""Compiles functions of arrays, numbers and NamedTuples of those, once for all games."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from rulewright.compiler import Buffer, Routine
from rulewright.compiler.types import FLOAT, INT, Tuple, Type
from rulewright.engine.catalogue import catalogue_of
from rulewright.engine.game import Game

F = TypeVar("F", bound=Callable[..., Any])

Ints: TypeAlias = Any
Floats: TypeAlias = Any
Flags: TypeAlias = Any
"""Flat arrays of whole numbers, of float64 and of uint8: NumPy's from outside, and Buffers within compiled code."""

COMPILING = threading.RLock()
"""Held while a routine is made, so that threads that need the same one do not each make it."""
_CODES = {
    np.dtype(name): code for name, code in zip(("int64", "int32", "uint8", "bool", "float64"), "qiBBd", strict=True)
}
_NO_CELLS = memoryview(bytearray(8)).cast("q")


class _NoGame(Game[int]):
    menu_size = 1


def type_of(value: Any) -> Type:
    if isinstance(value, tuple):
        return Tuple(tuple(map(type_of, value)), type(value) if hasattr(value, "_fields") else None)
    if isinstance(value, np.ndarray):
        return Buffer(_CODES[value.dtype])
    return FLOAT if isinstance(value, float) else INT


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from flattened(value) if isinstance(value, tuple) else (value,)


def _enter(game: Game[Any], function: Any, arguments: Any) -> Any:
    return function(*arguments)


@cache
def _routine(function: Callable[..., Any], arguments: Type) -> Routine:
    return Routine(catalogue_of(_NoGame), _enter, function, arguments).load()


def bound(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    """A kernel with its arguments, for many quick calls by one thread."""
    with COMPILING:
        routine = _routine(getattr(function, "__wrapped__", function), type_of(arguments))
    return routine.bind(_NO_CELLS, *flattened(arguments))


def kernel(function: F) -> F:
    """For calls from Python. Compiled code calls plain functions."""
    return cast("F", wraps(function)(lambda *arguments: bound(function, *arguments)()))


def add_exactly(sums: Floats, at: int, lost: Floats, place: int, amount: float) -> None:
    """Keeps what rounding takes, by Knuth's two-sum, so that a million terms round no worse than two."""
    old = sums[at]
    sums[at] = new = old + amount
    part = new - old
    lost[place] += (old - (new - part)) + (amount - part)
