"""Makes the sets in users' code iterate in sorted order, so that a seed gives one result in every process and mode.

CPython orders a set by hash, and the hashes of strings, Enum members and objects differ from one process to the next.
That cannot be changed once Python has started. So users' code is compiled with each expression that makes a set
wrapped in a call, which turns it into one that iterates in the order of `order_key`.
"""

from __future__ import annotations

import ast
import hashlib
import linecache
import sys
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any

from rulewright.engine.constants import Constant
from rulewright.engine.inspecting import (
    codes_within,
    filled_cells,
    is_users,
    names_used,
    rebind,
    without_addresses,
    wrapped_by,
)
from rulewright.engine.state import Struct

_ORDER, _HASH, _FACTORY = "__sorted_if_set__", "__repeatable_hash__", "__sorted_set__"
_SELF_SORTING = {int}, {str}
_DEEPEST_OBJECT = 2
_TAKE_FACTORIES = "defaultdict", ".defaultdict", "field", ".field", "map"
_SET_OPERATORS = ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub


def order_key(item: Any, depth: int = _DEEPEST_OBJECT) -> tuple[Any, ...]:
    """Orders things of any types by their contents, and never by where they lie in the process's memory."""
    if item is None:
        return (0,)
    if isinstance(item, int | float | Real):
        return 1, item
    if isinstance(item, str):
        return 2, item
    if isinstance(item, tuple | list):
        return 3, [order_key(part, depth) for part in item]
    kind = type(item).__qualname__
    if isinstance(item, Enum):
        return 4, kind, getattr(item, "_sort_order_", -1), str(item)
    if isinstance(item, Constant):
        return 5, item.name, kind
    if isinstance(item, type | FunctionType):
        return 6, item.__qualname__
    if isinstance(item, Struct):
        return 7, item._at, kind
    if isinstance(item, frozenset | set):
        return 8, sorted(order_key(part, depth) for part in item)
    if is_dataclass(item) and type(item).__hash__ is not object.__hash__:
        return 9, [order_key(getattr(item, field.name), depth) for field in fields(item) if field.compare], kind
    if attributes := getattr(item, "__dict__", None):  # Plain objects may lead round in a circle.
        return 10, kind, [order_key(part, depth - 1) for part in attributes.values()] if depth else []
    return 11, without_addresses(repr(item))


def _key_for(items: list[Any]) -> Any:
    return None if set(map(type, items)) in _SELF_SORTING else order_key


def _in_order(items: list[Any]) -> Iterator[Any]:
    return iter(sorted(items, key=_key_for(items)))


class SortedSet(set[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return _in_order(list(super().__iter__()))

    def pop(self) -> Any:
        """Takes the first in order."""
        if not (items := list(super().__iter__())):
            return super().pop()
        self.remove(first := min(items, key=_key_for(items)))
        return first

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "set()"


class SortedFrozenSet(frozenset[Any]):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return _in_order(list(super().__iter__()))

    def __repr__(self) -> str:
        return f"frozenset({{{', '.join(map(repr, self))}}})" if self else "frozenset()"


_SORTED: dict[type, Any] = {set: SortedSet, frozenset: SortedFrozenSet}


def sorted_if_set(value: Any) -> Any:
    return _SORTED[type(value)](value) if type(value) in _SORTED else value


def _sorting(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: sorted_if_set(method(*arguments))


for _plain, _sorted in _SORTED.items():
    for _name in ("copy", "difference", "intersection", "symmetric_difference", "union"):
        setattr(_sorted, _name, _sorting(getattr(_plain, _name)))
    for _name in ("and", "or", "sub", "xor", "rand", "ror", "rsub", "rxor"):
        setattr(_sorted, f"__{_name}__", _sorting(getattr(_plain, f"__{_name}__")))


def _hashes_alike_everywhere(value: Any) -> bool:
    return all(map(_hashes_alike_everywhere, value)) if isinstance(value, tuple) else isinstance(value, Real)


def repeatable_hash(value: Any) -> int:
    usual = hash(value)
    if _hashes_alike_everywhere(value):
        return usual
    return int.from_bytes(hashlib.blake2b(repr(order_key(value)).encode(), digest_size=8).digest(), signed=True)


HELPERS = {_ORDER: sorted_if_set, _HASH: repeatable_hash, _FACTORY: SortedSet}
"""The names that code from `compile_sorted` must find among its globals or builtins."""


def _is_call_of(node: ast.AST, *names: str) -> bool:
    """Also `set.union(...)` and `mapping.keys()`."""
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Attribute):
        return f".{node.func.attr}" in names or getattr(node.func.value, "id", "") in names
    return getattr(node.func, "id", "") in names


class _Rewriter(ast.NodeTransformer):
    def __init__(self, left_alone: set[str | None]) -> None:
        self._left_alone = left_alone
        """Names that may not mean the builtins."""

    def _wrapped(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        return ast.copy_location(ast.Call(ast.copy_location(ast.Name(_ORDER, ast.Load()), node), [node], []), node)

    def visit_Set(self, node: ast.Set) -> ast.AST:
        return self._wrapped(node)

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return self._wrapped(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        of_views = any(_is_call_of(side, ".keys", ".items") for side in (node.left, node.right))
        return self._wrapped(node) if of_views and isinstance(node.op, _SET_OPERATORS) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _is_call_of(node, "set", "frozenset"):
            return self._wrapped(node)
        if "hash" not in self._left_alone and getattr(node.func, "id", "") == "hash":
            node.func = ast.copy_location(ast.Name(_HASH, ast.Load()), node.func)
        elif "set" not in self._left_alone and _is_call_of(node, *_TAKE_FACTORIES):
            node.args = [_as_factory(each) for each in node.args]
            for keyword in node.keywords:
                keyword.value = _as_factory(keyword.value)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """`x in {...}` walks nothing, and CPython makes a constant of it."""
        last = node.comparators[-1]
        self.generic_visit(node)
        if isinstance(last, ast.Set):
            node.comparators[-1] = last
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """An object's own hash must go on agreeing with those of the things that it equals."""
        return (_Rewriter(self._left_alone | {"hash"}) if node.name == "__hash__" else self).generic_visit(node)


def _as_factory(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Name(_FACTORY, ast.Load()), node) if getattr(node, "id", "") == "set" else node


def compile_sorted(text: str | bytes, file: str) -> CodeType:
    """As `compile`, with the same line numbers."""
    tree = ast.parse(text, file)
    return compile(_Rewriter(set(_bound_names(tree))).visit(tree), file, "exec", dont_inherit=True)


def _bound_names(tree: ast.AST) -> Iterator[str | None]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            yield getattr(node, "asname", None) or getattr(node, "name", None) or getattr(node, "arg", None)


def _place(code: CodeType) -> tuple[str, int]:
    return code.co_qualname, code.co_firstlineno


@lru_cache(maxsize=256)
def _rewrites(text: str, file: str) -> dict[CodeType, CodeType]:
    """The code of each function in a source text, as CPython compiles it and as `compile_sorted` does."""
    try:
        plain, rewritten = compile(text, file, "exec", dont_inherit=True), compile_sorted(text, file)
    except SyntaxError:
        return {}
    pairs = zip(sorted(codes_within(plain), key=_place), sorted(codes_within(rewritten), key=_place), strict=False)
    return {old: new for old, new in pairs if _place(old) == _place(new)}


def code_in(text: str) -> frozenset[CodeType]:
    """The code that a function from this source text may have."""
    return frozenset(code for pair in _rewrites(text, "").items() for code in pair)


def is_ordered(function: FunctionType) -> bool:
    """Whether every set that the function makes is a sorted one. It is made so first, where its source is known."""
    if _ORDER in getattr(function, "__builtins__", ()):
        return True
    if _package(function) in ("rulewright", *sys.stdlib_module_names):
        return False
    code = function.__code__
    known = _rewrites("".join(linecache.getlines(code.co_filename, function.__globals__)), code.co_filename)
    if known.get(code, code) != code:
        function.__globals__.update(HELPERS)
        function.__code__ = known[code]
    return code in known or code in known.values()


def sort_sets_of(cls: type, *parts: Any) -> None:
    """For classes that came by plain import or from a notebook, and for the users' code that they name."""
    own_package = {_package(cls)} - {"rulewright"}
    found = [each for each in (cls, *parts) if isinstance(each, type | FunctionType)]
    seen = set(map(id, found))
    for thing in found:
        if not (is_users(thing) or _package(thing) in own_package):
            continue
        for part in _sort_function(thing) if isinstance(thing, FunctionType) else _sort_class(thing):
            for each in (part, *wrapped_by(part)):
                if isinstance(each, type | FunctionType) and id(each) not in seen:
                    seen.add(id(each))
                    found.append(each)


def _package(thing: Any) -> str:
    return str(thing.__module__).partition(".")[0]


def _sort_constants(holder: Any, names: list[str]) -> list[Any]:
    """Returns the values. An empty set is left alone: it is there to be filled, and others may hold it too."""
    values = holder if isinstance(holder, dict) else vars(holder)
    for name in names:
        if type(value := values.get(name)) in _SORTED and value:
            rebind(holder, name, sorted_if_set(value))
    return [values[name] for name in names if name in values]


def _sort_class(cls: type) -> list[Any]:
    return [*cls.__bases__, *_sort_constants(cls, list(vars(cls)))]


def _sort_function(function: FunctionType) -> list[Any]:
    names = names_used(function)
    is_ordered(function)
    parts = _sort_constants(function.__globals__, names)
    for module in [part for part in parts if isinstance(part, ModuleType) and is_users(part)]:
        parts += _sort_constants(module, names)
    return [*parts, *(cell.cell_contents for cell in filled_cells(function).values())]
