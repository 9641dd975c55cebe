"""Writes out the text of each function of a program, now that it is known what its callees may do."""

from __future__ import annotations

import re
import sys

from rulewright.compiler.ir import (
    CONTEXT_CELLS,
    DEPTH,
    DONE,
    END,
    FAULT,
    LIKELY,
    LLVM_TYPES,
    RESUMING,
    STACK_FLOOR,
    SUSPENDED,
    Block,
    Builder,
    Call,
    Function,
    reachable,
    result_type,
    typed,
)
from rulewright.compiler.program import Program
from rulewright.compiler.suspension import Frames, make_resumable, mark_suspending
from rulewright.compiler.taint import Taint
from rulewright.engine.coroutines import Secrets

ARENA_CELLS = 2_000_000
MOST_CALLS = 10_000
"""Recursive calls under way at once. Past this, or past the stack that they may use, is a fault and not a crash."""
_STACK_BYTES = 700_000 if sys.platform == "win32" else 4_000_000


def _prune(function: Function, loaded: set[tuple[type, str]]) -> None:
    """Drops the blocks that no path reaches, such as those of a loop that was translated again."""
    code = function.body
    assert code is not None
    for block in code.blocks if code.unless_unread else ():
        if found := re.match(r"br i1 (%read\d+)", block.ending if isinstance(block.ending, str) else ""):
            block.ending = f"br label {block.successors[code.unless_unread[found[1]] not in loaded]}"
    live = set(code.walk()[0])
    code.blocks = [block for block in code.blocks if block in live]
    function.calls = [
        each.ending.callee for each in code.blocks if isinstance(each.ending, Call) and each.ending.callee
    ]


def assemble(program: Program) -> tuple[Function, Secrets]:
    """Returns the function that Python calls, and what its locals may hold at questions."""
    entry, frames, secrets = program.entry, program.frames, Secrets([], [])
    for function in {
        each: None for root in (entry, *((frames.keep, frames.restore) if frames else ())) for each in reachable(root)
    }:
        _prune(function, program.loaded)
    if frames is not None:
        secrets = _make_resumable(reachable(entry), frames, program)
    functions, changed = reachable(entry), True
    while changed:
        changed = False
        for function in functions:
            if not function.allocates and any(callee.allocates for callee in function.calls):
                function.allocates = changed = True
    written: set[Function] = set()
    for function in functions:
        _write(function, written)
        written.add(function)
    return _gateway(entry), secrets


def _make_resumable(functions: list[Function], frames: Frames, program: Program) -> Secrets:
    mark_suspending(functions)
    secret = _sites(functions, Taint(program.secret_tags)) if program.secret_tags is not None else set()
    rolled = _sites(functions, Taint(program.open_tags, in_the_open=True)) if secret and program.open_tags else set()
    found = Secrets(*(sorted({getattr(block.ending, "place", "") for block in each}) for each in (secret, rolled)))
    for function in functions:
        if function.suspends:
            make_resumable(function, frames, secret)
    return found


def _sites(functions: list[Function], taint: Taint) -> set[Block]:
    for call in [block.ending for function in functions if function.body for block in function.body.blocks]:
        if isinstance(call, Call) and call.resuming is not None and call.callee is not None:
            taint.follow(call.callee)
    return taint.secret_sites


def _write(function: Function, written: set[Function]) -> None:
    code = function.body
    assert code is not None and function.returns is not None
    for block in list(code.blocks):
        if isinstance(block.ending, Call):
            code.block = block
            _write_call(code, block.ending, block.ending.callee not in written)
    weight = sum(len(block.lines) for block in code.blocks)
    ending = _one_exit(code, function.returns.slots)
    variables = [f"{name} = alloca {LLVM_TYPES[slot]}" for name, slot in code.variables.items()]
    lines = [f"{function.signature(['%context', '%memory', *code.parameters])} nounwind ATTRIBUTES {{", *variables]
    lines += ["%status = alloca i32", f"br label {code.blocks[0].label}"]
    for block in code.blocks:
        lines += [f"{block.label[1:]}:", *block.lines, str(block.ending)]
    function.text, function.weight = "\n".join([*lines, *ending, "}"]), weight
    function.globals, function.body = code.globals, None


def _one_exit(code: Builder, slots: str) -> list[str]:
    """The status then merges apart from the results, so that inlining sends each fault straight to the end."""
    kind, types = result_type(slots), ["i32", *(LLVM_TYPES[slot] for slot in slots)]
    names = ["%status", *(code.variable(slot) for slot in slots)]
    for block in code.blocks:
        if isinstance(block.ending, str) and block.ending.startswith("ret "):
            code.block = block
            for place, name in enumerate(names):
                part = code.emit("r", f"extractvalue {block.ending.removeprefix('ret ')}, {place}")
                code.do(f"store {types[place]} {part}, ptr {name}")
            block.ending = "br label %exit"
    lines, result = ["fault:", f"store i32 {FAULT}, ptr %status", "br label %exit", "exit:"], "poison"
    for place, name in enumerate(names):
        lines.append(f"{name}.given = load {types[place]}, ptr {name}")
        lines.append(f"%exit{place} = insertvalue {kind} {result}, {types[place]} {name}.given, {place}")
        result = f"%exit{place}"
    return [*lines, f"ret {kind} {result}"]


def _write_call(code: Builder, call: Call, recursive: bool) -> None:
    callee = call.callee
    assert callee is not None and callee.returns is not None
    restored = []
    if call.resuming is not None:
        code.store("i", code.offset("%context", RESUMING), call.resuming, "context")
    if call.frees and callee.allocates and call.on_suspending is None:
        restored.append(("p", "%context", code.load("p", "%context", "context")))
    if recursive:
        callee.recursive = True
        depth_cell, floor = code.offset("%context", DEPTH), code.offset("%context", STACK_FLOOR)
        depth = code.load("i", depth_cell, "context")
        code.require(code.compare("slt", depth, MOST_CALLS))
        code.require(code.compare("ugt", _stack_pointer(code), code.load("a", floor, "context"), "p"))
        code.store("i", depth_cell, code.add(depth, 1), "context")
        restored.append(("i", depth_cell, depth))
    target = callee.signature(["%context", call.memory, *call.arguments])
    code.do(f"{call.result} = {'notail ' * recursive}call {target}")
    for slot, cell, operand in restored:
        code.store(slot, cell, operand, "context")
    status = code.emit("r", f"extractvalue {result_type(callee.returns.slots)} {call.result}, 0")
    if call.on_suspending is not None:
        targets = f"i32 {DONE}, label {call.following.label} i32 {SUSPENDED}, label {call.on_suspending.label}"
        code.block.ending = f"switch i32 {status}, label %fault [{targets}]"
        return
    done = code.emit(
        "b", f"icmp eq i32 {status}, {DONE}" if call.resuming is None else f"icmp ne i32 {status}, {FAULT}"
    )
    code.block.ending = f"br i1 {done}, label {call.following.label}, label %fault, {LIKELY}"


def _stack_pointer(code: Builder) -> str:
    return code.external("llvm.stacksave.p0", "a", "")


def _gateway(entry: Function) -> Function:
    """`int32 gateway(int64 *results, int64 *cells, ...)`, which makes the context. It returns the entry's status."""
    assert entry.returns is not None
    code, slots = Builder(), entry.returns.slots
    parameters = [code.name(slot) for slot in entry.takes]
    code.do(f"%context = alloca [{CONTEXT_CELLS} x i64]")
    floor = code.emit("a", f"getelementptr i8, ptr %context, i64 -{_STACK_BYTES}")
    for slot, cell, operand in (("i", DEPTH, "0"), ("i", RESUMING, "0"), ("p", STACK_FLOOR, floor)):
        code.store(slot, code.offset("%context", cell), operand, "context")
    if entry.allocates:
        arena = code.external("PyMem_RawMalloc", "a", "i", str(8 * ARENA_CELLS))
        room = code.select(code.compare("eq", arena, "null", "p"), "0", str(ARENA_CELLS))
        code.store("p", "%context", arena, "context")
        code.store(
            "p", code.offset("%context", END), code.emit("a", f"getelementptr i64, ptr {arena}, i64 {room}"), "context"
        )
    call = entry.signature(["%context", "%memory", *parameters])
    result = f"{result_type(slots)} {code.emit('r', f'call {call}')}"
    for place, slot in enumerate(slots):
        part = code.emit(slot, f"extractvalue {result}, {place + 1}")
        code.store(
            "i" if slot == "b" else slot, code.offset("%results", place), code.widen(part) if slot == "b" else part
        )
    if entry.allocates:
        code.external("PyMem_RawFree", "void", "p", arena)
    code.do(f"ret i32 {code.emit('r', f'extractvalue {result}, 0')}")
    gateway = Function(f"enter_{entry.symbol}", entry.takes, returns=entry.returns, globals=code.globals, calls=[entry])
    taken = typed("pp" + entry.takes, ["%results", "%memory", *parameters])
    heading = f"i32 @{gateway.symbol}({taken}) nounwind ATTRIBUTES {{"
    gateway.text = "\n".join([heading, *code.block.lines, "}"])
    return gateway
