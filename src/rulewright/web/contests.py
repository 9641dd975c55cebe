"""A tournament's records, and a final between two of its entrants, each in a worker."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rulewright.arena import results
from rulewright.arena.confined import ForfeitError, confined_match_of
from rulewright.arena.database import opened
from rulewright.arena.entries import Entry, find_entries
from rulewright.arena.limits import Limits
from rulewright.arena.pool import Pool
from rulewright.arena.sandbox.launch import check_private
from rulewright.engine.errors import InputError, PlayError, match_name
from rulewright.runner.players import Player, find_player
from rulewright.runner.replays import Replay
from rulewright.web.drawing import title
from rulewright.web.frames import ending
from rulewright.web.library import Library

GAMES_IN_PAGE = 100


class Records:
    def __init__(self, library: Library) -> None:
        assert library.contest is not None
        self.library, self.contest = library, library.contest

    def standings(self) -> dict[str, Any]:
        now = results.standings(self.contest.db)
        told = {name: getattr(now, name) for name in ("game", "games", "played", "total", "standings")}
        return told | {"file": self.contest.db.name, "hasEntries": bool(self.contest.entries)}

    def entrant(self, name: str) -> dict[str, Any]:
        now = results.standings(self.contest.db)
        name = match_name(name, [each.name for each in now.standings], "entrant")
        return {
            "meetings": [now.meetings[name, each.name] for each in now.standings if (name, each.name) in now.meetings],
            "troubles": [each for each in now.troubles if each.name == name],
        }

    def games(self, one: str, other: str, start: int) -> dict[str, Any]:
        games = results.pairing_games(self.contest.db, one, other, start=start, most=GAMES_IN_PAGE + 1)
        return {"games": games[:GAMES_IN_PAGE], "next": games[-1].index if len(games) > GAMES_IN_PAGE else None}

    def _rules(self) -> tuple[str, list[Path]]:
        offer = self.library.offer_for_saved(self.contest.game)
        return offer.game, offer.included(self.contest.includes)

    def replay(self, one: str, other: str, index: int) -> Any:
        game, include = self._rules()
        saved = results.game_replay(self.contest.db, one, other, index, game=game, include=include)
        return saved.model_dump(mode="json")


class Final(Records):
    """Under the tournament's own rules and limits, with fresh dice. Side 0 has the first seat in even games."""

    def __init__(self, library: Library, one: str, other: str, seed: int) -> None:
        super().__init__(library)
        with opened(self.contest.db) as database:
            settings = database.settings()
            rows = {row["name"]: row for row in database.rows("SELECT * FROM entrants WHERE active")}
        self.names = [match_name(name, rows, "entrant") for name in (one, other)]
        if self.names[0] == self.names[1]:
            raise InputError("A final needs two different entrants.")
        game, include = self._rules()
        self.variant, self.seed = results.contest_variant(settings, game, tuple(include)), seed
        self.limits, self.changed = Limits(**settings["limits"]), list[str]()
        entries = find_entries(self.variant, self.contest.entries)[0]
        self.players = [self._player(name, rows[name], entries) for name in self.names]
        if not self.contest.trust:
            for path in (self.contest.db, *(each.file for each in self.players if each.file)):
                check_private(path, entries)
            with Pool(self.variant, self.limits, confine=True):
                pass  # A machine that cannot confine says so now, and not before an audience.

    def _player(self, name: str, row: Any, entries: list[Entry]) -> Player:
        if row["built_in"]:
            return Player(name, find_player(self.variant, row["built_in"]).bot, ships=True)
        entry = next((each for each in entries if each.name == name), None)
        if entry is None:
            raise InputError(f"To let {name} play, name its file, or the folder of entrants, when you start `serve`.")
        self.changed += [name] * (entry.digest != row["digest"])
        return Player(name, None, file=entry.path)

    def introduce(self) -> dict[str, Any]:
        name = self.library.offer_for_saved(self.contest.game).name
        seats = [self.variant.template.seat_name(seat) for seat in (0, 1)]
        return {"title": title(name, self.variant), "seats": seats, "names": self.names, "changed": self.changed}

    def play(self, number: int) -> dict[str, Any]:
        sides, winner, note = (number % 2, 1 - number % 2), None, None
        players = [self.players[side] for side in sides]
        with confined_match_of(
            self.variant, players, self.seed, number, self.limits, trust=self.contest.trust
        ) as match:
            try:
                end = ending(match.run().game)
                winner = end["winner"] if end else None
            except ForfeitError as error:
                winner, note = 1 - error.seat, f"{players[error.seat].name} forfeits: {error.cause}.\n{error.reason}"
            except PlayError as error:
                note = str(error)
        return {
            "sides": sides,
            "winner": None if winner is None else sides[winner],
            "note": note,
            "replay": Replay.of(match).model_dump_json(),
        }
