"""The solver in the place of games: a task is one solution."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Stage, Task, with_values
from rulewright.runner.players import Request
from rulewright.runner.tally import Tally
from rulewright.runner.workers import chosen_jobs
from rulewright.stats.intervals import Mean, Rate
from rulewright.stats.sums import Sums

if TYPE_CHECKING:
    from rulewright.solver.solving import Solution


@dataclass
class Chances(Tally):
    """A tally of one game, split among the outcomes by their chances. Each interval is the solver's bound."""

    error: float = 0.0
    means: list[float] = field(default_factory=list)
    """Each seat's payoff, and in `winning` its chance of being among the winners."""
    winning: list[float] = field(default_factory=list)

    def wins(self, seat: int) -> Any:
        return self.winning[seat]

    def payoff(self, seat: int) -> Sums:
        return Sums(1, Fraction(self.means[seat]), Fraction(self.means[seat]) ** 2)

    def mean_payoffs(self, variant: Variant) -> list[Mean]:
        return [Mean(mean, mean - self.error, mean + self.error) for mean in self.means]

    def outcome_rates(self, variant: Variant) -> dict[str, Rate]:
        """An exact rate has a count of 0."""
        shown = [each for each in Outcome if self.counts[each] or each in variant.outcomes]
        return {variant.outcome_name(each): self._rate(self.counts[each]) for each in shown}

    def _rate(self, chance: float) -> Rate:
        return Rate(0, chance, max(0.0, chance - self.error), min(1.0, chance + self.error))


class ExactStage(Stage):
    """Threads may solve cases side by side, each in its share of the memory. One that needs more then runs alone."""

    def __init__(self, request: Request, memory: float | None = None, jobs: int | None = None) -> None:
        from rulewright.solver.problem import Translations
        from rulewright.solver.store import GIGABYTE, chosen_memory

        super().__init__(request)
        self._gigabytes, self._jobs = chosen_memory(memory) / GIGABYTE, chosen_jobs(jobs)
        self._shares, self._taking_all = threading.Semaphore(self._jobs), threading.Lock()
        self._translations = Translations()

    def opener(self) -> Callable[[Request], Stage]:
        return partial(ExactStage, memory=self._gigabytes, jobs=1)

    def prepare(self, case: Case) -> str:
        return "exact"

    def play(self, task: Task) -> Chances:
        variant, solution = self._solve(task.case)
        chances: list[Any] = [solution.outcomes.get(variant.outcome_name(each), 0.0) for each in Outcome]
        turns: Any = math.inf if solution.mean_turns is None else solution.mean_turns
        tally = Chances(chances, turns, error=solution.error, means=solution.payoffs, winning=solution.wins)
        tally.scores = [tally.payoff(seat) for seat in range(variant.seats * variant.scored)]
        return tally

    def _solve(self, case: Case) -> tuple[Variant, Solution]:
        from rulewright.solver.refusals import HiddenError, TooLargeError, UnsolvableError
        from rulewright.solver.solving import solve_variant, with_way_on

        variant, players = self.resolve(case)
        solve = partial(solve_variant, variant, players, jobs=self._jobs, translations=self._translations)
        try:
            if self._jobs > 1:
                with self._shares, suppress(TooLargeError, HiddenError):
                    if (solution := solve(memory=self._gigabytes / self._jobs)).low is None:
                        return variant, solution
            with self._taking_all, ExitStack() as shares:
                for _ in range(self._jobs):
                    shares.enter_context(self._shares)
                return variant, solve(memory=self._gigabytes)
        except UnsolvableError as refusal:
            raise with_way_on(refusal, with_values(self.request, dict(case.values)), players) from None


def mean_turns(tally: Tally) -> float | None:
    """None where a game may never end."""
    if not isinstance(tally, Chances):
        return tally.turns / tally.games
    return tally.turns if math.isfinite(tally.turns) else None
