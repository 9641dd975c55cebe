"""Says in a few sentences how a game leans, and what the experiments show of why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

from rulewright.engine.shell import shell_words
from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.report.ablation import Worth
from rulewright.lab.report.checks import Examination
from rulewright.lab.report.levels import Level
from rulewright.lab.report.seating import (
    Seating,
    ahead,
    disputed_seat,
    edge_of,
    even_of,
    favoured,
    margin_of,
    shares_of,
)
from rulewright.lab.report.sensitivity import Parameter, Sensitivity, Trial
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import Usage, amounts_per_use, seat_names, sources_of
from rulewright.lab.scores import Reading, level, reading_of, shift_within
from rulewright.lab.skills import in_words
from rulewright.runner.players import Request
from rulewright.runner.tally import Tally
from rulewright.stats.formatting import figure, mean_value, percent
from rulewright.stats.intervals import Rate

MOST_PARAMETERS = 3
OUTLYING = 2


@dataclass(frozen=True)
class Cause:
    kind: str
    """`players`, `lineup`, `seat`, `level`, `parameter`, `source` or `matchup`."""
    subject: str
    """The seat, level, parameter, ability or lineup choice."""
    text: str
    command: str | None = None
    """What to run next."""


def _result(study: Study, tally: Tally, seat: str) -> float:
    """A seat's mean payoff, or without scores the share of all games that it wins."""
    number = seat_names(study.variant).index(seat)
    return reading_of(study.variant, tally, number).rate if study.variant.scored else tally.wins(number) / tally.games


def _gets(study: Study, value: float) -> str:
    return f"averages {figure(value, abs(value) / 20)}" if study.variant.scored else f"wins {percent(value)}"


def _takes(study: Study, share: Rate | Reading) -> str:
    return _gets(study, share.rate) if study.variant.scored else f"takes {percent(share.rate)} of the wins"


def _by_skill(study: Study, found: Examination, seat: str) -> str:
    results = {name: _result(study, census.tally, seat) for name, census in found.by_skill.items()}
    width = max(map(abs, results.values())) / 20
    told = {name: figure(value, width) if study.variant.scored else percent(value) for name, value in results.items()}
    return in_words(f"{value} under {name}" for name, value in told.items())


def verdict_of(study: Study, found: Examination) -> str:
    variant, tally, seating = study.variant, found.census.tally, found.seating
    verb = "averages" if variant.scored else "wins"
    if seating is None:
        (player,) = seat_names(variant)
        if len(found.by_skill) > 1:
            return f"The player {verb} {_by_skill(study, found, player)}."
        return f"The player {_gets(study, _result(study, tally, player))}{' of games' * (not variant.scored)}."
    shares = seating.as_played
    if disputed := disputed_seat([shares_of(variant, census.tally) for census in found.by_skill.values()]):
        return f"It depends on skill: {disputed} {verb} {_by_skill(study, found, disputed)}."
    if seat := favoured(shares):
        names = dict(zip(shares, (player.name for player in study.players), strict=True))
        who = f" ({names[seat]})" * (len(set(names.values())) > 1)
        return f"{seat[0].upper()}{seat[1:]}{who} is favoured, and {_gets(study, _result(study, tally, seat))}."
    if not (variant.scored or any(map(tally.wins, range(variant.seats)))):
        return "No seat ever wins."
    if edge_of(shares, ahead(shares)).high < 3 * margin_of(shares):
        return "The seats are close to even."
    return "No seat is clearly ahead in this many games."


def standouts(worths: list[Worth], scored: bool) -> list[str]:
    """The abilities and cards that a seat can hardly do without."""
    told = []
    for each in (each for each in worths if each.decisive):
        *others, own = (f"{shift_within(worth, scored)} under {name}" for name, worth in each.by_skill.items())
        name, unit = each.name + f" ({each.holder})" * bool(each.holder), "payoff" if scored else "points of win rate"
        text = f"{name} is too strong, unless it is meant to be essential. In {unit}, having it is worth {own}."
        if others:
            text += f" {'It' if each.verdict == 'strong' else 'That depends on skill: it'} is {in_words(others)}."
        told.append(text)
    return told


def causes_of(
    study: Study,
    asked: Request,
    found: Examination,
    usage: Usage,
    sensitivity: Sensitivity | None,
    matchups: Matchups | None,
) -> list[Cause]:
    """For a game of one seat, what makes it hard. For others, what favours the favourite, if there is one."""
    seating, tally = found.seating, found.census.tally
    if sensitivity and sensitivity.players == "random" and len(found.by_skill) > 1:
        sensitivity = None  # What helps random players is no evidence about good ones.
    if seating is None:
        now = _result(study, tally, seat_names(study.variant)[0])
        return [*_hardest_level(found), *_parameters(study, asked, now, sensitivity, None)]
    if (seat := favoured(seating.as_played)) is None:
        return []
    if seating.players_rotated and favoured(seating.players_rotated) != seat:
        return [*_players(study, seat, seating)]
    now, shares = _result(study, tally, seat), seating.as_played
    if study.variant.scored:  # What lowers every seat's payoff alike evens nothing, so it is the lead that must go.
        now, even = now - fmean(each.rate for name, each in shares.items() if name != seat), 0.0
    else:
        even = even_of(shares) * now / shares[seat].rate
    return [
        *_parameters(study, asked, now, sensitivity, even),
        *_source(seat, usage),
        *_players(study, seat, seating),
        *_sides(study, seat, seating),
        *_lineup_choice(study, list(seating.as_played).index(seat), matchups),
    ]


def _hardest_level(found: Examination) -> Iterator[Cause]:
    if len(found.levels) > 1:
        levels, scored = [Level.of(*each) for each in found.levels.items()], found.census.variant.scored
        hardest = min(levels, key=lambda each: each.payoff.mean if scored else each.wins.rate)
        result = f"pays {mean_value(hardest.payoff)}" if scored else f"is won {percent(hardest.wins.rate)} of the time"
        yield Cause("level", hardest.name, f"The hardest is {hardest.name}: played by itself, it {result}.")


def _players(study: Study, seat: str, seating: Seating) -> Iterator[Cause]:
    if seating.players_rotated:
        share, name = seating.players_rotated[seat], study.players[list(seating.as_played).index(seat)].name
        if share.high < seating.as_played[seat].low:
            text = f"{name} is the stronger player. With the players changing seats, {seat} {_takes(study, share)}."
            yield Cause("players", name, text)


def _sides(study: Study, seat: str, seating: Seating) -> Iterator[Cause]:
    if rotated := seating.lineups_rotated:
        told = f"With the teams' lineups exchanged in turn, {seat} {_takes(study, rotated[seat])}"
        lead, left = (shares[seat].rate - even_of(shares) for shares in (seating.with_fair_players, rotated))
        if left < lead / 2:
            yield Cause("lineup", seat, f"{told}, so most of its edge comes from its lineup.")
        else:
            stays = "its turn, its place and whatever else the setup gives it"
            yield Cause("seat", seat, f"{told}, so the edge is the seat's: {stays}.")
    elif seating.players_rotated:
        share = _takes(study, seating.players_rotated[seat])
        yield Cause("seat", seat, f"Whoever sits there, {seat} {share}: the seat itself has an edge.")
    elif len(set(study.players)) == 1:
        text = f"One bot plays every seat, so the edge is the {seat} seat's own: its turn or its setup."
        yield Cause("seat", seat, text)


def _parameters(
    study: Study, asked: Request, now: float, sensitivity: Sensitivity | None, even: float | None
) -> Iterator[Cause]:
    """Those that bring the favourite down, or a lone player up.

    The first suspect is one that has been moved off its default, if moving it back undoes a fair part of the lead.
    """
    if sensitivity is None:
        return
    (sign, lead), scored = (1, 0.0) if even is None else (-1, now - even), study.variant.scored

    def merit(parameter: Parameter, trial: Trial) -> tuple[bool, float]:
        return trial.value == parameter.default and sign * trial.shift.mean > lead / 4, sign * trial.shift.mean

    helpful = []
    for each in sensitivity.ranked:
        if trials := [(each, trial) for trial in each.trials if trial.is_clear and sign * trial.shift.mean > 0]:
            helpful.append(max(trials, key=lambda pair: merit(*pair)))
    helpful.sort(key=lambda pair: merit(*pair), reverse=True)
    for place, (each, trial) in enumerate(helpful[:MOST_PARAMETERS]):
        who, shift = "the player" if even is None else sensitivity.outcome, trial.shift.mean
        if sensitivity.players == str(study.skill) and sensitivity.rivals:
            result = f"leads by about {figure(now + shift, now)} instead of {figure(now, now)}"
        elif sensitivity.players == str(study.skill):
            result = _gets(study, now + shift if scored else min(1, max(0, now + shift))).replace(" ", " about ")
        else:
            size = figure(abs(shift), abs(shift) / 2) if scored else f"{100 * abs(shift):.0f} points"
            result = f"{'gains' if shift > 0 else 'loses'} about {size}{' of its lead' * bool(sensitivity.rivals)}"
            result += f" under {sensitivity.players}"
        value = f"its default of {trial.value:,}" if trial.value == each.default else f"{trial.value:,}"
        is_first = even is not None and not place and study.has_commands
        command = _tuning(study, asked, each, trial, who, even or 0) if is_first else None
        yield Cause("parameter", each.name, f"{each.name} is {each.value:,}. At {value}, {who} {result}.", command)


def _tuning(study: Study, asked: Request, parameter: Parameter, trial: Trial, seat: str, even: float) -> str:
    param, value = study.variant.params[parameter.name], parameter.value
    far = min(param.most, max(param.least, value + 3 * (trial.value - value)))
    span = f"{parameter.name}={min(far, value)}..{max(far, value)}"
    target = f"lead:{seat}=0" if study.variant.scored else f"{seat}={even:.2g}"
    return shell_words(["rulewright", "tune", *asked.options(), "--vary", span, "--target", target])


def _source(seat: str, usage: Usage) -> Iterator[Cause]:
    """Among the seat's large sources of the main amount, one that gives far more for each use, or else the largest."""
    for event, by_seat in list(sources_of(usage).items())[:1]:
        amounts, rates = by_seat.get(seat, {}), amounts_per_use(usage, event)
        if len(amounts) < 2 or (total := sum(amounts.values())) <= 0:
            return
        usual = median(rates.values()) if rates else 0
        outliers = [name for name in amounts if amounts[name] > total / 10 and rates.get(name, 0) > OUTLYING * usual]
        name = max(outliers, key=rates.__getitem__, default=next(iter(amounts)))
        text = f"{name} makes up {amounts[name] / total:.0%} of the “{event}” that {seat} causes"
        each = f", at {rates[name]:,.1f} a use, where the median ability has {usual:,.1f}" if outliers else ""
        yield Cause("source", name, f"{text}{each}.")


def _lineup_choice(study: Study, seat: int, matchups: Matchups | None) -> Iterator[Cause]:
    if matchups is None:
        return
    teams: list[list[str]] = study.variant.template.lineup()
    own, others = teams[seat], teams[:seat] + teams[seat + 1 :]
    for choice in matchups.choices:
        has_more = all(own.count(choice.name) > team.count(choice.name) for team in others)
        if has_more and choice.verdict == "strong":
            score = level(choice.rate, matchups.scored, choice.high - choice.low)
            text = f"Its {choice.name} is strong in any company: teams with that {matchups.noun} score {score}."
            yield Cause("matchup", choice.name, text)
            return
