"""`best`: the player that follows a solved strategy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rulewright.engine.bots import Bot
from rulewright.engine.constants import Param
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant


class Best(Bot[Game[Any], Any]):
    """Plays as well as can be, from a solution of the game against the other seats' bots."""

    trusted = _optimal = True

    open_hands = Param(0, most=1, doc="1 lets it see what its seat cannot, as --open-hands does.")
    memory = Param(0, doc="The gigabytes that solving may take; 0 is half of all, up to 8.")

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        from rulewright.players.follower import follower  # Listing the players need not load the solver.

        return follower(cls, variant, seat, players, variant.values.get(cls.memory.name) or None)

    def choose(self, view: Game[Any]) -> Any:
        raise NotImplementedError("`best` must first be seated at a game.")


def is_best(bot: type[Bot[Any, Any]] | None) -> bool:
    return bot is not None and bot._optimal
