"""`solve`: the exact chance of each outcome, for given bots, for the best play, or for both."""

from __future__ import annotations

import math
import shlex
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rulewright.compiler.routine import preparing_seconds
from rulewright.engine.errors import InputError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import Player, Players, Request, seated, split_players
from rulewright.solver.best import BEST, Best, is_best
from rulewright.solver.graph import ENDINGS, count_states
from rulewright.solver.plans import USUAL_ERROR, without_bots, work_out
from rulewright.solver.progress import Progress
from rulewright.solver.refusals import HiddenError, TooLargeError, UnsolvableError
from rulewright.solver.store import chosen_memory


@dataclass(frozen=True)
class Solution:
    game: str
    players: list[str]
    seats: list[str]
    value: float
    """The chance that the first seat wins."""
    outcomes: dict[str, float]
    """`unfinished` is the chance of never ending."""
    error: float
    """No chance is further than this from that of the play found, and that play is no further from the best."""
    mean_turns: float | None
    """None if the game may never end."""
    turns_error: float | None
    states: int
    seconds: float
    """Without compiling."""


def solve(
    game: GameName,
    *,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    open_hands: bool = False,
    error: float = USUAL_ERROR,
    memory: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """A seat named `best` is optimised, and with no `players` every seat is. `memory` is in gigabytes.

    Values are for the game without its turn limit. Raises UnsolvableError, with the reason, where there is no answer.
    """
    request = Request(game, players or BEST, setup, preset, set, include)
    variant, found = request.resolve()
    try:
        return solve_variant(variant, found, open_hands=open_hands, error=error, memory=memory, progress=progress)
    except UnsolvableError as refusal:
        refusal.args = (f"{refusal}\n{_instead(request, found, refusal)}", *refusal.args[1:])
        raise


def solve_variant(
    variant: Variant,
    players: Sequence[Player],
    *,
    open_hands: bool = False,
    error: float = USUAL_ERROR,
    memory: float | None = None,
    progress: Progress | None = None,
) -> Solution:
    """As `solve`, for what `Request.resolve` returns."""
    if not 0 < error < 1:
        raise InputError(f"--error is a chance above 0 and below 1, such as 1e-9, not {error}.")
    open_hands = open_hands or bool(variant.values.get(Best.open_hands.name))
    best = [seat for seat, player in enumerate(players) if is_best(player.bot)]
    limit, began = chosen_memory(memory), time.perf_counter() - preparing_seconds()
    given = seated(variant, without_bots(players, best))
    solved = work_out(variant, given, open_hands=open_hands, memory=limit, error=error, progress=progress)
    chances, found_error, mean_turns, turns_error = solved.forecast
    names = {Outcome(each): Outcome(each).name.lower() for each in chances} | variant.outcomes
    return Solution(
        variant.name,
        [player.name for player in players],
        [variant.template.seat_name(seat) for seat in range(variant.seats)],
        chances.get(Outcome.FIRST, 0.0),
        {names[outcome]: chances.get(outcome, 0.0) for outcome in sorted(names)},
        found_error,
        mean_turns,
        turns_error if turns_error is not None and math.isfinite(turns_error) else None,
        count_states(solved.graph) - ENDINGS,
        max(0.0, time.perf_counter() - preparing_seconds() - began),
    )


def _instead(request: Request, players: Sequence[Player], refusal: UnsolvableError) -> str:
    names = split_players(request.players)
    names = names * len(players) if len(names) == 1 else names
    searching = ["mcts" if is_best(player.bot) else name for name, player in zip(names, players, strict=True)]
    kept = {name: value for name, value in (request.set or {}).items() if not name.lower().startswith(f"{BEST}.")}
    command = shlex.join(["rulewright", "simulate", *replace(request, players=searching, set=kept).options()])
    if isinstance(refusal, HiddenError):
        return f"Add --open-hands to solve the game with everything shown, or estimate it with: {command}"
    if isinstance(refusal, TooLargeError):
        return f"Allow more with --memory GB, or estimate it with: {command}"
    return f"Estimate it instead with: {command}"
