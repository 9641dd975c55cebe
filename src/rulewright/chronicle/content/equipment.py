"""Weapons beyond the first three, shields, armour and accessories, with the abilities that they grant."""

from rulewright import Param
from rulewright.chronicle.content.berserker import Gut
from rulewright.chronicle.content.statuses import Slowed
from rulewright.chronicle.content.warlock import Dreadbolt
from rulewright.chronicle.rules.base import SELF, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown, WeaponAttack
from rulewright.chronicle.rules.events import START_TURN, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import UNARMED, Accessory, Armor, Shield, Weapon
from rulewright.chronicle.rules.vocabulary import (
    AGILITY,
    DEFENSE,
    EVASION,
    FLAME,
    FROST,
    HEALTH,
    LIGHTNING,
    MANA,
    SMASH,
    SPEED,
    STAB,
    VITALITY,
)


class Cripple(ActiveAbility):
    class Shot(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(-3)

    class Lames(Rule):
        """On a hit, the target loses {share}% of its speed until the end of its next turn."""

        share = Param(50, most=100)

        def activate(self, character: Character) -> None:
            if self.hit:
                self.target.add(Slowed, lost=self.target.stat(SPEED) * self.share // 100)


class Sheltered(Status):
    """Dodge is higher by {dodge}."""

    dodge = Param(6, name="shelter.dodge")

    def activate(self, character: Character) -> None:
        character.boost(EVASION, self.dodge)

    class Expires(Countdown):
        """It ends as your next turn starts."""

        on = START_TURN


class Shelter(ActiveAbility):
    targets = SELF

    class Raises(Rule):
        """Gain dodge +{dodge} until the start of your next turn."""

        def activate(self, character: Character) -> None:
            character.add(Sheltered)


class Throw(ActiveAbility):
    """It reaches {further} further than your weapon."""

    further = Param(1)

    def reach_for(self, character: Character) -> int:
        return character.weapon_reach + self.further

    class Hurls(Rule):
        """Make a weapon attack {bonus:+} whose type is lightning."""

        bonus = Param(2, least=-1000)

        def activate(self, character: Character) -> None:
            character.weapon_attack(self.target, self.bonus, LIGHTNING)

    class Loses(Rule):
        """Hit or miss, the weapon is gone for good."""

        def allows(self, character: Character) -> bool:
            return character.weapon is not UNARMED

        def activate(self, character: Character) -> None:
            character.disarm()

        def price_tag(self) -> str:
            return "your weapon"

        def why_refused(self, character: Character) -> str:
            return "you are unarmed"


class CrisisGem(PassiveAbility):
    class Breaks(Rule):
        """When damage leaves you alive with less than {share}% health, the gem is destroyed and heals you {heal}."""

        on = TAKE_DAMAGE
        share, heal = Param(30), Param(10)

        def notify(self, event: TurnEvent) -> None:
            if self.owner.health < self.owner.max_health * self.share // 100:
                self.end()
                self.owner.take_off(CRISIS_GEM)
                self.owner.heal(self.heal)


class ScaleMail(PassiveAbility):
    class Turns(Rule):
        """Stab damage that you take becomes {percent}% of what it was."""

        overrides = TAKE_DAMAGE
        percent = Param(75)

        def notify(self, event: TurnEvent) -> None:
            if event.damage_type is STAB:
                event.amount = event.amount * self.percent // 100


RAPIER = Weapon("rapier", 8, STAB)
LONGBOW = Weapon("longbow", 8, FLAME, reach=4, two_handed=True)
SHORTBOW = Weapon("shortbow", 8, STAB, reach=3, two_handed=True, grants=[Cripple])
DREADAXE = Weapon("dreadaxe", 11, FLAME, two_handed=True, grants=[Gut])
FROSTBLADE = Weapon("frostblade", 9, FROST, two_handed=True, grants=[Dreadbolt])
THUNDERCLAP = Weapon("thunderclap", 10, STAB, two_handed=True, grants=[Throw])
BUCKLER = Shield("buckler", 4, SMASH, modifiers={EVASION: 2})
LEGION_SHIELD = Shield("legion shield", 5, SMASH, modifiers={EVASION: 4, AGILITY: -1}, grants=[Shelter])

WARHORSE = Accessory("warhorse", modifiers={SPEED: 3, HEALTH: 3, EVASION: -7})
GUARDIAN_AMULET = Accessory("guardian amulet", modifiers={VITALITY: 2})
MANA_SAPPHIRE = Accessory("mana sapphire", modifiers={MANA: 3})
CRISIS_GEM = Accessory("crisis gem", grants=[CrisisGem])
CHAINMAIL = Armor("chainmail", modifiers={DEFENSE: 6, AGILITY: -2})
SCALE_MAIL = Armor("scale mail", modifiers={DEFENSE: 4, AGILITY: -2}, grants=[ScaleMail])

EQUIPMENT = (
    *(RAPIER, LONGBOW, SHORTBOW, DREADAXE, FROSTBLADE, THUNDERCLAP, BUCKLER, LEGION_SHIELD),
    *(WARHORSE, GUARDIAN_AMULET, MANA_SAPPHIRE, CRISIS_GEM, CHAINMAIL, SCALE_MAIL),
)
