"""Degenerate play: games that are decided before they start, that nobody wants to fight, or that one side cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from rulewright.engine.outcomes import Outcome
from rulewright.lab.balance.lineups import Lineups
from rulewright.lab.executor import Case, Lineup
from rulewright.lab.report.ablation import Worth
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, finding, place_of
from rulewright.lab.report.seating import even_lineup
from rulewright.lab.report.study import Studies, Study
from rulewright.lab.scores import shift_within
from rulewright.lab.skills import in_words
from rulewright.runner.players import named_bots
from rulewright.runner.tally import Tally
from rulewright.stats.formatting import percent
from rulewright.stats.intervals import Rate

ALWAYS, FEWEST_GAMES = 0.99, 50
"""To be always won is to be won this often, in at least so many games."""
MOST_MATCHUPS = 3
SELDOM_EXPOSED = 0.1
LONGER = 2.5
"""Times the turns of weaker players, for a stand-off."""
_SCREENING_GAMES, _SCREENING_ROUNDS, _REFERENCE_GAMES = 2_000, 4, 300


def always_won_setup(study: Study, census: Census) -> Iterator[Finding]:
    variant, games = study.variant, census.games
    if variant.seats == 1 or len(set(study.players)) > 1 or games < FEWEST_GAMES:
        return
    for seat in (seat for seat in range(variant.seats) if census.tally.counts[seat + 1] >= ALWAYS * games):
        won = f"{census.tally.counts[seat + 1]:,} of {games:,} games of {study.players_in_words}"
        summary = f"The {variant.template.seat_name(seat)} seat wins {won}: the setup decides the game."
        yield finding("always-won", summary, command=study.replay(census.typical(Outcome(seat + 1))))


def has_matchups(study: Study) -> bool:
    """Two teams of one size, with the same players."""
    is_fair = len(even_lineup(study.variant)) == 2 and len(set(study.players)) == 1
    return is_fair and len(set(study.variant.template.lineup_choices())) > 1


def always_won_matchups(studies: Studies, games: int) -> Iterator[Finding]:
    """A pair of teams drops out at its first upset, so most cost few games. The rest are confirmed on fresh ones."""
    ladder = studies.time_for("lineups")
    screener = ladder.affording(min(games, _SCREENING_GAMES), 0.5)
    each_round = ladder.alone(screener).games(screener, games, 0.5) // _SCREENING_ROUNDS
    lineups = Lineups(studies.variant).schedule(2 * max(2, each_round), studies.seed).lineups
    pairs, played = [pair for pair in dict.fromkeys(lineups) if pair[0] < pair[1]], 0
    for number in range(_SCREENING_ROUNDS):
        pairs, each = pairs[: max(1, each_round // 2**number // 2)], 2**number
        results = _both_ways(studies.under(screener), pairs, each, played)
        played += 2 * each * len(pairs)
        pairs = [pair[::order] for pair, wins in results for order in (1, -1) if wins[order < 0] == 2 * each]
        pairs = [pair for pair in pairs if number == 0 or pair in dict(results)]
    affordable = ladder.games(ladder.leader, max(games, FEWEST_GAMES), 0.5)
    pairs = pairs[: max(1, min(MOST_MATCHUPS, affordable // FEWEST_GAMES))]
    each = max(FEWEST_GAMES, min(400, affordable // max(1, len(pairs)))) // 2
    for (winner, loser), (wins, _) in _both_ways(studies.leader, pairs, each, played):
        if wins >= ALWAYS * 2 * each:
            won = f"{wins:,} of {2 * each:,} games of {studies.leader.players_in_words}, from both sides"
            yield finding("always-won", f"{' + '.join(winner)} beats {' + '.join(loser)} in {won}.")


def _both_ways(study: Study, pairs: list[Lineup], each: int, first: int) -> list[tuple[Lineup, tuple[int, int]]]:
    """For each pair, the wins of each of its teams, with `each` games from either side."""
    tallies = study.tallies([Case(lineup=pair[::order]) for pair in pairs for order in (1, -1)], each, first)
    return [
        (pair, (one.counts[1] + other.counts[2], one.counts[2] + other.counts[1]))
        for pair, one, other in zip(pairs, tallies[::2], tallies[1::2], strict=True)
    ]


def untargetable(censuses: Mapping[Study, Census]) -> Iterator[Finding]:
    """Told under the strongest players that manage it."""
    found: dict[str, Finding] = {}
    for study, census in censuses.items():
        names = study.variant.template.list_character_names()
        for name, (hidden, exposed) in zip(names, census.parts.exposures.tolist(), strict=False):
            if hidden + exposed >= FEWEST_GAMES and exposed < SELDOM_EXPOSED * (hidden + exposed):
                how = f"at only {percent(exposed / (hidden + exposed))} of" if exposed else "at none of"
                summary = f"{name} can be targeted {how} its enemies' decisions, under {study.players_in_words}."
                found[name] = finding("untargetable", summary, command=study.replay(0))
    yield from found.values()


def stand_off(censuses: Mapping[Study, Census]) -> Iterator[Finding]:
    """Better players take far longer than worse ones, or leave unfinished what those finish."""
    *weaker, (study, census) = censuses.items()
    if study.variant.seats == 1 or (reference := _reference(study, weaker)) is None:
        return
    (name, theirs), ours = reference, census.tally
    turns, usual = ours.turns / ours.games, theirs.turns / theirs.games
    endless, undecided = _more_often(ours, theirs, Outcome.UNFINISHED), _more_often(ours, theirs, Outcome.DRAW)
    # Random players may just die young, so against them length alone proves nothing.
    if endless or (turns >= LONGER * usual and (undecided or name != "random")):
        summary = f"Games take {turns:,.0f} turns under {study.players_in_words}, and {usual:,.0f} under {name} play."
        summary += f" {percent(ours.counts[Outcome.UNFINISHED] / ours.games)} never end." * endless
        example = census.typical(Outcome.UNFINISHED) if endless else census.series()["turns"].most_in
        yield finding("stand-off", f"{summary} Good play seems to be to wait.", command=study.replay(example))


def _reference(study: Study, weaker: list[tuple[Study, Census]]) -> tuple[str, Tally] | None:
    """The briskest of the weaker players that have any skill. Named players are set beside the game's simplest."""
    known = {each.skill.name: census.tally for each, census in weaker}
    names = {player.name for player in study.players}
    if not known and "random" not in names:
        name = "greedy" if "greedy" in named_bots(study.variant) and "greedy" not in names else "random"
        known[name] = study.tallies([Case()], _REFERENCE_GAMES, players=[name] * study.variant.seats)[0]
    skilled = [each for each in known.items() if each[0] != "random"] or known.items()
    return min(skilled, key=lambda each: each[1].turns / each[1].games, default=None)


def _more_often(ours: Tally, theirs: Tally, outcome: Outcome) -> bool:
    rate, usual = (Rate.of(each.counts[outcome], each.games) for each in (ours, theirs))
    return rate.low > 2 * usual.rate + 0.01


def harmful(worths: Iterable[Worth], scored: bool) -> Iterator[Finding]:
    for each in (each for each in worths if each.verdict == "harmful"):
        figures = [f"{shift_within(reading, scored)} under {name}" for name, reading in each.by_skill.items()]
        unit = "in payoff" if scored else "in points of win rate"
        summary = f"{each.holder or 'Its holder'} does better without {each.name}."
        yield finding(
            "harmful", f"{summary} Having it is worth, {unit}, {in_words(figures[::-1])}.", place_of(each.kind)
        )
