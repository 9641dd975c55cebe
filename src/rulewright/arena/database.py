"""A contest's SQLite file. A leg is written whole or not at all, so a kill loses no game and doubles none.

An entrant's every version has a row, and games are never deleted. Only the active versions' games count.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.arena.entries import Entry
from rulewright.arena.limits import LONGEST_LOG, Cause, Forfeit
from rulewright.engine.errors import InputError

if TYPE_CHECKING:
    from rulewright.arena.referee import Leg

APPLICATION, VERSION = int.from_bytes(b"RWrt"), 1

_SETTINGS = {
    **dict.fromkeys(("game", "rules"), str),
    **dict.fromkeys(("seed", "games", "leg", "confined"), int),
    **dict.fromkeys(("setup", "set", "limits"), dict),
    **dict.fromkeys(("includes", "built_in"), list),
}

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE contest (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE reasons (id INTEGER PRIMARY KEY, cause TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (cause, text));
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL, active INTEGER NOT NULL,
    tried INTEGER NOT NULL DEFAULT 0, barred INTEGER REFERENCES reasons, log TEXT NOT NULL DEFAULT '',
    built_in TEXT, UNIQUE (name, digest)
);
CREATE TABLE legs (
    id INTEGER PRIMARY KEY, a INTEGER NOT NULL REFERENCES entrants, b INTEGER NOT NULL REFERENCES entrants,
    first INTEGER NOT NULL, games INTEGER NOT NULL, turns INTEGER NOT NULL, draws INTEGER NOT NULL,
    a_wins INTEGER NOT NULL, b_wins INTEGER NOT NULL, a_forfeits INTEGER NOT NULL, b_forfeits INTEGER NOT NULL,
    UNIQUE (a, b, first, games)
);
CREATE TABLE actions (leg INTEGER PRIMARY KEY REFERENCES legs, a BLOB NOT NULL, b BLOB NOT NULL);
CREATE TABLE games (
    leg INTEGER NOT NULL REFERENCES legs, number INTEGER NOT NULL, outcome INTEGER NOT NULL, turns INTEGER NOT NULL,
    a_forfeit INTEGER REFERENCES reasons, b_forfeit INTEGER REFERENCES reasons, fault INTEGER REFERENCES reasons,
    PRIMARY KEY (leg, number)
) WITHOUT ROWID;
CREATE TABLE troubles (
    leg INTEGER NOT NULL REFERENCES legs, entrant INTEGER REFERENCES entrants,
    reason INTEGER NOT NULL REFERENCES reasons, games INTEGER NOT NULL, example INTEGER NOT NULL
);
CREATE VIEW counted AS
    SELECT legs.*, a.name AS a_name, b.name AS b_name FROM legs
    JOIN entrants a ON a.id = legs.a AND a.active JOIN entrants b ON b.id = legs.b AND b.active
    WHERE legs.games = min(
        (SELECT CAST(value AS INTEGER) FROM contest WHERE key = 'leg'),
        (SELECT CAST(value AS INTEGER) FROM contest WHERE key = 'games') - legs.first
    );
COMMIT;
"""


@contextmanager
def opened(path: str | Path, *, write: bool = False) -> Iterator[Database]:
    """A reader sees one moment of the contest, even while it is being played."""
    path = Path(path)
    if not (path.is_file() or (write and path.parent.is_dir() and not path.exists())):
        raise InputError(f"{path}: {'no database can be made there' if write else 'there is no such file'}.")
    try:
        connection = sqlite3.connect(path, timeout=30)
        try:
            yield Database(connection, path, write)
        finally:
            connection.close()
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: this cannot be used as a tournament's database: {error}.") from None


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path, write: bool) -> None:
        self.path, self._connection = path, connection
        connection.row_factory = sqlite3.Row
        if write and not self.rows("SELECT 1 FROM sqlite_master"):
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(_SCHEMA)
        if self.rows("PRAGMA application_id")[0][0] != APPLICATION:
            raise InputError(f"{path}: this is not a rulewright tournament's database.")
        if (version := self.rows("PRAGMA user_version")[0][0]) != VERSION:
            raise InputError(f"{path}: it has format version {version}, and this rulewright reads version {VERSION}.")
        connection.execute("PRAGMA synchronous = NORMAL" if write else "BEGIN")

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._connection.execute(query, values).fetchall()

    def settings(self) -> dict[str, Any]:
        """Empty if no tournament has begun."""
        try:
            kept = {key: json.loads(value) for key, value in self.rows("SELECT key, value FROM contest")}
        except (TypeError, ValueError):
            raise self.damaged("its settings") from None
        if kept and not all(isinstance(kept.get(key), kind) for key, kind in _SETTINGS.items()):
            raise self.damaged("its settings")
        return kept

    def damaged(self, part: str) -> InputError:
        return InputError(f"{self.path}: this database is damaged: {part} cannot be read.")

    def enter(self, settings: Mapping[str, Any], entries: Sequence[Entry]) -> dict[str, int]:
        """Makes these the active entrants, and returns their ids."""
        with self._connection as db:
            db.executemany("REPLACE INTO contest VALUES (?, ?)", [(k, json.dumps(v)) for k, v in settings.items()])
            db.execute("UPDATE entrants SET active = 0")
            db.executemany(
                "INSERT INTO entrants (name, digest, built_in, active) VALUES (?, ?, ?, 1) "
                "ON CONFLICT (name, digest) DO UPDATE SET active = 1",
                [(entry.name, entry.digest, None if entry.path else entry.bot) for entry in entries],
            )
        return {name: number for name, number in self.rows("SELECT name, id FROM entrants WHERE active")}  # noqa: C416

    def disown(self, names: Sequence[str]) -> None:
        """No later run will take these entrants' games for those of any version of their files."""
        with self._connection as db:
            db.executemany("UPDATE entrants SET digest = id WHERE active AND name = ?", [(name,) for name in names])

    def trials(self) -> dict[str, Forfeit | None]:
        """For each active entrant that has had its trial, why it is barred."""
        query = "SELECT name, cause, text FROM entrants LEFT JOIN reasons r ON r.id = barred WHERE active AND tried"
        return {name: cause and Forfeit(Cause(cause), text) for name, cause, text in self.rows(query)}

    def add_trial(self, entrant: int, barred: Forfeit | None, printed: str) -> None:
        with self._connection as db:
            reason = barred and self._reason(*barred)
            db.execute("UPDATE entrants SET tried = 1, barred = ? WHERE id = ?", (reason, entrant))
            self._log(entrant, printed)

    def _reason(self, cause: str, text: str) -> int:
        text = text.encode(errors="replace").decode()
        self._connection.execute("INSERT OR IGNORE INTO reasons (cause, text) VALUES (?, ?)", (cause, text))
        return int(self.rows("SELECT id FROM reasons WHERE cause = ? AND text = ?", cause, text)[0][0])

    def _log(self, entrant: int, printed: str) -> None:
        if printed:
            query = "UPDATE entrants SET log = substr(log || ?, 1, ?) WHERE id = ?"
            self._connection.execute(query, (printed.replace("\0", ""), LONGEST_LOG, entrant))

    def add_leg(self, pair: tuple[int, int], leg: Leg, actions: Sequence[bytes], printed: Sequence[str]) -> None:
        """Side 0 of the leg is `a`, who has the first seat in games with an even number."""
        troubles: dict[tuple[int | None, tuple[str, str]], list[int]] = {}
        for number, (_, _, forfeited, fault) in enumerate(leg.results, leg.first):
            for side, forfeit in forfeited.items():
                troubles.setdefault((pair[side], forfeit), []).append(number)
            if fault:
                troubles.setdefault((None, ("rules", fault)), []).append(number)
        a, b, turns = leg.score(0), leg.score(1), sum(each.turns for each in leg.results)
        totals = *pair, leg.first, len(leg.results), turns, a.draws, a.wins, b.wins, a.forfeits, b.forfeits
        with self._connection as db:
            key = db.execute(f"INSERT INTO legs VALUES (NULL{', ?' * len(totals)})", totals).lastrowid
            ids: dict[object, int] = {told: self._reason(*told) for _, told in troubles}
            games = []
            for number, (outcome, turns, forfeited, fault) in enumerate(leg.results, leg.first):
                reasons = (forfeited.get(0), forfeited.get(1), ("rules", fault)) if troubles else (None,) * 3
                games.append((key, number, int(outcome), turns, *map(ids.get, reasons)))
            db.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?)", games)
            db.executemany(
                "INSERT INTO troubles VALUES (?, ?, ?, ?, ?)",
                [(key, who, ids[told], len(numbers), numbers[0]) for (who, told), numbers in troubles.items()],
            )
            db.execute("INSERT INTO actions VALUES (?, ?, ?)", (key, *actions))
            for entrant, text in zip(pair, printed, strict=True):
                self._log(entrant, text)
