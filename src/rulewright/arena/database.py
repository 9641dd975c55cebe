"""A contest's SQLite file. A leg is written whole or not at all, so a kill loses no stored game and doubles none.

An entrant's every version has a row, and games are never deleted. Only those at active tables count.
It keeps a rollback journal: a write-ahead log would need a folder that can be written, and a local disk.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from rulewright.arena import schema
from rulewright.arena.entries import Entry
from rulewright.arena.legs import Leg
from rulewright.arena.limits import LONGEST_LOG, Cause, Forfeit, kind_of
from rulewright.engine.errors import InputError

FILLER = 0
"""The id of `random` where it fills a seat."""
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("game", "rules"), str),
    "key": str | int,
    **dict.fromkeys(("seed", "games", "leg", "confined", "seats", "by_payoff"), int),
    **dict.fromkeys(("setup", "set", "limits"), dict),
    **dict.fromkeys(("includes", "built_in"), list),
}


class Entrant(NamedTuple):
    id: int
    name: str
    digest: str
    built_in: str | None
    person: str
    source: Path | None
    tried: bool
    barred: Forfeit | None
    unrepeatable: str | None
    """Why it does not repeat, if that has been found."""

    def is_ranked(self, by_payoff: bool) -> bool:
        """Against a barred bot all win alike. But no payoff for such a win would leave a mean as it was."""
        return not (self.barred and (by_payoff or self.barred.cause is Cause.NO_BOT))


def sides_of(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))


@contextmanager
def opened(path: str | Path, *, write: bool = False) -> Iterator[Database]:
    """A reader sees one moment of the contest, even while it is being played, and changes nothing."""
    path = Path(path)
    if not (path.is_file() or (write and path.parent.is_dir() and not path.exists())):
        raise InputError(f"{path}: {'no database can be made there' if write else 'there is no such file'}.")
    try:
        with ExitStack() as stack:
            connection = stack.enter_context(closing(_connect(path, write)))
            if write and not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                schema.create(connection)
            if _version(connection, path) < schema.VERSION:
                if write:
                    with suppress(sqlite3.OperationalError):  # It cannot while another program has the file open.
                        connection.execute("PRAGMA journal_mode = DELETE")
                else:
                    original, connection = connection, stack.enter_context(closing(sqlite3.connect("")))
                    original.backup(connection)
                schema.migrate(connection)
            connection.execute("PRAGMA synchronous = NORMAL" if write else "BEGIN")
            yield Database(connection, path)
    except sqlite3.DatabaseError as error:
        if write and "readonly" in str(error):
            raise InputError(f"{path}: this database, or its folder, cannot be written. Use a copy of it.") from None
        raise InputError(f"{path}: this cannot be used as a tournament's database: {error}.") from None


def _connect(path: Path, write: bool) -> sqlite3.Connection:
    """Version 1 kept a write-ahead log. Where none lies beside the file, the file holds everything."""
    try:
        with path.open("rb") as file:
            logged = file.read(19)[18:] == b"\2"
    except OSError:
        logged = False
    if logged and not (write or Path(f"{path}-wal").exists()):
        return sqlite3.connect(f"file:{quote(os.fsencode(path.absolute()), safe='')}?immutable=1", uri=True)
    return sqlite3.connect(path, timeout=60)


def _version(connection: sqlite3.Connection, path: Path) -> int:
    if connection.execute("PRAGMA application_id").fetchall()[0][0] != schema.APPLICATION:
        raise InputError(f"{path}: this is not a rulewright tournament's database.")
    if not 1 <= (version := connection.execute("PRAGMA user_version").fetchall()[0][0]) <= schema.VERSION:
        raise InputError(f"{path}: it has format version {version}, and this rulewright reads up to {schema.VERSION}.")
    return int(version)


def is_begun(path: Path) -> bool:
    """SQLite makes an empty file first."""
    if not (path.exists() and path.stat().st_size):
        return False
    with opened(path) as database:
        return bool(database.settings())


class Database:
    """What is changed is kept at the end of `with database:`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path, self._connection = path, connection
        self.shown: Callable[[str], str] = str
        """Tidies a text before it is stored."""

    def __enter__(self) -> None:
        self._connection.execute("BEGIN IMMEDIATE")

    def __exit__(self, *error: Any) -> None:
        self._connection.__exit__(*error)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def insert(self, table: str, *values: object) -> int:
        """Returns the new row's id."""
        return (
            self._connection.execute(f"INSERT INTO {table} VALUES (NULL{', ?' * len(values)})", values).lastrowid or 0
        )

    def damaged(self, part: str) -> InputError:
        return InputError(f"{self.path}: this database is damaged: {part} cannot be read.")

    def settings(self) -> dict[str, Any]:
        """Empty if no tournament has begun."""
        try:
            kept = {key: json.loads(value) for key, value in self.rows("SELECT key, value FROM contest")}
        except (TypeError, ValueError):
            raise self.damaged("its settings") from None
        if kept and not all(isinstance(kept.get(key), kind) for key, kind in _SETTINGS.items()):
            raise self.damaged("its settings")
        return kept

    def begun(self) -> dict[str, Any]:
        if not (settings := self.settings()):
            raise InputError(f"{self.path}: no tournament has begun in this database.")
        return settings

    def set(self, settings: Mapping[str, Any]) -> None:
        values = [(key, json.dumps(value)) for key, value in settings.items()]
        self._connection.executemany("REPLACE INTO contest VALUES (?, ?)", values)

    # Entrants

    def entrants(self, *, active: bool = True) -> list[Entrant]:
        """In order of name. Without `active`, every version of each."""
        query = """
            SELECT entrants.id, name, digest, built_in, person, source, tried, cause, text, unrepeatable
            FROM entrants LEFT JOIN reasons ON reasons.id = barred WHERE active OR NOT ?
        """
        folder, found = self.path.resolve().parent, []
        for *known, source, tried, cause, text, unrepeatable in self.rows(query, active):
            place = source and Path(os.path.normpath(folder / os.fsdecode(source)))
            found.append(Entrant._make((*known, place, tried, cause and Forfeit(Cause(cause), text), unrepeatable)))
        return sorted(found, key=lambda each: each.name)

    def _relative(self, source: Path | None) -> bytes | None:
        """So that it can be moved together with the entries."""
        with suppress(ValueError):  # Windows has no way from one drive to another.
            source = source and Path(os.path.relpath(source, self.path.resolve().parent))
        return os.fsencode(source.as_posix()) if source else None

    def enter(self, entries: Sequence[Entry]) -> None:
        """Makes these the active entrants."""
        self.rows("UPDATE entrants SET active = 0")
        self._connection.executemany(
            "INSERT INTO entrants (name, digest, built_in, person, source, active) VALUES (?, ?, ?, ?, ?, 1) "
            "ON CONFLICT (name, digest) DO UPDATE SET active = 1, person = excluded.person, source = excluded.source",
            [
                (each.name, each.digest, (not each.path and each.bot) or None, each.person, self._relative(each.source))
                for each in entries
            ],
        )
        self._leave_tables()

    def _leave_tables(self) -> None:
        """A table counts only while all at it are ranked."""
        by_payoff = self.begun()["by_payoff"]
        ranked = {FILLER, *(each.id for each in self.entrants() if each.is_ranked(by_payoff))}
        left = [(table,) for table, sides in self.tables().items() if not ranked.issuperset(sides)]
        self._connection.executemany("UPDATE tables SET active = 0 WHERE id = ?", left)

    def disown(self, names: Iterable[str]) -> None:
        """No later run will take these entrants' games for those of any version of their files."""
        query = "UPDATE entrants SET digest = id WHERE active AND name = ?"
        self._connection.executemany(query, [(name,) for name in names])

    def add_trial(self, entrant: int, barred: Forfeit | None) -> None:
        """The games of one that is barred count no longer, so that all its opponents fare alike."""
        self.rows("UPDATE entrants SET tried = 1, barred = ? WHERE id = ?", barred and self._reason(*barred), entrant)
        if barred:
            self.rows(
                "UPDATE legs SET void = 1 WHERE id IN (SELECT leg FROM scores WHERE entrant = ?) "
                "AND table_id IN (SELECT id FROM tables WHERE NOT final)",
                entrant,
            )
            self._leave_tables()

    def add_log(self, entrant: int, printed: str) -> None:
        if printed:
            query = "UPDATE entrants SET log = substr(log || ?, 1, ?) WHERE id = ?"
            self.rows(query, self.shown(printed).replace("\0", ""), LONGEST_LOG, entrant)

    def _reason(self, cause: str, text: str) -> int:
        text = self.shown(text).encode(errors="replace").decode()
        self.rows("INSERT OR IGNORE INTO reasons (cause, text) VALUES (?, ?)", cause, text)
        return int(self.rows("SELECT id FROM reasons WHERE cause = ? AND text = ?", cause, text)[0][0])

    # Games

    def tables(self) -> dict[int, tuple[int, ...]]:
        """The entrants at each table that counts."""
        return {
            key: sides_of(sides) for key, sides in self.rows("SELECT id, sides FROM tables WHERE active ORDER BY id")
        }

    def seat(self, tables: Iterable[Sequence[int]]) -> None:
        """Makes these the tables that count."""
        self.rows("UPDATE tables SET active = 0")
        self._connection.executemany(
            "INSERT INTO tables (sides, active) VALUES (?, 1) ON CONFLICT (sides, final) DO UPDATE SET active = 1",
            ((",".join(map(str, sides)),) for sides in tables),
        )

    def add_leg(self, table: int, sides: Sequence[int], leg: Leg, actions: Sequence[bytes]) -> None:
        key = self.insert("legs", table, leg.seed, leg.first, len(leg.results), sum(r.turns for r in leg.results), 0)
        write = self._connection.executemany
        scores = [(key, side, each, side in leg.given_up, *leg.score(side)) for side, each in enumerate(sides)]
        write(f"INSERT INTO scores VALUES (?{', ?' * 12})", scores)
        write("INSERT INTO actions VALUES (?, ?, ?)", [(key, side, each) for side, each in enumerate(actions)])
        reasons = self._add_troubles(key, sides, leg)
        games = [
            (
                *(key, number, int(outcome), turns, winners),
                json.dumps(payoffs) if payoffs else None,
                json.dumps([reasons.get(forfeits.get(side)) for side in range(len(sides))]) if forfeits else None,
                fault and reasons["rules", fault],
            )
            for number, (outcome, turns, winners, payoffs, forfeits, fault) in enumerate(leg.results, leg.first)
        ]
        write("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)", games)

    def _add_troubles(self, key: int, sides: Sequence[int], leg: Leg) -> dict[object, int]:
        """Counts the forfeits and faults by kind, and returns the id of each reason."""
        troubles: dict[tuple[int | None, tuple[str, str]], list[int]] = {}
        for number, result in enumerate(leg.results, leg.first):
            for side, forfeit in result.forfeits.items():
                troubles.setdefault((sides[side], forfeit), []).append(number)
            if result.fault:
                troubles.setdefault((None, ("rules", result.fault)), []).append(number)
        reasons: dict[object, int] = {told: self._reason(*told) for _, told in troubles}
        kinds: dict[object, list[Any]] = {}
        for (who, told), numbers in troubles.items():
            kinds.setdefault((who, kind_of(*told)), [key, who, reasons[told], 0, numbers[0]])[3] += len(numbers)
        self._connection.executemany("INSERT INTO troubles VALUES (?, ?, ?, ?, ?)", kinds.values())
        return reasons
