"""What can happen in an encounter, and what a rule is told about it.

An event is published for one character, its `target`. Rules that override it see it first and may change or
cancel it; then it takes effect; then the rules that are `on` it hear.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import rulewright
from rulewright import EventType, Kind
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import DamageType

if TYPE_CHECKING:
    from rulewright.chronicle.rules.base import Ability, Status
    from rulewright.chronicle.rules.character import Character
else:
    # These classes are built on this module. In a field, the engine's stand-ins for them take the same cells.
    from rulewright.engine.rules import C as Character

    Ability = Status = Kind

START_ENCOUNTER = EventType("start encounter", "The encounter began")
END_ENCOUNTER = EventType("end encounter", "The encounter ended")
START_TURN = EventType("start turn", "{target}'s turn began")
END_TURN = EventType("end turn", "{target}'s turn ended")

ACTIVATE_ABILITY = EventType("activate ability", "{target} used {ability}{aim}")
FAIL_ABILITY = EventType("fail ability", "{target} could not use {ability}")
READY_ABILITY = EventType("ready ability", "{target}'s {ability} became ready")
ATTACK = EventType("attack", "{target} attacked {other}")
MOVE = EventType("move", "{target} moved to {square}")

HIT = EventType("hit", "{source} hit {target}")
"""For the one who is hit. Cancelling it turns the hit into a miss."""
DODGE = EventType("dodge", "{target} dodged {source}")
"""For the one who is missed. Cancelling it turns the miss into a hit."""
TAKE_DAMAGE = EventType("take damage", "{target} took {amount} {damage_type} damage")
HEAL = EventType("heal", "{target} healed {amount}")
MAX_HEALTH_RISES = EventType("max health rises", "{target}'s maximum health rose by {amount}")
MAX_HEALTH_FALLS = EventType("max health falls", "{target}'s maximum health fell by {amount}")
DEATH = EventType("death", "{target} died")
"""Cancelling it leaves the character with at least 1 health."""

GAIN_STATUS = EventType("gain status", "{target} became {status}")
LOSE_STATUS = EventType("lose status", "{target} was no longer {status}")
SUMMON = EventType("summon", "{source} summoned {target}")


class TurnEvent(rulewright.TurnEvent[Character]):
    """Beside its type, target, source and amount, an event tells whichever of these apply."""

    ability: type[Ability] | None
    """The ability that is used, or whose rule brought this about."""
    other: Character | None
    """Whom an ability is used on."""
    damage_type: DamageType
    status: type[Status] | None
    square: Square
    """Where a move ends, or an ability is aimed."""
    chosen: bool
    """The walk or ability is the character's own choice on its turn, and not a rule's doing."""
