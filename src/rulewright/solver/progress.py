"""Lets a caller watch solving, also when it is the player `best` or a hint that asks for it."""

from collections.abc import Callable
from contextvars import ContextVar

Progress = Callable[[str, int, int | None], None]
"""Told the stage, "Exploring" or "Solving", how many states are done, and of how many if that is known."""

on_solve: ContextVar[Progress | None] = ContextVar("on_solve", default=None)
