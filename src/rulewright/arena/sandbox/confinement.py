"""Locks the calling process in, for good. Linux only, and no privilege is needed.

Landlock decides which files can be opened. All else is closed by a seccomp filter that lists the calls allowed,
because older Landlock versions cover neither signals, sockets nor truncation, and none covers chmod.
The filter also refuses new processes, since RLIMIT_NPROC does not bind root.
"""

from __future__ import annotations

import ctypes
import errno
import os
import resource
import signal
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import landlock
from landlock import FSAccess

from rulewright.arena.limits import MOST_OPEN_FILES, MOST_SCRATCH_BYTES

_libc = ctypes.CDLL(None, use_errno=True)
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_CLONE_THREAD, _CLONE_NAMESPACES = 0x10000, 0x7E020000
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN = 1, 0x20, 0x100
_INT = 0xFFFFFFFF

_READ = FSAccess.EXECUTE | FSAccess.READ_FILE | FSAccess.READ_DIR
_WRITE = (
    FSAccess.READ_FILE | FSAccess.WRITE_FILE | FSAccess.MAKE_REG | FSAccess.REMOVE_FILE | FSAccess.TRUNCATE
    | FSAccess.READ_DIR | FSAccess.MAKE_DIR | FSAccess.REMOVE_DIR | FSAccess.REFER
)  # fmt: skip

_HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 fadvise64 execve
    brk mprotect munmap mremap madvise mincore msync membarrier
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    sendto recvfrom getsockname getsockopt
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu getpriority
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack restart_syscall
    pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups capget
    getrlimit getrusage getrandom uname sysinfo wait4 waitid exit exit_group
""".split()
# The C library falls back on an older call, whose arguments a filter can read, only if told that these do not exist.
_ABSENT = "clone3", "openat2", "io_uring_setup", "sendfile", "copy_file_range"
_FCNTLS = 0, 1, 2, 3, 4, 5, 6, 7, 1030  # Duplicating, flags and locks. F_SETOWN would aim a signal.
_IOCTLS = 0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451  # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_PRCTLS = 15, 16  # A thread's name.


def _call(function: str, *arguments: int | bytes) -> int:
    result: int = _libc[function](*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def die_with_parent() -> None:
    _call("prctl", _SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def adopt_orphans() -> None:
    _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def limit_resources(megabytes: int) -> None:
    """RLIMIT_DATA counts writable memory alone, and so spares the address space that Node and Java only reserve."""
    for which, wanted in (
        (resource.RLIMIT_DATA, megabytes << 20),
        (resource.RLIMIT_STACK, 8 << 20),
        (resource.RLIMIT_FSIZE, MOST_SCRATCH_BYTES),
        (resource.RLIMIT_NOFILE, MOST_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(which)[1]
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(which, (most, most))


class Sandbox:
    """Made once, and entered by each forked process. Raises OSError, saying what this machine lacks."""

    def __init__(self) -> None:
        if os.uname().machine not in ("x86_64", "aarch64"):
            raise OSError(f"the filter is written for x86_64 and aarch64, not {os.uname().machine}")
        try:
            import pyseccomp
        except (OSError, RuntimeError):
            raise OSError("libseccomp is not installed") from None
        try:
            ctypes.set_errno(0)  # The library takes any errno for a failure.
            self._rights = FSAccess.all()
        except (OSError, ValueError):
            raise OSError("this kernel has no Landlock, which came with Linux 5.13, or it is switched off") from None
        self._seccomp, self._filter = pyseccomp, pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
        for name, conditions in _allowed_calls():
            self._add(pyseccomp.ALLOW, name, conditions)
        for name in _ABSENT:
            self._add(pyseccomp.ERRNO(errno.ENOSYS), name, [])

    def _add(self, action: int, name: str, conditions: list[tuple[int, int, int]]) -> None:
        seccomp = self._seccomp
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # Or else this processor lacks the call.
            tests = (seccomp.Arg(place, seccomp.MASKED_EQ, mask, value) for place, mask, value in conditions)
            self._filter.add_rule(action, name, *tests)

    def enter(self, readable: Iterable[str], scratch: str) -> None:
        """The process must have one thread."""
        ctypes.set_errno(0)
        files = landlock.Ruleset(self._rights)
        for path, rights in (*((path, _READ) for path in readable), (scratch, _WRITE), (os.devnull, _WRITE)):
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                files.allow(path, rules=rights & (self._rights if Path(path).is_dir() else FSAccess.all_file()))
        files.apply()
        _drop_capabilities()
        for name in ("kill", "tgkill"):
            self._add(self._seccomp.ALLOW, name, [(0, _INT, os.getpid())])
        self._filter.load()


def _drop_capabilities() -> None:
    """Root keeps only the right to read others' files, so that `sudo` finds its Python. Landlock still rules."""
    kept = _CAP_DAC_READ_SEARCH if os.geteuid() == 0 else 0
    header = struct.pack("=Ii", _CAPABILITY_VERSION, 0)
    try:
        _call("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))
    except PermissionError:
        _call("capset", header, bytes(24))


def _allowed_calls() -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """Each with conditions on its arguments, as (place, mask, value)."""
    yield from ((name, []) for name in _HARMLESS)
    yield "clone", [(0, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD)]
    yield "prlimit64", [(0, _INT, 0)]
    yield "socketpair", [(0, _INT, 1), (1, 0xF, 1)]  # A local stream, as asyncio makes, can reach nothing else.
    for name, place, choices in (("fcntl", 1, _FCNTLS), ("ioctl", 1, _IOCTLS), ("prctl", 0, _PRCTLS)):
        yield from ((name, [(place, _INT, choice)]) for choice in choices)
    # RLIMIT_DATA counts neither a stack nor shared memory.
    yield from (("mmap", [(3, flag | _MAP_GROWSDOWN, 0)]) for flag in (_MAP_SHARED, _MAP_ANONYMOUS))
    # Before Landlock 3, opening a file to read with O_TRUNC empties it.
    for name, place in (("open", 1), ("openat", 2)):
        yield name, [(place, os.O_TRUNC, 0)]
        yield from ((name, [(place, os.O_ACCMODE, mode)]) for mode in (os.O_WRONLY, os.O_RDWR))
