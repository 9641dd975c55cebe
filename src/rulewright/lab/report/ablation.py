"""What an ability or a card is worth, found by taking it away from one seat and playing again.

How often its user wins cannot tell that: a seat that is ahead can afford the dear cards, whether they help it or not.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Literal, NamedTuple

from rulewright.engine.constants import written_name
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case
from rulewright.lab.report.study import Study
from rulewright.lab.scores import Reading, estimate_of, point_of, score_of
from rulewright.lab.skills import Ladder, Skill
from rulewright.stats.sums import Sums

Verdict = Literal["strong", "harmful", "depends on skill", "ordinary", "unchecked"]

DECISIVE = 10
"""Percentage points, or their like in payoff, that a strong one is surely worth."""
OUTLYING = 2
"""A strong one is also worth this many times the median."""
_SCREENING_GAMES, _ENOUGH_GAMES, _FINALISTS = 40, 300, 3
_CLEAR = 1.5
"""Half-widths of the 95% interval: more than it asks, since many are looked at."""


class Removal(NamedTuple):
    name: str
    holder: str
    """Who has it, or the question that offers it."""
    cases: tuple[tuple[int, Case], ...]
    """For each seat that it is taken from in turn: that seat, and the game without it."""
    kind: type | None


@dataclass(frozen=True)
class Worth:
    name: str
    holder: str
    verdict: Verdict
    """`unchecked` where only weaker players measured it."""
    by_skill: dict[str, Reading]
    """The holder's score with it, less that without."""
    decisive: bool
    """It stands out under the leading players, whatever the others make of it."""
    kind: type | None = field(repr=False, metadata={"json": False})


def features_to_remove(variant: Variant) -> list[Removal]:
    return [
        Removal(written_name(each.kind), each.holder, ((each.seat or 0, Case(without=number)),), each.kind)
        for number, each in enumerate(variant.template.list_features() or ())
        if each.without is not None
    ]


def worths_of(
    ladder: Ladder, study_of: Callable[[Skill], Study], removals: Sequence[Removal], most: int
) -> list[Worth]:
    """The most valuable first. Each gets up to `most` games at each skill.

    Where the leading players cannot afford them all, a first round picks those that seem best and worst.
    """
    trial, leader, count = _Trial(study_of, most), ladder.leader, len(removals)
    found = {skill.name: trial.run(skill, removals, ladder.games(skill)) for skill in ladder.skills[:-1]}
    chosen, games, rounds = removals, ladder.games(leader), list(found.values())
    if games < (count + 2) * min(most, _ENOUGH_GAMES) and count > _FINALISTS:
        screener = ladder.affording((count + 2) * _SCREENING_GAMES, 0.4)
        if screener not in ladder.skills[:-1]:
            rounds.append(trial.run(screener, removals, ladder.games(screener, share=0.4)))
            games = ladder.games(leader, share=0.6)
        chosen = _finalists(rounds)
    found[leader.name] = trial.run(leader, chosen, games)
    everyone = found[leader.name] if chosen is removals else rounds[-1]
    worths = []
    for removal in removals:
        by_skill = {name: readings[removal] for name, readings in found.items() if removal in readings}
        usual = median([each.rate for other, each in everyone.items() if other != removal] or [0])
        worths.append(_judged(removal, by_skill, leader.name, usual, trial.point))
    return sorted(worths, key=lambda each: (-len(each.by_skill), -[*each.by_skill.values()][-1].rate))


class _Trial:
    def __init__(self, study_of: Callable[[Skill], Study], most: int) -> None:
        self._study_of, self._most, self._played = study_of, most, 0
        self.point = point_of(None)

    def run(self, skill: Skill, removals: Sequence[Removal], games: int) -> dict[Removal, Reading]:
        """On games that no earlier run has played. The game as it is gets twice the games of each removal."""
        study, seats = self._study_of(skill), len(removals[0].cases)
        variant, each = study.variant, max(2, min(self._most, games // (len(removals) + 2)) // seats)
        cases = [Case()] * 2 * seats + [case for removal in removals for _, case in removal.cases]
        tallies = study.tallies(cases, each, self._played)
        self._played += each * len(cases)
        usual, without, found = tallies[: 2 * seats], iter(tallies[2 * seats :]), {}
        for removal in removals:
            before = after = Sums()
            for place, (seat, _) in enumerate(removal.cases):
                before += score_of(variant, usual[2 * place], seat) + score_of(variant, usual[2 * place + 1], seat)
                after += score_of(variant, next(without), seat)
            gap = estimate_of(variant, before).reading().less(estimate_of(variant, after).reading())
            found[removal] = Reading(gap.rate, gap.low, gap.high, after.count)
        self.point = point_of(estimate_of(variant, before).spread)
        return found


def _finalists(rounds: list[dict[Removal, Reading]]) -> list[Removal]:
    """The best few of the last round, the best of each other, and the worst where it may do harm."""
    *others, last = (sorted(readings, key=lambda each: -readings[each].rate) for readings in rounds)
    harmful = [each for each in last[-2:] if rounds[-1][each].rate < -rounds[-1][each].half / 2]
    return list(dict.fromkeys([*last[:_FINALISTS], *(ranked[0] for ranked in others), *harmful]))


def _judged(removal: Removal, by_skill: dict[str, Reading], leader: str, usual: float, point: float) -> Worth:
    own, verdict = by_skill.get(leader), "unchecked"
    decisive = own is not None and own.low > DECISIVE * point and own.rate > OUTLYING * usual
    if decisive:
        verdict = "strong" if all(each.low > point for each in by_skill.values()) else "depends on skill"
    elif own is not None:
        verdict = "harmful" if own.rate + _CLEAR * own.half < -point else "ordinary"
    return Worth(removal.name, removal.holder, verdict, by_skill, decisive, removal.kind)  # type: ignore[arg-type]
