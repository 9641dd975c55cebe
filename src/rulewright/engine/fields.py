"""A game's fields as plain data, for screens and pages that know nothing else about it."""

from __future__ import annotations

from typing import Any

from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.recording import show
from rulewright.engine.sequences import Array, PerSeat
from rulewright.engine.shapes import Inline, Shape
from rulewright.engine.state import Region

UNSEEN = "?"


def public_fields(game: Game[Any], seat: int | None) -> dict[str, Any]:
    """The author's own position and History fields: numbers, text, lists and dicts. With no seat, nothing is hidden."""
    hidden = [range(at, at + length) for at, length, knower in game.catalogue.hidden if seat not in (None, knower)]

    def data(shape: Shape, at: int) -> Any:
        if any(at in cells and at + shape.size - 1 in cells for cells in hidden):
            return UNSEEN
        try:
            value = shape.read(game._world, at)
        except LookupError:
            return show(None)
        if isinstance(value, Array):
            items = [data(value.item, at + value._head + index * value._stride) for index in range(len(value))]
            return {game.seat_name(n): item for n, item in enumerate(items)} if isinstance(value, PerSeat) else items
        if isinstance(shape, Inline):
            own = [field for name, field in layout(shape.cls).fields.items() if not name.startswith("_")]
            return {field.name.replace("_", " "): data(field.shape, at + field.offset) for field in own}
        return value if type(value) in (int, float) else show(value)

    return {
        name.replace("_", " "): data(field.shape, field.offset)
        for name, field in layout(type(game)).fields.items()
        if field.declared_by is not Game and field.region in (Region.POSITION, Region.RUN) and not name.startswith("_")
    }
