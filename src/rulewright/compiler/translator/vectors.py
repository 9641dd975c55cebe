"""The operations of `engine.vectors`, on LLVM's vectors."""

from __future__ import annotations

from rulewright.compiler.errors import MismatchError
from rulewright.compiler.translator.machine import _class_of, private
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import Buffer, Value, real
from rulewright.engine import vectors


def _within(to: Part, start: str, count: str | int, length: str | int) -> None:
    code = to.code
    code.require(code.compare("ule", start, length))
    code.require(code.compare("ule", str(count), code.operate("sub", str(length), start)))


def _cells(to: Part, array: Value, start: str, count: str | int) -> str:
    cls, (world, at) = _class_of(array), to.memory.locate(array)
    _within(to, start, count, cls.capacity)
    return to.memory.cell(world, to.code.add(to.code.add(at, cls._head), start))


def _weights(to: Part, weights: Value, start: str, width: int) -> str:
    if weights.type != Buffer("f"):
        raise MismatchError(f"weights are a buffer of float32, but these are {weights.type}")
    _within(to, start, width, weights.code)
    return to.code.emit("r", f"load <{width} x float>, ptr {to.memory.buffer_item(weights, start)[0]}, align 4")


def _shuffled(to: Part, vector: str, width: int, lanes: range | list[int]) -> str:
    mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
    return to.code.emit("r", f"shufflevector <{width} x float> {vector}, <{width} x float> poison, {mask}")


@private(vectors.add_rectified)
def _add_rectified(to: Part, into: Value, *arguments: Value) -> None:
    at, size, weights, start, rows, first, count, factors = arguments
    code, whole, width = to.code, to.numbers.whole, int(to.numbers.whole(size))
    floats, doubles, length = f"<{width} x float>", f"<{width} x double>", whole(count)
    target, named, origin = _cells(to, into, whole(at), width), _cells(to, rows, whole(first), length), whole(start)
    before, loop = code.block, code.new_block()
    code.jump(loop)
    code.block = loop
    place, total = code.name("r"), code.name("r")
    body, after = code.branch(code.compare("ult", place, length))

    code.block = body
    row = code.load("i", code.offset(named, place))
    values = _weights(to, weights, code.operate("add", origin, code.operate("mul", row, width)), width)
    if not factors.is_known:
        factor = code.emit("r", f"fptrunc double {code.load('f', _cells(to, factors, row, 1))} to float")
        lane = code.emit("r", f"insertelement {floats} poison, float {factor}, i32 0")
        values = code.emit("r", f"fmul {floats} {_shuffled(to, lane, width, [0] * width)}, {values}")
    grown, following = code.emit("r", f"fadd {floats} {total}, {values}"), code.add(place, 1)
    code.jump(loop)
    loop.lines[:0] = (
        f"{place} = phi i64 [0, {before.label}], [{following}, {code.block.label}]",
        f"{total} = phi {floats} [zeroinitializer, {before.label}], [{grown}, {code.block.label}]",
    )

    code.block = after
    positive = code.emit("r", f"fcmp ogt {floats} {total}, zeroinitializer")
    kept = code.emit("r", f"select <{width} x i1> {positive}, {floats} {total}, {floats} zeroinitializer")
    wide = code.emit("r", f"fpext {floats} {kept} to {doubles}")
    result = code.emit("r", f"fadd {doubles} {wide}, {code.emit('r', f'load {doubles}, ptr {target}, align 8')}")
    code.do(f"store {doubles} {result}, ptr {target}, align 8")
    to.aliases.wrote("cells")


@private(vectors.dot)
def _dot(to: Part, values: Value, size: Value, weights: Value, start: Value) -> Value:
    code, width = to.code, int(to.numbers.whole(size))
    wide = code.emit("r", f"load <{width} x double>, ptr {_cells(to, values, '0', width)}, align 8")
    narrow = code.emit("r", f"fptrunc <{width} x double> {wide} to <{width} x float>")
    total = code.emit("r", f"fmul <{width} x float> {narrow}, {_weights(to, weights, to.numbers.whole(start), width)}")
    while width > 1:
        low, high = (_shuffled(to, total, width, half) for half in (range(width // 2), range(width // 2, width)))
        width //= 2
        total = code.emit("r", f"fadd <{width} x float> {low}, {high}")
    single = code.emit("r", f"extractelement <1 x float> {total}, i32 0")
    return real(code.emit("f", f"fpext float {single} to double"))
