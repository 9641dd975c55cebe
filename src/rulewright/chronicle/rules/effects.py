"""The changes that a rule can hold on a character. Each is a row in the queue, and ends when its holder does.

A character's team, controller, weapon and abilities are worked out afresh from its rows, oldest first,
so changes that overlap may end in any order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.chronicle.rules.base import ActiveAbility, Rule
from rulewright.chronicle.rules.events import END_TURN, READY_ABILITY, TurnEvent
from rulewright.chronicle.rules.vocabulary import Resource, Stat, Weapon

if TYPE_CHECKING:
    from rulewright.chronicle.rules.character import Character


class Boost(Rule):
    """A change to a stat lasts as long as the rule that made it."""

    _stat: Stat
    _amount: int

    def activate(self, character: Character) -> None:
        character.change_stat(self._stat, self._amount)

    def deactivate(self) -> None:
        self.owner.change_stat(self._stat, -self._amount)


class Influence(Rule):
    """A change of team, controller, weapon, abilities or stealth lasts as long as the rule that made it."""

    _sought = True
    _team: int | None
    _ai: bool
    _controls: bool
    _hides: bool
    _weapon: Weapon | None
    _granted: int
    _forbidden: int

    def activate(self, character: Character) -> None:
        character._derive()

    def deactivate(self) -> None:
        self.owner._derive()


class Regeneration(Rule):
    """At the end of each of your turns, regain some of your role's resource."""

    on = END_TURN
    _resource: Resource
    _amount: int

    def notify(self, event: TurnEvent) -> None:
        if not self.owner.is_full(self._resource):
            self.owner.gain(self._resource, self._amount)


class Cooling(Rule):
    """A cooldown drops by 1 at the end of each of your turns, and at 0 the ability can be used again."""

    on, _sought = END_TURN, True
    _cooled: type[ActiveAbility]
    turns_left: int

    def activate(self, character: Character) -> None:
        character._cooling |= self.game.bit_of(self._cooled)

    def notify(self, event: TurnEvent) -> None:
        self.turns_left -= 1
        if self.turns_left <= 0:
            self.end()
            self.game.announce(READY_ABILITY, self.owner, self._cooled)

    def deactivate(self) -> None:
        self.owner._cooling &= ~self.game.bit_of(self._cooled)
