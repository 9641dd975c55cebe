"""Plays a range of a seed's games in the fastest way that its players allow, and counts how they end."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine.dice import stream
from rulewright.engine.errors import PlayError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.machine import address, clear_cells, elsewhere
from rulewright.engine.outcomes import Outcome
from rulewright.engine.packing import differing_cells
from rulewright.engine.variant import Variant
from rulewright.runner import stepper
from rulewright.runner.batch import Batch, Ended
from rulewright.runner.collector import Collector, Sheet
from rulewright.runner.host import BotError, Host
from rulewright.runner.match import Match
from rulewright.runner.measures import Measure, measures_of
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats, begin_bots
from rulewright.runner.shared_state import SharedStateGuard
from rulewright.runner.table import Table
from rulewright.runner.tally import PLAYED, Counts, Tally, count_game

Engine = Literal["compiled", "mixed", "interpreted"]
SLOTS = 96


class _Run(NamedTuple):
    """What one call of `play` works on."""

    variant: Variant
    seed: int
    first: int
    end: int
    notes: Any
    counts: Counts
    redone: list[int]

    @property
    def buffers(self) -> tuple[Any, Any, Any]:
        return self.notes, self.counts.whole, self.counts.floats

    @property
    def next(self) -> int:
        """The number of the next game, where they are played in order."""
        return self.first + self.counts.whole[PLAYED]


@dataclass(frozen=True)
class _Noting:
    """What is done with each ended game. It is compiled in."""

    write: Any
    plan: Any
    measures: tuple[Measure, ...]


def _note(game: Game[Any], noting: _Noting, notes: Any, whole: Any, floats: Any, index: int, row: int) -> None:
    noting.write(game, noting.plan, notes, index, row)
    count_game(game, noting.measures, whole, floats)


def _play_games(
    game: Game[Any],
    seats: Seats,
    spare: Any,
    noting: _Noting,
    notes: Any,
    whole: Any,
    floats: Any,
    seed: int,
    first: int,
    end: int,
) -> None:
    """Goes on from where the counts say that it had got to."""
    kept = False
    for index in range(first + whole[PLAYED], end):
        kept = stepper.open_game(game, elsewhere(game, spare), stream(seed, index, 0), kept)
        begin_bots(game, seats, seed, index)
        stepper.advance(game, seats, False)
        _note(game, noting, notes, whole, floats, index, index - first)


class Simulator:
    """`players` must be `seated`. Making one compiles what is needed. Only a compiled one gains from threads."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        *,
        interpreted: bool = False,
        collector: type[Collector] | None = None,
    ) -> None:
        self.variant, self.players, self.collector = variant, list(players), (collector or Collector)(variant)
        self.reasons: dict[int, str] = {}
        self.engine: Engine = "interpreted"
        self._guard = SharedStateGuard(players)
        measures = measures_of(variant) if self.collector.measured else ()
        self._noting = _Noting(self.collector.write, self.collector.plan, measures)
        if interpreted:
            return
        mode, noting = self.collector.mode, (self._noting, Buffer("d"), Buffer("q"), Buffer("d"), int, int)
        self.table = Table(variant, players, mode=mode)
        self.reasons = self.table.reasons
        self.engine = "mixed" if self.reasons else "compiled"
        if self.reasons:
            self._batch = Batch(self.table, self.table.slots_within(SLOTS))
            self._routine = Routine(variant.catalogue, _note, *noting, mode=mode).load()
        else:
            self._own = threading.local()
            self._routine = self.table.routine(_play_games, self.table.stride, *noting, int, agree=self._agrees).load()

    def play(self, seed: int, first: int, end: int, variant: Variant | None = None) -> Tally:
        """Games `first` up to `end`, in this variant or in another with the same classes and seats."""
        run = self._run(variant := variant or self.variant, seed, first, end)
        getattr(self, f"_play_{self.engine}")(run)
        tally = run.counts.tally()
        tally.redone, tally.sheets = len(run.redone), [Sheet(first, run.notes)] if len(run.notes) else []
        if self.engine != "compiled":
            self._guard.played(variant, seed, end - first)
        return tally

    def _run(self, variant: Variant, seed: int, first: int, end: int) -> _Run:
        notes = self.collector.blank(end - first)
        return _Run(variant, seed, first, end, notes, Counts(variant, self._noting.measures), [])

    def _agrees(self, routine: Routine, variant: Variant, seed: int, index: int) -> bool:
        """Whether one game has the same last position and notes, compiled and interpreted."""
        ours, theirs = (self._run(variant, seed, index, index + 1) for _ in range(2))
        self.table.install(cells := self.table.memory(2), variant)
        try:
            routine(cells, *theirs.buffers, seed, index, index + 1)
            game = self._interpret(ours, index)
        except (FaultError, PlayError) as error:
            return isinstance(error, FaultError)
        same_notes = list(map(bytes, ours.buffers)) == list(map(bytes, theirs.buffers))
        return same_notes and not differing_cells(game, self.table.view(cells))

    def _play_interpreted(self, run: _Run) -> None:
        for index in range(run.first, run.end):
            self._interpret(run, index)

    def _interpret(self, run: _Run, index: int) -> Game[Any]:
        mode = self.collector.mode
        match = Match(run.variant, self.players, run.seed, index, recorder=None, mode=mode, compile_bots=False)
        self._note(run, index, match.run().game)
        return match.game

    def _rerun(self, run: _Run, index: int) -> None:
        with stepper.ONE_RERUN:
            match = stepper.rerun(run.variant, self.players, run.seed, index, mode=self.collector.mode)
            self._note(run, index, match.game)

    def _note(self, run: _Run, index: int, game: Game[Any]) -> None:
        seed = run.seed
        try:
            _note(game, self._noting, *run.buffers, index, index - run.first)
        except Exception as error:
            told = f"A payoff or measure failed after game {index} of seed {seed}:\n{describe_failure(error)}"
            raise PlayError(told, seed, index) from error

    def _redo(self, run: _Run, index: int, cells: memoryview, slot: int = 0) -> None:
        """Interpreted, a game that broke off either fails with a real traceback or shows its true result."""
        if self.collector.mode.audited:
            audit = self.table.view(cells, slot)._audit
            clear_cells(audit, address(audit), audit._cells)
        self._rerun(run, index)
        run.redone.append(index)

    def _play_compiled(self, run: _Run) -> None:
        own = self._own
        if not hasattr(own, "cells"):
            own.cells, own.variant = self.table.memory(2), self.variant  # The second keeps the opening.
        if own.variant is not run.variant:
            self.table.install(own.cells, run.variant)
            own.variant = run.variant
        while run.next < run.end:
            try:
                self._routine(own.cells, *run.buffers, run.seed, run.first, run.end)
            except FaultError:
                self._redo(run, run.next, own.cells)

    def _play_mixed(self, run: _Run) -> None:
        batch, indexes = self._batch, iter(range(run.first, run.end))
        if batch.table.variant is not run.variant:
            batch.table.install(batch.cells, run.variant)
            batch.table.variant = run.variant
        hosts = {seat: Host(run.variant, bot) for seat in self.reasons if (bot := self.players[seat].bot)}
        # One game goes ahead until it ends a turn, so that rules that never do are soon found out.
        free, held_back, playing = [0], list(range(1, batch.slots)), dict[int, int]()
        try:
            while run.next < run.end:
                started = dict(zip(free, indexes, strict=False))
                playing |= started
                for slot, index in started.items():
                    batch.start(slot, run.seed, index)
                free = []
                for ended in batch.advance():
                    free.append(ended.slot)
                    if ended.outcome is Outcome.PLAYING or not self._count(run, ended):
                        self._redo(run, ended.index, batch.cells, ended.slot)
                if held_back and (free or batch.turns(0)):
                    free, held_back = free + held_back, []
                for seat, host in hosts.items():
                    for slot in started:
                        host.begin(slot, batch.key(slot, seat))
                    self._answer(seat, host)
        except BotError as error:
            self._rerun(run, playing[error.slot])
            raise error.unrepeatable(self.players[seat].name, run.seed, playing[error.slot]) from error
        finally:
            for slot in playing:
                batch.stop(slot)

    def _count(self, run: _Run, ended: Ended) -> bool:
        """False if a payoff, a measure or the collector broke off."""
        if not (len(run.notes) or len(run.counts.floats) or run.variant.catalogue.reasons):
            run.counts.add_plain(ended.outcome, ended.turns)
            return True
        cells = self._batch.cells[ended.slot * self.table.stride :]
        try:
            self._routine(cells, *run.buffers, ended.index, ended.index - run.first)
        except FaultError:
            return False
        return True

    def _answer(self, seat: int, host: Host) -> None:
        batch, slots = self._batch, self._batch.asked(seat)
        if slots and host.bot.observes:
            batch.answer(seat, host.choose(slots, host.sights([column.tolist() for column in batch.sights(seat)])))
        elif slots:
            batch.answer(seat, host.choose(slots, [batch.view(slot, seat) for slot in slots]))
