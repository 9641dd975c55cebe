"""Turns the syntax tree of one function into LLVM's language, for given types of arguments.

It works by allow-list: a construct is translated only for types whose meaning in CPython is known exactly, and all
else is refused. Where Python would raise, or a number would pass 64 bits, the code faults.

| part | job |
|---|---|
| statements, expressions, patterns, loops | walk the tree |
| calls, functions, attributes | find what a name refers to, and translate that in place or on its own |
| operators, comparisons, numbers | Python's protocols for operators, and its arithmetic |
| flow, conversions | local names, where paths meet, and values that change their type there |
| memory, heap, constants | the game's cells, local collections, and tables |
| aliases | refuses code that could tell a field from a real list |
| rerolls | lets the solver see a loop that rolls again |
| builtins, machine, questions, vectors | the functions that are known by name |
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.compiler.ir import Builder, Function
from rulewright.compiler.translator import builtins, machine, questions, vectors  # noqa: F401  # They register themselves.
from rulewright.compiler.translator.aliases import Aliases
from rulewright.compiler.translator.attributes import Attributes
from rulewright.compiler.translator.calls import Calls
from rulewright.compiler.translator.comparisons import Comparisons
from rulewright.compiler.translator.constants import Constants
from rulewright.compiler.translator.conversions import Conversions
from rulewright.compiler.translator.expressions import Expressions
from rulewright.compiler.translator.flow import Flow
from rulewright.compiler.translator.functions import Functions
from rulewright.compiler.translator.heap import Heap
from rulewright.compiler.translator.loops import Loops
from rulewright.compiler.translator.memory import Memory
from rulewright.compiler.translator.numbers import Numbers
from rulewright.compiler.translator.operators import Operators
from rulewright.compiler.translator.part import Part
from rulewright.compiler.translator.patterns import Patterns
from rulewright.compiler.translator.statements import Statements

if TYPE_CHECKING:
    from rulewright.compiler.program import Program

_PARTS = (
    Aliases, Attributes, Calls, Comparisons, Constants, Conversions, Expressions,
    Flow, Functions, Heap, Loops, Memory, Numbers, Operators, Patterns, Statements,
)  # fmt: skip


def translator(program: Program, function: Function) -> Part:
    parts: dict[str, Part] = {cls.__name__.lower(): cls() for cls in _PARTS}
    shared = {"program": program, "catalogue": program.catalogue, "function": function, "code": Builder(), "frames": []}
    for part in parts.values():
        vars(part).update(parts | shared)
    return parts["flow"]
