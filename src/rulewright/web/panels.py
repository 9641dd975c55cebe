"""The server's side of the balance panels: each has one request under way, and a newer one ends the older."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from rulewright.runner.players import Request
from rulewright.web.guard import RefusedError
from rulewright.web.processes import PREPARING, Session, Sessions

_KIND = "balancing:Balance"
_GRACE = 1.0
"""Seconds that a cancelled request gets to stop by itself."""


class Panel(Session):
    newest = 0
    """The page's number for its latest request."""
    preparing = False


class Panels:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._running = sessions, set[asyncio.Task[None]]()

    async def figures(self, name: str, number: int, request: Request) -> AsyncIterator[bytes]:
        """Lines of JSON."""
        panel = self._sessions.find(f"panel {name}", _KIND) or self._sessions.add(Panel(_KIND, (), key=f"panel {name}"))
        assert isinstance(panel, Panel)
        if number <= panel.newest:
            return
        panel.newest, lines = number, asyncio.Queue[bytes | None]()
        # The job is a task of its own, since a page that goes away must not interrupt compiling.
        job = asyncio.create_task(self._run(panel, number, request, lines))
        self._running.add(job)
        job.add_done_callback(self._running.discard)
        try:
            while (line := await lines.get()) is not None:
                yield line + b"\n"
        finally:
            if panel.newest == number and panel.worker and not job.done():
                panel.worker.send("rest")

    async def _run(self, panel: Panel, number: int, request: Request, lines: asyncio.Queue[bytes | None]) -> None:
        if panel.preparing:
            lines.put_nowait(PREPARING)
        if not await self._take_over(panel, number):
            lines.put_nowait(None)
            return
        try:
            if panel.newest == number:
                worker = await self._sessions.worker(panel)
                async with aclosing(worker.answers(self._sessions.patience, "figures", request)) as parts:
                    async for part in parts:
                        panel.preparing = part == PREPARING
                        if panel.newest == number and part != b"null":
                            lines.put_nowait(part)
        except RefusedError as refusal:
            if panel.newest == number:
                lines.put_nowait(json.dumps({"error": refusal.reason}).encode())
        finally:
            panel.preparing = False
            panel.lock.release()
            lines.put_nowait(None)

    async def _take_over(self, panel: Panel, number: int) -> bool:
        """Gets the panel's lock, unless a newer request comes first."""
        while panel.newest == number:
            busy = panel.worker if panel.lock.locked() else None
            if busy:
                busy.send("rest")
            with suppress(TimeoutError):
                async with asyncio.timeout(_GRACE):
                    await panel.lock.acquire()
                    return True
            if busy and not panel.preparing and panel.newest == number:
                busy.stop()
        return False
