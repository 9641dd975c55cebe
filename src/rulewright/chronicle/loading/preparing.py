"""Turns an encounter file, and whatever content the game includes, into the tables that play reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rulewright import InputError, SetupError
from rulewright.chronicle.loading import files
from rulewright.chronicle.loading.members import Outfit
from rulewright.chronicle.loading.mistakes import check_item, check_rule
from rulewright.chronicle.rules.ability_sets import MOST_ACTIVE_ABILITIES, WORD_BITS
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status, nested_rules
from rulewright.chronicle.rules.battlefield import MOST_OPENINGS, During, Income, Opening
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import SwitchWeapon
from rulewright.chronicle.rules.items import Equipment
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.sheet import MOST_RESOURCES, POOLS_ON_SHEET, SETS
from rulewright.chronicle.rules.things import Thing
from rulewright.chronicle.rules.vocabulary import MOST_STATS, Resource, Stat
from rulewright.engine.files import read_toml

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter


def prepare(game: Encounter, table: dict[str, Any]) -> None:
    file = files.read(table or read_toml(next(iter(game.setups.values()))))
    for rule in game._catalogue.subclasses(Rule):
        check_rule(rule)
    for item in game._catalogue.family(Equipment):
        check_item(item)
    _list_content(game)
    _list_status_rules(game)
    game.seats = len(file.teams)
    game.terrain.lay(len(file.rows[0]), len(file.rows), file.floor())
    game.menu.lay()
    game.notes.update(file=file, teams=[team.name for team in file.teams], names=[])
    for seat, team in enumerate(file.teams):
        for member in team.members:
            game.notes["names"].append(member.name)
            try:
                _enrol(game, Outfit(game, member), seat)
            except InputError as error:
                raise SetupError(f"team {team.name}, {member.name}: {error}") from None


def _list_content(game: Encounter) -> None:
    catalogue = game._catalogue
    actives = [kind for kind in catalogue.subclasses(ActiveAbility) if kind is not ActiveAbility]
    # Saved games name abilities by slot, so a designer's keep theirs whatever else is in the game.
    actives.sort(key=lambda kind: kind is SwitchWeapon or catalogue.is_extra(kind))
    resources, roles = catalogue.family(Resource), catalogue.family(Role)
    for what, count, most in (
        ("active abilities", len(actives), MOST_ACTIVE_ABILITIES),
        ("stats", len(catalogue.family(Stat)), MOST_STATS),
        ("resources", len(resources), MOST_RESOURCES),
    ):
        if count > most:
            raise SetupError(f"include: the game would have {count} {what}, and the limit is {most}.")
    slots = {ability: slot for slot, ability in enumerate(actives)}
    game.abilities.extend(actives)
    game._slots.extend(slots.get(kind, len(actives)) for kind in catalogue.kinds)
    game._has_unseen_things = any(kind.unseen for kind in catalogue.subclasses(Thing))
    game._stats.extend(catalogue.family(Stat))
    game._resources.extend(resources)
    claimed = {pool.resource for role in roles for pool in role.pools}
    game._unclaimed.extend(
        each for each in resources if each.full and not (each in claimed or catalogue.is_extra(each))
    )
    game._set_words = len(actives) // WORD_BITS + 1
    game._overflow_width = len(SETS) * (game._set_words - 1) + 2 * max(0, len(resources) - POOLS_ON_SHEET)
    for abilities in ((), *(role.actives for role in roles)):
        _fix_set(game, abilities)


def _fix_set(game: Encounter, abilities: Iterable[type[ActiveAbility]]) -> int:
    number = len(game._fixed_sets) // game._set_words
    if len(game._fixed_sets) + game._set_words > game._fixed_sets.capacity:
        raise SetupError(f"include: the game has too many roles: there is room for about {number}.")
    game._fixed_sets.extend([0] * game._set_words)
    for ability in abilities:
        game._fixed_set(number).put(ability, True)
    return number


def _list_status_rules(game: Encounter) -> None:
    """The first ability to have rules `during` a status defines it for everyone. Another's come only with that one."""
    catalogue = game._catalogue
    following = [rule for rule in catalogue.subclasses(Rule) if rule.during is not None]
    nested = {rule for ability in catalogue.subclasses(Ability) for rule in nested_rules(ability)}
    definers = {rule.during: rule._written_in for rule in reversed(following) if rule in nested}
    for status in catalogue.subclasses(Status):
        own = list(nested_rules(status))
        for rule in own + [rule for rule in following if issubclass(status, rule.during) and rule not in own]:
            ability = rule._written_in if rule in nested else None
            game._during.append(During(status, rule, None if ability is definers.get(rule.during) else ability))


def _enrol(game: Encounter, outfit: Outfit, seat: int) -> None:
    index = len(game._roster)
    if len(set(outfit.roles)) < len(outfit.roles):
        raise SetupError("a role is listed twice.")
    outfit.check_equipment()
    character = game._roster.add()
    game._roster_overflow.extend([0] * game._overflow_width)
    outfit.fill_in(character, index, seat)
    _start_low(character, outfit)
    passives = [each for each in outfit.abilities if issubclass(each, PassiveAbility)]
    incomes: dict[Resource, int] = {}
    for pool in (pool for role in outfit.roles for pool in role.pools):
        if pool.regeneration is not None:
            incomes[pool.resource] = max(incomes.get(pool.resource, 0), game.value(pool.regeneration))
    if max(len(game._openings) + len(passives), len(game._incomes) + len(incomes)) > MOST_OPENINGS:
        raise SetupError(f"the teams have more than {MOST_OPENINGS:,} passive abilities between them.")
    game._openings.extend(Opening(index, passive, _siblings(game, outfit, passive)) for passive in passives)
    game._incomes.extend(Income(index, resource, amount) for resource, amount in incomes.items())


def _siblings(game: Encounter, outfit: Outfit, passive: type[PassiveAbility]) -> int:
    roles = [role for role in outfit.roles if passive in role.passives]
    if len(roles) > 1 or (roles and outfit.lacking):
        return _fix_set(game, [each for role in roles for each in role.actives if each not in outfit.lacking])
    return game._set_of_role(roles[0]) if roles else 0


def _start_low(character: Character, outfit: Outfit) -> None:
    """The health and resources that the file gives."""
    member = outfit.member
    if (member.health or 0) > character.health:
        raise SetupError(f"health is {member.health}, but its maximum is {character.health}. Raise its stats.")
    character.health = member.health or character.health
    for name, resource in outfit.resources.items():
        amount, limit = member.resources[name], outfit.limit(character, resource)
        if amount > limit:
            raise SetupError(f"{resource} is {amount}, but its limit is {limit}.")
        character._fill(resource, amount)
