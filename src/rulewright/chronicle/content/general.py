"""The general, who keeps soldiers in the field by concentration."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Price, Summoning
from rulewright.chronicle.rules.events import DEATH, TurnEvent
from rulewright.chronicle.rules.items import LONGSWORD
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, POWER, Resource

CONCENTRATION = Resource("concentration", 10, full=True)
SOLDIER = Role("soldier", weapon=LONGSWORD, playable=False)


class Commanding(Status):
    """Leads a soldier, which is this status's source."""

    outlives_source = True  # So that it hears of the soldier's death.


class Recruit(ActiveAbility):
    targets = SELF

    class Cost(Price):
        """Using it costs {cost} concentration."""

        resource, cost = CONCENTRATION, Param(4)

    class Musters(Summoning):
        """Create a soldier on the first free square beside you: right, down, left, up. With none, it cannot be used.

        It has a longsword and only Attack, and takes these shares of your stats: strength {strength}%, toughness
        {toughness}%, agility {agility}%, intuition {intuition}%, intellect {intellect}%, will {will}%.
        """

        role = SOLDIER
        strength, toughness, agility = Param(70), Param(80), Param(50)
        intuition, intellect, will = Param(50), Param(40), Param(50)

        def on_summon(self, character: Character, summoned: Character) -> None:
            character.add(Commanding, summoned)

    class Relieved(Rule):
        """When that soldier dies, you regain {refund} concentration."""

        during = Commanding
        refund = Param(4)

        def activate(self, character: Character) -> None:
            self.queue.place(DEATH, self.source)

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(CONCENTRATION, self.refund)
            self.held_by(Commanding).end()


GENERAL = Role("general", Recruit, weapon=LONGSWORD, resource=CONCENTRATION, modifiers={HEALTH: 0, POWER: 0})
