"""Which types fit together, and how a value of one becomes a value of another."""

from __future__ import annotations

import math
from collections.abc import Iterable
from enum import Enum
from functools import reduce
from typing import Any

from rulewright.compiler.code import Writer
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    PARAM,
    TEXT,
    ClassOf,
    ConstantOf,
    Known,
    MemberOf,
    Optional,
    Table,
    Tuple,
    Type,
    UnsupportedError,
    Value,
    View,
    integer,
    known,
    unpack,
)  # fmt: skip
from rulewright.engine.catalogue import Catalogue, family_of
from rulewright.engine.constants import Constant, Param
from rulewright.engine.layout import is_record
from rulewright.engine.state import Kind


def running_type(kind: Type) -> Type:
    """The type that a known value has when it must be carried at run time. Some, such as text, cannot be."""
    if isinstance(kind, Tuple):
        return Tuple(tuple(map(running_type, kind.items)), kind.record)
    if not isinstance(kind, Known):
        return kind
    value = kind.value
    if isinstance(value, Enum):
        return MemberOf(type(value))
    if isinstance(value, bool | int | float):
        return BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT
    if isinstance(value, Constant):
        return ConstantOf(family_of(type(value)))
    if isinstance(value, type) and issubclass(value, Kind):
        return ClassOf(frozenset([value]))
    if isinstance(value, tuple):
        items = tuple(running_type(Known(item)) for item in value)
        return Tuple(items, type(value) if is_record(type(value)) else None)
    return PARAM if isinstance(value, Param) else kind


def join(left: Type, right: Type) -> Type:
    """The narrowest type that holds both."""
    if left == right or right is NEVER:
        return left
    if left is NEVER:
        return right
    left, right = running_type(left), running_type(right)
    for one, other in ((left, right), (right, left)):
        match one, other:
            case _ if one == other:
                return one
            case _ if all(each is TEXT or isinstance(getattr(each, "value", 0), str) for each in (one, other)):
                return TEXT
            case _ if (one, other) in ((INT, BOOL), (FLOAT, INT), (FLOAT, BOOL)):
                return one
            case _, MemberOf(cls) if one in (INT, FLOAT) and issubclass(cls, int):
                return one
            case Optional(inner), _:
                return (
                    one
                    if other == NONE
                    else optional(join(inner, other.inner if isinstance(other, Optional) else other))
                )
            case _ if one == NONE and not isinstance(other, Optional):
                return optional(other)
            case View(), View() if one.foreign == other.foreign and all(
                issubclass(c, Kind) for c in one.classes | other.classes
            ):
                return View(one.classes | other.classes, one.foreign)
            case ClassOf(), ClassOf():
                return ClassOf(one.classes | other.classes)
            case Tuple(), Tuple() if len(one.items) == len(other.items):
                return Tuple(
                    tuple(map(join, one.items, other.items)), one.record if one.record is other.record else None
                )
            case Tuple() | Table(), Tuple() | Table():
                return Table(join(item_type(one), item_type(other)))
    if isinstance(left, Known) and isinstance(right, Known) and type(left.value) is type(right.value):
        advice = "use tuples" if isinstance(left.value, list | dict | set) else "make it a NamedTuple or an Enum"
        raise UnsupportedError(f"compiled code cannot pick between {type(left.value).__name__} objects; {advice}")
    raise UnsupportedError(f"this is sometimes {left} and sometimes {right}; compiled code needs one type")


def join_all(kinds: Iterable[Type]) -> Type:
    return reduce(join, [NEVER, *kinds])


def optional(inner: Type) -> Type:
    whole = isinstance(inner, Tuple) and inner.items and all(i is INT or isinstance(i, MemberOf) for i in inner.items)
    if not (whole or (isinstance(inner, View) and not inner.is_game)) and inner.slots not in ("i", "b"):
        raise UnsupportedError(f"{inner} cannot be mixed with None in compiled code; is a `return` missing?")
    return Optional(inner)


def item_type(kind: Type) -> Type:
    kind = running_type(kind)
    if isinstance(kind, Table):
        return kind.item
    assert isinstance(kind, Tuple)
    return join_all(kind.items)


def literal(number: float) -> str:
    if isinstance(number, float):
        if math.isnan(number):
            raise UnsupportedError("NaN does not compile")
        return f"({number!r})".replace("inf", "1e999")
    if not -(2**63) <= number < 2**63:
        raise UnsupportedError(f"{number} does not fit in the 64 bits that compiled code has")
    return str(number) if number >= 0 else f"({number})"


class Conversions(Writer):
    catalogue: Catalogue

    def numbers(self, value: Any, kind: Type) -> list[Any]:
        """The machine numbers of a known value."""
        match kind:
            case _ if not kind.slots:
                return []
            case Optional():
                return (
                    [0 if isinstance(kind.inner, View) else -(2**63)] * len(kind.slots)
                    if value is None
                    else self.numbers(value, kind.inner)
                )
            case Tuple():
                return [n for item, each in zip(value, kind.items, strict=True) for n in self.numbers(item, each)]
            case MemberOf(cls):
                return [list(cls).index(value)]
            case ConstantOf() | ClassOf():
                return [self.catalogue.number(value)]
            case Table():
                raise UnsupportedError("tuples of unequal length cannot be nested in compiled code")
        return [self.catalogue.param_cell(value) if kind is PARAM else float(value) if kind is FLOAT else int(value)]

    def table(self, values: Any, item: Type) -> Value:
        cells = tuple(number for value in values for number in self.numbers(value, item))
        for number in cells:
            literal(number)
        return Value(Table(item), (f"{self.helper('table', tuple(map(repr, cells)))}()", str(len(values))))

    def table_item(self, table: Value, index: str) -> Value:
        """`index` must not be negative."""
        assert isinstance(table.type, Table)
        item, (address, length) = table.type.item, table.parts
        index = self.hold(integer(index)).code
        self.require(self.primitive("within", index, length))
        parts = []
        for offset, slot in enumerate(item.slots):
            place = index if len(item.slots) == 1 else f"{index} * {len(item.slots)} + {offset}"
            cell = f"{self.helper('fetch', 'd' if slot == 'f' else 'q')}({address}, {place})"
            parts.append(self.temporary(slot, f"{cell} != 0" if slot == "b" else cell))
        return Value(item, tuple(parts))

    def running(self, value: Value) -> Value:
        return self.convert(value, running_type(value.type))

    def convert(self, value: Value, kind: Type) -> Value:
        """`kind` must be the result of joining the value's type with others."""
        if value.type == kind:
            return value
        if value.type is NEVER or kind is TEXT:
            return Value(kind, ("0",) * len(kind.slots))
        items = unpack(value)
        if isinstance(kind, Table):
            if isinstance(value.type, Table) and (
                value.type.item is NEVER or _same_numbers(value.type.item, kind.item)
            ):
                return Value(kind, value.parts)
            if not value.is_known:
                raise UnsupportedError("only constant tuples can differ in length in compiled code")
            return self.table(value.known, kind.item)
        if items is not None and isinstance(kind, Tuple):
            converted = map(self.convert, items, kind.items)
            return Value(kind, tuple(part for item in converted for part in item.parts))
        if value.is_known:
            numbers = self.numbers(value.known, kind)
            return Value(kind, (str(value.known),) if kind is BOOL else tuple(map(literal, numbers)))
        if isinstance(kind, Optional):
            if not isinstance(value.type, Optional):
                return Value(kind, self.convert(value, INT if kind.inner is BOOL else kind.inner).parts)
            if not _same_numbers(value.type.inner, kind.inner):
                raise UnsupportedError(f"this is sometimes {value.type} and sometimes {kind}")
            return Value(kind, value.parts)
        if isinstance(value.type, MemberOf):
            return self.convert(self.member_value(value), kind)
        if kind is FLOAT or value.type is BOOL:
            return Value(kind, (self.primitive("to_float" if kind is FLOAT else "to_int", value.code),))
        return Value(kind, value.parts)

    def member_value(self, member: Value) -> Value:
        assert isinstance(member.type, MemberOf)
        values = tuple(each.value for each in member.type.cls)
        if all(type(value) is int for value in values) and values == tuple(range(values[0], values[0] + len(values))):
            return integer(f"({member.code} + {literal(values[0])})" if values[0] else member.code)
        item = item_type(Known(values))
        if isinstance(item, Known):
            raise UnsupportedError(f"the values of {member.type} are not numbers, so they do not compile")
        return self.table_item(self.table(values, item), member.code)

    def present(self, value: Value) -> Value:
        """Where Python would fail on None, compiled code faults."""
        if not isinstance(value.type, Optional):
            return value
        held = self.hold(value)
        self.require(f"{held.code} != {value.type.none}")
        return as_inner(held)

    def number(self, value: Value) -> Value:
        """As an int or a float."""
        value = self.running(self.present(value))
        if value.type is BOOL or (isinstance(value.type, MemberOf) and issubclass(value.type.cls, int)):
            return self.convert(value, INT)
        if value.type not in (INT, FLOAT):
            advice = "; use its `.value`" if isinstance(value.type, MemberOf) else ""
            raise UnsupportedError(f"a number is needed here, but this is {value.type}{advice}")
        return value

    def whole(self, value: Value) -> str:
        value = self.number(value)
        if value.type is FLOAT:
            raise UnsupportedError("a whole number is needed here, but this is a float; divide with // or round it")
        return value.code


def as_inner(value: Value) -> Value:
    """An optional value, taken not to be None."""
    if not isinstance(value.type, Optional):
        return value
    return Value(value.type.inner, (f"({value.code} != 0)",) if value.type.inner is BOOL else value.parts)


def _same_numbers(narrow: Type, wide: Type) -> bool:
    if isinstance(narrow, Tuple) and isinstance(wide, Tuple):
        return all(map(_same_numbers, narrow.items, wide.items))
    return (
        narrow == wide
        or (narrow, wide) == (BOOL, INT)
        or (type(narrow) is type(wide) and isinstance(wide, View | ClassOf))
    )


TRUE, FALSE = known(True), known(False)
