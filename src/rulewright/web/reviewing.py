"""A replay in a worker. It is played through once, and every position is kept, so that any is as near as any other."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.lab.explain.explain import Account, Causes, rule_names, why_event, why_rule
from rulewright.runner.replays import Replay, first_difference
from rulewright.web import timeline
from rulewright.web.drawing import Drawing
from rulewright.web.frames import LONGEST_LOG, DiceRecorder, Difference, ending, introduction, last_step
from rulewright.web.library import Library, Offer
from rulewright.web.store import Chosen, Journal, Pinned, Steps, StoredReplay

MOST_ACTIONS = 50_000
MOST_FOUND = 200
_STEPS_IN_LOG = 12


class _Snapshot(NamedTuple):
    """The game between two steps."""

    actions: int
    events: int
    turn: int
    decision: int | None
    runs: list[tuple[int, array[int]]]


def opened(library: Library, path: Path) -> tuple[StoredReplay, Replay, Offer, Variant]:
    """It gets the parameters that it was played with, and from then on follows edits to their defaults."""
    journal = Journal(path)
    stored = journal.header(StoredReplay)
    saved = Replay.parse(stored.text, stored.place)
    if len(saved.actions) > MOST_ACTIONS:
        raise InputError(f"{stored.place}: it has {len(saved.actions):,} actions, and the limit is {MOST_ACTIONS:,}.")
    offer, pinned = library.offer_for_saved(saved.game), journal.entries(Pinned)
    variant = saved.variant(offer.game, offer.included(saved.includes), as_it_stood=not pinned)
    if pinned:
        variant = variant.with_values({name: n for name, n in pinned[0].values.items() if name in variant.params})
    else:
        journal.add(Pinned(values=variant.changed_values()))
    return stored, saved, offer, variant


class Review:
    def __init__(self, library: Library, path: Path) -> None:
        self.stored, self.saved, self.offer, self.variant = opened(library, path)
        if names := self.stored.names:  # This process holds no other game of the class.
            self.variant.game_class.seat_name = lambda game, seat: names[seat]  # type: ignore[method-assign,assignment]
        self.match, self.drawing = self.saved.begin(self.variant, DiceRecorder), Drawing(self.variant)
        assert isinstance(self.match.recorder, DiceRecorder)
        self._recorder = self.match.recorder
        self._snapshots = [self._snapshot(0)]
        self._shown: Game[Any] = self.variant.empty()
        self._play_through()
        self._as_played = Replay.of(self.match)

    def _play_through(self) -> None:
        """What can be played is shown, and `difference` tells the rest."""
        match = self.match
        with suppress(IllegalActionError, PlayError):
            for seat, cells in self.saved.actions:
                turn = match.game.turns + 1
                match.submit_cells(seat, cells)
                if not match.waiting():
                    match.step()
                    self._snapshots.append(self._snapshot(turn))

    def _snapshot(self, turn: int) -> _Snapshot:
        match, cells = self.match, self.match.game._world.cells
        runs = [(start, array("q", cells[start : start + n].tobytes())) for start, n in control.state_runs(match.game)]
        return _Snapshot(len(match.actions), len(match.events), turn, self._recorder.last_decision, runs)

    def _at(self, step: int) -> _Snapshot:
        if not 0 <= step < len(self._snapshots):
            raise InputError(f"This replay has the steps 0 to {len(self._snapshots) - 1}.")
        return self._snapshots[step]

    def _step_of(self, event: int) -> int:
        return min(bisect_right(self._snapshots, event, key=lambda each: each.events), len(self._snapshots) - 1)

    def introduce(self) -> dict[str, Any]:
        saved, match = self.saved, self.match
        same = self.stored.names or (match.events, len(match.actions)) == (saved.events, len(saved.actions))
        differing = None if same else Difference.between(saved.events, match.events)
        return introduction(self.offer.name, self.variant, saved.players, self.drawing) | {
            "place": self.stored.place,
            "seed": str(saved.seed),
            "outcome": saved.outcome,
            "note": saved.note,
            "turns": [each.turn for each in self._snapshots],
            "rules": sorted(rule_names(self.variant)),
            "difference": None if same else first_difference(saved, self.variant),
            "differing": differing and {"event": differing.event, "step": self._step_of(differing.event)},
            "marks": [vars(mark) | {"step": self._step_of(mark.event)} for mark in timeline.marks(match.events)],
        }

    def file(self) -> bytes:
        return self.stored.text.encode()

    def _game_at(self, step: int) -> Game[Any]:
        for start, cells in self._at(step).runs:
            self._shown._world.cells[start : start + len(cells)] = cells
        return self._shown

    def detail(self, step: int, part: int) -> Any:
        return self.drawing.detail(self._game_at(step), None, part)

    def frame(self, step: int) -> dict[str, Any]:
        snapshot, game = self._at(step), self._game_at(step)
        first = self._snapshots[step - _STEPS_IN_LOG].events if step >= _STEPS_IN_LOG else 0
        events = self.match.events[max(first, snapshot.events - LONGEST_LOG) : snapshot.events]
        return self._recorder.dice_for(events, snapshot.decision) | {
            "step": step,
            "seat": None,
            "turn": snapshot.turn,
            "deciding": False,
            "end": ending(game),
            "view": self.drawing.describe(game, None, False),
            "events": events,
            "played": last_step(self.match, snapshot.actions),
            "fresh": self._snapshots[step - 1].events if step else 0,
        }

    def search(self, text: str) -> dict[str, Any]:
        """The events of the whole game whose sentence, rule or changes hold every word."""
        words, found = text.casefold().split(), []
        for event in self.match.events:
            told = " ".join([str(event.rule) if event.type == "rule" else event.text, *map(str, event.changes)])
            if all(word in told.casefold() for word in words):
                found.append(event)
        return {
            "events": [vars(each) | {"step": self._step_of(each.id)} for each in found[:MOST_FOUND]],
            "total": len(found),
        }

    def causes(self, event: int) -> Causes:
        return why_event(self._as_played, event, self.variant)

    def why_not(self, rule: str, turn: int) -> Account:
        """Turn 0 stands for the whole game."""
        return why_rule(self._as_played, rule, turn or None, self.variant)

    def branch(self, step: int, players: list[str]) -> dict[str, Any]:
        """A game that goes on from a step. It has the saved events, so it too tells if today's rules differ."""
        saved, snapshot = self.saved, self._at(step)
        chosen = Chosen(
            game=self.offer.name,
            source=self.offer.game,
            players=players,
            setup=self.variant.table,
            set={**self.variant.changed_values()},
            includes=saved.includes,
        )
        events = (self.match.events if self.stored.names else saved.events)[: snapshot.events]
        steps = Steps(actions=saved.actions[: snapshot.actions], events=events)
        return {
            "chosen": chosen.model_dump(mode="json"),
            "seed": saved.seed,
            "index": saved.index,
            "steps": vars(steps),
        }
