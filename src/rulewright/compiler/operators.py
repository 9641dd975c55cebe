"""Arithmetic, comparison, truth and indexing, with Python's meaning. Past 64 bits, compiled code faults."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from rulewright.compiler import prelude
from rulewright.compiler.attributes import MISSING, Attributes, definition
from rulewright.compiler.conversions import FALSE, TRUE, as_inner, item_type, join, running_type
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    TEXT,
    Buffer,
    ConstantOf,
    Known,
    MemberOf,
    Optional,
    Table,
    Tuple,
    UnsupportedError,
    Value,
    View,
    boolean,
    integer,
    known,
    pack,
    unpack,
)  # fmt: skip

ARITHMETIC: dict[type, tuple[str, str]] = {
    ast.Add: ("+", "add"), ast.Sub: ("-", "sub"), ast.Mult: ("*", "mul"), ast.Div: ("/", "truediv"),
    ast.FloorDiv: ("//", "floordiv"), ast.Mod: ("%", "mod"), ast.Pow: ("**", "pow"), ast.LShift: ("<<", "lshift"),
    ast.RShift: (">>", "rshift"), ast.BitAnd: ("&", "and"), ast.BitOr: ("|", "or"), ast.BitXor: ("^", "xor"),
}  # fmt: skip
ORDERINGS: dict[type, tuple[str, Callable[[Any, Any], Any]]] = {
    ast.Lt: ("<", operator.lt), ast.LtE: ("<=", operator.le), ast.Gt: (">", operator.gt), ast.GtE: (">=", operator.ge),
}  # fmt: skip
_PYTHON_TYPES = {INT: int, BOOL: bool, FLOAT: float}


def negated(truth: Value) -> Value:
    return known(not truth.known) if truth.is_known else boolean(f"(not {truth.code})")


def _combined(truths: list[Value], *, every: bool) -> Value:
    if any(truth.is_known and truth.known != every for truth in truths):
        return known(not every)
    codes = [truth.code for truth in truths if not truth.is_known]
    return boolean(f"({(' & ' if every else ' | ').join(codes)})") if codes else known(every)


class Operators(Attributes):
    checks_overflow = True

    def fold(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Value:
        try:
            return known(function(*arguments, **keywords))
        except (ArithmeticError, LookupError, ValueError):
            return self.fault()
        except TypeError as error:
            raise UnsupportedError(str(error)) from None

    def has_method(self, value: Value, name: str) -> bool:
        kind = running_type(value.type)
        if isinstance(kind, MemberOf | ConstantOf):
            classes: Any = {type(each) for each in self.candidates(Value(kind)) or ()}
        else:
            classes = kind.classes if isinstance(kind, View) else [getattr(kind, "record", None) or object]
        found = [definition(cls, name) for cls in classes]
        return any(each is not MISSING and hasattr(each, "__code__") for each in found)

    def arithmetic(self, operation: ast.operator, left: Value, right: Value) -> Value:
        if type(operation) not in ARITHMETIC:
            raise UnsupportedError("this operator does not compile")
        symbol, name = ARITHMETIC[type(operation)]
        if left.is_known and right.is_known:
            return self.fold(getattr(operator, f"__{name}__"), left.known, right.known)
        if self.has_method(left, f"__{name}__"):
            return self.attribute(left, f"__{name}__", ([right], {}))
        if symbol == "+" and (first := unpack(left)) is not None and (second := unpack(right)) is not None:
            return pack(first + second)
        if symbol in "&|^" and running_type(left.type) is running_type(right.type) is BOOL:
            return boolean(f"({self.running(left).code} {symbol} {self.running(right).code})")
        if symbol in ("&", "|", "^"):
            return integer(f"({self.whole(left)} {symbol} {self.whole(right)})")
        if symbol in ("<<", ">>"):
            return integer(self.temporary("i", self.primitive(name, self.whole(left), self.whole(right))))
        left, right = self.number(left), self.number(right)
        kind = FLOAT if symbol == "/" else join(left.type, right.type)
        if symbol == "**":
            return self.call(known(prelude.power if kind is INT else prelude.float_power), [left, right], {})
        first_code, second_code = self.convert(left, kind).code, self.convert(right, kind).code
        if symbol == "//" and kind is INT and self.checks_overflow and not (right.is_known and right.known != -1):
            self.require(f"(({first_code} != {-(2**63)}) | ({second_code} != -1))")
        if symbol in ("/", "//", "%"):
            return Value(kind, (self.temporary(kind.slots, f"{first_code} {symbol} {second_code}"),))
        if kind is INT and self.checks_overflow:
            return integer(self.temporary("i", self.primitive(name, first_code, second_code)))
        return Value(kind, (f"({first_code} {symbol} {second_code})",))

    def truth(self, value: Value) -> Value:
        kind = value.type
        if isinstance(kind, Known):
            _refuse_changeable(kind.value)
            return known(bool(kind.value))
        if isinstance(kind, Optional):
            present = boolean(f"({value.code} != {kind.none})")
            return self.choose(present, lambda: self.truth(as_inner(value)), lambda: FALSE)
        if kind is BOOL:
            return value
        if isinstance(kind, MemberOf) and not issubclass(kind.cls, int):
            truths = {member: bool(member) for member in kind.cls}
            return TRUE if all(truths.values()) else self.look_up(value, truths, False)
        if self.has_method(value, "__bool__"):
            return self.truth(self.attribute(value, "__bool__", ([], {})))
        if kind in (INT, FLOAT, TEXT) or isinstance(kind, MemberOf):
            return boolean(f"({self.number(value).code} != 0)")
        if isinstance(kind, Tuple | Table | Buffer) or self.has_method(value, "__len__") or _range_bounds(value):
            return self.truth(self.length(value))
        return TRUE

    def compare(self, operation: ast.cmpop, left: Value, right: Value) -> Value:
        if isinstance(operation, ast.In | ast.NotIn):
            found = self.contains(right, left)
            return found if isinstance(operation, ast.In) else negated(found)
        if type(operation) not in ORDERINGS:
            same = self.equal(left, right, identity=isinstance(operation, ast.Is | ast.IsNot))
            return same if isinstance(operation, ast.Eq | ast.Is) else negated(same)
        symbol, function = ORDERINGS[type(operation)]
        if left.is_known and right.is_known:
            return self.fold(function, left.known, right.known)
        left, right = self.present(left), self.present(right)
        if self.has_method(left, f"__{function.__name__}__"):
            return self.truth(self.attribute(left, f"__{function.__name__}__", ([right], {})))
        first, second = unpack(left), unpack(right)
        if first is None or second is None:
            return boolean(f"({self.number(left).code} {symbol} {self.number(right).code})")
        if not (first and second):
            return known(function(len(first), len(second)))
        return self.choose(
            self.equal(first[0], second[0]),
            lambda: self.compare(operation, pack(first[1:]), pack(second[1:])),
            lambda: self.compare(operation, first[0], second[0]),
        )

    def equal(self, left: Value, right: Value, *, identity: bool = False) -> Value:
        if left.is_known and right.is_known:
            _refuse_changeable(None if identity else left.known)
            return known(left.known is right.known if identity else left.known == right.known)
        if not identity and self.has_method(left, "__eq__"):
            return self.truth(self.attribute(left, "__eq__", ([right], {})))
        if not identity and self.has_method(right, "__eq__"):
            return self.equal(right, left)
        first, second = unpack(left), unpack(right)
        if first is not None and second is not None:
            return _combined([*map(self.equal, first, second), known(len(first) == len(second))], every=True)
        for one, other in ((left, right), (right, left)):
            if other.type == NONE:
                return boolean(f"({one.code} == {one.type.none})") if isinstance(one.type, Optional) else FALSE
        if any(isinstance(side.type, Table | Buffer) for side in (left, right)):
            raise UnsupportedError("tuples of varying length cannot be compared in compiled code")
        kinds = _inner(left), _inner(right)
        if TEXT in kinds or (kinds[0] != kinds[1] and all(_is_a(kind, str) for kind in kinds)):
            raise UnsupportedError("text cannot be compared in compiled code; compare an Enum's members")
        if kinds[0] != kinds[1] and all(_is_a(kind, int | float) for kind in kinds):
            if not identity:
                return self._equal_if_present(left, right)
            if not all(isinstance(kind, MemberOf) for kind in kinds):
                raise UnsupportedError(f"`is` cannot compare {kinds[0]} with {kinds[1]} in compiled code; use ==")
        if all(isinstance(kind, Tuple) for kind in kinds):
            return self._equal_if_present(left, right)
        if identity and type(_inner(left)) is not type(_inner(right)):
            return FALSE
        try:
            kind = join(running_type(left.type), running_type(right.type))
        except UnsupportedError:
            if (
                isinstance(_inner(left), View)
                and isinstance(_inner(right), View)
                and _inner(left).foreign != _inner(right).foreign
            ):
                raise UnsupportedError("structs of two games cannot be compared") from None
            return FALSE
        pairs = zip(self.convert(left, kind).parts, self.convert(right, kind).parts, strict=True)
        return _combined([boolean(f"({one} == {other})") for one, other in pairs], every=True)

    def _equal_if_present(self, left: Value, right: Value) -> Value:
        """Numbers of two types, or tuples, of which either may be None."""
        for one, other in ((left, right), (right, left)):
            if isinstance(one.type, Optional):
                absent = boolean(f"({one.code} == {one.type.none})")
                return self.choose(
                    absent, partial(self.equal, known(None), other), partial(self.equal, as_inner(one), other)
                )
        return boolean(f"({self.number(left).code} == {self.number(right).code})")

    def contains(self, holder: Value, item: Value) -> Value:
        if self.has_method(holder, "__contains__"):
            return self.truth(self.attribute(holder, "__contains__", ([item], {})))
        if holder.is_known and isinstance(holder.known, frozenset | range) and len(holder.known) <= 64:
            holder = known(tuple(sorted(holder.known, key=repr)))
        items = unpack(holder)
        if items is not None:
            item = self.hold(item)
            return _combined([self.equal(each, item) for each in items], every=False)
        return self.call(known(prelude.contains), [holder, item], {})

    def length(self, value: Value) -> Value:
        value = self.present(value)
        if value.is_known:
            _refuse_changeable(value.known)
            return self.fold(len, value.known)
        if bounds := _range_bounds(value):
            return self.call(known(prelude.count_length), bounds, {})
        if hasattr(value.type, "function") and hasattr(value.type, "arguments"):
            raise UnsupportedError("a generator will not do here; use a tuple, a range, an Array or a List")
        if isinstance(value.type, Tuple):
            own = self.has_method(value, "__len__")
            return self.attribute(value, "__len__", ([], {})) if own else known(len(value.type.items))
        return (
            integer(value.code)
            if isinstance(value.type, Table | Buffer)
            else self.attribute(value, "__len__", ([], {}))
        )

    def item(self, holder: Value, index: Value) -> Value:
        holder = self.present(holder)
        if holder.is_known:
            _refuse_changeable(holder.known)
        if holder.is_known and index.is_known:
            return self.fold(operator.getitem, holder.known, index.known)
        items = None if self.has_method(holder, "__getitem__") else unpack(holder)
        if items is not None and index.is_known:
            chosen = self.fold(operator.getitem, range(len(items)), index.known).known
            return pack([items[each] for each in chosen]) if isinstance(chosen, range) else items[chosen]
        if index.is_known and isinstance(index.known, slice):
            raise UnsupportedError("only a tuple can be sliced in compiled code; loop over a range instead")
        if bounds := _range_bounds(holder):
            return self.call(known(prelude.count_item), [*bounds, index], {})
        if isinstance(holder.type, Buffer):
            slot = "f" if holder.type.code == "d" else "i"
            fetched = (
                f"{self.helper('fetch', holder.type.code)}({holder.parts[0]}, {self._buffer_index(holder, index)})"
            )
            return Value(FLOAT if slot == "f" else INT, (self.temporary(slot, fetched),))
        if items is None and not isinstance(holder.type, Table):
            return self.attribute(holder, "__getitem__", ([index], {}))
        kind, length = item_type(holder.type), self.whole(self.length(holder))
        place = self.hold(integer(self.whole(index))).code
        place = self.temporary("i", self.primitive("select", f"{place} < 0", f"{place} + {length}", place))
        if items is None or holder.is_known:
            return self.pick(holder.known, place) if holder.is_known else self.table_item(holder, place)
        self.require(self.primitive("within", place, length))
        parts = self.convert(items[0], kind).parts
        for number, each in enumerate(items[1:], 1):
            pairs = zip(kind.slots, self.convert(each, kind).parts, parts, strict=True)
            parts = tuple(self.select(slot, f"{place} == {number}", new, old) for slot, new, old in pairs)
        return Value(kind, parts)

    def select(self, slot: str, condition: str, then: str, otherwise: str) -> str:
        return self.temporary(slot, f"{self.helper('select', slot)}({condition}, {then}, {otherwise})")

    def set_item(self, holder: Value, index: Value, value: Value) -> None:
        if not isinstance(holder.type, Buffer):
            self.attribute(holder, "__setitem__", ([index, value], {}))
            return
        code = self.convert(self.number(value), FLOAT).code if holder.type.code == "d" else self.whole(value)
        self.line(
            f"{self.helper('put', holder.type.code)}({holder.parts[0]}, {self._buffer_index(holder, index)}, {code})"
        )

    def _buffer_index(self, buffer: Value, index: Value) -> str:
        place = self.hold(integer(self.whole(index))).code
        self.require(self.primitive("within", place, buffer.code))
        return place


def _range_bounds(value: Value) -> list[Value] | None:
    kind: Any = value.type
    is_range = getattr(kind, "function", None) is prelude.count
    return unpack(Value(Tuple(kind.arguments, None), value.parts)) if is_range else None


def _inner(value: Value) -> Any:
    return running_type(as_inner(value).type)


def _is_a(kind: Any, base: Any) -> bool:
    cls = type(kind.value) if isinstance(kind, Known) else getattr(kind, "cls", _PYTHON_TYPES.get(kind, object))
    return issubclass(cls, base)


def _refuse_changeable(value: Any) -> None:
    if isinstance(value, list | dict | set | bytearray) or hasattr(value, "__array__"):
        raise UnsupportedError(f"a {type(value).__name__} does not compile; use a tuple, an Array or a List field")
