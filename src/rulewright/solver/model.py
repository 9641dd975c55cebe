"""A graph with what its endings mean, and the objectives that follow from that."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rulewright.solver.graph import REWARDS, TURNS, Graph, Objective, amounts
from rulewright.solver.kernels import Flags, Floats


class Model(NamedTuple):
    graph: Graph
    names: list[str]
    """Of each ending, from the graph's `never` on."""
    reasons: list[str]
    """Those given to `end_game`, or nothing."""
    winners: Flags
    """By ending and then by seat, as are `payoffs`, which leave out the rewards on the way."""
    payoffs: Floats

    @property
    def seats(self) -> int:
        return self.payoffs.shape[1]  # type: ignore[no-any-return]

    def chance_of(self, endings: Flags) -> Objective:
        return Objective(np.asarray(endings, dtype=float), np.zeros(REWARDS + self.seats))

    def winning(self, seat: int) -> Objective:
        return self.chance_of(self.winners[:, seat])

    def payoff(self, seat: int) -> Objective:
        return self.sum_of_payoffs(np.eye(self.seats)[seat])

    def sum_of_payoffs(self, weights: Floats) -> Objective:
        return Objective(self.payoffs @ weights, np.concatenate([np.zeros(REWARDS), weights]))

    def turns(self) -> Objective:
        return Objective(np.zeros(len(self.names)), np.eye(REWARDS + self.seats)[TURNS])


def scaled(objective: Objective, factor: float) -> Objective:
    return Objective(objective.final * factor, objective.weights * factor)


def scale_of(graph: Graph, objective: Objective) -> float:
    """A power of two near the largest payoff or reward. Dividing by it is exact, and lets one tolerance serve all."""
    largest = max(np.abs(objective.final).max(), np.abs(amounts(graph) @ objective.weights).max())
    return 2.0 ** min(1000, max(-1000, math.ceil(math.log2(largest)))) if largest else 1.0
