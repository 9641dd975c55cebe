from rulewright.chronicle import KNIFE, START_TURN, PassiveAbility, Role, Rule


class Jinx(PassiveAbility):
    class Breaks(Rule):
        """It fails as its turn starts."""

        on = START_TURN

        def notify(self, event):
            raise ValueError("jinxed")


JINXED = Role("jinxed", Jinx, weapon=KNIFE)
