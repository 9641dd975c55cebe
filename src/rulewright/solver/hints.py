"""Hints: each legal action with its chance of winning, if the seat plays as well as can be from then on."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulewright.compiler.routine import preparing_seconds
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.runner.players import Player, find_player, seated
from rulewright.runner.table import CompiledHost
from rulewright.solver.best import Best
from rulewright.solver.chains import from_everywhere
from rulewright.solver.charts import share_of
from rulewright.solver.graph import Graph
from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.oracle import Oracle, Region, oracle_for
from rulewright.solver.progress import on_solve
from rulewright.solver.reductions import following
from rulewright.solver.refusals import HiddenError, TooLargeError, UnsolvableError
from rulewright.solver.store import chosen_memory
from rulewright.solver.values import Care

HINT_GIGABYTES, HINT_SECONDS = 2.0, 20.0
_WHY_NOT: dict[type, str] = {HiddenError: "part of the game is hidden", TooLargeError: "the game is too large"}


@dataclass(frozen=True)
class Advice:
    action: Any
    words: str
    chance: float | None
    """Of winning. None where the game cannot be solved, and the action is only what a search suggests."""
    losing: float | None = None
    """In a game of two seats, the other's chance of winning."""
    turns: float | None = None
    """Where the win is certain from every position, the mean turns that it still takes."""
    share: float = 1.0
    """How often `best` would take this action."""


class Adviser:
    """Solves at the first request, and keeps the solution. `players` are as for a Match: a human has no bot."""

    def __init__(self, variant: Variant, players: Sequence[Player], *, open_hands: bool = False) -> None:
        self.variant, self.players = variant, list(players)
        self.open_hands = open_hands or bool(variant.values.get(Best.open_hands.name))
        self._oracle: Oracle | None = None
        self._refusal: UnsolvableError | None = None
        self._prospects: dict[tuple[Region, int], tuple[Floats, Floats | None]] = {}
        self._searchers: dict[int, CompiledHost] = {}

    def advise(self, game: Game[Any], seat: int) -> list[Advice]:
        """The best first. `game` is the real one; without open hands only what `seat` sees of it is used."""
        view = self.variant.copy_of(game, None if self.open_hands else seat)
        view.seat = seat
        try:
            if self._refusal is None:
                with _impatiently():
                    return self._exactly(view, seat)
        except UnsolvableError as refusal:
            self._refusal = refusal
        return [self._by_search(self.variant.copy_of(game, seat), seat)]

    def _exactly(self, view: Game[Any], seat: int) -> list[Advice]:
        if self._oracle is None:
            bots = [player.bot for player in self.players]
            self._oracle = oracle_for(self.variant, bots, self.open_hands, chosen_memory(None, HINT_GIGABYTES))
        region, state = self._oracle.locate(view)
        graph, columns = region.solved.graph, region.picks_columns(seat)
        table = np.arange(*graph.first_choice[state : state + 2]).reshape(-1, graph.columns[state])
        table = table.T if columns else table
        theirs = [share_of(region.chart, state, not columns, place) for place in range(table.shape[1])]
        wins, turns = self._prospects_of(region, seat)
        losses = self._prospects_of(region, 1 - seat)[0] if self.variant.seats == 2 else None
        view.list_options()
        advice = [
            Advice(
                view.action_at(entry),
                "",
                min(1.0, _mean(graph, choices, theirs, wins)),
                None if losses is None else min(1.0, _mean(graph, choices, theirs, losses)),
                None if turns is None else _mean(graph, choices, theirs, turns) + float(graph.turns[choices] @ theirs),
                share_of(region.chart, state, columns, place),
            )
            for place, (entry, choices) in enumerate(zip(list(view._options), table, strict=True))
        ]
        advice.sort(key=lambda each: (-each.share, -round(each.chance or 0, 9), each.losing, each.turns))
        words = [_words(each) for each in advice]
        words[0] += " (best)" * (words[0] in words[1:] and advice[0].share == 1)
        return [replace(each, words=text) for each, text in zip(advice, words, strict=True)]

    def _prospects_of(self, region: Region, seat: int) -> tuple[Floats, Floats | None]:
        assert self._oracle is not None and region.solved.policy is not None
        self._prospects = {key: kept for key, kept in self._prospects.items() if key[0] in self._oracle.regions}
        if (region, seat) not in self._prospects:
            chain = following(region.solved.graph, region.solved.policy, everywhere=True)
            self._prospects[region, seat] = from_everywhere(chain, seat + 1, Care())
        return self._prospects[region, seat]

    def _by_search(self, view: Game[Any], seat: int) -> Advice:
        if seat not in self._searchers:
            searching = seated(self.variant, [find_player(self.variant, "mcts")] * self.variant.seats)
            self._searchers[seat] = CompiledHost(self.variant, searching[seat], seat)
        self._searchers[seat].begin(0, view.turns)
        cells = self._searchers[seat].choose([0], [view])
        why = _WHY_NOT.get(type(self._refusal), "the game cannot be solved")
        action = self.variant.catalogue.action.assemble(view._world, cells.tolist())
        return Advice(action, f"a search's pick; no exact chance, as {why}", None)


@contextmanager
def _impatiently() -> Iterator[None]:
    """Someone is waiting, so exploring is given up after a while. Compiling does not count."""
    outer, began = on_solve.get(), time.perf_counter() - preparing_seconds()

    def watch(stage: str, done: int, total: int | None) -> None:
        if total is None and time.perf_counter() - preparing_seconds() - began > HINT_SECONDS:
            raise TooLargeError("The game is too large to solve while a player waits.")
        if outer is not None:
            outer(stage, done, total)

    token = on_solve.set(watch)
    try:
        yield
    finally:
        on_solve.reset(token)


def _mean(graph: Graph, choices: Ints, shares: Sequence[float], values: Floats) -> float:
    runs = [slice(*graph.first_edge[choice : choice + 2]) for choice in choices]
    return float(np.dot(shares, [graph.chance[run] @ values[graph.target[run]] for run in runs]))


def _percent(chance: float) -> str:
    """Only what is certain reads as certain."""
    if 1e-12 < chance < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= chance < 1 - 1e-12 else f"{chance:.1%}"


def _words(advice: Advice) -> str:
    assert advice.chance is not None
    words = [f"{_percent(advice.chance)} to win"]
    if advice.losing is not None and advice.chance + advice.losing < 0.9995:
        words.append(f"{_percent(advice.losing)} to lose")
    if advice.turns is not None:
        words.append(f"in {advice.turns:.2f} turns on average")
    if 0.0005 <= advice.share < 0.9995:
        words.append(f"play it {advice.share:.1%} of the time")
    return ", ".join(words)
