"""Games under way."""

from __future__ import annotations

import json
import time

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.runner.players import chosen_seed
from rulewright.web import forms
from rulewright.web.guard import RefusedError
from rulewright.web.processes import COMPILING_PATIENCE, Session
from rulewright.web.routes import PLAY, POST, Routes
from rulewright.web.store import StoredGame


class Plays(Routes):
    def routes(self) -> list[Route]:
        verbs = self.act, self.advance, self.detail, self.look, self.causes, self.hint, self.again, self.reveal
        return [
            *(Route(f"/api/plays/{{key}}/{verb.__name__}", verb, methods=POST) for verb in verbs),
            Route("/api/plays/{key}/rules", self.rules),
            Route("/api/plays/{key}/links", self.links),
            Route("/api/plays/{key}", self.introduce),
            Route("/api/plays", self.begin, methods=POST),
        ]

    def _current(self, http: Http) -> Session:
        """After a look at its files, which a move is spared."""
        play = self.found(http, PLAY)
        self.site.live.check(play.game)
        return play

    async def begin(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        seed = self.site.fresh_seed() if choice.seed is None else chosen_seed(int(choice.seed))
        return await self.start(StoredGame(chosen=choice.chosen(self.library), seed=seed, started=time.time()))

    async def again(self, http: Http) -> Response:
        last = self.site.games.header(self.found(http, PLAY).key)
        seed = self.site.fresh_seed()
        return await self.start(StoredGame(chosen=last.chosen, seed=seed, started=time.time(), links=last.links))

    async def introduce(self, http: Http) -> Response:
        return await self.relay(self._current(http), "introduce")

    async def rules(self, http: Http) -> Response:
        return await self.relay(self._current(http), "rules")

    async def links(self, http: Http) -> Response:
        """Each human seat's secret link."""
        play = self.found(http, PLAY)
        if self.site.shared_at is None:
            raise RefusedError(404, "To play with others, start `serve` with --share.")
        humans = json.loads(await self.sessions.call(play, "introduce"))["humans"]
        links = self.site.games.header(play.key).links
        return JSONResponse([{"seat": seat, "link": f"{self.site.shared_at}/seat/{links[seat]}"} for seat in humans])

    async def look(self, http: Http) -> Response:
        form = await forms.Look.of(http)
        return await self.relay(self._current(http), "frame", form.seat, form.since)

    async def detail(self, http: Http) -> Response:
        form = await forms.Detail.of(http)
        return await self.relay(self.found(http, PLAY), "detail", form.seat, form.at, form.part)

    async def causes(self, http: Http) -> Response:
        form = await forms.Why.of(http)
        return await self.relay(self.found(http, PLAY), "causes", form.seat, form.event)

    async def act(self, http: Http) -> Response:
        form = await forms.Act.of(http)
        return await self.relay(self.found(http, PLAY), "act", form.seat, form.since, form.at, form.option, form.cells)

    async def advance(self, http: Http) -> Response:
        form = await forms.Advance.of(http)
        return await self.relay(self.found(http, PLAY), "advance", form.seat, form.since, form.at)

    async def hint(self, http: Http) -> Response:
        """Worked out by a second worker, so that play can go on meanwhile. Games of one kind share it."""
        form, play = await forms.Advance.of(http), self._current(http)
        stored, played = self.site.games.header(play.key), json.loads(await self.sessions.call(play, "actions"))
        origin = self.library, stored.chosen
        adviser = self.standing(f"adviser {stored.chosen}", "advising:Adviser", *origin, game=play.game)
        arguments = form.seat, form.at, stored.seed, stored.index, list(map(tuple, played))
        return await self.relay(adviser, "hint", *arguments, patience=COMPILING_PATIENCE)

    async def reveal(self, http: Http) -> Response:
        form = await forms.Reveal.of(http)
        text = await self.sessions.call(self._current(http), "replay", form.give_up)
        return await self.open(self.review(text.decode(), "this game"))
