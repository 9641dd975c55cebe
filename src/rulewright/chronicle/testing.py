"""A kit for testing abilities: place characters, script the dice, use an ability, assert.

    scene = Scene(red=[member(MAGE, at=(0, 0))], blue=[member(BERSERKER, at=(2, 0))])
    mage, berserker = scene.characters
    scene.use(mage, Firebolt, on=berserker, rolls=[100, 1])
    assert berserker.health == 19

Nothing happens unless the test says so: a turn does not end by itself, and the AI plays only in `let_ai_play`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from rulewright import EventType, Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules import ai, using
from rulewright.chronicle.rules.base import Ability, ActiveAbility, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.items import Equipment, Weapon
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.turns import Action
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.files import load_file
from rulewright.engine.recording import Event, Recorder
from rulewright.testing.scripts import Rolls, answering, rolling

__all__ = ["HITS", "MISSES", "OPEN_FIELD", "Scene", "load_file", "member"]

HITS, MISSES = 100, 1
"""Faces for a roll to hit."""
NOBODY = Role("nobody", playable=False)
OPEN_FIELD = "\n".join(["." * 9] * 7)


class Member(NamedTuple):
    table: dict[str, Any]
    content: tuple[Any, ...]


def member(
    *kit: Role | type[Ability],
    at: tuple[int, int],
    name: str | None = None,
    health: int | None = None,
    weapon: Weapon | None = None,
    equipment: Sequence[Equipment] = (),
    stats: Mapping[str, int] | None = None,
    **resources: int,
) -> Member:
    """A character with any roles and further abilities. With no role it is unarmed, and has only Attack."""
    roles = [each for each in kit if isinstance(each, Role)] or [NOBODY]
    abilities = [each for each in kit if not isinstance(each, Role)]
    table: dict[str, Any] = {"name": name, "roles": [role.name for role in roles], "at": list(at), "health": health}
    table |= {"abilities": [title(each) for each in abilities], "weapon": weapon and weapon.name}
    table |= {"equipment": [item.name for item in equipment], "stats": dict(stats or {}), "resources": resources}
    return Member(table, (*roles, *abilities, weapon, *equipment))


class Scene:
    """An encounter at its first turn. Each further keyword is a team, and `include` adds content that no member has."""

    def __init__(
        self,
        *,
        map: str = OPEN_FIELD,
        set: Mapping[str, int] | None = None,
        include: Iterable[Any] = (),
        rolls: Rolls = None,
        seed: int = 0,
        **teams: Sequence[Member],
    ) -> None:
        table = {
            "map": map,
            "teams": [
                {
                    "name": team,
                    "members": [
                        each.table | {"name": each.table["name"] or f"{team} {number}"}
                        for number, each in enumerate(members, start=1)
                    ],
                }
                for team, members in teams.items()
            ],
        }
        content = [part for members in teams.values() for each in members for part in each.content]
        self.variant = Variant(Encounter, setup=table, set=set, include=dict.fromkeys([*include, *content]))
        self.game: Encounter = self.variant.empty()
        self.events: list[Event] = Recorder(self.variant, self.game).events
        with self.rolling(rolls):
            control.reset(self.game, stream(seed, 0, 0))

    @property
    def characters(self) -> list[Character]:
        """In the order they joined."""
        return list(self.game.characters)

    @property
    def actor(self) -> Character:
        return self.game.turn.actor

    @property
    def outcome(self) -> str | None:
        return self.game.outcome_names().get(self.game.outcome)

    def told(self, event_type: EventType) -> list[str]:
        """The sentence of each event of a type that has happened so far, cancelled ones aside."""
        return [event.text for event in self.events if event.type == event_type.name and not event.cancelled]

    @contextmanager
    def rolling(self, rolls: Rolls) -> Iterator[None]:
        """Scripts the dice for verbs that a test calls itself, such as `take_damage`."""
        if self.game._scripted and rolls is None:
            yield
            return
        with rolling(self.game, rolls):
            control.begin_step(self.game)
            yield
            control.end_step(self.game)

    def answering(self, answers: Iterable[Any]) -> AbstractContextManager[None]:
        """Scripts the answers to any questions that rules ask within it. All must be used."""
        scripted = list(answers)
        return answering(self.game, scripted) if scripted else nullcontext()

    def end_turn(self, rolls: Rolls = None) -> None:
        """Ends the present turn, and starts the next."""
        assert not self.game.over, f"The encounter is over: {self.outcome}."
        with self.rolling(rolls):
            self.game._pass_turn()
            self.game.seat = self.actor.team

    def next_turn_of(self, character: Character, rolls: Rolls = None) -> None:
        """Ends turns, with nothing done in them, until a new turn of this character has started."""
        with self.rolling(rolls):
            self.end_turn()
            while self.actor is not character or self.game.over:
                assert character.alive, f"{character} is dead."
                self.end_turn()

    def use(
        self,
        character: Character,
        ability: type[ActiveAbility],
        on: Character | tuple[int, int] | None = None,
        second: Character | None = None,
        rolls: Rolls = None,
        answers: Iterable[Any] = (),
    ) -> None:
        """Uses an ability as the character's own choice: now if it may still act, and otherwise in its next turn.

        An ability that cannot be paid for fails, as it does in play. A target that is not legal fails the test.
        `answers` are given to the questions that rules ask meanwhile, in order.
        """
        with self.rolling(rolls), self.answering(answers):
            if self.actor is not character or not self.game.turn.may_act:
                self.next_turn_of(character)
            target = on if isinstance(on, Character) else character
            square = Square(*on) if isinstance(on, tuple) else target.square
            assert character.knows(ability), f"{character} does not have {title(ability)}."
            assert using.can_aim(character, ability, target, square), f"{title(ability)} cannot be aimed at {on}."
            legal = second is None or using.seconds(character, ability, target) & second.bit
            assert legal, f"{second} cannot be the second target."
            self.game.turn.use(ability, target, second, square)
            self._let_interrupt()

    def walk(self, character: Character, to: tuple[int, int], rolls: Rolls = None, answers: Iterable[Any] = ()) -> None:
        """Walks now if the character still may, and otherwise in its next turn."""
        with self.rolling(rolls), self.answering(answers):
            if self.actor is not character or not self.game.turn.may_walk:
                self.next_turn_of(character)
            assert to in self.walks(), f"{character} cannot walk to {to}."
            self.game.turn.play(Action(*to))
            self._let_interrupt()

    def let_ai_play(self, rolls: Rolls = None) -> None:
        """The AI plays the rest of the present turn, short of ending it."""
        with self.rolling(rolls):
            self.game.turn.play(ai.improvise(self.game.turn, self.game.dice))
            self._let_interrupt()

    def _let_interrupt(self) -> None:
        if self.game.round.is_interrupted():
            self.game._give_way()
            self.game.seat = self.actor.team

    def walks(self) -> list[Square]:
        """The squares that the actor may walk to now."""
        turn = self.game.turn
        turn.find_walks()
        return [square for square in self.game.squares_around(turn.actor.square, 64) if turn.can_walk_to(square)]

    def offered(self) -> list[type[ActiveAbility]]:
        """The abilities that the actor could use now, given a target."""
        return [ability for ability in self.actor.abilities() if self.game.turn.offers(ability)]
