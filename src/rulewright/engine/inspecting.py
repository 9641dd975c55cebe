"""Finds what a user's own functions and classes refer to."""

from __future__ import annotations

import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any


def is_users(thing: Any) -> bool:
    """Whether a class, function or module is neither ours nor an installed library's."""
    return _is_users_module(thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__))


@cache
def _is_users_module(name: str) -> bool:
    package, file = name.partition(".")[0], getattr(sys.modules.get(name), "__file__", None) or ""
    if package == "rulewright" or package in sys.stdlib_module_names:
        return False
    return not file.startswith((sysconfig.get_path("purelib"), sysconfig.get_path("platlib")))


def without_addresses(text: str) -> str:
    """Those that Python writes in a `repr`, which differ in every process."""
    return re.sub(r" at 0x\w+", "", text)


def codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def names_used(function: FunctionType) -> list[str]:
    """Its globals and attributes, with those of the functions nested in it."""
    return sorted({name for code in codes_within(function.__code__) for name in code.co_names})


def filled_cells(function: FunctionType) -> dict[str, CellType]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell for name, cell in cells if cell != CellType()}


def may_hold_rules(module: str, game: type) -> bool:
    """Other people's libraries are not searched for rules."""
    return module.partition(".")[0] in ("rulewright", game.__module__.partition(".")[0]) or _is_users_module(module)


def named_by(function: FunctionType) -> Iterator[Any]:
    """The globals, defaults and enclosed values that a function uses, in the order of its code."""
    names = [name for code in codes_within(function.__code__) for name in code.co_names]
    for name in names:
        value = function.__globals__.get(name)
        yield value
        if isinstance(value, ModuleType) and (is_users(value) or value.__name__.startswith("rulewright.")):
            yield from (vars(value).get(attribute) for attribute in names)
    yield from function.__defaults__ or ()
    yield from (cell.cell_contents for cell in filled_cells(function).values())


def wrapped_by(thing: Any) -> list[Any]:
    """The functions behind a method, property or decorator."""
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if isinstance(thing, staticmethod | classmethod | MethodType):
        return [thing.__func__]
    attributes = getattr(thing, "__dict__", {}) if callable(thing) else {}
    return [attributes["__wrapped__"]] if "__wrapped__" in attributes else []


def rebind(holder: Any, name: str, value: Any) -> None:
    """`holder` is a function's globals, a module or a class."""
    if isinstance(holder, dict):
        holder[name] = value
    else:
        setattr(holder, name, value)
