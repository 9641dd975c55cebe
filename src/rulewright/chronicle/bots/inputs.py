"""What a trained player is told of each character, beside its sheet: how it stands to the others."""

from __future__ import annotations

from typing import NamedTuple

from rulewright import Array, Struct, size
from rulewright.chronicle.rules.base import ANYONE, ENEMY, SQUARE
from rulewright.chronicle.rules.battlefield import Battlefield
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.menu import MOST_CHARACTERS
from rulewright.chronicle.rules.squares import NOWHERE
from rulewright.chronicle.rules.vocabulary import SPEED

FAR, USUAL_BLOW = 15, 10
IGNORED = (
    *("rounds", "_last_seen", "_floor", "_vacant", "_living", "_stealthed", "_sides", "_homes", "_lingering", "_round"),
    *("_halted", "_postponing", "_postponed", "_overflow"),
    *("_turn", "_index", "_home", "team", "_always_ai", "_own_weapon", "_sets", "_limits", "square"),
    *("_stopped", "_siblings", "_square", "_chosen", "_rolled", "_hit", "_second", "_granted", "_forbidden"),
    *("shield", "armor", "accessory", "stowed"),
)
"""Fields that follow from the others or from the rules in play, or whose numbers mean something else on each map."""


class Bearings(NamedTuple):
    stage: int
    """0 if it has no turn to come in this phase, 1 if it has, and for the actor 2 plus what it may still do."""
    nearest_enemy: int
    nearest_ally: int
    prey: int
    """Enemies that it could strike in its next turn, or in what is left of this one."""
    weakest_prey: int
    threats: int
    """Enemies that could strike it in their next turn."""
    threats_now: int
    """Those of them who are still to act in this phase."""
    margin: int
    """The health that it would have left after a usual blow from each of the first to come, in fours."""


class Ranges(Struct):
    """How far each character can strike. They are worked out once for a position, with its first character's inputs."""

    next_turn: Array[int] = size(MOST_CHARACTERS)
    now: Array[int] = size(MOST_CHARACTERS)
    """-1 if it has no blow to strike in this phase."""

    def measure(self, game: Battlefield) -> None:
        turn = game.turn
        for character in game.among(game._living):
            reach = 1
            for ability in character.abilities():
                if game.blank(ability).targets in (ENEMY, ANYONE, SQUARE) and character.is_ready(ability):
                    reach = max(reach, character.reach(ability))
            speed, number = character.stat(SPEED), character.number
            self.next_turn[number], self.now[number] = reach + speed, -1
            if character is turn.actor and turn.may_act:
                self.now[number] = reach + speed * turn.may_walk
            elif game.round._waiting & character.bit:
                self.now[number] = reach + speed


def bearings_of(character: Character, ranges: Ranges) -> Bearings | None:
    game, turn = character.game, character.game.turn
    if character.number == 0:
        ranges.measure(game)
    if not character.alive:
        return None
    nearest = ally = FAR
    prey = weakest = threats = threats_now = 0
    own = ranges.now[character.number] if ranges.now[character.number] >= 0 else ranges.next_turn[character.number]
    for other in game.among(game._living & ~character.bit if character.square != NOWHERE else 0):
        gap = FAR if other.square == NOWHERE else character.distance(other)
        if not character.is_enemy(other):
            ally = min(ally, gap)
            continue
        if not character.stealthed:
            threats += gap <= ranges.next_turn[other.number]
            threats_now += gap <= ranges.now[other.number]
        if not other.stealthed:
            nearest = min(nearest, gap)
            if gap <= own:
                prey, weakest = prey + 1, min(weakest or other.health, other.health)
    waits = int(game.round._waiting & character.bit != 0)
    stage = 2 + turn.may_walk + 2 * turn.may_act if character is turn.actor else waits
    coming = threats if character.team == turn.actor.team else threats_now
    margin = max(0, character.health - USUAL_BLOW * coming + 16) // 4
    return Bearings(stage, nearest, ally, prey, weakest, threats, threats_now, margin)
