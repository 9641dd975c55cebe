"""Two seats' best play against each other in an open game, with mixed strategies where they choose at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulewright.solver.best_play import Bound, most_obtainable
from rulewright.solver.components import components, endings_reached
from rulewright.solver.end_components import end_components
from rulewright.solver.graph import (
    REWARDS,
    STAKE,
    Graph,
    Objective,
    Policy,
    amounts,
    every_choice,
    owners,
    rows,
    with_endings,
)
from rulewright.solver.kernels import Flags
from rulewright.solver.model import Model, scale_of, scaled
from rulewright.solver.reductions import COLUMNS, ROWS, following
from rulewright.solver.refusals import NotOpposedError, UnboundedError
from rulewright.solver.turn_limit import TurnLimit
from rulewright.solver.values import Care, settle, task_for

_DISCOUNTS = 1e-13, 1e-11, 1e-9, 1e-7
"""A touch of impatience gives the values one solution, and makes the side that is ahead get on with it."""
_OPPOSED_WITHIN = 1e-9


class Equilibrium(NamedTuple):
    policy: Policy
    gap: float
    """What the two seats' best replies gain together, at most."""
    cut_off: float
    """How much the turn limit could add to that."""


class _Strategy(NamedTuple):
    """One side's half of a policy."""

    concedes: Bound
    """The most that the other side can get against it."""
    policy: Policy


def lead_of_first(model: Model) -> Objective:
    """Half the first seat's payoff less the second's. With opposed payoffs, each seat's moves just as this does."""
    return model.sum_of_payoffs(np.array([0.5, -0.5]))


def check_opposed(model: Model, care: Care) -> float:
    """Refuses a game in which play can change the mean total of the two payoffs. Returns by how much it can."""
    graph, total = model.graph, model.sum_of_payoffs(np.ones(2))
    if not (total.final.any() or (amounts(graph) @ total.weights).any()):
        return 0.0
    allowed = every_choice(graph)
    found = components(graph, allowed)
    possible = endings_reached(graph, allowed, found)
    possible[0] |= bool(end_components(graph, allowed, found))
    if (amounts(graph) @ total.weights).any() or np.ptp(total.final[possible]) > 0:
        most, least = (side * most_obtainable(graph, allowed, scaled(total, side), care, None).most for side in (1, -1))
        noise = _OPPOSED_WITHIN * max(scale_of(graph, model.payoff(seat)) for seat in range(2))
        if most - least > noise:
            least, most = (0.0 if abs(each) < noise else each for each in (least, most))
            raise NotOpposedError(
                f"The two seats' payoffs are not opposed: on average their total can be anything from {least:.6g} to "
                f"{most:.6g}, as they choose. Such a game may have many equilibria with different payoffs."
            )
        return max(0.0, most - least)
    return 0.0


def equilibrium(model: Model, care: Care, gap: float, limit: TurnLimit | None) -> Equilibrium:
    """Tries until the best replies gain under `gap`, and otherwise takes the best strategy found for each side."""
    graph, lead, found = model.graph, lead_of_first(model), list[_Strategy]()
    for policy in _candidates(graph, scaled(lead, 1 / scale_of(graph, lead)), care, limit):
        new = [
            _Strategy(most_obtainable(*following(graph, policy, free), scaled(lead, side), care, limit), policy)
            for free, side in ((COLUMNS, -1), (ROWS, 1))
        ]
        found = [min([*found[side::2], new[side]], key=lambda each: each.concedes.most) for side in range(2)]
        if found[0].concedes.most + found[1].concedes.most <= gap:
            break
    (first, by_rows), (second, by_columns) = found
    policy = _joined(graph, by_rows, by_columns)
    return Equilibrium(policy, max(0.0, first.most + second.most), first.cut_off + second.cut_off)


def _candidates(graph: Graph, lead: Objective, care: Care, limit: TurnLimit | None) -> Iterator[Policy]:
    """Impatience can put a rare move into a mix, which a patient opponent would wait for; so it is tried without."""
    for discount in _DISCOUNTS:
        policy = _discounted(graph, lead, discount, care, limit)
        yield policy
        for rare in (discount**0.75, discount**0.25) if policy.mixes.any() else ():
            kept = np.where(policy.mixes < rare, 0.0, policy.mixes)
            if (kept != policy.mixes).any():
                mix = 2 * owners(graph) + _is_column_share(graph)
                totals = np.bincount(mix, kept)[mix]
                policy = policy._replace(mixes=np.divide(kept, totals, out=kept, where=totals > 0))
                yield policy


def _discounted(graph: Graph, lead: Objective, discount: float, care: Care, limit: TurnLimit | None) -> Policy:
    allowed, unknown_end = every_choice(graph), limit and not limit.pays_nothing
    found = components(graph, allowed)
    if (unknown_end or amounts(graph)[:, REWARDS:].any()) and (loops := end_components(graph, allowed, found)):
        if unknown_end or amounts(graph)[rows(graph)[loops.inside], STAKE].any():
            raise UnboundedError
    task = task_for(graph, allowed, lead)._replace(column_sign=-1.0, discount=discount)
    return settle(task, found, with_endings(graph, lead.final), care)


def _is_column_share(graph: Graph) -> Flags:
    state, heights = owners(graph), np.diff(graph.first_choice) // graph.patterns.columns[graph.pattern]
    return np.arange(len(state)) - graph.first_choice[state] >= heights[state]


def _joined(graph: Graph, by_rows: Policy, by_columns: Policy) -> Policy:
    if by_rows is by_columns:
        return by_rows
    picked = np.where(graph.patterns.columns[graph.pattern] > 1, by_columns.picked, by_rows.picked)
    return Policy(picked, np.where(_is_column_share(graph), by_columns.mixes, by_rows.mixes))
