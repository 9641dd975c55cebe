"""The built-in players. Neither knows any ability by name, so both play a designer's roles too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright import Bot, Param
from rulewright.chronicle.rules import ai, using
from rulewright.chronicle.rules.base import SELF, SQUARE, ActiveAbility
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import NOWHERE, Square, distance
from rulewright.chronicle.rules.turns import END, Action, Turn
from rulewright.chronicle.rules.vocabulary import SPEED
from rulewright.engine.machine import lowest_bit

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter


class Random(Bot["Encounter", Action]):
    """Picks any usable ability, walks toward the nearest target for it, and uses it if it is then in range."""

    trusted = True

    def choose(self, view: Encounter) -> Action:
        return END if view.turn.actor.ai else ai.improvise(view.turn, self.dice)


class Greedy(Bot["Encounter", Action]):
    """Uses the ability and target that are worth most now, prefers the hurt, and acts from as far off as it can."""

    trusted = guides_search = True
    focus = Param(100, most=10_000, doc="How much more, in percent, a blow is worth against someone nearly dead.")
    daring = Param(30, most=100, doc="How often, in percent, it walks into reach of an enemy that it cannot yet hit.")

    def choose(self, view: Encounter) -> Action:
        turn, actor = view.turn, view.turn.actor
        if actor.ai:
            return END
        turn.find_walks()
        best, best_worth = END, 0
        for ability in actor.abilities():
            # An ability that cannot say what it is worth gets its chance, and leaves the others theirs.
            if not turn.offers(ability) or not (view.blank(ability)._advises or self.dice.chance(50)):
                continue
            targets = view.blank(ability).targets
            for target in view.among(actor._enemies() if targets is SQUARE else using.candidates(actor, ability)):
                worth = self.worth(actor, ability, target)
                if worth > best_worth and (targets is SQUARE or turn.accepts_target(ability, target, target.square)):
                    action = self.use(turn, ability, target)
                    if action != END:
                        best, best_worth = action, worth
        return best if best_worth > 0 else self.approach(turn)

    def worth(self, actor: Character, ability: type[ActiveAbility], target: Character) -> int:
        worth = actor.game.blank(ability).worth(actor, target)
        if actor.is_enemy(target):
            worth += worth * self.focus * (target.max_health - target.health) // (100 * target.max_health)
            worth += worth // 2 if worth >= 100 * target.health else 0
        return worth

    def use(self, turn: Turn, ability: type[ActiveAbility], target: Character) -> Action:
        """The walk to the best square for it, or the ability once there. END if the target is out of reach."""
        actor, blank = turn.actor, turn.game.blank(ability)
        if blank.targets is SELF:
            return ai.plan(turn, actor.square, ability, target, blank.free and not blank._advises)
        stand = self.stand(turn, target, actor.reach(ability))
        if stand == NOWHERE:
            return END
        if stand != actor.square:
            return Action(stand.x, stand.y)
        # A free ability that cannot say when it has done its work would be chosen for ever.
        return ai.plan(turn, stand, ability, target, blank.free and not blank._advises)

    def stand(self, turn: Turn, target: Character, reach: int) -> Square:
        """In range, and as far from the nearest enemy as the range allows; of equals, the shortest walk."""
        actor, best, best_score = turn.actor, NOWHERE, 0
        for square in turn.game.squares_around(target.square, reach):
            if square == actor.square or turn.can_walk_to(square):
                room = reach
                for enemy in actor.enemies():
                    room = min(room, distance(square, enemy.square))
                score = 100 * room + 99 - distance(square, actor.square)
                if best == NOWHERE or score > best_score:
                    best, best_score = square, score
        return best

    def approach(self, turn: Turn) -> Action:
        """With nothing to do, it walks toward the nearest enemy, but would rather strike first than be struck."""
        actor = turn.actor
        nearest = ai.nearest_by_walk(turn, actor._enemies()) if turn.may_walk else 0
        if nearest == 0:
            return END
        target = turn.game.characters[lowest_bit(nearest)]
        if actor.distance(target) == 1:
            return END
        furthest = square = turn.game.paths.toward(target.square, actor.stat(SPEED))
        steps = actor.stat(SPEED)
        while steps > 0 and self.is_exposed(actor, square):
            steps -= 1
            square = turn.game.paths.toward(target.square, steps)
        if square == actor.square and self.dice.chance(self.daring):
            square = furthest
        turn.find_walks()
        return Action(square.x, square.y, ends=not actor.stealthed) if turn.can_walk_to(square) else END

    def is_exposed(self, actor: Character, square: Square) -> bool:
        """Whether an enemy could walk up and strike with its weapon."""
        for enemy in actor.enemies():
            if distance(square, enemy.square) <= enemy.stat(SPEED) + actor.game.value(enemy.weapon.reach):
                return not actor.stealthed
        return False
