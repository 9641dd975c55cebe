"""The mage, who spends mana on bolts from afar."""

from rulewright import Param
from rulewright.chronicle.rules.base import ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Price, SpellAttack
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, END_TURN, MOVE, START_TURN, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import FLAME, FROST, HEALTH, LIGHTNING, MAGIC, MANA


class Firebolt(ActiveAbility):
    reach = Param(4, least=1)

    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(3)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} flame."""

        base, damage_type = Param(12), FLAME


class Thunderbolt(ActiveAbility):
    reach = Param(3, least=1)

    class Cost(Price):
        """Using it costs {cost} mana. Without that much, the ability fails."""

        cost = Param(4)

    class Hit(Rule):
        """Roll to hit: your accuracy against the target's dodge. A miss ends the ability."""

        def activate(self, character: Character) -> None:
            if not character.roll_to_hit(self.target):
                self.fail()

    class Bolt(Rule):
        """Damage the target: your magic against its resilience, base {base}."""

        base = Param(9)

        def activate(self, character: Character) -> None:
            character.damage(self.target, self.base, MAGIC, LIGHTNING)

    class Arc(Bolt):
        """Damage likewise a second enemy of your choice, within {chain_range} of the first."""

        chain_range = Param(3)

        def allows_second(self, other: Character) -> bool:
            return other.distance(self.target) <= self.chain_range

        def activate(self, character: Character) -> None:
            if self.second_target is not None:
                character.damage(self.second_target, self.base, MAGIC, LIGHTNING)


class Frozen(Status):
    """Can neither move nor act."""

    unique = outlives_source = True


class Frostbolt(ActiveAbility):
    reach = Param(2, least=1)

    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(4)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} frost. After a hit, {freeze} or more on a d6 freezes the target."""

        base, damage_type, freeze = Param(10), FROST, Param(4)

        def on_hit(self, character: Character) -> None:
            if self.dice.at_least(self.freeze, 6):
                self.target.add(Frozen)

    class Holds(Rule):
        """A frozen character's moves and abilities are cancelled. Each such ability thaws it {thaw}% of the time."""

        during, overrides = Frozen, (MOVE, ACTIVATE_ABILITY)
        thaw = Param(75, most=100)

        def notify(self, event: TurnEvent) -> None:
            event.cancel()
            if event.type is ACTIVATE_ABILITY and self.dice.chance(self.thaw):
                self.owner.remove(Frozen)

    class Thaws(Rule):
        """Each later damage that it takes thaws it {thaw}% of the time."""

        during, on = Frozen, TAKE_DAMAGE
        thaw = Param(75, most=100)

        def notify(self, event: TurnEvent) -> None:
            if self.dice.chance(self.thaw):
                self.owner.remove(Frozen)


class CallingFire(Status):
    """One casting of Armageddon, which remembers its own centres and never picks one again."""

    centres: set[Character]


class Armageddon(ActiveAbility):
    reach = Param(3, least=1)

    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(10)

    class Blast(SpellAttack):
        """Make a spell attack, base {base} flame. A hit splashes: the same attack on everyone within {radius} of it."""

        base, damage_type, radius = Param(11), FLAME, Param(1)

        def activate(self, character: Character) -> None:
            if character.spell_attack(self.target, self.base, FLAME):
                self.splash(character, self.target)
            character.add(CallingFire, centres={self.target})

        def splash(self, character: Character, centre: Character) -> None:
            for other in self.game.around(centre.square, self.radius).without(centre):
                character.spell_attack(other, self.base, FLAME)

    class Rains(Blast):
        """As your next {turns} turns start, attack a random enemy not yet a centre, and splash, hit or miss."""

        during, on = CallingFire, START_TURN
        turns = Param(3, least=1)
        turns_left: int

        def activate(self, character: Character) -> None:
            self.turns_left = self.turns

        def notify(self, event: TurnEvent) -> None:
            casting = self.held_by(CallingFire)
            centre = self.owner.enemies().without(casting.centres).random()
            if centre is not None:
                casting.centres.add(centre)
                self.owner.spell_attack(centre, self.base, FLAME)
                self.splash(self.owner, centre)
            self.turns_left -= 1
            if self.turns_left == 0:
                casting.end()


class Innovation(PassiveAbility):
    class Gains(Rule):
        """At the end of each of your turns gain {gain} mana, unless your role gives mana back already."""

        on = END_TURN
        gain = Param(2)

        def notify(self, event: TurnEvent) -> None:
            if not self.owner.regeneration(MANA):
                self.owner.gain(MANA, self.gain)


class ManaTide(PassiveAbility):
    class Rises(Rule):
        """At the end of each of your turns gain mana: 0 the first time, and 1 more each time after, up to {most}."""

        on = END_TURN
        most = Param(3)
        _tide: int

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(MANA, self._tide)
            self._tide = min(self.most, self._tide + 1)


MAGE = Role(
    "mage",
    Firebolt,
    Thunderbolt,
    Frostbolt,
    Armageddon,
    weapon=KNIFE,
    resource=MANA,
    regeneration=2,
    modifiers={HEALTH: 0},
)
