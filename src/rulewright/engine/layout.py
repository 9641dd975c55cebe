"""Turns a class's annotations into places in memory."""

from __future__ import annotations

import dataclasses
import inspect
import re
import sys
import types
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, partial
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar, get_args, get_origin

from rulewright.engine import shapes
from rulewright.engine.constants import Constant
from rulewright.engine.containers import Dict, Set
from rulewright.engine.errors import DefinitionError
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.shapes import Inline, Shape
from rulewright.engine.state import HIDDEN, REFERENCE, Entity, Kind, Plain, Region, Size, Struct

T = TypeVar("T")

MOST_CELLS = 1 << 26
DEFAULT_ROOM = 64
FIELD_TYPES = (
    "int, bool, float, str, an Enum, a NamedTuple, a frozen dataclass, a Struct, or a list, set or dict of those"
)


@dataclass(frozen=True)
class Field:
    """Stands in the class, and reads and writes the cells when interpreted."""

    name: str
    shape: Shape
    offset: int
    region: Region
    hidden: bool
    declared_by: type

    def __get__(self, view: Any, owner: type) -> Any:
        return self if view is None else self.shape.read(view._world, view._at + self.offset)

    def __set__(self, view: Any, value: Any) -> None:
        try:
            view._world.store(self.shape, view._at + self.offset, value)
        except (TypeError, OverflowError) as error:
            raise type(error)(f"{type(view).__name__}.{self.name}: {error}") from None


class WholeField(Field):
    """The commonest, read with one call and not three."""

    def __get__(self, view: Any, owner: type) -> Any:
        return self if view is None else view._world.cells[view._at + self.offset]


class Layout(NamedTuple):
    fields: dict[str, Field]
    size: int


class Declaration(NamedTuple):
    annotation: Any
    lengths: tuple[int, ...]
    declared_by: type


def resolve(annotation: Any, holder: Any, names: dict[str, Any] | None = None) -> Any:
    """Evaluates an annotation that was written as text, where `holder` was defined."""
    module = getattr(holder, "__globals__", None) or vars(sys.modules[holder.__module__])
    carrier = types.SimpleNamespace(__annotations__={"value": annotation})
    return typing.get_type_hints(carrier, module, {holder.__name__: holder} | (names or {}), True)["value"]


_resolve_once = cache(resolve)
"""For a field, which each of hundreds of rules may inherit."""


def unmarked(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    return (annotation.__origin__, annotation.__metadata__) if get_origin(annotation) is Annotated else (annotation, ())


def is_record(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


def once_per_class(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """`functools.cache`, typed so that mypy takes a class for the hashable thing that it is."""
    return cache(function)


@once_per_class
def record_fields(cls: Any) -> tuple[str, ...] | None:
    """Of a class whose instances are no more than their fields: a NamedTuple, or a frozen dataclass."""
    if is_record(cls):
        return None if issubclass(cls, Enum) else cls._fields
    options = vars(cls).get("__dataclass_params__")
    is_value = options is not None and options.frozen and cls.__eq__ is not object.__eq__ and not issubclass(cls, Enum)
    return tuple(field.name for field in dataclasses.fields(cls)) if is_value else None


def shape_of(
    annotation: Any, lengths: tuple[int, ...] = (), holder: Any = None, *, embed: bool = False, field: str = ""
) -> Shape:
    """An author's `field` has its classes of Array to itself, so the compiler can tell its lists from others'."""
    annotation, marks = unmarked(annotation)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if shapes.ActionOrAnswer in marks:
        return shapes.ActionOrAnswer(None if annotation is type(None) else shape_of(annotation))
    if isinstance(annotation, TypeVar):
        return shapes.Reference(None)
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and type(None) in arguments:
        inner = shape_of(next(each for each in arguments if each is not type(None)), (), holder)
        if not isinstance(inner, shapes.Real | shapes.Record | Inline):
            return shapes.Maybe(inner)
        if isinstance(inner, shapes.Record) and all(
            isinstance(p, shapes.Whole | shapes.Member | shapes.Text | shapes.Flag) for p in inner.parts
        ):
            return shapes.MaybeRecord(inner)
        raise DefinitionError("cannot be None, which only a number, an Entity or a tuple of numbers can. Add a bool")
    if origin is tuple and arguments and Ellipsis not in arguments:
        return shape_of(_record_class(arguments))
    if origin in (int, bool, float):
        return {int: shapes.WHOLE, bool: shapes.FLAG, float: shapes.REAL}[origin]
    if not (isinstance(holder, type) and issubclass(holder, Plain)):  # A bot's are its own, and of any size.
        if origin is str:
            return shapes.TEXT
        if origin in (list, set, dict):
            if not arguments:
                raise DefinitionError(
                    f"must say what it holds, as in `{origin.__name__}[{'int, ' * (origin is dict)}int]`"
                )
            return _collection_shape(origin, arguments, lengths or (DEFAULT_ROOM,), holder, field)
    if origin is type and arguments:
        return shapes.KindOf(get_origin(arguments[0]) or arguments[0])
    if isinstance(origin, type) and (names := record_fields(origin)) is not None:
        hints = typing.get_type_hints(origin)
        if hints.keys() < set(names):
            raise DefinitionError(f"cannot be a {origin.__name__} until each of its fields has a type")
        parts = tuple(
            shape_of(hints[name], (), holder if holder and issubclass(holder, Plain) else None) for name in names
        )
        if not any(isinstance(part, shapes.Real | shapes.Record | Inline) for part in parts):
            return shapes.Record(origin, parts)
        raise DefinitionError(f"cannot be a {origin.__name__}, which holds a float or a tuple. Make that a Struct")
    if isinstance(origin, type):
        if issubclass(origin, Enum):
            return shapes.Member(origin)
        if issubclass(origin, Constant):
            return shapes.Named(origin)
        if issubclass(origin, Array):
            if not arguments:
                raise DefinitionError(f"must say what it holds, as in `{origin.__name__}[int]`")
            return _sequence_shape(origin, arguments[0], lengths, holder, field)
        if issubclass(origin, Kind) or (issubclass(origin, Entity) and (REFERENCE in marks or not embed)):
            return shapes.Reference(origin)
        if issubclass(origin, Struct | Plain):
            return Inline(origin, layout(origin).size)
    raise DefinitionError(f"cannot be a {getattr(annotation, '__name__', annotation)}. Use {FIELD_TYPES}")


@cache
def _record_class(items: tuple[Any, ...]) -> Any:
    return NamedTuple("tuple", [(f"item_{place}", item) for place, item in enumerate(items)])


def _collection_shape(origin: Any, arguments: Any, lengths: tuple[int, ...], holder: Any, field: str) -> Inline:
    """As in Python, an Entity in one of these is a pointer to it."""
    items = [
        Annotated[each, REFERENCE] if isinstance(each, type) and issubclass(each, Entity) else each
        for each in arguments
    ]
    if origin is not dict:
        return _sequence_shape(List if origin is list else Set, items[0], lengths, holder, field)
    cls = _dict_class(items[0], items[1], lengths, field)
    return Inline(cls, layout(cls).size)


@cache
def _dict_class(key: Any, value: Any, lengths: tuple[int, ...], field: str) -> Any:
    annotations = {"key_list": List[key], "value_list": List[value]}
    sizes = {"key_list": Size(lengths[:1]), "value_list": Size(lengths), "_field": field}
    maker: Any = type(Dict)
    return maker("dict", (Dict,), {"__annotations__": annotations, "__module__": Dict.__module__, **sizes})


def _sequence_shape(base: Any, item: Any, lengths: tuple[int, ...], holder: Any, field: str) -> Inline:
    if base is PerSeat:
        if not hasattr(holder, "_seat_capacity"):
            raise DefinitionError("is a PerSeat, which only the Game itself can have")
        lengths = (holder._seat_capacity(), *lengths)
    if not lengths:
        raise DefinitionError(f"needs a size for each Array or List in it, as in `{base.__name__}[int] = size(52)`")
    cls = sequence_class(base, shape_of(item, lengths[1:], holder, embed=True, field=field), lengths[0], field)
    return Inline(cls, cls._cells)


@cache
def sequence_class(base: Any, item: Shape, capacity: int, field: str = "") -> Any:
    attributes = {"item": item, "capacity": capacity, "_stride": item.size, "__module__": base.__module__}
    attributes |= {"_cells": base._head + capacity * item.size, "_field": field}
    return type(base)(base.__name__, (base,), attributes)


def _bases_first(cls: type) -> list[type]:
    # Every Kind starts with the same cells, whatever it is mixed with.
    return sorted(cls.__mro__, key=lambda base: issubclass(base, Kind))[::-1]


def declarations(cls: type) -> dict[str, Declaration]:
    """The fields of a class. An annotated name with a value, other than a size, is a constant instead."""
    found: dict[str, Declaration] = {}
    for base in _bases_first(cls):
        written = vars(base).get("_declared", vars(base))
        annotations = {} if base is Struct else inspect.get_annotations(base)
        for name in written.keys() & found.keys() - annotations.keys():
            if isinstance(written[name], Size):
                found[name] = found[name]._replace(lengths=written[name].lengths)
            else:
                del found[name]
        for name in written.keys() - found.keys() - annotations.keys() if issubclass(cls, Struct) else ():
            if isinstance(written[name], Size):
                raise DefinitionError(
                    f"{where(base, name)}: {name} needs a type, as in `{name}: Array[int] = size(9)`."
                )
        for name, annotation in annotations.items():
            value = written.get(name, Size(()))
            if isinstance(value, Size) and get_origin(annotation) is not ClassVar and "ClassVar" not in str(annotation):
                found[name] = Declaration(annotation, value.lengths, base)
    return found | getattr(cls, "_generated_fields", dict)()


@once_per_class
def layout(cls: Any) -> Layout:
    """Where each field of `cls` lies. The first call makes the fields usable as attributes."""
    found = []
    for name, (annotation, lengths, declared_by) in declarations(cls).items():
        try:
            annotation = (_resolve_once if isinstance(annotation, str) else resolve)(annotation, declared_by)
            shape = shape_of(annotation, lengths, cls, field=_label(declared_by, name))
        except (DefinitionError, NameError) as error:
            place = where(declared_by, name)
            raise DefinitionError(f"{place}: the field {declared_by.__name__}.{name} {error}.") from None
        marks = unmarked(annotation)[1]
        region = next((mark for mark in marks if isinstance(mark, Region)), Region.POSITION)
        if region is not Region.POSITION and not hasattr(cls, "_has_regions"):
            raise DefinitionError(f"{where(cls)}: only a Game's own fields can be Setup, History or Scratch: {name}.")
        found.append((name, shape, region, _hides(annotation), declared_by))
    if hasattr(cls, "_has_regions"):
        # Small fields first, so that those in constant use share cache lines and are copied together.
        found.sort(key=lambda each: (each[2].value, isinstance(each[1], Inline) and _varies(each[1])))
    fields, offset = {}, int(hasattr(cls, "_has_regions"))  # Cell 0 stays unused: as an address it means None.
    for name, shape, region, hidden, declared_by in found:
        fields[name] = (WholeField if shape == shapes.WHOLE else Field)(
            name, shape, offset, region, hidden, declared_by
        )
        offset += shape.size
    offset += offset == 0 and issubclass(cls, Entity)  # Or else two of them would be one.
    if offset > MOST_CELLS:
        raise DefinitionError(f"{where(cls)}: {cls.__name__} needs {offset:,} cells, and the limit is {MOST_CELLS:,}.")
    if issubclass(cls, Struct):
        for name, field in fields.items():
            setattr(cls, name, field)
        cls._cells = offset
    return Layout(fields, offset)


def _label(cls: Any, name: str) -> str:
    if issubclass(cls, Dict):
        return str(cls._field)
    return "" if cls.__module__.startswith("rulewright.engine.") else f"{cls.__name__}.{name}"


def where(thing: Any, member: str = "") -> str:
    """The file and line at which a class or function is written, or a member of a class."""
    try:
        lines, first = inspect.getsourcelines(thing)
    except (OSError, TypeError):
        return str(thing.__module__)
    declares = re.compile(rf"\s+(def {member}\(|(\w+, )*{member}(, \w+)*\s*[:=])").match
    further = next((number for number, line in enumerate(lines) if member and declares(line)), 0)
    return f"{inspect.getsourcefile(thing)}, line {first + further}"


def source_of(member: Any) -> str:
    """A method's source without its comments, or nothing."""
    try:
        source = inspect.getsource(member) if inspect.isfunction(member) else ""
    except OSError:
        return ""
    return re.sub(r'""".*?"""|#[^\n]*', "", source, flags=re.DOTALL)


def _hides(annotation: Any) -> bool:
    """`PerSeat[Hidden[int]]` means what `Hidden[PerSeat[int]]` does."""
    inner, marks = unmarked(annotation)
    return HIDDEN in marks or any(map(_hides, get_args(inner)))


def _varies(shape: Inline) -> bool:
    if issubclass(shape.cls, Array):
        return issubclass(shape.cls, List)
    return any(isinstance(field.shape, Inline) and _varies(field.shape) for field in layout(shape.cls).fields.values())


class Span(NamedTuple):
    """Cells in use: `fixed` of them, and for a List `stride` more for each item, which the last fixed cell counts."""

    start: int
    fixed: int
    stride: int
    most: int


def spans(fields: list[Field], base: int = 0) -> tuple[Span, ...]:
    """The cells that hold `fields`, as few runs as there can be."""
    found: list[Span] = []
    for span in _spans(fields, base):
        if found and found[-1].stride == 0 and found[-1].start + found[-1].fixed == span.start:
            last = found.pop()
            span = Span(last.start, last.fixed + span.fixed, span.stride, last.most + span.most)
        found.append(span)
    return tuple(found)


def _spans(fields: list[Field], base: int) -> Iterator[Span]:
    for field in fields:
        shape, start = field.shape, base + field.offset
        if not (isinstance(shape, Inline) and _varies(shape)):
            yield Span(start, shape.size, 0, shape.size)
        elif issubclass(shape.cls, List):
            yield Span(start, 1, shape.cls._stride, shape.size)
        else:
            yield from _spans(list(layout(shape.cls).fields.values()), start)


def hidden_cells(shape: Shape, at: int, hidden: bool, seat: int = -1) -> Iterator[tuple[int, int, int]]:
    """The start, length and knowing seat (-1 for none) of each hidden part of a field."""
    cls = shape.cls if isinstance(shape, Inline) else None
    if cls is not None and issubclass(cls, PerSeat):
        for each in range(cls.capacity):
            yield from hidden_cells(cls.item, at + each * cls._stride, hidden, each)
    elif hidden:
        yield at, shape.size, seat
    elif cls is not None and issubclass(cls, Array):
        inner = list(hidden_cells(cls.item, at + cls._head, False, seat))
        for index in range(cls.capacity if inner else 0):
            yield from ((start + index * cls._stride, length, owner) for start, length, owner in inner)
    elif cls is not None:
        for field in layout(cls).fields.values():
            yield from hidden_cells(field.shape, at + field.offset, field.hidden, seat)


def classes_within(shape: Shape) -> Iterator[type]:
    if isinstance(shape, Inline):
        yield shape.cls
        parts = (
            [shape.cls.item] if issubclass(shape.cls, Array) else [f.shape for f in layout(shape.cls).fields.values()]
        )
        for part in parts:
            yield from classes_within(part)


def plain_makers(cls: type) -> list[tuple[str, Callable[[], Any]]]:
    """How to make the first value of each field of an interpreted bot. Other annotations are the bot's own affair."""
    makers = []
    for name, (annotation, lengths, declared_by) in declarations(cls).items():
        try:
            maker = _maker(shape_of(resolve(annotation, declared_by), lengths, cls))
        except (DefinitionError, NameError):
            continue
        if maker is not None:
            makers.append((name, maker))
    return makers


def _maker(shape: Shape) -> Callable[[], Any] | None:
    match shape:
        case shapes.Whole() | shapes.Flag() | shapes.Real() | shapes.Maybe():
            return {shapes.Whole: int, shapes.Flag: bool, shapes.Real: float, shapes.Maybe: type(None)}[type(shape)]
        case shapes.Member():
            return partial(shape.members.__getitem__, 0)
        case shapes.Record():
            return lambda: shape.make([make and make() for make in map(_maker, shape.parts)])
        case Inline(cls) if issubclass(cls, List):
            return list
        case Inline(cls) if issubclass(cls, Array) and (item := _maker(cls.item)):
            if isinstance(cls.item, Inline):
                return lambda: [item() for _ in range(cls.capacity)]
            return lambda: [item()] * cls.capacity
        case Inline(cls) if issubclass(cls, Plain):
            return cls  # type: ignore[no-any-return]
    return None
