"""A level as data, for page.js to draw."""

from __future__ import annotations

from typing import Any

from rulewright import Variant
from rulewright.kerplop import scene
from rulewright.kerplop.game import KerPlop


def describe(variant: Variant, view: KerPlop, seat: int | None, deciding: bool) -> dict[str, Any]:
    shown = scene.describe(variant, view)
    return vars(shown) | {"options": [option.move.value for option in shown.options]}
