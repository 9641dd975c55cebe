"""A player that does not cheat, for a game whose histories are too many to solve it exactly.

It goes by what its seat sees now. In each such situation it takes the action that does best over the states that look
alike, weighted by how often play is in each: first judged by open-hands values, as in QMDP, and then by its own.
"""

from __future__ import annotations

import numpy as np

from rulewright.solver.chains import Chain
from rulewright.solver.components import Components, components
from rulewright.solver.exploring import Space
from rulewright.solver.graph import START, Graph, Objective, Policy, choices, count_states, edges, every_choice
from rulewright.solver.kernels import Floats, Ints, kernel
from rulewright.solver.problem import Means
from rulewright.solver.sequence_form import Treeplex
from rulewright.solver.situations import situations
from rulewright.solver.strategies import BySituation, ByState
from rulewright.solver.sweeps import WORST, Task, weigh
from rulewright.solver.values import Care, task_for

_ROUNDS, _SWEEPS = 8, 30
_STRAYING, _LASTING, _HASTE = 1e-4, 1 - 1e-4, 1e-9
"""Play is taken to stray now and then, so that every state has some weight; and to fade, so that all are finite.
Of equal actions, haste takes one that leaves the state."""


@kernel
def _count_visits(graph: Graph, picked: Ints, found: Components, waiting: Floats, visits: Floats) -> None:
    """Roughly."""
    waiting[START] = 1.0
    for number in range(len(found.bounds) - 2, -1, -1):
        start, end = found.bounds[number], found.bounds[number + 1]
        for _ in range(1 if end - start == 1 else _SWEEPS):
            for place in range(end - 1, start - 1, -1):
                state = found.order[place]
                if state < graph.never and waiting[state] > 1e-3 * visits[state]:
                    _visit(graph, picked[state], state, waiting, visits)


def _visit(graph: Graph, pick: int, state: int, waiting: Floats, visits: Floats) -> None:
    stays = 0.0
    for target, chance in edges(graph, state, pick):
        stays += chance if target == state else 0.0
    times = waiting[state] / (1 - _LASTING * stays)
    visits[state] += times
    for choice in choices(graph, state):
        share = (
            _LASTING
            if choice == pick
            else _STRAYING * (1 - stays) / (graph.first_choice[state + 1] - graph.first_choice[state])
        )
        for target, chance in edges(graph, state, choice):
            waiting[target] += times * share * chance
    waiting[state] = 0.0


@kernel
def _pick(task: Task, values: Floats, visits: Floats, sets: Ints, first: Ints, worth: Floats, places: Ints) -> None:
    graph = task.graph
    for state in range(graph.never):
        if sets[state] >= 0:
            for choice in choices(graph, state):
                gain, leaves = weigh(task, values, state, choice)
                sequence = first[sets[state]] + choice - graph.first_choice[state]
                worth[sequence] += max(visits[state], 1e-200) * (gain + _HASTE * min(leaves, 1e-3))
    for number in range(len(places)):
        most = WORST
        for sequence in range(first[number], first[number + 1]):
            if worth[sequence] > most:
                most, places[number] = worth[sequence], sequence - first[number]


def fair_player(space: Space, open_hands: ByState, objective: Objective, means: Means, care: Care) -> BySituation:
    graph, states = space.model.graph, count_states(space.model.graph)
    (sets,), keys = situations(space, means)
    deciding = np.flatnonzero(sets >= 0)
    sizes = np.zeros(sets.max() + 1, dtype=np.int32)
    sizes[sets[deciding]] = np.diff(graph.first_choice)[deciding]
    first = np.cumsum(np.append(1, sizes), dtype=np.int32)
    task = task_for(graph, every_choice(graph), objective)
    found, picked = components(graph, task.allowed), open_hands.policy.picked
    values, tried = _values(graph, picked, objective, care), list[tuple[float, Ints]]()
    ceiling = values[START]
    for _ in range(_ROUNDS):
        visits, places = np.zeros(states), np.zeros(len(sizes), dtype=np.int32)
        _count_visits(graph, picked, found, np.zeros(states), visits)
        _pick(task, values, visits, sets, first, np.zeros(first[-1]), places)
        picked = graph.first_choice[:-1].copy()
        picked[deciding] += places[sets[deciding]]
        values = _values(graph, picked, objective, care)
        tried.append((float(values[START]), places))
        gains = [value for value, _ in tried[-2:]]
        if ceiling - gains[-1] < 1e-9 or (len(gains) == 2 and abs(gains[1] - gains[0]) < (ceiling - gains[1]) / 100):
            break
    mixes = np.zeros(first[-1])
    mixes[first[:-1] + max(tried, key=lambda each: each[0])[1]] = 1.0
    return BySituation(graph, sets[None], keys, (Treeplex(first, np.zeros_like(sizes)),), (mixes,), None)


def _values(graph: Graph, picked: Ints, objective: Objective, care: Care) -> Floats:
    play = ByState(graph, Policy(picked, np.zeros(0)))
    return Chain(*play.chain(everywhere=True), care, everywhere=True).values(objective)
