"""Tells whether a game's rules have been edited since a player was trained on them.

It goes by the source files that hold the rules, less their comments, docstrings, layout and bots. The translated code
would not do, since it changes with every release of the compiler.
"""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import FunctionType, ModuleType

from rulewright.engine.bots import Bot
from rulewright.engine.catalogue import Catalogue
from rulewright.players.learning.bases import key_of


@lru_cache(maxsize=64)
def digest_of(catalogue: Catalogue, ours: bool) -> int:
    """Of the files of a game that ships with rulewright, or else of all others."""
    things = (each for each in catalogue._seen.values() if isinstance(each, type | FunctionType | ModuleType))
    names = {each.__name__ if isinstance(each, ModuleType) else each.__module__ for each in things}
    package = catalogue.game.__module__.split(".")[:2]
    shipped = {name for name in names if name.startswith("rulewright.")}
    others = {name for name in names - shipped if name.partition(".")[0] not in sys.stdlib_module_names}
    return _digest({name for name in shipped if name.split(".")[:2] == package} if ours else others - {"rulewright"})


def _digest(names: set[str]) -> int:
    return key_of("\n".join(sorted(" ".join(_statements(sys.modules.get(name))) for name in names)))


def _statements(module: ModuleType | None) -> Iterator[str]:
    try:
        tree = ast.parse(inspect.getsource(module)) if module else ast.Module([], [])
    except (OSError, TypeError, SyntaxError):
        return
    for statement in tree.body:
        defined = getattr(module, getattr(statement, "name", ""), None)
        if not (isinstance(defined, type) and issubclass(defined, Bot)):
            yield from _words(statement)


def _words(node: object) -> Iterator[str]:
    """Unlike `ast.dump`, the same in every version of Python."""
    if isinstance(node, ast.Import | ast.ImportFrom | ast.JoinedStr):
        return
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.AST):
        yield f"({type(node).__name__}"
        for _, part in ast.iter_fields(node):
            yield from _words(part)
        yield ")"
    elif isinstance(node, list):
        for part in node:
            yield from _words(part)
    elif node is not None:
        yield repr(node)
