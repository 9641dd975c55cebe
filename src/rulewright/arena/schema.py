"""The format of a contest's SQLite file, and the way up from version 1."""

from __future__ import annotations

import sqlite3

from rulewright.arena.seeds import table_seed

APPLICATION, VERSION = int.from_bytes(b"RWrt"), 2

_ENTRANTS = """
CREATE TABLE contest (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE reasons (id INTEGER PRIMARY KEY, cause TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (cause, text));
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL, active INTEGER NOT NULL,
    tried INTEGER NOT NULL DEFAULT 0, barred INTEGER REFERENCES reasons, log TEXT NOT NULL DEFAULT '',
    built_in TEXT, UNIQUE (name, digest)
);
"""

_GAMES = f"""
ALTER TABLE entrants ADD source TEXT;
ALTER TABLE entrants ADD person TEXT NOT NULL DEFAULT '';
ALTER TABLE entrants ADD unrepeatable TEXT;
CREATE TABLE finals (id INTEGER PRIMARY KEY, length INTEGER NOT NULL, seed INTEGER NOT NULL, lowest REAL, highest REAL);
CREATE TABLE tables (
    id INTEGER PRIMARY KEY, sides TEXT NOT NULL, -- The entrants' ids, with commas. 0 is `random`, filling a seat.
    active INTEGER NOT NULL, final INTEGER NOT NULL DEFAULT 0, UNIQUE (sides, final)
);
CREATE TABLE legs (
    id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL REFERENCES tables, seed INTEGER NOT NULL,
    first INTEGER NOT NULL, games INTEGER NOT NULL, turns INTEGER NOT NULL, void INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX legs_of_table ON legs (table_id);
CREATE TABLE scores (
    leg INTEGER NOT NULL REFERENCES legs, side INTEGER NOT NULL, entrant INTEGER NOT NULL, given_up INTEGER NOT NULL,
    wins INTEGER NOT NULL, losses INTEGER NOT NULL, draws INTEGER NOT NULL, forfeits INTEGER NOT NULL,
    walkovers INTEGER NOT NULL, total REAL NOT NULL, squares REAL NOT NULL, lowest REAL, highest REAL,
    PRIMARY KEY (leg, side)
) WITHOUT ROWID;
CREATE TABLE actions (
    leg INTEGER NOT NULL REFERENCES legs, side INTEGER NOT NULL, packed BLOB NOT NULL, UNIQUE (leg, side)
);
CREATE TABLE games (
    leg INTEGER NOT NULL REFERENCES legs, number INTEGER NOT NULL, outcome INTEGER NOT NULL, turns INTEGER NOT NULL,
    winners INTEGER NOT NULL, -- A bit for each side.
    payoffs TEXT, forfeits TEXT, -- JSON lists by side: of numbers, and of reasons' ids or null.
    fault INTEGER REFERENCES reasons, PRIMARY KEY (leg, number)
) WITHOUT ROWID;
CREATE VIEW counted AS SELECT legs.*, sides FROM legs JOIN tables ON tables.id = table_id WHERE active AND NOT void;
PRAGMA user_version = {VERSION};
"""

_CREATE = f"""
PRAGMA application_id = {APPLICATION};
{_ENTRANTS}
CREATE TABLE troubles (
    leg INTEGER NOT NULL REFERENCES legs, entrant INTEGER REFERENCES entrants,
    reason INTEGER NOT NULL REFERENCES reasons, games INTEGER NOT NULL, example INTEGER NOT NULL
);
{_GAMES}
"""

_SETTING = "(SELECT CAST(value AS INTEGER) FROM contest WHERE key = '{}')".format

# Version 1 had two seats, one seed for all, and a leg for each number of games that was ever asked for.
_FROM_VERSION_1 = f"""
PRAGMA legacy_alter_table = ON;
DROP VIEW counted;
ALTER TABLE legs RENAME TO old_legs;
ALTER TABLE actions RENAME TO old_actions;
ALTER TABLE games RENAME TO old_games;
{_GAMES}
INSERT INTO tables (sides, active)
    SELECT DISTINCT a || ',' || b, one.active AND other.active
    FROM old_legs JOIN entrants one ON one.id = a JOIN entrants other ON other.id = b;
INSERT INTO legs
    SELECT old_legs.id, tables.id, pairing_seed({_SETTING("seed")}, one.name, other.name), first, games, turns,
        games != min({_SETTING("leg")}, {_SETTING("games")} - first)
    FROM old_legs JOIN tables ON sides = a || ',' || b
    JOIN entrants one ON one.id = a JOIN entrants other ON other.id = b;
INSERT INTO scores
    SELECT id, 0, a, 0, a_wins, games - a_wins - draws - a_forfeits, draws, a_forfeits, 0, 0, 0, NULL, NULL
    FROM old_legs UNION ALL
    SELECT id, 1, b, 0, b_wins, games - b_wins - draws - b_forfeits, draws, b_forfeits, 0, 0, 0, NULL, NULL
    FROM old_legs;
INSERT INTO actions SELECT leg, 0, a FROM old_actions UNION ALL SELECT leg, 1, b FROM old_actions;
INSERT INTO games
    SELECT leg, number, outcome, turns,
        CASE WHEN a_forfeit OR b_forfeit THEN (a_forfeit IS NULL) + 2 * (b_forfeit IS NULL)
            WHEN outcome IN (1, 2) THEN 1 << (outcome - 1 + number) % 2 ELSE 0 END,
        NULL,
        CASE WHEN a_forfeit OR b_forfeit
            THEN '[' || ifnull(a_forfeit, 'null') || ',' || ifnull(b_forfeit, 'null') || ']' END,
        fault
    FROM old_games;
INSERT INTO contest
    SELECT * FROM (VALUES ('seats', '2'), ('by_payoff', 'false'), ('key', '""')) WHERE EXISTS (SELECT 1 FROM contest);
DROP TABLE old_games;
DROP TABLE old_actions;
DROP TABLE old_legs;
"""


def create(connection: sqlite3.Connection) -> None:
    connection.executescript(f"BEGIN IMMEDIATE; {_CREATE} COMMIT;")


def migrate(connection: sqlite3.Connection) -> None:
    """All or nothing."""
    connection.create_function("pairing_seed", 3, lambda seed, *names: table_seed(seed, list(names)))
    connection.executescript(f"BEGIN IMMEDIATE; {_FROM_VERSION_1} COMMIT;")
