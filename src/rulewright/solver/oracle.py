"""A solved game that can be asked about any position, for the player `best` and for hints."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rulewright.compiler import Routine
from rulewright.engine.bots import Bot, bot_name
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.runner.players import BotClass, Player, own_bots, seated
from rulewright.runner.seats import Seat
from rulewright.runner.table import try_out
from rulewright.solver.answers import Answer, work_out
from rulewright.solver.enumerator import run_rules
from rulewright.solver.keys import WIDTH, KeySet
from rulewright.solver.lookup import number_of_situation, state_of
from rulewright.solver.packing import Packing
from rulewright.solver.problem import BEST, Problem, Sight, Translations, means_for
from rulewright.solver.refusals import BotRefusedError
from rulewright.solver.situations import situation_of
from rulewright.solver.strategies import BySituation, ByState, Table


class Region:
    """All that can be reached from one position."""

    def __init__(self, answer: Answer, keys: KeySet | None = None) -> None:
        """`keys` are those of the positions, where `best` goes by them."""
        assert answer.strategy is not None
        self.answer, self.strategy, self._keys, shared = answer, answer.strategy, keys, answer.space.enumerator
        self.spans, self.counts_turns = shared.position, "turns" in shared.known
        self.recalls = shared.problem.sight is Sight.RECALL
        self.packing = Packing(shared.layout.first, shared.layout.places, np.zeros(0, dtype=np.int64))
        self._tables: dict[int, Table] = {}

    def side_of(self, seat: int) -> int:
        return self.answer.space.problem.best.index(seat)

    def table_of(self, seat: int) -> Table:
        if seat not in self._tables:
            self._tables[seat] = self.strategy.table(self.side_of(seat))
        return self._tables[seat]

    def keys_of(self, seat: int) -> KeySet:
        if isinstance(self.strategy, BySituation):
            return self.strategy.keys[self.side_of(seat)]
        assert self._keys is not None
        return self._keys

    def number_of(self, view: Game[Any]) -> int:
        """Of the state, or of the situation, of the view's seat. Negative if it is not there."""
        keys = KeySet(*(each.data for each in self.keys_of(view.seat)))
        key = [0] * keys.sizes[WIDTH]
        if isinstance(self.strategy, ByState):
            return state_of(view, self.spans, Packing(*(each.data for each in self.packing)), keys, key)
        return number_of_situation(situation_of(view, view.seat, self.recalls, self.counts_turns), keys, key)


class Oracle:
    """It takes a seat with no bot, or with one that it cannot foresee, to play as well as can be."""

    def __init__(
        self,
        variant: Variant,
        bots: Sequence[BotClass | None],
        open_hands: bool,
        memory: float,
        *,
        limited: bool = False,
        brackets: bool = True,
    ) -> None:
        self.variant, self.open_hands, self.memory, self._brackets = variant, open_hands, memory, brackets
        own, self._translations = own_bots(variant), Translations()
        self.bots = foreseen_bots(bots)
        self.digest = digest_of(variant, self.bots)
        players = [Player(bot_name(bot) if bot else BEST, bot, bot in own or _is_ours(bot)) for bot in self.bots]
        problem = Problem(
            variant, seated(variant, players), Sight.OPEN_HANDS if open_hands else Sight.POSITION, limited
        )
        self._nobody = problem.optimising(range(variant.seats))
        try:
            region = self._solve(problem)
        except BotRefusedError:
            if variant.seats > 2:
                raise
            region = None
        region = region or self._solve(self._nobody)
        assert region is not None
        self.regions = [region]

    def _solve(self, problem: Problem) -> Region | None:
        """None if, with open hands, the position does not tell what the given bots remember."""
        with means_for(self.memory, None, translations=self._translations) as means:
            answer = work_out(problem, means, brackets=self._brackets)
        if isinstance(answer.strategy, BySituation):
            return Region(answer)
        return Region(answer, keys) if (keys := answer.space.positions()) else None

    def locate(self, view: Game[Any]) -> tuple[Region, int]:
        """A position of an open game that no play from the menu leads to is solved when it first comes up."""
        for region in self.regions:
            if (number := region.number_of(view)) >= 0 or isinstance(region.strategy, BySituation):
                return region, number
        root = self.variant.copy_of(view)
        root.seat = 0 if view.simultaneous else view.seat
        # It was open as far as anyone could tell, and what the seat has been shown is all there is to go by.
        problem = replace(self._nobody, root=root, sight=Sight.OPEN_HANDS, limited=self.regions[0].answer.limited)
        found = self._solve(problem)
        assert found is not None
        self.regions[1:] = [found]
        return found, found.number_of(view)


def foreseen_bots(bots: Sequence[BotClass | None]) -> list[BotClass | None]:
    return [None if bot is None or bot.always_compiled or bot._optimal else bot for bot in bots]


def _is_ours(bot: BotClass | None) -> bool:
    return bot is not None and bot.__module__ == Bot.__module__


def digest_of(variant: Variant, bots: Sequence[BotClass | None]) -> tuple[str, ...]:
    """Of the rules and of the bots that compile, as they are now. A variant's parameters and setup never change."""
    digests = [Routine(variant.catalogue, run_rules, int).digest]
    for number, bot in enumerate(foreseen_bots(bots)):
        if bot is not None and not _is_ours(bot):
            with suppress(DefinitionError):
                seat = Seat(number, bot, 1 << 32, variant.catalogue.size, bot.observes)
                digests.append(Routine(variant.catalogue, try_out, seat).digest)
    return tuple(digests)
