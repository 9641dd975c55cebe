"""A compiled function that Python can call."""

from __future__ import annotations

import ctypes
import gc
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rulewright.compiler.conversions import running_type
from rulewright.compiler.program import Program, reachable
from rulewright.compiler.types import FLOAT, INT, Buffer, Known, Tuple, Type, View
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.world import Mode

_C_TYPES: dict[str, Any] = {"i": ctypes.c_int64, "f": ctypes.c_double, "b": ctypes.c_bool}
_FORMATS = {"q": ("q", "l"), "i": ("i", "l"), "B": ("B", "?"), "d": ("d",)}
_YOUNG_OBJECTS = 200_000
_SIZES = {"q": 8, "i": 4, "B": 1, "d": 8}


class FaultError(Exception):
    """Compiled code stopped where Python would have raised. To learn why, play the same game interpreted."""


def address_of(buffer: Any) -> int:
    view = memoryview(buffer)
    return ctypes.addressof(ctypes.c_char.from_buffer(view)) if view.nbytes else 0


_preparing = [0.0]


def preparing_seconds() -> float:
    """The time so far that this process has spent in translating, compiling and loading."""
    return _preparing[0]


@contextmanager
def _timed() -> Iterator[None]:
    began = time.perf_counter()
    try:
        yield
    finally:
        _preparing[0] += time.perf_counter() - began


def _leaves(kinds: Iterable[Type]) -> Iterator[Type]:
    for kind in kinds:
        yield from _leaves(kind.items) if isinstance(kind, Tuple) else [kind] * bool(kind.slots)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Compiling makes so many small objects that the garbage collector would take a fifth of its time."""
    young, *older = gc.get_threshold()
    if 0 < young < _YOUNG_OBJECTS:
        gc.set_threshold(_YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        if young < _YOUNG_OBJECTS:  # Otherwise another thread is compiling, and will put it back.
            gc.set_threshold(young, *older)


class Routine:
    """`function(game, ...)`, compiled for one game.

    Each further parameter is described by `int`, `float` or a `Buffer`, which is then given at each call,
    by a `Tuple` type, whose items are then given one by one, or by any other object, which is compiled in.
    The function returns a number or None.
    Translating is done at once, and raises CompileError. Machine code is made or found by `load`, or the first call.
    """

    @_timed()
    def __init__(
        self, catalogue: Catalogue, function: Callable[..., Any], *parameters: Any, mode: Mode | None = None
    ) -> None:
        types: list[Type] = [
            INT if each is int else FLOAT if each is float else each if isinstance(each, Type) else Known(each)
            for each in parameters
        ]
        self._takes = list(_leaves(types))
        game = View(frozenset([catalogue.game]))
        with _seldom_collecting():
            self._entry = Program(catalogue, mode or Mode(), function, (game, *types)).entry  # type: ignore[arg-type]
        assert self._entry.returns is not None
        self._returns = self._entry.returns
        if len(running_type(self._returns).slots) > 1:
            raise TypeError(f"A routine returns one number or None, and {function.__name__} returns {self._returns}.")
        self._native: Any = None

    def fields_read(self) -> set[tuple[type, str]]:
        """Every field that the code may read, with the class that declares it. Relays, the engine's own reading
        and mere updates are left out.
        """
        return {field for function in reachable(self._entry) for field in function.reads}

    def load(self) -> Routine:
        if self._native is None:
            with _timed():
                from rulewright.compiler.linker import link

                address = link(self._entry)
            pointers = [ctypes.c_void_p] * 3  # The result, Numba's note of an exception, and the game's cells.
            prototype = ctypes.CFUNCTYPE(ctypes.c_int32, *pointers, *(_C_TYPES[slot] for slot in self._entry.takes))
            with _seldom_collecting():
                self._native = prototype(address)
        return self

    def __call__(self, cells: memoryview, *arguments: Any) -> Any:
        """Runs without the interpreter's lock, so threads with their own cells run at once."""
        return self.bind(cells, *arguments)()

    def bind(self, cells: memoryview, *arguments: Any) -> Callable[..., Any]:
        """Fixes the memory and the leading arguments once, for many quick calls. The rest must be numbers."""
        native, returns = self.load()._native, self._returns
        result = _C_TYPES[returns.slots or "i"]()
        exception = ctypes.c_void_p()
        given = [ctypes.addressof(result), ctypes.addressof(exception), address_of(cells)]
        for kind, argument in zip(self._takes, arguments, strict=False):
            if isinstance(kind, Buffer):
                view = memoryview(argument)
                if view.format not in _FORMATS[kind.code] or view.itemsize != _SIZES[kind.code]:
                    raise TypeError(f"A {kind} is needed, but this holds {view.format}.")
                given += [address_of(view), view.nbytes // view.itemsize]
            else:
                given.append(argument)
        kept = cells, arguments, exception

        def call(*rest: float, _alive: object = kept) -> Any:
            if native(*given, *rest):
                raise FaultError
            return returns.value if isinstance(returns, Known) else result.value

        return call
