"""A running entrant: asks it, times it, and says why it stopped."""

from __future__ import annotations

import math
import re
import signal
import time
from collections.abc import Sequence

from rulewright.arena.bot_process import OUT_OF_MEMORY, frame
from rulewright.arena.entries import Entry
from rulewright.arena.limits import Cause, Limits, StoppedError, too_much_memory
from rulewright.arena.protocols import Asked, Begun, Json, Moves, Packed, Reply
from rulewright.arena.sandbox.launch import PACKAGE
from rulewright.arena.sandbox.processes import Process, as_text
from rulewright.engine.variant import Variant
from rulewright.runner.workers import step_aside

_TICK = 0.025
_SLEEPY = 0.25
"""Once a bot has slept this long in a run of games, others are played meanwhile."""
_PATIENCE = 200
"""Whatever it seems to be doing, a bot is stopped after this many times its CPU limit in one wait."""
_OUR_FRAMES = re.compile(rf'  File "({re.escape(str(PACKAGE))}|<frozen).*\n|Extension modules: .*')
_OUT_OF_MEMORY = re.compile(r"OutOfMemoryError|out of memory|\bMemoryError|bad_alloc|insufficient memory", re.I)


class Contestant:
    def __init__(self, entry: Entry, process: Process, variant: Variant, limits: Limits) -> None:
        self.entry, self.process, self.limits = entry, process, limits
        self.alive, self.reusable = True, False
        self._encoding = (Json if entry.command else Packed)(variant, process.log)
        self._clock, self._slept_in_run, self.memory = 0.0, 0.0, 0
        self.cpu = self.slept = 0.0
        """Seconds that its last reply took."""

    def keeps_to_itself(self) -> bool:
        """Of a Python entrant that has not been greeted, so that none of its code can have had a say."""
        self.process.send(frame({"inspect": True}))
        return self._wait(self.limits.start, self.limits.start, "while starting")[0].get("contained") is True

    def greet(self, key: int, *, reused: bool) -> None:
        """Begins a run of games, in which `key` seeds whatever the bot draws while it loads."""
        self._slept_in_run = 0.0
        self.process.send(self._encoding.hello(key, reused))
        try:
            reply = self._wait(self.limits.start, max(self.limits.start, self.limits.sleep), "while starting")
        except StoppedError as error:
            cause = error.forfeit.cause
            raise StoppedError(Cause.LOAD if cause is Cause.CRASH else cause, str(error)) from None
        promised, failed = self._encoding.greeting(reply)
        self.reusable = reused and promised
        if failed is not None:
            self.end()
            raise StoppedError(*failed)

    def ask(self, begun: Begun | None, ended: list[int], games: list[int], asked: list[Asked]) -> None:
        self.process.send(self._encoding.turn(begun, ended, games, asked))

    def answer(self, slots: Sequence[int], cpu_left: float, sleep_left: float) -> Moves:
        reply = self._wait(cpu_left, sleep_left, "in one game")
        try:
            return self._encoding.answer(reply, slots)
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
                reply = self._encoding.take(output) if output else None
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
                if process.is_asleep():
                    self.slept, self._slept_in_run = self.slept + _TICK, self._slept_in_run + _TICK
                    if self._slept_in_run >= _SLEEPY:
                        step_aside()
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
        words = _OUR_FRAMES.sub("", self._last_words()).strip()[-1_000:]
        if breach:
            return StoppedError(Cause.RESOURCES, breach)
        if _OUT_OF_MEMORY.search(self._last_words()) or (code == OUT_OF_MEMORY and not self.entry.command):
            return StoppedError(Cause.RESOURCES, too_much_memory(self.limits.memory))
        how = f"exited with status {code}" if code >= 0 else f"was stopped: {signal.strsignal(-code)}"
        return StoppedError(Cause.CRASH, f"{words}\nIts process {how}.".lstrip("\n"))

    def _last_words(self) -> str:
        return as_text(self.process.log.end)

    def end(self) -> tuple[int, str | None]:
        was_alive, self.alive = self.alive, False
        return self.process.end() if was_alive else (0, None)

    def discard(self) -> None:
        """As `end`, without waiting to learn how it ended."""
        was_alive, self.alive = self.alive, False
        if was_alive:
            self.process.discard()

    def is_worth_keeping(self) -> bool:
        """Nothing may be left that a later pairing could find, or be blamed for."""
        self.memory = self.process.memory() if self.reusable else 0
        return self.reusable and self.memory < self.limits.memory << 19 and self.process.is_tidy()
