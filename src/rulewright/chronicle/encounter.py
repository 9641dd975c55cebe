"""The game: the flow of play, and the roles, bots and screens that go with it. It names no ability."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from rulewright import Feature, History, Outcome, Param, Readiness, Scratch, measure
from rulewright.chronicle.bots import Greedy, Random, inputs
from rulewright.chronicle.content import MORE_CONTENT, ROLES
from rulewright.chronicle.content.balanced import BALANCED
from rulewright.chronicle.loading import lineups
from rulewright.chronicle.loading.preparing import prepare
from rulewright.chronicle.rules import ai, events, refusals, using, vocabulary, words
from rulewright.chronicle.rules.base import ANYONE, ENEMY, ActiveAbility, title
from rulewright.chronicle.rules.battlefield import Battlefield
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.effects import Boost, Influence, RaisedLimit
from rulewright.chronicle.rules.events import END_ENCOUNTER, START_ENCOUNTER
from rulewright.chronicle.rules.sheet import LEARNED
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.turns import NONE, Action
from rulewright.engine import control
from rulewright.engine.machine import address, copy_cells, lowest_bit

_READY_ENCOUNTERS = "skirmish", "duel", "crossroads", "siege", "heist", "wilds"


class Encounter(Battlefield):
    """Teams of characters fight on a grid. The last team standing wins, within {max_rounds} rounds."""

    content = (vocabulary, events, ROLES)
    extras = MORE_CONTENT
    bots = (Random, Greedy)
    learning_ignores = inputs.IGNORED
    setups = {name: Path(__file__).with_name("encounters") / f"{name}.toml" for name in _READY_ENCOUNTERS}
    presets: ClassVar[dict[str, dict[str, int]]] = {"balanced": BALANCED}
    former_values: ClassVar[dict[str, int]] = {"vanish.after_attack": 1}
    empty_setup = "the file is empty. An encounter needs a `map` and `[[teams]]`."
    screen = "rulewright.chronicle.screens.terminal.screen:EncounterScreen"
    web_page = "rulewright.chronicle.screens.page"
    lineup_noun: ClassVar[str] = "role"

    max_rounds = Param(100, least=1, doc="After this many rounds the encounter is unfinished.")
    max_turns = Param(10**9, least=1, doc="After this many characters' turns the encounter is unfinished.")

    rounds: History[int]
    """How many have ended."""
    _rounds_in_step: Scratch[int]
    _ranges: Scratch[inputs.Ranges]

    # The flow of play

    def configure(self, table: dict[str, Any]) -> None:
        prepare(self, table)

    def start(self) -> None:
        self._turn._see_all()
        self._rounds_in_step = 0
        for word in range(self.terrain.words):
            self._floor.append(self.terrain.floor[word])
            self._vacant.append(self.terrain.floor[word])
        for member in self._roster:
            character = self._add_character()
            copy_cells(self, address(character), self, address(member), self.characters._stride)
            copy_cells(self, character._overflow(), self, member._overflow(), self._overflow_width)
            self._enter(character)
        self._turn.actor = self.characters[0]  # A rule may ask a question before the first turn.
        for character in self.characters:
            # The roster has the health that it is to start with, once its equipment has changed the maximum.
            health, character.health = character.health, character.max_health
            character._get_ready()
            character.health = health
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
        actor = self._turn.actor
        if self._recorder is not None and (actor.stealthed or self._may_be_caught_laying(action)):
            self._keep_secret(actor.team)  # Its events tell what others may know, and not even how often it walks.
        self._turn.play(ai.improvise(self._turn, self.dice) if actor.ai else action)
        self._advance()

    def _may_be_caught_laying(self, action: Action) -> bool:
        """Whether a question could come between this action and an unseen thing that it lays."""
        return self._has_unseen_things and self._catalogue.asks and action.target == self._turn.actor.number

    def _advance(self) -> None:
        """Plays on until a player must decide."""
        turn, improvised, self._rounds_in_step = self._turn, False, 0
        while not self.over:
            if self._round.is_interrupted() and not self._is_decided():
                self._give_way()
            elif not turn.is_open() or self._is_decided():
                self._pass_turn()
            elif turn.actor.ai and not (improvised and control.keeps_steps_short(self)):
                self._count_chances()
                turn.play(ai.improvise(turn, self.dice))
                improvised = True
            else:
                self.seat = turn.actor.team
                self._count_chances()
                return

    def _give_way(self) -> None:
        """The present turn waits for those who interrupt it."""
        self._round.set_aside(self._turn)
        self._round.begin_owed_turn()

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
        if len(self._round._owed) and self._round.begin_owed_turn():
            return
        actor = self._round.next_character()
        while actor is None:
            self._rounds_in_step += 1
            if control.end_round(self, self._rounds_in_step):
                self._conclude(Outcome.UNFINISHED)
                return
            actor = self._round.next_character()
        self._turn.begin(actor)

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
            if isinstance(rule.holder, ActiveAbility) and not isinstance(rule, Boost | Influence | RaisedLimit):
                self.queue.release(rule)
        self._lingering = False
        for rule in self.queue:
            if isinstance(rule, ActiveAbility) and self.queue.release(rule):
                self._lingering = True

    @property
    def menu_size(self) -> int:
        return self.menu.entries

    def action_at(self, index: int) -> Action:
        return self.menu.action_at(index)

    def list_options(self) -> None:
        self.menu.list_options()

    # For the lab

    @measure
    def survivors(self, seat: int) -> int:
        """The team's characters who are alive at the end."""
        return (self._living & self._homes[seat]).bit_count()

    def learning_inputs_of(self, character: Character) -> inputs.Bearings | None:
        return inputs.bearings_of(character, self._ranges)

    def estimate_payoff(self, seat: int) -> float:
        """From each team's share of the fighting strength, in which merely being alive counts for half."""
        own = total = 0
        for character in self.living():
            strength = character.health + character.max_health
            own, total = own + strength * (character.home == seat), total + strength
        return 2 * own / max(1, total) - 1

    def _count_chances(self) -> None:
        """Tells an audit what the actor could use now, and which of its enemies it could use something on."""
        if not self._mode.audited:
            return
        turn, actor, armed, exposed = self._turn, self._turn.actor, False, 0
        for ability in actor.abilities():
            if turn.offers(ability):
                self.count_offer(ability, actor.team)
                if self.blank(ability).targets in (ENEMY, ANYONE):
                    armed = True
                    for target in self.among(using.candidates(actor, ability) & ~exposed):
                        exposed |= target.bit if turn.accepts_target(ability, target, target.square) else 0
        for enemy in self.among(~self._sides[actor.team] if armed else 0):
            if enemy.number < len(self._roster):
                self.count_exposure(enemy.number, exposed & enemy.bit != 0)

    def rules_observed(self) -> int:
        return 24 * len(self._roster)

    def list_character_names(self) -> list[str]:
        return list(map(str, self._roster))

    def list_features(self) -> list[Feature]:
        return lineups.features(self)

    def list_readiness(self, kind: type) -> list[Readiness]:
        if not issubclass(kind, ActiveAbility):
            return []
        holders = [each for each in self.characters if each.knows(kind) or kind in each._set(LEARNED)]
        return [refusals.readiness(holder, kind) for holder in holders]

    def lineup_choices(self) -> list[str]:
        """The roles that a member can have."""
        return lineups.playable_roles(self)

    def lineup(self) -> list[list[str]]:
        """Each team's members' first roles."""
        return [[each.role.name for each in self._roster if each.home == seat] for seat in range(self.seats)]

    def with_lineup(self, lineup: list[list[str]]) -> dict[str, Any]:
        """This encounter's setup table, with another first role for each member. All else stays, as far as it can."""
        return lineups.with_first_roles(self, lineup)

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

    # Words, which are never compiled

    def seat_name(self, seat: int) -> str:
        return str(self.notes["teams"][seat])

    def outcome_names(self) -> dict[Outcome, str]:
        teams = {Outcome(seat + 1): self.seat_name(seat) for seat in range(self.seats)}
        return teams | {Outcome.DRAW: "draw", Outcome.UNFINISHED: "unfinished"}

    def describe_action(self, seat: int, action: Action) -> str:
        return words.describe_action(self, action)

    def describe_option(self, seat: int, option: Any) -> str:
        return title(option) if isinstance(option, type) else super().describe_option(seat, option)

    def describe_refusal(self, seat: int, action: Action) -> str:
        return refusals.objection(self, action)

    def describe_event(self, event: Any) -> str:
        return words.describe_event(self, event)
