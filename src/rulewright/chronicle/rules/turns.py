"""Whose turn it is, and what that character may still do."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from rulewright import List, size
from rulewright.chronicle.rules import movement, using
from rulewright.chronicle.rules.base import SQUARE, ActiveAbility
from rulewright.chronicle.rules.board import Part
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.events import END_TURN, FAIL_ABILITY, RESUME_TURN, START_TURN
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.vocabulary import SPEED
from rulewright.engine.machine import lowest_bit

NONE = -1
MOST_EXTRA_TURNS = 32
"""In one round, so that every round ends."""


class Action(NamedTuple):
    """A walk, an ability, or the end of the turn: the menu offers these one at a time.

    Several together are a plan, played in that order. A plan's ability is skipped if its target is out of range
    after the walk, and fails if it cannot be paid for.
    """

    walk_x: int = NONE
    walk_y: int = NONE
    ability: int = NONE
    """A place in the encounter's `abilities`."""
    target: int = NONE
    """A character's number. An ability that targets its user, or a square, has the user's."""
    second: int = NONE
    aim_x: int = NONE
    aim_y: int = NONE
    ends: bool = False


END = Action(ends=True)


class Due(Enum):
    AFTER_THIS_TURN = 0
    AT_ONCE = 1
    TO_GO_ON = 2


class OwedTurn(NamedTuple):
    """A turn outside the round's order. One that is to go on has the rest of its state here."""

    character: int
    due: Due
    may_walk: bool = True
    may_act: bool = True
    attackers: int = 0


class Round(Part):
    """Each team has one phase, in which its members take one turn each."""

    _teams_gone: int
    _had_turn: int
    _waiting: int
    """The members of the present phase who are yet to act."""
    _extra_turns: int
    _owed: List[OwedTurn] = size(2 * MOST_EXTRA_TURNS)

    def owe_turn(self, character: Character, at_once: bool) -> bool:
        if self._extra_turns == MOST_EXTRA_TURNS or not character.alive:
            return False
        self._extra_turns += 1
        turn = OwedTurn(character.number, Due.AT_ONCE if at_once else Due.AFTER_THIS_TURN)
        self._owed.insert(self._interruptions() if at_once else len(self._owed), turn)
        return True

    def _interruptions(self) -> int:
        count = 0
        while count < len(self._owed) and self._owed[count].due is Due.AT_ONCE:
            count += 1
        return count

    def is_interrupted(self) -> bool:
        return len(self._owed) > 0 and self._owed[0].due is Due.AT_ONCE

    def set_aside(self, turn: Turn | None) -> None:
        """Those who interrupt go one after another, and then `turn` goes on."""
        count = self._interruptions()
        for place in range(count):
            self._owed[place] = OwedTurn(self._owed[place].character, Due.AFTER_THIS_TURN)
        if turn is not None:
            self._owed.insert(
                count, OwedTurn(turn.actor.number, Due.TO_GO_ON, turn.may_walk, turn.may_act, turn._attackers)
            )

    def is_set_aside(self, character: Character) -> bool:
        for owed in self._owed:
            if owed.character == character.number and owed.due is Due.TO_GO_ON:
                return True
        return False

    def begin_owed_turn(self) -> bool:
        """False if none is owed."""
        self.set_aside(None)
        while len(self._owed):
            owed = self._owed.pop(0)
            character = self.game.characters[owed.character]
            if owed.due is Due.TO_GO_ON:
                self.game.turn.resume(character, owed)
                return True
            if character.alive:
                self.game.turn.begin(character)
                return True
        return False

    def next_character(self) -> Character | None:
        """None when the round is over."""
        game = self.game
        while self._waiting & game._living == 0:
            team = self._next_team()
            if team == NONE:
                self._teams_gone = self._had_turn = self._waiting = self._extra_turns = 0
                return None
            self._teams_gone |= 1 << team
            self._waiting = game._sides[team] & ~self._had_turn
        character = game.characters[lowest_bit(self._waiting & game._living)]
        self._waiting &= game._living & ~character.bit
        self._had_turn |= character.bit
        return character

    def _next_team(self) -> int:
        """The smallest that has not gone; of equals, the one whose earliest living member joined first."""
        best, best_rank = NONE, 0
        for team in range(self.game.seats):
            members = self.game._sides[team] & self.game._living
            rank = members.bit_count() * 64 + lowest_bit(members)
            if members and self._teams_gone >> team & 1 == 0 and (best == NONE or rank < best_rank):
                best, best_rank = team, rank
        return best


class Turn(Part):
    """An optional walk, then at most one ability. A rule may set `may_walk` and `may_act` to allow more, or less."""

    actor: Character
    may_walk: bool
    may_act: bool
    _under_way: bool
    _attackers: int

    def will_end_for(self, character: Character) -> bool:
        """Whether it is that character's turn, and END_TURN is still to be published."""
        return (self._under_way and self.actor is character) or self.game.round.is_set_aside(character)

    def begin(self, actor: Character) -> None:
        self.actor, self._attackers = actor, 0
        self.may_walk = self.may_act = self._under_way = True
        self.game.tell(START_TURN, actor, actor)

    def resume(self, actor: Character, owed: OwedTurn) -> None:
        self.actor, self._attackers, self._under_way = actor, owed.attackers, True
        self.may_walk, self.may_act = owed.may_walk, owed.may_act
        if self.is_open():
            self.game.tell(RESUME_TURN, actor, actor)

    def is_open(self) -> bool:
        return (self.may_walk or self.may_act) and self.actor.alive

    def finish(self) -> None:
        self.may_walk = self.may_act = self._under_way = False
        self.game.tell(END_TURN, self.actor, self.actor)

    def unseen(self) -> int:
        """The mask of the characters that the actor cannot see."""
        return self.game._stealthed & ~self.game._sides[self.actor.team]

    def _see_as_actor(self) -> None:
        self.game._asked.unseen, self.game._asked.viewer = self.unseen(), self.actor.team + 1

    def _see_all(self) -> None:
        self.game._asked.unseen, self.game._asked.viewer = 0, 0

    def find_walks(self) -> None:
        """Leaves in the game's `paths` the squares that the actor can reach, as far as it knows."""
        self.game.paths.search(self.actor.square, self.actor.stat(SPEED), self.unseen())

    def can_walk_to(self, square: Square) -> bool:
        """After `find_walks`."""
        if not (self.may_walk and square != self.actor.square and self.game.paths.reaches(square)):
            return False
        self._see_as_actor()
        allowed = using.may_walk_to(self.actor, square)
        self._see_all()
        return allowed

    def offers(self, ability: type[ActiveAbility]) -> bool:
        """Whether the actor, which has this ability, could use it now on a suitable target."""
        self._see_as_actor()
        offered = self.may_act and using.may_choose(self.actor, ability)
        self._see_all()
        return offered

    def accepts_target(self, ability: type[ActiveAbility], target: Character, square: Square) -> bool:
        """Whether the ability's rules allow this target, range aside."""
        self._see_as_actor()
        accepted = using.accepts_target(self.actor, ability, target, square)
        self._see_all()
        return accepted

    def seconds(self, ability: type[ActiveAbility], target: Character) -> int:
        self._see_as_actor()
        found = using.seconds(self.actor, ability, target)
        self._see_all()
        return found

    def allows(self, action: Action) -> bool:
        """Judged only by what the actor can see, so that a refusal gives nothing away."""
        walk, aim = Square(action.walk_x, action.walk_y), Square(action.aim_x, action.aim_y)
        if self.actor.ai:
            return action == END
        if walk != NOWHERE:
            self.find_walks()
            if not (self.may_walk and walk != self.actor.square and self.game.paths.reaches(walk)):
                return False
        if action.ability != NONE:
            return self._allows_ability(action, aim, action.ends or walk != NOWHERE)
        if action.target != NONE or action.second != NONE or aim != NOWHERE:
            return False
        return action.ends or self.can_walk_to(walk)

    def _allows_ability(self, action: Action, aim: Square, planned: bool) -> bool:
        game, actor = self.game, self.actor
        if not (self.may_act and 0 <= action.ability < len(game.abilities)):
            return False
        ability, count = game.abilities[action.ability], len(game.characters)
        if not (actor.knows(ability) and 0 <= action.target < count and NONE <= action.second < count):
            return False
        target = game.characters[action.target]
        if using.candidates(actor, ability) & target.bit == 0:
            return False
        if action.second != NONE and self.seconds(ability, target) >> action.second & 1 == 0:
            return False
        if game.blank(ability).targets is not SQUARE:
            if aim != NOWHERE:
                return False
            aim = target.square
        elif not using.can_bear_aim(actor, ability, aim):
            return False
        if planned:
            return True
        in_reach = using.in_reach(actor, ability, actor.square, aim)
        return in_reach and self.offers(ability) and self.accepts_target(ability, target, aim)

    def play(self, action: Action) -> None:
        game, actor = self.game, self.actor
        team, ai = actor.team, actor.ai
        if action.walk_x != NONE:
            self._walk(Square(action.walk_x, action.walk_y))
            if actor.team != team or actor.ai != ai or game.round.is_interrupted():
                return  # The rest of the turn must be decided afresh.
        if action.ability != NONE and self.may_act and actor.alive:
            ability, target = game.abilities[action.ability], game.characters[action.target]
            square = target.square if action.aim_x == NONE else Square(action.aim_x, action.aim_y)
            second = None if action.second == NONE else game.characters[action.second]
            self.use(ability, target, second, square)
        if action.ends:
            self.may_walk = self.may_act = False

    def use(self, ability: type[ActiveAbility], target: Character, second: Character | None, square: Square) -> None:
        """An ability that comes to nothing spends the action even if it is free, so that no turn goes on for ever."""
        aimed = using.can_aim(self.actor, ability, target, square)
        self.game.count_choice(ability, self.actor.team)
        if not aimed:
            self.game.count_failure(ability, self.actor.team)
            if self._is_foiled_unseen(ability, square):
                self.game.announce(FAIL_ABILITY, self.actor, ability)
        if not (aimed and self.game.blank(ability).free):
            self.may_walk = self.may_act = False
        if aimed and not using.use(self.actor, ability, target, second, square, True):
            self.may_walk = self.may_act = False

    def _is_foiled_unseen(self, ability: type[ActiveAbility], square: Square) -> bool:
        """Whether a square that was refused had looked right to the actor, who would otherwise be told nothing."""
        actor = self.actor
        if not (self.unseen() and self.game.blank(ability).targets is SQUARE):
            return False
        return using.in_reach(actor, ability, actor.square, square) and self.accepts_target(ability, actor, square)

    def _walk(self, square: Square) -> None:
        """Someone unseen may be in the way. The walker goes round if it has the speed, and otherwise stops short."""
        actor, paths = self.actor, self.game.paths
        self.may_walk = False
        if self.unseen():
            paths.search(actor.square, actor.stat(SPEED))
            if not paths.reaches(square):
                self.find_walks()
                square = paths.last_free(square)
        if square != actor.square and using.may_walk_to(actor, square):
            movement.move(actor, square, True, actor.stat(SPEED))
