"""The ranger, who shoots from further than anyone, and first."""

from rulewright import Param
from rulewright.chronicle.content.equipment import LONGBOW
from rulewright.chronicle.content.warp import Stealthed
from rulewright.chronicle.rules.base import ActiveAbility, PassiveAbility, Rule
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import WeaponAttack
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, POWER


class Snipe(ActiveAbility):
    """It reaches {further} further than your weapon."""

    further = Param(2)

    def reach_for(self, character: Character) -> int:
        return character.weapon_reach + self.further

    class Needs(Rule):
        """It needs a weapon of range 2 or more."""

        def allows(self, character: Character) -> bool:
            return character.weapon_reach >= 2

    class Shot(WeaponAttack):
        """Make a weapon attack {bonus:+}."""

        bonus = Param(1, least=-1000)


class Ambush(PassiveAbility):
    class Lurks(Rule):
        """You begin stealthed, until you attack or take damage, or your turn {turns} starts."""

        turns = Param(5, least=1)

        def activate(self, character: Character) -> None:
            character.add(Stealthed).last_for(self.turns)


RANGER = Role("ranger", Snipe, Ambush, weapon=LONGBOW, modifiers={HEALTH: 0, POWER: 0})
