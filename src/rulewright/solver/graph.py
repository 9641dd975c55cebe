"""A game's states, their choices and where chance leads from each."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.engine.outcomes import Outcome
from rulewright.solver.kernels import Flags, Floats, Ints

START = 0
"""The state before the game is set up. Each Outcome's number is the state of having ended that way."""
ENDINGS = len(Outcome)
NEVER = int(Outcome.UNFINISHED)
"""Where play that never ends is led."""
ROUNDING = 2.0**-53


class Graph(NamedTuple):
    """A state's choices form a table, row by row: one seat picks the row and the other the column."""

    first_choice: Ints
    columns: Ints
    first_edge: Ints
    turns: Floats
    """How many a choice takes, on average."""
    target: Ints
    chance: Floats
    fuzz: float
    """No chance, and no sum over one choice, is out by more than this share through rounding."""


class Policy(NamedTuple):
    picked: Ints
    """Each state's choice, where at most one seat has any say."""
    mixes: Floats
    """Elsewhere, from the state's first choice on: each row's share, and then each column's."""


def count_states(graph: Graph) -> int:
    return len(graph.columns)


def owners(graph: Graph) -> Ints:
    """The state of each choice."""
    return np.repeat(np.arange(count_states(graph), dtype=np.int32), np.diff(graph.first_choice))


def every_choice(graph: Graph) -> Flags:
    return np.ones(len(graph.turns), dtype=bool)


def endings(graph: Graph) -> list[int]:
    """The outcomes that some choice can lead to."""
    return np.flatnonzero(np.bincount(graph.target[graph.target < ENDINGS])).tolist()


def with_payoffs(graph: Graph, payoffs: Floats) -> Floats:
    """A value for each state: its payoff for an ending, and otherwise 0."""
    values = np.zeros(count_states(graph))
    values[:ENDINGS] = payoffs
    return values


def blank_policy(graph: Graph) -> Policy:
    return Policy(graph.first_choice[:-1].copy(), np.zeros(len(graph.turns)))


def shares(graph: Graph, policy: Policy, state: int, choice: int) -> tuple[float, float]:
    """How often the policy picks a choice's row, and its column."""
    first, columns = graph.first_choice[state], graph.columns[state]
    rows = (graph.first_choice[state + 1] - first) // columns
    if rows > 1 and columns > 1:
        row, column = divmod(choice - first, columns)
        return policy.mixes[first + row], policy.mixes[first + rows + column]
    share = 1.0 if choice == policy.picked[state] else 0.0
    return (share, 1.0) if columns == 1 else (1.0, share)
