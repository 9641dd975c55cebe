"""`compare`: two variants on the same dice, until it is clear which is better for the first seat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from rulewright.engine import control
from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import GameName
from rulewright.lab.balance.sequential import lasting_interval
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.executor import Case, Executor, Stage, Task, with_values
from rulewright.lab.scores import Reading, estimate_of, point_of, score_of, win_scores
from rulewright.lab.simulation import check_games
from rulewright.lab.skills import Ladder, Skill, Skills, check_budget, first_stage, ladder_of
from rulewright.runner.collector import Collector
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Mean, Rate
from rulewright.stats.progress import Progress

Setup = str | Path | Mapping[str, Any] | None
Verdict = Literal["a", "b", "too close", "depends on skill"]
_LONGEST_BATCH = 2_000_000
LEAST, LEAST_SCORED = 100, 10_000
"""The fewest games by default. Payoffs need enough to turn up a rare prize, which may outweigh all the rest."""
_KEPT_BITS = 12
"""Of each difference in payoff, so that few distinct values need be counted."""


@dataclass(frozen=True)
class Side:
    label: str
    """What sets it apart, in the command line's words."""
    seat: str
    players: list[str]
    score: float
    """The first seat's mean payoff; without scores, its wins and its share of the games that nobody won."""
    mean_turns: float
    outcomes: dict[str, Rate]
    payoffs: list[Mean]
    endings: dict[str, Rate]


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
    scored: bool
    by_skill: dict[str, Reading]
    """The difference."""
    skills: Skills


def _write_result(game: Game[Any], plan: Any, notes: Any, index: int, row: int) -> None:
    notes[row] = control.payoff_of(game, 0) if game._catalogue.scored else float(game.outcome)


class _ResultCollector(Collector):
    """Each game's payoff to the first seat, or without scores its outcome."""

    write = staticmethod(_write_result)

    def blank(self, games: int) -> Any:
        return np.zeros(games)


class _Contender:
    def __init__(
        self, name: str, shared: Request, open_hands: bool, values: Mapping[str, object] | None, **own: Any
    ) -> None:
        own = {option: value for option, value in own.items() if value is not None}
        try:
            self.request = with_values(replace(shared, **own), values or {}).with_open_hands(open_hands)
            self.stage = first_stage(self.request)
        except InputError as error:
            raise InputError(f"Variant {name}: {error}") from None
        words = [word for word in Request("", set=values, **own).options() if word not in ("", "--set")]
        self.label = shell_words(words) or ("its own setup" if own else "unchanged")


class _Run:
    """One variant's games under one skill."""

    def __init__(self, label: str, request: Request) -> None:
        self.label, self.stage, self.tally = label, Stage(request, collector=_ResultCollector), Tally()

    def play(self, executor: Executor, task: Task) -> tuple[Tally, Any]:
        """With the first seat's score in each game, in order."""
        (tally,) = executor.all_tallies([task])
        sheets, tally.sheets = sorted(tally.sheets, key=lambda sheet: sheet.first), []
        notes, variant = np.concatenate([sheet.notes for sheet in sheets]), self.stage.variant
        return tally, notes if variant.scored else np.array(win_scores(0, variant.seats))[notes.astype(np.int64)]

    def side(self) -> Side:
        variant, tally = self.stage.variant, self.tally
        return Side(
            self.label,
            variant.template.seat_name(0),
            [player.name for player in self.stage.players],
            estimate_of(variant, score_of(variant, tally, 0)).rate,
            tally.turns / tally.games,
            tally.outcome_rates(variant),
            tally.mean_payoffs(variant),
            tally.reason_rates(variant),
        )


class _Trial:
    """Both variants under one skill, on the same dice."""

    def __init__(self, a: _Run, b: _Run, margin: float | None, confidence: float, weaker: _Trial | None) -> None:
        self.runs, self._asked_margin, self._confidence = (a, b), margin, confidence
        b.stage.share_code_with(a.stage)
        self.games, self.low, self.high, self.margin, self.settled = 0, -1.0, 1.0, 0.0, False
        self._gaps = Counter[float]()
        # Weaker players afford more games, so they have seen more of the rare payoffs.
        self._least: float = weaker._least if weaker else inf
        self._most: float = weaker._most if weaker else -inf

    def play(self, executors: list[Executor], seed: int, least: int, most: int, progress: Progress | None) -> None:
        while self.games < most and not self.settled:
            # The looks come at fixed numbers of games, so the result depends on neither speed nor cores.
            end = min(most, self.games + _LONGEST_BATCH, max(least, self.games + max(self.games // 2, 20)))
            task = Task(Case(), seed, self.games, end)
            self._add(*[run.play(executor, task) for run, executor in zip(self.runs, executors, strict=True)])
            self.settled = self.verdict != "too close" or -self.margin < self.low <= self.high < self.margin
            if progress:
                until_small = int(end * ((self.high - self.low) / (2 * self.margin)) ** 2)
                progress(end, min(most, max(end, least, until_small)))

    def _add(self, a: tuple[Tally, Any], b: tuple[Tally, Any]) -> None:
        variant, gaps, bound = self.runs[0].stage.variant, a[1] - b[1], 1.0
        if variant.scored:
            # Payoffs have no stated bounds, so the widest apart that have come up stand for them.
            self._least, self._most = min(self._least, a[1].min(), b[1].min()), max(self._most, a[1].max(), b[1].max())
            fractions, powers = np.frexp(gaps)
            gaps = np.ldexp(np.rint(fractions * 2**_KEPT_BITS), powers - _KEPT_BITS)
            bound = float(self._most - self._least) * (1 + 2**-_KEPT_BITS) or 1.0
        self._gaps.update(dict(zip(*(each.tolist() for each in np.unique(gaps, return_counts=True)), strict=True)))
        for run, (tally, _) in zip(self.runs, (a, b), strict=True):
            run.tally.add(tally)
        self.games, (self.low, self.high) = (
            self.games + len(gaps),
            lasting_interval(self._gaps, self._confidence, bound),
        )
        spread = max(estimate_of(variant, score_of(variant, run.tally, 0)).spread or 0 for run in self.runs)
        self.margin = self._asked_margin or point_of(spread)

    @property
    def verdict(self) -> Verdict:
        return "a" if self.low > 0 else "b" if self.high < 0 else "too close"

    def reading(self) -> Reading:
        return Reading(self.runs[0].side().score - self.runs[1].side().score, self.low, self.high, self.games)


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
    margin: float | None = None,
    confidence: float = 0.95,
    least: int | None = None,
    games: int = 10_000_000,
    open_hands: bool = False,
    players: Players = None,
    skills: Players = None,
    minutes: float = 1.0,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Comparison:
    """Plays from `least` to `games` games of each, until the difference is clear or is known to be within `margin`.

    The chance that its interval ever misses the true difference is at most 1 - `confidence`.
    Unless players are named it does so at several skills, each with as many of the games as `minutes` afford.
    """
    shared, seed = Request(game, players, **options), chosen_seed(seed)
    first = _Contender("a", shared, open_hands, a, setup=a_setup, players=a_players, preset=a_preset)
    second = _Contender("b", shared, open_hands, b, setup=b_setup, players=b_players, preset=b_preset)
    _check(first.stage.variant.scored, margin, confidence, least, games)
    ladder = _ladder(first, second, skills, minutes, seed, jobs)
    usual_least = LEAST_SCORED if first.stage.variant.scored else LEAST
    trials: dict[str, _Trial] = {}
    try:
        for skill in ladder.skills:
            requests = (skill.seated_at(each.request) if skill.seconds else each.request for each in (first, second))
            runs = [_Run(each.label, request) for each, request in zip((first, second), requests, strict=True)]
            weaker = next(reversed(trials.values()), None)
            trial = trials[skill.name] = _Trial(runs[0], runs[1], margin, confidence, weaker)
            most = min(games, max(least or LEAST, ladder.games(skill, share=0.5)))
            with ExitStack() as stack:
                executors = [stack.enter_context(Executor(run.stage, jobs, scheduler)) for run in runs]
                trial.play(executors, seed, least or usual_least, most, progress)
    except KeyboardInterrupt:
        if ladder.leader.name not in trials or not trial.games:
            raise
    return Comparison(
        game=first.stage.variant.name,
        verdict=_agreed(list(trials.values())),
        settled=trial.settled,
        games=trial.games,
        seed=seed,
        difference=trial.reading().rate,
        low=trial.low,
        high=trial.high,
        confidence=confidence,
        margin=trial.margin,
        a=trial.runs[0].side(),
        b=trial.runs[1].side(),
        scored=first.stage.variant.scored,
        by_skill={name: each.reading() for name, each in trials.items()},
        skills=ladder.described(),
    )


def _check(scored: bool, margin: float | None, confidence: float, least: int | None, games: int) -> None:
    check_games(games)
    if margin is not None and not 0 < margin < (inf if scored else 1):
        wanted = "a payoff above 0" if scored else "between 0 and 1, as in 0.01 for one point"
        raise InputError(f"--margin must be {wanted}, not {margin:g}.")
    if not 0.5 <= confidence < 1:
        raise InputError(f"--confidence must be at least 0.5 and below 1, as in 0.95, not {confidence:g}.")
    if least is not None and least < 1:
        raise InputError(f"--least must be at least 1, not {least:,}.")


def _ladder(a: _Contender, b: _Contender, skills: Players, minutes: float, seed: int, jobs: int | None) -> Ladder:
    check_budget(b.request, skills, minutes)
    if a.request.players != b.request.players:
        check_budget(a.request, skills, minutes)
        return Ladder([Skill("named", a.stage)], note="This describes the players that were named only.")
    varied = b.stage.variant.changed_values().keys()
    return ladder_of(a.request, minutes=minutes, skills=skills, seed=seed, jobs=jobs, varied=varied)


def _agreed(trials: list[_Trial]) -> Verdict:
    """A skill that ran out of games contradicts no other, and nor does one whose interval allows the leader's."""
    leader = trials[-1]
    verdicts = {each.verdict for each in trials if each.settled and each.verdict != "too close"}
    apart = any(each.high < leader.low or each.low > leader.high for each in trials if each.verdict != leader.verdict)
    return "depends on skill" if len(verdicts) > 1 or apart else leader.verdict
