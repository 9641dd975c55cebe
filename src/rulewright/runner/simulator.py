"""Plays a range of a seed's games in the fastest way that its players allow, and counts how they end."""

from __future__ import annotations

import threading
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import PlayError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.machine import address, clear_cells, elsewhere
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.batch import Batch, Ended
from rulewright.runner.collector import Collector, Sheet
from rulewright.runner.host import BotError, Host
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats, begin_bots, play_out
from rulewright.runner.shared_state import SharedStateGuard
from rulewright.runner.table import Table

Engine = Literal["compiled", "mixed", "interpreted"]
SLOTS = 96
_TURNS, _PLAYED = len(Outcome), len(Outcome) + 1


@dataclass
class Tally:
    counts: list[int] = field(default_factory=lambda: [0] * len(Outcome))
    """By Outcome."""
    turns: int = 0
    redone: int = 0
    """Games that passed a limit of compiled code, such as 64 bits, and were played interpreted instead."""
    sheets: list[Sheet] = field(default_factory=list)
    """Where there is a collector."""

    @property
    def games(self) -> int:
        return sum(self.counts)

    def count(self, outcome: Outcome, turns: int) -> None:
        self.counts[outcome] += 1
        self.turns += turns

    def add(self, other: Tally) -> None:
        self.counts = [ours + theirs for ours, theirs in zip(self.counts, other.counts, strict=True)]
        self.turns += other.turns
        self.redone += other.redone
        self.sheets += other.sheets


class _Run(NamedTuple):
    """What one call of `play` works on."""

    variant: Variant
    seed: int
    first: int
    end: int
    notes: Any
    tally: Tally


def _open(game: Game[Any], opening: Game[Any], key: int, kept: bool) -> bool:
    """Attaching rules is slow beside a short game, so a first position that needs no dice is kept and copied."""
    if kept:
        control.copy_state(game, opening)
        game.dice.seed(key)
        return True
    control.reset(game, key)
    if not game._catalogue.attaches or game._mode.audited or game.dice._state != key:
        return False
    control.copy_state(opening, game)
    return True


def _play_games(
    game: Game[Any],
    seats: Seats,
    spare: Any,
    write: Any,
    plan: Any,
    notes: Any,
    totals: Any,
    seed: int,
    first: int,
    end: int,
) -> None:
    """Goes on from where `totals` says that it had got to."""
    kept = False
    for index in range(first + totals[_PLAYED], end):
        kept = _open(game, elsewhere(game, spare), stream(seed, index, 0), kept)
        begin_bots(game, seats, seed, index)
        play_out(game, seats)
        write(game, plan, notes, index, index - first)
        totals[game.outcome] += 1
        totals[_TURNS] += game.turns
        totals[_PLAYED] += 1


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
        if interpreted:
            return
        mode, write, plan = self.collector.mode, self.collector.write, self.collector.plan
        self.table = Table(variant, players, mode=mode)
        self.reasons = self.table.reasons
        self.engine = "mixed" if self.reasons else "compiled"
        if self.reasons:
            self._batch = Batch(self.table, SLOTS)
            self._routine = Routine(variant.catalogue, write, plan, Buffer("d"), int, int, mode=mode).load()
        else:
            self._own = threading.local()
            given = self.table.stride, write, plan, Buffer("d"), Buffer("q"), int, int, int
            self._routine = self.table.routine(_play_games, *given).load()

    def play(self, seed: int, first: int, end: int, variant: Variant | None = None) -> Tally:
        """Games `first` up to `end`, in this variant or in another with the same classes and seats."""
        notes = self.collector.blank(end - first)
        tally = Tally(sheets=[Sheet(first, notes)] if len(notes) else [])
        getattr(self, f"_play_{self.engine}")(_Run(variant or self.variant, seed, first, end, notes, tally))
        if self.engine != "compiled":
            self._guard.played(variant or self.variant, seed, end - first)
        return tally

    def _play_interpreted(self, run: _Run) -> None:
        for index in range(run.first, run.end):
            self._interpret(run, index)

    def _interpret(self, run: _Run, index: int) -> None:
        collector, seed = self.collector, run.seed
        game = (
            Match(run.variant, self.players, seed, index, recorder=None, mode=collector.mode, compile_bots=False)
            .run()
            .game
        )
        try:
            collector.write(game, collector.plan, run.notes, index, index - run.first)
        except Exception as error:
            told = f"A measure failed after game {index} of seed {seed}:\n{describe_failure(error)}"
            raise PlayError(told, seed, index) from error
        run.tally.count(game.outcome, game.turns)

    def _redo(self, run: _Run, index: int, cells: memoryview, slot: int = 0) -> None:
        """Interpreted, a game that broke off either fails with a real traceback or shows its true result."""
        if self.collector.mode.audited:
            audit = self.table.view(cells, slot)._audit
            clear_cells(audit, address(audit), audit._cells)
        self._interpret(run, index)
        run.tally.redone += 1

    def _play_compiled(self, run: _Run) -> None:
        own, totals = self._own, array("q", [0] * (_PLAYED + 1))
        if not hasattr(own, "cells"):
            own.cells, own.variant = self.table.memory(2), self.variant  # The second keeps the opening.
        if own.variant is not run.variant:
            self.table.install(own.cells, run.variant)
            own.variant = run.variant
        while run.first + totals[_PLAYED] < run.end:
            try:
                self._routine(own.cells, run.notes, totals, run.seed, run.first, run.end)
            except FaultError:
                self._redo(run, run.first + totals[_PLAYED], own.cells)
                totals[_PLAYED] += 1
        run.tally.add(Tally(totals[:_TURNS].tolist(), totals[_TURNS]))

    def _play_mixed(self, run: _Run) -> None:
        batch, tally, indexes = self._batch, run.tally, iter(range(run.first, run.end))
        if batch.table.variant is not run.variant:
            batch.table.install(batch.cells, run.variant)
            batch.table.variant = run.variant
        hosts = {seat: Host(run.variant, bot) for seat in self.reasons if (bot := self.players[seat].bot)}
        free, playing = list(range(batch.slots)), dict[int, int]()
        try:
            while tally.games < run.end - run.first:
                started = dict(zip(free, indexes, strict=False))
                playing |= started
                for slot, index in started.items():
                    batch.start(slot, run.seed, index)
                free = []
                for ended in batch.advance():
                    free.append(ended.slot)
                    if ended.outcome is Outcome.PLAYING or (tally.sheets and not self._note(run, ended)):
                        self._redo(run, ended.index, batch.cells, ended.slot)
                    else:
                        tally.count(ended.outcome, ended.turns)
                for seat, host in hosts.items():
                    for slot in started:
                        host.begin(slot, batch.key(slot, seat))
                    self._answer(seat, host)
        except BotError as error:
            self._interpret(run, playing[error.slot])
            raise error.unrepeatable(self.players[seat].name, run.seed, playing[error.slot]) from error
        finally:
            for slot in playing:
                batch.stop(slot)

    def _note(self, run: _Run, ended: Ended) -> bool:
        """False if the collector broke off."""
        cells = self._batch.cells[ended.slot * self.table.stride :]
        try:
            self._routine(cells, run.notes, ended.index, ended.index - run.first)
        except FaultError:
            return False
        return True

    def _answer(self, seat: int, host: Host) -> None:
        batch, slots = self._batch, self._batch.asked(seat)
        if slots and host.bot.observes:
            batch.answer(seat, host.choose(slots, host.sights([column.tolist() for column in batch.sights(seat)])))
        elif slots:
            batch.answer(seat, host.choose(slots, [batch.view(slot, seat) for slot in slots]))
