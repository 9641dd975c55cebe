"""The duel's rules, one sentence to a class, in the order in which they act."""

from __future__ import annotations

from typing import TYPE_CHECKING

import rulewright
from rulewright import EventType, TurnEvent
from rulewright.codefest.damage import LUCK_DIVISOR, attribute_behind, with_critical, with_elements

if TYPE_CHECKING:
    from rulewright.codefest.duel import Codefest, Fighter

START_TURN = EventType("start turn", "{target} makes ready", private=True)
SPEND_CRITICAL = EventType("spend critical", "{target} spends a critical point", private=True)
CLASH = EventType("clash", "{source.last.move} meets {target.last.move}")
TAKE_DAMAGE = EventType("take damage", "{source} hits {target} for {amount}")


class Rule(rulewright.Rule["Fighter"]):
    if TYPE_CHECKING:

        @property
        def game(self) -> Codefest: ...


class SpendCritical(Rule):
    """Asking for a critical spends a point, if one is left, whatever the turn's result."""

    on = START_TURN

    def notify(self, event: TurnEvent[Fighter]) -> None:
        fighter = event.target
        if fighter.orders.critical and fighter.criticals > 0:
            fighter.criticals -= 1
            fighter.now.critical = True
            self.queue.publish(SPEND_CRITICAL, fighter)


class Refund(Rule):
    """With luck above {refund_luck} and a refund left, a spent critical comes back {refund_percent}% of the time."""

    on = SPEND_CRITICAL

    def notify(self, event: TurnEvent[Fighter]) -> None:
        fighter, duel = event.target, self.game
        if fighter.luck > duel.refund_luck and fighter.refunds != 0 and self.dice.chance(duel.refund_percent):
            fighter.criticals += 1
            if fighter.refunds > 0:
                fighter.refunds -= 1


class SpendInvulnerability(Rule):
    """Asking for invulnerability spends a point, if one is left, whatever the turn's result."""

    on = START_TURN

    def notify(self, event: TurnEvent[Fighter]) -> None:
        fighter = event.target
        if fighter.orders.invulnerable and fighter.invulnerabilities > 0:
            fighter.invulnerabilities -= 1
            fighter.now.invulnerable = True


class Clash(Rule):
    """ATTACK beats SKILL beats BLOCK beats ATTACK. The winner deals that move's attribute plus half a luck roll."""

    on = CLASH

    def notify(self, event: TurnEvent[Fighter]) -> None:
        first, second = event.source, event.target
        if first.orders.move == second.orders.move:
            return
        winner, loser = (first, second) if first.orders.move.beats(second.orders.move) else (second, first)
        attribute = attribute_behind(winner.orders.move, winner)
        self.queue.publish(TAKE_DAMAGE, loser, winner, attribute + self.dice.below_divided(winner.luck, LUCK_DIVISOR))


class Elements(Rule):
    """Damage is scaled by the weapon's element against the armour's, and then raised by {damage_bonus}."""

    overrides, private = TAKE_DAMAGE, True

    def notify(self, event: TurnEvent[Fighter]) -> None:
        percent = self.game.percent(event.source.orders.weapon, event.target.orders.armour)
        event.amount = with_elements(event.amount, percent, self.game.damage_bonus)


class Critical(Rule):
    """On a critical turn, damage is {critical_percent}%."""

    overrides, private = TAKE_DAMAGE, True

    def notify(self, event: TurnEvent[Fighter]) -> None:
        if event.source.now.critical:
            event.amount = with_critical(event.amount, self.game.critical_percent)


class Invulnerable(Rule):
    """An invulnerable character takes no damage."""

    overrides, private = TAKE_DAMAGE, True

    def notify(self, event: TurnEvent[Fighter]) -> None:
        if event.target.now.invulnerable:
            event.amount = 0


class Wound(Rule):
    """Damage comes off hp."""

    on = TAKE_DAMAGE

    def notify(self, event: TurnEvent[Fighter]) -> None:
        event.target.hp -= event.amount
        event.target.last.damage_taken = event.amount


class Knockout(Rule):
    """A character whose hp falls to {dies_at} or lower has lost."""

    on = TAKE_DAMAGE

    def notify(self, event: TurnEvent[Fighter]) -> None:
        if event.target.hp <= self.game.dies_at:
            self.game.win(1 - event.target.seat)


RULES = SpendCritical, Refund, SpendInvulnerability, Clash, Elements, Critical, Invulnerable, Wound, Knockout
