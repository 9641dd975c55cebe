"""The changes that a rule can hold on a character. Each is a row in the queue, and ends when its holder does.

A character's team, controller, weapon and abilities are worked out afresh from its rows, oldest first,
so changes that overlap may end in any order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.chronicle.rules.base import ActiveAbility, Rule
from rulewright.chronicle.rules.events import END_TURN, READY_ABILITY, TurnEvent
from rulewright.chronicle.rules.items import Equipment, Weapon
from rulewright.chronicle.rules.vocabulary import FATIGUE, Resource, Stat

if TYPE_CHECKING:
    from rulewright.chronicle.rules.character import Character


class Boost(Rule):
    """A change to a stat lasts as long as the rule that made it."""

    _stat: Stat
    _amount: int

    def activate(self, character: Character) -> None:
        character.change_stat(self._stat, self._amount)

    def deactivate(self) -> None:
        if self.owner.health <= self.game.health_per_point * self._amount:
            self._undo_losses_first()
        self.owner.change_stat(self._stat, -self._amount)

    def _undo_losses_first(self) -> None:
        """Changes that end together can kill only by their sum."""
        for rule in self.queue:
            if isinstance(rule, Boost) and rule.owner is self.owner and rule._amount < 0:
                holder = rule.holder
                while holder is not None and not holder.ended:
                    holder = holder.holder
                if holder is not None:
                    rule.end()


class RaisedLimit(Rule):
    """A change to a resource's limit lasts as long as the rule that made it."""

    _resource: Resource
    _amount: int

    def activate(self, character: Character) -> None:
        character._change_limit(self._resource, self._amount)

    def deactivate(self) -> None:
        self.owner._change_limit(self._resource, -self._amount)


class Equipped(Rule):
    """An item gives its abilities and modifiers while it is held or worn."""

    _item: Equipment

    def activate(self, character: Character) -> None:
        for modifier in self._item.modifiers:
            stat, resource = modifier.stat, modifier.resource
            if stat is not None:
                character.boost(stat, self.game.value(modifier.amount))
            if resource is not None:
                character.raise_limit(resource, self.game.value(modifier.amount))
        for ability in self._item.grants:
            character.grant(ability)


class Influence(Rule):
    """A change of team, controller, weapon, abilities or stealth lasts as long as the rule that made it."""

    _sought = True
    _team: int | None
    _ai: bool
    _controls: bool
    _hides: bool
    _weapon: Weapon | None
    _granted: type[ActiveAbility] | None
    _forbidden: type[ActiveAbility] | None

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
        character._mark_cooling(self._cooled, True)

    def notify(self, event: TurnEvent) -> None:
        self.shorten(1)

    def shorten(self, turns: int) -> None:
        before = self.turns_left
        self.turns_left = max(0, before - turns)
        if self.turns_left == 0:
            self.end()
            self.game.announce(READY_ABILITY, self.owner, self._cooled, before)

    def deactivate(self) -> None:
        self.owner._mark_cooling(self._cooled, False)


class SpentCharges(Rule):
    """An ability's charges stay spent until a rule gives them back."""

    _sought = True
    _charged: type[ActiveAbility]
    _count: int


class Fatigue(Rule):
    """If `stand_off` is set, each turn of yours past that many ends with damage: 1, then 2, and so on."""

    on = END_TURN
    _turns: int

    def notify(self, event: TurnEvent) -> None:
        self._turns += 1
        self.owner.take_damage(self._turns - self.game.stand_off, FATIGUE)
