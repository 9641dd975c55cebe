"""Translates one entry point, and all that it calls, into plain functions over a game's cells."""

from __future__ import annotations

import hashlib
import linecache
import re
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from rulewright.compiler.attributes import RestartError
from rulewright.compiler.calls import Frame
from rulewright.compiler.code import Function
from rulewright.compiler.conversions import join, running_type
from rulewright.compiler.flow import Learnt, RetryError, UnreachableError
from rulewright.compiler.sources import source_of
from rulewright.compiler.statements import Translator
from rulewright.compiler.types import NEVER, Type, UnsupportedError, Value
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.errors import CompileError
from rulewright.engine.world import Mode


class Program:
    def __init__(self, catalogue: Catalogue, mode: Mode, entry: FunctionType, arguments: tuple[Type, ...]) -> None:
        self.catalogue, self.mode = catalogue, mode
        self.undeclared: dict[tuple[type, str], Type] = {}
        """The types of the attributes that bots set without declaring."""
        self.assumed: dict[str, Type] = {}
        """What recursive functions are taken to return, where no annotation says."""
        self.loaded: set[tuple[type, str]] = set()
        self.trail: list[Frame] = []
        source = source_of(entry)

        def body(translator: Translator, *values: Value) -> None:
            with translator.entered(source, dict(zip(entry.__code__.co_varnames, values, strict=False))):
                translator.run_body(source)

        while True:
            self._functions: dict[Any, Function] = {}
            self._symbols: set[str] = set()
            self._written: dict[Function, tuple[Translator, list[str]]] = {}
            try:
                self.entry = self.translate(entry.__qualname__, "entry", arguments, body, entry)
                break
            except RestartError:
                continue
        for function in reachable(self.entry):
            translator, parameters = self._written[function]
            zeros = ", ".join("0" * len(translator.learnt.returns.slots))
            function.text = translator.render(parameters, self.loaded).replace("UNREACHABLE", zeros)

    def translate(
        self, name: str, key: Any, arguments: tuple[Type, ...], body: Callable[..., None], written: FunctionType | None
    ) -> Function:
        if (key, arguments) in self._functions:
            return self._functions[key, arguments]
        function = Function(self._symbol(name, arguments), "".join(each.slots for each in arguments))
        function.dispatches = written is None
        self._functions[key, arguments] = function
        learnt = Learnt()
        while not function.done:
            translator = Translator(self, learnt)
            values = [Value(kind, tuple(translator.name(slot) for slot in kind.slots)) for kind in arguments]
            try:
                body(translator, *values)
            except RetryError:
                continue
            except UnreachableError:
                pass
            function.done = self._settle(function, name, learnt)
        self._written[function] = translator, [part for value in values for part in value.parts]
        function.returns, function.callees, function.reads = learnt.returns, translator.callees, translator.reads
        function.helpers = {helper: description for description, helper in translator.helpers.items()}
        return function

    def _settle(self, function: Function, name: str, learnt: Learnt) -> bool:
        """Whether the function returns what its own recursive calls were promised."""
        promised = function.returns
        if promised is None or promised == learnt.returns:
            return True
        if name in self.assumed and learnt.returns is not NEVER:
            wider = running_type(learnt.returns)
            if wider != self.assumed[name]:
                self.assumed[name] = wider
                raise RestartError
        if join(promised, learnt.returns) != promised:
            raise UnsupportedError(f"{name} calls itself and returns {learnt.returns}, so its annotation must say that")
        learnt.returns = promised
        return False

    def _symbol(self, name: str, arguments: tuple[Type, ...]) -> str:
        """The same from one run to the next, and unmoved by changes elsewhere."""
        digest = hashlib.sha256(" ".join(map(str, arguments)).encode()).hexdigest()[:6]
        symbol = f"{re.sub('[^A-Za-z0-9]+', '_', name)}_{digest}"
        while symbol in self._symbols:
            symbol += "_"
        self._symbols.add(symbol)
        return symbol

    def located(self, error: Exception) -> Exception:
        """The error, at the innermost line that is the author's own."""
        if isinstance(error, CompileError):
            return error
        outside = [frame for frame in self.trail if not frame.source.in_package]
        frame = (
            outside
            or [f for f in self.trail if not f.source.in_engine and "prelude" not in f.source.file]
            or self.trail
        )[-1]
        reason = str(error).rstrip(".") + ("" if str(error).endswith("?") else ".")
        text = linecache.getline(frame.source.file, frame.line).strip()
        return CompileError(f"{frame.source.file}, line {frame.line}: {reason}\n    {text}")


def reachable(root: Function) -> Iterator[Function]:
    """Each function once, callees first."""
    seen: set[Function] = set()

    def walk(function: Function) -> Iterator[Function]:
        if function not in seen:
            seen.add(function)
            for callee in function.callees:
                yield from walk(callee)
            yield function

    return walk(root)
