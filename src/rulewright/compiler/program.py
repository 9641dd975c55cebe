"""Translates one entry point, and all that it calls, into functions over a game's cells.

What a list holds, and what a function that calls itself returns, may be needed before it is known. The program is
then translated again with what has been learnt, until nothing changes.
"""

from __future__ import annotations

import hashlib
import linecache
import re
from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any

from rulewright.compiler.errors import AlreadyRefusedError, UnreachableError, UnsupportedError
from rulewright.compiler.ir import Function, tag_number
from rulewright.compiler.joins import join, running_type
from rulewright.compiler.sources import Frame, Source, source_of
from rulewright.compiler.suspension import Frames
from rulewright.compiler.translator import translator
from rulewright.compiler.translator.memory import hidden_tags
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import INT, NEVER, NOTHING, REFUSED, Deferred, Known, OneOf, Site, Type, Value, View
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.dice import Dice, Odometer
from rulewright.engine.errors import CompileError
from rulewright.engine.game import Game
from rulewright.engine.inspecting import without_addresses
from rulewright.engine.layout import layout
from rulewright.engine.world import Mode

_MOST_PASSES, _FEW_VERSIONS, _MOST_VERSIONS, _MOST_TOLD = 40, 5, 40, 50


class Program:
    def __init__(self, catalogue: Catalogue, mode: Mode, entry: FunctionType, arguments: tuple[Type, ...]) -> None:
        self.catalogue, self.mode = catalogue, mode
        self.trail: list[Frame] = []
        """The frames being read, through all the functions under way."""
        self.gives_deferred: set[Source] = set()
        self.subclasses: dict[type, frozenset[type]] = {}
        self.specials: dict[tuple[Type, str], bool] = {}
        self.cases: dict[tuple[Type, str], list[tuple[list[Any], Any]]] = {}
        self.families: dict[Any, Any] = {}
        self._sites: dict[Any, Site] = {}
        self._results: dict[Any, Type] = {}
        """Of the functions that call themselves."""
        for _ in range(_MOST_PASSES):
            refusals = self._try(source_of(entry), arguments)
            if not (self._outdated or any(site.outgrown for site in self._sites.values())):
                break
        else:
            refusals = [UnsupportedError("a collection or a result is nested ever deeper, which does not compile")]
        if self._converted and self.tests_classes:
            refusals.append(self._converted)
        self.secret_tags = self._find_secrets() if self.frames and not refusals else None
        self.open_tags = set() if catalogue.marks_secrets else set(map(tag_number, hidden_tags(Dice, True)))
        """Those of the dice, where their rolls are no secret."""
        if refusals:
            raise CompileError(_described(refusals))

    def _try(self, source: Source, arguments: tuple[Type, ...]) -> list[UnsupportedError]:
        self.loaded: set[tuple[type, str]] = set()
        self.frames: Frames | None = None
        self.tests_classes = self._outdated = False
        self._converted: UnsupportedError | None = None
        self._functions: dict[Any, Function] = {}
        self._symbols: set[str] = set()
        self._under_way: list[tuple[Any, tuple[Type, ...]]] = []
        for site in self._sites.values():
            site.relied_on = site.outgrown = False

        def body(to: Part, *values: Value) -> Value:
            return to.functions.in_place(source, None, dict(zip(source.parameters, values, strict=True)))

        try:
            self.entry = self.translate(source.function.__qualname__, "entry", arguments, body, lambda: NEVER, False)
        except UnsupportedError as error:
            return [*(each for function in self._functions.values() for each in function.refusals), error]
        except RecursionError:
            return [UnsupportedError("a collection holds itself, or an expression is too deep to compile")]
        return [each for function in self._functions.values() for each in function.refusals]

    def _find_secrets(self) -> set[str] | None:
        """The tags of the cells that some seat cannot see: the hidden ones, and whatever `conceal` changes."""
        game = self.catalogue.game
        if game.public_locals is True:
            return None
        tags = set()
        if self.catalogue.marks_secrets:  # Otherwise a roll is as open in a local as it is in a field.
            tags |= hidden_tags(Odometer, True).union(*map(hidden_tags, (game, *self.catalogue.kinds)))
        if game.secret_actions or game.simultaneous:
            tags |= hidden_tags(layout(game).fields["_chosen"].shape.cls, True)  # type: ignore[attr-defined]
        if game.conceal is not Game.conceal:
            concealing = Program(self.catalogue, self.mode, game.conceal, (View(frozenset([game])), INT))  # type: ignore[arg-type]
            tags |= {each for each in concealing.entry.effects if isinstance(each, str)}
        return set(map(tag_number, tags))

    def site(self, place: Any) -> Site:
        return self._sites.setdefault(place, Site())

    @cached_property
    def any_text(self) -> Type:
        return OneOf(tuple(map(Known, self.catalogue.texts)))

    def note_conversion(self, name: str) -> None:
        """A bot's field is given a value of another class, which only a test of classes could notice."""
        self._converted = self.located(UnsupportedError(f"{name} is given a value of another type than it declares"))

    def generalised(self, key: Any, arguments: tuple[Type, ...]) -> tuple[Type, ...]:
        """An author's function that calls itself with ever new constants would otherwise have no end of versions."""
        earlier = [kinds for other, kinds in self._under_way if other == key]
        if len(earlier) > _MOST_VERSIONS:
            raise UnsupportedError("this function calls itself with ever new types, which does not compile")
        if len(earlier) < _FEW_VERSIONS or getattr(key, "in_package", False) or (key, arguments) in self._functions:
            return arguments
        return (
            arguments
            if isinstance(key, tuple) and isinstance(key[0], str)
            else tuple(map(join, earlier[-1], arguments))
        )

    def translate(
        self,
        name: str,
        key: Any,
        arguments: tuple[Type, ...],
        body: Callable[..., Value | None],
        guess: Callable[[], Type],
        dispatches: bool,
    ) -> Function:
        if (function := self._functions.get((key, arguments))) is not None:
            if function.returns is None:
                function.returns = self._results.get(function.identity) or guess()
            return function
        names, takes = " ".join(map(str, arguments)), "".join(each.slots for each in arguments)
        function = Function(self._symbol(name, names), takes, (key, names, takes), dispatches=dispatches)
        self._functions[key, arguments] = function
        self._under_way.append((key, arguments))
        to = translator(self, function)
        values = [Value(kind, tuple(to.code.name(slot) for slot in kind.slots)) for kind in arguments]
        to.code.parameters = [part for value in values for part in value.parts]
        try:
            self._finish(to, body(to, *values) or NOTHING)
        except UnreachableError:
            function.returns = function.returns or NEVER
        except AlreadyRefusedError:
            function.returns = REFUSED
        except UnsupportedError:
            self._functions[object()] = self._functions.pop((key, arguments))  # Its refusals are still told.
            raise
        finally:
            self._under_way.pop()
        function.body, function.done = to.code, True
        return function

    def _finish(self, to: Part, result: Value) -> None:
        function = to.function
        promised = function.returns
        if promised is not None and not result.type.holds(Deferred) and join(promised, result.type) == promised:
            result = to.conversions.convert(result, promised)
        elif promised is not None:
            self._outdated = True
            self._results[function.identity] = join(
                self._results.get(function.identity, NEVER), running_type(result.type)
            )
        function.returns = result.type
        to.code.give(result.type.slots, result.parts)

    def _symbol(self, name: str, arguments: str) -> str:
        """The same from one run to the next, and unmoved by changes elsewhere."""
        digest = hashlib.sha256(without_addresses(arguments).encode()).hexdigest()[:6]
        symbol = f"f_{re.sub('[^A-Za-z0-9]+', '_', name)}_{digest}"
        while symbol in self._symbols:
            symbol += "_"
        self._symbols.add(symbol)
        return symbol

    def _author_frame(self) -> Frame:
        """The innermost one that is the author's own."""
        frames = self.trail[::-1]
        outside = (frame for frame in frames if not frame.source.in_package and "functools" not in frame.source.file)
        shipped = (frame for frame in frames if not (frame.source.in_engine or frame.source.in_prelude))
        return next(outside, None) or next(shipped, frames[0])

    @property
    def place(self) -> str:
        frame = self._author_frame() if self.catalogue.asks and self.trail else None
        return f"{frame.source.file}, line {frame.line}" if frame else ""

    def located(self, error: UnsupportedError) -> UnsupportedError:
        if error.place is None and self.trail:
            error.place = self._author_frame().source.file, self._author_frame().line
        return error


def _described(refusals: list[UnsupportedError]) -> str:
    by_line = {error.place: str(error) for error in reversed(refusals) if not isinstance(error, AlreadyRefusedError)}
    told = []
    for place, reason in sorted(by_line.items(), key=lambda each: each[0] or ("", 0)):
        reason = reason.rstrip(".") + ("" if reason.endswith("?") else ".")
        told.append(
            f"{place[0]}, line {place[1]}: {reason}\n    {linecache.getline(*place).strip()}" if place else reason
        )
    more = [f"And {len(told) - _MOST_TOLD} more."] * (len(told) > _MOST_TOLD)
    return "\n".join(told[:_MOST_TOLD] + more)
