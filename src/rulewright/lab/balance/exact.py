"""The solver in the place of games: a task is one solution."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Stage, Task, with_values
from rulewright.lab.simulation import outcome_rates
from rulewright.runner.players import Request
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Rate


@dataclass
class Chances(Tally):
    """A tally of one game, split among the outcomes by their chances."""

    error: float = 0.0


class ExactStage(Stage):
    def __init__(self, request: Request, memory: float | None = None) -> None:
        super().__init__(request)
        self._memory = memory

    def opener(self) -> Callable[[Request], Stage]:
        return partial(ExactStage, memory=self._memory)

    def prepare(self, case: Case) -> str:
        return "exact"

    def play(self, task: Task) -> Chances:
        from rulewright.solver.solving import solve

        variant, asked = self.resolve(task.case)[0], with_values(self.request, dict(task.case.values))
        if task.case.lineup:
            asked = replace(asked, setup=variant.table, set=variant.values, include=variant.includes)
        solution = solve(
            asked.game,
            # Left to itself, `solve` would seat `best` where the games of a sweep seat the usual players.
            players=asked.players or [player.name for player in self.resolve(task.case)[1]],
            set=asked.set,
            preset=asked.preset,
            setup=asked.setup,
            include=asked.include,
            memory=self._memory,
        )
        chances: list[Any] = [
            solution.outcomes.get(variant.outcomes.get(each, each.name.lower()), 0) for each in Outcome
        ]
        turns: Any = math.inf if solution.mean_turns is None else solution.mean_turns
        return Chances(chances, turns, error=solution.error)


def rates_of(variant: Variant, tally: Tally) -> dict[str, Rate]:
    """An exact rate has a count of 0, and the solver's bound as its interval."""
    if not isinstance(tally, Chances):
        return outcome_rates(variant, tally)
    names = {each: each.name.lower() for each in Outcome if tally.counts[each]} | variant.outcomes
    chances = {names[outcome]: float(tally.counts[outcome]) for outcome in sorted(names)}
    return {name: Rate(0, p, max(0.0, p - tally.error), min(1.0, p + tally.error)) for name, p in chances.items()}


def mean_turns(tally: Tally) -> float | None:
    """None where a game may never end."""
    if not isinstance(tally, Chances):
        return tally.turns / tally.games
    return tally.turns if math.isfinite(tally.turns) else None
