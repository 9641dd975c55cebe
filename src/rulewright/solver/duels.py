"""Two seats' best play against each other, with mixed strategies where they choose at once."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rulewright.solver.components import components
from rulewright.solver.decisions import most_obtainable
from rulewright.solver.graph import Graph, Policy, every_choice, owners, with_payoffs
from rulewright.solver.kernels import Flags, Floats
from rulewright.solver.reductions import following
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


class _Strategy(NamedTuple):
    """One side's half of a policy."""

    concedes: float
    """The most that the other side can get against it."""
    policy: Policy


def equilibrium(graph: Graph, payoffs: Floats, care: Care, gap: float) -> Equilibrium:
    """Tries until the two bounds are within `gap`, and otherwise takes the best strategy found for each side."""
    found: list[_Strategy] = []
    for policy in _candidates(graph, payoffs, care):
        rows = _Strategy(most_obtainable(following(graph, policy, free=1), -payoffs, care), policy)
        columns = _Strategy(most_obtainable(following(graph, policy, free=0), payoffs, care), policy)
        found = [min([*found[side::2], new], key=attrgetter("concedes")) for side, new in enumerate((rows, columns))]
        if found[0].concedes + found[1].concedes <= gap:
            break
    return Equilibrium(_joined(graph, found[0].policy, found[1].policy), -found[0].concedes, found[1].concedes)


def _candidates(graph: Graph, payoffs: Floats, care: Care) -> Iterator[Policy]:
    """Impatience can put a rare move into a mix, which a patient opponent would wait for; so it is tried without."""
    allowed = every_choice(graph)
    parts = components(graph, allowed)
    for discount in _DISCOUNTS:
        policy = settle(Task(graph, allowed, NO_REWARDS, discount), parts, with_payoffs(graph, payoffs), care)
        yield policy
        for rare in (discount**0.75, discount**0.25):
            kept = np.where(policy.mixes < rare, 0.0, policy.mixes)
            if (kept != policy.mixes).any():
                mix = 2 * owners(graph) + _is_column_share(graph)
                totals = np.bincount(mix, kept)[mix]
                policy = policy._replace(mixes=np.divide(kept, totals, out=kept, where=totals > 0))
                yield policy


def _is_column_share(graph: Graph) -> Flags:
    state, rows = owners(graph), np.diff(graph.first_choice) // graph.columns
    return np.arange(len(state)) - graph.first_choice[state] >= rows[state]


def _joined(graph: Graph, rows: Policy, columns: Policy) -> Policy:
    if rows is columns:
        return rows
    picked = np.where(graph.columns > 1, columns.picked, rows.picked)
    return Policy(picked, np.where(_is_column_share(graph), columns.mixes, rows.mixes))
