"""What can happen in an encounter, and what a rule is told about it.

An event is published for one character, its `target`. Rules that override it see it first and may change or
cancel it; then it takes effect; then the rules that are `on` it hear.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import rulewright
from rulewright import EventType, Kind
from rulewright.chronicle.rules.items import Equipment
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import DamageType

if TYPE_CHECKING:
    from rulewright.chronicle.rules.base import Ability, Status
    from rulewright.chronicle.rules.character import Character
    from rulewright.chronicle.rules.things import Thing
else:
    # These classes are built on this module. In a field, the engine's stand-ins for them take the same cells.
    from rulewright.engine.rules import C as Character

    Ability = Status = Thing = Kind

START_ENCOUNTER = EventType("start encounter", "The encounter began")
END_ENCOUNTER = EventType("end encounter", "The encounter ended")
START_TURN = EventType("start turn", "{target}'s turn began")
END_TURN = EventType("end turn", "{target}'s turn ended")
RESUME_TURN = EventType("resume turn", "{target}'s turn went on")

ACTIVATE_ABILITY = EventType("activate ability", "{target} used {ability}{aim}")
FAIL_ABILITY = EventType("fail ability", "{target} could not use {ability}")
READY_ABILITY = EventType("ready ability", "{target}'s {ability} became ready")
"""Its amount is 0 unless a cooldown has run out."""
ATTACK = EventType("attack", "{target} attacked {other}")
MOVE = EventType("move", "{target} moved to {square}")
STEP = EventType("step", "{target} stepped to {square}")
"""For each square that a move enters, within its MOVE. Cancelling it ends the move short of that square."""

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

EQUIP = EventType("equip", "{target} took up the {item}")
UNEQUIP = EventType("unequip", "{target} no longer had the {item}")
PUT_THING = EventType("put thing", "{target} put {thing} on {square}")
REVEAL_THING = EventType("reveal thing", "{thing} was revealed on {square}")
REMOVE_THING = EventType("remove thing", "{thing} was gone from {square}")
BUILD_WALL = EventType("build wall", "{target} built a wall on {square}")
BREAK_WALL = EventType("break wall", "The wall on {square} fell")

ASKED, MEASURED, PRICED, LYING = NEVER_PUBLISHED = tuple(map(EventType, ("asked", "measured", "priced", "lying")))
"""Gates, rules that change reach, Payers and Things wait for these, so that they are found without a search."""


class TurnEvent(rulewright.TurnEvent[Character]):
    """Beside its type, target, source and amount, an event tells whichever of these apply."""

    ability: type[Ability] | None
    """The ability that is used, or whose rule brought this about."""
    other: Character | None
    """Whom an ability is used on."""
    damage_type: DamageType
    rolled: int
    """The damage as it was rolled or given, before any rule changed its amount."""
    status: type[Status] | None
    item: Equipment | None
    thing: type[Thing] | None
    square: Square
    """Where a move ends, or an ability is aimed."""
    chosen: bool
    """The walk or ability is the character's own choice on its turn, and not a rule's doing."""
