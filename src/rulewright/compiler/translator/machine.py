"""The operations of the engine's machine, and the prelude's primitives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

from rulewright.compiler.bot_layout import bot_layout, has_default
from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.joins import running_type, same_layout
from rulewright.compiler.prelude import primitives
from rulewright.compiler.translator.calls import Intrinsic, intrinsic
from rulewright.compiler.translator.memory import sequence_tag
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    FALSE,
    NOTHING,
    PARAM,
    TRUE,
    ClassOf,
    Closure,
    Collection,
    ConstantOf,
    Known,
    OneOf,
    Table,
    Value,
    integer,
    known,
    unpack,
)
from rulewright.engine import control, machine
from rulewright.engine.control import BLANK_WIDTH
from rulewright.engine.game import Game
from rulewright.engine.layout import layout, spans
from rulewright.engine.mistakes import ships
from rulewright.engine.sequences import Array
from rulewright.engine.sets import SortedFrozenSet, SortedSet
from rulewright.engine.shapes import WHOLE
from rulewright.engine.state import Region, Struct


def private(target: Any) -> Callable[[Callable[..., Value | None]], Intrinsic]:
    """For one that checks nothing, and so is ours alone."""

    def register(translate: Callable[..., Value | None]) -> Intrinsic:
        def guarded(to: Part, *arguments: Value) -> Value:
            if not to.frame.source.in_package:
                raise UnsupportedError(f"{target.__name__} is for the engine's own use")
            return translate(to, *arguments) or NOTHING

        return intrinsic(target)(guarded)

    return register


def _class_of(view: Value) -> Any:
    return next(iter(view.type.classes))  # type: ignore[attr-defined]


def _running(to: Part, value: Value, wanted: Any, name: str) -> Value:
    value = to.conversions.running(to.conversions.present(value))
    if not (value.type is wanted or isinstance(value.type, wanted if wanted is not PARAM else ())):
        raise MismatchError(f"{name} is needed here, but this is {value.type}")
    return value


# The game's constants

intrinsic(Struct.game.fget)(lambda to, view: to.memory.game_of(to.memory.locate(view)[0]))  # type: ignore[attr-defined]
intrinsic(Game._catalogue.fget)(lambda to, game: known(to.catalogue))  # type: ignore[attr-defined]
intrinsic(Game._mode.fget)(lambda to, game: known(to.program.mode))  # type: ignore[attr-defined]
intrinsic(Game._recorder.fget)(lambda to, game: NOTHING)  # type: ignore[attr-defined]
intrinsic(Game._scripted.fget)(lambda to, game: FALSE)  # type: ignore[attr-defined]
intrinsic(machine.is_compiled)(lambda to: TRUE)


@intrinsic(control.number_of)
def _number(to: Part, game: Value, thing: Value) -> Value:
    if thing.is_known:
        return known(to.catalogue.number(thing.known))
    if to.operators.is_text(thing):
        return to.constants.look_up(thing, to.catalogue.reasons.index)
    return to.flow.split(
        thing, lambda each: integer(_running(to, each, (ConstantOf, ClassOf), "a Constant or a class").code)
    )


@intrinsic(control.value_of)
def _value(to: Part, game: Value, param: Value) -> Value:
    return integer(to.memory.peek(to.memory.locate(game)[0], _running(to, param, PARAM, "a Param").code, "Param"))


@intrinsic(control.blank_of)
def _blank(to: Part, game: Value, kind: Value) -> Value:
    kind = _running(to, kind, ClassOf, "a class such as a Rule")
    at = to.code.add(to.code.multiply(kind.code, BLANK_WIDTH), to.catalogue.blanks_start)
    return to.memory.view(kind.type.classes, to.memory.locate(game)[0], at)  # type: ignore[attr-defined]


# Bits


def _on_wholes(target: Any, write: Callable[..., str]) -> None:
    def translate(to: Part, *values: Value) -> Value:
        if all(each.is_known and type(each.known) is int for each in values):
            return to.constants.fold(target, *(each.known for each in values))
        return integer(write(to.code, *map(to.numbers.whole, values)))

    intrinsic(target)(translate)


def _multiply_high(code: Any, value: str, factor: str) -> str:
    left, right = (code.emit("r", f"zext i64 {each} to i128") for each in (value, factor))
    high = code.emit("r", f"lshr i128 {code.emit('r', f'mul i128 {left}, {right}')}, 64")
    result: str = code.emit("i", f"trunc i128 {high} to i64")
    if factor.isdigit() and int(factor):
        code.external("llvm.assume", "void", "b", code.compare("ult", result, factor))
    return result


_on_wholes(machine.wrapping_add, lambda code, left, right: code.operate("add", left, right))
_on_wholes(machine.wrapping_multiply, lambda code, left, right: code.operate("mul", left, right))
_on_wholes(machine.shift_right_unsigned, lambda code, value, places: code.operate("lshr", value, places))
_on_wholes(machine.multiply_high, _multiply_high)
_on_wholes(machine.lowest_bit, lambda code, mask: code.external("llvm.cttz.i64", "i", "ib", mask, "false"))
intrinsic(machine.bits_of)(lambda to, number: integer(to.memory.bits(to.numbers.floating(number))))
intrinsic(machine.precedes)(lambda to, one, other: to.comparisons.precedes(one, other))


# Cells


@intrinsic(machine.address)
def _address(to: Part, view: Value) -> Value:
    return to.flow.fault() if view.is_known else integer(to.memory.locate(view)[1])


@private(machine.view_at)
def _view_at(to: Part, cls: Value, anchor: Value, at: Value) -> Value:
    classes = to.memory.classes_of(cls.known) if cls.is_known else _running(to, cls, ClassOf, "a class").type.classes  # type: ignore[attr-defined]
    return to.memory.view(classes, to.memory.locate(anchor)[0], to.numbers.whole(at))


def _tag(anchor: Value) -> str:
    return sequence_tag(_class_of(anchor)) if issubclass(_class_of(anchor), Array) else ""


@private(machine.load)
def _load(to: Part, shape: Value, anchor: Value, at: Value) -> Value:
    return to.memory.load(shape.known, to.memory.locate(anchor)[0], to.numbers.whole(at), _tag(anchor))


@private(machine.store)
def _store(to: Part, shape: Value, anchor: Value, at: Value, value: Value) -> None:
    to.memory.refuse_setup(anchor)
    to.memory.store(shape.known, to.memory.locate(anchor)[0], to.numbers.whole(at), value, _tag(anchor))


@private(machine.load_length)
def _load_length(to: Part, items: Value) -> Value:
    bounds = 0, _class_of(items).capacity
    return integer(to.memory.peek(*to.memory.locate(items), f"{_tag(items)} length", bounds=bounds))


@private(machine.store_length)
def _store_length(to: Part, items: Value, length: Value) -> None:
    to.memory.refuse_setup(items)
    to.memory.store(WHOLE, *to.memory.locate(items), length, f"{_tag(items)} length")


private(machine.close_gap)(lambda to, items, at, end: to.aliases.moved_up(_class_of(items).item.cls))


@private(machine.peek)
def _peek(to: Part, anchor: Value, at: Value) -> Value:
    return integer(to.memory.peek(to.memory.locate(anchor)[0], to.numbers.whole(at)))


@private(machine.poke)
def _poke(to: Part, anchor: Value, at: Value, value: Value) -> None:
    to.memory.poke(to.memory.locate(anchor)[0], to.numbers.whole(at), to.numbers.whole(value))
    to.aliases.wrote("cells")


def _cell(to: Part, anchor: Value, at: Value) -> str:
    return to.memory.cell(to.memory.locate(anchor)[0], to.numbers.whole(at))


@private(machine.clear_cells)
def _clear_cells(to: Part, anchor: Value, at: Value, count: Value) -> None:
    size = to.code.multiply(to.numbers.whole(count), 8)
    to.code.globals["llvm.memset"] = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"
    to.code.do(f"call void @llvm.memset.p0.i64(ptr align 8 {_cell(to, anchor, at)}, i8 0, i64 {size}, i1 false)")
    to.aliases.wrote("cells")


@private(machine.copy_cells)
def _copy_cells(to: Part, into: Value, place: Value, source: Value, start: Value, count: Value) -> None:
    size = to.code.multiply(to.numbers.whole(count), 8)
    to.code.external(
        "llvm.memmove.p0.p0.i64", "void", "ppib", _cell(to, into, place), _cell(to, source, start), size, "false"
    )
    to.aliases.wrote("cells")


@private(machine.elsewhere)
def _elsewhere(to: Part, view: Value, cells: Value) -> Value:
    world, at = to.memory.locate(view)
    return to.memory.view(view.type.classes, to.code.add(world, to.numbers.whole(cells)), at)  # type: ignore[attr-defined]


@private(machine.renew)
def _renew(to: Part, bot: Value) -> None:
    cls, at = _class_of(bot), to.memory.locate(bot)[1]
    fields = [
        each for each in layout(cls).fields.values() if not (each.region is Region.SCRATCH and ships(each.declared_by))
    ]
    for span in spans(fields):
        _clear_cells(to, bot, integer(to.code.add(at, span.start)), known(span.fixed))
    for name, offset in bot_layout(cls).undeclared.items():
        _clear_cells(to, bot, integer(to.code.add(at, offset)), known(2))
        if has_default(cls, name):
            to.attributes.set(bot, name, known(getattr(cls, name)))
    to.attributes.call(bot, "_equip_for_engine")
    if isinstance(cls.__init__, FunctionType):
        to.attributes.call(bot, "__init__")


# The prelude's primitives

_IN_ARENA: dict[type, type] = {SortedSet: set, SortedFrozenSet: frozenset}


@private(primitives.new)
def _new(to: Part, cls: Value, factory: Value = NOTHING) -> Value:
    if isinstance(factory.type, Closure) and not factory.parts and not factory.type.source.names_used:
        return to.heap.new(cls.known, Closure(factory.type.source, None, (), ()))
    if not factory.is_known:
        raise UnsupportedError("a defaultdict compiles with a class such as int or list, or a lambda of a constant")
    return to.heap.new(cls.known, factory.type)


@private(primitives.new_like)
def _new_like(to: Part, other: Value) -> Value:
    cls = to.operators.classes_of(other.type)[0]
    return to.heap.new(_IN_ARENA.get(cls, cls), _factory_of(to, other).type if cls is defaultdict else NOTHING.type)


@private(primitives.factory_of)
def _factory_of(to: Part, mapping: Value) -> Value:
    return Value(mapping.type.factory if isinstance(mapping.type, Collection) else to.heap.changeable(mapping).factory)


@private(primitives.count_of)
def _count_of(to: Part, items: Value) -> Value:
    def one(each: Value) -> Value:
        if (fixed := unpack(each)) is not None:
            return known(len(fixed))
        return to.heap.length(each) if isinstance(each.type, Collection | Table) else to.constants.look_up(each, len)

    return to.flow.split(items, one)


@private(primitives.item_at)
def _item_at(to: Part, items: Value, place: Value) -> Value:
    index = to.numbers.whole(place)
    return to.flow.split(items, lambda each: to.heap.item_at(each, index))


private(primitives.put_at)(lambda to, items, place, item: to.heap.put_at(items, to.numbers.whole(place), item))
private(primitives.push)(lambda to, items, item: to.heap.push(items, item))
private(primitives.cut)(lambda to, items, length: to.heap.cut(items, to.numbers.whole(length)))
private(primitives.drop_first)(lambda to, items: to.heap.drop_first(items))
private(primitives.expect)(lambda to, items, item: to.heap.expect(to.heap.changeable(items).site, item.type))
private(primitives.frozen)(lambda to, items: to.heap.frozen(items))
private(primitives.is_constant)(lambda to, value: known(isinstance(value.type, Known | OneOf)))
private(primitives.same)(lambda to, one, other: to.comparisons.same(one, other))
private(primitives.check_hashable)(lambda to, value: to.comparisons.check_hashable(value))


@private(primitives.whole)
def _whole(to: Part, value: Value) -> Value:
    if value.is_known and type(value.known) in (int, bool):
        return known(int(value.known))
    return integer(to.numbers.whole(value))


@private(primitives.place_in_constant)
def _place_in_constant(to: Part, items: Value, key: Value) -> Value | None:
    if not items.is_known:
        return None
    keys = [each.known for each in fixed] if (fixed := unpack(items)) is not None else list(items.known)
    return to.flow.split(key, partial(to.comparisons.place_among, keys))


@private(primitives.is_searchable)
def _is_searchable(to: Part, items: Value, item: Value) -> Value:
    return known(
        isinstance(items.type, Collection) and same_layout(running_type(item.type), to.heap.item_of(items.type))
    )


@private(primitives.less)
def _less(to: Part, one: Value, other: Value) -> Value:
    for each in (one, other):
        to.comparisons.check_sortable(each)
    return to.operators.truth(to.comparisons.compare("lt", one, other))


@private(primitives.check_ordered)
def _check_ordered(to: Part, items: Value) -> None:
    constants = to.constants.candidates(items) or ()
    by_hash = any(type(each) in (set, frozenset) and not _hashes_alike(tuple(each)) for each in constants)
    if by_hash or (isinstance(items.type, Collection) and not items.type.ordered):
        raise UnsupportedError("this set has no fixed order; walk `sorted(...)` of it instead")


def _hashes_alike(value: Any) -> bool:
    """In every process."""
    return all(map(_hashes_alike, value)) if isinstance(value, tuple) else type(value) in (int, bool, float)


@private(primitives.refuse)
def _refuse(to: Part, reason: Value) -> None:
    raise UnsupportedError(reason.known)
