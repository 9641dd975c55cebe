"""The types that the translator infers, and how many machine numbers stand for a value of each."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from rulewright.engine.game import Game

NO_VALUE = f"({-(2**63)})"
"""None, in anything but a view, whose None is address 0."""


class UnsupportedError(Exception):
    """Code that does not compile. The translator adds the file and line."""


@dataclass(frozen=True)
class Type:
    @property
    def slots(self) -> str:
        """A letter for each machine number: i for a 64-bit integer, f for a float, b for a truth value."""
        return "i"


@dataclass(frozen=True)
class Scalar(Type):
    name: str
    letters: str

    @property
    def slots(self) -> str:
        return self.letters

    def __str__(self) -> str:
        return self.name


INT, BOOL, FLOAT = Scalar("int", "i"), Scalar("bool", "b"), Scalar("float", "f")
PARAM = Scalar("Param", "i")
TEXT = Scalar("text", "")
"""One of several strings, such as the names in a table of cards. It can be carried about, but never looked at."""
NEVER = Scalar("nothing", "")
"""The type of what does not return."""


def _identity(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value), tuple(map(_identity, value))
    return (type(value), value) if isinstance(value, int | float | str) else id(value)


@dataclass(frozen=True)
class Known(Type):
    """One Python object, known while compiling."""

    value: Any = field(compare=False)
    identity: Any = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "identity", _identity(self.value))

    @property
    def slots(self) -> str:
        return ""

    def __str__(self) -> str:
        if isinstance(self.value, type):
            return self.value.__qualname__
        plain = self.value is None or isinstance(self.value, int | float | Enum) or hasattr(self.value, "name")
        return repr(self.value) if plain else type(self.value).__name__


NONE = Known(None)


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

    @property
    def is_game(self) -> bool:
        """The game is at address 0, which need not be carried about."""
        return len(self.classes) == 1 and issubclass(next(iter(self.classes)), Game)

    @property
    def slots(self) -> str:
        return "i" * (self.foreign + (not self.is_game))

    def __str__(self) -> str:
        return common_base(self.classes).__qualname__


@dataclass(frozen=True)
class Optional(Type):
    inner: Type

    @property
    def slots(self) -> str:
        return "i" * len(self.inner.slots)

    @property
    def none(self) -> str:
        return "0" if isinstance(self.inner, View) else NO_VALUE

    def __str__(self) -> str:
        return f"{self.inner} | None"


@dataclass(frozen=True)
class Tuple(Type):
    items: tuple[Type, ...]
    record: Any = None

    @property
    def slots(self) -> str:
        return "".join(item.slots for item in self.items)

    def __str__(self) -> str:
        return self.record.__name__ if self.record else f"tuple[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class Table(Type):
    """One of several constant tuples, by its address and length."""

    item: Type

    @property
    def slots(self) -> str:
        return "ii"

    def __str__(self) -> str:
        return f"tuple[{self.item}, ...]"


@dataclass(frozen=True)
class Buffer(Type):
    """A flat array from outside, by its address and length. `code` is q, i, B or d, as in the `array` module."""

    code: str

    @property
    def slots(self) -> str:
        return "ii"

    def __str__(self) -> str:
        return f"buffer[{self.code}]"


class Value(NamedTuple):
    """A type, and for each of its slots a Python expression that has no effects."""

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


def integer(code: str) -> Value:
    return Value(INT, (code,))


def boolean(code: str) -> Value:
    return Value(BOOL, (code,))


def pack(items: list[Value], record: Any = None) -> Value:
    if all(item.is_known for item in items):
        return known((record._make if record else tuple)(item.known for item in items))
    return Value(Tuple(tuple(item.type for item in items), record), tuple(p for item in items for p in item.parts))


def unpack(value: Value) -> list[Value] | None:
    """The items of a tuple whose length is known."""
    if isinstance(value.type, Known) and isinstance(value.known, tuple):
        return [known(item) for item in value.known]
    if not isinstance(value.type, Tuple):
        return None
    parts = iter(value.parts)
    return [Value(item, tuple(next(parts) for _ in item.slots)) for item in value.type.items]
