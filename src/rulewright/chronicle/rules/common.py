"""Rules that many abilities share. Derive from one, write its sentence, and give it its numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from rulewright.chronicle.rules.base import ActiveAbility, Rule
from rulewright.chronicle.rules.events import END_TURN, TurnEvent
from rulewright.chronicle.rules.vocabulary import FLAME, MAGIC, MANA, DamageType, Resource

if TYPE_CHECKING:
    from rulewright import EventType
    from rulewright.chronicle.rules.character import Character


class Price(Rule):
    """Using it costs `cost` of `resource`."""

    resource: ClassVar[Resource] = MANA
    cost: Any = 0

    def allows(self, character: Character) -> bool:
        return bool(character.amount(self.resource) >= self.cost)

    def activate(self, character: Character) -> None:
        character.lose(self.resource, self.cost)

    def is_price_in(self, resource: Resource) -> bool:
        return resource is self.resource

    def price_tag(self) -> str:
        return f"{self.cost} {self.resource.singular if self.cost == 1 else self.resource}"


class Cooldown(Rule):
    """Used on turn 1, it is back on turn `cooldown` + 1."""

    cooldown: Any = 0

    def activate(self, character: Character) -> None:
        character.cool(type(self.held_by(ActiveAbility)), self.cooldown)

    def price_tag(self) -> str:
        return f"cooldown {self.cooldown}"


class SpellAttack(Rule):
    """Make a spell attack, with `base` damage of `damage_type`."""

    base: Any = 0
    damage_type: ClassVar[DamageType] = FLAME

    def activate(self, character: Character) -> None:
        if character.spell_attack(self.target, self.base, self.damage_type):
            self.on_hit(character)

    def on_hit(self, character: Character) -> None:
        """What else a hit does, after its damage."""

    def worth(self, character: Character, target: Character) -> int:
        return character.expected_damage(target, self.base, MAGIC, self.damage_type)


class WeaponAttack(Rule):
    """Make a weapon attack, with `bonus` added to the weapon's base."""

    bonus: Any = 0

    def activate(self, character: Character) -> None:
        if character.weapon_attack(self.target, self.bonus):
            self.on_hit(character)

    def on_hit(self, character: Character) -> None:
        """What else a hit does, after its damage."""

    def worth(self, character: Character, target: Character) -> int:
        return character.expected_weapon_damage(target, self.bonus)


class Countdown(Rule):
    """Ends the status that it is, or is `during`, after `turns` of its owner's turns have ended, or begun."""

    on: ClassVar[EventType] = END_TURN
    turns: Any = 1
    turns_left: int

    def activate(self, character: Character) -> None:
        # The turn in which the status came is not one of them.
        self.turns_left = self.count_turns(character) + (self.on is END_TURN and self.game.turn.will_end_for(character))

    def count_turns(self, character: Character) -> int:
        return int(self.turns)

    def notify(self, event: TurnEvent) -> None:
        self.turns_left -= 1
        if self.turns_left <= 0:
            holder = self.holder
            if holder is None:
                self.end()
            else:
                holder.end()


class Attack(ActiveAbility):
    class Strike(WeaponAttack):
        """Make a weapon attack."""
