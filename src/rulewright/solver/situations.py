"""Sorts states into the situations that a seat can tell apart."""

from __future__ import annotations

from typing import Any

import numpy as np

from rulewright.compiler import FaultError
from rulewright.engine import control, knowledge
from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.engine.machine import Static, elsewhere
from rulewright.runner.seats import Seats
from rulewright.solver.expander import Expander
from rulewright.solver.exploring import Space
from rulewright.solver.kernels import Ints, flattened, type_of
from rulewright.solver.keys import KeySet, distinct, rows_of
from rulewright.solver.packing import Packing, Unpacking, unpack
from rulewright.solver.problem import Means
from rulewright.solver.refusals import UnsolvableError

_SHARE = 200_000


def situation_of(game: Game[Any], seat: int, recalls: Static[bool], counts_turns: Static[bool]) -> int:
    if recalls:
        return knowledge.information_key(game, seat)
    return derive(knowledge.view_key(game, seat), game.turns if counts_turns else 0)


def _survey(
    game: Game[Any],
    seats: Seats,
    best: tuple[int, ...],
    stride: int,
    counts_turns: bool,
    packing: Packing,
    unpacking: Unpacking,
    words: Ints,
    found: Ints,
    width: int,
) -> None:
    """For each state and `best` seat: its situation, and a hash of its options that is 0 if it does not decide."""
    at = 0
    for first in range(0, len(words), width):
        unpack(elsewhere(game, stride), packing, unpacking, words, first, width)
        control.copy_state(game, elsewhere(game, stride))
        control.begin_step(game)
        for seat in best:
            if words[first] >= 0 and control.decides(game, seat):
                found[at], options = situation_of(game, seat, game._mode.recalls, counts_turns), 0
                control.list_options(game, seat)
                for entry in game._options:
                    options = derive(options, entry)
                found[at + 1] = options | 1
            at += 2


def situations(space: Space, means: Means) -> tuple[Ints, tuple[KeySet, ...]]:
    """For each `best` seat: the number of each state's situation, or -1 if it does not decide; and their keys."""
    shared, best, keys = space.enumerator, space.problem.best, rows_of(space.keys)
    found = np.zeros((len(keys), len(best), 2), dtype=np.int64)

    def survey(first: int) -> None:
        reader, part = Expander(shared), slice(first, first + _SHARE)
        arguments = reader.tools.packing, reader.tools.unpacking, keys[part].ravel(), found[part].ravel()
        fixed = best, shared.scheme.stride, "turns" in shared.known
        shared.routine(_survey, *fixed, *map(type_of, arguments), int)(
            reader.cells, *flattened(arguments), keys.shape[1]
        )

    try:
        means.threads.map(survey, range(0, len(keys), _SHARE))
    except FaultError:
        raise UnsolvableError(f"The `conceal` of {space.problem.variant.name} fails in a position.") from None
    sets, key_sets = np.full((len(best), len(keys)), -1, dtype=np.int32), []
    for side in range(len(best)):
        deciding = np.flatnonzero(found[:, side, 1])
        key_set, sets[side, deciding] = distinct(found[deciding, side, :1])
        key_sets.append(key_set)
        options = np.zeros(len(deciding), dtype=np.int64)
        options[sets[side, deciding]] = found[deciding, side, 1]
        if (options[sets[side, deciding]] != found[deciding, side, 1]).any():
            raise UnsolvableError(
                f"In {space.problem.variant.name}, what a seat may do depends on something that is hidden from it. "
                "Have `allows` read only what the seat can see."
            )
    return sets, tuple(key_sets)
