"""Plays a variant and its levels, and looks through the counts for design faults."""

from __future__ import annotations

import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from rulewright.engine.errors import PlayError, RuleLoopError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, Place, finding, place_of
from rulewright.lab.report.levels import unwinnable
from rulewright.lab.report.percentages import played_percentages, written_percentages
from rulewright.lab.report.seating import Seating, favoured, seating_of
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import AbilityUse, RuleUse, Usage, usage_of
from rulewright.runner.match import Match
from rulewright.runner.players import seated
from rulewright.stats.intervals import Rate

OFTEN = 0.01
"""Of the games, for unfinished ones."""
_NOT_RULES = tuple(f"rulewright.{package}." for package in ("engine", "runner", "lab"))


@dataclass(frozen=True)
class Examination:
    census: Census
    levels: dict[str, Census]
    seating: Seating | None
    findings: list[Finding]


class BrokenGameError(PlayError):
    """A game could not be played through. It carries all that was found up to then."""

    findings: list[Finding]


def examine(study: Study, games: int, side_games: int, audited: int) -> Examination:
    """`side_games` is for each experiment beside the main run. Rules are watched in `audited` games of each."""
    variant, level, levels = study.variant, None, dict[str, Census]()
    names = list(variant.template.list_stages())
    names = names if side_games or len(names) == 1 else []
    try:
        study.expect(games)
        census = study.census(games, audited)
        study.expect(side_games * len(names))
        for level in names:
            levels[level] = study.census(side_games, audited, level) if len(names) > 1 else census
    except PlayError as error:
        raise _broken(study, error, level) from error
    # Players may seldom reach a late level, so what happens in the levels by themselves counts too.
    everything = Census(variant)
    for each in {census, *levels.values()}:
        everything.absorb(each)
    usage, seating = usage_of(everything), seating_of(study, census.tally, side_games)
    odds = written_percentages(variant, _kinds_in_use(usage))
    findings = [
        *odds,
        *played_percentages(study, dict.fromkeys([census, *levels.values()]), odds),
        *(unwinnable(study, census, levels) if side_games else ()),
        *_unfinished(study, census),
        *_seat_advantage(study, census, seating),
        *_unused(study, usage, census, everything.audited),
    ]
    return Examination(census, levels, seating, findings)


def _kinds_in_use(usage: Usage) -> list[type]:
    users: list[AbilityUse | RuleUse] = [*usage.abilities, *usage.rules]
    return [each.kind for each in users] + [rule.kind for ability in usage.abilities for rule in ability.rules]


def _broken(study: Study, error: PlayError, level: str | None) -> BrokenGameError:
    variant = study.variant.with_setup(study.variant.template.list_stages()[level]) if level else study.variant
    cause = _cause(study, variant, error)
    command = None if level else study.replay(error.index)
    where = f"With {level} played by itself: " if level else ""
    if isinstance(cause, RuleLoopError):
        summary = f"{where}Rules set each other off without end. {cause}."
        fault = finding("rule-loop", summary, Counter(_rule_lines(cause)).most_common(1)[0][0], command)
    else:
        lines = _rule_lines(cause) if cause else []
        fault = finding("rule-fails", f"{where}{error}", lines[-1] if lines else None, command)
    broken = BrokenGameError(fault.message, error.seed, error.index)
    broken.findings = [fault, *written_percentages(variant, _kinds_in_use(usage_of(Census(variant))))]
    return broken


def _cause(study: Study, variant: Variant, error: PlayError) -> BaseException | None:
    """The game is played again, since another process may have met the error."""
    try:
        Match(variant, seated(variant, study.players), error.seed, error.index, recorder=None).run()
    except PlayError as again:
        return again.__cause__
    return None


def _rule_lines(error: BaseException) -> list[Place]:
    """The lines that were running, outermost first: the designer's own if there are any, and else the game's."""
    frames = [(frame.f_globals["__name__"], frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames = [each for each in frames if not each[0].startswith((*_NOT_RULES, "contextlib"))]
    frames = [each for each in frames if not each[0].startswith("rulewright.")] or frames
    return [Place(frame.f_code.co_filename, line) for _, frame, line in frames]


def _unfinished(study: Study, census: Census) -> Iterator[Finding]:
    rate = Rate.of(census.tally.counts[Outcome.UNFINISHED], census.games)
    if rate.rate >= OFTEN and rate.count > 1:
        turns = census.quantile(0.5, Outcome.UNFINISHED)
        summary = (
            f"{rate.rate:.1%} of games do not finish ({rate.low:.1%} to {rate.high:.1%}) "
            f"under {study.players_in_words}. They are cut off after about {turns:,} turns."
        )
        yield finding("unfinished", summary, command=study.replay(census.typical(Outcome.UNFINISHED)))


def _seat_advantage(study: Study, census: Census, seating: Seating | None) -> Iterator[Finding]:
    if seating is None or (seat := favoured(shares := seating.with_fair_players)) is None:
        return
    share = shares[seat]
    how = "with the players taking turns in each seat" if seating.players_rotated else f"under {study.players_in_words}"
    summary = (
        f"The {seat} seat takes {share.rate:.1%} of the wins ({share.low:.1%} to {share.high:.1%}) {how}, "
        f"where {1 / len(shares):.0%} would be even."
    )
    if seating.lineups_rotated:
        summary += f" With the teams' lineups exchanged in turn it takes {seating.lineups_rotated[seat].rate:.1%}."
    outcome = Outcome(list(shares).index(seat) + 1)
    yield finding(
        "seat-advantage", summary, command=study.replay(census.typical(outcome) if census.tally.counts[outcome] else 0)
    )


def _unused(study: Study, usage: Usage, census: Census, games: int) -> Iterator[Finding]:
    played, rules = f"in {games:,} games of {study.players_in_words}", [*usage.rules]
    for ability in usage.abilities:
        name, choices = ability.name, ability.choices
        if choices and not choices.uses:
            held = f", held by {' and '.join(ability.holders)}," * bool(ability.holders)
            yield finding("never-chosen", f"{name}{held} was never chosen {played}.", place_of(ability.kind))
        elif choices and choices.failures >= choices.uses:
            summary = f"{name} was chosen {round(choices.uses * games):,} times {played}, but failed every time."
            example = census.first_failing(ability.kind)
            yield finding(
                "always-fails", summary, place_of(ability.kind), None if example is None else study.replay(example)
            )
        else:
            rules += ability.rules
    for rule in rules:
        if not rule.acts:
            calls = round(rule.calls * games)
            why = f"It was called {calls:,} times, and changed nothing." if calls else "It was never called."
            yield finding("never-acts", f"{rule.name} never acted {played}. {why}", place_of(rule.kind))
