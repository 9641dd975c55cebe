"""What `tune` aims at, and how it is measured at one point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from rulewright.engine.errors import InputError, match_name
from rulewright.engine.variant import Variant
from rulewright.lab.balance.grid import named_parts
from rulewright.lab.balance.lineups import MOST_LINEUPS, Estimate, Lineups, Plan, leaders
from rulewright.lab.executor import Case, Executor, Task
from rulewright.runner.tally import Tally

Wanted = str | Iterable[str] | Mapping[str, float | str]
"""Words such as `red=0.5` and `role:mage=50%`, or rates by name."""


class Target(NamedTuple):
    label: str
    name: str
    rate: float
    is_choice: bool
    """It is a lineup choice's rate, as `matchups` has it, and not an outcome's."""


def _rate(label: str, given: object) -> float:
    text = str(given).strip()
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1.0
    if not 0 <= rate <= 1:
        raise InputError(f"The target for {label} must be a rate from 0 to 1, such as 0.5 or 50%, not {text!r}.")
    return rate


def _target(variant: Variant, outcomes: Iterable[str], given: str, rate: object) -> Target:
    noun, colon, choice = given.partition(":")
    if not colon or given.strip().casefold() in map(str.casefold, outcomes):
        name = match_name(given, outcomes, "outcome")
        return Target(name, name, _rate(name, rate), False)
    lineups = Lineups(variant)
    if noun.strip().casefold() != lineups.noun.casefold():
        raise InputError(f"Write {lineups.noun}:{choice.strip()} for this target, not {given.strip()}.")
    name = match_name(choice, lineups.choices, lineups.noun)
    return Target(f"{lineups.noun}:{name}", name, _rate(name, rate), True)


def read_targets(variant: Variant, outcomes: list[str], wanted: Wanted, tolerance: float) -> list[Target]:
    """Refuses targets that no game could meet."""
    targets = [_target(variant, outcomes, *part) for part in named_parts(wanted, "--target", "OUTCOME=RATE")]
    labels = [target.label for target in targets]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"There are two targets for {twice[0]}.")
    rates = [target.rate for target in targets if not target.is_choice]
    too_much = sum(max(0.0, rate - tolerance) for rate in rates) > 1 + 1e-9
    too_little = len(rates) == len(outcomes) and sum(rate + tolerance for rate in rates) < 1 - 1e-9
    if too_much or too_little:
        raise InputError(f"These targets are impossible: they total {sum(rates):g}, and all outcomes together make 1.")
    return targets


class Gauge:
    """Measures the targets with ever more games, and plays none twice."""

    def __init__(
        self, executor: Executor, targets: list[Target], repeats: bool, exact: bool, advance: Callable[[int], None]
    ) -> None:
        self._executor, self._targets, self._exact, self._advance = executor, targets, exact, advance
        self._choices = [target.name for target in targets if target.is_choice]
        self._lineups = Lineups(executor.stage.variant, repeats) if self._choices else None
        if exact and self._lineups and self._lineups.count > MOST_LINEUPS:
            raise InputError(f"--exact would solve {self._lineups.count:,} lineups, and the limit is {MOST_LINEUPS:,}.")
        self._at: object = None
        self._played: dict[tuple[Case, int], tuple[int, Tally]] = {}

    def _tallies(self, tasks: list[Task]) -> list[Tally]:
        """A tally may be of more games than its task, where more have been played already."""
        if self._at != (at := (tasks[0].case.values, 0 if self._exact else tasks[0].seed)):
            self._at, self._played = at, {}
        keys = [(task.case, task.first) for task in tasks]
        starts = [self._played[key][0] if key in self._played else key[1] for key in keys]
        missing = [
            (key, task._replace(first=start))
            for key, task, start in zip(keys, tasks, starts, strict=True)
            if start < task.end
        ]
        for number, tally in self._executor.tallies([task for _, task in missing], self._advance) if missing else ():
            key, task = missing[number]
            if key in self._played:
                tally.add(self._played[key][1])
            self._played[key] = task.end, tally
        return [self._played[key][1] for key in keys]

    def outcomes(self, case: Case, seed: int, games: int) -> Tally:
        return self._tallies([Task(case, seed, 0, 1 if self._exact else games)])[0]

    def read(self, case: Case, seed: int, games: int) -> list[Estimate]:
        """An estimate for each target. An exact one has infinite weight."""
        found = self._read_choices(case, seed, games)
        if len(self._choices) < len(self._targets):
            tally, names = self.outcomes(case, seed, games), self._executor.stage.resolve(case)[0].outcomes
            counts = defaultdict(int, {name: tally.counts[outcome] for outcome, name in names.items()})
            for target in (target for target in self._targets if not target.is_choice):
                found[target.name, False] = Estimate(counts[target.name] / tally.games, tally.games, tally.games)
        estimates = [found[target.name, target.is_choice] for target in self._targets]
        return [Estimate(each.rate, float("inf"), 0) for each in estimates] if self._exact else estimates

    def _read_choices(self, case: Case, seed: int, games: int) -> dict[tuple[str, bool], Estimate]:
        if self._lineups is None:
            return {}
        if self._exact:
            plan = Plan(self._lineups.plan(2 * MOST_LINEUPS, seed, MOST_LINEUPS, self._choices).lineups, 1, False)
        else:
            plan = self._lineups.plan(games, seed, about=self._choices)
        tallies = self._tallies(plan.tasks(case.values, seed))
        leading = list(map(leaders, plan.lineups))
        return {
            (name, True): plan.estimate(
                (n, seats[name], tallies[n]) for n, seats in enumerate(leading) if name in seats
            )
            for name in self._choices
        }
