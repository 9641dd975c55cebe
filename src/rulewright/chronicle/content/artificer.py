"""The artificer, whose devices have only so many uses."""

from rulewright import Param
from rulewright.chronicle.content.equipment import LONGBOW
from rulewright.chronicle.content.ranger import Snipe
from rulewright.chronicle.rules.base import SELF, ActiveAbility, PassiveAbility, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Charges, SpellAttack, Summoning
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, LIGHTNING, POWER, SPEED


class Durability(PassiveAbility):
    class Refills(Rule):
        """Each of this role's abilities has its own charges, which refill when an encounter starts."""

        def activate(self, character: Character) -> None:
            for ability in self.held_by(Durability).siblings():
                character.recharge(ability)


class BottledLightning(ActiveAbility):
    reach = Param(2, least=1)

    class Bottles(Charges):
        """Each use spends one of its {charges} charges."""

        charges = Param(4)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} lightning."""

        base, damage_type = Param(7), LIGHTNING

    class Splash(Bolt):
        """Hit or miss, make the same attack on everyone within {radius} of the target, allies and yourself included."""

        radius = Param(1)

        def activate(self, character: Character) -> None:
            for other in self.game.around(self.target.square, self.radius).without(self.target):
                character.spell_attack(other, self.base, LIGHTNING)


TURRET = Role("turret", Snipe, weapon=LONGBOW, playable=False)


class InfernoTurret(ActiveAbility):
    targets = SELF

    class Parts(Charges):
        """Each use spends a charge, of which it has {charges}."""

        charges = Param(1)

    class Builds(Summoning):
        """Create a turret on the first free square beside you: right, down, left, up. With none, it cannot be used.

        It cannot walk, has a longbow and Snipe, and takes these shares of your stats: strength {strength}%, toughness
        {toughness}%, agility {agility}%, intuition {intuition}%, intellect {intellect}%, will {will}%.
        """

        role = TURRET
        strength, toughness, agility = Param(30), Param(120), Param(170)
        intuition, intellect, will = Param(10), Param(10), Param(10)

        def on_summon(self, character: Character, summoned: Character) -> None:
            summoned.set_stat(SPEED, 0)


ARTIFICER = Role(
    "artificer", Durability, BottledLightning, InfernoTurret, weapon=KNIFE, modifiers={HEALTH: 0, POWER: 0}
)
