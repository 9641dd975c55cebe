"""The demon, who grows with every wound."""

from rulewright import Param
from rulewright.chronicle.content.equipment import FROSTBLADE
from rulewright.chronicle.rules.base import PassiveAbility, Rule
from rulewright.chronicle.rules.events import TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import BLEED, HEALTH, POWER, STRENGTH


class Ire(PassiveAbility):
    class Grows(Rule):
        """After taking damage, gain {strength} strength for the rest of the encounter."""

        on = TAKE_DAMAGE
        strength = Param(1)

        def notify(self, event: TurnEvent) -> None:
            self.owner.change_stat(STRENGTH, self.strength)


class StoneVeins(PassiveAbility):
    class Stanches(Rule):
        """All bleed damage that you would take is cancelled."""

        overrides = TAKE_DAMAGE

        def notify(self, event: TurnEvent) -> None:
            if event.damage_type is BLEED:
                event.cancel()


DEMON = Role("demon", Ire, StoneVeins, weapon=FROSTBLADE, modifiers={HEALTH: 0, POWER: 0})
