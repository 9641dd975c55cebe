"""Translates expressions, in Python's order of evaluation."""

from __future__ import annotations

import ast
import itertools
import typing
from collections.abc import Callable
from functools import partial
from types import UnionType
from typing import Any

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.prelude import iterators, sequences
from rulewright.compiler.prelude.mappings import Keywords
from rulewright.compiler.sources import FIRST_ITERABLE, source_of
from rulewright.compiler.translator.functions import deferred
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    BOOL,
    FALSE,
    NONE,
    NOTHING,
    TRUE,
    Closure,
    Formatted,
    Generator,
    Type,
    Union,
    Value,
    View,
    known,
    members_of,
    pack,
    record_of,
    unpack,
)
from rulewright.engine.layout import Field
from rulewright.engine.verbs import template_of

OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor",
    ast.MatMult: "matmul", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
_REFUSALS: dict[type, str] = {
    ast.FunctionDef: "a decorator on a nested function does not compile",
    ast.ClassDef: "a class compiles only at the top of a file, or in another class",
    ast.Try: "`try` does not compile; test the condition instead",
    ast.With: "`with` does not compile",
    ast.Yield: "`yield` compiles only as a statement of its own",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "`import` compiles only at the top of a file"),
    **dict.fromkeys((ast.Global, ast.Nonlocal), "a global variable does not compile; keep it in a field"),
}
_COLLECTED_IN: dict[type, type] = {
    ast.ListComp: list,
    ast.SetComp: set,
    ast.DictComp: dict,
    ast.List: list,
    ast.Set: set,
}
_MOST_SPREAD = 8
_OF_ANY_NUMBER: dict[Any, Any] = {
    zip: iterators.transposed,
    itertools.chain: iterators.chained,
    itertools.product: iterators.product_of_any,
}
"""What stands for a call such as `zip(*rows)`, where the number of rows is not known."""


def refusal(node: ast.AST) -> UnsupportedError:
    return UnsupportedError(_REFUSALS.get(type(node)) or f"`{ast.unparse(node).splitlines()[0]}` does not compile")


def class_tuple(classes: Any) -> tuple[type, ...]:
    """The second argument of `isinstance`."""
    if isinstance(classes, tuple | UnionType) or typing.get_origin(classes) is typing.Union:
        parts = classes if isinstance(classes, tuple) else typing.get_args(classes)
        return tuple(each for part in parts for each in class_tuple(part))
    if not isinstance(classes, type):
        raise MismatchError(f"{classes!r} is not a class")
    checker = getattr(type(classes).__instancecheck__, "__module__", "abc")
    if checker != "abc":
        raise UnsupportedError(f"{classes.__name__} tests for its instances in a way that does not compile")
    return (classes,)


class Expressions(Part):
    def evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(holder, name):
                return self.attributes.get(self.evaluate(holder), name)
            case ast.Constant(constant):
                return known(constant)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operation, right):
                operands = self.evaluate_all([left, right])
                if isinstance(operation, ast.BitOr) and all(map(_is_class_or_none, operands)):
                    return self.constants.fold(lambda one, other: one | other, *(each.known for each in operands))
                return self.operators.binary(OPERATORS[type(operation)], *operands)
            case ast.Compare(left, operations, others):
                return self._compare(self._peek(left, operations[0]), operations, others)
            case ast.Subscript(holder, index):
                return self.operators.item(*self.evaluate_all([holder, index]))
            case ast.UnaryOp(ast.Not(), operand):
                return self.comparisons.negated(self.condition(operand))
            case ast.UnaryOp(operation, operand):
                return self.operators.unary(OPERATORS[type(operation)], self.evaluate(operand))
            case ast.BoolOp(operation, operands):
                return self._either(isinstance(operation, ast.And), operands, self.evaluate)
            case ast.IfExp(test, then, otherwise):
                return self.branch(test, partial(self.evaluate, then), partial(self.evaluate, otherwise))
            case ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
                return pack(self.evaluate_all(items))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return self._display(items, _COLLECTED_IN.get(type(node), tuple))
            case ast.Dict(keys, values):
                return self._dict(keys, values)
            case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                first = {FIRST_ITERABLE: self.evaluate_iterable(node.generators[0].iter)}
                made = self._deferred(Generator, node, first)
                return self.calls.invoke(_COLLECTED_IN[type(node)], made) if type(node) in _COLLECTED_IN else made
            case ast.Slice(lower, upper, step):
                bounds = [NOTHING if each is None else self.evaluate(each) for each in (lower, upper, step)]
                return self.calls.invoke(slice, *bounds)
            case ast.JoinedStr(parts):
                for part in parts:
                    for each in (part.value, part.format_spec) if isinstance(part, ast.FormattedValue) else ():
                        _ = each and self.evaluate(each)
                return Value(Formatted(template_of(node)))
            case ast.Lambda():
                return self.closure(node)
            case ast.NamedExpr(target, assigned):
                self.statements.assign(target.id, self.evaluate(assigned))
                return self._named(target.id)
        raise refusal(node)

    def _named(self, name: str, *, uses_up: bool = True) -> Value:
        holder = self.frame.holder_of(name)
        if holder is None:
            return known(self.frame.source.free_value(name))
        return self.flow.read((holder.number, name), uses_up=uses_up)

    def _peek(self, node: ast.expr, test: ast.cmpop | None = None) -> Value:
        """For a test of what something is, which does not use an iterator up."""
        if isinstance(node, ast.Name) and (test is None or isinstance(test, ast.Is | ast.IsNot)):
            return self._named(node.id, uses_up=False)
        return self.evaluate(node)

    def evaluate_all(self, nodes: list[ast.expr], held: Value | None = None) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            since = len(self.aliases.replacements)
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            self.aliases.check_held([*values, held] if held else values, since)
            values += self._spread(value) if isinstance(node, ast.Starred) else [value]
        return values

    def _spread(self, value: Value) -> list[Value]:
        value = self.conversions.present(value)
        if value.is_known and type(value.known) in (list, str, range):
            value = known(tuple(value.known))
        items = (
            None if isinstance(value.type, Union) or self.operators.has_special(value, "__iter__") else unpack(value)
        )
        if items is None:
            return [self.calls.invoke(sequences.Spread, self.calls.invoke(list, value))]
        return items

    def evaluate_iterable(self, node: ast.expr) -> Value:
        """A list that is written out where it is only read may as well be a tuple."""
        plain = isinstance(node, ast.List) and not any(isinstance(item, ast.Starred) for item in node.elts)
        return pack(self.evaluate_all(node.elts)) if plain else self.evaluate(node)  # type: ignore[attr-defined]

    def to_change(self, node: ast.expr) -> Value:
        """Evaluates what is only about to be changed, which so does not count as read."""
        if isinstance(node, ast.Attribute):
            return self.attributes.get(self.evaluate(node.value), node.attr, to_change=True)
        return self.evaluate(node)

    # Collections and functions

    def _display(self, nodes: list[ast.expr], cls: type) -> Value:
        made, adding = (
            self.heap.new(set if cls is set else list),
            ("add", "update") if cls is set else ("append", "extend"),
        )
        fixed: list[Value] | None = []
        for node in nodes:
            starred = isinstance(node, ast.Starred)
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node)
            if cls is tuple and fixed is not None:
                items = [value] if not starred else None if self.operators.has_own_iterator(value) else unpack(value)
                if items is not None:
                    fixed += items
                    continue
                self.attributes.call(made, "extend", pack(fixed))
                fixed = None
            self.attributes.call(made, adding[starred], value)
        return made if cls is not tuple else self.heap.frozen(made) if fixed is None else pack(fixed)

    def _dict(self, keys: list[ast.expr | None], values: list[ast.expr]) -> Value:
        made = self.heap.new(dict)
        for key, value in zip(keys, values, strict=True):
            if key is None:
                self.attributes.call(made, "update", self.evaluate(value))
            else:
                self.operators.change_item(made, *self.evaluate_all([key, value]))
        return made

    def _deferred(self, cls: Any, node: ast.AST, values: dict[str, Value]) -> Value:
        self.flow.captured.add(self.frame.number)
        return deferred(cls, source_of(self.frame.source.function, node), self.frame, values)

    def closure(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        taken = node.args
        positional = [*taken.posonlyargs, *taken.args]
        defaults = [*zip(positional[len(positional) - len(taken.defaults) :], taken.defaults, strict=True)]
        defaults += [(each, given) for each, given in zip(taken.kwonlyargs, taken.kw_defaults, strict=True) if given]
        return self._deferred(Closure, node, {each.arg: self.evaluate(given) for each, given in defaults})

    # Calls

    def _call(self, node: ast.Call) -> Value:
        holder, method = (
            (node.func.value, node.func.attr) if isinstance(node.func, ast.Attribute) else (node.func, None)
        )
        if method is not None and isinstance(holder, ast.Call) and getattr(holder.func, "id", "") == "super":
            return self._call_inherited(node, holder, method)
        if method == "append" and self.functions.in_relay and isinstance(holder, ast.Attribute):
            return self._append_in_relay(self.evaluate(holder.value), holder.attr, self.evaluate_all(node.args))
        target = (self.to_change if method == "append" else self.evaluate)(holder)
        if method is not None and (_is_module(target) or self.attributes.is_computed(target, method)):
            target, method = self.attributes.get(target, method), None
        if method is not None:
            return self._with_arguments(node, target, lambda *given: self.attributes.get(target, method, given))
        if target == known(isinstance) and len(node.args) == 2:
            return self.calls.invoke(isinstance, self._peek(node.args[0]), self.evaluate(node.args[1]))
        if target == known(print):
            return self.calls.invoke(print)
        spread = node.args[0] if len(node.args) == 1 and not node.keywords else None
        if isinstance(spread, ast.Starred) and target.is_known and any(target.known is each for each in _OF_ANY_NUMBER):
            rows = self.evaluate(spread.value)
            if self.operators.has_own_iterator(rows) or unpack(rows) is None:
                return self.calls.invoke(_OF_ANY_NUMBER[target.known], self.calls.invoke(list, rows))
            return self.calls.call(target, self._spread(rows), {})
        return self._with_arguments(node, target, partial(self.calls.call, target))

    def _with_arguments(
        self, node: ast.Call, held: Value, call: Callable[[list[Value], dict[str, Value]], Value]
    ) -> Value:
        """With `*items` the call is written for each number of them up to a few, and past that it faults."""
        arguments, keywords = self._arguments(node, held)
        spread = [place for place, each in enumerate(arguments) if record_of(each.type) is sequences.Spread]
        if not spread:
            return call(arguments, keywords)
        if len(spread) > 1:
            raise UnsupportedError("only one list can be spread with * in a call; join them first")
        items, mismatches = members_of(arguments[spread[0]])[0], []

        def with_so_many(count: int) -> Value:
            given = [self.heap.item_at(items, str(place)) for place in range(count)]
            try:
                return call([*arguments[: spread[0]], *given, *arguments[spread[0] + 1 :]], keywords)
            except MismatchError as error:
                mismatches.append(error)
                if len(mismatches) > _MOST_SPREAD:
                    raise
                self.flow.fault()

        blocks = self.code.switch(self.heap.length(items).code, range(_MOST_SPREAD + 1))[0]
        return self.flow.fork((block, partial(with_so_many, count)) for count, block in enumerate(blocks))

    def _arguments(self, node: ast.Call, held: Value) -> tuple[list[Value], dict[str, Value]]:
        values = self.evaluate_all([*node.args, *(keyword.value for keyword in node.keywords)], held)
        count, keywords = len(values) - len(node.keywords), dict[str, Value]()
        for keyword, value in zip(node.keywords, values[count:], strict=True):
            named = {keyword.arg: value} if keyword.arg else self._keywords(value)
            if not named.keys().isdisjoint(keywords):
                raise MismatchError("a keyword is given twice")
            keywords |= named
        return values[:count], keywords

    def _keywords(self, value: Value) -> dict[str, Value]:
        if value.is_known and type(value.known) is dict:
            return {name: known(each) for name, each in value.known.items()}
        if record_of(value.type) is not Keywords:
            raise UnsupportedError("** in a call compiles only for a function's own **keywords, or a constant dict")
        names, values = members_of(value)
        return {name.known: each for name, each in zip(unpack(names) or (), unpack(values) or (), strict=True)}

    def _append_in_relay(self, holder: Value, name: str, arguments: list[Value]) -> Value:
        """Adding to a list is no reading of it."""
        cases = self.attributes.cases(holder, name) if isinstance(holder.type, View) else []
        if len(cases) != 1 or not isinstance(field := cases[0][1], Field):
            return self.attributes.call(self.attributes.get(holder, name), "append", *arguments)
        world, at = self.memory.locate(holder)
        with self.attributes.only_if_read(field):
            self.attributes.call(
                self.memory.load(field.shape, world, self.code.add(at, field.offset)), "append", *arguments
            )
        return NOTHING

    def _call_inherited(self, node: ast.Call, holder: ast.Call, method: str) -> Value:
        source = self.frame.source
        if holder.args:
            here, instance = self.evaluate_all(holder.args)
        elif source.nested is None and source.parameters:
            here, instance = known(source.free_value("__class__")), self._named(source.parameters[0])
        else:
            raise UnsupportedError("super() compiles only in a method's own body; call the method through its class")
        on_class = self.operators.classes_of(instance.type) == [type] or (
            instance.is_known and isinstance(instance.known, type)
        )
        classes = self.constants.candidates(instance) if on_class else self.operators.classes_of(instance.type)
        later = [
            cls.__mro__[cls.__mro__.index(here.known) + 1 :] for cls in classes or () if issubclass(cls, here.known)
        ]
        found = {next((vars(base)[method] for base in bases if method in vars(base)), None) for bases in later}
        if len(found) != 1 or None in found:
            raise UnsupportedError(f"super().{method} does not name one method; call it through its class")
        inherited = found.pop()
        receiver = [
            self.attributes.class_of(instance) if isinstance(inherited, classmethod) and not on_class else instance
        ]
        receiver = [] if isinstance(inherited, staticmethod) else receiver
        function = known(getattr(inherited, "__func__", inherited))
        return self._with_arguments(
            node, instance, lambda given, named: self.calls.call(function, [*receiver, *given], named)
        )

    # Conditions

    def _compare(self, left: Value, operations: list[ast.cmpop], others: list[ast.expr]) -> Value:
        operation, other, since = operations[0], others[0], len(self.aliases.replacements)
        if isinstance(operation, ast.In | ast.NotIn):
            if (
                isinstance(other, ast.Set)
                and len(others) == 1
                and not any(isinstance(e, ast.Starred) for e in other.elts)
            ):
                self.comparisons.check_hashable(right := pack(self.evaluate_all(other.elts)))
                self.comparisons.check_hashable(left)
            else:
                right = self.evaluate_iterable(other) if len(others) == 1 else self.evaluate(other)
            holds = self.comparisons.contains(right, left)
        elif isinstance(operation, ast.Is | ast.IsNot):
            holds = self.comparisons.identical(left, right := self.evaluate(other))
        else:
            holds = self.comparisons.compare(OPERATORS[type(operation)], left, right := self.evaluate(other))
        self.aliases.check_held([left], since)
        holds = self.comparisons.negated(holds) if isinstance(operation, ast.NotIn | ast.IsNot) else holds
        if len(others) == 1:
            return holds
        rest = partial(self._compare, right, operations[1:], others[1:])
        return self.flow.choose(self.operators.truth(holds), rest, lambda: FALSE if holds.type is BOOL else holds)

    def _either(self, both: bool, operands: list[ast.expr], read: Callable[[ast.expr], Value]) -> Value:
        first = read(operands[0])
        if len(operands) == 1:
            return first

        def go_on() -> Value:
            self._narrow(operands[0], both)
            return self._either(both, operands[1:], read)

        truth = self.operators.truth(first)
        if both:
            return self.flow.choose(truth, go_on, lambda: FALSE if first.type is BOOL else first)
        return self.flow.choose(truth, lambda: TRUE if first.type is BOOL else self._not_none(first), go_on)

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return self._either(isinstance(node.op, ast.And), node.values, self.condition)
        if isinstance(node, ast.IfExp):
            return self.branch(node.test, partial(self.condition, node.body), partial(self.condition, node.orelse))
        return self.operators.truth(self._peek(node))

    def branch(self, test: ast.expr, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]) -> Value:
        def side(holds: bool) -> Value | None:
            self._narrow(test, holds)
            return then() if holds else otherwise()

        return self.flow.choose(self.condition(test), partial(side, True), partial(side, False))

    def _narrow(self, test: ast.expr, holds: bool) -> None:
        """Learns from a test's result what a local name can be."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._narrow(operand, not holds)
            case ast.BoolOp(operation, operands) if isinstance(operation, ast.And) == holds:
                # A later operand could give the name another value, by `:=` or through a nested function.
                for operand in operands[-1:] if self.frame.source.assigns_in_expressions else operands:
                    self._narrow(operand, holds)
            case ast.Name(name) | ast.NamedExpr(ast.Name(name)) if holds:
                self._narrow_name(name, self._not_none)
            case ast.Compare(
                ast.Name(name) | ast.NamedExpr(ast.Name(name)),
                [ast.Is() | ast.IsNot() as operation],
                [ast.Constant(None)],
            ):
                if isinstance(operation, ast.IsNot) == holds:
                    self._narrow_name(name, self._not_none)
            case ast.Call(ast.Name("isinstance") as function, [ast.Name(name), classes]):
                if all(isinstance(each, _NAMES_CLASSES) for each in ast.walk(classes)) and self.evaluate(
                    function
                ) == known(isinstance):
                    if (wanted := self.evaluate(classes)).is_known:
                        self._narrow_name(name, lambda value: self.as_instance(value, class_tuple(wanted.known), holds))

    def _narrow_name(self, name: str, narrower: Callable[[Value], Value]) -> None:
        holder = self.frame.holder_of(name)
        if holder is not None and self.flow.is_settled((holder.number, name)):
            value = self.flow.read((holder.number, name), uses_up=False)
            if isinstance(value.type, Union | View) and (narrowed := narrower(value)) != value:
                self.flow.narrow((holder.number, name), narrowed)

    def _not_none(self, value: Value) -> Value:
        return self.conversions.restricted(value, lambda kind: kind != NONE)

    def as_instance(self, value: Value, classes: tuple[type, ...], holds: bool) -> Value:
        """A value that has passed, or failed, a test of its class."""

        def fitting(kind: Type) -> list[type]:
            return [cls for cls in self.operators.classes_of(kind) if issubclass(cls, classes) == holds]

        def may_fit(kind: Type) -> bool:
            if isinstance(kind, View):
                return bool(fitting(kind))
            if len(self.operators.classes_of(kind)) > 1:
                return True
            return self.comparisons.is_instance(Value(kind, ("0",) * len(kind.slots)), classes) != known(not holds)

        value = self.conversions.restricted(value, may_fit)
        if isinstance(value.type, View) and holds:
            return Value(View(frozenset(fitting(value.type)), value.type.foreign), value.parts)
        return value


_NAMES_CLASSES = ast.Name, ast.Tuple, ast.BinOp, ast.BitOr, ast.expr_context, ast.Constant


def _is_class_or_none(value: Value) -> bool:
    return value.is_known and (value.known is None or isinstance(value.known, type | UnionType))


def _is_module(value: Value) -> bool:
    return value.is_known and isinstance(value.known, type(ast))
