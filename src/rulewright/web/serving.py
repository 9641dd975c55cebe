"""`serve`: the browser interface, on loopback, and with `share` a second port for guests."""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import psutil
import uvicorn
from starlette.types import ASGIApp

from rulewright.engine.errors import InputError, RulewrightError
from rulewright.web.app import guest_application, host_application
from rulewright.web.library import Library
from rulewright.web.site import Site

USUAL_PORT, USUAL_GUEST_PORT = 8462, 8463
MOST_GUEST_CONNECTIONS = 128
_LOOPBACK, _EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"


class _Uvicorn(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, **options: Any) -> None:
        quiet: dict[str, Any] = {"log_config": None, "log_level": "warning", "access_log": False}
        plain: dict[str, Any] = {"proxy_headers": False, "server_header": False, "ws": "none", "loop": "asyncio"}
        super().__init__(uvicorn.Config(app, **quiet, **plain, **options))
        self.listener, self.settled = listener, threading.Event()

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
    """A running server. Use it in a `with` block, or `close` it. Any guests are served at `guest_url`."""

    def __init__(self, servers: list[_Uvicorn], guest_url: str | None) -> None:
        self.port: int = servers[0].listener.getsockname()[1]
        self.url, self.guest_url = f"http://{_LOOPBACK}:{self.port}", guest_url
        self._servers, self._closed = servers, threading.Event()
        threading.Thread(target=self._run, daemon=True).start()
        if not all(server.settled.wait() and server.started for server in servers):
            raise RulewrightError("The server could not start.")

    def _run(self) -> None:
        async def serve_all() -> None:
            await asyncio.gather(*(server.serve([server.listener]) for server in self._servers))

        try:
            # Not the loop that is set for the process: a notebook's, on Windows, cannot start workers.
            with asyncio.Runner(loop_factory=self._servers[0].config.get_loop_factory()) as runner:
                runner.run(serve_all())
        finally:
            for server in self._servers:
                server.listener.close()
                server.settled.set()
            self._closed.set()

    def wait(self) -> None:
        """Blocks until the server is closed, or until Ctrl-C."""
        while not self._closed.wait(0.5):  # On Windows a wait without end would not hear Ctrl-C.
            pass

    def close(self) -> None:
        for server in self._servers:
            server.should_exit = True
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _listen(address: str, port: int | None, usual: int, option: str) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"{option} must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((address, usual if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(address, 0, usual, option)
        place = f"Port {port}" if port else f"The address {address}"
        raise InputError(f"{place} cannot be used: {str(error.strerror).partition(' (')[0]}.") from None
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _reachable_address(listener: socket.socket) -> str:
    """Where it listens on every address, the first of this machine's on a network."""
    address, port = listener.getsockname()
    if address == _EVERY_ADDRESS:
        up = {name for name, status in psutil.net_if_stats().items() if status.isup}
        own = [each for name, all_ in psutil.net_if_addrs().items() if name in up for each in all_]
        usable = (each.address for each in own if each.family == socket.AF_INET)
        address = next((each for each in usable if not each.startswith(("127.", "169.254."))), _LOOPBACK)
    return f"http://{address}:{port}"


def serve(
    files: Iterable[str | Path] = (),
    *,
    port: int | None = None,
    db: str | Path | None = None,
    trust: bool = False,
    patience: float = 60,
    share: bool = False,
    share_address: str | None = None,
    share_port: int | None = None,
) -> Server:
    """Starts the server on a thread of its own, and returns once it answers.

    `files` are the games, rules, bots, setups and replays that it may load. With no `port`, the usual one is taken
    if it is free, and with 0 any free one. A rule or bot that runs for `patience` seconds is abandoned.
    With `db`, folders and bots among the files are that tournament's entrants, and run confined unless `trust`.
    With `share`, guests are served their seats on a second port: at `share_address`, or at all of this machine's.
    """
    if not 0 < patience <= 86_400:
        raise InputError(f"--patience must be above 0 and at most 86400 seconds, not {patience:g}.")
    if not share and (share_address, share_port) != (None, None):
        raise InputError("--share-address and --share-port go with --share.")
    library = Library([files] if isinstance(files, str | Path) else files, db, trust)
    with ExitStack() as unless_started:
        own = unless_started.enter_context(_listen(_LOOPBACK, port, USUAL_PORT, "--port"))
        guests = (
            _listen(share_address or _EVERY_ADDRESS, share_port, USUAL_GUEST_PORT, "--share-port") if share else None
        )
        site = Site(library, patience, _reachable_address(unless_started.enter_context(guests)) if guests else None)
        servers = [_Uvicorn(host_application(site), own)]
        if guests:
            servers.append(_Uvicorn(guest_application(site), guests, limit_concurrency=MOST_GUEST_CONNECTIONS))
        unless_started.pop_all()
    return Server(servers, site.shared_at)
