"""Puts the routes together, behind the guard: the host's, and apart from them the guests'."""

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
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from rulewright.engine.errors import InputError
from rulewright.web.guard import Guard, RefusedError
from rulewright.web.routes import STATIC
from rulewright.web.routes.contests import Contests
from rulewright.web.routes.games import Games
from rulewright.web.routes.guests import Guests
from rulewright.web.routes.plays import Plays
from rulewright.web.routes.replays import Replays
from rulewright.web.site import Site


async def _refuse(http: Http, error: Exception) -> Response:
    status, reason = (error.status, error.reason) if isinstance(error, RefusedError) else (400, str(error))
    return Response(json.dumps({"error": reason}), status, media_type="application/json")


def _starlette(routes: list[Route], **options: Any) -> Starlette:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers then refuse it.
    handlers: dict[Any, Any] = dict.fromkeys((RefusedError, InputError, ClientDisconnect), _refuse)
    static = Mount("/static", StaticFiles(directory=STATIC))
    return Starlette(routes=[*routes, static], exception_handlers=handlers, **options)


def host_application(site: Site) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        site.sessions.keep_spares(1)
        try:
            yield
        finally:
            await site.sessions.close()

    routes = [route for group in (Plays, Games, Replays, Contests) for route in group(site).routes()]
    return Guard(_starlette(routes, lifespan=lifespan))


def guest_application(site: Site) -> ASGIApp:
    return Guard(_starlette(Guests(site).routes()), any_host=True)
