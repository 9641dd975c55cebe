"""Plays a leg: up to LEG games between the same entrants, all at once, with one message to each for every step.

Games that are played together are allowed only what one game is, so none of them can have passed a limit unseen.
When they need more, or a process dies, nobody can say which game was to blame. The leg is then played again in
smaller groups, and at last one game at a time, so that only the guilty games are forfeited.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from rulewright.arena.contestants import Contestant
from rulewright.arena.entries import Entry
from rulewright.arena.limits import LEG, Cause, Forfeit, StoppedError
from rulewright.arena.pool import Pool
from rulewright.arena.protocols import Asked, Begun
from rulewright.arena.seeds import game_key, loading_key
from rulewright.arena.transcripts import RefusedError, Transcript, play_out
from rulewright.engine.bots import Bot
from rulewright.engine.errors import CompileError, PlayError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.batch import Batch, Ended
from rulewright.runner.match import Match
from rulewright.runner.players import Player, find_player, seated
from rulewright.runner.table import Table

HOPELESS, MOST_OVERRUNS, MOST_NAPS = 5, 10, 10
"""An entrant forfeits the rest of a leg once it has been stopped in its first HOPELESS games, or has passed a limit
in MOST_OVERRUNS, or has slept for MOST_NAPS times one game's allowance."""

GROUPS = LEG, 16, 1

Seating = tuple[int, ...]
"""For each seat, the number of the side that takes it."""
Lineup = tuple[Player, ...]
SWAPPING: tuple[Seating, ...] = (0, 1), (1, 0)
OUTSIDER = Player("", None)


class Result(NamedTuple):
    outcome: Outcome
    """PLAYING if it was forfeited."""
    turns: int
    forfeits: Mapping[int, Forfeit] = {}
    """By side."""
    fault: str | None = None
    """How the rules themselves failed. The outcome is then UNFINISHED."""


class Score(NamedTuple):
    wins: int
    """Those by the other's forfeit included."""
    losses: int
    draws: int
    forfeits: int


@dataclass
class Leg:
    first: int
    """The number of its first game."""
    results: list[Result]
    transcripts: list[Transcript]
    cpu: list[float]
    stops: list[int]
    """For each side, the games in which its process was stopped."""

    def score(self, side: int) -> Score:
        """Where two sides swap seats."""
        wins = losses = forfeits = 0
        for index, result in enumerate(self.results, self.first):
            if result.forfeits:
                forfeits, wins = forfeits + (side in result.forfeits), wins + (side not in result.forfeits)
            elif result.outcome in (Outcome.FIRST, Outcome.SECOND):
                won = (result.outcome - Outcome.FIRST + index) % 2 == side
                wins, losses = wins + won, losses + (not won)
        return Score(wins, losses, len(self.results) - wins - losses - forfeits, forfeits)


def inside_player(variant: Variant, entry: Entry) -> Player | None:
    """A bot that ships plays within the compiled game if it must study the game first, or is too slow otherwise."""
    if entry.path:
        return None
    player = find_player(variant, entry.bot)
    assert player.bot is not None
    studies = vars(Bot)["for_seat"].__func__ is not getattr(player.bot.for_seat, "__func__", None)
    return player if studies or player.bot.always_compiled else None


@dataclass
class _Side:
    entry: Entry
    inside: Player | None
    fresh: bool
    """It gets a new process, so that no earlier pairing can be why it fails."""
    contestant: Contestant | None = None
    transcript: Transcript = field(default_factory=Transcript)
    given_up: Forfeit | None = None
    cpu: float = 0.0
    slept: float = 0.0
    stops: int = 0
    overruns: int = 0
    told: int = 0
    """How many of the games that are over its process knows of, or never had."""


class Referee:
    """Any thread may `play`. `inside` names further bots to play compiled."""

    def __init__(self, pool: Pool, inside: Mapping[Entry, Player] | None = None) -> None:
        self.pool, self.variant = pool, pool.variant
        self._inside: dict[Entry, Player | None] = dict(inside or {})
        self._first: dict[Lineup, Batch] = {}
        self._free: dict[Lineup, list[Batch]] = {}
        self._lock = threading.Lock()

    def prepare(self, entries: Sequence[Entry], seatings: Sequence[Seating] = SWAPPING) -> list[Lineup]:
        """Compiles what these entrants need."""
        with self._lock:
            for entry in entries:
                if entry not in self._inside:
                    self._inside[entry] = inside_player(self.variant, entry)
            lineups = [tuple(self._inside[entries[side]] or OUTSIDER for side in seating) for seating in seatings]
            for lineup in lineups:
                if lineup not in self._first:
                    table = Table(self.variant, seated(self.variant, lineup))
                    for reason in table.reasons.values():
                        raise CompileError(reason)
                    self._first[lineup] = Batch(table, LEG, both=True)
                    self._free[lineup] = [self._first[lineup]]
        return lineups

    @contextmanager
    def _borrowed(self, lineups: list[Lineup]) -> Iterator[list[Batch]]:
        with self._lock:
            batches = [self._free[each].pop() if self._free[each] else self._first[each].another() for each in lineups]
        yield batches
        for lineup, batch in zip(lineups, batches, strict=True):
            self._free[lineup].append(batch)

    def play(
        self,
        entries: Sequence[Entry],
        seed: int,
        indexes: range,
        seatings: Sequence[Seating] = SWAPPING,
        barred: Mapping[str, Forfeit] | None = None,
        *,
        group: int = LEG,
        until_forfeit: bool = False,
    ) -> Leg:
        """Game `index` has seating number `index % len(seatings)`. Those `barred` forfeit without being started."""
        group, suspects = min(group, len(indexes)), set[int]()
        with self._borrowed(self.prepare(entries, seatings)) as batches:
            while True:
                sides = [
                    _Side(entry, self._inside[entry], number in suspects, given_up=(barred or {}).get(entry.name))
                    for number, entry in enumerate(entries)
                ]
                try:
                    return _Playing(self.pool, sides, batches, seatings, seed, indexes).run(group, until_forfeit)
                except StoppedError as error:
                    suspects |= {number for number, side in enumerate(sides) if side.stops}
                    slow = error.forfeit.cause is Cause.TIMEOUT
                    group = max(size for size in GROUPS if size < group) if slow else 1


class _Playing:
    def __init__(
        self,
        pool: Pool,
        sides: list[_Side],
        batches: list[Batch],
        seatings: Sequence[Seating],
        seed: int,
        indexes: range,
    ) -> None:
        self._pool, self._sides, self._batches, self._seatings = pool, sides, batches, seatings
        self._seed, self._indexes, self._variant = seed, indexes, pool.variant
        self._results: dict[int, Result] = {}
        self._live: set[int] = set()
        self._over: list[int] = []

    def run(self, size: int, until_forfeit: bool) -> Leg:
        """Raises StoppedError if a process is stopped while it has more than one game."""
        slots = range(len(self._indexes))
        try:
            for group in (slots[start : start + size] for start in slots[::size]):
                self._start_sides()
                if absent := {number: side.given_up for number, side in enumerate(self._sides) if side.given_up}:
                    self._results |= dict.fromkeys(group, Result(Outcome.PLAYING, 0, absent))
                else:
                    self._play(group)
                    self._judge(len(self._results))
                if until_forfeit and any(self._results[slot].forfeits for slot in group):
                    break
        finally:
            for slot in self._live:
                self._batches[self._lane(slot)].stop(slot)
            for side in self._sides:
                if side.contestant:
                    self._pool.give_back(side.contestant)
        sides = self._sides
        results = [self._results[slot] for slot in slots[: len(self._results)]]
        transcripts, cpu, stops = [s.transcript for s in sides], [s.cpu for s in sides], [s.stops for s in sides]
        return Leg(self._indexes.start, results, transcripts, cpu, stops)

    def _lane(self, slot: int) -> int:
        return self._indexes[slot] % len(self._seatings)

    def _start_sides(self) -> None:
        if any(side.given_up for side in self._sides):
            return
        for number, side in enumerate(self._sides):
            if side.contestant and not side.contestant.alive:
                self._pool.give_back(side.contestant)
                side.contestant = None
            if not (side.contestant or side.inside or side.given_up):
                side.told = len(self._over)
                key = loading_key(self._seed, self._indexes.start, number)
                try:
                    side.contestant = self._pool.take(side.entry, key, fresh=side.fresh or side.stops > 0)
                except StoppedError as error:
                    side.given_up, side.stops = error.forfeit, side.stops + 1

    def _judge(self, played: int) -> None:
        for number, side in enumerate(self._sides):
            last = self._results[played - 1].forfeits.get(number)
            if last and (side.stops == played >= HOPELESS or side.overruns >= MOST_OVERRUNS):
                told = f"Not played, as it had been stopped in {side.stops} games of this pairing. The last time:"
                side.given_up = Forfeit(last.cause, f"{told}\n{last.reason}")
            elif side.entry.path and side.slept > MOST_NAPS * self._pool.limits.sleep:
                side.given_up = Forfeit(Cause.TIMEOUT, "Not played, as it had slept for too long in this pairing.")

    def _play(self, slots: Sequence[int]) -> None:
        seed, indexes, limits = self._seed, self._indexes, self._pool.limits
        lanes = [self._lane(slot) for slot in slots]
        for slot, lane in zip(slots, lanes, strict=True):
            self._batches[lane].start(slot, seed, indexes[slot])
        self._live.update(slots)
        used = sorted(set(lanes))
        outside = [
            _Asking(number, side, side.contestant, [(self._batches[n], self._seatings[n].index(number)) for n in used])
            for number, side in enumerate(self._sides)
            if side.contestant
        ]
        for each in outside:
            seats = [seating.index(each.number) for seating in self._seatings]
            each.begun = [
                Begun(slot, seats[lane], game_key(seed, indexes[slot], seats[lane]))
                for slot, lane in zip(slots, lanes, strict=True)
            ]
        while self._live:
            for lane in used:
                for ended in self._batches[lane].advance():
                    played_out = ended.outcome is not Outcome.PLAYING
                    self._finish(ended.slot, Result(ended.outcome, ended.turns) if played_out else self._broken(ended))
            if not self._live:
                break
            failures: dict[int, dict[int, Forfeit]] = {}
            stopped = None
            for each in [each for each in outside if each.ask(self._over)]:
                try:
                    failed = each.collect(limits.time, limits.sleep)
                except StoppedError as error:
                    stopped, failed = error, {slots[0]: error.forfeit}
                    each.side.stops += 1
                    each.side.overruns += error.forfeit.cause in (Cause.TIMEOUT, Cause.RESOURCES)
                for slot in failed.keys() & self._live if failed else ():
                    failures.setdefault(slot, {})[each.number] = failed[slot]
            if stopped and len(slots) > 1:
                raise stopped
            for slot, forfeits in failures.items():
                batch = self._batches[self._lane(slot)]
                batch.stop(slot)
                self._finish(slot, Result(Outcome.PLAYING, batch.turns(slot), forfeits))

    def _finish(self, slot: int, result: Result) -> None:
        self._results[slot] = result
        self._live.remove(slot)
        self._over.append(slot)

    def _broken(self, ended: Ended) -> Result:
        """Says what was illegal. Where compiled code faulted instead, the game is gone over again, interpreted."""
        batch, seating = self._batches[self._lane(ended.slot)], self._seatings[self._lane(ended.slot)]
        if ended.offender is not None:
            cells = self._sides[seating[ended.offender]].transcript.last(ended.slot)
            reason = _illegal(batch.table.view(batch.cells, ended.slot), ended.offender, cells)
            return Result(Outcome.PLAYING, ended.turns, {seating[ended.offender]: Forfeit(Cause.ILLEGAL, reason)})
        actions = {seat: self._sides[side].transcript.actions(ended.slot) for seat, side in enumerate(seating)}
        try:
            match = Match(self._variant, batch.table.players, self._seed, ended.index, recorder=None)
            play_out(match, actions)
        except RefusedError as refused:
            forfeit = Forfeit(Cause.ILLEGAL, _illegal(match.game, refused.seat, refused.cells))
            return Result(Outcome.PLAYING, match.game.turns, {seating[refused.seat]: forfeit})
        except PlayError as error:
            return Result(Outcome.UNFINISHED, ended.turns, fault=str(error))
        if match.game.over:
            return Result(match.game.outcome, match.game.turns)
        return Result(Outcome.UNFINISHED, match.game.turns, fault="The rules passed a limit of compiled code.")


def _illegal(game: Any, seat: int, cells: list[int]) -> str:
    try:
        told = game.describe_action(seat, game._catalogue.action.assemble(game._world, cells))
    except Exception:  # A game's words need not cope with an action that its rules refuse.
        told = f"The action {cells}"
    if game.action_class is int and told != str(cells[0]):
        told = f"The action {cells[0]}, which players see as {told!r},"
    return f"{told} is not allowed here."


@dataclass
class _Asking:
    """One entrant through one group of games."""

    number: int
    side: _Side
    contestant: Contestant
    seats: list[tuple[Batch, int]]
    begun: list[Begun] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)
    cpu: float = 0.0
    slept: float = 0.0

    def ask(self, over: list[int]) -> bool:
        self.asked = [Asked(batch, seat, slots) for batch, seat in self.seats if (slots := batch.asked(seat))]
        if not (self.asked or self.begun):
            return False
        self.contestant.ask(self.begun, over[self.side.told :], self.asked)
        self.begun, self.side.told = [], len(over)
        return True

    def collect(self, time: float, sleep: float) -> dict[int, Forfeit]:
        contestant, side = self.contestant, self.side
        slots = [slot for part in self.asked for slot in part.slots]
        rows = len(slots) or 1
        try:
            cells, failed = contestant.answer(slots, time - self.cpu, sleep - self.slept)
        finally:
            side.cpu, side.slept = side.cpu + contestant.cpu, side.slept + contestant.slept
        self.cpu, self.slept = self.cpu + contestant.cpu, self.slept + contestant.slept
        side.transcript.slots.extend([-1 if slot in failed else slot for slot in slots] if failed else slots)
        side.transcript.cells += cells
        at, width = 0, len(cells) // rows
        for batch, seat, asked in self.asked:
            cast(Batch, batch).answer(seat, cells[at : (at := at + width * len(asked))])
        return failed
