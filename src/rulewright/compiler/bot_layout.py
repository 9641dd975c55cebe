"""Lays out a bot's memory, with the attributes that it sets without declaring them."""

from __future__ import annotations

import ast
import inspect
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.sources import source_of
from rulewright.engine.bots import Fact, Shared, bot_params
from rulewright.engine.constants import Param
from rulewright.engine.layout import layout, once_per_class


@dataclass(frozen=True)
class BotLayout:
    params: dict[str, int]
    shared: dict[str, int]
    """Two cells each: an address and a length."""
    undeclared: dict[str, int]
    """The attributes that surely have a value before the first decision. Two cells each: a tag and a number."""
    size: int


def _set_on_self(statements: Any, function: ast.FunctionDef) -> list[str]:
    own = function.args.args[0].arg if function.args.args else None
    return [
        node.attr
        for statement in statements
        for node in ast.walk(statement)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") == own
    ]


def has_default(cls: type, name: str) -> bool:
    return hasattr(cls, name) and not isinstance(getattr(cls, name), Fact)


@once_per_class
def bot_layout(cls: type) -> BotLayout:
    fields, size = layout(cls)
    names = []
    for base in cls.__mro__:
        for method, function in vars(base).items():
            if isinstance(function, FunctionType):
                try:
                    node = source_of(function).node
                except UnsupportedError:
                    continue
                names += [name for name in _set_on_self(node.body, node) if has_default(cls, name)]
                if method in ("__init__", "prepare"):
                    names += _set_on_self([s for s in node.body if isinstance(s, ast.Assign | ast.AnnAssign)], node)
    params = list(bot_params(cls))
    shared = [name for name in dir(cls) if isinstance(getattr(cls, name, None), Shared)]
    undeclared = [
        name
        for name in dict.fromkeys(names)
        if name not in fields and not isinstance(inspect.getattr_static(cls, name, None), Param | property)
    ]
    pairs = {name: size + len(params) + 2 * number for number, name in enumerate(shared + undeclared)}
    return BotLayout(
        {name: size + number for number, name in enumerate(params)},
        {name: pairs[name] for name in shared},
        {name: pairs[name] for name in undeclared},
        size + len(params) + 2 * len(pairs),
    )
