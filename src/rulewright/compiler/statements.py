"""Translates statements. Every `for` is a generator written in place, or a tuple unrolled."""

from __future__ import annotations

import ast
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING

from rulewright.compiler import prelude
from rulewright.compiler.calls import Generator, annotation_of
from rulewright.compiler.conversions import FALSE, TRUE, item_type
from rulewright.compiler.expressions import Expressions
from rulewright.compiler.flow import Learnt
from rulewright.compiler.rewrites import as_generator, listed
from rulewright.compiler.sources import Source, source_of, stored_names
from rulewright.compiler.types import (
    NONE,
    TEXT,
    Buffer,
    ClassOf,
    Known,
    Optional,
    Table,
    Tuple,
    UnsupportedError,
    Value,
    View,
    known,
    unpack,
)  # fmt: skip
from rulewright.engine.sequences import Array

if TYPE_CHECKING:
    from rulewright.compiler.program import Program

_MOST_UNROLLED = 4


class Translator(Expressions):
    """One attempt at one function."""

    def __init__(self, program: Program, learnt: Learnt) -> None:
        super().__init__(learnt)
        self.program, self.catalogue, self.mode = program, program.catalogue, program.mode
        self.frames, self.callees, self.reads = [], [], set()

    def run_body(self, source: Source) -> None:
        self.run(source.body)
        promised = self.declared_type(annotation_of(source.function, "return"))
        if not (promised in (None, NONE) or isinstance(promised, Optional)):
            if source.tests_every_member:
                self.fault()
            self.frame.line = source.node.lineno
            raise UnsupportedError(f"{source.node.name} can reach its end without returning {promised}; add a `return`")
        self.give(known(None))

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.frame.line = statement.lineno
            self._run(statement)

    def _run(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Yield(value)) if self.frame.on_yield:
                self.frame.on_yield(self.evaluate(value) if value else known(None))
            case ast.Expr(ast.YieldFrom(values)) if self.frame.on_yield:
                self.iterate(self.evaluate(values), self.frame.on_yield)
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                result = self.hold(self.evaluate(value))
                for target in targets:
                    self._store(target, result)
            case ast.AnnAssign(target, _, value):
                if value is not None:
                    self._store(target, self.evaluate(value))
            case ast.AugAssign():
                self._update(node)
            case ast.If(test, then, otherwise):
                self.branch(test, partial(self.run, then), partial(self.run, otherwise))
            case ast.While():
                self._while(node)
            case ast.For():
                self._for(node)
            case ast.Break() | ast.Continue():
                self.leave(self.frame.loops[-1][isinstance(node, ast.Continue)])
            case ast.Return(value):
                if self.frame.end is not None:
                    self.leave(self.frame.end)
                self.give(self.evaluate(value) if value else known(None))
            case ast.Raise():
                self.fault()
            case ast.Assert(test):
                self.branch(test, lambda: None, self.fault)
            case ast.Match(subject, cases):
                self._match(self.hold(self.evaluate(subject)), cases)
            case ast.Delete([ast.Subscript(holder, index)]):
                self.attribute(self.evaluate(holder), "__delitem__", ([self.evaluate(index)], {}))
            case ast.Pass():
                pass
            case _:
                self.refuse(node)

    def _store(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                if isinstance(value.type, Generator) and value.type.function is not prelude.count:
                    raise UnsupportedError("a generator cannot be kept in a name; loop over it where it is made")
                self.assign(self.frame.prefix + name, value)
            case ast.Attribute(holder, name):
                self.set_attribute(self.evaluate(holder), name, value)
            case ast.Subscript(holder, index):
                self.set_item(self.to_change(holder), self.evaluate(index), value)
            case ast.Tuple(targets) | ast.List(targets):
                value = self.hold(self.present(value))
                items = unpack(value)
                if isinstance(value.type, View) and all(issubclass(cls, Array) for cls in value.type.classes):
                    self.require(self.running(self.equal(self.length(value), known(len(targets)))).code)
                    items = [self.hold(self.item(value, known(place))) for place in range(len(targets))]
                if items is None or len(items) != len(targets):
                    raise UnsupportedError(f"{value.type} cannot be unpacked into {len(targets)} names")
                for each, item in zip(targets, items, strict=True):
                    self._store(each, item)
            case _:
                self.refuse(target)

    def _update(self, node: ast.AugAssign) -> None:
        def updated(old: Value) -> Value:
            return self.arithmetic(node.op, self.hold(old), self.evaluate(node.value))

        match node.target:
            case ast.Attribute(holder_node, name):
                holder = self.hold(self.evaluate(holder_node))
                self.set_attribute(holder, name, updated(self.field_to_change(holder, name)))
            case ast.Subscript(holder_node, index_node):
                holder, index = self.hold(self.to_change(holder_node)), self.hold(self.evaluate(index_node))
                self.set_item(holder, index, updated(self.item(holder, index)))
            case _:
                self._store(node.target, updated(self.evaluate(node.target)))

    def _match(self, subject: Value, cases: list[ast.match_case]) -> None:
        def all_match(pairs: list[tuple[ast.pattern, Value]]) -> Value:
            return self.choose(matches(*pairs[0]), lambda: all_match(pairs[1:]), lambda: FALSE) if pairs else TRUE

        def matches(pattern: ast.pattern, subject: Value) -> Value:
            match pattern:
                case ast.MatchSequence(parts) if (items := unpack(subject)) and len(items) == len(parts):
                    return all_match(list(zip(parts, items, strict=True)))
                case ast.MatchValue(value):
                    return self.equal(subject, self.evaluate(value))
                case ast.MatchSingleton(constant):
                    return self.equal(subject, known(constant), identity=True)
                case ast.MatchAs(None, None):
                    return TRUE
                case ast.MatchOr([first, *rest]):
                    others = ast.MatchOr(rest) if len(rest) > 1 else rest[0]
                    return self.choose(matches(first, subject), lambda: TRUE, lambda: matches(others, subject))
            return self.refuse(pattern)

        if cases:
            first = cases[0]
            chosen = matches(first.pattern, subject)
            if first.guard is not None:
                chosen = self.choose(chosen, partial(self.condition, first.guard), lambda: known(False))
            self.choose(chosen, partial(self.run, first.body), partial(self._match, subject, cases[1:]))

    def _changed_in(self, loop: ast.stmt) -> list[str]:
        return [self.frame.prefix + name for name in stored_names(loop)]

    def _while(self, node: ast.While) -> None:
        def finish() -> None:
            self.run(node.orelse)
            self.leave(loop)

        self.forget(self._changed_in(node))
        with self.block(loops=True) as loop:
            self.branch(node.test, lambda: None, finish)
            with self.block() as turn:
                self.frame.loops.append((loop, turn))
                try:
                    self.run(node.body)
                finally:
                    self.frame.loops.pop()

    def _for(self, node: ast.For) -> None:
        frame, changed = self.frame, self._changed_in(node)
        if isinstance(node.iter, ast.GeneratorExp):
            for name in stored_names(node).intersection(as_generator(node.iter, frame.source)[1]):
                raise UnsupportedError(
                    f"the loop changes {name}, which its generator reads; write the test in the loop"
                )
        items = self.hold(self.evaluate(listed(node.iter)))

        def body(item: Value) -> None:
            self.frames.append(frame)
            self.program.trail.append(frame)
            self.forget(changed)
            try:
                with self.block() as turn:
                    frame.loops.append((loop, turn))
                    self._store(node.target, item)
                    self.run(node.body)
            except UnsupportedError as error:
                raise self.program.located(error) from None
            finally:
                frame.loops.pop()
                self.frames.pop()
                self.program.trail.pop()

        self.forget(changed)
        with self.block() as loop:
            self.iterate(items, body)
            if node.orelse:
                self.forget(changed)
                self.run(node.orelse)
        self.forget(changed)

    def iterate(self, items: Value, body: Callable[[Value], None]) -> None:
        items = self.present(items)
        if items.is_known and isinstance(items.known, type) and issubclass(items.known, Enum):
            items = known(tuple(items.known))
        each = None if self.has_method(items, "__iter__") else unpack(items)
        if each is not None and (not items.is_known or len(each) <= _MOST_UNROLLED or not _fits_a_table(items)):
            for item in each:
                body(item)
        elif each is not None or isinstance(items.type, Table | Buffer):
            self.iterate(self.call(known(prelude.by_index), [items], {}), body)
        elif isinstance(items.type, Generator):
            arguments = unpack(Value(Tuple(items.type.arguments), items.parts)) or []
            source = source_of(items.type.function)
            if sum(frame.source is source for frame in self.frames) > 12:
                raise UnsupportedError("a generator that uses itself does not compile")
            with (
                self.entered(source, dict(zip(items.type.names, arguments, strict=True))) as frame,
                self.block() as end,
            ):
                frame.on_yield, frame.end = body, end
                self.run(source.body)
        elif items.is_known:
            raise UnsupportedError(
                f"a loop over a {items.type} does not compile; use a tuple, an Array or a List field"
            )
        else:
            self.iterate(self.attribute(items, "__iter__", ([], {})), body)


def _fits_a_table(items: Value) -> bool:
    """Classes are unrolled, so that calls on them are direct."""

    def carried(kind: object) -> bool:
        return (
            all(map(carried, kind.items))
            if isinstance(kind, Tuple)
            else kind is not TEXT and not isinstance(kind, Known | ClassOf | Table)
        )

    try:
        return carried(item_type(items.type))
    except UnsupportedError:
        return False
