"""Puts the routes together, behind the guard."""

from __future__ import annotations

import json
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Http
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from rulewright.engine.errors import InputError
from rulewright.web.guard import Guard, RefusedError
from rulewright.web.library import Library
from rulewright.web.processes import Sessions
from rulewright.web.routes.contests import Contests
from rulewright.web.routes.games import STATIC, Games
from rulewright.web.routes.plays import Plays
from rulewright.web.routes.replays import Replays


async def _refuse(http: Http, error: Exception) -> Response:
    status, reason = (error.status, error.reason) if isinstance(error, RefusedError) else (400, str(error))
    return Response(json.dumps({"error": reason}), status, media_type="application/json")


def application(library: Library, patience: float) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers then refuse it.
    sessions = Sessions(patience)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        sessions.start()
        try:
            yield
        finally:
            await sessions.close()

    routes = [route for group in (Games, Plays, Replays, Contests) for route in group(library, sessions).routes()]
    handlers: dict[Any, Any] = dict.fromkeys((RefusedError, InputError, ClientDisconnect), _refuse)
    static = Mount("/static", StaticFiles(directory=STATIC))
    return Guard(Starlette(routes=[*routes, static], exception_handlers=handlers, lifespan=lifespan))
