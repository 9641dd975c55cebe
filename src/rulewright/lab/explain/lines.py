"""Follows a rule's own source line by line, and finds the values that each line meets.

Just before a line runs, its expression is rehearsed with a probe around each part, and then the game's memory is
put back. The dice are in that memory, so the rehearsal sees the very rolls that the line is about to make.
"""

from __future__ import annotations

import ast
import copy
import linecache
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from rulewright.engine.game import Game
from rulewright.engine.recording import show
from rulewright.engine.sequences import Array
from rulewright.engine.state import Struct

MOST_STEPS = 12
MOST_REHEARSALS = 5_000
_MOST_ITEMS = 8
_PROBE = "__probe__"
_CONTAINERS = list, dict, set, deque


@dataclass(frozen=True)
class Step:
    """One line of a rule, as it ran."""

    file: str
    line: int
    source: str
    result: str | None
    """What its condition, or the value that it returns, assigns or loops over, came to."""
    values: dict[str, str]
    """The parts of the line, as written, in the order in which they were worked out."""
    condition: Step | None = field(default=None, compare=False, repr=False, metadata={"json": False})
    """For a line that works nothing out, such as a bare `return`: the condition that led straight to it."""
    next_event: int = field(default=0, compare=False, metadata={"json": False})

    @property
    def place(self) -> str:
        return f"{Path(self.file).name}, line {self.line}"

    def in_words(self) -> str:
        result = "" if self.result is None else f" gave {self.result}"
        values = ", ".join(f"{part} = {value}" for part, value in self.values.items())
        return f"It stopped at {self.place}: `{self.source}`{result}{f', with {values}' if values else ''}."


def deciding_step(steps: list[Step]) -> Step | None:
    """Where a call stopped: its last line, or the condition that led there if that line works nothing out."""
    return (steps[-1].condition or steps[-1]) if steps else None


@contextmanager
def rehearsal(game: Game[Any]) -> Iterator[None]:
    """Whatever happens to the game meanwhile is neither recorded nor kept. A question raises an error."""
    world = game._world
    cells = world.cells[world.catalogue.setup_end : world.catalogue.params_start].cast("B")
    before, recorder, coroutine = cells.tobytes(), world.recorder, world.coroutine
    world.recorder = world.coroutine = None
    try:
        yield
    finally:
        cells[:], world.recorder, world.coroutine = before, recorder, coroutine


class _Probes(ast.NodeTransformer):
    """Wraps each part of an expression that says something about the game."""

    def __init__(self, local_names: frozenset[str]) -> None:
        self.local_names = local_names

    def _wrapped(self, written: str, node: ast.expr) -> ast.expr:
        return ast.Call(ast.Name(_PROBE, ast.Load()), [ast.Constant(written), node], [])

    def _varies(self, node: ast.AST) -> bool:
        return any(isinstance(each, ast.Name) and each.id in self.local_names for each in ast.walk(node))

    def _path(self, node: ast.expr) -> ast.expr:
        """`self.owner.health` is one value, not three."""
        if isinstance(node, ast.Attribute):
            node.value = self._path(node.value)
            return node
        return node if isinstance(node, ast.Name) else self.visit(node)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Lambda | ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp):
            return node
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "super":
            return ast.parse("super(__class__, self)", mode="eval").body
        if isinstance(getattr(node, "ctx", None), ast.Store) or not self._varies(node):
            return node
        written = ast.unparse(node)
        if isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Name):
                node.func.value = self.visit(node.func.value)
            else:
                node.func = self._path(node.func)
            node.args = [self.visit(each) for each in node.args]
            node.keywords = [self.visit(each) for each in node.keywords]
        elif isinstance(node, ast.Attribute):
            self._path(node)
        elif isinstance(node, ast.Subscript):
            node.value, node.slice = self._path(node.value), self.visit(node.slice)
        elif not isinstance(node, ast.Name) or node.id == "self":
            return self.generic_visit(node)
        return self._wrapped(written, node)


def _expression(node: ast.stmt) -> tuple[ast.expr | None, bool]:
    """What a statement works out, and whether that is worth showing as its result."""
    if isinstance(node, ast.If | ast.While | ast.Assert):
        return ast.Call(ast.Name("bool", ast.Load()), [node.test], []), True
    if isinstance(node, ast.For):
        return node.iter, True
    if isinstance(node, ast.Match):
        return node.subject, True
    if isinstance(node, ast.AugAssign):
        return ast.Tuple([ast.parse(ast.unparse(node.target), mode="eval").body, node.value], ast.Load()), False
    if isinstance(node, ast.Return | ast.Assign | ast.AnnAssign):
        return node.value, True
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.Tuple([*node.value.args, *(each.value for each in node.value.keywords)], ast.Load()), False
    return None, False


class _Statement:
    def __init__(self, node: ast.stmt, code: CodeType) -> None:
        self.node, self.branches = node, isinstance(node, ast.If | ast.While | ast.For | ast.Match)
        written = linecache.getline(code.co_filename, node.lineno).strip()
        on_one_line = node.lineno == node.end_lineno or written.endswith(":")
        self.source = written if on_one_line else "el" * written.startswith("elif") + ast.unparse(node).split("\n")[0]
        expression, self.has_result = _expression(node)
        local_names = frozenset((*code.co_varnames, *code.co_cellvars, *code.co_freevars))
        parts = list(ast.walk(expression)) if expression else []
        self.names = {each.id for each in parts if isinstance(each, ast.Name)} & local_names
        self.code: CodeType | None = None
        if expression is not None and self.names:
            self.whole = ast.unparse(expression)
            probed = ast.Expression(_Probes(local_names).visit(copy.deepcopy(expression)))
            self.code = compile(ast.fix_missing_locations(probed), code.co_filename, "eval")

    def rehearse(self, frame: FrameType, game: Game[Any]) -> tuple[str | None, dict[str, str]]:
        result, values, names = None, dict[str, str](), dict(frame.f_globals) | dict(frame.f_locals)
        if self.code is None or any(isinstance(names.get(name), Iterator) for name in self.names):
            return result, values  # To look at an iterator is to use it up.
        names |= {name: copy.copy(names[name]) for name in self.names if isinstance(names.get(name), _CONTAINERS)}

        def probe(written: str, value: Any) -> Any:
            if written != self.whole and (told := _told(value)) not in (None, written):
                values.setdefault(written, str(told))
            return value

        # A line that fails will fail again when it really runs, and is reported then.
        with rehearsal(game), suppress(Exception):
            value = eval(self.code, names | {_PROBE: probe})
            if isinstance(self.node, ast.For):
                result = _items(value)
            elif self.has_result:
                result = _told(value)
        return result, values


def _items(items: Any) -> str:
    first = [_told(each) or repr(each) for each in islice(items, _MOST_ITEMS + 1)]
    return ", ".join(first[:_MOST_ITEMS]) + ", ..." * (len(first) > _MOST_ITEMS) or "nothing"


def _told(value: Any) -> str | None:
    """None for what has no words of its own."""
    if isinstance(value, Array):
        return f"[{_items(value)}]"
    if isinstance(value, Iterator) or (isinstance(value, Struct) and str(value) == Struct.__repr__(value)):
        return None
    return str(value).lower() if isinstance(value, bool) else show(value)


class Follower:
    """Makes the functions that `sys.settrace` calls for the lines of one frame."""

    def __init__(self, game: Game[Any]) -> None:
        self.game, self.rehearsals = game, 0
        self._files: dict[str, dict[int, ast.stmt]] = {}
        self._statements: dict[ast.stmt, _Statement] = {}

    def _statement(self, frame: FrameType) -> _Statement | None:
        file = frame.f_code.co_filename
        if file not in self._files:
            self._files[file] = _statements_by_line("".join(linecache.getlines(file, frame.f_globals)))
        node = self._files[file].get(frame.f_lineno)
        if node is not None and node not in self._statements:
            self._statements[node] = _Statement(node, frame.f_code)
        return None if node is None else self._statements[node]

    def follow(self, steps: deque[Step], events: list[Any], returned: Any = None) -> Any:
        """Adds each line to `steps`, noting how many `events` there are by then. `returned` is told the result."""
        last: _Statement | None = None
        branch: Step | None = None

        def trace(frame: FrameType, what: str, value: Any) -> Any:
            nonlocal last, branch
            if what == "return" and returned is not None:
                returned(value)
            now = self._statement(frame) if what == "line" else None
            if now is None or now is last:
                return trace
            node, before, last = now.node, last, now
            if isinstance(node, ast.For) and before and node.lineno < before.node.lineno <= (node.end_lineno or 0):
                return trace  # The loop comes round again.
            self.rehearsals += 1
            result, values = now.rehearse(frame, self.game) if self.rehearsals <= MOST_REHEARSALS else (None, {})
            led = None if now.branches or now.names else branch
            steps.append(Step(frame.f_code.co_filename, node.lineno, now.source, result, values, led, len(events)))
            branch = steps[-1] if now.branches else None
            return trace

        return trace


def _statements_by_line(source: str) -> dict[int, ast.stmt]:
    """The innermost statement that each line belongs to; but `if x: return` on one line is the `if`."""
    found: dict[int, ast.stmt] = {}
    with suppress(SyntaxError):  # The file may have been edited since it was loaded.
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
                for line in range(node.lineno, (node.end_lineno or 0) + 1):
                    if line not in found or found[line].lineno != line:
                        found[line] = node
    return found
