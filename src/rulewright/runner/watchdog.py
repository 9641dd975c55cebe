"""Stops an interpreted rule that loops for ever, with an error whose traceback shows the loop."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from rulewright.engine.errors import RuleLoopError
from rulewright.engine.game import Game
from rulewright.engine.stack import allow_events
from rulewright.runner.workers import start_thread

MOST_SECONDS = 5.0
"""Of processor time, for the rules to reach a decision or the end of a turn. Waiting in a debugger uses none."""
_POLL_SECONDS = 0.25


class _Overrun(BaseException):
    """No Exception, so that a rule's own `except` lets it through."""


class _Abandoned(BaseException):
    pass


@dataclass
class _Watch:
    game: Game[Any]
    most_seconds: float
    turns: int = -1
    seconds: float = 0.0


_watches: dict[int, _Watch] = {}
_lock = threading.Lock()
_watcher: threading.Thread | None = None


@contextmanager
def watching(game: Game[Any], most_seconds: float) -> Iterator[None]:
    global _watcher
    thread = threading.get_ident()
    with _lock:
        outer, _watches[thread] = _watches.get(thread), _Watch(game, most_seconds)
        if _watcher is None or not _watcher.is_alive():
            _watcher = threading.Thread(target=_watch, name="rulewright watchdog", daemon=True)
            _watcher.start()
    try:
        try:
            yield
        finally:
            with _lock:
                if _watches.pop(thread, None) is None:
                    _withdraw()  # The rule has returned after all.
                if outer is not None:
                    _watches[thread] = outer
    except _Overrun as overrun:
        error = RuleLoopError(f"This has run for {most_seconds:g} seconds in one turn. Does it loop for ever?")
        raise error.with_traceback(overrun.__traceback__) from None
    finally:
        allow_events(0)


def for_at_most(seconds: float, work: Callable[[], None]) -> None:
    """Abandons `work` after so much processor time, wherever it is. It has its own thread, to leave this one clean."""
    failures, done, deadline = list[Exception](), threading.Event(), time.process_time() + seconds

    def run() -> None:
        try:
            work()
        except Exception as error:
            failures.append(error)
        finally:
            with _lock:
                done.set()
                _withdraw()

    def quietly() -> None:
        with suppress(_Abandoned):
            run()

    thread = start_thread(quietly)
    try:
        while not done.wait(seconds / 10) and time.process_time() < deadline:
            continue
    finally:
        assert thread.ident is not None
        while thread.is_alive():  # Python drops an exception that lands in a finalizer, so once may not do.
            with _lock:
                if not done.is_set():
                    _interrupt(thread.ident, ctypes.py_object(_Abandoned))
            thread.join(_POLL_SECONDS)
        with _lock:
            _watches.pop(thread.ident, None)
    if failures:
        raise failures[0]


def _watch() -> None:
    global _watcher
    while True:
        used = time.process_time()
        time.sleep(_POLL_SECONDS)
        used = min(_POLL_SECONDS, time.process_time() - used)  # Other threads may be busy too.
        with _lock:
            if not _watches:
                _watcher = None
                return
            for thread, watch in list(_watches.items()):
                watch.seconds = watch.seconds + used if watch.turns == watch.game.turns else 0.0
                watch.turns = watch.game.turns
                if watch.seconds >= watch.most_seconds:
                    del _watches[thread]
                    _interrupt(thread, ctypes.py_object(_Overrun))


def _withdraw() -> None:
    """Replaces whatever is about to be raised in this thread by an exception that is caught here.

    Merely clearing it leaves a flag set in Python 3.11, on which any traced code then spins for ever.
    """
    with suppress(_Abandoned):
        _interrupt(threading.get_ident(), ctypes.py_object(_Abandoned))


def _interrupt(thread: int, exception: object) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
