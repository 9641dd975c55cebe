"""What the runner needs of an entrant's process, however it is run."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from contextlib import suppress

from rulewright.arena.entries import Entry
from rulewright.arena.limits import LONGEST_LOG
from rulewright.engine.errors import RulewrightError

CHUNK = 1 << 16


def as_text(printed: bytes | bytearray) -> str:
    return re.sub(r"Picked up JAVA_TOOL_OPTIONS.*\n", "", printed.decode(errors="replace"))


class Log:
    """The start of what a process printed, and the very end."""

    def __init__(self) -> None:
        self.start, self.end = bytearray(), b""

    def add(self, text: bytes) -> None:
        self.start += text[: LONGEST_LOG - len(self.start)]
        self.end = (self.end + text)[-4_000:]


class Process(ABC):
    def __init__(self, scratch: str) -> None:
        self.log, self.scratch = Log(), scratch

    def is_tidy(self) -> bool:
        with suppress(OSError):
            return not os.listdir(self.scratch)  # noqa: PTH208
        return False

    @abstractmethod
    def send(self, message: bytes) -> None:
        """Never waits."""

    @abstractmethod
    def read(self, seconds: float) -> bytes | None:
        """Some of its output, which may be none. None once it has hung up."""

    @abstractmethod
    def cpu(self) -> float: ...

    @abstractmethod
    def memory(self) -> int: ...

    @abstractmethod
    def is_asleep(self) -> bool:
        """Neither running nor waiting for a processor."""

    def pause(self, paused: bool) -> None:  # noqa: B027
        """Between pairings, it must not think."""

    def ask_where(self) -> None:  # noqa: B027
        """Has a Python entrant print its stack."""

    @abstractmethod
    def end(self) -> tuple[int, str | None]:
        """Kills it. Returns its exit code, and the limit that it was stopped for."""

    def discard(self) -> None:
        self.end()


class Launcher(ABC):
    confines = False

    def forks(self, entry: Entry) -> bool:
        """Whether its process starts so quickly that each leg can have a new one."""
        return False

    @abstractmethod
    def obstacle(self) -> str:
        """Why it cannot confine. Empty if it can."""

    @abstractmethod
    def start(self, entry: Entry) -> Process: ...

    @abstractmethod
    def close(self) -> None:
        """When it returns, no entrant is left."""


class ClosedError(RulewrightError):
    """The entrants' processes have been ended, through no fault of theirs."""

    def __str__(self) -> str:
        return "The process that watches over the bots has stopped, and they with it."
