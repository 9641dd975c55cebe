"""Follows a Markov chain turn by turn up to its limit, which takes no more states than the game without one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.chains import Forecast
from rulewright.solver.components import components
from rulewright.solver.graph import (
    DROPPED,
    FORGONE,
    REWARDS,
    ROUNDING,
    STAKE,
    START,
    TURNS,
    Graph,
    count_states,
    entries,
    every_choice,
    row_of,
)
from rulewright.solver.kernels import Floats, Ints, add_exactly, bound
from rulewright.solver.model import Model
from rulewright.solver.values import Care

_NEGLIGIBLE = 1e-30
_MOST_SWEEPS, _MOST_LAYERS, _MOST_WORK, _WORK_AT_ONCE = 20_000, 16, 10**11, 10**8
_MOVES, _LEFT, _MEETING, _PASSING, _AGED_STAKES, _AMOUNTS = range(6)
"""The totals: the mean moves; the chance too small to follow; that of ending with the very move that meets the limit;
that of a move that goes past it; and turns and stakes times the moves so far. Then the amounts, and the endings."""


class _Flow(NamedTuple):
    masses: Floats
    """A ring of layers, each with the chance of being in every state on one turn."""
    ages: Floats
    """Likewise, times the moves so far. Rounding grows with those."""
    totals: Floats
    lost: Floats
    turns: Ints
    """The next, that at which to pause, and the limit."""


def _follow(graph: Graph, order: Ints, flow: _Flow) -> int:
    """Returns 0 if moves that take no turn go round in circles for too long."""
    states = len(graph.pattern)
    for turn in range(flow.turns[0], flow.turns[1]):
        at, moved, sweeps = turn % (len(flow.masses) // states) * states, True, 0
        while moved:
            moved, sweeps = False, sweeps + 1
            for place in range(len(order) - 1, -1, -1):
                if flow.masses[at + order[place]] > 0:
                    moved |= _pass_on(graph, flow, turn, at, order[place])
            if sweeps > _MOST_SWEEPS:
                return 0
    flow.turns[0] = flow.turns[1]
    return 1


def _pass_on(graph: Graph, flow: _Flow, turn: int, at: int, state: int) -> bool:
    """Whether any of the state's chance stays in this turn."""
    patterns, states, choice, stays = graph.patterns, len(graph.pattern), graph.first_choice[state], False
    mass, width = flow.masses[at + state], len(patterns.amounts) // len(patterns.columns)
    age, flow.masses[at + state], flow.ages[at + state] = flow.ages[at + state] + mass, 0.0, 0.0
    if mass < _NEGLIGIBLE:
        flow.totals[_LEFT] += mass
        return False
    first = row_of(graph, state, choice) * width
    flow.totals[_MOVES] += mass
    flow.totals[_AGED_STAKES] += age * (patterns.amounts[first + TURNS] + patterns.amounts[first + STAKE])
    for amount in range(width):
        add_exactly(
            flow.totals, _AMOUNTS + amount, flow.lost, _AMOUNTS + amount, mass * patterns.amounts[first + amount]
        )
    start, end, shift = entries(graph, state, choice)
    for entry in range(start, end):
        target, chance, then = graph.target[entry + shift], patterns.chance[entry], turn + patterns.turns[entry]
        if then >= flow.turns[2] and (target >= graph.never or then > flow.turns[2]):
            flow.totals[_MEETING if then == flow.turns[2] else _PASSING] += mass * chance
        if target >= graph.never or then >= flow.turns[2]:
            ending = _AMOUNTS + width + max(0, target - graph.never)
            add_exactly(flow.totals, ending, flow.lost, ending, mass * chance)
        else:
            cell = then % (len(flow.masses) // states) * states + target
            flow.masses[cell] += mass * chance
            flow.ages[cell] += age * chance
            stays = stays or then == turn
    return stays


def forecast_to_limit(
    model: Model, limit: int, last_move_counts: bool, most_unsure: float, care: Care
) -> Forecast | None:
    """None where it cannot tell what the rules would do at the limit, or would take too long.

    `last_move_counts` says that an ending beats the limit when one move brings both. A game that is cut off must pay
    nothing beyond its rewards.
    """
    graph, states, width = model.graph, count_states(model.graph), REWARDS + model.seats
    layers, size = 1 + int(graph.patterns.turns.max()), len(graph.target) + 100
    if layers > _MOST_LAYERS:
        return None
    order, totals = components(graph, every_choice(graph)).order, _AMOUNTS + width + len(model.names)
    turns = np.array([0, 0, limit], dtype=np.int64)
    flow = _Flow(np.zeros(layers * states), np.zeros(layers * states), np.zeros(totals), np.zeros(totals), turns)
    flow.masses[START], follow = 1.0, bound(_follow, graph, order, flow)
    while turns[0] < limit and flow.masses.any():
        turns[1] = min(limit, turns[0] + 1 + _WORK_AT_ONCE // size)
        if turns[0] * size > _MOST_WORK or not follow():
            return None
        care.report(int(turns[0] * states // limit), states)
    sums = flow.totals + flow.lost
    amounts, endings = sums[_AMOUNTS : _AMOUNTS + width], sums[_AMOUNTS + width :]
    each_move = graph.fuzz + ROUNDING * (4 + layers * np.bincount(graph.target)[: graph.never].max())
    unsure = sums[_LEFT] + amounts[DROPPED] + sums[_PASSING] + (0.0 if last_move_counts else sums[_MEETING])
    if unsure > most_unsure:
        return None
    error, of_stakes = each_move * sums[_MOVES] + unsure, each_move * sums[_AGED_STAKES]
    chances, reasons = (
        {str(name): min(1.0, float(endings[names == name].sum())) for name in dict.fromkeys(names[endings > 0]) if name}
        for names in map(np.array, (model.names, model.reasons))
    )
    largest = 2 * np.abs(model.payoffs).max() + limit * graph.patterns.amounts[STAKE::width].max()
    return Forecast(
        chances,
        reasons,
        np.minimum(1.0, endings @ model.winners).tolist(),
        (endings @ model.payoffs + amounts[REWARDS:]).tolist(),
        float(error * max(1.0, largest) + of_stakes * (amounts[STAKE] > 0) + amounts[FORGONE]),
        float(amounts[TURNS]),
        float(of_stakes + unsure * limit),
    )
