"""Which of Game's verbs a game's rules call. That tells how it can end, and whether it keeps scores."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterable
from enum import Enum
from types import FunctionType
from typing import Any

from rulewright.engine.game import Game
from rulewright.engine.inspecting import codes_within, is_users, may_hold_rules, named_by, names_used, wrapped_by
from rulewright.engine.state import Plain

_ENDINGS = {"win", "tie", "lose", "end_game", "Outcome"}
_VERBS = {"win", "tie", "lose", "end_game", "reward", "payoff", "ask", "ask_all"}
_OUTCOMES = {"DRAW": "tie", "LOST": "lose"}
GAP = "..."


def template_of(node: ast.JoinedStr) -> str:
    return "".join(str(part.value) if isinstance(part, ast.Constant) else GAP for part in node.values)


class Verbs:
    """`parts` are all the classes, functions and constants that the game's code names."""

    def __init__(self, game: type[Game[Any]], parts: Iterable[Any]) -> None:
        self.called: set[str] = set()
        self.shares_wins = self.reads_payoff = False
        self.reasons: dict[str, None] = {}
        """Those that are written out in a call of `end_game`."""
        self.prompts: dict[str, str] = {}
        """The template of each f-string in a function that asks, with a pattern for what it can give."""
        self._game = game
        reached = self._reach(parts)
        self.strings = {part for part in reached if isinstance(part, str)}
        definitions = [part for part in reached if isinstance(part, type | FunctionType)]
        self.not_values = {each for part in definitions for each in (part.__doc__, part.__module__)}
        """Strings that are there for other ends, so that editing a docstring renumbers nothing."""
        self._others = [part for part in reached if isinstance(part, type) and not issubclass(part, Game)]
        names = {part: set(names_used(part)) for part in reached if self._is_authored(part)}
        self.can_end = any(_ENDINGS & used for used in names.values())
        """False only where it is certain."""
        if game._is_played():  # It ends as by `end_game`, when `play` returns.
            self.can_end, self.called = True, {"end_game", "ask"}
        self.classes = [part for part in reached if isinstance(part, type)]
        for function, used in names.items():
            if used & (_VERBS | _OUTCOMES.keys()) and not self._is_replaced(function):
                self._read(function, used)

    def _reach(self, parts: Iterable[Any]) -> list[Any]:
        """Adds the rules that are methods of Enums and records, and every string."""
        found = {id(part): part for part in parts}
        waiting = list(found.values())
        while waiting:
            for part in self._parts_of(waiting.pop()):
                if id(part) not in found:
                    found[id(part)] = part
                    waiting.append(part)
        return list(found.values())

    def _parts_of(self, part: Any) -> Iterable[Any]:
        if isinstance(part, FunctionType):
            constants = (code.co_consts for code in codes_within(part.__code__))
            return (*named_by(part), *constants) if self._is_authored(part) else ()
        if isinstance(part, type):
            another_game = issubclass(part, Game) and not issubclass(self._game, part)
            if another_game or issubclass(part, Plain) or not may_hold_rules(part.__module__, self._game):
                return ()
            names = [name for name in vars(part) if not name.startswith(("_declared", "__pydantic"))]
            return *part.__bases__, *(vars(part)[name] for name in names)
        if isinstance(part, dict):
            return *part, *part.values()
        own = getattr(part, "__dict__", {}).values() if is_users(type(part)) or isinstance(part, Enum) else ()
        items = part if isinstance(part, tuple | list | set | frozenset) else ()
        return type(part), *wrapped_by(part), *own, *items

    def _is_authored(self, part: Any) -> bool:
        if not isinstance(part, FunctionType) or str(part.__module__).startswith("rulewright.engine."):
            return False
        return self._owner_of(part) is not None or may_hold_rules(str(part.__module__), self._game)

    def _owner_of(self, function: FunctionType) -> type | None:
        """The game's class or base of which it is a method."""
        return next((base for base in self._game.__mro__ if vars(base).get(function.__name__) is function), None)

    def _is_replaced(self, function: FunctionType) -> bool:
        owner = self._owner_of(function)
        return owner is not None and not self._is_reached(owner, function.__name__)

    def _is_reached(self, owner: type, name: str) -> bool:
        """Whether each method that overrides `owner`'s calls on to it."""
        bases = self._game.__mro__
        ways_up = {"super", *(base.__name__ for base in bases)}
        overrides = [vars(base)[name] for base in bases[: bases.index(owner)] if name in vars(base)]
        uses = [set(names_used(each)) if isinstance(each, FunctionType) else set() for each in overrides]
        return all(name in used and used & ways_up for used in uses)

    def reaches_ours(self, verb: str) -> bool:
        """False if the author has given one of Game's names another meaning, and not just added to it."""
        return self._is_reached(Game, verb)

    def __contains__(self, verb: str) -> bool:
        return verb in self.called

    def _read(self, function: FunctionType, used: set[str]) -> None:
        try:
            source = inspect.getsource(function)
            tree = ast.parse("if True:\n" + source if source[0].isspace() else source)
        except (OSError, SyntaxError):  # Typed at a prompt, or a lambda in the midst of a line.
            self.called |= {verb for verb in used & _VERBS if self.reaches_ours(verb)}
            return
        for node in ast.walk(tree) if used & {"ask", "ask_all"} else ():
            if isinstance(node, ast.JoinedStr) and (template := template_of(node)).strip(GAP):
                self.prompts[template] = ".*".join(map(re.escape, template.split(GAP)))
                self.strings.add(template)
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
        if not (verb == "payoff" or self.reaches_ours(verb)):
            return False
        if speaker == "game" or (speaker in ("self", "super()") and self._owner_of(function)):
            return True
        return is_called and not any(callable(getattr(cls, verb, None)) for cls in self._others)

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
