"""Local names, branches and loops.

A name simply stands for the value last given to it. Only when a read finds that paths disagree does the name
become a variable, and the function is translated again. The same happens when a variable's type must widen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rulewright.compiler.code import Block, Branch, Environment, Leave, Node
from rulewright.compiler.conversions import Conversions, join, join_all, running_type
from rulewright.compiler.types import NEVER, Type, UnsupportedError, Value


class RetryError(Exception):
    """Something was learnt that earlier lines of the translation needed."""


class UnreachableError(Exception):
    """What was being evaluated never yields a value."""


@dataclass
class Learnt:
    """What survives from one attempt at a function to the next."""

    variables: dict[str, Type] = field(default_factory=dict)
    maybe_unset: set[str] = field(default_factory=set)
    returns: Type = NEVER


class Flow(Conversions):
    def __init__(self, learnt: Learnt) -> None:
        super().__init__()
        self.learnt = learnt
        self.names: Environment = {}
        self.reachable = True
        self._variables: dict[str, tuple[str, ...]] = {}
        self._set_flags = {name: self.temporary("b", "False") for name in sorted(learnt.maybe_unset)}

    def _variable(self, name: str) -> Value:
        kind = self.learnt.variables[name]
        if name not in self._variables:
            self._variables[name] = tuple(self.name(slot, "_variable") for slot in kind.slots)
        return Value(kind, self._variables[name])

    def assign(self, name: str, value: Value) -> None:
        if name not in self.learnt.variables:
            self.names[name] = self.hold(value)
            return
        before = self.learnt.variables[name]
        kind = self.learnt.variables[name] = join(before, running_type(value.type))
        if kind != before and name in self._variables:
            raise RetryError
        variable, parts = self._variable(name), self.convert(value, kind).parts
        if parts:
            self.line(f"{', '.join(variable.parts)} = {', '.join(parts)}")
        if name in self._set_flags:
            self.line(f"{self._set_flags[name]} = True")
        self.names[name] = variable

    def read(self, name: str) -> Value:
        if name in self.names:
            return self.names[name]
        if name not in self.learnt.variables:
            self.learnt.variables[name] = NEVER
            raise RetryError
        if self.learnt.variables[name] is NEVER:
            raise UnsupportedError(f"{name.rpartition(':')[2]} is read before it is given a value")
        if name not in self.learnt.maybe_unset:
            self.learnt.maybe_unset.add(name)
            raise RetryError
        self.require(self._set_flags[name])
        return self._variable(name)

    def forget(self, names: Iterable[str]) -> None:
        """A loop assigns to these, so what is known of them no longer holds."""
        for name in self.names.keys() & set(names):
            if name in self.learnt.variables:
                self.names[name] = self._variable(name)
            else:
                del self.names[name]

    def _merge(self, paths: list[Environment]) -> None:
        self.reachable = bool(paths)
        if not paths:
            return
        merged: Environment = {}
        for name in set.intersection(*map(set, paths)):
            values = list(dict.fromkeys(path[name] for path in paths))
            if len(values) == 1:
                merged[name] = values[0]
            elif name in self.learnt.variables:
                merged[name] = self._variable(name)
            elif values[0].parts and all(value.parts == values[0].parts for value in values):
                merged[name] = Value(join_all(value.type for value in values), values[0].parts)
        self.names = merged

    def fault(self) -> Value:
        self.require("False")
        return self.never_returns()

    def never_returns(self) -> Value:
        self.line("return UNREACHABLE")
        self.reachable = False
        raise UnreachableError

    def attempt(self, work: Callable[[], Value | None]) -> Value:
        try:
            result = work()
        except UnreachableError:
            return Value(NEVER)
        return result if result is not None and self.reachable else Value(NEVER)

    def choose(
        self, condition: Value, then: Callable[[], Value | None], otherwise: Callable[[], Value | None]
    ) -> Value:
        """Branches on a bool, and joins what the two sides give."""
        if condition.is_known:
            return (then if condition.known else otherwise)() or Value(NEVER)
        before, paths = self.names, []
        sides: list[tuple[list[Node], Value]] = []
        for side in (then, otherwise):
            self.names, self.reachable = dict(before), True
            with self.into([]) as nodes:
                sides.append((nodes, self.attempt(side)))
            if self.reachable:
                paths.append(self.names)
        self._merge(paths)
        result = self._join_sides(condition, sides)
        if not self.reachable:
            raise UnreachableError
        return result

    def _join_sides(self, condition: Value, sides: list[tuple[list[Node], Value]]) -> Value:
        (then, first), (otherwise, second) = sides
        kind = join(first.type, second.type)
        names = tuple(self.name(slot) for slot in kind.slots)
        for nodes, value in sides:
            if value.type is not NEVER and names:
                with self.into(nodes):
                    self.line(f"{', '.join(names)} = {', '.join(self.convert(value, kind).parts)}")
        if then or otherwise:
            self.nodes.append(Branch(condition.code, then, otherwise))
        return Value(kind, names)

    @contextmanager
    def block(self, *, loops: bool = False) -> Iterator[Block]:
        block = Block(loops)
        self.nodes.append(block)
        try:
            with self.into(block.body):
                yield block
        except UnreachableError:
            pass
        self._merge(block.exits + ([self.names] if self.reachable and not loops else []))
        if not self.reachable:
            raise UnreachableError

    def leave(self, block: Block) -> Value:
        block.exits.append(dict(self.names))
        self.nodes.append(Leave(block))
        self.reachable = False
        raise UnreachableError
