"""Finds the syntax tree of a function, and what its names mean."""

from __future__ import annotations

import ast
import builtins
import copy
import linecache
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import EnumType
from functools import cache, cached_property, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

from rulewright.compiler.errors import UnsupportedError
from rulewright.engine import game
from rulewright.engine.errors import CompileError
from rulewright.engine.sets import code_in

if TYPE_CHECKING:
    from rulewright.compiler.translator.flow import Label, Name
    from rulewright.compiler.types import Value

_ENGINE, _PRELUDE = Path(game.__file__).parent, Path(__file__).with_name("prelude")
_COMPREHENSIONS = ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp
_SCOPES = ast.FunctionDef, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS
_NAMING = ast.FunctionDef, ast.ClassDef, ast.MatchAs, ast.MatchStar, ast.ExceptHandler
_PRIVATE_NAME = re.compile(r"__\w+\b(?<!__)")
FIRST_ITERABLE = ".0"


def _mangle(node: ast.AST, cls: str = "") -> None:
    """Within a class, Python reads `__name` as `_Class__name`."""
    for part in ("attr", "id", "arg") if cls and not isinstance(node, ast.keyword) else ():
        name = getattr(node, part, None)
        if isinstance(name, str) and name.startswith("__") and not name.endswith("__"):
            setattr(node, part, f"_{cls}{name}")
    for child in ast.iter_child_nodes(node):
        _mangle(child, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else cls)


@lru_cache(maxsize=256)
def _tree(text: str) -> ast.Module:
    tree = ast.parse(text)
    if _PRIVATE_NAME.search(text):
        _mangle(tree)
    return tree


@lru_cache(maxsize=256)
def _definitions(text: str) -> dict[tuple[int, str], ast.FunctionDef]:
    found = {}
    statements: list[Any] = [_tree(text)]
    while statements:
        node = statements.pop()
        if isinstance(node, ast.FunctionDef):
            found[min([node.lineno, *(each.lineno for each in node.decorator_list)]), node.name] = node
        for part in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements += getattr(node, part, ())
    return found


def _lambda_of(code: CodeType, text: str) -> ast.FunctionDef | None:
    """Several may share a line, so it is told by the columns of its instructions."""
    spans = [(line, start, last, end) for line, last, start, end in code.co_positions() if end]
    found = [
        node
        for node in ast.walk(_tree(text))
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
        if (node.body.lineno, node.body.col_offset, node.body.end_lineno, node.body.end_col_offset) in spans
        if tuple(each.arg for each in node.args.args) == code.co_varnames[: code.co_argcount]
    ]
    return as_function(found[0]) if len(found) == 1 else None


def _definition(name: str, arguments: ast.arguments, body: ast.stmt, at: ast.AST) -> ast.FunctionDef:
    written: Any = ast.parse("def name(): pass").body[0]
    written.name, written.args, written.body = name, arguments, [body]
    return ast.fix_missing_locations(ast.copy_location(written, at))  # type: ignore[no-any-return]


@cache
def as_function(node: ast.AST) -> ast.FunctionDef:
    """A lambda as a `def`, or a comprehension as a generator function that is given its first iterable."""
    if isinstance(node, ast.FunctionDef):
        return node
    if isinstance(node, ast.Lambda):
        return _definition("lambda", node.args, ast.Return(node.body), node)
    assert isinstance(node, _COMPREHENSIONS)
    item = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
    body: ast.stmt = ast.Expr(ast.Yield(item))
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            body = ast.If(test, [body], [])
        items = ast.Name(FIRST_ITERABLE, ast.Load()) if loop is node.generators[0] else loop.iter
        body = ast.For(loop.target, items, [body], [])
    arguments = copy.copy(_NO_ARGUMENTS)
    arguments.args = [ast.arg(FIRST_ITERABLE)]
    written = _definition("comprehension", arguments, body, node)
    written.targets = [loop.target for loop in node.generators]  # type: ignore[attr-defined]
    return written


_NO_ARGUMENTS = ast.arguments([], [], None, [], [], None, [])


@cache
def _in_scope(node: ast.AST) -> list[ast.AST]:
    """The nodes that run in the same scope as `node`. Of a comprehension, that is only what `:=` assigns."""
    found = [node]
    for each in found:
        if isinstance(each, _COMPREHENSIONS):
            found += [inner.target for inner in ast.walk(each) if isinstance(inner, ast.NamedExpr)]
        elif type(each) is not ast.Name and not isinstance(each, _SCOPES):
            found += ast.iter_child_nodes(each)
    return found


def _of_types(node: ast.AST, *wanted: type) -> list[Any]:
    return [each for each in _in_scope(node) if type(each) in wanted]


@cache
def stored_names(node: ast.AST) -> frozenset[str]:
    names = {each.id for each in _of_types(node, ast.Name) if not isinstance(each.ctx, ast.Load)}
    names |= {each.asname or each.name.partition(".")[0] for each in _of_types(node, ast.alias)}
    names |= {each.name for each in _of_types(node, *_NAMING)}
    return frozenset(names - {None})


@cache
def yields(node: ast.AST) -> bool:
    return bool(_of_types(node, ast.Yield, ast.YieldFrom))


@dataclass(frozen=True)
class Source:
    """The text of a function, or of one that is nested in it."""

    function: FunctionType
    nested: ast.FunctionDef | None = None

    @cached_property
    def node(self) -> ast.FunctionDef:
        if self.nested is not None:
            return self.nested
        code, text = self.function.__code__, self._text()
        node = _definitions(text).get((code.co_firstlineno, code.co_name))
        if code.co_name == "<lambda>":
            node = _lambda_of(code, text)
        if node is None:
            reason = "its source is in no file, or it is `async`"
            raise UnsupportedError(f"{self.function.__qualname__} cannot be compiled: {reason}")
        return node

    def _text(self) -> str:
        """The file as it was when the function was made. Python's own import keeps no copy, so that is checked."""
        space = self.function.__globals__
        checked = type(space.get("__loader__")) is SourceFileLoader and not self.in_package
        for _ in ("as remembered", "read afresh"):
            text = "".join(linecache.getlines(self.file, space))
            if not (checked and text) or self.function.__code__ in code_in(text):
                return text
            linecache.cache.pop(self.file, None)
        raise CompileError(f"{self.file} has changed since it was imported. Reload it, or restart Python.")

    @cached_property
    def body(self) -> list[ast.stmt]:
        inert = ast.Pass, ast.Constant
        return [s for s in self.node.body if not isinstance(s.value if isinstance(s, ast.Expr) else s, inert)]

    @cached_property
    def parameters(self) -> list[str]:
        taken = self.node.args
        every = [*taken.posonlyargs, *taken.args, taken.vararg, *taken.kwonlyargs, taken.kwarg]
        return [each.arg for each in every if each is not None]

    @cached_property
    def local_names(self) -> frozenset[str]:
        assigned = frozenset().union(*map(stored_names, getattr(self.node, "targets", self.body)))
        return assigned.union(self.parameters) - self.outer_names

    @cached_property
    def outer_names(self) -> frozenset[str]:
        """Those declared `nonlocal` or `global`."""
        nodes = (each for statement in self.body for each in _of_types(statement, ast.Nonlocal, ast.Global))
        return frozenset(name for each in nodes for name in each.names)

    @cached_property
    def names_used(self) -> list[str]:
        used = (each.id for each in ast.walk(self.node) if isinstance(each, ast.Name))
        return [name for name in dict.fromkeys(used) if name not in self.local_names]

    @cached_property
    def assigns_in_expressions(self) -> bool:
        outermost = source_of(self.function).node
        return any(isinstance(each, ast.NamedExpr | ast.Nonlocal) for each in ast.walk(outermost))

    @cached_property
    def is_generator(self) -> bool:
        return any(map(yields, self.body))

    @cached_property
    def gives_a_value(self) -> bool:
        return any(each.value for part in self.body for each in _of_types(part, ast.Return))

    @cached_property
    def is_tiny(self) -> bool:
        """Worth no function of its own."""
        only = self.body[0] if self.body else None
        if only is None:
            return True
        return len(self.body) == 1 and isinstance(only, ast.Return | ast.Expr) and sum(1 for _ in ast.walk(only)) <= 28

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
        return _lies_in(self.file, _ENGINE)

    @cached_property
    def in_prelude(self) -> bool:
        return _lies_in(self.file, _PRELUDE)

    @cached_property
    def in_package(self) -> bool:
        return _lies_in(self.file, _ENGINE.parent)

    def free_value(self, name: str) -> Any:
        function = self.function
        if name in function.__code__.co_freevars and function.__closure__:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        for space in (function.__globals__, vars(builtins)):
            if name in space:
                return space[name]
        names = [*function.__globals__, *self.local_names]
        raise UnsupportedError(f"the name {name} is not defined{suggestion(name, names)}")


@cache
def _lies_in(file: str, folder: Path) -> bool:
    return Path(file).is_relative_to(folder)


def source_of(function: FunctionType, nested: ast.AST | None = None) -> Source:
    return _source_of(function, function.__code__, nested)


@cache
def _source_of(function: FunctionType, code: CodeType, nested: ast.AST | None) -> Source:
    """By its code too, which a notebook's autoreload replaces."""
    return Source(function, None if nested is None else as_function(nested))


@dataclass(eq=False)
class Frame:
    """One function's text being read, whether into a function of its own or in place."""

    source: Source
    number: int
    scope: Frame | None
    """The frame of the function that it is nested in."""
    route: Any
    """The calls that led here, within the function being written."""
    line: int = 0
    end: Label | None = None
    loops: list[tuple[Label, Label]] = field(default_factory=list)
    """Where `break` and `continue` lead."""
    on_yield: Callable[[Value], None] | None = None
    changed_by_yield: frozenset[Name] = frozenset()
    is_property: bool = False

    def holder_of(self, name: str) -> Frame | None:
        """The frame that a name is local to, if any."""
        if name in self.source.local_names:
            return self
        return None if self.scope is None else self.scope.holder_of(name)


def suggestion(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name, known, n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
