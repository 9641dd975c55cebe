"""Plays a range of a seed's games in the fastest way that its players allow, and counts how they end."""

from __future__ import annotations

import threading
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rulewright.compiler import Buffer, FaultError
from rulewright.engine.errors import PlayError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game, Outcome
from rulewright.engine.machine import address, clear_cells
from rulewright.engine.variant import PLAIN, Variant
from rulewright.runner.batch import Batch
from rulewright.runner.host import BotError, Host
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.scribe import Scribe, Sheet
from rulewright.runner.seats import Seats, play_game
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
    """Where there is a scribe."""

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


def _play_games(game: Game[Any], seats: Seats, totals: Any, seed: int, first: int, end: int) -> None:
    for index in range(first, end):
        play_game(game, seats, seed, index)
        totals[game.outcome] += 1
        totals[_TURNS] += game.turns
        totals[_PLAYED] += 1


def _play_and_note(
    game: Game[Any],
    seats: Seats,
    write: Any,
    plan: Any,
    notes: Any,
    row: int,
    totals: Any,
    seed: int,
    first: int,
    end: int,
) -> None:
    for index in range(first, end):
        play_game(game, seats, seed, index)
        write(game, plan, notes, index, row + index - first)
        totals[game.outcome] += 1
        totals[_TURNS] += game.turns
        totals[_PLAYED] += 1


def _note(game: Game[Any], seats: Seats, write: Any, plan: Any, notes: Any, index: int, row: int) -> None:
    write(game, plan, notes, index, row)


class Simulator:
    """`players` must be `seated`. Making one compiles what is needed. Only a compiled one gains from threads."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        *,
        interpreted: bool = False,
        scribe: type[Scribe] | None = None,
    ) -> None:
        self.variant, self.players = variant, list(players)
        self.scribe, self.mode = scribe and scribe(variant), scribe.mode if scribe else PLAIN
        self.reasons: dict[int, str] = {}
        self.engine: Engine = "interpreted"
        self._own = threading.local()
        if interpreted:
            return
        self.table = Table(variant, players, mode=self.mode)
        self.reasons = self.table.reasons
        self.engine = "mixed" if self.reasons else "compiled"
        noting = (self.scribe.write, self.scribe.plan, Buffer("d"), int) if self.scribe else ()
        if self.reasons:
            self._batch = Batch(self.table, SLOTS)
            if noting:
                self._routine = self.table.routine(_note, *noting, int).load()
        elif noting:
            self._routine = self.table.routine(_play_and_note, *noting, Buffer("q"), int, int, int).load()
        else:
            self._routine = self.table.routine(_play_games, Buffer("q"), int, int, int).load()

    def play(self, seed: int, first: int, end: int, variant: Variant | None = None) -> Tally:
        """Games `first` up to `end`, in this variant or in another with the same classes and seats."""
        way: Callable[[Variant, int, int, int], Tally] = getattr(self, f"_play_{self.engine}")
        self._own.sheet = sheet = self.scribe and Sheet(first, self.scribe.blank(end - first))
        tally = way(variant or self.variant, seed, first, end)
        tally.sheets = [sheet] if sheet else []
        return tally

    def _play_interpreted(self, variant: Variant, seed: int, first: int, end: int) -> Tally:
        tally = Tally()
        for index in range(first, end):
            match = Match(variant, self.players, seed, index, recorder=None, mode=self.mode, compile_bots=False)
            game = match.run().game
            if self.scribe:
                try:
                    self.scribe.write(
                        game, self.scribe.plan, self._own.sheet.notes, index, index - self._own.sheet.first
                    )
                except Exception as error:
                    told = f"A measure failed after game {index} of seed {seed}:\n{describe_failure(error)}"
                    raise PlayError(told, seed, index) from error
            tally.count(game.outcome, game.turns)
        return tally

    def _redo(self, variant: Variant, seed: int, index: int, tally: Tally, slot: int = 0) -> None:
        """Interpreted, a game that broke off either fails with a real traceback or shows its true result."""
        if self.mode.audited:
            audit = self.table.view(self._batch.cells if self.reasons else self._own.cells, slot).audit
            clear_cells(audit, address(audit), audit._cells)
        tally.add(self._play_interpreted(variant, seed, index, index + 1))
        tally.redone += 1

    def _play_compiled(self, variant: Variant, seed: int, first: int, end: int) -> Tally:
        own, tally, totals = self._own, Tally(), array("q", [0] * (_PLAYED + 1))
        if not hasattr(own, "cells"):
            own.cells, own.variant = self.table.memory(), self.variant
        if own.variant is not variant:
            self.table.install(own.cells, variant)
            own.variant = variant
        while (index := first + totals[_PLAYED] + tally.redone) < end:
            try:
                noting = (own.sheet.notes, index - first) if own.sheet else ()
                self._routine(own.cells, *noting, totals, seed, index, end)
            except FaultError:
                self._redo(variant, seed, first + totals[_PLAYED] + tally.redone, tally)
        tally.add(Tally(totals[:_TURNS].tolist(), totals[_TURNS]))
        return tally

    def _play_mixed(self, variant: Variant, seed: int, first: int, end: int) -> Tally:
        batch, tally, indexes = self._batch, Tally(), iter(range(first, end))
        if batch.table.variant is not variant:
            batch.table.install(batch.cells, variant)
            batch.table.variant = variant
        hosts = {seat: Host(variant, bot) for seat in self.reasons if (bot := self.players[seat].bot)}
        free, playing = list(range(batch.slots)), dict[int, int]()
        try:
            while tally.games < end - first:
                started = dict(zip(free, indexes, strict=False))
                playing |= started
                for slot, index in started.items():
                    batch.start(slot, seed, index)
                free = []
                for ended in batch.advance():
                    free.append(ended.slot)
                    if ended.outcome is Outcome.PLAYING or (self.scribe and not self._noted(ended.slot, ended.index)):
                        self._redo(variant, seed, ended.index, tally, ended.slot)
                    else:
                        tally.count(ended.outcome, ended.turns)
                for seat, host in hosts.items():
                    for slot in started:
                        host.begin(slot, batch.key(slot, seat))
                    self._answer(seat, host)
        except BotError as error:
            self._redo(variant, seed, playing[error.slot], tally)
            raise error.unrepeatable(self.players[seat].name, seed, playing[error.slot]) from error
        finally:
            for slot in playing:
                batch.stop(slot)
        return tally

    def _noted(self, slot: int, index: int) -> bool:
        sheet = self._own.sheet
        try:
            self._routine(self._batch.cells[slot * self.table.stride :], sheet.notes, index, index - sheet.first)
        except FaultError:
            return False
        return True

    def _answer(self, seat: int, host: Host) -> None:
        batch, slots = self._batch, self._batch.asked(seat)
        if slots and host.bot.observes:
            batch.answer(seat, host.choose(slots, host.sights([column.tolist() for column in batch.sights(seat)])))
        elif slots:
            batch.answer(seat, host.choose(slots, [batch.view(slot, seat) for slot in slots]))
