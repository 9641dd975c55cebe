"""A strategy in the game's own words: its opening, and all of it as a CSV file."""

from __future__ import annotations

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from rulewright.engine import control, questions
from rulewright.engine.fields import describe_position
from rulewright.engine.game import Game
from rulewright.engine.saving import FileKind, replacing, spreadsheet_text
from rulewright.solver.answers import Answer
from rulewright.solver.expander import Expander
from rulewright.solver.graph import START, edges
from rulewright.solver.history import history_of
from rulewright.solver.kernels import Ints
from rulewright.solver.keys import rows_of
from rulewright.solver.packing import Packing, Unpacking, unpack
from rulewright.solver.problem import Sight
from rulewright.solver.progress import WRITING, Progress
from rulewright.solver.strategies import BySituation

T = TypeVar("T")

STRATEGY = FileKind("a strategy", rb"seat,situation,history,action,chance\r?\n")
_MOST_OPENINGS, _DEEPEST_OPENING, _WIDEST_OPENING = 12, 16, 2_000


@dataclass(frozen=True)
class Opening:
    seat: str
    situation: str
    mix: dict[str, float]
    """The chance of each action that is played at all."""


class _Reader:
    def __init__(self, answer: Answer) -> None:
        assert answer.strategy is not None
        self.strategy, self.problem, self.graph = answer.strategy, answer.space.problem, answer.space.model.graph
        self._shared, self._keys = answer.space.enumerator, rows_of(answer.space.keys)
        self._expander, self._view = Expander(self._shared), self.problem.variant.empty(self.problem.mode)
        self._step = cache(self._step_into)
        past = {field.name for field in history_of(self.problem.variant.game_class)} - {*self._shared.known}
        self._unknown = {name.replace("_", " ") for name in past}
        """History that is no part of a state, and so has no true value to show."""

    def game_at(self, state: int) -> Game[Any]:
        tools, key = self._expander.tools, self._keys[state].tolist()
        packing, unpacking = Packing(*(a.data for a in tools.packing)), Unpacking(*(a.data for a in tools.unpacking))
        unpack(self._expander.kept, packing, unpacking, key, 0, len(key))
        return self._expander.kept  # type: ignore[no-any-return]

    def view_at(self, state: int, seat: int) -> Game[Any]:
        if self.problem.sight is Sight.OPEN_HANDS and not isinstance(self.strategy, BySituation):
            control.copy_state(self._view, self.game_at(state))
        else:
            control.copy_view(self._view, self.game_at(state), seat)
        return self._view  # type: ignore[no-any-return]

    def situation(self, state: int, seat: int) -> str:
        view = self.view_at(state, seat)
        sees_all = self.problem.sight is Sight.OPEN_HANDS and not isinstance(self.strategy, BySituation)
        text = describe_position(view, None if sees_all else seat)
        if view.picture():
            lines = text.splitlines()
        else:
            unknown = self._unknown | ({"rewards"} if not any(view._rewards) else set())
            fields = (field.partition("  ") for field in re.split(r"\n(?=\S)", text))
            lines = [
                f"{name}: {value.replace(chr(10), ' / ')}" for name, _, value in fields if name and name not in unknown
            ]
        lines = [" ".join(line.split()) for line in lines]
        if (question := questions.question_of(view)) and question.prompt:
            lines.append(f"asked: {question.prompt}")
        if self.problem.sight is not Sight.RECALL and "turns" in self._shared.known:
            lines.insert(0, f"turn {view.turns + 1}")
        return "; ".join(filter(None, lines)) or "the start"

    def mix(self, state: int, side: int) -> list[tuple[str, float]]:
        seat = self.problem.best[side]
        view = self.view_at(state, seat)
        control.list_options(view, seat)
        words = [view.describe_action(seat, control.action_at(view, seat, entry)) for entry in list(view._options)]
        return list(zip(words, self.strategy.mix(state, side).tolist(), strict=True))

    # How a history came about

    @cached_property
    def _parents(self) -> Ints:
        """For each state, the first that leads to it."""
        first_edges = np.unique(self.graph.target, return_index=True)[1]
        return np.append(START, np.searchsorted(self.graph.first_edge, first_edges, side="right") - 1)

    def path(self, state: int) -> list[int]:
        path = [state]
        while (state := int(self._parents[state])) != START:
            path.append(state)
        return path[::-1]

    def _step_into(self, state: int, seat: int) -> str:
        """The actions that the seat was told of."""
        parent, expander = int(self._parents[state]), self._expander
        expander.take(self._keys[[parent, state]], seeking=True)
        expander.expand()
        before, told = self.game_at(parent), []
        asked = before._pending.asked - 1 if control.is_waiting(before) else None
        secret = before.secret_actions if asked is None else before._pending.is_secret
        for actor in range(before.seats) if asked is None else [asked]:
            if control.decides(before, actor) and (actor == seat or not secret):
                told.append(f"{before.seat_name(actor)}: {before.describe_action(actor, expander.game._chosen[actor])}")
        return ", ".join(told)

    def history(self, state: int, seat: int, in_full: bool) -> str:
        """`in_full` adds what the seat saw before each step."""
        if self.problem.sight is not Sight.RECALL:
            return ""
        path, parts = self.path(state), []
        for before, after in pairwise(path):
            parts += [f"[{self.situation(before, seat)}]" if in_full else "", self._step(after, seat)]
        return "; ".join(filter(None, parts))


def _likeliest(chances: dict[T, float], most: int) -> list[tuple[T, float]]:
    return sorted(chances.items(), key=lambda each: -each[1])[:most]


def opening_of(answer: Answer) -> list[Opening]:
    """The likeliest situations in which the first of the `best` seats to decide does so."""
    if answer.strategy is None:
        return []
    reader, known = _Reader(answer), len(rows_of(answer.space.keys))
    graph, best, found = reader.graph, reader.problem.best, defaultdict[tuple[int, str], float](float)
    reached, examples = {START: 1.0}, dict[tuple[int, str], int]()
    for _ in range(_DEEPEST_OPENING):
        waiting, reached = _likeliest(reached, _WIDEST_OPENING), defaultdict(float)
        for state, chance in waiting:
            sides = [
                side
                for side, seat in enumerate(best)
                if state != START and control.decides(reader.game_at(state), seat)
            ]
            for side in sides:
                situation = side, reader.situation(state, best[side])
                found[situation] += chance
                examples.setdefault(situation, state)
            for target, share in () if sides else edges(graph, state, graph.first_choice[state]):
                if target < min(known, graph.never):
                    reached[int(target)] += chance * share
    name = reader.problem.variant.template.seat_name
    return [
        Opening(
            name(best[side]),
            words,
            {action: share for action, share in reader.mix(examples[side, words], side) if share > 0},
        )
        for (side, words), _ in sorted(
            _likeliest(found, _MOST_OPENINGS), key=lambda each: (each[0][0], examples[each[0]])
        )
    ]


def _situations(reader: _Reader, side: int) -> Iterator[tuple[int, str, str]]:
    """One state of each, with its words and its history. No two read alike."""
    seat, strategy = reader.problem.best[side], reader.strategy
    told = Counter[tuple[str, str]]()
    if not isinstance(strategy, BySituation):
        for state in range(START + 1, reader.graph.never):
            if control.decides(reader.game_at(state), seat):
                words = reader.situation(state, seat)
                if reader.problem.variant.catalogue.asks:  # A waiting rule's locals have no words.
                    told[words, ""] += 1
                yield state, words, f"(case {told[words, '']})" * (told[words, ""] > 1)
        return
    numbers, states = np.unique(strategy.sets[side], return_index=True)
    short = {
        state: (reader.situation(state, seat), reader.history(state, seat, False))
        for state in states[numbers >= 0].tolist()
    }
    alike = Counter(short.values())
    for state, (words, history) in short.items():
        history = reader.history(state, seat, True) if alike[words, history] > 1 else history
        told[words, history] += 1
        yield state, words, history if told[words, history] == 1 else f"{history} (case {told[words, history]})".strip()


def save_strategy(answer: Answer, path: str | Path, progress: Progress) -> None:
    reader, done = _Reader(answer), 0
    total = sum(len(rows_of(keys)) for keys in reader.strategy.keys) if isinstance(reader.strategy, BySituation) else 0
    with replacing(path, STRATEGY) as file:
        rows = csv.writer(file)
        rows.writerow(["seat", "situation", "history", "action", "chance"])
        for side, seat in enumerate(reader.problem.best):
            name = reader.problem.variant.template.seat_name(seat)
            for state, *words in _situations(reader, side):
                for action, share in reader.mix(state, side):
                    rows.writerow([*map(spreadsheet_text, (name, *words, action)), f"{share:.12g}"])
                if (done := done + 1) % 1_000 == 0:
                    progress(WRITING, done, max(done, total or reader.graph.never))
