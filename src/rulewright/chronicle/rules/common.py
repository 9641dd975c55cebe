"""Rules that many abilities share. Derive from one, write its sentence, and give it its numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, Payer, Rule
from rulewright.chronicle.rules.events import END_TURN, PRICED, TurnEvent
from rulewright.chronicle.rules.vocabulary import (
    AGILITY,
    FLAME,
    INTELLECT,
    INTUITION,
    MANA,
    STRENGTH,
    TOUGHNESS,
    WILL,
    DamageType,
    Resource,
)

if TYPE_CHECKING:
    from rulewright import EventType
    from rulewright.chronicle.rules.character import Character
    from rulewright.chronicle.rules.role import Role


class Price(Rule):
    """Using it costs `cost` of `resource`."""

    resource: ClassVar[Resource] = MANA
    cost: Any = 0

    def allows(self, character: Character) -> bool:
        payer = self._payer(character)
        if payer is None:
            return bool(character.amount(self.resource) >= self.cost)
        return payer.can_pay(self.resource, self.cost)

    def activate(self, character: Character) -> None:
        payer, cost = self._payer(character), self.cost
        if payer is None:
            character.lose(self.resource, cost)
        else:
            outer, acts = self.queue.enter(payer, "pay")
            payer.pay(self.resource, cost)
            self.queue.leave(payer, outer, acts)

    def _payer(self, character: Character) -> Payer | None:
        for rule in self.queue.listeners(PRICED, character):
            ability = self._ability
            if isinstance(rule, Payer) and ability is not None and rule.covers(ability, self.resource):
                return rule
        return None

    @classmethod
    def _may_look_at_aim(cls) -> bool:
        return not (cls.allows is Price.allows and isinstance(cls.cost, int | Param))

    def is_price_in(self, resource: Resource) -> bool:
        return resource is self.resource

    def price_tag(self) -> str:
        payer = self._payer(self.game._asked.user)
        return self.resource.counted(self.cost) if payer is None else payer.payment_tag(self.resource, self.cost)

    def why_refused(self, character: Character) -> str:
        if type(self).allows is not Price.allows:
            return ""
        return f"costs {self.price_tag()}" + (
            "" if self._payer(character) else f", has {character.amount(self.resource)}"
        )


class Charges(Rule):
    """Each use spends one of the ability's own `charges`. They are full when the encounter starts."""

    charges: Any = 0

    def allows(self, character: Character) -> bool:
        return character.charges_left(self._charged()) > 0

    def activate(self, character: Character) -> None:
        character.spend_charges(self._charged())

    def _charged(self) -> type[ActiveAbility]:
        ability = self._ability
        if ability is None or not issubclass(ability, ActiveAbility):
            raise TypeError("only an active ability can have Charges")
        return ability

    def _most_charges(self) -> int:
        return int(self.charges)

    def price_tag(self) -> str:
        return f"1 charge, {self.game._asked.user.charges_left(self._charged())} of {self.charges} left"

    def why_refused(self, character: Character) -> str:
        return "no charges left"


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


class WeaponAttack(Rule):
    """Make a weapon attack, with `bonus` added to the weapon's base."""

    bonus: Any = 0

    def activate(self, character: Character) -> None:
        if character.weapon_attack(self.target, self.bonus):
            self.on_hit(character)

    def on_hit(self, character: Character) -> None:
        """What else a hit does, after its damage."""


class Summoning(Rule):
    """Create a character of `role` beside you, with shares of your stats in percent. With no room it cannot be used."""

    role: ClassVar[Role]
    strength: Any = 100
    toughness: Any = 100
    agility: Any = 100
    intuition: Any = 100
    intellect: Any = 100
    will: Any = 100

    def allows(self, character: Character) -> bool:
        return character.can_summon()

    def why_refused(self, character: Character) -> str:
        return "no free square beside you" if self.game.has_room() else "the encounter is full"

    def activate(self, character: Character) -> None:
        summoned = character.summon(
            self.role,
            (STRENGTH, character.stat(STRENGTH) * self.strength // 100),
            (TOUGHNESS, character.stat(TOUGHNESS) * self.toughness // 100),
            (AGILITY, character.stat(AGILITY) * self.agility // 100),
            (INTUITION, character.stat(INTUITION) * self.intuition // 100),
            (INTELLECT, character.stat(INTELLECT) * self.intellect // 100),
            (WILL, character.stat(WILL) * self.will // 100),
        )
        if summoned is not None:
            self.on_summon(character, summoned)

    def on_summon(self, character: Character, summoned: Character) -> None:
        """What else happens, once it is there."""


class Countdown(Rule):
    """Ends the status or thing that it is, or is part of, after `turns` of its owner's turns have ended, or begun."""

    on: ClassVar[EventType] = END_TURN
    turns: Any = 1
    turns_left: int

    def activate(self, character: Character) -> None:
        # The turn in which the status came is not one of them.
        self.turns_left = self.count_turns(character) + (self.on is END_TURN and self.game.turn.will_end_for(character))

    def count_turns(self, character: Character) -> int:
        return int(self.turns)

    def _count_down_from(self, turns: int) -> None:
        self.turns_left = turns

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


class SwitchWeapon(ActiveAbility):
    """Everyone has it who has something stowed."""

    targets, free, picked_at_random = SELF, True, False

    class Draws(Rule):
        """Draw whatever has been stowed longest, and stow what cannot be held with it."""

        def activate(self, character: Character) -> None:
            character.switch_weapon()

    class Once(Rule):
        """Your turn goes on, but you may switch only once in it."""

        on = END_TURN

        def activate(self, character: Character) -> None:
            character.exhaust(SwitchWeapon)

        def notify(self, event: TurnEvent) -> None:
            self.owner.ready(SwitchWeapon)
            self.queue.remove(END_TURN)

        def price_tag(self) -> str:
            return "once a turn"

        def why_unready(self, ability: type[ActiveAbility]) -> str:
            return "back next turn" if ability is SwitchWeapon else ""
