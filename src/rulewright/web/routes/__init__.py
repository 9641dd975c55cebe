"""The routes. Each checks a request, hands it to a worker, and passes the worker's JSON on unread."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from starlette.requests import Request as Http
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from rulewright.engine.errors import InputError
from rulewright.web.guard import RefusedError
from rulewright.web.library import Offer
from rulewright.web.processes import EVERY_GAME, Session
from rulewright.web.site import Site
from rulewright.web.store import Steps, StoredGame, StoredReplay

PLAY, REVIEW = "playing:Play", "reviewing:Review"
POST = ["POST"]
STATIC = Path(__file__).parent.with_name("static")
_PAGE_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def raw_json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def number_in(http: Http, name: str) -> int:
    text = http.query_params.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise InputError(f"{name} must be a whole number.")
    return int(text)


def name_in(http: Http, name: str) -> str:
    return http.query_params.get(name, "")[:255]


async def screen(http: Http) -> Response:
    return FileResponse(STATIC / "index.html")


def page_file(offer: Offer, kind: str) -> Response:
    if kind not in _PAGE_TYPES or offer.page is None or not offer.has(f".{kind}"):
        raise RefusedError(404, "The game has no such file.")
    return FileResponse(offer.page.with_suffix(f".{kind}"), media_type=_PAGE_TYPES[kind])


class Routes:
    def __init__(self, site: Site) -> None:
        self.site, self.library, self.sessions = site, site.library, site.sessions
        self.standing = self.sessions.standing

    def routes(self) -> list[Route]:
        raise NotImplementedError

    def found(self, http: Http, kind: str) -> Session:
        return self.session(http.path_params["key"], kind)

    def session(self, key: str, kind: str) -> Session:
        """A game or a replay that the server has forgotten comes back from its file."""
        if session := self.sessions.find(key, kind):
            return session
        games, replays = self.site.games, self.site.replays
        if kind == PLAY and games.has(key):
            source = games.header(key).chosen.source
            name = next((offer.name for offer in self.library.games.values() if offer.game == source), None)
            return self.standing(key, kind, self.library, games.path(key), game=name)
        if kind == REVIEW and replays.has(key):
            return self.standing(key, kind, self.library, replays.path(key), game=EVERY_GAME)
        raise RefusedError(404, "The server does not know this game. It keeps the last 1,000.")

    async def relay(self, session: Session, method: str, *arguments: Any, patience: float = 0) -> Response:
        return raw_json(await self.sessions.call(session, method, *arguments, patience=patience))

    async def open(self, session: Session, method: str = "introduce") -> Response:
        """Gives the key of a session that has answered a first call, and keeps nothing of one that has not."""
        self.site.live.check()
        try:
            await self.sessions.call(self.sessions.add(session), method)
        except BaseException:
            self.sessions.forget(session)
            self.site.games.remove(session.key)
            self.site.replays.remove(session.key)
            raise
        return JSONResponse({"key": session.key})

    async def start(self, game: StoredGame, *steps: Steps) -> Response:
        key = self.site.games.add(game, *steps)
        opened = await self.open(self.session(key, PLAY), "seat_bots")
        self.site.invite(key, game)
        return opened

    def review(self, text: str, place: str, names: list[str] | None = None) -> Session:
        """`names` replace those of the seats."""
        return self.session(self.site.replays.add(StoredReplay(place=place, names=names, text=text)), REVIEW)
