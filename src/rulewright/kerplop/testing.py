"""A kit for testing pieces: lay out a level, script the dice, move, assert.

trial = Trial("A_______", start=5)
trial.move(-2)
assert trial.results == ["hit"]
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from rulewright import Variant
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.files import load_file
from rulewright.engine.recording import Recorder
from rulewright.kerplop.events import RESULTS
from rulewright.kerplop.game import KerPlop, Move
from rulewright.kerplop.row import Drawable
from rulewright.kerplop.scene import describe

__all__ = ["Trial", "load_file"]

D = TypeVar("D", bound=Drawable)
Rolls = Iterable[int] | None
"""The faces that the dice will show, in order. All must be used. With None, the dice fall by the trial's seed."""


class Trial:
    """One level at its first turn. `include` has your piece classes, or their file."""

    def __init__(
        self,
        layout: str,
        start: int,
        *,
        include: Iterable[Any] = (),
        set: Mapping[str, int] | None = None,
        rolls: Rolls = None,
        seed: int = 0,
    ) -> None:
        self.variant = Variant(
            KerPlop, setup={"levels": [{"layout": layout, "start": start}]}, set=set, include=include
        )
        self.game: KerPlop = self.variant.empty()
        self.player, self.events = self.game.player, Recorder(self.variant, self.game).events
        self._play(lambda: control.reset(self.game, stream(seed, 0, 0)), rolls)

    def _play(self, work: Any, rolls: Rolls) -> None:
        self._turn_began = len(self.events)
        self.game._world.script = script = None if rolls is None else deque(rolls)
        work()
        assert not script, f"These scripted rolls were never made: {list(script)}."

    def move(self, squares: int, rolls: Rolls = None) -> Trial:
        """Plays a turn in which the player moves 1 or 2 squares right, or for -1 or -2, left."""
        self.game.submit(0, Move(squares))
        self._play(self.game.step, rolls)
        return self

    def land(self, square: int, rolls: Rolls = None) -> Trial:
        """Plays a turn in which the player's move ends on any square, even the same one."""
        assert self.game.on_board(square), f"Square {square} is off the board."
        self.player.square = square - 1 if square else 1
        return self.move(square - self.player.square, rolls)

    def piece(self, kind: type[D], number: int = 0) -> D:
        """The first of a class, or a later one, in the order in which they were laid out."""
        return [each for each in self.game.pieces() if isinstance(each, kind)][number]

    @property
    def row(self) -> str:
        """The level as a layout now."""
        return describe(self.variant, self.game, ()).row

    @property
    def results(self) -> list[str]:
        """What the pieces gave the player in the latest turn: `hit`, `get point`, `kill` or `advance`."""
        names = [each.name for each in RESULTS]
        return [each.type for each in self.events[self._turn_began :] if each.type in names and not each.cancelled]

    @property
    def outcome(self) -> str | None:
        return self.game.outcome_names().get(self.game.outcome)
