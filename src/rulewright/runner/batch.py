"""Many compiled games at once, each advanced to the next decision that must come from outside."""

from __future__ import annotations

import copy
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

from rulewright.compiler import Buffer, FaultError
from rulewright.engine import control, shapes
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.dice import stream
from rulewright.engine.game import Game
from rulewright.engine.machine import address, elsewhere, peek, poke, store
from rulewright.engine.outcomes import Outcome
from rulewright.runner import stepper
from rulewright.runner.host import cell_parts
from rulewright.runner.seats import Seat, Seats
from rulewright.runner.table import Table

# What is kept for each slot. The seats' keys follow, and then the seats' rows among those asked.
STATUS, SEED, INDEX, OUTCOME, TURNS, OFFENDER, WINNERS, KEYS = range(8)
IDLE, STARTING, WAITING = range(3)
# The counters that lead the lists. The number asked of each seat follows.
CURSOR, ENDED, ASKED = range(3)


@dataclass(frozen=True)
class BatchLayout:
    """Not a NamedTuple, whose fields would be passed along as numbers and not compiled in."""

    stride: int
    sight_at: int
    width: int
    limits: tuple[tuple[int, int], ...]
    """The least and most that each cell of an action can be."""
    both: bool
    """A seat that does not observe is given the sight as well as its copy."""


class Ended(NamedTuple):
    slot: int
    seed: int
    index: int  # type: ignore[assignment]
    outcome: Outcome
    """PLAYING if the game broke off: by an illegal action if there is an `offender`, and otherwise by a fault."""
    turns: int
    offender: int | None
    winners: tuple[int, ...]
    payoffs: tuple[float, ...]
    """By seat. Empty if the game broke off."""


def cell_limits(part: shapes.Shape, catalogue: Catalogue) -> tuple[int, int]:
    match part:
        case shapes.Maybe(inner):
            least, most = cell_limits(inner, catalogue)
            return least, min(most + 1, 2**63 - 1)
        case shapes.Member():
            return 0, len(part.members) - 1
        case shapes.Named(cls):
            return 0, len(catalogue.family(cls)) - 1
        case shapes.Text():
            return 0, len(catalogue.texts) - 1
        case shapes.Whole():
            return 1 - 2**63, 2**63 - 1
    return 0, 1 if isinstance(part, shapes.Flag) else -1  # An address from outside is never taken.


def action_limits(catalogue: Catalogue) -> tuple[tuple[int, int], ...]:
    return tuple(
        cell_limits(part, catalogue)
        for part in cell_parts(getattr(catalogue.action, "inner", catalogue.action) or shapes.WHOLE)
    )


def _take_action(game: Game[Any], seat: Seat, plan: BatchLayout, actions: Any, row: int) -> bool:
    at = address(game._chosen) + seat.number * len(plan.limits)
    for offset, (least, most) in enumerate(plan.limits):
        cell = actions[row * len(plan.limits) + offset]
        is_answer = game._catalogue.asks and actions[row * len(plan.limits)] <= shapes.FIRST_ANSWER
        if not (least <= cell <= most or is_answer):
            return False
        poke(game, at + offset, cell)
    return control.accepts(game, seat.number, game._chosen[seat.number])


def _play_on(game: Game[Any], seats: Seats, plan: BatchLayout, record: int, records: Any, actions: Any) -> None:
    answered = records[record + STATUS] == WAITING
    if answered:
        for seat in seats:
            if seat.bot is None and control.decides(game, seat.number):
                row = records[record + KEYS + len(seats) + seat.number]
                if not _take_action(game, seat, plan, actions, row):
                    records[record + OFFENDER] = seat.number
                    return
    else:
        seed, index = records[record + SEED], records[record + INDEX]
        stepper.start(game, seats, seed, index)
        for seat in seats:
            records[record + KEYS + seat.number] = stream(seed, index, seat.number + 1)
    stepper.advance(game, seats, answered)


def _show(game: Any, seat: Seat, plan: BatchLayout, sights: Any, row: int, slots: int) -> None:
    if seat.observes or plan.both:
        store(game._catalogue.sight, game, plan.sight_at, game.observe(seat.number))
        for column in range(game._catalogue.sight.size):
            sights[(seat.number * game._catalogue.sight.size + column) * slots + row] = peek(
                game, plan.sight_at + column
            )
    if not seat.observes:
        control.copy_view(elsewhere(game, seat.world), game, seat.number)


def _advance(
    first: Game[Any],
    seats: Seats,
    plan: BatchLayout,
    records: Any,
    counts: Any,
    lists: Any,
    sights: Any,
    actions: Any,
    payoffs: Any,
) -> None:
    slots = len(records) // plan.width
    for slot in range(counts[CURSOR], slots):
        counts[CURSOR], record = slot, slot * plan.width
        if records[record + STATUS] == IDLE:
            continue
        game = elsewhere(first, slot * plan.stride)
        _play_on(game, seats, plan, record, records, actions)
        records[record + OUTCOME], records[record + TURNS] = game.outcome, game.turns
        if game._catalogue.scored and game.over:
            records[record + WINNERS] = game._winners
            for seat in seats:
                payoffs[slot * len(seats) + seat.number] = control.payoff_of(game, seat.number)
        if game.over or records[record + OFFENDER] >= 0:
            records[record + STATUS] = IDLE
            lists[counts[ENDED]] = slot
            counts[ENDED] += 1
            continue
        records[record + STATUS] = WAITING
        for seat in seats:
            if seat.bot is None and control.decides(game, seat.number):
                _show(game, seat, plan, sights, counts[ASKED + seat.number], slots)
        for seat in seats:
            if seat.bot is None and control.decides(game, seat.number):
                row = seat.number * slots + counts[ASKED + seat.number]
                records[record + KEYS + len(seats) + seat.number], lists[slots + row] = row, slot
                counts[ASKED + seat.number] += 1


@cache
def _plain_ending(number: int, sharers: int, seats: int) -> tuple[Outcome, tuple[int, ...], tuple[float, ...]]:
    """The outcome, the winners, and the payoffs of a game that has no scores."""
    outcome = Outcome(number)
    if outcome is Outcome.PLAYING:
        return outcome, (), ()
    winners = tuple(seat for seat in range(seats) if number == seat + 1 or sharers >> seat & 1)
    loss = 0.0 if outcome in (Outcome.DRAW, Outcome.UNFINISHED) else -1.0
    return outcome, winners, tuple(1.0 if seat in winners else loss for seat in range(seats))


class Batch:
    """`start` games in slots, then repeat: `advance`, and for each seat without a bot `asked`, look, and `answer`."""

    def __init__(self, table: Table, slots: int, *, both: bool = False) -> None:
        """`both` is for outside players of whom it is not known whether they observe."""
        catalogue, seats = table.variant.catalogue, len(table.seats)
        self.table, self.slots, both = table, slots, both and bool(catalogue.sight)
        self._plan = BatchLayout(table.stride, table.sight_at, KEYS + 2 * seats, action_limits(catalogue), both)
        self._columns = catalogue.sight.size if catalogue.sight else 0
        self._routine = table.routine(_advance, self._plan, *[Buffer("q")] * 5, Buffer("d"))
        self._allocate()

    def another(self) -> Self:
        """One like it with memory of its own, and no compiling."""
        other = copy.copy(self)
        other._allocate()
        return other

    def _allocate(self) -> None:
        slots, seats, plan = self.slots, len(self.table.seats), self._plan
        self.cells = self.table.memory(slots)
        sizes = (
            slots * plan.width,
            ASKED + seats,
            slots * (1 + seats),
            slots * seats * self._columns,
            slots * seats * len(plan.limits),
        )
        buffers = [memoryview(array("q", bytes(8 * size))) for size in sizes]
        self._records, self._counts, self._lists, self._sights, self._actions = buffers
        self._payoffs = array("d", bytes(8 * slots * seats))
        self._advance = self._routine.bind(self.cells, *buffers, self._payoffs)
        self._views: dict[tuple[int, int], Any] = {}

    def start(self, slot: int, seed: int, index: int) -> None:
        records, at = self._records, slot * self._plan.width
        records[at + STATUS], records[at + SEED], records[at + INDEX], records[at + OFFENDER] = (
            STARTING,
            seed,
            index,
            -1,
        )

    def stop(self, slot: int) -> None:
        self._records[slot * self._plan.width + STATUS] = IDLE

    def advance(self) -> list[Ended]:
        """Plays the answers, and starts what is to start. Returns the games that ended, whose slots are then free."""
        self._counts[:] = array("q", bytes(8 * len(self._counts)))
        faulted = []
        while True:
            try:
                self._advance()
                break
            except FaultError:
                faulted.append(self._counts[CURSOR])
                self.stop(faulted[-1])
                self._records[faulted[-1] * self._plan.width + OUTCOME] = Outcome.PLAYING
        return list(self._ended([*self._lists[: self._counts[ENDED]], *faulted]))

    def _ended(self, slots: list[int]) -> Iterator[Ended]:
        seats, scored = len(self.table.seats), self.table.variant.scored
        for slot in slots:
            at = slot * self._plan.width
            seed, index, number, turns, offender, sharers = self._records[at + SEED : at + KEYS]
            outcome, winners, payoffs = _plain_ending(number, sharers, seats)
            if payoffs and scored:
                payoffs = tuple(self._payoffs[slot * seats : (slot + 1) * seats])
            yield Ended(slot, seed, index, outcome, turns, None if offender < 0 else offender, winners, payoffs)

    def key(self, slot: int, seat: int) -> int:
        """The seat's own stream in that game, once it has started. The seed can be worked out from it."""
        return self._records[slot * self._plan.width + KEYS + seat]

    def turns(self, slot: int) -> int:
        return self._records[slot * self._plan.width + TURNS]

    def asked(self, seat: int) -> list[int]:
        """The slots in which the seat must decide now."""
        start = self.slots * (1 + seat)
        return self._lists[start : start + self._counts[ASKED + seat]].tolist()

    def sights(self, seat: int) -> list[memoryview]:
        """For a seat that observes: a column for each field of `observe`, and a row for each slot asked."""
        starts = ((seat * self._columns + column) * self.slots for column in range(self._columns))
        return [self._sights[start : start + self._counts[ASKED + seat]] for start in starts]

    def view(self, slot: int, seat: int) -> Any:
        """For any other seat: its copy of the game, up to date whenever it is asked."""
        if (slot, seat) not in self._views:
            self._views[slot, seat] = self.table.view(self.cells, slot, seat)
        return self._views[slot, seat]

    def answer(self, seat: int, cells: Any) -> None:
        """The cells of the seat's actions, one after another in the order asked, as a buffer of 64-bit integers."""
        start, width = seat * self.slots * len(self._plan.limits), len(self._plan.limits)
        self._actions[start : start + width * self._counts[ASKED + seat]] = memoryview(cells).cast("B").cast("q")
