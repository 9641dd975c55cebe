"""A process that runs rules for the server, so that an endless rule or bot can be abandoned.

It holds one object, made by the first call, and answers calls to its methods in order: with JSON, or with bytes as
they are. A method that is a generator is answered piece by piece, and is dropped as soon as another call waits.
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
from functools import partial
from pkgutil import resolve_name
from typing import Any, BinaryIO

from rulewright.engine.errors import IllegalActionError, InputError, RulewrightError
from rulewright.engine.files import describe_failure
from rulewright.runner.workers import start_thread
from rulewright.web.wire import DONE, HEADER, PART, packed, send_part

_ENCODER = json.JSONEncoder(separators=(",", ":"), default=vars, check_circular=False)
_IMPORTED_AHEAD = "playing", "overviews", "balancing"
"""None of them imports a game, so a worker that is started before an edit still has the new rules."""


class _Dispatcher:
    def __init__(self, replies: BinaryIO) -> None:
        self.replies, self.held = replies, Any
        self.calls: queue.SimpleQueue[tuple[int, str, tuple[Any, ...]]] = queue.SimpleQueue()

    def work(self) -> None:
        while True:
            number, method, arguments = self.calls.get()
            send_part.set(partial(self._reply, number, PART))
            try:
                self._reply(number, DONE, self._call(number, method, arguments))
            except BaseException as error:
                status = 409 if isinstance(error, IllegalActionError) else 400 if isinstance(error, InputError) else 500
                names_its_place = isinstance(error, RulewrightError) and (status != 500 or ", line " in str(error))
                told = str(error) if names_its_place or hasattr(error, "seed") else describe_failure(error)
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
                    self._reply(number, PART, part)
        return None

    def _reply(self, number: int, status: int, answer: object) -> None:
        body = answer if isinstance(answer, bytes) else _ENCODER.encode(answer).encode()
        self.replies.write(packed((number, status, body)))
        self.replies.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What rules and bots print or read must not get into the conversation.
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    for name in _IMPORTED_AHEAD:
        resolve_name(f"rulewright.web.{name}")
    dispatcher = _Dispatcher(replies)
    start_thread(dispatcher.work)
    while header := calls.read(HEADER):
        dispatcher.calls.put(pickle.loads(calls.read(int.from_bytes(header))))
    os._exit(0)


if __name__ == "__main__":
    main()
