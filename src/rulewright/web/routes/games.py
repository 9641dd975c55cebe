"""The pages' files, the games on offer, and the balance panel."""

from __future__ import annotations

from itertools import islice
from urllib.parse import quote

from starlette.requests import Request as Http
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from rulewright.web import forms
from rulewright.web.routes import POST, Routes, page_file, raw_json, screen

MOST_RECENT = 6
_SCREENS = "/", "/games/{name}", "/balance/{name}", "/watch/{name}", "/play/{key}", "/replay/{key}"
_CONTEST_SCREENS = "/contest", "/final/{key}"
_SPARES_FOR_AN_EDIT = 2


class Games(Routes):
    def routes(self) -> list[Route]:
        return [
            Route("/api/ping", self.ping),
            Route("/api/balance", self.balance, methods=POST),
            Route("/api/site", self.news),
            Route("/api/games", self.games),
            Route("/api/recent", self.recent),
            Route("/api/game", self.game, methods=POST),
            Route("/api/setup-file", self.setup_file, methods=POST),
            Route("/api/study", self.study, methods=POST),
            Route("/api/example", self.example, methods=POST),
            Route("/games/{name}/page.{kind}", self.page_file),
            *(Route(path, screen) for path in (*_SCREENS, *_CONTEST_SCREENS)),
        ]

    async def ping(self, http: Http) -> Response:
        return raw_json(b"null")

    async def page_file(self, http: Http) -> Response:
        return page_file(self.library.offer(http.path_params["name"]), http.path_params["kind"])

    async def news(self, http: Http) -> Response:
        """Every open page asks for this several times a second."""
        site, live, offers = self.site, self.site.live, self.library.games.values()
        live.check()
        self.sessions.keep_spares(_SPARES_FOR_AN_EDIT)
        pages = {each.name: site.page_of(each, f"/games/{quote(each.name)}/page") for each in offers if each.page}
        return JSONResponse(
            {
                "pages": pages,
                "revisions": live.revisions,
                "mistake": live.mistake,
                "saved": live.saved,
                "shared": site.shared_at is not None,
                "contest": self.library.contest is not None,
                "largestReplay": forms.LARGEST_REPLAY,
            }
        )

    async def games(self, http: Http) -> Response:
        self.site.live.check()
        return await self.relay(self.site.live.overviews, "games")

    async def recent(self, http: Http) -> Response:
        """Games with a human that this server can go on with."""
        names = {offer.game: offer.name for offer in self.library.games.values()}
        games = (
            {"key": key, "game": names[game.chosen.source], "players": game.chosen.players, "started": game.started}
            for key, game in self.site.games.latest()
            if game.chosen.source in names and "human" in game.chosen.players
        )
        return JSONResponse(list(islice(games, MOST_RECENT)))

    async def game(self, http: Http) -> Response:
        draft = await forms.Draft.of(http)
        self.site.live.check(draft.game)
        arguments = draft.game, draft.request(self.library), draft.lenient, draft.upload_name
        return await self.relay(self.site.live.overviews, "game", *arguments)

    async def setup_file(self, http: Http) -> Response:
        choice = await forms.Choice.of(http)
        self.site.live.check(choice.game)
        return await self.relay(self.site.live.overviews, "setup_file", choice.request(self.library))

    def _checked(self, choice: forms.Choice) -> str:
        name = self.library.offer(choice.game).name
        self.site.live.check(name)
        return name

    async def balance(self, http: Http) -> Response:
        form = await forms.Figures.of(http)
        call = "figures", form.request(self.library), form.before
        return self.site.panels.stream(form, self._checked(form), "balancing:Balance", *call)

    async def study(self, http: Http) -> Response:
        form = await forms.Study.of(http)
        call = form.study, form.request(self.library), *([form.vary, form.target] if form.study == "tune" else [])
        return self.site.panels.stream(form, self._checked(form), "studies:Studies", *call)

    async def example(self, http: Http) -> Response:
        form = await forms.Example.of(http)
        game = self._checked(form)
        finder = self.standing(f"examples {game}", "examples:Examples", game=game)
        told, _, text = (await self.sessions.call(finder, "find", form.request(self.library), form)).partition(b"\n")
        return await self.open(self.review(text.decode(), told.decode()))
