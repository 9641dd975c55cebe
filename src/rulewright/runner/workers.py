"""Spreads a run's games over cores. Which worker plays a game never changes it."""

from __future__ import annotations

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from rulewright.engine.errors import check_whole

T = TypeVar("T")

MOST_JOBS = 1024
_SLICE_SECONDS = 0.05
_STACK_BYTES = 64 << 20


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chosen_jobs(jobs: int | None) -> int:
    if jobs is not None:
        check_whole(jobs, "--jobs", 1, MOST_JOBS)
    return jobs or usable_cores()


def start_thread(work: Callable[[], object]) -> threading.Thread:
    """A thread with stack enough for the deepest events. It is a daemon, so Ctrl-C need not wait for it."""
    usual = threading.stack_size(_STACK_BYTES)
    try:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
    finally:
        threading.stack_size(usual)
    return thread


def in_slices(
    play: Callable[[int, int], T],
    first: int,
    end: int,
    jobs: int,
    *,
    seconds: float = _SLICE_SECONDS,
    smallest: int = 1,
) -> Iterator[T]:
    """Yields `play(start, stop)` for slices that cover a range, as they finish. Slices grow to take about `seconds`.

    If any fails, the error of the earliest failing slice is raised, whatever the number of jobs.
    """
    lock, stopping = threading.Lock(), threading.Event()
    results: queue.SimpleQueue[tuple[T] | None] = queue.SimpleQueue()
    errors: dict[int, BaseException] = {}

    def work() -> None:
        nonlocal first
        size = smallest
        while not stopping.is_set():
            with lock:
                start = first
                first = stop = min(end, start + max(smallest, min(size, (end - start) // jobs)))
            if start == stop:
                break
            began = time.perf_counter()
            try:
                results.put((play(start, stop),))
            except BaseException as error:
                errors[start] = error
                stopping.set()
            size = int((stop - start) * min(8, seconds / (time.perf_counter() - began + 1e-9)))
        results.put(None)

    try:
        for _ in range(jobs):
            start_thread(work)
        working = jobs
        while working:
            try:
                result = results.get(timeout=0.2)  # On Windows a wait without end would not hear Ctrl-C.
            except queue.Empty:
                continue
            if result is None:
                working -= 1
            else:
                yield result[0]
    finally:
        stopping.set()
    if errors:
        raise errors[min(errors)]
