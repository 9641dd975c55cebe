"""`report`: all that a designer asks about a game's balance, as data and as one page."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from markupsafe import Markup

from rulewright.engine.errors import InputError, PlayError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.saving import FileKind, check_destination, write_whole
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import GameName, Variant
from rulewright.lab.balance.lineups import Lineups
from rulewright.lab.balance.matchups import Matchups, matchups_under
from rulewright.lab.records import payoff_columns
from rulewright.lab.report.ablation import Worth, worths_of
from rulewright.lab.report.barring import Barring, keeps_to_the_menu
from rulewright.lab.report.broken import breaks_as_findings
from rulewright.lab.report.causes import Cause, causes_of, standouts, verdict_of
from rulewright.lab.report.census import Census, Series
from rulewright.lab.report.checks import examine, experiments_of
from rulewright.lab.report.findings import Finding, finding
from rulewright.lab.report.levels import Level
from rulewright.lab.report.links import Links
from rulewright.lab.report.luck import SkillGap, skill_gap
from rulewright.lab.report.seating import Seating, ahead, favoured
from rulewright.lab.report.sensitivity import FEWEST_GAMES, Sensitivity, games_in_all, sensitivity_of
from rulewright.lab.report.spread import Spread, spreads_of
from rulewright.lab.report.study import Studies, Study
from rulewright.lab.report.usage import Usage, seat_names, usage_of
from rulewright.lab.simulation import check_games
from rulewright.lab.skills import Skills, ladder_of
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed, split_players
from rulewright.stats.formatting import counted
from rulewright.stats.intervals import Mean, Rate
from rulewright.stats.progress import Progress

USUAL_TRIALS, MOST_TRIALS = 2_000, 1_000_000
SEATING_TRIALS, MATCHUP_TRIALS = 5, 15
"""What these experiments play, as multiples of `trials`."""
USEFUL_TRIALS = 300
"""Parameters are tried under the strongest players that afford so many games at each value."""
MOST_MEASURE_EXAMPLES = 4
MOST_AUDITED = 50_000
"""Games in which the rules' work is counted. More would hardly change a figure, and can cost more than play."""

_ENDINGS = {Outcome.DRAW: "drawn game", Outcome.SHARED: "shared win"}
_PAGE = FileKind("a report", rb"(?s)\s*<!doctype html>.*<title>[^<]*: balance report</title>")


@dataclass(frozen=True)
class Example:
    label: str
    index: int
    command: str


@dataclass(frozen=True)
class Outline:
    """How games go under one skill."""

    games: int
    outcomes: dict[str, Rate]
    payoffs: list[Mean]
    mean_turns: float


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
    skills: Skills
    by_skill: dict[str, Outline]
    skill_gap: SkillGap | None
    outcomes: dict[str, Rate]
    endings: dict[str, Rate]
    """By the reasons that are given to `end_game`."""
    payoffs: list[Mean]
    scored: bool
    scores: dict[str, Spread]
    """By seat, where the game has scores."""
    turns: Series
    turn_percentiles: dict[int, int]
    lengths: dict[int, int]
    """How many games took each number of turns."""
    measures: dict[str, Series]
    seating: Seating | None
    levels: list[Level]
    usage: Usage
    worths: list[Worth]
    """What each ability or card adds to its holder's score."""
    too_strong: list[str]
    matchups: Matchups | None
    parameters: Sensitivity | None
    findings: list[Finding]
    examples: list[Example]
    command: str | None
    """What makes this report again."""
    links: Links | None = field(repr=False, compare=False, metadata={"json": False})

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
    skills: Players = None,
    minutes: float = 1.0,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Report:
    """Studies the same `games` that `simulate` plays, and saves the page as `out` if that is given.

    `trials` sizes the experiments on parameters, seats and matchups: it is the games for each value of a parameter.
    By default it is a tenth of `games`, and 2,000 at most. With 0 they are left out.
    Without `players` it does so at several skills, each with as many of the games as `minutes` afford.
    """
    check_games(games)
    if trials is not None and not 0 <= trials <= MOST_TRIALS:
        raise InputError(f"--trials must be from 0 to {MOST_TRIALS:,}, not {trials:,}.")
    if out is not None:
        check_destination(out, _PAGE)
    request, seed = Request(game, players, **options), chosen_seed(seed)
    with breaks_as_findings():
        ladder = ladder_of(request, minutes=minutes, skills=skills, seed=seed, jobs=jobs, progress=progress)
    again = ["--games", games, "--seed", seed, *([] if trials is None else ["--trials", trials])]
    again += [
        *["--skills", ",".join(map(str, split_players(skills)))] * bool(skills),
        *["--minutes", minutes] * (minutes != 1),
    ]
    trials = min(USUAL_TRIALS, max(FEWEST_GAMES, games // 10)) if trials is None else trials
    variant = ladder.leader.stage.variant
    barring = Barring(variant, seed) if trials and keeps_to_the_menu(ladder.leader) else None
    weights = _experiments(variant, barring) if trials else {"census": 1.0}
    with Studies(ladder, weights, seed, jobs, progress) as studies:
        command = shell_words(["rulewright", "report", *request.options(), *again])
        made = _gathered(studies, request, games, trials, barring, command)
    if out is not None:
        made.save(out)
    return made


def _experiments(variant: Variant, barring: Barring | None) -> dict[str, float]:
    weights = experiments_of(variant) | {"parameters": 2, "luck": 0.5}
    weights |= {"matchups": 3} if variant.template.lineup_choices() else {}
    return weights | ({"cards": 8} if barring and barring.removals() else {})


def _gathered(
    studies: Studies, asked: Request, games: int, trials: int, barring: Barring | None, command: str
) -> Report:
    study, variant = studies.leader, studies.variant
    found = examine(studies, games, SEATING_TRIALS * trials, MOST_AUDITED)
    census, seats = found.census, seat_names(variant)
    usage, series = usage_of(census), census.series()
    favourite = ahead(found.seating.as_played) if found.seating else seats[0]
    watched = favourite if variant.scored else variant.outcome_name(Outcome(seats.index(favourite) + 1))
    has_lead = variant.scored and found.seating and favoured(found.seating.as_played)
    rivals = [seat for seat in seats if has_lead and seat != favourite]
    sensitivity = _sensitivity(studies, watched, rivals, trials) if trials else None
    lineups = _matchups(studies, MATCHUP_TRIALS * trials, found.findings)
    worths = found.worths
    if barring and (cards := barring.removals()):
        worths = worths + worths_of(barring.ladder(studies.time_for("cards")), studies.under, cards, trials)
    return Report(
        game=variant.name,
        summary=variant.sentence(variant.game_class),
        setup=variant.setup_file.name if variant.setup_file else None,
        changed=variant.changed_values(),
        players={seat: player.name for seat, player in zip(seats, study.players, strict=True)},
        games=census.games,
        seed=study.seed,
        verdict=verdict_of(study, found),
        causes=causes_of(study, asked, found, usage, sensitivity, lineups),
        skills=studies.ladder.described(),
        by_skill={name: _outline(each) for name, each in found.by_skill.items()},
        skill_gap=skill_gap(study, studies.time_for("luck").games(study.skill, trials, 2)) if trials else None,
        outcomes=census.tally.outcome_rates(variant),
        endings=census.tally.reason_rates(variant),
        payoffs=census.tally.mean_payoffs(variant),
        scored=variant.scored,
        scores=spreads_of(census),
        turns=series.pop("turns"),
        turn_percentiles={percent: census.quantile(percent / 100) for percent in (10, 50, 90, 99)},
        lengths=census.length_counts(),
        measures={name: each for name, each in series.items() if name not in payoff_columns(variant)},
        seating=found.seating,
        levels=[Level.of(name, level) for name, level in found.levels.items()],
        usage=usage,
        worths=worths,
        too_strong=standouts(worths, variant.scored),
        matchups=lineups,
        parameters=sensitivity,
        findings=found.findings,
        examples=_examples(study, census),
        command=command if study.has_commands else None,
        links=Links(study.request, study.seed) if study.has_commands else None,
    )


def _outline(census: Census) -> Outline:
    tally, variant = census.tally, census.variant
    return Outline(tally.games, tally.outcome_rates(variant), tally.mean_payoffs(variant), tally.turns / tally.games)


def _sensitivity(studies: Studies, watched: str, rivals: list[str], trials: int) -> Sensitivity:
    ladder, times = studies.time_for("parameters"), games_in_all(studies.variant)
    skill = ladder.affording(times * min(trials, USEFUL_TRIALS), 1)
    games = ladder.alone(skill).games(skill, times * trials) // times
    return sensitivity_of(studies.under(skill), watched, rivals, max(min(trials, FEWEST_GAMES), games))


def _matchups(studies: Studies, games: int, findings: list[Finding]) -> Matchups | None:
    """They bring in content that the setup does not use. If that fails, it is a finding, and the rest stands."""
    if not (games and len(set(studies.variant.template.lineup_choices())) > 1):
        return None
    ladder, possible = studies.time_for("matchups"), Lineups(studies.variant)
    try:
        return matchups_under(ladder, possible, games, studies.seed, jobs=studies.jobs, progress=studies.progress)
    except PlayError as error:
        findings[:] = [each for each in findings if each.code != "lineup-fails"]
        findings.append(finding("rule-fails", f"The matchups are left out, since another lineup breaks. {error}"))
    except InputError:
        pass  # The setup's teams leave no lineups to compare.
    return None


def _examples(study: Study, census: Census) -> list[Example]:
    labels = {}
    for outcome in (each for each in Outcome if census.tally.counts[each]):
        name, turns = study.variant.outcome_name(outcome), census.quantile(0.5, outcome)
        ending = f"win for {name}" if outcome <= study.variant.seats > 1 else _ENDINGS.get(outcome, f"{name} game")
        labels[f"A typical {ending} ({counted(turns, 'turn')})"] = census.typical(outcome)
    for name, each in list(census.series().items())[: 1 + MOST_MEASURE_EXAMPLES]:
        least, most = ("The shortest", "The longest") if name == "turns" else (f"Lowest {name}", f"Highest {name}")
        for label, value, index in ((least, each.least, each.least_in), (most, each.most, each.most_in)):
            if each.least < each.most:
                unit = f" turn{'s' * (value != 1)}" if name == "turns" else ""
                labels[f"{label.replace('_', ' ')} ({value:,.6g}{unit})"] = index
    return [Example(label, index, study.replay(index)) for label, index in labels.items()]
