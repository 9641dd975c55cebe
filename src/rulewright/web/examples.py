"""Finds a game that stands behind a figure, among the very games that the figure counts."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from rulewright.engine.constants import written_name
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.outcomes import Outcome
from rulewright.engine.recording import Event
from rulewright.engine.study import Feature
from rulewright.lab.balance.lineups import Lineups, leaders
from rulewright.lab.executor import Case, Stage, Task
from rulewright.lab.explain.explain import rule_names
from rulewright.runner.match import Match
from rulewright.runner.players import Request, chosen_seed, seated
from rulewright.runner.replays import Replay
from rulewright.stats.formatting import counted
from rulewright.web.balancing import SEED
from rulewright.web.forms import Example
from rulewright.web.timeline import is_death
from rulewright.web.wire import preparing

_ENOUGH_GAMES, _ENOUGH_SECONDS = 20_000, 1.0
_LONGEST_SEARCH = 15.0
"""Seconds, for something that has not come up by then."""
_LINEUPS = 40


class _Ended(NamedTuple):
    turns: int
    number: int
    outcome: Outcome
    reason: str


class _Found(NamedTuple):
    words: str
    number: int
    case: Case = Case()


class _Search:
    def __init__(self, stage: Stage, form: Example, case: Case) -> None:
        self.stage, self.form, self.case = stage, form, case
        self.seed = SEED if form.seed is None else chosen_seed(int(form.seed))
        self.variant, self.tried = stage.resolve(case)[0], 0

    def _numbers(self, satisfied: Callable[[], bool] = lambda: False) -> Iterator[int]:
        began = time.perf_counter()
        while (spent := time.perf_counter() - began) < _LONGEST_SEARCH:
            if (self.tried >= _ENOUGH_GAMES or spent > _ENOUGH_SECONDS) and satisfied():
                return
            self.tried += 1
            yield self.tried - 1

    def _ended(self, number: int, case: Case) -> _Ended:
        tally = self.stage.play(Task(case, self.seed, number, number + 1))
        return _Ended(tally.turns, number, Outcome(tally.counts.index(1)), next(iter(tally.reasons), ""))

    def _by_length(self) -> list[_Ended]:
        """Those with the outcome or the ending that was asked for, if one was."""
        wanted, found = self.form.outcome, list[_Ended]()
        if wanted is not None:
            wanted = match_name(wanted, [*self.variant.outcomes.values(), *self.variant.catalogue.reasons], "outcome")
        self.stage.prepare(self.case)
        for number in self._numbers(lambda: bool(found)):
            ended = self._ended(number, self.case)
            if wanted in (None, self.variant.outcome_name(ended.outcome), ended.reason):
                found.append(ended)
        if not found:
            raise InputError(f"None of the first {counted(self.tried, 'game')} ended as {wanted}.")
        return sorted(found)

    def typical(self) -> _Found:
        games, ended = self._by_length(), f" that ended as {self.form.outcome}" * (self.form.outcome is not None)
        words = f"A typical game: of median length among {counted(len(games), 'game')}{ended}"
        return _Found(words, games[len(games) // 2].number, self.case)

    def longest(self) -> _Found:
        number = self._by_length()[-1].number
        return _Found(f"The longest of {counted(self.tried, 'game')}", number, self.case)

    def shortest(self) -> _Found:
        number = self._by_length()[0].number
        return _Found(f"The shortest of {counted(self.tried, 'game')}", number, self.case)

    def number(self) -> _Found:
        return _Found(f"Game {self.form.index} of seed {self.seed}", self.form.index, self.case)

    def changed(self) -> _Found:
        """A game that ends otherwise, on the same dice, without the values that were set."""
        if self.variant.values == self.stage.variant.values:
            raise InputError("No parameter has been changed.")
        self.stage.prepare(self.case)
        for number in self._numbers():
            if (before := self._ended(number, Case()).outcome) != self._ended(number, self.case).outcome:
                otherwise = self.variant.outcome_name(before)
                words = f"The change decided this game: without it, the same dice give the outcome {otherwise}"
                return _Found(words, number, self.case)
        raise InputError(f"The change altered the outcome of none of the first {counted(self.tried, 'game')}.")

    def rule(self) -> _Found:
        known = rule_names(self.variant)
        name = match_name(self.form.rule, {*known, *(each.partition(".")[0] for each in known)}, "rule")
        self.match(0, self.case)  # A bot may have to be compiled.
        for place, feature in enumerate(self.variant.template.list_features() or ()):
            if written_name(feature.kind) == name and feature.without is not None:
                return self._won_by(name, feature, self.case._replace(without=place))
        for number in self._numbers():
            causes = _causes_of_the_end(self.match(number, self.case).events)
            if _acts(name, causes):
                return _Found(f"{name} decided this game: it brought about the end", number, self.case)
        raise InputError(f"{name} brought about the end of none of the first {counted(self.tried, 'game')}.")

    def _won_by(self, name: str, feature: Feature, without: Case) -> _Found:
        """A game in which it acted and that its holder won, but would not have won without it."""
        win = Outcome((feature.seat or 0) + 1)
        self.stage.prepare(self.case)
        for number in self._numbers():
            decided = self._ended(number, self.case).outcome == win != self._ended(number, without).outcome
            if decided and _acts(name, self.match(number, self.case).events):
                words = (
                    f"{name} decided this game: without it, {feature.holder or 'its holder'} does not win on these dice"
                )
                return _Found(words, number, self.case)
        raise InputError(f"{name} decided none of the first {counted(self.tried, 'game')}.")

    def role(self) -> _Found:
        lineups = Lineups(self.variant)
        name = match_name(self.form.role, lineups.choices, lineups.noun)
        cases = [
            self.case._replace(lineup=each) for each in lineups.schedule(2 * _LINEUPS, self.seed, about=[name]).lineups
        ]
        self.stage.prepare(cases[0])
        wins: list[tuple[_Ended, Case]] = []
        for number in self._numbers(lambda: bool(wins)):
            case = cases[number % len(cases)]
            ended, seat = self._ended(number, case), leaders(case.lineup or ()).get(name)
            if seat is not None and ended.outcome == seat + 1:
                wins.append((ended, case))
        if not wins:
            raise InputError(f"The team with the {name} won none of {counted(self.tried, 'game')}.")
        ended, case = sorted(wins)[len(wins) // 2]
        return _Found(f"A typical win for the team with the {name}", ended.number, case)

    def match(self, number: int, case: Case) -> Match:
        variant, players = self.stage.resolve(case)
        return Match(variant, seated(variant, players), self.seed, number).run()


def _acts(name: str, events: Iterable[Event]) -> bool:
    return any(f"{event.rule}.".startswith(f"{name}.") for event in events)


def _causes_of_the_end(events: list[Event]) -> Iterator[Event]:
    """The event that set the outcome and those that led to it. Where a death came just before, that and its causes."""
    last = next((each for each in reversed(events) if any(change.what == "outcome" for change in each.changes)), None)
    last_step = takewhile(lambda each: each.type != "decision", reversed(events))
    for event in (last, next(filter(is_death, last_step), None)):
        while event is not None:
            yield event
            event = None if event.parent is None else events[event.parent]


class Examples:
    def __init__(self) -> None:
        self._stage: Stage | None = None

    def find(self, request: Request, form: Example) -> bytes:
        """A line that says what was found, and then its replay."""
        with preparing():
            compares = form.find == "changed"
            stage = Stage(replace(request, set=None) if compares else request)
            if self._stage:
                stage.share_code_with(self._stage)
            self._stage, values = stage, stage.variant.with_values(request.set or {}).values
            search = _Search(stage, form, Case(tuple(values.items())) if compares else Case())
            found: _Found = getattr(search, form.find)()
            replay = Replay.of(search.match(found.number, found.case))
        return f"{' '.join(found.words.split())}\n{replay.model_dump_json()}".encode()
