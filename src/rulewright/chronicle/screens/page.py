"""An encounter as data, for page.js to draw. An action is its numbers, in the order of Action's fields."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules.base import SELF, PassiveAbility, Status, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.turns import END, NONE
from rulewright.chronicle.rules.vocabulary import Resource, Stat
from rulewright.chronicle.screens.cards import Card, cards, legal_actions, rules_text
from rulewright.chronicle.screens.terminal.drawing import colour


def describe_setup(variant: Variant) -> dict[str, Any]:
    game: Any = variant.template
    terrain, catalogue = game.terrain, variant.catalogue
    worded = *catalogue.subclasses(Status), *game.abilities, *catalogue.subclasses(PassiveAbility)
    return {
        "floor": [[terrain.is_floor(Square(x, y)) for x in range(terrain.width)] for y in range(terrain.height)],
        "colours": [colour(game, team).removeprefix("bright_") for team in range(game.seats)],
        "stats": [stat.name for stat in catalogue.family(Stat)],
        "words": {title(rule): rules_text(variant, rule) for rule in worded},
        "endTurn": END,
    }


def describe(variant: Variant, view: Encounter, seat: int | None, deciding: bool) -> dict[str, Any]:
    statuses = _statuses(view)
    shown = {
        "round": view.rounds + 1,
        "actor": None if view.over else view.turn.actor.number,
        "characters": [_character(each) | {"statuses": statuses[each]} for each in view.characters],
    }
    if not deciding:
        return shown
    actions = legal_actions(view)
    walks = [action for action in actions if action.walk_x != NONE]
    return shown | {"walks": walks, "cards": [_card(view, card) for card in cards(variant, view, actions)]}


def describe_detail(variant: Variant, view: Encounter, seat: int | None, part: int) -> dict[str, Any] | None:
    """The sheet of the character with that number."""
    if not 0 <= part < len(view.characters):
        return None
    character = view.characters[part]
    passives = [type(rule) for rule in view.queue if isinstance(rule, PassiveAbility) and rule.owner is character]
    return {
        "weapon": character.weapon.name,
        "stats": [character.stat(stat) for stat in view._catalogue.family(Stat)],
        "abilities": [title(ability) for ability in (*passives, *character.abilities())],
    }


def _statuses(view: Encounter) -> dict[Character, list[Any]]:
    """With the turns left, where they count down."""
    statuses, entries = defaultdict(list), dict[Any, dict[str, Any]]()
    for rule in view.queue:
        if isinstance(rule, Status):
            entries[rule] = {"name": title(type(rule))}
            statuses[rule.owner].append(entries[rule])
        elif isinstance(rule, Countdown) and rule.holder in entries:
            entries[rule.holder]["turns"] = rule.turns_left
    return statuses


def _character(character: Character) -> dict[str, Any]:
    catalogue, square = character.game._catalogue, character.square
    pools = [each for each in catalogue.family(Resource) if character.uses(each) or character.amount(each)]
    return {
        "name": str(character),
        "role": character.role.name,
        "team": character.team,
        "square": None if square == NOWHERE else square,
        "alive": character.alive,
        "health": character.health,
        "most": character.max_health,
        "ai": character.ai,
        "stealthed": character.stealthed,
        "pools": [(each.name, character.amount(each), character.limit(each)) for each in pools],
    }


def _card(view: Encounter, card: Card) -> dict[str, Any]:
    actor, targets = view.turn.actor, card.ability.targets
    rivals = actor.enemies() if card.rolls else ()
    return {
        "name": card.name,
        "cost": card.cost,
        "targets": targets.name.lower(),
        "reach": 0 if targets is SELF else actor.reach(card.ability),
        "chances": {each.number: actor.chance_to_hit(each) for each in rivals},
        "refusal": card.refusal,
        "actions": card.actions,
    }
