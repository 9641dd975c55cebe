"""`==`, `<`, `is`, `in` and `isinstance`, by Python's rules of who is asked first."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Iterable
from enum import Enum, EnumType
from functools import partial
from typing import Any

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.joins import join, running_type
from rulewright.compiler.prelude import STANDS_FOR, iterators
from rulewright.compiler.translator.constants import is_plain
from rulewright.compiler.translator.numbers import REFLECTED, number_type, plain_number
from rulewright.compiler.translator.operators import NOT_IMPLEMENTED, special_of
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    NONE,
    PARAM,
    TRUE,
    ClassOf,
    Collection,
    ConstantOf,
    Deferred,
    Known,
    MemberOf,
    OneOf,
    Scalar,
    Table,
    Union,
    Value,
    View,
    boolean,
    fields_of,
    integer,
    known,
    record_of,
    unpack,
)
from rulewright.engine.sets import order_key

_MOST_UNROLLED = 16
_STRUCT_RANK, _DATACLASS_RANK = 7, 9


class Comparisons(Part):
    def negated(self, truth: Value) -> Value:
        return known(not truth.known) if truth.is_known else boolean(self.code.negate(truth.code))

    def _any(self, tests: Iterable[Callable[[], Value]]) -> Value:
        done = self.flow.label()

        def test_each() -> Value:
            for test in tests:
                self.flow.choose(test(), lambda: self.flow.leave(done, TRUE))
            return FALSE

        self.flow.path(done, test_each)
        return self.flow.arrive(done)

    def compare(self, name: str, left: Value, right: Value) -> Value:
        """`name` is eq, ne, lt, le, gt or ge."""
        if isinstance(left.type, Union):
            return self.flow.split(left, lambda each: self.compare(name, each, right))
        if isinstance(right.type, Union):
            return self.flow.split(right, lambda each: self.compare(name, left, each))
        if left.is_known and right.is_known and is_plain(left.known) and is_plain(right.known):
            return self.constants.fold(getattr(operator, name), left.known, right.known)
        if left.type is INT and right.type is INT:
            return self.numbers.compare(name, left, right)
        left, right = self.operators.as_modelled(left), self.operators.as_modelled(right)

        def last_resort() -> Value:
            if name in ("eq", "ne"):
                same = self.identical(left, right)
                return same if name == "eq" else self.negated(same)
            told = f"{left.type} and {right.type} have no order"
            advice = "; use its `.value`, or an IntEnum" if isinstance(running_type(left.type), MemberOf) else ""
            return self.conversions.mismatch(right if right.type == NONE else left, told + advice)

        attempts = [partial(self._ask, left, name, right), partial(self._ask, right, REFLECTED[name], left)]
        if self.operators.goes_first(left, right, self._method(right, REFLECTED[name])):
            attempts.reverse()
        return self.operators.first_implemented([*attempts, last_resort])

    def _method(self, value: Value, name: str) -> str:
        """`object`'s own `!=` turns `==` round, but a tuple's or an int's does not."""
        classes: Any = self.operators.classes_of(value.type)
        return "__eq__" if name == "ne" and all(cls.__ne__ is object.__ne__ for cls in classes) else f"__{name}__"

    def _ask(self, receiver: Value, name: str, other: Value) -> Value:
        method = self._method(receiver, name)
        if not self.operators.has_special(receiver, method):
            if (result := self._built_in(name, receiver, other)) != NOT_IMPLEMENTED:
                return result
            method = "__eq__" if name == "ne" else method
            modelled = self.operators.modelled(receiver, method)
            result = self.calls.invoke(modelled, receiver, other) if modelled else NOT_IMPLEMENTED
        else:
            result = self.operators.special(receiver, method, other) or NOT_IMPLEMENTED
        if name != "ne" or method == "__ne__":
            return result
        return self.flow.split(
            result, lambda each: each if each == NOT_IMPLEMENTED else self.negated(self.operators.truth(each))
        )

    def _built_in(self, name: str, left: Value, right: Value) -> Value:
        kind = running_type(left.type)
        if isinstance(kind, MemberOf) and kind == running_type(right.type) and name in ("eq", "ne"):
            same = self.identical(left, right)
            return same if name == "eq" else self.negated(same)
        if number_type(left.type) and number_type(right.type):
            if left.is_known and right.is_known:
                return known(getattr(operator, name)(plain_number(left.known), plain_number(right.known)))
            return self.numbers.compare(name, left, right)
        if self.operators.is_text(left) and self.operators.is_text(right):
            return self._texts(name, self.plain_text(left), self.plain_text(right))
        if (first := unpack(left)) is not None and (second := unpack(right)) is not None:
            return self._in_turn(name, first, second)
        record = record_of(left.type)
        if dataclasses.is_dataclass(record) and record is record_of(right.type):
            if name in ("eq", "ne") or record.__dataclass_params__.order:  # type: ignore[union-attr]
                return self._in_turn(name, self._compared_fields(left), self._compared_fields(right))
        return NOT_IMPLEMENTED

    def _compared_fields(self, value: Value) -> list[Value]:
        record, parts = record_of(value.type), fields_of(value) or []
        if not dataclasses.is_dataclass(record):
            return parts
        return [part for part, field in zip(parts, dataclasses.fields(record), strict=True) if field.compare]

    def plain_text(self, value: Value) -> Value:
        """A StrEnum's member as its string."""
        return (
            value
            if isinstance(value.type, OneOf) and str(value.type) == "str"
            else self.constants.look_up(value, str.__str__)
        )

    def _texts(self, name: str, left: Value, right: Value) -> Value:
        if left.is_known and right.is_known:
            return known(getattr(operator, name)(left.known, right.known))
        kind = join(left.type, right.type)
        return self.numbers.compare(
            name, *(integer(self.conversions.convert(each, kind).code) for each in (left, right))
        )

    def _in_turn(self, name: str, first: list[Value], second: list[Value]) -> Value:
        """As tuples are compared: by the first items that differ."""
        done = self.flow.label()

        def differ(one: Value, other: Value) -> None:
            self.flow.leave(done, known(name == "ne") if name in ("eq", "ne") else self.compare(name, one, other))

        def compare_each() -> Value:
            for one, other in zip(first, second, strict=False):
                self.flow.choose(self.same(one, other), lambda: None, partial(differ, one, other))
            return known(getattr(operator, name)(len(first), len(second)))

        self.flow.path(done, compare_each)
        return self.flow.arrive(done)

    def same(self, left: Value, right: Value) -> Value:
        """As collections compare their items. They try `is` first, which for NaN cannot be known, so that faults."""
        if any(each.type is FLOAT or FLOAT in each.type.members for each in (left, right)):
            self.flow.split(left, self.refuse_nan)
        return self.operators.truth(self.compare("eq", left, right))

    def refuse_nan(self, value: Value) -> None:
        if value.type is FLOAT or (value.is_known and type(value.known) is float):
            code = self.numbers.floating(value)
            self.code.require(self.code.compare("ord", code, code, "f"))

    def identical(self, left: Value, right: Value) -> Value:
        for one, other in ((left, right), (right, left)):
            if isinstance(one.type, Union):
                if other.type == NONE:
                    return self.conversions.is_alternative(one, NONE)
                return self.flow.split(one, partial(self.identical, other))
        if not self.frame.source.in_package and any(
            each.is_known and type(each.known) is bool for each in (left, right)
        ):
            self.program.tests_classes = True
        classes = [set(self.operators.classes_of(each.type)) for each in (left, right)]
        if classes[0].isdisjoint(classes[1]) and not any(isinstance(each.type, ClassOf) for each in (left, right)):
            return FALSE
        cls = next(iter(classes[0]), object)
        if cls in (int, float, str, range, slice, tuple) or record_of(left.type):
            if left.is_known and right.is_known and left.type != right.type:
                return FALSE
            raise UnsupportedError(f"whether one {cls.__name__} `is` another depends on the Python; use ==")
        if left.is_known and right.is_known:
            return known(left.known is right.known)
        one, other = (right, left) if left.is_known else (left, right)
        if isinstance(one.type, View) and isinstance(other.type, View):
            if one.type.foreign != other.type.foreign:
                raise UnsupportedError("structs of two games cannot be compared")
            pairs = zip(one.parts, other.parts, strict=True)
            return self.negated(self._any(lambda pair=pair: boolean(self.code.compare("ne", *pair)) for pair in pairs))
        if isinstance(one.type, Collection) or isinstance(other.type, Collection):
            both = isinstance(one.type, Collection) and isinstance(other.type, Collection)
            return boolean(self.code.compare("eq", one.code, other.code, "p")) if both else FALSE
        if not (one.type in (BOOL, PARAM) or isinstance(one.type, MemberOf | ConstantOf | ClassOf | OneOf)):
            raise UnsupportedError(f"{left.type} and {right.type} cannot be compared in compiled code")
        options = self.constants.candidates(one)
        if other.is_known and options is not None and not any(each is other.known for each in options):
            return FALSE
        kind = join(one.type, other.type)
        if isinstance(kind, Union):
            return FALSE
        codes = (self.conversions.convert(each, kind).code for each in (one, other))
        return boolean(self.code.compare("eq", *codes, kind.slots))  # type: ignore[call-arg]

    # Membership

    def contains(self, holder: Value, item: Value) -> Value:
        if isinstance(holder.type, Union):
            return self.flow.split(holder, lambda each: self.contains(each, item))
        if holder.is_known and type(holder.known) is EnumType:
            if not isinstance(running_type(item.type), MemberOf):
                raise UnsupportedError("what `in` says of an Enum and a value depends on the Python; use a tuple")
            return self.is_instance(item, (holder.known,))
        if not self.operators.has_special(holder, "__contains__"):
            if self.operators.is_text(holder):
                return self.calls.on_constants(str.__contains__, [holder, item])
            items = unpack(holder)
            if items is not None and len(items) <= _MOST_UNROLLED:
                return self._any(partial(self.same, each, item) for each in items)
        found = self.operators.special(self.operators.as_modelled(holder), "__contains__", item)
        return self.operators.truth(found or self.calls.invoke(iterators.contains, holder, item))

    def place_among(self, keys: list[Any], key: Value) -> Value | None:
        """The place of the first equal constant, or -1, by a table. None where they must be compared one by one."""
        exact = all(type(each) in (int, bool, str, type(None)) or isinstance(each, Enum) for each in keys)
        if not exact or isinstance(key.type, Union) or any(special_of(type(each), "__eq__") for each in keys):
            return None
        if self.operators.has_special(key, "__eq__"):
            return None
        if isinstance(key.type, MemberOf) or self.operators.is_text(key) or (key.is_known and is_plain(key.known)):
            return self.constants.look_up(key, lambda each: keys.index(each) if each in keys else -1)
        if key.type is not INT or any(isinstance(each, float) for each in keys):
            return None
        places = {int.__int__(each): place for place, each in reversed(list(enumerate(keys))) if isinstance(each, int)}
        places = {number: place for number, place in sorted(places.items()) if -(2**63) <= number < 2**63}
        blocks, otherwise = self.code.switch(key.code, list(places))
        sides = zip([*blocks, otherwise], [*places.values(), -1], strict=True)
        return self.flow.fork((block, partial(known, place)) for block, place in sides)

    def check_hashable(self, value: Value) -> None:
        """Sets and dicts compare their keys one by one here, which agrees with hashing only for these."""
        if isinstance(value.type, Union):
            self.flow.split(value, self.check_hashable)
            return
        for cls in self.operators.classes_of(value.type):
            if cls.__hash__ is None:
                self.conversions.mismatch(value, f"{value.type} cannot be in a set or be a key; make it a tuple")
            hashing = special_of(cls, "__hash__")
            if (
                special_of(cls, "__eq__")
                or (hashing and getattr(hashing, "__module__", "") != "enum")
                or cls is frozenset
            ):
                raise UnsupportedError(f"{value.type} as a key or in a set does not compile; make it a tuple")
        if value.type.holds(Deferred):
            raise UnsupportedError(f"{value.type} cannot be kept in a collection")
        if isinstance(value.type, Table):
            self.flow.choose(self.operators.truth(value), lambda: self.check_hashable(self.heap.item_at(value, "0")))
        self.refuse_nan(value)
        for part in fields_of(value) or ():
            self.check_hashable(part)

    def check_sortable(self, value: Value) -> None:
        """NaN and sets have no true order, so what sorting makes of them depends on the method."""
        if isinstance(value.type, Union):
            self.flow.split(value, self.check_sortable)
        elif any(issubclass(cls, set | frozenset | dict) for cls in self.operators.classes_of(value.type)):
            raise UnsupportedError("sets cannot be sorted among themselves; sort by a key, such as `len`")
        else:
            self.refuse_nan(value)
            for part in fields_of(value) or () if value.type.holds(Scalar) else ():
                self.check_sortable(part)

    def precedes(self, left: Value, right: Value) -> Value:
        """The order in which sets are walked: that of `order_key`."""
        if isinstance(left.type, Union):
            return self.flow.split(left, lambda each: self.precedes(each, right))
        if isinstance(right.type, Union):
            return self.flow.split(right, partial(self.precedes, left))
        ranks = [self._rank(each) for each in (left, right)]
        if ranks[0] != ranks[1] or left.type == NONE:
            return known(ranks[0] < ranks[1])
        if number_type(left.type) or self.operators.is_text(left):
            return self._built_in("lt", left, right)
        if isinstance(left.type, View):
            return self.numbers.compare("lt", *(integer(self.memory.locate(each)[1]) for each in (left, right)))
        if fields_of(left) is not None and fields_of(right) is not None:
            first, second = self._compared_fields(left), self._compared_fields(right)
            ties = self._qualified_name(left) < self._qualified_name(right) if unpack(left) is None else False
            return self._first_difference(
                first, second, len(first) < len(second) or (len(first) == len(second) and ties)
            )
        if isinstance(left.type, Table) or isinstance(right.type, Table):
            return self.calls.invoke(iterators.precedes_item_by_item, left, right)
        options = [each for value in (left, right) for each in self.constants.candidates(value) or ()]
        keys = sorted(map(order_key, options))
        places = (self.constants.look_up(each, lambda one: keys.index(order_key(one))) for each in (left, right))
        return self.compare("lt", *places)

    def _qualified_name(self, value: Value) -> str:
        return self.operators.classes_of(value.type)[0].__qualname__

    def _first_difference(self, first: list[Value], second: list[Value], otherwise: bool) -> Value:
        if not (first and second):
            return known(otherwise)
        rest = partial(self._first_difference, first[1:], second[1:], otherwise)
        return self.flow.choose(self.same(first[0], second[0]), rest, lambda: self.precedes(first[0], second[0]))

    def _rank(self, value: Value) -> int:
        """The first number of `order_key`, which tells the sort of thing."""
        kind = running_type(value.type)
        if isinstance(kind, View) or (record_of(kind) and unpack(value) is None):
            return _STRUCT_RANK if isinstance(kind, View) else _DATACLASS_RANK
        is_tuple = unpack(value) is not None or isinstance(kind, Table)
        options = [0] if number_type(value.type) else [()] if is_tuple else self.constants.candidates(value)
        if not options or (rank := int(order_key(options[0])[0])) > _STRUCT_RANK:
            raise UnsupportedError(f"a set of {value.type} does not compile; use a list")
        return rank

    # Classes

    def is_instance(self, value: Value, classes: tuple[type, ...]) -> Value:
        if isinstance(value.type, Union):
            return self.flow.split(value, lambda each: self.is_instance(each, classes))
        if isinstance(value.type, Deferred) and any(hasattr(cls, "__next__") for cls in classes):
            raise UnsupportedError(f"the class of {value.type} cannot be tested in compiled code")
        if isinstance(value.type, View | ConstantOf | OneOf):
            test = issubclass if isinstance(value.type, View) else isinstance
            return self.test_candidates(value, f"is_{classes[0].__name__}", classes, test)
        if isinstance(value.type, Known):
            return known(isinstance(value.known, classes))
        cls = self.operators.classes_of(value.type)[0]
        return known(issubclass(STANDS_FOR.get(cls, cls), classes))

    def test_candidates(self, value: Value, name: str, classes: tuple[type, ...], test: Callable[..., bool]) -> Value:
        options = self.constants.candidates(value) or []
        matches = [each for each in options if test(each, classes)]
        if len(matches) in (0, len(options)):
            return known(bool(matches))
        if isinstance(value.type, OneOf):
            return self.constants.look_up(value, lambda each: test(each, classes))
        if len(matches) == 1:
            return boolean(self.code.compare("eq", self.constants.number_of(value), self.catalogue.number(matches[0])))
        return self.functions.generated(
            name,
            (classes, test),
            [value],
            lambda to, subject: to.constants.look_up(subject, lambda each: test(each, classes)),
        )
