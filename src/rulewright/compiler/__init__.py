"""Compiles a game's own classes to machine code.

The translator infers every type and writes LLVM's language over a game's cells. The linker has LLVM optimise that,
and caches the result.
"""

from rulewright.compiler.bot_layout import bot_layout
from rulewright.compiler.routine import FaultError, Routine
from rulewright.compiler.types import Buffer

__all__ = ["Buffer", "FaultError", "Routine", "bot_layout"]
