"""The purger, who smites and mends as revelation allows."""

from rulewright import Param
from rulewright.chronicle.rules.base import ALLY, ActiveAbility, PassiveAbility, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import WeaponAttack
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, END_TURN, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import LONGSWORD
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import FLAME, HEALTH


class Revelation(PassiveAbility):
    class Spends(Rule):
        """This role's abilities, Attack aside, can be used only while ready, and using one makes it unready."""

        on = ACTIVATE_ABILITY

        def notify(self, event: TurnEvent) -> None:
            for ability in self.held_by(Revelation).siblings():
                if ability is event.ability:
                    self.owner.exhaust(ability)

        def price_tag_for(self, ability: type[ActiveAbility]) -> str:
            return "its readiness" if ability in self.held_by(Revelation).siblings() else ""

        def why_unready(self, ability: type[ActiveAbility]) -> str:
            return "not ready; one returns at random as each turn ends" if self.price_tag_for(ability) else ""

    class Begins(Rule):
        """When the encounter starts, a random {share}% of them are ready, rounded up."""

        share = Param(50, most=100)

        def activate(self, character: Character) -> None:
            revelation = self.held_by(Revelation)
            abilities = list(revelation.siblings())
            for ability in abilities:
                character.exhaust(ability)
            for _ in range((len(abilities) * self.share + 99) // 100):
                revelation.ready_one()

    class Returns(Rule):
        """At the end of each of your turns, one random unready ability becomes ready."""

        on = END_TURN

        def notify(self, event: TurnEvent) -> None:
            self.held_by(Revelation).ready_one()

    def ready_one(self) -> None:
        unready = [ability for ability in self.siblings() if not self.owner.is_ready(ability)]
        if unready:
            self.owner.ready(self.dice.choice(unready) if len(unready) > 1 else unready[0])


class Smite(ActiveAbility):
    class Blow(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(2, least=-1000)

    class Burn(Rule):
        """If it misses, deal {flame} flat flame damage to the target."""

        flame = Param(5)

        def activate(self, character: Character) -> None:
            if not self.hit:
                self.target.take_damage(self.flame, FLAME)


class Mend(ActiveAbility):
    targets, reach = ALLY, Param(3, least=1)

    class Heals(Rule):
        """Heal an ally by d{die} + {base}."""

        die, base = Param(6, least=1), Param(6)

        def activate(self, character: Character) -> None:
            self.target.heal(self.dice.roll(self.die) + self.base)


class Aegis(PassiveAbility):
    class Wards(Rule):
        """The first damage that you would take is cancelled. The attack still counts as a hit."""

        overrides = TAKE_DAMAGE

        def notify(self, event: TurnEvent) -> None:
            event.cancel()
            self.end()


PURGER = Role("purger", Revelation, Smite, Mend, Aegis, weapon=LONGSWORD, modifiers={HEALTH: 0})
