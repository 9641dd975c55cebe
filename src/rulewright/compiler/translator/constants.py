"""Constants: working with them while compiling, and picking among them from tables."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cache
from typing import Any

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.ir import float_literal
from rulewright.compiler.joins import join_all, options_of, running_type
from rulewright.compiler.translator.conversions import home_in, in_union
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    PARAM,
    ClassOf,
    ConstantOf,
    Known,
    MemberOf,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    View,
    fields_of,
    integer,
    known,
)

_PLAIN = {int, bool, float, str, type(None), range, slice}
_ABSENT = object()


def is_plain(value: Any) -> bool:
    """Whether it cannot change, and means what one of Python's own types does."""
    return type(value) in _PLAIN or (type(value) is tuple and all(map(is_plain, value)))


@cache
def _places(cls: type[Enum]) -> dict[int, int]:
    return {id(member): place for place, member in enumerate(cls)}


def _distinct(rows: Iterable[Any]) -> dict[int, Any]:
    """By `id`. A table has a row for every class, and most of them are alike."""
    return {id(row): row for row in rows}


def layout_cell(item: Type) -> int:
    """An item's number of cells, and above that a bit for each that is a pointer."""
    if len(item.slots) > 255 or item.slots.rfind("p") > 54:
        raise UnsupportedError(f"a collection cannot hold an item as large as {item}")
    return len(item.slots) + sum(256 << place for place, slot in enumerate(item.slots) if slot == "p")


class Constants(Part):
    def fold(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Value:
        """The caller answers for the function having no effects on these arguments."""
        try:
            return known(function(*arguments, **keywords))
        except (ArithmeticError, LookupError, ValueError):
            self.flow.fault()
        except TypeError as error:
            if any(each is None for each in arguments):
                self.flow.fault()
            raise MismatchError(str(error)) from None

    def operands(self, value: Any, kind: Type) -> tuple[str, ...]:
        """The machine numbers of a constant, as a value of a type that holds it."""
        match kind:
            case _ if kind is INT:
                if not -(2**63) <= value < 2**63:
                    raise UnsupportedError(f"{value} does not fit in the 64 bits that compiled code has")
                return (str(value),)
            case _ if kind is BOOL or kind is FLOAT:
                return (float_literal(value) if kind is FLOAT else "true" if value else "false",)
            case Union():
                home = home_in(kind, Known(value))
                return in_union(kind, home, self.operands(value, home)).parts
            case Tuple():
                fields = zip(fields_of(known(value)) or (), kind.items, strict=True)
                return tuple(part for each, item in fields for part in self.operands(each.known, item))
            case Table(item):
                cells = self.code.constant(self._cells(value, item))
                header = [str(len(value)), "-1", f"ptrtoint (ptr {cells} to i64)", str(layout_cell(item))]
                return (self.code.constant(header),)
            case OneOf(options):
                return (str(options.index(Known(value))),)
            case MemberOf() | ConstantOf() | ClassOf():
                return (str(self._number(value)),)
        return (str(self.catalogue.param_cell(value)),) if kind is PARAM else ()

    def _number(self, value: Any) -> int:
        return _places(type(value))[id(value)] if isinstance(value, Enum) else self.catalogue.number(value)

    def _cells(self, rows: Sequence[Any], item: Type) -> list[str]:
        rows = list(rows)

        def cell(slot: str, operand: str) -> str:
            if slot == "f":
                return "0" if operand == "0.0" else str(struct.unpack(">q", bytes.fromhex(operand[2:]))[0])
            if slot == "p" and operand != "null":
                return f"ptrtoint (ptr {operand} to i64)"
            return {"true": "1", "false": "0", "null": "0"}.get(operand, operand)

        cells = {
            key: [cell(*pair) for pair in zip(item.slots, self.operands(row, item), strict=True)]
            for key, row in _distinct(rows).items()
        }
        return [each for row in rows for each in cells[id(row)]]

    def pick(self, rows: Sequence[Any], index: str, *, varying: bool = False) -> Value:
        """One of some constants. An index that is out of range is a fault."""
        self.code.require(self.code.compare("ult", index, len(rows)))
        if not rows:
            self.flow.fault()
        kind = join_all(map(Known, _distinct(rows).values()))
        if isinstance(kind, Known) and not varying:
            return Value(kind)
        if all(type(row) is int for row in rows) and list(rows) == list(range(rows[0], rows[0] + len(rows))):
            return integer(self.code.add(index, self.operands(rows[0], INT)[0]))
        kind = running_type(kind)
        cells = self._cells(rows, kind)
        if kind is INT:  # So that LLVM can leave out the checks on sums and indexes that are made of it.
            item = self.code.offset(self.code.constant(cells), index)
            bounds = (min(rows), max(rows)) if max(rows) < 2**63 - 1 else None
            return integer(self.code.load("i", item, "table", bounds))
        return self.heap.load_item(kind, self.code.constant(cells), index, "table")

    # Values that can be only one of a few things

    def candidates(self, value: Value) -> list[Any] | None:
        """The constants that a value may be, or for a view its classes. None if it has no such range."""
        match value.type:
            case View(classes) | ClassOf(classes):
                return sorted(classes, key=self.catalogue.number) if len(classes) > 1 else list(classes)
            case ConstantOf(family):
                return self.catalogue.family(family)
            case MemberOf(cls):
                return list(cls)
            case OneOf() | Known():
                return [option.value for option in options_of(value.type)]
        return None

    def number_of(self, value: Value) -> str:
        """Which of its candidates a value is."""
        return self.memory.class_number(value) if isinstance(value.type, View) else value.code

    def look_up(self, value: Value, answer: Callable[[Any], Any]) -> Value:
        """Works out an answer for each candidate now, and picks among them later. Where it raises, that is a fault."""
        if value.is_known:
            return self.fold(answer, value.known)
        answers = {}
        for place, candidate in enumerate(self.candidates(value) or ()):
            try:
                answers[place if isinstance(value.type, OneOf) else self._number(candidate)] = answer(candidate)
            except (ArithmeticError, LookupError, ValueError):
                answers[place if isinstance(value.type, OneOf) else self._number(candidate)] = _ABSENT
            except TypeError as error:
                raise MismatchError(str(error)) from None
        given = {number: each for number, each in answers.items() if each is not _ABSENT}
        if not given:
            self.flow.fault()
        some, numbers = next(iter(given.values())), range(max(answers) + 1)
        if len(given) == len(answers) and len(set(map(Known, _distinct(given.values()).values()))) == 1:
            return known(some)
        number = self.number_of(value)
        if len(given) < len(answers):
            self.flow.require(self.pick([each in given for each in numbers], number))
        return self.pick([given.get(each, some) for each in numbers], number)

    def each(self, value: Value, use: Callable[[Value], Value | None]) -> Value:
        """Uses a value once for each constant that it may be."""
        options = self.candidates(value) or []
        numbers = range(len(options)) if isinstance(value.type, OneOf) else map(self._number, options)
        blocks = self.code.switch(value.code, list(numbers))[0]
        sides = zip(blocks, options, strict=True)
        return self.flow.fork((block, lambda option=option: use(known(option))) for block, option in sides)
