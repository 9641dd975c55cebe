"""Plays a game compiled and interpreted side by side, a decision at a time, and says where the two first differ."""

from __future__ import annotations

import itertools
import random
import sys
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from rulewright.compiler import FaultError, Routine
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import DefinitionError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.layout import layout, where
from rulewright.engine.machine import Static, elsewhere, store
from rulewright.engine.packing import differing_cells
from rulewright.engine.sequences import Array
from rulewright.engine.shapes import Inline, Shape
from rulewright.engine.variant import Variant
from rulewright.runner.host import BotError, Host, deciding_method
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats, ask_bots, begin_bots

if TYPE_CHECKING:
    from rulewright.runner.table import Table

_BEGIN, _STEP, _LOOK, _PAYOFF = range(4)
_OUTSIDE = Player("random", None)


def _run(
    game: Any, seats: Seats, spare: Any, whole: Static[bool], task: int, seat: int, seed: int, index: int
) -> float:
    """One routine for every task, so that the rules are compiled once. `_LOOK` fills the memory at `spare`."""
    if task == _BEGIN:
        control.reset(game, stream(seed, index, 0))
        begin_bots(game, seats, seed, index)
    elif task == _STEP:
        for each in seats:
            if each.bot is None and control.decides(game, each.number):
                control.submit(game, each.number, game._chosen[each.number])
        ask_bots(game, seats)
        control.step(game)
    elif whole and task == _LOOK:
        view = elsewhere(game, spare)
        control.copy_view(view, game, seat)
        control.list_options(view, seat)
        if game._catalogue.sight is not None:
            store(game._catalogue.sight, view, game._catalogue.size, game.observe(seat))
    elif whole:
        return control.payoff_of(game, seat)
    return 0.0


class _DifferenceError(Exception):
    pass


class Lockstep:
    """For the rules and compiled bots of a table. Its other seats, and those in `without`, play at random."""

    def __init__(self, table: Table, without: Collection[int] = ()) -> None:
        players = [_OUTSIDE if s.bot is None or s.number in without else table.players[s.number] for s in table.seats]
        self._table = table = type(table)(table.variant, players)
        routine = partial(Routine, table.variant.catalogue, _run, table.seats, table.stride, mode=table.mode)
        try:
            self._routine, self._whole = routine(True, int, int, int, int), True
        except DefinitionError:  # The tool at hand may need no menu, view or payoff, and so they need not compile.
            self._routine, self._whole = routine(False, int, int, int, int), False
        self.digest = self._routine.digest

    def load(self) -> Lockstep:
        self._routine.load()
        return self

    def difference(self, variant: Variant, seed: int, index: int) -> str:
        """In words, or nothing. Where compiled code stops, the tools play interpreted, so that is no difference."""
        cells = self._table.memory(2)
        self._table.install(cells, variant)
        game = _Game(self._table, variant, cells, self._routine.bind(cells), seed, index)
        try:
            with suppress(FaultError):
                game.play(self._whole)
        except _DifferenceError as difference:
            return f"In game {index} of seed {seed}, {game.moment}: {difference}"
        except Exception as error:
            reason = error if isinstance(error, BotError) else describe_failure(error)
            return f"In game {index} of seed {seed}, {game.moment}: it fails only when interpreted.\n{reason}"
        return ""


class _Game:
    """Compiled code goes first at each point, so whatever Python then raises is a difference."""

    def __init__(self, table: Table, variant: Variant, cells: memoryview, run: Any, seed: int, index: int) -> None:
        self._variant, self._players, self._mode = variant, table.players, table.mode
        self._game, self._view = variant.empty(table.mode), variant.empty(table.mode)
        self._compiled, self._compiled_view = variant.view(cells[: table.stride]), variant.view(cells[table.stride :])
        self._hosts = {seat: Host(variant, player.bot) for seat, player in enumerate(table.players) if player.bot}
        self._run: Callable[..., float] = lambda task, seat=0: run(task, seat, seed, index)
        self._stream = partial(stream, seed, index)
        self._choices = random.Random(self._stream(0))
        self.moment = "at the start"

    def play(self, whole: bool) -> None:
        game, begin = self._game, partial(control.reset, key=self._stream(0))
        self._run(_BEGIN)
        begin(game)
        self._compare(game, self._compiled, self._variant.empty(self._mode), begin, "start")
        for seat, host in self._hosts.items():
            host.begin(0, self._stream(seat + 1))
        for decision in itertools.count(1):
            if game.over:
                break
            self.moment = f"at decision {decision} (turn {game.turns + 1})"
            deciding = [seat for seat in range(game.seats) if control.decides(game, seat)]
            if not all(self._choose(seat, whole) for seat in deciding if seat not in self._hosts):
                return
            self._step(deciding)
        self.moment = "at the end"
        for seat in range(game.seats * whole):
            if (theirs := self._run(_PAYOFF, seat)) != (ours := control.payoff_of(game, seat)):
                raise _DifferenceError(self._told(f"the payoff of seat {seat}", ours, theirs, "payoff"))

    def _choose(self, seat: int, whole: bool) -> bool:
        """Gives a seat without a bot a random action in both games. False if the rules offer none."""
        game, view = self._game, self._view
        if whole:
            self._run(_LOOK, seat)
            self._look(seat)
            self._compare_views(seat)
        with suppress(Exception):  # Real play reports a menu that is empty or broken.
            if not whole:
                self._look(seat)
            action = control.action_at(view, seat, self._choices.choice(list(view._options)))
            game._chosen[seat] = self._compiled._chosen[seat] = action
            return True
        return False

    def _look(self, seat: int) -> None:
        control.copy_view(self._view, self._game, seat)
        control.list_options(self._view, seat)

    def _compare_views(self, seat: int) -> None:
        catalogue, view, compiled = self._variant.catalogue, self._view, self._compiled_view
        look = partial(control.copy_view, source=self._game, seat=seat)
        self._compare(view, compiled, self._variant.empty(self._mode), look, "conceal")
        if (ours := list(view._options)) != (theirs := list(compiled._options)):
            raise _DifferenceError(self._told(f"the menu of seat {seat}", ours, theirs, "allows"))
        if catalogue.sight:
            sight, seen = self._game.observe(seat), catalogue.sight.read(compiled._world, catalogue.size)
            if sight != seen:
                raise _DifferenceError(self._told(f"what seat {seat} observes", sight, seen, "observe"))

    def _step(self, deciding: list[int]) -> None:
        game, before = self._game, self._variant.copy_of(self._game)
        self._run(_STEP)
        for seat in deciding:
            control.submit(game, seat, self._ask(seat) if seat in self._hosts else game._chosen[seat])
            before._chosen[seat] = game._chosen[seat]
        control.step(game)
        self._compare(game, self._compiled, before, control.step, "apply")

    def _ask(self, seat: int) -> Any:
        host, game, shape = self._hosts[seat], self._game, self._variant.catalogue.action
        control.copy_view(self._view, game, seat)
        cells = host.choose([0], [game.observe(seat) if host.bot.observes else self._view]).tolist()
        ours, theirs = shape.assemble(game._world, cells), self._compiled._chosen[seat]
        if cells != shape.flatten(self._compiled._world, theirs):
            told = f"the choice of {self._players[seat].name} is {ours!r} interpreted, and {theirs!r} compiled."
            raise _DifferenceError(f"{told}\nSee {deciding_method(host.bot)}.")
        return ours

    def _compare(self, ours: Game[Any], theirs: Game[Any], before: Game[Any], again: Any, hook: str) -> None:
        """`again(before)` repeats what has just been done to `ours`, to find the rule that wrote a cell."""
        if differing := sorted(differing_cells(ours, theirs), key=lambda at: _is_engines(ours, at)):
            name, shape, at = _field_at(ours, differing[0])
            one, other = (_value(game, shape, at) for game in (ours, theirs))
            raise _DifferenceError(self._told(f"`{name}`", one, other, hook, _last_writer(before, again, differing[0])))

    def _told(self, what: str, ours: object, theirs: object, hook: str, writer: str = "") -> str:
        place = f"It was last written by {writer}" if writer else f"See {where(self._variant.game_class, hook)}"
        return f"{what} is {ours!r} interpreted, and {theirs!r} compiled.\n{place}."


def _is_engines(game: Game[Any], cell: int) -> bool:
    """A difference in the dice or the outcome mostly follows from one in the author's own fields."""
    fields = [field for field in layout(type(game)).fields.values() if field.declared_by is Game]
    return any(0 <= cell - field.offset < field.shape.size for field in fields)


def _field_at(game: Game[Any], cell: int) -> tuple[str, Shape | None, int]:
    """The name, shape and address of the innermost field that holds a cell."""
    name, at = "", 0
    shape: Shape = Inline(type(game), layout(type(game)).size)
    while isinstance(shape, Inline):
        if issubclass(cls := shape.cls, Array):
            if cell < at + cls._head:
                return f"len({name[1:]})", None, cell
            index = (cell - at - cls._head) // cls._stride
            name, shape, at = f"{name}[{index}]", cls.item, at + cls._head + index * cls._stride
        else:
            field = next(f for f in layout(cls).fields.values() if 0 <= cell - at - f.offset < f.shape.size)
            name, shape, at = f"{name}.{field.name}", field.shape, at + field.offset
    return name[1:], shape, at


def _value(game: Game[Any], shape: Shape | None, at: int) -> object:
    with suppress(LookupError, ValueError):
        if shape:
            return shape.read(game._world, at)
    return game._world.cells[at]


def _last_writer(game: Game[Any], again: Any, cell: int) -> str:
    """The rule and line, found by doing the same again with a watch on the cell."""
    world, store_in_world, writers = game._world, game._world.store, [""]

    def watched(shape: Shape, at: int, value: Any) -> None:
        if at <= cell < at + shape.size:
            for frame, line in traceback.walk_stack(sys._getframe(1)):
                if frame.f_globals is globals():
                    break
                if not frame.f_globals.get("__name__", "").startswith("rulewright.engine."):
                    writers.append(f"{frame.f_code.co_qualname}, at {frame.f_code.co_filename}, line {line}")
                    break
        store_in_world(shape, at, value)

    world.store = watched  # type: ignore[method-assign]
    again(game)
    return writers[-1]
