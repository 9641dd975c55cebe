"""`matchups`: how each lineup choice fares, over team compositions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.engine.errors import InputError
from rulewright.engine.variant import GameName
from rulewright.lab.balance.lineups import MOST_LINEUPS, Lineups, leaders
from rulewright.lab.balance.progress import Meter, Progress
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.executor import Executor, Stage
from rulewright.lab.simulation import check_games
from rulewright.runner.players import Players, Request, chosen_seed
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import wilson

Results = list[tuple[int, int, Tally]]


@dataclass(frozen=True)
class Choice:
    """The score of teams that have more of it than their opponents, with a 95% interval."""

    name: str
    rate: float
    low: float
    high: float
    games: int
    against: dict[str, float]
    """Its rate where an opponent has more of another choice."""


@dataclass(frozen=True)
class Matchups(Summarised):
    game: str
    noun: str
    players: list[str]
    seed: int
    games: int
    lineups: int
    """How many were played, each seating counted."""
    sampled: bool
    even: float
    """The rate of a choice that is neither strong nor weak."""
    choices: list[Choice]
    """The strongest first."""


def matchups(
    game: GameName,
    *,
    games: int = 50_000,
    lineups: int | None = None,
    repeats: bool = False,
    open_hands: bool = False,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Matchups:
    """Shares about `games` among all team compositions, or among a sample where there are more than `lineups`.

    The setup gives the map and the teams' sizes. With `repeats`, a team may have a choice twice.
    """
    check_games(games)
    if lineups is not None and not 2 <= lineups <= MOST_LINEUPS:
        raise InputError(f"--lineups must be from 2 to {MOST_LINEUPS:,}, not {lineups:,}.")
    request = Request(game, players, setup, preset, set, include).with_open_hands(open_hands)
    stage, seed = Stage(request), chosen_seed(seed)
    possible = Lineups(stage.variant, repeats)
    plan = possible.plan(games, seed, lineups)
    total = plan.each * len(plan.lineups)
    alone, paired = defaultdict[str, Results](list), defaultdict[tuple[str, str], Results](list)
    with Executor(stage, jobs, scheduler) as executor:
        for number, tally in executor.tallies(plan.tasks((), seed), Meter(progress, total)):
            leading = leaders(plan.lineups[number])
            for name, seat in leading.items():
                alone[name].append((number, seat, tally))
                for other in (other for other in leading if leading[other] != seat):
                    paired[name, other].append((number, seat, tally))
    choices = []
    for name in possible.choices:
        rate, weight, played = plan.estimate(alone[name])
        against = {other: plan.estimate(paired[name, other]).rate for other in possible.choices if paired[name, other]}
        choices.append(Choice(name, rate, *wilson(rate, weight), played, against))
    seats, names = stage.variant.seats, [player.name for player in stage.players]
    even = 1 / seats if seats > 1 else sum(choice.rate for choice in choices) / len(choices)
    choices.sort(key=lambda choice: -choice.rate)
    return Matchups(
        stage.variant.name, possible.noun, names, seed, total, len(plan.lineups), plan.sampled, even, choices
    )
