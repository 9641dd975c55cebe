"""Lets a caller watch compiling."""

from collections.abc import Callable
from contextvars import ContextVar

on_compile: ContextVar[Callable[[int, int], None] | None] = ContextVar("on_compile", default=None)
"""Told how much is done, and of how much, whenever there is something to compile."""
