"""Plays a leg: up to LEG games between the same entrants, all at once, with one message to each for every step.

Games that are played together are allowed only what one game is, so none of them can have passed a limit unseen.
When they need more, or a process dies, nobody can say which game was to blame. Those games are then played again in
smaller groups, and at last one at a time, so that only the guilty games are forfeited.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rulewright.arena import schedule
from rulewright.arena.contestants import Contestant
from rulewright.arena.entries import Entry
from rulewright.arena.lanes import Lane, ViewPacker
from rulewright.arena.legs import Leg, Result
from rulewright.arena.limits import LEG, NOT_PLAYED, Cause, Forfeit, StoppedError
from rulewright.arena.pool import Pool
from rulewright.arena.protocols import Asked, Begun
from rulewright.arena.schedule import Seating
from rulewright.arena.seeds import game_key, loading_key
from rulewright.arena.transcripts import RefusedError, Transcript, answers
from rulewright.engine import control
from rulewright.engine.bots import Bot
from rulewright.engine.errors import CompileError, DefinitionError, PlayError
from rulewright.engine.mistakes import ships
from rulewright.engine.outcomes import Ending, Outcome
from rulewright.engine.shapes import FIRST_ANSWER
from rulewright.engine.variant import Variant
from rulewright.runner import stepper
from rulewright.runner.batch import Ended
from rulewright.runner.players import Player, find_player, seated
from rulewright.runner.table import Table

HOPELESS, MOST_STOPS, MOST_NAPS = 5, 10, 10
"""An entrant forfeits the rest of a leg once it has been stopped in its first HOPELESS games, or in MOST_STOPS, or
has slept for MOST_NAPS times one game's allowance."""

_SMALL_GROUP = 16
_LEG_BYTES = 128 << 20
"""The memory for the games of one leg. Those of a bot such as `mcts` are so large that few are played at once."""

Lineup = tuple[Player, ...]
OUTSIDER = Player("", None)


def inside_player(variant: Variant, entry: Entry) -> Player | None:
    """A bot that ships plays within the compiled game if it must study the game first, or is too slow otherwise."""
    if entry.path:
        return None
    player = find_player(variant, entry.bot)
    assert player.bot is not None
    studies = vars(Bot)["for_seat"].__func__ is not getattr(player.bot.for_seat, "__func__", None)
    # In a game that attaches rules, whatever reads the game is slow.
    is_slow = (
        variant.catalogue.attaches and ships(variant.game_class) and player.bot.trusted and not player.bot.observes
    )
    return player if studies or is_slow or player.bot.always_compiled else None


@dataclass
class _Side:
    entry: Entry
    inside: Player | None
    fresh: bool
    """It gets a new process, so that no earlier pairing can be why it fails."""
    given_up: Forfeit | None
    contestant: Contestant | None = None
    transcript: Transcript = field(default_factory=Transcript)
    cpu: float = 0.0
    slept: float = 0.0
    stops: int = 0
    told: int = 0
    """How many of the games that are over its process knows of, or never had."""


class Referee:
    """Any thread may `play`. Game `index` has seating number `index % len(seatings)`.

    `inside` names further bots to play compiled. `note` is shown each game that has ended.
    """

    def __init__(
        self,
        pool: Pool,
        seatings: Sequence[Seating] = (),
        inside: Mapping[Entry, Player] | None = None,
        note: Callable[[Any], object] | None = None,
    ) -> None:
        self.pool, self.variant, self.note = pool, pool.variant, note
        self.seatings = seatings or schedule.seatings(pool.variant.seats)
        self._inside: dict[Entry, Player | None] = dict(inside or {})
        self._first: dict[Lineup, Lane] = {}
        self._free: dict[Lineup, list[Lane]] = {}
        self._lock, self._packer = threading.Lock(), ViewPacker(self.variant)

    def prepare(self, entries: Sequence[Entry]) -> list[Lineup]:
        """Compiles what these entrants need."""
        with self._lock:
            for entry in entries:
                if entry not in self._inside:
                    self._inside[entry] = inside_player(self.variant, entry)
            lineups = [tuple(self._inside[entries[side]] or OUTSIDER for side in each) for each in self.seatings]
            for lineup in lineups:
                if lineup not in self._first:
                    table = Table(self.variant, seated(self.variant, lineup))
                    for reason in table.reasons.values():
                        raise CompileError(reason)
                    slots = table.slots_within(-(-LEG // len(lineups)), _LEG_BYTES // len(lineups))
                    self._first[lineup] = Lane(table, slots, self._packer)
                    self._free[lineup] = [self._first[lineup]]
        return lineups

    @contextmanager
    def _borrowed(self, lineups: list[Lineup]) -> Iterator[list[Lane]]:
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
        *,
        barred: Mapping[int, Forfeit] | None = None,
        fresh: Collection[int] = (),
        group: int = LEG,
        until_forfeit: bool = False,
    ) -> Leg:
        """The sides that are `barred` forfeit without being started. Those in `fresh` get a new process."""
        with self._borrowed(self.prepare(entries)) as batches:
            sides = [
                _Side(entry, self._inside[entry], number in fresh, (barred or {}).get(number))
                for number, entry in enumerate(entries)
            ]
            group = min(group, min(batch.slots for batch in batches) * len(batches))
            return _Playing(self, sides, batches, seed, indexes, until_forfeit).run(group)


class _Playing:
    """A game's number is its place in the leg. Each seating has a batch, or lane, in which the game has a slot."""

    def __init__(
        self, referee: Referee, sides: list[_Side], batches: list[Lane], seed: int, indexes: range, until_forfeit: bool
    ) -> None:
        self._pool, self._variant, self._seatings = referee.pool, referee.variant, referee.seatings
        self._sides, self._batches, self._seed, self._indexes = sides, batches, seed, indexes
        self._until_forfeit, self._forfeited = until_forfeit, False
        self._results: dict[int, Result] = {}
        self._note, self._notes = referee.note, dict[int, object]()
        self._live: dict[int, tuple[int, int]] = {}
        """The lane and slot of each game under way."""
        self._over: list[int] = []

    def run(self, size: int) -> Leg:
        sides, barred = self._sides, [side.given_up for side in self._sides]
        try:
            self._play_in_groups(range(len(self._indexes)), size)
        finally:
            self._let_go()
        return Leg(
            *(self._seed, self._indexes.start, [self._results[number] for number in range(len(self._results))]),
            *([side.transcript for side in sides], [side.cpu for side in sides], [side.stops for side in sides]),
            {number: side.given_up for number, side in enumerate(sides) if side.given_up and not barred[number]},
            list(self._notes.values()),
        )

    def _play_in_groups(self, numbers: range, size: int) -> None:
        failures = 0
        for group in (numbers[start : start + size] for start in range(0, len(numbers), size)):
            if self._until_forfeit and self._forfeited:
                return
            self._start_sides()
            if absent := {number: side.given_up for number, side in enumerate(self._sides) if side.given_up}:
                self._results |= dict.fromkeys(group, Result.forfeited(0, absent, len(self._sides)))
            elif (failures > 1 and len(group) > 1) or not self._play_together(group):
                failures += 1
                self._play_in_groups(group, _SMALL_GROUP if len(group) > _SMALL_GROUP else 1)
            self._forfeited = self._until_forfeit and any(each.forfeits for each in self._results.values())

    def _play_together(self, group: range) -> bool:
        """False, with nothing kept, if a process is stopped while it has more than one game."""
        marks = [(len(side.transcript.slots), len(side.transcript.cells)) for side in self._sides]
        if self._play(group):
            self._judge(group[-1])
            return True
        self._let_go()  # They have seen these dice, so all begin again.
        for number in group:
            self._results.pop(number, None)
        for side, (rows, cells) in zip(self._sides, marks, strict=True):
            del side.transcript.slots[rows:], side.transcript.cells[cells:]
        return False

    def _let_go(self) -> None:
        for lane, slot in self._live.values():
            self._batches[lane].stop(slot)
        self._live.clear()
        for side in self._sides:
            if contestant := side.contestant:
                side.contestant, side.fresh = None, not contestant.alive
                self._pool.give_back(contestant)

    def _start_sides(self) -> None:
        if any(side.given_up for side in self._sides):
            return
        for number, side in enumerate(self._sides):
            if side.contestant and not side.contestant.alive:
                self._pool.give_back(side.contestant)
                side.contestant, side.fresh = None, True
            if not (side.contestant or side.inside):
                side.told = len(self._over)
                key = loading_key(self._seed, self._indexes.start, number)
                try:
                    side.contestant = self._pool.take(side.entry, key, fresh=side.fresh)
                except StoppedError as error:
                    side.given_up, side.stops = error.forfeit, side.stops + 1

    def _judge(self, latest: int) -> None:
        for number, side in enumerate(self._sides):
            last = self._results[latest].forfeits.get(number)
            if last and (side.stops == len(self._results) >= HOPELESS or side.stops >= MOST_STOPS):
                told = f"{NOT_PLAYED} had been stopped in {side.stops} games of this pairing. The last time:"
                side.given_up = Forfeit(last.cause, f"{told}\n{last.reason}")
            elif side.entry.path and side.slept > MOST_NAPS * self._pool.limits.sleep:
                side.given_up = Forfeit(Cause.TIMEOUT, f"{NOT_PLAYED} had slept for too long in this pairing.")

    def _begin(self, group: range) -> tuple[dict[int, range], list[_Asking]]:
        """The numbers of each lane's games, by slot, and the entrants to be asked."""
        seed, indexes, count = self._seed, self._indexes, len(self._seatings)
        lanes = {indexes[number] % count: group[at::count] for at, number in enumerate(group[:count])}
        for lane, numbers in lanes.items():
            for slot, number in enumerate(numbers):
                self._batches[lane].start(slot, seed, indexes[number])
                self._live[number] = lane, slot
        outside = []
        for place, side in enumerate(self._sides):
            if side.contestant:
                seats = [seating.index(place) for seating in self._seatings]
                own = [seats[indexes[number] % count] for number in group]
                begun = Begun(list(group), own, list(map(game_key, [seed] * len(own), indexes[group.start :], own)))
                parts = [(self._batches[lane], seats[lane], list(numbers)) for lane, numbers in lanes.items()]
                outside.append(_Asking(place, side, side.contestant, parts, begun))
        return lanes, outside

    def _play(self, group: range) -> bool:
        (lanes, outside), limits = self._begin(group), self._pool.limits
        while True:
            for lane, numbers in lanes.items():
                for ended in self._batches[lane].advance():
                    self._finish(numbers[ended.slot], self._result(lane, numbers[ended.slot], ended))
            if not self._live:
                return True
            failures: dict[int, dict[int, Forfeit]] = {}
            stopped = False
            for each in [each for each in outside if each.ask(self._over)]:
                try:
                    failed = each.collect(limits.time, limits.sleep)
                except StoppedError as error:
                    stopped, failed = True, {group[0]: error.forfeit}
                    each.side.stops += len(group) == 1
                for number in failed.keys() & self._live.keys() if failed else ():
                    failures.setdefault(number, {})[each.number] = failed[number]
            if stopped and len(group) > 1:
                return False
            for number, forfeits in failures.items():
                lane, slot = self._live[number]
                self._batches[lane].stop(slot)
                self._finish(number, Result.forfeited(self._batches[lane].turns(slot), forfeits, len(self._sides)))

    def _finish(self, number: int, result: Result) -> None:
        self._results[number] = result
        del self._live[number]
        self._over.append(number)

    def _result(self, lane: int, number: int, ended: Ended) -> Result:
        """Where compiled code faulted, the game is gone over again, interpreted."""
        batch, seating = self._batches[lane], self._seatings[lane]
        if ended.outcome is not Outcome.PLAYING:
            if self._note:
                self._notes[number] = self._note(batch.table.view(batch.cells, ended.slot))
            return self._ending(ended.outcome, ended, seating)
        if ended.offender is not None:
            cells = self._sides[seating[ended.offender]].transcript.last(number)
            return _illegal(batch.table.view(batch.cells, ended.slot), seating, ended.offender, cells)
        actions = {seat: self._sides[side].transcript.actions(number) for seat, side in enumerate(seating)}
        try:
            match = stepper.rerun(self._variant, batch.table.players, self._seed, ended.index, answer=answers(actions))
            if ending := match.ending():
                if self._note:
                    self._notes[number] = self._note(match.game)
                return self._ending(match.game.outcome, ending, seating)
        except RefusedError as refused:
            return _illegal(refused.game, seating, refused.seat, refused.cells)
        except (PlayError, DefinitionError) as error:
            return Result(Outcome.UNFINISHED, ended.turns, fault=str(error))
        return Result(Outcome.UNFINISHED, match.game.turns, fault="The rules passed a limit of compiled code.")

    def _ending(self, outcome: Outcome, ending: Ended | Ending, seating: Seating) -> Result:
        winners = 0
        for seat in ending.winners:
            winners |= 1 << seating[seat]
        if not self._variant.scored:
            return Result(outcome, ending.turns, winners)
        payoffs = tuple(ending.payoffs[seating.index(side)] for side in range(len(seating)))
        return Result(outcome, ending.turns, winners, payoffs)


def _illegal(game: Any, seating: Seating, seat: int, cells: list[int]) -> Result:
    try:
        told = control.explain_refusal(game, seat, game._catalogue.action.assemble(game._world, cells))
    except Exception:  # A game's words need not cope with an action that its rules refuse.
        told = f"The action {cells} is not allowed here."
    if game.action_class is int and cells[0] > FIRST_ANSWER and not told.startswith(f"{cells[0]} "):
        told = f"The action {cells[0]}: {told}"
    forfeit = Forfeit(Cause.ILLEGAL, told)
    return Result.forfeited(game.turns, {seating[seat]: forfeit}, len(seating))


@dataclass
class _Asking:
    """One entrant through one group of games."""

    number: int
    side: _Side
    contestant: Contestant
    lanes: list[tuple[Lane, int, list[int]]]
    """Each with its seat there, and the number of the game in each slot."""
    begun: Begun | None
    asked: list[Asked] = field(default_factory=list)
    games: list[int] = field(default_factory=list)
    cpu: float = 0.0
    slept: float = 0.0

    def ask(self, over: list[int]) -> bool:
        self.asked, self.games = [], []
        for batch, seat, numbers in self.lanes:
            if slots := batch.asked(seat):
                self.asked.append(Asked(batch, seat, slots))
                self.games += map(numbers.__getitem__, slots)
        if not (self.asked or self.begun):
            return False
        self.contestant.ask(self.begun, over[self.side.told :], self.games, self.asked)
        self.begun, self.side.told = None, len(over)
        return True

    def collect(self, time: float, sleep: float) -> dict[int, Forfeit]:
        contestant, side, games = self.contestant, self.side, self.games
        try:
            cells, failed = contestant.answer(games, time - self.cpu, sleep - self.slept)
        finally:
            side.cpu, side.slept = side.cpu + contestant.cpu, side.slept + contestant.slept
        self.cpu, self.slept = self.cpu + contestant.cpu, self.slept + contestant.slept
        side.transcript.slots.fromlist([-1 if game in failed else game for game in games] if failed else games)
        side.transcript.cells += cells
        at, width = 0, len(cells) // (len(games) or 1)
        for batch, seat, slots in self.asked:
            batch.answer(seat, cells[at : (at := at + width * len(slots))])  # type: ignore[attr-defined]
        return failed
