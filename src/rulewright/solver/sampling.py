"""Tells early that a game is far too large, from how seldom random games meet.

If `once` states turn up in just one of many random games and `twice` in just two, there are at least about
once² / (2 twice) states, however unevenly they are visited: Chao's lower bound.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rulewright.engine.dice import derive, hash_of_cells
from rulewright.engine.game import Game
from rulewright.engine.machine import copy_cells, elsewhere, multiply_high, peek
from rulewright.solver.expanding import ANSWERED, EXPANDED, GOING, PICKS, STARTING, Scheme, Tools, list_picks, step
from rulewright.solver.kernels import Ints
from rulewright.solver.packing import Spans

DEEPEST = 128
LENGTH, LUCK, TRAIL = range(3)
"""Places in a trail."""
_BUDGETS = 8_000, 32_000, 128_000, 512_000
"""Decisions to play before each look at the estimate."""


def wander(game: Game[Any], scheme: Scheme, counts: Ints, tools: Tools, trail: Ints, lives: int) -> int:
    """Plays on at random, adding a hash of each state to the `trail`. Returns GOING if the trail is full.

    A step that ends the game is tried up to `lives` times, as it is long games that reach the far corners.
    """
    while trail[LENGTH] < DEEPEST:
        status = list_picks(game, scheme, counts, tools)
        if status != GOING:
            return status
        combinations = 1
        for role in scheme.roles:
            combinations *= counts[PICKS + role.seat.number]
        for _ in range(lives):
            trail[LUCK] = derive(trail[LUCK], 0)
            game._odometer.roll_freely(derive(trail[LUCK], 1))
            step(game, scheme, counts, tools, multiply_high(trail[LUCK], combinations))
            if not game.over:
                break
        counts[STARTING], counts[ANSWERED] = 0, 0
        if game.over:
            return EXPANDED
        for span in scheme.spans:
            length = span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))
            copy_cells(elsewhere(game, scheme.stride), span.start, game, span.start, length)
        trail[TRAIL + trail[LENGTH]] = _hash_of_spans(game, scheme.spans)
        trail[LENGTH] += 1
    return GOING


def _hash_of_spans(game: Game[Any], spans: Spans) -> int:
    hashed = 0
    for span in spans:
        length = span.fixed + (span.stride and span.stride * peek(game, span.start + span.fixed - 1))
        hashed = hash_of_cells(game, span.start, length, hashed)
    return hashed


def least_states(limit: float, walk: Callable[[int], Ints], looks: int) -> tuple[float, int]:
    """`walk` gives the trail of one random game. Stops once it is clear how the bound stands to `limit`.

    Also returns the most decisions that any of the games took.
    """
    trails: list[Ints] = []
    played = 0
    for budget in _BUDGETS[:looks]:
        while played < budget:
            trails.append(walk(len(trails)))
            played += len(trails[-1]) + 1
        # The first states of a game are well trodden, so the later ones alone may give the higher bound.
        typical = sorted(map(len, trails))[len(trails) // 2]
        least, twice = max(_chao([trail[typical * share // 4 :] for trail in trails]) for share in (1, 2, 3))
        if least > limit or (twice > 100 and least * 8 < limit):
            break
    return least, max(map(len, trails))


def _chao(trails: list[Ints]) -> tuple[float, int]:
    """With room to spare for bad luck; and how many states were seen twice."""
    seen = np.sort(np.array([state for trail in trails for state in set(trail)], dtype=np.int64))
    times = np.diff(np.flatnonzero(np.concatenate([[True], seen[1:] != seen[:-1], [True]])))
    once, twice = int((times == 1).sum()), int((times == 2).sum())
    return once**2 / (4 * twice + 200), twice
