"""Attributes of structs, classes, constants and records.

Where a value may be of several classes, a small generated function picks by its catalogue number.
Callers know that function by name alone, so adding a class recompiles none of them.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import accumulate
from types import FunctionType
from typing import TYPE_CHECKING, Any

from rulewright.compiler.conversions import FALSE, TRUE, as_inner, join, join_all, running_type
from rulewright.compiler.memory import Memory, locate, plus
from rulewright.compiler.plain import bot_layout
from rulewright.compiler.sources import suggestion
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    Buffer,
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
    boolean,
    integer,
    known,
    unpack,
)  # fmt: skip
from rulewright.engine.bots import Fact, Shared
from rulewright.engine.constants import Param
from rulewright.engine.layout import Field, layout
from rulewright.engine.mistakes import advice_on_constant, advice_on_missing
from rulewright.engine.sequences import Array
from rulewright.engine.state import Plain, Region, Struct

if TYPE_CHECKING:
    from rulewright.compiler.program import Program

MISSING = object()
Arguments = tuple[list[Value], dict[str, Value]]
Cases = list[tuple[list[Any], Any]]


class RestartError(Exception):
    """An undeclared attribute of a bot has turned out to need a wider type."""


@dataclass(frozen=True)
class Undeclared:
    offset: int


def definition(holder: Any, name: str) -> Any:
    """What an attribute is, for the instances of a class or for one constant."""
    if isinstance(holder, type) and issubclass(holder, Struct | Plain) and not issubclass(holder, Array):
        if name in layout(holder).fields:
            return layout(holder).fields[name]
        if issubclass(holder, Plain) and name in bot_layout(holder).undeclared:
            return Undeclared(bot_layout(holder).undeclared[name])
    if isinstance(holder, type):
        return next((vars(base)[name] for base in holder.__mro__ if name in vars(base)), MISSING)
    found = inspect.getattr_static(holder, name, MISSING)
    return found if isinstance(found, FunctionType | property | staticmethod) else getattr(holder, name, MISSING)


def _is_data(found: Any, *, on_view: bool) -> bool:
    return not isinstance(found, FunctionType | property | staticmethod | classmethod | Field | Undeclared) and not (
        on_view and isinstance(found, Param)
    )


class Attributes(Memory):
    program: Program

    def only_if_read(self, field: Field) -> AbstractContextManager[object]:
        raise NotImplementedError

    def likely_result(self, function: FunctionType | None) -> Type:
        raise NotImplementedError

    def note_read(self, cls: type, name: str) -> None:
        raise NotImplementedError

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        raise NotImplementedError

    def call_generated(self, name: str, key: Any, arguments: list[Value], body: Callable[..., None]) -> Value:
        raise NotImplementedError

    def give(self, value: Value) -> Value:
        raise NotImplementedError

    # What a value may be

    def candidates(self, value: Value) -> list[Any] | None:
        """The classes, constants or members that a value may be, or None if it has no such range."""
        match value.type:
            case View(classes) | ClassOf(classes):
                return sorted(classes, key=self.catalogue.number) if len(classes) > 1 else list(classes)
            case ConstantOf(family):
                return self.catalogue.family(family)
            case MemberOf(cls):
                return list(cls)
        return None

    def number_of(self, value: Value) -> str:
        """Which of its candidates a value is."""
        return self.peek(*locate(value), "Kind._number") if isinstance(value.type, View) else value.code

    def look_up(self, value: Value, answers: dict[Any, Any], absent: Any) -> Value:
        """A constant for each candidate, from a table."""
        numbered = {
            list(type(each)).index(each) if isinstance(each, Enum) else self.catalogue.number(each): answer
            for each, answer in answers.items()
        }
        return self.pick([numbered.get(number, absent) for number in range(max(numbered) + 1)], self.number_of(value))

    def pick(self, rows: Sequence[Any], number: str) -> Value:
        """One of some constants, which may be tuples of unequal length. `number` must not be negative."""
        kind = running_type(join_all(map(Known, rows)))
        if isinstance(kind, Known):
            raise UnsupportedError(f"{kind} values cannot be picked between in compiled code")
        if not isinstance(kind, Table):
            return self.table_item(self.table(rows, kind), number)
        starts = list(accumulate((len(row) * len(kind.item.slots) * 8 for row in rows), initial=0))
        places = self.table([(start, len(row)) for start, row in zip(starts, rows, strict=False)], Tuple((INT, INT)))
        start, length = self.table_item(places, number).parts
        return Value(kind, (f"({self.table([x for row in rows for x in row], kind.item).parts[0]} + {start})", length))

    def is_instance(self, value: Value, classes: tuple[type, ...]) -> Value:
        if value.is_known:
            return known(isinstance(value.known, classes))
        if isinstance(value.type, Optional):
            absent = boolean(f"{value.code} == {value.type.none}")
            return self.choose(
                absent, lambda: known(isinstance(None, classes)), lambda: self.is_instance(as_inner(value), classes)
            )
        options = self.candidates(value)
        if options is None:
            cls = {INT: int, BOOL: bool, FLOAT: float}.get(value.type) or getattr(value.type, "record", None) or tuple  # type: ignore[call-overload]
            return known(issubclass(cls, classes))
        answers = {each: (issubclass if isinstance(each, type) else isinstance)(each, classes) for each in options}
        if len(set(answers.values())) < 2:
            return TRUE if any(answers.values()) else FALSE
        matches = [each for each, answer in answers.items() if answer]
        if len(matches) == 1 and not isinstance(matches[0], Enum):
            return boolean(f"({self.number_of(value)} == {self.catalogue.number(matches[0])})")

        def body(inner: Attributes, subject: Value) -> None:
            inner.give(inner.look_up(subject, answers, False))

        return self.call_generated(f"is_{classes[0].__name__}", classes, [value], body)

    # Reading and calling

    def attribute(self, value: Value, name: str, call: Arguments | None = None) -> Value:
        """`value.name`, or with `call` the result of calling it."""
        if value.type == NONE:
            return self.fault()
        if value.is_known:
            return self._maybe_call(self._known_attribute(value.known, name), call)
        value = self.present(value)
        if isinstance(value.type, Tuple) and value.type.record:
            return self._record_attribute(value, name, call)
        if isinstance(value.type, MemberOf) and name == "value":
            return self.member_value(value)
        if value.type is INT and name in ("bit_count", "bit_length") and call is not None:
            return integer(self.primitive(name, value.code))
        if isinstance(value.type, Tuple | Table) and name in ("index", "count") and call is not None:
            return self.call(known(getattr(Array, name)), [value, *call[0]], call[1])
        options = self.candidates(value)
        if options is None:
            raise UnsupportedError(f"{value.type} has no attribute {name} in compiled code")
        if not options:
            return self.fault()
        if isinstance(value.type, View) and name == "_number" and len(options) == 1:
            return known(self.catalogue.number(options[0]))
        cases = self._cases(value, options, name)
        if len(cases) == 1:
            return self._use(value, *cases[0], name, call)
        positional, keywords = call or ([], {})

        def body(inner: Attributes, subject: Value, *rest: Value) -> None:
            given = list(rest[: len(positional)]), dict(zip(keywords, rest[len(positional) :], strict=True))
            inner._dispatch(subject, cases, partial(inner._use, subject, name=name, call=call and given), call is None)

        key = name, call is None, tuple(keywords)
        for _, found in cases:
            if isinstance(method := getattr(found, "fget", found), FunctionType):
                self.program.assumed.setdefault(f"{value.type}.{name}", self.likely_result(method))
                break
        return self.call_generated(f"{value.type}.{name}", key, [value, *positional, *keywords.values()], body)

    def _maybe_call(self, value: Value, call: Arguments | None) -> Value:
        return value if call is None else self.call(value, *call)

    def _known_attribute(self, holder: Any, name: str) -> Value:
        if isinstance(holder, list | dict | set):
            raise UnsupportedError(f"a {type(holder).__name__} does not compile; use a tuple, an Array or a List field")
        if not hasattr(holder, name):
            raise UnsupportedError(f"{Known(holder)} has no attribute {name}{suggestion(name, dir(holder))}")
        return known(getattr(holder, name))

    def _record_attribute(self, value: Value, name: str, call: Arguments | None) -> Value:
        record, items = value.type.record, unpack(value)  # type: ignore[attr-defined]
        assert items is not None
        if name in record._fields:
            return items[int(record._fields.index(name))]
        if name == "_replace" and call is not None:
            return self.call(known(record), [], dict(zip(record._fields, items, strict=True)) | call[1])
        return self._use(value, *self._cases(value, [record], name)[0], name, call)

    def _cases(self, value: Value, options: list[Any], name: str) -> Cases:
        """The candidates, grouped by what the attribute is for them."""
        groups: dict[Any, tuple[list[Any], Any]] = {}
        for option in options:
            found = definition(option, name)
            same = (found.shape, found.offset, found.declared_by) if isinstance(found, Field) else Known(found)
            groups.setdefault(same, ([], found))[0].append(option)
        if all(found is MISSING for _, found in groups.values()):
            advice = advice_on_missing(options[0], name)
            if len(options) > 1:
                advice = suggestion(name, [each for option in options for each in dir(option)])[2:] or advice
            if isinstance(options[0], type) and issubclass(options[0], Plain):
                advice = advice or "give it a value in `prepare`"
            raise UnsupportedError(f"{value.type} has no attribute {name}{advice and '; '}{advice}")
        return list(groups.values())

    def _dispatch(self, subject: Value, cases: Cases, use: Callable[..., Value], reading: bool) -> None:
        defined = [case for case in cases if case[1] is not MISSING]
        if reading and all(_is_data(found, on_view=isinstance(subject.type, View)) for _, found in defined):
            if len(defined) < len(cases):
                self.require(
                    self.look_up(subject, {o: f is not MISSING for options, f in cases for o in options}, False).code
                )
            self.give(self.look_up(subject, {o: found for options, found in defined for o in options}, defined[0][1]))
        which = self.look_up(subject, {o: n for n, (options, _) in enumerate(defined) for o in options}, -1).code
        for number, case in enumerate(defined):
            self.choose(boolean(f"{which} == {number}"), lambda case=case: self.give(use(*case)), lambda: None)  # type: ignore[misc]
        self.fault()

    def _use(self, value: Value, options: list[Any], found: Any, name: str, call: Arguments | None) -> Value:
        """An attribute that is the same thing for all of `options`."""
        if isinstance(value.type, View):
            value = Value(View(frozenset(options), value.type.foreign), value.parts)
        of_class = isinstance(value.type, ClassOf)
        if isinstance(found, FunctionType | classmethod | staticmethod):
            if call is None:
                raise UnsupportedError(f"{name} is a method; call it, as {name}(...)")
            receiver = (
                [] if isinstance(found, staticmethod) or (of_class and isinstance(found, FunctionType)) else [value]
            )
            if isinstance(found, classmethod):
                receiver = [self.class_of(value)]
            return self.call(known(getattr(found, "__func__", found)), [*receiver, *call[0]], call[1])
        if isinstance(found, property | Fact) and not of_class:
            result = self.call(known(found.fget), [value], {})
        elif isinstance(found, Field | Undeclared | Param) and isinstance(value.type, View):
            result = self._read_cell(value, options[0], found, name)
        elif isinstance(found, Shared):
            world, at = locate(value)
            cells = (plus(at, bot_layout(options[0]).shared[name] + offset) for offset in (0, 1))
            result = Value(Buffer(found.code), tuple(self.peek(world, cell, "Param") for cell in cells))
        else:
            result = known(found)
        return self._maybe_call(result, call)

    def class_of(self, value: Value) -> Value:
        if not isinstance(value.type, View):
            return value
        if len(value.type.classes) == 1:
            return known(next(iter(value.type.classes)))
        return Value(ClassOf(value.type.classes), (self.number_of(value),))

    def _read_cell(self, view: Value, cls: type, found: Field | Undeclared | Param, name: str) -> Value:
        world, at = locate(view)
        if isinstance(found, Field):
            self.note_read(found.declared_by, name)
            return self.load(found.shape, world, plus(at, found.offset), _tag(found))
        if isinstance(found, Param):
            cell = (
                plus(at, bot_layout(cls).params[name])
                if issubclass(cls, Plain)
                else str(self.catalogue.param_cell(found))
            )
            return integer(self.peek(world, cell, "Param"))
        self.note_read(cls, name)
        kind = self.program.undeclared.get((cls, name))
        if kind is None:
            raise UnsupportedError(f"{name} is read before it is given a value")
        if not kind.slots:
            return Value(kind)
        cell = self.peek(world, plus(at, found.offset), f"Bot.{name}", "f" if kind is FLOAT else "i")
        return Value(kind, (f"({cell} != 0)" if kind is BOOL else cell,))

    # Writing

    def set_attribute(self, value: Value, name: str, new: Value) -> None:
        if value.type == NONE:
            self.fault()
        value = self.present(value)
        if not isinstance(value.type, View):
            raise UnsupportedError(f"{name} cannot be changed here: only the fields of a struct or a bot can")
        if not value.type.classes:
            self.fault()
        cases = self._cases(value, self.candidates(value) or [], name)
        if len(cases) == 1:
            self._write(value, *cases[0], name, new)
            return

        def body(inner: Attributes, subject: Value, given: Value) -> None:
            inner._dispatch(subject, cases, partial(inner._write, subject, name=name, new=given), False)

        self.call_generated(f"{value.type}.set_{name}", name, [value, new], body)

    def _write(self, view: Value, options: list[Any], found: Any, name: str, new: Value) -> Value:
        world, at = locate(view)
        if isinstance(found, Field):
            if found.region is Region.SETUP:
                raise UnsupportedError(f"{name} is a Setup field, which only `configure` can write")
            watch = found.region is Region.POSITION and not issubclass(options[0], Plain)
            self.refuse_setup(view)
            try:
                with self.only_if_read(found):
                    self.store(found.shape, world, plus(at, found.offset), new, _tag(found), watch=watch)
            except UnsupportedError as error:
                raise UnsupportedError(f"for {name}, {error}") from None
        elif isinstance(found, Undeclared):
            kind = self._widen((options[0], name), running_type(new.type))
            for code in self.convert(new, kind).parts:
                self.poke(world, plus(at, found.offset), code, f"Bot.{name}", "f" if kind is FLOAT else "i")
        elif isinstance(found, property) and found.fset is not None:
            self.call(known(found.fset), [view, new], {})
        else:
            if isinstance(found, Fact):
                raise UnsupportedError(f"to keep a {name} of your own, give it a value in `prepare`")
            raise UnsupportedError(advice_on_constant(name, found))
        return known(None)

    def _widen(self, key: tuple[type, str], given: Type) -> Type:
        before = self.program.undeclared.get(key, NEVER)
        kind = self.program.undeclared[key] = join(before, given)
        if len(kind.slots) != 1 and kind != NONE:
            raise UnsupportedError(f"a compiled bot cannot keep {kind} in {key[1]}")
        if before is not NEVER and kind != before:
            raise RestartError
        return kind


def _tag(field: Field) -> str:
    return f"{field.declared_by.__name__}.{field.name}"
