"""Finals: further games between a few entrants, with fresh dice. They are stored and scored as any others are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, isclose

from rulewright.arena.database import Database, sides_of
from rulewright.arena.history import note_on, results_at
from rulewright.arena.schedule import seating_of
from rulewright.arena.seeds import secret_seed
from rulewright.engine.errors import InputError


@dataclass(frozen=True)
class FinalGame:
    table: int
    index: int
    """Its number at that table."""
    seating: list[int]
    """For each seat, the finalist's place in `names`."""
    winner: int | None
    points: list[float]
    """What each finalist took: 1 for a win, or where the contest goes by payoff, that."""
    note: str | None
    """Why it stopped short."""


@dataclass(frozen=True)
class Final:
    number: int
    names: list[str]
    length: int
    """By wins, it is the best of so many games. By payoff, it has just so many."""
    by_payoff: bool
    games: list[FinalGame]
    score: list[float]
    over: bool
    champion: str | None
    """None until it is over, and if the title is shared."""


def add_final(database: Database, entrants: Sequence[int], length: int, stakes: tuple[float, float]) -> int:
    """Returns its number. Solitaire finalists get a table each, and play the same dice in turn."""
    settings = database.begun()
    seats = settings["seats"]
    if len(set(entrants)) != len(entrants) or len(entrants) != (seats if seats > 1 else max(2, len(entrants))):
        raise InputError(f"A final needs {max(2, seats)} different entrants.")
    if settings["by_payoff"]:
        length = length * len(entrants) if seats == 1 else -(-length // seats) * seats
    number = database.insert("finals", length, secret_seed(None), *stakes)
    for sides in [entrants] if seats > 1 else [[each] for each in entrants]:
        database.insert("tables", ",".join(map(str, sides)), False, number)
    return number


def final_tables(database: Database, number: int) -> dict[int, tuple[int, ...]]:
    """Game `n` of the final is game `n // len` of table `n % len`."""
    rows = database.rows("SELECT id, sides FROM tables WHERE final = ? ORDER BY id", number)
    return {table: sides_of(sides) for table, sides in rows}


def finals_in(database: Database) -> list[Final]:
    return [final_in(database, number) for (number,) in database.rows("SELECT id FROM finals ORDER BY id")]


def final_in(database: Database, number: int) -> Final:
    if not (found := database.rows("SELECT length, lowest, highest FROM finals WHERE id = ?", number)):
        raise InputError(f"{database.path.name} has no final number {number}.")
    (length, lowest, highest), by_payoff = found[0], bool(database.begun()["by_payoff"])
    tables = final_tables(database, number)
    finalists = [each for sides in tables.values() for each in sides]
    names = [database.rows("SELECT name FROM entrants WHERE id = ?", each)[0][0] for each in finalists]
    played = sorted((index, table, result) for table in tables for index, result in results_at(database, table).items())
    payoffs = [payoff for *_, result in played for payoff in result.payoffs]
    lowest, highest, games = min([lowest, *payoffs]), max([highest, *payoffs]), []
    for index, table, result in played:
        places, points = [finalists.index(each) for each in tables[table]], [0.0] * len(finalists)
        winners = [place for side, place in enumerate(places) if result.winners >> side & 1]
        winner = winners[0] if len(winners) == 1 else None
        for side, place in enumerate(places):
            forfeited = lowest if side in result.forfeits else highest
            points[place] = (
                (forfeited if result.forfeits else result.payoff(side)) if by_payoff else int(place == winner)
            )
        seating = [places[side] for side in seating_of(len(places), index)]
        games.append(FinalGame(table, index, seating, winner, points, note_on(result, [names[n] for n in places])))
    score = [fsum(game.points[place] for game in games) for place in range(len(names))]
    second, best = sorted(score)[-2:]
    if by_payoff:
        over = len(games) >= length
        decided = over and not isclose(best, second, rel_tol=1e-12)
    else:  # If it is level after its games the next win takes it, and after as many again the title is shared.
        decided = best - second > max(0, length - len(games))
        over = decided or len(games) >= 2 * length
    return Final(number, names, length, by_payoff, games, score, over, names[score.index(best)] if decided else None)
