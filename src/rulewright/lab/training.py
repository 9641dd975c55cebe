"""Trains a player by self-play, saves it as it goes, and measures it against the game's bots."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from threadpoolctl import threadpool_limits

from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine.bots import bot_name
from rulewright.engine.dice import derive
from rulewright.engine.errors import InputError, check_whole
from rulewright.engine.game import Game
from rulewright.engine.saving import check_destination
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.balance.lineups import Lineups, widest
from rulewright.lab.simulation import simulate
from rulewright.players.learning.learner import Learner, Setups, new_model
from rulewright.players.learning.models import Model
from rulewright.players.learning.wiring import Wiring
from rulewright.players.menus import with_full_menu
from rulewright.players.trained import find_trained, load_trained, on_wiring, way_to_play
from rulewright.runner import stepper
from rulewright.runner.players import (
    TRAINED,
    TRAINED_PLAYER,
    TRAINED_SUFFIX,
    GameOptions,
    Player,
    Request,
    chosen_seed,
    find_player,
    own_bots,
    seated,
)
from rulewright.runner.seats import Seats
from rulewright.runner.table import Table
from rulewright.runner.tally import Counts, count_game
from rulewright.runner.workers import chosen_jobs
from rulewright.stats.intervals import Mean
from rulewright.stats.progress import Progress

DEFAULT_MINUTES, MOST_MINUTES, FEWEST_ROUNDS = 2.0, 100_000, 64
CHECKPOINTS = (0.03, 0.1, 0.25, 0.5, 0.75)
"""The shares of the work after which the player is saved and measured."""
HEAD_START = 0.5
"""How much of the schedule is skipped when going on from an earlier player of the same rules."""
DRAWN_LINEUPS = 1_000
ALONE = "alone"
_STEPS = 1_000


@dataclass(frozen=True)
class CurvePoint:
    games: int
    seconds: float
    payoff: float
    margin: float
    """Half the width of its 95% interval."""


@dataclass(frozen=True)
class Training:
    game: str
    file: Path
    seed: int
    games: int
    """Of self-play, in this run."""
    total_games: int
    seconds: float
    against: dict[str, float]
    """The player's mean payoff, over all seats, with each bot in the others. With one seat, the key is "alone"."""
    margins: dict[str, float]
    """Half the width of each one's 95% interval."""
    yardstick: str
    curve: list[CurvePoint]
    """Its payoff against the yardstick, as it learnt."""
    adapted: bool
    """It went on from a player that was trained on other rules."""
    interrupted: bool


def train(
    game: GameName,
    *,
    out: str | Path | None = None,
    minutes: float | None = None,
    games: int | None = None,
    from_: str | Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    on_point: Callable[[str, CurvePoint], None] | None = None,
    **options: Unpack[GameOptions],
) -> Training:
    """Plays for `minutes` or `games`. With `games`, a seed gives the same player. After Ctrl-C it saves what it has."""
    _check_length(minutes, games)
    request, seed, jobs = Request(game, **options), chosen_seed(seed), chosen_jobs(jobs)
    variant = request.variant()
    path = Path(out or Path(variant.name).stem + TRAINED_SUFFIX)
    check_destination(path, TRAINED_PLAYER)
    variant, setups = _curriculum(variant, seed)
    model, adapted = _first_model(with_full_menu(variant), from_)
    earlier, curve, interrupted = model.games, list[CurvePoint](), False
    against: dict[str, tuple[float, float]] = {}

    def affordable(decisions: int) -> int:
        """Games for each seat. Measuring must not outlast training."""
        count = min((model.games - earlier) // 20, int(decisions / learner.game_length)) // variant.seats
        return min(2_000, max(10, count))

    def checkpoint(settle: Callable[[], Model]) -> None:
        settle().save(path)
        played, seconds = model.games - earlier, time.perf_counter() - began
        curve.append(CurvePoint(played, seconds, *_over_seats(yardstick.payoffs(affordable(8_000), seed))))
        if on_point:
            on_point(yardstick.name, curve[-1])

    with threadpool_limits(1), ThreadPoolExecutor(jobs) as threads, ThreadPoolExecutor(1) as leader:
        head_start = HEAD_START if from_ is not None and not adapted else 0.0
        learner = Learner(with_full_menu(variant), model, seed, threads, head_start, setups)
        yardstick = _Yardstick(variant, learner.wiring)
        began, done, waiting = time.perf_counter(), 0.0, list(CHECKPOINTS)
        try:
            while done < 1:
                most = min(earlier + games - model.games, -(-games // FEWEST_ROUNDS)) if games else 1 << 30
                # On another thread, so that Ctrl-C never lands in the middle of an update.
                leader.submit(learner.play_round, done, most).result()
                seconds = time.perf_counter() - began
                done = (model.games - earlier) / games if games else seconds / 60 / (minutes or DEFAULT_MINUTES)
                if progress:
                    progress(min(_STEPS, int(done * _STEPS)), _STEPS)
                if waiting and waiting[0] <= done < 1:
                    waiting = [share for share in waiting if share > done]
                    leader.submit(checkpoint, learner.settled).result()
                    began = time.perf_counter() - seconds  # The first one compiles, which could use up a short run.
            leader.submit(checkpoint, learner.finish).result()
            for rival in _rivals(variant):
                against[rival] = _over_seats(_payoffs(request, path, rival, affordable(24_000), seed, jobs))
        except KeyboardInterrupt:
            interrupted, seconds = True, time.perf_counter() - began
            leader.submit(learner.finish).result().save(path)
    return Training(
        game=variant.name,
        file=path,
        seed=seed,
        games=model.games - earlier,
        total_games=model.games,
        seconds=seconds,
        against={name: mean for name, (mean, _) in against.items()},
        margins={name: margin for name, (_, margin) in against.items()},
        yardstick=yardstick.name,
        curve=curve,
        adapted=adapted,
        interrupted=interrupted,
    )


def _check_length(minutes: float | None, games: int | None) -> None:
    if minutes is not None and games is not None:
        raise InputError("Give either the minutes or the games to train for, and not both.")
    if games is not None:
        check_whole(games, "The number of games", 1, 10**12)
    if minutes is not None and not (isinstance(minutes, int | float) and 0 < minutes <= MOST_MINUTES):
        raise InputError(f"The minutes must be above 0 and at most {MOST_MINUTES:,}, not {minutes!r}.")


def _curriculum(variant: Variant, seed: int) -> tuple[Variant, Setups | None]:
    """Where there are lineups, half the games have a drawn one. A player that knew one could not judge the others."""
    whole = widest(variant)
    wide = with_full_menu(whole)
    if len(set(wide.template.lineup_choices())) < 2:
        return variant, None
    lineups = Lineups(wide).schedule(2 * DRAWN_LINEUPS, seed, DRAWN_LINEUPS).lineups
    named = [] if variant.table else [Variant(wide.game_class, setup=path) for path in wide.game_class.setups.values()]
    ready = [wide.with_setup(each.table) for each in named if each.seats == wide.seats and not each.includes] or [wide]

    @cache
    def with_lineup(number: int) -> Variant:
        return wide.with_setup(wide.template.with_lineup([list(team) for team in lineups[number]]))

    def setup_for(game: int) -> Variant:
        draw, kind = divmod(derive(seed, game), 8)
        return wide if kind < 3 else ready[draw % len(ready)] if kind == 3 else with_lineup(draw % len(lineups))

    return whole, setup_for


def _first_model(variant: Variant, earlier: str | Path | None) -> tuple[Model, bool]:
    fresh = new_model(variant)
    if earlier is None:
        return fresh, False
    file = find_trained(variant) if str(earlier).strip().casefold() == TRAINED else load_trained(variant, earlier)
    if file is None:
        raise InputError(f"{variant.name} has no trained player to go on from.")
    same = {name: getattr(fresh, name) for name in ("game", "rules", "mixes", "advises", "counts_turns")}
    return replace(file.model, layers=dict(file.model.layers), **same), file.stale


def _rivals(variant: Variant) -> list[str]:
    """The last is the yardstick: the bot that guides searches, or else the game's last."""
    bots = sorted(own_bots(variant), key=lambda bot: bot.guides_search)
    names = dict.fromkeys(["random", *(bot_name(bot) for bot in bots if not bot.always_compiled)])
    return list(names) if variant.seats > 1 else [ALONE]


def _payoffs(request: Request, path: Path, rival: str, games: int, seed: int, jobs: int) -> Iterator[Mean]:
    """Of the saved player, in each seat."""
    seats = request.variant().seats
    options: Any = {"set": request.set, "preset": request.preset, "setup": request.setup, "include": request.include}
    for seat in range(seats):
        players: list[Any] = [path if each == seat else rival for each in range(seats)]
        result = simulate(request.game, players=players, games=games, seed=seed, jobs=jobs, **options)
        if result.interrupted:
            raise KeyboardInterrupt
        yield result.payoffs[seat]


def _over_seats(payoffs: Iterable[Mean]) -> tuple[float, float]:
    """The mean, and its margin."""
    means = list(payoffs)
    return fmean(each.mean for each in means), math.hypot(*(each.high - each.mean for each in means)) / len(means)


class _Yardstick:
    """Plays the network as it stands against one bot. It is compiled once, where a saved file would be each time."""

    def __init__(self, variant: Variant, wiring: Wiring) -> None:
        self._variant, self._wiring = variant, wiring
        self._tables: dict[type, list[tuple[Table, Routine]]] = {}
        for self.name in reversed(_rivals(variant)):
            rival = find_player(variant, "random" if self.name == ALONE else self.name)
            self._rivals = seated(variant, [rival] * variant.seats)
            if not Table(variant, self._rivals).reasons:
                break

    def payoffs(self, games: int, seed: int) -> Iterator[Mean]:
        way, variant = way_to_play(self._wiring.model), self._variant
        if way not in self._tables:
            own = Player(TRAINED, on_wiring(way, self._wiring, variant), ships=True)
            seatings = ([*self._rivals[:seat], own, *self._rivals[seat + 1 :]] for seat in range(variant.seats))
            tables = (Table(variant, players) for players in seatings)
            self._tables[way] = [(each, each.routine(_play, Buffer("q"), Buffer("d"), int, int)) for each in tables]
        for seat, (table, routine) in enumerate(self._tables[way]):
            counts, cells = Counts(variant), table.memory()
            try:
                routine(cells, counts.whole, counts.floats, seed, games)
            except FaultError:
                stepper.rerun(variant, table.players, seed, counts.tally().games)  # Raises the error, with its line.
            yield counts.tally().payoff(seat).mean


def _play(game: Game[Any], seats: Seats, whole: Any, floats: Any, seed: int, games: int) -> None:
    for index in range(games):
        stepper.start(game, seats, seed, index)
        stepper.advance(game, seats, False)
        count_game(game, (), whole, floats)
