"""`matchups`: how each lineup choice fares, over team compositions and at several skills."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Unpack

from rulewright.engine.errors import InputError
from rulewright.engine.variant import GameName
from rulewright.lab.balance.lineups import MOST_LINEUPS, Lineups, Schedule, leaders, widest
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.executor import Case, Executor
from rulewright.lab.scores import Reading, point_of
from rulewright.lab.simulation import check_games
from rulewright.lab.skills import Ladder, Skills, Verdict, first_stage, ladder_of, verdict_of
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed
from rulewright.runner.tally import Tally
from rulewright.stats.progress import Meter, Progress

Results = list[tuple[int, int, Tally]]


@dataclass(frozen=True)
class Choice:
    """The score of teams that have more of it than their opponents, with a 95% interval, under the leading players."""

    name: str
    rate: float
    low: float
    high: float
    games: int
    against: dict[str, float]
    """Its rate where an opponent has more of another choice."""
    verdict: Verdict
    by_skill: dict[str, Reading]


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
    scored: bool
    """Each rate is a mean payoff."""
    skills: Skills
    even_by_skill: dict[str, float]


class _Table:
    """What one skill's games say."""

    def __init__(self, schedule: Schedule, tallies: list[Tally], choices: list[str]) -> None:
        self.schedule, variant = schedule, schedule.variant
        alone, self._paired = defaultdict[str, Results](list), defaultdict[tuple[str, str], Results](list)
        for number, tally in enumerate(tallies):
            leading = leaders(schedule.lineups[number])
            for name, seat in leading.items():
                alone[name].append((number, seat, tally))
                for other in (other for other in leading if leading[other] != seat):
                    self._paired[name, other].append((number, seat, tally))
        self.estimates = {name: schedule.estimate(alone[name]) for name in choices}
        everyone = schedule.estimate((n, seat, each) for n, each in enumerate(tallies) for seat in range(variant.seats))
        self.margin = point_of(everyone.spread)
        if variant.seats == 1:
            self.even = fmean(each.rate for each in self.estimates.values() if each.games)
        else:
            self.even = everyone.rate if variant.scored else 1 / variant.seats

    def against(self, name: str) -> dict[str, float]:
        met = {other: self._paired[name, other] for other in self.estimates}
        return {other: self.schedule.estimate(results).rate for other, results in met.items() if results}


def matchups(
    game: GameName,
    *,
    games: int = 50_000,
    lineups: int | None = None,
    repeats: bool = False,
    open_hands: bool = False,
    players: Players = None,
    skills: Players = None,
    minutes: float = 1.0,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Matchups:
    """Shares about `games` among all team compositions, or among a sample where there are more than `lineups`.

    The setup gives the map and the teams' sizes. With `repeats`, a team may have a choice twice.
    Without `players` it does so at several skills, each with as many of the games as `minutes` afford.
    """
    check_games(games)
    if lineups is not None and not 2 <= lineups <= MOST_LINEUPS:
        raise InputError(f"--lineups must be from 2 to {MOST_LINEUPS:,}, not {lineups:,}.")
    request, seed = Request(game, players, **options).with_open_hands(open_hands), chosen_seed(seed)
    possible = Lineups(widest(first_stage(request).variant), repeats)
    present = Case(lineup=tuple(map(tuple, possible.variant.template.lineup())))
    ladder = ladder_of(request, minutes=minutes, skills=skills, seed=seed, jobs=jobs, progress=progress, case=present)
    return matchups_under(ladder, possible, games, seed, lineups, jobs, scheduler, progress)


def matchups_under(
    ladder: Ladder,
    possible: Lineups,
    games: int,
    seed: int,
    lineups: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Matchups:
    tables: dict[str, _Table] = {}
    for skill in ladder.skills:
        schedule = possible.schedule(ladder.games(skill, games), seed, lineups)
        with Executor(skill.stage, jobs, scheduler) as executor:
            tallies = executor.all_tallies(schedule.tasks((), seed), Meter(progress, schedule.games))
        tables[skill.name] = _Table(schedule, tallies, possible.choices)
    choices = sorted((_choice(name, tables, ladder) for name in possible.choices), key=lambda choice: -choice.rate)
    return Matchups(
        game=possible.variant.name,
        noun=possible.noun,
        players=[player.name for player in ladder.leader.stage.players],
        seed=seed,
        games=schedule.games,
        lineups=len(schedule.lineups),
        sampled=schedule.sampled,
        even=tables[ladder.leader.name].even,
        choices=choices,
        scored=possible.variant.scored,
        skills=ladder.described(),
        even_by_skill={name: table.even for name, table in tables.items()},
    )


def _choice(name: str, tables: dict[str, _Table], ladder: Ladder) -> Choice:
    by_skill = {skill: table.estimates[name].reading() for skill, table in tables.items()}
    leading, own = [*tables.values()][-1], [*by_skill.values()][-1]
    edges = [Reading.above(by_skill[skill], table.even) for skill, table in tables.items()]
    verdict = verdict_of(edges, 0, leading.margin)
    if verdict in ("strong", "weak") and ladder.lacks_lookahead:
        verdict = "unconfirmed"
    return Choice(name, own.rate, own.low, own.high, own.games, leading.against(name), verdict, by_skill)
