"""The functions that the translator knows by name: Python's built-ins, and the engine's machine operations."""

from __future__ import annotations

import ast
import math
import typing
from collections.abc import Callable
from functools import partial, reduce
from types import FunctionType
from typing import Any

from rulewright.compiler import prelude
from rulewright.compiler.attributes import definition
from rulewright.compiler.calls import INTRINSICS, Calls, Generator, Intrinsic
from rulewright.compiler.conversions import join, running_type
from rulewright.compiler.memory import locate, plus
from rulewright.compiler.plain import bot_layout, has_default
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    PARAM,
    ClassOf,
    ConstantOf,
    MemberOf,
    UnsupportedError,
    Value,
    View,
    integer,
    known,
    pack,
    unpack,
)  # fmt: skip
from rulewright.engine import control, machine
from rulewright.engine.control import BLANK_WIDTH
from rulewright.engine.game import Game
from rulewright.engine.layout import layout, spans
from rulewright.engine.sequences import Array
from rulewright.engine.state import Region, Struct


def intrinsic(target: Any, *, pure: bool = False, private: bool = False) -> Callable[[Intrinsic], Intrinsic]:
    """A pure one is worked out at once when its arguments are known. A private one is unchecked, so ours alone."""

    def register(translate: Intrinsic) -> Intrinsic:
        def guarded(to: Calls, *arguments: Value, **keywords: Value) -> Value:
            if private and not to.frame.source.in_package:
                raise UnsupportedError(f"{target.__name__} is for the engine's own use")
            given = [*arguments, *keywords.values()]
            if pure and all(each.is_known and not isinstance(each.known, list | dict | set) for each in given):
                return to.fold(target, *(each.known for each in arguments), **{k: v.known for k, v in keywords.items()})
            return translate(to, *arguments, **keywords)

        guarded.__wrapped__ = translate  # type: ignore[attr-defined]
        INTRINSICS[id(target)] = guarded
        return translate

    return register


# Python's own


def _written_out(function: Any, to: Calls, *arguments: Value, **keywords: Value) -> Value:
    return to.call(known(function), list(arguments), keywords)


_builtin: Any
for _builtin, _function in (
    (sum, prelude.total), (any, prelude.any_of), (all, prelude.all_of), (abs, prelude.absolute),
    (divmod, prelude.divide_with_rest),
):  # fmt: skip
    intrinsic(_builtin, pure=True)(partial(_written_out, _function))


@intrinsic(range)
def _range(to: Calls, first: Value, stop: Value | None = None, step: Value | None = None) -> Value:
    bounds = [first, stop] if stop is not None else [known(0), first]
    return to.call(known(prelude.count), [*(integer(to.whole(each)) for each in bounds), step or known(1)], {})


@intrinsic(enumerate)
def _enumerate(to: Calls, items: Value, start: Value | None = None) -> Value:
    if items.is_known and isinstance(items.known, tuple) and (start is None or start.is_known):
        return known(tuple(enumerate(items.known, start.known if start else 0)))
    return to.call(known(prelude.numbered), [items, start or known(0)], {})


@intrinsic(reversed)
def _reversed(to: Calls, items: Value) -> Value:
    if getattr(items.type, "function", None) is prelude.count and items.type.arguments[2] == known(1).type:  # type: ignore[attr-defined]
        return _range(to, integer(f"({items.parts[1]} - 1)"), integer(f"({items.parts[0]} - 1)"), known(-1))
    return to.call(known(prelude.backwards), [items], {})


@intrinsic(zip)
def _zip(to: Calls, *columns: Value, strict: Value | None = None) -> Value:
    rows = [None if to.has_method(column, "__iter__") else unpack(column) for column in columns]
    if all(row is not None for row in rows) and len({len(row or ()) for row in rows}) == 1:
        return pack([pack(list(items)) for items in zip(*rows, strict=True)])
    return to.call(known(prelude.paired), list(columns), {"strict": strict or known(False)})


@intrinsic(pow, pure=True)
def _pow(to: Calls, base: Value, exponent: Value) -> Value:
    return to.arithmetic(ast.Pow(), base, exponent)


@intrinsic(len)
def _len(to: Calls, value: Value) -> Value:
    return to.length(value)


def _extreme(beats: ast.cmpop, to: Calls, *values: Value, default: Value | None = None) -> Value:
    def better(best: Value, other: Value) -> Value:
        best, other = to.hold(to.present(best)), to.hold(to.present(other))
        wins, kind = to.compare(beats, other, best), running_type(join(best.type, other.type))
        if wins.is_known:
            return other if wins.known else best
        pairs = zip(kind.slots, to.convert(other, kind).parts, to.convert(best, kind).parts, strict=True)
        return Value(kind, tuple(to.select(slot, wins.code, new, old) for slot, new, old in pairs))

    items = values if len(values) != 1 else None if to.has_method(values[0], "__iter__") else unpack(values[0])
    if items:
        return reduce(better, items)
    manner = known(isinstance(beats, ast.Gt)), known(False), default or known(prelude.NO_DEFAULT)
    return to.call(known(prelude.extreme), [*values, *manner], {})


intrinsic(min, pure=True)(partial(_extreme, ast.Lt()))
intrinsic(max, pure=True)(partial(_extreme, ast.Gt()))


@intrinsic(next)
def _next(to: Calls, items: Value, *default: Value) -> Value:
    if not isinstance(items.type, Generator) or items.type.function is prelude.count:
        raise UnsupportedError(f"next() needs a generator, but this is {items.type}")
    return to.call(known(prelude.first), [items, *default], {})


def _rounded(how: str, to: Calls, value: Value) -> Value:
    number = to.number(value)
    if number.type is INT:
        return number
    return integer(to.temporary("i", to.primitive("from_float", f"{to.helper('math', how, 1)}({number.code})")))


for _builtin, _how in (
    (int, "trunc"),
    (math.trunc, "trunc"),
    (round, "rint"),
    (math.floor, "floor"),
    (math.ceil, "ceil"),
):
    intrinsic(_builtin, pure=True)(partial(_rounded, _how))


def _mathematical(name: str, count: int, to: Calls, *values: Value) -> Value:
    if len(values) != count:
        raise UnsupportedError(f"math.{name} compiles with {count} argument{'s' * (count > 1)}")
    codes = ", ".join(_float(to, value).code for value in values)
    return Value(FLOAT, (to.temporary("f", to.primitive("finite", f"{to.helper('math', name, count)}({codes})")),))


for _name in ("sqrt", "log", "log2", "log10", "exp", "sin", "cos", "pow"):
    intrinsic(getattr(math, _name), pure=True)(partial(_mathematical, _name, 2 if _name == "pow" else 1))


@intrinsic(float, pure=True)
def _float(to: Calls, value: Value) -> Value:
    return to.convert(to.number(value), FLOAT)


@intrinsic(bool)
def _bool(to: Calls, value: Value) -> Value:
    return to.truth(value)


@intrinsic(tuple, pure=True)
def _tuple(to: Calls, value: Value) -> Value:
    raise UnsupportedError("tuple() compiles only for constants")


def class_tuple(classes: Value) -> tuple[type, ...]:
    if not classes.is_known:
        raise UnsupportedError("the class to test for must be a constant; otherwise compare `type(x) is kind`")
    found = typing.get_args(classes.known) or classes.known
    return found if isinstance(found, tuple) else (found,)


@intrinsic(isinstance)
def _isinstance(to: Calls, value: Value, classes: Value) -> Value:
    if not classes.is_known and isinstance(classes.type, ClassOf):
        return _issubclass(to, _type(to, value), classes)
    return known(False) if isinstance(value.type, ClassOf) else to.is_instance(value, class_tuple(classes))


@intrinsic(issubclass, pure=True)
def _issubclass(to: Calls, value: Value, classes: Value) -> Value:
    if classes.is_known:
        return to.is_instance(value, class_tuple(classes))
    kinds = to.catalogue.kinds

    def body(inner: Calls, kind: Value, base: Value) -> None:
        bases = {cls: tuple(each for each in cls.__mro__ if each in kinds) for cls in inner.candidates(kind) or ()}
        inner.give(inner.contains(inner.look_up(kind, bases, ()), base))

    return to.call_generated("issubclass", "issubclass", [value, classes], body)


@intrinsic(type, pure=True)
def _type(to: Calls, value: Value) -> Value:
    value = to.present(value)
    if isinstance(value.type, MemberOf):
        return known(value.type.cls)
    if value.type in (INT, FLOAT, BOOL):
        return known(int if value.type is INT else float if value.type is FLOAT else bool)
    if not isinstance(value.type, View):
        raise UnsupportedError(f"type() of {value.type} does not compile")
    return to.class_of(value)


@intrinsic(setattr)
def _setattr(to: Calls, holder: Value, name: Value, value: Value) -> Value:
    if not name.is_known:
        raise UnsupportedError("setattr() compiles only with a constant name")
    to.set_attribute(holder, name.known, value)
    return known(None)


@intrinsic(typing.cast)
def _cast(to: Calls, kind: Value, value: Value) -> Value:
    return value


# The game's constants

intrinsic(Struct.game.fget)(lambda to, view: to.game_of(locate(view)[0]))  # type: ignore[attr-defined]
intrinsic(Game._catalogue.fget)(lambda to, game: known(to.catalogue))  # type: ignore[attr-defined]
intrinsic(Game._mode.fget)(lambda to, game: known(to.mode))  # type: ignore[attr-defined]
intrinsic(Game._recorder.fget)(lambda to, game: known(None))  # type: ignore[attr-defined]
intrinsic(Game._scripted.fget)(lambda to, game: known(False))  # type: ignore[attr-defined]


@intrinsic(control.number_of)
def _number(to: Calls, game: Value, thing: Value) -> Value:
    if thing.is_known:
        return known(to.catalogue.number(thing.known))
    thing = to.present(thing)
    if not isinstance(thing.type, ConstantOf | ClassOf):
        raise UnsupportedError(f"{thing.type} has no number")
    return integer(thing.code)


@intrinsic(control.value_of)
def _value(to: Calls, game: Value, param: Value) -> Value:
    param = to.running(to.present(param))
    if param.type is not PARAM:
        raise UnsupportedError(f"a Param is needed here, but this is {param.type}")
    return integer(to.peek(locate(game)[0], param.code, "Param"))


@intrinsic(control.blank_of)
def _blank(to: Calls, game: Value, kind: Value) -> Value:
    kind = to.running(to.present(kind))
    if not isinstance(kind.type, ClassOf):
        raise UnsupportedError(f"a class such as a Rule is needed here, but this is {kind.type}")
    offset = int(kind.code) * BLANK_WIDTH if kind.code.isdigit() else f"{kind.code} * {BLANK_WIDTH}"
    return to.view(kind.type.classes, locate(game)[0], plus(str(to.catalogue.blanks_start), offset))


# The engine's machine


def _primitive(name: str, to: Calls, *values: Value) -> Value:
    return integer(to.primitive(name, *map(to.whole, values)))


for _name in ("wrapping_add", "wrapping_multiply", "shift_right_unsigned", "multiply_high", "lowest_bit"):
    intrinsic(getattr(machine, _name), pure=True)(partial(_primitive, _name))


intrinsic(machine.is_compiled)(lambda to: known(True))


@intrinsic(machine.address)
def _address(to: Calls, view: Value) -> Value:
    return to.fault() if view.is_known else integer(locate(to.present(view))[1])


@intrinsic(machine.view_at, private=True)
def _view_at(to: Calls, cls: Value, anchor: Value, at: Value) -> Value:
    classes = to.classes_of(cls.known) if cls.is_known else to.present(cls).type.classes  # type: ignore[attr-defined]
    return to.view(classes, locate(anchor)[0], to.whole(at))


def _sequence_tag(anchor: Value) -> str:
    cls = next(iter(anchor.type.classes))  # type: ignore[attr-defined]
    return f"{cls.__name__} of {cls.capacity} x {cls._stride}" if issubclass(cls, Array) else ""


@intrinsic(machine.load, private=True)
def _load(to: Calls, shape: Value, anchor: Value, at: Value) -> Value:
    return to.load(shape.known, locate(anchor)[0], to.hold(integer(to.whole(at))).code, _sequence_tag(anchor))


@intrinsic(machine.store, private=True)
def _store(to: Calls, shape: Value, anchor: Value, at: Value, value: Value) -> Value:
    place = to.hold(integer(to.whole(at))).code
    to.refuse_setup(anchor)
    to.store(shape.known, locate(anchor)[0], place, value, _sequence_tag(anchor))
    return known(None)


@intrinsic(machine.peek, private=True)
def _peek(to: Calls, anchor: Value, at: Value) -> Value:
    return integer(to.peek(locate(anchor)[0], to.whole(at)))


@intrinsic(machine.poke, private=True)
def _poke(to: Calls, anchor: Value, at: Value, value: Value) -> Value:
    to.poke(locate(anchor)[0], to.whole(at), to.whole(value))
    return known(None)


@intrinsic(machine.clear_cells, private=True)
def _clear_cells(to: Calls, anchor: Value, at: Value, count: Value) -> Value:
    to.line(to.primitive("clear", "memory", plus(locate(anchor)[0], to.whole(at)), to.whole(count)))
    return known(None)


@intrinsic(machine.copy_cells, private=True)
def _copy_cells(to: Calls, into: Value, place: Value, source: Value, start: Value, count: Value) -> Value:
    places = plus(locate(into)[0], to.whole(place)), plus(locate(source)[0], to.whole(start))
    to.line(to.primitive("copy", "memory", *places, to.whole(count)))
    return known(None)


@intrinsic(machine.elsewhere, private=True)
def _elsewhere(to: Calls, view: Value, cells: Value) -> Value:
    world, at = locate(view)
    return to.view(view.type.classes, plus(world, to.whole(cells)), at)  # type: ignore[attr-defined]


@intrinsic(machine.renew, private=True)
def _renew(to: Calls, bot: Value) -> Value:
    (cls,) = bot.type.classes  # type: ignore[attr-defined]
    for span in spans([field for field in layout(cls).fields.values() if field.region is not Region.SCRATCH]):
        _clear_cells(to, bot, integer(plus(locate(bot)[1], span.start)), known(span.fixed))
    for name in bot_layout(cls).undeclared:
        if has_default(cls, name):
            to.set_attribute(bot, name, known(getattr(cls, name)))
    to.attribute(bot, "_equip_for_engine", ([], {}))
    if isinstance(definition(cls, "__init__"), FunctionType):
        to.attribute(bot, "__init__", ([], {}))
    return known(None)


intrinsic(object.__init__)(lambda to, instance: known(None))
