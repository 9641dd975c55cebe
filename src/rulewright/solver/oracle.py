"""A solved game that can be asked about any position, for the player `best` and for hints."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from rulewright.engine.bots import Bot, Shared, bot_name
from rulewright.engine.game import Game
from rulewright.engine.machine import is_compiled
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.engine.variant import Variant
from rulewright.runner.players import BotClass, Player, own_bots, seated
from rulewright.solver.best import Best, is_best
from rulewright.solver.charts import Chart, drawn_action, state_of
from rulewright.solver.keys import longest_key
from rulewright.solver.plans import Solved, without_bots, work_out
from rulewright.solver.refusals import BotRefusedError, HiddenError, UnsolvableError


class Region:
    """All that can be reached from one position."""

    def __init__(self, solved: Solved) -> None:
        assert solved.atlas is not None and solved.policy is not None
        self.solved, (self.spans, first, index, rank) = solved, solved.atlas
        self.arrays = Chart(first, *index, rank, solved.graph.first_choice, solved.graph.columns, *solved.policy)
        self.chart = Chart(*(each.data for each in self.arrays))

    @cached_property
    def _key(self) -> list[int]:
        return [0] * longest_key(self.spans)

    def state_of(self, view: Game[Any]) -> int:
        return state_of(view, self.spans, self.chart, self._key)

    def picks_columns(self, seat: int) -> bool:
        return self.solved.best[1:] == (seat,)


class Oracle:
    """It takes a seat with no bot, or with one that it cannot foresee, to play as well as can be."""

    def __init__(self, variant: Variant, bots: Sequence[BotClass | None], open_hands: bool, memory: float) -> None:
        self.variant, self.open_hands, self.memory = variant, open_hands, memory
        own = own_bots(variant)
        given = [None if bot is None or bot.always_compiled else bot for bot in bots]
        players = [Player(bot_name(bot or Best), bot, ships=bot in own or _is_ours(bot)) for bot in given]
        self._nobody = without_bots(players, range(variant.seats))
        try:
            solved = self._solve(seated(variant, players))
        except (BotRefusedError, HiddenError):
            if variant.seats > 2 or not any(given):
                raise
            solved = None
        if solved is None or solved.atlas is None:
            solved = self._solve(self._nobody)
        self.regions = [Region(solved)]

    def _solve(self, players: Sequence[Player], root: Game[Any] | None = None) -> Solved:
        return work_out(self.variant, players, open_hands=self.open_hands, memory=self.memory, root=root)

    def locate(self, view: Game[Any]) -> tuple[Region, int]:
        """A position that no play from the menu leads to is solved when it first comes up."""
        for region in self.regions:
            if (state := region.state_of(view)) >= 0:
                return region, state
        root = self.variant.copy_of(view)
        root.seat = 0 if view.simultaneous else view.seat
        self.regions[1:] = [region := Region(self._solve(self._nobody, root))]
        return region, region.state_of(view)


def _is_ours(bot: BotClass | None) -> bool:
    return bot is not None and bot.__module__ == Bot.__module__


@lru_cache(maxsize=1)
def _oracle(variant: Variant, bots: Any, open_hands: bool, memory: float) -> Oracle:
    return Oracle(variant, bots, open_hands, memory)


class Follower(Best):
    _oracle: Any = None
    _spans: Any = ()
    _picks_columns = False
    _first = _slots = _starts = _words = _rank = _first_choice = _columns = _picked = _mixes = None

    _key: Scratch[Array[int]] = size(1)

    def choose(self, view: Game[Any]) -> Any:
        if not is_compiled():
            region, state = self._oracle.locate(view)
            return drawn_action(view, region.chart, state, region.picks_columns(view.seat), self.dice)
        chart = Chart(
            self._first, self._slots, self._starts, self._words, self._rank,
            self._first_choice, self._columns, self._picked, self._mixes,
        )  # fmt: skip
        state = state_of(view, self._spans, chart, self._key)
        if state < 0:
            raise LookupError("The game is played again as Python, which can solve on from here.")
        return drawn_action(view, chart, state, self._picks_columns, self.dice)


def oracle_for(variant: Variant, bots: Sequence[BotClass | None], open_hands: bool, memory: float) -> Oracle:
    """Seats that share a game share its solution."""
    for bot in bots:
        if bot is not None and issubclass(bot, Follower) and bot._oracle.variant is variant:
            return bot._oracle  # type: ignore[no-any-return]
    given: Any = tuple(None if is_best(bot) else bot for bot in bots)
    return _oracle(variant, given, open_hands, memory)


def follower(variant: Variant, seat: int, bots: Sequence[BotClass | None]) -> BotClass:
    from rulewright.solver.store import chosen_memory

    open_hands = bool(variant.values.get(Best.open_hands.name))
    try:
        oracle = oracle_for(variant, bots, open_hands, chosen_memory(variant.values.get(Best.memory.name) or None))
    except UnsolvableError as refusal:
        way = "Add --open-hands to show it everything" if isinstance(refusal, HiddenError) else "It cannot play here"
        refusal.args = (f"{refusal}\n{way}; `mcts` plays any game from what its seat sees.", *refusal.args[1:])
        raise
    region = oracle.regions[0]
    settings = {f"_{name}": Shared(array) for name, array in region.arrays._asdict().items()} | {
        "__module__": __name__,
        "__doc__": Best.__doc__,
        "sees_all": open_hands,
        "_oracle": oracle,
        "_spans": region.spans,
        "_picks_columns": region.picks_columns(seat),
        "_key": size(longest_key(region.spans)),
    }
    return type(Best.__name__, (Follower,), settings)
