"""The balance panel's worker: figures for one set of parameters, first rough and then ever sharper."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulewright.engine.variant import Variant
from rulewright.lab.executor import repeatable
from rulewright.lab.simulation import outcome_rates
from rulewright.runner.players import Request, seated
from rulewright.runner.simulator import Simulator
from rulewright.runner.tally import Tally
from rulewright.runner.workers import in_slices, usable_cores

MOST_GAMES = 2_000_000
MOST_SECONDS = 20.0
PREPARING = {"preparing": True}
_SLICE_SECONDS = 0.001
"""A newer request waits no longer than this, or than one game."""
_FIRST_SLICE_SECONDS = 0.0004
_SHORTEST_GAP, _LONGEST_GAP = 0.01, 0.2
_SEED = 1
"""The same games at every position of a slider, so that a difference is the parameter's doing."""


class Balance:
    def __init__(self) -> None:
        if hasattr(os, "nice"):
            os.nice(5)  # Play in other tabs comes first.
        self._base: Request | None = None
        self._simulators: dict[object, Simulator] = {}
        self._games_in_slice = 1
        self._one_at_a_time = threading.Lock()

    def rest(self) -> None:
        """Any call ends the one before."""

    def figures(self, request: Request) -> Iterator[dict[str, Any]]:
        base = replace(request, set=None)
        if base != self._base:
            yield PREPARING
            self._variant, self._players = base.resolve()
            self._base, self._games_in_slice = base, 1
        variant = self._variant.with_values(request.set or {})
        players = seated(variant, self._players)
        kind = variant.catalogue, *(player.bot for player in players)
        if kind not in self._simulators:
            yield PREPARING
            self._simulators = {kind: Simulator(variant, players)}
        with repeatable(request):
            yield from self._sharpen(self._simulators[kind], variant)

    def _sharpen(self, simulator: Simulator, variant: Variant) -> Iterator[dict[str, Any]]:
        compiled = simulator.engine == "compiled"

        def play(first: int, end: int) -> Tally:
            if compiled:
                return simulator.play(_SEED, first, end, variant)
            with self._one_at_a_time:  # An abandoned request may still be in its last slice.
                return simulator.play(_SEED, first, end, variant)

        def figure(done: bool) -> dict[str, Any]:
            rates, mean = outcome_rates(variant, tally), tally.turns / tally.games
            return {"games": tally.games, "outcomes": rates, "turns": mean, "engine": simulator.engine, "done": done}

        began = time.perf_counter()
        tally = play(0, self._games_in_slice)
        growth = min(8, _FIRST_SLICE_SECONDS / (time.perf_counter() - began))
        self._games_in_slice = max(1, int(tally.games * growth))
        yield figure(False)
        due, jobs = _SHORTEST_GAP, max(1, usable_cores() - 1) if compiled else 1
        for part in in_slices(play, tally.games, MOST_GAMES, jobs, seconds=_SLICE_SECONDS):
            tally.add(part)
            spent = time.perf_counter() - began
            if spent > MOST_SECONDS:
                break
            if spent < due:
                yield {}
            else:
                due = spent + min(_LONGEST_GAP, spent)
                yield figure(False)
        yield figure(True)
