"""The psion, whose powers cost only time."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Cooldown, Countdown, SpellAttack
from rulewright.chronicle.rules.events import (
    START_TURN,
    TAKE_DAMAGE,
    TurnEvent,
)
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import (
    INTELLECT,
    KNIFE,
    NEURO,
    WILL,
)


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

        def worth(self, character: Character, target: Character) -> int:
            return 0 if character.has(Shielded) else 300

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

        def worth(self, character: Character, target: Character) -> int:
            # Alone, a puppet has nobody to turn on, and the time that it loses is lost to its master too.
            return 3 * target.expected_weapon_damage(character) if target.allies() else 1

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


PSION = Role("psion", Shatter, TelekineticShield, Dominate, weapon=KNIFE)
