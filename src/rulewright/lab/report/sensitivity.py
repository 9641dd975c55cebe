"""Which parameters matter most: each is moved down and up by half, and the same dice are played again.

Most of them matter little, so they are weeded out in short rounds. The last round has games of its own,
so that a parameter that was merely lucky in the early ones does not look strong.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case
from rulewright.lab.records import Records
from rulewright.lab.report.study import Study
from rulewright.stats.intervals import Mean
from rulewright.stats.progress import Meter

ROUNDS = ((16, 30), (4, 10))
"""For each early round: the fraction of the games that it plays, and how many parameters go on."""
FEWEST_GAMES = 8
MOST_CHOICES = 8
STALLING = 0.25
"""A value that leaves this much more of the games unfinished has broken the game, not balanced it."""


@dataclass(frozen=True)
class Trial:
    value: int
    shift: Mean
    """How the outcome's rate changes, or in a game with scores the seat's mean payoff or its lead."""
    turns: Mean
    """How the length of a game changes."""

    @property
    def is_clear(self) -> bool:
        """Asking more than the 95% interval does, since many trials are looked at."""
        return abs(self.shift.mean) > 1.5 * (self.shift.high - self.shift.mean)


@dataclass(frozen=True)
class Parameter:
    name: str
    value: int
    default: int
    trials: list[Trial]

    @property
    def reach(self) -> float:
        return max(abs(trial.shift.mean) for trial in self.trials)

    @property
    def stretch(self) -> float:
        return max(abs(trial.turns.mean) for trial in self.trials)


@dataclass(frozen=True)
class Sensitivity:
    outcome: str
    """The outcome whose rate is watched, or in a game with scores the seat."""
    rivals: list[str]
    """If there are any, it is the seat's lead that is watched: its payoff less the mean of theirs."""
    players: str
    games: int
    """For each value."""
    ranked: list[Parameter]
    """The strongest first."""
    tried: int
    idle: list[str]
    """Parameters that changed no game that they were tried in."""
    breaking: dict[str, str]
    """By `name=value`: what goes wrong there."""


def games_in_all(variant: Variant) -> int:
    """About how many times the games of one value are played."""
    alive, total = len(variant.catalogue.params), 0.0
    for fraction, kept in ROUNDS:
        total, alive = total + (2 * alive / fraction if alive > kept else 0), min(alive, kept)
    return round(total + 2 * alive + 3)


def sensitivity_of(study: Study, outcome: str, rivals: list[str], games: int) -> Sensitivity:
    variant, first = study.variant, games
    alive = {name: values for name in variant.catalogue.params if (values := _settings(variant, name))}
    found = Sensitivity(outcome, rivals, str(study.skill), games, [], len(alive), [], {})
    for fraction, kept in ROUNDS:
        if len(alive) > kept:
            count = max(FEWEST_GAMES, games // fraction)
            parameters = _shortlist(_round(study, found, alive, range(first, first + count)), kept)
            alive, first = {each.name: [trial.value for trial in each.trials] for each in parameters}, first + count
    return replace(found, ranked=_round(study, found, alive, range(games)))


def _settings(variant: Variant, name: str) -> list[int]:
    """The values worth trying."""
    param, value, settings = variant.params[name], variant.values[name], []
    step = max(1, abs(value) // 2)
    values = [*param.choices.values()][:MOST_CHOICES] or [max(param.least, value - step), min(param.most, value + step)]
    for other in sorted({*values, param.default} - {value}):
        with suppress(InputError):
            settings += [other] * (variant.with_values({name: other}).seats == variant.seats)
    return settings


def _round(study: Study, found: Sensitivity, settings: dict[str, list[int]], games: range) -> list[Parameter]:
    """Those that change anything, the strongest first. The rest are added to `found`."""
    variant, parameters = study.variant, []
    advance = Meter(study.progress, len(games) * (1 + sum(map(len, settings.values()))))
    base = study.records(Case(), games, advance)
    for name, values in settings.items():
        trials = [trial for value in values if (trial := _trial(study, found, name, value, base, advance))]
        if any(trial.shift.low or trial.shift.high or trial.turns.low or trial.turns.high for trial in trials):
            parameters.append(Parameter(name, variant.values[name], variant.params[name].default, trials))
        elif len(trials) == len(values):
            found.idle.append(name)
    return sorted(parameters, key=lambda parameter: (-parameter.reach, -parameter.stretch))


def _trial(study: Study, found: Sensitivity, name: str, value: int, base: Records, advance: Meter) -> Trial | None:
    try:
        moved = study.records(Case(((name, value),)), range(base["game"][0], base["game"][-1] + 1), advance)
    except (InputError, PlayError) as error:  # Rules need not work at a value that nobody has asked for.
        found.breaking[f"{name}={value}"] = str(error).splitlines()[-1]
        return None

    def shift(outcome: str) -> Mean:
        return Mean.among((moved["outcome"] == outcome).astype(np.int64) - (base["outcome"] == outcome))

    if shift(unfinished := study.variant.outcome_name(Outcome.UNFINISHED)).mean > STALLING:
        found.breaking[f"{name}={value}"] = f"{np.mean(moved['outcome'] == unfinished):.0%} of games do not finish."
        return None
    change = _gain(found, base, moved) if study.variant.scored else shift(found.outcome)
    return Trial(value, change, Mean.among(moved["turns"] - base["turns"]))


def _gain(found: Sensitivity, base: Records, moved: Records) -> Mean:
    own, *theirs = (moved[f"payoff_{seat}"] - base[f"payoff_{seat}"] for seat in (found.outcome, *found.rivals))
    return Mean.among(np.mean([own - each for each in theirs], axis=0) if theirs else own)


def _shortlist(parameters: list[Parameter], count: int) -> list[Parameter]:
    """The strongest, with a place for the two that change the length most, and for those set off their defaults."""
    longest = sorted(parameters, key=lambda parameter: -parameter.stretch)[:2]
    changed = [parameter for parameter in parameters if parameter.value != parameter.default][: count // 2]
    return [parameter for parameter in parameters if parameter in (*parameters[:count], *longest, *changed)]
