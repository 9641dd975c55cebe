"""A function of an environment's observations, as a player."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine.bots import Bot
from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.machine import Static
from rulewright.engine.variant import Variant
from rulewright.envs.observations import Observer, encode, mark_options
from rulewright.envs.scaling import Scaler
from rulewright.envs.survey import survey

Numbers = NDArray[Any]
_FINENESS = 1 << 40


def _look(view: Game[Any], reals: Static[bool], table: Any, sight: Any, mask: Any) -> None:
    seat = view.seat
    encode(view, seat, table, sight, 0, reals)
    for entry in range(len(mask)):
        mask[entry] = 0
    mark_options(view, seat, mask, 0)


class _Eyes:
    def __init__(self, variant: Variant, observer: Observer, scaled: bool | Scaler) -> None:
        self._observer = observer
        self._scaler = Scaler(observer, survey(variant, observer), {}) if scaled is True else scaled
        if self._scaler and self._scaler.columns != observer.names:
            raise InputError(
                "This scaler is for other observations. Give the `history` and `rules` of its environment."
            )
        self._routine = Routine(variant.catalogue, _look, observer.has_reals, Buffer("q"), observer.buffer, Buffer("B"))
        self._bound = lru_cache(maxsize=256)(self._bind)

    def _bind(self, view: Game[Any]) -> tuple[Callable[[], None], Numbers, Numbers]:
        observer = self._observer
        sight, mask = np.zeros(len(observer.names), observer.dtype), np.zeros(observer.menu_size, np.int8)
        return self._routine.bind(view._world.cells, observer.table, sight, mask.view(np.uint8)), sight, mask

    def see(self, view: Game[Any]) -> tuple[Numbers, Numbers]:
        for name in self._observer.history:
            getattr(view, name)  # So that the solver, which watches these attributes, knows that they are read.
        look, sight, mask = self._bound(view)
        try:
            look()
        except FaultError:
            _look(view, self._observer.has_reals, self._observer.table, sight, mask)
        return self._scaler(sight) if self._scaler else sight.copy(), mask.copy()


class Policy(Bot[Game[Any], Any]):
    """A bot that is given what an environment would give it. Write `act`."""

    history: ClassVar[bool] = True
    rules: ClassVar[int | None] = None
    scaled: ClassVar[bool | Scaler] = False
    """These three must be as in the policy's environment. Its `scaler` suits other parameters too."""
    _eyes: ClassVar[_Eyes]

    def act(self, observation: Numbers, mask: Numbers) -> int | Sequence[float] | Numbers:
        """An entry of the menu, or a weight for each. Weights on masked-out entries are ignored."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, observation, mask)")

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        eyes = _Eyes(variant, Observer(variant, history=cls.history, rules=cls.rules), cls.scaled)
        return type(cls.__name__, (cls,), {"_eyes": eyes, "__module__": cls.__module__, "__doc__": cls.__doc__})

    def choose(self, view: Game[Any]) -> Any:
        sight, mask = self._eyes.see(view)
        answer: Any = self.act(sight, mask.copy())
        if np.ndim(answer):
            return view.action_at(self._drawn(np.asarray(answer, float), mask))
        entry = operator.index(answer)
        if not (0 <= entry < len(mask) and mask[entry]):
            raise ValueError(f"the policy chose {entry}, and the legal entries are {np.flatnonzero(mask).tolist()}")
        return view.action_at(entry)

    def _drawn(self, weights: Numbers, mask: Numbers) -> int:
        if weights.shape != mask.shape:
            raise ValueError(f"the policy gave weights of shape {weights.shape} for a menu of {len(mask)}")
        legal = np.flatnonzero(mask)
        weights = weights[legal]
        if not (weights.min() >= 0 and 0 < (total := weights.sum()) < np.inf):
            raise ValueError(f"the weights of legal entries must be 0 or more, and not all 0: {weights.tolist()}")
        return int(legal[self.dice.weighted(np.rint(weights / total * _FINENESS).astype(np.int64).tolist())])


def as_player(
    act: Callable[[Numbers, Numbers], Any],
    *,
    history: bool = True,
    rules: int | None = None,
    scaled: bool | Scaler = False,
) -> type[Policy]:
    """A player for `simulate` or `solve`, from a function like `Policy.act`."""
    return type("Policy", (Policy,), {"act": staticmethod(act), "history": history, "rules": rules, "scaled": scaled})
