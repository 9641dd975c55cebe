"""Reads a contest's database, finished or not: its standings, its games, and any one game as a replay."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rulewright.arena import exports
from rulewright.arena.database import Database, opened
from rulewright.arena.entries import Entry, clean_name
from rulewright.arena.exports import Place
from rulewright.arena.seeds import pairing_seed
from rulewright.engine.errors import InputError, PlayError, match_name
from rulewright.engine.files import registered_games
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName, Variant
from rulewright.stats.ratings import fit, ranks

if TYPE_CHECKING:
    from rulewright.runner.replays import Replay

MOST_REASONS = 5


@dataclass(frozen=True)
class Standing:
    name: str
    rank: int
    rating: float
    low: float
    high: float
    wins: int
    """Those by the other's forfeit included."""
    losses: int
    """Defeats in play. Forfeits are apart."""
    draws: int
    forfeits: int


@dataclass(frozen=True)
class Meeting:
    """One entrant's games against one other."""

    name: str
    opponent: str
    wins: int
    losses: int
    draws: int
    forfeits: int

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
class Results:
    game: str
    seed: int
    games: int
    """For each pair."""
    played: int
    total: int
    turns: int
    confined: bool
    standings: list[Standing]
    troubles: list[Trouble]
    """The commonest few of each entrant."""
    meetings: dict[tuple[str, str], Meeting] = field(metadata={"json": False}, repr=False)


@dataclass(frozen=True)
class GameRow:
    index: int
    first: str
    second: str
    winner: str | None
    turns: int
    forfeits: dict[str, str]
    """The reason, by the name of who forfeited."""


def standings(
    db: str | Path = "tournament.db", *, csv: Place = None, html: Place = None, logs: Place = None
) -> Results:
    """As they are now, even while the contest is being played."""
    exports.check_places(db, [csv, html], logs)
    with opened(db) as database:
        found = results_in(database)
        exports.write(database, found, csv, html, logs)
    return found


def _settings(database: Database) -> dict[str, Any]:
    if not (settings := database.settings()):
        raise InputError(f"{database.path}: no tournament has begun in this database.")
    return settings


def results_in(database: Database) -> Results:
    settings = _settings(database)
    names = sorted(name for (name,) in database.rows("SELECT name FROM entrants WHERE active"))
    place, points = {name: at for at, name in enumerate(names)}, np.zeros((len(names), len(names)))
    meetings, totals = {}, np.zeros((len(names), 4), int)
    played = turns = 0
    columns = "games", "turns", "draws", "a_wins", "b_wins", "a_forfeits", "b_forfeits"
    query = f"SELECT a_name, b_name, {', '.join(f'sum({each})' for each in columns)} FROM counted GROUP BY a, b"
    for a, b, games, length, draws, a_wins, b_wins, a_forfeits, b_forfeits in database.rows(query):
        played, turns = played + games, turns + length
        for one, other, wins, forfeits in ((a, b, a_wins, a_forfeits), (b, a, b_wins, b_forfeits)):
            counts = wins, games - wins - draws - forfeits, draws, forfeits
            meetings[one, other] = Meeting(one, other, *counts)
            points[place[one], place[other]] = wins + draws / 2
            totals[place[one]] += counts
    ratings, margins = fit(points)
    rows = zip(names, ranks(ratings), ratings.tolist(), margins.tolist(), totals.tolist(), strict=True)
    standings = [
        Standing(name, rank, round(rating, 2), round(rating - margin, 2), round(rating + margin, 2), *counts)
        for name, rank, rating, margin, counts in rows
    ]
    return Results(
        settings["game"],
        settings["seed"],
        settings["games"],
        played,
        settings["games"] * len(names) * (len(names) - 1) // 2,
        turns,
        settings["confined"],
        sorted(standings, key=lambda each: (each.rank, each.name.casefold())),
        _troubles(database),
        meetings,
    )


def _troubles(database: Database) -> list[Trouble]:
    found: dict[tuple[str | None, str, str], Trouble] = {}
    query = """
        SELECT CASE entrant WHEN a THEN a_name WHEN b THEN b_name END, cause, text, troubles.games,
            CASE WHEN entrant IS NULL THEN a_name || ',' || b_name WHEN entrant = a THEN b_name ELSE a_name END, example
        FROM troubles JOIN counted ON counted.id = leg JOIN reasons ON reasons.id = reason ORDER BY 5, 6
    """
    for name, cause, reason, games, opponent, index in database.rows(query):
        known = found.get((name, cause, reason)) or Trouble(name, cause, reason, 0, opponent, index)
        found[name, cause, reason] = replace(known, games=known.games + games)
    listed: Counter[str | None] = Counter()
    kept = []
    for trouble in sorted(found.values(), key=lambda each: (each.name or "", -each.games, each.reason)):
        listed[trouble.name] += 1
        kept += [trouble] * (listed[trouble.name] <= MOST_REASONS)
    return kept


def _pair(database: Database, one: str, other: str) -> list[str]:
    names = [name for (name,) in database.rows("SELECT name FROM entrants WHERE active")]
    return sorted(match_name(clean_name(name), names, "entrant") for name in (one, other))


def pairing_games(db: str | Path, one: str, other: str, *, start: int = 0, most: int = 10_000) -> list[GameRow]:
    """The games between two entrants so far, in order, from number `start`."""
    query = """
        SELECT number, outcome, games.turns, ra.text, rb.text FROM counted JOIN games ON leg = counted.id
        LEFT JOIN reasons ra ON ra.id = a_forfeit LEFT JOIN reasons rb ON rb.id = b_forfeit
        WHERE a_name = ? AND b_name = ? AND number >= ? ORDER BY number LIMIT ?
    """
    with opened(db) as database:
        pair, found = _pair(database, one, other), []
        for index, outcome, turns, *reasons in database.rows(query, *pair, min(start, 2**62), most):
            seats = pair[:: -1 if index % 2 else 1]
            forfeits = {name: reason for name, reason in zip(pair, reasons, strict=True) if reason is not None}
            winner = seats[outcome - 1] if outcome in (Outcome.FIRST, Outcome.SECOND) else None
            if len(forfeits) == 1:
                winner = next(name for name in pair if name not in forfeits)
            found.append(GameRow(index, seats[0], seats[1], winner, turns, forfeits))
    return found


def game_replay(
    db: str | Path, one: str, other: str, index: int, *, game: GameName | None = None, include: Iterable[Any] = ()
) -> Replay:
    """Game `index` of a pairing, from its stored actions. A forfeited game stops short, with no outcome.

    No entrant is run, and no file that the database names: a designer's game must be given as `game`.
    """
    from rulewright.arena.referee import OUTSIDER, inside_player
    from rulewright.arena.transcripts import RefusedError, Transcript, play_out
    from rulewright.runner.match import Match
    from rulewright.runner.players import seated
    from rulewright.runner.replays import Replay

    query = """
        SELECT first, actions.a, actions.b, outcome, games.turns FROM counted JOIN actions ON actions.leg = counted.id
        JOIN games ON games.leg = counted.id WHERE a_name = ? AND b_name = ? AND number = ?
    """
    with opened(db) as database:
        settings, pair = _settings(database), _pair(database, one, other)
        if not (found := 0 <= index < settings["games"] and database.rows(query, *pair, index)):
            raise InputError(f"{db}: {pair[0]} and {pair[1]} have played no game number {index}. The first is 0.")
        built_in = dict(map(tuple, database.rows("SELECT name, built_in FROM entrants WHERE active")))
        first, *packed, outcome, turns = found[0]
        try:
            given = [Transcript.unpack(each).actions(index - first) for each in packed]
        except (IndexError, TypeError, ValueError, zlib.error):
            raise database.damaged("that game's moves") from None
    variant, sides = contest_variant(settings, game, tuple(include)), (index % 2, 1 - index % 2)
    players = [
        replace((built_in[name] and inside_player(variant, Entry(name, built_in[name]))) or OUTSIDER, name=name)
        for name in (pair[side] for side in sides)
    ]
    match = Match(variant, seated(variant, players), pairing_seed(settings["seed"], *pair), index)
    with suppress(RefusedError, PlayError):
        play_out(match, {seat: given[side] for seat, side in enumerate(sides)})
    ending = match.game.outcome, match.game.turns
    if outcome not in (Outcome.PLAYING, Outcome.UNFINISHED) and ending != (outcome, turns):
        raise InputError(f"{db}: the rules have changed since this game was played, and it now goes another way.")
    return Replay.of(match)


def contest_variant(settings: dict[str, Any], game: GameName | None, include: tuple[Any, ...]) -> Variant:
    from rulewright.runner.players import Request

    if game is None and settings["game"] not in registered_games():
        raise InputError(f"This contest is of {settings['game']!r}, which is not installed. Give its file with --game.")
    if settings["includes"] and not include:
        raise InputError(f"This contest used {', '.join(settings['includes'])}. Give each file with --include.")
    request = Request(game or settings["game"], settings["built_in"], settings["setup"], None, settings["set"], include)
    return request.with_players(settings["built_in"])[0]
