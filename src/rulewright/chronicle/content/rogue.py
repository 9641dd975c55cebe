"""The rogue, who finds a rhythm and then a pocket."""

from rulewright import Param
from rulewright.chronicle.content.equipment import RAPIER
from rulewright.chronicle.rules.base import ActiveAbility, PassiveAbility, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Attack, Price, WeaponAttack
from rulewright.chronicle.rules.events import ATTACK, TurnEvent
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, POWER, Resource

RHYTHM = Resource("rhythm", 7)


class Rhythm(PassiveAbility):
    class Builds(Rule):
        """After each use of Attack, hit or miss, gain {gain} rhythm."""

        on = ATTACK
        gain = Param(1)

        def notify(self, event: TurnEvent) -> None:
            if event.ability is Attack:
                self.owner.gain(RHYTHM, self.gain)


class Mug(ActiveAbility):
    class Cost(Price):
        """Using it costs {cost} rhythm."""

        resource, cost = RHYTHM, Param(3)

    class Blow(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(-2)

    class Steals(Rule):
        """On a hit, take the target's accessory and wear it, in place of any that you had."""

        def activate(self, character: Character) -> None:
            loot = self.target.accessory
            if self.hit and loot is not None:
                self.target.take_off(loot)
                character.wear(loot)


ROGUE = Role("rogue", Rhythm, Mug, weapon=RAPIER, resource=RHYTHM, modifiers={HEALTH: 0, POWER: 0})
