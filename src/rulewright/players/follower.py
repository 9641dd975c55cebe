"""`best` once it is seated: it looks each decision up in the solver's tables, compiled or as Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rulewright.engine.bots import Bot, Shared
from rulewright.engine.game import Game
from rulewright.engine.machine import is_compiled
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.engine.variant import Variant
from rulewright.runner.players import BotClass
from rulewright.solver.keys import WIDTH, KeySet
from rulewright.solver.lookup import drawn_action, number_of_situation, state_of
from rulewright.solver.oracle import Oracle
from rulewright.solver.packing import Packing
from rulewright.solver.problem import OPEN_HANDS
from rulewright.solver.refusals import HiddenError, UnsolvableError
from rulewright.solver.situations import situation_of
from rulewright.solver.store import chosen_memory
from rulewright.solver.strategies import ByState, Table


class Follower(Bot[Game[Any], Any]):
    trusted = _optimal = True

    _oracle: Any = None
    _spans: Any = ()
    _by_state = _counts_turns = False
    _cells = _places = _wanted = _slots = _words = _sizes = _picks = _mixes = None

    _key: Scratch[Array[int]] = size(1)

    def choose(self, view: Game[Any]) -> Any:
        if not is_compiled():
            region, number = self._oracle.locate(view)
            return drawn_action(view, region.table_of(view.seat), number, self.dice)
        keys = KeySet(self._slots, self._words, self._sizes)
        if self._by_state:
            number = state_of(view, self._spans, Packing(self._cells, self._places, self._wanted), keys, self._key)
            if number < 0:
                raise LookupError("The game is played again as Python, which can solve on from here.")
        else:
            number = number_of_situation(
                situation_of(view, view.seat, self.recalls, self._counts_turns), keys, self._key
            )
        return drawn_action(view, Table(self._picks, self._mixes), number, self.dice)


_seating: list[tuple[Sequence[BotClass | None], Oracle]] = []
"""While the seats of one game are being filled from one list of bots, the solution that they share."""


def _oracle(variant: Variant, seat: int, bots: Sequence[BotClass | None], gigabytes: float | None) -> Oracle:
    oracle = next((kept for listed, kept in _seating if listed is bots and kept.variant is variant), None)
    if oracle is None:
        try:
            oracle = Oracle(variant, bots, bool(variant.values.get(OPEN_HANDS)), chosen_memory(gigabytes))
        except UnsolvableError as refusal:
            way = (
                "Add --open-hands to show it everything" if isinstance(refusal, HiddenError) else "It cannot play here"
            )
            refusal.args = (f"{refusal}\n{way}; `mcts` plays any game from what its seat sees.", *refusal.args[1:])
            raise
    _seating[:] = [(bots, oracle)] * any(bot and bot._optimal for bot in bots[seat + 1 :])
    return oracle


def follower(
    best: BotClass, variant: Variant, seat: int, bots: Sequence[BotClass | None], gigabytes: float | None
) -> BotClass:
    oracle = _oracle(variant, seat, bots, gigabytes)
    region = oracle.regions[0]
    keys = region.keys_of(seat)
    arrays = region.packing._asdict() | keys._asdict() | region.table_of(seat)._asdict()
    settings = {f"_{name}": Shared(array) for name, array in arrays.items()} | {
        "__module__": __name__,
        "__doc__": best.__doc__,
        "sees_all": oracle.open_hands,
        "recalls": region.recalls,
        "_oracle": oracle,
        "_spans": region.spans,
        "_by_state": isinstance(region.strategy, ByState),
        "_counts_turns": region.counts_turns,
        "_key": size(1 << int(keys.sizes[WIDTH]).bit_length()),
    }
    return type(best.__name__, (Follower,), settings)
