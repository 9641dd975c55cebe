"""The warrior, who can always strike once more, and pays for it later."""

from rulewright import Param
from rulewright.chronicle.content.statuses import Slowed
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Payer, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown, Price, WeaponAttack
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, END_TURN, START_TURN, TurnEvent
from rulewright.chronicle.rules.items import LONGSWORD
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import (
    AGILITY,
    HEALTH,
    INTELLECT,
    INTUITION,
    POWER,
    SMASH,
    SPEED,
    STRENGTH,
    TOUGHNESS,
    WILL,
    Resource,
)

STAMINA = Resource("stamina", 5, full=True)


class Stamina(PassiveAbility):
    class Rests(Rule):
        """Gain {gain} stamina at the end of any turn in which you spent none."""

        on = (START_TURN, STAMINA.lost, END_TURN)
        gain = Param(2)
        _spent: bool

        def notify(self, event: TurnEvent) -> None:
            if event.type is END_TURN and not self._spent:
                self.owner.gain(STAMINA, self.gain)
            self._spent = event.type is STAMINA.lost and (self._spent or event.amount > 0)

    class Strains(Payer):
        """A stamina cost never forbids an ability. Each point that you are short lowers all six stats by {strain}."""

        strain = Param(1)

        def covers(self, ability: type[Ability], resource: Resource) -> bool:
            return resource is STAMINA

        def can_pay(self, resource: Resource, cost: int) -> bool:
            return True

        def pay(self, resource: Resource, cost: int) -> None:
            short = max(0, cost - self.owner.amount(STAMINA))
            self.owner.lose(STAMINA, cost - short)
            self.owner.change_stats((STRENGTH, TOUGHNESS, AGILITY, INTUITION, INTELLECT, WILL), -self.strain * short)

        def payment_tag(self, resource: Resource, cost: int) -> str:
            short = max(0, cost - self.owner.amount(STAMINA))
            return STAMINA.counted(cost - short) + f" and {self.strain * short} from every stat" * bool(short)


class Staggered(Status):
    """Can walk, but every ability that it uses is cancelled."""

    overrides, outlives_source = ACTIVATE_ABILITY, True

    def notify(self, event: TurnEvent) -> None:
        event.cancel()

    class Passes(Countdown):
        """It lasts until the end of its next turn (turns: {turns})."""

        turns = Param(1, least=1)


class Bash(ActiveAbility):
    reach = Param(1, least=1)

    class Needs(Rule):
        """It needs a weapon of range 1."""

        def allows(self, character: Character) -> bool:
            return character.weapon_reach == 1

    class Cost(Price):
        """Using it costs {cost} stamina."""

        resource, cost = STAMINA, Param(2)

    class Blow(Rule):
        """Make a weapon attack whose type is smash: -{penalty}, unless the weapon is a smashing one."""

        penalty = Param(2)

        def activate(self, character: Character) -> None:
            character.weapon_attack(self.target, 0 if character.weapon.damage_type is SMASH else -self.penalty, SMASH)

    class Staggers(Rule):
        """After a hit, {stagger} or more on a d6 staggers the target: its abilities are cancelled in its next turn."""

        stagger = Param(3)

        def activate(self, character: Character) -> None:
            if self.hit and self.dice.at_least(self.stagger, 6):
                self.target.add(Staggered)


class Crash(ActiveAbility):
    class Cost(Price):
        """Using it costs {cost} stamina."""

        resource, cost = STAMINA, Param(3)

    class Blow(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(-1)

    class Pushes(Rule):
        """On a hit, push the target {push} square away from you, if that square is free."""

        push = Param(1)

        def activate(self, character: Character) -> None:
            if self.hit:
                character.push(self.target, self.push)

    class Floors(Rule):
        """On a hit, pushed or not, it loses all its speed until the end of its next turn."""

        def activate(self, character: Character) -> None:
            if self.hit:
                self.target.add(Slowed, lost=self.target.stat(SPEED))


WARRIOR = Role("warrior", Stamina, Bash, Crash, weapon=LONGSWORD, resource=STAMINA, modifiers={HEALTH: 0, POWER: 0})
