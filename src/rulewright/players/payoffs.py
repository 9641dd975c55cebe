"""What searching and learning players aim at: the payoff, and of equal results the sooner."""

from __future__ import annotations

from functools import cache
from typing import Any

from rulewright.compiler import Routine
from rulewright.engine import control
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.game import Game

LONE_IMPATIENCE, IMPATIENCE, SCORED_IMPATIENCE = 0.005, 0.0005, 0.00001
"""What a result loses by a turn. Without it, a player that is sure of winning would never get there."""


def is_quest(game: Game[Any]) -> bool:
    """One seat, which can only win or not."""
    return game.seats == 1 and not game._catalogue.scored


def result_of(game: Game[Any], seat: int) -> float:
    """The payoff of a finished game. In a quest, one that is never finished is no better than one that is lost."""
    return float(control.has_won(game, seat)) if is_quest(game) else control.payoff_of(game, seat)


def has_estimate(catalogue: Catalogue) -> bool:
    return catalogue.game.estimate_payoff is not Game.estimate_payoff


def estimate_of(game: Game[Any], seat: int) -> float:
    """The game's own guess at `result_of`."""
    return (game.estimate_payoff(seat) + 1) / 2 if is_quest(game) else float(game.estimate_payoff(seat))


def impatience(game: Game[Any]) -> float:
    return SCORED_IMPATIENCE if game._catalogue.scored else LONE_IMPATIENCE if game.seats == 1 else IMPATIENCE


def _play_a_step(game: Game[Any]) -> None:
    control.list_options(game, game.seat)
    control.play_in_order(game, control.action_at(game, game.seat, game._options[0]))
    control.payoff_of(game, 0)


@cache
def reads_turns(catalogue: Catalogue) -> bool:
    """Whether the rules look at the turn count, which is then as good as part of the position."""
    return (Game, "turns") in Routine(catalogue, _play_a_step).fields_read()
