"""Runs a long stream of unlike tasks on a few threads."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from rulewright.runner.workers import start_thread

T = TypeVar("T")
R = TypeVar("R")


def in_threads(work: Callable[[T], R], tasks: Iterator[T], jobs: int) -> Generator[tuple[T, R], None, None]:
    """Yields each task with its result, as they finish. Tasks are drawn only as threads come free."""
    lock, stopping = threading.Lock(), threading.Event()
    finished: queue.SimpleQueue[tuple[T, R] | BaseException | None] = queue.SimpleQueue()
    room = threading.Semaphore(4 * jobs)

    def serve() -> None:
        try:
            while room.acquire() and not stopping.is_set():
                with lock:
                    task = next(tasks, None)
                if task is None:
                    break
                finished.put((task, work(task)))
        except BaseException as error:
            finished.put(error)
        finished.put(None)

    try:
        for _ in range(jobs):
            start_thread(serve)
        working = jobs
        while working:
            try:
                item = finished.get(timeout=0.2)  # On Windows a wait without end would not hear Ctrl-C.
            except queue.Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                working -= 1
            else:
                yield item
                room.release()
    finally:
        stopping.set()
        room.release(jobs)
