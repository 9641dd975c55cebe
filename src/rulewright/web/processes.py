"""The server's side of its worker processes. The server itself never runs a rule, so nothing can stall it."""

from __future__ import annotations

import asyncio
import pickle
import secrets
import sys
from collections import OrderedDict
from collections.abc import AsyncGenerator, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from rulewright.web.guard import RefusedError
from rulewright.web.wire import DONE, HEADER, PART, PREPARING, packed

MOST_PROCESSES = 12
MOST_SESSIONS = 1_000
MOST_KEPT_BYTES = 256 << 20
COMPILING_PATIENCE = 600.0
EVERY_GAME = "*"
_GONE = 503
_STARTING_SECONDS = 20
_QUIET_SECONDS = 2.0
"""A further spare worker is started only after this long, so as not to slow those that are wanted now."""


class OutdatedError(RefusedError):
    """The worker was stopped because a file of its game was saved."""

    def __init__(self) -> None:
        super().__init__(_GONE, "The rules have just changed.")


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process, self.alive, self.outdated = process, True, False
        self._numbers = count()
        self._waiting: dict[int, asyncio.Queue[tuple[int, bytes]]] = {}
        self.listening = asyncio.create_task(self._listen())

    @classmethod
    async def start(cls) -> Worker:
        pipe = asyncio.subprocess.PIPE
        command = sys.executable, "-P", "-m", "rulewright.web.worker"
        return cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe))

    async def _listen(self) -> None:
        replies = self.process.stdout
        assert replies is not None
        with suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await replies.readexactly(HEADER))
                number, status, body = pickle.loads(await replies.readexactly(length))
                if number in self._waiting:
                    self._waiting[number].put_nowait((status, body))
        self.stop()
        for answers in self._waiting.values():
            answers.put_nowait((_GONE, b""))
        await self.process.wait()

    def stop(self) -> None:
        if self.alive and self.process.stdin:
            self.alive = False
            self.process.stdin.close()
            with suppress(ProcessLookupError):
                self.process.kill()

    def send(self, method: str, *arguments: Any) -> int:
        number = next(self._numbers)
        if self.alive and self.process.stdin:
            self.process.stdin.write(packed((number, method, arguments)))
        return number

    async def answers(self, patience: float, method: str, *arguments: Any) -> AsyncGenerator[bytes, None]:
        """Each piece of the answer, as JSON. A worker that is silent for `patience` seconds is stopped."""
        if not self.alive:
            raise self._gone()
        number = self.send(method, *arguments)
        answers = self._waiting[number] = asyncio.Queue()
        try:
            status, body = PART, b""
            while status == PART:
                allowed = max(patience, COMPILING_PATIENCE) if body == PREPARING else patience
                async with asyncio.timeout(allowed):
                    status, body = await answers.get()
                if status == _GONE or self.outdated:
                    raise self._gone()
                if status not in (PART, DONE):
                    raise RefusedError(status, body.decode())
                yield body
        except TimeoutError:
            self.stop()
            raise RefusedError(504, f"A rule or a bot ran for {allowed:g} seconds, and was abandoned.") from None
        finally:
            del self._waiting[number]

    def _gone(self) -> RefusedError:
        return OutdatedError() if self.outdated else RefusedError(_GONE, "The process that ran the rules has stopped.")

    async def call(self, patience: float, method: str, *arguments: Any) -> bytes:
        return [body async for body in self.answers(patience, method, *arguments)][-1]


@dataclass(eq=False)
class Session:
    """An object in a worker, and all that is needed to make it again in another."""

    kind: str
    """Its class, as `module:name` within this package."""
    origin: tuple[Any, ...]
    game: str | None = None
    """It is made again when a file of this game is saved."""
    weight: int = 0
    key: str = field(default_factory=lambda: secrets.token_hex(12))
    worker: Worker | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Sessions:
    """Gives each session a process of its own. An idle one may lose it, and gets another when it is next used."""

    def __init__(self, patience: float) -> None:
        self.patience, self._closed = patience, False
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self._workers: list[Worker] = []
        self._spares: list[asyncio.Task[Worker]] = []
        self._spares_wanted = 0

    def keep_spares(self, wanted: int) -> None:
        """Workers that are started ahead of need."""
        if wanted > self._spares_wanted:
            self._spares_wanted = wanted
            self._start_spares()

    def _start_spares(self) -> None:
        while len(self._spares) < self._spares_wanted and not self._closed:
            self._spares.append(asyncio.create_task(Worker.start()))

    def _take_spare(self) -> asyncio.Task[Worker]:
        spare = self._spares.pop(0) if self._spares else asyncio.create_task(Worker.start())
        asyncio.get_running_loop().call_later(_QUIET_SECONDS * (self._spares_wanted > 1), self._start_spares)
        return spare

    def add(self, session: Session) -> Session:
        self._sessions[session.key] = session
        sessions = self._sessions.values()
        while len(sessions) > MOST_SESSIONS or sum(each.weight for each in sessions) > MOST_KEPT_BYTES:
            self.forget(next(iter(sessions)))
        return session

    def forget(self, session: Session) -> None:
        self._sessions.pop(session.key, None)
        if session.worker:
            session.worker.stop()

    def find(self, key: str, kind: str) -> Session | None:
        session = self._sessions.get(key)
        if session is None or session.kind != kind:
            return None
        self._sessions.move_to_end(key)
        return session

    def standing(self, key: str, kind: str, *origin: Any, game: str | None = None) -> Session:
        """A session that is made when it is first needed."""
        return self.find(key, kind) or self.add(Session(kind, origin, game, key=key))

    async def worker(self, session: Session) -> Worker:
        """The session's lock must be held."""
        if session.worker and session.worker.alive:
            return session.worker
        if self._closed:
            raise RefusedError(_GONE, "The server is stopping.")
        self._make_room()
        worker = session.worker = await self._take_spare()
        self._workers.append(worker)
        try:
            await worker.call(self.patience + _STARTING_SECONDS, "open", session.kind, *session.origin)
        except BaseException:
            worker.stop()
            raise
        return worker

    def outdate(self, games: Collection[str]) -> None:
        """Stops every worker that may hold these games' old rules."""
        for session in self._sessions.values():
            if session.worker and (session.game == EVERY_GAME or session.game in games):
                session.worker.outdated = True
                session.worker.stop()

    def _make_room(self) -> None:
        self._workers = [worker for worker in self._workers if not worker.listening.done()]
        running = [each for each in self._sessions.values() if each.worker and each.worker.alive]
        if len(running) >= MOST_PROCESSES:
            idle = next((each.worker for each in running if not each.lock.locked()), None)
            if idle is None:
                raise RefusedError(429, f"The server is at its limit of {MOST_PROCESSES} jobs. Try again in a moment.")
            idle.stop()

    async def call(self, session: Session, method: str, *arguments: Any, patience: float = 0) -> bytes:
        async with session.lock:
            while True:
                with suppress(OutdatedError):
                    return await (await self.worker(session)).call(max(patience, self.patience), method, *arguments)

    async def close(self) -> None:
        self._closed = True
        workers = [*await asyncio.gather(*self._spares), *self._workers]
        for worker in workers:
            worker.stop()
        await asyncio.gather(*(worker.listening for worker in workers))
