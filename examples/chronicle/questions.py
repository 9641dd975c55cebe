"""Two roles whose rules ask: a choice in the middle of an ability, and reactions that may be accepted or declined.

rulewright play chronicle --setup examples/chronicle/askers.toml
"""

from enum import Enum

from rulewright.chronicle import (
    ATTACK,
    DIRECTIONS,
    FLAME,
    KNIFE,
    RAPIER,
    TAKE_DAMAGE,
    ActiveAbility,
    Character,
    Cooldown,
    Param,
    PassiveAbility,
    Resource,
    Role,
    Rule,
    Slowed,
    SpellAttack,
    TurnEvent,
    shifted,
)

# The elementalist: choices once the bolt has hit


class Effect(Enum):
    BURN = 0
    SLOW = 1
    SHOVE = 2


class WildBolt(ActiveAbility):
    reach = Param(3, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(2)

    class Bolt(SpellAttack):
        """Make a spell attack, base {base} flame."""

        base = Param(8)

    class Twists(Rule):
        """On a hit, choose: burn for {burn} more, take {slow} speed for a turn, or shove it to a square beside it."""

        burn, slow = Param(3), Param(3)

        def activate(self, character: Character) -> None:
            if not (self.hit and self.target.alive):
                return
            effect = self.game.ask(character.team, list(Effect), "What does the bolt do?")
            if effect is Effect.BURN:
                self.target.take_damage(self.burn, FLAME)
            elif effect is Effect.SLOW:
                self.target.add(Slowed, lost=self.slow)
            else:
                squares = [shifted(self.target.square, direction) for direction in DIRECTIONS]
                free = [square for square in squares if self.game.looks_free(square, character.team)]
                if (square := self.game.ask(character.team, free, "Shove it where?", optional=True)) is not None:
                    self.target.teleport(square)


ELEMENTALIST = Role("elementalist", WildBolt, weapon=KNIFE)

# The duellist: reactions on the other team's turn

POISE = Resource("poise", 2, full=True)


class Parry(PassiveAbility):
    class Halves(Rule):
        """When an enemy would damage you, you may spend 1 poise to take half."""

        overrides = TAKE_DAMAGE

        def notify(self, event: TurnEvent) -> None:
            me = self.owner
            if me.is_enemy(event.source) and me.amount(POISE) and self.game.ask(me.team, [True, False], "Parry?"):
                me.lose(POISE, 1)
                event.amount //= 2


class Interpose(PassiveAbility):
    class StepsIn(Rule):
        """When an ally beside you is attacked, you may become the target instead."""

        def activate(self, character: Character) -> None:
            self.queue.place(ATTACK, override=True)

        def notify(self, event: TurnEvent) -> None:
            me = self.owner
            if event.other in me.allies(1) and self.game.ask(me.team, [True, False], "Take the attack instead?"):
                event.other = me


DUELLIST = Role("duellist", Parry, Interpose, weapon=RAPIER, resource=POISE)
