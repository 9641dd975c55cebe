"""Single key presses, on any system."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import AbstractContextManager, ExitStack

from prompt_toolkit.input import create_input
from prompt_toolkit.keys import Keys

from rulewright.screen import QuitError

_NAMES = {Keys.ControlM: "enter", Keys.ControlJ: "enter", Keys.ControlI: "tab", Keys.ControlH: "backspace"}
_ESCAPE_WAIT = 0.05


class Keyboard:
    def __init__(self, stack: ExitStack) -> None:
        self._input = create_input()
        self._pressed: deque[str] = deque()
        stack.enter_context(self._input.raw_mode())

    def wait(self, seconds: float) -> bool:
        """Until a key is there to be taken, or the time is up. Ctrl-C and the end of input quit."""
        if not self._pressed:
            asyncio.run(self._listen(seconds))
        if self._input.closed or {"c-c", "c-d"} & set(self._pressed):
            raise QuitError
        return bool(self._pressed)

    def interruptible(self) -> AbstractContextManager[None]:
        """Within it, Ctrl-C raises KeyboardInterrupt as usual."""
        return self._input.cooked_mode()

    def take(self) -> str:
        """A character, or a name such as `up`, `enter`, `tab` or `escape`."""
        return self._pressed.popleft()

    async def _listen(self, seconds: float) -> None:
        arrived = asyncio.Event()
        with self._input.attach(arrived.set):
            try:
                await asyncio.wait_for(arrived.wait(), seconds)
            except TimeoutError:
                return
        presses = self._input.read_keys()
        if not presses:
            await asyncio.sleep(_ESCAPE_WAIT)  # Escape is also how an arrow's code begins.
            presses = self._input.read_keys() + self._input.flush_keys()
        for press in presses:
            if press.key is Keys.BracketedPaste:
                self._pressed.extend(press.data)
            else:
                self._pressed.append(
                    _NAMES.get(press.key, press.key.value) if isinstance(press.key, Keys) else press.key
                )
