"""Attributes of structs, classes, constants and records.

Where a value may be of several classes, a small generated function picks by its catalogue number.
Callers know that function by name alone, so adding a class recompiles none of them.
"""

from __future__ import annotations

import enum
import inspect
import types
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from rulewright.compiler.bot_layout import bot_layout
from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.joins import running_type
from rulewright.compiler.prelude import MODELS
from rulewright.compiler.sources import suggestion
from rulewright.compiler.translator.memory import field_tag
from rulewright.compiler.translator.numbers import number_type
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    INT,
    NONE,
    Buffer,
    ClassOf,
    ConstantOf,
    Known,
    Method,
    Tuple,
    Union,
    Value,
    View,
    fields_of,
    integer,
    known,
    pack,
    record_of,
)
from rulewright.engine.bots import Fact, Shared
from rulewright.engine.constants import LARGEST_PARAMETER, Param
from rulewright.engine.layout import Field, layout, record_fields
from rulewright.engine.mistakes import advice_on_constant, advice_on_missing, ships
from rulewright.engine.sequences import Array
from rulewright.engine.state import Plain, Region, Struct

MISSING = object()
Arguments = tuple[list[Value], dict[str, Value]]
Cases = list[tuple[list[Any], Any]]

_METHODS = types.FunctionType, staticmethod, classmethod
_PROPERTIES = property, Fact, enum.property, types.DynamicClassAttribute
_INTERCEPTORS = "__getattribute__", "__getattr__"


@dataclass(frozen=True)
class Undeclared:
    offset: int


def _in_class(cls: type, name: str) -> Any:
    for base in cls.__mro__:
        if name in base.__dict__:
            return base.__dict__[name]
    return MISSING


def _is_written(cls: type, name: str) -> bool:
    return isinstance(_in_class(cls, name), types.FunctionType)


def _data_or_code(found: Any, owner: Any, name: str) -> Any:
    """Data becomes a Known. Of descriptors, only those whose meaning is known are let through."""
    if found is MISSING or type(found) in (*_METHODS, *_PROPERTIES, Shared) or isinstance(found, Param):
        return found
    if hasattr(type(found), "__get__"):
        what = type(found).__name__.strip("_")
        raise UnsupportedError(f"{owner.__name__}.{name} is a {what}, which does not compile; write a plain method")
    return Known(found)


def of_instances(cls: type, name: str) -> Any:
    """What an attribute is, for any struct, bot or record of a class."""
    for hook in _INTERCEPTORS:
        if _is_written(cls, hook) and (hook == "__getattribute__" or not hasattr(cls, name)):
            raise UnsupportedError(f"{cls.__name__} has its own {hook}, which does not compile")
    if issubclass(cls, Struct | Plain) and not issubclass(cls, Array):
        if name in layout(cls).fields:
            return layout(cls).fields[name]
        if issubclass(cls, Plain) and name in bot_layout(cls).undeclared:
            return Undeclared(bot_layout(cls).undeclared[name])
    return _data_or_code(_in_class(cls, name), cls, name)


def of_constant(holder: Any, name: str) -> Any:
    """What an attribute is, for one object, class or module."""
    found, cls = inspect.getattr_static(holder, name, MISSING), type(holder)
    if isinstance(holder, types.ModuleType) or (found is MISSING and cls is enum.EnumType):
        return Known(getattr(holder, name)) if hasattr(holder, name) else MISSING
    if _is_written(cls, "__getattribute__") or (found is MISSING and _is_written(cls, "__getattr__")):
        raise UnsupportedError(f"{cls.__name__} works out its own attributes, which does not compile")
    if found is MISSING:
        return MISSING
    inherited = found is _in_class(cls, name)
    if inherited and type(found) in _METHODS:
        return found
    getter = getattr(found, "func" if isinstance(found, cached_property) else "fget", None)
    if inherited and getter is not None and not (ships(getter) or getter.__module__ == "enum"):
        return _data_or_code(found, cls, name)
    built_in = type(found).__module__ in ("builtins", "enum", "collections", "_collections")
    if (inherited or isinstance(holder, type)) and not (built_in or ships(type(found)) or getter is not None):
        return _data_or_code(found, cls if inherited else holder, name)
    return Known(getattr(holder, name)) if hasattr(holder, name) else MISSING


def _of_class(cls: type, name: str) -> Any:
    found = _in_class(cls, name)
    return found if type(found) is classmethod else of_constant(cls, name)


def _has_own(cls: type, name: str) -> bool:
    """Whether a record or an Enum has something of its own in place of what the type beneath it has."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), object)
    generated = name == "_replace" and "_fields" in vars(owner)
    return not (cls in MODELS or owner.__module__ == "builtins" or generated)


class Attributes(Part):
    def call(self, value: Value, name: str, *arguments: Value) -> Value:
        return self.get(value, name, (list(arguments), {}))

    def get(self, value: Value, name: str, call: Arguments | None = None, *, to_change: bool = False) -> Value:
        """`value.name`, or with `call` the result of calling it. What is got only `to_change` it is not read."""
        if isinstance(value.type, Union):
            return self.flow.split(value, lambda each: self.get(each, name, call, to_change=to_change))
        if value.type == NONE:
            self.flow.fault()
        if not isinstance(value.type, View):
            value = self.operators.as_modelled(value)
            if (found := self._built_in(value, name, call)) is not None:
                return found
        if name == "_number" and isinstance(value.type, View) and len(value.type.classes) == 1:
            return known(self.catalogue.number(next(iter(value.type.classes))))
        cases = self.cases(value, name)
        if len(cases) == 1:
            return self._use(value, *cases[0], name, call, to_change)
        positional, keywords = call or ([], {})

        def body(to: Part, subject: Value, *rest: Value) -> Value:
            given = list(rest[: len(positional)]), dict(zip(keywords, rest[len(positional) :], strict=True))
            if all(isinstance(found, Known) or found is MISSING for _, found in cases):
                answers = {
                    id(each): found.value for options, found in cases for each in options if found is not MISSING
                }
                return to.attributes._maybe_call(
                    to.constants.look_up(subject, lambda each: answers[id(each)]), call and given
                )
            use = partial(to.attributes._use, subject, name=name, call=call and given, to_change=to_change)
            return to.attributes._dispatch(subject, cases, use)

        arguments = [value, *positional, *keywords.values()]
        if not isinstance(value.type, View | ClassOf | ConstantOf):
            return body(self, *arguments)
        methods = (getattr(found, "fget", found) for _, found in cases)
        like = next((each for each in methods if isinstance(each, types.FunctionType)), None)
        key = name, call is None, to_change, tuple(keywords), self._reader_is_author()
        return self.functions.generated(f"{value.type}.{name}", key, arguments, body, like)

    def is_computed(self, value: Value, name: str) -> bool:
        """Whether getting the attribute runs code, which Python does before it works out a call's arguments."""
        if not isinstance(value.type, View) or not value.type.classes:
            return False
        return any(type(found) in _PROPERTIES for _, found in self.cases(value, name))

    def _maybe_call(self, value: Value, call: Arguments | None) -> Value:
        return value if call is None else self.calls.call(value, *call)

    def _built_in(self, value: Value, name: str, call: Arguments | None) -> Value | None:
        """What Python's own types have, unless a record or an Enum has its own of that name."""
        cls, record = self.operators.classes_of(value.type)[:1], record_of(value.type)
        if record is not None and name in (names := record_fields(record) or ()):
            return self._maybe_call((fields_of(value) or [])[names.index(name)], call)
        if not cls or _has_own(cls[0], name):
            return None
        method: Callable[..., Value] | None = None
        if name == "_replace" and record is not None:
            method = partial(self.replaced, value)
        elif modelled := self.operators.modelled(value, name):
            method = partial(self.calls.invoke, modelled, value)
        elif name in ("bit_count", "bit_length") and number_type(value.type) is INT:
            method = partial(self._count_bits, name, value)
        elif self.operators.is_text(value) and callable(getattr(str, name, None)):
            method = lambda *given, **named: self.calls.on_constants(getattr(str, name), [value, *given], named)  # noqa: E731
        elif self.operators.modelled(value, "__iter__") and record is None:
            told = "does not compile" if hasattr(cls[0], name) else f"does not exist{suggestion(name, dir(cls[0]))}"
            raise MismatchError(f"{cls[0].__name__}.{name} {told}")
        if method is None:
            return None
        return Value(Method(value.type, name), value.parts) if call is None else method(*call[0], **call[1])

    def _count_bits(self, name: str, value: Value) -> Value:
        if value.is_known:
            return known(getattr(int, name)(value.known))
        size = self.code.external("llvm.abs.i64", "i", "ib", self.numbers.whole(value), "false")
        if name == "bit_count":
            return integer(self.code.external("llvm.ctpop.i64", "i", "i", size))
        return integer(self.code.operate("sub", "64", self.code.external("llvm.ctlz.i64", "i", "ib", size, "false")))

    def replaced(self, value: Value, /, **changes: Value) -> Value:
        record = record_of(value.type)
        fields = dict(zip(record_fields(record) or (), fields_of(value) or (), strict=True))
        for name in changes.keys() - fields.keys():
            raise MismatchError(f"{record.__name__} has no field {name}")
        if issubclass(record, tuple):
            return pack(list((fields | changes).values()), record)
        return self.calls.call(known(record), [], fields | changes)

    def cases(self, value: Value, name: str) -> Cases:
        """What a value may be, grouped by what the attribute is for them."""
        kind = value.type
        if (kind, name) in self.program.cases:
            return self.program.cases[kind, name]
        options = [kind.record] if isinstance(kind, Tuple) and kind.record else self.constants.candidates(value)
        if options is None:
            raise MismatchError(f"{kind} has no attribute {name} in compiled code")
        if not options:
            self.flow.fault()
        find = (
            of_instances if isinstance(kind, View | Tuple) else _of_class if isinstance(kind, ClassOf) else of_constant
        )
        groups: dict[Any, tuple[list[Any], Any]] = {}
        for option in options:
            found = find(option, name)
            same = (found.shape, found.offset, found.declared_by) if isinstance(found, Field) else found
            groups.setdefault(same, ([], found))[0].append(option)
        if all(found is MISSING for _, found in groups.values()):
            raise MismatchError(f"{kind} has no attribute {name}{self._advice(options, name)}")
        self.program.cases[kind, name] = list(groups.values())
        return self.program.cases[kind, name]

    def _advice(self, options: list[Any], name: str) -> str:
        advice = advice_on_missing(options[0], name)
        if len(options) > 1:
            advice = suggestion(name, [each for option in options for each in dir(option)])[2:] or advice
        if isinstance(options[0], type) and issubclass(options[0], Plain):
            advice = advice or "give it a value in `prepare`"
        return advice and f"; {advice}"

    def _dispatch(self, subject: Value, cases: Cases, use: Callable[..., Value | None]) -> Value:
        defined = [case for case in cases if case[1] is not MISSING]
        places = {id(each): place for place, (options, _) in enumerate(defined) for each in options}
        which = self.numbers.whole(self.constants.look_up(subject, lambda each: places.get(id(each), -1)))
        blocks = self.code.switch(which, range(len(defined)))[0]
        return self.flow.fork((block, partial(use, *case)) for block, case in zip(blocks, defined, strict=True))

    def _use(
        self, value: Value, options: list[Any], found: Any, name: str, call: Arguments | None, to_change: bool
    ) -> Value:
        """An attribute that is the same thing for all of `options`."""
        if isinstance(found, Known):
            return self._maybe_call(Value(found), call)
        if isinstance(value.type, View) and len(options) < len(value.type.classes):
            value = Value(View(frozenset(options), value.type.foreign), value.parts)
        if type(found) in _METHODS:
            if call is None:
                return Value(Method(value.type, name), value.parts)
            receiver = [] if isinstance(found, staticmethod) else [value]
            if isinstance(found, classmethod) and not isinstance(value.type, ClassOf):
                receiver = [self.class_of(value)]
            return self.calls.call(known(getattr(found, "__func__", found)), [*receiver, *call[0]], call[1])
        if type(found) in _PROPERTIES:
            with self.functions.reading_property():
                result = self.calls.invoke(found.fget, value)
        elif not isinstance(value.type, View):
            raise UnsupportedError(f"a {type(found).__name__} compiles only in a game, a rule or a bot")
        else:
            result = self._read_cell(value, options[0], found, name, to_change)
        return self._maybe_call(result, call)

    def class_of(self, value: Value) -> Value:
        if isinstance(value.type, View) and len(value.type.classes) > 1:
            return Value(ClassOf(value.type.classes), (self.constants.number_of(value),))
        classes = self.operators.classes_of(value.type)
        return known(classes[0]) if len(classes) == 1 else self.constants.look_up(value, type)

    # Cells

    def _reader_is_author(self) -> bool:
        """The engine's own reading, and a relay's, decide nothing. A property reads for whoever uses it."""
        frames = (frame for frame in reversed(self.program.trail) if not frame.source.in_prelude)
        frame = next((each for each in frames if not (each.is_property and each.source.in_engine)), None)
        return frame is None or not (frame.source.in_engine or hasattr(frame.source.function, "is_relay"))

    def _read_cell(self, view: Value, cls: type, found: Any, name: str, to_change: bool) -> Value:
        world, at = self.memory.locate(view)
        if isinstance(found, Param):
            own = issubclass(cls, Plain)
            cell = self.code.add(at, bot_layout(cls).params[name]) if own else str(self.catalogue.param_cell(found))
            return integer(self.memory.peek(world, cell, "Param", bounds=self._bounds(found)))
        if isinstance(found, Shared):
            cells = (self.code.add(at, bot_layout(cls).shared[name] + offset) for offset in (0, 1))
            return Value(Buffer(found.code), tuple(self.memory.peek(world, cell, "Param") for cell in cells))
        field = (found.declared_by if isinstance(found, Field) else cls), name
        self.program.loaded.add(field)
        if not to_change and self._reader_is_author():
            self.function.reads.add(field)
        if isinstance(found, Field):
            return self.memory.load(found.shape, world, self.code.add(at, found.offset), field_tag(found))
        return self.memory.load_undeclared(field, world, self.code.add(at, found.offset))

    def _bounds(self, param: Param) -> tuple[int, int] | None:
        """They let LLVM leave out checks. Two Params of one name are one number, within the limits of either."""
        both = param, self.catalogue.params.get(param.name, param)
        least, most = min(0, *(each.least for each in both)), max(LARGEST_PARAMETER, *(each.most for each in both))
        return (least, most) if max(-least, most) < 2**62 else None

    def only_if_read(self, field: Field) -> AbstractContextManager[object]:
        """What a relay passes on to a bot need not be written if the bot never looks."""
        if self.functions.in_relay and issubclass(field.declared_by, Plain) and field.region is not Region.POSITION:
            return self.flow.unless_unread((field.declared_by, field.name))
        return nullcontext()

    def set(self, value: Value, name: str, new: Value) -> None:
        if isinstance(value.type, Union):
            self.flow.split(value, lambda each: self.set(each, name, new))
            return
        if not isinstance(value.type, View):
            self.conversions.mismatch(value, f"{name} cannot be changed here: only a field of a struct or a bot can")
        cases = self.cases(value, name)
        if len(cases) == 1:
            self._write(value, *cases[0], name, new)
            return

        def body(to: Part, subject: Value, given: Value) -> Value:
            return to.attributes._dispatch(subject, cases, partial(to.attributes._write, subject, name=name, new=given))

        self.functions.generated(f"{value.type}.set_{name}", name, [value, new], body)

    def _write(self, view: Value, options: list[Any], found: Any, name: str, new: Value) -> None:
        world, at = self.memory.locate(view)
        if any(_is_written(cls, "__setattr__") for cls in options):
            raise UnsupportedError(f"{view.type} has its own __setattr__, which does not compile")
        if isinstance(found, Field):
            if found.region is Region.SETUP:
                raise UnsupportedError(f"{name} is a Setup field, which only `configure` can write")
            of_bot = issubclass(options[0], Plain)
            if (
                of_bot
                and not ships(found.declared_by)
                and not self.memory.keeps_class(found.shape, running_type(new.type))
            ):
                self.program.note_conversion(name)
            self.memory.refuse_setup(view)
            try:
                with self.only_if_read(found):
                    watch = found.region is Region.POSITION and not of_bot
                    self.memory.store(
                        found.shape, world, self.code.add(at, found.offset), new, field_tag(found), watch=watch
                    )
            except MismatchError as error:
                raise MismatchError(f"for {name}, {error}") from None
        elif isinstance(found, Undeclared):
            self.memory.store_undeclared((options[0], name), world, self.code.add(at, found.offset), new)
        elif type(found) is property and found.fset is not None:
            self.calls.invoke(found.fset, Value(View(frozenset(options), view.type.foreign), view.parts), new)  # type: ignore[attr-defined]
        elif isinstance(found, Fact):
            raise UnsupportedError(f"to keep a {name} of your own, give it a value in `prepare`")
        else:
            raise UnsupportedError(advice_on_constant(name, found))
