"""The studies' results in words and tables."""

from __future__ import annotations

from functools import singledispatch

from rulewright.engine.shell import shell_words
from rulewright.lab.balance.compare import Comparison
from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.balance.points import Point, outcome_names
from rulewright.lab.balance.summary import Summary, Table
from rulewright.lab.balance.sweep import Sweep
from rulewright.lab.balance.tune import Achieved, Tuning
from rulewright.lab.scores import Reading, level, level_range, level_within, shift_within
from rulewright.lab.skills import in_words
from rulewright.stats.formatting import counted, figure, percent
from rulewright.stats.intervals import Mean, Rate


@singledispatch
def summary_of(result: object) -> Summary:
    raise NotImplementedError


def _who(players: list[str]) -> str:
    return " against ".join(players)


def _cell(each: Reading | Rate | Mean, scored: bool, exact: bool, digits: int = 1) -> str:
    value = each.mean if isinstance(each, Mean) else each.rate
    if exact:
        return figure(value) if scored else percent(value, 4)
    return level_within(Reading(value, each.low, each.high, 0), scored, digits)


@summary_of.register
def _(result: Matchups) -> Summary:
    which = f"a sample of {result.lineups:,}" if result.sampled else f"{result.lineups:,}"
    heading = f"{result.game}: {result.games:,} games in {which} lineups, {_who(result.players)}, seed {result.seed}"
    scored, (*weaker, leader), rows = result.scored, result.skills.players, []
    for each in result.choices:
        figures = level(each.rate, scored, each.high - each.low), level_range(each.low, each.high, scored)
        if weaker:
            readings = [each.by_skill[name] for name in (leader, *weaker[::-1])]
            # With four skills, whole points keep the table within 80 columns.
            digits = [1, *(int(len(weaker) < 3 or r.high - r.low < 0.01) for r in readings[1:])]
            cells = (level_within(r, scored, d) if r.games else "" for r, d in zip(readings, digits, strict=True))
            rows.append((each.name, *cells, each.verdict))
        else:
            verdict = each.verdict * (each.verdict != "even")
            rows.append((each.name, *(figures if each.games else ("", "not played")), f"{each.games:,}", verdict))
    what = "mean payoff" if scored else "win rate"
    headers = (leader, *weaker[::-1], "verdict") if weaker else (what, "95% interval", "games", "")
    width = min(each.high - each.low for each in result.choices)
    evens = {name: figure(even, width) if scored else percent(even, 0) for name, even in result.even_by_skill.items()}
    even = evens[leader] if len(set(evens.values())) == 1 else in_words(f"{e} for {name}" for name, e in evens.items())
    subject = f"Each {what}, with its 95% interval," if weaker else "The payoff" if scored else "The rate"
    note = f"{subject} is that of teams with more of the {result.noun} than their opponents. Even is {even}."
    return Summary(heading, [Table((result.noun, *headers), rows), note, *result.skills.lines()])


@summary_of.register
def _(result: Comparison) -> Summary:
    width = result.high - result.low
    rows = [
        (
            f"{name}: {side.label}",
            figure(side.score, width) if result.scored else percent(side.score, 2),
            f"{side.mean_turns:.1f}",
        )
        for name, side in (("a", result.a), ("b", result.b))
    ]
    seat = result.a.seat if result.a.seat == result.b.seat and result.a.seat not in ("first", "player") else ""
    seat = seat or "the first seat"
    parts = [Table(("variant", f"{'payoff' if result.scored else 'score'} of {seat}", "mean turns"), rows)]
    if len(result.by_skill) > 1:
        skills = [
            (name, shift_within(each, result.scored), f"{each.games:,}") for name, each in result.by_skill.items()
        ]
        parts.append(Table(("players", "a less b" + ", in points" * (not result.scored), "games"), skills[::-1]))
    heading = f"{result.game}: {result.games:,} games of each variant on the same dice, seed {result.seed}"
    return Summary(heading, [*parts, _compared(result, seat), *result.skills.lines()])


def _compared(result: Comparison, seat: str) -> str:
    def told(value: float) -> str:
        return figure(value, result.high - result.low) if result.scored else f"{100 * value:.2f}"

    better = "a" if result.low > 0 else "b" if result.high < 0 else None
    low, high = sorted(-end if better == "b" else end for end in (result.low, result.high))
    span, unit = (
        f"{result.confidence * 100:g}% interval {told(low)} to {told(high)}",
        "payoff" if result.scored else "points",
    )
    amount = f"in {unit}" if result.scored else unit
    if better:
        verdict = f"{better} is better for {seat}, by {told(abs(result.difference))} {amount} ({span})."
    elif result.settled:
        margin = result.margin * (1 if result.scored else 100)
        verdict = f"Too close: a is within {margin:g} of b, in {unit} for {seat} ({span})."
    else:
        verdict = f"Too close to tell in these games: a less b is {told(result.difference)} {amount} ({span})."
    if result.verdict == "depends on skill":
        return f"It depends on skill. Under {result.skills.players[-1]}: {verdict}"
    return verdict


@summary_of.register
def _(result: Sweep) -> Summary:
    points, how = result.points, "exact" if result.exact else f"{result.games:,} games each, seed {result.seed}"
    heading = f"{result.game}: {counted(len(points), 'point')}, {_who(result.players)}, {how}"
    stop = [f"Stopped with {len(points):,} of {result.size:,} points finished."] * result.interrupted
    if not points:
        return Summary(heading, stop)
    seats, digits = result.scored_seats, 1 if result.games < 100_000 else 2
    names = [name for name in outcome_names(points) if any(point.rate(name).rate for point in points)]
    names = names if len(names) > 1 or not seats else []
    endings = list(points[0].endings) if len(points[0].endings) > 1 else []

    def row(point: Point) -> tuple[str, ...]:
        payoffs = [_cell(mean, True, result.exact) for mean in point.payoffs] + [""] * len(seats)
        rates = [*map(point.rate, names), *(point.endings[name] for name in endings)]
        return (
            *map(str, point.set.values()),
            *payoffs[: len(seats)],
            *(_cell(rate, False, result.exact, digits) for rate in rates),
            "endless" if point.mean_turns is None else f"{point.mean_turns:.1f}",
        )

    headers = *points[0].set, *(f"payoff of {seat}" for seat in seats), *names, *endings, "mean turns"
    covers = "a 95% interval, in points for a rate" if seats else "the rate's 95% interval, in points"
    return Summary(
        heading, [Table(headers, list(map(row, points))), *[f"Each ± covers {covers}."] * (not result.exact), *stop]
    )


@summary_of.register
def _(result: Tuning) -> Summary:
    how = "exact" if result.exact else f"{result.games:,} games, seed {result.seed}"
    heading = f"{result.game}: {result.tried:,} of {result.size:,} points tried, {_who(result.players)}, {how}"
    values = [(name, str(result.present[name]), str(value)) for name, value in result.set.items()]
    skills = list(result.targets[0].by_skill)[::-1]
    digits = 2 if len(skills) == 1 else 1
    aims = [
        (each.name, _wanted(each), *(_cell(each.by_skill[name], each.scored, result.exact, digits) for name in skills))
        for each in result.targets
    ]
    measured = skills if len(skills) > 1 else ["exact" if result.exact else "on a fresh seed"]
    parts: list[str | Table] = [
        Table(("parameter", "now", "tuned" if result.met else "closest"), values),
        Table(("target", "wanted", *measured), aims),
        result.message,
    ]
    if result.met and result.set != result.present:
        options = [word for name, value in result.set.items() for word in ("--set", f"{name}={value}")]
        parts.append(f"Use: {shell_words(options)}")
    if uneven := [each.name for each in result.targets if each.depends_on_skill]:
        parts.append(f"For {in_words(uneven)} it depends on skill: weaker players get another figure.")
    return Summary(heading, [*parts, *result.skills.lines()])


def _wanted(each: Achieved) -> str:
    if each.scored:
        return f"{figure(each.target)} ± {figure(each.tolerance)}"
    return f"{100 * each.target:g}% ± {100 * each.tolerance:g}"
