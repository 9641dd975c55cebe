"""Turns a seat's view into a flat array of numbers, from the game's declared fields alone.

What to read is kept in a table, so that another level or number of seats recompiles nothing.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rulewright.compiler import Buffer
from rulewright.engine import control, shapes
from rulewright.engine.control import BLANK_WIDTH
from rulewright.engine.errors import DefinitionError, InputError
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, layout, record_fields
from rulewright.engine.machine import Static, address, elsewhere, load, peek
from rulewright.engine.questions import Pending
from rulewright.engine.rules import Rule
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.state import Entity, Region
from rulewright.engine.variant import Variant
from rulewright.runner.batch import cell_limits
from rulewright.runner.seats import Seat

# The table has a header, an entry for each field's cell and for each cell of each rule class, details, and ordinals.
FIELDS, ROWS, ROW_WIDTH, ORDINALS_AT, MOST_SEEN, STRAYED, HEADER = range(7)
"""MOST_SEEN: the rules in play, if there was no room for all. STRAYED: a column that left its bounds, from 1."""
# An entry is the address of a plain number, or NOTHING, or minus the place of these details.
AT, HOW, COUNTER, ITEM = range(4)
"""Where the cell is, how to read it, and the cell that must count more than so many items for it to be in use."""
NOTHING = -1
_QUESTION_CELLS = 16
NUMBER, REAL, ENTITY, RULE, OBSERVER = range(5)


class Cell(NamedTuple):
    name: str
    shape: shapes.Shape
    at: int
    counter: int = 0
    item: int = -1
    most: int | None = None
    """A List's capacity, where this is its count."""


class Declared(NamedTuple):
    """A column whose type limits it to 0 up to `most`."""

    most: int
    is_choice: bool = True
    """Its numbers are only labels."""


_YOU = Cell("you", shapes.WHOLE, 0)


def _read(view: Game[Any], table: Any, entry: int, base: int, seat: int, reals: Static[bool]) -> Any:
    if not reals:
        return _read_whole(view, table, entry, base, seat)
    if entry < NOTHING and table[HOW - entry] == REAL and _is_in_use(view, table, entry, base):
        return load(shapes.REAL, view, base + table[AT - entry])
    return float(_read_whole(view, table, entry, base, seat))


def _is_in_use(view: Game[Any], table: Any, entry: int, base: int) -> bool:
    item = int(table[ITEM - entry])
    return item < 0 or peek(view, base + table[COUNTER - entry]) > item


def _read_whole(view: Game[Any], table: Any, entry: int, base: int, seat: int) -> int:
    if entry >= NOTHING:
        return peek(view, base + entry if entry >= 0 else 0)
    if not _is_in_use(view, table, entry, base):
        return 0
    cell, how = peek(view, base + int(table[AT - entry])), table[HOW - entry]
    if how == ENTITY:
        place = table[ORDINALS_AT] + cell
        return int(table[place]) if place < len(table) else 0
    return seat if how == OBSERVER else peek(view, cell) if how == RULE else cell


def encode(view: Game[Any], seat: int, table: Any, out: Any, start: int, reals: Static[bool]) -> int:
    """Writes what `seat` observes from `out[start]` on. Returns how many columns come before the empty rows."""
    fields: int = table[FIELDS]
    for column in range(fields):
        out[start + column] = _read(view, table, table[HEADER + column], 0, seat, reals)
    place = start + fields
    if view._catalogue.attaches:
        width, seen = table[ROW_WIDTH], 0
        end = place + width * table[ROWS]
        for rule in view._queue:
            seen += 1
            if place < end:
                entries = HEADER + fields + width * rule._number
                for column in range(width):
                    out[place + column] = _read(view, table, table[entries + column], address(rule), seat, reals)
                place += width
            else:
                table[MOST_SEEN] = seen
        for column in range(place, end):
            out[column] = 0
    return place - start


def observe(game: Game[Any], seat: Seat, table: Any, out: Any, start: int, reals: Static[bool]) -> int:
    """As `encode`, from the real game. The seat's own memory takes its view."""
    if game._catalogue.hides:
        view = elsewhere(game, seat.world)
        control.copy_view(view, game, seat.number)
        return encode(view, seat.number, table, out, start, reals)
    return encode(game, seat.number, table, out, start, reals)


def check_bounds(table: Any, bounds: Any, out: Any, start: int, columns: int) -> None:
    for column in range(columns):
        if not bounds[2 * column] <= out[start + column] <= bounds[2 * column + 1]:
            table[STRAYED] = column + 1


def mark_options(game: Game[Any], seat: int, masks: Any, start: int) -> None:
    """Sets the entries of a zeroed mask that `seat` may choose."""
    control.list_options(game, seat)
    if not game._options:
        raise DefinitionError(control.describe_dead_end(game))
    for option in game._options:
        if not 0 <= option < control.menu_size(game):
            raise IndexError(f"`list_options` gave {option}, which is outside the menu")
        masks[start + option] = 1


class Observer:
    """The columns of one variant's observations. `rules` is how many rules in play there is room for."""

    def __init__(self, variant: Variant, *, history: bool = True, rules: int | None = None) -> None:
        self._variant, catalogue = variant, variant.catalogue
        self.rules = (variant.template.rules_observed() if rules is None else rules) if catalogue.attaches else 0
        if not 0 <= self.rules <= variant.game_class.max_rules:
            raise InputError(f"rules must be from 0 to {variant.game_class.max_rules:,}, not {rules:,}.")
        self.menu_size: int = control.menu_size(variant.template)
        self._ordinals: dict[int, int] = {}
        self._counts: dict[type, int] = {}
        self.history: list[str] = []
        """The History fields that are observed."""
        fields = self._field_cells(history)
        rows = [self._rule_cells(kind) for kind in catalogue.kinds] if self.rules else [[]]
        width = max(map(len, rows))
        longest = [cell.name for cell in max(rows, key=len)]
        columns = [name if name in ("kind", "owner", "source") else "" for name in longest]
        columns = [name or f"cell[{columns[:place].count('')}]" for place, name in enumerate(columns)]
        self.names = [cell.name for cell in fields]
        """Of each column."""
        self.names += [f"rules[{row}].{name}" for row in range(self.rules) for name in columns]
        self.has_reals = any(cell.shape == shapes.REAL for cells in (fields, *rows) for cell in cells)
        self.buffer = Buffer("d" if self.has_reals else "q")
        self.dtype: Any = np.float64 if self.has_reals else np.int64
        pointer = Declared(max(self._counts.values(), default=0))
        in_rows = {"kind": Declared(len(catalogue.kinds) - 1), "owner": pointer, "source": pointer}
        self.declared = [*map(self._declared, fields), *[in_rows.get(name) for name in columns] * self.rules]
        """For each column, what its type says of its range."""
        places = {place for row in rows for place, cell in enumerate(row) if cell.shape == shapes.REAL}
        self.real_columns = {place for place, cell in enumerate(fields) if cell.shape == shapes.REAL}
        self.real_columns |= {len(fields) + row * width + place for row in range(self.rules) for place in places}
        parts = (getattr(cell.shape, "inner", cell.shape) for cell in fields)
        self.text_columns = [place for place, part in enumerate(parts) if isinstance(part, shapes.Text)]
        counts = {cell.at: place for place, cell in enumerate(fields) if cell.most is not None}
        self.listed = {place: (counts[c.counter], c.item) for place, c in enumerate(fields) if c.counter in counts}
        """For a column within a List, the column of the List's count and the item's index."""
        self.table = self._tabulate(fields, rows, width)

    def _field_cells(self, history: bool) -> list[Cell]:
        game, seats, hidden = self._variant.game_class, self._variant.seats, self._variant.catalogue.hidden
        fields, regions = layout(game).fields, (Region.POSITION, Region.RUN)[: 1 + history]
        unseen = {at for start, length, knower in hidden if knower < 0 for at in range(start, start + length)}
        cells = [Cell("seat", shapes.WHOLE, fields["seat"].offset)] if seats > 1 and not game.simultaneous else []
        for name, field in fields.items():
            if field.declared_by is not Game and field.region in regions:
                own = self._cells(Cell(name.lstrip("_"), field.shape, field.offset))
                seen = [cell for cell in own if cell.at not in unseen and name not in game.unobserved]
                self.history += [name] if seen and field.region is Region.RUN else []
                cells += seen
        cells += self._question_cells(fields["_pending"]) if self._variant.catalogue.asks else []
        return [_YOU, *cells] if seats > 1 or not cells else cells

    def _question_cells(self, pending: Field) -> list[Cell]:
        """The prompt, and the start of what the waiting rule holds, where the seat may see that."""
        parts = layout(Pending).fields
        cells = [Cell("question.prompt", shapes.TEXT, pending.offset + parts["prompt"].offset)]
        for name, part in (("locals", "frames"), ("events", "events"))[: 1 + self._variant.catalogue.has_events]:
            at = pending.offset + parts[part].offset
            cells += [
                Cell(f"question.{name}.cell[{n}]", shapes.WHOLE, at + 1 + n, at, n) for n in range(_QUESTION_CELLS)
            ]
        return cells

    def _rule_cells(self, kind: type) -> list[Cell]:
        if not issubclass(kind, Rule):
            return []
        cells = [Cell("kind", shapes.WHOLE, 0)]
        shared = ("owner", "source") if sum(self._counts.values()) > 1 else ()
        for name, field in layout(kind).fields.items():
            if name in shared or field.offset >= BLANK_WIDTH:
                cells += self._cells(Cell(name, field.shape, field.offset), number=False)
        return cells

    def _cells(self, whole: Cell, *, number: bool = True) -> Iterator[Cell]:
        """The single cells within a field. On the way, entities are numbered from 1 within their class."""
        name, shape, at = whole[:3]
        if isinstance(record := getattr(shape, "inner", shape), shapes.Record):
            parts = record.parts if record is shape else (*record.parts[:-1], shapes.Maybe(record.parts[-1]))
            names = record_fields(record.cls) or ()
            for offset, part in enumerate(parts):
                yield whole._replace(name=f"{name}.{names[offset]}", shape=part, at=at + offset)
        elif not isinstance(shape, shapes.Inline):
            yield whole
        elif issubclass(cls := shape.cls, Array):
            if issubclass(cls, List):
                yield whole._replace(name=f"{name}.count", shape=shapes.WHOLE, most=cls.capacity)
            for index in range(self._variant.seats if issubclass(cls, PerSeat) else cls.capacity):
                item = whole._replace(name=f"{name}[{index}]", shape=cls.item, at=at + cls._head + index * cls._stride)
                # Beyond its length, only the outermost List of a copied game can hold anything but zeros.
                guarded = item._replace(counter=at, item=index) if issubclass(cls, List) and item.item < 0 else item
                yield from self._cells(guarded, number=number)
        else:
            if issubclass(cls, Entity) and number:
                self._ordinals[at] = self._counts[cls] = self._counts.get(cls, 0) + 1
            for part_name, field in layout(cls).fields.items():
                inner = whole._replace(name=f"{name}.{part_name.lstrip('_')}", shape=field.shape, at=at + field.offset)
                yield from self._cells(inner, number=number)

    def _declared(self, cell: Cell) -> Declared | None:
        catalogue, shape = self._variant.catalogue, getattr(cell.shape, "inner", cell.shape)
        if cell.at in (0, layout(self._variant.game_class).fields["seat"].offset):
            return Declared(self._variant.seats - 1)
        if cell.most is not None:
            return Declared(cell.most, is_choice=False)
        if isinstance(shape, shapes.Reference | shapes.KindOf):
            points_to_entity = _how(cell) == ENTITY
            return Declared(max(self._counts.values(), default=0) if points_to_entity else len(catalogue.kinds))
        least, most = cell_limits(cell.shape, catalogue)
        return Declared(most) if 0 == least <= most and shape != shapes.REAL else None

    def _tabulate(self, fields: list[Cell], rows: list[list[Cell]], width: int) -> array[int]:
        cells: list[Cell | None] = [*fields, *(cell for row in rows for cell in [*row, *[None] * (width - len(row))])]
        entries, details = list[int](), list[int]()
        for cell in cells:
            if cell is None or (_how(cell) == NUMBER and cell.item < 0):
                entries.append(cell.at if cell else NOTHING)
            else:
                entries.append(-(HEADER + len(cells) + len(details)))
                details += cell.at, _how(cell), cell.counter, cell.item
        header = len(fields), self.rules, width, HEADER + len(entries) + len(details), 0, 0
        ordinals = [self._ordinals.get(at, 0) for at in range(max(self._ordinals, default=0) + 1)]
        return array("q", [*header, *entries, *details, *ordinals])


def _how(cell: Cell) -> int:
    shape = getattr(cell.shape, "inner", cell.shape)
    if isinstance(shape, shapes.Reference):
        return RULE if shape.cls and issubclass(shape.cls, Rule) else ENTITY
    return OBSERVER if cell is _YOU else REAL if shape == shapes.REAL else NUMBER
