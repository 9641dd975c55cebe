"""The sylvan, who gathers herbs and grows huge on them."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown, Price
from rulewright.chronicle.rules.events import END_TURN, START_TURN, TurnEvent
from rulewright.chronicle.rules.items import GREATAXE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import (
    AGILITY,
    HEALTH,
    INTELLECT,
    INTUITION,
    POWER,
    STRENGTH,
    TOUGHNESS,
    WILL,
    Resource,
)

HERBS = Resource("herbs", 8, full=True, singular="herb")


class Forage(ActiveAbility):
    targets = SELF

    class Gathers(Rule):
        """Gain d{die} + {base} herbs."""

        die, base = Param(3, least=1), Param(2)

        def activate(self, character: Character) -> None:
            character.gain(HERBS, self.dice.roll(self.die) + self.base)


class Morphed(Status):
    """Huge and clumsy, for a while."""


class Morph(ActiveAbility):
    targets, free = SELF, True

    class Cost(Price):
        """Using it costs {cost} herbs."""

        resource, cost = HERBS, Param(4)

    class Changes(Rule):
        """You morph, and your turn goes on. Each use is a separate effect."""

        def activate(self, character: Character) -> None:
            character.add(Morphed)

    class Shape(Rule):
        """It gives strength {strength:+}, toughness {toughness:+}, agility {agility:+}, intuition {intuition:+},
        intellect {intellect:+} and will {will:+}.
        """

        during = Morphed
        strength, toughness, agility = Param(4), Param(5), Param(-2)
        intuition, intellect, will = Param(1), Param(-4), Param(-2)

        def activate(self, character: Character) -> None:
            character.boost(STRENGTH, self.strength)
            character.boost(TOUGHNESS, self.toughness)
            character.boost(AGILITY, self.agility)
            character.boost(INTUITION, self.intuition)
            character.boost(INTELLECT, self.intellect)
            character.boost(WILL, self.will)

    class Expires(Countdown):
        """It expires as your turn starts, {turns} turns later. The health that goes with it can kill you."""

        during, on = Morphed, START_TURN
        turns = Param(2, least=1)


class Vigor(PassiveAbility):
    class Heals(Rule):
        """At the end of each of your turns, heal {heal}."""

        on = END_TURN
        heal = Param(2)

        def notify(self, event: TurnEvent) -> None:
            self.owner.heal(self.heal)


SYLVAN = Role("sylvan", Forage, Morph, Vigor, weapon=GREATAXE, resource=HERBS, modifiers={HEALTH: 0, POWER: 0})
