"""`tournament`: a round robin whose every pairing depends on the seed and on its two entrants, and on nothing else."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import filelock

from rulewright.arena import exports
from rulewright.arena.database import Database, opened
from rulewright.arena.entries import Entry, find_entries, has_changed
from rulewright.arena.limits import LEG, Cause, Forfeit, Limits
from rulewright.arena.pool import MOST_IDLE, Pool
from rulewright.arena.referee import Leg, Referee
from rulewright.arena.results import Results, results_in
from rulewright.arena.sandbox import launch
from rulewright.arena.seeds import pairing_seed, secret_seed
from rulewright.arena.trials import SPARRING, load_failure, trial
from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name, source_files
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import Request, chosen_seed
from rulewright.runner.workers import chosen_jobs, in_threads

MOST_GAMES = 1_000_000
_TILE = MOST_IDLE * 3 // 8
_WHAT_DIFFERS = {
    "game": "game",
    "rules": "version of the rules",
    "setup": "setup",
    "set": "parameters",
    "limits": "limits",
    "seed": "seed",
}


@dataclass(frozen=True)
class Tournament(Results):
    new_games: int
    """Played by this run, and not found in the database."""
    new_turns: int
    seconds: float
    """Starting the bots and playing, without compiling."""
    interrupted: bool
    skipped: list[str]
    """Files and folders among the entries that are no entrants."""
    edited: list[str]
    """Entrants whose files changed during the run. The next run plays their pairings again."""


def check_games(games: int) -> None:
    if not 2 <= games <= MOST_GAMES or games % 2:
        raise InputError(f"--games must be an even number from 2 to {MOST_GAMES:,}, half in each seat, not {games:,}.")


def two_seat_variant(request: Request, entries: Sequence[Entry] = ()) -> Variant:
    """With the parameters of those entrants that ship."""
    variant = request.with_players([entry.bot for entry in entries if not entry.path])[0]
    if variant.seats != 2:
        raise InputError(f"A contest needs a game with two seats, and {variant.name} has {variant.seats}.")
    return variant


def tournament(
    game: GameName,
    entries: str | Path | Iterable[str | Path],
    *,
    games: int = 200,
    db: str | Path = "tournament.db",
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    time: float = Limits.time,
    memory: int = Limits.memory,
    sleep: float = Limits.sleep,
    trust: bool = False,
    csv: str | Path | None = None,
    html: str | Path | None = None,
    logs: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Tournament:
    """Plays whatever `db` still lacks. After Ctrl-C it returns the standings so far."""
    check_games(games)
    limits, jobs, db, include = Limits(time, memory, sleep), chosen_jobs(jobs), Path(db), tuple(include)
    seed = None if seed is None else chosen_seed(seed)
    exports.check_places(db, [csv, html], logs)
    given = [entries] if isinstance(entries, str | Path) else list(entries)
    found, skipped = find_entries(Request(game, None, setup, preset, None, include).variant(), given)
    variant = two_seat_variant(Request(game, None, setup, preset, set, include), found)
    if len(found) < 2:
        raise InputError(f"A tournament needs two entrants or more, and there {('are none', 'is one')[len(found)]}.")
    for path in () if trust else (db, *(entry.path for entry in found if entry.path and not entry.flaw)):
        launch.check_private(path, found)
    with Pool(variant, limits, confine=not trust) as pool, _locked(db), opened(db, write=True) as database:
        run = _Run(database, pool, found, games, seed, progress or (lambda *_: None))
        interrupted = False
        try:
            run.play(jobs)
        except KeyboardInterrupt:
            interrupted = True
        ours = {Path(each).resolve() for each in (db, f"{db}-wal", f"{db}-shm", csv, html, logs) if each}
        edited = [entry.name for entry in found if has_changed(entry)]
        database.disown(edited)
        result = Tournament(
            **vars(results_in(database)),
            new_games=run.new_games,
            new_turns=run.new_turns,
            seconds=run.seconds,
            interrupted=interrupted,
            skipped=[str(path) for path in skipped if path.resolve() not in ours],
            edited=edited,
        )
        exports.write(database, result, csv, html, logs)
    return result


@contextmanager
def _locked(db: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(db.with_name(f".{db.name}.lock"), blocking=False))
        except filelock.Timeout:
            raise InputError(f"{db}: another tournament is using this database.") from None
        except OSError as error:
            raise InputError(f"{db}: no database can be made there: {error.strerror}.") from None
        yield


def schedule(count: int) -> Iterator[tuple[int, int]]:
    """Every pair once, a few entrants at a time so that their processes stay in the pool, with neighbours unlike."""
    tiles = [range(start, min(count, start + _TILE)) for start in range(0, count, _TILE)]
    for ones, others in combinations_with_replacement(tiles, 2):
        pairs = [(one, other) for one in ones for other in others if one < other]
        yield from sorted(pairs, key=lambda pair: (sum(pair) % _TILE, pair))


def _settings(pool: Pool, entries: Sequence[Entry]) -> dict[str, Any]:
    variant, told = pool.variant, launch.game_of(pool.variant)
    named = (str(each) for each in (variant.name, *variant.includes) if isinstance(each, str | Path))
    digest = hashlib.sha256(repr([(name, each.default) for name, each in variant.catalogue.params.items()]).encode())
    for file in (file for each in named if is_file_name(each) for file in source_files(each)):
        digest.update(file.read_bytes())
    settings = {
        "game": Path(variant.name).name,
        "includes": [Path(file).name for file in told["include"]],
        "rules": digest.hexdigest(),
        "setup": variant.table,
        "set": variant.changed_values(),
        "limits": asdict(pool.limits),
        "built_in": [entry.bot for entry in entries if not entry.path],
        "leg": LEG,
    }
    return json.loads(json.dumps(settings, default=str))  # type: ignore[no-any-return]


class _Run:
    def __init__(
        self,
        database: Database,
        pool: Pool,
        entries: list[Entry],
        games: int,
        seed: int | None,
        progress: Callable[[int, int], None],
    ) -> None:
        self._database, self._pool, self._entries = database, pool, entries
        self._games, self._progress = games, progress
        kept, settings = database.settings(), _settings(pool, entries)
        self._seed = settings["seed"] = kept.get("seed", secret_seed(None)) if seed is None else seed
        if differs := [what for key, what in _WHAT_DIFFERS.items() if kept and kept[key] != settings[key]]:
            raise InputError(
                f"{database.path} holds a contest that differs from this one in its {' and '.join(differs)} "
                f"(it is {kept['game']}, with seed {kept['seed']}). Name another file with --db, or delete this one."
            )
        settings |= {"games": games, "confined": pool.confines and kept.get("confined", True)}
        self._ids = database.enter(settings, entries)
        if mended := self._mended():
            database.disown(mended)
            self._ids = database.enter(settings, entries)
        self._referee = Referee(pool)
        self.new_games, self.new_turns, self.seconds = 0, 0, 0.0

    def _mended(self) -> list[str]:
        """Those that did not load and now do, as when the library or program that they need has been installed."""
        verdicts, mended = self._database.trials(), []
        for entry in self._entries:
            if (verdict := verdicts.get(entry.name)) and verdict.cause is Cause.LOAD:
                mended += [entry.name] * (not load_failure(self._pool, entry, self._seed))
                self._pool.printed(entry.name)
        return mended

    def play(self, jobs: int) -> None:
        database, entries, ids = self._database, self._entries, self._ids
        done = {(a, b, first): games for a, b, first, games in database.rows("SELECT a, b, first, games FROM counted")}
        played, total = sum(done.values()), self._games * len(entries) * (len(entries) - 1) // 2
        if played == total:
            return
        for entry in (SPARRING, *(entry for entry in entries if not entry.path)):
            self._referee.prepare((entry, SPARRING))
        began = time.perf_counter()
        try:
            self._progress(played, total)
            barred = self._hold_trials(jobs)
            legs = (
                (entries[one], entries[other], first, barred)
                for one, other in schedule(len(entries))
                for first in range(0, self._games, LEG)
                if (ids[entries[one].name], ids[entries[other].name], first) not in done
            )
            with closing(in_threads(self._play_leg, legs, jobs)) as finished:
                for (one, other, *_), (leg, actions) in finished:
                    printed = [self._pool.printed(entry.name) for entry in (one, other)]
                    database.add_leg((ids[one.name], ids[other.name]), leg, actions, printed)
                    self.new_games += len(leg.results)
                    self.new_turns += sum(result.turns for result in leg.results)
                    self._progress(played + self.new_games, total)
        finally:
            self.seconds = time.perf_counter() - began

    def _hold_trials(self, jobs: int) -> dict[str, Forfeit]:
        tried = self._database.trials()
        waiting = (entry for entry in self._entries if entry.path and entry.name not in tried)
        with closing(in_threads(lambda entry: trial(self._referee, entry, self._seed), waiting, jobs)) as verdicts:
            for entry, verdict in verdicts:
                self._database.add_trial(self._ids[entry.name], verdict, self._pool.printed(entry.name))
        return {name: verdict for name, verdict in self._database.trials().items() if verdict}

    def _play_leg(self, task: tuple[Entry, Entry, int, dict[str, Forfeit]]) -> tuple[Leg, list[bytes]]:
        one, other, first, barred = task
        seed, indexes = pairing_seed(self._seed, one.name, other.name), range(first, min(first + LEG, self._games))
        leg = self._referee.play((one, other), seed, indexes, barred=barred)
        return leg, [transcript.pack() for transcript in leg.transcripts]
