"""An encounter's state, and what rules may ask of it: who and what is where. encounter.py has the flow of play."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import rulewright
from rulewright import Array, EventType, Game, History, List, Param, Scratch, Setup, size
from rulewright.chronicle.rules import events
from rulewright.chronicle.rules.ability_sets import MOST_ACTIVE_ABILITIES, MOST_SET_WORDS, AbilitySet
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.board import MOST_WORDS, Paths, Terrain
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.events import LYING, TurnEvent
from rulewright.chronicle.rules.groups import Group
from rulewright.chronicle.rules.menu import MOST_CHARACTERS, Menu
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.sheet import MOST_RESOURCES, MOST_WEAPONS, SETS
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.things import Thing
from rulewright.chronicle.rules.turns import Action, Round, Turn
from rulewright.chronicle.rules.using import Question
from rulewright.chronicle.rules.vocabulary import MOST_STATS, SPEED, STATS, Resource, Stat
from rulewright.engine import questions
from rulewright.engine.machine import address, clear_cells, lowest_bit, view_at
from rulewright.engine.queue import MOST_KINDS

MOST_TEAMS = 4
MOST_OPENINGS = 1_024
MOST_OVERFLOW = MOST_CHARACTERS * (len(SETS) * MOST_SET_WORDS + 2 * MOST_RESOURCES)


class Opening(NamedTuple):
    """A passive ability that a character starts with."""

    character: int
    ability: type[PassiveAbility]
    siblings: int


class Income(NamedTuple):
    character: int
    resource: Resource
    amount: int


class During(NamedTuple):
    """A rule that comes with a status: for anyone, or only where its owner or source has the ability `needs`."""

    status: type[Status]
    rule: type[Rule]
    needs: type[Ability] | None


class Battlefield(Game[Action]):
    content: ClassVar[tuple[Any, ...]] = STATS
    most_seats: ClassVar[int] = MOST_TEAMS
    most_options = 16_384
    max_rules = 2_048
    character_class = Character
    event_class = TurnEvent
    public_locals = True  # The dice are rolled in the open, and `conceal` sees to the rest.
    unobserved = ("_overflow", "_postponing", "_postponed", "_halted")

    health_per_point = Param(3, most=1_000, doc="Maximum health is 1, plus this for each point of the health stat.")
    most_weapons = Param(2, least=1, most=MOST_WEAPONS, doc="How many weapons and shields a character may carry.")
    stand_off = Param(0, doc="After this many turns of its own, a character takes more damage each turn. 0 is never.")

    seats: Setup[int]
    terrain: Setup[Terrain]
    abilities: Setup[List[type[ActiveAbility]]] = size(MOST_ACTIVE_ABILITIES)
    """Every active ability in the game. An Action names one by its place here, which is its slot."""
    menu: Setup[Menu]
    _slots: Setup[List[int]] = size(MOST_KINDS)
    _set_words: Setup[int]
    _fixed_sets: Setup[List[int]] = size(MOST_SET_WORDS * MOST_OPENINGS // 2)
    """AbilitySets: an empty one, each role's, and those that several roles of one member make together."""
    _stats: Setup[List[Stat]] = size(MOST_STATS)
    _resources: Setup[List[Resource]] = size(MOST_RESOURCES)
    _unclaimed: Setup[List[Resource]] = size(MOST_RESOURCES)
    """Those that start full and that no role names. Everyone has them."""
    _during: Setup[List[During]] = size(MOST_KINDS)
    _roster: Setup[List[Character]] = size(MOST_CHARACTERS)
    _overflow_width: Setup[int]
    _roster_overflow: Setup[List[int]] = size(MOST_OVERFLOW)
    _openings: Setup[List[Opening]] = size(MOST_OPENINGS)
    _incomes: Setup[List[Income]] = size(MOST_OPENINGS)
    _has_unseen_things: Setup[bool]

    _last_seen: History[Array[Square]] = size(MOST_CHARACTERS)

    _turn: Turn
    _living: int
    _stealthed: int
    _halted: int
    _postponing: int
    _postponed: int
    _sides: Array[int] = size(MOST_TEAMS)
    _homes: Array[int] = size(MOST_TEAMS)
    _lingering: bool
    """Some use of an active ability is still in the queue."""
    _round: Round
    _floor: List[int] = size(MOST_WORDS)
    _vacant: List[int] = size(MOST_WORDS)
    _overflow: List[int] = size(MOST_OVERFLOW)
    characters: List[Character] = size(MOST_CHARACTERS)
    """In the order they joined, the dead included."""

    paths: Scratch[Paths]
    _asked: Scratch[Question]
    _usable: Scratch[Array[type[ActiveAbility]]] = size(MOST_ACTIVE_ABILITIES)

    @property
    def round(self) -> Round:
        return self._round

    @property
    def turn(self) -> Turn:
        return self._turn

    # Events

    def hears(self, rule: rulewright.Rule[Any]) -> bool:
        return bool(rule.owner.alive)

    def begin(self, event_type: EventType, target: Character, source: Character, amount: int = 0) -> TurnEvent:
        """Opens an event. Then comes `if queue.permits(event):` its effect, and then `queue.finish(event)`."""
        event: TurnEvent = self.queue.begin(event_type, target, source, amount)
        running = self._running
        if isinstance(running, Rule):
            event.ability = running._ability
        if self._recorder is not None and event_type in (events.MOVE, events.STEP) and target.stealthed:
            self._keep_secret(target.team)
        return event

    def tell(self, event_type: EventType, target: Character, source: Character, amount: int = 0) -> bool:
        """Publishes an event that has no effect of its own. False if it was cancelled."""
        event = self.begin(event_type, target, source, amount)
        self.queue.permits(event)
        return self.queue.finish(event)

    def announce(self, event_type: EventType, character: Character, ability: type[Ability], amount: int = 0) -> None:
        event = self.begin(event_type, character, character, amount)
        event.ability = ability
        self.queue.permits(event)
        self.queue.finish(event)

    def _keep_secret(self, team: int, *causes: str) -> None:
        """Only `team` is told of the newest recorded event, and of what led to it while that is of these types."""
        assert self._recorder is not None
        recorded = self._recorder.events
        event = recorded[-1]
        event.seen_by = [team]
        while event.parent is not None and (event := recorded[event.parent]).type in causes:
            event.seen_by = [team]

    def _rules_awaiting(self, event_type: EventType, character: Any) -> Iterator[Rule]:
        for rule in self.queue.listeners(event_type, character):
            if isinstance(rule, Rule):
                yield rule

    # Characters

    def among(self, mask: int) -> Iterator[Character]:
        """The characters of a mask in the order they joined, skipping any who have died by the time they come up."""
        while mask & self._living:
            mask &= self._living
            character = self.characters[lowest_bit(mask)]
            mask &= mask - 1
            yield character

    def living(self) -> Group:
        return Group(self, self._living & ~self._asked.unseen)

    def around(self, centre: Square, radius: int, least: int = 0) -> Group:
        """Everyone from `least` to `radius` away, friend or foe, stealthed or not."""
        return self.living().within(radius, centre, least)

    def occupant(self, square: Square) -> Character | None:
        for character in self.living():
            if character.square == square:
                return character
        return None

    def has_room(self) -> bool:
        return len(self.characters) < MOST_CHARACTERS

    def _add_character(self) -> Character:
        clear_cells(self, self._overflow._extend(self._overflow_width), self._overflow_width)
        return self.characters.add()

    def _enter(self, character: Character) -> None:
        self._living |= character.bit
        self._sides[character.team] |= character.bit
        self._homes[character.team] |= character.bit
        self._flip(character.square)

    def _remove(self, dead: Character) -> None:
        if not dead.alive:
            return
        dead.health = 0
        self._living &= ~dead.bit
        self._flip(dead.square)
        for rule in self.queue:
            if rule.owner is not dead:
                if rule.source is dead and isinstance(rule, Status) and not rule.outlives_source:
                    rule.end()
            elif not (isinstance(rule, Thing) and rule.outlives_owner):
                self.queue.end(rule)

    def _regroup(self, character: Character, team: int, hidden: bool) -> None:
        bit = character.bit
        if team != character.team:
            self._sides[character.team] &= ~bit
            self._sides[team] |= bit
            self._round._waiting &= ~bit
        if hidden and not character.stealthed:
            self._last_seen[character.number] = character.square
        self._stealthed = self._stealthed | bit if hidden else self._stealthed & ~bit

    def _postpone_deaths(self) -> None:
        """Until `_settle_deaths`, no fall in maximum health kills, since a change that belongs with it may follow."""
        self._postponing += 1

    def _settle_deaths(self) -> None:
        self._postponing -= 1
        if self._postponed and not self._postponing:
            postponed, self._postponed = self._postponed, 0
            for character in self.among(postponed):
                character._follow_health_stat()

    # Squares

    def is_floor(self, square: Square) -> bool:
        """On the map, and no wall."""
        terrain = self.terrain
        return terrain.contains(square) and self._floor[terrain.word(square)] & terrain.bit(square) != 0

    def is_wall(self, square: Square) -> bool:
        return self.terrain.contains(square) and not self.is_floor(square)

    def is_free(self, square: Square) -> bool:
        """On the map, and neither a wall nor occupied."""
        terrain = self.terrain
        if not terrain.contains(square):
            return False
        if self._vacant[terrain.word(square)] & terrain.bit(square):
            return True
        for character in self.among(self._asked.unseen):
            if character.square == square:
                return True
        return False

    def looks_free(self, square: Square, team: int) -> bool:
        """As `is_free`, for all that a team can see. Options that are put to it should give nobody away."""
        occupant = self.occupant(square)
        return self.is_free(square) or (occupant is not None and occupant.stealthed and occupant.team != team)

    def squares_around(self, centre: Square, radius: int) -> Iterator[Square]:
        """The squares within `radius` that are not walls, row by row."""
        for square in self.terrain.around(centre, radius):
            if self.is_floor(square):
                yield square

    def things(self) -> Iterator[Thing]:
        """All that lies on the map, oldest first, seen or unseen."""
        viewer = self._asked.viewer
        for thing in self._things():
            if viewer == 0 or thing.is_seen_by(viewer - 1):
                yield thing

    def things_at(self, square: Square) -> Iterator[Thing]:
        for thing in self.things():
            if thing._square == square:
                yield thing

    def _things(self) -> Iterator[Thing]:
        for rule in self.queue.listeners(LYING):
            if isinstance(rule, Thing):
                yield rule

    def _flip(self, square: Square) -> None:
        self._vacant[self.terrain.word(square)] ^= self.terrain.bit(square)

    def _flip_wall(self, square: Square) -> None:
        self._floor[self.terrain.word(square)] ^= self.terrain.bit(square)
        self._flip(square)

    # Abilities and statuses

    def slot_of(self, ability: type[Ability]) -> int:
        return self._slots[self.number(ability)]

    def _fixed_set(self, number: int) -> AbilitySet:
        first = address(self._fixed_sets) + 1 + number * self._set_words
        return AbilitySet(self, first, first + 1)

    def _set_of_role(self, role: Role) -> int:
        return 1 + self.number(role)

    def _activate_status(self, status: Status) -> None:
        self._postpone_deaths()
        status._make_way()
        self.queue.activate(status)
        owner, source = status.owner, status.source
        for during in self._during:
            if during.status is type(status) and not status.ended:
                needs = during.needs
                if needs is None or owner.knows(needs) or source.knows(needs):
                    self.queue.attach(during.rule, owner, source, status)
        self._settle_deaths()

    # What a team cannot see

    def conceal(self, seat: int) -> None:
        unseen, waiting = self._stealthed & ~self._sides[seat], questions.is_waiting(self)
        if waiting and (unseen & self._turn.actor.bit or self._may_be_laying_unseen_by(seat)):
            questions.drop_locals(self)  # They may say where it is walking to, or aiming.
        if self._has_unseen_things:
            self._conceal_aims(seat, waiting and len(self._pending.frames) == 0)
        for character in self.among(unseen):
            if character.square != NOWHERE:
                self._flip(character.square)
                character.square = NOWHERE
                for resource in self._resources:
                    character._fill(resource, 0)
        for thing in self._things():
            if not thing.is_seen_by(seat):
                thing._square = NOWHERE
                self.queue.erase(thing)
        if not waiting:  # A rule that waits for an answer knows where the others lie.
            self.queue.tidy()

    def _events_under_way(self) -> Iterator[TurnEvent]:
        """At a question, those that it has come in the middle of."""
        cells = self._pending.events
        for at in range(address(cells) + 1, address(cells) + 1 + len(cells), self._events._stride):
            yield view_at(TurnEvent, self, at)

    def _may_be_laying_unseen_by(self, seat: int) -> bool:
        """Whether another team is in the middle of an ability that is aimed at a square, or at its user."""
        if self._has_unseen_things:
            for event in self._events_under_way():
                if event.type is events.ACTIVATE_ABILITY and event.other is event.target and event.target.team != seat:
                    return True
        return False

    def _conceal_aims(self, seat: int, every: bool) -> None:
        """The use of an ability stays in play while it holds anything, and knows the square that it was aimed at."""
        for rule in self.queue:
            if isinstance(rule, ActiveAbility) and rule.owner.team != seat:
                for thing in self._things():
                    if thing._square == rule._square and thing.owner is rule.owner and not thing.is_seen_by(seat):
                        rule._square = NOWHERE
                if every:
                    rule._square = NOWHERE

    def _chooses_unseen(self) -> bool:
        """Any choice might turn out to lay an unseen thing. What shows of one is learnt from its events."""
        return self._turn.actor.stealthed or self._has_unseen_things

    def _hides_event(self, event: TurnEvent, seat: int) -> bool:
        if event.type is events.PUT_THING or event.type is events.REMOVE_THING:
            return self._has_unseen_things and event.target.team != seat  # Its view shows those that are seen.
        betrays = event.type is events.MOVE or event.type is events.STEP
        for resource in self._resources:
            betrays = betrays or event.type is resource.gained or event.type is resource.lost
        return betrays and event.target.stealthed and event.target.team != seat

    def imagine(self, seat: int) -> None:
        """Puts each unseen character on a free square, near where it vanished if it can, and guesses its pools."""
        for character in self.among(self._stealthed):
            if character.square == NOWHERE:
                self._imagine_square(character)
                for resource in self._resources:
                    if character.uses(resource):
                        character._fill(resource, self.dice.between(0, character.limit(resource)))

    def _imagine_square(self, character: Character) -> None:
        for radius in (2 * character.stat(SPEED), self.terrain.width + self.terrain.height):
            if character.square == NOWHERE:
                character.square = self._random_free(self._last_seen[character.number], radius)
        if character.square != NOWHERE:
            self._flip(character.square)

    def _random_free(self, centre: Square, radius: int) -> Square:
        count = 0
        for square in self.squares_around(centre, radius):
            count += self.is_free(square)
        skip = self.dice.below(count) if count else 0
        for square in self.squares_around(centre, radius):
            skip -= self.is_free(square)
            if skip < 0:
                return square
        return NOWHERE
