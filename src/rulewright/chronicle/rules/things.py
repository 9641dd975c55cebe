"""Things that lie on squares, such as traps, fire and treasure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from rulewright.chronicle.rules.base import Rule, nested_rules
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, LYING, PUT_THING, REMOVE_THING, REVEAL_THING
from rulewright.chronicle.rules.squares import Square

if TYPE_CHECKING:
    from rulewright import EventType
    from rulewright.chronicle.rules.character import Character


class Thing(Rule):
    """A rule that lies on a square. Its owner is whoever put it there, and the rules nested in it end with it."""

    unseen: ClassVar[bool] = False
    """Only its owner's team knows of it, until it is revealed."""
    outlives_owner: ClassVar[bool] = False
    """It stays when its owner dies, and is then told of nothing but who enters its square."""
    _stands_alone = True
    _parts: ClassVar[tuple[type[Rule], ...]] = ()

    _square: Square
    _concealed: bool
    _team: int

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._parts = tuple(nested_rules(cls))

    def on_enter(self, character: Character) -> None:
        """Called when anyone steps, slides or lands on its square."""

    @property
    def square(self) -> Square:
        return self._square

    @property
    def hidden(self) -> bool:
        return self._concealed

    @property
    def private(self) -> bool:  # type: ignore[override]
        return self._concealed

    def is_seen_by(self, team: int) -> bool:
        return not self._concealed or team == self._team

    def reveal(self) -> None:
        """From now on every team sees it."""
        if self._concealed and not self.ended:
            self._concealed = False
            self._tell(REVEAL_THING)

    def end(self) -> None:
        if not self.ended:
            self.queue.end(self)
            self._tell(REMOVE_THING)

    def _lay(self, square: Square) -> None:
        self._square, self._concealed, self._team = square, self.unseen, self.owner.team
        self.queue._place(self, LYING, None, False, False)

    def _tell(self, event_type: EventType) -> None:
        event = self.game.begin(event_type, self.owner, self.owner)
        event.thing, event.square = type(self), self._square
        if self.game._recorder is not None and self._concealed:
            causes = ("rule", ACTIVATE_ABILITY.name, "decision") if event_type is PUT_THING else ()
            self.game._keep_secret(self._team, *causes)
        self.queue.finish(event)
