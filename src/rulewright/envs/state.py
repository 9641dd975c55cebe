"""A game as a tree of immutable states, for those who bring their own algorithm."""

from __future__ import annotations

import operator
import random
import struct
from array import array
from collections.abc import Callable
from typing import Any, ClassVar, Unpack
from weakref import WeakValueDictionary

from rulewright.compiler import cache
from rulewright.compiler.methods import MOST_ARGUMENTS, Exchange, Method, add_methods
from rulewright.engine import control, knowledge
from rulewright.engine.dice import MOST_DRAWS
from rulewright.engine.errors import DefinitionError, IllegalActionError, InputError, RulewrightError, check_whole
from rulewright.engine.fields import describe_position
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.outcomes import Ending
from rulewright.engine.packing import pack, unpack
from rulewright.engine.variant import GameName, Variant
from rulewright.engine.world import Mode, allocate
from rulewright.envs import nodes
from rulewright.envs.nodes import CHANCE, DECIDERS, DECISION, DRAWS, LENGTH, PAYOFFS, SIDES, TERMINAL
from rulewright.envs.paths import anywhere
from rulewright.runner.players import GameOptions, Player, Request
from rulewright.runner.table import Table
from rulewright.runner.watchdog import MOST_SECONDS, watching

MOST_OUTCOMES = 1_000_000
_MODE = Mode(enumerated=True, limited=True, recalls=True)
_HEADER = struct.Struct(f"{PAYOFFS}q")
_read_cell = struct.Struct("q").unpack_from
_SEATS_OF = [tuple(seat for seat in range(control.MOST_SEATS) if bits >> seat & 1) for bits in range(256)]
_METHODS = {
    "child": Method(nodes.CHILD, True, "_child_in_python"),
    "legal_actions": Method(nodes.LEGAL, False, "_legal_actions_in_python"),
    "_set_up": Method(nodes.ROOT, True, "_set_up_in_python"),
    "_last_face": Method(nodes.LAST_FACE, False, "_last_face_in_python"),
}


class State:
    """A decision, a chance node or an ending. It never changes, so a copy is the state itself. See `initial_state`."""

    __slots__ = ("_packed",)
    _packed: bytes
    _tree: ClassVar[_Tree]
    variant: ClassVar[Variant]

    def is_terminal(self) -> bool:
        return self._packed[0] == TERMINAL

    def is_chance(self) -> bool:
        return self._packed[0] == CHANCE

    def seats(self) -> tuple[int, ...]:
        """Those that must act now: one, several that choose at once, or none at a chance node or the end."""
        return _SEATS_OF[self._packed[8 * DECIDERS]] if self._packed[0] == DECISION else ()

    def legal_actions(self, seat: int | None = None) -> list[int]:
        """legal_actions(seat=None): entries of the menu, in rising order. Where several seats act, name one."""
        return self._legal_actions_in_python(seat)

    def child(self, *actions: int) -> State:
        """child(*actions): the state after an action from each of `seats()`, or after one of `chance_outcomes()`."""
        return self._child_in_python(*actions)

    def _set_up(self) -> State:
        return self._set_up_in_python()

    def _last_face(self, face: int) -> list[int]:
        return self._last_face_in_python(face)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """At a chance node, what `child` may be given, each with its chance. Faces that do the same count once."""
        outcomes, face, sides = list[tuple[int, float]](), 0, self._cell(SIDES)
        while face < sides:
            end = self._last_face(face)[0] + 1
            outcomes.append((face, (end - face) / sides))
            face = end
            if len(outcomes) > MOST_OUTCOMES:
                raise InputError(f"This draw has over {MOST_OUTCOMES:,} outcomes. `sample` takes one at random.")
        return outcomes

    def outcomes(self, *actions: int) -> dict[State, float]:
        """Every decision or ending that can come next, with its chance. With no action, from this chance node."""
        settled, waiting = dict[State, float](), [(self.child(*actions) if actions else self, 1.0)]
        for _ in range(MOST_OUTCOMES):
            if not waiting:
                return settled
            state, chance = waiting.pop()
            if state.is_chance():
                waiting += [(state.child(face), chance * share) for face, share in reversed(state.chance_outcomes())]
            else:
                settled[state] = settled.get(state, 0.0) + chance
        raise InputError(f"The dice can fall in over {MOST_OUTCOMES:,} ways here. Take `chance_outcomes` one by one.")

    def sample(self, generator: random.Random | None = None) -> State:
        """The next decision or ending, with the dice rolled by a `random.Random`. Other states give themselves."""
        state = self
        while state._packed[0] == CHANCE:
            state = state.child((generator or random).randrange(state._cell(SIDES)))
        return state

    def payoffs(self) -> tuple[float, ...]:
        """By seat. Before the end, they are the rewards so far."""
        return self._tree.read_payoffs(self._packed, 8 * PAYOFFS)

    def information_key(self, seat: int) -> int:
        """Equal in two states exactly when the seat has seen and done the same in both."""
        tree = self._tree
        if not 0 <= seat < tree.seats:
            check_whole(seat, "The seat", 0, tree.seats - 1)
        return self._cell(tree.keys_from_end + self._cell(LENGTH) + seat)

    def ending(self) -> Ending | None:
        """The outcome's name, the reason, the winners and the payoffs."""
        return control.ending_of(self.view()) if self.is_terminal() else None

    def view(self, seat: int | None = None) -> Any:
        """A copy of the game, whose fields can be read; with a seat, what that seat can see. It is Python, and slow."""
        game = self.variant.empty(Mode(recalls=True))
        unpack(game, array("q", self._packed), PAYOFFS + self._tree.seats)
        if seat is not None:
            check_whole(seat, "The seat", 0, self._tree.seats - 1)
            knowledge.keep_own_key(game, seat)
            if not self._is_setting_up():
                knowledge.hide(game, seat)
        return game

    def describe_action(self, seat: int, action: int) -> str:
        game = self.view()
        return str(game.describe_action(seat, control.action_at(game, seat, action)))

    def describe(self, seat: int | None = None) -> str:
        """The position in words; with a seat, as that seat sees it. At a chance node it is that before the step."""
        return "The game is being set up." if self._is_setting_up() else describe_position(self.view(seat), seat)

    def _is_setting_up(self) -> bool:
        return self.is_chance() and not self._cell(DECIDERS)

    def _cell(self, place: int) -> int:
        return _read_cell(self._packed, 8 * place)[0]  # type: ignore[no-any-return]

    def _status(self) -> str:
        if ending := self.ending():
            return f"over: {ending.outcome}, payoffs {ending.payoffs}"
        if self.is_chance():
            return f"draw {self._cell(DRAWS) + 1} of the step is to come, with {self._cell(SIDES):,} faces"
        return f"{' and '.join(map(self.variant.template.seat_name, self.seats()))} to act"

    def __str__(self) -> str:
        return f"{self.describe()}\n({self._status()})"

    def __repr__(self) -> str:
        return f"<State of {self.variant.name}: {self._status()}>"

    def _essence(self) -> bytes:
        """Where nothing is hidden, the way to a position makes no difference to play from it."""
        tree = self._tree
        return self._packed if tree.hides or self._packed[0] == CHANCE else self._packed[: -8 * tree.key_cells]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self._tree.identity == other._tree.identity and self._essence() == other._essence()

    def __hash__(self) -> int:
        return hash(self._essence())

    def __copy__(self) -> State:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> State:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._tree.arguments, self._tree.identity, self._packed)

    # Compiled code hands over to these whatever it cannot answer.

    def _legal_actions_in_python(self, seat: int | None = None) -> list[int]:
        seats = self.seats()
        if seat is None and len(seats) > 1:
            raise InputError("Several seats act at once here, so name one: legal_actions(seat).")
        if seat is not None:
            check_whole(seat, "The seat", 0, self._tree.seats - 1)
        if not seats or seat not in (None, *seats):
            return []
        if not (found := self._tree.interpret(self._packed, nodes.LEGAL, [seats[0] if seat is None else seat])):
            raise DefinitionError(control.describe_dead_end(self.view()))
        return array("q", found).tolist()

    def _set_up_in_python(self) -> State:
        return self._tree.state(self._tree.interpret(self._packed, nodes.ROOT, []))

    def _last_face_in_python(self, face: int) -> list[int]:
        return array("q", self._tree.interpret(self._packed, nodes.LAST_FACE, [face])).tolist()

    def _child_in_python(self, *actions: int) -> State:
        entries, seats = [operator.index(each) for each in actions], self.seats()
        if self.is_terminal():
            raise IllegalActionError("The game is over.")
        if len(entries) != (len(seats) or 1):
            raise IllegalActionError(f"{len(seats) or 1} must be given to `child` here, not {len(entries)}: {self!r}.")
        limit = self._cell(SIDES) if self.is_chance() else control.menu_size(self.variant.template)
        if not all(0 <= entry < limit for entry in entries):
            raise IllegalActionError(f"What `child` takes here is from 0 to {limit - 1:,}, unlike {entries}.")
        game = self.view()
        for seat, entry in zip(seats, entries, strict=False):
            control.submit_entry(game, seat, entry)
        return self._tree.state(self._tree.interpret(self._packed, nodes.CHILD, entries))


class _Tree:
    """What the states of one variant share."""

    def __init__(self, variant: Variant, arguments: tuple[Any, GameOptions]) -> None:
        self.variant, self.arguments, self.seats, catalogue = variant, arguments, variant.seats, variant.catalogue
        self.hides = catalogue.hides or variant.game_class.secret_actions
        fields = layout(variant.game_class).fields
        self.key_cells = fields["_keys"].shape.size
        self.keys_from_end = PAYOFFS + self.seats - self.key_cells
        self.read_payoffs: Callable[..., tuple[float, ...]] = struct.Struct(f"{self.seats}d").unpack_from
        node = PAYOFFS + 2 * self.seats + catalogue.largest_state + MOST_DRAWS
        given = catalogue.size + MOST_ARGUMENTS
        self._places = places = nodes.Places(self.seats, catalogue.size, given, given + node)
        self._cells = places.result + max(node, fields["_options"].shape.size)
        table = Table(variant, [Player("", None)] * self.seats, mode=_MODE)
        routine = table.routine(nodes.serve, places, int, int, int)
        self.identity = cache.digest(variant.game_class.__name__, routine.digest, variant.values, variant.table)
        self._class: Any = type("State", (State,), {"__slots__": (), "_tree": self, "variant": variant})
        exchange = Exchange(places.arguments, places.given, places.result)
        add_methods(self._class, "_packed", routine, self._memory(), exchange, _METHODS)

    def _memory(self) -> memoryview:
        self.variant.install(cells := allocate(self._cells))
        return cells

    def state(self, packed: bytes) -> State:
        state: State = self._class()
        state._packed = packed
        return state

    def root(self) -> State:
        blank = array("q", bytes(8 * self.variant.catalogue.largest_state))
        length = pack(self.variant.empty(_MODE), blank, 0)
        header = _HEADER.pack(CHANCE, 0, length, 0, 0) + bytes(8 * self.seats)
        return self.state(header + blank[:length].tobytes())._set_up()

    def interpret(self, packed: bytes, task: int, arguments: list[int]) -> bytes:
        """What the compiled code would give if it had no limits, or else the error with the author's line."""
        cells, places = self._memory(), self._places
        cells[places.arguments : places.arguments + len(arguments)] = array("q", arguments)
        cells[places.given : places.given + len(packed) // 8] = array("q", packed)
        game: Game[Any] = self.variant.view(cells, _MODE)
        try:
            with watching(game, MOST_SECONDS):
                length = nodes.serve(game, (), places, task, len(arguments), False)
        except Exception as error:
            length = nodes.serve(game, (), places, task, len(arguments), True)
            if length == nodes.REFUSED:
                if isinstance(error, OverflowError) and len(game._odometer._draws) >= MOST_DRAWS:
                    lines = describe_failure(error).rpartition("\n")[0]  # The reason would blame a list of ours.
                    raise InputError(
                        f"One step can have {MOST_DRAWS} draws, and this has more:\n{lines}\n"
                        "A rule that rolls again until a test passes has a tree with no end. `sample` and `solve` work "
                        "on it; to walk it all, draw once from what would pass, as with `dice.choice`."
                    ) from None
                raise RulewrightError(f"A rule failed:\n{describe_failure(error)}") from error
        return cells[places.result : places.result + max(0, length)].tobytes()


_trees: WeakValueDictionary[str, _Tree] = WeakValueDictionary()


def initial_state(game: GameName, **options: Unpack[GameOptions]) -> State:
    """The root of a game's tree. It is a chance node if the game begins with a deal."""
    request = Request(game, None, **options)
    portable: Any = options | {name: anywhere(getattr(request, name)) for name in ("setup", "include")}
    tree = _Tree(request.variant(), (anywhere(game), portable))
    _trees[tree.identity] = tree
    return tree.root()


def _unpickled(arguments: tuple[Any, GameOptions], identity: str, packed: bytes) -> State:
    tree = _trees.get(identity) or initial_state(arguments[0], **arguments[1])._tree
    if tree.identity != identity:
        raise InputError(f"The rules of {tree.variant.name}, or rulewright, have changed since this state was pickled.")
    return tree.state(packed)
