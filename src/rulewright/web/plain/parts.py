"""Sorts a game's fields into what they look like: values, dice, cards, counts and boards.

Types tell most of it. Where numbers could be anything, the field's name does.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from math import isqrt
from typing import Any, Literal

from rulewright.engine.containers import Dict
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.recording import show
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.shapes import Inline, Shape
from rulewright.engine.state import Region
from rulewright.web.plain.boards import Board, board_in

_DICE = re.compile(r"\b(dice|die|faces?|rolls?|rolled|pips)$")
_CARDS = re.compile(r"\b(hands?|cards?|tricks?|piles?|decks?|discards?|hole|flop|market|played)$")
_BOARD = re.compile(r"\b(board|grid|squares|cells)$")
_LARGEST_SPREAD = 5
"""A larger pile that has a card twice is shown as counts."""
_SHOWN_BESIDE_A_PICTURE = "board", "cards", "dice"


@dataclass(frozen=True)
class Card:
    text: str
    suit: int | None
    """Cards of one suit get one colour."""


@dataclass
class Part:
    name: str
    kind: Literal["hidden", "value", "words", "dice", "cards", "counts", "board", "picture", "group", "list"]
    content: Any = None

    def within(self) -> Iterator[Part]:
        yield self
        for part in self.content if self.kind in ("group", "list") else ():
            yield from part.within()


def _names_itself(value: object) -> bool:
    """Whether the author has given its class a `__str__`."""
    return getattr(type(value).__str__, "__module__", "enum") != "enum"


def _members(value: Any) -> dict[str, Any]:
    """Those of a record."""
    names = [each.name for each in fields(value)] if is_dataclass(value) else getattr(value, "_fields", ())
    return {} if isinstance(value, type) else {name: getattr(value, name) for name in names}


def _text(value: Any) -> str:
    members = _members(value)
    if _names_itself(value):
        return str(value)
    if members and not isinstance(value, Enum) and "item_0" not in members:
        return " ".join(
            show(part) if isinstance(part, Enum | str) else f"{name} {show(part)}" for name, part in members.items()
        )
    return f"{value:.6g}" if isinstance(value, float) else show(value)


def card_of(value: Any) -> Card:
    suit = _members(value).get("suit")
    return Card(_text(value), suit if isinstance(suit, int) else None)


class Scene:
    """What a seat sees, or with None an onlooker: each seat's own parts, and those that are no seat's."""

    def __init__(self, view: Game[Any], seat: int | None) -> None:
        self._view = view
        self._hidden = [range(at, at + n) for at, n, knower in view._catalogue.hidden if seat not in (None, knower)]
        self.seats: list[list[Part]] = [[] for _ in range(view.seats)]
        self.common: list[Part] = []
        picture = view.picture()
        if picture and (found := board_in(picture)):
            self.common = [Part("board", "board", found[0]), *[Part("", "picture", found[1])] * bool(found[1].strip())]
            return
        for name, field in layout(type(view)).fields.items():
            if field.declared_by is not Game and field.region in (Region.POSITION, Region.RUN) and name[0] != "_":
                self._add(name, field.shape, field.offset)
        if picture:
            for parts in (*self.seats, self.common):
                inner = [each for part in parts for each in part.within()]
                parts[:] = [each for each in inner if each.kind in _SHOWN_BESIDE_A_PICTURE]
            self.common.append(Part("", "picture", picture))

    def parts(self, kind: str, among: Iterable[Part] | None = None) -> list[Part]:
        every = (part for parts in (*self.seats, self.common) for part in parts) if among is None else among
        return [each for part in every for each in part.within() if each.kind == kind]

    def _add(self, field: str, shape: Shape, at: int) -> None:
        if not (isinstance(shape, Inline) and issubclass(shape.cls, PerSeat)):
            self.common.append(self._part(self._view, field, shape, at))
            return
        for seat, parts in enumerate(self.seats):
            part = self._part(None, field, shape.cls.item, at + seat * shape.cls._stride)
            parts += part.content if part.kind == "group" else [part]

    def _part(self, holder: Any, field: str, shape: Shape, at: int) -> Part:
        name = field.replace("_", " ")
        if any(at in cells and at + shape.size - 1 in cells for cells in self._hidden):
            return Part(name, "hidden", bool(_CARDS.search(name)))
        try:
            value = shape.read(self._view._world, at)
        except LookupError:
            value = None
        if isinstance(value, Array):
            places = [at + value._head + index * value._stride for index in range(len(value))]
            if isinstance(value.item, Inline):
                return _nested(name, [self._part(None, field, value.item, place) for place in places], value)
            labels = [holder.name_item(field, index) for index in range(len(value))] if holder is not None else []
            items = [self._item(value.item, place) for place in places]
            return _sequence(name, items, labels, varies=isinstance(value, List))
        if isinstance(value, Dict):
            inner = layout(type(value)).fields["value_list"]
            keys, values = list(map(_text, value.key_list)), self._part(None, field, inner.shape, at + inner.offset)
            if values.kind != "list":
                return Part(name, "counts", list(zip(keys, map(_text, value.value_list), strict=True)))
            return Part(name, "list", [replace(part, name=key) for key, part in zip(keys, values.content, strict=True)])
        if isinstance(shape, Inline):
            own = [each for each in layout(shape.cls).fields.values() if not each.name.startswith("_")]
            return Part(name, "group", [self._part(value, each.name, each.shape, at + each.offset) for each in own])
        if value is not None and not isinstance(value, bool) and re.search(r"\b(cards?|hands?)$", name):
            return Part(name, "cards", [card_of(value)])
        return Part(name, "dice", [value]) if _are_dice(name, [value]) else Part(name, "value", _text(value))

    def _item(self, shape: Shape, at: int) -> Any:
        try:
            return shape.read(self._view._world, at)
        except LookupError:
            return None


def _are_dice(name: str, items: list[Any]) -> bool:
    is_a_count = name.endswith("rolls") and len(items) == 1
    return bool(_DICE.search(name)) and not is_a_count and all(type(each) is int and 0 <= each <= 20 for each in items)


def _sequence(name: str, items: list[Any], labels: list[str | None], *, varies: bool) -> Part:
    side, numbers = (
        isqrt(len(items)),
        all(isinstance(each, int | float) and not isinstance(each, Enum) for each in items),
    )
    if labels and all(labels):
        named = [str(label).removeprefix(f"{name} ") for label in labels]
        return Part(name, "counts", list(zip(named, map(_text, items), strict=True)))
    if _BOARD.search(name) and side >= 3 and side * side == len(items):
        return Part(name, "board", Board([list(map(show, items[at : at + side])) for at in range(0, len(items), side)]))
    if _are_dice(name, items):
        return Part(name, "dice", items)
    if (varies and (_CARDS.search(name) or not numbers)) or (_CARDS.search(name) and not numbers):
        cards = [card_of(each) for each in items if each is not None]
        kinds = Counter(card.text for card in cards)
        if "hand" not in name and len(cards) > max(_LARGEST_SPREAD, len(kinds)):
            return Part(name, "counts", [(text, str(count)) for text, count in sorted(kinds.items())])
        return Part(name, "cards", cards)
    if varies:
        return Part(name, "words", list(map(_text, items)))
    return Part(name, "counts", [(str(index), _text(each)) for index, each in enumerate(items)])


def _nested(name: str, parts: list[Part], rows: Array[Any]) -> Part:
    """An Array of Arrays of single values is a board, and so is a list of lists that is called one."""
    row: Any = getattr(rows.item, "cls", object)
    is_flat = issubclass(row, Array) and not isinstance(row.item, Inline)
    is_even = is_flat and len(rows) > 1 and len({len(each) for each in rows}) == 1 and len(rows[0]) > 0
    if is_even and (_BOARD.search(name) or not issubclass(row, List)) and all(part.kind != "hidden" for part in parts):
        return Part(name, "board", Board([list(map(show, each)) for each in rows]))
    for index, (part, item) in enumerate(zip(parts, rows, strict=True)):
        has_name = _names_itself(item) and part.kind != "hidden"
        part.name = str(item) if has_name else f"{name} {index}"
    return Part(name, "list", parts)
