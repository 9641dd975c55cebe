"""What a character has at its disposal: abilities, their cooldowns and charges, and equipment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility
from rulewright.chronicle.rules.common import SwitchWeapon
from rulewright.chronicle.rules.effects import Cooling, Equipped, Influence, SpentCharges
from rulewright.chronicle.rules.events import EQUIP, MEASURED, READY_ABILITY, UNEQUIP
from rulewright.chronicle.rules.items import UNARMED, Accessory, Armor, Equipment, Shield, Weapon
from rulewright.chronicle.rules.sheet import COOLING, KNOWN, LEARNED, UNREADY, Sheet


class Kit(Sheet):
    # Abilities

    def abilities(self) -> Iterator[type[ActiveAbility]]:
        """Its active abilities, usable now or not."""
        yield from self._set(KNOWN)

    def knows(self, ability: type[Ability]) -> bool:
        if issubclass(ability, ActiveAbility):
            return ability in self._set(KNOWN)
        for rule in self.game.queue:
            if type(rule) is ability and rule.owner is self:
                return True
        return False

    def learn(self, ability: type[Ability]) -> None:
        """Gains an ability for good."""
        if issubclass(ability, ActiveAbility):
            self._set(LEARNED).put(ability, True)
            self._derive()
        elif self.alive and not self.knows(ability):
            self.game.queue.attach(ability, self)

    def forget(self, ability: type[Ability]) -> None:
        if issubclass(ability, ActiveAbility):
            self._set(LEARNED).put(ability, False)
            self._derive()
            return
        for rule in self.game.queue:
            if type(rule) is ability and rule.owner is self:
                rule.end()

    def grant(self, ability: type[Ability]) -> None:
        """It has an ability, active or passive, for as long as the running rule lasts."""
        if issubclass(ability, ActiveAbility):
            influence = self._influence()
            influence._granted = ability
            self._exert(influence)
        elif self.alive and not self.knows(ability):
            self.game.queue.attach(ability, self, self, self.game._running)

    def forbid(self, ability: type[ActiveAbility]) -> None:
        """It is without an active ability for as long as the running rule lasts."""
        if issubclass(ability, ActiveAbility):
            influence = self._influence()
            influence._forbidden = ability
            self._exert(influence)

    @property
    def weapon_reach(self) -> int:
        """The weapon's own, before any rule has changed it."""
        return self.game.value(self.weapon.reach)

    def own_reach(self: Any, ability: type[ActiveAbility]) -> int:
        """The ability's, before any rule in play has changed it."""
        reach: int = self.game.blank(ability).reach_for(self)
        return reach

    def reach(self, ability: type[ActiveAbility]) -> int:
        reach = self.own_reach(ability)
        for rule in self.game._rules_awaiting(MEASURED, self):
            before, reach = reach, max(0, rule.change_reach(ability, reach))
            self.game.queue.count_call(rule, reach != before)
        return reach

    # Readiness, cooldowns and charges

    def is_ready(self, ability: type[ActiveAbility]) -> bool:
        return ability not in self._set(UNREADY)

    def exhaust(self, ability: type[ActiveAbility]) -> None:
        """The ability cannot be used until `ready` is called."""
        self._set(UNREADY).put(ability, True)

    def ready(self: Any, ability: type[ActiveAbility]) -> None:
        if not self.is_ready(ability):
            self._set(UNREADY).put(ability, False)
            self.game.announce(READY_ABILITY, self, ability)

    def _cooling_of(self, ability: type[ActiveAbility]) -> Cooling | None:
        if ability in self._set(COOLING):
            for rule in self.game.queue.sought():
                if isinstance(rule, Cooling) and rule.owner is self and rule._cooled is ability:
                    return rule
        return None

    def cooldown(self, ability: type[ActiveAbility]) -> int:
        """How many of its turns must end before the ability can be used."""
        cooling = self._cooling_of(ability)
        return 0 if cooling is None else cooling.turns_left

    def cool(self, ability: type[ActiveAbility], turns: int) -> None:
        """Sets the ability's cooldown."""
        cooling = self._cooling_of(ability)
        if cooling is not None:
            cooling.shorten(cooling.turns_left - turns)
        elif turns > 0 and self.alive:
            cooling = self.game.queue.create(Cooling, self)
            cooling._cooled, cooling.turns_left = ability, turns
            self.game.queue.activate(cooling)

    def shorten_cooldown(self, ability: type[ActiveAbility], turns: int) -> None:
        self.cool(ability, self.cooldown(ability) - turns)

    def _spent_charges(self, ability: type[ActiveAbility]) -> SpentCharges | None:
        for rule in self.game.queue.sought():
            if isinstance(rule, SpentCharges) and rule.owner is self and rule._charged is ability:
                return rule
        return None

    def most_charges(self, ability: type[ActiveAbility]) -> int:
        """0 for an ability that has no Charges rule."""
        most = 0
        for kind in self.game.blank(ability).rules:
            most = max(most, self.game.blank(kind)._most_charges())
        return most

    def charges_left(self, ability: type[ActiveAbility]) -> int:
        spent = self._spent_charges(ability)
        return self.most_charges(ability) - (0 if spent is None else spent._count)

    def spend_charges(self, ability: type[ActiveAbility], count: int = 1) -> None:
        """Stops at none."""
        self._set_charges(ability, self.charges_left(ability) - count)

    def recharge(self, ability: type[ActiveAbility], count: int | None = None) -> None:
        """Gives back some charges, or all of them."""
        self._set_charges(ability, self.most_charges(ability) if count is None else self.charges_left(ability) + count)

    def _set_charges(self, ability: type[ActiveAbility], left: int) -> None:
        spent, most = self._spent_charges(ability), self.most_charges(ability)
        count = most - max(0, min(most, left))
        if spent is None and count and self.alive:
            spent = self.game.queue.attach(SpentCharges, self)
            spent._charged = ability
        if spent is not None:
            spent._count = count
            if count == 0:
                self.game.queue.discard(spent)

    # Equipment

    def wield(self, weapon: Weapon) -> None:
        """It fights with another weapon for as long as the running rule lasts."""
        influence = self._influence()
        influence._weapon = weapon
        self._exert(influence)

    def equip(self, weapon: Weapon) -> Weapon:
        """Swaps the weapon in its hand for good, and returns the old one."""
        old, self._own_weapon = self._own_weapon, UNARMED
        self._take_in_hand(weapon)
        self._derive()
        self._refit()
        return old

    def disarm(self) -> Weapon:
        return self.equip(UNARMED)

    def weapons_carried(self) -> int:
        """Shields included."""
        return (self._own_weapon is not UNARMED) + (self.shield is not None) + len(self.stowed)

    def can_carry(self) -> bool:
        """Whether it has room for another weapon or shield."""
        most = self.game.most_weapons
        for rule in self.game.queue:
            if isinstance(rule, PassiveAbility) and rule.owner is self:
                most += rule.more_weapons()
        return self.weapons_carried() < min(most, self.stowed.capacity)

    def carry(self, weapon: Weapon) -> bool:
        """Holds a weapon or shield if it has a hand for it, and otherwise stows it. False if there is no room."""
        if weapon is UNARMED or not self.can_carry():
            return False
        self._pack(weapon)
        self._derive()
        self._refit()
        return True

    def switch_weapon(self: Any) -> None:
        """Draws whatever has been stowed longest, and stows what cannot be held with it."""
        if len(self.stowed):
            drawn = self.stowed.pop(0)
            event = self.game.begin(EQUIP, self, self._cause(None))
            event.item = drawn
            self._take_in_hand(drawn)
            self._derive()
            self._refit()
            self.game.queue.finish(event)

    def _pack(self, weapon: Weapon) -> None:
        held = self._own_weapon
        fits_beside = isinstance(weapon, Shield) != isinstance(held, Shield) and self.shield is None
        if held is UNARMED or (fits_beside and not (held.two_handed or weapon.two_handed)):
            self._take_in_hand(weapon)
        else:
            self.stowed.append(weapon)

    def _take_in_hand(self, drawn: Weapon) -> None:
        weapon, shield = self._own_weapon, self.shield
        if isinstance(weapon, Shield):
            shield = weapon
            weapon = UNARMED
        if weapon is not UNARMED and (weapon.two_handed or not isinstance(drawn, Shield)):
            self.stowed.append(weapon)
            weapon = UNARMED
        if shield is not None and (drawn.two_handed or isinstance(drawn, Shield)):
            self.stowed.append(shield)
            shield = None
        if isinstance(drawn, Shield):
            shield = drawn
        else:
            weapon = drawn
        if weapon is UNARMED and shield is not None:
            self._own_weapon, self.shield = shield, None
        else:
            self._own_weapon, self.shield = weapon, shield

    def wear(self: Any, item: Equipment) -> None:
        """Puts on armour or an accessory, after taking off whatever it wore in that place."""
        if not isinstance(item, Armor | Accessory):
            raise TypeError(f"{item} is no Armor or Accessory, so it cannot be worn; `carry` or `equip` a weapon")
        self.game._postpone_deaths()
        self.take_off(self.armor if isinstance(item, Armor) else self.accessory)
        if self.alive:
            event = self.game.begin(EQUIP, self, self._cause(None))
            event.item = item
            if isinstance(item, Armor):
                self.armor = item
            else:
                self.accessory = item
            self._refit()
            self.game.queue.finish(event)
        self.game._settle_deaths()

    def take_off(self: Any, item: Equipment | None) -> None:
        """It no longer has this armour or accessory. Nothing happens unless it wears that one."""
        if item is not None and (item is self.armor or item is self.accessory):
            event = self.game.begin(UNEQUIP, self, self._cause(None))
            event.item = item
            if item is self.armor:
                self.armor = None
            else:
                self.accessory = None
            self._refit()
            self.game.queue.finish(event)

    def is_using(self, item: Equipment) -> bool:
        """Whether it holds or wears an item. What is stowed does not count."""
        return item is self.weapon or item is self.shield or item is self.armor or item is self.accessory

    def _refit(self) -> None:
        """Gives it the effects of the items that it now uses, and of no others."""
        self.game._postpone_deaths()
        for rule in self.game.queue:
            if isinstance(rule, Equipped) and rule.owner is self and not self.is_using(rule._item):
                rule.end()
        self._fit(self.weapon)
        self._fit(self.shield)
        self._fit(self.armor)
        self._fit(self.accessory)
        self.game._settle_deaths()

    def _fit(self, item: Equipment | None) -> None:
        if item is None or not (item.has_effects and self.alive):
            return
        for rule in self.game.queue:
            if isinstance(rule, Equipped) and rule.owner is self and rule._item is item:
                return
        equipped = self.game.queue.create(Equipped, self)
        equipped._item = item
        self.game.queue.activate(equipped)

    # Changes that last as long as a rule

    def _influence(self) -> Influence:
        return self.game.queue.create(Influence, self, None, self.game._running)

    def _exert(self, influence: Influence) -> None:
        if self.alive:
            self.game.queue.activate(influence)
        else:
            self.game.queue.discard(influence)

    def _derive(self: Any) -> None:
        """Works out afresh all that an Influence can change."""
        team, ai, hidden, weapon, known = self._home, self._always_ai, False, self._own_weapon, self._set(KNOWN)
        known.become(self._set(LEARNED))
        if len(self.stowed):
            known.put(SwitchWeapon, True)
        for rule in self.game.queue.sought():
            if isinstance(rule, Influence) and rule.owner is self:
                other_team, other_weapon, granted, forbidden = rule._team, rule._weapon, rule._granted, rule._forbidden
                team = team if other_team is None else other_team
                weapon = weapon if other_weapon is None else other_weapon
                ai = rule._ai if rule._controls else ai
                hidden = hidden or rule._hides
                if granted is not None:
                    known.put(granted, True)
                if forbidden is not None:
                    known.put(forbidden, False)
        self.game._regroup(self, team, hidden)
        before = self.weapon
        self.team, self.ai, self.weapon = team, ai, weapon
        if (weapon.has_effects or before.has_effects) and weapon is not before:
            self._refit()
