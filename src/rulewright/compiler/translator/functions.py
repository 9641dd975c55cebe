"""A function is translated once for each set of argument types, or else written out in place.

In place go the tiny ones, the prelude's, nested ones, and any that takes or gives a closure or an iterator.
"""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from types import FunctionType
from typing import Any

from rulewright.compiler.errors import AlreadyRefusedError, UnsupportedError
from rulewright.compiler.ir import Call, Function, result_type
from rulewright.compiler.joins import alternatives_of, join, running_type
from rulewright.compiler.sources import Frame, Source, source_of
from rulewright.compiler.translator.flow import Name
from rulewright.compiler.translator.memory import HERE
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    NEVER,
    NONE,
    NOTHING,
    REFUSED,
    ClassOf,
    Closure,
    Collection,
    Deferred,
    Generator,
    Known,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    View,
    joined_parts,
    members_of,
    pack,
    record_of,
)
from rulewright.engine.errors import CompileError, DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import is_record, resolve, shape_of, unmarked
from rulewright.engine.machine import STATIC

Body = Callable[..., Value | None]
_DEEPEST_IN_PLACE = 16


@cache
def annotation_of(function: FunctionType, name: str) -> Any:
    try:
        return resolve(function.__annotations__[name], function)
    except (KeyError, NameError, TypeError, AttributeError):
        return Any


def deferred(cls: type[Deferred], source: Source, scope: Frame | None, values: dict[str, Value]) -> Value:
    return Value(
        cls(source, scope, tuple(values), tuple(each.type for each in values.values())), joined_parts(values.values())
    )


def _can_keep(values: Any) -> bool:
    """Whether a callee could leave something from the arena in one of these."""
    return any(value.type.holds((Collection, Deferred)) for value in values)


class Functions(Part):
    _in_property = False

    @property
    def in_relay(self) -> bool:
        return any(hasattr(frame.source.function, "is_relay") for frame in self.frames)

    @contextmanager
    def reading_property(self) -> Iterator[None]:
        self._in_property = True
        try:
            yield
        finally:
            self._in_property = False

    def call(self, source: Source, scope: Frame | None, arguments: dict[str, Value]) -> Value:
        if source.is_generator:
            return deferred(Generator, source, scope, arguments)
        if scope is not None:
            return self._call_nested(source, scope, arguments)
        if source.in_prelude:
            on_its_own = hasattr(source.function, "is_outlined")
        else:
            short = source.is_tiny or (self._in_property and source.in_engine)
            on_its_own = not short or any(frame.source is source for frame in self.frames)
        if not on_its_own or source in self.program.gives_deferred or self._any_deferred(arguments.values()):
            return self.in_place(source, None, arguments)
        self._in_property = False
        written, names = source.function, list(arguments)
        values = [self._as_declared(value, annotation_of(written, name)) for name, value in arguments.items()]

        def body(to: Part, *given: Value) -> Value:
            return to.functions.in_place(source, None, dict(zip(names, given, strict=True)))

        result = self._call_translated(written.__qualname__, source, values, body, written)
        if result is None:
            self.program.gives_deferred.add(source)
        return result or self.in_place(source, None, arguments)

    def generated(
        self,
        name: str,
        key: Any,
        arguments: list[Value],
        body: Body,
        like: FunctionType | None = None,
        resuming: str | None = None,
    ) -> Value:
        """Calls a function that the translator makes up. It returns what the function `like` does, most likely."""
        result = None
        if not self._any_deferred(arguments):
            values = [
                each if isinstance(running_type(each.type), Known | Tuple | Table) else self.conversions.running(each)
                for each in arguments
            ]
            result = self._call_translated(name, (name, key), values, body, like, dispatches=True, resuming=resuming)
        return result or body(self, *arguments) or NOTHING

    def translated(self, function: FunctionType, returns: Type, kinds: tuple[Type, ...]) -> Function:
        """For a function that only the last stage writes calls to."""
        source = source_of(function)

        def body(to: Part, *given: Value) -> Value:
            return to.conversions.running(
                to.functions.in_place(source, None, dict(zip(source.parameters, given, strict=True)))
            )

        return self.program.translate(function.__qualname__, source, kinds, body, lambda: returns, False)

    def _any_deferred(self, values: Any) -> bool:
        return any(each.type.holds(Deferred) for each in values)

    # In place

    def new_frame(self, source: Source, scope: Frame | None) -> Frame:
        self.flow.frames_made += 1
        route = (self.frame.route, self.frame.line, source) if self.frames else ()
        return Frame(source, self.flow.frames_made, scope, route, source.node.lineno)

    @contextmanager
    def within(self, frame: Frame) -> Iterator[Frame]:
        self.frames.append(frame)
        self.program.trail.append(frame)
        try:
            yield frame
        except DefinitionError as error:
            if isinstance(error, CompileError):
                raise
            raise self.program.located(UnsupportedError(str(error))) from None
        except UnsupportedError as error:
            raise self.program.located(error) from None
        finally:
            self.frames.pop()
            self.program.trail.pop()

    def in_place(
        self,
        source: Source,
        scope: Frame | None,
        arguments: dict[str, Value],
        on_yield: Callable[[Value], None] | None = None,
        changed_by_yield: frozenset[Name] = frozenset(),
    ) -> Value:
        if sum(frame.source is source for frame in self.frames) > _DEEPEST_IN_PLACE:
            what = "a generator" if source.is_generator else "a function that takes or gives a function or an iterator"
            raise UnsupportedError(f"{what} cannot call itself in compiled code; use lists")
        flow, frame = self.flow, self.new_frame(source, scope)
        frame.end, frame.on_yield, frame.changed_by_yield = flow.label(), on_yield, changed_by_yield
        frame.is_property, self._in_property = self._in_property, False
        flow.names.update({(frame.number, name): value for name, value in arguments.items()})
        mark = self.heap.mark()
        with self.within(frame):
            flow.path(frame.end, lambda: self._run_body(source))
            if any(edge.value.type is REFUSED for edge in frame.end.edges):
                raise AlreadyRefusedError
            escapes = self._any_deferred(edge.value for edge in frame.end.edges)
            if not escapes:
                flow.captured.discard(frame.number)
            frame.end.frames -= 1
            result = flow.arrive(frame.end)
        if not escapes:
            flow.end_frame(frame.number)
            if not (scope or on_yield or "p" in result.type.slots or _can_keep(arguments.values())):
                self.heap.release(mark)
        return result

    def _run_body(self, source: Source) -> None:
        self.statements.run(source.body)
        if source.node.returns is None or source.nested or source.is_generator:
            return
        promised = self.declared_type(annotation_of(source.function, "return"))
        if promised is not None and NONE not in alternatives_of(promised):
            if source.tests_every_member:
                self.flow.fault()
            self.frame.line = source.node.lineno
            if not source.in_package:
                told = f"{source.node.name} can reach its end without returning {promised}; add a `return`"
                self.statements.note_refusal(UnsupportedError(told))
                self.flow.leave(self.frame.end, Value(REFUSED))  # type: ignore[arg-type]

    # Nested functions

    def _call_nested(self, source: Source, scope: Frame, arguments: dict[str, Value]) -> Value:
        """One that calls itself becomes a function of its own, and is handed the names that it reads."""
        captured: dict[tuple[Frame, str], Value] = {}
        self._capture(source, scope, captured)
        closures = {place: each.type for place, each in captured.items() if isinstance(each.type, Closure)}
        if not any(each.source is source for each in closures.values()):
            return self.in_place(source, scope, arguments)
        if any(each.source.outer_names for each in closures.values()):
            raise UnsupportedError("`nonlocal` does not compile in a function that calls itself; return the value")
        for frame, name in captured:
            captured[frame, name] = self.flow.read((frame.number, name))
        plain = [each for place, each in captured.items() if place not in closures]
        if self._any_deferred([*plain, *arguments.values()]) or any(each.slots for each in closures.values()):
            raise UnsupportedError("a nested function that calls itself cannot use an iterator; make that a list")

        def body(to: Part, *given: Value) -> Value:
            @cache
            def twin(frame: Frame | None) -> Frame | None:
                return frame and to.functions.new_frame(frame.source, twin(frame.scope))

            rest = iter(given[len(arguments) :])
            for frame, name in captured:
                closure = closures.get((frame, name))
                value = Value(replace(closure, scope=twin(closure.scope))) if closure else next(rest)
                to.flow.names[twin(frame).number, name] = value  # type: ignore[union-attr]
            return to.functions.in_place(source, twin(scope), dict(zip(arguments, given, strict=False)))

        key = (
            source,
            tuple((frame.source, name, getattr(closures.get((frame, name)), "source", 0)) for frame, name in captured),
        )
        values = [self._as_declared(each, Any) for each in (*arguments.values(), *plain)]
        result = self._call_translated(source.node.name, key, values, body, None)
        if result is None:
            raise UnsupportedError("a nested function that calls itself cannot return an iterator; return a list")
        return result

    def _capture(self, source: Source, scope: Frame | None, found: dict[tuple[Frame, str], Value]) -> None:
        for name in source.names_used if scope else ():
            frame = scope and scope.holder_of(name)
            if frame is not None and (frame, name) not in found and (frame.number, name) in self.flow.names:
                values = self.flow.possible_values(self.flow.names[frame.number, name])
                found[frame, name] = value = values[0] if len(set(values)) == 1 else NOTHING
                if isinstance(value.type, Closure):
                    self._capture(value.type.source, value.type.scope, found)

    # On their own

    def declared_type(self, annotation: Any) -> Type | None:
        if annotation in (None, type(None)):
            return NONE
        origin = typing.get_origin(annotation) or annotation
        if origin in (Any, Game, str, list, set, dict) or isinstance(annotation, typing.TypeVar):
            return None
        if origin is tuple and typing.get_args(annotation) and Ellipsis not in typing.get_args(annotation):
            items = [self.declared_type(each) for each in typing.get_args(annotation)]
            return None if None in items else Tuple(tuple(items))  # type: ignore[arg-type]
        try:
            return self.memory.type_of(shape_of(annotation))
        except (DefinitionError, TypeError):
            return None

    def _as_declared(self, value: Value, annotation: Any) -> Value:
        """Arguments take their declared types where that loses nothing, so that few versions are compiled."""
        annotation, marks = unmarked(annotation)
        if typing.get_origin(annotation) is type and isinstance(typing.get_args(annotation)[0], typing.TypeVar):
            return value
        if value.is_known:
            is_table = isinstance(value.known, tuple) or record_of(value.type)
            if STATIC in marks or (is_table and not (is_record(annotation) and isinstance(value.known, tuple))):
                return value
        kind = running_type(value.type)
        if isinstance(kind, View | ClassOf | Union) or kind == NONE or "None" in str(annotation):
            declared = self.declared_type(annotation)
            if declared is not None and not kind.holds(Collection) and join(declared, kind) == declared:
                kind = declared
        return self.conversions.convert(value, kind)

    def _call_translated(
        self,
        name: str,
        key: Any,
        arguments: list[Value],
        body: Body,
        like: FunctionType | None,
        dispatches: bool = False,
        resuming: str | None = None,
    ) -> Value | None:
        """None if it gives something deferred, and so must be written in place after all."""
        # A function's own memory is that of the first struct that it is given.
        views = [value for value in arguments if isinstance(value.type, View)]
        world = self.memory.locate(views[0])[0] if views else HERE
        if world != HERE:
            arguments = [self._moved(value, world, inward=True) for value in arguments]
        kinds = self.program.generalised(key, tuple(value.type for value in arguments))
        arguments = list(map(self.conversions.convert, arguments, kinds))
        callee = self.program.translate(name, key, kinds, body, lambda: self._likely_result(like), dispatches)
        assert callee.returns is not None
        if callee.returns.holds(Deferred):
            return None
        self.function.calls.append(callee)
        if callee.returns is REFUSED:
            raise AlreadyRefusedError
        result = self._emit_call(callee, world, arguments, resuming)
        self.aliases.after_call(callee, arguments, world)
        return result if world == HERE else self._moved(result, world, inward=False)

    def _emit_call(self, callee: Function, world: str, arguments: list[Value], resuming: str | None) -> Value:
        code, returns = self.code, callee.returns
        assert returns is not None
        call = Call(callee, code.offset("%memory", world), joined_parts(arguments), code.name("r"), code.new_block())
        call.frees = not ("p" in returns.slots or _can_keep(arguments))
        code.allocations += callee.allocates and not call.frees
        code.block.ending, code.block = call, call.following
        call.resuming, call.place = resuming, self.program.place
        if resuming is not None:
            return NOTHING
        if returns is NEVER:
            self.flow.fault()
        whole = f"{result_type(returns.slots)} {call.result}"
        parts = (code.emit(slot, f"extractvalue {whole}, {place}") for place, slot in enumerate(returns.slots, 1))
        return Value(returns, tuple(parts))

    def _likely_result(self, function: FunctionType | None) -> Type:
        """A first guess at what a function returns, for when it calls itself."""
        if function is None or function.__code__.co_name == "<lambda>":
            return NEVER
        source = source_of(function)
        if not (source.gives_a_value or source.is_generator):
            return NONE
        return (source.in_package and self.declared_type(annotation_of(function, "return"))) or NEVER

    def _moved(self, value: Value, world: str, *, inward: bool) -> Value:
        """A value as it is seen from inside, or on return from, a function whose memory is `world`."""
        kind = value.type
        if isinstance(kind, Union) and kind.holds(View):
            return self.flow.split(value, lambda each: self._moved(each, world, inward=inward))
        if isinstance(kind, Tuple):
            return pack([self._moved(each, world, inward=inward) for each in members_of(value)], kind.record)
        if isinstance(kind, View):
            own, at = self.memory.locate(value)
            moved = (
                (HERE if own == world else self.code.operate("sub nsw", own, world))
                if inward
                else self.code.add(own, world)
            )
            return self.memory.view(kind.classes, moved, at)
        if self.heap.holds_structs(kind):
            raise UnsupportedError("a collection of structs cannot be handed from one game to another")
        return value
