"""Tells early that a game is far too large, by the birthday argument.

Among k states drawn independently, in any way, from at most n, about k² / 2n pairs or more are equal. So when many
random games all stand in different states after the same number of decisions, n is large.
"""

from __future__ import annotations

from typing import Any

from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.engine.machine import elsewhere, multiply_high, shift_right_unsigned
from rulewright.solver.expanding import GOING, PICKS, Desk, Plan, list_picks, step
from rulewright.solver.kernels import Ints
from rulewright.solver.keys import decode, encode

ENDED = -1


def wander(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, luck: int, depth: int) -> int:
    """Plays `depth` decisions at random. Returns a digest of the state, or ENDED less the decisions that were made."""
    length = 0
    for done in range(depth + 1):
        if list_picks(game, plan, counts, desk, done == 0) != GOING:
            return ENDED - done
        combinations = 1
        for role in plan.roles:
            combinations *= counts[PICKS + role.seat.number]
        luck = derive(luck, 0)
        combination, settled, draws = multiply_high(luck, combinations), 0, game.odometer._draws
        game.odometer.reset()
        step(game, plan, counts, desk, done == 0, combination)
        while settled < len(draws):
            luck, draw = derive(luck, 0), draws[settled]
            face, settled = multiply_high(luck, draw.total), settled + 1
            if face >= draw.end:
                draw.value, game.odometer._next = face, 0
                draws.truncate(settled)
                step(game, plan, counts, desk, done == 0, combination)
        if game.over:
            return ENDED - done
        length = encode(game, plan.spans, desk.first, desk.key)
        decode(elsewhere(game, plan.stride), plan.spans, desk.first, desk.key, 0, length)
    digest = 0
    for place in range(length):
        digest = derive(digest, desk.key[place])
    return shift_right_unsigned(digest, 1)
