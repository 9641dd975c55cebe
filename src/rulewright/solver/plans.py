"""Solves one variant: explores it, finds the best play of the seats that have no bot, and follows that play."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.players import Player
from rulewright.solver.chains import Forecast, forecast
from rulewright.solver.decisions import best_play
from rulewright.solver.duels import equilibrium
from rulewright.solver.graph import ENDINGS, Graph, Policy
from rulewright.solver.kernels import Floats
from rulewright.solver.progress import Progress, on_solve
from rulewright.solver.reductions import following
from rulewright.solver.refusals import HiddenError, TooLargeError, UnsolvableError
from rulewright.solver.space import Atlas, Explorer
from rulewright.solver.values import FINEST, Care

USUAL_ERROR = 1e-9


@dataclass(frozen=True)
class Solved:
    graph: Graph
    atlas: Atlas | None
    best: tuple[int, ...]
    """The seats that were optimised."""
    policy: Policy | None
    forecast: Forecast
    """Its errors allow for play that is short of the best, too."""


def winning(seat: int) -> Floats:
    return (np.arange(ENDINGS) == seat + 1).astype(float)


def payoffs(seat: int) -> Floats:
    neither = np.isin(np.arange(ENDINGS), (Outcome.PLAYING, Outcome.DRAW, Outcome.UNFINISHED, Outcome.LOST))
    return np.where(neither, 0.0, 2 * winning(seat) - 1)


def work_out(
    variant: Variant,
    players: Sequence[Player],
    *,
    open_hands: bool,
    memory: float,
    error: float = USUAL_ERROR,
    progress: Progress | None = None,
    root: Game[Any] | None = None,
) -> Solved:
    """`players` must be `seated`."""
    best = tuple(seat for seat, each in enumerate(players) if each.bot is None)
    tell = progress or on_solve.get() or (lambda *news: None)
    if len(best) > 1 and variant.seats > 2:
        raise UnsolvableError(
            f"With {variant.seats} seats there is no one best way for several to play, as any two could gang up. "
            "Give bots to all the seats, or to all but one."
        )
    try:
        graph, atlas = Explorer(
            variant,
            players,
            open_hands=open_hands,
            memory=memory,
            report=lambda n: tell("Exploring", n, None),
            root=root,
        ).explore()
        if best and atlas is None and not open_hands:
            raise HiddenError(
                "A given bot remembers what the position does not show, so `best` would be reading its mind."
            )
        tried = []
        for tolerance, tie in ((max(FINEST, min(error, 1e-4) * 1e-6), min(error, 1e-4) / 100), (FINEST, 1e-14)):
            care = Care(tolerance, tie, lambda done, total: tell("Solving", done, total))
            tried.append(Solved(graph, atlas, best, *_answer(graph, variant.seats, best, care, error)))
            if tried[-1].forecast.error <= error or (len(best) != 1 and tolerance < 2 * FINEST):
                break
        return min(tried, key=lambda each: each.forecast.error)
    except MemoryError:
        raise TooLargeError(f"{variant.name} is too large to solve: the machine's memory ran out.") from None


def _answer(
    graph: Graph, seats: int, best: tuple[int, ...], care: Care, error: float
) -> tuple[Policy | None, Forecast]:
    if not best:
        return None, forecast(graph, care)
    if len(best) == 2:
        policy, least, most = equilibrium(graph, payoffs(0), care, error / 2)
        ahead = forecast(following(graph, policy), care)
        return policy, ahead._replace(error=min(1.0, ahead.error + max(0.0, most - least)))
    aims = [winning(best[0]), payoffs(best[0]) - (np.arange(ENDINGS) == Outcome.LOST)]
    policy, most, fewest = best_play(graph, aims[: 1 + (seats > 1)], care)
    ahead = forecast(following(graph, policy), care)
    ahead = ahead._replace(error=max(ahead.error, most - ahead.chances.get(best[0] + 1, 0.0)))
    if fewest is not None and ahead.mean_turns is not None and ahead.turns_error is not None:
        ahead = ahead._replace(turns_error=max(ahead.turns_error, float(ahead.mean_turns - fewest)))
    return policy, ahead


def without_bots(players: Sequence[Player], seats: Sequence[int]) -> list[Player]:
    return [replace(each, bot=None) if seat in seats else each for seat, each in enumerate(players)]
