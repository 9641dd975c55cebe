"""Named constants that anyone can add to, which an Enum does not allow, and the parameters of a game."""

from __future__ import annotations

import operator
import re
from enum import IntEnum
from typing import TYPE_CHECKING, Any, overload

from rulewright.engine.errors import SetupError, match_name

if TYPE_CHECKING:
    from typing import Self

LARGEST_PARAMETER = 10**9


class Constant:
    """One of an open family, such as the event types. It compiles to a small number, and its attributes to tables."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def written_name(cls: type) -> str:
    """A class's name with those of the classes around it: `Rage.Drains`."""
    return cls.__qualname__.rpartition("<locals>.")[2]


class Param:
    """A whole number that can be changed without editing or recompiling anything.

    It is named by the outermost class and the attribute, as `thunderbolt.cost`, and on a Game by the attribute alone.
    Unless told otherwise, one whose default is not negative cannot be negative.
    One whose default is an IntEnum's member can also be set by a member's name.
    """

    def __init__(
        self, default: int, *, least: int | None = None, most: int = LARGEST_PARAMETER, doc: str = "", name: str = ""
    ) -> None:
        if isinstance(default, float | str):
            raise TypeError(f"a Param is a whole number, not {default!r}; count in percent, or use an IntEnum")
        self.choices = {each.name: int(each) for each in type(default)} if isinstance(default, IntEnum) else {}
        self.default, self.most, self.doc = operator.index(default) + 0, max(self.choices.values(), default=most), doc
        self.least = least if least is not None else 0 if default >= 0 else -LARGEST_PARAMETER
        if not self.least <= self.default <= self.most:
            raise ValueError(f"the default, {self.default:,}, is not from {self.least:,} to {self.most:,}")
        self.name = name

    def __set_name__(self, owner: type, attribute: str) -> None:
        if not self.name:
            outermost = snake_case(written_name(owner).partition(".")[0])
            self.name = attribute if getattr(owner, "_names_params_plainly", False) else f"{outermost}.{attribute}"

    @overload
    def __get__(self, view: None, owner: type) -> Self: ...
    @overload
    def __get__(self, view: object, owner: type) -> int: ...
    def __get__(self, view: Any, owner: type) -> Any:
        if view is None:
            return self
        world = getattr(view, "_world", None)
        return self.default if world is None else world.value(self)

    def checked(self, value: object) -> int:
        text = str(value).strip()
        if self.choices and text.isalpha():
            return self.choices[match_name(text, self.choices, f"value of {self.name}")]
        if isinstance(value, bool) or not re.fullmatch(r"[+-]?[0-9]{1,30}", text):
            raise SetupError(f"{self.name} must be a whole number, not {value!r}.")
        if not self.least <= int(text) <= self.most:
            raise SetupError(f"{self.name} must be from {self.least:,} to {self.most:,}, not {int(text):,}.")
        return int(text)

    def __repr__(self) -> str:
        return f"Param({self.name})"
