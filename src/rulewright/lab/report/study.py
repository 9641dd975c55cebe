"""One variant under study: plays its games, and those of the experiments beside it, from one seed."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Executor, Stage, Task
from rulewright.lab.records import Records, RecordScribe
from rulewright.lab.report.census import Census
from rulewright.lab.report.census_notes import CensusCollector, OutlineCollector
from rulewright.runner.players import Player, Request, chosen_seed, split_players
from rulewright.runner.tally import Tally

Progress = Callable[[int, int], None]
"""Told how many games of the present step are played, and how many it has."""


class _Levels(Stage):
    """Its cases name the game's levels."""

    def resolve(self, case: Case) -> tuple[Variant, list[Player]]:
        tables = self.variant.template.list_stages()
        return self.variant.with_setup(tables[case.values[0][0]]) if case.values else self.variant, self.players


class Study(ExitStack):
    """Use it in a `with`, which stops any processes that it started."""

    def __init__(self, request: Request, seed: int | None, jobs: int | None, progress: Progress | None = None) -> None:
        super().__init__()
        self.request, self.seed, self.jobs, self.progress = request, chosen_seed(seed), jobs, progress
        self._audited = self.enter_context(Executor(_Levels(request, collector=CensusCollector), jobs))
        self.variant, self.players = self._audited.stage.variant, self._audited.stage.players
        self._done = self._expected = 0

    @property
    def players_in_words(self) -> str:
        names = [player.name for player in self.players]
        return " against ".join(names) if len(set(names)) > 1 else f"{names[0]} play"

    def expect(self, games: int) -> None:
        """Begins a step, for whoever watches the progress."""
        self._done, self._expected = 0, games

    def census(self, games: int, audited: int, level: str | None = None) -> Census:
        """Of the games that `simulate` plays, or of one level by itself. The first `audited` are counted in full."""
        case = Case(((level, 0),) if level else ())
        census = Census(self._audited.stage.resolve(case)[0])
        for part in self._parts(self._audited, case, range(min(games, audited))):
            census.add(part, audited=True)
        for part in self._parts(self._outlined, case, range(audited, games)) if games > audited else ():
            census.add(part, audited=False)
        return census

    def records(self, case: Case, games: range) -> Records:
        parts = self._parts(self._recorded, case, games)
        return Records.of(self.variant, [sheet for part in parts for sheet in part.sheets])

    def rotated(self, by: int, cases: dict[Case, range]) -> Tally:
        """With each player moved on by so many seats."""
        named = split_players(self.request.players) or tuple(player.name for player in self.players)
        request, tally = replace(self.request, players=named[by:] + named[:by]), Tally()
        with Executor(Stage(request), self.jobs) as executor:
            for case, games in cases.items():
                for part in self._parts(executor, case, games):
                    tally.add(part)
        return tally

    @cached_property
    def _outlined(self) -> Executor:
        return self.enter_context(Executor(_Levels(self.request, collector=OutlineCollector), self.jobs))

    @cached_property
    def _recorded(self) -> Executor:
        return self.enter_context(Executor(Stage(self.request, collector=RecordScribe), self.jobs))

    def _parts(self, executor: Executor, case: Case, games: range) -> Iterator[Tally]:
        for _, _, part in executor.parts([Task(case, self.seed, games.start, games.stop)]):
            self._done += part.games
            if self.progress:
                self.progress(self._done, max(self._done, self._expected))
            yield part

    @property
    def has_commands(self) -> bool:
        """Whether all that was asked for can be said on a command line."""
        request = self.request
        named = [request.game, *split_players(request.players), *request.include, request.setup or ""]
        return all(isinstance(each, str | Path) for each in named)

    def command(self, name: str, *words: object) -> str:
        return shlex.join(["rulewright", name, *self.request.options(), *map(str, words)])

    def replay(self, index: int) -> str:
        """What shows one game of the census."""
        if self.has_commands:
            return self.command("play", "--seed", self.seed, "--index", index)
        return f"rulewright.play(..., seed={self.seed}, index={index})"
