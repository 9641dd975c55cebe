"""Finds the syntax tree of a function, and what its free names mean."""

from __future__ import annotations

import ast
import builtins
import linecache
from dataclasses import dataclass
from enum import EnumType
from functools import cache, cached_property, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from rulewright.compiler.types import UnsupportedError
from rulewright.engine import game
from rulewright.engine.errors import CompileError

_ENGINE = Path(game.__file__).parent


def _mangle(cls: ast.ClassDef) -> None:
    """Python reads `self.__name` in a class as `self._Class__name`."""
    for method in cls.body:
        for node in ast.walk(method) if isinstance(method, ast.FunctionDef) else ():
            if isinstance(node, ast.Attribute) and node.attr.startswith("__") and not node.attr.endswith("__"):
                node.attr = f"_{cls.name.lstrip('_')}{node.attr}"


@lru_cache(maxsize=256)
def _definitions(text: str) -> dict[tuple[int, str], ast.FunctionDef]:
    found = {}
    statements: list[Any] = [ast.parse(text)]
    while statements:
        node = statements.pop()
        if isinstance(node, ast.ClassDef) and ".__" in text:
            _mangle(node)
        if isinstance(node, ast.FunctionDef):
            found[min([node.lineno, *(each.lineno for each in node.decorator_list)]), node.name] = node
        statements += [each for part in ("body", "orelse", "finalbody", "handlers") for each in getattr(node, part, ())]
    return found


@lru_cache(maxsize=256)
def _code_in(text: str) -> frozenset[CodeType]:
    try:
        found = [compile(text, "", "exec", dont_inherit=True)]
    except SyntaxError:
        return frozenset()
    for code in found:
        found += [each for each in code.co_consts if isinstance(each, CodeType)]
    return frozenset(found)


@cache
def stored_names(node: ast.AST) -> frozenset[str]:
    return frozenset(
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
    )


@dataclass(frozen=True)
class Source:
    function: FunctionType

    @cached_property
    def node(self) -> ast.FunctionDef:
        code = self.function.__code__
        node = _definitions(self._text()).get((code.co_firstlineno, code.co_name))
        if node is None:
            reason = "a lambda does not compile" if code.co_name == "<lambda>" else "its source is in no file"
            raise UnsupportedError(f"{self.function.__qualname__} cannot be compiled: {reason}")
        return node

    def _text(self) -> str:
        """The file as it was when the function was made. Python's own import keeps no copy, so that is checked."""
        space = self.function.__globals__
        checked = type(space.get("__loader__")) is SourceFileLoader and not self.in_package
        for _ in ("as remembered", "read afresh"):
            text = "".join(linecache.getlines(self.file, space))
            if not (checked and text) or self.function.__code__ in _code_in(text):
                return text
            linecache.cache.pop(self.file, None)
        raise CompileError(f"{self.file} has changed since it was imported. Reload it, or restart Python.")

    @cached_property
    def body(self) -> list[ast.stmt]:
        inert = ast.Pass, ast.Constant
        return [s for s in self.node.body if not isinstance(s.value if isinstance(s, ast.Expr) else s, inert)]

    @cached_property
    def is_tiny(self) -> bool:
        """Worth no function of its own."""
        only = self.body[0] if self.body else None
        if not isinstance(only, ast.Return) and self.node.returns and ast.unparse(self.node.returns) != "None":
            return False  # It may lack a `return`, which is looked for in whole functions.
        if only is None:
            return True
        return len(self.body) == 1 and isinstance(only, ast.Return | ast.Expr) and sum(1 for _ in ast.walk(only)) <= 28

    @cached_property
    def assigns_in_expressions(self) -> bool:
        return any(isinstance(node, ast.NamedExpr) for node in ast.walk(self.node))

    @cached_property
    def tests_every_member(self) -> bool:
        """Whether it has a case for each member of some Enum, and so is not meant to reach its end."""
        tests = [each for each in ast.walk(self.node) if isinstance(each, ast.Compare | ast.MatchValue)]
        named = {ast.unparse(each) for test in tests for each in ast.walk(test) if isinstance(each, ast.Attribute)}
        holders = {name: self.function.__globals__.get(name) for name in {each.partition(".")[0] for each in named}}
        return any(
            isinstance(cls, EnumType) and all(f"{name}.{member}" in named for member in cls.__members__)
            for name, cls in holders.items()
        )

    @cached_property
    def file(self) -> str:
        return self.function.__code__.co_filename

    @cached_property
    def in_engine(self) -> bool:
        return Path(self.file).parent == _ENGINE

    @cached_property
    def in_package(self) -> bool:
        return Path(self.file).is_relative_to(_ENGINE.parent)

    def is_local(self, name: str) -> bool:
        code = self.function.__code__
        return name in code.co_varnames or name in code.co_cellvars

    def free_value(self, name: str) -> Any:
        function = self.function
        if name in function.__code__.co_freevars and function.__closure__:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        for space in (function.__globals__, vars(builtins)):
            if name in space:
                return space[name]
        raise UnsupportedError(
            f"the name {name} is not defined{suggestion(name, [*function.__globals__, *function.__code__.co_varnames])}"
        )


def source_of(function: FunctionType) -> Source:
    return _source_of(function, function.__code__)


@cache
def _source_of(function: FunctionType, code: CodeType) -> Source:
    """By its code too, which a notebook's autoreload replaces."""
    return Source(function)


def suggestion(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name, known, n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
