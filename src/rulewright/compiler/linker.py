"""Groups a program's functions into units, has LLVM make machine code of those that are not cached, and loads it.

A small program is one unit, so that every call is direct. In a large one each sizeable function is a unit
with its small callees copied in, so that an edit compiles little.
"""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Mapping
from functools import cache as remembered
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from rulewright.compiler import cache
from rulewright.compiler.ir import Function, reachable
from rulewright.compiler.progress import on_compile

SMALL_PROGRAM, SMALL_FUNCTION, SMALL_DISPATCH, TRIVIAL = 20_000, 250, 1_200, 12

_LLVM_OPTIONS = (
    # A whole game is one long loop, and by default LLVM gives up before it has seen which stores nobody reads.
    "dse-memoryssa-scanlimit=1000",
    "dse-memoryssa-walklimit=1000",
    "dse-memoryssa-path-check-limit=500",
    "memssa-check-limit=1000",
    "licm-mssa-optimization-cap=2000",
    "licm-mssa-max-acc-promotion=2000",
    "x86-cmov-converter=false",  # No processor predicts a branch on the dice.
)

_lock = threading.Lock()
_loaded: dict[str, tuple[Any, int]] = {}


@remembered
def toolchain() -> str:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for option in _LLVM_OPTIONS:
        llvm.set_option("rulewright", f"-{option}")  # It ignores one that it does not know.
    for name in ("PyMem_RawMalloc", "PyMem_RawFree"):
        llvm.add_symbol(name, ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value)
    machine = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return cache.digest(Path(__file__).read_bytes(), llvmlite.__version__, machine)


def target_machine() -> Any:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


def _roots(entry: Function) -> list[Function]:
    functions = reachable(entry)

    def split(largest: float, widest: float) -> tuple[list[Function], int]:
        roots, sizes = {entry: None} | {each: None for each in functions if each.recursive}, dict[Function, int]()
        for function in functions:
            inside = [callee for callee in function.callees if callee not in roots]
            if function.dispatches and sum(sizes[callee] for callee in inside) > widest:
                roots |= {callee: None for callee in inside if sizes[callee] > TRIVIAL}
            sizes[function] = function.weight + sum(sizes[callee] for callee in function.calls if callee not in roots)
            if sizes[function] > largest and function not in entry.calls:
                roots[function] = None
        return list(roots), sum(sizes[root] for root in roots)

    roots, size = split(float("inf"), float("inf"))
    return roots if size <= SMALL_PROGRAM else split(SMALL_FUNCTION, SMALL_DISPATCH)[0]


def _unit(root: Function, roots: set[Function]) -> str:
    members = [root]
    for member in members:
        members += [callee for callee in member.callees if callee not in roots and callee not in members]
    outside = {callee: None for member in members for callee in member.callees if callee not in members}
    lines = [f"declare {callee.signature()} nounwind" for callee in outside]
    lines += {name: line for member in members for name, line in member.globals.items()}.values()
    lines.append(f"define {root.text.replace('ATTRIBUTES', '', 1)}")
    lines += [f"define internal {member.text.replace('ATTRIBUTES', 'alwaysinline', 1)}" for member in members[1:]]
    return "\n".join(lines)


def units_of(entry: Function) -> dict[str, str]:
    """The text of each unit, by a digest of all that its machine code depends on."""
    roots = _roots(entry)
    every = set(roots)
    return {cache.digest(toolchain(), text): text for text in (_unit(root, every) for root in roots)}


def _machine_code(text: str) -> bytes:
    machine, unit = target_machine(), llvm.parse_assembly(text)
    unit.triple, unit.data_layout = machine.triple, str(machine.target_data)
    unit.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(unit, passes)
    return bytes(machine.emit_object(unit))


def _compile(missing: dict[str, str], place: Path) -> dict[str, bytes]:
    report, objects = on_compile.get() or (lambda done, total: None), {}
    for done, (key, text) in enumerate(missing.items()):
        report(done, len(missing))
        objects[key] = _machine_code(text)
        cache.write(place, key, objects[key])
    cache.trim(place)
    report(len(missing), len(missing))
    return objects


def link(symbol: str, units: Mapping[str, str | None]) -> int | None:
    """The address of machine code that stays loaded for good. None if a unit has no text, and is not in the cache."""
    with _lock:
        whole = cache.digest(list(units))
        if whole not in _loaded:
            place = cache.folder()
            objects = {key: code for key in units if (code := cache.read(place, key)) is not None}
            if missing := {key: text for key, text in units.items() if key not in objects and text is not None}:
                objects |= _compile(missing, place)
            if len(objects) < len(units):
                return None
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
            for code in objects.values():
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[whole] = engine, engine.get_function_address(symbol)
        return _loaded[whole][1]
