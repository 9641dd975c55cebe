"""Weapons, shields, armour and accessories, and what they give to whoever uses them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from rulewright import Constant, Param
from rulewright.chronicle.rules.vocabulary import SLASH, SMASH, STAB, DamageType, Resource, Stat, named_param
from rulewright.engine.errors import DefinitionError

if TYPE_CHECKING:
    from rulewright.chronicle.rules.base import Ability

Modifiers = Mapping[Stat | Resource, int]
"""What is added to a stat, or to the limit of a resource."""


class Modifier(Constant):
    """Its amount is a parameter, named for what has it and what it changes, as in `warhorse.speed`."""

    def __init__(self, owner: str, changed: Stat | Resource, amount: int) -> None:
        super().__init__(f"{owner} {changed}")
        self.stat = changed if isinstance(changed, Stat) else None
        self.resource = changed if isinstance(changed, Resource) else None
        doc = f"Added to {changed}." if self.stat else f"Added to the limit of {changed}."
        self.amount: Param = named_param(owner, "_".join(changed.name.split()), amount, least=-1_000, doc=doc)


def modifiers_of(owner: str, modifiers: Modifiers | None) -> tuple[Modifier, ...]:
    for changed, amount in (modifiers or {}).items():
        if not (isinstance(changed, Stat | Resource) and isinstance(amount, int)):
            raise DefinitionError(f"{owner}: write its modifiers as a Stat or Resource and a number: {{SPEED: 3}}.")
    return tuple(Modifier(owner, changed, amount) for changed, amount in (modifiers or {}).items())


class Equipment(Constant):
    """While it is held or worn, its user has the abilities that it `grants`, active or passive, and its `modifiers`."""

    def __init__(self, name: str, *, grants: Iterable[type[Ability]] = (), modifiers: Modifiers | None = None) -> None:
        super().__init__(name)
        self.grants: tuple[type[Ability], ...] = tuple(grants)
        self.modifiers = modifiers_of(name, modifiers)
        self.has_effects = bool(self.grants or self.modifiers)


class Weapon(Equipment):
    """Its numbers are the parameters `NAME.base` and `NAME.reach`."""

    def __init__(
        self,
        name: str,
        base: int,
        damage_type: DamageType,
        *,
        reach: int = 1,
        two_handed: bool = False,
        grants: Iterable[type[Ability]] = (),
        modifiers: Modifiers | None = None,
    ) -> None:
        super().__init__(name, grants=grants, modifiers=modifiers)
        self.damage_type, self.two_handed = damage_type, two_handed
        self.base = named_param(name, "base", base, doc=f"Base {damage_type} damage.")
        self.reach = named_param(name, "reach", reach, least=1, doc="Range of a weapon attack.")


class Shield(Weapon):
    """It is held beside a one-handed weapon. Held alone, it is the weapon."""


class Armor(Equipment):
    """A character wears at most one."""


class Accessory(Equipment):
    """A character wears at most one."""


UNARMED = Weapon("unarmed", 4, SMASH)
KNIFE = Weapon("knife", 7, STAB)
LONGSWORD = Weapon("longsword", 11, SLASH)
GREATAXE = Weapon("greataxe", 13, SLASH, two_handed=True)
