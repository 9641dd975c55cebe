"""The play that was found, in the two forms that it can take."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.graph import Graph, Policy, columns_of, every_choice
from rulewright.solver.kernels import Flags, Floats, Ints
from rulewright.solver.keys import KeySet
from rulewright.solver.reductions import blended, following
from rulewright.solver.sequence_form import Paths, Treeplex, weights_of


class Table(NamedTuple):
    """One side's play, by the number of a situation."""

    picks: Ints
    """The place of the action among the legal ones; or for a mix, -1 less where its shares start in `mixes`."""
    mixes: Floats


class ByState(NamedTuple):
    """For `best` seats that see the whole position. Side 0 is the first of them, and picks rows."""

    graph: Graph
    policy: Policy

    def chain(self, *, everywhere: bool = False) -> tuple[Graph, Flags]:
        return following(self.graph, self.policy, everywhere=everywhere)

    def mix(self, state: int, side: int) -> Floats:
        """The chance of each legal action. A side that has no say has one."""
        first, (rows, columns) = self.graph.first_choice[state], table_shape(self.graph, state)
        if rows > 1 and columns > 1:
            return self.policy.mixes[first + rows * side : first + rows + columns * side]
        count = (rows, columns)[side]
        return np.ones(1) if count == 1 else (np.arange(count) == self.policy.picked[state] - first).astype(float)

    def table(self, side: int) -> Table:
        first, columns = self.graph.first_choice[:-1], self.graph.patterns.columns[self.graph.pattern]
        rows = np.diff(self.graph.first_choice) // columns
        picks = np.where((rows, columns)[side] > 1, self.policy.picked - first, 0)
        return Table(np.where((rows > 1) & (columns > 1), -1 - first - rows * side, picks), self.policy.mixes)


class BySituation(NamedTuple):
    """For `best` seats that cannot tell some states apart."""

    graph: Graph
    sets: Ints
    """By side and then by state, the number of the situation, or -1 where that side does not decide."""
    keys: tuple[KeySet, ...]
    """By side, those of its situations."""
    sides: tuple[Treeplex, ...]
    mixes: tuple[Floats, ...]
    paths: Paths | None
    """None if a situation is only what the seat sees now, and not all that it has seen."""

    def chain(self, *, everywhere: bool = False) -> tuple[Graph, Flags]:
        chain = blended(self.graph, weights_of(self.graph, self.sets, self.sides, self.mixes))
        return chain, every_choice(chain)

    def mix(self, state: int, side: int) -> Floats:
        if side >= len(self.sets) or (number := self.sets[side][state]) < 0:
            return np.ones(1)
        return self.mixes[side][self.sides[side].first[number] : self.sides[side].first[number + 1]]

    def table(self, side: int) -> Table:
        return Table(-1 - self.sides[side].first[:-1], self.mixes[side])


Strategy = ByState | BySituation


def table_shape(graph: Graph, state: int) -> tuple[int, int]:
    columns = int(columns_of(graph, state))
    return int(graph.first_choice[state + 1] - graph.first_choice[state]) // columns, columns
