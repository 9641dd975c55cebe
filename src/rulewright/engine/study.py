"""What a game may declare for the tools that study it."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from rulewright.engine.state import Kind

F = TypeVar("F", bound=Callable[..., Any])


class Feature(NamedTuple):
    """An ability, piece or card that a setup uses. The rules written inside its class count as part of it."""

    kind: type[Kind]
    seat: int | None = None
    holder: str = ""
    """Who has it, in words."""
    chosen: bool = False
    """Players choose when to use it, and the game tells `count_choice` and `count_failure`."""
    without: dict[str, Any] | None = None
    """The setup table in which this holder lacks it. `lint` and `report` play that, to see what it is worth."""


class Availability(StrEnum):
    """Whether a feature can be chosen, from nearest to being used to furthest."""

    READY = "ready"
    NO_TARGET = "no target"
    UNAFFORDABLE = "unaffordable"
    COOLING = "cooling"
    NOT_ALLOWED = "not allowed"
    NOT_ITS_TURN = "not its turn"
    OWNER_DEAD = "owner dead"


class Readiness(NamedTuple):
    """How one holder stands with a feature, at a decision."""

    holder: str
    state: Availability
    detail: str = ""


def measure(function: F) -> F:
    """Marks a number to be taken from each finished game: `f(game)`, or `f(game, seat)` for one from each seat.

    It may be a method of the game, or a function in an included file.
    """
    function.is_measure = True  # type: ignore[attr-defined]
    return function
