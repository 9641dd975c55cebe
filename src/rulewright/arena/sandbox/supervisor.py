"""The process that starts, watches and ends entrants on Linux. It is never told a seed, and runs no entrant's code.

It loads the game once and forks, so a Python entrant starts in milliseconds.
It has a session of its own, and so outlives a killed runner for long enough to end every entrant and clear up.
"""

from __future__ import annotations

import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, NoReturn

from rulewright.arena.bot_process import Server, leave_at_once
from rulewright.arena.limits import MOST_SCRATCH_BYTES, MOST_SCRATCH_FILES, MOST_THREADS, too_much_memory
from rulewright.arena.sandbox import confinement, procfs

LONGEST_REQUEST = 1 << 16
_CHECK_SECONDS = 0.05
_RESERVED_BY_RUNTIMES = 1024
"""Megabytes that a program may map beyond its limit. Node maps 512 for code, and touches little of it."""
_WROTE_TOO_MUCH = f"It wrote more than {MOST_SCRATCH_FILES} files or {MOST_SCRATCH_BYTES >> 20} MB."


@dataclass
class _Child:
    scratch: str
    memory: int
    held: list[confinement.Rule]
    cpu: float = 0.0
    breach: str | None = None


class Supervisor:
    def __init__(self, control: socket.socket, server: Server, libraries: list[str], workspace: str | None) -> None:
        self._control, self._server, self._libraries, self._workspace = control, server, libraries, workspace
        self._children: dict[int, _Child] = {}
        self._dying: dict[int, _Child] = {}
        self._tried_imports: set[str] = set()
        self._root, self._started = tempfile.mkdtemp(prefix="rulewright-"), 0

    @cached_property
    def _sandbox(self) -> confinement.Sandbox:
        return confinement.Sandbox(self._libraries)

    def run(self) -> None:
        checked = 0.0
        try:
            while True:
                if select.select([self._control], [], [], _CHECK_SECONDS)[0]:
                    message, pipes, _, _ = socket.recv_fds(self._control, LONGEST_REQUEST, 3)
                    if not message:
                        return
                    request = json.loads(message)
                    if (reply := getattr(self, request.pop("do"))(*pipes, **request)) is not None:
                        self._control.send(json.dumps(reply).encode())
                if time.monotonic() - checked >= _CHECK_SECONDS:
                    checked = time.monotonic()
                    self._check_limits()
                    self._reap(os.WNOHANG)
        except ConnectionError:
            return
        finally:
            for pid in list(self._children):
                self.discard(pid)
            self._reap(0)
            self._end_strays()
            for folder in filter(None, (self._root, self._workspace)):
                shutil.rmtree(folder, ignore_errors=True)

    def obstacle(self) -> str:
        """Why this machine cannot confine a process, found by trying. Empty if it can."""
        try:
            sandbox = self._sandbox
        except OSError as error:
            return str(error)
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            try:
                sandbox.enter([])
            except Exception as error:
                os.write(writing, f"the kernel refused ({error})".encode())
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as told:
            return "a trial process was killed" if os.waitpid(pid, 0)[1] else told.read()

    def start(self, *pipes: int, imports: list[str], readable: list[str] | None, **launch: Any) -> tuple[int, str]:
        for name in sorted(set(imports) - self._tried_imports):
            self._tried_imports.add(name)
            with suppress(Exception):
                import_module(name)
            gc.freeze()
        self._started += 1
        os.mkdir(scratch := f"{self._root}/{self._started}", 0o700)  # noqa: PTH102
        held = [] if readable is None else self._sandbox.rules(readable, [scratch])
        if not (pid := os.fork()):
            self._become(pipes, scratch, held, **launch)
        for pipe in pipes:
            os.close(pipe)
        self._children[pid] = _Child(scratch, launch["memory"], held)
        return pid, scratch

    def _become(
        self,
        pipes: tuple[int, ...],
        scratch: str,
        rules: list[confinement.Rule],
        *,
        command: list[str] | None,
        bot: str,
        folder: str | None,
        memory: int,
    ) -> NoReturn:
        try:
            os.setsid()
            confinement.die_with_parent()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for number, pipe in enumerate(pipes):
                os.dup2(pipe, number)
            self._control.detach()
            os.chdir(folder or scratch)
            os.environ["HOME"] = os.environ["TMPDIR"] = scratch
            tempfile.tempdir = None
            if rules:
                self._sandbox.enter(rules)
            else:
                os.closerange(3, confinement.LAST_DESCRIPTOR)
            confinement.limit_resources(memory + _RESERVED_BY_RUNTIMES * bool(command))
            if command:
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                os.execv(command[0], command)
            self._server.serve(bot, folder)
        except BaseException as error:
            os.write(2, "".join(traceback.format_exception_only(error)).encode(errors="replace"))
        finally:
            leave_at_once(1)

    def discard(self, pid: int) -> None:
        """It is reaped later, so until then its number is no other's."""
        os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        self._dying[pid] = self._children.pop(pid)

    def end(self, pid: int, strays: bool) -> tuple[int, str | None]:
        """Its exit code, and the limit that it broke."""
        self.discard(pid)
        code, child = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), self._dying.pop(pid)
        if strays:
            self._end_strays()
        _clear_away(child)
        return code, child.breach

    def _reap(self, options: int) -> None:
        for pid in [pid for pid in self._dying if os.waitpid(pid, options)[0]]:
            _clear_away(self._dying.pop(pid))

    def _end_strays(self) -> None:
        """The children of an unconfined entrant become ours when it dies, and theirs when they do."""
        while strays := procfs.children(os.getpid()) - self._children.keys() - self._dying.keys():
            for pid in strays:
                os.kill(pid, signal.SIGKILL)
            for pid in strays:
                os.waitpid(pid, 0)

    def _check_limits(self) -> None:
        for pid, child in self._children.items():
            with suppress(OSError):
                before, child.cpu = child.cpu, procfs.cpu_seconds(pid)
                if child.cpu != before and (breach := _breach(pid, child)):
                    child.breach = breach
                    os.kill(pid, signal.SIGKILL)


def _clear_away(child: _Child) -> None:
    for rule in child.held:
        os.close(rule.parent_fd)
    try:
        os.rmdir(child.scratch)  # noqa: PTH106
    except OSError:
        with suppress(RecursionError):
            shutil.rmtree(child.scratch, ignore_errors=True)


def _breach(pid: int, child: _Child) -> str | None:
    status = procfs.status(pid)
    if status.threads > MOST_THREADS:
        return f"It ran more than {MOST_THREADS} threads."
    if status.memory > child.memory << 20:
        return too_much_memory(child.memory)
    folders, files, size = [child.scratch], 0, procfs.deleted_bytes(pid)
    if size > MOST_SCRATCH_BYTES:
        return _WROTE_TOO_MUCH
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files, size = files + 1, size + entry.stat().st_size
                    folders += [entry.path] * entry.is_dir(follow_symlinks=False)
                    if files > MOST_SCRATCH_FILES or size > MOST_SCRATCH_BYTES:
                        return _WROTE_TOO_MUCH
        except FileNotFoundError:
            continue
        except OSError:
            return "It made a folder that cannot be measured."
    return None


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    confinement.adopt_orphans()
    told = json.load(sys.stdin)
    server = Server(told["game"])
    server.warm_up()
    gc.freeze()  # So that collecting in a child does not copy every shared page.
    Supervisor(socket.socket(fileno=int(sys.argv[1])), server, told["libraries"], told.get("workspace")).run()


if __name__ == "__main__":
    main()
