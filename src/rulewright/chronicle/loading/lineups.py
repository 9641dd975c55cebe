"""An encounter's setup with something changed, for the lab to compare: other roles, or an ability taken away."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from rulewright import Feature, SetupError
from rulewright.chronicle.loading.files import EncounterFile, Member
from rulewright.chronicle.loading.members import Outfit, by_name, find, items_in_use
from rulewright.chronicle.rules.base import Ability, ActiveAbility, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Attack, SwitchWeapon
from rulewright.chronicle.rules.items import UNARMED, Weapon
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.sheet import LEARNED

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter


def playable_roles(game: Encounter) -> list[str]:
    return [name for name, role in by_name(game, game._catalogue.constants(Role)).items() if role.playable]


def features(game: Encounter) -> list[Feature]:
    found = []
    for member in game._roster:
        own = [*member._set(LEARNED), *(each.ability for each in game._openings if each.character == member.number)]
        granted = [ability for item in (*items_in_use(member), *member.stowed) for ability in item.grants]
        for ability in dict.fromkeys([*own, *granted, *[SwitchWeapon] * bool(member.stowed)]):
            without = _without(game, member, ability) if ability in own and ability not in (Attack, *granted) else None
            found.append(Feature(ability, member.home, str(member), issubclass(ability, ActiveAbility), without))
    return sorted(found, key=lambda feature: not feature.chosen)


def _without(game: Encounter, character: Character, ability: type[Ability]) -> dict[str, Any] | None:
    if find(game, title(ability), game._catalogue.subclasses(Ability), "ability") is not ability:
        return None  # A designer's has its name.
    file: EncounterFile = game.notes["file"].model_copy(deep=True)
    member = [member for team in file.teams for member in team.members][character.number]
    member.without.append(title(ability))
    _trim(game, member)
    return file.model_dump(exclude_defaults=True)


def with_first_roles(game: Encounter, lineup: list[list[str]]) -> dict[str, Any]:
    file: EncounterFile = game.notes["file"].model_copy(deep=True)
    sizes = [len(team.members) for team in file.teams]
    if [len(roles) for roles in lineup] != sizes:
        raise SetupError(f"A lineup needs a role for each member, and the teams have {sizes} members.")
    roles = game._catalogue.constants(Role)
    for team, names in zip(file.teams, lineup, strict=True):
        for member, name in zip(team.members, names, strict=True):
            first = find(game, name, roles, "role")
            member.roles = [name, *(each for each in member.roles[1:] if find(game, each, roles, "role") is not first)]
            _trim(game, member)
    return file.model_dump(exclude_defaults=True)


def _trim(game: Encounter, member: Member) -> None:
    """Cuts what it starts with down to what it can now hold."""
    if not (member.equipment or member.health or member.resources):
        return
    outfit = Outfit(game, member)
    while len(outfit.weapons()) > outfit.most_weapons():
        carried = [
            place for place, item in enumerate(outfit.equipment) if isinstance(item, Weapon) and item is not UNARMED
        ]
        del member.equipment[carried[-1]], outfit.equipment[carried[-1]]
    sheet = deepcopy(game)._add_character()
    outfit.fill_in(sheet, 0, 0)
    member.health = member.health and min(member.health, outfit.most_health(sheet))
    for name, resource in outfit.resources.items():
        member.resources[name] = min(member.resources[name], outfit.limit(sheet, resource))
