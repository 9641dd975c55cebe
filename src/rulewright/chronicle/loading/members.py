"""A member of an encounter file, with its names looked up: what it has, and how much it can hold."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from rulewright import SetupError, match_name
from rulewright.chronicle.loading.files import Member
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.items import UNARMED, Accessory, Armor, Equipment, Modifier, Weapon
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.sheet import MOST_WEAPONS
from rulewright.chronicle.rules.vocabulary import HEALTH, Resource, Stat

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

T = TypeVar("T")


def by_name(game: Encounter, things: Iterable[T]) -> dict[str, T]:
    """Where two have one name, a designer's takes the place of ours."""
    catalogue, found = game._catalogue, dict[str, T]()
    for each in things:
        name = title(each) if isinstance(each, type) else str(each)
        if not (name in found and catalogue.is_extra(each)):
            found[name] = each
    return found


def find(game: Encounter, name: str, things: Iterable[T], what: str) -> T:
    named = by_name(game, things)
    squeezed: dict[str, T] = {}
    for key, each in named.items():
        if not ((short := "".join(key.casefold().split())) in squeezed and game._catalogue.is_extra(each)):
            squeezed[short] = each
    found = squeezed.get("".join(name.casefold().replace("_", " ").split()))
    return named[match_name(name, named, what)] if found is None else found


class Outfit:
    def __init__(self, game: Encounter, member: Member) -> None:
        self.game, self.member, catalogue = game, member, game._catalogue
        self.roles: list[Role] = [find(game, name, catalogue.constants(Role), "role") for name in member.roles]
        bases = Ability, ActiveAbility, PassiveAbility
        known = [kind for kind in catalogue.subclasses(Ability) if kind not in bases]
        self.own: list[type[Ability]] = [find(game, name, known, "ability") for name in member.abilities]
        self.lacking: list[type[Ability]] = [find(game, name, known, "ability") for name in member.without]
        weapons = catalogue.constants(Weapon)
        self.weapon = self.roles[0].weapon if member.weapon is None else find(game, member.weapon, weapons, "weapon")
        self.equipment: list[Equipment] = [
            find(game, name, catalogue.constants(Equipment), "item") for name in member.equipment
        ]
        stats, resources = catalogue.family(Stat), catalogue.family(Resource)
        self.stats = {find(game, name, stats, "stat"): value for name, value in member.stats.items()}
        self.resources = {name: find(game, name, resources, "resource") for name in member.resources}

    @cached_property
    def abilities(self) -> list[type[Ability]]:
        """Of its roles and its own, but not of its equipment."""
        from_roles = [each for role in self.roles for each in (*role.innate, *role.abilities)]
        return [each for each in dict.fromkeys([*from_roles, *self.own]) if each not in self.lacking]

    def most_weapons(self) -> int:
        passives = [each for each in self.abilities if issubclass(each, PassiveAbility)]
        return min(
            MOST_WEAPONS, self.game.most_weapons + sum(self.game.blank(each).more_weapons() for each in passives)
        )

    def weapons(self) -> list[Weapon]:
        return [each for each in (self.weapon, *self.equipment) if isinstance(each, Weapon) and each is not UNARMED]

    def check_equipment(self) -> None:
        if len(self.weapons()) > self.most_weapons():
            names = ", ".join(map(str, self.weapons()))
            raise SetupError(f"it can carry {self.most_weapons()} weapons and shields, and has {names}.")
        for kind, noun in ((Armor, "armor"), (Accessory, "accessory")):
            if len(worn := [str(each) for each in self.equipment if isinstance(each, kind)]) > 1:
                raise SetupError(f"it can wear one {noun}, and has {', '.join(worn)}.")

    def fill_in(self, character: Character, index: int, seat: int) -> None:
        """Its sheet as the encounter starts, but with health and pools at their most."""
        character._create(index, self.roles[0], seat, self.member.square)
        for role in self.roles[1:]:
            character._take_role(role)
        for stat in sorted(self.stats, key=lambda stat: bool(stat.parts)):
            character._add_to_stat(stat, self.stats[stat] - character.stats[self.game.number(stat)])
        character._own_weapon = self.weapon
        for item in self.equipment:
            if isinstance(item, Armor):
                character.armor = item
            elif not isinstance(item, Weapon):
                character.accessory = item
            elif item is not UNARMED:
                character._pack(item)
        character.weapon = character._own_weapon
        granted = [ability for item in (self.weapon, *self.equipment) for ability in item.grants]
        abilities: list[type[Ability]] = [*self.abilities, *granted]
        actives = [each for each in abilities if issubclass(each, ActiveAbility)]
        for resource in (each for active in actives for each in active.priced_in()):
            character._afford(resource)
        for ability in (*self.own, *self.lacking):
            if issubclass(ability, ActiveAbility):
                character._take_ability(ability, ability in self.abilities)
        character.max_health = character._full_health()
        character.health = self.most_health(character)
        for resource in self.game._resources:
            if resource.full and character.uses(resource):
                character._fill(resource, self.limit(character, resource))

    def most_health(self, character: Character) -> int:
        """Once its equipment has taken effect."""
        modifiers = [each for each in _modifiers_in_use(character) if each.stat in (HEALTH, *HEALTH.parts)]
        stat = character.stats[self.game.number(HEALTH)] + sum(self.game.value(each.amount) for each in modifiers)
        return 1 + self.game.health_per_point * max(HEALTH.least, stat)

    def limit(self, character: Character, resource: Resource) -> int:
        modifiers = [each for each in _modifiers_in_use(character) if each.resource is resource]
        more = sum(self.game.value(each.amount) for each in modifiers) if character.uses(resource) else 0
        return max(1, character.limit(resource) + more)


def items_in_use(character: Character) -> list[Equipment]:
    held = character.weapon, character.shield, character.armor, character.accessory
    return [item for item in dict.fromkeys(held) if item is not None]


def _modifiers_in_use(character: Character) -> list[Modifier]:
    return [modifier for item in items_in_use(character) for modifier in item.modifiers]
