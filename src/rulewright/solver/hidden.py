"""Games with hidden information: two seats' equilibrium, or one seat's best reply, over the tree of all histories."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.cfr import minimise_regret
from rulewright.solver.equilibrium import lead_of_first
from rulewright.solver.exploring import Space
from rulewright.solver.kernels import Floats
from rulewright.solver.model import scale_of, scaled
from rulewright.solver.problem import Means
from rulewright.solver.progress import IMPROVING
from rulewright.solver.refusals import UnsolvableError
from rulewright.solver.sequence_form import (
    ForgetfulError,
    SequenceForm,
    best_reply,
    gap,
    mixes_of,
    plan_of,
    sequence_form,
)
from rulewright.solver.situations import situations
from rulewright.solver.strategies import BySituation
from rulewright.solver.values import Care

_LOOSE = 1e-5
"""For an aim no finer than this, regret minimisation is done before SciPy has been imported."""
_LARGEST_PROGRAM = 500_000
"""Sequences and payoffs."""
_TREMBLE = 1e-6


class HiddenPlay(NamedTuple):
    strategy: BySituation
    gap: float
    """What the `best` seats could gain by their best replies, in all."""
    rounding: float


def solve_tree(space: Space, means: Means, aim: float) -> HiddenPlay:
    model, best = space.model, space.problem.best
    sets, keys = situations(space, means)
    objective = lead_of_first(model) if len(best) == 2 else model.payoff(best[0])
    scale, both = scale_of(model.graph, objective), np.pad(sets, ((0, 2 - len(best)), (0, 0)), constant_values=-1)
    try:
        form = sequence_form(model.graph, both, scaled(objective, 1 / scale))
    except ForgetfulError:
        raise UnsolvableError("Two histories have been given one key by chance. Change any parameter.") from None
    if len(best) == 2:
        care = Care(report=lambda done, most: means.progress(IMPROVING, done, most), threads=means.threads)
        mixes = _equilibrium(form, aim / scale, aim < _LOOSE * min(1.0, scale), care)
    else:
        mixes = best_reply(form, 0, np.ones(1))[1], np.ones(1)
    strategy = BySituation(model.graph, sets, keys, form.sides, mixes, form.paths)
    return HiddenPlay(strategy, scale * gap(form, mixes) if len(best) == 2 else 0.0, 2 * scale * form.rounding)


def _equilibrium(form: SequenceForm, aim: float, exactly: bool, care: Care) -> tuple[Floats, Floats]:
    tried = []
    if exactly and len(form.payoffs.amounts) + sum(side.first[-1] for side in form.sides) <= _LARGEST_PROGRAM:
        from rulewright.solver.linear_program import solve_exactly

        if plans := solve_exactly(form):
            tried.append(_completed(form, plans))
    if not tried or gap(form, tried[0]) > max(aim, form.rounding):
        tried.append(minimise_regret(form, max(aim, form.rounding), care))
    return min(tried, key=lambda mixes: gap(form, mixes))


def _completed(form: SequenceForm, mixes: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """Where a side's own play never leads, any action would do. A person who follows hints loosely wants a good one."""
    completed = []
    for side, (own, other) in enumerate((form.sides, form.sides[::-1])):
        reply = best_reply(form, side, mixes_of(other, mixes[1 - side] + _TREMBLE))[1]
        completed.append(mixes_of(own, plan_of(own, mixes[side]), reply))
    return completed[0], completed[1]
