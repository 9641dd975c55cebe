"""A game may keep its menu short for the solver, and offer a longer one through a parameter called `full_menu`."""

from __future__ import annotations

from typing import Any

from rulewright.engine.catalogue import Catalogue
from rulewright.engine.game import Game
from rulewright.engine.machine import peek, poke
from rulewright.engine.variant import Variant

FULL_MENU = "full_menu"


def full_menu_cell(catalogue: Catalogue) -> int:
    """0 in a game with only one menu."""
    return catalogue.param_cell(catalogue.params[FULL_MENU]) if FULL_MENU in catalogue.params else 0


def set_menu(view: Game[Any], cell: int, full: int) -> int:
    """On a seat's own copy. Returns the setting that it had."""
    before = peek(view, cell)
    if cell:
        poke(view, cell, full)
    return before


def with_full_menu(variant: Variant) -> Variant:
    return variant.with_values({FULL_MENU: 1}) if full_menu_cell(variant.catalogue) else variant
