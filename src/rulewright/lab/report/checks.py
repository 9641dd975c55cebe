"""Plays a variant and its levels at each skill, and looks through the counts for design faults."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rulewright.engine.errors import PlayError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.report import degenerate
from rulewright.lab.report.ablation import Worth, features_to_remove, worths_of
from rulewright.lab.report.broken import broken_game
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, finding, place_of
from rulewright.lab.report.levels import unwinnable
from rulewright.lab.report.percentages import played_percentages, written_percentages
from rulewright.lab.report.seating import Seating, Shares, disputed_seat, even_of, favoured, seating_of, shares_of
from rulewright.lab.report.study import Studies, Study
from rulewright.lab.report.usage import AbilityUse, Usage, kinds_in_use, usage_of
from rulewright.lab.scores import level, level_range
from rulewright.lab.skills import FEW_GAMES, in_words
from rulewright.stats.formatting import percent, percent_range
from rulewright.stats.intervals import Rate

OFTEN = 0.01
"""Of the games, for unfinished ones."""
_AUDITED_PACE = 0.6
"""How fast games go when every rule is watched."""
_WAITING = 0.15
"""Of the leader's time, and on top of it, for seeing whether a search waits."""


@dataclass(frozen=True)
class Examination:
    """Under the leading players, where it does not say otherwise."""

    census: Census
    by_skill: dict[str, Census]
    levels: dict[str, Census]
    seating: Seating | None
    worths: list[Worth]
    findings: list[Finding]


def experiments_of(variant: Variant) -> dict[str, float]:
    """Those that `examine` makes, each with its weight in sharing the time."""
    game, weights = variant.template, {"census": 3.0}
    weights |= {"levels": 2} if len(game.list_stages()) > 1 else {}
    weights |= {"seating": 0.5, "lineups": 1} if game.lineup() else {}
    return weights | ({"features": 2} if features_to_remove(variant) else {})


def examine(studies: Studies, games: int, side_games: int, audited: int) -> Examination:
    """`side_games` is the most for each experiment beside the main run. Rules are watched in `audited` of each."""
    variant, leader = studies.variant, studies.leader
    played = {study: _censuses(studies, study, games, side_games, audited) for study in studies}
    censuses, (census, levels) = {study: whole for study, (whole, _) in played.items()}, played[leader]
    # Players may seldom reach a late level, so what happens in the levels by themselves counts too.
    counted = {study: list(dict.fromkeys([whole, *parts.values()])) for study, (whole, parts) in played.items()}
    everything = Census.joined(variant, [each for parts in counted.values() for each in parts])
    usage, leading = usage_of(everything), usage_of(Census.joined(variant, counted[leader]))
    seating = seating_of(leader, census.tally, studies.time_for("seating").games(leader.skill, side_games))
    removals = features_to_remove(variant) if side_games else []
    worths = worths_of(studies.time_for("features"), studies.under, removals, side_games // 10) if removals else []
    findings = written_percentages(variant, kinds_in_use(usage))
    for study, parts in counted.items():
        findings += played_percentages(study, parts, findings)
    findings += [
        *(unwinnable(leader, list(played.values())) if side_games else ()),
        *_unfinished(censuses),
        *(_stand_off(studies, censuses, side_games) if side_games or len(censuses) > 1 else ()),
        *degenerate.always_won_setup(leader, census),
        *(_always_won_matchups(studies, side_games) if side_games and degenerate.has_matchups(leader) else ()),
        *_seat_advantage(censuses, seating),
        *degenerate.untargetable(censuses),
        *degenerate.harmful(worths, variant.scored),
        *_unused(censuses, usage, leading),
    ]
    by_skill = {study.skill.name: each for study, each in censuses.items()}
    return Examination(census, by_skill, levels, seating, worths, findings)


def _censuses(
    studies: Studies, study: Study, games: int, side_games: int, audited: int
) -> tuple[Census, dict[str, Census]]:
    """Of the whole game, and of each level by itself."""
    names, name, levels = list(study.variant.template.list_stages()), None, dict[str, Census]()
    try:
        census = study.census(studies.time_for("census").games(study.skill, games, _AUDITED_PACE), audited)
        # The levels together take about as long as one whole game.
        each = studies.time_for("levels").games(study.skill, side_games, _AUDITED_PACE)
        for name in names if side_games or len(names) == 1 else ():
            levels[name] = study.census(each, audited, name) if len(names) > 1 else census
    except PlayError as error:
        raise broken_game(study, error, name) from error
    return census, levels


def _stand_off(studies: Studies, censuses: dict[Study, Census], games: int) -> list[Finding]:
    """A trained player was taught to finish, even where waiting pays. So a search plays a few games too."""
    found = list(degenerate.stand_off(censuses))
    if found or not games or studies.variant.seats == 1 or (search := studies.ladder.untrained()) is None:
        return found
    study, games = studies.under(search), min(games, max(FEW_GAMES // 2, studies.ladder.games(search, games, _WAITING)))
    try:
        return list(degenerate.stand_off(censuses | {study: study.census(games, 0)}))
    except PlayError as error:
        raise broken_game(study, error, None) from error


def _always_won_matchups(studies: Studies, games: int) -> list[Finding]:
    """They bring in content that the setup does not use. If that fails, it is a finding, and the rest stands."""
    try:
        return list(degenerate.always_won_matchups(studies, games))
    except PlayError as error:
        return [finding("lineup-fails", f"Other lineups were not checked, since one of them breaks. {error}")]


def _unfinished(censuses: Mapping[Study, Census]) -> Iterator[Finding]:
    """Under the strongest players that it happens to."""
    rates = {study: Rate.of(each.tally.counts[Outcome.UNFINISHED], each.games) for study, each in censuses.items()}
    for study, rate in [each for each in rates.items() if each[1].rate >= OFTEN and each[1].count > 1][-1:]:
        census, others = censuses[study], [each for each in rates if each is not study]
        turns = census.quantile(0.5, Outcome.UNFINISHED)
        summary = (
            f"{percent(rate.rate, 1)} of games do not finish ({percent_range(rate.low, rate.high, 1)}) "
            f"under {study.players_in_words}. They are cut off after about {turns:,} turns."
        )
        if others:
            summary += f" It is {in_words(f'{percent(rates[each].rate)} under {each.skill.name}' for each in others)}."
        yield finding("unfinished", summary, command=study.replay(census.typical(Outcome.UNFINISHED)))


def _seat_advantage(censuses: Mapping[Study, Census], seating: Seating | None) -> Iterator[Finding]:
    """Under the strongest players that show one."""
    if seating is None:
        return
    *weaker, leader = censuses
    by_skill: dict[Study, Shares] = {study: shares_of(study.variant, censuses[study].tally) for study in weaker}
    by_skill[leader], scored = seating.with_fair_players, leader.variant.scored
    favourites = {study: seat for study, shares in by_skill.items() if (seat := favoured(shares))}
    if not favourites:
        return
    study, seat = favourites.popitem()
    shares, census = by_skill[study], censuses[study]
    width = shares[seat].high - shares[seat].low
    how = "with the players taking turns in each seat" if seating.players_rotated else f"under {study.players_in_words}"
    summary = f"The {seat} seat {_edge(shares, seat, scored, how)}."
    others = [
        f"{level(by_skill[o][seat].rate, scored, width)} under {o.skill.name}" for o in by_skill if o is not study
    ]
    if others:
        opening = "That depends on skill: it" if disputed_seat([*by_skill.values()]) else "It"
        summary += f" {opening} is {in_words(others)}."
    if seating.lineups_rotated and study is leader:
        exchanged = level(seating.lineups_rotated[seat].rate, scored, width)
        summary += f" With the teams' lineups exchanged in turn it {'averages' if scored else 'takes'} {exchanged}."
    outcome = Outcome(list(shares).index(seat) + 1)
    example = census.typical(outcome) if census.tally.counts[outcome] else 0
    yield finding("seat-advantage", summary, command=study.replay(example))


def _edge(shares: Shares, seat: str, scored: bool, how: str) -> str:
    share, even = shares[seat], even_of(shares)
    if scored:
        mean, even_mean = (level(each, True, share.high - share.low) for each in (share.rate, even))
        return f"averages {mean} ({level_range(share.low, share.high, True)}) {how}, where {even_mean} would be even"
    takes = f"takes {percent(share.rate, 1)} of the wins ({percent_range(share.low, share.high, 1)})"
    return f"{takes} {how}, where {percent(even, 0)} would be even"


def _unused(censuses: Mapping[Study, Census], usage: Usage, leading: Usage) -> Iterator[Finding]:
    """`usage` is of all the skills together. An ability that only weaker players choose counts as never chosen."""
    studies, rules = list(censuses), [*usage.rules]
    players = f"{in_words(each.skill.name for each in studies)} play" if studies[1:] else studies[0].players_in_words
    played, chosen = f"in {usage.games:,} games of {players}", {each.kind: each.choices for each in leading.abilities}
    for ability in usage.abilities:
        choices, by_leader = ability.choices, chosen.get(ability.kind)
        if choices and not choices.uses:
            yield _never_chosen(ability, played)
        elif choices and choices.failures >= choices.uses:
            times = f"{round(choices.uses * usage.games):,} times"
            examples = [
                study.replay(at)
                for study, each in censuses.items()
                if (at := each.first_failing(ability.kind)) is not None
            ]
            summary = f"{ability.name} was chosen {times} {played}, but failed every time."
            yield finding("always-fails", summary, place_of(ability.kind), examples[-1] if examples else None)
        else:
            rules += ability.rules
            if by_leader and not by_leader.uses:
                alone = f"in {leading.games:,} games of {studies[-1].players_in_words}"
                summary = f"{_held(ability)} was never chosen {alone}. Only weaker players use it."
                yield finding("never-chosen", summary, place_of(ability.kind))
    for rule in rules:
        if not rule.acts:
            calls = round(rule.calls * usage.games)
            why = f"It was called {calls:,} times, and changed nothing." if calls else "It was never called."
            yield finding("never-acts", f"{rule.name} never acted {played}. {why}", place_of(rule.kind))


def _never_chosen(ability: AbilityUse, played: str) -> Finding:
    offers, place = ability.choices and ability.choices.offers, place_of(ability.kind)
    if offers == 0:
        return finding("never-affordable", f"{_held(ability)} was never ready and affordable {played}.", place)
    though = f", though it was affordable at {offers:,.3g} decisions a game" if offers else ""
    return finding("never-chosen", f"{_held(ability)} was never chosen {played}{though}.", place)


def _held(ability: AbilityUse) -> str:
    return ability.name + f", held by {' and '.join(ability.holders)}," * bool(ability.holders)
