"""All that a guest can reach: one seat of one game, by its secret link.

These routes are served alone, on a port of their own, so nothing of the host's needs to be kept from guests by a check.
"""

from __future__ import annotations

import hashlib
import time
from collections import Counter
from typing import Any

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.web import forms
from rulewright.web.guard import RefusedError
from rulewright.web.library import Offer
from rulewright.web.processes import Session
from rulewright.web.routes import PLAY, POST, Routes, page_file, screen
from rulewright.web.site import Site

LARGEST_REQUEST = 8 << 10
MOST_IN_A_SECOND, MOST_AT_ONCE = 50, 8
"""Requests with one link."""
_NO_SEAT = "This link is for no seat. Ask the host for a new one."


class Guests(Routes):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._second, self._asked, self._under_way = 0, Counter[str](), Counter[str]()

    def routes(self) -> list[Route]:
        verbs = self.act, self.advance, self.detail, self.look, self.causes
        return [
            *(Route(f"/api/seats/{{link}}/{verb.__name__}", verb, methods=POST) for verb in verbs),
            Route("/api/seats/{link}/site", self.news),
            Route("/api/seats/{link}/rules", self.rules),
            Route("/api/seats/{link}/page.{kind}", self.page_file),
            Route("/api/seats/{link}", self.introduce),
            Route("/seat/{link}", screen),
        ]

    def _admit(self, http: Http) -> tuple[Session, int]:
        link, second = http.path_params["link"], int(time.monotonic())
        if link not in self.site.seats:
            raise RefusedError(404, _NO_SEAT)
        if second != self._second:
            self._second, self._asked = second, Counter()
        self._asked[link] += 1
        if self._asked[link] > MOST_IN_A_SECOND or self._under_way[link] >= MOST_AT_ONCE:
            raise RefusedError(429, f"A seat may make {MOST_IN_A_SECOND} requests a second, {MOST_AT_ONCE} at a time.")
        key, seat = self.site.seats[link]
        return self.session(key, PLAY), seat

    def _offer(self, play: Session) -> Offer:
        if play.game is None:
            raise RefusedError(404, _NO_SEAT)
        return self.library.games[play.game]

    async def _ask(self, http: Http, method: str, shape: type[forms.Look] | None = None, *fields: str) -> Response:
        """The seat is always the link's own."""
        (play, seat), link = self._admit(http), http.path_params["link"]
        self._under_way[link] += 1
        try:
            arguments: list[Any] = []
            if shape:
                form = await shape.of(http, LARGEST_REQUEST)
                if form.seat not in (None, seat):
                    raise RefusedError(403, "This link is for another seat.")
                arguments = [seat, *(getattr(form, name) for name in fields)]
            return await self._relay_discreetly(play, seat, method, arguments)
        finally:
            self._under_way[link] -= 1

    async def _relay_discreetly(self, play: Session, seat: int, method: str, arguments: list[Any]) -> Response:
        """Only the rules' own refusals are passed on. Other errors name the host's files."""
        try:
            return await self.relay(play, "for_guest", seat, method, *arguments)
        except RefusedError as refusal:
            if refusal.status == 409:
                raise
            raise RefusedError(refusal.status, "The game cannot answer that now. The host's page says why.") from None

    async def news(self, http: Http) -> Response:
        play, seat = self._admit(http)
        offer = self._offer(play)
        self.site.live.check(offer.name)
        revision = hashlib.sha256(f"{play.key} {self.site.live.revisions[offer.name]}".encode()).hexdigest()[:16]
        page = offer.page and self.site.page_of(offer, f"/api/seats/{http.path_params['link']}/page")
        pages = {offer.name: page} if page else {}
        return JSONResponse({"seat": seat, "pages": pages, "revisions": {offer.name: revision}})

    async def page_file(self, http: Http) -> Response:
        return page_file(self._offer(self._admit(http)[0]), http.path_params["kind"])

    async def introduce(self, http: Http) -> Response:
        return await self._ask(http, "introduce")

    async def rules(self, http: Http) -> Response:
        return await self._ask(http, "rules")

    async def look(self, http: Http) -> Response:
        return await self._ask(http, "frame", forms.Look, "since")

    async def detail(self, http: Http) -> Response:
        return await self._ask(http, "detail", forms.Detail, "at", "part")

    async def causes(self, http: Http) -> Response:
        return await self._ask(http, "causes", forms.Why, "event")

    async def act(self, http: Http) -> Response:
        return await self._ask(http, "act", forms.Act, "since", "at", "option", "cells")

    async def advance(self, http: Http) -> Response:
        return await self._ask(http, "advance", forms.Advance, "since", "at")
