"""The type that a value has where paths meet. No join forgets a class: what differs becomes a Union."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from typing import Any

from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    PARAM,
    UNSET,
    ClassOf,
    Collection,
    ConstantOf,
    Known,
    MemberOf,
    OneOf,
    Site,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    View,
    fields_of,
    record_of,
)
from rulewright.engine.catalogue import family_of
from rulewright.engine.constants import Constant, Param
from rulewright.engine.mistakes import ships
from rulewright.engine.state import Kind

_NUMBERS = {int: INT, bool: BOOL, float: FLOAT}
_MOST_SPREAD = 8
"""A longer constant tuple is carried as one pointer, and not item by item."""


def running_type(kind: Type) -> Type:
    """The type that a value has once it may vary. A constant with no such type, such as a function, stays as it is."""
    if isinstance(kind, Tuple):
        return Tuple(tuple(map(running_type, kind.items)), kind.record)
    if not isinstance(kind, Known):
        return kind
    return _NUMBERS.get(type(kind.value)) or _running_constant(kind)


@lru_cache(maxsize=4096)
def _running_constant(kind: Known) -> Type:
    value = kind.value
    if isinstance(value, Enum):
        return MemberOf(type(value)) if any(value is member for member in type(value)) else kind
    if isinstance(value, Constant):
        return ConstantOf(family_of(type(value)))
    if isinstance(value, type) and issubclass(value, Kind):
        return ClassOf(frozenset([value]))
    if (fields := fields_of(Value(kind))) is None:
        return PARAM if isinstance(value, Param) else kind
    if ships(type(value)) and not isinstance(value, tuple):
        return kind  # The plan of a tool, which is to be compiled in.
    spread = Tuple(tuple(running_type(each.type) for each in fields), record_of(kind))
    if spread.record is None and len(fields) > _MOST_SPREAD and not isinstance(item := item_type(spread), Union):
        return Table(item)
    return spread


def alternatives_of(kind: Type) -> tuple[Type, ...]:
    return kind.alternatives if isinstance(kind, Union) else () if kind is NEVER else (kind,)


def union_of(alternatives: Iterable[Type]) -> Type:
    """Each alternative must be of another family."""
    ordered = sorted(alternatives, key=lambda kind: (kind not in (NONE, UNSET), _sorting_name(kind)))
    return Union(tuple(ordered)) if len(ordered) > 1 else ordered[0] if ordered else NEVER


def _sorting_name(kind: Type) -> str:
    """It does not change as the type widens."""
    group = family(kind)
    return repr(group if isinstance(group, str) else [getattr(part, "__qualname__", "") for part in group])


def family(kind: Type) -> Any:
    """Types of one family join without a tag."""
    match kind:
        case Known(value):
            return (Known, type if isinstance(value, type) else type(value))
        case OneOf(options):
            return family(options[0])
        case View(classes, foreign):
            return (View, foreign, Kind if _are_kinds(classes) else next(iter(classes)))
        case Tuple(_, None) | Table():
            return "tuple"
        case Tuple(_, record) | MemberOf(record) | ConstantOf(record):
            return (Tuple, record)
        case ClassOf():
            return "class"
        case Collection():
            return (Collection, kind.cls, kind.factory, kind.ordered)
    return str(kind) if kind in (INT, BOOL, FLOAT, PARAM, UNSET) else (type(kind), kind)


@lru_cache(maxsize=4096)
def _are_kinds(classes: frozenset[type]) -> bool:
    return all(issubclass(cls, Kind) for cls in classes)


def join(left: Type, right: Type) -> Type:
    """The narrowest type that holds both. Joining two collections merges their sites."""
    if right is NEVER or left == right:
        return left
    if left is NEVER:
        return right
    families: dict[Any, Type] = {}
    for kind in map(running_type, (*alternatives_of(left), *alternatives_of(right))):
        group = family(kind)
        families[group] = _join_relatives(families[group], kind) if group in families else kind
    return union_of(families.values())


def join_all(kinds: Iterable[Type]) -> Type:
    joined: Type = NEVER
    for kind in dict.fromkeys(kinds):
        joined = join(joined, kind)
    return joined


def _join_relatives(one: Type, other: Type) -> Type:
    match one, other:
        case _ if one == other:
            return one
        case View(), View():
            return View(one.classes | other.classes, one.foreign)
        case ClassOf(), ClassOf():
            return ClassOf(one.classes | other.classes)
        case Collection(), Collection():
            _merge(one.site.root, other.site.root)
            return replace(one, given_to=one.given_to or other.given_to)
        case Tuple(), Tuple() if len(one.items) == len(other.items):
            return Tuple(tuple(map(join, one.items, other.items)), one.record)
        case Tuple() | Table(), _:
            return Table(join(item_type(one), item_type(other)))
    options = dict.fromkeys((*options_of(one), *options_of(other)))
    text = type(next(iter(options)).value) is str
    return OneOf(tuple(sorted(options, key=lambda each: each.value) if text else options))


def options_of(kind: Type) -> tuple[Known, ...]:
    return kind.options if isinstance(kind, OneOf) else (kind,) if isinstance(kind, Known) else ()


def item_type(kind: Type) -> Type:
    """Of a tuple of any kind."""
    kind = running_type(kind)
    return kind.item if isinstance(kind, Table) else join_all(kind.members)


def widen(site: Site, item: Type) -> None:
    wider = join(site.root.item, running_type(item))
    root = site.root
    if wider != root.item:
        root.item, root.outgrown = wider, root.outgrown or root.relied_on


def _merge(kept: Site, other: Site) -> None:
    if kept is not other:
        other.merged_into = kept
        widen(kept, other.item)
        root = kept.root
        root.outgrown |= other.outgrown or (other.relied_on and not same_layout(other.item, root.item))
        root.relied_on |= other.relied_on


def same_layout(narrow: Type, wide: Type) -> bool:
    """Whether the numbers that stand for a value of one type stand for the same value in the other."""
    if narrow == wide or type(narrow) is not type(wide):
        return narrow == wide
    if isinstance(narrow, Tuple | Table | Union):
        members = narrow.members, wide.members
        alike = getattr(narrow, "record", None) is getattr(wide, "record", None) and len(members[0]) == len(members[1])
        return alike and all(map(same_layout, *members))
    if isinstance(narrow, Collection) and isinstance(wide, Collection):
        return narrow.site.root is wide.site.root
    return isinstance(narrow, View | ClassOf) and family(narrow) == family(wide) and narrow.slots == wide.slots
