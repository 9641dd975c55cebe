"""What an entrant may use, and the ways in which it can forfeit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from rulewright.engine.errors import InputError

LEG = 256
"""Games that one table of entrants plays at once, and that are stored together."""
MOST_THREADS = 64
MOST_OPEN_FILES = 128
MOST_SCRATCH_BYTES, MOST_SCRATCH_FILES = 16 << 20, 256
LONGEST_MESSAGE = 8 << 20
LONGEST_LOG = 64 << 10
LONGEST_REASON = 2_000
NOT_PLAYED = "Not played, as it"
CONFINED = "A contest allows no network and no other programs. A bot can read its own files, and write only under `~`."


@dataclass(frozen=True)
class Limits:
    time: float = 2.0
    """CPU seconds for one game."""
    memory: int = 512
    """Megabytes."""
    sleep: float = 5.0
    """Seconds in one game spent neither running nor waiting for a processor."""

    def __post_init__(self) -> None:
        for name, least, most in (("time", 0.01, 3_600), ("memory", 64, 1 << 20), ("sleep", 0.1, 3_600)):
            if not least <= getattr(self, name) <= most:
                raise InputError(f"--{name} must be from {least:,} to {most:,}, not {getattr(self, name)}.")

    @property
    def start(self) -> float:
        """CPU seconds for starting up, which for Java includes compiling."""
        return max(10.0, self.time)


def too_much_memory(megabytes: int) -> str:
    return f"It used more than {megabytes} MB of memory."


class Cause(StrEnum):
    NO_BOT = "no bot"
    """Its files hold none, or several."""
    LOAD = "does not load"
    CRASH = "crash"
    ILLEGAL = "illegal move"
    TIMEOUT = "timeout"
    RESOURCES = "over a limit"
    PROTOCOL = "bad reply"


class Forfeit(NamedTuple):
    cause: Cause
    reason: str
    """For the bot's author. Much of it can be the bot's own text."""


@lru_cache(1024)
def kind_of(cause: str, reason: str) -> tuple[object, ...]:
    """The same for one mistake, whatever key, index or action it meets: its error and its place in the code."""
    if cause == Cause.ILLEGAL:
        return (cause,)
    if cause == Cause.TIMEOUT:  # A loop can be caught on any of its lines.
        return cause, reason.startswith(NOT_PLAYED), reason.rpartition("\n")[2]
    python, others = re.findall(r"^.*, line \d+.*", reason, re.MULTILINE), re.findall(r"\n[ \t]+at .*", reason)
    error = re.findall(r"^[\w.]+(?=:)", reason, re.MULTILINE)[:1]
    place = python[-1:] or others[:1] or error or [re.sub(r"\d+", "", reason)]
    return cause, reason.startswith(NOT_PLAYED), *place, *error


class StoppedError(Exception):
    """An entrant's process is dead, and with it every game that it was playing."""

    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.forfeit = Forfeit(cause, reason[-LONGEST_REASON:])
