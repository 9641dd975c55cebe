"""`simulate`: plays many games and says how they ended."""

from __future__ import annotations

import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.rates import Rate
from rulewright.runner.players import Players, Request, chosen_seed, seated, split_players
from rulewright.runner.simulator import SLOTS, Engine, Simulator, Tally
from rulewright.runner.workers import chosen_jobs, in_slices

if TYPE_CHECKING:
    from rulewright.arena.confined import ConfinedSimulator
    from rulewright.lab.records import Mean, Records
    from rulewright.runner.scribe import Scribe

MOST_GAMES = 10**13
_WORTH_PROCESSES = 4.0
"""Seconds of interpreted work still to do, above which starting processes pays."""


@dataclass(frozen=True)
class PlayerReport:
    seat: str
    name: str
    compiled: bool
    reason: str


@dataclass(frozen=True)
class Simulation:
    game: str
    games: int
    seed: int
    turns: int
    mean_turns: float
    seconds: float
    """Play alone, without compiling."""
    engine: Engine
    outcomes: dict[str, Rate]
    players: list[PlayerReport]
    interrupted: bool
    redone: int
    """Games that passed a limit of compiled code, and were played interpreted instead."""
    measures: dict[str, Mean] = field(default_factory=dict)
    """The game's own, where records were asked for."""
    records: Records | None = field(default=None, repr=False, compare=False, metadata={"json": False})

    def _repr_html_(self) -> str:
        from rulewright.lab.display import simulation_html

        return simulation_html(self)


def outcome_rates(variant: Variant, tally: Tally) -> dict[str, Rate]:
    from rulewright.engine.game import Outcome

    names = {each: each.name.lower() for each in Outcome if tally.counts[each]} | variant.outcomes
    return {names[outcome]: Rate.of(tally.counts[outcome], tally.games) for outcome in sorted(names)}


def check_games(games: int) -> None:
    if not 1 <= games <= MOST_GAMES:
        raise InputError(f"--games must be from 1 to {MOST_GAMES:,}, not {games:,}.")


@contextmanager
def repeatable(request: Request) -> Iterator[None]:
    """Adds to a failure the command that plays the same game again."""
    try:
        yield
    except PlayError as error:
        words = ["rulewright", "play", *request.options(), "--seed", str(error.seed), "--index", str(error.index)]
        raise PlayError(f"{error}\nTo see it again: {shlex.join(words)}", error.seed, error.index) from error.__cause__


def simulate(
    game: GameName,
    *,
    games: int = 10_000,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    interpreted: bool = False,
    records: bool = False,
    confine: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Simulation:
    """Plays games 0 to `games` - 1 of a seed. After Ctrl-C it returns those played so far.

    With `records` it keeps a row for each game. Without, its memory does not grow with `games`.
    """
    check_games(games)
    request, jobs = Request(game, players, setup, preset, set, tuple(include), confine), chosen_jobs(jobs)
    variant, found = request.resolve()
    with ExitStack() as stack:
        simulator: Simulator | ConfinedSimulator
        if any(each.bot is None for each in found):
            if records or interpreted:
                raise InputError("--confine cannot go with --records or --interpreted.")
            from rulewright.arena import confined, seeds

            seed, simulator = seeds.secret_seed(seed), stack.enter_context(confined.simulator_of(variant, found))
            parts = simulator.parts(seed, games, jobs)
        else:
            seed, scribe = chosen_seed(seed), _record_scribe(games) if records else None
            simulator = Simulator(variant, seated(variant, found), interpreted=interpreted, scribe=scribe)
            parts = parts_of(request, simulator, seed, games, jobs)
        tally, interrupted, began = Tally(), False, time.perf_counter()
        try:
            with repeatable(request):
                for part in parts:
                    tally.add(part)
                    if progress:
                        progress(tally.games)
        except KeyboardInterrupt:
            interrupted = True
    seconds = time.perf_counter() - began
    reasons = dict.fromkeys(range(variant.seats), "--interpreted was asked for.") if interpreted else simulator.reasons
    reports = [
        PlayerReport(variant.template.seat_name(seat), player.name, seat not in reasons, reasons.get(seat, ""))
        for seat, player in enumerate(found)
    ]
    outcomes, mean = outcome_rates(variant, tally), tally.turns / max(1, tally.games)
    rows = _records(variant, tally) if records else None
    return Simulation(
        variant.name,
        tally.games,
        seed,
        tally.turns,
        mean,
        seconds,
        simulator.engine,
        outcomes,
        reports,
        interrupted,
        tally.redone,
        rows.means() if rows else {},
        rows,
    )


def _record_scribe(games: int) -> type[Scribe]:
    from rulewright.lab.records import MOST_RECORDS, RecordScribe

    if games > MOST_RECORDS:
        raise InputError(f"Records are kept for at most {MOST_RECORDS:,} games, not {games:,}.")
    return RecordScribe


def _records(variant: Variant, tally: Tally) -> Records:
    from rulewright.lab.records import Records

    return Records.of(variant, tally.sheets)


def parts_of(request: Request, simulator: Simulator, seed: int, games: int, jobs: int) -> Iterator[Tally]:
    if simulator.engine == "compiled":
        yield from in_slices(lambda first, end: simulator.play(seed, first, end), 0, games, jobs)
        return
    # Python bots run on the caller's thread, where breakpoints and signals work, until it is plain that the run is long.
    done, size, began = 0, SLOTS if simulator.engine == "mixed" else 1, time.perf_counter()
    named = [request.game, *split_players(request.players), *request.include]
    can_be_sent = jobs > 1 and all(isinstance(each, str | Path) for each in named)
    while done < games:
        yield simulator.play(seed, done, min(games, done + size))
        done, each = done + size, (time.perf_counter() - began) / (done + size)
        size = max(1, min(8 * size, int(0.4 / each)))
        if can_be_sent and each * done > 0.2 and each * (games - done) > _WORTH_PROCESSES:
            yield from _in_processes(request, simulator, seed, done, games, jobs, size)
            return


def _in_processes(
    request: Request, simulator: Simulator, seed: int, first: int, end: int, jobs: int, size: int
) -> Iterator[Tally]:
    from loky import ProcessPoolExecutor

    settings = request, simulator.engine == "interpreted", type(simulator.scribe)
    pool = ProcessPoolExecutor(jobs, initializer=_open_worker, initargs=settings)
    try:
        yield from in_slices(
            lambda *part: pool.submit(_work, seed, *part).result(), first, end, jobs, seconds=0.4, smallest=size
        )
    finally:
        pool.shutdown(kill_workers=True)


_worker: list[Simulator] = []


def _open_worker(request: Request, interpreted: bool, scribe: type[Scribe] | None = None) -> None:
    import signal
    import sys

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # Whatever bots print must stay out of a result that is being piped.
    variant, players = request.resolve()
    _worker.append(Simulator(variant, seated(variant, players), interpreted=interpreted, scribe=scribe))


def _work(seed: int, first: int, end: int) -> Tally:
    return _worker[0].play(seed, first, end)
