"""Mistakes that Python itself would let pass, and advice on those that it names but does not explain."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from rulewright.engine.constants import Param, written_name
from rulewright.engine.dice import Dice
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, declarations, hidden_cells, is_record, layout, where
from rulewright.engine.rules import EventType, Rule
from rulewright.engine.sequences import Array
from rulewright.engine.state import Entity, Kind, Region, Size, Struct

OWN_RANDOM = "Python's own random numbers cannot be used in rules; roll `self.dice`"

_RESERVED = {"dice", "game", "outcome", "over", "seat", "turns"}
_CONVENIENCES = {
    "deal_unseen",
    *(
        "accepts",
        "blank",
        "count_choice",
        "count_failure",
        "end_game",
        "end_turn",
        "finish",
        "lose",
        "notes",
        "number",
    ),
    *("count_exposure", "count_offer", "options", "queue", "refuse", "reward", "step", "submit", "tie", "value", "win"),
    *("ask", "ask_all", "question", "describe_option", "public_locals"),
}
"""What a Game offers its author and the engine never calls, so that an author's own name wins."""
_ANY_KIND_OF_NUMBER = {"seats", "max_turns", "menu_size"}
_ELSEWHERE: dict[type, dict[str, str]] = {
    Dice: {
        "random": "use `chance(ways, out_of)`",
        "randint": "use `between(least, most)`",
        "randrange": "use `below(total)`",
    },
    Array: {
        **dict.fromkeys(("append", "pop", "remove", "insert"), "its length is fixed, so declare a List"),
        "clear": "use `fill`",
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
    private = {*Game._declared, *Game.__annotations__, *game._generated_fields()}  # type: ignore[attr-defined]
    private = {name for name in private if re.match("_[a-z]", name)}
    for cls in game.__mro__[: game.__mro__.index(Game)]:
        written = vars(cls).get("_declared", vars(cls))
        for name in [*inspect.get_annotations(cls), *written]:
            ours, theirs = vars(Game).get(name), written.get(name)
            if (
                name in _RESERVED
                or (name in private and not ships(cls))
                or (
                    name in vars(Game)
                    and name not in _CONVENIENCES
                    and not (name == "start" and _defined_only_by(game, cls, name))
                    and not name.startswith("_")
                    and name not in _ANY_KIND_OF_NUMBER
                    and (name in fields or isinstance(theirs, Param) or inspect.isfunction(ours) != callable(theirs))
                    and not isinstance(theirs, type)
                )
            ):
                raise DefinitionError(
                    f"{where(cls, name)}: every Game already has a `{name}`, which this would replace. Rename yours."
                )


def _defined_only_by(game: type, cls: type, name: str) -> bool:
    return not any(name in vars(base) for base in game.__mro__ if base not in (cls, Game))


def check_settings(game: type[Game[Any]]) -> None:
    for name in sorted(_ANY_KIND_OF_NUMBER - declarations(game).keys()):
        if not isinstance(value := getattr(game, name), int | Param | property):
            wanted = "a whole number, a Param or a property"
            raise DefinitionError(f"{where(game, name)}: {name} must be {wanted}, and it is a {type(value).__name__}.")
    rules = game.fixed_rules
    if not (isinstance(rules, tuple | list) and all(isinstance(r, type) and issubclass(r, Rule) for r in rules)):
        raise DefinitionError(f"{where(game, 'fixed_rules')}: write a tuple of Rules, as `fixed_rules = (Toll,)`.")


def check_hooks(cls: type[Struct], used: set[str]) -> None:
    """Finds what an author wrote for the engine that it would pass over. `used` has the names that their code uses."""
    ours = [base for base in cls.__mro__ if ships(base)]
    hooks = {
        name: value
        for base in reversed(ours)
        for name, value in vars(base).get("_declared", {}).items()
        if not name.startswith("_") and name not in _RESERVED | _CONVENIENCES
    }
    for name, value in vars(cls)["_declared"].items():
        if inspect.isfunction(value) and inspect.isfunction(hook := hooks.get(name)):
            wanted = hook.__code__.co_varnames[: hook.__code__.co_argcount - len(hook.__defaults__ or ())]
            try:
                inspect.signature(value).bind(*wanted)
            except TypeError:
                raise DefinitionError(f"{where(cls, name)}: write it as `def {name}({', '.join(wanted)})`.") from None
        elif not (name in hooks or name in used or name.startswith("_") or isinstance(value, Param | Size | type)):
            alike = [hook for hook in hooks if abs(len(hook) - len(name)) < 2 and hook not in vars(cls)["_declared"]]
            for meant in get_close_matches(name.lower(), alike, n=1, cutoff=0.8):
                if callable(value) == callable(hooks[meant]) and not hasattr(value, "fget"):
                    raise DefinitionError(
                        f"{where(cls, name)}: no rule uses `{name}`. Did you mean `{meant}`? If not, rename it."
                    )
    if issubclass(cls, Game) and "resolve" in vars(cls) and "resolve" not in used and not cls.simultaneous:
        raise DefinitionError(f"{where(cls, 'resolve')}: `resolve` is called only if `simultaneous = True`.")


def check_ending(game: type[Game[Any]], can_end: bool) -> None:
    if not can_end:
        raise DefinitionError(
            f"{where(game, 'apply')}: no rule ends the game. Call `self.win(seat)`, `self.tie()`, `self.lose()` "
            'or `self.end_game("reason")`.'
        )


def check_menu(game: type[Game[Any]]) -> None:
    if game._is_played():
        return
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
    for name, value in vars(cls)["_declared"].items():
        inherited = name.startswith("__") or any(name in vars(base) for base in cls.__mro__[1:])
        if _is_kept_outside(value) and name.islower() and not (inherited or ships(cls)):
            raise DefinitionError(
                f"{where(cls, name)}: every game would share this one {type(value).__name__}. Declare a field with no "
                f"value, as `{name}: list[int]`, and fill it in `start`. For a constant, write its name in capitals."
            )
    if issubclass(cls, Rule):
        for name, heard in (("on", cls._on), ("overrides", cls._overrides)):
            if not all(isinstance(each, EventType) for each in heard):
                raise DefinitionError(f"{where(cls, name)}: `{name}` takes an EventType, or a tuple of them.")
    if issubclass(cls, Kind) and not issubclass(cls, Rule):
        _refuse_hidden(layout(cls).fields.values(), "keep the secret in a field of the game, or of a Rule")


def check_setup(game: type[Game[Any]]) -> None:
    setup = [field for field in layout(game).fields.values() if field.region is Region.SETUP]
    _refuse_hidden(setup, "every seat is given the whole setup. Draw the secret in `start`, into a Hidden field")


def _refuse_hidden(fields: Iterable[Field], reason: str) -> None:
    for field in fields:
        if any(hidden_cells(field.shape, field.offset, field.hidden)):
            raise DefinitionError(f"{where(field.declared_by, field.name)}: {field.name} cannot be Hidden: {reason}.")


def _is_kept_outside(value: object) -> bool:
    """Whether it looks like state, and not like a table."""
    if isinstance(value, list):
        return all(each == value[0] for each in value)
    return isinstance(value, dict | set) and not value


def ships(thing: Any) -> bool:
    return bool(thing.__module__.partition(".")[0] == "rulewright")
