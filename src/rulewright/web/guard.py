"""Keeps other sites away from the server, and requests within their limits."""

from __future__ import annotations

import re

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(rb"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
_ANY_HOST = re.compile(rb".*")
_LINKED_TO = re.compile(r"/|/(watch|seat)/[^/]+")
"""The screens that a link elsewhere, in a report or a message, may lead to."""
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class RefusedError(Exception):
    """A request that changes nothing, with its HTTP status and a sentence for the page."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason


def _objection(scope: Scope, hosts: re.Pattern[bytes]) -> str | None:
    headers = dict(scope["headers"])
    host = headers.get(b"host", b"")
    if not hosts.fullmatch(host):
        return "This server answers only to 127.0.0.1 and localhost."
    follows_link = scope["method"] == "GET" and headers.get(b"sec-fetch-mode") == b"navigate"
    elsewhere = headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin")
    if headers.get(b"origin", b"http://" + host).lower() != b"http://" + host.lower() or (
        elsewhere and not (follows_link and _LINKED_TO.fullmatch(scope["path"]))
    ):
        return "This server answers only its own pages."
    # No other site can send this type without asking first, and nothing here ever says yes.
    if scope["method"] == "POST" and not headers.get(b"content-type", b"").startswith(b"application/json"):
        return "A request's body must be of the type application/json."
    return None


class Guard:
    def __init__(self, app: ASGIApp, *, any_host: bool = False) -> None:
        self.app, self.hosts = app, _ANY_HOST if any_host else _LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        objection = None if scope["type"] == "lifespan" else _objection(scope, self.hosts)
        await (JSONResponse({"error": objection}, 403) if objection else self.app)(scope, receive, send_guarded)


async def read_body(request: Request, most: int) -> bytes:
    refusal = RefusedError(413, f"That is larger than the limit of {most // 1024:,} KiB.")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise refusal
    return bytes(body)
