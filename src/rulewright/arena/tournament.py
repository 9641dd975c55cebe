"""`tournament`: a contest in which each table's games depend on its entrants and the key, and on nothing else."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import filelock

from rulewright.arena import exports
from rulewright.arena.database import Database, Entrant, is_begun, opened
from rulewright.arena.entries import Entry, has_changed
from rulewright.arena.intake import Intake
from rulewright.arena.limits import LEG, Cause, Limits
from rulewright.arena.pool import Pool
from rulewright.arena.results import Results, results_in
from rulewright.arena.roster import Roster, gather, listing
from rulewright.arena.run import Run
from rulewright.arena.sandbox import launch
from rulewright.arena.seeds import contest_key, secret_file, secret_seed
from rulewright.engine.errors import InputError, check_whole
from rulewright.engine.files import is_file_name, source_files
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import GameOptions, Request, chosen_seed
from rulewright.runner.workers import chosen_jobs

USUAL_GAMES, MOST_GAMES = 200, 1_000_000
_WHAT_DIFFERS = {
    "game": "game",
    "rules": "version of the rules",
    "setup": "setup",
    "set": "parameters",
    "limits": "limits",
    "seed": "seed",
    "key": "dice",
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
    notes: list[str]
    """What this run did with the entrants and games of earlier ones."""


def even_games(games: int, seats: int) -> int:
    """Rounded up, so that everyone has each seat equally often."""
    if seats == 2 and not (2 <= games <= MOST_GAMES and games % 2 == 0):
        raise InputError(f"--games must be an even number from 2 to {MOST_GAMES:,}, half in each seat, not {games:,}.")
    check_whole(games, "--games", 1, MOST_GAMES)
    return -(-games // seats) * seats


def variant_for(request: Request, entries: Sequence[Entry]) -> Variant:
    """With the parameters of those entrants that ship."""
    return request.with_players([entry.bot for entry in entries if entry.bot and not entry.path])[0]


def tournament(
    game: GameName,
    entries: str | Path | Iterable[str | Path],
    *,
    games: int | None = None,
    db: str | Path = "tournament.db",
    drop: str | Iterable[str] = (),
    seed: int | None = None,
    dice_from: str | Path | None = None,
    jobs: int | None = None,
    time: float = Limits.time,
    memory: int = Limits.memory,
    sleep: float = Limits.sleep,
    trust: bool = False,
    csv: str | Path | None = None,
    html: str | Path | None = None,
    logs: str | Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[GameOptions],
) -> Tournament:
    """Plays whatever `db` still lacks. After Ctrl-C it returns the standings so far."""
    limits, jobs, db, request = Limits(time, memory, sleep), chosen_jobs(jobs), Path(db), Request(game, **options)
    dice = _dice(seed, dice_from)
    exports.check_places(db, [csv, html], logs)
    given = [entries] if isinstance(entries, str | Path) else list(entries)
    with Intake(replace(request, set=None).variant()) as intake, _locked(db):
        roster = gather(intake, given, _earlier(db), [drop] if isinstance(drop, str) else drop)
        variant = variant_for(request, roster.entries)
        asked = None if games is None else even_games(games, variant.seats)
        _check_field(roster, variant.seats)
        for path in () if trust else (db, secret_file(), *(e.path for e in roster.entries if e.path and not e.flaw)):
            launch.check_private(path, roster.entries)
        with (
            Pool(variant, limits, confine=not trust, workspace=intake.workspace.root) as pool,
            opened(db, write=True) as database,
        ):
            database.shown = intake.workspace.shown
            _enter(database, variant, _settings(pool, roster.entries) | dice, roster, asked)
            run, interrupted = Run(database, pool, roster, jobs, progress or (lambda *_: None)), False
            try:
                run.play()
            except KeyboardInterrupt:
                interrupted = True
            with database:
                database.disown(edited := [entry.name for entry in roster.entries if has_changed(entry)])
            ours = {Path(each).resolve() for each in (db, csv, html, logs, dice_from) if each}
            skipped = [str(path) for path in intake.skipped if path.resolve() not in ours]
            found = results_in(database)
            if roster.absent and found.played < found.total and not interrupted:
                roster.notes.append(f"To let {listing(roster.absent)} play the games that are left, name their files.")
            result = Tournament(
                **vars(found),
                new_games=run.new_games,
                new_turns=run.new_turns,
                seconds=run.seconds,
                interrupted=interrupted,
                skipped=skipped,
                edited=edited,
                notes=roster.notes,
            )
            exports.write(database, result, csv, html, logs)
    return result


def _earlier(db: Path) -> list[Entrant]:
    if not is_begun(db):
        return []
    with opened(db) as database:
        return database.entrants()


def _dice(seed: int | None, earlier: str | Path | None) -> dict[str, Any]:
    """The settings that the user has fixed."""
    if earlier is None:
        return {} if seed is None else {"seed": chosen_seed(seed)}
    if seed is not None:
        raise InputError("--dice-from takes the place of --seed, so give only one of them.")
    with opened(earlier) as database:
        settings = database.begun()
    return {"seed": settings["seed"], "key": settings["key"] or settings["seed"]}


def _check_field(roster: Roster, seats: int) -> None:
    unfit = {each.name: each.flaw.reason for each in roster.entries if each.flaw and each.flaw.cause is Cause.NO_BOT}
    if (count := len(roster.entries) - len(unfit)) < min(2, seats):
        needs = f"A tournament needs {('an entrant', 'two entrants or more')[seats > 1]}"
        told = [f"  {name}: {reason}" for name, reason in unfit.items()]
        raise InputError("\n".join([f"{needs}, and there {('are none', 'is one')[count]}.", *told[:20]]))


@contextmanager
def _locked(db: Path) -> Iterator[None]:
    file = db.with_name(f".{db.name}.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(file, blocking=False))
        except filelock.Timeout:
            raise InputError(f"{db}: another tournament is using this database.") from None
        except OSError as error:
            raise InputError(f"{db}: no database can be made there: {error.strerror}.") from None
        try:
            yield
        finally:
            with suppress(OSError):  # On Windows, filelock removes it.
                os.unlink(file)  # noqa: PTH108


def _settings(pool: Pool, entries: Sequence[Entry]) -> dict[str, Any]:
    variant, told = pool.variant, launch.game_of(pool.variant)
    settings = {
        "game": Path(variant.name).name,
        "includes": [Path(file).name for file in told["include"]],
        "rules": rules_digest(variant),
        "setup": variant.table,
        "set": variant.changed_values(),
        "limits": asdict(pool.limits),
        "built_in": [entry.bot for entry in entries if entry.bot and not entry.path],
        "leg": LEG,
        "seats": variant.seats,
        "by_payoff": variant.scored or variant.seats != 2,
        "confined": pool.confines,
    }
    return json.loads(json.dumps(settings, default=str))  # type: ignore[no-any-return]


def rules_digest(variant: Variant, without: str = "") -> str:
    defaults = [(name, each.default) for name, each in variant.catalogue.params.items() if name != without]
    named = (str(each) for each in (variant.name, *variant.includes) if isinstance(each, str | Path))
    digest = hashlib.sha256(repr(defaults).encode())
    for file in (file for each in named if is_file_name(each) for file in source_files(each)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def has_rules(variant: Variant, digest: str) -> bool:
    """An installed game is the same game if an upgrade has only given it another parameter."""
    return any(rules_digest(variant, without) == digest for without in ("", *variant.catalogue.params))


def _enter(database: Database, variant: Variant, settings: dict[str, Any], roster: Roster, asked: int | None) -> None:
    """Makes the database this run's, unless it holds another contest."""
    if (kept := database.settings()) and has_rules(variant, kept["rules"]):
        kept["rules"] = settings["rules"]
    if differs := [what for key, what in _WHAT_DIFFERS.items() if kept and kept[key] != settings.get(key, kept[key])]:
        options = [f"--set {name}={value}" for name, value in kept["set"].items()]
        options += [
            f"--{name} {value}" for name, value in kept["limits"].items() if value != asdict(Limits()).get(name)
        ]
        raise InputError(
            f"{database.path} holds a contest that differs from this one in its {' and '.join(differs)}. "
            f"It is {' '.join([kept['game'], *options])}, with seed {kept['seed']}. "
            "To add to it, give the same again. For a new contest, name another file with --db."
        )
    seed = settings.setdefault("seed", kept["seed"] if kept else secret_seed(None))
    settings.setdefault("key", kept.get("key") or contest_key(seed))
    # Version 1 kept no payoffs, so a contest that began there goes on by wins.
    settings["by_payoff"] = kept.get("by_payoff", settings["by_payoff"])
    settings["confined"] &= kept.get("confined", True)
    played = database.rows(
        "SELECT ifnull(max(first + games), 0) FROM legs JOIN tables ON tables.id = table_id WHERE NOT (void OR final)"
    )[0][0]
    wanted = asked or kept.get("games", USUAL_GAMES)
    settings["games"] = -(-max(wanted, played) // settings["seats"]) * settings["seats"]
    if played > wanted:
        roster.notes.append(f"Pairings have had {played:,} games already. They all count, and --games can only add.")
    with database:
        database.set(settings)
        database.enter(roster.entries)
