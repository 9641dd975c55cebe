"""Calls: what can be called, and how arguments meet parameters."""

from __future__ import annotations

import dataclasses
import inspect
import re
import sys
from collections.abc import Callable
from enum import Enum
from functools import cache
from math import prod
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType
from typing import Any

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.joins import running_type
from rulewright.compiler.prelude.mappings import Keywords
from rulewright.compiler.sources import Source, source_of
from rulewright.compiler.translator.constants import is_plain
from rulewright.compiler.translator.numbers import number_type
from rulewright.compiler.translator.operators import is_generated
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    INT,
    Closure,
    MemberOf,
    Method,
    OneOf,
    Union,
    Value,
    known,
    members_of,
    pack,
)
from rulewright.engine.layout import record_fields
from rulewright.engine.mistakes import OWN_RANDOM
from rulewright.engine.state import Struct

Intrinsic = Callable[..., Value]
INTRINSICS: dict[Any, Intrinsic] = {}
"""The functions that the translator knows by name. Each takes a part of the translator, and then the arguments."""

_IN_PLACE = "a struct lives in a field, so use a List's `add()`, or `queue.attach` for a Rule"
_ONLY_DATA = "make the class a NamedTuple, or a plain `@dataclass(frozen=True)`"
_WORDS = "keep words in `describe_action`, `describe_event` and `picture`"
_INSTEAD = {
    "print": "run `play`, or `simulate --interpreted`, to use it",
    **dict.fromkeys(("str", "repr", "format"), _WORDS),
    **dict.fromkeys(("copy", "deepcopy"), "copy a list with `list(...)`"),
}
_NOT_OURS = {"numpy", "scipy", *sys.stdlib_module_names}
_OF_CHANCE = re.compile(r"(_?random|secrets|numpy\.random)\b")
_MOST_COMBINATIONS = 20_000
_signature = cache(inspect.signature)


def intrinsic(*targets: Any) -> Callable[[Intrinsic], Intrinsic]:
    def register(translate: Intrinsic) -> Intrinsic:
        INTRINSICS.update(dict.fromkeys(targets, translate))
        return translate

    return register


def _package_of(target: Any) -> str:
    """By where a function's code is, since a decorator copies its other marks."""
    if isinstance(target, FunctionType):
        return str(target.__globals__.get("__name__"))
    return getattr(target, "__module__", None) or type(getattr(target, "__self__", None)).__module__


class Calls(Part):
    def invoke(self, function: Any, /, *arguments: Value, **keywords: Value) -> Value:
        return self.call(known(function), list(arguments), keywords)

    def may_translate(self, function: FunctionType) -> bool:
        package = _package_of(function)
        orders = package == "functools" and "_from_" in function.__code__.co_name  # Of `total_ordering`.
        return orders or package.partition(".")[0] not in _NOT_OURS

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        kind = callee.type
        if isinstance(kind, Union | OneOf):
            spread = self.flow.split if isinstance(kind, Union) else self.constants.each
            return spread(callee, lambda each: self.call(each, arguments, keywords))
        if isinstance(kind, Method):
            return self.attributes.get(Value(kind.receiver, callee.parts), kind.name, (arguments, keywords))
        if isinstance(kind, Closure):
            defaults = dict(zip(kind.names, members_of(callee), strict=True))
            return self.functions.call(kind.source, kind.scope, self._bind(kind.source, defaults, arguments, keywords))
        if not callee.is_known or not callable(callee.known):
            called = self.operators.special(callee, "__call__", *arguments) if not keywords else None
            return called or self.conversions.mismatch(callee, f"{kind} cannot be called in compiled code")
        return self._call_constant(callee.known, arguments, keywords)

    def _call_constant(self, target: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if (
            isinstance(target, FunctionType | BuiltinMethodType | MethodDescriptorType | type)
            or target is object.__init__
        ):
            if (translate := INTRINSICS.get(target)) is not None:
                try:
                    _signature(translate).bind(self, *arguments, **keywords)
                except TypeError:
                    raise UnsupportedError(f"{target.__name__} does not compile with these arguments") from None
                return translate(self, *arguments, **keywords)
        package = _package_of(target)
        if _OF_CHANCE.match(package) or _OF_CHANCE.match(str(getattr(target, "__module__", ""))):
            raise UnsupportedError(OWN_RANDOM)
        if isinstance(target, FunctionType) and self.may_translate(target):
            source = source_of(target)
            return self.functions.call(source, None, self._bind(source, _defaults(target), arguments, keywords))
        if isinstance(target, MethodType) and target.__func__.__name__ != "_make":
            return self.call(known(target.__func__), [known(target.__self__), *arguments], keywords)
        if isinstance(target, MethodDescriptorType) and arguments:
            return self.attributes.get(arguments[0], target.__name__, (arguments[1:], keywords))
        if isinstance(target, type) and record_fields(target) is not None:
            return self._record(target, arguments, keywords)
        if isinstance(target, type) and issubclass(target, Enum) and len(arguments) == 1 and not keywords:
            return self.flow.split(arguments[0], lambda each: self._member(target, each))
        name = getattr(target, "__name__", type(target).__name__)
        if hasattr(target, "__wrapped__"):
            raise UnsupportedError(f"{name} has a decorator that does not compile; take it off")
        is_class = isinstance(target, type)
        advice = _IN_PLACE if is_class and issubclass(target, Struct) else _INSTEAD.get(name, "")
        advice = advice or (_ONLY_DATA if is_class and package.partition(".")[0] not in _NOT_OURS else "")
        raise UnsupportedError(f"{name}() does not compile{advice and '; '}{advice}")

    def _bind(
        self, source: Source, defaults: dict[str, Value], arguments: list[Value], keywords: dict[str, Value]
    ) -> dict[str, Value]:
        taken = source.node.args
        names = [each.arg for each in (*taken.posonlyargs, *taken.args)]
        bound, extra = dict(zip(names, arguments, strict=False)), {}
        problem = "too many positional arguments" if len(arguments) > len(names) and not taken.vararg else ""
        for name, value in keywords.items():
            if not any(each.arg == name for each in (*taken.args, *taken.kwonlyargs)):
                extra[name] = value
                problem = problem if taken.kwarg else f"got an unexpected keyword argument {name!r}"
            elif name in bound:
                problem = f"multiple values for argument {name!r}"
            else:
                bound[name] = value
        if taken.vararg:
            bound[taken.vararg.arg] = pack(arguments[len(names) :])
        if taken.kwarg:
            bound[taken.kwarg.arg] = pack([known(tuple(extra)), pack(list(extra.values()))], Keywords)
        bound = defaults | bound
        for name in source.parameters:
            problem = problem or ("" if name in bound else f"missing a required argument: {name!r}")
        if problem:
            raise MismatchError(f"{source.node.name if source.nested else source.function.__qualname__}(): {problem}")
        return {name: bound[name] for name in source.parameters}

    def _record(self, cls: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        maker = next(base for base in cls.__mro__ if "__new__" in vars(base))
        if issubclass(cls, tuple):
            usual = "_fields" in vars(maker) and cls.__init__ is object.__init__
        else:
            fields = dataclasses.fields(cls)
            plain = all(each.init and each.default_factory is dataclasses.MISSING for each in fields)
            usual = plain and maker is object and is_generated(cls.__init__)
            usual = usual and len(_signature(cls).parameters) == len(fields)
        if not usual:
            raise UnsupportedError(f"{cls.__name__} is made in a way of its own, which does not compile")
        signature = _signature(cls)
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise MismatchError(f"{cls.__name__}(): {error}") from None
        names = record_fields(cls) or ()
        record = pack([given.get(name) or known(signature.parameters[name].default) for name in names], cls)
        if hasattr(cls, "__post_init__") and not issubclass(cls, tuple):
            self.attributes.call(record, "__post_init__")
        return record

    def _member(self, cls: type[Enum], value: Value) -> Value:
        """A value that names no member is a fault, so the interpreter sees to `_missing_` and to Flags."""
        if running_type(value.type) == MemberOf(cls):
            return value
        values = tuple(each._value_ for each in cls)
        if value.is_known and is_plain(value.known) and is_plain(values):
            return known(list(cls)[self.constants.fold(values.index, value.known).known])
        counted = all(type(each) is int for each in values) and values == tuple(
            range(values[0], values[0] + len(values))
        )
        if counted and number_type(value.type) is INT and not self.operators.has_special(value, "__eq__"):
            place = self.code.operate("sub", self.numbers.whole(value), values[0])
            self.code.require(self.code.compare("ult", place, len(values)))
        else:
            place = self.numbers.whole(self.attributes.call(known(values), "index", value))
        return Value(MemberOf(cls), (place,))

    def on_constants(
        self, function: Callable[..., Any], arguments: list[Value], keywords: dict[str, Value] | None = None
    ) -> Value:
        """One of Python's functions of text, worked out now for each string that an argument may be."""
        named = keywords or {}
        every = [*arguments, *named.values()]
        for place, each in enumerate(every):
            if isinstance(each.type, Union):
                return self.flow.split(each, lambda one, at=place: self._again(function, every, named, at, one))  # type: ignore[misc]
        every = [self.comparisons.plain_text(each) if self.operators.is_text(each) else each for each in every]
        options = [
            self.constants.candidates(each) if isinstance(each.type, OneOf) or each.is_known else None for each in every
        ]
        if not all(each is not None and all(map(is_plain, each)) for each in options):
            raise UnsupportedError(f"{function.__name__} compiles only for constant strings; {_WORDS}")
        varying = [place for place, each in enumerate(every) if not each.is_known]
        if prod(len(each or ()) for each in options) > _MOST_COMBINATIONS:
            raise UnsupportedError(f"too many strings could meet in this {function.__name__}; use numbers or an Enum")
        if len(varying) > 1:
            return self.constants.each(
                every[varying[0]], lambda one: self._again(function, every, named, varying[0], one)
            )

        def answer(option: Any = None) -> Any:
            given = [each.known if each.is_known else option for each in every]
            result = function(*given[: len(arguments)], **dict(zip(named, given[len(arguments) :], strict=True)))
            return tuple(result) if isinstance(result, list) else result

        result = self.constants.look_up(every[varying[0]] if varying else known(None), answer)
        return self.invoke(list, result) if function.__name__.endswith(("split", "splitlines")) else result

    def _again(self, function: Any, every: list[Value], named: dict[str, Value], place: int, value: Value) -> Value:
        every = [*every[:place], value, *every[place + 1 :]]
        count = len(every) - len(named)
        return self.on_constants(function, every[:count], dict(zip(named, every[count:], strict=True)))


def _defaults(function: FunctionType) -> dict[str, Value]:
    code, given = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[code.co_argcount - len(given) : code.co_argcount]
    every = dict(zip(names, given, strict=True)) | (function.__kwdefaults__ or {})
    return {name: known(value) for name, value in every.items()}
