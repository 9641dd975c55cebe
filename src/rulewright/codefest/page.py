"""The duel as data, for page.js to draw."""

from __future__ import annotations

from typing import Any

from rulewright import Variant
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import Element, Move


def describe_setup(variant: Variant) -> dict[str, Any]:
    duel: Any = variant.template
    return {
        "hp": duel.hp,
        "points": duel.attribute_points,
        "base": [duel.strength, duel.vitality, duel.intellect, duel.luck],
        "criticalPercent": duel.critical_percent,
        "percents": [[duel.percent(weapon, armour) for armour in Element] for weapon in Element],
        "backedBy": [move.attribute for move in Move],
        "beats": [next(other for other in Move if move.beats(other)) for move in Move],
    }


def describe(variant: Variant, view: Codefest, seat: int | None, deciding: bool) -> dict[str, Any]:
    fighters = []
    for place, (fighter, last) in enumerate(zip(view.fighters, view.last_turn, strict=True)):
        known = seat in (None, place)
        fighters.append(
            {
                "hp": fighter.hp,
                "attributes": [last.strength, last.vitality, last.intellect, last.luck],
                "move": last.move if view.turns else None,
                "taken": last.damage_taken,
                "criticals": fighter.criticals if known else None,
                "invulnerabilities": fighter.invulnerabilities if known else None,
            }
        )
    return {"fighters": fighters}
