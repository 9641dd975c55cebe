"""Entrants' processes on any system: timed, measured and cleared away, but not confined."""

from __future__ import annotations

import json
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from rulewright.arena.entries import Entry
from rulewright.arena.limits import Cause, Limits, StoppedError, too_much_memory
from rulewright.arena.sandbox import launch, reaper
from rulewright.arena.sandbox.processes import CHUNK, ClosedError, Launcher, Process

_LOOK_SECONDS = 0.05
# So that Ctrl-C reaches the runner alone, and is not taken for a bot's crash.
_APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


class PortableLauncher(Launcher):
    def __init__(self, game: dict[str, Any], limits: Limits, workspace: Path | None) -> None:
        self.limits, self.closed, self._lock = limits, False, threading.Lock()
        self._root = tempfile.mkdtemp(prefix="rulewright-")
        self._game = Path(self._root, "game.json")
        self._game.write_text(json.dumps(game, default=str), encoding="utf-8")
        command = [sys.executable, "-P", reaper.__file__, self._root, *([str(workspace)] if workspace else [])]
        self._reaper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, **_APART)

    def obstacle(self) -> str:
        return "that needs Linux"

    def start(self, entry: Entry) -> Process:
        python = [sys.executable, "-P", "-m", "rulewright.arena.bot_process", str(self._game)]
        command = launch.command_of(entry) if entry.command else [*python, entry.bot, str(entry.folder or "")]
        with self._lock:
            if self.closed:
                raise ClosedError
            scratch = tempfile.mkdtemp(dir=self._root)
            places = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), scratch)
            pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            environment, folder = launch.environment(self.limits) | places, entry.folder or scratch
            try:
                started = psutil.Popen(command, bufsize=0, cwd=folder, env=environment, **pipes, **_APART)
            except OSError as error:
                raise StoppedError(Cause.LOAD, f"{command[0]} cannot be started: {error.strerror}.") from None
            print(started.pid, file=self._reaper.stdin, flush=True)
        return PortableProcess(self, started, scratch, self.limits.memory if entry.path else 1 << 20)

    def close(self) -> None:
        with self._lock:
            self.closed = True
        self._reaper.communicate()


class PortableProcess(Process):
    """It stands for its children too, since on Windows a virtual environment's Python is only the real one's parent."""

    def __init__(self, launcher: PortableLauncher, started: psutil.Popen, scratch: str, megabytes: int) -> None:
        super().__init__(scratch)
        self._launcher, self._started, self._megabytes = launcher, started, megabytes
        self._clocks: dict[psutil.Process, float] = {started: 0.0}
        self._looked, self._seen_cpu = 0.0, -1.0
        self._breach: str | None = None
        self._unsent: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output: queue.Queue[bytes | None] = queue.Queue(64)
        # Windows cannot wait on several pipes at once, so each has a thread.
        self._listener = threading.Thread(target=_drain, args=(started.stderr, self.log.add), daemon=True)
        for thread in (self._listener, *(threading.Thread(target=f, daemon=True) for f in (self._write, self._read))):
            thread.start()

    def _write(self) -> None:
        with suppress(OSError), open(self._started.stdin.fileno(), "wb", closefd=False) as pipe:
            while (message := self._unsent.get()) is not None:
                pipe.write(message)
                pipe.flush()
        self._started.stdin.close()

    def _read(self) -> None:
        _drain(self._started.stdout, self._output.put)
        self._output.put(None)

    def send(self, message: bytes) -> None:
        self._unsent.put(message)

    def read(self, seconds: float) -> bytes | None:
        if time.monotonic() - self._looked > _LOOK_SECONDS and self.memory() > self._megabytes << 20:
            self._breach = too_much_memory(self._megabytes)
            return None
        try:
            return self._output.get(timeout=seconds)
        except queue.Empty:
            return b""

    def cpu(self) -> float:
        for member in self._clocks:
            with suppress(psutil.Error):
                self._clocks[member] = max(self._clocks[member], sum(member.cpu_times()[:2]))
        return sum(self._clocks.values())

    def memory(self) -> int:
        total = 0
        with suppress(psutil.Error):
            self._clocks = dict.fromkeys(self._started.children(recursive=True), 0.0) | self._clocks
        for member in self._clocks:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        self._looked = time.monotonic()
        return total

    def is_asleep(self) -> bool:
        """All that these systems tell is whether it has had any CPU time since the last call."""
        before, self._seen_cpu = self._seen_cpu, self.cpu()
        return before == self._seen_cpu

    def end(self) -> tuple[int, str | None]:
        reaper.kill_all(self._clocks)
        code = self._started.wait()
        self._unsent.put(None)
        with suppress(queue.Empty):
            while self._output.get(timeout=0.05) is not None:
                pass
        self._listener.join(0.5)
        if self._launcher.closed:
            raise ClosedError
        return int(code or 0), self._breach


def _drain(pipe: IO[bytes], take: Callable[[bytes], object]) -> None:
    with pipe:
        while output := pipe.read(CHUNK):
            take(output)
