"""Calls. A function is translated once for each set of argument types, and tiny ones are written in place."""

from __future__ import annotations

import ast
import inspect
import sys
import typing
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from types import FunctionType, MethodType
from typing import Any

from rulewright.compiler import prelude
from rulewright.compiler.code import Block, Function, IfRead
from rulewright.compiler.conversions import join, running_type
from rulewright.compiler.flow import RetryError, UnreachableError
from rulewright.compiler.memory import HERE, locate, plus
from rulewright.compiler.operators import Operators
from rulewright.compiler.sources import Source, source_of
from rulewright.compiler.types import (
    INT,
    NEVER,
    NONE,
    ClassOf,
    Known,
    MemberOf,
    Optional,
    Tuple,
    Type,
    UnsupportedError,
    Value,
    View,
    integer,
    known,
    pack,
    unpack,
)  # fmt: skip
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import Field, is_record, layout, resolve, shape_of, unmarked
from rulewright.engine.machine import STATIC
from rulewright.engine.mistakes import OWN_RANDOM
from rulewright.engine.state import Plain, Region, Struct

MOST_CALLS = 10_000
"""Recursive calls under way at once. Past this is a fault, and not a crash."""

Intrinsic = Callable[..., Value]
INTRINSICS: dict[int, Intrinsic] = {}


@dataclass
class Frame:
    """One function's text being read, whether into a function of its own or in place."""

    source: Source
    prefix: str
    line: int = 0
    on_yield: Callable[[Value], None] | None = None
    end: Block | None = None
    loops: list[tuple[Block, Block]] = field(default_factory=list)


@dataclass(frozen=True)
class Generator(Type):
    """A generator that has not started. It is written in place, in the loop that consumes it."""

    function: FunctionType
    names: tuple[str, ...]
    arguments: tuple[Type, ...]

    @property
    def slots(self) -> str:
        return "".join(each.slots for each in self.arguments)

    def __str__(self) -> str:
        return f"{self.function.__name__}({', '.join(map(str, self.arguments))})"


@cache
def annotation_of(function: FunctionType, name: str) -> Any:
    try:
        return resolve(function.__annotations__[name], function)
    except (KeyError, NameError, TypeError, AttributeError):
        return Any


@cache
def _keywords(names: tuple[str, ...]) -> type:
    """What `**name` is in compiled code: a record, which has the `items` of a dict."""
    record = namedtuple("keywords", names, rename=True)  # type: ignore[misc]
    return type(f"({', '.join(names)})", (record,), {"names": names, "items": prelude.keyword_items})


_signature = cache(inspect.signature)
_IN_PLACE = "a struct lives in a field, so use a List's `add()`, or `queue.attach` for a Rule"
_ONLY_DATA = "of classes, only a NamedTuple or an Enum can be called"
_INSTEAD = {
    "sorted": "call `sort()` on a List field, which may be Scratch",
    **dict.fromkeys(("list", "deque"), "use a List field, which may be Scratch"),
    **dict.fromkeys(("dict", "defaultdict", "Counter"), "use an Array field that is indexed by the key"),
    **dict.fromkeys(("set", "frozenset"), "use an Array[bool] field, or the bits of an int"),
    **dict.fromkeys(("map", "filter", "product", "combinations"), "write a loop"),
    "str": "keep words in `describe_action`, `describe_event` and `picture`",
}
_NOT_OURS = {"numpy", "scipy", *sys.stdlib_module_names}


class Calls(Operators):
    frames: list[Frame]
    callees: list[Function]
    reads: set[tuple[type, str]]
    frames_made = 0
    changing = False

    def note_read(self, cls: type, name: str) -> None:
        self.program.loaded.add((cls, name))
        source = self.frame.source if self.frames else None
        if not (self.changing or (source and (source.in_engine or hasattr(source.function, "is_relay")))):
            self.reads.add((cls, name))

    @property
    def in_relay(self) -> bool:
        return any(hasattr(frame.source.function, "is_relay") for frame in self.frames)

    def only_if_read(self, field: Field) -> AbstractContextManager[object]:
        """What a relay passes on to a bot need not be written if the bot never looks."""
        if not (self.in_relay and issubclass(field.declared_by, Plain) and field.region is not Region.POSITION):
            return nullcontext()
        self.nodes.append(write := IfRead((field.declared_by, field.name), []))
        return self.into(write.body)

    def run_body(self, source: Source) -> None:
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Value:
        raise NotImplementedError

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def checks_overflow(self) -> bool:  # type: ignore[override]
        return not self.frame.source.in_engine

    @contextmanager
    def entered(self, source: Source, arguments: dict[str, Value]) -> Iterator[Frame]:
        self.frames_made += 1
        frame = Frame(source, f"{self.frames_made}.{source.node.name}:", source.node.lineno)
        self.frames.append(frame)
        self.program.trail.append(frame)
        try:
            for name, value in arguments.items():
                self.assign(frame.prefix + name, value)
            yield frame
        except (UnsupportedError, DefinitionError) as error:
            raise self.program.located(error) from None
        finally:
            self.frames.pop()
            self.program.trail.pop()

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if not callee.is_known:
            raise UnsupportedError(f"{callee.type} cannot be called in compiled code")
        target = callee.known
        if isinstance(target, MethodType):
            return self.call(known(target.__func__), [known(target.__self__), *arguments], keywords)
        if id(target) in INTRINSICS:
            try:
                _signature(INTRINSICS[id(target)]).bind(self, *arguments, **keywords)
            except TypeError:
                raise UnsupportedError(f"{target.__name__} does not compile with these arguments") from None
            return INTRINSICS[id(target)](self, *arguments, **keywords)
        if is_record(target):
            return pack(list(self._bind(target, arguments, keywords).values()), target)
        if isinstance(target, type) and issubclass(target, Enum) and len(arguments) == 1:
            return self._member(target, arguments[0])
        module = getattr(target, "__module__", None) or type(getattr(target, "__self__", None)).__module__
        if module.partition(".")[0] in ("random", "_random", "secrets") or module.startswith("numpy.random"):
            raise UnsupportedError(OWN_RANDOM)
        if isinstance(getattr(target, "__self__", None), tuple) and target.__name__ in ("index", "count"):
            return self.attribute(self.running(known(target.__self__)), target.__name__, (arguments, keywords))
        if not isinstance(target, FunctionType) or module.partition(".")[0] in _NOT_OURS:
            name = getattr(target, "__name__", str(callee.type))
            made_in_place = isinstance(target, type) and issubclass(target, Struct)
            advice = _IN_PLACE if made_in_place else _INSTEAD.get(name, _ONLY_DATA * isinstance(target, type))
            raise UnsupportedError(f"{name}() does not compile{advice and '; '}{advice}")
        return self._call_function(target, self._bind(target, arguments, keywords))

    def _bind(self, function: Any, arguments: list[Value], keywords: dict[str, Value]) -> dict[str, Value]:
        signature = _signature(function)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise UnsupportedError(f"{function.__qualname__}(): {error}") from None
        bound = {}
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                named = given.get(name, {})
                bound[name] = pack(list(named.values()), _keywords(tuple(named)))
            elif parameter.kind is parameter.VAR_POSITIONAL:
                bound[name] = pack(list(given.get(name, ())))
            else:
                bound[name] = given[name] if name in given else known(parameter.default)
        return bound

    def _member(self, cls: type[Enum], value: Value) -> Value:
        if value.is_known:
            return self.fold(cls, value.known)
        if value.type == MemberOf(cls):
            return value
        values = tuple(each.value for each in cls)
        if values == tuple(range(len(values))):
            place = self.hold(integer(self.whole(value))).code
            self.require(self.primitive("within", place, str(len(values))))
        else:
            place = self.whole(self.call(known(values.index), [value], {}))
        return Value(MemberOf(cls), (place,))

    def _call_function(self, function: FunctionType, arguments: dict[str, Value]) -> Value:
        source = source_of(function)
        if inspect.isgeneratorfunction(function):
            held = [self.hold(value) for value in arguments.values()]
            kind = Generator(function, tuple(arguments), tuple(value.type for value in held))
            return Value(kind, tuple(part for value in held for part in value.parts))
        if source.is_tiny and all(frame.source is not source for frame in self.frames):
            with self.entered(source, arguments) as frame:
                only: Any = source.body[0] if source.body else ast.Return(lineno=frame.line)
                frame.line = only.lineno
                result = self.evaluate(only.value) if only.value else known(None)
                return result if isinstance(only, ast.Return) else known(None)

        def body(inner: Calls, *values: Value) -> None:
            with inner.entered(source, dict(zip(arguments, values, strict=True))):
                inner.run_body(source)

        values = [self._as_declared(value, annotation_of(function, name)) for name, value in arguments.items()]
        return self._call_translated(function.__qualname__, function, values, body, function)

    def declared_type(self, annotation: Any) -> Type | None:
        if annotation in (None, type(None)):
            return NONE
        if typing.get_origin(annotation) is Game:  # It has no layout, and finding that out is slow.
            return None
        if typing.get_origin(annotation) is tuple and Ellipsis not in typing.get_args(annotation):
            items = [self.declared_type(each) for each in typing.get_args(annotation)]
            return None if None in items else Tuple(tuple(items))  # type: ignore[arg-type]
        try:
            return None if isinstance(annotation, typing.TypeVar) else self.type_of(shape_of(annotation))
        except (DefinitionError, TypeError):
            return None

    def _as_declared(self, value: Value, annotation: Any) -> Value:
        """Arguments take their declared types where that loses nothing, so that few versions are compiled."""
        annotation, marks = unmarked(annotation)
        generic = typing.get_origin(annotation) is type and isinstance(typing.get_args(annotation)[0], typing.TypeVar)
        if generic or (
            value.is_known and (STATIC in marks or (isinstance(value.known, tuple) and not is_record(annotation)))
        ):
            return value
        kind, declared = running_type(value.type), self.declared_type(annotation)
        if isinstance(declared, View | ClassOf | Optional):
            try:
                kind = declared if join(kind, declared) == declared else kind
            except UnsupportedError:
                pass
        return self.convert(value, kind)

    def call_generated(self, name: str, key: Any, arguments: list[Value], body: Callable[..., None]) -> Value:
        values = [
            value if isinstance(running_type(value.type), Known | Tuple) else self.running(value) for value in arguments
        ]
        return self._call_translated(name, key, values, body, None)

    def _call_translated(
        self, name: str, key: Any, arguments: list[Value], body: Callable[..., None], written: FunctionType | None
    ) -> Value:
        # A function's own memory is that of the first struct that it is given.
        views = [value for value in arguments if isinstance(value.type, View)]
        world = locate(views[0])[0] if views else HERE
        if world != HERE:
            arguments = [self._moved(value, world, inward=True) for value in arguments]
        function = self.program.translate(name, key, tuple(value.type for value in arguments), body, written)
        if function.returns is None:
            function.returns = self._promised(written, name)
        if function not in self.callees:
            self.callees.append(function)
        helper = self.helper("call", self.callees.index(function), function.takes, function.returns.slots)
        text = f"{helper}({', '.join(['memory', world, *(part for value in arguments for part in value.parts)])})"
        results = tuple(self.name(slot) for slot in function.returns.slots)
        function.recursive |= not function.done
        if not function.done:
            self._count_calls(1)
        self.line(f"{', '.join(results)} = {text}" if results else text)
        if not function.done:
            self._count_calls(-1)
        if function.returns is NEVER:
            self.never_returns()
        result = Value(function.returns, results)
        return result if world == HERE else self._moved(result, world, inward=False)

    def _promised(self, function: FunctionType | None, name: str) -> Type:
        """What a function returns, asked from within itself."""
        promised = None if function is None else self.declared_type(annotation_of(function, "return"))
        return promised or self.program.assumed.setdefault(name, self.likely_result(function))

    def likely_result(self, function: FunctionType | None) -> Type:
        """A first guess, which is put right if the function turns out to return something else."""
        if function is None:
            return NONE
        gives = any(isinstance(node, ast.Return) and node.value for node in ast.walk(source_of(function).node))
        return self.declared_type(annotation_of(function, "return")) or (INT if gives else NONE)

    def _count_calls(self, change: int) -> None:
        cell = str(layout(self.catalogue.game).fields["_calls"].offset)
        calls = self.temporary("i", f"{self.peek(HERE, cell, 'Game._calls')} + {change}")
        if change > 0:
            self.require(f"{calls} <= {MOST_CALLS}")
        self.poke(HERE, cell, calls, "Game._calls")

    def _moved(self, value: Value, world: str, *, inward: bool) -> Value:
        """A value as it is seen from inside, or on return from, a function whose memory is `world`."""
        if isinstance(value.type, Tuple):
            return pack([self._moved(item, world, inward=inward) for item in unpack(value) or ()], value.type.record)
        if isinstance(value.type, Optional):
            inner = self._moved(Value(value.type.inner, value.parts), world, inward=inward)
            return Value(Optional(inner.type), inner.parts)
        if isinstance(value.type, Generator):
            raise UnsupportedError("a generator cannot be handed to another game")
        if not isinstance(value.type, View):
            return value
        own, at = locate(value)
        moved = (HERE if own == world else f"({own} - {world})") if inward else plus(own, world)
        return self.view(value.type.classes, moved, at)

    def give(self, value: Value) -> Value:
        """Returns from the function being written."""
        before = self.learnt.returns
        kind = self.learnt.returns = join(before, value.type)
        if before is not NEVER and kind != before:
            raise RetryError
        self.line(f"return {', '.join(self.convert(value, kind).parts)}")
        self.reachable = False
        raise UnreachableError
