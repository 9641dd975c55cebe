"""The berserker, whose rage is strength, and whose calm can kill."""

from rulewright import Param
from rulewright.chronicle.rules.base import ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import WeaponAttack
from rulewright.chronicle.rules.events import ATTACK, END_TURN, HEAL, START_TURN, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import GREATAXE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import BLEED, GAIN_RAGE, HEALTH, LOSE_RAGE, RAGE, STRENGTH


class Wrath(ActiveAbility):
    class Raging(WeaponAttack):
        """If your rage is {threshold} or more, make a weapon attack {bonus:+}. No rage is spent."""

        threshold, bonus = Param(5), Param(2, least=-1000)

        def activate(self, character: Character) -> None:
            if character.amount(RAGE) >= self.threshold:
                character.weapon_attack(self.target, self.bonus)
                self.finish()

    class Calm(Rule):
        """Otherwise make a weapon attack -{penalty}, and gain {gain} rage if it hits."""

        penalty, gain = Param(2), Param(2)

        def activate(self, character: Character) -> None:
            if character.weapon_attack(self.target, -self.penalty):
                character.gain(RAGE, self.gain)


class Berserk(Status):
    """Lost to rage."""

    unique = True


class Rage(PassiveAbility):
    class Builds(Rule):
        """Each time you use an ability on an enemy, gain {least} to {most} rage."""

        on = ATTACK
        least, most = Param(2), Param(4)

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(RAGE, self.dice.between(self.least, max(self.least, self.most)))

    class Fills(Rule):
        """When rage is full, go berserk."""

        on = GAIN_RAGE

        def notify(self, event: TurnEvent) -> None:
            if self.owner.is_full(RAGE):
                self.owner.add(Berserk)

    class Empties(Rule):
        """When rage is empty, stop being berserk."""

        during, on = Berserk, LOSE_RAGE

        def notify(self, event: TurnEvent) -> None:
            if self.owner.amount(RAGE) == 0:
                self.owner.remove(Berserk)

    class Might(Rule):
        """While berserk, strength is higher by {strength}."""

        during = Berserk
        strength = Param(4)

        def activate(self, character: Character) -> None:
            character.boost(STRENGTH, self.strength)

    class Frenzy(Rule):
        """While berserk, the AI controls you."""

        during = Berserk

        def activate(self, character: Character) -> None:
            character.hand_to_ai()

    class NoGain(Rule):
        """While berserk, you gain no rage."""

        during, overrides = Berserk, GAIN_RAGE

        def notify(self, event: TurnEvent) -> None:
            event.cancel()

    class Drains(Rule):
        """At the end of a berserk turn lose {drain} rage if you attacked, otherwise {idle_drain}."""

        during, on = Berserk, END_TURN
        drain, idle_drain = Param(2), Param(4)

        def notify(self, event: TurnEvent) -> None:
            self.owner.lose(RAGE, self.drain if self.owner.attacked else self.idle_drain)


class Fury(PassiveAbility):
    class Gain(Rule):
        """After taking damage, gain {gain} rage."""

        on = TAKE_DAMAGE
        gain = Param(2)

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(RAGE, self.gain)


class Wounded(Status):
    """Bleeds until healed."""

    outlives_source = True
    wounds: int


class Gut(ActiveAbility):
    class Cut(Rule):
        """Make a weapon attack -{penalty}. A hit adds one wound to the target."""

        penalty = Param(2)

        def activate(self, character: Character) -> None:
            if character.weapon_attack(self.target, -self.penalty):
                wounded = self.target.find(Wounded, character)
                if wounded is None:
                    wounded = self.target.add(Wounded)
                wounded.wounds += 1

    class Bleeds(Rule):
        """At the start of the target's turns, each wound separately deals {bleed} flat bleed damage."""

        during, on = Wounded, START_TURN
        bleed = Param(2)

        def notify(self, event: TurnEvent) -> None:
            for _ in range(self.held_by(Wounded).wounds):
                if not self.ended:
                    self.owner.take_damage(self.bleed, BLEED, self.source)

    class Closes(Rule):
        """Any healing removes all its wounds."""

        during, on = Wounded, HEAL

        def notify(self, event: TurnEvent) -> None:
            self.owner.remove(Wounded)


BERSERKER = Role("berserker", Wrath, Rage, Fury, Gut, weapon=GREATAXE, resource=RAGE, modifiers={HEALTH: 0})
