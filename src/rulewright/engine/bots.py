"""Players that are programs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from rulewright.engine.constants import snake_case
from rulewright.engine.dice import Dice
from rulewright.engine.game import Game
from rulewright.engine.state import Plain

if TYPE_CHECKING:
    from rulewright.engine.variant import Variant

V = TypeVar("V")
A = TypeVar("A")


class Bot(Plain, Generic[V, A]):
    """Chooses actions from what its seat can see. Each game gets a fresh one.

    Any Python works. A bot that keeps to the Python that compiles runs at native speed.
    """

    _has_regions: ClassVar[bool] = True

    observes: ClassVar[bool] = False
    """`choose` is given the record from the game's `observe(seat)`, in place of the seat's copy of the game."""
    trusted: ClassVar[bool] = False
    """Compiled, it skips the copy and reads the real game. Honoured only for bots that the game itself lists."""

    dice: Dice
    """A stream of this seat's own."""

    def prepare(self) -> None:
        """Runs once, before the first decision."""

    def choose(self, view: V) -> A:
        raise NotImplementedError(f"{type(self).__name__} must say what it does, in `choose`.")

    @classmethod
    def for_seat(cls, variant: Variant, seat: int) -> type[Bot[Any, Any]]:
        """The class that will really play. A bot that must first study the game does so here."""
        return cls


def bot_name(cls: type) -> str:
    return snake_case(cls.__name__)


class Random(Bot[Game[Any], Any]):
    """Picks evenly among the legal entries of the menu."""

    trusted = True

    def choose(self, view: Game[Any]) -> Any:
        view.list_options()
        return view.action_at(self.dice.choice(view.options))
