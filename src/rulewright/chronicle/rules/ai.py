"""The AI that plays a berserk character, and is also the `random` bot."""

from __future__ import annotations

from rulewright import Dice
from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.base import SELF, SQUARE, ActiveAbility
from rulewright.chronicle.rules.board import MOST_SQUARES
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import NOWHERE, Square, distance
from rulewright.chronicle.rules.turns import END, NONE, Action, Turn
from rulewright.chronicle.rules.vocabulary import SPEED


def improvise(turn: Turn, dice: Dice) -> Action:
    """A whole turn: any usable ability, on the target with the shortest walk to its side, after walking toward it."""
    game, actor = turn.game, turn.actor
    usable, count = game._usable, 0
    for ability in actor.abilities():
        if game.blank(ability).picked_at_random and turn.offers(ability):
            usable[count] = ability
            count += 1
    if count == 0:
        return END
    ability = usable[dice.below(count) if count > 1 else 0]
    targets = game.blank(ability).targets
    if targets is SELF:
        return Action(NONE, NONE, game.slot_of(ability), actor.number, NONE, NONE, NONE, True)
    nearest = nearest_by_walk(turn, actor._enemies() if targets is SQUARE else legal_targets(turn, ability))
    if nearest == 0:
        return END
    target = game.characters[using.random_bit(nearest, dice)]
    end = actor.square
    if turn.may_walk and actor.distance(target) > 1:
        end = game.paths.toward(target.square, actor.stat(SPEED))
    return plan(turn, end, ability, target, True)


def legal_targets(turn: Turn, ability: type[ActiveAbility]) -> int:
    """The mask of the unstealthed characters that the ability could be used on, were they in range."""
    game = turn.game
    found = using.candidates(turn.actor, ability) & ~game._stealthed
    if len(game.blank(ability)._target_gates):
        for target in game.among(found):
            if not turn.accepts_target(ability, target, target.square):
                found &= ~target.bit
    return found


def nearest_by_walk(turn: Turn, targets: int) -> int:
    """Those of a mask with the shortest walk to their side. Unless they are adjacent, `paths` holds the way."""
    game, actor, nearest = turn.game, turn.actor, 0
    for target in game.among(targets):
        nearest |= target.bit if actor.distance(target) == 1 else 0
    if nearest == 0 and targets and game.paths.search(actor.square, MOST_SQUARES, turn.unseen(), targets):
        steps = game.paths.steps
        for target in game.among(targets):
            if actor.distance(target) <= steps + 1 and game.paths.beside(target.square, steps) != NOWHERE:
                nearest |= target.bit
    return nearest


def plan(turn: Turn, end: Square, ability: type[ActiveAbility], target: Character, ends: bool) -> Action:
    """Walk to `end` and use the ability on `target`, or on the square nearest to it, with the nearest second target."""
    game, actor = turn.game, turn.actor
    walk = NOWHERE if end == actor.square else end
    if game.blank(ability).targets is SQUARE:
        aim = square_near(turn, end, ability, target)
        if aim == NOWHERE:
            return Action(walk.x, walk.y, NONE, NONE, NONE, NONE, NONE, True)
        return Action(walk.x, walk.y, game.slot_of(ability), actor.number, NONE, aim.x, aim.y, ends)
    second = NONE
    for other in game.among(turn.seconds(ability, target)):
        if second == NONE or target.distance(other) < target.distance(game.characters[second]):
            second = other.number
    return Action(walk.x, walk.y, game.slot_of(ability), target.number, second, NONE, NONE, ends)


def square_near(turn: Turn, start: Square, ability: type[ActiveAbility], target: Character) -> Square:
    """Of the squares that the ability could be aimed at from `start`, the nearest to `target`; or NOWHERE."""
    best = NOWHERE
    for square in using.squares_in_reach(turn.actor, ability, start):
        nearer = best == NOWHERE or distance(square, target.square) < distance(best, target.square)
        if nearer and square != start and turn.accepts_target(ability, turn.actor, square):
            best = square
    return best
