"""Spreads a run's games over cores. Which worker plays a game never changes it."""

from __future__ import annotations

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

from rulewright.engine.errors import check_whole

T = TypeVar("T")
R = TypeVar("R")

MOST_JOBS = 1024
_SLICE_SECONDS = 0.05
_STACK_BYTES = 64 << 20
MOST_ASIDE = 24
_here = threading.local()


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


@contextmanager
def process_pool(jobs: int, initializer: Callable[..., object], *arguments: object) -> Iterator[Any]:
    """An executor whose processes first call `initializer`. They end with the block, or with this process."""
    from multiprocessing import Pipe

    from loky import ProcessPoolExecutor

    lifeline, held = Pipe(duplex=False)
    with lifeline, held:
        pool = ProcessPoolExecutor(jobs, initializer=_begin_worker, initargs=(lifeline, initializer, arguments))
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _begin_worker(lifeline: Any, initializer: Callable[..., object], arguments: tuple[object, ...]) -> None:
    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()  # Nothing is ever sent. The system closes the pipe when the parent dies.
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # Whatever bots print must stay out of a result that is being piped.
    initializer(*arguments)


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
    size, errors = smallest, dict[int, BaseException]()

    def slices(start: int) -> Iterator[tuple[int, int]]:
        while start < end and not errors:
            stop = min(end, start + max(smallest, min(size, (end - start) // jobs)))
            yield start, stop
            start = stop

    def work(part: tuple[int, int]) -> list[T]:
        nonlocal size
        (start, stop), began = part, time.perf_counter()
        try:
            result = play(start, stop)
        except BaseException as error:
            errors[start] = error
            return []
        size = int((stop - start) * min(8, seconds / (time.perf_counter() - began + 1e-9)))
        return [result]

    with closing(in_threads(work, slices(first), jobs)) as finished:
        for _, results in finished:
            yield from results
    if errors:
        raise errors[min(errors)]
