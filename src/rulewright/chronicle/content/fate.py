"""The fate, who blights the hurt and cheats death once."""

from rulewright import Param
from rulewright.chronicle.rules.base import ActiveAbility, PassiveAbility, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Price
from rulewright.chronicle.rules.events import DEATH, TurnEvent
from rulewright.chronicle.rules.items import LONGSWORD
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, MANA, POWER, TOXIN


class Blight(ActiveAbility):
    reach = Param(3, least=1)

    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(3)

    class Bolt(Rule):
        """Make a spell attack, base {base} toxin, or {festering} more if the target is below its maximum health."""

        base, festering = Param(9), Param(3)

        def activate(self, character: Character) -> None:
            hurt = self.target.health < self.target.max_health
            character.spell_attack(self.target, self.base + (self.festering if hurt else 0), TOXIN)


class TwistFate(PassiveAbility):
    class Returns(Rule):
        """The first time that you would die, you do not, and are healed by {share}% of your maximum health."""

        overrides = DEATH
        share = Param(50)

        def notify(self, event: TurnEvent) -> None:
            event.cancel()
            self.end()
            self.owner.heal(self.owner.max_health * self.share // 100)


FATE = Role("fate", Blight, TwistFate, weapon=LONGSWORD, resource=MANA, limit=6, modifiers={HEALTH: 0, POWER: 0})
