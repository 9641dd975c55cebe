"""A game's fields as plain data, for screens and pages that know nothing else about it."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from rulewright.engine.containers import Dict
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.recording import show
from rulewright.engine.rules import owner_of
from rulewright.engine.sequences import Array, PerSeat
from rulewright.engine.shapes import Inline, Shape
from rulewright.engine.state import Region

UNSEEN = "?"


def public_fields(game: Game[Any], seat: int | None, encode: Callable[[Any], Any] | None = None) -> dict[str, Any]:
    """The author's own position and History fields: numbers, text, lists and dicts. With no seat, nothing is hidden.

    With `encode`, which is given each single value, they are for a program: names are as declared, a PerSeat
    is a list, and what is hidden is None.
    """
    gap = "_" if encode else " "
    hidden = [range(at, at + length) for at, length, knower in game._catalogue.hidden if seat not in (None, knower)]

    def data(shape: Shape, at: int) -> Any:
        if any(at in cells and at + shape.size - 1 in cells for cells in hidden):
            return None if encode else UNSEEN
        try:
            value = shape.read(game._world, at)
        except LookupError:
            return (encode or show)(None)
        if isinstance(value, Array):
            items = [data(value.item, at + value._head + index * value._stride) for index in range(len(value))]
            named = isinstance(value, PerSeat) and not encode
            return {game.seat_name(n): item for n, item in enumerate(items)} if named else items
        if isinstance(value, Dict):
            keys, values = (data(field.shape, at + field.offset) for field in layout(type(value)).fields.values())
            return {
                key if isinstance(key, str) else json.dumps(key): each for key, each in zip(keys, values, strict=True)
            }
        if isinstance(shape, Inline):
            own = [field for name, field in layout(shape.cls).fields.items() if not name.startswith("_")]
            return {field.name.replace("_", gap): data(field.shape, at + field.offset) for field in own}
        return value if type(value) in (int, float) else (encode or show)(value)

    return {
        name.replace("_", gap): data(field.shape, field.offset)
        for name, field in layout(type(game)).fields.items()
        if field.declared_by is not Game and field.region in (Region.POSITION, Region.RUN) and not name.startswith("_")
    }


def describe_position(game: Game[Any], seat: int | None) -> str:
    """The game's own picture, or else its fields and the rules in play, a line or a few for each."""
    if picture := game.picture():
        return picture
    fields = public_fields(game, seat)
    if game._catalogue.attaches:
        fields["in play"] = ", ".join(rules_in_play(game)) or "nothing"
    if game._catalogue.rewards:
        fields["rewards"] = {game.seat_name(each): f"{game._rewards[each]:g}" for each in range(game.seats)}
    width = max(map(len, fields), default=0) + 2
    return "\n".join(
        name.ljust(width) + _compact(value).replace("\n", "\n" + " " * width) for name, value in fields.items()
    )


def rules_in_play(game: Game[Any]) -> list[str]:
    owners = ((rule, owner_of(rule)) for rule in game._queue)
    return [show(type(rule)) + ("" if owner is None else f" ({owner})") for rule, owner in owners]


def _compact(value: Any) -> str:
    if isinstance(value, dict):
        if all(isinstance(part, list | dict) for part in value.values()):
            return "\n".join(f"{name}: {_compact(part)}" for name, part in value.items())
        return ", ".join(f"{name} {_compact(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ("\n" if value and isinstance(value[0], list | dict) else " ").join(map(_compact, value)) or "none"
    return str(value)
