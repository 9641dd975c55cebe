"""Has Numba compile one translated function to LLVM's language. With `primitives`, all that touches Numba."""

from __future__ import annotations

import re
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

from rulewright.compiler.code import Function
from rulewright.compiler.primitives import SLOTS, numba_type, primitive


class _Collector(JITCodeLibrary):  # type: ignore[misc]
    """Keeps the module as it is. Optimising waits until it is linked with what it calls."""

    def add_ir_module(self, module: Any) -> None:
        self.module = module


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Translated code is so plain that it needs few of Numba's passes, which saves most of the time."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("rulewright")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            typed_passes.NopythonTypeInference,
            typed_passes.AnnotateTypes,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


def lower(function: Function) -> str:
    """A module that defines `function` and calls `callee.0`, `callee.1` and so on. It returns 0, or 1 for a fault."""
    assert function.returns is not None
    space = {name: primitive(*description) for name, description in function.helpers.items()}
    exec(compile(function.text, f"<{function.symbol}>", "exec"), space)
    python = space["function"]
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.nrt, flags.error_model = False, "python"
    takes = function.takes
    declared = {name: SLOTS[name[0]] for name in python.__code__.co_varnames[1 + len(takes) :]}
    with global_compiler_lock:
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _Collector(target.codegen(), function.symbol)
        arguments, returns = [SLOTS[slot] for slot in "m" + takes], numba_type(function.returns.slots)
        result = compiler.compile_extra(typing, target, python, arguments, returns, flags, declared, library, _Pipeline)
    text = str(library.module).replace(f'@"{result.fndesc.llvm_func_name}"', '@"function"')
    text = re.sub(r"^@\S*NumbaEnv.*\n", "", text, flags=re.MULTILINE)
    # Numba returns -2 where a function returns None. Here all success is 0, which is cheaper to test.
    return text.replace("ret i32 -2", "ret i32 0")
