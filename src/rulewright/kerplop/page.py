"""A level as data, for page.js to draw. The dangers take longest to work out, so they follow in parts."""

from __future__ import annotations

from typing import Any

from rulewright import Variant
from rulewright.kerplop import scene
from rulewright.kerplop.game import KerPlop, Move

SQUARES_IN_PART = 24


def describe_setup(variant: Variant) -> dict[str, Any]:
    """Each move's place in the menu, by how far it goes."""
    return {"menu": {move.value: place for place, move in enumerate(Move)}}


def describe(variant: Variant, view: KerPlop, seat: int | None, deciding: bool) -> dict[str, Any]:
    shown = scene.describe(variant, view, ())
    return vars(shown) | {"options": [option.move.value for option in shown.options]}


def describe_detail(variant: Variant, view: KerPlop, seat: int | None, part: int) -> dict[str, Any]:
    """The squares nearest the player come first."""
    here, end = view.player.square, (part + 1) * SQUARES_IN_PART
    squares = sorted(range(view.width), key=lambda square: abs(square - here))[end - SQUARES_IN_PART : end]
    shown = scene.describe(variant, view, squares)
    return {"dangers": shown.dangers, "affects": [piece.affects for piece in shown.pieces], "more": end < view.width}
