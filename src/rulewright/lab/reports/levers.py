"""Which parameters matter most: each is moved down and up by half, and the same dice are played again.

Most of them matter little, so they are weeded out in short rounds. The last round has games of its own,
so that a parameter that was merely lucky in the early ones does not look strong.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.variant import Variant
from rulewright.lab.records import Mean, Records
from rulewright.lab.reports.study import Study
from rulewright.lab.venue import Case

ROUNDS = ((16, 30), (4, 10))
"""For each early round: the fraction of the games that it plays, and how many parameters go on."""
FEWEST_GAMES = 8
MOST_CHOICES = 8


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
    """Parameters that changed no game of the first round."""


def levers_of(study: Study, outcome: str, games: int) -> Levers:
    variant, first = study.variant, games
    alive = {name: settings for name in variant.catalogue.params if (settings := _settings(variant, name))}
    tried, idle = len(alive), None
    for fraction, kept in ROUNDS:
        if len(alive) > kept:
            count = max(FEWEST_GAMES, games // fraction)
            levers = _round(study, outcome, alive, range(first, first + count))
            idle = _idle(levers) if idle is None else idle
            alive, first = {each.name: alive[each.name] for each in _shortlist(levers, kept)}, first + count
    levers = _round(study, outcome, alive, range(games))
    ranked = [lever for lever in levers if lever.reach or lever.stretch]
    return Levers(outcome, games, ranked, tried, _idle(levers) if idle is None else idle)


def _settings(variant: Variant, name: str) -> list[int]:
    """The values worth trying."""
    param, value, settings = variant.params[name], variant.values[name], []
    step = max(1, abs(value) // 2)
    values = [*param.choices.values()][:MOST_CHOICES] or [max(param.least, value - step), min(param.most, value + step)]
    for other in sorted({*values, param.default} - {value}):
        with suppress(InputError):
            settings += [other] * (variant.with_values({name: other}).seats == variant.seats)
    return settings


def _round(study: Study, outcome: str, settings: dict[str, list[int]], games: range) -> list[Lever]:
    variant, levers = study.variant, []
    study.expect(len(games) * (1 + sum(map(len, settings.values()))))
    base = study.records(Case(), games)
    for name, values in settings.items():
        trials = []
        for value in values:
            with suppress(InputError, PlayError):  # Rules need not work at a value that nobody has asked for.
                trials.append(_trial(value, outcome, base, study.records(Case(((name, value),)), games)))
        if trials:
            levers.append(Lever(name, variant.values[name], variant.params[name].default, trials))
    return sorted(levers, key=lambda lever: (-lever.reach, -lever.stretch))


def _trial(value: int, outcome: str, base: Records, moved: Records) -> Trial:
    shifts = (moved["outcome"] == outcome).astype(np.int64) - (base["outcome"] == outcome)
    return Trial(value, Mean.among(shifts), Mean.among(moved["turns"] - base["turns"]))


def _shortlist(levers: list[Lever], count: int) -> list[Lever]:
    """The strongest, with a place for the two that change the length most, and for those set off their defaults."""
    live = [lever for lever in levers if lever.reach or lever.stretch]
    longest = sorted(live, key=lambda lever: -lever.stretch)[:2]
    changed = [lever for lever in live if lever.value != lever.default][: count // 2]
    return [lever for lever in live if lever in (*live[:count], *longest, *changed)]


def _idle(levers: list[Lever]) -> list[str]:
    return sorted(lever.name for lever in levers if not (lever.reach or lever.stretch))
