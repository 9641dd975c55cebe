"""Tells from a Python bot's source that it keeps to its own objects, so that reloading it is as good as a new process.

A new process costs about as much as a simple bot's 200 games. This runs before any of the bot's code does.
"""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, MutableMapping, MutableSequence, MutableSet
from importlib import import_module
from pathlib import Path
from types import ModuleType

_LIBRARIES = {
    *("__future__", "bisect", "collections", "copy", "dataclasses", "enum", "functools", "heapq", "itertools"),
    *("math", "random", "statistics", "typing"),
}
_WAYS_OUT = re.compile(
    r"(get|set|del)attr|vars|globals|locals|eval|exec|compile|open|input|breakpoint|help|exit|quit|notes|mro|register"
    r"|wraps|update_wrapper|get_type_hints|(gi|cr|ag|tb|f)_[a-z]+|__(?!init__|name__).*__"
)
_LONGEST_SOURCE, _MOST_FILES = 1 << 18, 200


def keeps_to_itself(bot: Path, folder: Path | None, game: Iterable[ModuleType]) -> bool:
    """It imports only the game and a few libraries, assigns to no attribute but those of `self`, uses nobody's private
    names, and names nothing of theirs that can be changed."""
    files = [file for file in folder.rglob("*") if file.is_file()] if folder else [bot]
    if len(files) > _MOST_FILES or any(f.suffix in (".so", ".pyc") and f.parent.name != "__pycache__" for f in files):
        return False
    sources = [file for file in files if file.suffix.lower() == ".py"]
    try:
        if sum(file.stat().st_size for file in sources) > _LONGEST_SOURCE:
            return False
        nodes = [node for file in sources for node in ast.walk(ast.parse(file.read_bytes()))]
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    own = {part for file in sources for part in file.relative_to(folder).with_suffix("").parts} if folder else set()
    lent = {Path(module.__file__ or "").stem: module for module in game} | {each.__name__: each for each in game}
    imported = {name for node in nodes for name in _imports(node)}
    outside = {name for name in imported if name.partition(".")[0] not in own or _is_installed(name)}
    if not outside <= _LIBRARIES | lent.keys():
        return False
    shared = _changeable_names([*lent.values(), *map(import_module, outside & _LIBRARIES)])
    return not any(_reaches_out(node, shared) for node in nodes)


def _imports(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [] if node.level else [node.module or ""]
    return [each.name for each in node.names] if isinstance(node, ast.Import) else []


def _is_installed(name: str) -> bool:
    top = name.partition(".")[0]
    return top in sys.stdlib_module_names or top in sys.modules or any(any(Path(p).glob(f"{top}*")) for p in sys.path)


def _changeable_names(modules: list[ModuleType]) -> set[str]:
    """The public names of containers and modules, in these modules and in their classes."""
    members = [pair for module in modules for pair in vars(module).items()]
    bases = {base for _, value in members if isinstance(value, type) for base in value.__mro__}
    members += [pair for base in bases for pair in vars(base).items()]
    kinds = ModuleType, MutableMapping, MutableSequence, MutableSet
    return {name for name, value in members if isinstance(value, kinds)}


def _reaches_out(node: ast.AST, shared: set[str]) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return name != "notes" and bool(_WAYS_OUT.fullmatch(name))
        case ast.Attribute(attr=name, ctx=use):
            private = name.startswith("_") and name not in ("__init__", "__name__")
            return private or not isinstance(use, ast.Load) or name in shared or bool(_WAYS_OUT.fullmatch(name))
        case ast.Name(id="self", ctx=use):
            return not isinstance(use, ast.Load)
        case ast.Name(id=name):
            return name != "notes" and bool(_WAYS_OUT.fullmatch(name))
        case ast.ImportFrom(names=names):
            return any(e.name in shared or e.name[0] in "_*" or _WAYS_OUT.fullmatch(e.name) for e in names)
        case ast.MatchClass(kwd_attrs=attributes):
            return bool(attributes)
    return False
