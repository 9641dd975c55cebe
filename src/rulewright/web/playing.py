"""One game in a worker. A page is told only what its seat may know, and never the seed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.questions import MOST_OPTIONS
from rulewright.engine.recording import Event, seen_from
from rulewright.runner.match import Match
from rulewright.runner.players import Player, seated
from rulewright.runner.replays import Replay
from rulewright.web.drawing import Drawing, rule_book
from rulewright.web.frames import (
    LONGEST_LOG,
    DiceRecorder,
    Difference,
    ending,
    has_secrets,
    introduction,
    last_step,
    resume,
)
from rulewright.web.library import Library
from rulewright.web.store import Journal, Played, Steps, StoredGame
from rulewright.web.wire import preparing


class _Log:
    """The events that one seat has been told of, kept up to date without going over the settled ones."""

    def __init__(self, seat: int) -> None:
        self.seat, self.events = seat, list[Event]()
        self._read = self.settled = 0

    def catch_up(self, events: list[Event], settled: int) -> list[Event]:
        del self.events[self.settled :]
        self._add(events[self._read : settled])
        self._read, self.settled = settled, len(self.events)
        self._add(events[settled:])
        return self.events

    def _add(self, events: list[Event]) -> None:
        first = len(self.events)
        for event in seen_from(self.seat, events):
            event.id, event.parent = first + event.id, None if event.parent is None else first + event.parent
            self.events.append(event)


def _so_far(journal: Journal) -> Steps:
    whole = Steps()
    for steps in journal.entries(Steps):
        whole.actions[steps.at :], whole.events[steps.first :] = steps.actions, steps.events
        whole.pending, whole.given_up = steps.pending, steps.given_up
    return whole


class Play:
    """A stored game, played again by today's rules. Each further step is asked for by the page, which sets the pace.

    If the rules have changed how it goes, the record is kept until someone plays on, so that the edit can be undone.
    """

    def __init__(self, library: Library, path: Path) -> None:
        self._journal = Journal(path)
        self._stored, record = self._journal.header(StoredGame), _so_far(self._journal)
        self.variant, self.players = self._stored.chosen.request(library).resolve(humans=True)
        self.humans = [seat for seat, player in enumerate(self.players) if player.bot is None]
        self.given_up, self.failure, self.secretive = record.given_up, "", has_secrets(self.variant)
        self.drawing = Drawing(self.variant)
        self._logs = {seat: _Log(seat) for seat in self.humans}
        self._bots_seated = len(self.humans) == len(self.players)
        self._pending = Played()
        self._play_again(record)

    def _new_match(self, players: list[Player] | None = None) -> Match:
        players = players or [Player(each.name, None) for each in self.players]
        seed, index = self._stored.seed, self._stored.index
        return Match(self.variant, players, seed, index, recorder=DiceRecorder, keeps_keys=False)

    @property
    def _recorder(self) -> DiceRecorder:
        assert isinstance(self.match.recorder, DiceRecorder)
        return self.match.recorder

    def _play_again(self, record: Steps) -> None:
        self.match = self._new_match()
        try:
            with self._noting_failure():
                resume(self.match, record.actions + record.pending)
                self._pending = record.pending
        except IllegalActionError:
            playable, self.match = self.match.actions, self._new_match()  # Half of a step must not stand.
            resume(self.match, playable)
        self._dropped = len(record.actions) - len(self.match.actions)
        viewers: list[int | None] = [*self.humans] or [None]
        recorded, today = record.events, self.match.events
        if self._recorder.settled_events < len(today) and not self._dropped:
            recorded, today = (each[: self._recorder.settled_events] for each in (recorded, today))
        self._differences = {
            seat: Difference.between(*(self._seen(seat, each) for each in (recorded, today)))
            for seat in viewers
            if record.actions
        }
        self._kept = 0, 0
        """How many of the actions and events are in the journal."""
        if not self._dropped and recorded == today:
            self._kept = len(record.actions), len(recorded)

    @staticmethod
    def _seen(seat: int | None, events: list[Event]) -> list[Event]:
        return events if seat is None else seen_from(seat, events)

    def seat_bots(self) -> None:
        """They are asked again at each decision so far, which leaves their dice and memory as they were."""
        if self._bots_seated:
            return
        with preparing():
            match = self._new_match(seated(self.variant, self.players))
            while (done := len(match.actions)) < len(self.match.actions):
                deciders = sum(control.decides(match.game, seat) for seat in range(self.variant.seats))
                step = self.match.actions[done : done + deciders]
                for seat in (seat for seat, _ in step if seat not in self.humans):
                    with suppress(PlayError, IllegalActionError):  # The action may have been another player's.
                        match.consult(seat)
                for seat, cells in step:
                    match.submit_cells(seat, cells)
                match.step()
            for seat, cells in self._pending:
                match.submit_cells(seat, cells)
        self.match, self._bots_seated = match, True

    def _keep(self) -> None:
        """A step in which a rule failed is left out, so that the game goes on from before it once that is mended."""
        if self.failure:
            return
        (at, first), actions, events = self._kept, self.match.actions, self.match.events
        steps = Steps.model_construct(
            at=at,
            actions=actions[at:],
            first=first,
            events=events[first:],
            pending=self._pending,
            given_up=self.given_up,
        )
        self._journal.add(steps)
        self._kept, self._dropped = (len(actions), self._recorder.settled_events), 0

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except PlayError as error:
            self.failure = str(error)

    @property
    def _going_on(self) -> bool:
        return not (self.match.game.over or self.given_up or self.failure)

    def _waiting(self) -> list[int]:
        return [seat for seat in self.match.waiting() if seat in self.humans] if self._going_on else []

    def _human(self, seat: int | None) -> int | None:
        """Only where no human plays is there an onlooker, who sees all."""
        if seat is None or not self.humans:
            return self.humans[0] if self.humans else None
        if seat not in self.humans:
            raise IllegalActionError("No human sits in that seat.")
        return seat

    def for_guest(self, seat: int, method: str, *arguments: Any) -> Any:
        """A guest is never an onlooker. A failure's words hold the seed and the host's code."""
        if seat not in self.humans:
            raise IllegalActionError("No human sits in that seat.")
        answer = getattr(self, method)(*arguments)
        if isinstance(answer, dict) and answer.get("failure") and method != "detail":
            answer["failure"] = "A rule or a bot has failed. The host's page says where."
        return answer

    def introduce(self) -> dict[str, Any]:
        names = [player.name for player in self.players]
        about = {"humans": self.humans, "secretive": self.secretive}
        return introduction(self._stored.chosen.game, self.variant, names, self.drawing) | about

    def rules(self) -> dict[str, Any]:
        return {"book": rule_book(self.variant)}

    def actions(self) -> Played:
        return self.match.actions

    def frame(self, seat: int | None, since: int) -> dict[str, Any]:
        """The game as the seat sees it, with its events from number `since` on. `told` is the next `since`."""
        match, seat, waiting = self.match, self._human(seat), self._waiting()
        events = self._events(seat)
        news = events[max(since, len(events) - LONGEST_LOG) :]
        frame = {
            "at": len(match.actions),
            "seat": seat,
            "turn": match.game.turns + (not match.game.over),
            "waiting": waiting,
            "deciding": seat in waiting,
            "going": self._going_on,
            "end": ending(match.game),
            "failure": self.failure,
            "view": self.drawing.describe(self._view(seat), seat, seat in waiting),
            "events": news,
            "told": self._recorder.settled_events if seat is None else self._logs[seat].settled,
            "played": last_step(match, len(match.actions)) if seat is None else [],
            "difference": self._differences.get(seat),
            "dropped": self._dropped,
        }
        if seat is None or not self.secretive:  # Nothing tells which dice were rolled in secret.
            frame |= self._recorder.dice_for(news, self._recorder.last_decision)
        return frame

    def _view(self, seat: int | None) -> Any:
        return self.match.game if seat is None else self.match.view(seat)

    def _events(self, seat: int | None) -> list[Event]:
        events = self.match.events
        return events if seat is None else self._logs[seat].catch_up(events, self._recorder.settled_events)

    def causes(self, seat: int | None, event: int) -> Any:
        """Only from what the seat was told, and without the rules' lines, whose values may be secret."""
        from rulewright.lab.explain.explain import why_event

        return why_event(Replay.of(self.match).model_copy(update={"events": self._events(self._human(seat))}), event)

    def detail(self, seat: int | None, at: int, part: int) -> Any:
        """Nothing, once the game has moved on."""
        seat = self._human(seat)
        return self.drawing.detail(self._view(seat), seat, part) if at == len(self.match.actions) else None

    def act(self, seat: int | None, since: int, at: int, option: int | None, cells: list[int] | None) -> dict[str, Any]:
        """`at` names the position that the page was looking at, so that no click counts twice."""
        if not self._going_on:
            raise IllegalActionError("The game is over.")
        if at != len(self.match.actions):
            raise IllegalActionError("The game has moved on since then, so that choice was not played.")
        if (seat := self._human(seat)) is None or seat not in self._waiting():
            raise IllegalActionError("It is not this seat's turn to decide.")
        if self.match.waiting() != self._waiting():
            self.seat_bots()
        with self._noting_failure():
            cells = self._cells_of(seat, option) if cells is None else cells
            self.match.submit_cells(seat, cells)
            self._pending = [*self._pending, (seat, cells)] if self._waiting() else []
            if not self._pending:
                self.match.step()
        self._keep()
        return self.frame(seat, since)

    def _cells_of(self, seat: int, option: int | None) -> list[int]:
        game = self.match.game
        if option is None or not 0 <= option < control.menu_size(game) + MOST_OPTIONS * control.is_waiting(game):
            raise IllegalActionError("There is no such choice.")
        view = self.match.view(seat)
        return list(self.variant.catalogue.action.flatten(view._world, control.action_at(view, seat, option)))

    def advance(self, seat: int | None, since: int, at: int) -> dict[str, Any]:
        """Lets the bots make one decision, unless another tab already has."""
        seat = self._human(seat)
        if self._going_on and at == len(self.match.actions) and not self._waiting():
            self.seat_bots()
            with self._noting_failure():
                self.match.step()
            self._keep()
        return self.frame(seat, since)

    def replay(self, give_up: bool) -> bytes:
        """A replay holds every secret, so a game with humans must first be over."""
        if self._going_on and self.humans:
            if not give_up:
                raise InputError("A replay shows every secret, so it is kept until the game is over.")
            self.given_up = True
            self._keep()
        return Replay.of(self.match).model_dump_json().encode()
