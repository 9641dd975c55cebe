"""Notes that a tool takes on each finished game, in compiled code or interpreted alike."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from rulewright.engine.game import Game
from rulewright.engine.variant import PLAIN, Variant
from rulewright.engine.world import Mode


class Sheet(NamedTuple):
    """The notes on the games from `first` on."""

    first: int
    notes: Any


def _write_nothing(game: Game[Any], plan: Any, notes: Any, index: int, row: int) -> None:
    pass


class Collector:
    """This one notes nothing. Give a subclass to a Simulator, and each Tally carries a Sheet."""

    mode: ClassVar[Mode] = PLAIN
    measured: ClassVar[bool] = False
    """The Tally sums the game's measures too."""
    write: Callable[..., None] = staticmethod(_write_nothing)
    """`write(game, plan, notes, index, row)`, in the Python that compiles. `row` counts from the sheet's first game."""

    def __init__(self, variant: Variant) -> None:
        self.plan: Any = None
        """Constants for `write`. They are compiled in, so they must not depend on parameters."""

    def blank(self, games: int) -> Any:
        """Zeroed floats, enough for so many games."""
        return array("d")


class Measuring(Collector):
    measured = True
