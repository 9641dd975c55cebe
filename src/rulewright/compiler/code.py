"""The plain Python that the translator writes for Numba: numbers, assignments, branches and loops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rulewright.compiler.types import Type, Value

Environment = dict[str, Value]


@dataclass
class Branch:
    condition: str
    then: list[Node]
    otherwise: list[Node]


@dataclass(eq=False)
class Block:
    """Code that can be left from any depth within it. A loop repeats until it is."""

    loops: bool
    body: list[Node] = field(default_factory=list)
    exits: list[Environment] = field(default_factory=list)
    flag: str = ""


@dataclass
class Leave:
    block: Block


@dataclass
class IfRead:
    """Code that is left out unless something in the program reads a field."""

    field: tuple[type, str]
    body: list[Node]


Node = str | Branch | Block | Leave | IfRead


@dataclass(eq=False)
class Function:
    """One translated function. Its text names no other function, so equal texts are compiled once."""

    symbol: str
    takes: str
    returns: Type | None = None
    text: str = ""
    helpers: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    callees: list[Function] = field(default_factory=list)
    reads: set[tuple[type, str]] = field(default_factory=set)
    done: bool = False
    recursive: bool = False
    dispatches: bool = False

    @property
    def weight(self) -> int:
        return self.text.count("\n")


def is_simple(code: str) -> bool:
    """A literal or a temporary, which keeps its value."""
    return re.fullmatch(r"[ifb]\d+|\(?-?\d+\)?|True|False", code) is not None


class Writer:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.helpers: dict[tuple[Any, ...], str] = {}
        self._names = 0

    def name(self, slot: str, suffix: str = "") -> str:
        self._names += 1
        return f"{slot}{self._names}{suffix}"

    def line(self, text: str) -> None:
        self.nodes.append(text)

    def temporary(self, slot: str, code: str) -> str:
        name = self.name(slot)
        self.line(f"{name} = {code}")
        return name

    def hold(self, value: Value) -> Value:
        """The same value, safe from later assignments and cheap to repeat."""
        slots = value.type.slots
        parts = (
            part if is_simple(part) else self.temporary(s, part) for s, part in zip(slots, value.parts, strict=True)
        )
        return Value(value.type, tuple(parts))

    def helper(self, *description: Any) -> str:
        """The name of one of the back end's primitives."""
        return self.helpers.setdefault(description, f"{description[0]}_{len(self.helpers)}")

    def primitive(self, name: str, *arguments: str) -> str:
        return f"{self.helper(name)}({', '.join(arguments)})"

    def require(self, condition: str) -> None:
        """A fault unless the condition holds."""
        self.line(self.primitive("require", condition))

    @contextmanager
    def into(self, nodes: list[Node]) -> Iterator[list[Node]]:
        outer, self.nodes = self.nodes, nodes
        try:
            yield nodes
        finally:
            self.nodes = outer

    def render(self, parameters: list[str], loaded: set[tuple[type, str]]) -> str:
        self._loaded = loaded
        lines = [f"def function({', '.join(['memory', *parameters])}):"]
        self._render(self.nodes, 1, [], lines)
        return "\n".join(lines) + "\n"

    def _render(self, nodes: list[Node], depth: int, within: list[Block], lines: list[str]) -> list[Block]:
        """Returns the outer blocks that these nodes leave by way of a flag, since Python breaks one loop at a time."""
        indent, flagged, start = " " * depth, [], len(lines)
        for node in nodes:
            if isinstance(node, str):
                lines.append(indent + node)
            elif isinstance(node, Branch):
                lines.append(f"{indent}if {node.condition}:")
                flagged += self._render(node.then, depth + 1, within, lines)
                if node.otherwise:
                    lines.append(f"{indent}else:")
                    flagged += self._render(node.otherwise, depth + 1, within, lines)
            elif isinstance(node, IfRead):
                flagged += self._render(node.body if node.field in self._loaded else [], depth, within, lines)
            elif isinstance(node, Leave):
                if node.block is not within[-1]:
                    node.block.flag = node.block.flag or self.name("b", "_left")
                    lines.append(f"{indent}{node.block.flag} = True")
                    flagged.append(node.block)
                lines.append(f"{indent}break")
            elif not (node.loops or node.exits):
                flagged += self._render(node.body, depth, within, lines)
            else:
                opening = len(lines)
                lines.append(f"{indent}while True:")
                left = self._render(
                    node.body if node.loops else [*node.body, "break"], depth + 1, [*within, node], lines
                )
                if node.flag:
                    lines.insert(opening, f"{indent}{node.flag} = False")
                outer = [block for block in dict.fromkeys(left) if block is not node]
                lines += [f"{indent}if {block.flag}: break" for block in outer]
                flagged += outer
        if len(lines) == start:
            lines.append(f"{indent}pass")
        return flagged
