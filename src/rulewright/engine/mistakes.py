"""Mistakes that Python itself would let pass, and advice on those that it names but does not explain."""

from __future__ import annotations

import inspect
from difflib import get_close_matches
from typing import Any

from rulewright.engine.constants import Param, written_name
from rulewright.engine.dice import Dice
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import declarations, is_record, layout, where
from rulewright.engine.sequences import Array
from rulewright.engine.state import Entity, Kind, Struct

OWN_RANDOM = "Python's own random numbers cannot be used in rules; roll `self.dice`"

_ENGINE_S_OWN = {
    *("accepts", "blank", "catalogue", "copy_from", "finish", "game", "mode", "notes", "number", "options", "over"),
    *("queue", "recorder", "reset", "scripted", "show", "step", "submit", "value", "audit", "dice", "odometer"),
    *("outcome", "running", "seat", "turns"),
}
_ANY_KIND_OF_NUMBER = {"seats", "max_turns", "menu_size"}
_ELSEWHERE: dict[type, dict[str, str]] = {
    Dice: {
        "shuffle": "keep the cards in any order, and `take` or `draw` one when it is needed",
        "sample": "`take` items from a List one at a time",
        "random": "use `chance(ways, out_of)`",
        "randint": "use `between(least, most)`",
        "randrange": "use `below(total)`",
    },
    Array: {
        **dict.fromkeys(("append", "pop", "remove", "insert"), "its length is fixed, so declare a List"),
        "clear": "use `fill`",
        "copy": "copy the items to a Scratch field in a loop",
    },
}


def advice_on_missing(holder: Any, name: str) -> str:
    """What to do about an attribute that a class or object does not have, or nothing."""
    cls = holder if isinstance(holder, type) else type(holder)
    for base, advice in _ELSEWHERE.items():
        if issubclass(cls, base) and name in advice:
            return advice[name]
    if cls is Entity:
        return "name your own class in the game, as `character_class = Player`"
    public = [each for each in dir(holder) if not each.startswith("__")]
    if nearest := get_close_matches(name, public, n=1, cutoff=0.75 if issubclass(cls, Struct) else 0.6):
        return f"did you mean {nearest[0]}?"
    if issubclass(cls, Struct) and not issubclass(cls, Array | Dice):
        return f"if it is a field, declare it in the class, as `{name}: int`"
    return ""


def advice_on_constant(name: str, value: object) -> str:
    what = "a parameter" if isinstance(value, Param) else "a constant"
    declaring = f"declare a field with no value, as `{name}: int`"
    return f"{name} is {what}; to change it, {declaring}, and set it in `start`, or in a rule's `activate`"


def check_names(game: type[Game[Any]]) -> None:
    """A field, parameter or method that took one of the engine's names would quietly replace it."""
    fields = declarations(game)
    for cls in game.__mro__[: game.__mro__.index(Game)]:
        written = vars(cls).get("_declared", vars(cls))
        for name in [*inspect.get_annotations(cls), *written]:
            ours, theirs = vars(Game).get(name), written.get(name)
            if name in _ENGINE_S_OWN or (
                name in vars(Game)
                and not name.startswith("_")
                and name not in _ANY_KIND_OF_NUMBER
                and (name in fields or isinstance(theirs, Param) or inspect.isfunction(ours) != callable(theirs))
                and not isinstance(theirs, type)
            ):
                raise DefinitionError(
                    f"{where(cls, name)}: every Game already has a `{name}`, which this would replace. Rename yours."
                )


def check_menu(game: type[Game[Any]]) -> None:
    if not game._actions and game.menu_size is Game.menu_size:
        raise DefinitionError(f"{where(game)}: say how many actions there can be, as `menu_size = 9`.")
    if is_record(game.action_class) and game.action_at is Game.action_at:
        raise DefinitionError(f"{where(game)}: write `action_at(self, index)`, to give the action for each menu entry.")


def check_struct(cls: type[Struct]) -> None:
    if "__init__" in vars(cls):
        raise DefinitionError(
            f"{where(cls, '__init__')}: {written_name(cls)}.__init__ would never be called. Declare fields in the "
            "class, as `score: int`. They begin at zero; set any other first value in the game's `start`, "
            "or in a rule's `activate`."
        )
    if issubclass(cls, Kind):
        for field in layout(cls).fields.values():
            if field.hidden:
                raise DefinitionError(
                    f"{where(field.declared_by, field.name)}: rules in play are seen by every seat, so {field.name} "
                    "cannot be Hidden. Keep it in a Hidden field of the game or of the rule's owner."
                )
