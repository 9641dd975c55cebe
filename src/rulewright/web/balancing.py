"""The balance panel's worker: figures for one set of parameters, first rough and then ever sharper."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulewright.engine.errors import InputError
from rulewright.engine.variant import Variant
from rulewright.lab.executor import repeatable
from rulewright.runner.players import Request, seated, split_players
from rulewright.runner.simulator import Simulator
from rulewright.runner.tally import Tally
from rulewright.runner.workers import in_slices, usable_cores
from rulewright.web.readings import Readings, changes, readings_of
from rulewright.web.wire import PREPARING

MOST_GAMES = 2_000_000
MOST_SECONDS = 20.0
SEED = 1
"""The same games at every position of a slider, so that a difference is the parameter's doing."""
_SLICE_SECONDS = 0.001
"""A newer request waits no longer than this, or than one game."""
_FIRST_SLICE_SECONDS = 0.0004
_SHORTEST_GAP, _LONGEST_GAP = 0.01, 0.2


class Background:
    """A worker behind a panel."""

    def __init__(self) -> None:
        if hasattr(os, "nice"):
            os.nice(5)  # Play in other tabs comes first.

    def rest(self) -> None:
        """Any call ends the one before."""


class Balance(Background):
    def __init__(self) -> None:
        super().__init__()
        self._base: Request | None = None
        self._simulators: dict[object, Simulator] = {}
        self._games_in_slice = 1
        self._one_at_a_time = threading.Lock()

    def figures(self, request: Request, before: Readings | None) -> Iterator[dict[str, Any] | bytes]:
        """Compared with `before`, or else with the same game without the request's own values."""
        if (base := replace(request, set=None)) != self._base:
            yield PREPARING
            self._usual, self._players = base.with_players(split_players(request.players) or None)
            self._base, self._games_in_slice, self._usual_tally = base, 1, Tally()
        variant = self._usual.with_values(request.set or {})
        found = (self._players + self._players[-1:] * variant.seats)[: variant.seats]
        if any(player.bot is None for player in found):
            raise InputError("A human can take a seat only in a game.")
        players = seated(variant, found)
        kind = variant.catalogue, *(player.bot for player in players)
        if kind not in self._simulators:
            yield PREPARING
            self._simulators = {kind: Simulator(variant, players)}
        # A bot that has studied these values cannot play the usual ones, which are then known only if they were shown.
        plays_usual = before is None and variant.seats == self._usual.seats and players == found
        with repeatable(request):
            yield from self._sharpen(self._simulators[kind], variant, before, plays_usual)

    def _sharpen(
        self, simulator: Simulator, variant: Variant, before: Readings | None, plays_usual: bool
    ) -> Iterator[dict[str, Any]]:
        compiled, is_usual = simulator.engine == "compiled", variant.values == self._usual.values

        def play(first: int, end: int, variant: Variant = variant) -> Tally:
            if compiled:
                return simulator.play(SEED, first, end, variant)
            with self._one_at_a_time:  # An abandoned request may still be in its last slice.
                return simulator.play(SEED, first, end, variant)

        def figure(done: bool) -> dict[str, Any]:
            now, usual = readings_of(variant, tally), self._usual_tally
            then = before or ({} if is_usual or not usual.games else readings_of(self._usual, usual))
            counts = {
                "games": tally.games,
                "outcomes": tally.outcome_rates(variant),
                "turns": tally.turns / tally.games,
            }
            return counts | {"readings": now, "changes": changes(then, now), "engine": simulator.engine, "done": done}

        began = time.perf_counter()
        tally = play(0, self._games_in_slice)
        growth = min(8, _FIRST_SLICE_SECONDS / (time.perf_counter() - began))
        self._games_in_slice = max(1, int(tally.games * growth))
        yield figure(False)
        due, jobs = _SHORTEST_GAP, max(1, usable_cores() - 1) if compiled else 1
        for part in in_slices(play, tally.games, MOST_GAMES, jobs, seconds=_SLICE_SECONDS):
            tally.add(part)
            if (played := self._usual_tally.games) < tally.games:
                if is_usual:
                    self._usual_tally = Tally()
                    self._usual_tally.add(tally)
                elif plays_usual:
                    self._usual_tally.add(play(played, played + part.games, self._usual))
            spent = time.perf_counter() - began
            if spent > MOST_SECONDS:
                break
            if spent < due:
                yield {}
            else:
                due = spent + min(_LONGEST_GAP, spent)
                yield figure(False)
        yield figure(True)
