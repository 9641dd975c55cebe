"""Maximal end components: the largest sets of states within which play can stay for ever, and go anywhere."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.components import Components, components
from rulewright.solver.graph import Graph, by_choice, choices, count_states, edges
from rulewright.solver.kernels import Flags, Ints, kernel


class EndComponents(NamedTuple):
    members: Ints
    leader: Ints
    """For each state, one member of its end component, or itself."""
    inside: Flags
    """The choices that keep within their end component."""


def end_components(graph: Graph, allowed: Flags, found: Components) -> EndComponents | None:
    """`found` may have been found with more choices than these."""
    inside, alive = allowed.copy(), np.zeros(count_states(graph), dtype=bool)
    _prune(graph, found, inside, alive)
    if not alive.any():
        return None
    inside &= by_choice(graph, alive)
    while _prune(graph, found := components(graph, inside), inside, alive):
        pass
    return EndComponents(np.flatnonzero(alive), found.label, inside) if alive.any() else None


@kernel
def _prune(graph: Graph, found: Components, inside: Flags, alive: Flags) -> int:
    """Drops the choices that may leave their component, or reach a state with none left. Returns how many."""
    dropped = 0
    for number in range(len(found.bounds) - 1):
        start, end, again = found.bounds[number], found.bounds[number + 1], True
        for place in range(start, end):
            alive[found.order[place]] = 1
        while again:
            again = False
            for place in range(start, end):
                state = found.order[place]
                if alive[state]:
                    left = 0
                    for choice in choices(graph, state):
                        if inside[choice] and _may_leave(graph, found, alive, state, choice):
                            inside[choice] = 0
                            dropped += 1
                        left |= inside[choice]
                    alive[state] = left
                    again = again or (left == 0 and found.heads[state] != 0)
    return dropped


def _may_leave(graph: Graph, found: Components, alive: Flags, state: int, choice: int) -> bool:
    for target, _ in edges(graph, state, choice):
        if not alive[target] or found.label[target] != found.label[state]:
            return True
    return False


@kernel
def lead_out(graph: Graph, loops: EndComponents, picked: Ints) -> None:
    """Gives each member whose pick is -1 a choice within its component that may bring it nearer to one with a pick."""
    changed, forwards = True, True
    while changed:
        changed, forwards = False, not forwards
        for place in range(len(loops.members)):
            state = loops.members[place if forwards else len(loops.members) - 1 - place]
            for choice in choices(graph, state):
                if picked[state] < 0 and loops.inside[choice]:
                    for target, _ in edges(graph, state, choice):
                        if picked[target] >= 0:
                            picked[state], changed = choice, True
