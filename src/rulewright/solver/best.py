"""`best`: the player that follows a solved policy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rulewright.engine.bots import Bot
from rulewright.engine.constants import Param
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant

BEST = "best"

Bots = Sequence[type[Bot[Any, Any]] | None]


class Best(Bot[Game[Any], Any]):
    """Plays as well as can be, from an exact solution of the game against the other seats' bots."""

    trusted = True

    open_hands = Param(0, most=1, doc="1 lets it see what its seat cannot, as --open-hands does.")
    memory = Param(0, doc="The gigabytes that solving may take; 0 is half of all, up to 8.")

    @classmethod
    def for_seat(cls, variant: Variant, seat: int, players: Bots) -> type[Bot[Any, Any]]:
        from rulewright.solver.oracle import follower

        return follower(variant, seat, players)

    def choose(self, view: Game[Any]) -> Any:
        raise NotImplementedError("`best` must first be seated at a game.")


def is_best(bot: type | None) -> bool:
    return bot is not None and issubclass(bot, Best)
