"""Balance's longer jobs, which are the lab's own: each role's rate, the figures at each skill, and `tune`."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from typing import Any

from rulewright.lab.balance.matchups import matchups
from rulewright.lab.balance.tune import tune
from rulewright.runner.players import Request
from rulewright.runner.workers import start_thread
from rulewright.stats.progress import Progress
from rulewright.web.balancing import SEED, Background
from rulewright.web.wire import PREPARING

ROLE_GAMES = 20_000
_PROGRESS_SECONDS = 0.1


class _AbandonedError(Exception):
    """Nobody waits for the result any more."""


def _reported(work: Callable[[Progress], dict[str, Any]]) -> Iterator[dict[str, Any] | bytes]:
    """Yields the work's progress, and then its result. Closing this stops the work at its next report."""
    outcome: queue.SimpleQueue[dict[str, Any] | BaseException] = queue.SimpleQueue()
    abandoned, share = threading.Event(), None

    def report(done: int, total: int) -> None:
        nonlocal share
        if abandoned.is_set():
            raise _AbandonedError
        share = done / max(1, total)

    def run() -> None:
        try:
            outcome.put(work(report))
        except BaseException as error:
            outcome.put(error)

    yield PREPARING
    start_thread(run)
    try:
        told = None
        while True:
            try:
                result = outcome.get(timeout=_PROGRESS_SECONDS)
            except queue.Empty:
                yield {} if share == told else {"progress": share}
                yield {} if share == told else PREPARING  # The next report may be long in coming.
                told = share
                continue
            if isinstance(result, BaseException):
                raise result
            yield result | {"done": True}
            return
    finally:
        abandoned.set()


def _options(request: Request) -> dict[str, Any]:
    names = "players", "setup", "preset", "set", "include"
    return {name: getattr(request, name) for name in names} | {"seed": SEED}


class Studies(Background):
    def roles(self, request: Request) -> Iterator[dict[str, Any] | bytes]:
        def work(progress: Progress) -> dict[str, Any]:
            found = matchups(request.game, games=ROLE_GAMES, progress=progress, **_options(request))
            rows = {choice.name: (choice.rate, choice.low, choice.high) for choice in found.choices}
            return {"rows": rows, "even": found.even, "games": found.games}

        return _reported(work)

    def tune(self, request: Request, vary: dict[str, str], target: str) -> Iterator[dict[str, Any] | bytes]:
        def work(progress: Progress) -> dict[str, Any]:
            ranges = [f"{name}={values}" for name, values in vary.items()]
            found = tune(request.game, vary=ranges, target=target, progress=progress, **_options(request))
            rows = {each.name: (each.rate, each.low, each.high) for each in found.targets}
            return {"met": found.met, "message": found.message, "set": found.set, "rows": rows}

        return _reported(work)
