"""Actions and events as sentences."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, Any

from rulewright.chronicle.rules.base import SQUARE, ActiveAbility, Status, title
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, DEATH, HEAL, STEP, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.turns import END, NONE, Action
from rulewright.engine.rules import target_of

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

_UNDER_WAY = {
    ACTIVATE_ABILITY: "{target} is using {ability}{aim}.",
    STEP: "{target} is stepping to {square}.",
    TAKE_DAMAGE: "{target} is taking {amount} {damage_type} damage.",
    HEAL: "{target} is healing {amount}.",
    DEATH: "{target} is dying.",
}


def describe_action(game: Encounter, action: Action) -> str:
    """It must describe an illegal action too, and gives away no stealthed character's walk."""

    def name(number: int) -> str:
        return str(game.characters[number]) if 0 <= number < len(game.characters) else f"character {number}"

    if action == END or not game.characters:
        return "end the turn" if action == END else str(action)
    actor, parts = game.turn.actor, []
    if action.walk_x != NONE or action.walk_y != NONE:
        parts.append("walk unseen" if actor.stealthed else f"walk to {Square(action.walk_x, action.walk_y)}")
    if action.ability != NONE:
        known = 0 <= action.ability < len(game.abilities)
        text = title(game.abilities[action.ability]) if known else f"ability {action.ability}"
        if action.aim_x != NONE:
            text += f" at {Square(action.aim_x, action.aim_y)}"
        elif action.target != actor.number:
            text += f" on {name(action.target)}" + ("" if action.second == NONE else f" and {name(action.second)}")
        parts.append(text)
    return f"{actor}, {', then '.join(parts) or 'nothing'}"


def describe_event(game: Encounter, event: TurnEvent) -> str:
    plain = event.type.name + ("" if target_of(event) is None else ": {target}")
    return (event.type.text or plain + (" ({amount})" if event.amount else "")).format_map(_Fields(event))


def under_way(game: Encounter) -> str:
    """What a question has come in the middle of, as far as this view knows: `Gale is using Firebolt on Foil.`"""
    told = (event for event in game._events_under_way() if event.type in _UNDER_WAY)
    return " ".join(_UNDER_WAY[event.type].format_map(_Fields(event)) for event in told)


class Amount(int):
    """`{amount:second|seconds}` reads `1 second` or `2 seconds`."""

    def __format__(self, spec: str) -> str:
        one, bar, many = spec.partition("|")
        return f"{int(self)} {one if self == 1 else many}" if bar else format(int(self), spec)


class _Fields(dict[str, Any]):
    def __init__(self, event: TurnEvent) -> None:
        self.event = event

    def __missing__(self, name: str) -> Any:
        event = self.event
        if name == "amount":
            return Amount(event.amount)
        if name == "aim":
            if (
                event.ability is not None
                and issubclass(event.ability, ActiveAbility)
                and event.ability.targets is SQUARE
            ):
                return f" at {event.square}"
            return "" if event.other in (None, event.target) else f" on {event.other}"
        try:
            value = getattr(event, name)
        except LookupError:
            return "nobody"
        if isinstance(value, type):
            return title(value).lower() if issubclass(value, Status) else title(value)
        return value.name.lower() if isinstance(value, Enum) else "nobody" if value is None else value
