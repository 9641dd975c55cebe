"""The psion, whose powers cost only time."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Cooldown, Countdown, SpellAttack
from rulewright.chronicle.rules.events import (
    ACTIVATE_ABILITY,
    END_TURN,
    READY_ABILITY,
    START_TURN,
    TAKE_DAMAGE,
    TurnEvent,
)
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, INTELLECT, NEURO, WILL


class Shatter(ActiveAbility):
    reach = Param(3, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(3)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} neuro."""

        base, damage_type = Param(13), NEURO


class Shielded(Status):
    """Takes less physical damage."""

    unique = True


class TelekineticShield(ActiveAbility):
    targets = SELF

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(6)

    class Raises(Rule):
        """You become shielded."""

        def activate(self, character: Character) -> None:
            character.remove(Shielded)
            character.add(Shielded)

    class Softens(Rule):
        """Physical damage that you take becomes {percent}% of what it was, halves rounding up."""

        during, overrides = Shielded, TAKE_DAMAGE
        percent = Param(70)

        def notify(self, event: TurnEvent) -> None:
            if event.damage_type.physical:
                event.amount = (self.percent * event.amount + 50) // 100

    class Expires(Countdown):
        """It expires as your turn starts, {turns} turns later."""

        during, on = Shielded, START_TURN
        turns = Param(5, least=1)


class Dominated(Status):
    """Fights for whoever dominated it."""


class Dominate(ActiveAbility):
    reach = Param(2, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(8)

    class Seizes(Rule):
        """With no roll, the target is dominated."""

        def activate(self, character: Character) -> None:
            self.target.add(Dominated)

    class Serves(Rule):
        """A dominated character joins your team and takes your controller."""

        during = Dominated

        def activate(self, character: Character) -> None:
            character.serve(self.source)

    class Lasts(Countdown):
        """It lasts {turns} + max({least}, (your intellect - {resistance} x its will) / {divisor}) of its own turns."""

        during = Dominated
        turns, least, resistance, divisor = Param(1), Param(1), Param(2), Param(4, least=1)

        def count_turns(self, character: Character) -> int:
            edge = self.source.stat(INTELLECT) - self.resistance * character.stat(WILL)
            return self.turns + max(self.least, edge // self.divisor)


class Stunned(Status):
    """The next ability that it uses is cancelled, and that ends the stun."""

    overrides = ACTIVATE_ABILITY
    unique = outlives_source = True

    def notify(self, event: TurnEvent) -> None:
        event.cancel()
        self.end()


class Daze(ActiveAbility):
    reach = Param(2, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(5)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} neuro. A hit stuns the target: its next ability is cancelled."""

        base, damage_type = Param(7), NEURO

        def on_hit(self, character: Character) -> None:
            self.target.add(Stunned)


class Focus(PassiveAbility):
    class Hastens(Rule):
        """At the end of a turn in which you did not attack, your first aside, your cooldowns drop by {extra} extra."""

        on = END_TURN
        extra = Param(1)
        _has_begun: bool

        def notify(self, event: TurnEvent) -> None:
            if self._has_begun and not self.owner.attacked:
                for ability in self.owner.abilities():
                    self.owner.shorten_cooldown(ability, self.extra)
            self._has_begun = True


class Inspired(Status):
    """Reaches further, for a turn."""


class Inspiration(PassiveAbility):
    class Strikes(Rule):
        """Each time one of your cooldowns reaches 0, you are inspired once more."""

        on = READY_ABILITY

        def notify(self, event: TurnEvent) -> None:
            if event.amount:
                self.owner.add(Inspired)

    class Extends(Rule):
        """Being inspired adds {bonus} to the range of abilities and weapons whose own range is 2 or more."""

        during = Inspired
        bonus = Param(1)

        def change_reach(self, ability: type[ActiveAbility], reach: int) -> int:
            return reach + self.bonus if self.owner.own_reach(ability) >= 2 else reach

    class Fades(Countdown):
        """It lasts until the end of your next turn (turns: {turns})."""

        during = Inspired
        turns = Param(1, least=1)


PSION = Role("psion", Shatter, TelekineticShield, Dominate, weapon=KNIFE, modifiers={HEALTH: 0})
