"""Tells early that a game is far too large, from how seldom random games meet.

If `once` states turn up in just one of many random games and `twice` in just two, there are at least about
once² / (2 twice) states, however unevenly they are visited: Chao's lower bound.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.engine.machine import elsewhere, multiply_high
from rulewright.solver.expanding import GOING, PICKS, Desk, Plan, list_picks, step
from rulewright.solver.kernels import Ints
from rulewright.solver.keys import decode, encode

DEEPEST = 128
_LIVES = 8
"""A step that ends the game is tried again, as it is long games that reach the far corners."""
_BUDGETS = 8_000, 32_000, 128_000, 512_000
"""Decisions to play before each look at the estimate."""


def wander(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, luck: int) -> int:
    """Plays at random, and leaves a digest of each state in the desk's `trail`. Returns how many."""
    for done in range(DEEPEST):
        if list_picks(game, plan, counts, desk, done == 0) != GOING:
            return done
        for _ in range(_LIVES):
            luck = _step_at_random(game, plan, counts, desk, done == 0, luck)
            if not game.over:
                break
        if game.over:
            return done
        length, digest = encode(game, plan.spans, desk.first, desk.key), 0
        decode(elsewhere(game, plan.stride), plan.spans, desk.first, desk.key, 0, length)
        for place in range(length):
            digest = derive(digest, desk.key[place])
        desk.trail[done] = digest
    return DEEPEST


def _step_at_random(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, starting: bool, luck: int) -> int:
    """The odometer learns of each die only as it is rolled, so the step is played again after each is set."""
    combinations, luck = 1, derive(luck, 0)
    for role in plan.roles:
        combinations *= counts[PICKS + role.seat.number]
    combination, settled, draws, again = multiply_high(luck, combinations), 0, game._odometer._draws, True
    game._odometer.reset()
    while again:
        step(game, plan, counts, desk, starting, combination)
        again = False
        while settled < len(draws) and not again:
            luck, draw = derive(luck, 0), draws[settled]
            face, settled = multiply_high(luck, draw.total), settled + 1
            if face >= draw.end:
                draw.value, game._odometer._next, again = face, 0, True
                draws.truncate(settled)
    return luck


def has_more_states(limit: float, walk: Callable[[int], Ints]) -> bool:
    """`walk` gives the trail of one random game. False may only mean that it cannot tell."""
    trails: list[Ints] = []
    played = 0
    for budget in _BUDGETS:
        while played < budget:
            trails.append(walk(len(trails)))
            played += len(trails[-1]) + 1
        # The first states of a game are well trodden, so the later ones alone may give the higher bound.
        typical = int(np.median([len(trail) for trail in trails]))
        least, twice = max(_chao([trail[typical * share // 4 :] for trail in trails]) for share in (1, 2, 3))
        if least > limit or (twice > 100 and least * 8 < limit):
            return least > limit
    return False


def _chao(trails: list[Ints]) -> tuple[float, int]:
    """With room to spare for bad luck; and how many states were seen twice."""
    seen = Counter(state for trail in trails for state in set(trail))
    times = Counter(seen.values())
    return times[1] ** 2 / (4 * times[2] + 200), times[2]
