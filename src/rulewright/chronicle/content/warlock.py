"""The warlock, who pays in blood and raises the dead."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown, Price, SpellAttack, Summoning
from rulewright.chronicle.rules.events import END_TURN, MOVE, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import BLEED, HEALTH, MANA, NEURO


class Frightened(Status):
    """Flees instead of walking."""


class Dreadbolt(ActiveAbility):
    reach = Param(3, least=1)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} neuro. After a hit, {fright} or more on a d6 frightens the target."""

        base, damage_type, fright = Param(10), NEURO, Param(3)

        def on_hit(self, character: Character) -> None:
            if self.dice.at_least(self.fright, 6):
                self.target.add(Frightened)

    class Passes(Countdown):
        """The fright lasts until the end of the target's next turn (turns: {turns})."""

        during = Frightened
        turns = Param(1, least=1)

    class Flees(Rule):
        """A frightened character's walk becomes a jump of {jump} squares away from you. If blocked, it stays."""

        during, overrides = Frightened, MOVE
        jump = Param(3)

        def notify(self, event: TurnEvent) -> None:
            if event.chosen:
                event.square = self.owner.square_away_from(self.source, self.jump)

    class Toll(Rule):
        """Last, hit or miss, you take {cost} flat neuro damage, which can kill you."""

        cost = Param(6)

        def activate(self, character: Character) -> None:
            character.take_damage(self.cost, NEURO)

        def price_tag(self) -> str:
            return f"{self.cost} health"


class LifeSiphon(ActiveAbility):
    reach = Param(3, least=1)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} neuro."""

        base, damage_type = Param(9), NEURO

    class Drinks(Rule):
        """On a hit, heal {share}% of the damage rolled, whatever the target then took."""

        share = Param(50)

        def activate(self, character: Character) -> None:
            if self.hit:
                character.heal(self.damage_rolled * self.share // 100)

    class Toll(Dreadbolt.Toll):
        """Last, hit or miss, you take {cost} flat neuro damage, which can kill you."""

        cost = Param(3)


class BloodPact(PassiveAbility):
    class Takes(Rule):
        """At the end of your turn, with at least {high}% health, take {share}% of the maximum as bleed damage."""

        on = END_TURN
        high, share = Param(80), Param(10)

        def notify(self, event: TurnEvent) -> None:
            if self.owner.health >= self.owner.max_health * self.high // 100:
                self.owner.take_damage(self.owner.max_health * self.share // 100, BLEED)

    class Gives(Rule):
        """Then, with less than {low}%, heal {share}% of the maximum."""

        on = END_TURN
        low, share = Param(70), Param(10)

        def notify(self, event: TurnEvent) -> None:
            if self.owner.health < self.owner.max_health * self.low // 100:
                self.owner.heal(self.owner.max_health * self.share // 100)


ZOMBIE = Role("zombie", playable=False)


class Bound(Status):
    """Tied to a zombie, which is this status's source."""

    outlives_source = True  # So that the blow that destroys the zombie is felt too.


class RaiseDead(ActiveAbility):
    targets = SELF

    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(4)

    class Raises(Summoning):
        """Create a zombie on the first free square beside you: right, down, left, up. With none, it cannot be used.

        It is unarmed, has only Attack, and takes these shares of your stats: strength {strength}%, toughness
        {toughness}%, agility {agility}%, intuition {intuition}%, intellect {intellect}%, will {will}%.
        """

        role = ZOMBIE
        strength, toughness, agility = Param(100), Param(130), Param(30)
        intuition, intellect, will = Param(50), Param(10), Param(70)

        def on_summon(self, character: Character, summoned: Character) -> None:
            character.add(Bound, summoned)

    class Shares(Rule):
        """Each time the zombie takes damage you take {share}% of it, at least 1, as flat damage of the same type."""

        during = Bound
        share = Param(10)

        def activate(self, character: Character) -> None:
            self.queue.place(TAKE_DAMAGE, self.source)

        def notify(self, event: TurnEvent) -> None:
            self.owner.take_damage(max(1, event.amount * self.share // 100), event.damage_type, self.source)
            if not self.source.alive:
                self.held_by(Bound).end()


WARLOCK = Role("warlock", Dreadbolt, BloodPact, RaiseDead, weapon=KNIFE, resource=MANA, limit=8, modifiers={HEALTH: 0})
