"""Contest day: the standings, a tournament's games, and finals."""

from __future__ import annotations

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.arena.seeds import secret_seed
from rulewright.engine.errors import InputError
from rulewright.web import forms
from rulewright.web.guard import RefusedError
from rulewright.web.processes import COMPILING_PATIENCE, Session
from rulewright.web.routes import POST, Routes, name_in, number_in
from rulewright.web.series import Series

_RECORDS, _FINAL = "contests:Records", "contests:Final"


@dataclass(eq=False, kw_only=True)
class _FinalSession(Session):
    """Each game is played once and kept here, since a bot need not play the same way twice."""

    series: Series
    games: list[tuple[dict[str, Any], Session]] = field(default_factory=list)
    playing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Contests(Routes):
    def routes(self) -> list[Route]:
        return [
            Route("/api/contest", self.standings),
            Route("/api/contest/entrant", self.entrant),
            Route("/api/contest/games", self.games),
            Route("/api/contest/replay", self.replay, methods=POST),
            Route("/api/finals/{key}/game", self.final_game, methods=POST),
            Route("/api/finals/{key}", self.final),
            Route("/api/finals", self.begin_final, methods=POST),
        ]

    def _records(self, key: str = "records") -> Session:
        if self.library.contest is None:
            raise RefusedError(404, "There is no contest here. Start `serve` with --db and a tournament's file.")
        return self.standing(key, _RECORDS, self.library)

    async def standings(self, http: Http) -> Response:
        return await self.relay(self._records(), "standings")

    async def entrant(self, http: Http) -> Response:
        return await self.relay(self._records(), "entrant", name_in(http, "name"))

    async def games(self, http: Http) -> Response:
        arguments = name_in(http, "one"), name_in(http, "other"), number_in(http, "start")
        return await self.relay(self._records(), "games", *arguments)

    async def replay(self, http: Http) -> Response:
        """By a worker of its own, since a bot that ships may have to be compiled."""
        form = await forms.ContestGame.of(http)
        arguments = form.one, form.other, form.index
        text = await self.sessions.call(self._records("archive"), "replay", *arguments, patience=COMPILING_PATIENCE)
        return await self.open(self.review(text.decode(), f"game {form.index} of the tournament"))

    async def begin_final(self, http: Http) -> Response:
        form = await forms.NewFinal.of(http)
        self._records()
        origin = self.library, form.one, form.other, secret_seed(None)
        return await self.open(_FinalSession(_FINAL, origin, series=Series(form.best_of)))

    def _final(self, http: Http) -> _FinalSession:
        final = self.found(http, _FINAL)
        assert isinstance(final, _FinalSession)
        return final

    async def final(self, http: Http) -> Response:
        final = self._final(http)
        about = json.loads(await self.sessions.call(final, "introduce"))
        return JSONResponse(about | {"bestOf": final.series.best_of})

    async def final_game(self, http: Http) -> Response:
        number, final = (await forms.Numbered.of(http)).number, self._final(http)
        async with final.playing:
            if number == len(final.games) and not final.series.over:
                played = json.loads(await self.sessions.call(final, "play", number, patience=COMPILING_PATIENCE))
                review = self.review(played.pop("replay"), f"game {number + 1} of the final")
                final.series.add(played["winner"])
                final.weight += review.weight
                final.games.append((played | final.series.state() | {"replay": review.key}, review))
        if number >= len(final.games):
            raise InputError(f"This final has no game {number + 1}{'' if final.series.over else ' yet'}.")
        told, review = final.games[number]
        self.sessions.add(review)
        return JSONResponse(told)
