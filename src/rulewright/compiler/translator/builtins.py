"""Python's own functions that compile. Most are written out in the prelude."""

from __future__ import annotations

import collections
import dataclasses
import itertools
import math
import operator
import typing
from collections import abc
from functools import partial
from typing import Any

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.joins import alternatives_of, running_type
from rulewright.compiler.prelude import STANDS_FOR, arithmetic, iterators, mappings, sequences, sets
from rulewright.compiler.translator.calls import intrinsic
from rulewright.compiler.translator.constants import is_plain
from rulewright.compiler.translator.expressions import class_tuple
from rulewright.compiler.translator.numbers import number_type
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    FALSE,
    FLOAT,
    INT,
    NOTHING,
    Buffer,
    ClassOf,
    Deferred,
    Generator,
    OneOf,
    Table,
    Union,
    Value,
    View,
    integer,
    known,
    pack,
    real,
    record_of,
    unpack,
)
from rulewright.engine.containers import Set
from rulewright.engine.sequences import Array
from rulewright.engine.sets import SortedSet

_WRITTEN_OUT: dict[Any, Any] = {
    list: sequences.list_of, collections.deque: sequences.deque_of,
    set: sets.set_of, SortedSet: sets.set_of, frozenset: sets.frozenset_of,
    dict: mappings.dict_of, dict.fromkeys: mappings.from_keys,
    collections.defaultdict: mappings.defaultdict_of, collections.Counter: mappings.counter_of,
    abc.KeysView: mappings.Keys, abc.ValuesView: mappings.Values, abc.ItemsView: mappings.Items,
    sum: iterators.total, any: iterators.any_of, all: iterators.all_of, sorted: iterators.ordered,
    enumerate: iterators.numbered, map: iterators.mapped, filter: iterators.filtered,
    itertools.chain: iterators.chain, itertools.chain.from_iterable: iterators.chained,
    itertools.product: iterators.product, itertools.permutations: iterators.permutations,
    itertools.combinations: iterators.combinations,
    itertools.combinations_with_replacement: iterators.combinations_with_replacement,
    itertools.cycle: iterators.cycle, itertools.count: iterators.count,
    itertools.pairwise: iterators.pairwise, itertools.accumulate: iterators.accumulate,
    operator.itemgetter: iterators.ItemGetter,
    math.prod: arithmetic.product, math.gcd: arithmetic.greatest_common_divisor,
    math.comb: arithmetic.selections, math.perm: arithmetic.arrangements, math.factorial: arithmetic.factorial,
    math.isnan: arithmetic.is_nan, math.isinf: arithmetic.is_infinite, math.isfinite: arithmetic.is_finite,
}  # fmt: skip
_LONGEST_CONSTANT = 100_000


def _all_plain(values: Any) -> bool:
    return all(each.is_known and is_plain(each.known) for each in values)


def _written_out(target: Any, to: Part, /, *arguments: Value, **keywords: Value) -> Value:
    if target in (sum, any, all) and not keywords and _all_plain(arguments):
        return to.constants.fold(target, *(each.known for each in arguments))
    return to.calls.invoke(_WRITTEN_OUT[target], *arguments, **keywords)


for _target in _WRITTEN_OUT:
    intrinsic(_target)(partial(_written_out, _target))


# Sequences and iterators


@intrinsic(range)
def _range(to: Part, first: Value, stop: Value | None = None, step: Value | None = None, /) -> Value:
    given = [known(0), first, known(1)] if stop is None else [first, stop, step or known(1)]
    bounds = [each if each.is_known and type(each.known) is int else integer(to.numbers.whole(each)) for each in given]
    if _all_plain(bounds):
        return to.constants.fold(range, *(each.known for each in bounds))
    to.flow.require(to.operators.truth(bounds[2]))
    return pack(bounds, sequences.Range)


@intrinsic(slice)
def _slice(to: Part, start: Value, stop: Value, step: Value = NOTHING, /) -> Value:
    bounds = [start, stop, step]
    return known(slice(*(each.known for each in bounds))) if _all_plain(bounds) else pack(bounds, sequences.Slice)


@intrinsic(len)
def _len(to: Part, value: Value, /) -> Value:
    return to.operators.length(value)


@intrinsic(tuple)
def _tuple(to: Part, items: Value = known(()), /) -> Value:  # noqa: B008
    def one(each: Value) -> Value:
        if each.is_known and type(each.known) in (list, range) and len(each.known) <= _LONGEST_CONSTANT:
            return known(tuple(each.known))
        each = to.operators.as_sequence(each)
        if not to.operators.has_special(each, "__iter__") and (fixed := unpack(each)) is not None:
            return pack(fixed)
        return each if isinstance(each.type, Table) else to.calls.invoke(sequences.tuple_of, each)

    return to.flow.split(items, one)


@intrinsic(iter)
def _iter(to: Part, items: Value, /) -> Value:
    if isinstance(items.type, Generator):
        return items
    items = to.operators.as_modelled(items)
    at_once = not isinstance(items.type, Union) and (
        to.operators.has_special(items, "__iter__") or to.operators.modelled(items, "__iter__")
    )
    if at_once and unpack(items) is None and not (items.is_known and isinstance(items.known, type)):
        return to.loops.iterator(items)
    return to.calls.invoke(iterators.each_of, items)


@intrinsic(next)
def _next(to: Part, items: Value, /, *default: Value) -> Value:
    if not all(isinstance(each, Generator) for each in alternatives_of(items.type)):
        raise MismatchError(f"next() needs an iterator, but this is {items.type}; write `next(iter(...))`")
    return to.calls.invoke(iterators.first, items, *default)


def _is_indexable(to: Part, value: Value) -> bool:
    """Whether walking it is the same as counting through its indexes."""
    if isinstance(value.type, Union):
        return all(_is_indexable(to, Value(each)) for each in value.type.alternatives)
    classes = to.operators.classes_of(value.type)
    if all(issubclass(cls, Array) for cls in classes):
        return all(not issubclass(cls, Set) for cls in classes)
    own = any(to.operators.has_special(value, name) for name in ("__iter__", "__len__", "__getitem__"))
    plain = unpack(value) is not None or classes[0] in (list, tuple, str) or isinstance(value.type, Buffer)
    return (plain and not own) or classes[0] in (range, sequences.Range)


@intrinsic(reversed)
def _reversed(to: Part, items: Value, /) -> Value:
    def one(each: Value) -> Value:
        each = to.operators.as_sequence(each)
        if unpack(each) is not None and _is_indexable(to, each) and not to.operators.has_special(each, "__reversed__"):
            return to.calls.invoke(iterators.each_of, pack((unpack(each) or [])[::-1]))
        if found := to.operators.special(each, "__reversed__"):
            return found
        if not _is_indexable(to, each):
            raise UnsupportedError(f"{each.type} cannot be reversed in compiled code; make it a list first")
        return to.calls.invoke(iterators.backwards, each, to.operators.length(each))

    return to.flow.split(items, one)


@intrinsic(zip)
def _zip(to: Part, *columns: Value, strict: Value = FALSE) -> Value:
    given = [each if isinstance(each.type, Union) else to.operators.as_sequence(each) for each in columns]
    rows = [unpack(each) if _is_indexable(to, each) else None for each in given]
    if all(row is not None for row in rows) and len({len(row or ()) for row in rows}) <= 1:
        return to.calls.invoke(iterators.each_of, pack([pack(list(items)) for items in zip(*rows, strict=True)]))
    drivers = [place for place, each in enumerate(given) if not _is_indexable(to, each)] or [0]
    given = [_iter(to, each) if place in drivers else each for place, each in enumerate(given)]
    if len(drivers) > 1:
        return to.calls.invoke(iterators.zipped_ahead, given[0], pack(given[1:]), strict)
    (at,) = drivers
    return to.calls.invoke(iterators.zipped, pack(given[:at]), given[at], pack(given[at + 1 :]), strict)


def _extreme(greatest: bool, to: Part, /, *values: Value, **keywords: Value) -> Value:
    if not keywords and _all_plain(values):
        return to.constants.fold(max if greatest else min, *(each.known for each in values))
    if len(values) == 2 and not keywords and all(running_type(each.type) is INT for each in values):
        name = "llvm.smax.i64" if greatest else "llvm.smin.i64"
        return integer(to.code.external(name, "i", "ii", *map(to.numbers.whole, values)))
    return to.calls.invoke(iterators.extreme, known(greatest), *values, **keywords)


intrinsic(min)(partial(_extreme, False))
intrinsic(max)(partial(_extreme, True))


# Numbers


def _of_a_number(target: Any, special: str, work: Any) -> None:
    def translate(to: Part, value: Value, /) -> Value:
        def one(each: Value) -> Value:
            if _all_plain([each]):
                return to.constants.fold(target, each.known)
            if target in (int, float) and to.operators.is_text(each):
                return to.calls.on_constants(target, [each])
            if (found := to.operators.special(each, special)) is None:
                return work(to, each)  # type: ignore[no-any-return]
            if target in (int, float) and running_type(found.type) is not (INT if target is int else FLOAT):
                raise UnsupportedError(f"{special} must return a plain {target.__name__}")
            return found

        return to.flow.split(value, one)

    intrinsic(target)(translate if target not in (int, float) else partial(_or_zero, target, translate))


def _or_zero(target: type, translate: Any, to: Part, value: Value | None = None, /) -> Value:
    return known(target()) if value is None else translate(to, value)


for _target, _how in (
    (int, "trunc"),
    (math.trunc, "trunc"),
    (round, "rint"),
    (math.floor, "floor"),
    (math.ceil, "ceil"),
):
    _of_a_number(_target, f"__{_target.__name__}__", lambda to, value, how=_how: to.numbers.rounded(how, value))
_of_a_number(float, "__float__", lambda to, value: real(to.numbers.floating(value)))
_of_a_number(abs, "__abs__", lambda to, value: to.numbers.unary("abs", value))


@intrinsic(bool)
def _bool(to: Part, value: Value = FALSE, /) -> Value:
    return to.operators.truth(value)


@intrinsic(pow)
def _pow(to: Part, base: Value, exp: Value) -> Value:
    return to.operators.binary("pow", base, exp)


@intrinsic(divmod)
def _divmod(to: Part, number: Value, divisor: Value, /) -> Value:
    def plain(value: Value) -> Value:
        for name in ("__divmod__", "__rdivmod__"):
            if to.operators.has_special(value, name):
                to.operators.refuse_special(value, name)
        return value if _all_plain([value]) and number_type(value.type) else to.numbers.number(value)

    number, divisor = (to.flow.split(each, plain) for each in (number, divisor))
    return pack([to.operators.binary(name, number, divisor) for name in ("floordiv", "mod")])


def _mathematical(name: str, counts: tuple[int, ...], to: Part, /, *values: Value) -> Value:
    if len(values) not in counts:
        raise UnsupportedError(f"math.{name} does not compile with these arguments")
    if _all_plain(values):
        return to.constants.fold(getattr(math, name), *(each.known for each in values))
    if name == "log" and len(values) == 2:
        return to.operators.binary("truediv", *(_mathematical(name, counts, to, each) for each in values))
    operands = [to.numbers.floating(each) for each in values]
    if name in ("fabs", "copysign"):
        return real(to.numbers.exact(name, *operands))
    result = to.numbers.exact(name, *operands) if name == "sqrt" else to.numbers.from_library(name, *operands)
    return real(to.numbers.below(math.inf, result))


for _name in (
    "sqrt",
    "fabs",
    "log2",
    "log10",
    "exp",
    "sin",
    "cos",
    "tan",
    "tanh",
    "atan",
    "log",
    "pow",
    "fmod",
    "copysign",
):
    _counts = (1, 2) if _name == "log" else (2,) if _name in ("pow", "fmod", "copysign") else (1,)
    intrinsic(getattr(math, _name))(partial(_mathematical, _name, _counts))

intrinsic(ord)(lambda to, letter, /: to.calls.on_constants(ord, [letter]))


# Classes and attributes


def _note_test_of_class(to: Part, value: Value) -> None:
    if not to.author_frame.source.in_package and not to.frame.source.in_prelude:
        if any(number_type(each) or record_of(each) or unpack(Value(each)) for each in alternatives_of(value.type)):
            to.program.tests_classes = True


@intrinsic(isinstance)
def _isinstance(to: Part, value: Value, classes: Value, /) -> Value:
    if isinstance(classes.type, ClassOf):
        of_class = lambda each: _issubclass(to, _type(to, each), classes) if isinstance(each.type, View) else FALSE  # noqa: E731
        return to.flow.split(value, of_class)
    if isinstance(classes.type, OneOf):
        return to.constants.each(classes, partial(_isinstance, to, value))
    if not classes.is_known:
        raise UnsupportedError("the classes to test for must be constants; otherwise compare `type(x) is kind`")
    _note_test_of_class(to, value)
    return to.comparisons.is_instance(value, class_tuple(classes.known))


@intrinsic(issubclass)
def _issubclass(to: Part, value: Value, classes: Value, /) -> Value:
    value, classes = to.conversions.present(value), to.conversions.present(classes)
    if classes.is_known and (value.is_known or isinstance(value.type, OneOf)):
        return to.constants.look_up(value, lambda each: issubclass(each, class_tuple(classes.known)))
    if not all(
        isinstance(running_type(each.type), ClassOf) for each in (value, value if classes.is_known else classes)
    ):
        raise UnsupportedError("issubclass compiles for constants, and for classes of Rule")
    if classes.is_known:
        wanted = class_tuple(classes.known)
        return to.comparisons.test_candidates(value, f"is_{wanted[0].__name__}", wanted, issubclass)
    kinds = set(to.catalogue.kinds)

    def body(inner: Part, kind: Value, base: Value) -> Value:
        bases = inner.constants.look_up(kind, lambda cls: tuple(each for each in cls.__mro__ if each in kinds))
        return inner.comparisons.contains(bases, base)

    return to.functions.generated("issubclass", "issubclass", [value, classes], body)


@intrinsic(type)
def _type(to: Part, value: Value, /) -> Value:
    def one(each: Value) -> Value:
        cls = to.operators.classes_of(each.type)[:1]
        if isinstance(each.type, Deferred | Buffer) or cls in ([set], [frozenset]) or isinstance(each.type, ClassOf):
            if not to.frame.source.in_prelude:
                raise UnsupportedError(f"type() of {each.type} does not compile; use isinstance")
        return known(STANDS_FOR[cls[0]]) if cls and cls[0] in STANDS_FOR else to.attributes.class_of(each)

    _note_test_of_class(to, value)
    return to.flow.split(value, one)


def _by_name(to: Part, name: Value, use: Any) -> Value:
    if not to.operators.is_text(name):
        raise UnsupportedError("an attribute's name must be a constant string")
    return (use(name) if name.is_known else to.constants.each(name, use)) or NOTHING


@intrinsic(getattr)
def _getattr(to: Part, holder: Value, name: Value, /) -> Value:
    return _by_name(to, name, lambda each: to.attributes.get(holder, each.known))


@intrinsic(setattr)
def _setattr(to: Part, holder: Value, name: Value, value: Value, /) -> Value:
    return _by_name(to, name, lambda each: to.attributes.set(holder, each.known, value))


@intrinsic(dataclasses.replace)
def _replace(to: Part, record: Value, /, **changes: Value) -> Value:
    def one(each: Value) -> Value:
        if not dataclasses.is_dataclass(record_of(each.type)):
            return to.conversions.mismatch(each, f"replace() needs a frozen dataclass, but this is {each.type}")
        return to.attributes.replaced(each, **changes)

    return to.flow.split(record, one)


intrinsic(typing.cast)(lambda to, kind, value, /: value)
intrinsic(object.__init__)(lambda to, instance, /: NOTHING)
