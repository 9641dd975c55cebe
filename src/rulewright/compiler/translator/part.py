"""The base of the translator's parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulewright.compiler.ir import Builder, Function
    from rulewright.compiler.program import Program
    from rulewright.compiler.sources import Frame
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
    from rulewright.compiler.translator.patterns import Patterns
    from rulewright.compiler.translator.statements import Statements
    from rulewright.engine.catalogue import Catalogue


class Part:
    """One job of translating a function. Each part reaches the others, and what they share, by these names."""

    program: Program
    catalogue: Catalogue
    function: Function
    code: Builder
    frames: list[Frame]

    aliases: Aliases
    attributes: Attributes
    calls: Calls
    comparisons: Comparisons
    constants: Constants
    conversions: Conversions
    expressions: Expressions
    flow: Flow
    functions: Functions
    heap: Heap
    loops: Loops
    memory: Memory
    numbers: Numbers
    operators: Operators
    patterns: Patterns
    statements: Statements

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def author_frame(self) -> Frame:
        """The innermost frame that does not stand for one of Python's built-ins."""
        return next((frame for frame in reversed(self.program.trail) if not frame.source.in_prelude), self.frame)
