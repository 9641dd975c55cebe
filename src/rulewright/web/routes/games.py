"""The pages' files, the games on offer, and the balance panel."""

from __future__ import annotations

from pathlib import Path

from starlette.requests import Request as Http
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from rulewright.web import forms
from rulewright.web.guard import RefusedError
from rulewright.web.library import Library
from rulewright.web.panels import Panels
from rulewright.web.processes import Sessions
from rulewright.web.routes import POST, Routes, raw_json

STATIC = Path(__file__).parent.with_name("static")
_PAGE_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_SCREENS = "/", "/games/{name}", "/balance/{name}", "/play/{key}", "/replay/{key}", "/contest", "/final/{key}"


class Games(Routes):
    def __init__(self, library: Library, sessions: Sessions) -> None:
        super().__init__(library, sessions)
        self._panels = Panels(sessions)

    def routes(self) -> list[Route]:
        return [
            Route("/api/ping", self.ping),
            Route("/api/balance", self.balance, methods=POST),
            Route("/api/site", self.site),
            Route("/api/games", self.games),
            Route("/api/game", self.game, methods=POST),
            Route("/games/{name}/page.{kind}", self.page_file),
            *(Route(path, self.screen) for path in _SCREENS),
        ]

    async def ping(self, http: Http) -> Response:
        return raw_json(b"null")

    async def screen(self, http: Http) -> Response:
        return FileResponse(STATIC / "index.html")

    async def page_file(self, http: Http) -> Response:
        offer, kind = self.library.offer(http.path_params["name"]), http.path_params["kind"]
        if kind not in _PAGE_TYPES or offer.page is None or not offer.has(f".{kind}"):
            raise RefusedError(404, "The game has no such file.")
        return FileResponse(offer.page.with_suffix(f".{kind}"), media_type=_PAGE_TYPES[kind])

    async def site(self, http: Http) -> Response:
        pages = {name: {"css": offer.has(".css")} for name, offer in self.library.games.items() if offer.page}
        contest = self.library.contest is not None
        return JSONResponse({"pages": pages, "contest": contest, "largestReplay": forms.LARGEST_REPLAY})

    async def games(self, http: Http) -> Response:
        return await self.relay(self.standing("desk", "desk:Desk", self.library), "games")

    async def game(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        desk = self.standing("desk", "desk:Desk", self.library)
        return await self.relay(desk, "game", choice.game, choice.request(self.library))

    async def balance(self, http: Http) -> Response:
        form = await forms.Figures.of(http)
        lines = self._panels.figures(form.panel, form.number, form.request(self.library))
        return StreamingResponse(lines, media_type="application/x-ndjson")
