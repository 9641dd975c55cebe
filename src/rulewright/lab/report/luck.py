"""How much skill matters against luck: what a good player gains over `random` in the same seat."""

from __future__ import annotations

from dataclasses import dataclass
from math import erf, hypot

from rulewright.lab.executor import Case
from rulewright.lab.report.study import Study
from rulewright.lab.scores import Reading, estimate_of, level, score_of
from rulewright.stats.sums import Sums

_MOSTLY_LUCK, _MOSTLY_SKILL = 0.15, 0.7


@dataclass(frozen=True)
class SkillGap:
    player: str
    score: Reading
    """In each seat in turn, with `random` in the others."""
    baseline: Reading
    """What `random` gets in its place."""
    skill: float
    """From 0, where the player does no better than `random`, to 1, where it always does."""
    text: str


def skill_gap(study: Study, games: int) -> SkillGap | None:
    """None where only `random` plays."""
    variant, seats = study.variant, range(study.variant.seats)
    players = zip(study.players, study.named_players, strict=True)
    name, player = next(((each.name, given) for each, given in players if each.name != "random"), ("", None))
    if player is None:
        return None
    each, skilled, unskilled = -(-games // len(seats)), Sums(), Sums()
    (usual,) = study.tallies([Case()], each, players=["random"] * len(seats))
    for seat in seats:
        (tally,) = study.tallies([Case()], each, seat * each, [player if at == seat else "random" for at in seats])
        skilled, unskilled = skilled + score_of(variant, tally, seat), unskilled + score_of(variant, usual, seat)
    good, poor = estimate_of(variant, skilled), estimate_of(variant, unskilled)
    gain = good.reading().less(poor.reading())

    def share(gap: float) -> float:
        """Of the games that `random` does not win, those that skill does. With payoffs, likewise for the better one."""
        if not variant.scored:
            return gap / (1 - poor.rate) if poor.rate < 1 else 0.0
        spread = hypot(good.spread or 0, poor.spread or 0)
        return erf(gap / spread / 2**0.5) if spread else float(gap > 0)

    skill = max(0.0, share(gain.rate))
    if gain.low <= 0:
        verdict = "Skill shows no clear effect"
    else:
        verdict = "Luck matters more than skill" if skill < _MOSTLY_LUCK else "Skill and luck both matter"
        verdict = "Skill matters far more than luck" if skill > _MOSTLY_SKILL else verdict
    ours, theirs = (level(each.rate, variant.scored, 2 * gain.half) for each in (good, poor))
    company = "" if len(seats) == 1 else " against random players"
    text = (
        f"{verdict}: {name} {'averages' if variant.scored else 'scores'} {ours}{company}, where random gets {theirs}."
    )
    return SkillGap(name, good.reading(), poor.reading(), skill, text)
