"""Works out, from a game's declared fields, what its network is shown.

The result is a table of instructions for `network.py`, so that another map or lineup compiles nothing. Each names a
cell, and the rows of the first layer that its values stand for. Seats are counted from the one that looks.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from rulewright.engine import shapes
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.constants import written_name
from rulewright.engine.containers import Set
from rulewright.engine.control import BLANK_WIDTH, MOST_SEATS
from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, layout, record_fields
from rulewright.engine.questions import Pending
from rulewright.engine.rules import Rule
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.state import Entity, Region
from rulewright.engine.variant import Variant
from rulewright.players.learning import bases
from rulewright.players.learning.boards import Board, board_of

MOST_ROWS, MOST_ITEMS, MOST_GROUPS = 1 << 19, 256, 64
JOINT_ROWS, POINTER_ROWS, HAND_ROWS = 251, 32, 1_021
SMALL_HAND, COUNTED_VALUES, MOST_COUNTED = 8, 32, 5
RECALLED = 4
"""How many of its own actions a seat is reminded of, where it cannot see everything."""
MOST_PATTERN_ROWS = 1 << 15
FIRST_ITEMS, LAST_ITEMS, SMALL_ARRAY, MOST_LOCALS = 8, 2, 16, 24
NO_USUAL = -(1 << 62)

# An instruction is five numbers. Each program ends with a STOP.
WHAT, CELL, ROW, USUAL, EXTRA, INSTRUCTION = range(6)
NUMBER, MEMBER, REAL, ALWAYS, JOINT, POINTER, IF_LONGER, FROM_END, FROM_START, PATTERN, HAND, RECENT, STOP = range(13)
# The table begins with where its parts are.
POOL_AT, POOL_STRIDE, POOL_COUNTED, POOL_LENGTH, ENTITIES_AT, ENTITIES_FROM, ENTITIES_COUNT, KINDS, SIGHTS = range(9)
# For the whole game and then for a seat's view, it has the start of each of these programs.
FOR_POOLED, FOR_EXTRAS, FOR_POOLED_EXTRAS, FOR_SEAT = range(4)
FOR_RULE = FOR_SEAT + MOST_SEATS
"""Two for each kind of rule: the second is for one that another seat owns."""


class Home(IntEnum):
    """Where an entity lives. Its number in the table is its place there times 4, plus this."""

    NOWHERE = 0
    ARRAY = 1
    SEAT = 2
    POOL = 3


Instruction = tuple[int, int, int, int, int]


class Sight(NamedTuple):
    prefix: str
    seat: int
    unseen: frozenset[int] = frozenset()
    bagged: bool = False
    """Many cells share each input, so none of their values is the usual one."""
    on_board: bool = False


def pooled_field(catalogue: Catalogue) -> Field | None:
    """The game's list of characters, if it has one and they are not one for each seat."""
    for field in layout(catalogue.game).fields.values():
        cls: Any = field.shape.cls if isinstance(field.shape, shapes.Inline) else object
        if field.region is Region.POSITION and issubclass(cls, Array) and not issubclass(cls, PerSeat):
            if isinstance(cls.item, shapes.Inline) and cls.item.cls is catalogue.character:
                return field
    return None


class Inputs:
    """`usual` is each input's commonest value, by key. Those that it lacks are added from the first position."""

    def __init__(
        self,
        variant: Variant,
        usual: Mapping[int, int],
        *,
        views: bool,
        turns: bool,
        only: frozenset[int] | None = None,
    ) -> None:
        self.usual, self._variant, self._only, self._turns = dict(usual), variant, only, turns
        self._views = views
        self._start: Any = variant.start()
        self._ignored = {*variant.game_class.unobserved, *getattr(variant.game_class, "learning_ignores", ())}
        self.rows, self.first_rows = 0, dict[str, int]()
        self.bases: list[tuple[str, str, bases.Basis]] = []
        self.history: set[str] = set()
        """The History fields that are read."""
        self.follows_setup = False
        """Whether another setup could give another table."""
        self._entities: dict[int, int] = {}
        self._pool = pooled_field(variant.catalogue)
        self.pooled: Any = self._pool and self._pool.shape.cls.item.cls  # type: ignore[attr-defined]
        """The class of the entities that share their weights, and are summed by side."""
        self.extras = hasattr(variant.game_class, "learning_inputs")
        self.pooled_extras = hasattr(variant.game_class, "learning_inputs_of") and self._pool is not None
        programs = [program for prefix in ("", "seen ")[: 1 + views] for program in self._programs(prefix)]
        self.table = self._tabulate(programs)

    def constant_rows(self) -> list[int]:
        """Each group of inputs has just one of these."""
        return [row for name, row in self.first_rows.items() if name.removeprefix("seen ") in ("game", "entity")]

    def _fields(self) -> Iterator[Field]:
        """A lineup is kept in the setup. Where characters are pooled, they show it themselves."""
        shows_setup = self._pool is None and bool(self._start.lineup_choices())
        for name, field in layout(self._variant.game_class).fields.items():
            may_be_lineup = shows_setup and field.region is Region.SETUP and field.shape.size <= MOST_ITEMS
            own = field.declared_by is not Game and (may_be_lineup or field.region in (Region.POSITION, Region.RUN))
            if (own and name not in self._ignored) or (name == "turns" and self._turns):
                yield field

    def _programs(self, prefix: str) -> Iterator[list[Instruction]]:
        variant, sight = self._variant, Sight(prefix, 0)
        if self._pool is None:
            yield []
        else:
            cls = self._pool.shape.cls  # type: ignore[attr-defined]
            first = self._pool.offset + cls._head
            self._entities |= {first + n * cls._stride: 4 * n + Home.POOL for n in range(cls.capacity)}
            found = [*self._always(f"{prefix}entity"), *self._struct(sight, "entity", self.pooled, first)]
            yield [(what, cell - first, *rest) for what, cell, *rest in found]  # type: ignore[misc]
        yield self._extras(f"{prefix}input", self._start.learning_inputs() if self.extras else ())
        pool = getattr(self._start, self._pool.name) if self._pool and self.pooled_extras else ()
        yield self._extras(
            f"{prefix}entity input", next(filter(None, (self._start.learning_inputs_of(each) for each in pool)), ())
        )
        for seat in range(MOST_SEATS):
            yield list(self._game(prefix, seat)) if seat < variant.seats else []
        for kind in variant.catalogue.kinds:
            for owner in ("", "their "):
                wanted = (
                    variant.catalogue.attaches and issubclass(kind, Rule) and (not owner or self._has_seated_owners())
                )
                yield (
                    list(self._rule(sight._replace(bagged=True), f"{owner}rule {written_name(kind)}", kind))
                    if wanted
                    else []
                )

    def _has_seated_owners(self) -> bool:
        return self._variant.seats > 1 and any(number % 4 == Home.SEAT for number in self._entities.values())

    def _game(self, prefix: str, seat: int) -> Iterator[Instruction]:
        hidden = self._variant.catalogue.hidden if prefix else ()
        unseen = frozenset(
            at for start, length, knower in hidden if knower != seat for at in range(start, start + length)
        )
        yield from self._always(f"{prefix}game")
        yield from self._always(f"{prefix}seat {seat}")
        for back in range(RECALLED if prefix and not self._variant.game_class.simultaneous else 0):
            row = self._row(f"{prefix}own action {-1 - back}", bases.for_members(tuple(map(str, range(256)))))
            yield from [(RECENT, 0, row, 0, back)] * (row >= 0)
        if self._variant.catalogue.asks:
            yield from self._question(Sight(prefix, seat, bagged=True))
        for field in self._fields():
            if field is not self._pool:
                name = f"{field.name} for {seat}" if self._is_board(field) else field.name
                board = board_of(field, self._start._world.cells)
                sight = Sight(prefix, seat, unseen, on_board=board is not None)
                found = list(self._value(sight, name, field.shape, field.offset))
                found += self._patterns(prefix + name, board) if board and field.offset not in unseen else ()
                self.history |= {field.name} if found and field.region is Region.RUN else set()
                yield from found

    def _is_board(self, field: Field) -> bool:
        """Its marks may belong to seats, and so mean opposite things to them. Each seat gets its own weights."""
        is_row = isinstance(field.shape, shapes.Inline) and issubclass(field.shape.cls, Array)
        return is_row and not self._holds_seats(field.shape) and self._variant.seats > 1 and not self._views

    def _patterns(self, name: str, board: Board) -> Iterator[Instruction]:
        """On a board, what stands on each line of four squares and each block of two by two: n-tuples."""
        inner = getattr(board.square, "inner", board.square)
        members = len(self._members(inner))
        marks = members + (inner is not board.square) if members else 3
        self.follows_setup = True
        placed = list(board.patterns())
        if len(placed) * marks**4 > MOST_PATTERN_ROWS:
            return
        for label, kind, first, one, other in placed:
            row = self._row(f"{name} {label}", bases.for_patterns(marks), f"{name} {kind}")
            yield from [(PATTERN, first, row, one, other * 16 + marks)] * (row >= 0)

    def _hand(self, sight: Sight, name: str, cls: Any, at: int) -> Iterator[Instruction]:
        """A few things of one kind, such as dice: which are repeated, and all of them together in any order."""
        if 1 < cls.capacity <= SMALL_HAND and cls.item.size == 1 and not (sight.on_board or name.startswith("entity")):
            rows = tuple(map(str, range(HAND_ROWS + COUNTED_VALUES * MOST_COUNTED)))
            row = self._row(f"{sight.prefix}{name}[all]", bases.for_members(rows))
            yield from [(HAND, at, row, cls._head, cls.capacity * (not issubclass(cls, List)))] * (row >= 0)

    def _question(self, sight: Sight) -> Iterator[Instruction]:
        """The prompt, and the locals of the rule that waits."""
        at, fields = layout(self._variant.game_class).fields["_pending"].offset, layout(Pending).fields
        yield from self._value(sight, "question.prompt", fields["prompt"].shape, at + fields["prompt"].offset)
        for name in ("frames", "collections"):
            cls = fields[name].shape.cls  # type: ignore[attr-defined]
            for index in range(MOST_LOCALS):
                cell = self._item_at(cls, at + fields[name].offset, index, Home.ARRAY)
                item = list(self._value(sight, f"question.{name}[{index}]", shapes.WHOLE, cell))
                yield from ((IF_LONGER, at + fields[name].offset, 0, index, len(item)), *item) if item else ()

    def _rule(self, sight: Sight, name: str, kind: type) -> Iterator[Instruction]:
        yield from self._always(sight.prefix + name)
        for field in layout(kind).fields.values():
            if field.offset >= BLANK_WIDTH and field.name not in self._ignored:
                yield from self._value(sight, f"{name}.{field.name}", field.shape, field.offset)

    def _extras(self, name: str, values: tuple[int, ...]) -> list[Instruction]:
        """One for each, even if it is not wanted, since they go by their order."""
        found = []
        for label in getattr(values, "_fields", range(len(values))):
            row = self._row(f"{name} {label}", bases.for_numbers(None))
            found.append((STOP if row < 0 else NUMBER, 0, row, NO_USUAL, 0))
        return found

    # Values

    def _value(self, sight: Sight, name: str, shape: shapes.Shape, at: int) -> Iterator[Instruction]:
        if at in sight.unseen and at + shape.size - 1 in sight.unseen and not self._holds_seats(shape):
            return
        inner = getattr(shape, "inner", shape)
        if isinstance(inner, shapes.Record):
            parts = inner.parts if inner is shape else (*inner.parts[:-1], shapes.Maybe(inner.parts[-1]))
            for offset, (label, part) in enumerate(zip(record_fields(inner.cls) or (), parts, strict=True)):
                yield from self._value(sight, f"{name}.{label}", part, at + offset)
            row = self._row(sight.prefix + name, bases.for_members(tuple(map(str, range(JOINT_ROWS)))))
            yield from [(JOINT, at, row, NO_USUAL, len(parts))] * (row >= 0 and 1 < len(parts) <= 3)
        elif not isinstance(shape, shapes.Inline):
            yield from self._cell(sight, sight.prefix + name, shape, at)
        elif issubclass(shape.cls, Set):
            yield from self._list(sight, name, shape.cls, at, ordered=False)
        elif issubclass(shape.cls, List):
            yield from self._list(sight, name, shape.cls, at)
        elif issubclass(shape.cls, Array):
            yield from self._array(sight, name, shape.cls, at)
        else:
            yield from self._struct(sight, name, shape.cls, at)

    def _holds_seats(self, shape: shapes.Shape) -> bool:
        return isinstance(shape, shapes.Inline) and issubclass(shape.cls, PerSeat)

    def _struct(self, sight: Sight, name: str, cls: type, at: int) -> Iterator[Instruction]:
        for field in layout(cls).fields.values():
            if field.name not in self._ignored:
                yield from self._value(sight, f"{name}.{field.name}", field.shape, at + field.offset)

    def _array(self, sight: Sight, name: str, cls: Any, at: int) -> Iterator[Instruction]:
        seated = issubclass(cls, PerSeat)
        count = self._variant.seats if seated else cls.capacity
        yield from () if seated else self._hand(sight, name, cls, at)
        for place in range(count):
            index = (sight.seat + place) % count if seated else place
            cell = self._item_at(cls, at, index, Home.SEAT if seated else Home.ARRAY)
            yield from self._value(sight, f"{name}[{place}]", cls.item, cell)
            # A few things of one kind, such as dice, often matter by how many there are of each.
            if not seated and count <= SMALL_ARRAY and cls.item.size == 1 and not name.startswith("entity"):
                yield from self._value(sight._replace(bagged=True), f"{name}[any]", cls.item, cell)

    def _list(self, sight: Sight, name: str, cls: Any, at: int, *, ordered: bool = True) -> Iterator[Instruction]:
        """Its length and all its items as a bag. If it is `ordered`, also its first items by place, and its last."""
        yield from self._cell(sight, f"{sight.prefix}{name}.length", shapes.WHOLE, at)
        yield from self._hand(sight, name, cls, at) if ordered else ()
        placed = FIRST_ITEMS if sight.bagged else max(FIRST_ITEMS, self._start._world.cells[at])
        self.follows_setup |= not sight.bagged and cls.capacity > FIRST_ITEMS
        bag, items = sight._replace(bagged=True), []
        for index in range(min(cls.capacity, MOST_ITEMS)):
            cell = self._item_at(cls, at, index, Home.ARRAY)
            by_place = self._value(bag, f"{name}[{index}]", cls.item, cell) if ordered and index < placed else ()
            items.append([*self._value(bag, f"{name}[any]", cls.item, cell), *by_place])
        left = sum(len(item) + 1 for item in items)
        for index, item in enumerate(items if any(items) else ()):
            yield IF_LONGER, at, 0, index, left - 1
            yield from item
            left -= len(item) + 1
        for back in range(1, min(LAST_ITEMS + 1, cls.capacity) * (ordered and not isinstance(cls.item, shapes.Inline))):
            item = list(self._value(bag, f"{name}[-{back}]", cls.item, at + cls._head))
            yield IF_LONGER, at, 0, back - 1, len(item) + 2
            yield from ((FROM_END, at, 0, back, cls._stride), *item, (FROM_START, 0, 0, 0, 0))

    def _item_at(self, cls: Any, at: int, index: int, home: Home) -> int:
        cell: int = at + cls._head + index * cls._stride
        if isinstance(cls.item, shapes.Inline) and issubclass(cls.item.cls, Entity):
            self._entities.setdefault(cell, 4 * index + home)
        return cell

    def _cell(self, sight: Sight, name: str, shape: shapes.Shape, at: int) -> Iterator[Instruction]:
        inner = getattr(shape, "inner", shape)
        if isinstance(inner, shapes.Reference):
            if inner.cls is None or not issubclass(inner.cls, Rule):
                row = self._row(name, bases.for_members(tuple(map(str, range(POINTER_ROWS)))))
                yield from [(POINTER, at, row, 0, 0)] * (row >= 0)
        elif members := self._members(inner):
            members = ("None",) * (inner is not shape) + members
            # The first member of an Enum is mostly "empty". Other families may gain a new first member.
            skips = not sight.bagged and isinstance(inner, shapes.Member | shapes.Flag)
            row = self._row(name, bases.for_members(members))
            yield from [(MEMBER, at, row, 0 if skips else NO_USUAL, len(members))] * (row >= 0)
        else:
            is_real, first = isinstance(inner, shapes.Real), self._start._world.cells[at]
            varies = sight.bagged or is_real
            usual = (
                None if varies else self.usual.setdefault(bases.key_of(name), first if abs(first) < bases.EXACT else 0)
            )
            row = self._row(name, bases.for_numbers(usual))
            yield from [(REAL if is_real else NUMBER, at, row, NO_USUAL if usual is None else usual, 0)] * (row >= 0)

    def _members(self, shape: shapes.Shape) -> tuple[str, ...]:
        catalogue = self._variant.catalogue
        match shape:
            case shapes.Flag():
                return "False", "True"
            case shapes.Member():
                return tuple(str(member.name) for member in shape.members)
            case shapes.Text():
                return tuple(catalogue.texts)
            case shapes.Named():
                return tuple(map(str, catalogue.family(shape.cls)))
            case shapes.KindOf():
                return tuple(map(written_name, catalogue.kinds))
        return ()

    def _always(self, name: str) -> list[Instruction]:
        row = self._row(name, bases.for_members(("",)))
        return [(ALWAYS, 0, row, 0, 0)] * (row >= 0)

    def _row(self, name: str, basis: bases.Basis, family: str = "") -> int:
        """The first of an input's rows, or -1 if it is not wanted. Inputs of one `family` share some weights."""
        if self._only is not None and bases.key_of(name) not in self._only and name != "game":
            return -1
        if name not in self.first_rows:
            self.first_rows[name] = self.rows
            self.rows += basis.matrix.shape[0]
            self.bases.append((name, family, basis))
            if self.rows > MOST_ROWS:
                raise InputError(
                    f"{self._variant.name} has too many fields to learn from: the limit is about "
                    f"{MOST_ROWS // bases.NUMBER_ROWS:,} numbers. Name those that do not matter in `unobserved`."
                )
        return self.first_rows[name]

    def _tabulate(self, programs: list[list[Instruction]]) -> np.ndarray[Any, np.dtype[np.int64]]:
        body, starts, first = list[int](), [], SIGHTS + len(programs)
        for program in programs:
            starts.append(first + len(body))
            body += [number for instruction in (*program, (STOP, 0, 0, 0, 0)) for number in instruction]
        lowest, pool = min(self._entities, default=0), (0, 0, 0, 0)
        entities = [self._entities.get(at, 0) for at in range(lowest, max(self._entities, default=0) + 1)]
        if self._pool is not None:
            cls = self._pool.shape.cls  # type: ignore[attr-defined]
            pool = self._pool.offset + cls._head, cls._stride, self._pool.offset * issubclass(cls, List), cls.capacity
        header = *pool, first + len(body), lowest, len(entities), len(self._variant.catalogue.kinds)
        return np.array([*header, *starts, *body, *entities], np.int64)
