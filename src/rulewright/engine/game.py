"""What an author writes and calls. The tools drive a game through `control`, so an author may take most names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, TypeVar, get_args, get_origin, overload

from rulewright.engine import control, dealing, knowledge, questions
from rulewright.engine.constants import Constant, Param
from rulewright.engine.control import BLANK_WIDTH, MOST_SEATS
from rulewright.engine.dice import Dice, Odometer
from rulewright.engine.errors import DefinitionError, SetupError
from rulewright.engine.layout import Declaration, is_record, layout, where
from rulewright.engine.machine import Static, address, is_compiled
from rulewright.engine.options import code_of
from rulewright.engine.outcomes import Outcome
from rulewright.engine.questions import MOST_OPTIONS, Menu, Pending, Question
from rulewright.engine.queue import (
    CHOSEN,
    DEEPEST,
    FAILED,
    MOST_COUNTED_CHARACTERS,
    MOST_KINDS,
    OFFERED,
    Audit,
    TurnQueue,
)
from rulewright.engine.recording import show
from rulewright.engine.rules import Rule, TurnEvent, target_of
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.shapes import ActionOrAnswer, Answer
from rulewright.engine.state import Entity, Hidden, History, Kind, Scratch, Setup, Struct, size

if TYPE_CHECKING:
    from pathlib import Path

    from rulewright.engine.catalogue import Catalogue
    from rulewright.engine.recording import Recorder
    from rulewright.engine.study import Feature, Readiness
    from rulewright.engine.world import Mode

if TYPE_CHECKING:  # So that a game with a `play` can be a bare `Game`.
    import typing_extensions

    A = typing_extensions.TypeVar("A", default=Any)
else:
    A = TypeVar("A")
T = TypeVar("T")
K = TypeVar("K", bound=Kind)


class Game(Struct, Generic[A]):
    """Subclass it and write `play`; or as `Game[Action]`, with an Enum, an int or a NamedTuple, and write `apply`.

    Seats take turns, the Enum is the menu and nothing is hidden, unless the subclass says otherwise.
    """

    _has_regions: ClassVar[bool] = True
    _names_params_plainly: ClassVar[bool] = True

    seats: Any = 2
    """A number, a Param, or a Setup field with `most_seats` beside it."""
    max_turns: Any = Param(1000, least=1, doc="After this many turns the game is unfinished.")
    simultaneous: ClassVar[bool] = False
    """Every seat chooses at once. `apply` then takes each action in seat order, and `resolve` follows."""
    secret_actions: ClassVar[bool] = False
    """A seat's actions are told to no other seat."""
    fixed_rules: ClassVar[tuple[type[Rule[Any]], ...]] = ()
    """Rules that are always in play, for anyone, ahead of attached ones. They have no owner and no fields."""
    content: ClassVar[tuple[Any, ...]] = ()
    """Classes, constants and modules that only a setup file would name."""
    extras: ClassVar[tuple[Any, ...]] = ()
    """Content that joins the game only when a setup or a parameter names some of it, and otherwise costs nothing."""
    bots: ClassVar[tuple[Any, ...]] = ()
    """Bot classes, or modules of them. By default, those in the game's own file."""
    default_players: ClassVar[tuple[str, ...]] = ("random",)
    """One for each seat, or one for all."""
    screen: ClassVar[str] = ""
    """What `play` draws the game with, as `module:class`, in place of the plain screen."""
    web_page: ClassVar[str] = ""
    """The module that describes a view for `serve`. The JavaScript that draws it lies beside, under the same name."""
    starter_bot: ClassVar[str] = ""
    """A file beside the game's own, which `new bot` copies."""
    presets: ClassVar[Mapping[str, Mapping[str, int]]] = {}
    former_values: ClassVar[Mapping[str, int]] = {}
    """For a parameter that is newer than some saved games: the value that gives the rules which they were played by."""
    setups: ClassVar[Mapping[str, Path]] = {}
    """Ready setup files, which a user may give by name."""
    empty_setup: ClassVar[str] = ""
    """If given, a setup file with nothing in it is refused with these words."""
    public_locals: ClassVar[bool] = False
    """A promise that no rule holds a secret in a local while it waits for an answer, whatever the compiler fears."""
    max_rules: ClassVar[int] = 256
    """Room for attached rules, at nine cells and two TurnEvents each."""
    unobserved: ClassVar[tuple[str, ...]] = ()
    """Fields that follow from the others, and are left out of an environment's observations."""
    character_class: ClassVar[type[Entity]] = Entity
    event_class: ClassVar[type[TurnEvent[Any]]] = TurnEvent
    action_class: ClassVar[Any] = None
    _actions: ClassVar[tuple[Any, ...]] = ()

    _blanks: Setup[Array[int]] = size(MOST_KINDS * BLANK_WIDTH)
    _menu: Setup[Menu]
    # These three come first, so that a game with no use for them leaves them out of its copies.
    _reason: History[int]
    """1 more than the number of the reason that was given to `end_game`."""
    _winners: History[int]
    """A bit for each seat that shares a win."""
    _rewards: History[PerSeat[float]]
    dice: Hidden[History[Dice]]
    turns: History[int]
    _decisions: History[int]
    outcome: Outcome
    seat: int
    """Who must decide, or in a simultaneous game whose action is being looked at."""
    _running: Scratch[Rule[Any] | None]
    _depth: Scratch[int]
    _budget: Scratch[int]
    _calls: Scratch[int]
    _keys: Scratch[PerSeat[int]]
    _odometer: Scratch[Odometer]
    _audit: Scratch[Audit]

    if TYPE_CHECKING:
        _pending: Pending
        _queue: TurnQueue
        _options: List[int]
        _chosen: PerSeat[A]
        _events: Array[TurnEvent[Any]]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.action_class = cls.action_class or (Answer if cls._is_played() else None)
        for base in vars(cls).get("__orig_bases__", ()):
            if get_origin(base) is Game:
                cls.action_class = action = get_args(base)[0]
                cls._actions = tuple(action) if isinstance(action, type) and issubclass(action, Enum) else ()

    @classmethod
    def _seat_capacity(cls) -> int:
        seats = getattr(cls, "most_seats", cls.seats)
        return min(seats.most, MOST_SEATS) if isinstance(seats, Param) else int(seats)

    @classmethod
    def _is_played(cls) -> bool:
        """Whether it is written as one `play`, and has no actions of its own."""
        return cls.apply is Game.apply and callable(getattr(cls, "play", None))

    @classmethod
    def _generated_fields(cls) -> dict[str, Declaration]:
        action, event = None if cls._is_played() else cls.action_class, cls.event_class
        if not (action is int or cls._actions or is_record(action) or cls._is_played()):
            raise DefinitionError(
                f"{where(cls)}: write `Game[Action]`, with an Enum, int or a NamedTuple; or write `play`."
            )
        menu = cls.menu_size if isinstance(cls.menu_size, int) else len(cls._actions) or cls.most_options
        return {
            "_pending": Declaration(Pending, (), Game),
            "_queue": Declaration(_queue_class(cls.max_rules), (), Game),
            "_events": Declaration(Scratch[Array[event]], (DEEPEST,), Game),  # type: ignore[valid-type]
            "_chosen": Declaration(Scratch[PerSeat[Annotated[action, ActionOrAnswer]]], (), Game),  # type: ignore[valid-type]
            "_options": Declaration(Scratch[List[int]], (max(menu, MOST_OPTIONS),), Game),
        }

    # What an author writes

    def configure(self, table: dict[str, Any]) -> None:
        """Fills the Setup fields from a setup file's table, which is empty when there is no file. Never compiled."""
        if table:
            raise SetupError(f"{type(self).__name__} has no setting called {next(iter(table))!r}.")

    def start(self) -> None:
        """Makes the first position."""

    def allows(self, action: A) -> bool:
        """Whether `self.seat` may do this now. It must leave the position and the dice alone."""
        return True

    def apply(self, action: A) -> None:
        raise DefinitionError(f"{where(type(self))}: a game must say what an action does, in `apply(self, action)`.")

    def resolve(self) -> None:
        """In a simultaneous game, what follows once every action has been applied."""

    def hears(self, rule: Rule[Any]) -> bool:
        """Whether events are delivered to an attached rule."""
        return True

    def conceal(self, seat: int) -> None:
        """Called on a seat's copy of the game, to take out what `Hidden` fields cannot express."""

    def _chooses_unseen(self) -> bool:
        """Whether the present action or answer is kept out of the other seats' information keys."""
        return False

    def _hides_event(self, event: Any, seat: int) -> bool:
        """Whether an event whose type is public is kept out of that seat's information key."""
        return False

    def imagine(self, seat: int) -> None:
        """Called on a seat's copy before it is searched, to draw from the dice what the seat cannot see."""

    # What an author may add for the lab

    def estimate_payoff(self, seat: int) -> float:
        """A guess at `payoff` while the game goes on. With one, a search need not play every game out."""
        return 0.0

    def list_features(self) -> list[Feature] | None:
        """What this setup uses, where that is not every rule of the game. Never compiled."""
        return None

    def list_readiness(self, kind: type[Kind]) -> list[Readiness]:
        """For each holder of a chosen feature: whether it could be chosen now, or why not. Never compiled."""
        return []

    def list_character_names(self) -> list[str]:
        """By the numbers that `count_exposure` is given. Never compiled."""
        return []

    def list_stages(self) -> dict[str, dict[str, Any]]:
        """By name, a setup table for each level that could be played by itself. Never compiled."""
        return {}

    lineup_noun: ClassVar[str] = "choice"
    """What a team is made of, such as "role"."""

    def lineup_choices(self) -> list[str]:
        """What can fill a place in a team. With `lineup` and `with_lineup`, it gives the game matchups."""
        return []

    def lineup(self) -> list[list[str]]:
        """For each seat, the choice in each of its places. Never compiled."""
        return []

    def with_lineup(self, lineup: list[list[str]]) -> dict[str, Any]:
        """The setup table that has these choices, and is otherwise the present one. Never compiled."""
        raise DefinitionError(f"{where(type(self))}: a game with `lineup_choices` needs `with_lineup` too.")

    def rules_observed(self) -> int:
        """How many rules in play an environment's observations have room for. Never compiled."""
        return min(self.max_rules, 32)

    def count_choice(self, kind: type[Kind], seat: int) -> None:
        """Tells an audit that a seat has chosen to use a feature."""
        if self._mode.audited:
            self._audit.post(control.number_of(self, kind), CHOSEN, seat, 0)

    def count_offer(self, kind: type[Kind], seat: int) -> None:
        """Tells an audit that a seat which is about to decide could pay for a feature."""
        if self._mode.audited:
            self._audit.post(control.number_of(self, kind), OFFERED, seat, 0)

    def count_exposure(self, character: int, exposed: bool) -> None:
        """Tells an audit whether an enemy that is about to decide could target a character, range aside."""
        if self._mode.audited and character < MOST_COUNTED_CHARACTERS:
            self._audit.exposures[2 * character + exposed] += 1

    def count_failure(self, kind: type[Kind], seat: int) -> None:
        """Tells an audit that such a choice has failed."""
        if self._mode.audited:
            self._audit.post(control.number_of(self, kind), FAILED, seat, 0)

    # The menu: a finite numbering of actions, for solving, searching and learning

    most_options: ClassVar[int] = 4096
    """Room for legal entries, where `menu_size` is not a constant."""

    @property
    def menu_size(self) -> int:
        return questions.menu_size(self) if self._catalogue.plays else len(self._actions)

    def action_at(self, index: int) -> A:
        if self._actions:
            return self._actions[index]  # type: ignore[no-any-return]
        return index  # type: ignore[return-value]

    def list_options(self) -> None:
        """Fills `options` with the entries that `self.seat` may choose, in rising order."""
        self._options.clear()
        for index in range(self.menu_size):
            if self.allows(self.action_at(index)):
                self._options.append(index)

    # Verbs

    @overload
    def ask(
        self, seat: int, options: Iterable[T], prompt: str = "", optional: Literal[False] = False, secret: bool = False
    ) -> T: ...
    @overload
    def ask(
        self, seat: int, options: Iterable[T], prompt: str = "", optional: bool = False, secret: bool = False
    ) -> T | None: ...
    def ask(
        self, seat: int, options: Any, prompt: str = "", optional: Static[bool] = False, secret: Static[bool] = False
    ) -> Any:
        """Waits for a seat to choose one of the options. `optional` adds None. A `secret` is told to nobody."""
        return questions.ask(self, seat, options, prompt, optional, secret)

    def ask_all(self, options_by_seat: Sequence[Iterable[T]], prompt: str = "") -> list[T]:
        """Every seat answers at once. Gives the answers in seat order."""
        return questions.ask_all(self, options_by_seat, prompt)  # type: ignore[no-any-return]

    def _reveal(self, seat: int, code: int) -> None:
        if self._recorder is not None:
            self._recorder.revealed(seat, Answer(code))
        if self._mode.recalls:
            knowledge.hear_answer(self, seat, code, False)

    def _code_of(self, option: object) -> int:
        return code_of(self, option)

    def end_turn(self) -> None:
        """Counts a turn, and hands over to the next seat. Set `seat` afterwards for any other order."""
        control.end_turn(self)

    def win(self, seat: int, *others: int) -> None:
        """Name several seats for a shared win."""
        control.win(self, seat, *others)

    def end_game(self, reason: Static[str]) -> None:
        """Ends for this reason. Once the decision has been played out, the highest payoff wins."""
        control.end_game(self, control.number_of(self, reason))

    def deal_unseen(
        self, seat: int, cards: Any, hands: Any, *seen: Any, sizes: Any = None, rest: Any = None, may_hold: Any = None
    ) -> None:
        """For `imagine`: deals the other hands from those `cards` that are in no hand and in no `seen` pile.

        Without `sizes` the hands are even, and those who play next have any odd cards. What is left goes to `rest`.
        `may_hold(seat, card)` rules deals out, as when a seat has shown that it has none of a suit.
        """
        unseen = list(cards)
        for pile in seen:
            dealing.take_out(unseen, pile)
        dealing.deal_unseen(self, seat, unseen, hands, sizes, rest, may_hold)

    def refuse(self, reason: Static[str], *values: object) -> bool:
        """For `allows` to return. It is False, and tells the player why: `self.refuse("column {} is full", column)`."""
        if not is_compiled():
            self._world.refusal = reason, values
        return False

    def reward(self, seat: int, points: float) -> None:
        """Adds to a seat's payoff. The total is no part of the position."""
        control.reward(self, seat, points)

    def lose(self) -> None:
        """Nobody wins, as when a solitaire game is lost."""
        control.finish(self, Outcome.LOST)

    def tie(self) -> None:
        control.finish(self, Outcome.DRAW)

    def finish(self, outcome: Outcome) -> None:
        control.finish(self, outcome)

    @property
    def over(self) -> bool:
        return self.outcome is not Outcome.PLAYING

    def payoff(self, seat: int) -> float:
        """The rewards so far, in a game that gives any. Otherwise 1 for a win, -1 for a loss, and 0 for the rest."""
        if self._catalogue.rewards:
            return self._rewards[seat]
        if self.outcome in (Outcome.PLAYING, Outcome.DRAW, Outcome.UNFINISHED):
            return 0.0
        return 1.0 if control.has_won(self, seat) else -1.0

    def blank(self, kind: type[K]) -> K:
        """A view of a class with no memory, for calling its methods and reading its constants and parameters."""
        return control.blank_of(self, kind)

    def number(self, thing: Constant | type[Kind]) -> int:
        """The small number that stands for a constant within its family, or for a class."""
        return control.number_of(self, thing)

    def value(self, param: Param) -> int:
        """The present value of any parameter."""
        return control.value_of(self, param)

    @property
    def queue(self) -> TurnQueue:
        return self._queue

    @property
    def options(self) -> List[int]:
        """The menu's legal entries, once `list_options` has been called."""
        return self._options

    # What a bot calls, on its copy of the game

    @property
    def question(self) -> Question | None:
        """What is being asked, if anything. A bot that reads it runs as Python."""
        return questions.question_of(self)

    def accepts(self, seat: int, action: A) -> bool:
        """Whether `seat` must decide now, and may do this."""
        return control.accepts(self, seat, action)

    def submit(self, seat: int, action: A) -> None:
        """Notes a seat's action, for `step`."""
        control.submit(self, seat, action)

    def step(self) -> None:
        """Plays the submitted actions, up to the next decision."""
        control.step(self)

    # Known to the compiler, as constants

    @property
    def _catalogue(self) -> Catalogue:
        return self._world.catalogue

    @property
    def _mode(self) -> Mode:
        return self._world.mode

    @property
    def _recorder(self) -> Recorder | None:
        return self._world.recorder

    @property
    def _scripted(self) -> bool:
        return self._world.script is not None

    # Words, which are never compiled

    @property
    def notes(self) -> dict[str, Any]:
        """Whatever `configure` wants to keep that is no number, such as names."""
        return self._world.notes

    def seat_name(self, seat: int) -> str:
        return Outcome(seat + 1).name.lower() if self.seats > 1 else "player"

    def _tell_apart(self, entity: Entity) -> str:
        """What follows the class's name, for an entity that has no `__str__`."""
        for name, field in layout(type(self)).fields.items():
            if field.declared_by is not Game and 0 <= address(entity) - field.offset < field.shape.size:
                row = getattr(self, name)
                if isinstance(row, Array) and getattr(row.item, "cls", None) is type(entity):
                    place = row.place_of(entity)
                    return f" ({self.seat_name(place)})" if isinstance(row, PerSeat) else f" {place}"
        return ""

    def outcome_names(self) -> dict[Outcome, str]:
        """Every way that this game can end."""
        names = {Outcome(seat + 1): self.seat_name(seat) if self.seats > 1 else "won" for seat in range(self.seats)}
        verbs = self._catalogue.verbs
        by_payoff = self.seats if "end_game" in verbs else 0
        possible = {
            Outcome.DRAW: "tie" in verbs or by_payoff > 1,
            Outcome.LOST: "lose" in verbs,
            Outcome.UNFINISHED: True,
            Outcome.SHARED: verbs.shares_wins or by_payoff > 2,
        }
        return names | {outcome: outcome.name.lower() for outcome, can in possible.items() if can}

    def picture(self) -> str:
        """The position as lines of text, to be shown in place of its fields. It is called on a seat's view."""
        return ""

    def describe_action(self, seat: int, action: A) -> str:
        return action.name.lower().replace("_", " ") if isinstance(action, Enum) else str(action)

    def describe_option(self, seat: int, option: Any) -> str:
        """An option of a question, in words."""
        if option is None or isinstance(option, bool | type):
            return show(option)
        if isinstance(option, Enum) and getattr(type(option).__str__, "__module__", "enum") == "enum":
            return option.name.lower().replace("_", " ")
        return " ".join(self.describe_option(seat, each) for each in option) if type(option) is tuple else str(option)

    def describe_refusal(self, seat: int, action: A) -> str:
        """Why `allows` says no, or nothing. By default, what it gives to `refuse`."""
        self._world.refusal = "", ()
        self.allows(action)
        reason, values = self._world.refusal
        return reason.format(*map(show, values)) if values else reason

    def describe_event(self, event: TurnEvent[Any]) -> str:
        """The event's sentence, once it is over."""
        target = target_of(event)
        plain = event.type.name + ("" if target is None else ": {target}") + (" ({amount})" if event.amount else "")
        return (event.type.text or plain).format_map(_EventFields(event))


class _EventFields(dict[str, Any]):
    def __init__(self, event: TurnEvent[Any]) -> None:
        self.event = event

    def __missing__(self, name: str) -> Any:
        try:
            value = getattr(self.event, name)
        except LookupError:
            return "nobody"
        return value.name.lower() if isinstance(value, Enum) else value


@cache
def _queue_class(max_rules: int) -> type:
    return type("TurnQueue", (TurnQueue,), {"_waiting": size(2 * max_rules), "_rows": size(9 * max_rules)})
