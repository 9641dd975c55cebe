"""Rewrites Python's shorthands as the loops that they stand for."""

from __future__ import annotations

import ast
from functools import cache
from types import CodeType, FunctionType

from rulewright.compiler.sources import Source, source_of, stored_names
from rulewright.compiler.types import UnsupportedError

_ITEMS, _ITEM = "_the_items_", "_the_item_"


def listed(node: ast.expr) -> ast.expr:
    """A list that is written out where it is looped over may as well be a tuple."""
    return ast.Tuple([listed(item) for item in node.elts]) if isinstance(node, ast.List) else node


@cache
def as_generator(node: ast.GeneratorExp, outer: Source) -> tuple[FunctionType, tuple[str, ...]]:
    """A generator function, which takes the first iterable and then the values of the names given with it."""
    if any(isinstance(each, ast.NamedExpr) for each in ast.walk(node)):
        raise UnsupportedError(":= does not compile inside a generator expression; write a loop")
    body: ast.stmt = ast.Expr(ast.Yield(node.elt))
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            body = ast.If(test, [body], [])
        body = ast.For(
            loop.target, ast.Name(_ITEMS, ast.Load()) if loop is node.generators[0] else loop.iter, [body], []
        )
    own = frozenset().union(*(stored_names(loop.target) for loop in node.generators))
    used = dict.fromkeys(each.id for each in ast.walk(body) if isinstance(each, ast.Name) and each.id not in own)
    enclosed = outer.function.__code__.co_freevars
    captured = tuple(name for name in used if name != _ITEMS and (outer.is_local(name) or name in enclosed))
    module = ast.parse("def generator(): pass")
    written = module.body[0]
    assert isinstance(written, ast.FunctionDef)
    written.args.args, written.body = [ast.arg(name) for name in (_ITEMS, *captured)], [body]
    ast.fix_missing_locations(ast.copy_location(written, node))
    code = next(each for each in compile(module, outer.file, "exec").co_consts if isinstance(each, CodeType))
    function = FunctionType(code, outer.function.__globals__)
    vars(source_of(function))["node"] = written
    return function, captured


@cache
def with_keys(items: ast.expr, key: ast.expr) -> ast.GeneratorExp:
    """`(item, key(item)) for item in items`, with a lambda written in place."""
    name: str = _ITEM
    worth: ast.expr = ast.Call(key, [ast.Name(name, ast.Load())], [])
    if isinstance(key, ast.Lambda) and len(key.args.args) == 1:
        name, worth = key.args.args[0].arg, key.body
    pair = ast.Tuple([ast.Name(name, ast.Load()), worth], ast.Load())
    loop = ast.comprehension(ast.Name(name, ast.Store()), items, [], 0)
    return ast.fix_missing_locations(ast.copy_location(ast.GeneratorExp(pair, [loop]), items))
