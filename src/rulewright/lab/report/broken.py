"""A game that could not be played through, as a finding with the rule's line."""

from __future__ import annotations

import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rulewright.engine.errors import PlayError, RuleLoopError
from rulewright.lab.executor import Case, Stage
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, Place, finding
from rulewright.lab.report.percentages import written_percentages
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import kinds_in_use, usage_of
from rulewright.lab.skills import Skill
from rulewright.runner.match import Match
from rulewright.runner.players import seated

_NOT_RULES = tuple(f"rulewright.{package}." for package in ("engine", "runner", "lab"))


class BrokenGameError(PlayError):
    """It carries all that was found up to then."""

    findings: list[Finding]


@contextmanager
def breaks_as_findings() -> Iterator[None]:
    """For the games that choose the skills, which come before any study."""
    try:
        yield
    except PlayError as error:
        raise broken_game(Study(Skill("", Stage(error.request)), error.seed, 1), error) from error  # type: ignore[attr-defined]


def broken_game(study: Study, error: PlayError, level: str | None = None) -> BrokenGameError:
    variant = study.skill.stage.resolve(Case(level=level))[0]
    try:  # Another process may have met the error, so the game is played again.
        Match(variant, seated(variant, study.players), error.seed, error.index, recorder=None).run()
        cause = None
    except PlayError as again:
        error, cause = again, again.__cause__
    command, where = (None, f"With {level} played by itself: ") if level else (study.replay(error.index), "")
    if isinstance(cause, RuleLoopError):
        summary = f"{where}Rules set each other off without end. {cause}."
        fault = finding("rule-loop", summary, Counter(_rule_lines(cause)).most_common(1)[0][0], command)
    else:
        lines = _rule_lines(cause) if cause else []
        fault = finding("rule-fails", f"{where}{error}", lines[-1] if lines else None, command)
    broken = BrokenGameError(fault.message, error.seed, error.index)
    broken.findings = [fault, *written_percentages(variant, kinds_in_use(usage_of(Census(variant))))]
    return broken


def _rule_lines(error: BaseException) -> list[Place]:
    """The lines that were running, outermost first: the designer's own if there are any, and else the game's."""
    frames = [(frame.f_globals["__name__"], frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames = [each for each in frames if not each[0].startswith((*_NOT_RULES, "contextlib"))]
    frames = [each for each in frames if not each[0].startswith("rulewright.")] or frames
    return [Place(frame.f_code.co_filename, line) for _, frame, line in frames]
