"""Lets a caller watch solving, also when it is the player `best` or a hint that asks for it."""

import time
from collections.abc import Callable
from contextvars import ContextVar

EXPLORING, SOLVING, IMPROVING, WRITING = "Exploring", "Solving", "Improving the strategy", "Writing the strategy"

Progress = Callable[[str, int, int], None]
"""Told the stage, how much is done, and of how much at most.

While EXPLORING those are the states found and about how many would fit in memory; while SOLVING the states of one
pass; while IMPROVING the rounds; and while WRITING the situations.
"""

on_solve: ContextVar[Progress | None] = ContextVar("on_solve", default=None)

_NOTICEABLE_SECONDS = 0.5


class Estimate:
    """Puts progress into words, with the time left at the present rate."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._stage, self._since, self._from, self._done = "", 0.0, 0, 0

    def words(self, stage: str, done: int, most: int) -> str:
        """Nothing while it has been quick."""
        now = time.monotonic()
        self._began = self._began or now
        if stage != self._stage or 2 * done < self._done:
            self._stage, self._since, self._from = stage, now, done
        self._done = done
        if now - self._began < _NOTICEABLE_SECONDS:
            return ""
        if stage == SOLVING:
            return f"{stage}: {done:,} of {most:,} states, in one of about ten passes"
        count = f"{done:,} states of about {most:,} that fit" if stage == EXPLORING else f"{done:,} of at most {most:,}"
        if done <= self._from or now - self._since < _NOTICEABLE_SECONDS:
            return f"{stage}: {count}"
        left = (most - done) * (now - self._since) / (done - self._from)
        return (
            f"{stage}: {count}; at this rate at most {f'{left / 60:,.0f} min' if left > 90 else f'{left:.0f} s'} more"
        )
