"""Runs one seat's bot as ordinary Python, for one game or for many at once."""

from __future__ import annotations

import inspect
import struct
from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import starmap
from types import FunctionType
from typing import Any

from rulewright.engine import shapes
from rulewright.engine.bots import bot_params
from rulewright.engine.dice import derive
from rulewright.engine.errors import PlayError, RulewrightError
from rulewright.engine.files import describe_failure
from rulewright.engine.layout import once_per_class, plain_makers, where
from rulewright.engine.mistakes import ships
from rulewright.engine.sets import sort_sets_of
from rulewright.engine.variant import Variant
from rulewright.runner.bot_dice import BotDice, QuickBotDice, redirect_imports, running
from rulewright.runner.players import BotClass


class BotError(RulewrightError):
    """A bot raised, or returned what is no action. `slot` tells in which of its games."""

    def __init__(self, slot: int, reason: str) -> None:
        super().__init__(reason)
        self.slot = slot

    def unrepeatable(self, name: str, seed: int, index: int) -> PlayError:
        advice = "It did not fail when that game was played alone, so it keeps something from one game to the next."
        return PlayError(f"The bot {name} failed in game {index} of seed {seed}:\n{self}\n{advice}", seed, index)


@once_per_class
def deciding_method(bot: type) -> str:
    """The place of the author's own method that decides, for blame when there is no traceback."""
    methods = [value for value in vars(bot).values() if inspect.isfunction(value)]
    inherited = [each for each in methods if any(hasattr(base, each.__name__) for base in bot.__bases__)]
    deciding = [each for each in inherited if each.__name__ not in ("__init__", "prepare", "equip")]
    return where(deciding[0] if deciding else bot)


def cell_parts(shape: shapes.Shape) -> tuple[shapes.Shape, ...]:
    return shape.parts if isinstance(shape, shapes.Record) else (shape,)


def _is_its_own_cell(part: shapes.Shape) -> bool:
    members: tuple[Any, ...] = part.members if isinstance(part, shapes.Member) else ()
    return isinstance(part, shapes.Whole | shapes.Flag | shapes.Member) and members == tuple(range(len(members)))


@once_per_class
def _quickened(bot: BotClass) -> BotClass:
    """The same bot, arranged to suit CPython, which tunes each function for one class and prefers slots."""
    sort_sets_of(bot)
    names = {name: value for base in reversed(bot.__mro__[:-1]) for name, value in vars(base).items()}
    own: dict[str, Any] = {"__module__": bot.__module__, "__qualname__": bot.__qualname__}
    for name, value in names.items():
        if isinstance(value, FunctionType) and value.__module__.startswith("rulewright.") and not value.__kwdefaults__:
            own[name] = FunctionType(
                value.__code__.replace(), value.__globals__, name, value.__defaults__, value.__closure__
            )
            vars(own[name]).update(vars(value))
    own["_makers"] = makers = plain_makers(bot)
    own["__slots__"] = (*(name for name, _ in makers), *bot_params(bot), "dice")
    return type(bot)(bot.__name__, (bot,), own)  # type: ignore[misc,no-any-return]


class Host:
    """Each game under way has a slot, which is any number."""

    def __init__(self, variant: Variant, bot: BotClass) -> None:
        redirect_imports(bot)
        self.bot, self.instance_class = bot, _quickened(bot)
        self._world = variant.template._world
        self._action, self._sight = variant.catalogue.action, variant.catalogue.sight
        self._values = {name: variant.values.get(param.name, param.default) for name, param in bot_params(bot).items()}
        self._playing: dict[int, tuple[Any, BotDice]] = {}
        self._pack = struct.Struct(f"{self._action.size}q").pack
        self._flat = isinstance(self._action, shapes.Record) and all(map(_is_its_own_cell, self._action.parts))

    def begin(self, slot: int, key: int) -> None:
        """A fresh bot, whose chance comes from the stream `key`."""
        running.dice = dice = self._dice_for(key)
        try:
            bot = self.instance_class.__new__(self.instance_class)
            bot.dice = dice
            for name, value in self._values.items():
                setattr(bot, name, value)
            bot._equip_for_engine()
            bot.__init__()
            bot.prepare()
        except (Exception, SystemExit) as error:
            raise BotError(slot, self._blame(error)) from error
        finally:
            running.dice = None
        self._playing[slot] = bot._choose_for_engine, dice

    def _dice_for(self, key: int) -> BotDice:
        return QuickBotDice(key)

    def end(self, slots: Iterable[int]) -> None:
        """Frees the bots of games that are over."""
        for slot in slots:
            self._playing.pop(slot, None)

    def bots(self) -> dict[int, tuple[Any, BotDice]]:
        """Each slot's bot and its dice, to be copied and given to `resume`."""
        return {slot: (choose.__self__, dice) for slot, (choose, dice) in self._playing.items()}

    def resume(self, bots: dict[int, tuple[Any, BotDice]]) -> None:
        self._playing = {slot: (bot._choose_for_engine, dice) for slot, (bot, dice) in bots.items()}

    def _blame(self, error: BaseException) -> str:
        """An error from the game's own base class is about what the author's method returned."""
        told, place = describe_failure(error), deciding_method(self.bot)
        if ships(self.bot) or place.rpartition(", line")[0] in told:
            return told
        return f"  {place}\n{told.splitlines()[-1]}"

    def sights(self, columns: Sequence[Sequence[int]]) -> Iterable[Any]:
        """The records that the game's `observe` made, from a column of cells for each field."""
        decoded: list[Iterable[Any]] = []
        for part, column in zip(self._sight.parts, columns, strict=True):
            if isinstance(part, shapes.Member):
                decoded.append(map(part.members.__getitem__, column))
            else:
                decoded.append(
                    column if isinstance(part, shapes.Whole) else map(partial(part.decode, self._world), column)
                )
        rows = zip(*decoded, strict=True)
        unpacks = hasattr(self.bot._choose_for_engine, "is_relay")
        return rows if unpacks else map(partial(tuple.__new__, self._sight.cls), rows)

    def choose(self, slots: Sequence[int], views: Iterable[Any], failed: list[BotError] | None = None) -> array[int]:
        """The cells of each slot's action, in a row. Given a list, failures go there and their cells are zeros."""
        actions: list[Any] = []
        current, append = vars(running), actions.append  # Much quicker than the thread-local's attribute.
        waiting = zip(views, map(self._playing.__getitem__, slots), strict=True)
        while len(actions) < len(slots):
            try:
                if self.bot.observes:
                    for view, (choose, current["dice"]) in waiting:
                        append(choose(view))
                else:
                    for view, (choose, current["dice"]) in waiting:
                        view.dice.seed(derive(current["dice"]._state, view.turns))
                        append(choose(view))
            except (Exception, SystemExit) as error:
                current["dice"] = None
                _note(BotError(slots[len(actions)], self._blame(error)), failed)
                append(self._action.assemble(self._world, [0] * self._action.size))
            finally:
                current["dice"] = None
        return self._cells(slots, actions, failed)

    def _cells(self, slots: Sequence[int], actions: list[Any], failed: list[BotError] | None) -> array[int]:
        try:
            if self._flat:
                return array("q", b"".join(starmap(self._pack, actions)))
        except (TypeError, struct.error):
            pass  # The slow way says which one is wrong.
        cells = array("q")
        for slot, action in zip(slots, actions, strict=True):
            try:
                cells.extend(self._action.flatten(self._world, action))
            except (TypeError, ValueError, OverflowError) as error:
                _note(BotError(slot, f"  {deciding_method(self.bot)}\nIt returned no action: {error}"), failed)
                cells.extend([0] * self._action.size)
        return cells


def _note(error: BotError, failed: list[BotError] | None) -> None:
    if failed is None:
        raise error
    failed.append(error)
