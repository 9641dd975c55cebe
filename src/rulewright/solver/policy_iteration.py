"""Policy iteration, for a component in which play lingers so long that sweeps alone would take for ever."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, lgmres, spilu, splu

from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.sweeps import Equations, Task, Work, write_equations

_MOST_ROUNDS, _SURELY_SMALL, _MOST_FILL = 60, 2_000, 20_000_000


def iterate_policies(task: Task, work: Work, members: Ints, settles: Callable[[], bool]) -> None:
    """Solves the present policy's equations, and lets `settles` sweep for a better one."""
    graph, places = task.graph, np.full(len(work.values), -1, dtype=np.int32)
    places[members] = np.arange(len(members))
    edges = graph.first_edge[members + 1] - graph.first_edge[members]
    room = int(edges.sum()) + len(members)
    rows, columns, entries = np.empty(room, dtype=np.int32), np.empty(room, dtype=np.int32), np.empty(room)
    for round_ in range(_MOST_ROUNDS):
        gains = np.zeros(len(members))
        count = write_equations(task, work, members, places, Equations(rows, columns, entries, gains))
        matrix = csc_array((entries[:count], (rows[:count], columns[:count])), shape=(len(members), len(members)))
        change = _solved(matrix, gains)
        # Two sides who both switch at once can chase each other's tails, which shorter steps put an end to.
        work.values[members] += change * (0.5 if task.discount and round_ > 10 and round_ % 4 else 1.0)
        if settles():
            break


def _solved(matrix: Any, gains: Floats) -> Floats:
    if len(gains) <= _SURELY_SMALL or _envelope(matrix) <= _MOST_FILL:
        return splu(matrix).solve(gains)
    rough = LinearOperator(matrix.shape, spilu(matrix, drop_tol=1e-2, fill_factor=2, permc_spec="NATURAL").solve)
    scale = np.abs(gains).max() or 1.0
    return scale * lgmres(matrix, gains / scale, M=rough, rtol=1e-7, maxiter=30)[0]


def _envelope(matrix: Any) -> int:
    """How many entries a factor would have in a good banded order, which SuperLU's own order seldom exceeds."""
    places = np.argsort(reverse_cuthill_mckee(matrix))
    linked = (matrix + matrix.T).tocsr()
    return int((places - np.minimum.reduceat(places[linked.indices], linked.indptr[:-1])).sum())
