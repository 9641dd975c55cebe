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
import stat
import struct
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeAlias

from landlock import FSAccess, plumbing

from rulewright.arena.limits import MOST_OPEN_FILES, MOST_SCRATCH_BYTES

Rule: TypeAlias = plumbing.PathBeneathAttr
LAST_DESCRIPTOR = 1 << 20
_libc = ctypes.CDLL(None, use_errno=True)
_SET_PDEATHSIG, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 22, 36, 38
_MODE_FILTER, _PATH_BENEATH = 2, 1
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 1, 1 << 2
_OWN_PID = 0x7EADBEE5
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
    """RLIMIT_DATA counts writable memory alone, and so spares most of the address space that a runtime reserves."""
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


class _Program(ctypes.Structure):
    _fields_ = ("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)


class Sandbox:
    """Made once, and entered by each forked process. Raises OSError, saying what this machine lacks."""

    def __init__(self, libraries: Iterable[str]) -> None:
        if os.uname().machine not in ("x86_64", "aarch64"):
            raise OSError(f"the filter is written for x86_64 and aarch64, not {os.uname().machine}")
        self._filter = _compiled_filter()
        try:
            ctypes.set_errno(0)  # The library takes any errno for a failure.
            self._rights, self._file_rights = FSAccess.all(), FSAccess.all_file()
        except (OSError, ValueError):
            raise OSError("this kernel has no Landlock, which came with Linux 5.13, or it is switched off") from None
        self._calls = plumbing.get_create_ruleset(), plumbing.get_add_rule(), plumbing.get_restrict_self()
        self._common = self.rules(libraries, [os.devnull])

    def rules(self, readable: Iterable[str], writable: Iterable[str] = ()) -> list[Rule]:
        """Each holds its path open. On /proc, and on WSL's drives, a rule lapses once that is closed."""
        found = []
        for path, rights in (*((path, _READ) for path in readable), *((path, _WRITE) for path in writable)):
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                held = os.open(path, os.O_PATH)
                known = self._rights if stat.S_ISDIR(os.fstat(held).st_mode) else self._file_rights
                found.append(Rule(int(rights) & int(known), held))
        return found

    def enter(self, rules: list[Rule]) -> None:
        """The process must have one thread. It keeps no open file but its standard three, and /proc/self."""
        create, add, restrict = self._calls
        own = Rule(int(_READ), os.open("/proc/self", os.O_PATH))
        ctypes.set_errno(0)
        handled = plumbing.RulesetAttr(self._rights)
        files = create(ctypes.byref(handled), ctypes.sizeof(handled), 0)
        for rule in (*self._common, *rules, own):
            add(files, _PATH_BENEATH, ctypes.byref(rule), 0)
        _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        restrict(files, 0)
        os.dup2(own.parent_fd, 3)
        os.closerange(4, LAST_DESCRIPTOR)
        _drop_capabilities()
        instructions = self._filter.replace(struct.pack("=I", _OWN_PID), struct.pack("=I", os.getpid()))
        program = _Program(len(instructions) // 8, instructions)
        _call("prctl", _SET_SECCOMP, _MODE_FILTER, ctypes.addressof(program), 0, 0)


def _compiled_filter() -> bytes:
    """libseccomp takes longer to compile it than the rest of a start does, so a stand-in holds the pid's place."""
    try:
        import pyseccomp as seccomp
    except (OSError, RuntimeError):
        raise OSError("libseccomp is not installed") from None
    made = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    calls = [(seccomp.ALLOW, name, conditions) for name, conditions in _allowed_calls()]
    for action, name, conditions in (*calls, *((seccomp.ERRNO(errno.ENOSYS), name, []) for name in _ABSENT)):
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # Or else this processor lacks the call.
            made.add_rule(action, name, *(seccomp.Arg(place, seccomp.MASKED_EQ, *test) for place, *test in conditions))
    with tempfile.TemporaryFile() as file:
        made.export_bpf(file)
        file.seek(0)
        return file.read()


def _drop_capabilities() -> None:
    """Root keeps only a right to read others' files: its Python under `sudo`, or an entry in a private folder.

    Docker grants only the wider of the two that serve. Landlock rules all the same.
    """
    header = struct.pack("=Ii", _CAPABILITY_VERSION, 0)
    for kept in (_CAP_DAC_READ_SEARCH, _CAP_DAC_OVERRIDE) if os.geteuid() == 0 else ():
        with suppress(PermissionError):
            _call("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))
            return
    _call("capset", header, bytes(24))


def _allowed_calls() -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """Each with conditions on its arguments, as (place, mask, value)."""
    yield from ((name, []) for name in _HARMLESS)
    yield "clone", [(0, _CLONE_THREAD | _CLONE_NAMESPACES, _CLONE_THREAD)]
    yield from ((name, [(0, _INT, _OWN_PID)]) for name in ("kill", "tgkill"))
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
