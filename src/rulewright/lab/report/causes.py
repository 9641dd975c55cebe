"""Says in a few sentences how a game leans, and what the experiments show of why."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from rulewright.lab.balance.matchups import Matchups
from rulewright.lab.report.checks import Examination
from rulewright.lab.report.levels import Level
from rulewright.lab.report.seating import NEGLIGIBLE, Seating, favoured
from rulewright.lab.report.sensitivity import Lever, Levers, Trial
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import Usage, amounts_per_use, sources_of
from rulewright.stats.intervals import Rate

MOST_LEVERS = 3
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


def verdict_of(study: Study, outcomes: dict[str, Rate], favourite: str, seating: Seating | None) -> str:
    rate = outcomes[favourite]
    if seating is None:
        return f"The player wins {percent(rate.rate)} of games."
    if not rate.count:
        return "No seat ever wins."
    if favoured(seating.as_played):
        names = dict(zip(seating.as_played, (player.name for player in study.players), strict=True))
        player = f" ({names.get(favourite)})" * (len(set(names.values())) > 1)
        return f"{favourite[0].upper()}{favourite[1:]}{player} is favoured, and wins {percent(rate.rate)}."
    if seating.as_played[favourite].high < 1 / len(seating.as_played) + 3 * NEGLIGIBLE:
        return "The seats are close to even."
    return "No seat is clearly ahead in this many games."


def percent(rate: float) -> str:
    """A rare thing is not shown as none, nor a nearly sure one as sure."""
    return f"{rate:.2%}" if 0 < min(rate, 1 - rate) < 0.01 else f"{rate:.1%}"


def causes_of(
    study: Study, wins: Rate, found: Examination, usage: Usage, levers: Levers | None, matchups: Matchups | None
) -> list[Cause]:
    """For a game of one seat, what makes it hard. For others, what favours the favourite, if there is one."""
    seating = found.seating
    if seating is None:
        return [*_hardest_level(found), *_parameters(study, wins, levers, None)]
    if (seat := favoured(seating.as_played)) is None:
        return []
    even = wins.rate / seating.as_played[seat].rate / len(seating.as_played)
    if seating.players_rotated and favoured(seating.players_rotated) != seat:
        return [*_players(study, seat, seating)]
    return [
        *_parameters(study, wins, levers, even),
        *_source(seat, usage),
        *_players(study, seat, seating),
        *_sides(seat, seating, len(set(study.players)) == 1),
        *_lineup_choice(study, list(seating.as_played).index(seat), matchups),
    ]


def _hardest_level(found: Examination) -> Iterator[Cause]:
    if len(found.levels) > 1:
        level = min((Level.of(*each) for each in found.levels.items()), key=lambda level: level.wins.rate)
        text = f"The hardest is {level.name}: played by itself, it is won {percent(level.wins.rate)} of the time."
        yield Cause("level", level.name, text)


def _players(study: Study, seat: str, seating: Seating) -> Iterator[Cause]:
    if seating.players_rotated:
        share, name = seating.players_rotated[seat], study.players[list(seating.as_played).index(seat)].name
        if share.high < seating.as_played[seat].low:
            text = f"{name} is the stronger player. With the players changing seats, {seat} takes {percent(share.rate)}"
            yield Cause("players", name, f"{text} of the wins.")


def _sides(seat: str, seating: Seating, same_players: bool) -> Iterator[Cause]:
    if rotated := seating.lineups_rotated:
        told = f"With the teams' lineups exchanged in turn, {seat} takes {percent(rotated[seat].rate)} of the wins"
        lead, left = (shares[seat].rate - 1 / len(rotated) for shares in (seating.with_fair_players, rotated))
        if left < lead / 2:
            yield Cause("lineup", seat, f"{told}, so most of its edge comes from its lineup.")
        else:
            yield Cause(
                "seat", seat, f"{told}, so look at what stays with it: its turn, its place and its own numbers."
            )
    elif seating.players_rotated:
        share = percent(seating.players_rotated[seat].rate)
        yield Cause("seat", seat, f"Whoever sits there, {seat} takes {share} of the wins: the seat itself has an edge.")
    elif same_players:
        yield Cause(
            "seat", seat, f"One bot plays every seat, so the edge is the {seat} seat's own: its turn or its setup."
        )


def _parameters(study: Study, wins: Rate, levers: Levers | None, even: float | None) -> Iterator[Cause]:
    """Those that bring the favourite down, or a lone player up.

    The first suspect is one that has been moved off its default, if moving it back undoes a fair part of the lead.
    """
    if levers is None:
        return
    sign, lead = (1, 0.0) if even is None else (-1, wins.rate - even)

    def merit(lever: Lever, trial: Trial) -> tuple[bool, float]:
        return trial.value == lever.default and sign * trial.shift.mean > lead / 4, sign * trial.shift.mean

    helpful = []
    for lever in levers.ranked:
        if trials := [(lever, trial) for trial in lever.trials if trial.is_clear and sign * trial.shift.mean > 0]:
            helpful.append(max(trials, key=lambda pair: merit(*pair)))
    for place, (lever, trial) in enumerate(sorted(helpful, key=lambda pair: merit(*pair), reverse=True)[:MOST_LEVERS]):
        rate = percent(min(1, max(0, wins.rate + trial.shift.mean)))
        value = f"its default of {trial.value:,}" if trial.value == lever.default else f"{trial.value:,}"
        result = f"{'the player' if even is None else levers.outcome} wins about {rate}"
        command = _tuning(study, lever, trial, levers.outcome, even) if even and not place else None
        yield Cause("parameter", lever.name, f"{lever.name} is {lever.value:,}. At {value}, {result}.", command)


def _tuning(study: Study, lever: Lever, trial: Trial, outcome: str, even: float) -> str | None:
    param = study.variant.params[lever.name]
    far = min(param.most, max(param.least, lever.value + 3 * (trial.value - lever.value)))
    span = f"{lever.name}={min(far, lever.value)}..{max(far, lever.value)}"
    return study.command("tune", "--vary", span, "--target", f"{outcome}={even:.2g}") if study.has_commands else None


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
        if has_more and choice.low > matchups.even + NEGLIGIBLE:
            text = f"Its {choice.name} is strong in any company: teams with that {matchups.noun} score"
            yield Cause("matchup", choice.name, f"{text} {percent(choice.rate)}.")
            return
