"""Hands slices of games to a Dask cluster, which plays again those of a worker that dies."""

from __future__ import annotations

import hashlib
import logging
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.lab.cluster import versions, worker
from rulewright.lab.cluster.bundle import Bundle
from rulewright.lab.executor import Case, Played, Stage, Task
from rulewright.runner.workers import MOST_JOBS, in_slices

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 60.0
"""How long a cluster may be without any worker."""
_SLICE_SECONDS, _SHORTEST_SLICE_SECONDS = 1.0, 0.03


class ClusterError(RulewrightError):
    """The cluster could not finish the work."""


@contextmanager
def connected(scheduler: Any, stage: Stage, case: Case) -> Iterator[Cluster]:
    """`scheduler` is an address, or a Dask cluster or client, which is left open."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    bundle = Bundle.of(stage)
    with ExitStack() as stack:
        client = scheduler if isinstance(scheduler, Client) else stack.enter_context(_client_of(scheduler))
        cluster = Cluster(client, bundle)
        stack.callback(cluster.close)
        cluster.warm_up(case)
        yield cluster


@contextmanager
def _client_of(scheduler: Any) -> Iterator[Any]:
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port
    from distributed.utils import silence_logging_cmgr

    address = scheduler.strip() if isinstance(scheduler, str) else scheduler.scheduler_address
    try:
        if isinstance(scheduler, str) and not 0 < get_address_host_port(address)[1] < 2**16:
            raise ValueError("there is no such port")
    except ValueError as error:
        raise InputError(f"--scheduler takes an address such as tcp://HOST:8786, not {address!r}: {error}.") from None
    # Dask would log a traceback for each failure that is reported here in one line.
    with silence_logging_cmgr(logging.CRITICAL):
        try:
            place = address if isinstance(scheduler, str) else scheduler
            client = Client(place, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, TypeError, RuntimeError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        with closing(client):
            yield client


@contextmanager
def _while_connected() -> Iterator[None]:
    from distributed.client import ClosedClientError

    try:
        yield
    except (OSError, CancelledError, ClosedClientError):
        raise ClusterError("The connection to the scheduler was lost, or the work was cancelled there.") from None


class Cluster:
    def __init__(self, client: Any, bundle: Bundle) -> None:
        self._client, self._pending, self._pace = client, set[Any](), 0.0
        self._closed, self._trouble = threading.Event(), list[ClusterError]()
        self._await_workers()
        self._check_versions()
        # As a task, unlike scattered data, the bundle is made again when the worker that held it dies.
        pickled = pickle.dumps(bundle)
        self._bundle = client.submit(bytes, pickled, key=f"rulewright-sources-{hashlib.sha256(pickled).hexdigest()}")
        threading.Thread(target=self._watch, daemon=True).start()

    def _threads(self) -> dict[str, int]:
        with _while_connected():
            if self._client.status != "running":
                raise ConnectionError
            return dict(self._client.nthreads())

    def _await_workers(self) -> None:
        began = time.monotonic()
        while not (self._threads() or self._closed.wait(0.2)):
            if time.monotonic() - began > PATIENCE_SECONDS:
                raise ClusterError(f"The cluster has had no workers for {PATIENCE_SECONDS:g} seconds.")

    def _watch(self) -> None:
        """Ends the waits from outside. They can have no timeout: in Dask, one thread's would break another's wait."""
        try:
            while not self._closed.wait(1):
                self._await_workers()
        except ClusterError as error:
            self._trouble.append(error)
            self._cancel()

    def _cancel(self) -> None:
        with suppress(ClusterError), _while_connected():
            if self._pending and self._client.status == "running":
                self._client.cancel(list(self._pending))

    @_while_connected()
    def _check_versions(self) -> None:
        """Asks through the standard library, so that a machine without rulewright can answer too."""
        name, ours = f"{versions.__name__}:STAMP", versions.STAMP
        for address, theirs in sorted(self._client.run(resolve_name, name, on_error="return").items()):
            if theirs != ours and not isinstance(theirs, OSError):
                raise worker.mismatch(address, theirs, ours)
        try:
            self._client.run_on_scheduler(resolve_name, f"{worker.__name__}:play")
        except (ImportError, AttributeError):
            raise InputError(f"The scheduler needs this version too: {ours}.") from None

    @_while_connected()
    def warm_up(self, case: Case) -> None:
        """Each worker unpacks and compiles."""
        for future in [self._submit(case, [], workers=[each], allow_other_workers=True) for each in self._threads()]:
            self._result(future)

    def _submit(self, case: Case, pieces: list[tuple[int, Task]], **place: Any) -> Any:
        # Pickled here, so that a worker of another version refuses it before trying to read it.
        work = pickle.dumps((case, pieces))
        future = self._client.submit(worker.play, versions.STAMP, self._bundle, work, pure=False, **place)
        self._pending.add(future)
        return future

    def _result(self, future: Any) -> Played:
        from distributed import KilledWorker

        try:
            if self._trouble:
                raise CancelledError
            answer = future.result()
        except CancelledError:
            if self._trouble:
                raise self._trouble[0] from None
            raise
        except KilledWorker:
            raise ClusterError("The same games killed several workers in a row. Are they short of memory?") from None
        except ImportError as error:
            raise worker.mismatch("that joined last", error, versions.STAMP) from None
        self._pending.discard(future)
        if isinstance(answer, RulewrightError):
            raise answer
        played: Played = answer[0]
        if played:
            self._pace = sum(piece.end - piece.first for _, piece, _ in played) / (answer[1] + 1e-4)
        return played

    def slices(self, cut: Callable[[int, int], list[tuple[int, Task]]], games: int) -> Iterator[Played]:
        @_while_connected()
        def play(first: int, end: int) -> Played:
            pieces = cut(first, end)
            return self._result(self._submit(pieces[0][1].case, pieces))

        # Two slices for each thread, so that a worker has its next while the last one's result travels.
        smallest = max(1, int(self._pace * _SHORTEST_SLICE_SECONDS))
        at_once = max(1, min(MOST_JOBS, 2 * sum(self._threads().values()), -(-games // smallest)))
        return in_slices(play, 0, games, at_once, seconds=_SLICE_SECONDS, smallest=smallest)

    def close(self) -> None:
        self._closed.set()
        self._cancel()
        self._bundle.release()
