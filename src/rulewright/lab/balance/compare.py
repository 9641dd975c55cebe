"""`compare`: two variants on the same dice, until it is clear which is better for the first seat."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName
from rulewright.lab.balance.progress import Progress
from rulewright.lab.balance.scores import scores
from rulewright.lab.balance.sequential import lasting_interval
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.executor import Case, Executor, Stage, Task, with_values
from rulewright.lab.simulation import check_games, outcome_rates
from rulewright.runner.collector import Collector
from rulewright.runner.players import Players, Request, chosen_seed
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Rate

Setup = str | Path | Mapping[str, Any] | None
Verdict = Literal["a", "b", "too close"]
_LONGEST_BATCH = 2_000_000


@dataclass(frozen=True)
class Side:
    label: str
    """What sets it apart, in the command line's words."""
    seat: str
    players: list[str]
    score: float
    """The first seat's wins, and its share of the games that nobody won."""
    mean_turns: float
    outcomes: dict[str, Rate]


@dataclass(frozen=True)
class Comparison(Summarised):
    game: str
    verdict: Verdict
    settled: bool
    """False if it stopped, at the limit of games or by Ctrl-C, before the difference was known to be clear or small."""
    games: int
    """Of each variant."""
    seed: int
    difference: float
    """The score in a, less that in b."""
    low: float
    high: float
    confidence: float
    margin: float
    a: Side
    b: Side


def _write_outcome(game: Game[Any], plan: Any, notes: Any, index: int, row: int) -> None:
    notes[row] = game.outcome


class _OutcomeScribe(Collector):
    write = staticmethod(_write_outcome)

    def blank(self, games: int) -> Any:
        return np.zeros(games)


class _Contender:
    def __init__(
        self, name: str, shared: Request, open_hands: bool, values: Mapping[str, object] | None, **own: Any
    ) -> None:
        own = {option: value for option, value in own.items() if value is not None}
        try:
            request = with_values(replace(shared, **own), values or {}).with_open_hands(open_hands)
            self.stage = Stage(request, collector=_OutcomeScribe)
        except InputError as error:
            raise InputError(f"Variant {name}: {error}") from None
        words = [word for word in Request("", set=values, **own).options() if word not in ("", "--set")]
        self.label = shlex.join(words) or ("its own setup" if own else "unchanged")
        self.scores, self.tally = scores(0, self.stage.variant.seats), Tally()

    def side(self) -> Side:
        variant, tally, games = self.stage.variant, self.tally, self.tally.games
        score = sum(worth * count for worth, count in zip(self.scores, tally.counts, strict=True)) / games
        names, rates = [player.name for player in self.stage.players], outcome_rates(variant, tally)
        return Side(self.label, variant.template.seat_name(0), names, score, tally.turns / games, rates)


def _play(executor: Executor, task: Task) -> tuple[Tally, Any]:
    """With each game's outcome, in order."""
    ((_, tally),) = executor.tallies([task])
    sheets, tally.sheets = sorted(tally.sheets, key=lambda sheet: sheet.first), []
    return tally, np.concatenate([sheet.notes for sheet in sheets]).astype(np.int64)


def compare(
    game: GameName,
    *,
    a: Mapping[str, object] | None = None,
    b: Mapping[str, object] | None = None,
    a_setup: Setup = None,
    b_setup: Setup = None,
    a_players: Players = None,
    b_players: Players = None,
    a_preset: str | None = None,
    b_preset: str | None = None,
    margin: float = 0.01,
    confidence: float = 0.95,
    least: int = 100,
    games: int = 10_000_000,
    open_hands: bool = False,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: Setup = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> Comparison:
    """Plays from `least` to `games` games of each, until the difference is clear or is known to be within `margin`.

    The chance that its interval ever misses the true difference is at most 1 - `confidence`.
    """
    check_games(games)
    if not 0 < margin < 1:
        raise InputError(f"--margin must be between 0 and 1, as in 0.01 for one point, not {margin:g}.")
    if not 0.5 <= confidence < 1:
        raise InputError(f"--confidence must be at least 0.5 and below 1, as in 0.95, not {confidence:g}.")
    if least < 1:
        raise InputError(f"--least must be at least 1, not {least:,}.")
    shared, seed = Request(game, players, setup, preset, set, include), chosen_seed(seed)
    first = _Contender("a", shared, open_hands, a, setup=a_setup, players=a_players, preset=a_preset)
    second = _Contender("b", shared, open_hands, b, setup=b_setup, players=b_players, preset=b_preset)
    second.stage.share_code_with(first.stage)
    gaps, done, low, high, settled = Counter[float](), 0, -1.0, 1.0, False
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        executors = [stack.enter_context(Executor(each.stage, jobs, scheduler)) for each in (first, second)]
        while done < games and not settled:
            # The looks come at fixed numbers of games, so the result depends on neither speed nor cores.
            end = min(games, done + _LONGEST_BATCH, max(least, done + max(done // 2, 20)))
            (a_tally, a_ends), (b_tally, b_ends) = (
                _play(executor, Task(Case(), seed, done, end)) for executor in executors
            )
            for pair, count in enumerate(np.bincount(a_ends * len(Outcome) + b_ends).tolist()):
                gaps[first.scores[pair // len(Outcome)] - second.scores[pair % len(Outcome)]] += count
            first.tally.add(a_tally)
            second.tally.add(b_tally)
            done, (low, high) = end, lasting_interval(+gaps, confidence)
            settled = done >= min(least, games) and (low > 0 or high < 0 or -margin < low <= high < margin)
            if progress:
                until_small = int(done * ((high - low) / (2 * margin)) ** 2)
                progress(done, min(games, max(done, least, until_small)))
    if not done:
        raise KeyboardInterrupt
    verdict: Verdict = "a" if low > 0 else "b" if high < 0 else "too close"
    sides = first.side(), second.side()
    difference = sides[0].score - sides[1].score
    name = first.stage.variant.name
    return Comparison(name, verdict, settled, done, seed, difference, low, high, confidence, margin, *sides)
