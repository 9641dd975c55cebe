"""`lint`: looks for design faults."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Unpack

from rulewright.engine.variant import GameName
from rulewright.lab import charts
from rulewright.lab.report.broken import BrokenGameError, breaks_as_findings
from rulewright.lab.report.checks import examine, experiments_of
from rulewright.lab.report.findings import ERRORS, Finding
from rulewright.lab.report.study import Studies
from rulewright.lab.simulation import check_games
from rulewright.lab.skills import Ladder, Skill, Skills, first_stage, ladder_of
from rulewright.runner.players import GameOptions, Players, Request, chosen_seed
from rulewright.stats.progress import Progress


@dataclass(frozen=True)
class Lint:
    game: str
    games: int
    seed: int
    players: list[str]
    findings: list[Finding]
    skills: Skills

    @property
    def broken(self) -> bool:
        """A game could not be played through, so the checks that count were not made."""
        return any(finding.code in ERRORS for finding in self.findings)

    def _repr_html_(self) -> str:
        heading = f"{self.game}: {self.games:,} games, seed {self.seed}. Findings: {len(self.findings) or 'none'}."
        rows = [(finding.code, finding.message) for finding in self.findings]
        return str(
            charts.paragraphs(
                heading, *[charts.html_table(("code", "finding"), rows)] * bool(rows), *self.skills.lines()
            )
        )


def lint(
    game: GameName,
    *,
    games: int = 20_000,
    players: Players = None,
    skills: Players = None,
    minutes: float = 1.0,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[GameOptions],
) -> Lint:
    """Plays `games`, and as many again for each experiment beside them. A rule that fails is a finding.

    Without `players` it does so at several skills, each with as many of the games as `minutes` afford.
    """
    check_games(games)
    request, seed = Request(game, players, **options), chosen_seed(seed)
    ladder = Ladder([Skill("", first_stage(request))])
    try:
        with breaks_as_findings():
            ladder = ladder_of(request, minutes=minutes, skills=skills, seed=seed, jobs=jobs, progress=progress)
        with Studies(ladder, experiments_of(ladder.leader.stage.variant), seed, jobs, progress) as studies:
            found = examine(studies, games, games, games)
        games, findings = found.census.games, found.findings
    except BrokenGameError as error:
        findings = error.findings
    stage = ladder.leader.stage
    return Lint(stage.variant.name, games, seed, [each.name for each in stage.players], findings, ladder.described())
