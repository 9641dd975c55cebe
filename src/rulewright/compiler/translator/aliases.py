"""Assigning to a list field copies into its cells, where Python would make two names for one list.

Code that could tell the two apart is refused. A name that may be the field's old list cannot be read afterwards.
A local list that has been copied in cannot be changed, nor read once the field has been.
Deleting a struct from a List moves the later ones, so a name that may be one of them cannot be read afterwards either.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.ir import Function, is_literal
from rulewright.compiler.translator.flow import Unusable
from rulewright.compiler.translator.memory import HERE, sequence_tag
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import Collection, Compound, Site, Type, Value, View, members_of
from rulewright.engine.layout import classes_within
from rulewright.engine.shapes import Inline

_STALE = "was a field's list before that field was assigned another; take a copy first, with `list(...)`"
_MOVED = (
    "may have moved when a struct was deleted from its List; look it up again, "
    "or delete by index, as in `for i in reversed(range(len(items)))`"
)
_GIVEN = "was copied into a field that has changed since, so the two differ; read the field instead"


class Replaced(NamedTuple):
    cls: Any
    at: int | None
    reason: str = _STALE


class Given(NamedTuple):
    site: Site
    cls: type


class Aliases(Part):
    changes = 0
    """Rises with each line that may change the game, or a collection of the author's."""
    replacements: tuple[Replaced, ...] = ()
    _any_given = False

    def wrote(self, tag: str) -> None:
        self.changes += 1
        self.function.effects.add(tag)
        if self._any_given:
            self._forbid(lambda each: self._was_given(each.type, tag), _GIVEN)

    def changed_collection(self) -> None:
        called = [*takewhile(lambda frame: frame.source.in_prelude, reversed(self.frames))]
        if not called or called[-1].source.parameters[0] == "self":  # And not `list(...)`, which fills a new one.
            self.changes += 1
            self.function.effects.add("collection")

    def assign(self, field: Value, value: Value) -> None:
        (cls,) = field.type.classes  # type: ignore[attr-defined]
        if not getattr(cls, "_is_collection", False):
            raise MismatchError(f"this {field.type} cannot be replaced; change its parts instead")
        if value == field:
            return
        self.flow.split(value, lambda each: self.attributes.call(field, "_assign", each))
        world, at = self.memory.locate(field)
        self._replaced(Replaced(cls, int(at) if world == HERE and is_literal(at) else None))
        self._gave(value, cls)

    def moved_up(self, cls: type) -> None:
        self._replaced(Replaced(cls, None, _MOVED))

    def after_call(self, callee: Function, arguments: list[Value], world: str) -> None:
        self.changes += bool(callee.effects) or not callee.done
        self.function.allocates |= callee.allocates
        for effect in list(callee.effects) if callee.moves_lists or self._any_given else ():
            if isinstance(effect, str):
                self.wrote(effect)
        for effect in list(callee.effects) if callee.moves_lists else ():
            if isinstance(effect, Replaced):
                self._replaced(effect if world == HERE else effect._replace(at=None))
            for each in arguments if isinstance(effect, Given) else ():
                if isinstance(each.type, Collection) and each.type.site.root is effect.site.root:
                    self._gave(each, effect.cls)
        if not callee.moves_lists:
            self.function.effects |= callee.effects

    def check_held(self, values: list[Value], since: int) -> None:
        """For values that were worked out before the latest replacements, and are yet to be used."""
        for replaced in self.replacements[since:]:
            if any(self._may_be_in(each, replaced) for each in values):
                raise UnsupportedError(f"a part of this line {replaced.reason}")

    def _replaced(self, replaced: Replaced) -> None:
        self.function.effects.add(replaced)
        self.function.moves_lists = True
        self.replacements += (replaced,)
        self._forbid(lambda each: self._may_be_in(each, replaced), replaced.reason)

    def _gave(self, value: Value, cls: type) -> None:
        if not isinstance(value.type, Collection):
            return
        self.function.effects.add(Given(value.type.site, cls))
        self._any_given = True
        for name, entry in self.flow.names.items():
            if any(each.parts == value.parts for each in self.flow.possible_values(entry)):
                held = self.flow.resolve(entry, name)
                if isinstance(held.type, Collection):
                    self.flow.names[name] = Value(replace(held.type, given_to=cls), held.parts)

    def _forbid(self, test: Callable[[Value], bool], reason: str) -> None:
        for name, entry in self.flow.names.items():
            if any(map(test, self.flow.possible_values(entry))):
                self.flow.names[name] = Unusable(reason)

    def _was_given(self, kind: Type, tag: str) -> bool:
        if not isinstance(kind, Collection) or kind.given_to is None:
            return False
        return any(tag.startswith(sequence_tag(cls)) for cls in _sequences_in(kind.given_to))

    def _may_be_in(self, value: Value, replaced: Replaced, seen: tuple[Site, ...] = ()) -> bool:
        kind = value.type
        if isinstance(kind, View):
            if kind.classes.isdisjoint(classes_within(Inline(replaced.cls, 0))):
                return False
            known_apart = replaced.at is not None and value.parts and not kind.foreign and is_literal(value.code)
            return not known_apart or 0 <= int(value.code) - (replaced.at or 0) < replaced.cls._cells
        if isinstance(kind, Collection):
            root = kind.site.root
            return root not in seen and self._may_be_in(Value(root.item), replaced, (*seen, root))
        parts = members_of(value) if isinstance(kind, Compound) and value.parts else map(Value, kind.members)
        return any(self._may_be_in(each, replaced, seen) for each in parts)


def _sequences_in(cls: type) -> Iterator[Any]:
    return (each for each in classes_within(Inline(cls, 0)) if hasattr(each, "capacity"))
