"""The routes. Each checks a request, hands it to a worker, and passes the worker's JSON on unread."""

from __future__ import annotations

from typing import Any

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.engine.errors import InputError
from rulewright.web.guard import RefusedError
from rulewright.web.library import Library
from rulewright.web.processes import Session, Sessions

PLAY, REVIEW = "playing:Play", "reviewing:Review"
POST = ["POST"]


def raw_json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def number_in(http: Http, name: str) -> int:
    text = http.query_params.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise InputError(f"{name} must be a whole number.")
    return int(text)


def name_in(http: Http, name: str) -> str:
    return http.query_params.get(name, "")[:255]


class Routes:
    def __init__(self, library: Library, sessions: Sessions) -> None:
        self.library, self.sessions = library, sessions

    def routes(self) -> list[Route]:
        raise NotImplementedError

    def found(self, http: Http, kind: str) -> Session:
        session = self.sessions.find(http.path_params["key"], kind)
        if session is None:
            raise RefusedError(404, "The server does not know this game. It forgets them all when it stops.")
        return session

    def standing(self, key: str, kind: str, *origin: Any) -> Session:
        """A session that is made when it is first needed."""
        return self.sessions.find(key, kind) or self.sessions.add(Session(kind, origin, key=key))

    async def relay(self, session: Session, method: str, *arguments: Any, patience: float = 0) -> Response:
        return raw_json(await self.sessions.call(session, method, *arguments, patience=patience))

    async def open(self, session: Session) -> Response:
        try:
            async with self.sessions.add(session).lock:
                await self.sessions.worker(session)
        except BaseException:
            self.sessions.forget(session)
            raise
        return JSONResponse({"key": session.key})

    def review(self, text: str, place: str) -> Session:
        return Session(REVIEW, (self.library, text, place), weight=len(text))
