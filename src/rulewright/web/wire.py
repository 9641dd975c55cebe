"""What passes between the server and a worker: each message is its length and then a pickle."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HEADER = 4
PART, DONE = 102, 200
"""Any other status is a refusal, by its HTTP number."""
PREPARING = b'{"preparing":true}'
"""A piece of an answer which says that compiling or solving may come next."""

send_part: ContextVar[Callable[[bytes], None]] = ContextVar("send_part")


def packed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(HEADER) + data


@contextmanager
def preparing() -> Iterator[None]:
    """In a worker, keeps the server from taking a long wait for an endless rule."""
    send_part.get()(PREPARING)
    yield
    send_part.get()(b"null")
