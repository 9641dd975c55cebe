"""Groups translated functions into units, makes machine code of those that are not cached, and loads it.

A small program is one unit, so that every call is direct. In a large one each sizeable function is a unit
with its small callees copied in, so that an edit compiles little.
"""

from __future__ import annotations

import re
import sys
import threading
from functools import cache as remembered
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from rulewright.compiler import cache
from rulewright.compiler.code import Function
from rulewright.compiler.program import reachable
from rulewright.compiler.progress import on_compile

SMALL_PROGRAM, SMALL_FUNCTION, SMALL_DISPATCH, TRIVIAL = 9_000, 120, 600, 6

_lock = threading.Lock()
_loaded: dict[str, tuple[Any, int]] = {}


@remembered
def _toolchain() -> str:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    numba = find_spec("numba")  # Importing it would cost more than all the rest of a warm start.
    assert numba is not None and numba.origin is not None
    files = [Path(numba.origin).with_name("_version.py")]
    files += [Path(__file__).with_name(name) for name in ("backend.py", "primitives.py", "linker.py")]
    machine = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return cache.digest([file.read_bytes() for file in files], llvmlite.__version__, machine, sys.version_info[:2])


def _machine() -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


def _roots(entry: Function) -> list[Function]:
    functions = list(reachable(entry))

    def split(largest: float, widest: float) -> tuple[list[Function], int]:
        roots, sizes = {entry: None} | {each: None for each in functions if each.recursive}, dict[Function, int]()
        for function in functions:
            inside = [callee for callee in function.callees if callee not in roots]
            if function.dispatches and sum(sizes[callee] for callee in inside) > widest:
                roots |= {callee: None for callee in inside if sizes[callee] > TRIVIAL}
            sizes[function] = function.weight + sum(
                sizes[callee] * function.text.count(f"{name}(")
                for name, (what, *details) in function.helpers.items()
                if what == "call" and (callee := function.callees[details[0]]) not in roots
            )
            if sizes[function] > largest:
                roots[function] = None
        return list(roots), sum(sizes[root] for root in roots)

    roots, size = split(float("inf"), float("inf"))
    return roots if size <= SMALL_PROGRAM else split(SMALL_FUNCTION, SMALL_DISPATCH)[0]


def _members(root: Function, roots: set[Function]) -> list[Function]:
    members = [root]
    for member in members:
        members += [callee for callee in member.callees if callee not in roots and callee not in members]
    return members


def _function_key(function: Function) -> str:
    return cache.digest(
        _toolchain(), function.text, function.helpers, function.takes, getattr(function.returns, "slots", "")
    )


def _module(function: Function, text: str) -> Any:
    text = re.sub(r'@"callee\.(\d+)"', lambda match: f'@"{function.callees[int(match[1])].symbol}"', text)
    text = re.sub(rf'^declare .*@"{function.symbol}"\(.*\n', "", text, flags=re.MULTILINE)
    return llvm.parse_assembly(text.replace('@"function"', f'@"{function.symbol}"'))


def _machine_code(members: list[Function], texts: dict[Function, str]) -> bytes:
    unit, *others = [_module(member, texts[member]) for member in members]
    for other in others:
        unit.link_in(other)
    for function in unit.functions:
        if not function.is_declaration and function.name != members[0].symbol:
            function.linkage = "internal"
            function.add_function_attribute("alwaysinline")
    machine = _machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(unit, passes)
    return bytes(machine.emit_object(unit))


def _compile(missing: dict[str, list[Function]], keys: dict[Function, str], place: Path) -> dict[str, bytes]:
    functions = list(dict.fromkeys(member for members in missing.values() for member in members))
    report, steps = on_compile.get() or (lambda done, total: None), len(functions) + len(missing)
    texts, by_key, objects = {}, dict[str, bytes](), {}
    for done, function in enumerate(functions):
        report(done, steps)
        key = keys[function]
        text = by_key.get(key) or cache.read(place, key)
        if text is None:
            from rulewright.compiler.backend import lower

            text = lower(function).encode()
            cache.write(place, key, text)
        by_key[key], texts[function] = text, text.decode()
    for done, (key, members) in enumerate(missing.items(), len(functions)):
        report(done, steps)
        objects[key] = _machine_code(members, texts)
        cache.write(place, key, objects[key])
    cache.trim(place)
    report(steps, steps)
    return objects


def link(entry: Function) -> int:
    """The address of the entry's machine code, which stays loaded for good."""
    with _lock:
        keys = {function: _function_key(function) for function in reachable(entry)}
        roots, units = _roots(entry), {}
        for root in roots:
            members = _members(root, set(roots))
            units[cache.digest([(keys[m], m.symbol, [c.symbol for c in m.callees]) for m in members])] = members
        whole = cache.digest(list(units))
        if whole not in _loaded:
            place = cache.folder()
            objects = {key: code for key in units if (code := cache.read(place, key)) is not None}
            if len(objects) < len(units):
                objects |= _compile({key: units[key] for key in units if key not in objects}, keys, place)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
            for code in objects.values():
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[whole] = engine, engine.get_function_address(entry.symbol)
        return _loaded[whole][1]
