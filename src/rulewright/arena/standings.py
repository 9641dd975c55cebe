"""`standings`: a contest as its database has it. Nothing is run, and the database is not changed."""

from __future__ import annotations

from pathlib import Path

from rulewright.arena import exports
from rulewright.arena.database import opened
from rulewright.arena.exports import Place
from rulewright.arena.results import Results, results_in


def standings(
    db: str | Path = "tournament.db", *, csv: Place = None, html: Place = None, logs: Place = None
) -> Results:
    """As they are now, even while the contest is being played."""
    exports.check_places(db, [csv, html], logs)
    with opened(db) as database:
        found = results_in(database)
        exports.write(database, found, csv, html, logs)
    return found
