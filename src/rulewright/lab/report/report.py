"""`report`: all that a designer asks about a game's balance, as data and as one page."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.saving import FileKind, check_destination, write_whole
from rulewright.engine.variant import GameName
from rulewright.lab.balance.matchups import Matchups, matchups
from rulewright.lab.report.causes import Cause, causes_of, verdict_of
from rulewright.lab.report.census import Census, Series
from rulewright.lab.report.checks import examine
from rulewright.lab.report.findings import Finding, finding
from rulewright.lab.report.levels import Level
from rulewright.lab.report.seating import Seating
from rulewright.lab.report.sensitivity import FEWEST_GAMES, Levers, levers_of
from rulewright.lab.report.study import Progress, Study
from rulewright.lab.report.usage import Usage, seat_names, usage_of
from rulewright.lab.simulation import check_games, outcome_rates
from rulewright.runner.players import Players, Request
from rulewright.stats.intervals import Rate

USUAL_TRIALS, MOST_TRIALS = 2_000, 1_000_000
SEATING_TRIALS, MATCHUP_TRIALS = 5, 15
"""What these experiments play, as multiples of `trials`."""
MOST_MEASURE_EXAMPLES = 4
MOST_AUDITED = 50_000
"""Games in which the rules' work is counted. More would hardly change a figure, and can cost more than play."""

_PAGE = FileKind("a report", rb"(?s)\s*<!doctype html>.*<title>[^<]*: balance report</title>")


@dataclass(frozen=True)
class Example:
    label: str
    index: int
    command: str


@dataclass(frozen=True)
class Report:
    game: str
    summary: str
    setup: str | None
    changed: dict[str, int]
    """The parameters that are not at their defaults."""
    players: dict[str, str]
    """By seat."""
    games: int
    seed: int
    verdict: str
    causes: list[Cause]
    outcomes: dict[str, Rate]
    turns: Series
    turn_percentiles: dict[int, int]
    lengths: dict[int, int]
    """How many games took each number of turns."""
    measures: dict[str, Series]
    seating: Seating | None
    levels: list[Level]
    usage: Usage
    matchups: Matchups | None
    parameters: Levers | None
    findings: list[Finding]
    examples: list[Example]
    command: str | None
    """What makes this report again."""

    def html(self) -> str:
        from rulewright.lab.report.page import page_of

        return page_of(self)

    def save(self, path: str | Path) -> None:
        write_whole(path, self.html(), _PAGE)

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox title="Balance report" style="width:100%;height:80vh;border:0" srcdoc="{}"></iframe>'
        return str(Markup(frame).format(self.html()))


def report(
    game: GameName,
    *,
    out: str | Path | None = None,
    games: int = 20_000,
    trials: int | None = None,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Studies the same `games` that `simulate` plays, and saves the page as `out` if that is given.

    `trials` sizes the experiments on parameters, seats and matchups: it is the games for each value of a parameter.
    By default it is a tenth of `games`, and 2,000 at most. With 0 they are left out.
    """
    check_games(games)
    if trials is not None and not 0 <= trials <= MOST_TRIALS:
        raise InputError(f"--trials must be from 0 to {MOST_TRIALS:,}, not {trials:,}.")
    if out is not None:
        check_destination(out, _PAGE)
    with Study(Request(game, players, setup, preset, set, include), seed, jobs, progress) as study:
        made = _gathered(study, games, trials)
    if out is not None:
        made.save(out)
    return made


def _gathered(study: Study, games: int, asked: int | None) -> Report:
    variant, trials = study.variant, min(USUAL_TRIALS, max(FEWEST_GAMES, games // 10)) if asked is None else asked
    found = examine(study, games, SEATING_TRIALS * trials, MOST_AUDITED)
    census, seats = found.census, seat_names(variant)
    outcomes, usage, series = outcome_rates(variant, census.tally), usage_of(census), census.series()
    favourite = variant.outcomes[Outcome(max(range(1, variant.seats + 1), key=census.tally.counts.__getitem__))]
    levers = levers_of(study, favourite, trials) if trials else None
    lineups = _matchups(study, MATCHUP_TRIALS * trials, found.findings)
    again = ["--games", games, "--seed", study.seed, *([] if asked is None else ["--trials", asked])]
    return Report(
        game=variant.name,
        summary=variant.sentence(variant.game_class),
        setup=variant.setup_file.name if variant.setup_file else None,
        changed=variant.changed_values(),
        players={seat: player.name for seat, player in zip(seats, study.players, strict=True)},
        games=games,
        seed=study.seed,
        verdict=verdict_of(study, outcomes, favourite, found.seating),
        causes=causes_of(study, outcomes[favourite], found, usage, levers, lineups),
        outcomes=outcomes,
        turns=series.pop("turns"),
        turn_percentiles={percent: census.quantile(percent / 100) for percent in (10, 50, 90, 99)},
        lengths=census.length_counts(),
        measures=series,
        seating=found.seating,
        levels=[Level.of(name, level) for name, level in found.levels.items()],
        usage=usage,
        matchups=lineups,
        parameters=levers,
        findings=found.findings,
        examples=_examples(study, census),
        command=study.command("report", *again) if study.has_commands else None,
    )


def _matchups(study: Study, games: int, findings: list[Finding]) -> Matchups | None:
    """They bring in content that the setup does not use. If that fails, it is a finding, and the rest stands."""
    request = study.request
    if not (games and hasattr(study.variant.template, "lineup")):
        return None
    try:
        return matchups(
            request.game,
            games=games,
            players=request.players,
            set=request.set,
            preset=request.preset,
            setup=request.setup,
            include=request.include,
            seed=study.seed,
            jobs=study.jobs,
            progress=study.progress,
        )
    except PlayError as error:
        findings.append(finding("rule-fails", f"The matchups are left out, since another lineup breaks. {error}"))
    except InputError:
        pass  # The setup's teams leave no lineups to compare.
    return None


def _examples(study: Study, census: Census) -> list[Example]:
    names, labels = study.variant.outcomes, {}
    for outcome in (each for each in Outcome if census.tally.counts[each]):
        name, turns = names.get(outcome, outcome.name.lower()), census.quantile(0.5, outcome)
        ending = f"win for {name}" if outcome <= study.variant.seats > 1 else f"{name} game".replace("draw ", "drawn ")
        labels[f"A typical {ending} ({turns:,} turn{'s' * (turns != 1)})"] = census.typical(outcome)
    for name, each in list(census.series().items())[: 1 + MOST_MEASURE_EXAMPLES]:
        least, most = ("The shortest", "The longest") if name == "turns" else (f"Lowest {name}", f"Highest {name}")
        for label, value, index in ((least, each.least, each.least_in), (most, each.most, each.most_in)):
            if each.least < each.most:
                unit = f" turn{'s' * (value != 1)}" if name == "turns" else ""
                labels[f"{label.replace('_', ' ')} ({value:,.6g}{unit})"] = index
    return [Example(label, index, study.replay(index)) for label, index in labels.items()]
