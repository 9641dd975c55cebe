"""Turns each function that may reach a question into a state machine, and leaves all others as they are.

On suspending, each function pushes its live values and the number of the call that it is in, innermost first. On
resuming, each pops them and makes that call again, outermost first. Dead values are not kept, so two routes to the
same question with the same live values are one position.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from rulewright.compiler.ir import LLVM_TYPES, RESUMING, SUSPENDED, ZEROS, Block, Builder, Call, Function, result_type

NAME = re.compile(r"%(?:[ifbp]|v[ifbp]|[ar])\d+")
_DEFINED = re.compile(r"(%\w+) = ")
_STORED = re.compile(r"store \w+ \S+, ptr (%v\w+)")
_MOST_CALLS = 4096


@dataclass(frozen=True)
class Frames:
    """Where a game keeps them, and the functions that put a collection beside them and bring it back."""

    at: int
    capacity: int
    secret_flag: int
    keep: Function
    restore: Function


def suspends(block: Block) -> bool:
    call = block.ending
    if not isinstance(call, Call) or call.resuming is not None:
        return False
    return call.callee is None or (call.callee.suspends and call.memory == "%memory")


def mark_suspending(functions: list[Function]) -> None:
    changed = True
    while changed:
        changed = False
        for function in functions:
            assert function.body is not None
            if not function.suspends and any(map(suspends, function.body.blocks)):
                function.suspends = changed = True


def uses_of(block: Block) -> list[str]:
    """The names that a block's ending reads."""
    ending = block.ending
    return NAME.findall(
        ending if isinstance(ending, str) else " ".join([ending.memory, *ending.arguments, ending.resuming or ""])
    )


def live_after(code: Builder) -> dict[Block, list[str]]:
    """For each block that ends in a suspending call, the registers and variables that are read later, in order."""
    by_label = {block.label: block for block in code.blocks}
    read, written, live = {}, {}, {block: set[str]() for block in code.blocks}
    for block in code.blocks:
        names, defined = set(uses_of(block)), {block.ending.result} if isinstance(block.ending, Call) else set()
        for line in reversed(block.lines):
            found = _DEFINED.match(line) or _STORED.match(line)
            target = found[1] if found else ""
            defined.add(target)
            names.discard(target)
            names.update(name for name in NAME.findall(line) if name != target)
        read[block], written[block] = names, defined
    changed = True
    while changed:
        changed = False
        for block in reversed(code.blocks):
            later = set[str]().union(*(live[by_label[label]] for label in block.successors))
            if (now := read[block] | (later - written[block])) != live[block]:
                live[block], changed = now, True
    return {
        block: sorted(live[call.following] - {call.result}, key=lambda name: int(name.lstrip("%vifbpar")))
        for block in code.blocks
        if suspends(block) and isinstance(call := block.ending, Call)
    }


def _slot(name: str) -> str:
    return name.removeprefix("%").removeprefix("v")[0]


def make_resumable(function: Function, frames: Frames, secret: set[Block]) -> None:
    code = function.body
    assert code is not None
    for block in code.blocks:  # Whatever is in the arena may be needed until the next question.
        block.lines = [line for line in block.lines if "%mark" not in line]
    sites, entry = live_after(code), code.blocks[0]
    registers = {name for block, live in sites.items() for name in (*live, *uses_of(block)) if name[1] != "v"}
    assert all(_slot(name) in ZEROS for name in registers), registers
    homes = {name: code.variable(_slot(name)) for name in sorted(registers)}
    calls = {block: _split_off_call(code, block) for block in sites}
    for block in code.blocks:
        _keep_in_variables(code, block, homes)

    code.block = start = code.new_block()
    code.blocks.insert(0, code.blocks.pop())
    for name, home in homes.items():
        code.store(_slot(name), home, name if name in code.parameters else ZEROS[_slot(name)])
    for name, slot in code.variables.items():
        if not name.startswith("%v"):  # The count of a loop's turns, and its like, begin again.
            code.store(slot, name, ZEROS[slot])
    code.block, fresh = code.branch(code.compare("ne", code.load("i", code.offset("%context", RESUMING), "context"), 0))
    fresh.ending = f"br label {entry.label}"
    length = _length(code, frames)
    code.require(code.compare("sgt", length, 0))
    # The number of values is part of a call's number, so frames from other code are a fault and not a wrong game.
    numbers = [place + _MOST_CALLS * len(live) for place, live in enumerate(sites.values(), 1)]
    resumptions = code.switch(code.load("i", _cell(code, frames, length, 0)), numbers)[0]
    for (block, live), number, resumption in zip(sites.items(), numbers, resumptions, strict=True):
        variables, call = [homes.get(name, name) for name in live], calls[block].ending
        assert isinstance(call, Call)
        code.block = resumption
        _pop(code, frames, length, variables)
        if call.callee is None:
            code.store("i", code.offset("%context", RESUMING), "0", "context")
        code.jump(call.following if call.callee is None else calls[block])
        code.block = call.on_suspending = code.new_block()
        _push(code, frames, variables, number, block in secret)
        assert function.returns is not None
        nothing = "".join(f", {LLVM_TYPES[slot]} poison" for slot in function.returns.slots)
        code.block.ending = f"ret {result_type(function.returns.slots)} {{i32 {SUSPENDED}{nothing}}}"
        if call.callee is None:
            calls[block].ending = f"br label {call.on_suspending.label}"
    assert start is code.blocks[0]
    function.calls = [
        each.ending.callee for each in code.blocks if isinstance(each.ending, Call) and each.ending.callee
    ]


def _split_off_call(code: Builder, block: Block) -> Block:
    alone = code.new_block()
    alone.ending, block.ending = block.ending, f"br label {alone.label}"
    return alone


def _keep_in_variables(code: Builder, block: Block, homes: dict[str, str]) -> None:
    """A register that a resumed function reads was set in no block that it has run, so each use loads it."""
    lines, block.lines, code.block = block.lines, [], block

    def loaded(match: re.Match[str]) -> str:
        return code.load(_slot(match[0]), homes[match[0]]) if match[0] in homes else match[0]

    for line in lines:
        found = _DEFINED.match(line)
        start = found.end() if found else 0
        code.do(line[:start] + NAME.sub(loaded, line[start:]))
        if found and found[1] in homes:
            code.store(_slot(found[1]), homes[found[1]], found[1])
    if isinstance(block.ending, str):
        block.ending = NAME.sub(loaded, block.ending)
    else:
        block.ending.arguments = tuple(NAME.sub(loaded, each) for each in block.ending.arguments)


def _length(code: Builder, frames: Frames) -> str:
    return code.load("i", code.offset("%memory", frames.at))


def _cell(code: Builder, frames: Frames, length: str, further: int) -> str:
    return code.offset("%memory", code.add(length, frames.at + further))


def _call_helper(code: Builder, helper: Function, operand: str) -> str:
    call = Call(helper, "%memory", (operand,), code.name("r"), code.new_block())
    code.block.ending, code.block = call, call.following
    assert helper.returns is not None
    return code.emit(helper.returns.slots, f"extractvalue {result_type(helper.returns.slots)} {call.result}, 1")


def _push(code: Builder, frames: Frames, variables: list[str], number: int, secret: bool) -> None:
    length = _length(code, frames)
    code.require(code.compare("slt", length, frames.capacity - len(variables)))
    for place, variable in enumerate(variables, 1):
        slot = code.variables[variable]
        value = code.load(slot, variable)
        if slot == "p":
            value = _call_helper(code, frames.keep, code.emit("i", f"ptrtoint ptr {value} to i64"))
        code.store(
            "f" if slot == "f" else "i", _cell(code, frames, length, place), code.widen(value) if slot == "b" else value
        )
    code.store("i", _cell(code, frames, length, len(variables) + 1), str(number))
    code.store("i", code.offset("%memory", frames.at), code.add(length, len(variables) + 1))
    if secret:
        code.store("i", code.offset("%memory", frames.secret_flag), "1")


def _pop(code: Builder, frames: Frames, length: str, variables: list[str]) -> None:
    shorter = code.add(length, -len(variables) - 1)
    code.require(code.compare("sge", shorter, 0))
    code.store("i", code.offset("%memory", frames.at), shorter)
    for place, variable in enumerate(variables, 1):
        slot = code.variables[variable]
        value = code.load("f" if slot == "f" else "i", _cell(code, frames, shorter, place))
        if slot == "p":
            value = _call_helper(code, frames.restore, value)
        code.store(slot, variable, code.compare("ne", value, 0) if slot == "b" else value)
