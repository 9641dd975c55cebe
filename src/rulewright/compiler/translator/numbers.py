"""Python's arithmetic on ints and floats. Where the result would need more than 64 bits, compiled code faults."""

from __future__ import annotations

from enum import Enum
from typing import Any

from rulewright.compiler.errors import MismatchError
from rulewright.compiler.ir import float_literal, is_literal
from rulewright.compiler.joins import running_type
from rulewright.compiler.prelude import arithmetic
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import BOOL, FLOAT, INT, Known, MemberOf, Type, Value, boolean, integer, real

_EXACT = 2**53
"""Up to here, every whole number is a float too."""
_INT_TESTS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_FLOAT_TESTS = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}
REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_IN_PRELUDE = {
    (INT, "pow"): arithmetic.power,
    (FLOAT, "pow"): arithmetic.float_power,
    (FLOAT, "floordiv"): arithmetic.float_quotient,
    (FLOAT, "mod"): arithmetic.float_remainder,
}


def number_type(kind: Type) -> Type | None:
    """INT or FLOAT, for a type that Python's arithmetic takes as one."""
    cls: Any = type(kind.value) if isinstance(kind, Known) else kind.cls if isinstance(kind, MemberOf) else None
    if kind is INT or kind is BOOL or cls is int or cls is bool:
        return INT
    if kind is FLOAT or cls is float:
        return FLOAT
    if cls is not None and issubclass(cls, Enum):
        return INT if issubclass(cls, int) else FLOAT if issubclass(cls, float) else None
    return None


def plain_number(number: Any) -> Any:
    """An Enum's member as the number that it is, whatever its class has overridden."""
    if not isinstance(number, Enum):
        return number
    return int.__int__(number) if isinstance(number, int) else float.__float__(number)  # type: ignore[arg-type]


class Numbers(Part):
    def number(self, value: Value) -> Value:
        """As an int or a float that is not a constant. The value must not be a Union."""
        if value.type is INT or value.type is FLOAT:
            return value
        kind = number_type(value.type)
        if kind is None:
            advice = "; use its `.value`" if isinstance(running_type(value.type), MemberOf) else ""
            self.refuse_unmodelled(value)
            return self.conversions.mismatch(value, f"a number is needed here, but this is {value.type}{advice}")
        if value.type is BOOL:
            return integer(self.code.widen(value.code))
        return self.conversions.convert(
            self.constants.look_up(value, lambda each: plain_number(each) + 0 if kind is INT else plain_number(each)),
            kind,
        )

    def refuse_unmodelled(self, value: Value) -> None:
        for name in ("__index__", "__float__", "__int__"):
            if self.operators.has_special(value, name):
                self.operators.refuse_special(value, name)

    def whole(self, value: Value) -> str:
        def one(each: Value) -> Value:
            if number_type(each.type) is FLOAT:
                raise MismatchError("a whole number is needed here, but this is a float; divide with // or round it")
            return self.number(each)

        return self.flow.split(self.conversions.present(value), one).code

    def floating(self, value: Value) -> str:
        def one(each: Value) -> Value:
            number = self.number(each)
            if number.type is FLOAT:
                return number
            code = number.code
            return real(
                float_literal(int(code)) if is_literal(code) else self.code.emit("f", f"sitofp i64 {code} to double")
            )

        return self.flow.split(value, one).code

    # Operators

    def arithmetic(self, name: str, left: Value, right: Value) -> Value:
        if name in ("and", "or", "xor") and running_type(left.type) is running_type(right.type) is BOOL:
            first, second = (self.conversions.running(each).code for each in (left, right))
            return boolean(self.code.operate(name, first, second, "b"))
        if name in ("and", "or", "xor"):
            return integer(self.code.operate(name, self.whole(left), self.whole(right)))
        if name in ("lshift", "rshift"):
            return integer(self._shift(name, self.whole(left), self.whole(right)))
        left, right = self.number(left), self.number(right)
        negative_power = name == "pow" and right.code.startswith("-")
        kind = FLOAT if FLOAT in (left.type, right.type) or negative_power else INT
        if kind is INT and name == "truediv":
            for each in (left, right):  # Past this Python divides exactly, and rounds only once.
                self.code.require(self.code.compare("ule", self.code.operate("add", each.code, _EXACT), 2 * _EXACT))
            kind = FLOAT
        if kind is FLOAT:
            left, right = real(self.floating(left)), real(self.floating(right))
        if (kind, name) in _IN_PRELUDE:
            return self.calls.invoke(_IN_PRELUDE[kind, name], left, right)
        if kind is FLOAT:
            if name == "truediv":
                self.code.require(self.code.compare("une", right.code, "0.0", "f"))
            return real(self.code.operate(f"f{name.removeprefix('true')}", left.code, right.code, "f"))
        if name in ("floordiv", "mod"):
            return integer(self._divide(name, left.code, right.code))
        return integer(self.checked(name, left.code, right.code))

    def checked(self, name: str, left: str, right: str) -> str:
        code, source = self.code, self.frame.source
        if source.in_engine and not source.file.endswith("dice.py"):  # The rest of the engine only counts cells.
            if name == "add" or (name == "mul" and is_literal(right)):
                return code.add(left, right) if name == "add" else code.multiply(left, int(right))
            return code.operate(f"{name} nsw", left, right)
        pair = code.external(f"llvm.s{name}.with.overflow.i64", "{i64, i1}", "ii", left, right)
        result = code.emit("i", f"extractvalue {{i64, i1}} {pair}, 0")
        code.require(code.negate(code.emit("b", f"extractvalue {{i64, i1}} {pair}, 1")))
        return result

    def _shift(self, name: str, value: str, places: str) -> str:
        code = self.code
        if name == "rshift":
            code.require(code.compare("sge", places, 0))
            return code.operate("ashr", value, code.external("llvm.umin.i64", "i", "ii", places, "63"))
        code.require(code.compare("ult", places, 63 if value == "1" else 64))
        shifted = code.operate("shl", value, places)
        if value != "1":
            code.require(code.compare("eq", code.operate("ashr", shifted, places), value))
        return shifted

    def _divide(self, name: str, left: str, right: str) -> str:
        """Rounding down, where the machine rounds toward zero."""
        code = self.code
        if is_literal(right) and int(right) > 0:
            if int(right).bit_count() == 1:
                places = int(right).bit_length() - 1
                return (
                    code.operate("and", left, int(right) - 1) if name == "mod" else code.operate("ashr", left, places)
                )
            sign = code.operate("ashr", left, 63)
            quotient = code.operate("xor", code.operate("udiv", code.operate("xor", left, sign), right), sign)
            if name == "floordiv":
                return quotient
            rest = code.operate("sub", left, code.operate("mul", quotient, right))
            code.external("llvm.assume", "void", "b", code.compare("ult", rest, right))
            return rest
        code.require(code.compare("ne", right, 0))
        code.require(code.operate("or", code.compare("ne", left, -(2**63)), code.compare("ne", right, -1), "b"))
        rest = code.operate("srem", left, right)
        opposed = code.compare("slt", code.operate("xor", rest, right), 0)
        too_high = code.operate("and", code.compare("ne", rest, 0), opposed, "b")
        if name == "mod":
            return code.operate("add", rest, code.select(too_high, right, "0"))
        return code.operate("sub", code.operate("sdiv", left, right), code.widen(too_high))

    def unary(self, name: str, value: Value) -> Value:
        if name == "invert":
            return integer(self.code.operate("xor", self.whole(value), -1))
        number = self.number(value)
        if name == "pos":
            return number
        if number.type is FLOAT:
            negative = f"fneg double {number.code}"
            return real(self.code.emit("f", negative) if name == "neg" else self.exact("fabs", number.code))
        opposite = self.checked("sub", "0", number.code)
        return integer(
            opposite if name == "neg" else self.code.external("llvm.smax.i64", "i", "ii", number.code, opposite)
        )

    def compare(self, name: str, left: Value, right: Value) -> Value:
        left, right, code = self.number(left), self.number(right), self.code
        if left.type is right.type:
            tests = _INT_TESTS if left.type is INT else _FLOAT_TESTS
            return boolean(code.compare(tests[name], left.code, right.code, left.type.slots))
        if left.type is FLOAT:
            name, left, right = REFLECTED[name], right, left
        rounded = self.floating(left)
        roughly = code.compare(_FLOAT_TESTS[name], rounded, right.code, "f")
        if is_literal(left.code) and abs(int(left.code)) <= _EXACT:
            return boolean(roughly)
        # Python compares exactly. Rounding can mislead only by making the two equal.
        code.require(code.compare("une", rounded, float_literal(2.0**63), "f"))
        whole = code.external("llvm.fptosi.sat.i64.f64", "i", "f", right.code)
        tied = code.compare("oeq", rounded, right.code, "f")
        return boolean(code.select(tied, code.compare(_INT_TESTS[name], left.code, whole), roughly, "b"))

    # Functions of floats

    def exact(self, name: str, *operands: str) -> str:
        """One that IEEE 754 defines to the last bit."""
        return self.code.external(f"llvm.{name}.f64", "f", "f" * len(operands), *operands)

    def from_library(self, name: str, *operands: str) -> str:
        """The C library's own, which Python calls too. LLVM must not put another in its place."""
        attributes = "nobuiltin nounwind willreturn memory(none)"
        return self.code.external(name, "f", "f" * len(operands), *operands, attributes=attributes)

    def below(self, bound: float, operand: str) -> str:
        """A fault unless the float is smaller than that, either way from zero."""
        self.code.require(self.code.compare("olt", self.exact("fabs", operand), float_literal(bound), "f"))
        return operand

    def rounded(self, how: str, value: Value) -> Value:
        number = self.number(value)
        if number.type is INT:
            return number
        return integer(self.code.emit("i", f"fptosi double {self.below(2.0**63, self.exact(how, number.code))} to i64"))
