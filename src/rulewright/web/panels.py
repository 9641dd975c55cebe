"""The server's side of panels whose figures come bit by bit: each has one request under way, which a newer ends."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any

from starlette.responses import Response, StreamingResponse

from rulewright.web.forms import Streamed
from rulewright.web.guard import RefusedError
from rulewright.web.processes import OutdatedError, Session, Sessions
from rulewright.web.wire import PREPARING

_GRACE = 1.0
"""Seconds that a cancelled request gets to stop by itself."""


class Panel(Session):
    newest = 0
    """The page's number for its latest request."""
    preparing = False


class Panels:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._running = sessions, set[asyncio.Task[None]]()

    def stream(self, form: Streamed, game: str, kind: str, *call: Any) -> Response:
        """Lines of JSON, from a method of the class `kind` and its arguments."""
        key = f"panel {game} {kind} {form.panel}"
        panel = self._sessions.find(key, kind) or self._sessions.add(Panel(kind, (), game, key=key))
        assert isinstance(panel, Panel)
        return StreamingResponse(self._lines(panel, form.number, call), media_type="application/x-ndjson")

    async def _lines(self, panel: Panel, number: int, call: tuple[Any, ...]) -> AsyncIterator[bytes]:
        if number <= panel.newest:
            return
        panel.newest, lines = number, asyncio.Queue[bytes | None]()
        # The job is a task of its own, since a page that goes away must not interrupt compiling.
        job = asyncio.create_task(self._run(panel, number, call, lines))
        self._running.add(job)
        job.add_done_callback(self._running.discard)
        try:
            while (line := await lines.get()) is not None:
                yield line + b"\n"
        finally:
            if panel.newest == number and panel.worker and not job.done():
                panel.worker.send("rest")

    async def _run(self, panel: Panel, number: int, call: tuple[Any, ...], lines: asyncio.Queue[bytes | None]) -> None:
        if panel.preparing:
            lines.put_nowait(PREPARING)
        if not await self._take_over(panel, number):
            lines.put_nowait(None)
            return
        try:
            if panel.newest == number:
                worker = await self._sessions.worker(panel)
                async with aclosing(worker.answers(self._sessions.patience, *call)) as parts:
                    async for part in parts:
                        panel.preparing = part == PREPARING
                        if panel.newest == number and part != b"null":
                            lines.put_nowait(part)
        except OutdatedError:
            lines.put_nowait(b'{"outdated":true}')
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
