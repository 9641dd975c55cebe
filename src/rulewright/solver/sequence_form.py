"""A game with hidden information in sequence form: each side's information sets, and one sparse matrix of payoffs.

A sequence is an action in an information set, and with perfect recall stands for all of that side's play up to there.
Sequence 0 is the empty one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.components import most_moves
from rulewright.solver.graph import (
    DROPPED,
    ROUNDING,
    START,
    Graph,
    Objective,
    amounts,
    by_choice,
    choices,
    columns_of,
    count_states,
    edges,
    every_choice,
    owners,
    row_of,
)
from rulewright.solver.kernels import Floats, Ints, kernel
from rulewright.solver.values import task_for


class Treeplex(NamedTuple):
    """One side's information sets, each after the one that leads to it."""

    first: Ints
    """Each set's first sequence, and then their end."""
    parent: Ints
    """The sequence that leads to each set."""


class Payoffs(NamedTuple):
    """By coordinates: what the first side gets where two sequences meet, times the chance that the dice allow it."""

    rows: Ints
    columns: Ints
    amounts: Floats


class Paths(NamedTuple):
    """How each state is reached."""

    chance: Floats
    """As far as it is up to the dice and the given bots."""
    rows: Ints
    """The sequence of the side that picks rows, and `columns` the other's."""
    columns: Ints


class SequenceForm(NamedTuple):
    sides: tuple[Treeplex, Treeplex]
    payoffs: Payoffs
    paths: Paths
    rounding: float
    """No value that is worked out from these is out by more."""


class ForgetfulError(Exception):
    """An information set can be reached after different actions of its own side."""


def sequence_form(graph: Graph, sets: Ints, objective: Objective) -> SequenceForm:
    """`sets` has a row for each side, with each state's information set, or -1 where that side does not decide.

    Every edge must lead to a later state, and sets must be numbered as they first come.
    """
    states, columns = count_states(graph), graph.patterns.columns[graph.pattern[: graph.never]]
    sides = []
    for own, actions in zip(sets, (np.diff(graph.first_choice[: graph.never + 1]) // columns, columns), strict=True):
        sizes = np.zeros(own.max() + 1, dtype=np.int32)
        sizes[own[own >= 0]] = actions[own >= 0]
        sides.append(Treeplex(np.cumsum(np.append(1, sizes), dtype=np.int32), np.full(len(sizes), -1, dtype=np.int32)))
    paths = Paths(np.zeros(states), np.zeros(states, dtype=np.int32), np.zeros(states, dtype=np.int32))
    room, task = graph.first_choice[-1], task_for(graph, every_choice(graph), objective)
    payoffs = Payoffs(np.zeros(room, dtype=np.int32), np.zeros(room, dtype=np.int32), np.zeros(room))
    count = _follow(graph, sets[0], sets[1], sides[0], sides[1], task.rewards, objective.final, paths, payoffs)
    if count < 0:
        raise ForgetfulError
    payoffs = Payoffs(*(each[:count].copy() for each in payoffs))
    # The longest of the sums: into a state, of a sequence's payoffs, and of the sets that follow it.
    merged = graph.target[graph.target < graph.never], payoffs.rows, payoffs.columns, *(side.parent for side in sides)
    terms, depth = sum(int(np.bincount(each).max(initial=0)) for each in merged), most_moves(graph)
    largest = float(np.abs(objective.final).max() + depth * np.abs(task.rewards).max())
    each_move = graph.fuzz + ROUNDING * (terms + 8) + 2 * float(amounts(graph)[:, DROPPED].max())
    return SequenceForm((sides[0], sides[1]), payoffs, paths, depth * (largest * each_move + float(task.doubts.max())))


def _enter(side: Treeplex, number: int, sequence: int) -> bool:
    if number >= 0 and side.parent[number] < 0:
        side.parent[number] = sequence
    return number < 0 or side.parent[number] == sequence


@kernel
def _follow(
    graph: Graph,
    row_sets: Ints,
    column_sets: Ints,
    by_rows: Treeplex,
    by_columns: Treeplex,
    rewards: Floats,
    final: Floats,
    paths: Paths,
    payoffs: Payoffs,
) -> int:
    """Returns how many payoffs there are, or -1 if recall is not perfect."""
    paths.chance[START], count = 1.0, 0
    for state in range(graph.never):
        row_set, column_set, width = row_sets[state], column_sets[state], columns_of(graph, state)
        if not (_enter(by_rows, row_set, paths.rows[state]) and _enter(by_columns, column_set, paths.columns[state])):
            return -1
        for choice in choices(graph, state):
            row, column = divmod(choice - graph.first_choice[state], width)
            row = by_rows.first[row_set] + row if row_set >= 0 else paths.rows[state]
            column = by_columns.first[column_set] + column if column_set >= 0 else paths.columns[state]
            amount = rewards[row_of(graph, state, choice)]
            for target, chance in edges(graph, state, choice):
                if target >= graph.never:
                    amount += chance * final[target - graph.never]
                    continue
                if paths.chance[target] > 0 and (paths.rows[target] != row or paths.columns[target] != column):
                    return -1
                paths.chance[target] += paths.chance[state] * chance
                paths.rows[target], paths.columns[target] = row, column
            if amount != 0:
                payoffs.rows[count], payoffs.columns[count] = row, column
                payoffs.amounts[count] = paths.chance[state] * amount
                count += 1
    return count


def realise(side: Treeplex, mixes: Floats, plan: Floats) -> None:
    """From each action's chance in its set, to each sequence's chance."""
    plan[0] = 1.0
    for number in range(len(side.parent)):
        for sequence in range(side.first[number], side.first[number + 1]):
            plan[sequence] = plan[side.parent[number]] * mixes[sequence]


def plan_of(side: Treeplex, mixes: Floats) -> Floats:
    plan = np.zeros(len(mixes))
    kernel(realise)(side, mixes, plan)
    return plan


@kernel
def _pick_best(side: Treeplex, worth: Floats, mixes: Floats) -> float:
    for number in range(len(side.parent) - 1, -1, -1):
        best = side.first[number]
        for sequence in range(side.first[number], side.first[number + 1]):
            best = sequence if worth[sequence] > worth[best] else best
        mixes[best] = 1.0
        worth[side.parent[number]] += worth[best]
    return worth[0]  # type: ignore[no-any-return]


def best_reply(form: SequenceForm, side: int, theirs: Floats) -> tuple[float, Floats]:
    """What a side can get against the other's mixes, and the mixes that get it."""
    own, other = (form.payoffs.rows, form.payoffs.columns)[:: 1 - 2 * side]
    weights = (1 - 2 * side) * form.payoffs.amounts * plan_of(form.sides[1 - side], theirs)[other]
    worth = np.bincount(own, weights, minlength=form.sides[side].first[-1]).astype(float)
    mixes = np.zeros(len(worth))
    return _pick_best(form.sides[side], worth, mixes), mixes


def gap(form: SequenceForm, mixes: tuple[Floats, Floats]) -> float:
    """What the two best replies gain together."""
    return max(0.0, best_reply(form, 0, mixes[1])[0] + best_reply(form, 1, mixes[0])[0])


def mixes_of(side: Treeplex, plan: Floats, otherwise: Floats | None = None) -> Floats:
    """From a weight for each sequence. A set that has none is played as `otherwise` says, or else evenly."""
    if not len(side.parent):
        return np.ones(1)
    sizes = np.diff(side.first, prepend=0)
    totals = np.repeat(np.add.reduceat(plan, np.append(0, side.first[:-1])), sizes)
    return np.divide(
        plan, totals, out=1 / np.repeat(sizes, sizes) if otherwise is None else otherwise, where=totals > 0
    )


def weights_of(graph: Graph, sets: Ints, sides: tuple[Treeplex, ...], mixes: tuple[Floats, ...]) -> Floats:
    """How often each of the graph's choices is taken in its state."""
    state = owners(graph)
    places = divmod(np.arange(len(state)) - graph.first_choice[state], graph.patterns.columns[graph.pattern[state]])
    weights = np.ones(len(state))
    for own, side, mix, place in zip(sets, sides, mixes, places, strict=False):
        numbers = by_choice(graph, np.pad(own, (0, count_states(graph) - len(own))))
        weights[numbers >= 0] *= mix[side.first[numbers[numbers >= 0]] + place[numbers >= 0]]
    return weights
