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
    """How the outcome's rate changes."""
    turns: Mean
    """How the length of a game changes."""

    @property
    def is_clear(self) -> bool:
        """Asking more than the 95% interval does, since many trials are looked at."""
        return abs(self.shift.mean) > 1.5 * (self.shift.high - self.shift.mean)


@dataclass(frozen=True)
class Lever:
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
class Levers:
    outcome: str
    """The outcome whose rate is watched."""
    games: int
    """For each value."""
    ranked: list[Lever]
    """The strongest first."""
    tried: int
    idle: list[str]
    """Parameters that changed no game that they were tried in."""
    breaking: dict[str, str]
    """By `name=value`: what goes wrong there."""


def levers_of(study: Study, outcome: str, games: int) -> Levers:
    variant, first = study.variant, games
    alive = {name: values for name in variant.catalogue.params if (values := _settings(variant, name))}
    found = Levers(outcome, games, [], len(alive), [], {})
    for fraction, kept in ROUNDS:
        if len(alive) > kept:
            count = max(FEWEST_GAMES, games // fraction)
            levers = _shortlist(_round(study, found, alive, range(first, first + count)), kept)
            alive, first = {each.name: [trial.value for trial in each.trials] for each in levers}, first + count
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


def _round(study: Study, found: Levers, settings: dict[str, list[int]], games: range) -> list[Lever]:
    """Those that change anything, the strongest first. The rest are added to `found`."""
    variant, levers = study.variant, []
    study.expect(len(games) * (1 + sum(map(len, settings.values()))))
    base = study.records(Case(), games)
    for name, values in settings.items():
        trials = [trial for value in values if (trial := _trial(study, found, name, value, base))]
        if any(trial.shift.low or trial.shift.high or trial.turns.low or trial.turns.high for trial in trials):
            levers.append(Lever(name, variant.values[name], variant.params[name].default, trials))
        elif len(trials) == len(values):
            found.idle.append(name)
    return sorted(levers, key=lambda lever: (-lever.reach, -lever.stretch))


def _trial(study: Study, found: Levers, name: str, value: int, base: Records) -> Trial | None:
    try:
        moved = study.records(Case(((name, value),)), range(base["game"][0], base["game"][-1] + 1))
    except (InputError, PlayError) as error:  # Rules need not work at a value that nobody has asked for.
        found.breaking[f"{name}={value}"] = str(error).splitlines()[-1]
        return None

    def shift(outcome: str) -> Mean:
        return Mean.among((moved["outcome"] == outcome).astype(np.int64) - (base["outcome"] == outcome))

    if shift(unfinished := study.variant.outcomes.get(Outcome.UNFINISHED, "unfinished")).mean > STALLING:
        found.breaking[f"{name}={value}"] = f"{np.mean(moved['outcome'] == unfinished):.0%} of games do not finish."
        return None
    return Trial(value, shift(found.outcome), Mean.among(moved["turns"] - base["turns"]))


def _shortlist(levers: list[Lever], count: int) -> list[Lever]:
    """The strongest, with a place for the two that change the length most, and for those set off their defaults."""
    longest = sorted(levers, key=lambda lever: -lever.stretch)[:2]
    changed = [lever for lever in levers if lever.value != lever.default][: count // 2]
    return [lever for lever in levers if lever in (*levers[:count], *longest, *changed)]
