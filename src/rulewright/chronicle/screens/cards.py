"""What a player is told about each ability and character, worked out from the rules."""

from __future__ import annotations

from dataclasses import dataclass

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.loading.members import items_in_use
from rulewright.chronicle.rules import refusals
from rulewright.chronicle.rules.base import ALLY, SELF, SQUARE, ActiveAbility, PassiveAbility, nested_rules, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.items import Equipment, Weapon
from rulewright.chronicle.rules.squares import NOWHERE
from rulewright.chronicle.rules.turns import Action
from rulewright.chronicle.rules.vocabulary import Resource


@dataclass(frozen=True)
class Card:
    ability: type[ActiveAbility]
    name: str
    cost: str
    reach: str
    refusal: str
    """Why it cannot be used now, whatever the target; or nothing."""
    actions: list[Action]
    """Each way that it can be used from where the character stands."""

    def subjects(self, user: Character) -> list[Character]:
        """Those for whom it is worth a forecast, the nearest first."""
        if self.ability.targets in (SELF, SQUARE):
            return [user] if self.ability.targets is SELF else []
        return sorted(user.allies() if self.ability.targets is ALLY else user.enemies(), key=user.distance)


def legal_actions(view: Encounter) -> list[Action]:
    view.list_options()
    return [view.action_at(index) for index in view.options]


def cards(view: Encounter, actions: list[Action] | None = None) -> list[Card]:
    """`actions` are the legal ones, if they have already been listed."""
    actor, actions, hand = view.turn.actor, actions or legal_actions(view), []
    for ability in actor.abilities():
        slot = view.slot_of(ability)
        uses = [action for action in actions if action.ability == slot]
        cost = ", ".join(refusals.price_tags(actor, ability)) or "no cost"
        reach = "self" if ability.targets is SELF else f"range {actor.reach(ability)}"
        hand.append(
            Card(ability, title(ability), cost, reach, "" if uses else refusals.refusal(actor, ability)[1], uses)
        )
    return hand


def rules_text(variant: Variant, rule: type) -> str:
    """The sentences of an ability, a status or a thing."""
    return " ".join(filter(None, map(variant.sentence, (rule, *nested_rules(rule)))))


def passives(character: Character) -> list[type[PassiveAbility]]:
    return [type(rule) for rule in character.game.queue if isinstance(rule, PassiveAbility) and rule.owner is character]


def pools(character: Character) -> list[tuple[Resource, int | None, int]]:
    """The amount and limit of each resource that is worth showing. An unseen character's amounts are None."""
    game, unseen, shown = character.game, character.square == NOWHERE, []
    for resource in game._resources:
        amount, limit = character.amount(resource), character.limit(resource)
        untouched = limit if resource in game._unclaimed else 0
        if character.uses(resource) or not (unseen or amount == untouched):
            shown.append((resource, None if unseen else amount, limit))
    return shown


def item_text(game: Encounter, item: Equipment) -> str:
    """`8 stab, range 3, two-handed, Cripple`"""
    parts = []
    if isinstance(item, Weapon):
        reach = game.value(item.reach)
        parts += [f"{game.value(item.base)} {item.damage_type}", *[f"range {reach}"] * (reach > 1)]
        parts += ["two-handed"] * item.two_handed
    for each in item.modifiers:
        parts.append(f"{each.stat or f'{each.resource} limit'} {game.value(each.amount):+}")
    return ", ".join([*parts, *(f"grants {title(ability)}" for ability in item.grants)])


def belongings(character: Character) -> list[tuple[str, str]]:
    """The name and description of all that it holds, wears and has stowed."""
    game = character.game
    in_use = [(item.name, item_text(game, item)) for item in items_in_use(character)]
    return in_use + [(f"{item}, stowed", item_text(game, item)) for item in character.stowed]
