"""A compiled function that Python can call."""

from __future__ import annotations

import ctypes
import gc
import json
import struct
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from rulewright.compiler import cache
from rulewright.compiler.fingerprint import Fingerprint
from rulewright.compiler.ir import Function, reachable
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    Buffer,
    Collection,
    Deferred,
    Known,
    MemberOf,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    View,
)
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.coroutines import Secrets
from rulewright.engine.world import Mode

_C_TYPES: dict[str, Any] = {"i": ctypes.c_int64, "f": ctypes.c_double, "b": ctypes.c_bool}
_FORMATS = {"q": ("q", "l"), "i": ("i", "l"), "B": ("B", "?"), "d": ("d",), "f": ("f",)}
_YOUNG_OBJECTS = 200_000
_SIZES = {"q": 8, "i": 4, "B": 1, "d": 8, "f": 4}


_PLAIN_RESULTS = (INT, FLOAT, BOOL, NEVER)
_PLAIN_CONSTANTS = (int, float, bool, type(None))


class _Summary(NamedTuple):
    """What a warm start needs of a translation. Results and classes are told by their places in lists."""

    symbol: str
    takes: str
    digest: str
    secrets: Sequence[list[str]]
    returns: int | None = None
    """None where the result is always `constant`."""
    constant: float | None = None
    reads: Sequence[tuple[int, str]] = ()
    toolchain: str = ""
    units: Sequence[str] = ()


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


def _decoded(kind: Type, cells: list[Any]) -> Any:
    match kind:
        case Known(value):
            return value
        case Union(alternatives):
            return _decoded(alternatives[cells[0]], [cells[place] for place in kind.places(alternatives[cells[0]])])
        case Tuple(items):
            ends = accumulate(len(item.slots) for item in items)
            return tuple(
                _decoded(item, cells[end - len(item.slots) : end]) for item, end in zip(items, ends, strict=True)
            )
        case MemberOf(cls):
            return list(cls)[cells[0]]
        case OneOf(options):
            return options[cells[0]].value
    return (
        struct.unpack("d", struct.pack("q", cells[0]))[0]
        if kind is FLOAT
        else bool(cells[0])
        if kind is BOOL
        else cells[-1]
    )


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
    The function returns numbers or None.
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
        self._subject = catalogue, mode or Mode(), function, (View(frozenset([catalogue.game])), *types)
        self._entry: Function | None = None
        self._native: Any = None
        if not self._recall():
            self._translate()

    def _recall(self) -> bool:
        self._fingerprint = Fingerprint(*self._subject)
        if self._fingerprint.digest is None or (stored := cache.read(cache.folder(), self._fingerprint.digest)) is None:
            return False
        self._summary = _Summary(*json.loads(stored))
        returns = self._summary.returns
        self._returns: Type = Known(self._summary.constant) if returns is None else _PLAIN_RESULTS[returns]
        self._reads = {(self._fingerprint.classes[place], name) for place, name in self._summary.reads}
        return True

    def _translate(self) -> Function:
        from rulewright.compiler.assembly import assemble
        from rulewright.compiler.program import Program

        with _seldom_collecting():
            program = Program(*self._subject)  # type: ignore[arg-type]
            self._reads = {field for each in reachable(program.entry) for field in each.reads}
            entry, secrets = assemble(program)
        assert entry.returns is not None
        if entry.returns.holds((Collection, Table, Deferred)):
            name = self._subject[2].__name__
            raise TypeError(f"A routine returns numbers or None, and {name} returns {entry.returns}.")
        self._entry, self._returns = entry, entry.returns
        digest = cache.digest([(each.text, list(each.globals.values())) for each in reachable(entry)])
        self._summary = _Summary(entry.symbol, entry.takes, digest, secrets)
        self._remember()
        return entry

    def _remember(self) -> None:
        places = {cls: place for place, cls in enumerate(self._fingerprint.classes)}
        if isinstance(self._returns, Known) and type(self._returns.value) in _PLAIN_CONSTANTS:
            summary = self._summary._replace(constant=self._returns.value)
        elif self._returns in _PLAIN_RESULTS:
            summary = self._summary._replace(returns=_PLAIN_RESULTS.index(self._returns))
        else:
            return
        named = all(cls in places for cls, _ in self._reads)
        if named and self._fingerprint.digest is not None and self._fingerprint.still_holds():
            summary = summary._replace(reads=[(places[cls], name) for cls, name in self._reads])
            cache.write(cache.folder(), self._fingerprint.digest, json.dumps(summary).encode())

    def fields_read(self) -> set[tuple[type, str]]:
        """Every field that the code may read, with the class that declares it. Relays, the engine's own reading
        and mere updates are left out.
        """
        return self._reads

    @property
    def digest(self) -> str:
        """Changes whenever the translated code does. Parameters and setups are data, and play no part."""
        return self._summary.digest

    @property
    def secrets(self) -> Secrets:
        return Secrets(*self._summary.secrets)

    @cached_property
    @_timed()
    def address(self) -> int:
        """Of `int32 routine(int64 *results, int64 *cells, ...)`, which returns 0 unless it faults."""
        from rulewright.compiler.linker import link, toolchain, units_of

        if (entry := self._entry) is None:
            known = self._summary.toolchain == toolchain()
            if known and (found := link(self._summary.symbol, dict.fromkeys(self._summary.units))):
                return found
            self._fingerprint = Fingerprint(*self._subject)  # Python may have changed things since.
            entry = self._translate()
        units = units_of(entry)
        found = link(entry.symbol, units)
        assert found is not None
        self._summary = self._summary._replace(toolchain=toolchain(), units=list(units))
        self._remember()
        return found

    def load(self) -> Routine:
        if self._native is None:
            takes = (_C_TYPES[slot] for slot in self._summary.takes)
            self._native = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *takes)(self.address)
        return self

    def __call__(self, cells: memoryview, *arguments: Any) -> Any:
        """Runs without the interpreter's lock, so threads with their own cells run at once."""
        return self.bind(cells, *arguments)()

    def numbers_for(self, arguments: Iterable[Any]) -> list[Any]:
        """The leading arguments as the machine code takes them: a buffer is an address and a length."""
        given: list[Any] = []
        for kind, argument in zip(self._takes, arguments, strict=False):
            if isinstance(kind, Buffer):
                view = memoryview(argument)
                if view.format not in _FORMATS[kind.code] or view.itemsize != _SIZES[kind.code]:
                    raise TypeError(f"A {kind} is needed, but this holds {view.format}.")
                given += [address_of(view), view.nbytes // view.itemsize]
            else:
                given.append(argument)
        return given

    def bind(self, cells: memoryview, *arguments: Any) -> Callable[..., Any]:
        """Fixes the memory and the leading arguments once, for many quick calls. The rest must be numbers."""
        native, returns = self.load()._native, self._returns
        results = ((ctypes.c_double if returns is FLOAT else ctypes.c_int64) * max(1, len(returns.slots)))()
        given = [ctypes.addressof(results), address_of(cells), *self.numbers_for(arguments)]
        kept, plain = (cells, arguments), returns in (INT, FLOAT)

        def call(*rest: float, _alive: object = kept) -> Any:
            if native(*given, *rest):
                raise FaultError
            return results[0] if plain else _decoded(returns, results[:])

        return call
