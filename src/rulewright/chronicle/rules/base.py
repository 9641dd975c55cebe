"""The classes that a designer derives from: Rule, Status, Stance, Gate, Payer and the two kinds of Ability."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import rulewright
from rulewright import Param
from rulewright.chronicle.rules.events import ASKED, LOSE_STATUS, MEASURED, PRICED, TurnEvent
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import Resource
from rulewright.engine.constants import snake_case, written_name
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import declarations
from rulewright.engine.rules import owner_of

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter
    from rulewright.chronicle.rules.character import Character
else:
    # Character is built on this module. In a field, the engine's stand-in for it means the same.
    from rulewright.engine.rules import C as Character

R = TypeVar("R", bound="Rule")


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
    before_attack: ClassVar[bool] = False
    """It and its ability's earlier rules act before ATTACK is published. If one of them fails, there is no attack."""
    _written_in: ClassVar[type[Ability] | None] = None
    _stands_alone: ClassVar[bool] = False
    """Written inside another class, it is still no part of that one."""
    _lent: ClassVar[frozenset[str]] = frozenset()

    if TYPE_CHECKING:

        @property
        def game(self) -> Encounter: ...

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.change_reach is not Rule.change_reach:
            cls._on = (*cls._on, MEASURED)

    def notify(self, event: TurnEvent) -> None:
        """Called for each event that the rule has a TurnEvent for."""

    def allows_second(self, other: Character) -> bool:
        """Define this, and the ability takes a second target, from among those for whom it is true."""
        return True

    def change_reach(self, ability: type[ActiveAbility], reach: int) -> int:
        """Define this to change how far the owner's abilities reach. It must write nothing and roll nothing."""
        return reach

    def is_price_in(self, resource: Resource) -> bool:
        """Whether this rule is its ability's price in `resource`."""
        return False

    def _most_charges(self) -> int:
        return 0

    def _count_down_from(self, turns: int) -> None:
        """Only a Countdown does anything."""

    @classmethod
    def _may_look_at_aim(cls) -> bool:
        """Whether `allows` might read the target or the square."""
        return True

    def price_tag(self) -> str:
        """What the ability's card says that this rule costs. Never compiled."""
        cost = None if "cost" in self._lent else getattr(self, "cost", None)
        return f"cost {cost}" if cost else ""

    def price_tag_for(self, ability: type[ActiveAbility]) -> str:
        """What an ability's card says that this rule, being in play, charges for it. Never compiled."""
        return ""

    def why_refused(self, character: Character) -> str:
        """What a player is told when `allows` is false. By default, the rule's sentence. Never compiled."""
        return ""

    def why_unready(self, ability: type[ActiveAbility]) -> str:
        """What a player is told about an ability that this rule has exhausted. Never compiled."""
        return ""

    @property
    def private(self) -> bool:  # type: ignore[override]
        return self.holder is not None and self.holder.private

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
        return self.game._asked.look_at_target() if owner_of(self) is None else self.owner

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
        return self.game._asked.look_at_square() if owner_of(self) is None else self.owner.square

    @property
    def hit(self) -> bool:
        """Whether the latest roll to hit in this use of the ability succeeded."""
        holder = self._part_of
        return isinstance(holder, ActiveAbility) and holder._hit

    @property
    def damage_rolled(self) -> int:
        """The latest damage rolled in this use of the ability, before anything reduced or cancelled it."""
        holder = self._part_of
        return holder._rolled if isinstance(holder, ActiveAbility) else 0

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
        if self._held:
            self.game._postpone_deaths()
            for rule in self.queue.held_by(self):
                rule.end()
            self.game._settle_deaths()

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

    def pay_for_ability(self, ability: type[ActiveAbility]) -> None:
        """Called once nothing has cancelled the ability, before its first rule."""

    def pay_for_walk(self, square: Square) -> None:
        """Called once nothing has cancelled the walk, before the character moves."""


class Payer(Rule):
    """Pays some of its owner's prices in a way of its own: in another resource, at a discount, or on credit."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._on = (*cls._on, PRICED)

    def covers(self, ability: type[Ability], resource: Resource) -> bool:
        """Whether it takes over this ability's price in `resource`. Of several, the oldest does."""
        return True

    def can_pay(self, resource: Resource, cost: int) -> bool:
        return self.owner.amount(resource) >= cost

    def pay(self, resource: Resource, cost: int) -> None:
        self.owner.lose(resource, cost)

    def payment_tag(self, resource: Resource, cost: int) -> str:
        """What the ability's card says is paid. Never compiled."""
        return resource.counted(cost)


class Status(Rule):
    """A rule with a source and an end. It holds the rules that are `during` it, and they end with it."""

    _sought = _stands_alone = True
    unique: ClassVar[bool] = False
    """Adding it to someone who has it changes nothing."""
    outlives_source: ClassVar[bool] = False

    def last_for(self, turns: int) -> None:
        """Sets the turns that are left on its Countdown."""
        self._count_down_from(turns)
        for rule in self.queue.held_by(self):
            if isinstance(rule, Rule):
                rule._count_down_from(turns)

    def _make_way(self) -> None:
        """Called just before it is activated."""

    def end(self) -> None:
        if not self.ended:
            event = self.game.begin(LOSE_STATUS, self.owner, self.source)
            event.status = type(self)
            self.queue.permits(event)
            event.cancelled = False  # A status that could be kept from ending would outlast its own countdown.
            self.queue.end(self)
            self.queue.finish(event)


class Stance(Status):
    """A status of which a character has one at a time: taking a stance ends the one before."""

    unique = True

    def _make_way(self) -> None:
        for status in self.owner.statuses():
            if isinstance(status, Stance) and status is not self:
                status.end()


def nested_rules(cls: type) -> Iterator[type[Rule]]:
    """The rules written inside a class and its bases. One that takes another's name takes its place."""
    written: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        written |= vars(base).get("_declared", {})
    for name, value in written.items():
        is_rule = isinstance(value, type) and any(hasattr(value, each) for each in ("activate", "notify", "allows"))
        if is_rule and not issubclass(value, Rule):
            raise DefinitionError(f"{cls.__name__}.{name} must derive from the Rule in rulewright.chronicle.")
        if is_rule and not value._stands_alone and not name.startswith("_"):
            yield value


def is_unset(rule: type, name: str) -> bool:
    """Whether the rule has no such attribute, or only a lent one, or the default of a ready rule such as Price."""
    return all(
        name not in vars(base) or name in vars(base).get("_lent", ()) or base.__module__ == f"{__package__}.common"
        for base in rule.__mro__
    )


def _lend_params(ability: type, rule: type[Rule]) -> None:
    """A rule may read its ability's parameters as its own, as in `self.reach`."""
    params = {name: param for name in dir(ability) if isinstance(param := getattr(ability, name), Param)}
    fields = declarations(rule)
    lent = frozenset(name for name in params if is_unset(rule, name) and name not in fields)
    for name in lent:
        setattr(rule, name, params[name])
    rule._lent = lent


class Ability(Rule):
    """Its nested Rules, in written order."""

    rules: ClassVar[tuple[type[Rule], ...]] = ()
    """Those that are activated with it: all but the ones that are `during` a status."""

    _stands_alone = True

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
        yield from self.game._fixed_set(self._siblings)

    def more_weapons(self) -> int:
        """How many more weapons than usual its owner may carry. It may read only its parameters."""
        return 0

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

    aims_at_walls: ClassVar[bool] = False
    """With `targets = SQUARE`, a wall may be the square too."""
    picked_at_random: ClassVar[bool] = True
    """The `random` AI, which also plays a berserk character, may pick it."""

    _opening_rules: ClassVar[tuple[type[Rule], ...]] = ()
    _main_rules: ClassVar[tuple[type[Rule], ...]] = ()
    _gates: ClassVar[tuple[type[Rule], ...]] = ()
    _target_gates: ClassVar[tuple[type[Rule], ...]] = ()
    _second_gates: ClassVar[tuple[type[Rule], ...]] = ()

    _target: Character
    _second: Character | None
    _square: Square
    _hit: bool
    _chosen: bool
    _rolled: int

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        asked = (cls, *cls.rules)
        gates = [rule for rule in asked if rule.allows is not Rule.allows]
        cls._target_gates = tuple(rule for rule in gates if rule._may_look_at_aim())
        cls._gates = tuple(rule for rule in gates if rule not in cls._target_gates)
        cls._second_gates = tuple(rule for rule in asked if rule.allows_second is not Rule.allows_second)
        opening = max((place for place, rule in enumerate(cls.rules, 1) if rule.before_attack), default=0)
        cls._opening_rules, cls._main_rules = cls.rules[:opening], cls.rules[opening:]

    def reach_for(self, character: Character) -> int:
        """Define this to work the reach out. It must write nothing and roll nothing."""
        reach: int = self.reach
        return reach if reach >= 0 else character.weapon_reach

    def activate(self, character: Character) -> None:
        for kind in self._opening_rules:
            self._run(kind, character)
        attack = None
        if len(self._opening_rules) and character.is_enemy(self._target) and not (self._stopped or self.ended):
            attack = character._begin_attack(type(self), self._target, self._square, self._chosen)
            self._stopped, self._target = attack.cancelled, attack.other or character
        for kind in self._main_rules:
            self._run(kind, character)
        if attack is not None:
            self.queue.finish(attack)

    def _run(self, kind: type[Rule], character: Character) -> None:
        if not (self._stopped or self.ended):
            self.queue.run(self.queue.create(kind, character, character, self))

    @classmethod
    def priced_in(cls) -> list[Resource]:
        """The resources in which its rules have a `cost`. Never compiled."""
        named = [getattr(rule, "resource", None) for rule in (cls, *cls.rules) if hasattr(rule, "cost")]
        return [each for each in named if isinstance(each, Resource)]

    def has_price_in(self, resource: Resource) -> bool:
        for kind in self.rules:
            if self.game.blank(kind).is_price_in(resource):
                return True
        return self.is_price_in(resource)
