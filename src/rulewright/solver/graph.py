"""A game as a Markov decision process: its states, their choices, and where chance leads from each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rulewright.solver.kernels import Flags, Floats, Ints, kernel

START = 0
"""The state before the game is set up."""
ROUNDING = 2.0**-53
TURNS, STAKE, DROPPED, FORGONE, REWARDS = range(5)
"""What a choice comes to on average: its turns; the size of its rewards, whatever their sign; the chance that was too
small to follow; what that chance may have paid in rewards; and from REWARDS on, each seat's reward."""


class Patterns(NamedTuple):
    """All about a state's choices but where they lead. Most states share a few patterns, which saves most of a graph.

    A pattern is a run of rows, one for each choice, and a row is a run of entries, one for each edge.
    """

    columns: Ints
    """At a pattern's first row. The choices form a table: one seat picks the row, and the other the column."""
    first_entry: Ints
    amounts: Floats
    """For each row, TURNS and the rest."""
    chance: Floats
    turns: Ints


class Graph(NamedTuple):
    first_choice: Ints
    first_edge: Ints
    """By state, as is `pattern`, which is the number of a first row."""
    pattern: Ints
    target: Ints
    patterns: Patterns
    never: int
    """Where play that never ends is led. It and the states after it are the endings, which have no choices."""
    fuzz: float
    """No chance, and no sum over one choice, is out by more than this share through rounding."""


class Policy(NamedTuple):
    picked: Ints
    """Each state's choice, where at most one seat has any say."""
    mixes: Floats
    """Elsewhere, from the state's first choice on: each row's share, and then each column's."""


class Objective(NamedTuple):
    """Something that play adds up."""

    final: Floats
    """For each ending, from `never` on."""
    weights: Floats
    """For each of a choice's amounts."""


def row_of(graph: Graph, state: int, choice: int) -> int:
    return graph.pattern[state] + choice - graph.first_choice[state]  # type: ignore[no-any-return]


def choices(graph: Graph, state: int) -> Iterator[int]:
    yield from range(graph.first_choice[state], graph.first_choice[state + 1])


def columns_of(graph: Graph, state: int) -> int:
    return graph.patterns.columns[graph.pattern[state]]  # type: ignore[no-any-return]


def entries(graph: Graph, state: int, choice: int) -> tuple[int, int, int]:
    """A choice's first entry and its end, and what to add to an entry's number to get its edge's."""
    first, row = graph.patterns.first_entry, row_of(graph, state, choice)
    return first[row], first[row + 1], graph.first_edge[state] - first[graph.pattern[state]]


def edges(graph: Graph, state: int, choice: int) -> Iterator[tuple[int, float]]:
    """Each target, with its chance."""
    start, end, shift = entries(graph, state, choice)
    for entry in range(start, end):
        yield graph.target[entry + shift], graph.patterns.chance[entry]


def shares(graph: Graph, policy: Policy, state: int, choice: int) -> tuple[float, float]:
    """How often the policy picks a choice's row, and its column."""
    first, columns = graph.first_choice[state], columns_of(graph, state)
    count = graph.first_choice[state + 1] - first
    if 1 < columns < count:
        row, column = divmod(choice - first, columns)
        return policy.mixes[first + row], policy.mixes[first + count // columns + column]
    share = 1.0 if choice == policy.picked[state] else 0.0
    return (share, 1.0) if columns == 1 else (1.0, share)


def count_states(graph: Graph) -> int:
    return len(graph.pattern)


def every_choice(graph: Graph) -> Flags:
    return np.ones(graph.first_choice[-1], dtype=bool)


def owners(graph: Graph) -> Ints:
    """The state of each choice."""
    return np.repeat(np.arange(count_states(graph), dtype=np.int32), np.diff(graph.first_choice))


def by_choice(graph: Graph, of_states: Flags) -> Flags:
    return np.repeat(of_states, np.diff(graph.first_choice))


def rows(graph: Graph) -> Ints:
    """The row of each choice."""
    return by_choice(graph, graph.pattern - graph.first_choice[:-1]) + np.arange(graph.first_choice[-1], dtype=np.int32)


def amounts(graph: Graph) -> Floats:
    """As a table, by row."""
    return graph.patterns.amounts.reshape(len(graph.patterns.columns), -1)


def with_endings(graph: Graph, final: Floats) -> Floats:
    """A value for each state: the given one for an ending, and otherwise 0."""
    values = np.zeros(count_states(graph))
    values[graph.never :] = final
    return values


def blank_policy(graph: Graph) -> Policy:
    return Policy(graph.first_choice[:-1].copy(), np.zeros(graph.first_choice[-1]))


@kernel
def _measure_tables(graph: Graph, largest: Ints) -> None:
    for state in range(graph.never):
        count, columns = graph.first_choice[state + 1] - graph.first_choice[state], columns_of(graph, state)
        if 1 < columns < count:
            largest[0], largest[1] = max(largest[0], count // columns), max(largest[1], columns)


def largest_table(graph: Graph) -> tuple[int, int]:
    """The most rows and the most columns where two seats choose at once; zeros if they never do."""
    largest = np.zeros(2, dtype=np.int64)
    if graph.patterns.columns.max() > 1:
        _measure_tables(graph, largest)
    return int(largest[0]), int(largest[1])
