"""The game: teams of characters on a map. It names no ability."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import rulewright
from rulewright import Array, EventType, Feature, Game, History, List, Outcome, Param, Scratch, Setup, measure, size
from rulewright.chronicle.bots import Greedy, Random
from rulewright.chronicle.content import ROLES
from rulewright.chronicle.rules import ai, events, vocabulary, words
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.board import MOST_WORDS, Paths, Terrain
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.effects import Boost, Influence
from rulewright.chronicle.rules.events import END_ENCOUNTER, START_ENCOUNTER, TurnEvent
from rulewright.chronicle.rules.groups import Group
from rulewright.chronicle.rules.menu import MOST_ACTIVE_ABILITIES, MOST_CHARACTERS, Menu
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.turns import NONE, Action, Round, Turn
from rulewright.chronicle.rules.using import Question
from rulewright.chronicle.rules.vocabulary import MOST_RESOURCES, MOST_STATS, SPEED, Resource, Stat
from rulewright.engine import control
from rulewright.engine.machine import address, copy_cells, lowest_bit
from rulewright.engine.queue import MOST_KINDS

MOST_TEAMS = 4
MOST_OPENINGS = 1_024
MOST_IDLE_ROUNDS = 100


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


class Encounter(Game[Action]):
    """Teams of characters fight on a grid. The last team standing wins, within {max_rounds} rounds."""

    most_seats: ClassVar[int] = MOST_TEAMS
    most_options = 16_384
    max_rules = 2_048
    character_class = Character
    event_class = TurnEvent
    content = (vocabulary, events, ROLES)
    bots = (Random, Greedy)
    setups = {
        name: Path(__file__).with_name("encounters") / f"{name}.toml" for name in ("skirmish", "duel", "crossroads")
    }
    empty_setup = "the file is empty. An encounter needs a `map` and `[[teams]]`."
    screen = "rulewright.chronicle.screens.terminal.screen:EncounterScreen"
    web_page = "rulewright.chronicle.screens.page"
    lineup_noun: ClassVar[str] = "role"

    max_rounds = Param(100, least=1, doc="After this many rounds the encounter is unfinished.")
    max_turns = Param(10**9, least=1, doc="After this many characters' turns the encounter is unfinished.")
    health_per_point = Param(3, most=1_000, doc="Maximum health is 1, plus this for each point of the health stat.")

    seats: Setup[int]
    terrain: Setup[Terrain]
    abilities: Setup[List[type[ActiveAbility]]] = size(MOST_ACTIVE_ABILITIES)
    """Every active ability in the game. A character's own are a mask of places in this list."""
    menu: Setup[Menu]
    _slots: Setup[List[int]] = size(MOST_KINDS)
    _stats: Setup[List[Stat]] = size(MOST_STATS)
    _during: Setup[List[During]] = size(MOST_KINDS)
    _roster: Setup[List[Character]] = size(MOST_CHARACTERS)
    _openings: Setup[List[Opening]] = size(MOST_OPENINGS)
    _incomes: Setup[List[Income]] = size(MOST_CHARACTERS * MOST_RESOURCES)

    rounds: History[int]
    """How many have ended."""
    _last_seen: History[Array[Square]] = size(MOST_CHARACTERS)

    _round: Round
    _turn: Turn
    _living: int
    _stealthed: int
    _sides: Array[int] = size(MOST_TEAMS)
    _homes: Array[int] = size(MOST_TEAMS)
    _lingering: bool
    """Some use of an active ability is still in the queue."""
    _vacant: List[int] = size(MOST_WORDS)
    characters: List[Character] = size(MOST_CHARACTERS)
    """In the order they joined, the dead included."""

    paths: Scratch[Paths]
    _asked: Scratch[Question]
    _rounds_in_step: Scratch[int]

    @property
    def round(self) -> Round:
        return self._round

    @property
    def turn(self) -> Turn:
        return self._turn

    # The flow of play

    def configure(self, table: dict[str, Any]) -> None:
        from rulewright.chronicle.loading.preparing import prepare

        prepare(self, table)

    def start(self) -> None:
        self._asked.unseen = self._rounds_in_step = 0
        for word in range(self.terrain.words):
            self._vacant.append(self.terrain.floor[word])
        for member in self._roster:
            character = self.characters.add()
            copy_cells(self, address(character), self, address(member), self.characters._stride)
            self._enter(character)
        for income in self._incomes:
            self.characters[income.character]._regenerate(income.resource, income.amount)
        for opening in self._openings:
            self.characters[opening.character]._open(opening.ability, opening.siblings)
        self.queue.publish(START_ENCOUNTER)
        self._next_turn()
        self._advance()

    def allows(self, action: Action) -> bool:
        return self._turn.allows(action)

    def apply(self, action: Action) -> None:
        self._turn.play(ai.improvise(self._turn, self.dice) if self._turn.actor.ai else action)
        self._advance()

    def _advance(self) -> None:
        """Plays on until a player must decide."""
        turn, improvised = self._turn, False
        self._rounds_in_step = 0
        while not self.over:
            if not turn.is_open() or self._is_decided():
                self._pass_turn()
            elif turn.actor.ai and not (improvised and self._mode.enumerated):
                turn.play(ai.improvise(turn, self.dice))
                improvised = True
            else:
                # Enumerated, a second AI turn is a decision with one option, so that their branches do not multiply.
                self.seat = turn.actor.team
                return

    def _pass_turn(self) -> None:
        self._turn.finish()
        self._sweep()
        self.end_turn()
        self._next_turn()

    def _next_turn(self) -> None:
        if self.over:
            return
        if self._is_decided():
            self._conclude(
                Outcome(self.characters[lowest_bit(self._living)].home + 1) if self._living else Outcome.DRAW
            )
            return
        if control.out_of_turns(self):
            self.finish(Outcome.UNFINISHED)
            return
        actor = self._round.next_character()
        while actor is None:
            if self._count_round():
                self._conclude(Outcome.UNFINISHED)
                return
            actor = self._round.next_character()
        self._turn.begin(actor)

    def _count_round(self) -> bool:
        """Whether it was the last. Enumerated there is no limit, but a step in which nobody decides must still end."""
        if self._mode.enumerated:
            self._rounds_in_step += 1
            return self._rounds_in_step > MOST_IDLE_ROUNDS
        self.rounds += 1
        return self.rounds >= self.max_rounds

    def _is_decided(self) -> bool:
        living = self._living
        return living == 0 or living & ~self._homes[self.characters[lowest_bit(living)].home] == 0

    def _conclude(self, outcome: Outcome) -> None:
        self.finish(outcome)
        self.queue.publish(END_ENCOUNTER)

    def _sweep(self) -> None:
        """Clears away the uses of abilities whose rules have nothing more to do."""
        if not self._lingering:
            return
        for rule in self.queue:
            if isinstance(rule.holder, ActiveAbility) and not isinstance(rule, Boost | Influence):
                self.queue.release(rule)
        self._lingering = False
        for rule in self.queue:
            if isinstance(rule, ActiveAbility) and self.queue.release(rule):
                self._lingering = True

    def hears(self, rule: rulewright.Rule[Any]) -> bool:
        return bool(rule.owner.alive)

    @property
    def menu_size(self) -> int:
        return self.menu.entries

    def action_at(self, index: int) -> Action:
        return self.menu.action_at(index)

    def list_options(self) -> None:
        self.menu.list_options()

    # Events

    def begin(self, event_type: EventType, target: Character, source: Character, amount: int = 0) -> TurnEvent:
        """Opens an event. Then comes `if queue.permits(event):` its effect, and then `queue.finish(event)`."""
        event: TurnEvent = self.queue.begin(event_type, target, source, amount)
        running = self._running
        if isinstance(running, Rule):
            event.ability = running._ability
        if self._recorder is not None and event_type is events.MOVE and target.stealthed:
            self._recorder.events[-1].seen_by = [target.team]
        return event

    def tell(self, event_type: EventType, target: Character, source: Character, amount: int = 0) -> bool:
        """Publishes an event that has no effect of its own. False if it was cancelled."""
        event = self.begin(event_type, target, source, amount)
        self.queue.permits(event)
        return self.queue.finish(event)

    def announce(self, event_type: EventType, character: Character, ability: type[Ability]) -> None:
        event = self.begin(event_type, character, character)
        event.ability = ability
        self.queue.permits(event)
        self.queue.finish(event)

    # Who and what is where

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

    def squares_around(self, centre: Square, radius: int) -> Iterator[Square]:
        """The squares within `radius` that are not walls, row by row."""
        terrain = self.terrain
        for y in range(max(0, centre.y - radius), min(terrain.height, centre.y + radius + 1)):
            across = radius - abs(y - centre.y)
            for x in range(max(0, centre.x - across), min(terrain.width, centre.x + across + 1)):
                if terrain.is_floor(Square(x, y)):
                    yield Square(x, y)

    def has_room(self) -> bool:
        return len(self.characters) < MOST_CHARACTERS

    def _flip(self, square: Square) -> None:
        self._vacant[self.terrain.word(square)] ^= self.terrain.bit(square)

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
            if rule.owner is dead:
                self.queue.end(rule)
            elif isinstance(rule, Status) and rule.source is dead and not rule.outlives_source:
                rule.end()

    def _regroup(self, character: Character, team: int, hidden: bool) -> None:
        bit = character.bit
        if team != character.team:
            self._sides[character.team] &= ~bit
            self._sides[team] |= bit
            self._round._waiting &= ~bit
        if hidden and not character.stealthed and not self._mode.enumerated:
            self._last_seen[character.number] = character.square
        self._stealthed = self._stealthed | bit if hidden else self._stealthed & ~bit

    # Abilities and statuses

    def slot_of(self, ability: type[Ability]) -> int:
        return self._slots[self.number(ability)]

    def bit_of(self, ability: type[Ability]) -> int:
        return 1 << self.slot_of(ability)

    def actives_of(self, role: Role) -> int:
        mask = 0
        for ability in role.actives:
            mask |= self.bit_of(ability)
        return mask

    def abilities_in(self, mask: int) -> Iterator[type[ActiveAbility]]:
        while mask:
            ability = self.abilities[lowest_bit(mask)]
            mask &= mask - 1
            yield ability

    def _activate_status(self, status: Status) -> None:
        self.queue.activate(status)
        owner, source = status.owner, status.source
        for during in self._during:
            if during.status is type(status) and not status.ended:
                needs = during.needs
                if needs is None or owner.knows(needs) or source.knows(needs):
                    self.queue.attach(during.rule, owner, source, status)

    # Stealth

    def conceal(self, seat: int) -> None:
        for character in self.among(self._stealthed & ~self._sides[seat]):
            if character.square != NOWHERE:
                self._flip(character.square)
                character.square = NOWHERE

    def imagine(self, seat: int) -> None:
        """Puts each unseen character on a free square, within two walks of where it vanished if there is one."""
        for character in self.among(self._stealthed):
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

    # For the lab

    @measure
    def survivors(self, seat: int) -> int:
        """The team's characters who are alive at the end."""
        return (self._living & self._homes[seat]).bit_count()

    def estimate_payoff(self, seat: int) -> float:
        """From each team's share of the fighting strength, in which merely being alive counts for half."""
        own = total = 0
        for character in self.living():
            strength = character.health + character.max_health
            own, total = own + strength * (character.home == seat), total + strength
        return 2 * own / max(1, total) - 1

    def rules_observed(self) -> int:
        return 24 * len(self._roster)

    def list_features(self) -> list[Feature]:
        features = [
            Feature(ability, member.home, str(member), chosen=True)
            for member in self._roster
            for ability in self.abilities_in(member._learned)
        ]
        owners = [(each.ability, self._roster[each.character]) for each in self._openings]
        return features + [Feature(ability, member.home, str(member)) for ability, member in owners]

    # For Python players

    def walk(self, x: int, y: int) -> Action:
        return Action(x, y)

    def use(
        self,
        ability: type[ActiveAbility],
        target: Character | None = None,
        second: Character | None = None,
        at: Square = NOWHERE,
    ) -> Action:
        """The action that uses an ability: on a target, with a second, on oneself or `at` a square."""
        aim = self._turn.actor if target is None else target
        return Action(
            NONE, NONE, self.slot_of(ability), aim.number, NONE if second is None else second.number, at.x, at.y
        )

    # Words and lineups, which are never compiled

    def seat_name(self, seat: int) -> str:
        return str(self.notes["teams"][seat])

    def outcome_names(self) -> dict[Outcome, str]:
        teams = {Outcome(seat + 1): self.seat_name(seat) for seat in range(self.seats)}
        return teams | {Outcome.DRAW: "draw", Outcome.UNFINISHED: "unfinished"}

    def describe_action(self, seat: int, action: Action) -> str:
        return words.describe_action(self, action)

    def describe_event(self, event: Any) -> str:
        return words.describe_event(self, event)

    def lineup_choices(self) -> list[str]:
        """The roles that a member can have."""
        return list({role.name: None for role in self._catalogue.constants(Role) if role.playable})

    def lineup(self) -> list[list[str]]:
        """Each team's members' first roles."""
        return [[each.role.name for each in self._roster if each.home == seat] for seat in range(self.seats)]

    def with_lineup(self, lineup: list[list[str]]) -> dict[str, Any]:
        """This encounter's setup table, with one role for each member. Names, squares and stats stay."""
        from rulewright.chronicle.loading.preparing import relined

        return relined(self.notes["file"], lineup)
