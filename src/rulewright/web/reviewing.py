"""A replay in a worker. It is played through once, and every position is kept, so that any is as near as any other."""

from __future__ import annotations

from array import array
from typing import Any, NamedTuple

from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.game import Game
from rulewright.lab.explain.explain import Account, Causes, rule_names, why_event, why_rule
from rulewright.runner.replays import Replay, first_difference
from rulewright.web.drawing import Drawing
from rulewright.web.library import Library
from rulewright.web.playing import LONGEST_LOG, ending, introduction, last_step

MOST_ACTIONS = 50_000
_STEPS_IN_LOG = 12


class _Mark(NamedTuple):
    """The game between two steps."""

    actions: int
    events: int
    turn: int
    runs: list[tuple[int, array[int]]]


class Review:
    def __init__(self, library: Library, text: str, place: str) -> None:
        self.saved = saved = Replay.parse(text, place)
        if len(saved.actions) > MOST_ACTIONS:
            raise InputError(f"{place}: it has {len(saved.actions):,} actions, and the limit is {MOST_ACTIONS:,}.")
        self.place, self.offer = place, library.offer_for_saved(saved.game)
        self.variant = saved.variant(self.offer.game, self.offer.included(saved.includes), as_it_stood=True)
        self.match, self.drawing = saved.begin(self.variant), Drawing(self.variant)
        self._marks = [self._mark(0)]
        self._shown: Game[Any] = self.variant.empty()
        self._play_through()
        same = (self.match.events, len(self.match.actions)) == (saved.events, len(saved.actions))
        self._as_played = Replay.of(self.match)
        self.difference = None if same else first_difference(saved, self.variant)

    def _play_through(self) -> None:
        match = self.match
        try:
            for stop in range(1, len(self.saved.actions) + 1):
                turn, (seat, cells) = match.game.turns + 1, self.saved.actions[stop - 1]
                match.submit_cells(seat, cells)
                if not match.waiting():
                    match.step()
                    self._marks.append(self._mark(turn))
        except (IllegalActionError, PlayError):
            pass  # What could be played is shown, and `difference` tells the rest.

    def _mark(self, turn: int) -> _Mark:
        game = self.match.game
        runs = [
            (start, array("q", game._world.cells[start : start + n].tobytes())) for start, n in control.state_runs(game)
        ]
        return _Mark(len(self.match.actions), len(self.match.events), turn, runs)

    def _at(self, step: int) -> _Mark:
        if not 0 <= step < len(self._marks):
            raise InputError(f"This replay has the steps 0 to {len(self._marks) - 1}.")
        return self._marks[step]

    def introduce(self) -> dict[str, Any]:
        return introduction(self.offer.name, self.match, self.saved.players, self.drawing) | {
            "place": self.place,
            "seed": str(self.saved.seed),
            "outcome": self.saved.outcome,
            "turns": [mark.turn for mark in self._marks],
            "rules": sorted(rule_names(self.variant)),
            "difference": self.difference,
        }

    def _game_at(self, step: int) -> Game[Any]:
        for start, cells in self._at(step).runs:
            self._shown._world.cells[start : start + len(cells)] = cells
        return self._shown

    def detail(self, step: int, part: int) -> Any:
        return self.drawing.detail(self._game_at(step), None, part)

    def frame(self, step: int) -> dict[str, Any]:
        mark, game = self._at(step), self._game_at(step)
        first = self._marks[step - _STEPS_IN_LOG].events if step >= _STEPS_IN_LOG else 0
        return {
            "step": step,
            "seat": None,
            "turn": mark.turn,
            "deciding": False,
            "end": ending(game, self.variant.outcomes),
            "view": self.drawing.describe(game, None, False),
            "events": self.match.events[max(first, mark.events - LONGEST_LOG) : mark.events],
            "played": last_step(self.match, mark.actions),
            "fresh": self._marks[step - 1].events if step else 0,
        }

    def causes(self, event: int) -> Causes:
        return why_event(self._as_played, event, self.variant)

    def why_not(self, rule: str, turn: int) -> Account:
        """Turn 0 stands for the whole game."""
        return why_rule(self._as_played, rule, turn or None, self.variant)

    def branch(self, step: int) -> dict[str, Any]:
        """What a new game needs to go on from a step."""
        saved, changed = self.saved, self.variant.changed_values()
        return {
            "game": self.offer.name,
            "setup": self.variant.table,
            "set": changed,
            "includes": saved.includes,
            "seed": saved.seed,
            "index": saved.index,
            "played": saved.actions[: self._at(step).actions],
        }
