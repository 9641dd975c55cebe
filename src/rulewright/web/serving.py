"""`serve`: the browser interface, on loopback."""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import uvicorn

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.web.app import application
from rulewright.web.library import Library

USUAL_PORT = 8462
_LOOPBACK = "127.0.0.1"


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.settled = threading.Event()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.settled.set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Workers go first, so that no request is left waiting for one."""
        await self.lifespan.shutdown()
        self.force_exit = True
        if self.server_state.tasks:
            await asyncio.wait(self.server_state.tasks, timeout=1)
        await super().shutdown(sockets)


class Server:
    """A running server. Use it in a `with` block, or `close` it."""

    def __init__(self, server: _Uvicorn, listener: socket.socket) -> None:
        self.port: int = listener.getsockname()[1]
        self.url = f"http://{_LOOPBACK}:{self.port}"
        self._server, self._closed = server, threading.Event()
        threading.Thread(target=self._run, args=(listener,), daemon=True).start()
        server.settled.wait()
        if not server.started:
            raise RulewrightError("The server could not start.")

    def _run(self, listener: socket.socket) -> None:
        try:
            with listener:
                asyncio.run(self._server.serve([listener]))
        finally:
            self._server.settled.set()
            self._closed.set()

    def wait(self) -> None:
        """Blocks until the server is closed, or until Ctrl-C."""
        while not self._closed.wait(0.5):  # On Windows a wait without end would not hear Ctrl-C.
            pass

    def close(self) -> None:
        self._server.should_exit = True
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"Port {port} cannot be used: {str(error.strerror).partition(' (')[0]}.") from None
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    files: Iterable[str | Path] = (),
    *,
    port: int | None = None,
    db: str | Path | None = None,
    trust: bool = False,
    patience: float = 60,
) -> Server:
    """Starts the server on a thread of its own, and returns once it answers.

    `files` are the games, rules, bots, setups and replays that it may load. With no `port`, the usual one is taken
    if it is free, and with 0 any free one. A rule or bot that runs for `patience` seconds is abandoned.
    With `db`, folders and bots among the files are that tournament's entrants, and run confined unless `trust`.
    """
    if not 0 < patience <= 86_400:
        raise InputError(f"--patience must be above 0 and at most 86400 seconds, not {patience:g}.")
    library = Library([files] if isinstance(files, str | Path) else files, db, trust)
    app = application(library, patience)
    config = uvicorn.Config(
        app, log_config=None, log_level="warning", access_log=False, proxy_headers=False, server_header=False, ws="none"
    )
    return Server(_Uvicorn(config), _listen(port))
