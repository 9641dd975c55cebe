"""What runs on a worker. Each call depends on its arguments alone, so Dask may repeat it anywhere."""

from __future__ import annotations

import pickle
import threading
import time
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.lab.cluster import versions
from rulewright.lab.cluster.bundle import Bundle
from rulewright.lab.executor import Played, Stage
from rulewright.runner.workers import in_slices

_opening, _interpreting = threading.Lock(), threading.Lock()


def mismatch(worker: str, theirs: object, ours: str) -> InputError:
    return InputError(f"The worker {worker} has another version: {theirs}. This is {ours}. Install the same on both.")


@lru_cache(4)
def _opened(pickled: bytes) -> tuple[Bundle, Path, list[Stage]]:
    bundle: Bundle = pickle.loads(pickled)
    return bundle, bundle.root, []


def play(stamp: str, pickled: bytes, work: bytes) -> tuple[Played, float] | RulewrightError:
    """With the seconds that play took. An error meant for the user is returned, to keep it out of the worker's log."""
    if stamp != versions.STAMP:
        from distributed import get_worker

        return mismatch(get_worker().address, versions.STAMP, stamp)
    (bundle, root, stages), (case, pieces) = _opened(pickled), pickle.loads(work)
    try:
        with _opening:
            if not stages:
                stages.append(bundle.unpack(root))
            is_compiled = stages[0].prepare(case) == "compiled"
        with nullcontext() if is_compiled else _interpreting:
            began = time.perf_counter()
            # Dask's own threads have too little stack for the deepest events.
            (played,) = in_slices(lambda *_: stages[0].play_all(pieces), 0, 1, 1)
            return played, time.perf_counter() - began
    except RulewrightError as error:
        bare = type(error)(bundle.at_home(str(error), root), *error.args[1:])
        vars(bare).update(vars(error))
        return bare
