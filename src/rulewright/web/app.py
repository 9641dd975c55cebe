"""The routes. Each checks a request, hands it to a worker, and passes the worker's JSON on unread."""

from __future__ import annotations

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Http
from starlette.responses import FileResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from rulewright.engine.errors import InputError, match_name
from rulewright.engine.files import read_text
from rulewright.runner.players import chosen_seed
from rulewright.web import forms
from rulewright.web.guard import Guard, RefusedError, read_body
from rulewright.web.library import Library
from rulewright.web.panels import Panels
from rulewright.web.processes import COMPILING_PATIENCE, Session, Sessions

STATIC = Path(__file__).with_name("static")
PLAY, REVIEW = "playing:Play", "reviewing:Review"
_PAGE_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_SCREENS = "/", "/games/{name}", "/balance/{name}", "/play/{key}", "/replay/{key}", "/contest", "/final/{key}"


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _count(http: Http, name: str) -> int:
    text = http.query_params.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise InputError(f"{name} must be a whole number.")
    return int(text)


class Site:
    def __init__(self, library: Library, db: Path | None, patience: float) -> None:
        self.library, self.db, self._patience = library, db, patience

    @asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        self.sessions = Sessions(self._patience)
        self.panels = Panels(self.sessions)
        try:
            yield
        finally:
            await self.sessions.close()

    def _found(self, http: Http, kind: str) -> Session:
        session = self.sessions.find(http.path_params["key"], kind)
        if session is None:
            raise RefusedError(404, "The server does not know this game. It forgets them all when it stops.")
        return session

    def _standing(self, key: str, kind: str, *origin: Any) -> Session:
        """A session that is made when it is first needed."""
        return self.sessions.find(key, kind) or self.sessions.add(Session(kind, origin, key=key))

    async def _open(self, session: Session) -> Response:
        try:
            async with self.sessions.add(session).lock:
                await self.sessions.worker(session)
        except BaseException:
            self.sessions.forget(session)
            raise
        return JSONResponse({"key": session.key})

    # Files

    async def screen(self, http: Http) -> Response:
        return FileResponse(STATIC / "index.html")

    async def page_file(self, http: Http) -> Response:
        offer, kind = self.library.offer(http.path_params["name"]), http.path_params["kind"]
        if kind not in _PAGE_TYPES or offer.page is None or not offer.has(f".{kind}"):
            raise RefusedError(404, "The game has no such file.")
        return FileResponse(offer.page.with_suffix(f".{kind}"), media_type=_PAGE_TYPES[kind])

    # The games on offer

    async def site(self, http: Http) -> Response:
        pages = {name: {"css": offer.has(".css")} for name, offer in self.library.games.items() if offer.page}
        return JSONResponse({"pages": pages, "contest": self.db is not None, "largestReplay": forms.LARGEST_REPLAY})

    async def ping(self, http: Http) -> Response:
        return _json(b"null")

    async def games(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._standing("desk", "desk:Desk", self.library), "games"))

    async def game(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        desk = self._standing("desk", "desk:Desk", self.library)
        return _json(await self.sessions.call(desk, "game", choice.game, choice.request(self.library)))

    async def balance(self, http: Http) -> Response:
        form = await forms.Figures.of(http)
        lines = self.panels.figures(form.panel, form.number, form.request(self.library))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    # Play

    async def new_play(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        seed = chosen_seed(None if choice.seed is None else int(choice.seed))
        origin = self.library.offer(choice.game).name, choice.request(self.library), seed, 0, False
        return await self._open(Session(PLAY, origin, []))

    async def play_again(self, http: Http) -> Response:
        name, request, *_ = self._found(http, PLAY).origin
        return await self._open(Session(PLAY, (name, request, chosen_seed(None), 0, False), []))

    async def play(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._found(http, PLAY), "introduce"))

    async def rules(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._found(http, PLAY), "rules"))

    async def look(self, http: Http) -> Response:
        form = await forms.Look.of(http)
        return _json(await self.sessions.call(self._found(http, PLAY), "frame", form.seat, form.since))

    async def act(self, http: Http) -> Response:
        form = await forms.Act.of(http)
        arguments = form.seat, form.since, form.at, form.option, form.cells
        return _json(await self.sessions.call(self._found(http, PLAY), "act", *arguments))

    async def advance(self, http: Http) -> Response:
        form = await forms.Advance.of(http)
        return _json(await self.sessions.call(self._found(http, PLAY), "advance", form.seat, form.since, form.at))

    async def hint(self, http: Http) -> Response:
        """Worked out by a second worker, so that play can go on meanwhile."""
        form, play = await forms.Advance.of(http), self._found(http, PLAY)
        adviser = self._standing(f"adviser {play.key}", "playing:Adviser", *play.origin[1:4])
        arguments = form.seat, form.at, play.played
        return _json(await self.sessions.call(adviser, "hint", *arguments, patience=COMPILING_PATIENCE))

    async def reveal(self, http: Http) -> Response:
        form, play = await forms.Reveal.of(http), self._found(http, PLAY)
        text = await self.sessions.call(play, "replay", form.give_up)
        play.origin = (*play.origin[:-1], form.give_up or play.origin[-1])
        return await self._review(text.decode(), "this game")

    # Replays

    async def _review(self, text: str, place: str) -> Response:
        return await self._open(Session(REVIEW, (self.library, text, place), weight=len(text)))

    async def upload(self, http: Http) -> Response:
        place = http.query_params.get("name", "the file")[:255]
        try:
            text = (await read_body(http, forms.LARGEST_REPLAY)).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{place}: this is not UTF-8 text, so it is no replay.") from None
        return await self._review(text, place)

    async def open_replay(self, http: Http) -> Response:
        name = match_name((await forms.Named.of(http)).name, self.library.replays, "replay")
        return await self._review(
            await asyncio.to_thread(read_text, self.library.replays[name], forms.LARGEST_REPLAY), name
        )

    async def replay(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._found(http, REVIEW), "introduce"))

    async def download(self, http: Http) -> Response:
        return _json(self._found(http, REVIEW).origin[1].encode())

    async def step(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._found(http, REVIEW), "frame", _count(http, "step")))

    async def causes(self, http: Http) -> Response:
        return _json(await self.sessions.call(self._found(http, REVIEW), "causes", _count(http, "event")))

    async def why_not(self, http: Http) -> Response:
        arguments = http.query_params.get("rule", "")[:255], _count(http, "turn")
        return _json(await self.sessions.call(self._found(http, REVIEW), "why_not", *arguments))

    async def branch(self, http: Http) -> Response:
        form = await forms.Branch.of(http)
        at = json.loads(await self.sessions.call(self._found(http, REVIEW), "branch", form.step))
        request = self.library.offer(at["game"]).request(form.players, at["setup"], None, at["set"], at["includes"])
        origin = at["game"], request, at["seed"], at["index"], False
        return await self._open(Session(PLAY, origin, [(seat, cells) for seat, cells in at["played"]]))


async def _refuse(http: Http, error: Exception) -> Response:
    status, reason = (error.status, error.reason) if isinstance(error, RefusedError) else (400, str(error))
    return Response(json.dumps({"error": reason}), status, media_type="application/json")


def application(library: Library, db: Path | None, patience: float) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers then refuse it.
    site, post = Site(library, db, patience), ["POST"]
    routes = [
        Route("/api/ping", site.ping),
        Route("/api/plays/{key}/act", site.act, methods=post),
        Route("/api/plays/{key}/advance", site.advance, methods=post),
        Route("/api/plays/{key}/look", site.look, methods=post),
        Route("/api/plays/{key}/hint", site.hint, methods=post),
        Route("/api/plays/{key}/again", site.play_again, methods=post),
        Route("/api/plays/{key}/reveal", site.reveal, methods=post),
        Route("/api/plays/{key}/rules", site.rules),
        Route("/api/plays/{key}", site.play),
        Route("/api/plays", site.new_play, methods=post),
        Route("/api/balance", site.balance, methods=post),
        Route("/api/replays/{key}/frame", site.step),
        Route("/api/replays/{key}/causes", site.causes),
        Route("/api/replays/{key}/why-not", site.why_not),
        Route("/api/replays/{key}/file", site.download),
        Route("/api/replays/{key}/branch", site.branch, methods=post),
        Route("/api/replays/{key}", site.replay),
        Route("/api/replays", site.upload, methods=post),
        Route("/api/named-replay", site.open_replay, methods=post),
        Route("/api/site", site.site),
        Route("/api/games", site.games),
        Route("/api/game", site.game, methods=post),
        Route("/games/{name}/page.{kind}", site.page_file),
        *(Route(path, site.screen) for path in _SCREENS),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    handlers: dict[Any, Any] = dict.fromkeys((RefusedError, InputError, ClientDisconnect), _refuse)
    return Guard(Starlette(routes=routes, exception_handlers=handlers, lifespan=site.lifespan))
