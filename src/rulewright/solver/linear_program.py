"""An exact equilibrium of the sequence form, by the linear program of Koller, Megiddo and von Stengel."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array, hstack

from rulewright.solver.kernels import Floats
from rulewright.solver.sequence_form import SequenceForm, Treeplex, mixes_of

_MOST_ITERATIONS, _NOISE = 100_000, 1e-12


def _flow(side: Treeplex) -> Any:
    """The empty sequence has chance 1, and each set's sequences add up to the one that leads there."""
    sets, sequences = len(side.parent), int(side.first[-1])
    rows = np.concatenate([np.repeat(np.arange(sets + 1), np.diff(side.first, prepend=0)), np.arange(1, sets + 1)])
    columns = np.concatenate([np.arange(sequences), side.parent])
    return coo_array((np.append(np.ones(sequences), -np.ones(sets)), (rows, columns)), shape=(sets + 1, sequences))


def solve_exactly(form: SequenceForm) -> tuple[Floats, Floats] | None:
    """The first side's plan and the second's values are the variables. The second's plan is then the dual."""
    ours, theirs = map(_flow, form.sides)
    (sets, sequences), (their_sets, their_sequences) = ours.shape, theirs.shape
    # HiGHS takes entries under 1e-9 for zeros, and its tolerances are absolute.
    amounts = form.payoffs.amounts / (np.abs(form.payoffs.amounts).max(initial=0.0) or 1.0)
    payoffs = coo_array((amounts, (form.payoffs.columns, form.payoffs.rows)), shape=(their_sequences, sequences))
    first_value = np.arange(sequences + their_sets) == sequences
    result = linprog(  # type: ignore[call-overload]  # The stubs leave out sparse matrices.
        -first_value.astype(float),
        A_ub=hstack([-payoffs, theirs.T]),
        b_ub=np.zeros(their_sequences),
        A_eq=hstack([ours, coo_array((sets, their_sets))]),
        b_eq=(np.arange(sets) == 0).astype(float),
        bounds=np.column_stack([np.repeat([0, -np.inf], [sequences, their_sets]), np.full(len(first_value), np.inf)]),
        options={
            "maxiter": _MOST_ITERATIONS,
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
        },
    )
    if not result.success:
        return None
    plans = result.x[:sequences], -result.ineqlin.marginals
    rows, columns = (
        mixes_of(side, np.where(plan > _NOISE, plan, 0.0)) for side, plan in zip(form.sides, plans, strict=True)
    )
    return rows, columns
