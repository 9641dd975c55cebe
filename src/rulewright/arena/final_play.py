"""Plays a final's games, one at a time, under the tournament's own rules and limits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from rulewright.arena.database import Entrant, opened
from rulewright.arena.entries import Entry, clean_name
from rulewright.arena.finals import add_final, final_in, final_tables
from rulewright.arena.intake import Intake
from rulewright.arena.limits import Limits
from rulewright.arena.pool import Pool
from rulewright.arena.referee import Referee
from rulewright.arena.results import Stakes
from rulewright.arena.sandbox.launch import check_private
from rulewright.arena.tournament import has_rules
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.variant import Variant


class FinalReferee:
    """`given` are the entries, as the tournament was given them. `close` it when done."""

    def __init__(self, db: Path, variant: Variant, given: Sequence[Path], *, trust: bool) -> None:
        with opened(db) as database:
            settings, self._everyone = database.begun(), {each.id: each for each in database.entrants(active=False)}
            known = {each.person: each.name for each in database.entrants() if each.person}
        if not has_rules(variant, settings["rules"]):
            raise InputError(f"The rules of {settings['game']} have changed since the tournament in {db.name}.")
        with ExitStack() as stack:
            intake = stack.enter_context(Intake(variant))
            entries, self._workspace = intake.all(given, known), intake.workspace
            for path in () if trust else (db, *(each.path for each in entries if each.path and not each.flaw)):
                check_private(path, entries)
            pool = Pool(variant, Limits(**settings["limits"]), confine=not trust, workspace=intake.workspace.root)
            self._referee, self.close = Referee(stack.enter_context(pool)), stack.pop_all().close
        self._db, self._entries = db, {entry.name: entry for entry in entries}

    def _entry(self, entrant: Entrant) -> Entry:
        if entrant.built_in:
            return self._entries.setdefault(
                f"/{entrant.built_in}", Entry(entrant.name, entrant.built_in, digest=entrant.digest)
            )
        if entrant.name not in self._entries:
            told = "name its file, or the folder or zip of entrants, when you start `serve`"
            raise InputError(f"To let {entrant.name} play, {told}.")
        return self._entries[entrant.name]

    def begin(self, names: Sequence[str], length: int) -> int:
        """Returns the final's number."""
        with opened(self._db, write=True) as database, database:
            ranked = {each.name: each for each in database.entrants() if each.is_ranked(database.begun()["by_payoff"])}
            finalists = [ranked[match_name(clean_name(name), ranked, "entrant")] for name in names]
            stakes = Stakes.of(database)
            number = add_final(database, [each.id for each in finalists], length, (stakes.lowest, stakes.highest))
            for each in finalists:
                self._entry(each)
        return number

    def changed(self, number: int) -> list[str]:
        """The finalists whose files are not those that played in the tournament."""
        with opened(self._db) as database:
            finalists = [self._everyone[key] for sides in final_tables(database, number).values() for key in sides]
        return [each.name for each in finalists if self._entry(each).digest != each.digest]

    def play(self, number: int, game: int) -> None:
        """Plays and stores that game of the final, if it is the next."""
        with opened(self._db) as database:
            tables = list(final_tables(database, number).items())
            (seed,) = database.rows("SELECT seed FROM finals WHERE id = ?", number)[0]
        (table, sides), index = tables[game % len(tables)], game // len(tables)
        leg = self._referee.play([self._entry(self._everyone[key]) for key in sides], seed, range(index, index + 1))
        with opened(self._db, write=True) as database, database:
            # Meanwhile another server may have played it, or the file may have been replaced.
            if database.rows("SELECT 1 FROM finals WHERE id = ? AND seed = ?", number, seed):
                if len((final := final_in(database, number)).games) == game and not final.over:
                    database.shown = self._workspace.shown
                    database.add_leg(table, sides, leg, [transcript.pack() for transcript in leg.transcripts])
