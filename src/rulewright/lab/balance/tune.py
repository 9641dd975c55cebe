"""`tune`: the values nearest the present ones that meet some targets, confirmed on fresh seeds."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Any, Unpack

from rulewright.engine.errors import InputError, SetupError
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.balance.exact import ExactStage
from rulewright.lab.balance.grid import Grid, Vary
from rulewright.lab.balance.search import Goal, Search, Values
from rulewright.lab.balance.summary import Summarised
from rulewright.lab.balance.targets import Gauge, Target, Wanted, read_targets
from rulewright.lab.balance.tuners import Check, RoughTuner, Tuner
from rulewright.lab.executor import Case, Executor, Stage
from rulewright.lab.scores import POINT, Estimate, Reading, level, level_within, point_of
from rulewright.lab.simulation import check_games
from rulewright.lab.skills import (
    SECOND_OPINION,
    Ladder,
    Skill,
    Skills,
    check_budget,
    first_stage,
    in_words,
    ladder_of,
    names_players,
    verdict_of,
)
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed, split_players
from rulewright.stats.intervals import Mean, Rate
from rulewright.stats.progress import Meter, Progress

Spreads = list[float | None]
"""For each target that is a payoff, the standard deviation of one game's."""

MOST_TRIES = 5_000
LEAST_TOLERANCE, LEAST_EXACT_TOLERANCE = 1e-4, 1e-8
_CONFIRMING = 96
"""Times a game's variance, over the tolerance squared: the games that confirm a point."""
_PRECISE = 12
"""A search that settles each point plays about so many times the games that confirm one."""
_RESCALINGS = 3
"""How often the search is made again because payoffs vary much more or less at its answer than it assumed."""
_ENOUGH_GAMES, _PILOT_GAMES, _BESIDE_GAMES = 6_000, 1_000, 20_000


@dataclass(frozen=True)
class Achieved:
    name: str
    target: float
    rate: float
    low: float
    high: float
    before: tuple[float, float, float] | None
    """The rate and its interval at the present values, if they lie in the grid."""
    tolerance: float
    scored: bool
    """Its figures are mean payoffs."""
    by_skill: dict[str, Reading]
    depends_on_skill: bool
    deeper: Reading | None = None
    """Under a deeper search than the leading player's, if the time allowed one."""


@dataclass(frozen=True)
class Tuning(Summarised):
    game: str
    met: bool
    sure: bool
    """False if a rate's interval reaches across the edge of the tolerance."""
    message: str
    set: dict[str, int]
    """The values found. If none meet the targets, the closest."""
    present: dict[str, int]
    outcomes: dict[str, Rate]
    """With those values, on the fresh seed."""
    payoffs: list[Mean]
    targets: list[Achieved]
    tolerance: float
    """The first target's."""
    tried: int
    size: int
    exhaustive: bool
    """No untried point could have been the answer."""
    interrupted: bool
    exact: bool
    players: list[str]
    seed: int
    fresh_seed: int
    games: int
    """All that the leading players played."""
    skills: Skills


def tune(
    game: GameName,
    *,
    vary: Vary,
    target: Wanted,
    tolerance: float | None = None,
    games: int | None = None,
    tries: int = 300,
    exact: bool = False,
    memory: float | None = None,
    open_hands: bool = False,
    repeats: bool = False,
    players: Players = None,
    skills: Players = None,
    minutes: float = 1.0,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Tuning:
    """Tries at most `tries` points, and spends up to `games` on confirming each that looks right.

    A target is surely met when its whole interval on a fresh seed lies within `tolerance` of it.
    Without `players` it tunes for the strongest that `minutes` afford, and measures its answer under weaker ones too.
    """
    request, seed = Request(game, players, **options).with_open_hands(open_hands), chosen_seed(seed)
    variant = first_stage(request).variant
    grid = Grid(variant, vary)
    targets = read_targets(variant, _outcomes_within(variant, grid), target, tolerance)
    _check_effort(targets, tolerance, games, tries, exact)
    if exact:
        ladder = _exact_ladder(request, grid, skills, minutes, open_hands, memory, jobs)
    else:
        case = Case(lineup=tuple(map(tuple, variant.template.lineup()))) if _are_choices(targets) else Case()
        settings: dict[str, Any] = {
            "minutes": minutes,
            "skills": skills,
            "seed": seed,
            "jobs": jobs,
            "progress": progress,
        }
        ladder = ladder_of(request, case=case, varied=grid.axes, enough=_ENOUGH_GAMES, **settings)
    job = _Job(ladder, grid, targets, tolerance, repeats, exact, seed, jobs, scheduler)
    result, spreads = job.run(job.spreads(Case()), games, tries, progress)
    for _ in range(0 if tolerance else _RESCALINGS):
        if result.interrupted or not _is_misjudged(result, spreads):
            break
        result, spreads = job.run(spreads, games, tries, progress)
    return job.with_second_opinion(result) if result.met and not result.interrupted else result


def _is_misjudged(result: Tuning, spreads: Spreads) -> bool:
    """Whether the verdict may hang on a default tolerance that does not suit the payoffs at the answer."""
    for each, spread in zip(result.targets, spreads, strict=True):
        suited = point_of(spread)
        is_too_wide = each.tolerance > 2 * suited and abs(each.rate - each.target) > suited + (each.high - each.rate)
        if each.scored and (is_too_wide if result.met else suited > 2 * each.tolerance):
            return True
    return False


@dataclass(frozen=True)
class _Job:
    ladder: Ladder
    grid: Grid
    targets: list[Target]
    tolerance: float | None
    repeats: bool
    exact: bool
    seed: int
    jobs: int | None
    scheduler: Any

    def run(self, spreads: Spreads, games: int | None, tries: int, progress: Progress | None) -> tuple[Tuning, Spreads]:
        """With the spreads at its answer."""
        grid, stage, played, interrupted = self.grid, self.ladder.leader.stage, Meter(None, 0), False
        present = tuple(stage.variant.with_extras().values[name] for name in grid.axes)
        with Executor(stage, self.jobs, self.scheduler) as executor:
            gauge = Gauge(executor, self.targets, self.repeats, self.exact, played)
            tuner = self._tuner(gauge, present, spreads, games, tries)
            search, is_within = tuner.search, all(map(lambda axis, value: value in axis, grid.axes.values(), present))
            before = gauge.read(grid.case(present), self.seed, tuner.screening) if is_within else None
            try:
                check = tuner.run(Meter(progress, tuner.steps))
            except KeyboardInterrupt:
                if not search.best:
                    raise
                interrupted, check = True, tuner.checks[search.best]
            if check is None:
                stage.resolve(grid.case(next(iter(search.readings))))  # Raises the reason.
            assert check is not None
            case = grid.case(check.point)
            tally = gauge.outcomes(case, check.seed, tuner.screening if _are_choices(self.targets) else check.games)
        goals, rough = search.goals, isinstance(tuner, RoughTuner)
        if rough and self.tolerance is None and not check.sure:
            goals = list(map(_widened, goals, check.reading))
            check = replace(check, met=all(map(lambda goal, each: goal.miss(each.rate) <= 1, goals, check.reading)))
        others = [] if interrupted else self.ladder.skills[:-1]
        weaker = {skill.name: self._beside(skill, case, check.seed) for skill in others}
        by_skill, variant = weaker | {self.ladder.leader.name: check.reading}, stage.resolve(case)[0]
        result = Tuning(
            game=variant.name,
            met=check.met,
            sure=check.sure,
            message=_message(check, search, interrupted, rough),
            set=dict(case.values),
            present=dict(grid.case(present).values),
            outcomes=tally.outcome_rates(variant),
            payoffs=tally.mean_payoffs(variant),
            targets=[
                _achieved(target, goals[at], {name: each[at] for name, each in by_skill.items()}, before and before[at])
                for at, target in enumerate(self.targets)
            ],
            tolerance=goals[0].tolerance,
            tried=len(search.readings),
            size=grid.size,
            exhaustive=search.is_whole and not (interrupted or rough),
            interrupted=interrupted,
            exact=self.exact,
            players=[player.name for player in stage.players],
            seed=self.seed,
            fresh_seed=check.seed,
            games=0 if self.exact else played.done,
            skills=self.ladder.described(),
        )
        return result, self.spreads(case) if self.exact else [each.spread for each in check.reading]

    def with_second_opinion(self, result: Tuning) -> Tuning:
        """Values can suit one good player's habits. A deeper search cannot find better ones in time, but can object."""
        if (skill := self.ladder.deeper()) is None:
            return result
        estimates = self._beside(skill, Case(tuple(result.set.items())), result.fresh_seed, SECOND_OPINION)
        readings = [each.reading() for each in estimates]
        targets = [replace(each, deeper=reading) for each, reading in zip(result.targets, readings, strict=True)]
        told = in_words(f"{each.name} {level_within(each.deeper, each.scored)}" for each in targets if each.deeper)
        objects = any(abs(r.rate - t.target) > t.tolerance + r.half for t, r in zip(targets, readings, strict=True))
        if objects:
            opinion = f"But {skill} gives {told}, so stronger play undoes them. More --minutes would tune for it."
        else:
            opinion = f"A deeper search, {skill}, does not object: it gives {told}."
        return replace(result, targets=targets, sure=result.sure and not objects, message=f"{result.message} {opinion}")

    def _tuner(self, gauge: Gauge, present: Values, spreads: Spreads, games: int | None, tries: int) -> Tuner:
        goals = [
            Goal(target.value, self.tolerance or point_of(spread), target.is_rate, spread)
            for target, spread in zip(self.targets, spreads, strict=True)
        ]
        needed = max(
            _CONFIRMING * ((spread or 0.5) / goal.tolerance) ** 2 for spread, goal in zip(spreads, goals, strict=True)
        )
        games = 1 if self.exact else games or min(10**12, max(_PILOT_GAMES, ceil(needed)))
        search = Search(list(self.grid.axes.values()), present, goals, tries, self.exact)
        affordable = self.ladder.games(self.ladder.leader, _PRECISE * games)
        if affordable < _PRECISE * games:
            return RoughTuner(gauge, self.grid, search, self.seed, affordable)
        return Tuner(gauge, self.grid, search, self.seed, games, self.exact)

    def spreads(self, case: Case) -> Spreads:
        """Payoffs come on any scale, so a few games tell how widely they vary."""
        leader = self.ladder.leader
        if all(target.is_rate for target in self.targets) or (self.exact and self.tolerance):
            return [None] * len(self.targets)
        with Executor(Stage(leader.request) if self.exact else leader.stage, self.jobs) as executor:
            gauge = Gauge(executor, self.targets, self.repeats, False, Meter(None, 0))
            return [each.spread for each in gauge.read(case, self.seed, self.ladder.games(leader, _PILOT_GAMES, 0.03))]

    def _beside(self, skill: Skill, case: Case, seed: int, share: float = 1.0) -> list[Estimate]:
        with Executor(skill.stage, self.jobs, self.scheduler) as executor:
            gauge = Gauge(executor, self.targets, self.repeats, self.exact, Meter(None, 0))
            return gauge.read(case, seed, self.ladder.games(skill, _BESIDE_GAMES, share))


def _are_choices(targets: list[Target]) -> bool:
    return all(target.kind == "choice" for target in targets)


def _check_effort(targets: list[Target], tolerance: float | None, games: int | None, tries: int, exact: bool) -> None:
    least = LEAST_EXACT_TOLERANCE if exact else LEAST_TOLERANCE
    if tolerance is not None and any(target.is_rate for target in targets) and not least <= tolerance <= 0.5:
        raise InputError(f"--tolerance must be from {least:g} to 0.5, as in 0.01 for one point, not {tolerance:g}.")
    if tolerance is not None and not 0 < tolerance < inf:
        raise InputError(f"--tolerance must be a payoff above 0, not {tolerance:g}.")
    if not 1 <= tries <= MOST_TRIES:
        raise InputError(f"--tries must be from 1 to {MOST_TRIES:,}, not {tries:,}.")
    if games is not None:
        check_games(games)


def _exact_ladder(
    request: Request,
    grid: Grid,
    skills: Players,
    minutes: float,
    open_hands: bool,
    memory: float | None,
    jobs: int | None,
) -> Ladder:
    """Solving costs the same whoever plays, so the leader is `best`."""
    check_budget(request, skills, minutes)
    if names_players(request, grid.axes):
        ladder = ladder_of(request, varied=grid.axes)
        return replace(ladder, skills=[Skill(ladder.leader.name, ExactStage(request, memory, jobs))])
    stages = [
        ExactStage(replace(request, players=[name]).with_open_hands(open_hands), memory, jobs)
        for name in split_players(skills or "random,best")
    ]
    return Ladder.of([Skill(stage.players[0].name, stage) for stage in stages])


def _outcomes_within(variant: Variant, grid: Grid) -> list[str]:
    """A parameter may add a seat, and with it an outcome."""
    names = dict.fromkeys(variant.outcomes.values())
    for name, axis in grid.axes.items():
        for end in (axis[0], axis[-1]):
            with suppress(SetupError):
                names |= dict.fromkeys(variant.with_values({name: end}).outcomes.values())
    return list(names)


def _widened(goal: Goal, reading: Estimate) -> Goal:
    """By what the games cannot tell apart."""
    half = min(reading.reading().half, 10 * goal.tolerance)
    return goal._replace(tolerance=float(f"{goal.tolerance + half:.2g}"))


def _achieved(target: Target, goal: Goal, by_skill: dict[str, Estimate], before: Any) -> Achieved:
    readings = {name: each.reading() for name, each in by_skill.items()}
    own = [*readings.values()][-1]
    margin = max(goal.tolerance, POINT if goal.is_rate else 0)
    return Achieved(
        name=target.label,
        target=target.value,
        rate=own.rate,
        low=own.low,
        high=own.high,
        before=(before.rate, *before.interval()) if before else None,
        tolerance=goal.tolerance,
        scored=not target.is_rate,
        by_skill=readings,
        depends_on_skill=verdict_of(list(readings.values()), own.rate, margin) == "depends on skill",
    )


def _message(check: Check, search: Search, interrupted: bool, rough: bool) -> str:
    if rough and check.met and not check.sure:
        told = "The present values" if check.point == search.present else "These values"
        return f"{told} meet the targets, as closely as these games can tell. More --minutes would sharpen that."
    if not check.sure and not rough:
        told = "These values seem to meet" if check.met else "The closest values seem to miss"
        return f"{told} the targets, but too narrowly to be sure. More --games would tell."
    is_whole = search.is_whole and not rough
    if check.met:
        if check.point == search.present:
            return "The present values already meet the targets."
        if interrupted:
            return "Interrupted. These values meet the targets, though nearer ones may."
        return f"These are the nearest values {'that' if is_whole else 'found that'} meet the targets."
    claim = "No values in these ranges can meet the targets."
    if not is_whole:
        claim = f"No values that meet the targets were found in {len(search.readings):,} tries."
    return f"{claim} {_advice(search, check, rough)}"


def _advice(search: Search, check: Check, rough: bool) -> str:
    for number, goal in enumerate(search.goals):
        rates = [reading[number].rate for reading in (check.reading, *search.readings.values()) if reading]
        if not min(rates) < goal.value < max(rates):
            what, side = "rate" if goal.is_rate else "payoff", "above" if min(rates) >= goal.value else "below"
            target = level(goal.value, not goal.is_rate)
            return f"The {what} stays {side} {target}: widen the ranges, or vary another parameter."
    if rough:
        return "Give it more --minutes, or vary a finer parameter too."
    if len(search.goals) > 1:
        return "Each target lies within reach, but not all at once: vary another parameter too."
    return "One step jumps over the target: vary a finer parameter too, or raise --tolerance."
