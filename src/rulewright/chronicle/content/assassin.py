"""The assassin, who waits unseen and then strikes."""

from rulewright import Param
from rulewright.chronicle.content.warp import Vanish
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Payer, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Attack, Price, WeaponAttack
from rulewright.chronicle.rules.events import ATTACK, END_TURN, TurnEvent
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import shifted
from rulewright.chronicle.rules.vocabulary import HEALTH, POWER, SECONDS, Resource

PATIENCE = Resource("patience", 6)


class Patience(PassiveAbility):
    class Waits(Rule):
        """At the end of a turn in which you did not attack, gain {gain} patience."""

        on = END_TURN
        gain = Param(1)

        def notify(self, event: TurnEvent) -> None:
            if not self.owner.attacked:
                self.owner.gain(PATIENCE, self.gain)

    class Snaps(Rule):
        """Whenever you attack, hit or miss, lose all your patience."""

        on = ATTACK

        def notify(self, event: TurnEvent) -> None:
            self.owner.lose(PATIENCE, self.owner.amount(PATIENCE))

    class Hides(Payer):
        """Vanish costs you {vanish_cost} patience, unless you have seconds to pay with."""

        vanish_cost = Param(1)

        def covers(self, ability: type[Ability], resource: Resource) -> bool:
            return ability is Vanish and not self.owner.uses(SECONDS)

        def can_pay(self, resource: Resource, cost: int) -> bool:
            return self.owner.amount(PATIENCE) >= self.vanish_cost

        def pay(self, resource: Resource, cost: int) -> None:
            self.owner.lose(PATIENCE, self.vanish_cost)

        def payment_tag(self, resource: Resource, cost: int) -> str:
            return PATIENCE.counted(self.vanish_cost)


class Rush(ActiveAbility):
    def reach_for(self, character: Character) -> int:
        return character.weapon_reach + 1

    class Cost(Price):
        """Using it costs {cost} patience."""

        resource, cost = PATIENCE, Param(1)

    class Steps(Rule):
        """Step 1 square toward the target, if that square is free."""

        def activate(self, character: Character) -> None:
            character.teleport(shifted(character.square, character.direction_to(self.target)))

    class FallsShort(Rule):
        """Unless the target is then within your weapon's range, there is no attack. The cost stays paid."""

        before_attack = True

        def activate(self, character: Character) -> None:
            if character.distance(self.target) > character.reach(Attack):
                self.fail()

    class Strike(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(0, least=-1000)


ASSASSIN = Role("assassin", Patience, Vanish, Rush, weapon=KNIFE, resource=PATIENCE, modifiers={HEALTH: 0, POWER: 0})
