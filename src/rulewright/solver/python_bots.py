"""Enumerates a bot that does not compile, by running it as Python under every fall of its dice.

What the bot keeps in its attributes is saved and put back, and so is part of the state. What it may keep elsewhere,
and chance from other sources, cannot be seen. They are looked for by asking the same question twice.
"""

from __future__ import annotations

import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from inspect import getattr_static, isroutine
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from rulewright.engine.dice import mix
from rulewright.engine.errors import DefinitionError, RulewrightError
from rulewright.engine.game import Game
from rulewright.engine.layout import declarations, once_per_class, plain_makers, resolve, unmarked
from rulewright.engine.state import Plain, Region, Struct
from rulewright.engine.variant import Variant
from rulewright.runner.host import BotError, Host, deciding_method
from rulewright.runner.luck import Luck
from rulewright.runner.players import Player
from rulewright.solver.expanding import MOST_MEMORIES, MOST_PICKS
from rulewright.solver.minds import ENUMERATED, history_of, reads_history
from rulewright.solver.refusals import BotRefusedError

MOST_ITEMS, MOST_WAYS = 500, 20_000
_ALWAYS_TWICE, _THEN_EVERY = 5_000, 4
_OURS = tuple(str(Path(__file__).parents[1] / folder) for folder in ("engine", "runner", "solver"))
_OWN_CHANCE = "use `self.dice`, or `random.choice`, `randint` or `randrange`"

Picks = dict[tuple[int, ...], float]
"""By the number of what the bot then remembers, followed by its action's cells."""


class _Refusal(BaseException):
    """No Exception, so that it passes through the bot's own handlers."""


class _Generator(random.Random):
    """Stands behind the `random` module. Whole numbers come from the dice."""

    luck: Luck

    def _randbelow(self, total: int) -> int:
        return self.luck.below(total)

    def random(self) -> float:
        raise _Refusal(f"it draws fractions from `random`; {_OWN_CHANCE}")


class _EveryLuck(Luck):
    """Dice that follow the odometer of a game."""

    __slots__ = ("_game",)

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(0)
        self._game, self._generator = game, _Generator(0)
        self._generator.luck = self

    @property
    def game(self) -> Any:
        return self._game


def _relays(cls: type) -> set[Any]:
    return {each.__code__ for base in cls.__mro__ for each in vars(base).values() if hasattr(each, "is_relay")}


def _tripwire(cls: type, name: str, relays: set[Any]) -> property:
    inner = getattr_static(cls, name, None)

    def read(self: Any) -> Any:
        code = sys._getframe(1).f_code
        if code not in relays and not code.co_filename.startswith(_OURS):
            raise _Refusal(reads_history(name))
        return inner.__get__(self, cls) if hasattr(inner, "__set__") else vars(self)[name]

    def write(self: Any, value: Any) -> None:
        if hasattr(inner, "__set__"):
            inner.__set__(self, value)
        else:
            vars(self)[name] = value

    return property(read, write)


def _watch(thing: Any, names: list[str], relays: set[Any]) -> None:
    """From now on, only a relay may read these attributes."""
    cls: Any = type(thing)
    watched = type(cls)(cls.__name__, (cls,), {"__slots__": (), "__module__": cls.__module__})
    for name in names:
        setattr(watched, name, _tripwire(cls, name, relays))
    thing.__class__ = watched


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


class _Memory:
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
            raise _Refusal(f"what it remembers grows past {MOST_ITEMS} items")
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
            raise _Refusal(f"it has a random generator of its own; {_OWN_CHANCE}")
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


class PythonBot(Host):
    def __init__(self, variant: Variant, player: Player, seat: int, counts_turns: bool) -> None:
        assert player.bot is not None
        super().__init__(variant, player.bot)
        self._name, self._seat, self._asked, self._counts_turns = player.name, seat, 0, counts_turns
        self._view, self._relays = variant.empty(ENUMERATED), _relays(player.bot) | _relays(variant.game_class)
        history = [each.name for each in history_of(variant.game_class) if each.name != "turns" or not counts_turns]
        _watch(self._view, history, self._relays)
        self._dice = _EveryLuck(self._view)
        self._tables: dict[int, Any] = {}
        self._marks: dict[Hashable, int] = {}
        self._memories: list[tuple[_Memory, Any, list[tuple[Any, str, Any]]]] = []
        self._fingerprint = b""

    def _luck(self, key: int) -> Luck:
        return self._dice

    def beginnings(self) -> Picks:
        picks = self._enumerate(self._begin)
        self._fingerprint = self._pickled_tables()
        return picks

    def picks(self, game: Game[Any], mark: int) -> Picks:
        picks = self._enumerate(partial(self._decide, game, mark, 0))
        self._asked += 1
        if self._asked <= _ALWAYS_TWICE or self._asked % _THEN_EVERY == 0:
            later = 0 if self._counts_turns else 1 + mix(self._asked) % (4 << self._asked % 9)
            if self._enumerate(partial(self._decide, game, mark, later)) != picks:
                raise self._refused(
                    "asked twice in the same position it answered differently, so it goes by the turn's number, "
                    "remembers something outside its attributes, or has chance from elsewhere than `self.dice`"
                )
        return picks

    def finish(self) -> None:
        if self._pickled_tables() != self._fingerprint:
            raise self._refused(f"it changes a table of over {MOST_ITEMS // 2} items as it plays")

    def _pickled_tables(self) -> bytes:
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            return pickle.dumps(list(self._tables.values()))
        return b""

    def _refused(self, reason: str) -> BotRefusedError:
        return BotRefusedError.of(self._name, self._seat, reason)

    def _enumerate(self, run: Callable[[], tuple[int, ...]]) -> Picks:
        odometer, picks = self._view.odometer, Picks()
        odometer.reset()
        try:
            for _ in range(MOST_WAYS):
                pick = run()
                picks[pick] = picks.get(pick, 0.0) + odometer.chance()
                if not odometer.advance() and len(picks) < MOST_PICKS:
                    break
            else:
                raise _Refusal(f"its dice can fall in over {MOST_WAYS:,} ways for one decision")
            assert self._dice._generator is not None
            if self._dice._generator.getstate() != _untouched():
                self._dice._generator.random()
        except _Refusal as refusal:
            raise self._refused(str(refusal)) from None
        except BotError as error:
            if len(odometer._draws) == odometer._draws.capacity:
                raise self._refused("there is no limit to the dice that it may roll for one decision") from None
            raise RulewrightError(f"The bot {self._name} failed in a position that play can reach:\n{error}") from error
        return picks

    def _begin(self) -> tuple[int, ...]:
        self.begin(0, 0)
        bot, history = self._playing[0][0].__self__, []
        for thing in list(_objects(bot)):
            names = [name for name, region in _regions(type(thing)).items() if region is Region.RUN]
            history += [(thing, name, make) for name, make in plain_makers(_as_written(type(thing))) if name in names]
            if names:
                _watch(thing, names, self._relays)
        _Memory(bot, self._tables, first=True)
        return self._mark(self._playing[0], history), *[0] * self._action.size

    def _decide(self, game: Any, mark: int, later: int) -> tuple[int, ...]:
        memory, self._playing[0], history = self._memories[mark]
        memory.put_back()
        for thing, name, make in history:
            setattr(thing, name, make())
        if not self.bot.observes:
            self._view.show(game, self._seat)
            self._view.turns += later
        cells = self.choose([0], [game.observe(self._seat) if self.bot.observes else self._view])
        action = self._action.assemble(game._world, cells.tolist())
        if not game.accepts(self._seat, action):
            refusal = f"{game.describe_action(self._seat, action)} is not allowed now."
            raise BotError(0, f"  {deciding_method(self.bot)}\n{refusal}")
        return self._mark(self._playing[0], history), *cells

    def _mark(self, playing: Any, history: list[tuple[Any, str, Any]]) -> int:
        memory = _Memory(playing[0].__self__, self._tables)
        if memory.key not in self._marks:
            if len(self._memories) >= MOST_MEMORIES:
                raise _Refusal(f"what it remembers takes over {MOST_MEMORIES:,} values")
            self._marks[memory.key] = len(self._memories)
            self._memories.append((memory, playing, history))
        return self._marks[memory.key]


@cache
def _untouched() -> Any:
    return random.Random(0).getstate()


def _objects(thing: Any) -> Iterator[Any]:
    yield thing
    for name, _ in plain_makers(_as_written(type(thing))):
        if isinstance(inner := getattr(thing, name, None), Plain):
            yield from _objects(inner)
