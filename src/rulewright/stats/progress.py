"""How long work tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""


class Meter:
    """Call it with each amount that gets done."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self.progress, self.done, self.total = progress, 0, total

    def __call__(self, amount: int) -> None:
        self.done += amount
        if self.progress:
            self.progress(self.done, self.total)
