"""A process that runs rules for the server, so that an endless rule or bot can be abandoned.

It holds one object, made by the first call, and answers calls to its methods in order.
A method that is a generator is answered piece by piece, and is dropped as soon as another call waits.
It may yield an empty piece, which is not sent, only to let that happen.
"""

from __future__ import annotations

import json
import os
import pickle
import queue
import signal
import sys
from collections.abc import Generator
from contextlib import closing
from pkgutil import resolve_name
from typing import Any, BinaryIO

from rulewright.engine.errors import IllegalActionError, InputError
from rulewright.engine.files import describe_failure
from rulewright.runner.workers import start_thread

HEADER = 4
PART, DONE = 102, 200
"""Any other status is a refusal, by its HTTP number."""


def packed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(HEADER) + data


def _json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), default=vars, check_circular=False).encode()


class _Clerk:
    def __init__(self, replies: BinaryIO) -> None:
        self.replies, self.held = replies, Any
        self.calls: queue.SimpleQueue[tuple[int, str, tuple[Any, ...]]] = queue.SimpleQueue()

    def work(self) -> None:
        while True:
            number, method, arguments = self.calls.get()
            try:
                self._reply(number, DONE, _json(self._call(number, method, arguments)))
            except BaseException as error:
                status = 409 if isinstance(error, IllegalActionError) else 400 if isinstance(error, InputError) else 500
                told = describe_failure(error) if status == 500 and not hasattr(error, "seed") else str(error)
                self._reply(number, status, told.encode(errors="replace"))

    def _call(self, number: int, method: str, arguments: tuple[Any, ...]) -> object:
        if method == "open":
            self.held = resolve_name(f"rulewright.web.{arguments[0]}")(*arguments[1:])
            return None
        result = getattr(self.held, method)(*arguments)
        if not isinstance(result, Generator):
            return result
        with closing(result):
            while self.calls.empty() and (part := next(result, None)) is not None:
                if part:
                    self._reply(number, PART, _json(part))
        return None

    def _reply(self, number: int, status: int, body: bytes) -> None:
        """The actions played since the last reply go with it, so that the game can outlive this process."""
        played = self.held.unreported() if hasattr(self.held, "unreported") else ()
        self.replies.write(packed((number, status, body, played)))
        self.replies.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What rules and bots print or read must not get into the conversation.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    resolve_name("rulewright.web.playing")
    clerk = _Clerk(replies)
    start_thread(clerk.work)
    while header := calls.read(HEADER):
        clerk.calls.put(pickle.loads(calls.read(int.from_bytes(header))))
    os._exit(0)


if __name__ == "__main__":
    main()
