"""Games under way."""

from __future__ import annotations

from starlette.requests import Request as Http
from starlette.responses import Response
from starlette.routing import Route

from rulewright.runner.players import chosen_seed
from rulewright.web import forms
from rulewright.web.processes import COMPILING_PATIENCE, Session
from rulewright.web.routes import PLAY, POST, Routes


class Plays(Routes):
    def routes(self) -> list[Route]:
        verbs = self.act, self.advance, self.detail, self.look, self.causes, self.hint, self.again, self.reveal
        return [
            *(Route(f"/api/plays/{{key}}/{verb.__name__}", verb, methods=POST) for verb in verbs),
            Route("/api/plays/{key}/rules", self.rules),
            Route("/api/plays/{key}", self.introduce),
            Route("/api/plays", self.begin, methods=POST),
        ]

    async def begin(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        seed = chosen_seed(None if choice.seed is None else int(choice.seed))
        origin = self.library.offer(choice.game).name, choice.request(self.library), seed, 0, False
        return await self.open(Session(PLAY, origin, []))

    async def again(self, http: Http) -> Response:
        name, request, *_ = self.found(http, PLAY).origin
        return await self.open(Session(PLAY, (name, request, chosen_seed(None), 0, False), []))

    async def introduce(self, http: Http) -> Response:
        return await self.relay(self.found(http, PLAY), "introduce")

    async def rules(self, http: Http) -> Response:
        return await self.relay(self.found(http, PLAY), "rules")

    async def look(self, http: Http) -> Response:
        form = await forms.Look.of(http)
        return await self.relay(self.found(http, PLAY), "frame", form.seat, form.since)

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
        form, play = await forms.Advance.of(http), self.found(http, PLAY)
        _, request, seed, index, _ = play.origin
        adviser = self.standing(f"adviser {request}", "advising:Adviser", request)
        arguments = form.seat, form.at, seed, index, play.played
        return await self.relay(adviser, "hint", *arguments, patience=COMPILING_PATIENCE)

    async def reveal(self, http: Http) -> Response:
        form, play = await forms.Reveal.of(http), self.found(http, PLAY)
        text = await self.sessions.call(play, "replay", form.give_up)
        play.origin = (*play.origin[:-1], form.give_up or play.origin[-1])
        return await self.open(self.review(text.decode(), "this game"))
