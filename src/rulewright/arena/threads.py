"""Runs a long stream of unlike tasks on a few threads."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from rulewright.runner.workers import start_thread

T = TypeVar("T")
R = TypeVar("R")
MOST_ASIDE = 24
_here = threading.local()


def step_aside() -> None:
    """Says that this thread's task mostly waits, so that another thread may use its core."""
    if (replace := getattr(_here, "replace", None)) and replace():
        _here.replace = None


def in_threads(work: Callable[[T], R], tasks: Iterator[T], jobs: int) -> Generator[tuple[T, R], None, None]:
    """Yields each task with its result, as they finish. Tasks are drawn only as threads come free."""
    lock, stopping = threading.Lock(), threading.Event()
    finished: queue.SimpleQueue[tuple[T, R] | BaseException | None] = queue.SimpleQueue()
    room, spare = threading.Semaphore(4 * jobs + MOST_ASIDE), threading.Semaphore(MOST_ASIDE)
    started, ended = list[object](), 0

    def start() -> bool:
        started.append(None)
        start_thread(serve)
        return True

    def serve() -> None:
        _here.replace = lambda: spare.acquire(blocking=False) and start()
        try:
            while _here.replace and room.acquire() and not stopping.is_set():
                with lock:
                    task = next(tasks, None)
                if task is None:
                    room.release()
                    break
                finished.put((task, work(task)))
        except BaseException as error:
            finished.put(error)
        if not _here.replace:
            spare.release()
        finished.put(None)

    try:
        for _ in range(jobs):
            start()
        while ended < len(started):
            try:
                item = finished.get(timeout=0.2)  # On Windows a wait without end would not hear Ctrl-C.
            except queue.Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                ended += 1
            else:
                yield item
                room.release()
    finally:
        stopping.set()
        room.release(jobs + MOST_ASIDE)
