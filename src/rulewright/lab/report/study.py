"""One variant under study: plays its games, and those of the experiments beside it, from one seed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from rulewright.engine.shell import shell_words
from rulewright.lab.executor import Case, Executor, Stage, Task
from rulewright.lab.records import RecordCollector, Records
from rulewright.lab.report.census import Census
from rulewright.lab.report.census_notes import CensusCollector, OutlineCollector
from rulewright.lab.skills import Ladder, Skill
from rulewright.runner.players import PlayerName, split_players
from rulewright.runner.tally import Tally
from rulewright.stats.progress import Meter, Progress


class Study(ExitStack):
    """Under one skill. Use it in a `with`, which stops any processes that it started."""

    def __init__(self, skill: Skill, seed: int, jobs: int | None, progress: Progress | None = None) -> None:
        super().__init__()
        self.skill, self.request, self.seed, self.jobs, self.progress = skill, skill.request, seed, jobs, progress
        self.variant, self.players = skill.stage.variant, skill.stage.players

    @property
    def players_in_words(self) -> str:
        names = [player.name for player in self.players]
        return " against ".join(names) if len(set(names)) > 1 else f"{names[0]} play"

    @property
    def named_players(self) -> tuple[PlayerName, ...]:
        """One for each seat."""
        named = split_players(self.request.players) or tuple(player.name for player in self.players)
        return named * self.variant.seats if len(named) == 1 else named

    def census(self, games: int, audited: int, level: str | None = None) -> Census:
        """Of the games that `simulate` plays, or of one level by itself. The first `audited` are counted in full."""
        case, advance = Case(level=level), Meter(self.progress, games)
        census = Census(self.skill.stage.resolve(case)[0])
        for part in self._parts(self._audited, case, range(min(games, audited)), advance):
            census.add(part, audited=True)
        for part in self._parts(self._outlined, case, range(audited, games), advance) if games > audited else ():
            census.add(part, audited=False)
        return census

    def records(self, case: Case, games: range, advance: Meter) -> Records:
        parts = self._parts(self._recorded, case, games, advance)
        return Records.of(self.variant, [sheet for part in parts for sheet in part.sheets])

    def tallies(
        self, cases: Sequence[Case], each: int, first: int = 0, players: Sequence[PlayerName] | None = None
    ) -> list[Tally]:
        """The cases play games that follow one another, from number `first` on. `players` replace the study's own."""
        starts = range(first, first + each * len(cases), each)
        tasks = [Task(case, self.seed, start, start + each) for case, start in zip(cases, starts, strict=True)]
        advance = Meter(self.progress, each * len(cases))
        if players is None or tuple(players) == self.named_players:
            return self._plain.all_tallies(tasks, advance)
        with Executor(self.skill.stage.reseated(players), self.jobs) as executor:
            return executor.all_tallies(tasks, advance)

    @cached_property
    def _plain(self) -> Executor:
        return self.enter_context(Executor(self.skill.stage, self.jobs))

    @cached_property
    def _audited(self) -> Executor:
        return self.enter_context(Executor(Stage(self.request, collector=CensusCollector), self.jobs))

    @cached_property
    def _outlined(self) -> Executor:
        return self.enter_context(Executor(Stage(self.request, collector=OutlineCollector), self.jobs))

    @cached_property
    def _recorded(self) -> Executor:
        return self.enter_context(Executor(Stage(self.request, collector=RecordCollector), self.jobs))

    def _parts(self, executor: Executor, case: Case, games: range, advance: Meter) -> Iterator[Tally]:
        for _, _, part in executor.parts([Task(case, self.seed, games.start, games.stop)]):
            advance(part.games)
            yield part

    @property
    def has_commands(self) -> bool:
        """Whether all that was asked for can be said on a command line."""
        request = self.request
        named = [request.game, *split_players(request.players), *request.include, request.setup or ""]
        return all(isinstance(each, str | Path) for each in named)

    def replay(self, index: int) -> str:
        """What shows one game of the census."""
        if self.has_commands:
            return shell_words(["rulewright", "play", *self.request.options(), "--seed", self.seed, "--index", index])
        return f"rulewright.play(..., seed={self.seed}, index={index})"


class Studies(ExitStack):
    """A Study for each skill. `weights` share the time among the experiments that there are to make."""

    def __init__(
        self, ladder: Ladder, weights: Mapping[str, float], seed: int, jobs: int | None, progress: Progress | None
    ) -> None:
        super().__init__()
        self.ladder, self.seed, self.jobs, self.progress = ladder, seed, jobs, progress
        self._weights, self._studies = weights, dict[Skill, Study]()
        self.leader = self.under(ladder.leader)
        self.variant = self.leader.variant

    def __iter__(self) -> Iterator[Study]:
        """The weakest first."""
        return map(self.under, self.ladder.skills)

    def under(self, skill: Skill) -> Study:
        if skill not in self._studies:
            self._studies[skill] = self.enter_context(Study(skill, self.seed, self.jobs, self.progress))
        return self._studies[skill]

    def time_for(self, experiment: str) -> Ladder:
        return self.ladder.part(self._weights.get(experiment, 0) / sum(self._weights.values()))
