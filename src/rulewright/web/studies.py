"""Balance's longer jobs, which are the lab's own: each role's rate, the figures at each skill, and `tune`."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rulewright.lab.balance.matchups import matchups
from rulewright.lab.balance.tune import tune
from rulewright.lab.executor import Case, Executor, Task
from rulewright.lab.skills import Ladder, ladder_of
from rulewright.runner.players import Request
from rulewright.runner.workers import start_thread
from rulewright.stats.progress import Meter, Progress
from rulewright.web.balancing import SEED, Background
from rulewright.web.readings import readings_of
from rulewright.web.wire import PREPARING

ROLE_GAMES, SKILL_GAMES, SKILL_MINUTES = 20_000, 20_000, 0.3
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
    thread = start_thread(run)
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
        thread.join()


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

    def skills(self, request: Request) -> Iterator[dict[str, Any] | bytes]:
        def work(progress: Progress) -> dict[str, Any]:
            ladder, rows = ladder_of(replace(request, players=None), minutes=SKILL_MINUTES, seed=SEED), []
            games = [ladder.games(skill, SKILL_GAMES) for skill in ladder.skills]
            meter = Meter(progress, sum(games))
            for skill, number in zip(ladder.skills, games, strict=True):
                with Executor(skill.stage) as executor:
                    ((_, tally),) = executor.tallies([Task(Case(), SEED, 0, number)], meter)
                rows.append({"name": str(skill), "games": number, "readings": readings_of(skill.stage.variant, tally)})
            doubt = ladder.note.removeprefix(Ladder.of(ladder.skills).note).strip()
            return {"rows": rows, "note": doubt, "train": ladder.train}

        return _reported(work)

    def tune(self, request: Request, vary: dict[str, str], target: str) -> Iterator[dict[str, Any] | bytes]:
        def work(progress: Progress) -> dict[str, Any]:
            ranges = [f"{name}={values}" for name, values in vary.items()]
            found = tune(request.game, vary=ranges, target=target, progress=progress, **_options(request))
            rows = {
                f"{'payoff' if each.scored else 'outcome'} {each.name.rpartition(':')[2]}": (
                    each.rate,
                    each.low,
                    each.high,
                )
                for each in found.targets
            }
            return {"met": found.met, "message": found.message, "set": found.set, "rows": rows}

        return _reported(work)
