"""A Role: a collection of abilities, with a weapon and resources."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from rulewright import Constant
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility
from rulewright.chronicle.rules.common import Attack
from rulewright.chronicle.rules.items import UNARMED, Modifiers, Weapon, modifiers_of
from rulewright.chronicle.rules.vocabulary import Resource, named_param
from rulewright.engine.errors import DefinitionError


class Pool(NamedTuple):
    """A resource as a role has it. `limit` replaces its own, and `regeneration` is regained as each turn ends."""

    resource: Resource
    limit: int | None = None
    regeneration: int | None = None


class RolePool(Constant):
    """A Pool whose numbers have become parameters."""

    def __init__(self, role: str, prefix: str, pool: Pool) -> None:
        super().__init__(f"{role} {pool.resource}")
        self.resource, self.limit, self.regeneration = pool.resource, pool.resource.limit, None
        if pool.limit is not None:
            self.limit = named_param(role, f"{prefix}limit", pool.limit, least=1, doc=f"The most {pool.resource}.")
        if pool.regeneration is not None:
            doc = f"The {pool.resource} regained at the end of each turn."
            self.regeneration = named_param(role, f"{prefix}regeneration", pool.regeneration, doc=doc)


class Role(Constant):
    """`resource`, `limit` and `regeneration` make one Pool, and `resources` has any more.

    Their numbers are parameters, as `mage.limit` and `mage.focus_limit`. So are the `modifiers`, which change the stats
    of whoever has this as their first role. A role that is not `playable` is only ever summoned.
    """

    def __init__(
        self,
        name: str,
        *abilities: type[Ability],
        weapon: Weapon = UNARMED,
        resource: Resource | None = None,
        limit: int | None = None,
        regeneration: int | None = None,
        resources: Iterable[Resource | Pool] = (),
        modifiers: Modifiers | None = None,
        playable: bool = True,
    ) -> None:
        super().__init__(name)
        for ability in abilities:
            if not (isinstance(ability, type) and issubclass(ability, ActiveAbility | PassiveAbility)):
                raise DefinitionError(
                    f"The role {name} lists {ability!r}, which is no ActiveAbility or PassiveAbility."
                )
        if not isinstance(weapon, Weapon) or not isinstance(resource, Resource | None):
            raise DefinitionError(
                f"The role {name} needs a Weapon as its `weapon` and a Resource as its `resource`. "
                "List several as `resources`."
            )
        if resource is None and (limit, regeneration) != (None, None):
            raise DefinitionError(f"The role {name} has a limit or regeneration, but no `resource`.")
        self.innate: tuple[type[ActiveAbility], ...] = (Attack,)
        self.abilities = abilities
        self.actives = tuple(each for each in abilities if issubclass(each, ActiveAbility) and each not in self.innate)
        self.passives = tuple(each for each in abilities if issubclass(each, PassiveAbility))
        self.weapon, self.resource, self.playable = weapon, resource, playable
        self.pools = _pools(name, None if resource is None else Pool(resource, limit, regeneration), resources)
        self.modifiers = modifiers_of(name, modifiers)
        if any(each.stat is None for each in self.modifiers):
            raise DefinitionError(f"The role {name} can modify only stats. Give a resource's limit in a Pool.")
        priced = [each for ability in self.actives for each in ability.priced_in()]
        self.priced_in = tuple(dict.fromkeys(priced))


def _pools(role: str, first: Pool | None, more: Iterable[Resource | Pool]) -> tuple[RolePool, ...]:
    pools = [] if first is None else [RolePool(role, "", first)]
    for each in [more] if isinstance(more, Resource | Pool) else more:
        pool = each if isinstance(each, Pool) else Pool(each)
        if not isinstance(pool.resource, Resource):
            raise DefinitionError(f"The role {role} lists {each!r} in `resources`, which is no Resource or Pool.")
        if any(other.resource is pool.resource for other in pools):
            raise DefinitionError(f"The role {role} names {pool.resource} twice.")
        pools.append(RolePool(role, "_".join([*pool.resource.name.split(), ""]), pool))
    return tuple(pools)
