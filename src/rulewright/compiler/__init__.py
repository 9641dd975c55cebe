"""Compiles a game's own classes to machine code.

The translator infers every type and writes plain Python over a game's cells. Numba compiles each function of that,
and the linker joins and caches the results. A warm start therefore does not import Numba at all.
"""

from rulewright.compiler.plain import bot_layout
from rulewright.compiler.routine import FaultError, Routine
from rulewright.compiler.types import Buffer

__all__ = ["Buffer", "FaultError", "Routine", "bot_layout"]
