"""Loops. Every `for` is a generator written in place, or a tuple unrolled."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.ir import MOST_TURNS
from rulewright.compiler.joins import item_type
from rulewright.compiler.prelude import iterators
from rulewright.compiler.sources import Frame, stored_names, yields
from rulewright.compiler.translator.flow import Label, Name
from rulewright.compiler.translator.part import Part
from rulewright.compiler.translator.rerolls import Rerolls, loop_led_by
from rulewright.compiler.types import (
    Buffer,
    ClassOf,
    Generator,
    Known,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    boolean,
    members_of,
    unpack,
)

_FEW, _MANY = 4, 32
Body = Callable[[Value], None]


class Loops(Part):
    def __init__(self) -> None:
        self._rerolls: dict[tuple[Frame, ast.While], Rerolls] = {}

    def expect_loop(self, statements: list[ast.stmt]) -> None:
        """Called before each of an author's statements, with those that are left of its block."""
        frame = self.frame
        if self.program.mode.enumerated and not frame.source.in_package:
            leading = statements[: 1 if frame.scope or self.catalogue.asks else None]
            loop = leading[0] if isinstance(leading[0], ast.While) else loop_led_by(leading, frame.source.node)
            if loop and (frame, loop) not in self._rerolls:
                self._rerolls[frame, loop] = Rerolls(self, loop)

    def _changed_in(self, node: ast.stmt) -> frozenset[Name]:
        frame = self.frame
        own = ((holder.number, name) for name in stored_names(node) if (holder := frame.holder_of(name)))
        return frozenset(own) | (frame.changed_by_yield if yields(node) else frozenset())

    def _turn(self, body: list[ast.stmt], done: Label, start: Callable[[], object] = lambda: None) -> None:
        frame, following = self.frame, self.flow.label()

        def run() -> None:
            start()
            self.statements.run(body)

        frame.loops.append((done, following))
        try:
            self.flow.path(following, run)
        finally:
            frame.loops.pop()
        self.flow.arrive(following)

    def run_while(self, node: ast.While) -> None:
        code, flow = self.code, self.flow
        done, exhausted = flow.label(), flow.label()
        turns = None if self.frame.source.in_package else code.variable("i", "turns")
        if turns:
            code.store("i", turns, "0")
        rerolls = self._rerolls.pop((self.frame, node), None)

        def turn() -> None:
            self.frame.line = node.lineno
            if rerolls:
                rerolls.at_head(flow.head)
            self.expressions.branch(node.test, lambda: None, lambda: flow.leave(exhausted))
            self._turn(node.body, done)
            if turns:
                code.store("i", turns, count := code.add(code.load("i", turns), 1))
                code.require(code.compare("ult", count, MOST_TURNS))

        def finish() -> None:
            flow.arrive(exhausted)
            self.statements.run(node.orelse)

        flow.loop(self._changed_in(node), turn)
        if rerolls:
            rerolls.at_end()
        flow.path(done, finish)
        flow.arrive(done)

    def run_for(self, node: ast.For) -> None:
        frame, items = self.frame, self.expressions.evaluate_iterable(node.iter)
        done = self.flow.label()

        def body(item: Value) -> None:
            with self.functions.within(frame):
                self._turn(node.body, done, partial(self.statements.store, node.target, item))
                frame.line = node.lineno

        def run() -> None:
            self.iterate(items, body, self._changed_in(node))
            self.statements.run(node.orelse)

        self.flow.path(done, run)
        self.flow.arrive(done)

    def iterate(self, items: Value, body: Body, changed: frozenset[Name] = frozenset()) -> None:
        """`changed` has the names that the body assigns to."""
        if isinstance(items.type, Union):
            self.flow.split(items, lambda each: self.iterate(each, body, changed))
            return
        if isinstance(kind := items.type, Generator):
            before = self.aliases.changes
            self.functions.in_place(
                kind.source, kind.scope, dict(zip(kind.names, members_of(items), strict=True)), body, changed
            )
            if kind.source.function is iterators.zipped_ahead and self.aliases.changes != before:
                raise UnsupportedError(
                    "zip of two iterators compiles only in a loop that changes nothing; make one a list"
                )
            return
        items = self.operators.as_sequence(items)
        each = None if self.operators.has_special(items, "__iter__") else unpack(items)
        if each is not None and self._unrolls(items, each):
            for item in each:
                body(item)
        elif isinstance(items.type, Buffer):
            self.iterate(self.calls.invoke(iterators.by_index, items), body, changed)
        else:
            self.iterate(self.iterator(items), body, changed)

    def iterator(self, items: Value) -> Value:
        found = self.operators.special(items, "__iter__")
        if found is None and self.operators.has_special(items, "__getitem__"):
            raise UnsupportedError(f"a loop over {items.type} compiles only if its class has __iter__")
        if found is not None and not all(
            isinstance(each, Generator)
            for each in (found.type.members if isinstance(found.type, Union) else [found.type])
        ):
            self.conversions.mismatch(found, f"__iter__ must give an iterator, and this gives {found.type}")
        return found or self.conversions.mismatch(items, f"{items.type} cannot be looped over")

    def _unrolls(self, items: Value, each: list[Value]) -> bool:
        """Classes and functions are unrolled, so that calls on them are direct, and so is all that the tools plan."""
        if len(each) <= _FEW or (not items.is_known and len(each) <= _MANY):
            return True
        return (len(each) <= _MANY or self.author_frame.source.in_package) and not _suits_a_table(item_type(items.type))

    def count(self, end: str, body: Callable[[str], None]) -> None:
        """For the translator's own loops, in which no name changes."""
        code, done = self.code, self.flow.label()
        counter = code.variable("i")
        code.store("i", counter, "0")

        def turn() -> None:
            index = code.load("i", counter)
            self.flow.choose(boolean(code.compare("sge", index, end)), lambda: self.flow.leave(done))
            body(index)
            code.store("i", counter, code.add(index, 1))

        self.flow.loop((), turn)
        self.flow.arrive(done)


def _suits_a_table(kind: Type) -> bool:
    if isinstance(kind, Tuple | Table):
        return all(map(_suits_a_table, kind.members))
    return str(kind) == "str" if isinstance(kind, OneOf) else not isinstance(kind, Known | ClassOf | Union)
