"""Statuses that several abilities give."""

from rulewright import Param
from rulewright.chronicle.rules.base import Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown
from rulewright.chronicle.rules.vocabulary import SPEED


class Slowed(Status):
    """Has lost some speed."""

    outlives_source = True
    lost: int

    def activate(self, character: Character) -> None:
        character.boost(SPEED, -self.lost)

    class Recovers(Countdown):
        """The speed comes back at the end of its next turn (turns: {turns})."""

        turns = Param(1, least=1)
