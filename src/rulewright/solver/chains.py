"""What follows when nobody has any choice left: the means of a Markov chain, each with a bound on its error."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulewright.solver.components import components, endings_reached
from rulewright.solver.end_components import end_components
from rulewright.solver.graph import ROUNDING, STAKE, START, Graph, Objective, amounts, rows, with_endings
from rulewright.solver.kernels import Flags, Floats
from rulewright.solver.model import Model
from rulewright.solver.proofs import longest, residual
from rulewright.solver.refusals import UnboundedError
from rulewright.solver.turn_limit import Overrun, TurnLimit, overrun
from rulewright.solver.values import Care, settle, task_for


class Mean(NamedTuple):
    value: float
    error: float
    spread: float = 0.0
    """How far apart the states' values lie."""


class Chain:
    """Each state has at most one allowed choice. Play that can never end counts as the ending `never`."""

    def __init__(self, graph: Graph, allowed: Flags, care: Care, *, everywhere: bool = False) -> None:
        self.graph, self.allowed, self.care, self.everywhere = graph, allowed, care, everywhere
        self.found = components(graph, allowed, everywhere=everywhere)
        self._trapped = np.zeros(0, dtype=np.int64)
        if loops := end_components(graph, allowed, self.found):
            if amounts(graph)[:, STAKE].any() and amounts(graph)[rows(graph)[loops.inside], STAKE].any():
                raise UnboundedError
            self._trapped, self.allowed = loops.members, allowed & ~loops.inside
            self.found = components(graph, self.allowed, everywhere=everywhere)
        self.endless = bool(loops)
        self.endings = endings_reached(graph, self.allowed, self.found)
        self.endings[0] |= self.endless

    def values(self, objective: Objective) -> Floats:
        values = with_endings(self.graph, objective.final)
        values[self._trapped] = objective.final[0]
        settle(task_for(self.graph, self.allowed, objective), self.found, values, self.care)
        return values

    @cached_property
    def _moves(self) -> float:
        return longest(task_for(self.graph, self.allowed)._replace(per_move=1.0), self.found, self.care)[0]

    def mean(self, objective: Objective) -> Mean:
        """If no equation is out by more than r, no value is out by more than r times the mean number of moves."""
        task, final = task_for(self.graph, self.allowed, objective), objective.final[self.endings]
        if np.ptp(final) == 0 and not (task.rewards.any() or task.doubts.any()):
            return Mean(float(final[0]), 0.0, float(np.ptp(objective.final)))
        values = self.values(objective)
        out_by = residual(task, self.found, values, self.care, either_way=True)
        error = out_by * self._moves + ROUNDING * abs(values[START]) if out_by else 0.0
        return Mean(float(values[START]), float(error), float(np.ptp(values)))

    def overrun(self, limit: TurnLimit) -> Overrun:
        """Of reaching the limit while the game could still end in another way."""
        at_risk = np.ones(self.graph.never, dtype=bool)
        at_risk[self._trapped] = False
        return overrun(self.graph, self.allowed, self.found, at_risk, limit, self.care, everywhere=self.everywhere)


class Forecast(NamedTuple):
    chances: dict[str, float]
    """By name, for the endings that can happen."""
    reasons: dict[str, float]
    wins: list[float]
    """Each seat's chance of being among the winners."""
    payoffs: list[float]
    error: float
    mean_turns: float | None
    """None if play may never end."""
    turns_error: float | None
    cut_off: float = 0.0
    """How far the turn limit, which was left out, could move a chance or a payoff; and then the mean turns."""
    turns_cut_off: float = 0.0

    def with_cut_off(self) -> Forecast:
        """With errors that allow for the limit."""
        turns_error = None if self.turns_error is None else self.turns_error + self.turns_cut_off
        return self._replace(error=self.error + self.cut_off, turns_error=turns_error, cut_off=0.0, turns_cut_off=0.0)


def forecast(model: Model, chain: Chain, limit: TurnLimit | None) -> Forecast:
    """`model` may be that of the game from which the chain was made."""
    if limit and chain.endless and not limit.pays_nothing:
        raise UnboundedError
    means = dict[bytes, Mean]()

    def chance_of(endings: Flags) -> Mean:
        if (key := (endings & chain.endings).tobytes()) not in means:
            found = chain.mean(model.chance_of(endings))
            means[key] = found._replace(value=min(1.0, max(0.0, found.value)), error=min(1.0, found.error))
        return means[key]

    def payoff_of(seat: int) -> Mean:
        """Where it is one figure for a win and another for the rest, it follows from the chance of winning."""
        won, own = model.winners[:, seat], model.payoffs[:, seat]
        high, low = (np.unique(own[chain.endings & side]) for side in (won, ~won))
        if amounts(chain.graph)[:, STAKE].any() or (len(high), len(low)) != (1, 1) or (high[0], low[0]) != (1, -1):
            return chain.mean(model.payoff(seat))
        return Mean(2 * wins[seat].value - 1, 2 * wins[seat].error + ROUNDING, 2.0)

    chances, reasons = (
        {str(name): chance_of(names == name).value for name in dict.fromkeys(names[chain.endings]) if name}
        for names in map(np.array, (model.names, model.reasons))
    )
    wins = [chance_of(model.winners[:, seat]) for seat in range(model.seats)]
    payoffs = [payoff_of(seat) for seat in range(model.seats)]
    turns = None if chain.endless else chain.mean(model.turns())
    late, spread = Overrun(0.0, 0.0), max(1.0, *(2 * mean.spread for mean in payoffs))
    if limit:
        late = chain.overrun(replace(limit, aim=limit.aim / spread, longest=turns and turns.spread + turns.error))
    return Forecast(
        chances,
        reasons,
        [mean.value for mean in wins],
        [mean.value for mean in payoffs],
        max(mean.error for mean in (*means.values(), *payoffs)),
        turns and turns.value,
        turns and (turns.error if math.isfinite(turns.error) else None),
        late.chance * spread,
        late.turns if turns else 0.0,
    )
