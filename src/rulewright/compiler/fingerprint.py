"""A digest of every Python object that translating a routine could look at, so that a warm start can skip that.

It follows code and values, and not files, so a change made in a notebook counts as an edit does. It follows more than
the translator would, and gives up on what it cannot describe: either way the routine is only translated again.
"""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Collection, Iterable
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

from rulewright.compiler.cache import digest
from rulewright.compiler.types import Type
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.errors import DefinitionError
from rulewright.engine.inspecting import without_addresses
from rulewright.engine.layout import layout
from rulewright.engine.sets import order_key
from rulewright.engine.state import Plain, Struct

_MOST_PARTS = 300_000
_PLAIN = {int, float, str, bytes, bool, type(None), range, slice, complex}
_FIXED = {"numpy", "scipy", "pydantic", "pydantic_core", "rich", "llvmlite", *sys.stdlib_module_names}
"""Packages whose code is never translated, and is known by name if at all."""
_NEVER_READ = {"__doc__", "__dict__", "__weakref__", "__slots__", "_declared", "_abc_impl", "__dataclass_fields__"}
_NEVER_READ |= {"__orig_bases__", "__parameters__", "_makers", "_value2member_map_", "__annotations__"}
_ARRAYS = {("numpy", "ndarray"), ("array", "array")}
_OF_THE_SEARCH = {"_seen", "_used", "_numbers", "verbs", "text_numbers"}


class _UndescribableError(Exception):
    pass


@cache
def _compiler() -> list[tuple[str, int, int]]:
    """The translator's own files, and the engine's."""
    package = Path(__file__).parent.parent
    folders = [
        package / "engine",
        package / "compiler",
        *(package / "compiler" / each for each in ("translator", "prelude")),
    ]
    files = sorted((entry.path, entry.stat()) for folder in folders for entry in os.scandir(folder) if entry.is_file())
    return [(path, found.st_size, found.st_mtime_ns) for path, found in files]


class Fingerprint:
    """`digest` is None where there is no telling. `classes` are those met, in an order that is part of the digest."""

    def __init__(self, *roots: Any) -> None:
        self.classes: list[type] = []
        self._told: list[Any] = [sys.version, __debug__, _compiler()]
        self._numbers: dict[int, list[int]] = {}
        self._waiting: list[Any] = []
        self._codes: dict[FunctionType, CodeType] = {}
        try:
            self._mention(roots)
            for thing in self._waiting:
                self._describe(thing)
                if len(self._told) > _MOST_PARTS:
                    raise _UndescribableError
            self.digest: str | None = digest(self._told)
        except _UndescribableError:
            self.digest = None
        del self._told, self._numbers, self._waiting

    def still_holds(self) -> bool:
        """Translating rewrites a function that makes sets, so that Python walks them in the same order."""
        return self.digest is not None and all(function.__code__ is code for function, code in self._codes.items())

    def _mention(self, things: Iterable[Any]) -> None:
        """Plain values are told at once, and others by a number, to be described in their turn."""
        told, numbers = self._told, self._numbers
        for thing in things:
            if type(thing) in _PLAIN:
                told.append(thing)
            else:
                if id(thing) not in numbers:
                    numbers[id(thing)] = [len(numbers)]
                    self._waiting.append(thing)
                told.append(numbers[id(thing)])
        told.append(())

    def _mention_named(self, space: Any, skipped: Any = _NEVER_READ) -> None:
        # Pydantic keeps its schemas on a class, with addresses that differ in every process.
        names = [name for name in space if name not in skipped and not name.startswith("__pydantic")]
        self._told.append(names)
        self._mention([space[name] for name in names])

    def _describe(self, thing: Any) -> None:
        cls = type(thing)
        if cls is FunctionType:
            self._describe_function(thing)
        elif isinstance(thing, type):
            self.classes.append(thing)
            self._told.append((str(thing.__module__), thing.__qualname__))
            if not _is_fixed(thing.__module__):
                self._mention([cls, *thing.__bases__])
                self._mention_named(vars(thing))
                self._mention(_field_shapes(thing))
        elif cls is CodeType:
            self._told.append(_studied(thing).digest)
        elif cls is Catalogue:
            self._mention([sorted(thing.verbs.strings - thing.verbs.not_values), thing.verbs.classes])
            self._mention_named(vars(thing), _OF_THE_SEARCH)
        elif isinstance(thing, Type):
            self._told.append(cls.__name__)
            self._mention_named(vars(thing), ("identity", "slots"))
        elif isinstance(thing, ModuleType):
            self._told.append(thing.__name__)
        elif isinstance(thing, Struct):
            raise _UndescribableError
        else:
            self._describe_object(thing)

    def _describe_function(self, function: FunctionType) -> None:
        space = function.__globals__
        self._told.append((space.get("__name__"), function.__qualname__))
        if _is_fixed(space.get("__name__", "")):
            return
        self._codes[function] = function.__code__
        study = _studied(function.__code__)
        self._told.append((study.digest, [each for each in function.__annotations__.values() if isinstance(each, str)]))
        enclosed = [cell.cell_contents if cell != _EMPTY_CELL else None for cell in function.__closure__ or ()]
        self._mention([function.__defaults__, function.__kwdefaults__, *enclosed])
        self._mention_named(vars(function))
        spaces = [space]
        for each in spaces:
            found = {name: each[name] for name in study.names if name in each}
            self._mention_named(found, ())
            for module in found.values():
                followed = isinstance(module, ModuleType) and not _is_fixed(module.__name__)
                if followed and all(vars(module) is not other for other in spaces):
                    spaces.append(vars(module))

    def _describe_object(self, thing: Any) -> None:
        cls = type(thing)
        self._mention([cls])
        if isinstance(thing, set | frozenset):
            self._mention(_in_fixed_order(thing))
        elif isinstance(thing, tuple | list):
            self._mention((tuple if isinstance(thing, tuple) else list).__iter__(thing))  # type: ignore[arg-type]
        elif isinstance(thing, dict | MappingProxyType):
            self._mention([*thing, *thing.values(), getattr(thing, "default_factory", None)])
        elif isinstance(thing, MethodType | staticmethod | classmethod):
            self._mention([thing.__func__, getattr(thing, "__self__", None)])
        elif isinstance(thing, property):
            self._mention([thing.fget, thing.fset])
        elif isinstance(thing, partial):
            self._mention([thing.func, thing.args, thing.keywords])
        elif isinstance(thing, deque):
            self._mention([thing.maxlen, *thing])
        elif cls is memoryview or (cls.__module__, cls.__name__) in _ARRAYS:  # Their items are never compiled in.
            self._told.append((getattr(thing, "shape", 0), getattr(thing, "format", 0), getattr(thing, "typecode", 0)))
        elif _is_fixed(cls.__module__) or isinstance(thing, Enum | int | float | str):
            self._told.append(without_addresses(repr(thing)))
        if not _is_fixed(cls.__module__) or cls.__module__ in ("types", "enum", "argparse", "functools"):
            slots = [name for base in cls.__mro__ for name in vars(base).get("__slots__", ())]
            self._mention_named(getattr(thing, "__dict__", {}) | {name: getattr(thing, name, None) for name in slots})


_EMPTY_CELL = CellType()


def _field_shapes(cls: type) -> list[Any]:
    """A bot's field may be of a class that only its annotation names. The catalogue knows the game's."""
    try:
        return [field.shape for field in layout(cls).fields.values()] if issubclass(cls, Plain) else []
    except DefinitionError:
        raise _UndescribableError from None


def _in_fixed_order(things: Collection[Any]) -> Iterable[Any]:
    by_value = all(type(each) is int for each in things)  # Then the order is the same in every process.
    return things if by_value else sorted(things, key=_place_in_set)


def _place_in_set(thing: Any) -> Any:
    """Classes such as `List[int, 3]` share a name."""
    return order_key(thing), without_addresses(repr(vars(thing))) if isinstance(thing, type) else ""


@cache
def _is_fixed(module: object) -> bool:
    if not isinstance(module, str):  # A built-in class whose instances each have a module of their own.
        return True
    return module.partition(".")[0] in _FIXED or module.startswith("rulewright.compiler.translator")


class _Study(NamedTuple):
    code: CodeType
    digest: str
    names: tuple[str, ...]
    """With its strings, which `getattr` may use."""


_studies: dict[int, _Study] = {}


def _studied(code: CodeType) -> _Study:
    """Code cannot change, so each is read once. It goes by `id`, since code from two files may be equal."""
    if id(code) not in _studies:
        told = [
            (code.co_code, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars),
            (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags),
            (code.co_filename, code.co_firstlineno, code.co_linetable, code.co_exceptiontable),
            _constant(code.co_consts),
        ]
        inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _studied(each).names)
        names = [*code.co_names, *inner, *(each for each in code.co_consts if isinstance(each, str))]
        _studies[id(code)] = _Study(code, digest(told), tuple(dict.fromkeys(names)))
    return _studies[id(code)]


def _constant(value: Any) -> Any:
    if type(value) is CodeType:
        return {"code": _studied(value).digest}
    if type(value) is frozenset:
        return list(map(_constant, _in_fixed_order(value)))
    return tuple(map(_constant, value)) if type(value) is tuple else value
