"""`simulate`: plays many games and says how they ended."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

from rulewright.compiler.routine import preparing_seconds
from rulewright.engine.errors import InputError, check_whole
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.executor import Case, Executor, Stage, Task, repeatable
from rulewright.runner.collector import Collector, Measuring
from rulewright.runner.measures import measures_of
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed
from rulewright.runner.simulator import Engine, Simulator
from rulewright.runner.tally import Tally
from rulewright.runner.workers import chosen_jobs
from rulewright.stats.intervals import Mean, Rate

if TYPE_CHECKING:
    from rulewright.arena.confined import ConfinedSimulator
    from rulewright.lab.records import Records

MOST_GAMES = 10**13


@dataclass(frozen=True)
class PlayerReport:
    seat: str
    name: str
    compiled: bool
    reason: str
    confined: bool = False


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
    payoffs: list[Mean]
    """By seat."""
    scored: bool
    """False if the game only wins, loses and draws, so that the payoffs say nothing new."""
    wins: list[Rate]
    """By seat, alone or shared."""
    endings: dict[str, Rate]
    """By the reason that was given to `end_game`."""
    measures: dict[str, Mean]
    compile_seconds: float
    """Spent in this process on compiling, or on finding and loading what was compiled before."""
    only_scored: bool = field(default=False, repr=False, metadata={"json": False})
    """A solitaire for points. Every game that ends counts as won, which is not worth showing."""
    records: Records | None = field(default=None, repr=False, compare=False, metadata={"json": False})

    def _repr_html_(self) -> str:
        from rulewright.lab.display import simulation_html

        return simulation_html(self)


def check_games(games: int) -> None:
    check_whole(games, "--games", 1, MOST_GAMES)


def simulate(
    game: GameName,
    *,
    games: int = 10_000,
    players: Players = None,
    seed: int | None = None,
    jobs: int | None = None,
    interpreted: bool = False,
    records: bool = False,
    confine: bool = False,
    open_hands: bool = False,
    scheduler: Any = None,
    progress: Callable[[int], None] | None = None,
    **options: Unpack[GameOptions],
) -> Simulation:
    """Plays games 0 to `games` - 1 of a seed. After Ctrl-C it returns those played so far.

    With `records` it keeps a row for each game. Without, its memory does not grow with `games`.
    """
    check_games(games)
    prepared = preparing_seconds()
    request, jobs = Request(game, players, confine=confine, **options), chosen_jobs(jobs)
    request = request.with_open_hands(open_hands)
    variant, found = request.resolve()
    with ExitStack() as stack:
        simulator: Simulator | ConfinedSimulator
        if any(each.bot is None for each in found):
            if records or interpreted or scheduler is not None:
                raise InputError("--confine cannot go with --records, --interpreted or --scheduler.")
            from rulewright.arena import confined, seeds

            seed, simulator = seeds.secret_seed(seed), stack.enter_context(confined.simulator_of(variant, found))
            parts = simulator.parts(seed, games, jobs)
        else:
            seed, collector = chosen_seed(seed), _record_collector(games) if records else Measuring
            executor = stack.enter_context(Executor(Stage(request, interpreted, collector), jobs, scheduler))
            executor.prepare(Case())
            simulator = executor.stage.simulator(Case())
            parts = (tally for _, _, tally in executor.parts([Task(Case(), seed, 0, games)]))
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
        PlayerReport(
            variant.template.seat_name(seat),
            player.name,
            seat not in reasons,
            reasons.get(seat, ""),
            player.bot is None,
        )
        for seat, player in enumerate(found)
    ]
    return Simulation(
        game=variant.name,
        games=tally.games,
        seed=seed,
        turns=tally.turns,
        mean_turns=tally.turns / max(1, tally.games),
        seconds=seconds,
        engine=simulator.engine,
        outcomes=tally.outcome_rates(variant),
        players=reports,
        interrupted=interrupted,
        redone=tally.redone,
        payoffs=tally.mean_payoffs(variant),
        scored=variant.scored,
        wins=[Rate.of(tally.wins(seat), tally.games) for seat in range(variant.seats)],
        endings=tally.reason_rates(variant),
        measures={each.column: sums.mean for each, sums in zip(measures_of(variant), tally.measures, strict=False)},
        compile_seconds=preparing_seconds() - prepared,
        only_scored=variant.only_scored,
        records=_records(variant, tally) if records else None,
    )


def _record_collector(games: int) -> type[Collector]:
    from rulewright.lab.records import MOST_RECORDS, RecordCollector

    if games > MOST_RECORDS:
        raise InputError(f"Records are kept for at most {MOST_RECORDS:,} games, not {games:,}.")
    return RecordCollector


def _records(variant: Variant, tally: Tally) -> Records:
    from rulewright.lab.records import Records

    return Records.of(variant, tally.sheets)
