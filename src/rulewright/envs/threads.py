"""Shares each step of many games between threads. A step is so short that waking a thread takes a tenth of it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from queue import Empty, SimpleQueue

from rulewright.runner.workers import start_thread

Call = Callable[[], int]
_Jobs = SimpleQueue[tuple[Call, SimpleQueue[int]] | None]
_LEARNING_RATE, _SELDOM = 0.004, 0.25


def _serve(jobs: _Jobs) -> None:
    while job := jobs.get():
        job[1].put(job[0]())


def _stop(jobs: _Jobs, helpers: int) -> None:
    for _ in range(helpers):
        jobs.put(None)


class Threads:
    """The caller is one of them. It starts first and is slow to wake, so its share is tuned for it to finish last."""

    def __init__(self, count: int, games: int) -> None:
        self._count, self._games, self._own_share = count, games, 1 / count
        self._jobs: _Jobs = SimpleQueue()
        for _ in range(count - 1):
            start_thread(partial(_serve, self._jobs))
        self.close = weakref.finalize(self, _stop, self._jobs, count - 1)

    def shares(self) -> list[tuple[int, int]]:
        """The start and end of each thread's games."""
        own, helpers = round(self._games * self._own_share), self._count - 1
        return list(pairwise([0, own, *(own + (self._games - own) * (each + 1) // helpers for each in range(helpers))]))

    def run(self, calls: Sequence[Call]) -> bool:
        """Makes a call for each share. True if any of them returned other than 0."""
        done: SimpleQueue[int] = SimpleQueue()
        for call in calls[1:]:
            self._jobs.put((call, done))
        try:
            failed = calls[0]()
        finally:
            if self._count > 1:
                change = _LEARNING_RATE * (1 if done.qsize() < self._count - 1 else -_SELDOM)
                self._own_share = min(1.5, max(1.0, self._count * self._own_share + change)) / self._count
            self._take_over()
            results = [done.get() for _ in calls[1:]]
        return bool(failed or any(results))

    def _take_over(self) -> None:
        """A thread that has not yet woken is not waited for."""
        stops = 0
        while not self._jobs.empty():
            try:
                job = self._jobs.get_nowait()
            except Empty:
                break
            if job is None:  # It was closed, and this is for a thread that has yet to stop.
                stops += 1
            else:
                job[1].put(job[0]())
        _stop(self._jobs, stops)
