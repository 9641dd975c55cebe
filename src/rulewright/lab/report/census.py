"""What happened over many games: their lengths, their measures, and the work of each rule.

Its memory does not grow with the games, and no count depends on how they were shared among workers.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.records import payoff_columns
from rulewright.lab.report.census_notes import EXACT_LENGTHS, LATEST, LEAST, LENGTH_STEP, MOST, CensusCollector
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Mean

MOST_PAYOFFS = 50_000
"""The games whose payoffs are kept, to show their spread."""


@dataclass(frozen=True)
class Series:
    """A number that each game has, and the earliest games in which it is least and most."""

    mean: Mean
    least: float
    least_in: int
    most: float
    most_in: int
    doc: str


class Census:
    def __init__(self, variant: Variant) -> None:
        self.variant, self.tally, self._collector = variant, Tally(), CensusCollector(variant)
        self.audited = 0
        """The games in which the rules' work was counted."""
        self._notes = self._collector.blank(0)
        self.parts = self._collector.split(self._notes)
        """Arrays that are indexed by catalogue numbers."""
        self._payoffs: dict[int, Any] = {}

    @property
    def games(self) -> int:
        return self.tally.games

    def per_game(self, totals: Any) -> Any:
        """For the counts that only an audit gives."""
        return totals / max(1, self.audited)

    def add(self, part: Tally, *, audited: bool) -> None:
        self.audited += part.games * audited
        while part.sheets:
            first, notes = part.sheets.pop()
            self._add_notes(notes)
            if self.variant.scored and first < MOST_PAYOFFS:
                self._payoffs[first] = self._collector.split(notes).payoffs[: MOST_PAYOFFS - first].copy()
        self.tally.add(part)

    @classmethod
    def joined(cls, variant: Variant, parts: Iterable[Census]) -> Census:
        """For their counts of the rules' work. Its examples mean nothing."""
        whole = cls(variant)
        for part in parts:
            whole._add_notes(part._notes)
            whole.tally.add(part.tally)
            whole.audited += part.audited
        return whole

    def _add_notes(self, notes: Any) -> None:
        at = self._collector.plan.at
        self._notes[: at.series] += notes[: at.series]
        examples = self._notes[at.length_examples :]
        np.maximum(examples, notes[at.length_examples : at.payoffs], out=examples)
        for ours, theirs in zip(self.parts.series, self._collector.split(notes).series, strict=True):
            ours[:LEAST] += theirs[:LEAST]
            for end, sign in ((LEAST, -1), (MOST, 1)):
                if not ours[end + 1] or (sign * theirs[end], theirs[end + 1]) > (sign * ours[end], ours[end + 1]):
                    ours[end : end + 2] = theirs[end : end + 2]

    def series(self) -> dict[str, Series]:
        """The turns, each seat's payoff where the game has scores, and each measure."""
        docs = dict.fromkeys(["turns", *payoff_columns(self.variant)], "")
        docs |= {measure.column: measure.doc for measure in self._collector.plan.measures}
        return {
            name: Series(Mean.of(total, squares, self.games), least, _index(first), most, _index(last), docs[name])
            for name, (total, squares, least, first, most, last) in zip(docs, self.parts.series.tolist(), strict=True)
        }

    def payoffs(self) -> Any:
        """Of the first games, with a column for each seat. The game must have scores."""
        return np.concatenate([self._payoffs[first] for first in sorted(self._payoffs)])

    def length_counts(self) -> dict[int, int]:
        return {_turns_at(place): int(count) for place, count in enumerate(self.parts.lengths.sum(axis=0)) if count}

    def quantile(self, share: float, outcome: Outcome | None = None) -> int:
        """The turns within which this share of the games ended."""
        return _turns_at(self._quantile_place(share, outcome))

    def _quantile_place(self, share: float, outcome: Outcome | None) -> int:
        lengths = self.parts.lengths
        passed = np.cumsum(lengths.sum(axis=0) if outcome is None else lengths[outcome])
        return int(np.searchsorted(passed, share * passed[-1]))

    def typical(self, outcome: Outcome) -> int:
        """A game of median length among those that ended so. There must be one."""
        return _index(self.parts.length_examples[outcome, self._quantile_place(0.5, outcome)])

    def first_failing(self, kind: type) -> int | None:
        """A game in which a choice of this feature failed."""
        example = self.parts.failure_examples[self.variant.catalogue.number(kind)]
        return _index(example) if example else None

    def with_odd_percentages(self) -> list[int]:
        """For each rule whose odds in percent did not total 100, a game in which they did not."""
        return sorted({_index(example) for example in self.parts.odd_examples if example})


def _index(example: float) -> int:
    return int(LATEST - example)


def _turns_at(place: int) -> int:
    return place if place < EXACT_LENGTHS else EXACT_LENGTHS + (place - EXACT_LENGTHS) * LENGTH_STEP
