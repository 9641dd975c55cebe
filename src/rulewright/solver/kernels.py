"""Compiles functions of arrays, numbers and NamedTuples of those, once for all games."""

from __future__ import annotations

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

_CODES = {"int64": "q", "int32": "i", "uint8": "B", "bool": "B", "float64": "d"}
_NO_CELLS = memoryview(bytearray(8)).cast("q")


class _NoGame(Game[int]):
    menu_size = 1


def type_of(value: Any) -> Type:
    if isinstance(value, tuple):
        return Tuple(tuple(map(type_of, value)), type(value) if hasattr(value, "_fields") else None)
    if isinstance(value, np.ndarray):
        return Buffer(_CODES[value.dtype.name])
    return FLOAT if isinstance(value, float) else INT


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from flattened(value) if isinstance(value, tuple) else (value,)


def _enter(game: Game[Any], function: Any, arguments: Any) -> Any:
    return function(*arguments)


@cache
def _routine(function: Callable[..., Any], arguments: Type) -> Routine:
    return Routine(catalogue_of(_NoGame), _enter, function, arguments)


def kernel(function: F) -> F:
    """For calls from Python. Compiled code calls plain functions."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return _routine(function, type_of(arguments))(_NO_CELLS, *flattened(arguments))

    return cast("F", call)
