"""Plays a sample of games both compiled and interpreted, the first time that a set of rules and bots is compiled.

It is a second line of defence behind the translator. The verdict is cached with the code, so a warm start pays nothing.
"""

from __future__ import annotations

import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from rulewright.compiler import Routine, cache
from rulewright.engine.errors import RulewrightError
from rulewright.engine.inspecting import is_users
from rulewright.engine.variant import Variant
from rulewright.runner.lockstep import Lockstep
from rulewright.runner.watchdog import for_at_most

if TYPE_CHECKING:
    from rulewright.runner.table import Table

Agree = Callable[[Routine, Variant, int, int], bool]
"""Plays one whole game both ways, given its variant, seed and number, and tells whether the two agree."""

SEED = 0
_MOST_GAMES, _MOST_SECONDS = 40, 0.3
_SHORT_GAMES = 4, 16, 64
"""The turn limits of the first games, so that something is compared even where no whole game fits in the time."""
_verdicts: dict[str, str] = {}


class MismatchError(RulewrightError):
    """Compiled code played another game than Python did."""


def cross_check(table: Table, routine: Routine, agree: Agree | None = None) -> None:
    """Raises MismatchError. With `agree` the routine itself is tried; otherwise one that takes a step at a time is."""
    key = cache.digest("verdict", routine.digest, _sources(table))
    if difference := _remembered(key, partial(_first_difference, table, routine, agree)):
        raise MismatchError(
            f"Compiled and interpreted, {table.variant.name} is not the same game, so no result is given.\n"
            f"{difference}\n"
            "This is a fault in rulewright's compiler: please report it. "
            "Meanwhile, write that code another way, or use `simulate --interpreted`."
        )


def _sources(table: Table) -> list[list[str]]:
    """An edit that the translator wrongly overlooks would leave its digest as it was."""
    catalogue = table.variant.catalogue
    classes = catalogue.game, *catalogue.kinds, *(player.bot for player in table.players if player.bot)
    modules = {base.__module__ for cls in classes for base in cls.__mro__ if is_users(base)}
    return [linecache.getlines(getattr(sys.modules.get(name), "__file__", None) or "") for name in sorted(modules)]


def _remembered(key: str, find: Callable[[], str]) -> str:
    if key not in _verdicts:
        if (stored := cache.read(cache.folder(), key)) is None:
            cache.write(cache.folder(), key, stored := find().encode())
        _verdicts[key] = stored.decode()
    return _verdicts[key]


def _first_difference(table: Table, routine: Routine, agree: Agree | None) -> str:
    # Interpreted, a searching bot would not finish one decision in the time.
    searching = {seat.number for seat in table.seats if seat.bot and (seat.bot.always_compiled or seat.bot.sees_all)}
    if agree and not searching:
        differing, compared = _sample(_games(table.variant, short=True), partial(agree, routine.load()))
        if differing:
            variant, index = differing
            found = Lockstep(table).difference(variant, SEED, index)
            return found or f"In game {index} of seed {SEED}: the last position, a payoff or a measure differs."
        if compared:
            return ""
        searching = set(range(len(table.seats)))
    lockstep = Lockstep(table, searching)

    def in_lockstep() -> str:
        lockstep.load()
        differing, _ = _sample(_games(table.variant), lambda *game: not lockstep.difference(*game))
        return lockstep.difference(differing[0], SEED, differing[1]) if differing else ""

    return _remembered(cache.digest("verdict", lockstep.digest, _sources(table)), in_lockstep)


def _games(variant: Variant, *, short: bool = False) -> Iterator[tuple[Variant, int]]:
    if short and (turns := variant.params.get("max_turns")):
        for index, limit in enumerate(_SHORT_GAMES):
            if turns.least <= limit < variant.values["max_turns"]:
                with suppress(RulewrightError):  # A setup may insist on its limit.
                    yield variant.with_values({"max_turns": limit}), index
    yield from ((variant, index) for index in range(_MOST_GAMES))


def _sample(games: Iterator[tuple[Variant, int]], agree: Callable[..., bool]) -> tuple[tuple[Variant, int] | None, int]:
    """The first game that differs, if any, and how many were compared before the time ran out."""
    compared, differing = [], []

    def compare() -> None:
        for variant, index in games:
            if not agree(variant, SEED, index):
                differing.append((variant, index))
                return
            compared.append(index)

    for_at_most(_MOST_SECONDS, compare)
    return differing[0] if differing else None, len(compared)
