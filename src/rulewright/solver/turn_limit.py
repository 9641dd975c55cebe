"""Bounds what the turn limit could change in a game that was solved without it.

Where the bound is not small enough, the game is explored again with the turn's number as part of each state.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulewright.solver.components import Components
from rulewright.solver.graph import START, TURNS, Graph, Objective, amounts, choices, entries, row_of
from rulewright.solver.kernels import Flags, Floats, kernel
from rulewright.solver.proofs import longest
from rulewright.solver.sweeps import WORST, Task
from rulewright.solver.values import Care, task_for

NO_LIMIT = 10**9
"""No game is ever played for so many turns, so a limit this high stands for none."""
_EXPONENTS = 45.0, 32.0, 200.0, 600.0
"""How much a weight grows, as a power of e, over the whole limit."""
_MOST_SWEEPS, _MOST_LAYERS, _MOST_WORK = 400, 16, 3 * 10**9


@dataclass(frozen=True)
class TurnLimit:
    turns: int
    aim: float
    """A bound as small as this is good enough."""
    pays_nothing: bool
    """A game that is cut off pays nothing beyond its rewards. With a `payoff` of its own it may pay anything."""
    longest: float | None = None
    """The most turns that remain on average from any state, if that is known already."""


class Overrun(NamedTuple):
    chance: float
    turns: float
    """The mean number past the limit."""


def overrun(
    graph: Graph,
    allowed: Flags,
    found: Components,
    at_risk: Flags,
    limit: TurnLimit,
    care: Care,
    *,
    everywhere: bool = False,
) -> Overrun:
    """Bounds, under any policy, on reaching the limit in a state that is `at_risk`."""
    stride, best = int(graph.patterns.turns.max()), Overrun(1.0, math.inf)
    if stride == 0 or limit.turns >= NO_LIMIT:
        return Overrun(0.0, 0.0)
    if limit.longest is not None:
        best = _by_mean(limit.longest, stride, limit.turns)
    for exponent in _EXPONENTS:
        if max(best) <= limit.aim:
            break
        rate, weights = min(exponent / limit.turns, 600 / stride), np.zeros(len(graph.pattern))
        if _weigh_turns(graph, allowed, found, at_risk, np.exp(rate * np.arange(stride + 1)), weights):
            chance = (weights.max() if everywhere else weights[START]) * math.exp(-rate * limit.turns)
            best = min(best, Overrun(float(chance), float(chance / rate)), key=max)
        elif exponent > _EXPONENTS[0]:
            break
    return best


def _by_mean(longest: float, stride: int, limit: int) -> Overrun:
    """If at most m turns ever remain on average, the mean overrun shrinks by at least 1/m with each turn allowed."""
    mean = 1.001 * longest + stride + 1
    past = mean * math.exp(-(limit - 1) / mean) if math.isfinite(mean) else math.inf
    return Overrun(min(1.0, past), past)


@kernel
def _weigh_turns(
    graph: Graph, allowed: Flags, found: Components, at_risk: Flags, powers: Floats, weights: Floats
) -> bool:
    """Finds weights that no choice raises on average when each turn multiplies them, as Chernoff's bound needs.

    Each is raised 1 above what it must be, which covers both rounding and the last sweep's changes.
    """
    for number in range(len(found.bounds) - 1):
        rise, sweeps = 1.0, 0
        while rise * powers[len(powers) - 1] > 0.5:
            rise, sweeps = 0.0, sweeps + 1
            for place in range(found.bounds[number], found.bounds[number + 1]):
                state = found.order[place]
                if state < graph.never:
                    weight = _weight(graph, allowed, at_risk, powers, weights, state)
                    if weight > 1e250 or sweeps > _MOST_SWEEPS:
                        return False
                    rise = max(rise, weight - weights[state] if found.heads[state] else 0.0)
                    weights[state] = weight
    return True


def _weight(graph: Graph, allowed: Flags, at_risk: Flags, powers: Floats, weights: Floats, state: int) -> float:
    most, stays = 1.0 if at_risk[state] else 0.0, False
    for choice in choices(graph, state):
        if allowed[choice]:
            start, end, shift = entries(graph, state, choice)
            onward = back = 0.0
            for entry in range(start, end):
                share = graph.patterns.chance[entry] * powers[graph.patterns.turns[entry]]
                if graph.target[entry + shift] == state:
                    back += share
                else:
                    onward += share * weights[graph.target[entry + shift]]
            stays = stays or back > 1 - 1e-12
            if onward > 0 and back <= 1 - 1e-12:
                most = max(most, (1 + onward) / (1 - back))
            elif at_risk[state] and back <= 1 - 1e-12:
                most = max(most, 1 / (1 - back))
    return 1e300 if stays and most > 0 else most


def gain_from_limit(task: Task, found: Components, values: Floats, loops: bool, limit: TurnLimit, care: Care) -> float:
    """How much more than its best `values` a player could get by letting the limit end the game.

    `loops` says whether play can go on for ever.
    """
    if limit.turns >= NO_LIMIT:
        return 0.0
    graph, cut_off = task.graph, values[task.graph.never]
    at_risk = (
        values[: graph.never] < cut_off - limit.aim / 4 if limit.pays_nothing else np.ones(graph.never, dtype=bool)
    )
    # Elsewhere being cut off is worth a trifle at most, and usually less than playing on.
    trifle = max(0.0, float(cut_off - values[: graph.never].min(where=~at_risk, initial=cut_off)))
    if not at_risk.any():
        return trifle
    spread = float(cut_off - values.min() if limit.pays_nothing else 2 * np.ptp(values))
    aim = TurnLimit(limit.turns, limit.aim / max(spread, limit.aim), limit.pays_nothing)
    gain = spread * overrun(graph, task.allowed, found, at_risk, aim, care).chance
    if gain > limit.aim and not loops:
        turns = Objective(np.zeros(1), np.eye(amounts(graph).shape[1])[TURNS])
        most = longest(task_for(graph, task.allowed, turns)._replace(per_move=1.0), found, care)[1]
        gain = min(gain, spread * _by_mean(most, int(graph.patterns.turns.max()), limit.turns).chance)
    if gain > limit.aim and limit.pays_nothing:
        return min(gain + trifle, _by_counting_down(task, found, values, limit))
    return gain + trifle


def _by_counting_down(task: Task, found: Components, values: Floats, limit: TurnLimit) -> float:
    """Backward induction from the limit. Once no state gains from it, none does when it is further off still."""
    graph, states = task.graph, len(values)
    layers = 1 + int(graph.patterns.turns.max())
    if layers > _MOST_LAYERS:
        return math.inf
    table = np.tile(np.concatenate([np.full(graph.never, values[graph.never]), values[graph.never :]]), layers)
    most_left = min(limit.turns, max(layers, _MOST_WORK // (20 * len(graph.target) + 3_000)))
    return _count_down(task, found, values, table, layers, states, limit.turns, most_left, limit.aim / 4)


@kernel
def _count_down(
    task: Task,
    found: Components,
    values: Floats,
    table: Floats,
    layers: int,
    states: int,
    limit: int,
    most: int,
    aim: float,
) -> float:
    """`table` is a ring of layers, each with every state's value when that many turns are left."""
    graph, quiet, bound = task.graph, 0, 0.0
    for left in range(1, most + 1):
        at, gain, rise, sweeps = left % layers * states, 0.0, 1.0, 0
        for state in range(graph.never):  # From below, since moves that take no turn may go round in circles.
            table[at + state] = WORST
        while rise > aim / 1e3:
            gain, rise, sweeps = 0.0, 0.0, sweeps + 1
            for state in found.order:
                if state < graph.never:
                    value = _best_with(task, table, layers, states, left, state, values[graph.never], sweeps == 1)
                    rise, gain = max(rise, abs(value - table[at + state])), max(gain, value - values[state])
                    table[at + state] = value
            if sweeps > _MOST_SWEEPS:
                return 1e300
        quiet, bound = (quiet + 1, max(bound, gain)) if gain <= aim else (0, 0.0)
        if quiet >= layers:
            return bound
        if left == limit:
            return max(0.0, table[at + START] - values[START])
    return 1e300


def _best_with(
    task: Task, table: Floats, layers: int, states: int, left: int, state: int, idle: float, first: bool
) -> float:
    graph, best = task.graph, WORST
    for choice in choices(graph, state):
        if task.allowed[choice]:
            start, end, shift = entries(graph, state, choice)
            total = task.rewards[row_of(graph, state, choice)]
            for entry in range(start, end):
                value = table[(left - graph.patterns.turns[entry]) % layers * states + graph.target[entry + shift]]
                total += graph.patterns.chance[entry] * (idle if first and value == WORST else value)
            best = max(best, total)
    return best
