"""The process that starts, watches and ends entrants on Linux. It is never told a seed, and runs no entrant's code.

It loads the game once and forks, so a Python entrant starts in milliseconds. It has a session of its own,
and so outlives a killed runner for just long enough to end every entrant and remove the scratch folders.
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
from typing import Any, NoReturn

from rulewright.arena.bot_process import Server
from rulewright.arena.limits import MOST_SCRATCH_BYTES, MOST_SCRATCH_FILES, MOST_THREADS, too_much_memory
from rulewright.arena.sandbox import confinement, procfs

LONGEST_REQUEST = 1 << 16
_CHECK_SECONDS = 0.05
_WROTE_TOO_MUCH = f"It wrote more than {MOST_SCRATCH_FILES} files or {MOST_SCRATCH_BYTES >> 20} MB."


@dataclass
class _Child:
    scratch: str
    memory: int
    cpu: float = 0.0
    breach: str | None = None


class Supervisor:
    def __init__(self, control: socket.socket, server: Server) -> None:
        self._control, self._server = control, server
        self._children: dict[int, _Child] = {}
        self._sandbox: confinement.Sandbox
        self._root = tempfile.mkdtemp(prefix="rulewright-")

    def run(self) -> None:
        checked = 0.0
        try:
            while True:
                if select.select([self._control], [], [], _CHECK_SECONDS)[0]:
                    message, pipes, _, _ = socket.recv_fds(self._control, LONGEST_REQUEST, 3)
                    if not message:
                        return
                    request = json.loads(message)
                    self._control.send(json.dumps(getattr(self, request.pop("do"))(*pipes, **request)).encode())
                if time.monotonic() - checked >= _CHECK_SECONDS:
                    checked = time.monotonic()
                    self._check_limits()
        except ConnectionError:
            return
        finally:
            for pid in list(self._children):
                self.end(pid, strays=False)
            self._end_strays()
            shutil.rmtree(self._root, ignore_errors=True)

    def obstacle(self) -> str:
        """Why this machine cannot confine a process, found by trying. Empty if it can."""
        try:
            self._sandbox = confinement.Sandbox()
        except OSError as error:
            return str(error)
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            try:
                self._sandbox.enter([], self._root)
            except Exception as error:
                os.write(writing, f"the kernel refused ({error})".encode())
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as told:
            return "a trial process was killed" if os.waitpid(pid, 0)[1] else told.read()

    def start(self, *pipes: int, **launch: Any) -> tuple[int, str]:
        scratch = tempfile.mkdtemp(dir=self._root)
        if not (pid := os.fork()):
            self._become(pipes, scratch, **launch)
        for pipe in pipes:
            os.close(pipe)
        self._children[pid] = _Child(scratch, launch["memory"])
        return pid, scratch

    def _become(
        self,
        pipes: tuple[int, ...],
        scratch: str,
        *,
        command: list[str] | None,
        bot: str,
        folder: str | None,
        environment: dict[str, str],
        readable: list[str] | None,
        memory: int,
    ) -> NoReturn:
        try:
            os.setsid()
            confinement.die_with_parent()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for number, pipe in enumerate(pipes):
                os.dup2(pipe, number)
            self._control.detach()
            os.closerange(3, 1 << 20)
            os.chdir(folder or scratch)
            os.environ.clear()
            os.environ.update(environment, HOME=scratch, TMPDIR=scratch)
            tempfile.tempdir = None
            confinement.limit_resources(memory)
            if readable is not None:
                own = os.open("/proc/self", os.O_PATH)  # Landlock knows it by an inode, which lasts while it is open.
                os.set_inheritable(own, True)
                self._sandbox.enter([*readable, "/proc/self"], scratch)
            if command:
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)
                os.execv(command[0], command)
            self._server.serve(bot, folder)
        except BaseException as error:
            os.write(2, "".join(traceback.format_exception_only(error)).encode(errors="replace"))
        finally:
            os._exit(1)

    def end(self, pid: int, strays: bool) -> tuple[int, str | None]:
        """Its exit code, and the limit that it broke. Only now is it reaped, so its number was never another's."""
        os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        code, child = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), self._children.pop(pid)
        if strays:
            self._end_strays()
        with suppress(RecursionError):
            shutil.rmtree(child.scratch, ignore_errors=True)
        return code, child.breach

    def _end_strays(self) -> None:
        """The children of an unconfined entrant become ours when it dies, and theirs when they do."""
        while strays := procfs.children(os.getpid()) - self._children.keys():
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
    server = Server(json.load(sys.stdin))
    gc.freeze()  # So that collecting in a child does not copy every shared page.
    Supervisor(socket.socket(fileno=int(sys.argv[1])), server).run()


if __name__ == "__main__":
    main()
