"""Which of Game's verbs a game's rules call. That tells how it can end, and whether it keeps scores."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any

from rulewright.engine.game import Game

_VERBS = {"win", "tie", "lose", "finish", "end_game", "reward", "payoff"}
_OUTCOMES = {"DRAW": "tie", "LOST": "lose"}


class Verbs:
    """`parts` are all the classes, functions and constants that the game's code names."""

    def __init__(self, game: type[Game[Any]], parts: Sequence[Any]) -> None:
        self.called: set[str] = set()
        self.shares_wins = self.reads_payoff = False
        self.reasons: dict[str, None] = {}
        """Those that are written out in a call of `end_game`."""
        self._game = game
        self._others = [part for part in parts if isinstance(part, type) and not issubclass(part, Game)]
        functions = [part for part in parts if isinstance(part, FunctionType) and not in_engine(part)]
        names = {function: set(names_in(function.__code__)) for function in functions}
        self.can_end = any((_VERBS - {"reward", "payoff"} | {"outcome"}) & each for each in names.values())
        """False only where it is certain."""
        for function, used in names.items():
            if used & (_VERBS | _OUTCOMES.keys()):
                self._read(function, used)

    def __contains__(self, verb: str) -> bool:
        return verb in self.called

    def _read(self, function: FunctionType, used: set[str]) -> None:
        try:
            source = inspect.getsource(function)
            tree = ast.parse("if True:\n" + source if source[0].isspace() else source)
        except (OSError, SyntaxError):  # Typed at a prompt, or a lambda in the midst of a line.
            self.called |= {verb for verb in used & _VERBS if not self._is_taken(verb)}
            return
        calls = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            if not isinstance(node, ast.Attribute):
                continue
            if node.attr in _OUTCOMES and ast.unparse(node.value).endswith("Outcome"):
                self.called.add(_OUTCOMES[node.attr])
            elif node.attr in _VERBS and self._is_ours(function, node, is_called=node in calls):
                self._note(function, node.attr, calls.get(node))

    def _is_ours(self, function: FunctionType, node: ast.Attribute, *, is_called: bool) -> bool:
        """A monster's `reward` is not the game's."""
        speaker, verb = ast.unparse(node.value).rpartition(".")[2], node.attr
        if self._is_taken(verb):
            return False
        if speaker in ("self", "super()"):
            return any(function.__qualname__.startswith(f"{base.__qualname__}.") for base in self._game.__mro__)
        return speaker == "game" or (is_called and not any(callable(getattr(cls, verb, None)) for cls in self._others))

    def _is_taken(self, verb: str) -> bool:
        """Whether the author has given a verb another meaning, and not just added to it."""
        own = getattr(self._game, verb)
        extends = isinstance(own, FunctionType) and verb in own.__code__.co_names
        return not (own is getattr(Game, verb) or extends or verb == "payoff")

    def _note(self, function: FunctionType, verb: str, call: ast.Call | None) -> None:
        self.called.add(verb)
        given = [*call.args, *call.keywords] if call else []
        if verb == "win":
            self.shares_wins |= len(given) > 1 or any(isinstance(each, ast.Starred) for each in given)
        elif verb == "payoff":
            self.reads_payoff |= not (function.__name__ == "estimate_payoff" or hasattr(function, "is_measure"))
        elif verb == "end_game":
            written = (getattr(node, "value", None) for each in given for node in ast.walk(each))
            self.reasons |= dict.fromkeys(each for each in written if isinstance(each, str))


def in_engine(function: FunctionType) -> bool:
    return function.__module__.startswith("rulewright.engine.")


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def strings_in(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType | tuple):
        for part in getattr(constant, "co_consts", constant):  # type: ignore[union-attr]
            yield from strings_in(part)
