"""Sets Python's recursion limit: high enough for deep chains of events, and otherwise low enough to be safe.

Recursion through C, as under `functools.cache`, uses the real stack. Under a limit that always had room for the
deepest events, that would crash the process and not raise RecursionError.
"""

import sys
import threading

MOST_FRAMES = 11_000
"""A little more than the calls that compiled code may nest."""
_FRAMES_FOR_AN_EVENT = 20
_lent: dict[threading.Thread, int] = {}
"""The frames added for each thread's events."""
_lock = threading.Lock()


def allow_usual_depth() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MOST_FRAMES))


def allow_events(depth: int) -> None:
    """Makes room for so many nested events in this thread. With 0 it takes the room back.

    The limit is the whole process's, so the room of threads that have ended is taken back too.
    """
    if depth or _lent:
        with _lock:
            usual = sys.getrecursionlimit() - max(_lent.values(), default=0)
            _lent[threading.current_thread()] = depth * _FRAMES_FOR_AN_EVENT
            for thread in [each for each, frames in _lent.items() if not (frames and each.is_alive())]:
                del _lent[thread]
            sys.setrecursionlimit(max(usual, MOST_FRAMES) + max(_lent.values(), default=0))
