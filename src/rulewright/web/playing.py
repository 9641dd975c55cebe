"""One game in a worker. A page is told only what its seat may know, and never the seed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.recording import Event, seen_from
from rulewright.engine.rules import EventType, Rule
from rulewright.lab.overview import overview
from rulewright.runner.match import Match
from rulewright.runner.players import Player, Request, seated
from rulewright.web.drawing import Drawing, title

LONGEST_LOG = 1_500
"""Events in one answer."""

Played = list[tuple[int, list[int]]]


def introduction(game: str, match: Match, names: list[str], drawing: Drawing) -> dict[str, Any]:
    """What a page needs once, before it can draw any frame."""
    variant = match.variant
    return {
        "game": game,
        "title": title(game, variant),
        "seats": [variant.template.seat_name(seat) for seat in range(variant.seats)],
        "players": names,
        "summary": variant.sentence(variant.game_class),
        "changed": variant.changed_values(),
        "setup": drawing.setup,
    }


def ending(game: Any, outcomes: dict[Any, str]) -> dict[str, Any] | None:
    if not game.over:
        return None
    winner = game.outcome - 1 if game.outcome <= game.seats else None
    return {"outcome": outcomes.get(game.outcome, game.outcome.name.lower()), "winner": winner, "turns": game.turns}


def last_step(match: Match, end: int) -> Played:
    """The actions of the step that ends with action number `end`. They are for onlookers alone."""
    return match.actions[max(0, end - (match.variant.seats if match.game.simultaneous else 1)) : end]


def resume(match: Match, played: Played) -> None:
    for seat, cells in played:
        match.submit_cells(seat, cells)
        if not match.waiting():
            match.step()


class _Log:
    """The events that one seat has been told of, kept up to date without going over the old ones."""

    def __init__(self, seat: int) -> None:
        self.seat, self.read, self.events = seat, 0, list[Event]()

    def catch_up(self, events: list[Event]) -> list[Event]:
        news, self.read, first = seen_from(self.seat, events[self.read :]), len(events), len(self.events)
        for event in news:
            event.id, event.parent = first + event.id, None if event.parent is None else first + event.parent
        self.events += news
        return self.events


class Play:
    """`played` is what has happened so far. Each step is asked for by the page, which so sets the pace."""

    def __init__(self, game: str, request: Request, seed: int, index: int, given_up: bool, played: Played) -> None:
        self.name = game
        self.variant, self.players = request.resolve(humans=True)
        self.humans = [seat for seat, player in enumerate(self.players) if player.bot is None]
        self.given_up, self.failure = given_up, ""
        self.match = Match(self.variant, [Player(each.name, None) for each in self.players], seed, index)
        self.drawing = Drawing(self.variant)
        self._logs = {seat: _Log(seat) for seat in self.humans}
        self._reported = len(played)
        with self._noting_failure():
            resume(self.match, played)

    def seat_bots(self) -> None:
        for seat, player in enumerate(seated(self.variant, self.players)):
            self.match.seat_player(seat, player)

    def unreported(self) -> Played:
        news, self._reported = self.match.actions[self._reported :], len(self.match.actions)
        return news

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except PlayError as error:
            self.failure = str(error)

    @property
    def _going_on(self) -> bool:
        return not (self.match.game.over or self.given_up or self.failure)

    def _human(self, seat: int | None) -> int | None:
        """Only where no human plays is there an onlooker, who sees all."""
        if seat is None or not self.humans:
            return self.humans[0] if self.humans else None
        if seat not in self.humans:
            raise IllegalActionError("No human sits in that seat.")
        return seat

    def introduce(self) -> dict[str, Any]:
        game, catalogue = self.variant.game_class, self.variant.catalogue
        private = any(each.private for each in (*catalogue.family(EventType), *catalogue.subclasses(Rule)))
        secretive = catalogue.hides or private or game.secret_actions or game.simultaneous
        names = [player.name for player in self.players]
        about = {"humans": self.humans, "secretive": secretive}
        return introduction(self.name, self.match, names, self.drawing) | about

    def rules(self) -> dict[str, Any]:
        return {"rules": overview(self.variant).rules}

    def frame(self, seat: int | None, since: int) -> dict[str, Any]:
        """The game as the seat sees it, with its events from number `since` on."""
        match, seat = self.match, self._human(seat)
        waiting = match.waiting() if self._going_on else []
        events = self._events(seat)
        return {
            "at": len(match.actions),
            "seat": seat,
            "turn": match.game.turns + (not match.game.over),
            "waiting": waiting,
            "deciding": seat in waiting,
            "going": self._going_on,
            "end": ending(match.game, self.variant.outcomes),
            "failure": self.failure,
            "view": self.drawing.describe(self._view(seat), seat, seat in waiting),
            "events": events[max(since, len(events) - LONGEST_LOG) :],
            "told": len(events),
            "played": last_step(match, len(match.actions)) if seat is None else [],
        }

    def _view(self, seat: int | None) -> Any:
        return self.match.game if seat is None else self.match.view(seat)

    def _events(self, seat: int | None) -> list[Event]:
        return self.match.events if seat is None else self._logs[seat].catch_up(self.match.events)

    def causes(self, seat: int | None, event: int) -> Any:
        """Only from what the seat was told, and without the rules' lines, whose values may be secret."""
        from rulewright.lab.explain.explain import why_event
        from rulewright.runner.replays import Replay

        return why_event(Replay.of(self.match).model_copy(update={"events": self._events(self._human(seat))}), event)

    def detail(self, seat: int | None, at: int, part: int) -> Any:
        """Nothing, once the game has moved on."""
        seat = self._human(seat)
        return self.drawing.detail(self._view(seat), seat, part) if at == len(self.match.actions) else None

    def act(self, seat: int | None, since: int, at: int, option: int | None, cells: list[int] | None) -> dict[str, Any]:
        """`at` names the position that the page was looking at, so that no click counts twice."""
        match = self.match
        if not self._going_on:
            raise IllegalActionError("The game is over.")
        if at != len(match.actions):
            raise IllegalActionError("The game has moved on since then, so that choice was not played.")
        if (seat := self._human(seat)) is None or seat not in match.waiting():
            raise IllegalActionError("It is not this seat's turn to decide.")
        with self._noting_failure():
            if cells is not None:
                match.submit_cells(seat, cells)
            elif option is not None and 0 <= option < match.game.menu_size:
                match.submit(seat, match.view(seat).action_at(option))
            else:
                raise IllegalActionError("There is no such choice.")
            if not match.waiting():
                match.step()
        return self.frame(seat, since)

    def advance(self, seat: int | None, since: int, at: int) -> dict[str, Any]:
        """Lets the bots make one decision, unless another tab already has."""
        seat = self._human(seat)
        if self._going_on and at == len(self.match.actions) and not self.match.waiting():
            with self._noting_failure():
                self.match.step()
        return self.frame(seat, since)

    def replay(self, give_up: bool) -> Any:
        """A replay holds every secret, so a game with humans must first be over."""
        from rulewright.runner.replays import Replay

        if self._going_on and self.humans:
            if not give_up:
                raise InputError("A replay shows every secret, so it is kept until the game is over.")
            self.given_up = True
        return Replay.of(self.match).model_dump(mode="json")
