"""`lint`: looks for design faults."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.engine.variant import GameName
from rulewright.lab import charts
from rulewright.lab.report.checks import BrokenGameError, examine
from rulewright.lab.report.findings import ERRORS, Finding
from rulewright.lab.report.study import Progress, Study
from rulewright.lab.simulation import check_games
from rulewright.runner.players import Players, Request


@dataclass(frozen=True)
class Lint:
    game: str
    games: int
    seed: int
    players: list[str]
    findings: list[Finding]

    @property
    def broken(self) -> bool:
        """A game could not be played through, so the checks that count were not made."""
        return any(finding.code in ERRORS for finding in self.findings)

    def _repr_html_(self) -> str:
        heading = f"{self.game}: {self.games:,} games, seed {self.seed}. Findings: {len(self.findings) or 'none'}."
        rows = [(finding.code, finding.message) for finding in self.findings]
        return str(charts.paragraphs(heading, *[charts.html_table(("code", "finding"), rows)] * bool(rows)))


def lint(
    game: GameName,
    *,
    games: int = 20_000,
    players: Players = None,
    set: Mapping[str, object] | None = None,
    preset: str | None = None,
    setup: str | Path | Mapping[str, Any] | None = None,
    include: Iterable[Any] = (),
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Lint:
    """Plays `games`, and as many again for each level and each exchange of seats. A rule that fails is a finding."""
    check_games(games)
    with Study(Request(game, players, setup, preset, set, include), seed, jobs, progress) as study:
        try:
            findings = examine(study, games, games, games).findings
        except BrokenGameError as error:
            findings = error.findings
    return Lint(study.variant.name, games, study.seed, [player.name for player in study.players], findings)
