"""The classes that authors derive their state from, and the marks that they put on fields."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

if TYPE_CHECKING:
    from rulewright.engine.world import World

T = TypeVar("T")


class Region(Enum):
    SETUP = 0
    RUN = 1
    POSITION = 2
    SCRATCH = 3


HIDDEN, REFERENCE = "hidden", "reference"

Setup = Annotated[T, Region.SETUP]
"""Written by `configure` and the same in every game: maps, levels, teams."""
History = Annotated[T, Region.RUN]
"""Kept for players to read. It is no part of the position, so rules must not depend on it."""
Scratch = Annotated[T, Region.SCRATCH]
"""Working room, which means nothing by the next decision."""
Hidden = Annotated[T, HIDDEN]
"""Seen by no seat, or inside a `PerSeat` by that seat alone."""
Ref = Annotated[T, REFERENCE]
"""An item of an Array or List that points to an Entity instead of holding one."""


@dataclass(frozen=True)
class Size:
    lengths: tuple[int, ...]


def size(*lengths: int) -> Any:
    """The length of an Array or the capacity of a List, outermost first: `grid: Array[Array[int]] = size(6, 7)`."""
    for length in lengths:
        if not isinstance(length, int) or length < 0:
            raise TypeError(f"a size is a fixed whole number, not {length!r}; for a Param, make room for its `most`")
    return Size(lengths)


class _Sealed(type):
    """Without a __dict__, a misspelt field is an error and not a new attribute."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
        namespace.setdefault("__slots__", ())
        namespace["_declared"] = dict(namespace)  # Fields take over their names in the class later.
        return super().__new__(cls, name, bases, namespace, **options)


class Struct(metaclass=_Sealed):
    """A view of some of a game's cells. Each annotated field is kept there, and is zero at first."""

    _is_collection: ClassVar[bool] = False
    """A list, set or dict, which may be assigned as a whole."""

    if TYPE_CHECKING:
        _world: World
        _at: int
    else:
        __slots__ = ("_at", "_world")

    @property
    def game(self) -> Any:
        return self._world.game

    def name_item(self, field: str, index: int) -> str | None:
        """What a recording calls an item of one of this struct's arrays, where its index would say little."""
        return None

    def __copy__(self) -> Any:
        return deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        """The same part of a copy of the whole game, which plays on without touching this one."""
        return deepcopy(self._world, memo).view(type(self), self._at)

    def __repr__(self) -> str:
        return type(self).__name__


class Entity(Struct):
    """A struct that others point to, such as a character. It lives in an Array, a List or a PerSeat."""

    def owning_seat(self) -> int | None:
        """The seat that is told of this entity's private events."""
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.game._tell_apart(self)}"


class Kind(Entity):
    """A struct that remembers its class, so that one field or list can hold any of many: rules, abilities, cards."""

    _number: int

    def _width(self) -> int:
        return self._cells

    if TYPE_CHECKING:
        _cells: ClassVar[int]


class Plain:
    """What a bot remembers: an ordinary Python object when interpreted, and cells when compiled."""

    _has_regions: ClassVar[bool] = True

    def __new__(cls, *args: Any, **options: Any) -> Any:
        self = super().__new__(cls)
        for name, make in cls.__dict__.get("_makers") or _find_makers(cls):
            setattr(self, name, make())
        return self


def _find_makers(cls: Any) -> Any:
    from rulewright.engine.layout import plain_makers

    cls._makers = plain_makers(cls)
    return cls._makers
