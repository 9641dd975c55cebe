"""One seat's best play. It has objectives in order, and each later one chooses only among the equals of those before.

Pacing for ever can tie in value with arriving. So each end component, within which play can move freely, is merged
into one state that must either leave or own up to staying, and the last objective is always the fewest turns.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulewright.solver.components import Components, components, endings_reached, spread_highest
from rulewright.solver.end_components import EndComponents, end_components, lead_out
from rulewright.solver.graph import (
    ROUNDING,
    STAKE,
    START,
    TURNS,
    Graph,
    Objective,
    Policy,
    amounts,
    by_choice,
    choices,
    count_states,
    every_choice,
    owners,
    rows,
    with_endings,
)
from rulewright.solver.kernels import Flags, Floats, Ints, kernel
from rulewright.solver.model import scale_of, scaled
from rulewright.solver.proofs import over_states, residual, shortfall
from rulewright.solver.reductions import merging
from rulewright.solver.refusals import UnboundedError
from rulewright.solver.sweeps import WORST, Task, weigh
from rulewright.solver.turn_limit import TurnLimit, gain_from_limit
from rulewright.solver.values import Care, settle, task_for

_SAME = 1e-13
_LIMBO = -1e6
"""In turns, the price of coming to where the game can never end."""


class Bound(NamedTuple):
    most: float
    """No policy does better than this in the game without its turn limit."""
    cut_off: float = 0.0
    """How much the limit could add."""


class Play(NamedTuple):
    policy: Policy
    bound: Bound
    """For the first objective."""
    fewest_turns: float | None
    """Where the turns are all that choices can change, no policy takes fewer on average."""


class _Game(NamedTuple):
    """A graph with some of its choices."""

    graph: Graph
    allowed: Flags
    found: Components
    loops: EndComponents | None


class _Merged(NamedTuple):
    game: _Game
    loops: EndComponents | None
    """Those of the original that were merged."""
    origin: Ints
    """Where any were, the choice that each of the game's stands for, or -1 for staying."""


def _game(graph: Graph, allowed: Flags, *, everywhere: bool = True, may_loop: bool = True) -> _Game:
    found = components(graph, allowed, everywhere=everywhere)
    return _Game(graph, allowed, found, end_components(graph, allowed, found) if may_loop else None)


def _merged(game: _Game, price: int, may_stay: Flags | None) -> _Merged:
    """Merges the end components of the choices whose amount `price` is 0. With no `may_stay`, play can stay in any."""
    graph, allowed, found, loops = game
    if loops and amounts(graph)[:, price].any():
        loops = end_components(graph, loops.inside & (amounts(graph)[:, price] == 0)[rows(graph)], found)
    if loops is None:
        return _Merged(game, None, None)
    stays = np.unique(loops.leader[loops.members if may_stay is None else loops.members[may_stay[loops.members]]])
    merged, origin = merging(graph, loops.leader, allowed & ~loops.inside, stays)
    return _Merged(_game(merged, every_choice(merged), may_loop=False), loops, origin)


def _check_bounded(game: _Game, merged: _Merged, objective: Objective, limit: TurnLimit | None) -> None:
    """Play that goes on for ever must earn nothing at all, or else lose steadily and have a way out."""
    if game.loops is None:
        return
    if limit and not limit.pays_nothing:
        raise UnboundedError
    looping = amounts(game.graph)[np.unique(rows(game.graph)[game.loops.inside])]
    if (paid := looping[looping[:, STAKE] > 0]).size:
        graph, allowed, found, _ = merged.game
        can_end = with_endings(graph, 1.0)
        spread_highest(graph, allowed, found, can_end)
        if (paid @ objective.weights >= 0).any() or not can_end[owners(graph)[allowed]].all():
            raise UnboundedError


def _upper_bound(game: _Game, objective: Objective, values: Floats, care: Care) -> float:
    """Margins grow with the time that equally good play can take, which on a plateau may be all but endless.

    Letting play move freely within each level component can only help it, so that game's bound is one for this too.
    """
    graph, allowed, found, _ = game
    task = task_for(graph, allowed, objective)
    if task.rewards.any() or task.doubts.any():
        return float(np.nextafter(values[START] + shortfall(task, found, values, care), np.inf))
    if residual(task, found, values, care) == 0:
        return float(values[START])
    bound = _proved_bound(task, found, values, care)
    if bound - values[START] <= care.tie:
        return bound
    highest, lowest = (each.reduceat(values[found.order], found.bounds[:-1]) for each in (np.maximum, np.minimum))
    leader, level = np.arange(len(values)), found.order[np.repeat(highest - lowest <= _SAME, np.diff(found.bounds))]
    leader[level] = found.label[level]
    graph = merging(graph, leader, allowed, np.zeros(0, dtype=np.int32))[0]
    task = task_for(graph, every_choice(graph), objective)
    return min(bound, _proved_bound(task, components(graph, task.allowed, everywhere=False), values, care))


def _proved_bound(task: Task, found: Components, values: Floats, care: Care) -> float:
    """States that are as good as the best ending that they can reach need no proof."""
    never = task.graph.never
    margins = np.full_like(values, values[never:].min())
    margins[never:] = values[never:]
    spread_highest(task.graph, task.allowed, found, margins)
    ceiling = margins[START]
    margins -= values
    rest = task._replace(allowed=by_choice(task.graph, open_ := margins > _SAME))
    np.logical_and(rest.allowed, task.allowed, out=rest.allowed)
    margins[open_ | (margins < 0)] = 0.0
    return float(min(ceiling, np.nextafter(values[START] + shortfall(rest, found, values, care, margins), np.inf)))


def _maximise(
    game: _Game, objective: Objective, care: Care, limit: TurnLimit | None, may_stay: Flags | None, *, proved: bool
) -> tuple[_Merged, Task, Floats, Bound]:
    """The values are shifted and scaled, to run from 0 to about 1. The bound is in the objective's own terms."""
    merged = _merged(game, STAKE, may_stay)
    _check_bounded(game, merged, objective, limit)
    lowest = float(objective.final.min())
    objective = objective._replace(final=objective.final - lowest)
    scale = scale_of(game.graph, objective)
    objective = scaled(objective, 1 / scale)
    graph, allowed, found, _ = merged.game
    task, values = task_for(graph, allowed, objective), with_endings(graph, objective.final)
    settle(task, found, values, care)
    if not proved:
        return merged, task, values, Bound(np.inf)
    most, cut_off = _upper_bound(merged.game, objective, values, care), 0.0
    if limit:
        everyone = values[merged.loops.leader] if merged.loops else values
        whole, aim = task_for(game.graph, game.allowed, objective), replace(limit, aim=limit.aim / scale)
        cut_off = gain_from_limit(whole, game.found, everyone, bool(game.loops), aim, care)
    whole_numbers = (objective.final * scale % 1 == 0).all() and most in (0, 0.5, 1)
    rounding = 0.0 if whole_numbers else 2 * ROUNDING * (abs(lowest) + scale * max(1.0, abs(most)))
    return merged, task, values, Bound(most * scale + lowest + rounding, cut_off * scale)


def most_obtainable(graph: Graph, allowed: Flags, objective: Objective, care: Care, limit: TurnLimit | None) -> Bound:
    """A sound upper bound on the objective's mean, were all the allowed choices made for its sake."""
    return _maximise(_game(graph, allowed, everywhere=False), objective, care, limit, None, proved=True)[3]


@kernel
def _mark_best(task: Task, values: Floats, states: Ints, tie: float, least: float, best: Flags) -> float:
    for state in states:
        most = WORST
        for choice in choices(task.graph, state):
            gain, leaves = weigh(task, values, state, choice)
            if task.allowed[choice] and leaves > 0:
                most = max(most, gain / leaves)
        for choice in choices(task.graph, state):
            gain, leaves = weigh(task, values, state, choice)
            if task.allowed[choice] and leaves > 0:
                best[choice] = gain / leaves >= most - tie * max(least, abs(values[state]))
    return 0.0


def _narrowed(game: _Game, merged: _Merged, task: Task, values: Floats, care: Care) -> tuple[_Game, Flags | None]:
    """With only the best choices; and the states in which staying for ever is among them."""
    best, may_stay, least = np.zeros_like(task.allowed), None, float(np.abs(task.rewards).max())
    over_states(merged.game.found, care, lambda states: _mark_best(task, values, states, care.tie, least, best))
    allowed = best
    if merged.loops is not None:
        allowed = merged.loops.inside.copy()
        allowed[merged.origin[best & (merged.origin >= 0)]] = True
        staying = np.zeros(count_states(game.graph), dtype=bool)
        staying[owners(task.graph)[best & (merged.origin < 0)]] = True
        may_stay = staying[merged.loops.leader]
    return _game(game.graph, allowed, may_loop=bool(game.loops)), may_stay


def best_play(graph: Graph, objectives: Sequence[Objective], care: Care, limit: TurnLimit | None) -> Play:
    game, may_stay, bounds, settled = _game(graph, every_choice(graph)), None, list[Bound](), list[Floats]()
    possible = endings_reached(graph, game.allowed, game.found)
    possible[0] |= bool(game.loops)
    for objective in objectives:
        final, rewarded = objective.final[possible], bool((amounts(graph) @ objective.weights).any())
        if not rewarded and _follows_from(settled, final):
            cut_off = max(0.0, objective.final[0] - final[0]) if limit and limit.pays_nothing else 0.0
            if bounds or not (cut_off or (limit and not limit.pays_nothing)):
                bounds.append(Bound(float(final[0])))
                continue
        merged, task, values, bound = _maximise(
            game, objective, care, None if bounds else limit, may_stay, proved=not bounds
        )
        game, may_stay = _narrowed(game, merged, task, values, care)
        del merged, task, values
        bounds.append(bound)
        settled.append(np.zeros_like(final) if rewarded else final)
    policy, fewest = _quickest(game, care, proved=not settled)
    return Play(policy, bounds[0], fewest)


def _follows_from(settled: list[Floats], final: Floats) -> bool:
    """Whether the endings' worth is all one, or a linear function of what has been settled, as with two endings."""
    known = np.column_stack([np.ones(len(final)), *settled])
    if not settled:
        return bool(np.ptp(final) == 0)
    return bool(np.linalg.matrix_rank(np.column_stack([known, final])) == np.linalg.matrix_rank(known))


def _quickest(game: _Game, care: Care, proved: bool) -> tuple[Policy, float | None]:
    graph, allowed, found, loops = game
    turns, live = np.zeros(count_states(graph)), allowed
    if loops:
        can_end = with_endings(graph, 1.0)
        spread_highest(graph, allowed, found, can_end)
        turns, live = np.where(can_end > 0, 0.0, _LIMBO), allowed & by_choice(graph, can_end > 0)
        loops = end_components(graph, live, found)
    stuck = np.flatnonzero(allowed & ~live) if game.loops else np.zeros(0, dtype=np.int64)
    merged = _merged(_Game(graph, live, found, loops), TURNS, np.zeros(count_states(graph), dtype=bool))
    quick, choosable, order, _ = merged.game
    task = task_for(quick, choosable)._replace(rewards=-amounts(quick)[:, TURNS])
    policy = settle(task, order, turns, care)
    fewest = -(turns[START] + shortfall(task, order, turns, care)) if proved and not len(stuck) else None
    if merged.loops is not None:
        picked = policy.picked[np.diff(quick.first_choice) > 0]
        exits = merged.origin[picked]
        policy = Policy(np.full_like(policy.picked, -1), np.zeros(len(allowed)))
        policy.picked[owners(graph)[exits]] = exits
        lead_out(graph, merged.loops, policy.picked)
    if len(stuck):
        policy.picked[owners(graph)[stuck]] = stuck
    return policy, fewest
