"""What `greedy` makes of a trial: how much better its team stands afterwards, in points of health."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright import Array, Plain, size
from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Attack
from rulewright.chronicle.rules.effects import Cooling
from rulewright.chronicle.rules.menu import MOST_CHARACTERS
from rulewright.chronicle.rules.sheet import POOLS_ON_SHEET
from rulewright.chronicle.rules.vocabulary import SPEED
from rulewright.engine import control
from rulewright.engine.dice import derive
from rulewright.engine.machine import address, peek, wrapping_add

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

LIFE = 0.3
"""Being alive at all is worth this share of a character's full health."""
SUMMONED = 0.15
"""The share of its health that a newcomer counts for, beside the blows that it strikes."""
RESOURCE, VICTORY = 0.1, 1_000.0
FADE = 0.7
"""What is a round further off counts for this much."""


class Standing(Plain):
    """How things stood before any trial."""

    key: int
    """A digest of the position. Luck that follows from it, and from nothing else, leaves the bot solvable."""
    _team: int
    _focus: float
    _living: int
    _unseen: int
    _count: int
    _next_rule: int
    _health: Array[int] = size(MOST_CHARACTERS)
    _strength: Array[float] = size(MOST_CHARACTERS)
    _actor_mark: int
    _target_mark: int
    _pools: Array[int] = size(POOLS_ON_SHEET)

    def note(self, game: Encounter, focus: int) -> None:
        actor, rows = game.turn.actor, game.queue._rows
        self._team, self._focus, self.key = actor.team, focus / 200, actor.number
        self._unseen = game.turn.unseen() & game._living
        self._living = game._living & ~self._unseen
        self._count, self._next_rule = len(game.characters), address(rows) + len(rows) + 1
        for character in game.among(self._living):
            self._health[character.number] = character.health
            self._strength[character.number] = self._strength_of(character)
            self.key = derive(self.key, character.health << 10 ^ character.square.x * 32 + character.square.y)
        for resource in range(POOLS_ON_SHEET):
            self._pools[resource] = actor.pools[resource]

    def leave_out_unseen(self, game: Encounter) -> None:
        """They stand nowhere in the bot's copy, so they can take no part in a trial."""
        game._living &= ~self._unseen

    def note_target(self, actor: Character, target: Character) -> None:
        self._actor_mark, self._target_mark = _mark(actor), _mark(target)

    def _strength_of(self, character: Character) -> float:
        """The last points of health are worth most."""
        health, most = character.health, character.max_health
        return LIFE * most + health * (1 + self._focus * (2 - health / most)) if character.alive else 0.0

    def _sign(self, character: Character) -> int:
        return 1 if character.home == self._team else -1

    def gain(self, game: Encounter) -> float:
        gain, friends = 0.0, game._homes[self._team]
        for character in game.characters:
            if character.number >= self._count:
                gain += self._sign(character) * SUMMONED * character.health
            elif self._living & character.bit and character.health != self._health[character.number]:
                gain += self._sign(character) * (self._strength_of(character) - self._strength[character.number])
        for resource in range(POOLS_ON_SHEET):
            gain += RESOURCE * max(0, game.turn.actor.pools[resource] - self._pools[resource])
        if not game._living & friends:
            return gain - VICTORY
        return gain if (game._living | self._unseen) & ~friends else gain + VICTORY

    def spent_by(self, actor: Character) -> int:
        spent = 0
        for resource in range(POOLS_ON_SHEET):
            spent |= (actor.pools[resource] < self._pools[resource]) << resource
        return spent

    def changed(self, game: Encounter, target: Character) -> int:
        """A mask of those on whom the trial has left something that lasts."""
        changed, actor = game._living >> self._count << self._count, game.turn.actor
        for rule in game.queue._since(self._next_rule):
            changed |= 0 if isinstance(rule, Cooling) else rule.owner.bit
        changed |= actor.bit if _mark(actor) != self._actor_mark else 0
        changed |= target.bit if _mark(target) != self._target_mark else 0
        return changed & game._living

    def spar(self, game: Encounter, fighters: int, luck: int, rounds: int) -> float:
        """The balance of damage when `fighters` take turns at attacking. Each round begins at the health as noted."""
        turn, balance, weight, friends = game.turn, 0.0, 1 + self._focus, game._sides[self._team]
        self._heal(game, game._living)
        turn.finish()
        for round_ in range(1, rounds + 1):
            living = game._living
            for side in (fighters & ~friends, fighters & friends):
                for fighter in game.among(side):
                    control.begin_step(game)
                    game.dice.seed(derive(luck, round_ * MOST_CHARACTERS + fighter.number))
                    turn.begin(fighter)
                    _strike(fighter, fighters, round_, fighter.team == self._team)
                    turn.finish()
            balance += weight * self._heal(game, living)
            weight *= FADE
        return balance

    def _heal(self, game: Encounter, living: int) -> int:
        """Puts back the health of those who were there before, and returns the balance of what they had lost."""
        balance = 0
        for character in game.characters:
            if living & self._living & character.bit:
                health = min(self._health[character.number], character.max_health)
                balance += self._sign(character) * (character.health - health)
                character.health = health if character.alive else 0
        return balance


def _mark(character: Character) -> int:
    """A number that changes with its stats, its weapon, its statuses and their fields."""
    mark = character.game.number(character.weapon)
    for stat in character.stats:
        mark = wrapping_add(mark, stat)
    for status in character.statuses():
        mark = wrapping_add(mark, 1_009)
        for at in range(address(status) + control.BLANK_WIDTH, address(status) + status._width()):
            mark = wrapping_add(mark, peek(status, at))
    return mark


def _strike(fighter: Character, fighters: int, round_: int, is_friend: bool) -> None:
    """It attacks another of the fighters, if it could have walked into range by now. A friend may look further."""
    enemies = fighter.enemies()
    target = enemies.without(~fighters).nearest(fighter.square)
    if target is None and is_friend:
        target = enemies.nearest(fighter.square)
    if target is None or not fighter.game.turn.offers(Attack):
        return
    if fighter.distance(target) <= round_ * fighter.stat(SPEED) + fighter.reach(Attack):
        using.use(fighter, Attack, target, None, target.square, True)


def with_opponent(actor: Character, changed: int, target: Character) -> int:
    """The changed, and someone for them to fight."""
    if not changed & actor.game._sides[actor.team] or (changed & target.bit and target.home != actor.team):
        return changed | actor.bit
    opponent = target if actor.is_enemy(target) else target.nearest_enemy()
    return changed if opponent is None else changed | opponent.bit
