"""Builds one function in LLVM's language, as blocks of text.

Every function takes the context and its game's cells, and returns a status before its results. A block that is
never given an ending faults, so code that is abandoned half way is still safe.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.types import Type

MOST_TURNS = 20_000_000
"""Of one `while` loop in an author's code. Past this it is taken to be endless, and faults."""
LLVM_TYPES = {"i": "i64", "f": "double", "b": "i1", "p": "ptr", "a": "ptr"}
ZEROS = {"i": "0", "f": "0.0", "b": "false", "p": "null"}
DONE, FAULT, SUSPENDED = range(3)

TOP, END, DEPTH, STACK_FLOOR, RESUMING, CONTEXT_CELLS = range(6)
"""The context's cells: the arena's first free cell and its end, and the state of the calls under way."""
LENGTH, ROOM, ITEMS, LAYOUT, HEADER_CELLS = range(5)
"""A collection's header. ROOM is in cells, and -1 for a constant. LAYOUT tells which cells of an item are pointers."""

_LABEL = re.compile(r"%L\d+")
LIKELY = '!prof !{!"branch_weights", i32 100000, i32 1}'


def float_literal(number: float) -> str:
    return f"0x{struct.pack('>d', number).hex()}"


def tag_number(tag: str) -> str:
    return str(zlib.crc32(tag.encode()) >> 2)  # Two tags that shared a number would only promise less.


def is_literal(operand: str) -> bool:
    return operand[0] in "-0123456789"


def typed(slots: str, operands: Any) -> str:
    return ", ".join(f"{LLVM_TYPES[slot]} {operand}" for slot, operand in zip(slots, operands, strict=True))


def result_type(slots: str) -> str:
    return f"{{{', '.join(['i32', *(LLVM_TYPES[slot] for slot in slots)])}}}"


@dataclass(eq=False)
class Block:
    label: str
    lines: list[str] = field(default_factory=list)
    ending: str | Call = "br label %fault"

    @property
    def successors(self) -> list[str]:
        return [self.ending.following.label] if isinstance(self.ending, Call) else _LABEL.findall(self.ending)


@dataclass(eq=False)
class Call:
    """Ends a block. Its text is written last, once it is known what each function of the program may do."""

    callee: Function | None
    """None for the point at which the function itself suspends."""
    memory: str
    arguments: tuple[str, ...]
    result: str
    following: Block
    frees: bool = False
    """Nothing that the callee puts in the arena can outlive the call."""
    resuming: str | None = None
    """Where a suspension ends and the caller goes on: whether the callee is to resume one."""
    on_suspending: Block | None = None
    place: str = ""


@dataclass(eq=False, repr=False)
class Function:
    """One function, translated for one set of argument types."""

    symbol: str
    takes: str
    identity: Any = None
    """The same in each pass over the program."""
    returns: Type | None = None
    body: Builder | None = None
    text: str = ""
    weight: int = 0
    globals: dict[str, str] = field(default_factory=dict)
    """The declarations, tables and metadata that the text names."""
    calls: list[Function] = field(default_factory=list)
    """Once for each place that calls."""
    reads: set[tuple[type, str]] = field(default_factory=set)
    effects: set[Any] = field(default_factory=set)
    moves_lists: bool = False
    refusals: list[UnsupportedError] = field(default_factory=list)
    done: bool = False
    recursive: bool = False
    dispatches: bool = False
    allocates: bool = False
    suspends: bool = False

    @property
    def callees(self) -> list[Function]:
        return list(dict.fromkeys(self.calls))

    def signature(self, parameters: Any = None) -> str:
        assert self.returns is not None
        slots = "pp" + self.takes
        given = typed(slots, parameters) if parameters else ", ".join(LLVM_TYPES[slot] for slot in slots)
        return f"fastcc {result_type(self.returns.slots)} @{self.symbol}({given})"


class Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.variables: dict[str, str] = {}
        self.parameters: list[str] = []
        self.globals: dict[str, str] = {}
        self.unless_unread: dict[str, tuple[type, str]] = {}
        """Conditions that are settled last: each holds if anything in the program reads that field."""
        self.allocations = 0
        self._names = 0
        self.block = self.new_block()

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"%{prefix}{self._names}"

    def new_block(self) -> Block:
        self.blocks.append(Block(self.name("L")))
        return self.blocks[-1]

    def walk(self) -> tuple[list[Block], set[tuple[str, str]]]:
        """The blocks that can be reached, each before those that follow it, and the jumps that lead back."""
        by_label, order, backward = {block.label: block for block in self.blocks}, [], set()
        seen, path = {self.blocks[0].label}, {self.blocks[0].label: iter(self.blocks[0].successors)}
        while path:
            label = next(reversed(path))
            following = next(path[label], None)
            if following is None:
                order.append(by_label[path.popitem()[0]])
            elif following in path:
                backward.add((label, following))
            elif following not in seen:
                seen.add(following)
                path[following] = iter(by_label[following].successors)
        return order[::-1], backward

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def emit(self, slot: str, instruction: str) -> str:
        name = self.name(slot)
        self.block.lines.append(f"{name} = {instruction}")
        return name

    # Control

    def jump(self, target: Block) -> None:
        self.block.ending = f"br label {target.label}"

    def branch(self, condition: str) -> tuple[Block, Block]:
        then, otherwise = self.new_block(), self.new_block()
        self.block.ending = f"br i1 {condition}, label {then.label}, label {otherwise.label}"
        return then, otherwise

    def switch(self, number: str, cases: Any) -> tuple[list[Block], Block]:
        """A block for each case, and one for all other numbers."""
        blocks, otherwise = [self.new_block() for _ in cases], self.new_block()
        targets = " ".join(f"i64 {case}, label {block.label}" for case, block in zip(cases, blocks, strict=True))
        self.block.ending = f"switch i64 {number}, label {otherwise.label} [{targets}]"
        return blocks, otherwise

    def require(self, condition: str) -> None:
        """A fault unless the condition holds."""
        if condition != "true":
            following = self.new_block()
            self.block.ending = f"br i1 {condition}, label {following.label}, label %fault, {LIKELY}"
            self.block = following

    def give(self, slots: str, operands: tuple[str, ...]) -> None:
        kind, result = result_type(slots), "zeroinitializer"
        for place, (slot, operand) in enumerate(zip(slots, operands, strict=True), 1):
            result = self.emit("r", f"insertvalue {kind} {result}, {LLVM_TYPES[slot]} {operand}, {place}")
        self.block.ending = f"ret {kind} {result}"

    def variable(self, slot: str, prefix: str = "v") -> str:
        name = self.name(prefix + slot)
        self.variables[name] = slot
        return name

    # Numbers

    def operate(self, operation: str, left: str, right: str | int, slot: str = "i") -> str:
        return self.emit(slot, f"{operation} {LLVM_TYPES[slot]} {left}, {right}")

    def add(self, left: str, right: str | int) -> str:
        """For addresses, which cannot overflow."""
        right = str(right)
        if is_literal(left) and is_literal(right):
            return str(int(left) + int(right))
        return left if right == "0" else right if left == "0" else self.operate("add nsw", left, right)

    def multiply(self, left: str, factor: int) -> str:
        if is_literal(left):
            return str(int(left) * factor)
        return left if factor == 1 else self.operate("mul nsw", left, factor)

    def compare(self, test: str, left: str, right: str | int, slot: str = "i") -> str:
        return self.emit("b", f"{'fcmp' if slot == 'f' else 'icmp'} {test} {LLVM_TYPES[slot]} {left}, {right}")

    def negate(self, condition: str) -> str:
        return {"true": "false", "false": "true"}.get(condition) or self.operate("xor", condition, "true", "b")

    def select(self, condition: str, then: str, otherwise: str, slot: str = "i") -> str:
        if then == otherwise or condition in ("true", "false"):
            return otherwise if condition == "false" else then
        return self.emit(slot, f"select i1 {condition}, {typed(slot * 2, (then, otherwise))}")

    def widen(self, condition: str) -> str:
        return {"true": "1", "false": "0"}.get(condition) or self.emit("i", f"zext i1 {condition} to i64")

    def external(self, name: str, returns: str, takes: str, *operands: str, attributes: str = "") -> str:
        """Calls one of LLVM's intrinsics, or a function of the C library."""
        result = LLVM_TYPES.get(returns, returns)
        self.globals[name] = f"declare {result} @{name}({', '.join(LLVM_TYPES[slot] for slot in takes)}) {attributes}"
        call = f"call {result} @{name}({typed(takes, operands)})"
        if returns == "void":
            self.do(call)
            return ""
        return self.emit(returns if returns in LLVM_TYPES else "r", call)

    # Memory

    def offset(self, pointer: str, index: str | int, item: str = "i64", prefix: str = "a") -> str:
        if str(index) == "0":
            return pointer
        return self.emit(prefix, f"getelementptr inbounds {item}, ptr {pointer}, i64 {index}")

    def load(self, slot: str, pointer: str, tag: str = "", bounds: tuple[int, int] | None = None) -> str:
        """Cells with different tags are promised to be different cells; no tag promises nothing."""
        within = f", !range !{{i64 {bounds[0]}, i64 {bounds[1] + 1}}}" if bounds else ""
        return self.emit(slot, f"load {LLVM_TYPES[slot]}, ptr {pointer}{self.tagged(tag)}{within}")

    def store(self, slot: str, pointer: str, operand: str, tag: str = "") -> None:
        self.do(f"store {LLVM_TYPES[slot]} {operand}, ptr {pointer}{self.tagged(tag)}")

    def tagged(self, tag: str) -> str:
        if not tag:
            return ""
        number = tag_number(tag)
        if f"!{number}" not in self.globals:
            node = f'!{{!"{number}", !{{!"cells"}}, i64 0}}'
            self.globals[f"!{number}"] = f"!{number} = !{{{node}, {node}, i64 0}}"
        return f", !tbaa !{number}"

    def constant(self, cells: list[str], item: str = "i64") -> str:
        """The address of a table. Equal tables are one."""
        content = f"[{len(cells)} x {item}] [{', '.join(f'{item} {cell}' for cell in cells)}]"
        name = f"@table.{sha256(content.encode()).hexdigest()[:16]}"
        self.globals[name] = f"{name} = private unnamed_addr constant {content}, align 8"
        return name


def reachable(root: Function) -> list[Function]:
    """Each function once, callees first."""
    seen: set[Function] = set()

    def walk(function: Function) -> Iterator[Function]:
        if function not in seen:
            seen.add(function)
            for callee in function.callees:
                yield from walk(callee)
            yield function

    return list(walk(root))
