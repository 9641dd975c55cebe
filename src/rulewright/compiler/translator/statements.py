"""Translates statements. One that is refused is noted and passed over, so that a run reports them all."""

from __future__ import annotations

import ast
from functools import partial

from rulewright.compiler.errors import AlreadyRefusedError, MismatchError, UnsupportedError
from rulewright.compiler.prelude import iterators
from rulewright.compiler.sources import stored_names
from rulewright.compiler.translator.expressions import OPERATORS, refusal
from rulewright.compiler.translator.flow import Entry, Name, Unusable
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    NOTHING,
    REFUSED,
    UNSET,
    Collection,
    Generator,
    Union,
    Value,
    View,
    known,
    members_of,
    pack,
    unpack,
)
from rulewright.engine import sequences

_LOOK_AHEAD = 3


def _is_list_field(value: Value) -> bool:
    kinds = value.type.alternatives if isinstance(value.type, Union) else [value.type]
    return any(isinstance(kind, View) and any(hasattr(cls, "_assign") for cls in kind.classes) for kind in kinds)


def _targets(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Assign):
        return [each for target in node.targets for each in _targets(target)]
    if isinstance(node, ast.Tuple | ast.List):
        return [each for target in node.elts for each in _targets(target)]
    return [node] if isinstance(node, ast.expr) else []


class Statements(Part):
    _following: list[ast.stmt] = []

    def run(self, statements: list[ast.stmt]) -> None:
        frame = self.frame
        for place, statement in enumerate(statements):
            frame.line = statement.lineno
            self._following = statements[place : place + _LOOK_AHEAD]
            if frame.source.in_package:
                self._run(statement)
                continue
            self.loops.expect_loop(statements[place:])
            names = dict(self.flow.names)
            try:
                self._run(statement)
            except UnsupportedError as error:
                self.note_refusal(error)
                self._pass_over(statement, names)

    def note_refusal(self, error: UnsupportedError) -> None:
        if not isinstance(error, AlreadyRefusedError):
            self.function.refusals.append(self.program.located(error))

    def _pass_over(self, node: ast.stmt, names: dict[Name, Entry]) -> None:
        """Goes on as if the statement had given unknown values to its names, and looks into its blocks."""
        flow, frame = self.flow, self.frame
        flow.names, self.code.block = names, self.code.new_block()
        for name in stored_names(node):
            if holder := frame.holder_of(name):
                names[holder.number, name] = Unusable()
        if isinstance(node, ast.Return) and frame.end is not None:
            flow.leave(frame.end, NOTHING if frame.on_yield else Value(REFUSED))
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return
        holders = [node, *getattr(node, "cases", ()), *getattr(node, "handlers", ())]
        blocks = [getattr(each, part, []) for each in holders for part in ("body", "orelse")]
        if not any(blocks):
            return
        done, loops = flow.label(), isinstance(node, ast.For | ast.While)
        frame.loops += [(done, done)] * loops
        for block in blocks if isinstance(node, ast.If) or loops else filter(None, blocks):
            flow.names, self.code.block = dict(names), self.code.new_block()
            flow.path(done, partial(self.run, block))
        del frame.loops[len(frame.loops) - loops :]
        flow.arrive(done)

    def _run(self, node: ast.stmt) -> None:
        evaluate, frame = self.expressions.evaluate, self.frame
        match node:
            case ast.Expr(ast.Yield(value)) if frame.on_yield:
                frame.on_yield(evaluate(value) if value else NOTHING)
            case ast.Expr(ast.YieldFrom(values)) if frame.on_yield:
                self.loops.iterate(self.expressions.evaluate_iterable(values), frame.on_yield, frame.changed_by_yield)
            case ast.Expr(value):
                evaluate(value)
            case ast.Assign(targets, value):
                following, result = self._following, evaluate(value)
                if not frame.source.in_package:
                    self._refuse_shared_list(node, result, following)
                for target in targets:
                    self.store(target, result)
            case ast.If(test, then, otherwise):
                self.expressions.branch(test, partial(self.run, then), partial(self.run, otherwise))
            case ast.Return(value):
                assert frame.end is not None
                result = evaluate(value) if value else NOTHING
                self.flow.leave(frame.end, NOTHING if frame.on_yield else result)
            case ast.AugAssign():
                self._update(node)
            case ast.AnnAssign(target, _, value):
                if value is not None:
                    self.store(target, evaluate(value))
            case ast.While():
                self.loops.run_while(node)
            case ast.For():
                self.loops.run_for(node)
            case ast.Break() | ast.Continue():
                self.flow.leave(frame.loops[-1][isinstance(node, ast.Continue)])
            case ast.Raise():
                self.flow.fault()
            case ast.Assert(test):
                if __debug__:
                    self.expressions.branch(test, lambda: None, self.flow.fault)
            case ast.Match():
                self.patterns.run_match(node)
            case ast.Delete(targets):
                for target in targets:
                    self._delete(target)
            case ast.FunctionDef() if not node.decorator_list:
                self.assign(node.name, self.expressions.closure(node))
            case ast.Nonlocal(names) if all(map(frame.holder_of, names)):
                pass
            case ast.Pass():
                pass
            case _:
                raise refusal(node)

    # Assignment

    def assign(self, name: str, value: Value) -> None:
        holder = self.frame.holder_of(name)
        if holder is None:
            raise refusal(ast.Global([name]))
        self.flow.names[holder.number, name] = value

    def store(self, target: ast.expr, value: Value) -> None:
        evaluate = self.expressions.evaluate
        match target:
            case ast.Name(name):
                self.assign(name, value)
            case ast.Attribute(holder, name):
                self.attributes.set(evaluate(holder), name, value)
            case ast.Subscript(holder, index):
                self.operators.change_item(self.expressions.to_change(holder), evaluate(index), value)
            case ast.Tuple(targets) | ast.List(targets):
                star = next((place for place, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
                items = self.unpacked(value, len(targets), star)
                for place, each in enumerate(targets):
                    # A list that goes into a field must not be changed by the fields that are assigned before it.
                    if place and isinstance(each, ast.Attribute | ast.Subscript) and _is_list_field(items[place]):
                        items[place] = self.calls.invoke(sequences.detached, items[place])
                since = len(self.aliases.replacements)
                for each, item in zip(targets, items, strict=True):
                    self.aliases.check_held([item], since)
                    self.store(each.value if isinstance(each, ast.Starred) else each, item)
            case _:
                raise refusal(target)

    def unpacked(self, value: Value, count: int, star: int | None = None) -> list[Value]:
        """The values for so many targets, of which one may take a list of all that are left over."""
        if isinstance(value.type, Union):
            return unpack(self.flow.split(value, lambda each: pack(self.unpacked(each, count, star)))) or []
        if isinstance(value.type, Generator) and value.type.source.function is iterators.each_of:
            value = members_of(value)[0]
        items = None if self.operators.has_special(value, "__iter__") else unpack(value)
        after = 0 if star is None else count - star - 1
        if items is None:
            rest = self.calls.invoke(iterators.counted, value, known(count - (star is not None)), known(star is None))
            places = range(count) if star is None else [*range(star), slice(star, -after or None), *range(-after, 0)]
            return [self.operators.item(rest, known(place)) for place in places]
        if len(items) != count if star is None else len(items) < count - 1:
            raise MismatchError(f"{value.type} cannot be unpacked into {count} names")
        if star is None:
            return items
        middle = self.calls.invoke(list, pack(items[star : len(items) - after]))
        return [*items[:star], middle, *items[len(items) - after :]]

    def _refuse_shared_list(self, node: ast.Assign, value: Value, following: list[ast.stmt]) -> None:
        """Two fields cannot be one list. A list may move, if the field that it came from is assigned another."""
        targets, values = _targets(node), unpack(value) if isinstance(node.value, ast.Tuple) else None
        sources = _targets(node.value) if values else [node.value]
        into_field = any(isinstance(each, ast.Attribute) for each in node.targets)
        if into_field and len(node.targets) > 1 and isinstance(value.type, Collection):
            raise UnsupportedError("a field cannot share its list; assign to the field, and then read the field")
        assigned = {ast.unparse(each) for statement in following for each in _targets(statement)}
        for target, source, each in zip(targets, sources, values or [value], strict=False):
            into_field = isinstance(target, ast.Attribute) and len(targets) == len(sources)
            if into_field and _is_list_field(each) and ast.unparse(source) not in assigned:
                copy = f"list({ast.unparse(source)})"
                raise UnsupportedError(f"in Python these would be one list from now on; assign a copy, as `{copy}`")

    def _update(self, node: ast.AugAssign) -> None:
        evaluate = self.expressions.evaluate

        def updated(old: Value) -> Value:
            return self.operators.binary(OPERATORS[type(node.op)], old, evaluate(node.value), in_place=True)

        match node.target:
            case ast.Attribute(holder_node, name):
                holder = evaluate(holder_node)
                old = self.attributes.get(holder, name, to_change=True)
                new = updated(old)
                if not (_is_list_field(old) and new.type == old.type):  # Such a one has changed in place.
                    self.attributes.set(holder, name, new)
            case ast.Subscript(holder_node, index_node):
                holder, index = self.expressions.to_change(holder_node), evaluate(index_node)
                old = self.operators.item(holder, index)
                new = updated(old)
                if not (_is_list_field(old) and new.type == old.type):
                    self.operators.change_item(holder, index, new)
            case _:
                self.store(node.target, updated(evaluate(node.target)))

    def _delete(self, target: ast.expr) -> None:
        if isinstance(target, ast.Subscript):
            self.operators.change_item(*self.expressions.evaluate_all([target.value, target.slice]))
        elif isinstance(target, ast.Name):
            self.expressions.evaluate(target)
            self.assign(target.id, Value(UNSET))
        else:
            raise refusal(target)
