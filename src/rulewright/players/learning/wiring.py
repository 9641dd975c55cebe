"""Lays a model out for one variant, as the arrays that `network.py` reads."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulewright.engine import control
from rulewright.engine.bots import Shared
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.layout import layout, record_fields
from rulewright.engine.state import size
from rulewright.engine.variant import Variant
from rulewright.engine.world import allocate
from rulewright.players.guides import guide_of, guided_by
from rulewright.players.learning import bases, network
from rulewright.players.learning.inputs import Inputs
from rulewright.players.learning.models import LAYERS, Model
from rulewright.players.learning.trials import Trying
from rulewright.players.payoffs import has_estimate

LONGEST_MENU = 1 << 16


class Wiring:
    """To `learn`, it has every input. Otherwise it leaves out those that have no weights."""

    def __init__(self, variant: Variant, model: Model, *, learn: bool = False) -> None:
        self.model, only = model, None if learn else model.inputs
        self.inputs = Inputs(variant, model.usual, views=model.mixes, turns=model.counts_turns, only=only)
        self._variant = variant
        self._most_options = most_options(variant.catalogue)
        self._estimated = model.banks and not variant.scored and has_estimate(variant.catalogue)
        pools = range(network.POOLS if self.inputs.pooled else 1)
        units = [f"pool {pool} unit {unit}" for pool in pools for unit in range(model.width)]
        self.bases = {
            "first": bases.joined(self.inputs.bases),
            "second": bases.for_members((*units, "bias")),
            "values": bases.of_terms(_value_terms(variant.seats)),
            "advantages": bases.of_terms(_action_terms(variant) if model.advises else ()),
        }
        sizes = [self.bases[name].matrix.shape[0] * model.width_of(name) for name in LAYERS]
        self._starts = np.cumsum([0, *sizes])
        self.weights = _aligned(self._starts[-1])
        self.settings = np.zeros(network.SETTINGS)
        self.settings[network.FIRST_AT : network.ADVANTAGES_AT + 1] = self._starts[:-1]
        self.settings[network.MENU] = self.bases["advantages"].matrix.shape[0]

    def fill(self) -> None:
        """With all that the model has learnt."""
        for name, basis in self.bases.items():
            learnt = self.model.layers[name]
            known = np.flatnonzero(np.isin(basis.keys, learnt.keys))
            matrix = basis.matrix[:, known]
            rows = np.arange(matrix.shape[0]) if name == "values" else np.flatnonzero(np.diff(matrix.indptr))
            self.put(name, rows, matrix[rows] @ learnt.of(basis.keys[known]))

    def put(self, layer: str, rows: NDArray[np.intp], table: NDArray[np.float32]) -> None:
        """The last layer is fitted to numbers near 1, and is turned into payoffs here."""
        model, place = self.model, LAYERS.index(layer)
        scaled = table * {"values": model.value_scale, "advantages": model.advantage_scale}.get(layer, 1.0)
        if layer == "values":
            scaled[:, 0] += model.value_offset
        self.weights[self._starts[place] : self._starts[place + 1]].reshape(-1, model.width_of(layer))[rows] = scaled
        self.settings[[network.BANKS, network.TEMPERATURE, network.TRUST]] = model.banks, model.temperature, model.trust
        self.settings[network.SPREAD] = model.advantage_scale
        self.settings[network.REACH] = 1.3 * (model.advantage_scale * model.value_scale) ** 0.5

    def player(self, bot: type[network.Network], **more: Any) -> Any:
        """A subclass of `bot`, which plays by whatever the arrays hold."""
        catalogue, bases = self._variant.catalogue, [bot]
        if issubclass(bot, Trying):
            guide = None if self.model.advises else guide_of(self._variant)
            more |= guided_by(guide, bot, catalogue)
            more |= {name: size(catalogue.largest_state) for name in ("_saved", "_whole")}
            more |= {"_midway": size(1 if self.model.advises else catalogue.largest_state)}
            more |= {"_scores": size(self._most_options)}
            bases += [guide] if guide else []
        return type(bot.__name__, tuple(bases), self._attributes(bot) | more)

    def _attributes(self, bot: type) -> dict[str, Any]:
        return {
            "__module__": bot.__module__,
            "__doc__": bot.__doc__,
            "_table": Shared(self.inputs.table),
            "_weights": Shared(self.weights),
            "_settings": Shared(self.settings),
            "_width": self.model.width,
            "_pooled": self.inputs.pooled,
            "_extras": self.inputs.extras,
            "_pooled_extras": self.inputs.pooled_extras,
            "_advises": self.model.advises,
            "_mixes": self.model.mixes,
            "_estimated": self._estimated,
            "_odds": size(self._most_options),
        }


def _aligned(length: int) -> NDArray[np.float32]:
    """Zeros that begin on a cache line, so that no vector lies across two."""
    return np.frombuffer(allocate(length // 2 + 1), np.float32)[:length]


def most_options(catalogue: Catalogue) -> int:
    return layout(catalogue.game).fields["_options"].shape.size


def _value_terms(seats: int) -> Iterator[dict[str, float]]:
    for viewer in range(seats):
        for later in range(seats):
            yield {f"{later} later": 1.0, f"{later} later than {viewer}": 0.5} | ({"others": 0.5} if later else {})


def _action_terms(variant: Variant) -> Iterator[dict[str, float]]:
    """An action that is a record shares weights with those that have a part in common."""
    game = variant.start()
    for entry in range(min(control.menu_size(game), LONGEST_MENU)):
        action = control.action_at(game, 0, entry)
        names = record_fields(type(action)) or ()
        parts = [f"{name} {_named(getattr(action, name))}" for name in names]
        yield {", ".join(parts): 0.2, **dict.fromkeys(parts, 0.5)} if parts else {_named(action): 1.0}


def _named(value: Any) -> str:
    return value.name if isinstance(value, Enum) else str(value)
