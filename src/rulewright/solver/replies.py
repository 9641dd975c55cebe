"""How badly a bot can be beaten by a player that does not cheat."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rulewright.engine.shell import shell_words
from rulewright.runner.players import PlayerName, Request
from rulewright.solver.problem import BEST
from rulewright.solver.solving import solve_variant
from rulewright.stats.formatting import figure, percent


@dataclass(frozen=True)
class Reply:
    low: float
    """The best reply's mean payoff lies from here to `high`."""
    high: float
    exact: bool
    chance: float
    """Of winning, for the player that was found."""
    command: str
    words: str


def _against(request: Request, bot: PlayerName, seat: int) -> Request:
    seats = replace(request, players=None).variant().seats
    return replace(request, players=[BEST if each == seat else bot for each in range(seats)], confine=False)


def command_for(request: Request, bot: PlayerName, *, seat: int = 0) -> str:
    return shell_words(["rulewright", "solve", *_against(request, bot, seat).options()])


def best_reply_to(request: Request, bot: PlayerName, *, seat: int = 0, memory: float | None = None) -> Reply:
    """With `bot`, which runs in this process, in every seat but `seat`. Raises UnsolvableError with the reason."""
    solved = solve_variant(*_against(request, bot, seat).resolve(), memory=memory)
    payoff, chance, exact = solved.payoffs[seat], solved.wins[seat], solved.low is None
    low = payoff - solved.error if solved.low is None else solved.low
    high = payoff + solved.error if solved.high is None else solved.high
    gets = f"scores {figure(payoff)} on average" if solved.scored else f"wins {percent(chance)} of the games"
    ceiling = f"more than {figure(high)}" if solved.scored else f"a mean payoff above {high:+.3f}, where a win is 1"
    words = f"A player that knows this bot and does not cheat {gets}"
    words += ", and none does better." if exact else f". None can get {ceiling}."
    return Reply(low, high, exact, chance, command_for(request, bot, seat=seat), words)
