"""The standings of a contest, finished or not, from its database."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import fsum
from typing import Any

import numpy as np

from rulewright.arena import schedule
from rulewright.arena.database import Database, Entrant, sides_of
from rulewright.arena.finals import Final, finals_in
from rulewright.arena.legs import Score
from rulewright.arena.limits import kind_of
from rulewright.stats.intervals import Mean
from rulewright.stats.ratings import fit, ranks

MOST_REASONS = 5
_SUMS = """
    sum(wins), sum(losses), sum(draws), sum(forfeits), sum(walkovers), sum(total), sum(squares),
    min(lowest), max(highest)
"""


@dataclass(frozen=True)
class Standing:
    name: str
    rank: int
    rating: float | None
    """With its interval, `low` to `high`. Only games of two seats have one."""
    low: float | None
    high: float | None
    wins: int
    """Those by another's forfeit included."""
    losses: int
    """Defeats in play. Forfeits are apart."""
    draws: int
    forfeits: int
    mean_payoff: float | None
    """None before its first game."""
    payoff_low: float | None
    payoff_high: float | None
    repeats: bool
    """False if it has been seen to play the same dice in two ways."""


@dataclass(frozen=True)
class Meeting:
    """One entrant's games at one table."""

    name: str
    opponent: str
    """The others there, with commas."""
    wins: int
    losses: int
    draws: int
    forfeits: int
    mean_payoff: float
    table: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws + self.forfeits

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / self.games


@dataclass(frozen=True)
class Trouble:
    """One reason for forfeits, with a game that shows it. The name is None where the rules themselves failed."""

    name: str | None
    cause: str
    reason: str
    games: int
    opponent: str
    index: int


@dataclass(frozen=True)
class Unranked:
    name: str
    cause: str
    reason: str


@dataclass(frozen=True)
class Results:
    game: str
    seed: int
    seats: int
    by_payoff: bool
    """Ranks go by mean payoff. Otherwise the game has two seats and no scores, and they go by rating."""
    games: int
    """For each pair, or each table."""
    played: int
    total: int
    turns: int
    confined: bool
    standings: list[Standing]
    unranked: list[Unranked]
    troubles: list[Trouble]
    """Each entrant's, commonest first."""
    forfeit_payoffs: tuple[float, float] | None
    """What a forfeit pays its entrant, and the others at the table. None unless some mean payoff includes one."""
    finals: list[Final]
    meetings: dict[tuple[str, str], Meeting] = field(metadata={"json": False}, repr=False)
    """By the entrant's name and its opponent's."""


@dataclass(frozen=True)
class Stakes:
    """A forfeit pays as the worst game that anyone has played out, and pays the others as the best."""

    lowest: float = -1.0
    highest: float = 1.0

    @classmethod
    def of(cls, database: Database) -> Stakes:
        query = "SELECT min(lowest), max(highest) FROM counted JOIN scores ON leg = id"
        lowest, highest = database.rows(query)[0]
        if lowest is None or not database.begun()["by_payoff"]:
            return cls()
        # Where every game has paid alike, a forfeit must still be worse.
        return cls(lowest if lowest < highest else lowest - 1, highest)

    def sums(self, score: Score, by_payoff: bool) -> tuple[float, float]:
        """Of the payoffs of all its games, and of their squares."""
        if not by_payoff:
            return score.wins - score.losses - score.forfeits, score.games - score.draws
        total = score.total + score.forfeits * self.lowest + score.walkovers * self.highest
        return total, score.squares + score.forfeits * self.lowest**2 + score.walkovers * self.highest**2


def results_in(database: Database) -> Results:
    settings, everyone = database.begun(), database.entrants()
    by_payoff, seats, stakes = bool(settings["by_payoff"]), settings["seats"], Stakes.of(database)
    ranked = [each for each in everyone if each.is_ranked(by_payoff)]
    names = defaultdict(lambda: "random", {each.id: each.name for each in everyone})
    meetings: dict[tuple[str, str], Meeting] = {}
    sums: dict[str, list[tuple[float, float]]] = defaultdict(list)
    query = (
        f"SELECT table_id, sides, entrant, {_SUMS} FROM counted JOIN scores ON leg = id WHERE entrant GROUP BY 1, side"
    )
    for table, sides, entrant, *figures in database.rows(query):
        score, name = Score(*figures), names[entrant]
        sums[name].append(own := stakes.sums(score, by_payoff))
        others = _others(names, sides, entrant)
        meetings[name, others] = Meeting(name, others, *score[:4], own[0] / score.games, table)
    played, turns = database.rows("SELECT ifnull(sum(games), 0), ifnull(sum(turns), 0) FROM counted")[0]
    tables = max(
        schedule.table_count(len(ranked), seats), database.rows("SELECT count(*) FROM tables WHERE active")[0][0]
    )
    forfeited = by_payoff and any(each.forfeits for each in meetings.values())
    return Results(
        *(settings["game"], settings["seed"], seats, by_payoff, settings["games"]),
        *(played, settings["games"] * tables, turns, settings["confined"]),
        _standings(ranked, meetings, sums, settings),
        [Unranked(e.name, *e.barred) for e in everyone if e.barred and not e.is_ranked(by_payoff)],
        _troubles(database, names),
        (stakes.lowest, stakes.highest) if forfeited else None,
        finals_in(database),
        meetings,
    )


def _others(names: dict[int, str], sides: str, entrant: int | None) -> str:
    return ", ".join(names[each] for each in sides_of(sides) if each != entrant)


def _standings(
    ranked: list[Entrant],
    meetings: dict[tuple[str, str], Meeting],
    sums: dict[str, list[tuple[float, float]]],
    settings: dict[str, Any],
) -> list[Standing]:
    own: dict[str, list[Meeting]] = {each.name: [] for each in ranked}
    for meeting in meetings.values():
        own[meeting.name].append(meeting)
    drawn = not schedule.plays_all(len(ranked), settings["seats"])
    means = [_mean(sums[name], tables, drawn) for name, tables in own.items()]
    ratings = _ratings(list(own), meetings) if settings["seats"] == 2 and ranked else [(None,) * 3] * len(ranked)
    if settings["by_payoff"]:
        values = np.array([-np.inf if each is None else each.mean for each in means])
        places = [1 + int(((values > each) & ~np.isclose(values, each, 1e-12, 0)).sum()) for each in values]
    else:
        # One that has not played has only the field's average, which earns it no place above anyone.
        values = np.array([each[0] for each in ratings])
        places = ranks(np.where([each is None for each in means], values.min(initial=0) - 1, values))
    standings = []
    for entrant, place, rating, mean in zip(ranked, places, ratings, means, strict=True):
        tables = own[entrant.name]
        counts = (sum(getattr(each, name) for each in tables) for name in ("wins", "losses", "draws", "forfeits"))
        figures: Any = (
            *(each and round(each, 2) for each in rating),
            *counts,
            *((mean.mean, *(x if np.isfinite(x) else None for x in (mean.low, mean.high))) if mean else (None,) * 3),
            not entrant.unrepeatable,
        )
        standings.append(Standing(entrant.name, place, *figures))
    return sorted(standings, key=lambda each: (each.rank, each.name.casefold()))


def _mean(sums: list[tuple[float, float]], tables: list[Meeting], drawn: bool) -> Mean | None:
    """Where tables were drawn, so were its opponents, and the interval must allow for that luck too."""
    if not tables:
        return None
    totals, squares = zip(*sums, strict=True)
    mean = Mean.of(fsum(totals), fsum(squares), sum(each.games for each in tables))
    among = Mean.among(np.array([each.mean_payoff for each in tables])) if drawn else mean
    margin = max(mean.high - mean.mean, among.high - among.mean)
    return Mean(mean.mean, mean.mean - margin, mean.mean + margin)


def _ratings(names: list[str], meetings: dict[tuple[str, str], Meeting]) -> list[Any]:
    place, points = {name: at for at, name in enumerate(names)}, np.zeros((len(names), len(names)))
    for (name, opponent), meeting in meetings.items():
        points[place[name], place[opponent]] = meeting.wins + meeting.draws / 2
    ratings, margins = fit(points)
    return list(zip(ratings.tolist(), (ratings - margins).tolist(), (ratings + margins).tolist(), strict=True))


def _troubles(database: Database, names: dict[int, str]) -> list[Trouble]:
    """One for each mistake. Past the first few of an entrant's, the rest are counted together."""
    query = """
        SELECT entrant, cause, text, sides, example, troubles.games
        FROM troubles JOIN counted ON counted.id = leg JOIN reasons ON reasons.id = reason
    """
    rows = [
        Trouble(None if who is None else names[who], cause, text, games, _others(names, sides, who), index)
        for who, cause, text, sides, index, games in database.rows(query)
    ]
    found: dict[object, Trouble] = {}
    for each in sorted(rows, key=lambda each: (each.opponent, each.index)):
        key = each.name, kind_of(each.cause, each.reason)
        found[key] = replace(found[key], games=found[key].games + each.games) if key in found else each
    kept = []
    ordered = sorted(found.values(), key=lambda each: (each.name or "", -each.games, each.reason))
    for _, group in groupby(ordered, key=lambda each: each.name):
        kept += (own := list(group))[:MOST_REASONS]
        if rest := own[MOST_REASONS:]:
            reason = f"{len(rest):,} more, such as:\n{rest[0].reason}"
            kept.append(replace(rest[0], cause="other reasons", reason=reason, games=sum(each.games for each in rest)))
    return kept
