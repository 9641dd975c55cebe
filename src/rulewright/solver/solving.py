"""`solve`: each outcome's exact chance and each seat's mean payoff, for given bots, for the best play, or for both."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Unpack

from rulewright.compiler.routine import preparing_seconds
from rulewright.engine.errors import InputError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.saving import check_destination
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import GameOptions, Player, Players, Request, seated, split_players
from rulewright.solver.answers import USUAL_ERROR, Answer, exploitability_of_bots, work_out
from rulewright.solver.problem import BEST, OPEN_HANDS, Means, Problem, Sight, Translations, means_for, without_bots
from rulewright.solver.progress import Progress
from rulewright.solver.refusals import HiddenError, NotOpposedError, TooLargeError, UnsolvableError
from rulewright.solver.store import chosen_memory
from rulewright.solver.wording import STRATEGY, Opening, opening_of, save_strategy


@dataclass(frozen=True)
class Solution:
    game: str
    players: list[str]
    seats: list[str]
    value: float
    """The chance that the first seat wins, alone or with others."""
    outcomes: dict[str, float]
    wins: list[float]
    """Each seat's chance of winning."""
    payoffs: list[float]
    """Each seat's mean."""
    error: float
    """No chance or payoff is further than this from that of the play found, and no better play could gain more."""
    mean_turns: float | None
    """None if the game may never end."""
    turns_error: float | None
    states: int
    seconds: float
    """Without compiling."""
    scored: bool
    turn_limit: bool
    """The limit could move a figure, and so the game was solved with it."""
    endings: dict[str, float]
    """By the reason that was given to `end_game`."""
    information_sets: int | None
    exploitability: float | None
    """With hidden information, the mean of what each seat could gain by its best reply."""
    low: float | None
    """Where only a bracket can be had, the best payoff of the one `best` seat lies from `low` to `high`. All other
    figures are then those of a player that does not cheat, and gets `low`."""
    high: float | None
    opening: list[Opening] = field(default_factory=list)


def solve(
    game: GameName,
    *,
    players: Players = None,
    open_hands: bool = False,
    error: float = USUAL_ERROR,
    memory: float | None = None,
    jobs: int | None = None,
    strategy: str | Path | None = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Solution:
    """A seat named `best` is optimised, and with no `players` every seat is. `memory` is in gigabytes.

    `strategy` names a CSV file for the play found. Raises UnsolvableError, with the reason, where there is no answer.
    """
    request = Request(game, players or BEST, **options)
    variant, found = request.resolve()
    problem = problem_for(variant, found, open_hands, error)
    if strategy is not None:
        if not problem.best:
            raise InputError("--strategy saves the play of `best`, which has no seat here.")
        check_destination(strategy, STRATEGY)
    with means_for(chosen_memory(memory), jobs, progress=progress) as means:
        try:
            answer, solution = _timed(problem, found, means, error, keeps_keys=strategy is not None)
        except UnsolvableError as refusal:
            raise with_way_on(refusal, request, found) from None
        if strategy is not None:
            save_strategy(answer, strategy, means.progress)
        if not problem.best:
            return replace(solution, exploitability=exploitability_of_bots(answer, means))
        return replace(solution, opening=opening_of(answer))


def solve_variant(
    variant: Variant,
    players: Sequence[Player],
    *,
    open_hands: bool = False,
    error: float = USUAL_ERROR,
    memory: float | None = None,
    jobs: int | None = None,
    translations: Translations | None = None,
) -> Solution:
    """As `solve`, for what `Request.resolve` returns, but with only the figures of the game itself."""
    problem = problem_for(variant, players, open_hands, error)
    with means_for(chosen_memory(memory), jobs, translations=translations) as means:
        return _timed(problem, players, means, error, keeps_keys=False)[1]


def problem_for(variant: Variant, players: Sequence[Player], open_hands: bool, error: float) -> Problem:
    if not 0 < error < 1:
        raise InputError(f"--error is a number above 0 and below 1, such as 1e-9, not {error}.")
    best = [seat for seat, player in enumerate(players) if player.bot and player.bot._optimal]
    sight = Sight.OPEN_HANDS if open_hands or variant.values.get(OPEN_HANDS) else Sight.POSITION
    return Problem(variant, seated(variant, without_bots(players, best)), sight)


def _timed(
    problem: Problem, players: Sequence[Player], means: Means, error: float, keeps_keys: bool
) -> tuple[Answer, Solution]:
    variant, began = problem.variant, time.perf_counter() - preparing_seconds()
    answer = work_out(problem, means, error, keeps_keys=keeps_keys)
    ahead, (low, high) = answer.forecast, answer.bracket or (None, None)
    names = {variant.outcome_name(each): each in variant.outcomes for each in Outcome}
    return answer, Solution(
        variant.name,
        [player.name for player in players],
        [variant.template.seat_name(seat) for seat in range(variant.seats)],
        ahead.wins[0],
        {name: ahead.chances.get(name, 0.0) for name, always in names.items() if always or name in ahead.chances},
        ahead.wins,
        ahead.payoffs,
        float(ahead.error),
        ahead.mean_turns,
        ahead.turns_error,
        answer.space.model.graph.never - 1,
        max(0.0, time.perf_counter() - preparing_seconds() - began),
        variant.scored,
        answer.limited and (Outcome.UNFINISHED.name.lower() in ahead.chances or answer.information_sets is None),
        dict.fromkeys(variant.catalogue.verbs.reasons, 0.0) | ahead.reasons,
        answer.information_sets,
        answer.exploitability,
        low,
        high,
    )


def with_way_on(refusal: UnsolvableError, request: Request, players: Sequence[Player]) -> UnsolvableError:
    """Adds what can be had instead."""
    names = split_players(request.players) or tuple(player.name for player in players)
    names = names * len(players) if len(names) == 1 else names
    best = [seat for seat, player in enumerate(players) if player.bot and player.bot._optimal]
    kept = {name: value for name, value in (request.set or {}).items() if not name.lower().startswith(f"{BEST}.")}

    def command(tool: str, stand_in: str, seats: Sequence[int]) -> str:
        seated_there = [stand_in if seat in seats else name for seat, name in enumerate(names)]
        return shell_words(["rulewright", tool, *replace(request, players=seated_there, set=kept).options()])

    estimate, reply = command("simulate", "mcts", best), command("solve", "random", best[1:])
    if isinstance(refusal, NotOpposedError):
        way = (
            f"Give bots to all but one seat for that seat's best reply, as in: {reply}\nOr estimate it with: {estimate}"
        )
    elif isinstance(refusal, HiddenError):
        way = (
            f"Add --open-hands to solve the game with everything shown; or give one seat a bot, as in: {reply}\n"
            f"Or estimate it with: {estimate}"
        )
    elif isinstance(refusal, TooLargeError):
        way = f"Allow more with --memory GB, or estimate it with: {estimate}"
    else:
        way = f"Estimate it instead with: {estimate}"
    refusal.args = (f"{refusal}\n{way}", *refusal.args[1:])
    return refusal
