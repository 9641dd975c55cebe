"""Stops a run in which a Python bot's play depends on what it keeps outside its own instance.

Such a bot's games are not independent: they change with `--jobs`, cannot be played again alone, and have no honest
interval. A cache or a log on the class does no harm, so a change there is only the cue for a trial.
"""

from __future__ import annotations

import contextlib
import io
import itertools
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any, NamedTuple

from rulewright.engine.errors import DefinitionError, PlayError
from rulewright.engine.inspecting import filled_cells, is_users, names_used, rebind, wrapped_by
from rulewright.engine.layout import where
from rulewright.engine.sets import sort_sets_of
from rulewright.engine.variant import Variant
from rulewright.runner.match import Match
from rulewright.runner.players import Player

_MOST_PLACES = 50_000
_FEWEST_GAMES, _MOST_GAMES, _MOST_ACTIONS = 2, 16, 400
_GAMES_FOR_EACH_TRIED = 8
_ABSENT = object()
_ENGINES_OWN = "_makers", "__annotations__", "__abstractmethods__"


class _Place(NamedTuple):
    """Something that can change, and how to take its state and put it back."""

    name: str
    read: Callable[[], list[Any]]
    write: Callable[[list[Any]], object]


def _refill(container: Any, items: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        dict.update(container, zip(items[::2], items[1::2], strict=True))
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


def _contents(container: Any) -> list[Any]:
    return list(itertools.chain.from_iterable(container.items()) if isinstance(container, dict) else container)


def _rebind(holder: Any, name: str, values: list[Any]) -> None:
    if values[0] is not _ABSENT:
        rebind(holder, name, values[0])
    elif isinstance(holder, dict):
        del holder[name]
    else:
        delattr(holder, name)


def _binding(label: str, holder: Any, name: str) -> _Place:
    values = holder if isinstance(holder, dict) else vars(holder)
    return _Place(label, lambda: [values.get(name, _ABSENT)], partial(_rebind, holder, name))


def _class_places(cls: type) -> Iterator[_Place]:
    """One for each name that its methods use, since they may set one that it does not have yet."""
    methods = [getattr(value, "__func__", value) for value in vars(cls).values()]
    used = {name for method in methods if isinstance(method, FunctionType) for name in names_used(method)}
    for name in sorted((used | vars(cls).keys()).difference(_ENGINES_OWN)):
        yield _binding(f"{cls.__name__}.{name}", cls, name)


def _function_places(function: FunctionType) -> Iterator[_Place]:
    names = names_used(function)
    for name in names:
        yield _binding(name, function.__globals__, name)
        if isinstance(module := function.__globals__.get(name), ModuleType) and is_users(module):
            yield from (_binding(f"{name}.{each}", module, each) for each in names)
    yield from itertools.starmap(_cell_place, filled_cells(function).items())


def _cell_place(name: str, cell: CellType) -> _Place:
    return _Place(name, lambda: [cell.cell_contents], partial(_rebind, cell, "cell_contents"))


def _data_place(name: str, data: Any) -> _Place | None:
    numpy = sys.modules.get("numpy")
    if isinstance(data, list | dict | set | deque | bytearray):
        return _Place(name, partial(_contents, data), partial(_refill, data))
    if isinstance(data, random.Random) and not isinstance(data, random.SystemRandom):
        return _Place(name, lambda: [data.getstate()], lambda state: data.setstate(*state))
    if numpy and isinstance(data, numpy.ndarray) and data.flags.writeable and not data.dtype.hasobject:
        shaped = partial(numpy.ndarray, data.shape, data.dtype)
        return _Place(name, lambda: [data.tobytes()], lambda state: numpy.copyto(data, shaped(*state)))
    if numpy and type(data).__module__.startswith("numpy.random") and hasattr(data, "bit_generator"):
        bits = data.bit_generator
        return _Place(name, lambda: [pickle.dumps(bits.state)], lambda old: setattr(bits, "state", pickle.loads(*old)))
    if isinstance(data, Iterator) and not isinstance(data, io.IOBase):
        # Its state can be neither read nor put back, so it counts as changed.
        return _Place(name, lambda: [object()], lambda state: None)
    return None


def _parts(name: str, thing: Any) -> tuple[list[_Place], list[Any]]:
    """The places within something, and what else it leads to."""
    if isinstance(thing, type):
        return (list(_class_places(thing)), list(thing.__bases__)) if is_users(thing) else ([], [])
    if isinstance(thing, FunctionType):
        defaults = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values(), vars(thing)]
        return (list(_function_places(thing)), defaults) if is_users(thing) else ([], [])
    if isinstance(thing, tuple):
        return [], list(thing)
    if place := _data_place(name, thing):
        return [place], []
    if is_users(type(thing)):
        return [], [type(thing), getattr(thing, "__dict__", None)]
    return [], wrapped_by(thing)


def _same(old: Any, new: Any) -> bool:
    return old is new or (type(old) is type(new) and type(old) in (int, float, str, bytes, tuple) and old == new)


class Snapshot:
    """What a bot's class can reach and change: class attributes, globals, closures, defaults, and their contents."""

    def __init__(self, bot: type) -> None:
        sort_sets_of(bot)  # It replaces constants, which is no doing of the bot's.
        self._kept: list[tuple[_Place, list[Any]]] = []
        found, seen = deque[tuple[str, Any]]([(bot.__name__, bot)]), {id(bot): bot}
        while found and len(self._kept) < _MOST_PLACES:
            name, thing = found.popleft()
            places, others = _parts(name, thing)
            kept = [(place, place.read()) for place in places]
            self._kept += kept
            for label, values in (*((place.name, values) for place, values in kept), (name, others)):
                for value in values:
                    if not isinstance(value, int | float | str | bytes | None) and id(value) not in seen:
                        seen[id(value)] = value
                        found.append((label, value))
        self.has_iterators = any(
            isinstance(each, Iterator) and not isinstance(each, io.IOBase) for each in seen.values()
        )

    def _changes(self) -> list[tuple[_Place, list[Any]]]:
        def differs(old: list[Any], new: list[Any]) -> bool:
            try:
                return len(old) != len(new) or not all(map(_same, old, new))
            except ValueError:  # Tuples of arrays cannot be compared.
                return True

        return [(place, old) for place, old in self._kept if differs(old, place.read())]

    def changed(self) -> list[str]:
        return list(dict.fromkeys(place.name for place, _ in self._changes()))

    def restore(self) -> None:
        for place, old in self._changes():
            place.write(old)


class SharedStateGuard:
    """Make one before any game is played, and tell it of each slice afterwards."""

    def __init__(self, players: Sequence[Player]) -> None:
        self._players = players
        self._at_first = {each.bot: Snapshot(each.bot) for each in players if each.bot and is_users(each.bot)}
        self._played = self._next_check = 0
        self._alone: dict[tuple[Variant, int, int], list[object]] = {}

    def played(self, variant: Variant, seed: int, games: int) -> None:
        """Raises DefinitionError. The checks grow rarer as a run goes on."""
        self._played += games
        if self._played < max(self._next_check, _FEWEST_GAMES):
            return
        self._next_check = 2 * self._played
        changed = {bot: names for bot, snapshot in self._at_first.items() if (names := snapshot.changed())}
        if changed and self._matters(variant, seed):
            for snapshot in self._at_first.values():
                snapshot.restore()
            raise DefinitionError("\n".join(itertools.starmap(_complaint, changed.items())))

    def _matters(self, variant: Variant, seed: int) -> bool:
        """Whether games played side by side now go otherwise than one by one at the start. It leaves no trace."""
        games = max(_FEWEST_GAMES, min(_MOST_GAMES, self._played // _GAMES_FOR_EACH_TRIED))
        now = [Snapshot(bot) for bot in self._at_first]
        try:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                together = self._actions(variant, seed, range(games))
                if (variant, seed, games) not in self._alone:
                    self._alone = {(variant, seed, games): self._one_by_one(variant, seed, games)}
                alone = self._alone[variant, seed, games]
                if together == alone:
                    return False
                # A bot that draws from the clock never repeats, whatever it keeps.
                opaque = any(snapshot.has_iterators for snapshot in self._at_first.values())
                return opaque or alone == self._one_by_one(variant, seed, games)
        finally:
            for snapshot in now:
                snapshot.restore()

    def _one_by_one(self, variant: Variant, seed: int, games: int) -> list[object]:
        for snapshot in self._at_first.values():
            snapshot.restore()
        return [actions for index in range(games) for actions in self._actions(variant, seed, [index])]

    def _actions(self, variant: Variant, seed: int, indexes: Sequence[int]) -> list[object]:
        try:
            matches = [Match(variant, self._players, seed, index, recorder=None) for index in indexes]
            while playing := [each for each in matches if not each.game.over and len(each.actions) < _MOST_ACTIONS]:
                for match in playing:
                    match.step()
        except PlayError as error:
            return [str(error)]
        return [match.actions for match in matches]


def _complaint(bot: type, names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:5])
    return (
        f"{where(bot)}: {bot.__name__} keeps something from one game to the next, in {listed}, and plays by it. "
        "Its results would change with --jobs, and no game could be played again. "
        "Keep it on `self` instead, and give it its first value in `prepare`."
    )
