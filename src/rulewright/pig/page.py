"""The race as data, for page.js to draw."""

from __future__ import annotations

from typing import Any

from rulewright import Variant
from rulewright.pig.game import Choice, Pig


def draws(game: type[Pig]) -> bool:
    """A game that is built on Pig may have fields and rules of its own, which the generic page shows."""
    return game is Pig


def describe(variant: Variant, view: Pig, seat: int | None, deciding: bool) -> dict[str, Any]:
    """The pot that reaches the goal counts as banked."""
    scores, pot = list(view.scores), view.pot
    if scores[view.seat] + pot >= view.goal:
        scores[view.seat], pot = scores[view.seat] + pot, 0
    options = [[choice.value, choice.name.lower()] for choice in Choice if deciding and view.allows(choice)]
    return {
        "scores": scores,
        "pot": pot,
        "goal": view.goal,
        "mover": None if view.over else view.seat,
        "options": options,
    }
