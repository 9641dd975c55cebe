"""The machine operations that translated code calls, as Numba intrinsics. A fault is an error status."""

from __future__ import annotations

import ast
import struct
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I64, I32, I8, I1, F64 = ir.IntType(64), ir.IntType(32), ir.IntType(8), ir.IntType(1), ir.DoubleType()
SLOTS = {"i": types.int64, "f": types.float64, "b": types.boolean, "m": types.CPointer(types.int64)}
_STORED = {"q": I64, "i": I32, "B": I8, "d": F64}
_FAULT = I32(1)


def numba_type(slots: str) -> Any:
    if len(slots) > 1:
        return types.Tuple([SLOTS[slot] for slot in slots])
    return SLOTS[slots] if slots else types.none


class Emitter:
    """Each method writes one primitive, and is given the primitive's description and then its arguments."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def _llvm(self, name: str, returns: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(returns, [each.type for each in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), arguments)

    def require(self, condition: Any) -> None:
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.builder.ret(_FAULT)

    def within(self, index: Any, length: Any) -> Any:
        return self.builder.icmp_unsigned("<", index, length)

    def _tagged(self, access: Any, tag: str) -> Any:
        if tag:
            module = self.builder.module
            node = module.add_metadata([tag, module.add_metadata(["cells"]), I64(0)])
            access.set_metadata("tbaa", module.add_metadata([node, node, I64(0)]))
        return access

    def _cell(self, memory: Any, at: Any, slot: str = "i") -> Any:
        cell = self.builder.gep(memory, [at], inbounds=True)
        return self.builder.bitcast(cell, F64.as_pointer()) if slot == "f" else cell

    def peek(self, tag: str, slot: str, memory: Any, at: Any) -> Any:
        return self._tagged(self.builder.load(self._cell(memory, at, slot)), tag)

    def poke(self, tag: str, slot: str, memory: Any, at: Any, value: Any) -> None:
        self._tagged(self.builder.store(value, self._cell(memory, at, slot)), tag)

    def clear(self, memory: Any, at: Any, count: Any) -> None:
        cgutils.memset(self.builder, self._cell(memory, at), self.builder.mul(count, I64(8)), 0)

    def copy(self, memory: Any, to: Any, start: Any, count: Any) -> None:
        cgutils.raw_memmove(self.builder, self._cell(memory, to), self._cell(memory, start), count, 8)

    def _item(self, code: str, address: Any, index: Any) -> Any:
        return self.builder.gep(self.builder.inttoptr(address, _STORED[code].as_pointer()), [index])

    def fetch(self, code: str, address: Any, index: Any) -> Any:
        value = self._tagged(self.builder.load(self._item(code, address, index)), f"buffer {code}")
        return self._widened(code, value)

    def _widened(self, code: str, value: Any) -> Any:
        return value if code in "qd" else (self.builder.zext if code == "B" else self.builder.sext)(value, I64)

    def put(self, code: str, address: Any, index: Any, value: Any) -> None:
        if code in "iB":
            value, wide = self.builder.trunc(value, _STORED[code]), value
            self.require(self.builder.icmp_signed("==", self._widened(code, value), wide))
        self._tagged(self.builder.store(value, self._item(code, address, index)), f"buffer {code}")

    def table(self, cells: tuple[str, ...]) -> Any:
        numbers = [float(cell) if "inf" in cell else ast.literal_eval(cell) for cell in cells]
        bits = [struct.unpack("q", struct.pack("d", n))[0] if isinstance(n, float) else n for n in numbers]
        data = ir.ArrayType(I64, len(bits))(bits) if bits else I64(0)
        return self.builder.ptrtoint(cgutils.global_constant(self.builder, "table", data, linkage="private"), I64)

    def call(self, number: int, takes: str, returns: str, memory: Any, world: Any, *arguments: Any) -> Any:
        convention, argument_types = self.context.call_conv, [SLOTS[slot] for slot in "m" + takes]
        signature = convention.get_function_type(numba_type(returns), argument_types)
        callee = cgutils.get_or_insert_function(self.builder.module, signature, f"callee.{number}")
        # Numba's own `call_function` would zero two stack slots for each call in a function, whenever it is entered.
        builder, exception = self.builder, self.builder.function.args[1]
        with builder.goto_entry_block():
            result = builder.alloca(signature.args[0].pointee)
        packer = self.context.get_arg_packer(argument_types)
        given = packer.as_arguments(builder, [self._cell(memory, world), *arguments])
        self.require(builder.icmp_signed("==", builder.call(callee, [result, exception, *given]), I32(0)))
        return self.context.get_returned_value(builder, numba_type(returns), builder.load(result)) if returns else None

    def select(self, *arguments: Any) -> Any:
        return self.builder.select(*arguments[-3:])

    def same(self, value: Any) -> Any:
        return value

    to_int = to_float = same

    def _checked(self, name: str, left: Any, right: Any) -> Any:
        pair = getattr(self.builder, f"s{name}_with_overflow")(left, right)
        self.require(self.builder.not_(self.builder.extract_value(pair, 1)))
        return self.builder.extract_value(pair, 0)

    def add(self, left: Any, right: Any) -> Any:
        return self._checked("add", left, right)

    def sub(self, left: Any, right: Any) -> Any:
        return self._checked("sub", left, right)

    def mul(self, left: Any, right: Any) -> Any:
        return self._checked("mul", left, right)

    def lshift(self, value: Any, places: Any) -> Any:
        self.require(self.within(places, I64(64)))
        shifted = self.builder.shl(value, places)
        self.require(self.builder.icmp_signed("==", self.builder.ashr(shifted, places), value))
        return shifted

    def rshift(self, value: Any, places: Any) -> Any:
        self.require(self.builder.icmp_signed(">=", places, I64(0)))
        return self.builder.ashr(value, self.builder.select(self.within(places, I64(64)), places, I64(63)))

    def wrapping_add(self, left: Any, right: Any) -> Any:
        return self.builder.add(left, right)

    def wrapping_multiply(self, left: Any, right: Any) -> Any:
        return self.builder.mul(left, right)

    def shift_right_unsigned(self, value: Any, places: Any) -> Any:
        return self.builder.lshr(value, places)

    def multiply_high(self, value: Any, factor: Any) -> Any:
        wide, builder = ir.IntType(128), self.builder
        return builder.trunc(
            builder.lshr(builder.mul(builder.zext(value, wide), builder.zext(factor, wide)), wide(64)), I64
        )

    def lowest_bit(self, mask: Any) -> Any:
        return self.builder.cttz(mask, I1(0))

    def _magnitude(self, value: Any) -> Any:
        return self._llvm("llvm.abs.i64", I64, value, I1(0))

    def bit_count(self, value: Any) -> Any:
        return self.builder.ctpop(self._magnitude(value))

    def bit_length(self, value: Any) -> Any:
        return self.builder.sub(I64(64), self.builder.ctlz(self._magnitude(value), I1(0)))

    def math(self, name: str, count: int, *arguments: Any) -> Any:
        return self._llvm(f"llvm.{name}.f64", F64, *arguments)

    def _smaller_than(self, bound: float, value: Any) -> Any:
        self.require(self.builder.fcmp_ordered("<", self.math("fabs", 1, value), F64(bound)))
        return value

    def finite(self, value: Any) -> Any:
        return self._smaller_than(float("inf"), value)

    def from_float(self, value: Any) -> Any:
        return self.builder.fptosi(self._smaller_than(2.0**63, value), I64)


def _slot(code: str) -> str:
    return "f" if code == "d" else "i"


_SIGNATURES: dict[str, Callable[..., str]] = {
    "require": lambda: "b>",
    "within": lambda: "ii>b",
    "peek": lambda tag, slot: f"mi>{slot}",
    "poke": lambda tag, slot: f"mi{slot}>",
    "clear": lambda: "mii>",
    "copy": lambda: "miii>",
    "fetch": lambda code: f"ii>{_slot(code)}",
    "put": lambda code: f"ii{_slot(code)}>",
    "table": lambda cells: ">i",
    "call": lambda number, takes, returns: f"mi{takes}>{returns}",
    "select": lambda slot="i": f"b{slot}{slot}>{slot}",
    "math": lambda name, count: "f" * count + ">f",
    "from_float": lambda: "f>i",
    **dict.fromkeys(("to_float", "finite"), lambda: "f>f"),
    **dict.fromkeys(("to_int", "lowest_bit", "bit_count", "bit_length"), lambda: "i>i"),
}


def _generate(name: str, details: tuple[Any, ...], context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    result = getattr(Emitter(context, builder), name)(*details, *arguments)
    return context.get_dummy_value() if result is None else result


@cache
def primitive(name: str, *details: Any) -> Any:
    takes, returns = _SIGNATURES.get(name, lambda: "ii>i")(*details).split(">")
    typed = numba_type(returns)(*(SLOTS[slot] for slot in takes)), partial(_generate, name, details)
    # Numba reads the number of arguments from a function's own signature.
    return intrinsic(eval(f"lambda context, {', '.join(f'a{n}' for n in range(len(takes)))}: typed", {"typed": typed}))
