"""One run of a tournament: the trials of new entrants, and then whatever games the database lacks."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple, TypeVar

from rulewright.arena import schedule, trials
from rulewright.arena.database import FILLER, Database, Entrant
from rulewright.arena.entries import Entry
from rulewright.arena.legs import Leg
from rulewright.arena.limits import LEG, Cause, Forfeit
from rulewright.arena.pool import Pool
from rulewright.arena.referee import Referee
from rulewright.arena.roster import Roster
from rulewright.arena.seeds import table_seed
from rulewright.runner.workers import in_threads

T = TypeVar("T")

MOST_ABANDONED = 3
"""An entrant that has had to be given up on at so many tables is barred."""
_FEWEST_FORFEITS = 10
"""Fewer could be bad luck, and are no reason to bar an entrant that has finished no game."""
_SAVE_SECONDS = 0.25
"""Legs are stored together at most so often, since each time waits for the disk."""


class _Task(NamedTuple):
    table: int
    sides: tuple[int, ...]
    indexes: range

    def legs(self) -> Iterator[_Task]:
        start, end = self.indexes.start, self.indexes.stop
        for first in range(start - start % LEG, end, LEG):
            yield self._replace(indexes=range(max(first, start), min(first + LEG, end)))


class _Played(NamedTuple):
    leg: Leg
    actions: list[bytes]
    barred: dict[int, Forfeit]


class Run:
    def __init__(
        self, database: Database, pool: Pool, roster: Roster, jobs: int, progress: Callable[[int, int], None]
    ) -> None:
        self._database, self._pool, self._roster, self._jobs, self._progress = database, pool, roster, jobs, progress
        self._settings, self._referee = database.begun(), Referee(pool)
        self._key: int | str = self._settings["key"]
        self._playable = {entry.name: entry for entry in roster.entries if entry.name not in roster.absent}
        self._entries: dict[int, Entry] = {}
        self._barred: dict[int, Forfeit] = {}
        self._abandoned: defaultdict[int, set[int]] = defaultdict(set)
        self._unsaved: list[tuple[_Task, _Played]] = []
        self._saved_at, self._done, self._total = 0.0, 0, 0
        self.new_games, self.new_turns, self.seconds = 0, 0, 0.0

    def play(self) -> None:
        self._admit_mended()
        untried = [each for each in self._entrants() if not each.tried and self._entries[each.id].path]
        if not (untried or self._next_tasks()):
            return
        self._compile()
        began = time.perf_counter()
        try:
            self._progress(self._done, self._total or 1)
            self._hold_trials(untried)
            samples = self._take_samples(self._next_tasks())
            while tasks := self._next_tasks():
                self._play_legs(tasks)
            self._compare_samples(samples)
        finally:
            self._save()
            self.seconds = time.perf_counter() - began

    def _compile(self) -> None:
        """What a student's bot needs against each kind of opponent. Progress is shown only for this thread."""
        entries = list(self._playable.values())
        students = [entry for entry in entries if entry.path][:2]
        for entry in [*students[1:], trials.SPARRING, *(entry for entry in entries if not entry.path)]:
            for student in students[:1]:
                self._referee.prepare([entry, *[student] * (self._settings["seats"] - 1)])
        if not students:
            self._referee.prepare([*entries, *[trials.SPARRING] * self._settings["seats"]])

    def _entrants(self) -> list[Entrant]:
        """Those whose files are at hand."""
        found = [each for each in self._database.entrants() if each.name in self._playable]
        self._entries = {FILLER: trials.SPARRING} | {each.id: self._playable[each.name] for each in found}
        self._barred = {each.id: each.barred for each in found if each.barred}
        return found

    def _each(self, work: Callable[[Entry], T], ids: Iterable[int]) -> Iterator[tuple[int, T]]:
        with closing(in_threads(lambda key: work(self._entries[key]), iter(ids), self._jobs)) as finished:
            yield from finished

    def _admit_mended(self) -> None:
        """Those that did not load and now do, as when the library or program that they need has been installed."""
        failed = [each.id for each in self._entrants() if each.barred and each.barred.cause is Cause.LOAD]
        verdicts = list(self._each(lambda entry: trials.load_failure(self._pool, entry, self._key), failed))
        for key in failed:
            self._pool.printed(self._entries[key].name)
        if mended := [self._entries[key].name for key, failure in verdicts if not failure]:
            with self._database:
                self._database.disown(mended)
                self._database.enter(self._roster.entries)

    def _hold_trials(self, entrants: list[Entrant]) -> None:
        ids = [each.id for each in entrants]
        for key, verdict in self._each(lambda entry: trials.trial(self._referee, entry, self._key), ids):
            with self._database:
                self._database.add_trial(key, verdict)
                self._database.add_log(key, self._pool.printed(self._entries[key].name))

    def _next_tasks(self) -> list[_Task]:
        while True:
            self._lay_tables()
            tasks = self._tasks()
            if self._done < self._total or not (self._settings["by_payoff"] and self._bar_hopeless()):
                return tasks

    def _bar_hopeless(self) -> bool:
        """One that finishes no game would lift the others' means. Only the worst, which may have spoilt theirs."""
        query = """
            SELECT entrant, sum(forfeits) FROM counted JOIN scores ON leg = id GROUP BY entrant
            HAVING sum(wins + losses + draws) = sum(walkovers) AND sum(forfeits) >= ?
            ORDER BY 1.0 * sum(forfeits) / sum(games) DESC, (SELECT name FROM entrants WHERE entrants.id = entrant)
        """
        commonest = """
            SELECT cause, text FROM troubles JOIN counted ON counted.id = leg JOIN reasons ON reasons.id = reason
            WHERE entrant = ? GROUP BY reason ORDER BY sum(troubles.games) DESC, text
        """
        for key, forfeits in self._database.rows(query, _FEWEST_FORFEITS):
            if key in self._entries and self._entries[key].path:
                cause, reason = self._database.rows(commonest, key)[0]
                told = f"Barred, as it forfeited {forfeits:,} games and finished none:\n{reason}"
                with self._database:
                    self._database.add_trial(key, Forfeit(Cause(cause), told))
                return True
        return False

    def _lay_tables(self) -> None:
        seats = self._settings["seats"]
        ids = [each.id for each in self._database.entrants() if each.is_ranked(self._settings["by_payoff"])]
        place = {key: at for at, key in enumerate(ids)}
        kept = [] if schedule.plays_all(len(ids), seats) else self._database.tables().values()
        tables = schedule.tables(len(ids), seats, [tuple(place[key] for key in each if key) for each in kept])
        with self._database:
            self._database.seat([*(ids[at] for at in each), *[FILLER] * (seats - len(each))] for each in tables)
        self._entrants()

    def _tasks(self) -> list[_Task]:
        """The games that are lacking, and can be played."""
        stored, games = defaultdict(list), self._settings["games"]
        for table, first, count in self._database.rows("SELECT table_id, first, games FROM counted ORDER BY first"):
            stored[table].append((first, count))
        tables, tasks = self._database.tables(), []
        for table, sides in tables.items():
            start = 0
            for first, count in (*stored.get(table, ()), (games, 0)) if self._entries.keys() >= {*sides} else ():
                tasks += [_Task(table, sides, range(start, first))] * (start < first)
                start = first + count
        self._done, self._total = sum(count for legs in stored.values() for _, count in legs), games * len(tables)
        query = "SELECT entrant, table_id FROM counted JOIN scores ON leg = id WHERE given_up"
        for entrant, table in self._database.rows(query):
            self._abandoned[entrant].add(table)
        return tasks

    def _play_leg(self, task: _Task) -> _Played:
        entries = [self._entries[key] for key in task.sides]
        barred = {side: self._barred[key] for side, key in enumerate(task.sides) if key in self._barred}
        seed = table_seed(self._key, [entry.name for entry in entries])
        leg = self._referee.play(entries, seed, task.indexes, barred=barred)
        return _Played(leg, [transcript.pack() for transcript in leg.transcripts], barred)

    def _play_legs(self, tasks: list[_Task]) -> None:
        by_payoff = self._settings["by_payoff"]
        wanted = (leg for task in tasks for leg in task.legs() if not (by_payoff and self._barred.keys() & leg.sides))
        with closing(in_threads(self._play_leg, wanted, self._jobs)) as finished:
            for task, played in finished:
                # A leg that was under way when one of its entrants was barred would not count.
                if len(played.barred) == len(self._barred.keys() & task.sides):
                    self._unsaved.append((task, played))
                    self._note_abandoned(task, played.leg)
                if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                    self._save()
        self._save()

    def _note_abandoned(self, task: _Task, leg: Leg) -> None:
        for side, forfeit in leg.given_up.items():
            self._abandoned[key := task.sides[side]].add(task.table)
            if len(self._abandoned[key]) >= MOST_ABANDONED and self._entries[key].path:
                told = f"Barred, as it had to be given up on in {MOST_ABANDONED} pairings. In the last:"
                self._barred[key] = Forfeit(forfeit.cause, f"{told}\n{forfeit.reason}")
                self._save()
                with self._database:
                    self._database.add_trial(key, self._barred[key])

    def _save(self) -> None:
        legs, self._unsaved = self._unsaved, []
        if not legs:
            return
        with self._database:
            for task, played in legs:
                self._database.add_leg(task.table, task.sides, played.leg, played.actions)
                for key in {*task.sides} - {FILLER}:
                    self._database.add_log(key, self._pool.printed(self._entries[key].name))
        games = sum(len(task.indexes) for task, _ in legs)
        self.new_games, self._done = self.new_games + games, self._done + games
        self.new_turns += sum(result.turns for _, played in legs for result in played.leg.results)
        self._saved_at = time.monotonic()
        self._progress(min(self._done, self._total), self._total)

    # A bot that keeps its process, or is not confined, could carry something from one pairing to the next.

    def _sampled_games(self) -> range:
        return range(min(trials.SAMPLE, self._settings["games"]))

    def _take_samples(self, tasks: list[_Task]) -> dict[int, trials.Moves]:
        def take(entry: Entry) -> tuple[trials.Moves, str | None]:
            first = trials.sample(self._referee, entry, self._key, self._sampled_games(), fresh=True)
            if not self._pool.may_remember(entry):  # In a resumed run, that is known only now.
                return None, None
            return first, trials.why_unrepeatable(self._referee, entry, self._key, first, self._sampled_games())

        playing = {key for task in tasks for key in task.sides} - self._barred.keys()
        samples: dict[int, trials.Moves] = {}
        for key, (first, why) in self._each(take, [k for k in playing if self._pool.may_remember(self._entries[k])]):
            if why:
                self._mark_unrepeatable(key, why)
            elif first:
                samples[key] = first
        return samples

    def _compare_samples(self, samples: dict[int, trials.Moves]) -> None:
        def take(entry: Entry) -> trials.Moves:
            return trials.sample(self._referee, entry, self._key, self._sampled_games())

        for key, last in self._each(take, samples.keys() - self._barred.keys()):
            if trials.differ(samples[key], last):
                self._mark_unrepeatable(key, trials.OUTLASTS)

    def _mark_unrepeatable(self, key: int, why: str) -> None:
        if why == trials.OUTLASTS:
            self._pool.distrust(self._entries[key])
        with self._database:
            self._database.rows("UPDATE entrants SET unrepeatable = ? WHERE id = ?", why, key)
