"""What a trained player is told of each character, beside its sheet: how it stands to the others."""

from __future__ import annotations

from typing import NamedTuple

from rulewright.chronicle.rules.base import SELF
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import NOWHERE
from rulewright.chronicle.rules.vocabulary import SPEED

FAR = 15
IGNORED = (
    *("rounds", "_last_seen", "_floor", "_vacant", "_living", "_stealthed", "_sides", "_homes", "_lingering", "_round"),
    *("_halted", "_postponing", "_postponed", "_overflow"),
    *("_turn", "_index", "_home", "team", "_always_ai", "_own_weapon", "_sets", "_limits"),
)
"""Fields that follow from the others, or whose numbers mean something else in each encounter."""


class Bearings(NamedTuple):
    stage: int
    """0 if it has no turn to come in this phase, 1 if it has, and for the actor 2 plus what it may still do."""
    serves_home: int
    nearest_enemy: int
    next_enemy: int
    nearest_ally: int
    in_range: int
    """Enemies that it could aim at from where it stands."""
    within_a_walk: int
    weakest_in_range: int
    chargers: int
    """Enemies that could walk up to it."""
    from_actor: int
    """While an enemy actor may still act. Otherwise -1."""


def bearings_of(character: Character) -> Bearings | None:
    if not character.alive:
        return None
    game, turn, reach = character.game, character.game.turn, 1
    for ability in character.abilities():
        if game.blank(ability).targets is not SELF:
            reach = max(reach, character.reach(ability))
    nearest = second = ally = FAR
    in_range = within_a_walk = weakest = chargers = 0
    for other in game.among(game._living & ~character.bit if character.square != NOWHERE else 0):
        gap = FAR if other.square == NOWHERE else character.distance(other)
        if not character.is_enemy(other):
            ally = min(ally, gap)
        elif not other.stealthed:
            nearest, second = min(nearest, gap), min(second, max(nearest, gap))
            within_a_walk += gap <= reach + character.stat(SPEED)
            chargers += gap <= 1 + other.stat(SPEED)
            if gap <= reach:
                in_range, weakest = in_range + 1, min(weakest or other.health, other.health)
    stage = (
        2 + turn.may_walk + 2 * turn.may_act
        if character is turn.actor
        else int(game.round._waiting & character.bit != 0)
    )
    aimed_at = turn.may_act and character.is_enemy(turn.actor)
    from_actor = min(FAR, character.distance(turn.actor)) if aimed_at else -1
    serves_home = int(character.team == character.home)
    return Bearings(stage, serves_home, nearest, second, ally, in_range, within_a_walk, weakest, chargers, from_actor)
