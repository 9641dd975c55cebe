"""Saves what a Python bot remembers, to tell one memory from another and to put it back."""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from inspect import isroutine
from types import ModuleType
from typing import Any

import numpy as np

from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import declarations, once_per_class, plain_makers, resolve, unmarked
from rulewright.engine.state import Plain, Region, Struct

MOST_ITEMS = 500
OWN_CHANCE = "use `self.dice`, or `random.choice`, `randint` or `randrange`"


class Refusal(BaseException):
    """No Exception, so that it passes through the bot's own handlers."""


def _as_written(cls: type) -> type:
    """A Host's slots, and the tripwires, hide the declarations of the class that they derive from."""
    return next(
        base for base in cls.__mro__ if "__slots__" not in vars(base) or base.__name__ != base.__mro__[1].__name__
    )


@once_per_class
def _regions(cls: Any) -> dict[str, Region]:
    """The attributes that are declared as History or Scratch."""
    found: dict[str, Region] = {}
    for name, (annotation, _, declared_by) in declarations(_as_written(cls)).items() if issubclass(cls, Plain) else ():
        with suppress(DefinitionError, NameError):
            marks = unmarked(resolve(annotation, declared_by))[1]
            found.update((name, mark) for mark in marks if mark in (Region.RUN, Region.SCRATCH))
    return found


@once_per_class
def _slots(cls: Any) -> list[str]:
    names = [name for base in cls.__mro__ for name in vars(base).get("__slots__", ()) if not name.startswith("__")]
    return [name for name in names if name not in _regions(cls)]


def _attributes(thing: Any) -> dict[str, Any]:
    own = {name: getattr(thing, name) for name in _slots(type(thing)) if hasattr(thing, name)}
    return own | {
        name: value for name, value in getattr(thing, "__dict__", {}).items() if name not in _regions(type(thing))
    }


def _put_attributes(thing: Any, saved: dict[str, Any]) -> None:
    for name in _attributes(thing).keys() - saved.keys():
        object.__delattr__(thing, name)
    for name, value in saved.items():
        object.__setattr__(thing, name, value)


def _refill(container: Any, saved: Any) -> None:
    container.clear()
    (container.extend if hasattr(container, "extend") else container.update)(saved)


class Snapshot:
    """All that can be reached from a bot, as a value to compare, and the means to put it back as it was."""

    def __init__(self, bot: Any, tables: dict[int, Any], *, first: bool = False) -> None:
        """`tables` are large from the `first` moment, and taken not to change."""
        self._tables, self._first, self._items = tables, first, 0
        self._undo: list[Callable[[], None]] = []
        self._seen: dict[int, tuple[int, Any]] = {}
        self.key = self._freeze(bot)

    def put_back(self) -> None:
        for undo in self._undo:
            undo()

    def _freeze(self, value: Any) -> Any:
        if isinstance(value, int | float | str | bytes | Enum | np.generic | None):
            return type(value), value
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        if self._first and isinstance(value, tuple | list | deque | set | dict | np.ndarray) and _is_large(value):
            self._tables[id(value)] = value
        if id(value) in self._tables:
            return "table", id(value)
        if isinstance(value, tuple | frozenset):
            return type(value), *map(self._freeze, value)
        self._seen[id(value)] = len(self._seen), value
        self._items += len(value) if isinstance(value, list | deque | set | dict) else 1
        if self._items > MOST_ITEMS and not self._first:
            raise Refusal(f"what it remembers grows past {MOST_ITEMS} items")
        return type(value), self._contents(value)

    def _contents(self, value: Any) -> Any:
        if isinstance(value, dict):
            self._undo.append(partial(_refill, value, dict(value)))
            return tuple((self._freeze(key), self._freeze(item)) for key, item in value.items())
        if isinstance(value, list | deque | set | bytearray):
            self._undo.append(partial(_refill, value, list(value)))
            return (frozenset if isinstance(value, set) else tuple)(map(self._freeze, value))
        if isinstance(value, np.ndarray) and value.flags.writeable:
            self._undo.append(partial(np.copyto, value, value.copy()))
            return value.tobytes()
        if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
            raise Refusal(f"it has a random generator of its own; {OWN_CHANCE}")
        if isinstance(value, type | ModuleType | Struct) or isroutine(value) or not _has_attributes(value):
            return id(value)
        saved = _attributes(value)
        self._undo.append(partial(_put_attributes, value, saved))
        return tuple((name, self._freeze(saved[name])) for name in sorted(saved))


def _has_attributes(value: Any) -> bool:
    return hasattr(value, "__dict__") or bool(_slots(type(value)))


def _is_large(value: Any, room: int = MOST_ITEMS // 2) -> bool:
    size = value.size if isinstance(value, np.ndarray) else len(value)
    first = next(iter(value.values() if isinstance(value, dict) else value), None) if 0 < size <= room else None
    return size > room or (isinstance(first, tuple | list | dict) and _is_large(first, room // (size + 1)))


def history_within(thing: Any) -> Iterator[tuple[Any, dict[str, Callable[[], Any]]]]:
    """A bot and the objects that it declares, each with its History fields and how to make their first values."""
    makers = dict(plain_makers(_as_written(type(thing))))
    yield thing, {name: make for name, make in makers.items() if _regions(type(thing)).get(name) is Region.RUN}
    for name in makers:
        if isinstance(inner := getattr(thing, name, None), Plain):
            yield from history_within(inner)
