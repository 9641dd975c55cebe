"""Estimates how long a player takes over a game, without a clock, so that a seed always gives the same study.

The cost of a step comes from counting the lines of the rules that a few interpreted decisions run. The constants were
fitted to the bundled games on one machine. Elsewhere the seconds will differ, and the work will not.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from types import FrameType
from typing import Any

from rulewright.engine.packing import packed_size
from rulewright.engine.variant import Variant
from rulewright.players import imagining, trained
from rulewright.players.guides import guide_of
from rulewright.players.learning import planning
from rulewright.players.mcts import Mcts
from rulewright.players.payoffs import has_estimate
from rulewright.runner.match import Match
from rulewright.runner.players import TRAINED, Player, is_trained
from rulewright.runner.probing import options_of

_SAMPLED_DECISIONS, _SAMPLED_LINES = 200, 150_000
_LINE, _STEP = 0.45e-9, 15e-9
"""Seconds for a compiled line of the rules, and for what the engine adds to each step."""
_SIMULATION, _NETWORK = 0.8e-6, 1.5e-6
"""Seconds for a search's own work in one simulation, and for judging one position with a trained network."""
_GREEDY_STEPS, _GUIDE_STEPS = 20, 12
_FINAL_TRIALS = 8
"""Of actions that take dice, where a trained player tries each action and then follows up the best."""
_DEALS = 4
"""How many times as long it takes to hit on what a seat has seen, for the luck in it."""
_QUEST_NODES = 8
"""New positions in each simulation, where a lone player looks for a way to win."""
_ENGINE = tuple(f"rulewright.{package}" for package in ("engine", "runner", "compiler", "lab", "players"))


@dataclass(frozen=True)
class Effort:
    variant: Variant
    step: float
    """Seconds to list the options and play one."""
    decisions: float
    """In a turn."""
    cells: int
    """In a position."""
    options: float
    """In a decision."""

    @classmethod
    def of(cls, variant: Variant, players: list[Player], seed: int) -> Effort:
        """From the first games of the seed, under players that are quick to interpret."""
        lines, decisions, turns, index, options = _LineCounter(), 0, 0, 0, list[int]()
        while decisions < _SAMPLED_DECISIONS and lines.count < _SAMPLED_LINES and index < _SAMPLED_DECISIONS:
            match, index = Match(variant, players, seed, index, recorder=None, compile_bots=False), index + 1
            while not match.game.over and len(match.actions) < _SAMPLED_DECISIONS and lines.count < _SAMPLED_LINES:
                before = variant.copy_of(match.game)
                lines.during(match.step)  # First, since a match says which rule has failed.
                options.append(len(options_of(before, before.seat)))
            decisions, turns = decisions + len(match.actions), turns + max(1, match.game.turns)
        step = _STEP + _LINE * lines.count / max(1, decisions)
        return cls(variant, step, max(1, decisions / turns), packed_size(match.game), fmean(options or [1]))

    def seconds(self, player: str, turns: float, random_turns: float, simulations: int) -> float:
        """For one game of so many turns, on one core. A bot that is not known here is taken to look one turn ahead."""
        search, _, guide = player.casefold().partition(":")
        if search == "random":
            decision = 0.0
        elif search == "mcts":
            each = self._valuing(player.partition(":")[2]) if guide else self._play_out(random_turns)
            nodes = 1 if guide or self.variant.seats > 1 or self.variant.scored else _QUEST_NODES
            decision = simulations * (nodes * _SIMULATION + each) + self._sampling(turns)
        elif is_trained(self.variant, player):
            decision = self.trained_simulations(player) * (_SIMULATION + self.step + _NETWORK)
        else:
            decision = _GREEDY_STEPS * self.step
        return max(1, turns) * self.decisions * (self.step + decision)

    def _valuing(self, player: str) -> float:
        """Seconds for one position, in a search with this trained player. A large menu brings in the game's guide."""
        is_guided = self._way_of(player) is trained.Looking and guide_of(self.variant) is not None
        return _NETWORK + self.step * (2 * _GUIDE_STEPS if is_guided else 1)

    def _way_of(self, player: str) -> type:
        is_own = player.strip().casefold() == TRAINED
        file = trained.find_trained(self.variant) if is_own else trained.load_trained(self.variant, player.strip())
        return trained.way_to_play(file.model) if file else trained.Policy

    def trained_simulations(self, player: str = TRAINED) -> int:
        """The positions that a trained player values for a decision."""
        way = self._way_of(player)
        if way is trained.Searching:
            return trained.usual_simulations(self.cells)
        if way is not trained.Looking:
            return 1
        first, final = planning.falls_for(self.cells, round(self.options), planning.MOST_FALLS)
        return round(self.options * first / 2) + _FINAL_TRIALS * final

    def _sampling(self, turns: float) -> float:
        """Seconds to find the games that a seat could be in, where a search has no `imagine` to deal them."""
        if not imagining.needs_sampling(self.variant.catalogue):
            return 0.0
        length = min(100, turns * self.decisions)
        steps: float = imagining.MOST_WORLDS * _DEALS * length * self.options ** (length / 2)
        return min(imagining.MOST_STEPS, steps) * _STEP

    def _play_out(self, turns: float) -> float:
        estimates, guided = has_estimate(self.variant.catalogue), guide_of(self.variant) is not None
        steps = min(
            Mcts.horizon.default, self.decisions * (min(turns, Mcts.lookahead.default) if estimates else turns / 2)
        )
        return steps * self.step * (_GUIDE_STEPS if guided and estimates else 1)


class _LineCounter:
    def __init__(self) -> None:
        self.count = 0

    def during(self, work: Callable[[], object]) -> None:
        outer = sys.gettrace()
        sys.settrace(self._called)
        try:
            work()
        finally:
            sys.settrace(outer)

    def _called(self, frame: FrameType, what: str, value: Any) -> Any:
        module = str(frame.f_globals.get("__name__"))
        is_rule = not module.startswith(_ENGINE) and module.partition(".")[0] not in sys.stdlib_module_names
        return self._ran if is_rule else None

    def _ran(self, frame: FrameType, what: str, value: Any) -> Any:
        self.count += 1
        return self._ran
