"""Contest day: the standings, a tournament's games, and finals."""

from __future__ import annotations

import json
from typing import Any

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.engine.errors import InputError
from rulewright.web import forms
from rulewright.web.guard import RefusedError
from rulewright.web.processes import COMPILING_PATIENCE, Session
from rulewright.web.routes import POST, Routes, name_in, number_in

_RECORDS, _FINALS = "contests:Records", "contests:Finals"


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

    def _records(self) -> Session:
        if self.library.contest is None:
            raise RefusedError(404, "There is no contest here. Start `serve` with --db and a tournament's file.")
        return self.standing("records", _RECORDS, self.library)

    async def _with_rules(self, method: str, *arguments: Any) -> Any:
        """By a worker of its own, since this may compile. The game's file is loaded once the database names it."""
        settings, contest = json.loads(await self.sessions.call(self._records(), "settings")), self.library.contest
        if contest and (own := contest.own_files(settings)):
            contest.entries = [path for path in contest.entries if path not in own]
            await self.site.live.add(own)
        finals = self.standing(f"finals {len(self.library.files)}", _FINALS, self.library)
        return json.loads(await self.sessions.call(finals, method, *arguments, patience=COMPILING_PATIENCE))

    async def standings(self, http: Http) -> Response:
        return await self.relay(self._records(), "standings")

    async def entrant(self, http: Http) -> Response:
        return await self.relay(self._records(), "entrant", name_in(http, "name"))

    async def games(self, http: Http) -> Response:
        return await self.relay(self._records(), "games", number_in(http, "table"), number_in(http, "start"))

    async def replay(self, http: Http) -> Response:
        form = await forms.ContestGame.of(http)
        saved = await self._with_rules("replay", form.table, form.index)
        return await self.open(self.review(json.dumps(saved), f"game {form.index} of the tournament"))

    async def begin_final(self, http: Http) -> Response:
        form = await forms.NewFinal.of(http)
        return JSONResponse(await self._with_rules("begin", form.names, form.length))

    async def final(self, http: Http) -> Response:
        return JSONResponse(await self._with_rules("introduce", _final_number(http)))

    async def final_game(self, http: Http) -> Response:
        number = (await forms.Numbered.of(http)).number
        game = await self._with_rules("game", _final_number(http), number)
        saved = game.pop("replay")
        review = self.review(json.dumps(saved), f"game {number + 1} of the final", saved["players"])
        return JSONResponse(game | {"replay": review.key})


def _final_number(http: Http) -> int:
    key = http.path_params["key"]
    if not (key.isascii() and key.isdigit() and len(key) < 16):
        raise InputError("There is no such final.")
    return int(key)
