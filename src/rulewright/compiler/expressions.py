"""Translates expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from types import FunctionType

from rulewright.compiler import prelude
from rulewright.compiler.attributes import definition
from rulewright.compiler.calls import INTRINSICS, Calls
from rulewright.compiler.conversions import FALSE, TRUE, as_inner
from rulewright.compiler.intrinsics import class_tuple
from rulewright.compiler.memory import locate, plus
from rulewright.compiler.operators import negated
from rulewright.compiler.rewrites import as_generator, listed, with_keys
from rulewright.compiler.types import NONE, Optional, UnsupportedError, Value, View, integer, known, pack, unpack
from rulewright.engine.layout import Field

_READ_A_SEQUENCE = "choice", "weighted", "extend"
_COLLECTION = "does not compile; use a tuple, or an Array or List field"
REFUSALS: dict[type, str] = {
    ast.List: f"a list {_COLLECTION}, which may be Scratch",
    ast.Dict: f"a dict {_COLLECTION}",
    ast.Set: f"a set {_COLLECTION}",
    **dict.fromkeys(
        (ast.ListComp, ast.DictComp, ast.SetComp),
        "a comprehension does not compile; write a loop, or drop the brackets inside sum, any, all, min or max",
    ),
    ast.JoinedStr: "a formatted string does not compile, except in `raise` and `assert`",
    ast.Lambda: "a lambda does not compile; write a method",
    ast.FunctionDef: "a nested function does not compile; write a method",
    ast.Try: "`try` does not compile; test the condition instead",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "`import` compiles only at the top of a file"),
    **dict.fromkeys((ast.Global, ast.Nonlocal), "a global variable does not compile; keep it in a field"),
}


class Expressions(Calls):
    def refuse(self, node: ast.AST) -> Value:
        raise UnsupportedError(
            REFUSALS.get(type(node), f"`{ast.unparse(node).partition(chr(10))[0]}` does not compile")
        )

    def evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return known(constant)
            case ast.Name(name):
                return self._named(name)
            case ast.GeneratorExp():
                function, captured = as_generator(node, self.frame.source)
                items = self.hold(self.evaluate(listed(node.generators[0].iter)))
                return self.call(known(function), [items, *map(self._named, captured)], {})
            case ast.Attribute(holder, name):
                return self.attribute(self.evaluate(holder), name)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operation, right):
                return self.arithmetic(operation, *self.evaluate_all([left, right]))
            case ast.UnaryOp(ast.Not(), operand):
                return negated(self.condition(operand))
            case ast.UnaryOp(operation, operand):
                value = self.evaluate(operand)
                if isinstance(operation, ast.Invert):
                    return known(~value.known) if value.is_known else integer(f"(~{self.whole(value)})")
                return self.arithmetic(ast.Sub() if isinstance(operation, ast.USub) else ast.Add(), known(0), value)
            case ast.Compare(left, operations, others):
                return self._compare(self.evaluate(left), operations, others)
            case ast.BoolOp(operation, operands):
                return self._either(isinstance(operation, ast.And), operands, self.evaluate)
            case ast.IfExp(test, then, otherwise):
                return self.branch(test, partial(self.evaluate, then), partial(self.evaluate, otherwise))
            case ast.Tuple(items):
                return pack(self.evaluate_all(items))
            case ast.Subscript(holder, index):
                return self.item(*self.evaluate_all([holder, index]))
            case ast.Slice(lower, upper, step):
                bounds = [known(None) if each is None else self.evaluate(each) for each in (lower, upper, step)]
                if all(bound.is_known for bound in bounds):
                    return known(slice(*(bound.known for bound in bounds)))
            case ast.NamedExpr(target, assigned):
                value = self.hold(self.evaluate(assigned))
                self.assign(self.frame.prefix + target.id, value)
                return value
        return self.refuse(node)

    def _named(self, name: str) -> Value:
        source = self.frame.source
        return self.read(self.frame.prefix + name) if source.is_local(name) else known(source.free_value(name))

    def evaluate_all(self, nodes: list[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            value = self.hold(value) if self.frame.source.assigns_in_expressions else value
            items = unpack(value) if isinstance(node, ast.Starred) else [value]
            if items is None:
                raise UnsupportedError("only a tuple can be spread with *")
            values += items
        return values

    def to_change(self, node: ast.expr) -> Value:
        """Evaluates what is only about to be changed, which so does not count as read."""
        if isinstance(node, ast.Attribute):
            return self.field_to_change(self.evaluate(node.value), node.attr)
        return self.evaluate(node)

    def field_to_change(self, holder: Value, name: str) -> Value:
        self.changing = True
        value, self.changing = self.attribute(holder, name), False
        return value

    def _call(self, node: ast.Call) -> Value:
        if any(keyword.arg is None for keyword in node.keywords):
            raise UnsupportedError("** in a call does not compile")
        callee, method = (
            (node.func.value, node.func.attr) if isinstance(node.func, ast.Attribute) else (node.func, None)
        )
        if method == "append" and self.in_relay and isinstance(callee, ast.Attribute):
            return self._append_in_relay(self.evaluate(callee.value), callee.attr, self.evaluate_all(node.args))
        inherited = method is not None and isinstance(callee, ast.Call) and getattr(callee.func, "id", "") == "super"
        target = (
            self.read(self.frame.prefix + self.frame.source.node.args.args[0].arg)
            if inherited
            else (self.to_change if method == "append" else self.evaluate)(callee)
        )
        if target.is_known and target.known is print:
            raise UnsupportedError("print() does not compile")
        named = {keyword.arg: keyword.value for keyword in node.keywords}
        if method is None and target in (known(min), known(max)) and "key" in named and len(node.args) == 1:
            pairs = self.evaluate(with_keys(node.args[0], named.pop("key")))
            rest = {str(name): self.evaluate(value) for name, value in named.items()}
            return self.call(known(prelude.extreme), [pairs, known(target.known is max), TRUE], rest)
        only_reads = method in _READ_A_SEQUENCE or (target.is_known and id(target.known) in INTRINSICS)
        values = self.evaluate_all([*(map(listed, node.args) if only_reads else node.args), *named.values()])
        count = len(values) - len(node.keywords)
        arguments, keywords = (
            values[:count],
            {str(k.arg): v for k, v in zip(node.keywords, values[count:], strict=True)},
        )
        if method is None:
            return self.call(target, arguments, keywords)
        if inherited:
            return self.call(known(self._inherited(target, method)), [target, *arguments], keywords)
        return self.attribute(target, method, (arguments, keywords))

    def _append_in_relay(self, holder: Value, name: str, arguments: list[Value]) -> Value:
        """Adding to a list is no reading of it."""
        field = definition((self.candidates(holder) or [object])[0], name)
        if not (isinstance(field, Field) and len(self.candidates(holder) or ()) == 1):
            return self.attribute(self.attribute(holder, name), "append", (arguments, {}))
        world, at = locate(holder)
        with self.only_if_read(field):
            return self.attribute(self.load(field.shape, world, plus(at, field.offset)), "append", (arguments, {}))

    def _inherited(self, instance: Value, method: str) -> FunctionType:
        here = self.frame.source.free_value("__class__")
        classes = instance.type.classes if isinstance(instance.type, View) else [here]
        found = {getattr(super(here, cls), method, None) for cls in classes}
        if len(found) != 1 or None in found:
            raise UnsupportedError(f"super().{method} does not name one method; call it through its class")
        return found.pop()  # type: ignore[return-value]

    def _compare(self, left: Value, operations: list[ast.cmpop], others: list[ast.expr]) -> Value:
        other = others[0]
        if isinstance(other, ast.List | ast.Set) and isinstance(operations[0], ast.In | ast.NotIn):
            other = ast.Tuple(other.elts)
        right = self.evaluate(other)
        if len(others) == 1:
            return self.compare(operations[0], left, right)
        right = self.hold(right)
        holds = self.compare(operations[0], left, right)
        return self.choose(holds, lambda: self._compare(right, operations[1:], others[1:]), lambda: FALSE)

    def _either(self, both: bool, operands: list[ast.expr], read: Callable[[ast.expr], Value]) -> Value:
        first = read(operands[0])
        if len(operands) == 1:
            return first
        first = self.hold(first)

        def go_on() -> Value:
            self.narrow(operands[0], both)
            return self._either(both, operands[1:], read)

        truth = self.truth(first)
        if both:
            return self.choose(truth, go_on, lambda: FALSE if truth == first else first)
        return self.choose(truth, lambda: TRUE if truth == first else as_inner(first), go_on)

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return self._either(isinstance(node.op, ast.And), node.values, self.condition)
        return self.truth(self.evaluate(node))

    def branch(self, test: ast.expr, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]) -> Value:
        def side(holds: bool) -> Value | None:
            self.narrow(test, holds)
            return then() if holds else otherwise()

        return self.choose(self.condition(test), partial(side, True), partial(side, False))

    def narrow(self, test: ast.expr, holds: bool) -> None:
        """Learns from a test's result what a local name can be."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self.narrow(operand, not holds)
            case ast.BoolOp(operation, operands) if isinstance(operation, ast.And) == holds:
                for operand in operands:
                    self.narrow(operand, holds)
            case ast.Name(name) if holds:
                self._narrow_name(name, as_inner)
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as operation], [ast.Constant(None)]):
                if isinstance(operation, ast.IsNot) == holds:
                    self._narrow_name(name, as_inner)
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), classes]) if holds:
                with self.into([]):
                    wanted = self.evaluate(classes)
                if wanted.is_known:
                    self._narrow_name(name, partial(_as_instance, class_tuple(wanted)))

    def _narrow_name(self, name: str, narrower: Callable[[Value], Value]) -> None:
        value = self.names.get(self.frame.prefix + name)
        if value is not None and value.type != NONE and narrower(value).parts == value.parts:
            self.names[self.frame.prefix + name] = narrower(value)


def _as_instance(classes: tuple[type, ...], value: Value) -> Value:
    kind = value.type.inner if isinstance(value.type, Optional) else value.type
    if not isinstance(kind, View):
        return value
    return Value(View(frozenset(cls for cls in kind.classes if issubclass(cls, classes)), kind.foreign), value.parts)
