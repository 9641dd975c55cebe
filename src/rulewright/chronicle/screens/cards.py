"""What a player is told about each ability, worked out from its rules."""

from __future__ import annotations

from dataclasses import dataclass

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.base import SELF, ActiveAbility, mentions, nested_rules, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.turns import Action

_ROLLS = {"roll_to_hit", "attack", "spell_attack", "weapon_attack"}


@dataclass(frozen=True)
class Card:
    ability: type[ActiveAbility]
    name: str
    cost: str
    reach: str
    rolls: bool
    text: str
    refusal: str
    """Why it cannot be used now, whatever the target; or nothing."""
    actions: list[Action]
    """Each way that it can be used from where the character stands."""

    def chance(self, user: Character, target: Character | None) -> str:
        if not self.rolls:
            return "no roll"
        return "rolls to hit" if target is None else f"{user.chance_to_hit(target)}% to hit"


def legal_actions(view: Encounter) -> list[Action]:
    view.list_options()
    return [view.action_at(index) for index in view.options]


def cards(variant: Variant, view: Encounter, actions: list[Action] | None = None) -> list[Card]:
    """`actions` are the legal ones, if they have already been listed."""
    actor, actions = view.turn.actor, actions or legal_actions(view)
    return [
        Card(
            ability,
            title(ability),
            _cost(view, ability),
            "self" if ability.targets is SELF else f"range {actor.reach(ability)}",
            any(mentions(rule, "activate", _ROLLS) for rule in (ability, *ability.rules)),
            rules_text(variant, ability),
            _refusal(view, ability),
            [action for action in actions if action.ability == slot],
        )
        for ability, slot in ((each, view.slot_of(each)) for each in actor.abilities())
    ]


def rules_text(variant: Variant, rule: type) -> str:
    """The sentences of an ability or a status."""
    return " ".join(filter(None, map(variant.sentence, (rule, *nested_rules(rule)))))


def _cost(view: Encounter, ability: type[ActiveAbility]) -> str:
    tags = [view.blank(rule).price_tag() for rule in (ability, *ability.rules)]
    tags += [gate.price_tag_for(ability) for gate in using.gates(view.turn.actor)]
    return ", ".join(filter(None, tags)) or "no cost"


def _refusal(view: Encounter, ability: type[ActiveAbility]) -> str:
    actor = view.turn.actor
    if view.turn.offers(ability):
        return ""
    if turns := actor.cooldown(ability):
        return f"back in {turns}"
    if not actor.is_ready(ability):
        return "not ready"
    for rule in ability._gates:
        view._asked.ask(ability, actor, actor.square)
        if not view.blank(rule).allows(actor):
            return "cannot pay" if view.blank(rule).price_tag() else "not possible"
    for gate in using.gates(actor):
        if not gate.allows_ability(ability):
            return "cannot pay" if gate.price_tag_for(ability) else title(type(gate)).lower()
    return "action spent"
