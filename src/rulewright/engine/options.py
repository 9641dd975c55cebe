"""Gives each option of a question a code: a whole number that stands for it in every game, mode and process.

The low bits tell the option's family, such as ints or one Enum, and the rest its cells. A code stays below 2^52,
so that it survives JavaScript.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from rulewright.engine import shapes
from rulewright.engine.constants import Constant
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import record_fields, shape_of
from rulewright.engine.machine import Static, cells_of, for_each_type, from_cells
from rulewright.engine.state import Entity, Kind

if TYPE_CHECKING:
    from rulewright.engine.game import Game

FAMILY_BITS, PAYLOAD_BITS, LONGEST_TUPLE = 6, 46, 4
NONE_CODE, NO_OPTION = 0, (1 << FAMILY_BITS) - 1
KINDS_OF_OPTION = "None, an int, a bool, a string, an Enum's member, an Entity, or a flat tuple or record of those"
_WIDEST_RANGE = 512


@dataclass(frozen=True)
class Family:
    number: int
    cls: Any
    shape: Any = None
    parts: tuple[tuple[int, bool], ...] = ()
    """For each cell, its bits and whether it may be negative. For a plain tuple, the same for each item's code."""
    items: Any = None
    """For a plain tuple, the families that each item may have, where that is known."""


def _family(number: int, cls: Any, shape: shapes.Shape) -> Family:
    cells = shape.parts if isinstance(shape, shapes.Record) else (shape,)
    sizes = [len(each.members) if isinstance(each, shapes.Member) else 2 * (each == shapes.FLAG) for each in cells]
    small = [max(1, (size - 1).bit_length()) if size else 0 for size in sizes]
    wide = (PAYLOAD_BITS - sum(small)) // max(1, small.count(0))
    signed = [isinstance(each, shapes.Whole | shapes.Maybe) for each in cells]
    return Family(number, cls, shape, tuple((bits or wide, sign) for bits, sign in zip(small, signed, strict=True)))


def list_families(classes: Iterable[type]) -> dict[Any, Family]:
    """By class, and for plain tuples by length. `classes` are those that a game's rules name."""
    families: dict[Any, Family] = {type(None): Family(NONE_CODE, type(None))}
    for length in range(1, LONGEST_TUPLE + 1):
        families[length] = Family(len(families), tuple, None, ((PAYLOAD_BITS // length, False),) * length)
    fixed = {
        int: shapes.WHOLE,
        bool: shapes.FLAG,
        str: shapes.TEXT,
        Kind: shapes.Reference(Kind),
        type: shapes.KindOf(Kind),
    }
    for cls, shape in fixed.items():
        families[cls] = _family(len(families), cls, shape)
    for cls in classes:
        plain_entity = issubclass(cls, Entity) and not issubclass(cls, Kind)
        is_option = plain_entity or issubclass(cls, Enum) or Constant in cls.__bases__ or record_fields(cls)
        if is_option and cls not in families and len(families) < NO_OPTION:
            with suppress(DefinitionError, NameError, TypeError):
                families[cls] = _family(len(families), cls, shape_of(cls))
    return families


def family_for(families: dict[Any, Family], cls: type, length: int | None = None) -> Family:
    key: Any = length if cls is tuple else Kind if issubclass(cls, Kind) else type if issubclass(cls, type) else cls
    if issubclass(cls, Constant):
        key = next(base for base in cls.__mro__ if Constant in base.__bases__)
    if key not in families:
        what = f"a {cls.__name__}"
        if cls is tuple:
            what += (
                f" of {length}; past {LONGEST_TUPLE}, make it a NamedTuple"
                if length
                else " of any length; offer its place in a list"
            )
        if record_fields(cls):
            what += ", which holds a float, a record or a collection. Spell its parts out, or offer its place in a list"
        raise TypeError(f"an option is {KINDS_OF_OPTION}, and this is {what}")
    return families[key]


# Known to the compiler by name


def family_of(game: Game[Any], option: object) -> Family:
    return family_for(game._catalogue.option_families, type(option), len(option) if type(option) is tuple else None)


def families_among(game: Game[Any], options: Iterable[object]) -> tuple[Family, ...]:
    """Compiled, only those that the options can be of, so that an answer has the options' own type."""
    return tuple(game._catalogue.option_families.values())


# Codes


def code_of(game: Game[Any], option: Any) -> int:
    return for_each_type(_code_of, game, option)


def _code_of(game: Game[Any], option: Any) -> int:
    if option is None:
        return NONE_CODE
    family, payload = family_of(game, option), 0
    cells = option if family.cls is tuple else cells_of(family.shape, game, option)
    for cell, (bits, signed) in zip(cells, family.parts, strict=True):
        number = code_of(game, cell) if family.cls is tuple else cell
        number = (number << 1 ^ number >> 63) if signed else number
        if not 0 <= number < 1 << bits:
            raise OverflowError(f"a number in {option!r} is too large for an option; offer its place in a list")
        payload = payload << bits | number
    return payload << FAMILY_BITS | family.number


def option_of(game: Game[Any], code: int, families: Any) -> Any:
    for family in families:
        if code & (1 << FAMILY_BITS) - 1 == family.number:
            return _option_in(game, code >> FAMILY_BITS, family, families)
    raise ValueError(f"{code} stands for no option")


def _option_in(game: Game[Any], payload: int, family: Family, families: Any) -> Any:
    if family.cls is tuple:
        return _items(game, _numbers(payload, family.parts), family.items or (families,) * len(family.parts))
    return None if family.shape is None else from_cells(family.shape, game, _numbers(payload, family.parts))


def _numbers(payload: int, parts: Static[Any]) -> Any:
    if not parts:
        return ()
    bits, signed = parts[-1]
    number = payload & (1 << bits) - 1
    return (*_numbers(payload >> bits, parts[:-1]), number >> 1 ^ -(number & 1) if signed else number)


def _items(game: Game[Any], codes: Any, families: Any) -> Any:
    return (option_of(game, codes[0], families[0]), *_items(game, codes[1:], families[1:])) if codes else ()


def any_option_of(game: Game[Any], code: int) -> Any:
    """Never compiled."""
    return option_of(game, code, families_among(game, ()))


# The menu


def likely_codes(game: Game[Any], seen: set[int]) -> list[int]:
    """Those that have been seen, with the others of their Enums and the numbers between them. Never compiled."""
    groups: dict[Family, list[Any]] = {}
    for code in sorted(seen - {NONE_CODE}):
        option = any_option_of(game, code)
        groups.setdefault(family_of(game, option), []).append(option)
    codes = set(seen)
    for family, options in groups.items():
        with suppress(OverflowError, TypeError, ValueError):
            codes |= {code_of(game, each) for each in _filled(family, options)}
    return sorted(codes)


def _filled(family: Family, options: list[Any]) -> Iterator[Any]:
    if family.cls is not tuple and not isinstance(family.shape, shapes.Record):
        return iter(_between(options))
    rows = [
        each if isinstance(each, tuple) else [getattr(each, name) for name in record_fields(family.cls) or ()]
        for each in options
    ]
    columns = [_between(list(column)) for column in zip(*rows, strict=True)]
    if prod(map(len, columns)) > 2 * len(options) + 32:
        return iter(options)
    return (row if family.cls is tuple else family.shape.make(list(row)) for row in product(*columns))


def _between(values: list[Any]) -> list[Any]:
    found, numbers = dict.fromkeys(values), [each for each in values if type(each) is int]
    if numbers and max(numbers) - min(numbers) < min(_WIDEST_RANGE, 4 * len(set(numbers)) + 16):
        found |= dict.fromkeys(range(min(numbers), max(numbers) + 1))
    for cls in {type(each) for each in values}:
        found |= dict.fromkeys(cls if issubclass(cls, Enum) else (False, True) if cls is bool else ())
    return list(found)
