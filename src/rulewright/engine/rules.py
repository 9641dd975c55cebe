"""Rule, EventType and TurnEvent: the vocabulary in which every game's sentences are written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from rulewright.engine.constants import Constant
from rulewright.engine.dice import Dice
from rulewright.engine.machine import address, load
from rulewright.engine.shapes import Maybe, Reference
from rulewright.engine.state import Entity, Kind

if TYPE_CHECKING:
    from rulewright.engine.queue import TurnQueue

C = TypeVar("C", bound=Entity)
"""The class of a game's characters, which the game names as `character_class`."""
_ANY_CHARACTER = Maybe(Reference(None))


class EventType(Constant):
    """Something that can happen.

    `text` tells it, from `{target}`, `{source}`, `{amount}` and the event's other fields.
    A `private` event is told only to its target's seat.
    """

    def __init__(self, name: str, text: str = "", *, private: bool = False) -> None:
        super().__init__(name)
        self.text, self.private = text, private


OVERRIDE = EventType("override")
"""Listening for this means seeing every event, before it takes effect."""


class Rule(Kind, Generic[C]):
    """One sentence of a rulebook, which is its docstring. Annotated fields are the memory of each activation."""

    on: ClassVar[EventType | tuple[EventType, ...]] = ()
    """What `notify` hears of, after it has happened to the owner."""
    overrides: ClassVar[EventType | tuple[EventType, ...]] = ()
    """What `notify` hears of beforehand, and may change or cancel."""
    private: ClassVar[bool] = False
    """While the game goes on, only the owner's seat is told that this rule acted."""
    _on: ClassVar[tuple[EventType, ...]] = ()
    _overrides: ClassVar[tuple[EventType, ...]] = ()
    _sought: ClassVar[bool] = False
    """The game often looks for rules of this class, through `queue.sought()`."""
    _links: ClassVar[tuple[int, ...]]
    _hidden: ClassVar[bool] = False
    _hidden_cells: ClassVar[tuple[int, ...]] = ()

    owner: C
    source: C
    holder: Rule[C] | None
    """The rule whose end ends this one. It is given to `attach`, and never changed."""
    _held: int
    """How many rules in play have this one as their holder."""
    ended: bool

    def __init_subclass__(cls, hidden: bool | None = None, **options: Any) -> None:
        """`class Trap(Rule, hidden=True)` is in play face down: only its owner's seat sees that it is there."""
        super().__init_subclass__(**options)
        cls._hidden = cls._hidden if hidden is None else hidden
        cls._on = tuple(cls.on) if isinstance(cls.on, tuple | list) else (cls.on,)
        cls._overrides = tuple(cls.overrides) if isinstance(cls.overrides, tuple | list) else (cls.overrides,)

    @property
    def dice(self) -> Dice:
        return self.game.dice  # type: ignore[no-any-return]

    @property
    def queue(self) -> TurnQueue:
        return self.game._queue  # type: ignore[no-any-return]

    def allows(self, character: C) -> bool:
        """Whether the ability that this rule is part of can be used. It must write nothing and roll nothing."""
        return True

    def activate(self, character: C) -> None:
        """Called once, as the rule comes into play. By then the TurnEvents for `on` and `overrides` are placed."""

    def notify(self, event: Any) -> None:
        """Called for each event that the rule has a TurnEvent for."""

    def deactivate(self) -> None:
        """Called once, as the rule ends."""

    def end(self) -> None:
        """Takes the rule out of play, with its TurnEvents and every rule that it holds."""
        self.queue.end(self)

    def _which(self) -> str:
        """What tells it from others of its class, after its name in an explanation. Never compiled."""
        owner = owner_of(self)
        return "" if owner is None else f" of {owner}"


class TurnEvent(Entity, Generic[C]):
    """What a rule is told. A game may subclass it to tell more, and name the subclass as its `event_class`."""

    type: EventType
    target: C
    source: C
    amount: int
    cancelled: bool
    _newest: int
    """The last TurnEvent that had been placed when the first queue was told. Later ones wait for the next event."""

    def cancel(self) -> None:
        """No later rule hears of the event. From the OVERRIDE queue, it does not happen at all."""
        self.cancelled = True


def owner_of(rule: Rule[Any]) -> Any:
    """A rule's owner, or None where `rule.owner` would be an error."""
    return load(_ANY_CHARACTER, rule, address(rule) + 1)


def target_of(event: TurnEvent[Any]) -> Any:
    """An event's target, or None where `event.target` would be an error."""
    return load(_ANY_CHARACTER, event, address(event) + 1)


def source_of(event: TurnEvent[Any]) -> Any:
    return load(_ANY_CHARACTER, event, address(event) + 2)
