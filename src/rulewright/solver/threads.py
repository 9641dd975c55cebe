"""Threads that stay for a whole solve, since it hands out thousands of short jobs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from rulewright.runner.workers import in_slices, start_thread

T = TypeVar("T")
R = TypeVar("R")


class Threads:
    """Use it in a `with`. They are daemons with deep stacks, which an executor of the standard library cannot give."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self._started = jobs, 0
        self._waiting: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def __enter__(self) -> Threads:
        return self

    def __exit__(self, *error: object) -> None:
        for _ in range(self._started):
            self._waiting.put(None)

    def submit(self, work: Callable[[], R]) -> Future[R]:
        if self._started < self.jobs:
            self._started += 1
            start_thread(self._serve)
        future: Future[R] = Future()
        self._waiting.put((future, work))
        return future

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """The calling thread works too, and takes what is left, so a short job seldom waits for a thread to wake."""
        numbered = list(enumerate(items))
        left, results = iter(numbered), dict[int, R]()

        def take_all() -> None:
            for number, item in left:
                results[number] = work(item)

        helpers = [self.submit(take_all) for _ in range(min(self.jobs, len(numbered)) - 1)]
        try:
            take_all()
        finally:
            numbered.clear()  # After an error, or Ctrl-C, nothing more is begun.
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results[number] for number in range(len(results))]

    def on_deep_stack(self, work: Callable[[], R]) -> R:
        """Runs rules, whose events may nest deeply, on one more thread, and waits."""
        return next(in_slices(lambda first, end: work(), 0, 1, 1))

    def _serve(self) -> None:
        while job := self._waiting.get():
            future, work = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)
            del job, future, work
