"""A Role: a collection of abilities, with a weapon and a resource."""

from __future__ import annotations

from rulewright import Constant
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility
from rulewright.chronicle.rules.common import Attack
from rulewright.chronicle.rules.vocabulary import UNARMED, Resource, Weapon, named_param
from rulewright.engine.errors import DefinitionError


class Role(Constant):
    """`limit` replaces the resource's own, and `regeneration` is regained at the end of each turn.

    Each becomes a parameter, such as `mage.limit`. A role that is not `playable` is only ever summoned.
    """

    def __init__(
        self,
        name: str,
        *abilities: type[Ability],
        weapon: Weapon = UNARMED,
        resource: Resource | None = None,
        limit: int | None = None,
        regeneration: int | None = None,
        playable: bool = True,
    ) -> None:
        super().__init__(name)
        for ability in abilities:
            if not (isinstance(ability, type) and issubclass(ability, ActiveAbility | PassiveAbility)):
                raise DefinitionError(
                    f"The role {name} lists {ability!r}, which is no ActiveAbility or PassiveAbility."
                )
        if not isinstance(weapon, Weapon) or not isinstance(resource, Resource | None):
            raise DefinitionError(f"The role {name} needs a Weapon as its `weapon` and a Resource as its `resource`.")
        if resource is None and (limit, regeneration) != (None, None):
            raise DefinitionError(f"The role {name} has a limit or regeneration, but no `resource`.")
        self.innate: tuple[type[ActiveAbility], ...] = (Attack,)
        self.abilities = abilities
        self.actives = tuple(each for each in abilities if issubclass(each, ActiveAbility) and each not in self.innate)
        self.passives = tuple(each for each in abilities if issubclass(each, PassiveAbility))
        self.weapon, self.resource, self.playable = weapon, resource, playable
        self.limit = self.regeneration = None
        if limit is not None:
            self.limit = named_param(name, "limit", limit, least=1, doc=f"The most {resource}.")
        if regeneration is not None:
            doc = f"The {resource} regained at the end of each turn."
            self.regeneration = named_param(name, "regeneration", regeneration, doc=doc)
