"""Players that are programs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from rulewright.engine import control
from rulewright.engine.constants import Param, snake_case
from rulewright.engine.dice import Dice
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.questions import is_waiting
from rulewright.engine.shapes import Answer
from rulewright.engine.state import Plain, Scratch

if TYPE_CHECKING:
    from rulewright.engine.variant import Variant

V = TypeVar("V")
A = TypeVar("A")
F = TypeVar("F", bound=Callable[..., Any])

FOR_EVERY_GAME: dict[str, str] = {}
"""By name, the bots that can play any game, as `module:class`. They are built on the tools, so the package's own
`__init__` lists them."""
FOR_TRAINED: dict[str, str] = {}
"""Likewise the class of a trained player, and the function that finds one by its file."""


class Bot(Plain, Generic[V, A]):
    """Chooses actions from what its seat can see. Each game gets a fresh one.

    Any Python works. A bot that keeps to the Python that compiles runs at native speed.
    """

    observes: ClassVar[bool] = False
    """`choose` is given the record from the game's `observe(seat)`, in place of the seat's copy of the game."""
    trusted: ClassVar[bool] = False
    """Compiled, it skips the copy and reads the real game. Honoured only for bots that the game itself lists."""
    sees_all: ClassVar[bool] = False
    """It is shown the hidden cells too, as `best` is with open hands. Honoured only for bots that ship."""
    recalls: ClassVar[bool] = False
    """It reads its seat's `knowledge.information_key` from its view, so the keys must be kept."""
    always_compiled: ClassVar[bool] = False
    """It thinks so hard that it is worth compiling even for a single game."""
    guides_search: ClassVar[bool] = False
    """`mcts` imagines that every seat plays this way. The bot must be the game's own, quick, and remember nothing."""

    _optimal: ClassVar[bool] = False
    """It is `best`, whose seat the solver optimises."""
    _choose_for_engine: ClassVar[Any]
    _equip_for_engine: ClassVar[Any]

    dice: Scratch[Dice]
    """A stream of this seat's own."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Once a game's base class has marked these final, a contestant may use the same names for other things.
        for name in ("choose", "equip"):
            if not hasattr(getattr(cls, f"_{name}_for_engine", None), "__final__"):
                setattr(cls, f"_{name}_for_engine", getattr(cls, name))

    def equip(self) -> None:
        """Runs before anything else. It is for a game's own base class, and leaves `prepare` to those who subclass."""

    def prepare(self) -> None:
        """Runs once, before the first decision."""

    def choose(self, view: V) -> A:
        raise NotImplementedError(f"{type(self).__name__} must say what it does, in `choose`.")

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        """The class that will really play. A bot that must first study the game does so here. A human is None."""
        return cls


class Shared:
    """A large array that every instance of a bot reads, such as a solved policy: `policy = Shared(array)`.

    It must be flat, of int64, int32, uint8, float32 or float64. Its contents are data, and are not compiled in.
    """

    def __init__(self, array: Any) -> None:
        self.items = memoryview(array)
        self.code = {"l": "q" if self.items.itemsize == 8 else "i", "?": "B"}.get(self.items.format, self.items.format)

    def __get__(self, bot: object, owner: type) -> Any:
        return self if bot is None else self.items


class Fact(Generic[V]):
    """A read-only property of a bot's base class that gives way if the bot sets an attribute of the same name."""

    def __init__(self, fget: Callable[[Any], V]) -> None:
        self.fget, self.__doc__ = fget, fget.__doc__

    def __get__(self, bot: object, owner: type) -> V:
        return self if bot is None else self.fget(bot)  # type: ignore[return-value]


def relay(method: F) -> F:
    """Marks a method that reads History fields only to pass them on into others.

    The solver refuses code whose choices may depend on History, and takes this mark as a promise that they do not.
    A `choose` with this mark must only unpack an observed record, which may come as a bare tuple.
    """
    method.is_relay = True  # type: ignore[attr-defined]
    return method


def bot_params(cls: type) -> dict[str, Param]:
    """By attribute. One that is the game's own Param takes the game's value."""
    return {name: value for name in dir(cls) if isinstance(value := getattr(cls, name, None), Param)}


def bot_name(cls: type) -> str:
    return snake_case(cls.__name__)


class Random(Bot[Game[Any], Any]):
    """Picks evenly among the legal entries of the menu."""

    trusted = True

    def choose(self, view: Game[Any]) -> Any:
        if is_waiting(view) and not (view.simultaneous or view._catalogue.filters_answers):
            return Answer(self.dice.choice(view._pending.offered))
        view.list_options()
        if not view._options:
            raise DefinitionError(control.describe_dead_end(view))
        return view.action_at(self.dice.choice(view._options))
