"""Counterfactual regret minimisation on the sequence form.

Discounted CFR (Brown and Sandholm, 2019) is the quicker in poker, and predictive CFR+ (Farina, Kroer and Sandholm,
2021) in most other games. So both are started, and the one that falls far behind is dropped.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.kernels import Floats, Ints, bound
from rulewright.solver.sequence_form import Payoffs, SequenceForm, Treeplex, gap, mixes_of, realise
from rulewright.solver.values import Care

MOST_WORK = 2 * 10**10
"""Rounds times the size of the game. It is a minute or so."""
_FIRST_ROUNDS, _FAR_BEHIND, _WORK_AT_ONCE = 16, 3.0, 2 * 10**8


class _Learner(NamedTuple):
    side: Treeplex
    regrets: Floats
    mixes: Floats
    plan: Floats
    total: Floats
    """Of the plans so far, with the later ones counting for more."""
    worth: Floats


def _learn(
    learner: _Learner, own: Ints, other: Ints, amounts: Floats, theirs: Floats, sign: float, t: int, predicts: int
) -> None:
    side, regrets, mixes, plan, total, worth = learner
    for sequence in range(len(worth)):
        worth[sequence] = 0.0
    for entry in range(len(amounts)):
        worth[own[entry]] += amounts[entry] * theirs[other[entry]]
    kept = 1.0 if predicts else t**1.5 / (t**1.5 + 1)
    forgiven, hope = (0.0, 1.0) if predicts else (0.5, 0.0)
    for number in range(len(side.parent) - 1, -1, -1):
        first, end, value, positive = side.first[number], side.first[number + 1], 0.0, 0.0
        for sequence in range(first, end):
            value += mixes[sequence] * worth[sequence]
        for sequence in range(first, end):
            gain = sign * (worth[sequence] - value)
            regret = regrets[sequence] + gain
            regrets[sequence] = regret = kept * max(regret, 0.0) + forgiven * min(regret, 0.0)
            mixes[sequence] = share = max(0.0, regret + hope * gain)
            positive += share
        scale, even = (1 / positive, 0.0) if positive > 1e-300 else (0.0, 1 / (end - first))
        for sequence in range(first, end):
            mixes[sequence] = mixes[sequence] * scale + even
        worth[side.parent[number]] += value
    realise(side, mixes, plan)
    for sequence in range(len(plan)):
        total[sequence] += float(t) * t * plan[sequence]


def _play_rounds(rows: _Learner, columns: _Learner, payoffs: Payoffs, rounds: Ints, predicts: int) -> None:
    if rounds[0] == 0:
        realise(columns.side, columns.mixes, columns.plan)
    for t in range(rounds[0] + 1, rounds[1] + 1):
        _learn(rows, payoffs.rows, payoffs.columns, payoffs.amounts, columns.plan, 1.0, t, predicts)
        _learn(columns, payoffs.columns, payoffs.rows, payoffs.amounts, rows.plan, -1.0, t, predicts)
    rounds[0] = rounds[1]


class _Method:
    def __init__(self, form: SequenceForm, predicts: bool) -> None:
        self.form, self.gap, self._rounds = form, np.inf, np.zeros(2, dtype=np.int64)
        self._learners = [_new_learner(side) for side in form.sides]
        self._play = bound(_play_rounds, *self._learners, form.payoffs, self._rounds, int(predicts))

    def play_until(self, rounds: int) -> None:
        self._rounds[1] = rounds
        self._play()
        rows, columns = (mixes_of(learner.side, learner.total) for learner in self._learners)
        self.mixes = rows, columns
        self.gap = gap(self.form, self.mixes)


def _new_learner(side: Treeplex) -> _Learner:
    regrets, plan, total, worth = np.zeros((4, side.first[-1]))
    return _Learner(side, regrets, mixes_of(side, total), plan, total, worth)


def minimise_regret(form: SequenceForm, aim: float, care: Care) -> tuple[Floats, Floats]:
    """Goes on until the two best replies gain under `aim` together, or it has done its share of work."""
    methods, rounds = [_Method(form, False), _Method(form, True)], 0
    size = len(form.payoffs.amounts) + 4 * sum(int(side.first[-1]) for side in form.sides)
    most = max(1_000, min(MOST_WORK // size, 2_000_000))
    while rounds < most and methods[0].gap > aim:
        rounds = min(most, rounds + max(_FIRST_ROUNDS, min(rounds // 6, _WORK_AT_ONCE // size)))
        care.threads.map(lambda method: method.play_until(rounds), methods)  # noqa: B023
        methods.sort(key=lambda method: method.gap)
        if rounds >= 8 * _FIRST_ROUNDS and methods[-1].gap > _FAR_BEHIND * methods[0].gap:
            del methods[1:]
        care.report(rounds, most)
    return methods[0].mixes
