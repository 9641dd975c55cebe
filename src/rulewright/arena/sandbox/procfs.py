"""What Linux tells of a process. Each function raises OSError if there is none."""

from __future__ import annotations

import mmap
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Status(NamedTuple):
    state: str
    parent: int
    threads: int
    memory: int


def status(task: int | str) -> Status:
    fields = Path(f"/proc/{task}/stat").read_bytes().rpartition(b")")[2].split()
    if len(fields) < 22:
        raise ProcessLookupError(task)
    return Status(fields[0].decode(), int(fields[1]), int(fields[17]), int(fields[21]) * mmap.PAGESIZE)


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads. The clock's number is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime(~pid << 3 | 2)


def is_asleep(pid: int) -> bool:
    """No thread is running, or waiting for a processor or a disk."""
    return all(status(f"{pid}/task/{task.name}").state not in "RD" for task in Path(f"/proc/{pid}/task").iterdir())


def children(pid: int) -> set[int]:
    found = set()
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if status(name).parent == pid:
                found.add(int(name))
    return found


def deleted_bytes(pid: int) -> int:
    """A file that is still open fills the disk, though it has no name."""
    sizes = {}
    for opened in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            found = opened.stat()
            sizes[found.st_ino] = 0 if found.st_nlink else found.st_size
    return sum(sizes.values())
