"""A contest's stored games: as a list, and any one as a replay. No entrant is run."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.arena.database import FILLER, Database, opened, sides_of
from rulewright.arena.entries import clean_name
from rulewright.arena.legs import Result
from rulewright.arena.limits import Cause, Forfeit
from rulewright.arena.schedule import seating_of
from rulewright.engine.errors import InputError, PlayError, match_name
from rulewright.engine.files import is_file_name, registered_games
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import Request, seated

if TYPE_CHECKING:
    from rulewright.runner.replays import Replay

_LARGEST_NUMBER = 2**62


@dataclass(frozen=True)
class GameRow:
    table: int = field(compare=False)
    index: int
    players: list[str]
    """By seat."""
    first: str
    second: str | None
    winner: str | None
    """None unless there is just one."""
    payoffs: list[float] | None
    """By seat. None if it was forfeited."""
    turns: int
    forfeits: dict[str, str]
    """The reason, by the name of who forfeited."""


def _sides(database: Database, table: int) -> list[tuple[str, str | None]]:
    """Each one's name, and the bot that ships, if it is one."""
    if not (found := database.rows("SELECT sides FROM tables WHERE id = ?", min(abs(table), _LARGEST_NUMBER))):
        raise InputError(f"{database.path}: there is no table number {table}.")
    query = "SELECT name, built_in FROM entrants WHERE id = ?"
    return [("random", "random") if id == FILLER else database.rows(query, id)[0] for id in sides_of(found[0][0])]


def results_at(database: Database, table: int, start: int = 0, most: int = 10_000) -> dict[int, Result]:
    """By the game's number."""
    query = """
        SELECT number, outcome, games.turns, winners, payoffs, forfeits, text FROM legs JOIN games ON leg = legs.id
        LEFT JOIN reasons ON reasons.id = fault WHERE table_id = ? AND NOT void AND number >= ? ORDER BY number LIMIT ?
    """

    def forfeit(reason: int) -> Forfeit:
        cause, text = database.rows("SELECT cause, text FROM reasons WHERE id = ?", reason)[0]
        return Forfeit(Cause(cause), text)

    found, rows = {}, database.rows(query, table, max(0, min(start, _LARGEST_NUMBER)), most)
    try:
        for index, outcome, turns, winners, payoffs, reasons, fault in rows:
            forfeits = {side: forfeit(each) for side, each in enumerate(json.loads(reasons or "[]")) if each}
            found[index] = Result(Outcome(outcome), turns, winners, tuple(json.loads(payoffs or "[]")), forfeits, fault)
    except (IndexError, TypeError, ValueError):
        raise database.damaged("its games") from None
    return found


def games_at(database: Database, table: int, start: int = 0, most: int = 10_000) -> list[GameRow]:
    names, rows = [name for name, _ in _sides(database, table)], []
    for index, result in results_at(database, table, start, most).items():
        seating = seating_of(len(names), index)
        players, winners = (
            [names[side] for side in seating],
            [n for s, n in enumerate(names) if result.winners >> s & 1],
        )
        rows.append(
            GameRow(
                *(table, index, players, players[0], players[1] if players[1:] else None),
                winners[0] if len(winners) == 1 else None,
                None if result.forfeits else [result.payoff(side) for side in seating],
                result.turns,
                {names[side]: forfeit.reason for side, forfeit in result.forfeits.items()},
            )
        )
    return rows


def tables_with(database: Database, names: Sequence[str]) -> list[int]:
    ids = {each.name: each.id for each in database.entrants()}
    wanted = [ids[match_name(clean_name(name), ids, "entrant")] for name in names]
    if len(set(wanted)) < len(wanted):
        raise InputError("Name different entrants.")
    return [table for table, sides in database.tables().items() if set(wanted) <= set(sides)]


def games_with(db: str | Path, *names: str, most: int = 10_000) -> list[GameRow]:
    """The games so far in which all these entrants played, in order."""
    found: list[GameRow] = []
    with opened(db) as database:
        for table in tables_with(database, names):
            found += games_at(database, table, 0, most - len(found))
    return found


def game_replay(
    db: str | Path, table: int | Sequence[str], index: int, *, game: GameName | None = None, include: Iterable[Any] = ()
) -> Replay:
    """Game `index` of a table, given by its number or its entrants. A forfeited game stops short, with a note.

    No file that the database names is run: a designer's game must be given as `game`.
    """
    from rulewright.arena.entries import built_in
    from rulewright.arena.referee import OUTSIDER, inside_player
    from rulewright.arena.transcripts import RefusedError, Transcript, answers
    from rulewright.runner.match import Match
    from rulewright.runner.replays import Replay

    query = """
        SELECT seed, first, packed FROM legs JOIN actions ON leg = id
        WHERE table_id = ?1 AND NOT void AND first <= ?2 AND ?2 < first + games ORDER BY side
    """
    with opened(db) as database:
        table = table if isinstance(table, int) else _only_table(database, table)
        settings, sides = database.begun(), _sides(database, table)
        if not (result := results_at(database, table, index, 1).get(index)):
            names = " and ".join(name for name, _ in sides)
            raise InputError(f"{db}: there is no game number {index} of {names}. The first is 0.")
        try:
            stored = database.rows(query, table, index)
            given = [Transcript.unpack(packed).actions(index - first) for _, first, packed in stored]
        except (IndexError, TypeError, ValueError, zlib.error):
            raise database.damaged("that game's moves") from None
    variant, seating = contest_variant(settings, game, tuple(include)), seating_of(len(sides), index)
    inside = [bot and not given[side] and inside_player(variant, built_in(bot)) for side, (_, bot) in enumerate(sides)]
    players = [replace(inside[side] or OUTSIDER, name=sides[side][0]) for side in seating]
    match = Match(variant, seated(variant, players), stored[0][0], index)
    answer = answers({seat: given[side] for seat, side in enumerate(seating)})
    with suppress(RefusedError, PlayError):
        while not match.run().game.over and all(answer(match, seat) for seat in match.waiting()):
            match.step()
    ending = match.game.outcome, match.game.turns
    if result.outcome not in (Outcome.PLAYING, Outcome.UNFINISHED) and ending != result[:2]:
        raise InputError(f"{db}: the rules have changed since this game was played, and it now goes another way.")
    return Replay.of(match).model_copy(update={"note": note_on(result, [name for name, _ in sides])})


def note_on(result: Result, names: Sequence[str]) -> str | None:
    """Why a game stopped short."""
    told = [f"{names[side]} forfeits: {cause}.\n{reason}" for side, (cause, reason) in result.forfeits.items()]
    return "\n".join(told) or result.fault


def _only_table(database: Database, names: Sequence[str]) -> int:
    if len(found := tables_with(database, names)) != 1:
        told = f"at {len(found):,} tables. Give one's number with --table" if found else "at no table"
        raise InputError(f"{database.path}: {' and '.join(names)} played {told}.")
    return found[0]


def contest_variant(settings: dict[str, Any], game: GameName | None, include: tuple[Any, ...]) -> Variant:
    if game is None and settings["game"] not in registered_games():
        raise InputError(f"This contest is of {settings['game']!r}. Give that game's file with --game.")
    if settings["includes"] and not include:
        raise InputError(f"This contest used {', '.join(settings['includes'])}. Give each file with --include.")
    # A trained player's file may have gone, and a database must not name a file of code.
    bots = [
        bot
        for bot in settings["built_in"]
        if not is_file_name(bot) and (Path(bot).is_file() or not Path(bot).is_absolute())
    ]
    return Request(game or settings["game"], bots, settings["setup"], None, settings["set"], include).with_players(
        bots
    )[0]
