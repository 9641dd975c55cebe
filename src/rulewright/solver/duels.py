"""Two seats' best play against each other, with mixed strategies where they choose at once."""

from __future__ import annotations

from typing import NamedTuple

from rulewright.solver.components import components
from rulewright.solver.decisions import most_obtainable
from rulewright.solver.graph import Graph, Policy, every_choice, following, with_payoffs
from rulewright.solver.kernels import Floats
from rulewright.solver.sweeps import Task
from rulewright.solver.values import NO_REWARDS, Care, settle

_DISCOUNTS = 1e-13, 1e-11, 1e-9, 1e-7
"""A touch of impatience gives the values one solution, and makes the side that is ahead get on with it."""


class Equilibrium(NamedTuple):
    policy: Policy
    least: float
    """The payoff that the first seat's strategy is sure of, whatever the second does."""
    most: float
    """The payoff that the second seat's strategy holds the first to."""


def equilibrium(graph: Graph, payoffs: Floats, care: Care, gap: float) -> Equilibrium:
    """Tries until the two bounds are within `gap`, and otherwise returns the closest pair."""
    allowed = every_choice(graph)
    parts, tried = components(graph, allowed), []
    for discount in _DISCOUNTS:
        policy = settle(Task(graph, allowed, NO_REWARDS, discount), parts, with_payoffs(graph, payoffs), care)
        least = -most_obtainable(following(graph, policy, free=1), -payoffs, care)
        tried.append(Equilibrium(policy, least, most_obtainable(following(graph, policy, free=0), payoffs, care)))
        if tried[-1].most - least <= gap:
            break
    return min(tried, key=lambda each: each.most - each.least)
