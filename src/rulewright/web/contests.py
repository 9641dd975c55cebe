"""A tournament's records and its finals, each in a worker. Every call goes by the database as it is then."""

from __future__ import annotations

from math import fsum
from pathlib import Path
from typing import Any

from rulewright.arena import exports, history
from rulewright.arena.database import is_begun, opened
from rulewright.arena.final_play import FinalReferee
from rulewright.arena.finals import Final, final_in
from rulewright.arena.results import Results, results_in
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.variant import Variant
from rulewright.stats.formatting import figure
from rulewright.web.drawing import title
from rulewright.web.library import Library

GAMES_IN_PAGE = 100


class Records:
    def __init__(self, library: Library) -> None:
        assert library.contest is not None
        self.library, self.contest, self.db = library, library.contest, library.contest.db
        self._known: tuple[object, Results] | None = None

    def _results(self) -> Results:
        """They are worked out again only when the file has changed, or a log of version 1 lies beside it."""
        files = [each.stat() for each in (self.db, Path(f"{self.db}-wal")) if each.exists()]
        stamp = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in files]
        if self._known is None or self._known[0] != stamp:
            with opened(self.db) as database:
                self._known = stamp, results_in(database)
        return self._known[1]

    def standings(self) -> dict[str, Any]:
        about = {"file": self.db.name, "hasEntries": bool(self.contest.entries)}
        if not is_begun(self.db):
            return about | {"waiting": True}
        now = self._results()
        measures = exports.measures(now)
        return about | {
            **{name: getattr(now, name) for name in ("game", "seats", "played", "total", "unranked")},
            "byPayoff": now.by_payoff,
            "about": exports.describe(now),
            "standings": [vars(each) | measures[each.name]._asdict() for each in now.standings],
            "finals": [
                {name: getattr(each, name) for name in ("number", "names", "over", "champion")} for each in now.finals
            ],
        }

    def entrant(self, name: str) -> dict[str, Any]:
        now = self._results()
        name = match_name(name, [each.name for each in now.standings], "entrant")
        order = {each.name: place for place, each in enumerate(now.standings)}
        meetings = [each for each in now.meetings.values() if each.name == name]
        return {
            "meetings": sorted(meetings, key=lambda each: (order.get(each.opponent, 0), each.opponent)),
            "troubles": [each for each in now.troubles if each.name == name],
        }

    def games(self, table: int, start: int) -> dict[str, Any]:
        with opened(self.db) as database:
            games = history.games_at(database, table, start, GAMES_IN_PAGE + 1)
        return {"games": games[:GAMES_IN_PAGE], "next": games[-1].index if len(games) > GAMES_IN_PAGE else None}

    def settings(self) -> dict[str, Any]:
        """No page may be sent them, as they hold the key to the dice."""
        with opened(self.db) as database:
            return database.begun()

    def _rules(self) -> tuple[str, list[Path]]:
        settings = self.settings()
        offer = self.library.offer_for_saved(settings["game"])
        return offer.game, offer.included(settings["includes"])

    def replay(self, table: int, index: int) -> Any:
        game, include = self._rules()
        return history.game_replay(self.db, table, index, game=game, include=include).model_dump(mode="json")


class Finals(Records):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._held: tuple[object, FinalReferee] | None = None

    def _variant(self) -> Variant:
        game, include = self._rules()
        return history.contest_variant(self.settings(), game, tuple(include))

    def _referee(self, *, anew: bool = False) -> FinalReferee:
        with opened(self.db) as database:
            contest = database.begun(), database.entrants(active=False)
        if anew or self._held is None or self._held[0] != contest:
            if held := self._held:
                self._held = None
                held[1].close()
            entries = self.contest.entries
            self._held = contest, FinalReferee(self.db, self._variant(), entries, trust=self.contest.trust)
        return self._held[1]

    def _final(self, number: int) -> Final:
        with opened(self.db) as database:
            return final_in(database, number)

    def begin(self, names: list[str], length: int) -> dict[str, Any]:
        """A machine that cannot confine, or a finalist without files, is refused now, and not before an audience."""
        return {"key": self._referee(anew=True).begin(names, length)}

    def introduce(self, number: int) -> dict[str, Any]:
        final, variant = self._final(number), self._variant()
        return {
            "title": title(self.library.offer_for_saved(self.settings()["game"]).name, variant),
            "seats": [variant.template.seat_name(seat) for seat in range(variant.seats)],
            "names": final.names,
            "length": final.length,
            "byPayoff": final.by_payoff,
            "played": len(final.games),
            "over": final.over,
            "changed": [] if final.over else self._referee().changed(number),
        }

    def game(self, number: int, at: int) -> dict[str, Any]:
        """Each is played once, and then read from the database, since a bot need not play the same way twice."""
        if at == len((final := self._final(number)).games) and not final.over:
            self._referee().play(number, at)
            final = self._final(number)
        if at >= len(final.games):
            raise InputError(f"This final has no game {at + 1}{'' if final.over else ' yet'}.")
        game, over = final.games[at], final.over and at + 1 == len(final.games)

        def score(games: int) -> list[str]:
            return [figure(fsum(each.points[n] for each in final.games[:games])) for n in range(len(final.names))]

        return {
            "seating": game.seating,
            "winner": game.winner,
            "points": list(map(figure, game.points)),
            "note": game.note,
            "winners": [each.winner for each in final.games[: at + 1]],
            "before": score(at),
            "after": score(at + 1),
            "over": over,
            "champion": final.names.index(final.champion) if over and final.champion else None,
            "replay": self.replay(game.table, game.index),
        }
