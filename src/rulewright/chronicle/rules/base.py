"""The classes that a designer derives from: Rule, Status, Gate, and the two kinds of Ability."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import rulewright
from rulewright import EventType, Param
from rulewright.chronicle.rules.events import LOSE_STATUS, TurnEvent
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import Resource
from rulewright.engine.constants import snake_case, written_name
from rulewright.engine.errors import DefinitionError
from rulewright.engine.rules import owner_of

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter
    from rulewright.chronicle.rules.character import Character
else:
    # Character is built on this module. In a field, the engine's stand-in for it means the same.
    from rulewright.engine.rules import C as Character

R = TypeVar("R", bound="Rule")

ASKED = EventType("asked")
"""Never published: a Gate waits for it so that it can be found without a search."""


class Targets(Enum):
    ENEMY = 0
    ALLY = 1
    ANYONE = 2
    SELF = 3
    SQUARE = 4


ENEMY, ALLY, ANYONE, SELF, SQUARE = Targets
WEAPON_REACH = -1


def title(cls: type) -> str:
    """`Raise Dead`, for the class RaiseDead."""
    return snake_case(cls.__name__).replace("_", " ").title()


class Rule(rulewright.Rule[Character]):
    """One sentence of the rulebook, which is its docstring."""

    during: ClassVar[type[Status] | None] = None
    """The rule is in play for whoever has this status, for as long as they have it."""
    _written_in: ClassVar[type[Ability] | None] = None

    if TYPE_CHECKING:

        @property
        def game(self) -> Encounter: ...

    def notify(self, event: TurnEvent) -> None:
        """Called for each event that the rule has a TurnEvent for."""

    def allows_second(self, other: Character) -> bool:
        """Define this, and the ability takes a second target, from among those for whom it is true."""
        return True

    def worth(self, character: Character, target: Character) -> int:
        """For bots: about how many points of damage this rule is as good as, times 100."""
        return 0

    def is_price_in(self, resource: Resource) -> bool:
        """Whether this rule is its ability's price in `resource`."""
        return False

    def price_tag(self) -> str:
        """What the ability's card says that this rule costs. Never compiled."""
        return f"cost {cost}" if (cost := getattr(self, "cost", None)) else ""

    @property
    def _part_of(self) -> rulewright.Rule[Character] | None:
        """An ability may act by itself, as its own only rule."""
        return self if isinstance(self, Ability) and owner_of(self) is not None else self.holder

    @property
    def ability(self) -> type[Ability] | None:
        return self._ability

    @property
    def _ability(self) -> type[Ability] | None:
        """Under a name that no designer's field takes."""
        holder = self._part_of
        if isinstance(holder, Ability):
            return type(holder)
        return self.game._asked.ability if owner_of(self) is None else self._written_in

    @property
    def target(self) -> Character:
        """Whom the ability is used on. Outside an active ability, the owner."""
        holder = self._part_of
        if isinstance(holder, ActiveAbility):
            return holder._target
        return self.game._asked.target if owner_of(self) is None else self.owner

    @property
    def second_target(self) -> Character | None:
        holder = self._part_of
        return holder._second if isinstance(holder, ActiveAbility) else None

    @property
    def square(self) -> Square:
        """Where the ability was aimed: a square, or where its target then stood."""
        holder = self._part_of
        if isinstance(holder, ActiveAbility):
            return holder._square
        return self.game._asked.square if owner_of(self) is None else self.owner.square

    @property
    def hit(self) -> bool:
        """Whether the latest roll to hit in this use of the ability succeeded."""
        holder = self._part_of
        return isinstance(holder, ActiveAbility) and holder._hit

    def fail(self) -> None:
        """The ability's later rules do nothing."""
        holder = self._part_of
        if self.game._mode.audited and isinstance(holder, ActiveAbility) and not holder._stopped:
            self.game.count_failure(type(holder), holder.owner.team)
        self.finish()

    def finish(self) -> None:
        """The ability has done its work: as after `fail`, its later rules do nothing."""
        holder = self._part_of
        if isinstance(holder, Ability):
            holder._stopped = True

    def held_by(self, kind: type[R]) -> R:
        """The status that this rule is `during`, or the ability that it is part of, with its fields."""
        holder = self.holder
        if isinstance(holder, kind):
            return holder
        raise TypeError(f"this rule is not held by a {kind.__name__}")

    def release(self) -> None:
        """Takes back every boost and other change that this rule holds. The rule itself goes on."""
        for rule in self.queue.held_by(self):
            rule.end()

    def __str__(self) -> str:
        return written_name(type(self))


class Gate(Rule):
    """Limits what its owner may choose on its own turns, and may charge for it. Menus and bots obey it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._on = (*cls._on, ASKED)

    def allows_ability(self, ability: type[ActiveAbility]) -> bool:
        return True

    def allows_walk(self, square: Square) -> bool:
        return True

    def price_tag_for(self, ability: type[ActiveAbility]) -> str:
        """What an ability's card says that this rule charges for it. Never compiled."""
        return ""

    def pay_for_ability(self, ability: type[ActiveAbility]) -> None:
        """Called once nothing has cancelled the ability, before its first rule."""

    def pay_for_walk(self, square: Square) -> None:
        """Called once nothing has cancelled the walk, before the character moves."""


class Status(Rule):
    """A rule with a source and an end. It holds the rules that are `during` it, and they end with it."""

    _sought = True
    unique: ClassVar[bool] = False
    """Adding it to someone who has it changes nothing."""
    outlives_source: ClassVar[bool] = False

    def end(self) -> None:
        if not self.ended:
            event = self.game.begin(LOSE_STATUS, self.owner, self.source)
            event.status = type(self)
            self.queue.permits(event)
            event.cancelled = False  # A status that could be kept from ending would outlast its own countdown.
            self.queue.end(self)
            self.queue.finish(event)


def nested_rules(cls: type) -> Iterator[type[Rule]]:
    """The rules written inside a class and its bases. One that takes another's name takes its place."""
    written: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        written |= vars(base).get("_declared", {})
    for name, value in written.items():
        is_rule = isinstance(value, type) and any(hasattr(value, each) for each in ("activate", "notify", "allows"))
        if is_rule and not issubclass(value, Rule):
            raise DefinitionError(f"{cls.__name__}.{name} must derive from the Rule in rulewright.chronicle.")
        if is_rule and not issubclass(value, Status | Ability) and not name.startswith("_"):
            yield value


def mentions(rule: type, method: str, names: set[str], seen: frozenset[str] = frozenset()) -> bool:
    """Whether a method, or another of the class that it calls, mentions any of `names`."""
    member = getattr(rule, method, None)
    code = getattr(getattr(member, "fget", member), "__code__", None)
    if code is None or method in seen or member is getattr(Rule, method, None):
        return False
    return any(name in names or mentions(rule, name, names, seen | {method}) for name in code.co_names)


def is_unset(rule: type, name: str) -> bool:
    """Whether the rule has no such attribute, or only the default of a ready rule such as Price."""
    return all(name not in vars(base) or base.__module__ == f"{__package__}.common" for base in rule.__mro__)


def _lend_params(ability: type, rule: type[Rule]) -> None:
    """A rule may read its ability's parameters as its own, as in `self.reach`."""
    methods = [getattr(member, "fget", member) for member in vars(rule).values()]
    named = {name for method in methods if hasattr(method, "__code__") for name in method.__code__.co_names}
    for name in sorted(named.union(dir(rule))):
        if isinstance(param := getattr(ability, name, None), Param) and is_unset(rule, name):
            setattr(rule, name, param)


class Ability(Rule):
    """Its nested Rules, in written order."""

    rules: ClassVar[tuple[type[Rule], ...]] = ()
    """Those that are activated with it: all but the ones that are `during` a status."""

    _stopped: bool

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        nested = list(nested_rules(cls))
        for rule in nested:
            if rule.__qualname__.startswith(f"{cls.__qualname__}."):
                rule._written_in = cls
                _lend_params(cls, rule)
        cls.rules = tuple(rule for rule in nested if rule.during is None)
        cls._written_in = cls


class PassiveAbility(Ability):
    """Its rules are in play from the start of the encounter."""

    _siblings: int

    def siblings(self) -> Iterator[type[ActiveAbility]]:
        """The active abilities of the role that it came with, Attack aside."""
        yield from self.game.abilities_in(self._siblings)

    def activate(self, character: Character) -> None:
        for kind in self.rules:
            if not self._stopped:
                self.queue.attach(kind, character, character, self)


class ActiveAbility(Ability):
    """Its rules are activated each time it is used. One that places a TurnEvent or holds a change stays in play."""

    targets: ClassVar[Targets] = ENEMY
    reach: Any = WEAPON_REACH
    """A number or a Param. By default, the weapon's."""
    free: ClassVar[bool] = False
    """Using it does not end the turn."""

    _gates: ClassVar[tuple[type[Rule], ...]] = ()
    _target_gates: ClassVar[tuple[type[Rule], ...]] = ()
    _second_gates: ClassVar[tuple[type[Rule], ...]] = ()
    _advises: ClassVar[bool] = False

    _target: Character
    _second: Character | None
    _square: Square
    _hit: bool

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        asked = (cls, *cls.rules)
        gates = [rule for rule in asked if rule.allows is not Rule.allows]
        cls._target_gates = tuple(rule for rule in gates if mentions(rule, "allows", {"target", "square"}))
        cls._gates = tuple(rule for rule in gates if rule not in cls._target_gates)
        cls._second_gates = tuple(rule for rule in asked if rule.allows_second is not Rule.allows_second)
        cls._advises = any(rule.worth not in (Rule.worth, ActiveAbility.worth) for rule in asked)

    def activate(self, character: Character) -> None:
        for kind in self.rules:
            if self._stopped or self.ended:
                return
            self.queue.run(self.queue.create(kind, character, character, self))

    def has_price_in(self, resource: Resource) -> bool:
        for kind in self._gates:
            if self.game.blank(kind).is_price_in(resource):
                return True
        return False

    def worth(self, character: Character, target: Character) -> int:
        """The sum of its rules' worth. If none says, a little more than a weapon attack, so that it is tried."""
        if not self._advises:
            return character.expected_weapon_damage(target) + 1
        total = 0
        for kind in self.rules:
            total += self.game.blank(kind).worth(character, target)
        return total
