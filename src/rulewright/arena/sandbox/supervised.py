"""Entrants' processes on Linux, as the runner sees them. The supervisor starts and ends them."""

from __future__ import annotations

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from rulewright.arena.entries import Entry
from rulewright.arena.limits import Limits
from rulewright.arena.sandbox import launch, procfs
from rulewright.arena.sandbox.processes import CHUNK, ClosedError, Launcher, Process


class _Link:
    """One supervisor, and the socket to it."""

    def __init__(self, told: dict[str, Any], environment: dict[str, str]) -> None:
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, tempfile.TemporaryFile() as file:
            file.write(json.dumps(told, default=str).encode())
            file.seek(0)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rulewright.arena.sandbox.supervisor", str(theirs.fileno())],
                stdin=file,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment | {"TMPDIR": tempfile.gettempdir()},
                start_new_session=True,
            )

    def ask(self, do: str, *pipes: int, waits: bool = True, **request: Any) -> Any:
        with self._lock, suppress(OSError):
            socket.send_fds(self._control, [json.dumps({"do": do, **request}).encode()], pipes)
            if reply := self._control.recv(CHUNK) if waits else b"null":
                return json.loads(reply)
        raise ClosedError

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self.process.wait()
        with self._lock:
            self._control.close()


class SupervisedLauncher(Launcher):
    """Bots that use a large library are forked from a supervisor that has imported it, and that the rest are spared."""

    def __init__(self, game: dict[str, Any], limits: Limits, workspace: Path | None) -> None:
        self._limits, self._environment, self._lock = limits, launch.environment(limits), threading.Lock()
        self._told, self._closed = {"game": game, "libraries": launch.libraries()}, False
        self._links = {frozenset[str](): _Link(self._told | {"workspace": workspace}, self._environment)}
        self._imports: dict[Entry, list[str]] = {}

    def obstacle(self) -> str:
        return str(self._links[frozenset()].ask("obstacle"))

    def forks(self, entry: Entry) -> bool:
        return not entry.command

    def _link_for(self, entry: Entry) -> _Link:
        with self._lock:
            if self._closed:
                raise ClosedError
            if entry not in self._imports:
                self._imports[entry] = launch.large_imports(entry)
            if (packages := frozenset(name.partition(".")[0] for name in self._imports[entry])) not in self._links:
                self._links[packages] = _Link(self._told, self._environment)
            return self._links[packages]

    def start(self, entry: Entry) -> Process:
        link = self._link_for(entry)
        request: dict[str, Any] = {
            "command": launch.command_of(entry) if entry.command else None,
            "bot": entry.bot,
            "folder": entry.folder and str(entry.folder),
            "imports": self._imports[entry],
            "readable": launch.readable(entry) if self.confines and entry.path else None,
            "memory": self._limits.memory if entry.path else 1 << 20,
        }
        (their_input, our_input), (our_output, their_output), (our_log, their_log) = os.pipe(), os.pipe(), os.pipe()
        try:
            pid, scratch = link.ask("start", their_input, their_output, their_log, **request)
        except BaseException:
            _close(our_input, our_output, our_log)
            raise
        finally:
            _close(their_input, their_output, their_log)
        return SupervisedProcess(link, self.confines, pid, scratch, our_input, our_output, our_log)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for link in reversed(self._links.values()):
            link.close()


def _close(*pipes: int) -> None:
    for pipe in pipes:
        os.close(pipe)


class SupervisedProcess(Process):
    def __init__(self, link: _Link, confined: bool, pid: int, scratch: str, *pipes: int) -> None:
        super().__init__(scratch)
        self._link, self._confined, self._pid = link, confined, pid
        self._input, self._output, self._printed = self._pipes = pipes
        self._unsent = memoryview(b"")
        self._ready = select.poll()
        for pipe in pipes:
            os.set_blocking(pipe, False)
        self._ready.register(self._output, select.POLLIN)
        self._ready.register(self._printed, select.POLLIN)

    def send(self, message: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + message if self._unsent else message)
        if not self._write():
            self._ready.register(self._input, select.POLLOUT)

    def _write(self) -> bool:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = memoryview(b"")
        return not self._unsent

    def read(self, seconds: float) -> bytes | None:
        output: bytes | None = b""
        for pipe, _ in self._ready.poll(seconds * 1_000):
            if pipe == self._output:
                output = os.read(pipe, CHUNK) or None
            elif not self._read_log() if pipe == self._printed else self._write():
                self._ready.unregister(pipe)
        return output

    def _read_log(self) -> bool:
        printed = os.read(self._printed, CHUNK)
        self.log.add(printed)
        return bool(printed)

    def cpu(self) -> float:
        try:
            return procfs.cpu_seconds(self._pid)
        except OSError:
            raise ClosedError from None

    def memory(self) -> int:
        with suppress(OSError):
            return procfs.status(self._pid).memory
        return 0

    def is_asleep(self) -> bool:
        with suppress(OSError, IndexError):
            return procfs.is_asleep(self._pid)
        return False

    def pause(self, paused: bool) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def ask_where(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGUSR1)
        deadline = time.monotonic() + 0.5
        while time.monotonic() < deadline and self.read(0.02) is not None:
            pass

    def end(self) -> tuple[int, str | None]:
        try:
            code, breach = self._link.ask("end", pid=self._pid, strays=not self._confined)
            with suppress(BlockingIOError):
                self._read_log()
            return code, breach
        finally:
            _close(*self._pipes)

    def discard(self) -> None:
        if not self._confined:
            self.end()
            return
        try:
            self._link.ask("discard", pid=self._pid, waits=False)
        finally:
            _close(*self._pipes)
