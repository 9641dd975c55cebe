"""A running entrant: asks it, times it, and says why it stopped. The pool keeps a bounded number for reuse."""

from __future__ import annotations

import math
import os
import re
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from rulewright.arena import launch
from rulewright.arena.dialects import Answer, Asked, Begun, Json, Packed, Reply
from rulewright.arena.entries import Entry
from rulewright.arena.limits import LONGEST_LOG, Cause, Limits, StoppedError
from rulewright.arena.processes import ClosedError, Process, open_launcher
from rulewright.arena.serving import OUT_OF_MEMORY
from rulewright.engine.variant import Variant

MOST_IDLE = 64
_TICK = 0.025
_PATIENCE = 200
"""Whatever it seems to be doing, a bot is stopped after this many times its CPU limit in one wait."""
_OUT_OF_MEMORY = re.compile(r"OutOfMemoryError|out of memory|\bMemoryError|bad_alloc|insufficient memory", re.I)


class Contestant:
    def __init__(self, entry: Entry, process: Process, variant: Variant, limits: Limits) -> None:
        self.entry, self.process, self.limits = entry, process, limits
        self.alive, self.reusable = True, False
        self._dialect = (Json if entry.command else Packed)(variant, process.log)
        self._clock = 0.0
        self.cpu = self.slept = 0.0
        """Seconds that its last reply took."""

    def greet(self, key: int) -> None:
        """Begins a run of games, in which `key` seeds whatever the bot draws while it loads."""
        self.process.send(self._dialect.hello(key))
        try:
            reply = self._wait(self.limits.start, max(self.limits.start, self.limits.sleep), "while starting")
        except StoppedError as error:
            raise StoppedError(
                Cause.LOAD if error.forfeit.cause is Cause.CRASH else error.forfeit.cause, str(error)
            ) from None
        self.reusable, failed = self._dialect.greeting(reply)
        if failed is not None:
            self.end()
            raise StoppedError(Cause.LOAD, failed)

    def ask(self, begun: list[Begun], ended: list[int], asked: list[Asked]) -> None:
        self.process.send(self._dialect.turn(begun, ended, asked))

    def answer(self, slots: Sequence[int], cpu_left: float, sleep_left: float) -> Answer:
        reply = self._wait(cpu_left, sleep_left, "in one game")
        try:
            return self._dialect.answer(reply, slots)
        except StoppedError:
            self.end()
            raise

    def _wait(self, cpu_left: float, sleep_left: float, when: str) -> Reply:
        """Sleep is sampled on a fixed grid, so short naps add up, and time that the runner loses is nobody's."""
        process, ticks, self.slept = self.process, 0, 0.0
        if not self.entry.path:
            cpu_left = sleep_left = math.inf
        now = time.monotonic()
        tick = now - now % _TICK + _TICK
        while True:
            output = process.read(max(0.0, tick - now))
            if output is None:
                raise self._died()
            try:
                reply = self._dialect.take(output) if output else None
            except StoppedError:
                self.end()
                raise
            clock = process.cpu()
            self.cpu = clock - self._clock
            if self.cpu > cpu_left:
                limit = self.limits.time if when == "in one game" else self.limits.start
                raise self._too_slow(f"It used more than {limit:g} s of CPU time {when}.", reply is None)
            if reply is not None:
                self._clock = clock
                return reply
            if (now := time.monotonic()) >= tick:
                tick, ticks = now - now % _TICK + _TICK, ticks + 1
                self.slept += _TICK * process.is_asleep()
                if self.slept > sleep_left or (self.entry.path and ticks * _TICK > _PATIENCE * self.limits.start):
                    advice = " Is each reply one line, and flushed?" * bool(self.entry.command)
                    raise self._too_slow(f"It slept or waited for too long {when}.{advice}", True)

    def _too_slow(self, reason: str, stuck: bool) -> StoppedError:
        if stuck and not self.entry.command:
            self.process.ask_where()
        self.end()
        frames = re.findall(
            r'File "(.+)", line (\d+) in (.+)', self._last_words().rpartition("most recent call first")[2]
        )
        own = [frame for frame in frames if frame[0].startswith(str(self.entry.path))]
        place = "  {}, line {}, in {}\n".format(*own[0]) if own and stuck else ""
        return StoppedError(Cause.TIMEOUT, place + reason)

    def _died(self) -> StoppedError:
        # Its channel closes a moment before its exit code is settled.
        deadline = time.monotonic() + 0.5
        while not self.process.is_asleep() and time.monotonic() < deadline:
            time.sleep(0.002)
        code, breach = self.end()
        words = self._last_words().strip()[-1_000:]
        if breach:
            return StoppedError(Cause.RESOURCES, breach)
        if _OUT_OF_MEMORY.search(self._last_words()) or (code == OUT_OF_MEMORY and not self.entry.command):
            return StoppedError(Cause.RESOURCES, f"It used more than {self.limits.memory} MB of memory.")
        how = f"exited with status {code}" if code >= 0 else f"was stopped: {signal.strsignal(-code)}"
        return StoppedError(Cause.CRASH, f"{words}\nIts process {how}.".lstrip("\n"))

    def _last_words(self) -> str:
        return re.sub(r"Picked up JAVA_TOOL_OPTIONS.*\n", "", self.process.log.end.decode(errors="replace"))

    def end(self) -> tuple[int, str | None]:
        self.alive = False
        return self.process.end()

    def is_worth_keeping(self) -> bool:
        """Nothing may be left that a later pairing could find, or be blamed for."""
        with suppress(OSError):
            return (
                self.reusable
                and not os.listdir(self.process.scratch)
                and self.process.memory() < self.limits.memory << 19
            )  # noqa: PTH208
        return False


class Pool:
    """Any thread may use it. With `confine` None, entrants are confined where that can be done."""

    def __init__(self, variant: Variant, limits: Limits, *, confine: bool | None) -> None:
        self.variant, self.limits = variant, limits
        self._launcher = open_launcher(launch.game_of(variant), limits, confine=confine)
        self.confines = self._launcher.confines
        self._idle: list[Contestant] = []
        self._lock, self._closed = threading.Lock(), False
        self._printed: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._kept: defaultdict[str, int] = defaultdict(int)

    def take(self, entry: Entry, key: int) -> Contestant:
        """A process in which the bot is as new. Raises StoppedError."""
        if entry.flaw:
            raise StoppedError(Cause.LOAD, entry.flaw)
        with self._lock:
            used = next((each for each in reversed(self._idle) if each.entry is entry), None)
            if used:
                self._idle.remove(used)
        if used:
            used.process.pause(False)
            with suppress(StoppedError):
                used.greet(key)
            if used.alive and used.reusable:
                return used
            used.reusable = False
            self.give_back(used)
        new = Contestant(entry, self._launcher.start(entry), self.variant, self.limits)
        try:
            new.greet(key)
        except BaseException:
            self.give_back(new)
            raise
        return new

    def give_back(self, contestant: Contestant) -> None:
        spare: Contestant | None = contestant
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
                spare = self._idle.pop(0) if len(self._idle) > MOST_IDLE else None
        if spare and spare.alive:
            with suppress(ClosedError):
                spare.end()

    def printed(self, name: str) -> str:
        """What an entrant has printed since the last call, up to a bound for the whole run."""
        with self._lock:
            text = self._printed.pop(name, b"").decode(errors="replace")
        return re.sub(r"Picked up JAVA_TOOL_OPTIONS.*\n", "", text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            idle, self._idle, self._closed = self._idle, [], True
        self._launcher.close()
        for contestant in idle:
            with suppress(ClosedError):
                contestant.end()
