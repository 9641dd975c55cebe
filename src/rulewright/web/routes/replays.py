"""The replay viewer."""

from __future__ import annotations

import asyncio
import json
import time

from starlette.requests import Request as Http
from starlette.responses import Response
from starlette.routing import Route

from rulewright.engine.errors import InputError, match_name
from rulewright.engine.files import read_text
from rulewright.web import forms
from rulewright.web.guard import read_body
from rulewright.web.routes import POST, REVIEW, Routes, name_in, number_in
from rulewright.web.store import Steps, StoredGame


class Replays(Routes):
    def routes(self) -> list[Route]:
        return [
            Route("/api/replays/{key}/frame", self.frame),
            Route("/api/replays/{key}/detail", self.detail),
            Route("/api/replays/{key}/causes", self.causes),
            Route("/api/replays/{key}/why-not", self.why_not),
            Route("/api/replays/{key}/search", self.search),
            Route("/api/replays/{key}/chances", self.chances, methods=POST),
            Route("/api/replays/{key}/file", self.download),
            Route("/api/replays/{key}/branch", self.branch, methods=POST),
            Route("/api/replays/{key}", self.introduce),
            Route("/api/replays", self.upload, methods=POST),
            Route("/api/named-replay", self.open_named, methods=POST),
        ]

    async def upload(self, http: Http) -> Response:
        place = name_in(http, "name") or "the file"
        try:
            text = (await read_body(http, forms.LARGEST_REPLAY)).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{place}: this is not UTF-8 text, so it is no replay.") from None
        return await self.open(self.review(text, place))

    async def open_named(self, http: Http) -> Response:
        name = match_name((await forms.Named.of(http)).name, self.library.replays, "replay")
        text = await asyncio.to_thread(read_text, self.library.replays[name], forms.LARGEST_REPLAY)
        return await self.open(self.review(text, name))

    async def introduce(self, http: Http) -> Response:
        self.site.live.check()
        return await self.relay(self.found(http, REVIEW), "introduce")

    async def download(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "file")

    async def search(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "search", name_in(http, "words"))

    async def chances(self, http: Http) -> Response:
        form, review = await forms.Streamed.of(http), self.found(http, REVIEW)
        self.site.live.check()
        game = json.loads(await self.sessions.call(review, "introduce"))["game"]
        return self.site.panels.stream(form, game, "chances:Chances", "chances", *review.origin)

    async def frame(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "frame", number_in(http, "step"))

    async def detail(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "detail", number_in(http, "step"), number_in(http, "part"))

    async def causes(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "causes", number_in(http, "event"))

    async def why_not(self, http: Http) -> Response:
        return await self.relay(self.found(http, REVIEW), "why_not", name_in(http, "rule"), number_in(http, "turn"))

    async def branch(self, http: Http) -> Response:
        form = await forms.Branch.of(http)
        self.site.live.check()
        game = json.loads(await self.sessions.call(self.found(http, REVIEW), "branch", form.step, form.players))
        steps = Steps(**game.pop("steps"))
        return await self.start(StoredGame(**game, started=time.time()), steps)
