"""A game's guide is one of its own bots, whose methods a searching or learning player takes on to ask its advice."""

from __future__ import annotations

import inspect
from typing import Any

from rulewright.engine.bots import Bot, bot_params
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import where
from rulewright.engine.variant import Variant
from rulewright.runner.players import own_bots

ADVICE = -1
"""In place of a menu entry: whatever the guide would do."""


def guide_of(variant: Variant) -> Any:
    """None if the game has none."""
    return next((bot for bot in reversed(own_bots(variant)) if bot.guides_search and not bot.observes), None)


def _own_names(bot: type) -> set[str]:
    """Of the methods and fields that it adds to Bot."""
    methods = {name for name, _ in inspect.getmembers_static(bot, inspect.isfunction)}
    fields = {name for each in bot.__mro__ for name in inspect.get_annotations(each)}
    return (methods | fields) - {*dir(Bot), *inspect.get_annotations(Bot)}


def guided_by(guide: Any, bot: type, catalogue: Catalogue) -> dict[str, Any]:
    """The attributes of a class with both as its bases. The guide's own numbers are fixed."""
    if guide and (shared := sorted(_own_names(guide) & _own_names(bot))):
        raise DefinitionError(
            f"{where(guide, shared[0])}: {guide.__name__} guides searches, which have a `{shared[0]}` of their own. "
            "Give it another name."
        )
    own = {name: each for name, each in bot_params(guide or bot).items() if each.name not in catalogue.params}
    fixed = {name: each.default for name, each in own.items() if not hasattr(bot, name)}
    return fixed | {"_guide": guide, "trusted": False, "observes": False}
