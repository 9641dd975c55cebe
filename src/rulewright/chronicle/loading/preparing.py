"""Turns an encounter file, and whatever content the game includes, into the tables that play reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from rulewright import InputError, SetupError, match_name
from rulewright.chronicle.encounter import MOST_OPENINGS, During, Encounter, Income, Opening
from rulewright.chronicle.loading import files
from rulewright.chronicle.loading.mistakes import check_rule
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status, nested_rules, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.menu import MOST_ACTIVE_ABILITIES
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import MOST_RESOURCES, MOST_STATS, Resource, Stat, Weapon
from rulewright.engine.files import read_toml

T = TypeVar("T")


def prepare(game: Encounter, table: dict[str, Any]) -> None:
    file = files.read(table or read_toml(next(iter(game.setups.values()))))
    for rule in game._catalogue.subclasses(Rule):
        check_rule(rule)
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
                _enrol(game, member, seat)
            except InputError as error:
                raise SetupError(f"team {team.name}, {member.name}: {error}") from None


def _list_content(game: Encounter) -> None:
    catalogue = game._catalogue
    actives = [kind for kind in catalogue.subclasses(ActiveAbility) if kind is not ActiveAbility]
    for what, count, most in (
        ("active abilities", len(actives), MOST_ACTIVE_ABILITIES),
        ("stats", len(catalogue.family(Stat)), MOST_STATS),
        ("resources", len(catalogue.family(Resource)), MOST_RESOURCES),
    ):
        if count > most:
            raise SetupError(f"include: the game would have {count} {what}, and the limit is {most}.")
    for ability in actives:
        game.abilities.append(ability)
    for kind in catalogue.kinds:
        game._slots.append(actives.index(kind) if kind in actives else MOST_ACTIVE_ABILITIES)
    for stat in catalogue.family(Stat):
        game._stats.append(stat)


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


def find(name: str, things: Iterable[T], what: str) -> T:
    """Where two have one name, a designer's takes the place of ours."""
    by_name = {title(each) if isinstance(each, type) else str(each): each for each in things}
    squeezed = {"".join(key.casefold().split()): each for key, each in by_name.items()}
    found = squeezed.get("".join(name.casefold().replace("_", " ").split()))
    return by_name[match_name(name, by_name, what)] if found is None else found


def _enrol(game: Encounter, member: files.Member, seat: int) -> None:
    catalogue, index = game._catalogue, len(game._roster)
    roles = [find(name, catalogue.constants(Role), "role") for name in member.roles]
    if len(set(roles)) < len(roles):
        raise SetupError("a role is listed twice.")
    character = game._roster.add()
    character._create(index, roles[0], seat, member.square)
    passives: dict[type[PassiveAbility], int] = {}
    incomes: dict[Resource, int] = {}
    for role in roles:
        character._take_role(role)
        for passive in role.passives:
            passives[passive] = passives.get(passive, 0) | game.actives_of(role)
        if role.regeneration is not None:
            incomes[role.resource] = max(incomes.get(role.resource, 0), game.value(role.regeneration))
    known = [kind for kind in catalogue.subclasses(Ability) if kind not in (Ability, ActiveAbility, PassiveAbility)]
    for name in member.abilities:
        ability = find(name, known, "ability")
        if issubclass(ability, PassiveAbility):
            passives.setdefault(ability, 0)
        else:
            character._known = character._learned = character._learned | game.bit_of(ability)
    if len(game._openings) + len(passives) > MOST_OPENINGS:
        raise SetupError(f"the teams have more than {MOST_OPENINGS:,} passive abilities between them.")
    for passive, siblings in passives.items():
        game._openings.append(Opening(index, passive, siblings))
    for resource, amount in incomes.items():
        game._incomes.append(Income(index, resource, amount))
    _adjust(character, member)


def _adjust(character: Character, member: files.Member) -> None:
    game = character.game
    stats = {find(name, game._catalogue.family(Stat), "stat"): value for name, value in member.stats.items()}
    for stat in sorted(stats, key=lambda stat: bool(stat.parts)):
        character._add_to_stat(stat, stats[stat] - character.stats[game.number(stat)])
    character.max_health = character._full_health()
    if (member.health or 0) > character.max_health:
        raise SetupError(f"health is {member.health}, but its maximum is {character.max_health}. Raise its stats.")
    character.health = member.health or character.max_health
    for name, amount in member.resources.items():
        resource = find(name, game._catalogue.family(Resource), "resource")
        if amount > character.limit(resource):
            raise SetupError(f"{resource} is {amount}, but its limit is {character.limit(resource)}.")
        character.pools[game.number(resource)] = amount
    if member.weapon is not None:
        character._own_weapon = character.weapon = find(member.weapon, game._catalogue.family(Weapon), "weapon")


def relined(file: files.EncounterFile, lineup: list[list[str]]) -> dict[str, Any]:
    sizes = [len(team.members) for team in file.teams]
    if [len(roles) for roles in lineup] != sizes:
        raise SetupError(f"A lineup needs a role for each member, and the teams have {sizes} members.")
    table = file.model_dump(exclude_defaults=True)
    for team, roles in zip(table["teams"], lineup, strict=True):
        team["members"] = [
            {key: member[key] for key in ("name", "at", "stats") if key in member} | {"roles": [role]}
            for member, role in zip(team["members"], roles, strict=True)
        ]
    return table
