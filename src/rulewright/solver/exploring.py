"""Finds every state that play can reach, with the chance of each way on from it, on every core.

Threads take blocks of states from the queue, expand them side by side, and merge them into the graph in order.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.compiler import FaultError
from rulewright.engine.outcomes import Outcome
from rulewright.solver import expanding as x
from rulewright.solver import store as s
from rulewright.solver.enumerator import Enumerator, ReadsClockError
from rulewright.solver.expander import BotFaultError, Expander
from rulewright.solver.kernels import bound
from rulewright.solver.keys import COUNT, WIDTH, KeySet, distinct, enlarge, rows_of
from rulewright.solver.model import Model
from rulewright.solver.problem import Means, Problem, Sight
from rulewright.solver.progress import EXPLORING
from rulewright.solver.refusals import TooLargeError
from rulewright.solver.sampling import least_states

_SAMPLE_AT, _DIVE_AT = 30_000, 50
"""The states, and the things that bots remember, past which random games are played to look for trouble ahead."""
MOST_LAYERS = 300_000
"""Decisions, on the shortest way to any state."""
_LARGEST_BLOCK, _MOST_PYTHON_HISTORIES, _MOST_DEEP_HISTORIES = 8_192, 300_000, 1_000_000
_SHORTEST_BLOCK, _LONGEST_BLOCK, _REPORT_EVERY = 0.0002, 0.05, 0.1
"""In seconds."""
_PYTHON_BOTS = threading.RLock()
"""A bot in Python need not be fit to run on two threads, as it would in a sweep."""


class Space(NamedTuple):
    model: Model
    enumerator: Enumerator
    keys: KeySet
    """Numbered as the states are."""

    @property
    def problem(self) -> Problem:
        return self.enumerator.problem

    def positions(self) -> KeySet | None:
        """The keys without what the given bots remember; None if the position does not tell that."""
        shared = self.enumerator
        if shared.position == shared.scheme.spans:
            return self.keys
        rows, mask = rows_of(self.keys), shared.layout.mask(sum(span.most for span in shared.position))
        mask[0] |= -(2**63)  # The start's own bit.
        keys = distinct(rows & mask[: rows.shape[1]])[0]
        return keys if keys.sizes[COUNT] == len(rows) else None


class _PastTheLimitError(Exception):
    """Play goes on far beyond the turn limit, and so may be finite only with it."""


def explore(problem: Problem, means: Means) -> Space:
    """The result's problem is `limited` if it had to be, although this one was not."""
    counted = frozenset[str]()
    problem = replace(problem, limited=problem.limited or problem.sight is Sight.RECALL or len(problem.limits) > 1)
    while True:
        try:
            return _Explorer(Enumerator(problem, means.translations, counted), means).explore()
        except BotFaultError as fault:
            problem = replace(problem, as_python=(*problem.as_python, fault.args[0]))
        except ReadsClockError as reading:
            problem, counted = replace(problem, limited=True), counted | reading.args[0]
        except _PastTheLimitError:
            problem = replace(problem, limited=True)


class _Explorer:
    def __init__(self, shared: Enumerator, means: Means) -> None:
        self.shared, self.problem, self.means = shared, shared.problem, means
        self.store, self._store_version = s.new_store(self.problem.variant.seats), 0
        self._numbers = np.zeros(0, dtype=np.int32)
        self._expanders = [first := Expander(shared)]
        shared.check_reading(first.routine)
        clock, self._limit = next(iter(self.problem.limits.items()))
        self._most_layers = MOST_LAYERS if self.problem.limited else (4 if clock == "turns" else 40) * self._limit + 200
        self._lock = threading.Lock()
        self._changed, self._news = threading.Condition(self._lock), threading.Event()
        self._handed, self._seconds_each, self._last_size = 0, _LONGEST_BLOCK, 1
        self._over, self._failure = False, list[BaseException]()
        self._probes = [self._dive, self._sample] * (self.problem.root is None)
        slow = shared.python_bots and self.problem.sight is Sight.RECALL
        self._most_states = _MOST_PYTHON_HISTORIES if slow else math.inf

    @property
    def _found(self) -> int:
        return int(self.store.keys.sizes[COUNT])

    def explore(self) -> Space:
        first = self._expanders[0]
        first.routine.load()
        try:
            if self.shared.python_bots:  # They stay on the caller's thread, where breakpoints and signals work.
                with _PYTHON_BOTS:
                    self._work(first, lambda: self._look_ahead(lambda work: work()))
            else:
                self.means.threads.submit(lambda: self._work(first, lambda: None))
                self._supervise()
        finally:
            with self._changed:
                self._over = True
                self._changed.notify_all()
        if self._failure:
            raise self._failure.pop()
        for bot in self.shared.python_bots.values():
            bot.finish()
        self._report()
        return self._finish()

    def _supervise(self) -> None:
        while True:
            self._news.wait(_REPORT_EVERY)
            self._news.clear()
            if self._over:
                return
            self._look_ahead(self.means.threads.on_deep_stack)

    def _look_ahead(self, run: Callable[[Callable[[], None]], None]) -> None:
        self._report()
        while due := self._due():
            self._probes.remove(due)
            with suppress(FaultError):  # Exploring will come upon it too, and can then say why.
                run(due)

    def _due(self) -> Callable[[], None] | None:
        if self._dive in self._probes and self.shared.count_memories() > _DIVE_AT:
            return self._dive
        early = _SAMPLE_AT // 10 if self.shared.python_bots else _SAMPLE_AT
        return self._sample if self._sample in self._probes and self._found > early else None

    def _report(self) -> None:
        with self._lock:
            found, fitting = self._found, self._fitting()
        self.means.progress(EXPLORING, found - 1, fitting)

    def _fitting(self) -> int:
        """About how many states the memory holds, going by those that have been expanded."""
        found, expanded = self._found, max(1, int(self.store.counts[s.MERGED]))
        return max(found, int(self.means.memory * math.sqrt(found * expanded) / s.bytes_needed(self.store)))

    # Each thread

    def _work(self, expander: Expander, between: Callable[[], None]) -> None:
        merging: tuple[tuple[int, int], Callable[[], int]] | None = None
        try:
            while (first := self._take(expander)) >= 0:
                began, error = time.perf_counter(), None
                try:
                    expander.expand()
                except Exception as raised:
                    error = raised
                seconds = time.perf_counter() - began
                with self._changed:
                    # Of several failures the first in the queue is told, whichever thread came upon its own first.
                    self._changed.wait_for(lambda: self._over or self.store.counts[s.MERGED] == first)
                    if self._over:
                        return
                    if error:
                        raise error
                    merging = self._merge(expander, merging)
                    self._seconds_each = seconds / expander.block.counts[x.STATES]
                    self._changed.notify_all()
                between()
        except BaseException as raised:
            self._failure[:] = self._failure or [raised]
        finally:
            with self._changed:
                self._over = True
                self._changed.notify_all()
            self._news.set()

    def _take(self, expander: Expander) -> int:
        """Hands the expander the next block, and returns its first state; or -1 once there is nothing left to do."""
        jobs = 1 if self.shared.python_bots else self.means.threads.jobs
        with self._changed:
            while not self._over:
                found, merged = self._found, int(self.store.counts[s.MERGED])
                least = min(_LARGEST_BLOCK, math.ceil(_SHORTEST_BLOCK / max(self._seconds_each, 1e-8)))
                if merged == found:
                    break
                if found - self._handed < least and merged < self._handed:
                    self._changed.wait()
                    continue
                most = min(
                    _LARGEST_BLOCK, 4 * self._last_size, math.ceil(_LONGEST_BLOCK / max(self._seconds_each, 1e-8))
                )
                first, size = self._handed, min(found - self._handed, most, max(least, -((merged - found) // jobs)))
                self._handed, self._last_size = first + size, max(size, self._last_size // 2)
                expander.take(rows_of(self.store.keys)[first : first + size])
                if found - self._handed >= least and len(self._expanders) < jobs:
                    self._expanders.append(helper := Expander(self.shared))
                    self.means.threads.submit(lambda: self._work(helper, lambda: None))
                return first
        return -1

    def _merge(
        self, expander: Expander, merging: tuple[tuple[int, int], Callable[[], int]] | None
    ) -> tuple[tuple[int, int], Callable[[], int]]:
        """`merging` is the last call of this thread, which is good while no array has moved."""
        while True:
            expander.widen(int(self.store.keys.sizes[WIDTH]))
            block = expander.block
            if len(self._numbers) < len(block.numbers) + len(block.first_row):
                enlarge(self._numbers, len(block.numbers) + len(block.first_row))
                self._store_version += 1
            if merging is None or merging[0] != (expander.version, self._store_version):
                call = bound(s.merge, block, self.store, self._numbers, int(min(self.means.memory, 2**62)))
                merging = (expander.version, self._store_version), call
            if status := merging[1]():
                break
            self.store, self._store_version = s.with_room_for(self.store, block), self._store_version + 1
        if status < 0 or self._found > self._most_states:
            raise self._too_large(self._found)
        if self.store.counts[s.LAYERS] > min(self._most_layers, MOST_LAYERS):
            raise self._too_deep() if self._most_layers >= MOST_LAYERS else _PastTheLimitError
        if self._due():
            self._news.set()
        return merging

    def _dive(self) -> None:
        Expander(self.shared).dive()

    def _sample(self) -> None:
        """Refuses a game whose random positions are too varied for it to fit."""
        with self._lock:
            fitting = min(self._most_states, self.means.memory / s.bytes_needed(self.store) * self._found)
            depth = int(self.store.counts[s.LAYERS])
        least, longest = least_states(fitting, Expander(self.shared).walk, 2 if self.shared.python_bots else 4)
        if least > fitting:
            cut_short = longest > self._limit and not self.problem.limited
            raise _PastTheLimitError if cut_short else self._too_large(int(fitting))
        if self.problem.sight is Sight.RECALL and longest > 3 * depth:
            # Rare long games are seldom sampled, but a tree that is this wide so near its root will not stay small.
            self._most_states = min(self._most_states, _MOST_DEEP_HISTORIES)

    def _too_large(self, states: int) -> TooLargeError:
        if states >= self._most_states:
            name = self.problem.variant.name
            why = "too many to ask a bot in Python" if self.shared.python_bots else "and its games go on far longer"
            return TooLargeError(f"{name} is too large to solve: it has over {self._most_states:,} histories, {why}.")
        what = "histories" if self.problem.sight is Sight.RECALL else "states"
        return TooLargeError(
            f"{self.problem.variant.name} is too large to solve: it has over {states:,} {what}, and so needs more "
            f"than the {self.means.memory / s.GIGABYTE:.3g} GB allowed."
        )

    def _too_deep(self) -> TooLargeError:
        return TooLargeError(
            f"{self.problem.variant.name} is too large to solve: it still reaches new states after {MOST_LAYERS:,} "
            "decisions, as when a rule counts up for ever."
        )

    def _finish(self) -> Space:
        variant, endings = self.problem.variant, rows_of(self.store.endings)
        graph = s.finished_graph(self.store, variant.seats, max(each.roundings for each in self._expanders))
        outcome, shared, reason = endings[:, : x.ENDING_CELLS].T
        seats = np.arange(variant.seats)
        sharing = (outcome == Outcome.SHARED)[:, None] & (shared[:, None] >> seats & 1 == 1)
        names = {each: variant.outcome_name(Outcome(each)) for each in set(outcome.tolist())}
        model = Model(
            graph,
            [names[each] for each in outcome.tolist()],
            [("", *variant.catalogue.reasons)[each] for each in reason.tolist()],
            (outcome[:, None] == seats + 1) | sharing,
            endings[:, x.ENDING_CELLS :].copy().view(np.float64),
        )
        return Space(model, self.shared, self.store.keys)
