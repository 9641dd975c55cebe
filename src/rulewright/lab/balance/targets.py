"""What `tune` aims at, and how it is measured at one point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from math import inf, isfinite, nan
from typing import Literal, NamedTuple

from rulewright.engine.errors import InputError, match_name
from rulewright.engine.variant import Variant
from rulewright.lab.balance.grid import named_parts
from rulewright.lab.balance.lineups import MOST_LINEUPS, Lineups, leaders, widest
from rulewright.lab.executor import Case, Executor, Task
from rulewright.lab.scores import POINT, Estimate, lead_of
from rulewright.runner.tally import Tally

Wanted = str | Iterable[str] | Mapping[str, float | str]
"""Words such as `red=0.5`, `role:mage=50%`, `payoff:first=30` and `lead:first=0`, or values by name."""


class Target(NamedTuple):
    label: str
    kind: Literal["outcome", "ending", "payoff", "lead", "choice"]
    """A choice is a lineup's, as `matchups` measures it."""
    name: str
    value: float
    is_rate: bool


def _value(label: str, given: object, is_rate: bool) -> float:
    text = str(given).strip()
    try:
        value = float(text[:-1]) / 100 if is_rate and text.endswith("%") else float(text)
    except ValueError:
        value = nan
    if not (0 <= value <= 1 if is_rate else isfinite(value)):
        wanted = "a rate from 0 to 1, such as 0.5 or 50%" if is_rate else "a mean payoff, such as 30 or -0.5"
        raise InputError(f"The target for {label} must be {wanted}, not {text!r}.")
    return value


def _target(variant: Variant, outcomes: Iterable[str], given: str, value: object) -> Target:
    noun, colon, name = (part.strip() for part in given.partition(":"))
    if not colon or given.strip().casefold() in map(str.casefold, outcomes):
        name = match_name(given, outcomes, "outcome")
        return Target(name, "outcome", name, _value(name, value, True), True)
    if noun.casefold() in ("payoff", "lead"):
        kind: Literal["payoff", "lead"] = "lead" if noun.casefold() == "lead" else "payoff"
        if kind == "lead" and variant.seats == 1:
            raise InputError(f"A lone seat has nobody to lead. Write payoff:{name} for this target.")
        seats = [variant.template.seat_name(seat) for seat in range(variant.seats)]
        name = seats[int(name)] if name in map(str, range(len(seats))) else match_name(name, seats, "seat")
        return Target(f"{kind}:{name}", kind, name, _value(f"{kind}:{name}", value, False), False)
    if noun.casefold() == "ending":
        name = match_name(name, variant.catalogue.verbs.reasons, "ending")
        return Target(f"ending:{name}", "ending", name, _value(name, value, True), True)
    lineups = Lineups(widest(variant))
    if noun.casefold() != lineups.noun.casefold():
        raise InputError(f"Write {lineups.noun}:{name} for this target, not {given.strip()}.")
    name, is_rate = match_name(name, lineups.choices, lineups.noun), not variant.scored
    return Target(f"{lineups.noun}:{name}", "choice", name, _value(name, value, is_rate), is_rate)


def read_targets(variant: Variant, outcomes: list[str], wanted: Wanted, tolerance: float | None) -> list[Target]:
    """Refuses targets that no game could meet."""
    targets = [_target(variant, outcomes, *part) for part in named_parts(wanted, "--target", "OUTCOME=RATE")]
    labels, slack = [target.label for target in targets], tolerance or POINT
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(f"There are two targets for {twice[0]}.")
    rates = [target.value for target in targets if target.kind == "outcome"]
    too_much = sum(max(0.0, rate - slack) for rate in rates) > 1 + 1e-9
    too_little = len(rates) == len(outcomes) and sum(rate + slack for rate in rates) < 1 - 1e-9
    if too_much or too_little:
        raise InputError(f"These targets are impossible: they total {sum(rates):g}, and all outcomes together make 1.")
    return targets


def _estimate(variant: Variant, tally: Tally, target: Target) -> Estimate:
    """A seat or an outcome that these values do not have counts as 0."""
    games = tally.games
    if target.kind in ("payoff", "lead"):
        payoffs = {
            variant.template.seat_name(seat): Estimate(float(each.total / each.count), games, games, each.variance**0.5)
            for seat, each in enumerate(map(tally.payoff, range(variant.seats)))
        }
        own = payoffs.pop(target.name, Estimate(0.0, games, games, 0.0))
        return lead_of(own, list(payoffs.values())) if target.kind == "lead" and payoffs else own
    if target.kind == "ending":
        return Estimate(tally.reasons[target.name] / games, games, games)
    count = sum(tally.counts[outcome] for outcome, name in variant.outcomes.items() if name == target.name)
    return Estimate(count / games, games, games)


class Gauge:
    """Measures the targets with ever more games, and plays none twice."""

    def __init__(
        self, executor: Executor, targets: list[Target], repeats: bool, exact: bool, advance: Callable[[int], None]
    ) -> None:
        self._executor, self._targets, self._exact, self._advance = executor, targets, exact, advance
        self._choices = [target.name for target in targets if target.kind == "choice"]
        if exact and any(target.kind == "ending" for target in targets):
            raise InputError("--exact does not give the rates of named endings. Leave it out for this target.")
        self._lineups = Lineups(widest(executor.stage.variant), repeats) if self._choices else None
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
        if len(found) < len(self._targets):
            tally, variant = self.outcomes(case, seed, games), self._executor.stage.resolve(case)[0]
            found |= {each: _estimate(variant, tally, each) for each in self._targets if each not in found}
        return [found[each]._replace(weight=inf, games=0) if self._exact else found[each] for each in self._targets]

    def _read_choices(self, case: Case, seed: int, games: int) -> dict[Target, Estimate]:
        if self._lineups is None:
            return {}
        if self._exact:
            schedule = replace(self._lineups.schedule(2 * MOST_LINEUPS, seed, MOST_LINEUPS, self._choices), each=1)
        else:
            schedule = self._lineups.schedule(games, seed, about=self._choices)
        tallies = self._tallies(schedule.tasks(case.values, seed))
        leading = list(map(leaders, schedule.lineups))
        return {
            target: schedule.estimate(
                (n, seats[target.name], tallies[n]) for n, seats in enumerate(leading) if target.name in seats
            )
            for target in self._targets
            if target.kind == "choice"
        }
