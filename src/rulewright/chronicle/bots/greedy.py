"""`greedy`, which knows no ability by name: it tries each one out on its own copy of the encounter."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rulewright import Array, Bot, Param, Scratch, size
from rulewright.chronicle.bots import appraisal
from rulewright.chronicle.rules import ai, using
from rulewright.chronicle.rules.base import SELF, SQUARE, ActiveAbility
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Attack
from rulewright.chronicle.rules.squares import NOWHERE, Square, distance
from rulewright.chronicle.rules.turns import END, NONE, Action, Turn
from rulewright.chronicle.rules.vocabulary import SPEED
from rulewright.engine.dice import derive
from rulewright.engine.machine import lowest_bit
from rulewright.engine.questions import is_waiting
from rulewright.engine.shapes import Answer
from rulewright.players.snapshots import restore, save

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

MOST_STATE_CELLS = 1 << 16
CROWD = 8
"""With fewer characters than this there is less to try, and each action gets more trials."""
PERSISTENCE = 4
"""An action that has done nothing yet gets this many times its trials, to show a rare gain or a rare backfire."""
HARMLESS = 0.01
"""The gain from an attack that changed nothing in its trials. It may yet hit, or wear a protection down."""


class Finding(NamedTuple):
    """What came of trying an action."""

    gain: float
    spent: int
    """A mask of the user's resources that it used up."""
    repeatable: bool
    """It costs nothing, and could be used again at once."""


class Greedy(Bot["Encounter", Action]):
    """Tries out each ability on each target in reach, takes what gains most, and acts from as far off as it can."""

    guides_search = True
    focus = Param(100, most=10_000, doc="How much more, in percent, a blow is worth against someone nearly dead.")
    daring = Param(30, most=100, doc="How often, in percent, it walks into reach of an enemy that it cannot yet hit.")
    trials = Param(2, least=1, most=1_000, doc="How many times, at least, it tries an ability that rolls dice.")
    foresight = Param(3, most=100, doc="For how many rounds it follows an effect that lasts.")

    _before: Scratch[Array[int]] = size(MOST_STATE_CELLS)
    _standing: Scratch[appraisal.Standing]

    def choose(self, view: Encounter) -> Action:
        if is_waiting(view):
            return self._answer(view)
        turn, actor = view.turn, view.turn.actor
        if actor.ai:
            return END
        turn.find_walks()
        trials = max(self.trials, self.trials * CROWD // len(view.living()))
        best, best_found, free, free_found, luck = END, Finding(0.0, 0, False), END, Finding(0.0, 0, False), 0
        for ability in actor.abilities():
            if not turn.offers(ability):
                continue
            is_free, targets = view.blank(ability).free, view.blank(ability).targets
            for target in view.among(actor._enemies() if targets is SQUARE else using.candidates(actor, ability)):
                action = self._plan(turn, ability, target)
                if action.ability == NONE:
                    continue
                if not luck:
                    save(view, self._before)
                    self._standing.note(view, self.focus)
                    luck = self._standing.key | 1
                found = self._try(view, action, luck, trials)
                if found.gain == 0 and actor.is_enemy(target) and not is_free:
                    found = Finding(HARMLESS, found.spent, False)
                if found.gain > 0 and found.repeatable and self.dice.chance(20):
                    continue  # Otherwise the turn might never end.
                if not is_free and found.gain > best_found.gain:
                    best, best_found = action, found
                if is_free and found.gain > free_found.gain:
                    free, free_found = action, found
        if free != END and not free_found.spent & best_found.spent:
            return free
        if best == END or (view.blank(view.abilities[best.ability]).targets is SELF and best_found.gain < 3):
            walk = self._approach(turn, best == END)
            return best if walk == END else walk
        return best

    def _answer(self, view: Encounter) -> Action:
        """It cannot try an answer out, so it takes the first option, which is usually to accept or the plainest."""
        return Answer(view._pending.offered[0])  # type: ignore[return-value]

    # Trying an action out

    def _try(self, view: Encounter, action: Action, luck: int, trials: int) -> Finding:
        """Every action meets the same luck, so that a few trials tell them apart."""
        actor, ability, standing = view.turn.actor, view.abilities[action.ability], self._standing
        total, lasting, times, followed, done, spent, repeatable = 0.0, 0.0, 0, 0, 0, 0, False
        view._odometer.resting = True
        standing.note_target(actor, view.characters[action.target])
        while done < trials or (total == 0 and not times and done < PERSISTENCE * trials):
            dice = derive(luck, done)
            view.dice.seed(dice)
            standing.leave_out_unseen(view)
            view.turn.play(action)
            done, rolled = done + 1, view.dice._state != dice
            total += standing.gain(view)
            spent |= standing.spent_by(actor)
            repeatable = view.blank(ability).free and not spent and view.turn.offers(ability)
            if self.foresight and (changed := standing.changed(view, view.characters[action.target])):
                times += 1
                if followed < trials // 2 or not followed:
                    lasting += self._follow(view, changed, view.characters[action.target], dice)
                    followed += 1
            restore(view, self._before)
            if not rolled:
                break
        view._odometer.resting = False
        view.turn.find_walks()
        return Finding((total + times * lasting / max(1, followed)) / done, spent, repeatable)

    def _follow(self, view: Encounter, changed: int, target: Character, luck: int) -> float:
        """What an action's lasting effects are worth: the difference that they make to a few rounds of blows."""
        fighters = appraisal.with_opponent(view.turn.actor, changed, target)
        with_them = self._standing.spar(view, fighters, luck, self.foresight)
        restore(view, self._before)
        self._standing.leave_out_unseen(view)
        return with_them - self._standing.spar(view, fighters, luck, self.foresight)

    # Walking

    def _plan(self, turn: Turn, ability: type[ActiveAbility], target: Character) -> Action:
        """The walk to the best square for it, and the ability. END if the target is out of reach."""
        actor, targets = turn.actor, turn.game.blank(ability).targets
        if targets is not SQUARE and not turn.accepts_target(ability, target, target.square):
            return END
        stand = actor.square if targets is SELF else self._stand(turn, target, actor.reach(ability))
        return END if stand == NOWHERE else ai.plan(turn, stand, ability, target, False)

    def _stand(self, turn: Turn, target: Character, reach: int) -> Square:
        """In range, and as far from the nearest enemy as the range allows; of equals, the shortest walk."""
        actor, best, best_score = turn.actor, NOWHERE, 0
        steps = actor.stat(SPEED) if turn.may_walk else 0
        if actor.distance(target) > steps + reach:
            return NOWHERE
        for square in turn.game.squares_around(target.square, reach):
            walk = distance(square, actor.square)
            if walk <= steps and 100 * reach + 99 - walk > best_score:
                room = reach
                for enemy in actor.enemies():
                    room = min(room, distance(square, enemy.square))
                score = 100 * room + 99 - walk
                if score > best_score and (walk == 0 or turn.can_walk_to(square)):
                    best, best_score = square, score
        return best

    def _approach(self, turn: Turn, ends: bool) -> Action:
        """With no blow to strike, it walks toward the nearest enemy, but would rather strike first than be struck."""
        actor = turn.actor
        nearest = ai.nearest_by_walk(turn, actor._enemies()) if turn.may_walk else 0
        if nearest == 0:
            return END
        target = turn.game.characters[lowest_bit(nearest)]
        if actor.distance(target) == 1:
            return END
        furthest = square = turn.game.paths.toward(target.square, actor.stat(SPEED))
        steps = actor.stat(SPEED)
        while steps > 0 and self._is_exposed(actor, square):
            steps -= 1
            square = turn.game.paths.toward(target.square, steps)
        if square == actor.square and self.dice.chance(self.daring):
            square = furthest
        turn.find_walks()
        return Action(square.x, square.y, ends=ends and not actor.stealthed) if turn.can_walk_to(square) else END

    def _is_exposed(self, actor: Character, square: Square) -> bool:
        """Whether an enemy could walk up and strike with its weapon."""
        for enemy in actor.enemies():
            if distance(square, enemy.square) <= enemy.stat(SPEED) + enemy.reach(Attack):
                return not actor.stealthed
        return False
