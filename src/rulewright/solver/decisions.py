"""One seat's best play. It has aims in order, and each later one chooses only among the equals of those before.

Pacing for ever can tie in value with arriving. So each haven, within which play can move freely, is merged into one
state that must either leave or own up to staying, and the last aim is always the fewest turns.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulewright.solver.components import Components, Havens, components, havens, lead_out, spread_highest
from rulewright.solver.graph import (
    ENDINGS,
    NEVER,
    START,
    Graph,
    Policy,
    count_states,
    endings,
    every_choice,
    owners,
    with_payoffs,
)
from rulewright.solver.kernels import Flags, Floats, Ints
from rulewright.solver.reductions import merging
from rulewright.solver.sweeps import Task
from rulewright.solver.values import NO_REWARDS, Care, gains_of, settle, shortfall

_SAME = 1e-13
_LIMBO = -1e6
"""In turns, the price of coming to where the game can never end."""


class Play(NamedTuple):
    policy: Policy
    most: float
    """No policy does better than this in the first aim."""
    fewest_turns: float | None
    """Where the turns are all that choices can change, no policy takes fewer on average."""


class _Merged(NamedTuple):
    task: Task
    parts: Components
    havens: Havens | None
    origin: Ints
    """Where there are havens, the choice that each of the task's stands for, or -1 for staying."""


def _merged(graph: Graph, allowed: Flags, free: Flags, parts: Components, may_stay: Flags) -> _Merged:
    """Havens are made of the `free` choices."""
    found = havens(graph, free, parts)
    if found is None:
        return _Merged(Task(graph, allowed, NO_REWARDS), parts, None, None)
    stays = np.unique(found.leader[found.members[may_stay[found.members]]])
    merged, origin = merging(graph, found.leader, allowed & ~found.inside, stays)
    parts = components(merged, every_choice(merged))
    return _Merged(Task(merged, every_choice(merged), NO_REWARDS), parts, found, origin)


def _upper_bound(merged: _Merged, payoffs: Floats, values: Floats, care: Care) -> float:
    """Margins grow with the time that equally good play can take, which on a plateau may be all but endless.

    Letting play move freely within each level part can only help it, so that game's bound is one for this too.
    """
    task, parts = merged.task, merged.parts
    bound = _proved_bound(task, parts, payoffs, values, care)
    if bound - values[START] <= care.tie:
        return bound
    highest, lowest = (each.reduceat(values[parts.order], parts.bounds[:-1]) for each in (np.maximum, np.minimum))
    level = (highest - lowest <= _SAME)[parts.part] & (parts.part >= 0)
    leader = np.where(level, parts.order[parts.bounds[:-1]][parts.part], np.arange(len(values)))
    graph = merging(task.graph, leader, task.allowed, np.zeros(0, dtype=np.int32))[0]
    task = Task(graph, every_choice(graph), NO_REWARDS)
    return min(bound, _proved_bound(task, components(graph, task.allowed, everywhere=False), payoffs, values, care))


def _proved_bound(task: Task, parts: Components, payoffs: Floats, values: Floats, care: Care) -> float:
    """States that are as good as the best ending that they can reach need no proof."""
    ceilings = np.full_like(values, payoffs.min())
    ceilings[:ENDINGS] = payoffs
    spread_highest(task.graph, task.allowed, parts, ceilings)
    open_ = ceilings - values > _SAME
    rest = task._replace(allowed=task.allowed & np.repeat(open_, np.diff(task.graph.first_choice)))
    margin = shortfall(rest, parts, values, care, np.where(open_, 0.0, np.maximum(0.0, ceilings - values)))
    return float(min(ceilings[START], np.nextafter(values[START] + margin, np.inf)))


def most_obtainable(graph: Graph, payoffs: Floats, care: Care) -> float:
    """A sound upper bound on the mean payoff."""
    allowed = every_choice(graph)
    parts = components(graph, allowed, everywhere=False)
    merged = _merged(graph, allowed, allowed, parts, np.ones(count_states(graph), dtype=bool))
    values = with_payoffs(graph, payoffs)
    settle(merged.task, merged.parts, values, care)
    return _upper_bound(merged, payoffs, values, care)


def _best_choices(merged: _Merged, values: Floats, care: Care) -> Flags:
    task, sizes = merged.task, np.diff(merged.task.graph.first_choice)
    gains, leaves = gains_of(task, merged.parts, values)
    worth = np.divide(gains, leaves, out=np.full_like(gains, -np.inf), where=leaves > 0)
    best = np.zeros_like(values)
    best[sizes > 0] = np.maximum.reduceat(worth, task.graph.first_choice[:-1][sizes > 0])
    return (leaves > 0) & (worth >= np.repeat(best - care.tie * np.abs(values), sizes))


def best_play(graph: Graph, aims: Sequence[Floats], care: Care) -> Play:
    """Each aim is a payoff for each ending."""
    allowed, may_stay = every_choice(graph), np.ones(count_states(graph), dtype=bool)
    parts, possible, most, narrowed = components(graph, allowed), endings(graph), 0.0, False
    for payoffs in aims:
        merged = _merged(graph, allowed, allowed, parts, may_stay)
        at_stake = set(payoffs[possible + [NEVER] * (merged.havens is not None)])
        if len(at_stake) == 1:
            most = float(at_stake.pop()) if payoffs is aims[0] else most
            continue
        values = with_payoffs(graph, payoffs)
        settle(merged.task, merged.parts, values, care)
        most = _upper_bound(merged, payoffs, values, care) if payoffs is aims[0] else most
        allowed = best = _best_choices(merged, values, care)
        if merged.havens is not None:
            allowed = merged.havens.inside.copy()
            allowed[merged.origin[best & (merged.origin >= 0)]] = True
            staying = np.zeros_like(may_stay)
            staying[owners(merged.task.graph)[best & (merged.origin < 0)]] = True
            may_stay = staying[merged.havens.leader]
        parts, narrowed = components(graph, allowed), True
        if merged.havens is None and len(possible) <= 2:
            break  # With two endings, one chance settles the other.
    policy, fewest = _quickest(graph, allowed, parts, care, proved=not narrowed)
    return Play(policy, most, fewest)


def _quickest(graph: Graph, allowed: Flags, parts: Components, care: Care, proved: bool) -> tuple[Policy, float | None]:
    can_end = with_payoffs(graph, np.arange(ENDINGS) != START)
    spread_highest(graph, allowed, parts, can_end)
    turns, live = np.where(can_end > 0, 0.0, _LIMBO), allowed
    if not can_end.all():
        live = allowed & np.repeat(can_end > 0, np.diff(graph.first_choice))
    merged = _merged(graph, live, live & (graph.turns == 0), parts, np.zeros(count_states(graph), dtype=bool))
    task = merged.task._replace(rewards=-merged.task.graph.turns)
    policy = settle(task, merged.parts, turns, care)
    fewest = -(turns[START] + shortfall(task, merged.parts, turns, care)) if proved and can_end.all() else None
    if merged.havens is not None:
        exits = merged.origin[policy.picked[np.diff(task.graph.first_choice) > 0]]
        policy = Policy(np.full_like(policy.picked, -1), np.zeros(len(graph.turns)))
        policy.picked[owners(graph)[exits]] = exits
        lead_out(graph, merged.havens, policy.picked)
    if not can_end.all():
        stuck = np.flatnonzero(allowed & ~live)
        policy.picked[owners(graph)[stuck]] = stuck
    return policy, fewest
