"""The chronicler, who has a weapon for each occasion."""

from rulewright import Param
from rulewright.chronicle.rules.base import PassiveAbility
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, POWER


class Versatility(PassiveAbility):
    """You may carry {more} more weapon than others do."""

    more = Param(1, most=3)

    def more_weapons(self) -> int:
        return self.more


CHRONICLER = Role("chronicler", Versatility, weapon=KNIFE, modifiers={HEALTH: 0, POWER: 0})
