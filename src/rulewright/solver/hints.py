"""Hints: each legal action with what it is worth, if the seat plays as well as can be from then on."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rulewright.compiler.routine import preparing_seconds
from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.mistakes import ships
from rulewright.engine.variant import Variant
from rulewright.runner.players import Player, find_player, seated
from rulewright.runner.table import CompiledHost
from rulewright.solver.answers import limit_of
from rulewright.solver.chains import Chain
from rulewright.solver.graph import Objective, amounts, entries, row_of
from rulewright.solver.kernels import Floats
from rulewright.solver.oracle import Oracle, Region, digest_of
from rulewright.solver.problem import OPEN_HANDS
from rulewright.solver.progress import EXPLORING, on_solve
from rulewright.solver.refusals import HiddenError, TooLargeError, UnboundedError, UnsolvableError
from rulewright.solver.sequence_form import plan_of
from rulewright.solver.store import chosen_memory
from rulewright.solver.strategies import ByState, table_shape
from rulewright.solver.values import Care
from rulewright.stats.formatting import percent

HINT_GIGABYTES, HINT_SECONDS = 2.0, 20.0
_UNNOTICED = 1e-4
"""A chance of meeting the turn limit that hints, with their one decimal, can leave out."""
_WHY_NOT: dict[type, str] = {HiddenError: "part of the game is hidden", TooLargeError: "the game is too large"}


@dataclass(frozen=True)
class Advice:
    action: Any
    words: str
    chance: float | None
    """Of winning. None, as are the other figures, where the action is only what a search suggests."""
    losing: float | None = None
    """In a game of two seats, the other's chance of winning."""
    turns: float | None = None
    """Where the win is certain from every position, the mean turns that it still takes."""
    share: float = 1.0
    """How often `best` would take this action."""
    payoff: float | None = None
    """The mean for the whole game, with the rewards so far."""
    chances: tuple[float, ...] | None = None
    """Every seat's, as are `payoffs`."""
    payoffs: tuple[float, ...] | None = None


class Adviser:
    """Solves at the first request, and again if the rules change. `players` are as for a Match: a human has no bot."""

    def __init__(self, variant: Variant, players: Sequence[Player], *, open_hands: bool = False) -> None:
        self.variant, self.players = variant, list(players)
        self.open_hands = open_hands or bool(variant.values.get(OPEN_HANDS))
        self._bots = [player.bot for player in players]
        self._digest: tuple[str, ...] = ()
        self._forget()

    def _forget(self) -> None:
        self._oracle: Oracle | None = None
        self._refusal: UnsolvableError | None = None
        self._prospects: dict[Region, _Prospects] = {}
        self._searchers: dict[int, CompiledHost] = {}

    def advise(self, game: Game[Any], seat: int, *, exact: bool = False) -> list[Advice]:
        """The best first. `game` is the real one; without open hands only what `seat` knows of it is used.

        With `exact`, UnsolvableError is raised where the hint would be a search's pick.
        """
        self._notice_edits()
        view = self.variant.copy_of(game, None if self.open_hands else seat)
        view.seat = seat
        try:
            if self._refusal is None:
                with _impatiently():
                    if advice := self._exactly(view, seat):
                        return advice
        except UnsolvableError as refusal:
            self._refusal = refusal
        reason = self._refusal or HiddenError("Play has left the menu, or this game has kept no information keys.")
        if exact:
            raise reason
        return [self._by_search(self.variant.copy_of(game, seat), seat, reason)]

    def _notice_edits(self) -> None:
        """What ships does not change, and is not worth translating again for each hint."""
        own = self.variant.includes or not all(map(ships, [self.variant.game_class, *filter(None, self._bots)]))
        if (own or not self._digest) and (digest := digest_of(self.variant, self._bots)) != self._digest:
            self._digest = digest
            self._forget()

    def _solved(self, limited: bool = False) -> Oracle:
        for bot in () if limited else self._bots:
            kept: Oracle | None = getattr(bot, "_oracle", None) if bot and bot._optimal else None
            if kept and (kept.variant, kept.digest, kept.open_hands) == (self.variant, self._digest, self.open_hands):
                if kept.regions[0].answer.bracket:
                    raise HiddenError("The game has too many histories for exact hints.")
                return kept
        memory = chosen_memory(None, HINT_GIGABYTES)
        return Oracle(self.variant, self._bots, self.open_hands, memory, limited=limited, brackets=False)

    def _exactly(self, view: Game[Any], seat: int) -> list[Advice]:
        oracle = self._oracle = self._oracle or self._solved()
        region, number = oracle.locate(view)
        if number < 0:
            return []
        self._prospects = {kept: self._prospects.get(kept) or _Prospects(kept) for kept in oracle.regions}
        if not self._prospects[region].hold_at(view):
            self._oracle = self._solved(limited=True)
            return self._exactly(view, seat)
        advice = self._prospects[region].advice(view, seat, number)
        advice.sort(
            key=lambda each: (-each.share, -round(each.payoff or 0, 9), -round(each.chance or 0, 9), each.turns)
        )
        words = [_words(each, self.variant.scored) for each in advice]
        words[0] += " (best)" * (words[0] in words[1:] and advice[0].share == 1)
        return [replace(each, words=text) for each, text in zip(advice, words, strict=True)]

    def _by_search(self, view: Game[Any], seat: int, reason: UnsolvableError) -> Advice:
        if seat not in self._searchers:
            searching = seated(self.variant, [find_player(self.variant, "mcts")] * self.variant.seats)
            self._searchers[seat] = CompiledHost(self.variant, searching[seat], seat)
        self._searchers[seat].begin(0, view.turns)
        cells = self._searchers[seat].choose([0], [view])
        why = _WHY_NOT.get(type(reason), "the game cannot be solved")
        action = self.variant.catalogue.action.assemble(view._world, cells.tolist())
        return Advice(action, f"a search's pick; no exact chance, as {why}", None)


class _Prospects:
    """What follows from each state of a region, under its strategy."""

    def __init__(self, region: Region) -> None:
        self.region, self.model, self.strategy = region, region.answer.space.model, region.strategy
        self._limit, self._safe = limit_of(region.answer.space, _UNNOTICED), np.inf
        """The fewest turns left that are known to be enough."""

    @cached_property
    def _chain(self) -> Chain:
        return Chain(*self.strategy.chain(everywhere=True), Care(), everywhere=True)

    def hold_at(self, view: Game[Any]) -> bool:
        """Whether they still do with the turns that are left. A person may have used up more than `best` would."""
        if self._limit is None:
            return True
        left = self._limit.turns - getattr(view, next(iter(self.region.answer.space.problem.limits)))
        for turns in (left // 2, left):
            try:
                if turns > 0 and left < self._safe:
                    late = self._chain.overrun(replace(self._limit, turns=turns))
                    self._safe = turns if late.chance <= _UNNOTICED else self._safe
            except UnboundedError:
                return False
        return bool(left >= self._safe)

    @cached_property
    def _figures(self) -> list[tuple[Objective, Floats]]:
        """Each seat's chance of winning, then each one's payoff, and last the turns if the winner is certain."""
        model, seats = self.model, range(self.model.seats)
        objectives = [*map(model.winning, seats), *map(model.payoff, seats)]
        if not self._chain.endless and model.winners[self._chain.endings].all(axis=0).any():
            objectives.append(model.turns())
        return [(objective, self._chain.values(objective)) for objective in objectives]

    def _belief(self, side: int, number: int) -> list[tuple[int, float]]:
        """The states that the seat may be in, each with its chance."""
        strategy = self.strategy
        if isinstance(strategy, ByState):
            return [(number, 1.0)]
        assert strategy.paths is not None
        states = np.flatnonzero(strategy.sets[side] == number)
        theirs = plan_of(strategy.sides[1 - side], strategy.mixes[1 - side])[strategy.paths[2 - side][states]]
        weights = strategy.paths.chance[states] * (theirs if theirs.any() else 1.0)
        return list(zip(states.tolist(), (weights / weights.sum()).tolist(), strict=True))

    def _worth(self, state: int, choice: int) -> Floats:
        graph = self.model.graph
        start, end, shift = entries(graph, state, choice)
        chances, targets = graph.patterns.chance[start:end], graph.target[start + shift : end + shift]
        own = amounts(graph)[row_of(graph, state, choice)]
        return np.array([chances @ values[targets] + own @ objective.weights for objective, values in self._figures])

    def advice(self, view: Game[Any], seat: int, number: int) -> list[Advice]:
        graph, seats, side = self.model.graph, self.model.seats, self.region.side_of(seat)
        control.list_options(view, seat)
        options, belief = list(view._options), self._belief(side, number)
        worth = np.zeros((len(options), len(self._figures)))
        for state, weight in belief:
            table = np.arange(*graph.first_choice[state : state + 2]).reshape(table_shape(graph, state))
            for (row, column), choice in np.ndenumerate(table.T if side else table):
                if share := weight * self.strategy.mix(state, 1 - side)[column]:
                    worth[row] += share * self._worth(state, int(choice))
        certain = len(self._figures) > 2 * seats and self.model.winners[self._chain.endings, seat].all()
        advice = []
        for entry, share, figures in zip(options, self.strategy.mix(belief[0][0], side), worth.tolist(), strict=True):
            chances = tuple(min(1.0, max(0.0, chance)) for chance in figures[:seats])
            payoffs = tuple(figures[seats + each] + control.reward_of(view, each) for each in range(seats))
            action, losing = control.action_at(view, seat, entry), chances[1 - seat] if seats == 2 else None
            turns = figures[-1] if certain else None
            advice.append(
                Advice(action, "", chances[seat], losing, turns, float(share), payoffs[seat], chances, payoffs)
            )
        return advice


@contextmanager
def _impatiently() -> Iterator[None]:
    """Someone is waiting, so exploring is given up after a while. Compiling does not count."""
    outer, began = on_solve.get(), time.perf_counter() - preparing_seconds()

    def watch(stage: str, done: int, total: int) -> None:
        if stage == EXPLORING and time.perf_counter() - preparing_seconds() - began > HINT_SECONDS:
            raise TooLargeError("The game is too large to solve while a player waits.")
        if outer is not None:
            outer(stage, done, total)

    token = on_solve.set(watch)
    try:
        yield
    finally:
        on_solve.reset(token)


def _words(advice: Advice, scored: bool) -> str:
    assert advice.chance is not None and advice.payoff is not None
    if scored:
        size = abs(advice.payoff)
        words = [f"{advice.payoff if size > 1e-12 else 0:+{'.3g' if 1e-12 < size < 0.1 else ',.2f'}} on average"]
    else:
        words = [f"{percent(advice.chance)} to win"]
        if advice.losing is not None and advice.chance + advice.losing < 0.9995:
            words.append(f"{percent(advice.losing)} to lose")
        if advice.turns is not None:
            words.append(f"in {advice.turns:.2f} turns on average")
    if 0.0005 <= advice.share < 0.9995:
        words.append(f"play it {percent(advice.share, 1)} of the time")
    return ", ".join(words)
