"""How a value of one type becomes the same value in a wider one, and how a Union is taken apart."""

from __future__ import annotations

from collections.abc import Callable

from rulewright.compiler.errors import MismatchError
from rulewright.compiler.ir import ZEROS
from rulewright.compiler.joins import alternatives_of, family, running_type, same_layout, union_of
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    FALSE,
    NEVER,
    NONE,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    boolean,
    fields_of,
    joined_parts,
    known,
)


def home_in(union: Type, kind: Type) -> Type:
    """The alternative that a type was joined into."""
    group = family(running_type(kind))
    return next(each for each in alternatives_of(union) if family(each) == group)


def tag_of(union: Union, alternative: Type) -> str:
    place = union.alternatives.index(alternative)
    return ("false", "true")[place] if union.slots[0] == "b" else str(place)


def in_union(union: Union, alternative: Type, parts: tuple[str, ...]) -> Value:
    slots = [tag_of(union, alternative), *(ZEROS[slot] for slot in union.slots[1:])]
    for place, part in zip(union.places(alternative), parts, strict=True):
        slots[place] = part
    return Value(union, tuple(slots))


class Conversions(Part):
    def running(self, value: Value) -> Value:
        return self.convert(value, running_type(value.type))

    def convert(self, value: Value, kind: Type) -> Value:
        """`kind` must be the result of joining the value's type with others."""
        if value.type == kind:
            return value
        if value.is_known:
            return Value(kind, self.constants.operands(value.known, kind))
        if same_layout(value.type, kind):
            return Value(kind, value.parts)
        if isinstance(value.type, Union):
            return self.flow.split(value, lambda each: self.convert(each, kind))
        if isinstance(kind, Union):
            home = home_in(kind, value.type)
            return in_union(kind, home, self.convert(value, home).parts)
        if isinstance(kind, Tuple):
            return Value(kind, joined_parts(map(self.convert, fields_of(value) or (), kind.items)))
        if isinstance(kind, Table):
            return self.heap.as_table(value, kind)
        assert isinstance(value.type, OneOf) and isinstance(kind, OneOf), (value.type, kind)
        places = [kind.options.index(option) for option in value.type.options]
        return Value(kind, self.constants.pick(places, value.code, varying=True).parts)

    def select(self, condition: Value, then: Value, otherwise: Value) -> Value:
        """As `then if condition else otherwise`, for two values of one type, with no branch."""
        if condition.is_known:
            return then if condition.known else otherwise
        pairs = zip(then.parts, otherwise.parts, then.type.slots, strict=True)
        return Value(then.type, tuple(self.code.select(condition.code, *pair) for pair in pairs))

    # Unions

    def as_alternative(self, value: Value, alternative: Type) -> Value:
        """Unchecked."""
        if not isinstance(value.type, Union):
            return value
        return Value(alternative, tuple(value.parts[place] for place in value.type.places(alternative)))

    def is_alternative(self, value: Value, alternative: Type) -> Value:
        kind = value.type
        if not isinstance(kind, Union):
            return known(kind == alternative)
        if alternative not in kind.alternatives:
            return FALSE
        tag, wanted = value.parts[0], tag_of(kind, alternative)
        if kind.slots[0] == "b":
            return boolean(tag if wanted == "true" else self.code.negate(tag))
        return boolean(self.code.compare("eq", tag, wanted))

    def restricted(self, value: Value, keep: Callable[[Type], bool]) -> Value:
        """The value, which the caller knows to have one of the types that are kept."""
        kind = union_of(filter(keep, alternatives_of(value.type)))
        if kind is NEVER:
            self.flow.fault()
        if kind == value.type:
            return value
        if not isinstance(kind, Union):
            return self.as_alternative(value, kind)
        return self.flow.split(value, lambda each: self.convert(each, kind) if keep(each.type) else self.flow.fault())

    def without(self, value: Value, excluded: Type) -> Value:
        """A fault if the value has that type."""
        if excluded not in alternatives_of(value.type):
            return value
        self.flow.require(self.comparisons.negated(self.is_alternative(value, excluded)))
        return self.restricted(value, lambda kind: kind != excluded)

    def present(self, value: Value) -> Value:
        """Where Python would fail on None, compiled code faults."""
        return self.without(value, NONE)

    def mismatch(self, value: Value, message: str) -> Value:
        """Python would raise. None is let through to a fault, as code that is never run may well meet it."""
        if value.type == NONE:
            self.flow.fault()
        raise MismatchError(message)
