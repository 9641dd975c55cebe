"""Starts entrants' processes. Of those that keep to themselves or are slow to start, it reuses a bounded number."""

from __future__ import annotations

import sys
import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from rulewright.arena.contestants import Contestant
from rulewright.arena.entries import Entry
from rulewright.arena.limits import LONGEST_LOG, Limits, StoppedError
from rulewright.arena.sandbox import launch
from rulewright.arena.sandbox.processes import ClosedError, Launcher, as_text
from rulewright.engine.errors import InputError
from rulewright.engine.variant import Variant

MOST_IDLE = 64
_OPEN_FILES = 8_192


def open_launcher(variant: Variant, limits: Limits, workspace: Path | None) -> Launcher:
    if sys.platform != "win32":
        import resource

        # Each process takes three pipes, and macOS begins by allowing 256.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES), hard))
    if sys.platform == "linux":
        from rulewright.arena.sandbox.supervised import SupervisedLauncher

        return SupervisedLauncher(launch.game_of(variant), limits, workspace)
    from rulewright.arena.sandbox.portable import PortableLauncher

    return PortableLauncher(launch.game_of(variant), limits, workspace)


class Pool:
    """Any thread may use it. With `confine` None, entrants are confined where that can be done.

    The folder `workspace` is removed with the last process, even if this one is killed.
    """

    def __init__(
        self, variant: Variant, limits: Limits, *, confine: bool | None, workspace: Path | None = None
    ) -> None:
        self.variant, self.limits = variant, limits
        self._launcher = open_launcher(variant, limits, workspace)
        obstacle = "" if confine is False else self._launcher.obstacle()
        if confine and obstacle:
            self._launcher.close()
            raise InputError(
                f"Bots cannot be confined on this machine: {obstacle}. "
                "A tournament runs them unconfined with --trust, and they can then do whatever you can."
            )
        self.confines = self._launcher.confines = confine is not False and not obstacle
        self._idle: list[Contestant] = []
        self._idle_bytes = psutil.virtual_memory().total // 8
        self._lock, self._closed = threading.Lock(), False
        self._printed: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._kept: defaultdict[str, int] = defaultdict(int)
        self._reused: dict[Entry, bool] = {}

    def may_remember(self, entry: Entry) -> bool:
        """Whether an entrant could carry anything from one leg to another."""
        return bool(entry.path) and (self._reused.get(entry, True) or not self.confines)

    def distrust(self, entry: Entry) -> None:
        """From now on, it gets a new process each time."""
        self._reused[entry] = False

    def take(self, entry: Entry, key: int, *, fresh: bool = False) -> Contestant:
        """A process in which the bot is as new. Raises StoppedError."""
        if entry.flaw:
            raise StoppedError(*entry.flaw)
        fresh = fresh or not self._reused.get(entry)
        with self._lock:
            used = next((each for each in reversed(self._idle) if each.entry is entry and not fresh), None)
            if used:
                self._idle.remove(used)
        if used:
            used.process.pause(False)
            with suppress(StoppedError):
                used.greet(key, reused=True)
            if used.alive and used.reusable:
                return used
            used.reusable = False
            self.give_back(used)
        new = Contestant(entry, self._launcher.start(entry), self.variant, self.limits)
        try:
            if entry not in self._reused:
                self._reused[entry] = not (entry.path and self._launcher.forks(entry)) or new.keeps_to_itself()
            new.greet(key, reused=self._reused[entry])
        except BaseException:
            self.give_back(new)
            raise
        return new

    def give_back(self, contestant: Contestant) -> None:
        spare = [contestant]
        if keep := contestant.alive and contestant.is_worth_keeping():
            contestant.process.pause(True)
        with self._lock:
            name, log = contestant.entry.name, contestant.process.log
            printed = log.start[: LONGEST_LOG - self._kept[name]]
            self._printed[name] += printed
            self._kept[name] += len(printed)
            log.start.clear()
            if keep and not self._closed:
                self._idle.append(contestant)
                spare.clear()
                while len(self._idle) > MOST_IDLE or sum(each.memory for each in self._idle) > self._idle_bytes:
                    spare.append(self._idle.pop(0))
        for each in spare:
            with suppress(ClosedError):
                each.discard()

    def printed(self, name: str) -> str:
        """What an entrant has printed since the last call, up to a bound for the whole run."""
        with self._lock:
            return as_text(self._printed.pop(name, b""))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            idle, self._idle, self._closed = self._idle, [], True
        self._launcher.close()
        for contestant in idle:
            with suppress(ClosedError):
                contestant.end()
