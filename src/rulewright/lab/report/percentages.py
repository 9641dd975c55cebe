"""Finds odds that are given to `by_percent` and do not total 100.

Those made of numbers and parameters are read from the source, however seldom play reaches them.
Those that are worked out in play are caught by the census, and the game is then replayed to find the line.
"""

from __future__ import annotations

import ast
import linecache
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from rulewright.engine.constants import Param, written_name
from rulewright.engine.variant import Variant
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, Place, finding
from rulewright.lab.report.study import Study
from rulewright.runner.match import Match
from rulewright.runner.players import seated

_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


class _UnknownError(Exception):
    """Only play can tell."""


def written_percentages(variant: Variant, classes: Iterable[type]) -> list[Finding]:
    found: dict[object, Finding] = {}
    for cls in (variant.game_class, *classes):
        members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
        for member in members.values():
            function = getattr(member, "fget", member)
            if isinstance(function, FunctionType) and "by_percent" in function.__code__.co_names:
                for place, weights in _odds_in(function, cls, variant):
                    if sum(weights) != 100:
                        found.setdefault((place, *weights), _told(f"{written_name(cls)}'s odds", weights, place))
    return list(found.values())


def played_percentages(study: Study, censuses: Iterable[Census], known: list[Finding]) -> list[Finding]:
    found = {(each.file, each.line): each for each in known}
    for census in censuses:
        variant = census.variant
        for index in census.with_odd_percentages():
            recorder = Match(variant, seated(variant, study.players), study.seed, index).run().recorder
            assert recorder is not None
            for place, weights in recorder.odd_percentages.items():
                new = _told("These odds", weights, Place(*place), study.replay(index) * (variant is study.variant))
                found.setdefault((new.file, new.line), new)
    return [each for each in found.values() if each not in known]


def _told(whose: str, weights: list[int], place: Place, command: str = "") -> Finding:
    total, written = sum(weights), " + ".join(map(str, weights))
    really = ", ".join(f"{weight / total:.1%}" for weight in weights) if total > 0 else "nothing"
    summary = f"{whose} total {total}%, not 100% ({written}). Taken as weights, they come to {really}."
    return finding("percentages", summary, place, command or None)


@cache
def _calls_in(source: str) -> list[ast.Call]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return [call for call in calls if getattr(call.func, "attr", "") == "by_percent"]


def _odds_in(function: FunctionType, cls: type, variant: Variant) -> Iterator[tuple[Place, list[int]]]:
    code = function.__code__
    lines = {line for _, _, line in code.co_lines()}
    names = {name: each for name, each in function.__globals__.items() if name not in code.co_varnames} | {"self": cls}

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Attribute(ast.Name("self"), "game"):
                return variant.game_class
            case ast.Attribute(holder, name) if isinstance(owner := value(holder), type | ModuleType):
                found = getattr(owner, name, None)
                is_setting = isinstance(found, Param) and found.name in variant.values
                return variant.values[found.name] if is_setting else found  # type: ignore[union-attr]
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](whole(left), whole(right))
        raise _UnknownError

    def whole(node: ast.expr) -> int:
        if not isinstance(number := value(node), int):
            raise _UnknownError
        return number

    for call in _calls_in("".join(linecache.getlines(code.co_filename))):
        pairs = [each for each in call.args if isinstance(each, ast.Tuple)]
        if (line := call.func.end_lineno) in lines and line and len(pairs) == len(call.args):
            with suppress(_UnknownError, ZeroDivisionError):
                yield Place(code.co_filename, line), [whole(pair.elts[0]) for pair in pairs]
