"""What the prelude is written in terms of. The translator knows each of these by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

ABSENT: Any = object()
"""The default of a parameter for which None is a value like any other."""


def outlined(function: F) -> F:
    """Too long to be written out at each use."""
    function.is_outlined = True  # type: ignore[attr-defined]
    return function


def _primitive(name: str) -> Callable[..., Any]:
    def primitive(*arguments: Any) -> Any:
        raise NotImplementedError(f"{name} exists only in compiled code.")

    primitive.__name__ = name
    return primitive


new = _primitive("new")
"""(cls, factory=None): an empty collection."""
new_like = _primitive("new_like")
count_of = _primitive("count_of")
item_at = _primitive("item_at")
put_at = _primitive("put_at")
push = _primitive("push")
cut = _primitive("cut")
drop_first = _primitive("drop_first")
"""These five check no index. An item of a dict is a pair."""
expect = _primitive("expect")
"""(collection, item): such an item may be put in later. Saying so first saves a pass over the program."""
frozen = _primitive("frozen")
"""A list that nothing else can reach, as a tuple."""
factory_of = _primitive("factory_of")
place_in_constant = _primitive("place_in_constant")
"""(collection, key): its place or -1, if that can be looked up, and otherwise None."""
is_searchable = _primitive("is_searchable")
"""(set, item): whether the set is in order, and the item is of the same type as those in it."""
is_constant = _primitive("is_constant")
same = _primitive("same")
less = _primitive("less")
"""`<`, where the order must be a true one for every way of sorting to agree."""
check_hashable = _primitive("check_hashable")
check_ordered = _primitive("check_ordered")
whole = _primitive("whole")
"""As `operator.index`."""
read_cell = _primitive("read_cell")
write_cell = _primitive("write_cell")
allocate = _primitive("allocate")
address_of = _primitive("address_of")
collection_at = _primitive("collection_at")
"""These five work on raw addresses."""
refuse: Callable[[str], NoReturn] = _primitive("refuse")
