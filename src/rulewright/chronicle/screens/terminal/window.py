"""A full-screen window that prompt_toolkit runs: it draws the pages that it is given, and hands over the keys."""

from __future__ import annotations

import _thread
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

from prompt_toolkit import ANSI, Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from rulewright.screen import QuitError

_NAMES = {"c-m": "enter", "c-j": "enter", "c-i": "tab", "c-h": "backspace"}
_QUITTING = "c-c", "c-d"
"""The end of input counts as the second."""


class FullScreen:
    """The application has a thread of its own, since the game calls the screen and not the other way round."""

    def __init__(self) -> None:
        self._page, self._pressed = ANSI(""), SimpleQueue[str]()
        self._size: Any = None
        self._working = False
        keys = KeyBindings()
        keys.add(Keys.Any)(self._note_key)
        window = Window(FormattedTextControl(lambda: self._page), always_hide_cursor=True)
        self._app = Application[None](
            Layout(window), key_bindings=keys, full_screen=True, before_render=self._note_size
        )
        self._app.ttimeoutlen = 0.05  # Escape is also how an arrow's code begins.
        self._running = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()
        self._running.wait()

    def _run(self) -> None:
        try:
            with suppress(EOFError):
                self._app.run(pre_run=self._running.set, handle_sigint=False)
        finally:
            self._running.set()
            self._pressed.put("c-d")

    def close(self) -> None:
        self._in_its_thread(self._app.exit)
        self._thread.join()

    def show(self, page: str) -> None:
        """`page` is lines of text with ANSI styles."""
        self._page = ANSI(page)
        self._app.invalidate()

    def has_keys(self) -> bool:
        return not self._pressed.empty()

    def key(self, seconds: float | None = None) -> str:
        """A character, or a name such as `up` or `enter`; nothing if the time runs out or the window is resized."""
        try:
            key = self._pressed.get(timeout=seconds)
        except Empty:
            return ""
        if key in _QUITTING:
            raise QuitError
        return key

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Within it, Ctrl-C gives the work up. Whatever the work printed is wiped away afterwards."""
        try:
            with suppress(KeyboardInterrupt):
                self._working = True
                yield
        finally:
            self._working = False
            self._in_its_thread(self._app.renderer.clear)

    def _in_its_thread(self, work: Any) -> None:
        if (loop := self._app.loop) is not None:
            loop.call_soon_threadsafe(work)

    def _note_key(self, event: KeyPressEvent) -> None:
        key = event.key_sequence[0].key
        name = key.value if isinstance(key, Keys) else key
        if name == "c-c" and self._working:
            _thread.interrupt_main()
        else:
            for each in event.data if key is Keys.BracketedPaste else [_NAMES.get(name, name)]:
                self._pressed.put(each)

    def _note_size(self, app: Application[None]) -> None:
        before, self._size = self._size, app.output.get_size()
        if before not in (None, self._size):
            self._pressed.put("")
