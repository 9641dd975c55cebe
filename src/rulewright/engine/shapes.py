"""How each type of field is kept in 64-bit cells. A zeroed cell always reads as the type's first value."""

from __future__ import annotations

import operator
from dataclasses import dataclass, fields
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.engine.state import Entity, Struct

if TYPE_CHECKING:
    from rulewright.engine.world import World


class Shape:
    """One cell, unless a subclass says otherwise."""

    @property
    def size(self) -> int:
        return 1

    def encode(self, world: World, value: Any) -> int:
        raise NotImplementedError

    def decode(self, world: World, cell: int) -> Any:
        raise NotImplementedError

    def read(self, world: World, at: int) -> Any:
        return self.decode(world, world.cells[at])

    def write(self, world: World, at: int, value: Any) -> None:
        world.cells[at] = self.encode(world, value)

    def flatten(self, world: World, value: Any) -> list[int]:
        """The cells that `value` would fill."""
        return [self.encode(world, value)]

    def assemble(self, world: World, cells: list[int]) -> Any:
        return self.decode(world, cells[0])


def advice_on_number(wanted: type) -> str:
    """For when a plain number is given where it cannot stand."""
    if issubclass(wanted, Enum):
        return f"; write {wanted.__name__}(...) around it"
    return "; give the Entity itself, not its seat or index" if issubclass(wanted, Entity) else ""


def _expect(value: object, cls: type) -> None:
    if not isinstance(value, cls):
        advice = advice_on_number(cls) if type(value) is int else ""
        raise TypeError(f"expected {cls.__name__}, but got {value!r}{advice}")


@dataclass(frozen=True)
class Whole(Shape):
    def encode(self, world: World, value: Any) -> int:
        try:
            number = operator.index(value)
        except TypeError:
            advice = ". Divide with // or round it" if isinstance(value, float) else ""
            raise TypeError(f"expected a whole number, but got {value!r}{advice}") from None
        if not -(2**63) <= number < 2**63:
            raise OverflowError("the number does not fit in 64 bits")
        return int(number)

    def decode(self, world: World, cell: int) -> int:
        return cell

    def read(self, world: World, at: int) -> int:
        return world.cells[at]


@dataclass(frozen=True)
class Flag(Shape):
    def encode(self, world: World, value: Any) -> int:
        if value not in (True, False):
            raise TypeError(f"expected True or False, but got {value!r}")
        return int(value)

    def decode(self, world: World, cell: int) -> bool:
        return cell != 0


@dataclass(frozen=True)
class Real(Shape):
    def read(self, world: World, at: int) -> float:
        return world.reals[at]

    def write(self, world: World, at: int, value: Any) -> None:
        world.reals[at] = value


@dataclass(frozen=True)
class Member(Shape):
    """A member of an Enum, kept as its place in the class."""

    cls: type[Enum]

    @cached_property
    def members(self) -> tuple[Enum, ...]:
        return tuple(self.cls)

    def encode(self, world: World, value: Any) -> int:
        _expect(value, self.cls)
        return self.members.index(value)

    def decode(self, world: World, cell: int) -> Enum:
        if not 0 <= cell < len(self.members):
            raise ValueError(f"{cell} stands for no {self.cls.__name__}")
        return self.members[cell]


@dataclass(frozen=True)
class Text(Shape):
    """One of the strings that are written in the game's rules, kept as its place among them. The first is ""."""

    def encode(self, world: World, value: Any) -> int:
        _expect(value, str)
        if (place := world.catalogue.text_numbers.get(value)) is None:
            raise TypeError(f"only a string that is written out in the rules can be kept, and {value!r} is not")
        return place

    def decode(self, world: World, cell: int) -> str:
        if cell < 0:
            raise ValueError(f"{cell} stands for no string")
        return world.catalogue.texts[cell]


@dataclass(frozen=True)
class Named(Shape):
    """A Constant, kept as its number in the game's catalogue."""

    cls: type

    def encode(self, world: World, value: Any) -> int:
        _expect(value, self.cls)
        return world.catalogue.number(value)

    def decode(self, world: World, cell: int) -> Any:
        return world.catalogue.family(self.cls)[cell]


@dataclass(frozen=True)
class KindOf(Shape):
    """A class such as a Rule, kept as its number in the game's catalogue."""

    cls: type

    def encode(self, world: World, value: Any) -> int:
        if not (isinstance(value, type) and issubclass(value, self.cls)):
            raise TypeError(f"expected a subclass of {self.cls.__name__}, but got {value!r}")
        return world.catalogue.number(value)

    def decode(self, world: World, cell: int) -> Any:
        return world.catalogue.kinds[cell]


@dataclass(frozen=True)
class Reference(Shape):
    """An Entity that lives elsewhere, kept as its address. No class means the game's own characters."""

    cls: type[Struct] | None

    def encode(self, world: World, value: Any) -> int:
        _expect(value, self.cls or world.catalogue.character)
        return int(value._at)

    def decode(self, world: World, cell: int) -> Any:
        cls = self.cls or world.catalogue.character
        if cell == 0:
            raise LookupError(f"no {cls.__name__} has been put in this field; declare it `| None` if it may be empty")
        return world.view(cls, cell)


@dataclass(frozen=True)
class Maybe(Shape):
    """`T | None`. Zero is None, so other numbers from zero up move up by one; an address is never zero."""

    inner: Shape

    def encode(self, world: World, value: Any) -> int:
        if value is None:
            return 0
        cell = self.inner.encode(world, value)
        return cell if cell < 0 or isinstance(self.inner, Reference) else cell + 1

    def decode(self, world: World, cell: int) -> Any:
        if cell == 0:
            return None
        return self.inner.decode(world, cell if cell < 0 or isinstance(self.inner, Reference) else cell - 1)


@dataclass(frozen=True)
class Record(Shape):
    """A NamedTuple or a frozen dataclass, whose fields take one cell each."""

    cls: Any
    parts: tuple[Shape, ...]

    @property
    def size(self) -> int:
        return len(self.parts)

    def flatten(self, world: World, value: Any) -> list[int]:
        if issubclass(self.cls, tuple):
            _expect(value, tuple)
            value = tuple.__iter__(value)
        elif type(value) is self.cls:
            value = [getattr(value, field.name) for field in fields(value)]
        else:
            raise TypeError(f"expected {self.cls.__name__}, but got {value!r}")
        return [part.encode(world, each) for part, each in zip(self.parts, value, strict=True)]

    def assemble(self, world: World, cells: list[int]) -> Any:
        return self.make([part.decode(world, cell) for part, cell in zip(self.parts, cells, strict=True)])

    def make(self, values: list[Any]) -> Any:
        if issubclass(self.cls, tuple):
            return tuple.__new__(self.cls, values)
        record = object.__new__(self.cls)
        for field, value in zip(fields(record), values, strict=True):
            object.__setattr__(record, field.name, value)
        return record

    def read(self, world: World, at: int) -> Any:
        return self.assemble(world, world.cells[at : at + self.size].tolist())

    def write(self, world: World, at: int, value: Any) -> None:
        for offset, cell in enumerate(self.flatten(world, value)):
            world.cells[at + offset] = cell


@dataclass(frozen=True)
class MaybeRecord(Maybe):
    """`Record | None`. The record's last cell tells which, as a Maybe's one cell does."""

    @property
    def size(self) -> int:
        return self.inner.size

    def flatten(self, world: World, value: Any) -> list[int]:
        if value is None:
            return [0] * self.size
        *leading, last = self.inner.flatten(world, value)
        return [*leading, last + (last >= 0)]

    def assemble(self, world: World, cells: list[int]) -> Any:
        *leading, last = cells
        return self.inner.assemble(world, [*leading, last - (last > 0)]) if last else None

    read, write = Record.read, Record.write


class Answer(NamedTuple):
    """An option of a question, as an action. `options.option_of` gives the option for the code."""

    code: int


FIRST_ANSWER = -(2**52)


@dataclass(frozen=True)
class ActionOrAnswer(Shape):
    """What a seat does in a game that asks. An Answer's first cell is below any action's. `play` has no `inner`."""

    inner: Shape | None

    @property
    def size(self) -> int:
        return self.inner.size if self.inner else 1

    def is_action(self, cls: type) -> bool:
        """Otherwise a value of that class is an option."""
        own = getattr(self.inner, "cls", int)
        return self.inner is not None and (cls is own or (cls is tuple and issubclass(own, tuple)))

    def flatten(self, world: World, value: Any) -> list[int]:
        if self.inner and (self.is_action(type(value)) or not world.catalogue.asks):
            return self.inner.flatten(world, value)
        code = value.code if isinstance(value, Answer) else world.game._code_of(value)
        return [FIRST_ANSWER - code, *[0] * (self.size - 1)]

    def assemble(self, world: World, cells: list[int]) -> Any:
        if self.inner and not (cells[0] <= FIRST_ANSWER and world.catalogue.asks):
            return self.inner.assemble(world, cells)
        return Answer(FIRST_ANSWER - cells[0])

    read, write = Record.read, Record.write


@dataclass(frozen=True)
class Inline(Shape):
    """A struct, array or list that lives right here."""

    cls: Any
    cells: int

    @property
    def size(self) -> int:
        return self.cells

    def read(self, world: World, at: int) -> Any:
        return world.view(self.cls, at)

    def write(self, world: World, at: int, value: Any) -> None:
        if not getattr(self.cls, "_is_collection", False):
            raise TypeError(f"this {self.cls.__name__} cannot be replaced; change its parts instead")
        if value is not world.view(self.cls, at):
            former = [(view, view._detach()) for view in world.forget_views(self.cls, at)]
            for view, content in former:
                view._world = Replaced(content)
            world.view(self.cls, at)._assign(value)


class Replaced:
    """The world of a list whose field has been assigned another. In Python it would live on; here it can only move."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __getattr__(self, name: str) -> Any:
        raise LookupError(
            "this was a field's list before that field was assigned another; take a copy, with `list(...)`"
        )


class Deleted:
    """The world of a struct that has been deleted from its List, and whose cells another has taken."""

    def __getattr__(self, name: str) -> Any:
        raise LookupError("this struct has been deleted from its List; read its fields before that")


WHOLE, FLAG, REAL, TEXT = Whole(), Flag(), Real(), Text()
