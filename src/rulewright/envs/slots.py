"""The memory of an environment's games, the threads and Python bots that play them, and copies of all that."""

from __future__ import annotations

import copy
import io
import pickle
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

from rulewright.compiler import Buffer, FaultError, bot_layout
from rulewright.compiler.methods import PackedCall
from rulewright.compiler.routine import address_of
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import IllegalActionError, InputError
from rulewright.engine.layout import Span, layout, spans
from rulewright.engine.packing import packed_size, state_runs, unpack
from rulewright.engine.state import Region
from rulewright.engine.variant import Variant
from rulewright.engine.world import allocate
from rulewright.envs import stepping as s
from rulewright.envs.observations import Observer
from rulewright.envs.threads import Threads
from rulewright.runner.host import BotError, Host
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.seats import Seat
from rulewright.runner.table import Table

_LARGEST_PACKED_BOT = 256
_ROOM_TO_GROW = 32
_FEWEST_FOR_A_THREAD = 1024


def _bot_spans(seat: Seat) -> Iterator[Span]:
    """What a compiled bot carries from one decision to the next."""
    (fields, declared), base = layout(seat.bot), seat.world + seat.at
    yield from spans(
        [each for each in fields.values() if each.region is not Region.SCRATCH or each.name == "dice"], base
    )
    if undeclared := bot_layout(seat.bot).size - declared:
        yield Span(base + declared, undeclared, 0, undeclared)


class Slots:
    """`count` games. Put entries in `actions`, `play`, and read `sights`, `masks`, `rewards` and `results`."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        learners: tuple[int, ...],
        observer: Observer,
        bounds: NDArray[Any],
        count: int,
        jobs: int,
        most_actions: int,
    ) -> None:
        self._variant, self._observer, self._bounds, self._most_actions = variant, observer, bounds, most_actions
        self.count, self._table = count, Table(variant, players)
        self._thread_count = max(1, min(jobs, count // _FEWEST_FOR_A_THREAD))
        self._bot_spans = tuple(span for seat in self._table.seats if seat.bot for span in _bot_spans(seat))
        # Thousands of whole memories would not stay in the processor's cache, and the cells that are in use do.
        bots_size = sum(span.fixed for span in self._bot_spans)
        if count > 1 and not self._table.reasons and bots_size <= _LARGEST_PACKED_BOT:
            largest = variant.catalogue.largest_state + sum(span.most for span in self._bot_spans)
            opening = Match(variant, [Player("", None)] * variant.seats, 0, recorder=None).game
            self._near = min(largest, packed_size(opening) + bots_size + _ROOM_TO_GROW * (1 + bool(bots_size > 8)))
            self._layout = s.Layout(learners, 0, self._table.stride, self._bot_spans, largest, observer.has_reals)
        else:
            self._near, self._layout = 0, s.Layout(learners, self._table.stride, 0, (), 0, observer.has_reals)
        self._store = self._table.stride * (count if self._layout.stride else 2 * self._thread_count)
        whole, numbers, flags = Buffer("q"), observer.buffer, Buffer("B")
        kinds = whole, whole, numbers, flags, Buffer("d"), flags, Buffer("i"), int, int, int, numbers, int, int, int
        self._routine = self._table.routine(s.advance, self._layout, *kinds)
        self._allocate()

    def _allocate(self) -> None:
        count, observer = self.count, self._observer
        shape = count, len(self._layout.learners)
        try:
            self._cells = allocate(self._store + count * (self._near + self._layout.largest))
            self.log = np.zeros((s.LONGEST_LOG, count), np.int32)
        except (OSError, MemoryError):
            raise InputError(f"There is not room for {count:,} games at once. Ask for fewer.") from None
        self._table.install(self._cells[: self._store], self._variant)
        self.table = array("q", observer.table)
        self._whole, self._floats = np.zeros(count * (s.RECORD + shape[1]), np.int64), np.zeros((2, *shape))
        self.records = self._whole[: count * s.RECORD].reshape(count, s.RECORD)
        self.actions, self.rewards = self._whole[count * s.RECORD :].reshape(shape), self._floats[0]
        self.masks, self.results = (
            np.zeros((*shape, observer.menu_size), np.int8),
            np.zeros((s.RESULTS, count), np.uint8),
        )
        self.sights = np.zeros((*shape, len(observer.names)), observer.dtype)
        self.lone_cells, self.lone_sights, self.lone_masks = self._whole.data, list(self.sights[0]), list(self.masks[0])
        """Quicker ways to the same, where there is one game. Its actions follow its record."""

        players = self._table.players
        self._hosts = {seat: Host(self._variant, bot) for seat in self._table.reasons if (bot := players[seat].bot)}
        self._views: dict[tuple[int, int | None], Any] = {}
        rest = self._near, self._most_actions, self.sights, 0, count, s.EVERY
        given = self._whole, self.table, self._bounds, self.masks.view(np.uint8), self._floats, self.results, self.log
        self._calls = [
            PackedCall(self._routine, self._cells[first:], *given, self._store - first, *rest)
            for first in (2 * thread * self._table.stride for thread in range(self._thread_count))
        ]
        self._threads = Threads(self._thread_count, count)

    def renew_sights(self) -> None:
        """The next observations go to a new array, which is quicker than copying them."""
        if self.count > 1:
            self.sights = np.empty_like(self.sights)

    def close(self) -> None:
        self._threads.close()

    # Playing

    def play(self, only: int) -> None:
        """Takes a status, as `stepping.advance` does. Raises FaultError or BotError."""
        if self._hosts:
            begun = np.flatnonzero(self.records[:, s.STATUS] == (s.ENDED if only == s.EVERY else only))
            self._run(only)
            self._ask_hosts(begun.tolist(), np.arange(self.count) if only == s.EVERY else begun)
        elif self.count > 1:
            self._run(only)
        else:
            call = self._calls[0]
            call.numbers[-1] = only
            if call.run():
                raise FaultError

    def _run(self, only: int) -> None:
        sights = address_of(self.sights), self.sights.size
        for call, share in zip(self._calls, self._threads.shares(), strict=True):
            call.numbers[-5:] = array("q", (*sights, *share, only))
        if self._threads.run([call.run for call in self._calls]):
            raise FaultError

    def _ask_hosts(self, begun: list[int], moved: NDArray[Any]) -> None:
        for seat, host in self._hosts.items():
            for slot in begun:
                host.begin(slot, stream(self.records.item(slot, s.SEED), self.records.item(slot, s.INDEX), seat + 1))
        while len(moved):
            for slot in moved[np.isin(self.records[moved, s.STATUS], (s.WAITING, s.HOSTED))].tolist():
                for seat, host in self._hosts.items():
                    if control.decides(self._view(slot), seat):
                        self._ask(host, slot, seat)
            moved = np.flatnonzero(self.records[:, s.STATUS] == s.HOSTED)
            self._run(s.HOSTED)

    def _ask(self, host: Host, slot: int, seat: int) -> None:
        game = self._view(slot)
        cells = host.choose([slot], [game.observe(seat) if host.bot.observes else self.seen_by(seat, slot)])
        try:
            control.submit(game, seat, self._variant.catalogue.action.assemble(game._world, cells.tolist()))
        except (IllegalActionError, ValueError) as error:
            raise BotError(slot, str(error)) from None

    def _view(self, slot: int, seat: int | None = None) -> Any:
        if (slot, seat) not in self._views:
            self._views[slot, seat] = self._table.view(self._cells, slot, seat)
        return self._views[slot, seat]

    def seen_by(self, seat: int, slot: int) -> Any:
        if not self._layout.stride:
            unpack(self._view(0), self._cells, self._store + self.records.item(slot, s.HOME))
            slot = 0
        control.copy_view(view := self._view(slot, seat), self._view(slot), seat)
        return view

    # Copies

    def _runs_in_use(self) -> Iterator[tuple[int, int]]:
        if not self._layout.stride:
            yield self._store, self.count * self._near
            for home in self.records[self.records[:, s.HOME] >= self.count * self._near, s.HOME].tolist():
                cells = np.frombuffer(self._cells, np.int64, self._layout.largest, 8 * (self._store + home))
                yield self._store + home, len(np.trim_zeros(cells, "b"))
            return
        fields = layout(self._variant.game_class).fields
        waiting = [(fields[name].offset, fields[name].shape.size) for name in ("_chosen", "_keys")]
        for slot in range(self.count):
            game = self._variant.view(self._cells[slot * self._layout.stride :][: self._layout.stride])
            bots = [(span.start, s.span_length(game, span, span.start)) for span in self._bot_spans]
            for start, length in (*state_runs(game), *waiting, *bots):
                yield slot * self._layout.stride + start, length

    def _save(self) -> tuple[Any, ...]:
        cells = [(start, self._cells[start : start + length].tobytes()) for start, length in self._runs_in_use()]
        log = self.log[: self.records[:, s.LOGGED].max()]
        arrays = self._whole, self._floats, self.masks, self.results, self.sights, log
        return cells, arrays, {seat: host.bots() for seat, host in self._hosts.items()}

    def _restore(self, cells: list[tuple[int, bytes]], arrays: Any, bots: dict[int, Any]) -> None:
        for start, content in cells:
            self._cells.cast("B")[8 * start : 8 * start + len(content)] = content
        self._table.install(self._cells[: self._store], self._variant)  # A bot's cells may hold addresses.
        ours: Any = self._whole, self._floats, self.masks, self.results, self.sights, self.log
        for array_here, saved in zip(ours, arrays, strict=True):
            array_here[: len(saved)] = saved
        for seat, host in self._hosts.items():
            host.resume(bots[seat])

    def another(self) -> Slots:
        """The same games, in a memory of their own. Nothing is compiled."""
        cells, arrays, bots = self._save()
        other = copy.copy(self)
        other._allocate()
        other._restore(cells, arrays, copy.deepcopy(bots))
        return other

    def dumps(self) -> tuple[str, bytes]:
        """A Python bot's class may be made for its seat, so it is named by that."""
        seats = {id(host.instance_class): seat for seat, host in self._hosts.items()}

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, thing: Any) -> int | None:
                return seats.get(id(thing))

        Pickler(file := io.BytesIO()).dump(self._save())
        return self._routine.digest, file.getvalue()

    def loads(self, dumped: tuple[str, bytes]) -> None:
        if dumped[0] != self._routine.digest:
            raise InputError(
                "This environment was pickled in mid-game, and its rules or rulewright have changed since."
            )
        hosts = self._hosts

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, seat: int) -> type:
                return hosts[seat].instance_class

        self._restore(*Unpickler(io.BytesIO(dumped[1])).load())
