"""The types that the translator infers, and the machine numbers that stand for a value of each."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.engine.game import Game
from rulewright.engine.layout import record_fields

if TYPE_CHECKING:
    from rulewright.compiler.sources import Frame, Source


@dataclass(frozen=True)
class Type:
    @cached_property
    def slots(self) -> str:
        """A letter for each machine number: i a 64-bit integer, f a float, b a truth value, p a collection."""
        return "i"

    @property
    def members(self) -> tuple[Type, ...]:
        """The types of the values that a value of this type carries with it."""
        return ()

    def holds(self, wanted: Any) -> bool:
        """Whether this, or any type that it carries, is of the class `wanted`."""
        return isinstance(self, wanted) or any(each.holds(wanted) for each in self.members)


@dataclass(frozen=True)
class Compound(Type):
    """Its members' slots, one after another."""

    @cached_property
    def slots(self) -> str:
        return "".join(each.slots for each in self.members)


@dataclass(frozen=True)
class Scalar(Type):
    name: str
    letters: str

    @cached_property
    def slots(self) -> str:
        return self.letters

    def __str__(self) -> str:
        return self.name


INT, BOOL, FLOAT = Scalar("int", "i"), Scalar("bool", "b"), Scalar("float", "f")
PARAM = Scalar("Param", "i")
NEVER = Scalar("nothing", "")
"""The type of what does not return, and of the items of a list that is always empty."""
REFUSED = Scalar("refused", "")
"""The result of a function whose `return` does not compile."""
UNSET = Scalar("unset", "")
"""The type of a local name on a path that has not given it a value."""


@dataclass(frozen=True)
class Formatted(Compound):
    """An f-string. It can be passed on, as a prompt or a message, but never looked at."""

    template: str

    def __str__(self) -> str:
        return "a formatted string"


def _identity(value: Any) -> Any:
    """Equal only for constants that no code could tell apart, as 1 and True or 0.0 and -0.0 can be."""
    cls = type(value)
    if cls is int or cls is str:
        return value
    if isinstance(value, tuple) and not isinstance(value, Enum):
        return cls, tuple(map(_identity, tuple.__iter__(value)))
    return (cls, repr(value)) if cls in (float, range, slice) else (id(value),)


@dataclass(frozen=True)
class Known(Compound):
    """One Python object, known while compiling."""

    value: Any = field(compare=False)
    identity: Any = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "identity", _identity(self.value))

    def __str__(self) -> str:
        if isinstance(self.value, type):
            return self.value.__qualname__
        plain = self.value is None or type(self.value) in (int, float, bool, str) or isinstance(self.value, Enum)
        return repr(self.value) if plain or hasattr(self.value, "name") else type(self.value).__name__


NONE = Known(None)


@dataclass(frozen=True)
class OneOf(Type):
    """One of some constants of one class, such as strings or functions, by its place. Strings are in order."""

    options: tuple[Known, ...]

    def __str__(self) -> str:
        return type(self.options[0].value).__name__


@dataclass(frozen=True)
class MemberOf(Type):
    cls: type[Enum]

    def __str__(self) -> str:
        return self.cls.__name__


@dataclass(frozen=True)
class ConstantOf(Type):
    family: type

    def __str__(self) -> str:
        return self.family.__name__


def common_base(classes: frozenset[type]) -> type:
    first = min(classes, key=lambda cls: (len(cls.__mro__), cls.__qualname__), default=object)
    return next(base for base in first.__mro__ if all(issubclass(cls, base) for cls in classes))


@dataclass(frozen=True)
class ClassOf(Type):
    classes: frozenset[type]

    def __str__(self) -> str:
        return f"type[{common_base(self.classes).__qualname__}]"


@dataclass(frozen=True)
class View(Type):
    """A struct of one of `classes`, by its address. A foreign one first says where its game's memory is."""

    classes: frozenset[type]
    foreign: bool = False

    @cached_property
    def is_game(self) -> bool:
        """The game is at address 0, which need not be carried about."""
        return len(self.classes) == 1 and issubclass(next(iter(self.classes)), Game)

    @cached_property
    def slots(self) -> str:
        return "i" * (self.foreign + (not self.is_game))

    def __str__(self) -> str:
        return self._name

    @cached_property
    def _name(self) -> str:
        base = common_base(self.classes)
        return f"the {base.__name__} {base._field}" if getattr(base, "_field", "") else base.__qualname__  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Union(Type):
    """A value that remembers which of several types it has: a tag, and then slots that the alternatives share.

    Slots that the present alternative does not use are zero, so equal values are equal numbers.
    """

    alternatives: tuple[Type, ...]

    @cached_property
    def slots(self) -> str:
        shared = (letter * max(each.slots.count(letter) for each in self.alternatives) for letter in "ifbp")
        return ("b" if len(self.alternatives) == 2 else "i") + "".join(shared)

    @property
    def members(self) -> tuple[Type, ...]:
        return self.alternatives

    def places(self, alternative: Type) -> list[int]:
        """Which of the union's slots hold those of an alternative."""
        slots = alternative.slots
        return [self.slots.index(letter, 1) + slots.count(letter, 0, place) for place, letter in enumerate(slots)]

    def __str__(self) -> str:
        return " | ".join(map(str, reversed(self.alternatives)))


@dataclass(frozen=True)
class Tuple(Compound):
    """A tuple whose length is known, or with `record` a NamedTuple or a frozen dataclass."""

    items: tuple[Type, ...]
    record: Any = None

    @property
    def members(self) -> tuple[Type, ...]:
        return self.items

    def __str__(self) -> str:
        return self.record.__name__ if self.record else f"tuple[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class Table(Type):
    """A tuple of any length."""

    item: Type

    @cached_property
    def slots(self) -> str:
        return "p"

    @property
    def members(self) -> tuple[Type, ...]:
        return (self.item,)

    def __str__(self) -> str:
        return f"tuple[{self.item}, ...]"


@dataclass(eq=False)
class Site:
    """A place in the code that makes collections. What they hold is learnt from all that is ever put in them.

    Sites whose collections meet in one name are merged, by union-find.
    """

    item: Type = NEVER
    merged_into: Site | None = None
    relied_on: bool = False
    """Code has been written that depends on `item`."""
    outgrown: bool = False
    """`item` has changed since, so that code must be written again."""
    _naming: bool = False

    @property
    def root(self) -> Site:
        return self if self.merged_into is None else self.merged_into.root

    def __str__(self) -> str:
        root = self.root
        if root._naming:
            return "..."
        root._naming = True
        name, root._naming = str(root.item), False
        return name


@dataclass(frozen=True)
class Collection(Type):
    """A list, set or dict that lives in the arena. A dict's items are pairs."""

    cls: type
    site: Site
    factory: Any = None
    """Of a defaultdict."""
    ordered: bool = True
    """False for a set that the interpreter would walk in the order of its hashes."""
    given_to: type | None = None
    """The class of the field that it has been copied into, after which it may only be read."""

    @cached_property
    def slots(self) -> str:
        return "p"

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.site}]"


@dataclass(frozen=True)
class Buffer(Type):
    """A flat array from outside, by its address and length. `code` is q, i, B, f or d, as in the `array` module."""

    code: str

    @cached_property
    def slots(self) -> str:
        return "ii"

    def __str__(self) -> str:
        return f"buffer[{self.code}]"


@dataclass(frozen=True)
class Method(Compound):
    """A method that has been taken from its object, as in `key=self.score`."""

    receiver: Type
    name: str

    @property
    def members(self) -> tuple[Type, ...]:
        return (self.receiver,)

    def __str__(self) -> str:
        return f"the method {self.name} (call it, as {self.name}(...))"


@dataclass(frozen=True)
class Deferred(Compound):
    """Code that is yet to run. It is written out where it is used, so whatever takes or gives one is too."""

    source: Source
    scope: Frame | None
    """The frame whose local names it can see."""
    names: tuple[str, ...]
    values: tuple[Type, ...]

    @property
    def members(self) -> tuple[Type, ...]:
        return self.values


@dataclass(frozen=True)
class Closure(Deferred):
    """A nested function or a lambda, with the defaults of its parameters."""

    def __str__(self) -> str:
        return f"the function {self.source.node.name}"


@dataclass(frozen=True)
class Generator(Deferred):
    """An iterator that has not started, with its arguments. It can be used once."""

    def __str__(self) -> str:
        return "an iterator"


class Value(NamedTuple):
    """A type, and for each of its slots an operand of LLVM's: a register or a literal."""

    type: Type
    parts: tuple[str, ...] = ()

    @property
    def is_known(self) -> bool:
        return isinstance(self.type, Known)

    @property
    def known(self) -> Any:
        assert isinstance(self.type, Known)
        return self.type.value

    @property
    def code(self) -> str:
        return self.parts[-1]


def known(value: Any) -> Value:
    return Value(Known(value))


TRUE, FALSE, NOTHING = known(True), known(False), known(None)


def integer(code: str) -> Value:
    return Value(INT, (code,))


def real(code: str) -> Value:
    return Value(FLOAT, (code,))


def boolean(code: str) -> Value:
    return TRUE if code == "true" else FALSE if code == "false" else Value(BOOL, (code,))


def joined_parts(values: Any) -> tuple[str, ...]:
    return tuple(part for value in values for part in value.parts)


def members_of(value: Value) -> list[Value]:
    """What a value of a Compound type carries."""
    members, start = [], 0
    for kind in value.type.members:
        members.append(Value(kind, value.parts[start : start + len(kind.slots)]))
        start += len(kind.slots)
    return members


def pack(items: list[Value], record: Any = None) -> Value:
    if (record is None or issubclass(record, tuple)) and all(item.is_known for item in items):
        return known(tuple.__new__(record or tuple, [item.known for item in items]))
    return Value(Tuple(tuple(item.type for item in items), record), joined_parts(items))


def record_of(kind: Type) -> Any:
    """The class of a record, whether it is a constant or not, and otherwise None."""
    if isinstance(kind, Known):
        return type(kind.value) if record_fields(type(kind.value)) is not None else None
    return kind.record if isinstance(kind, Tuple) else None


def fields_of(value: Value) -> list[Value] | None:
    """The parts of a record, or of a tuple whose length is known."""
    if isinstance(value.type, Tuple):
        return members_of(value)
    if not value.is_known:
        return None
    cls, names = type(value.known), record_fields(type(value.known))
    if issubclass(cls, tuple):
        return [known(item) for item in tuple.__iter__(value.known)] if cls is tuple or names is not None else None
    return None if names is None else [known(getattr(value.known, name)) for name in names]


def unpack(value: Value) -> list[Value] | None:
    """The items of a tuple or NamedTuple whose length is known."""
    return fields_of(value) if issubclass(record_of(value.type) or tuple, tuple) else None
