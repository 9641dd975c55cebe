"""A design fault, and where to look for it."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ERRORS = "rule-loop", "rule-fails"
"""The codes that mean that the game cannot be played through."""


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    """All of the rest, in words."""
    summary: str
    file: str | None
    line: int | None
    command: str | None
    """What shows a game with the fault."""


def finding(code: str, summary: str, place: Place | None = None, command: str | None = None) -> Finding:
    file, line = (_from_here(place.file), place.line) if place else (None, None)
    message = f"{file}:{line}: " * bool(place) + summary + f" To see it: {command}" * bool(command)
    return Finding(code, message, summary, file, line, command)


def place_of(thing: Any) -> Place | None:
    """None for no class, or one whose source is gone."""
    try:
        return Place(inspect.getfile(thing), inspect.getsourcelines(thing)[1])
    except (OSError, TypeError):
        return None


def _from_here(file: str) -> str:
    return str(Path(file).relative_to(Path.cwd())) if Path(file).is_relative_to(Path.cwd()) else file
