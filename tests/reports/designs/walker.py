from faire import Faire, Gait

from rulewright import Bot


class Walker(Bot[Faire, Gait]):
    """It does not compile."""

    def choose(self, view):
        return {"walk": Gait.WALK}.get("walk")
