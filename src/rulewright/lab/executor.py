"""Where a study's games are played: on threads, in processes or on a cluster. The place never changes a result.

A study hands over many tasks at once. They are laid end to end and cut into slices, so that a thousand
small tasks keep the cores as busy as one large one.
"""

from __future__ import annotations

import threading
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.engine.bots import bot_params
from rulewright.engine.errors import PlayError, RulewrightError, SetupError
from rulewright.engine.shell import shell_words
from rulewright.engine.variant import Variant
from rulewright.runner.players import Player, PlayerName, Request, find_player, seated, split_players
from rulewright.runner.simulator import SLOTS, Simulator
from rulewright.runner.tally import Tally
from rulewright.runner.workers import chosen_jobs, in_slices, process_pool

if TYPE_CHECKING:
    from rulewright.lab.cluster.client import Cluster
    from rulewright.runner.collector import Collector

Lineup = tuple[tuple[str, ...], ...]
_WORTH_PROCESSES = 4.0
"""Seconds of interpreted work, above which starting processes pays."""
_SETUPS_KEPT = 4096


class Case(NamedTuple):
    """How a variant differs from the one that was asked for."""

    values: tuple[tuple[str, int], ...] = ()
    lineup: Lineup | None = None
    level: str | None = None
    """One of the game's stages, to be played by itself."""
    without: int | None = None
    """The number of one of the game's features, which its holder is to lack."""

    def __str__(self) -> str:
        teams = [" against ".join(" + ".join(team) for team in self.lineup)] if self.lineup else []
        return ", ".join([*(f"{name}={value}" for name, value in self.values), *teams])


class Task(NamedTuple):
    """Games `first` up to `end` of a seed."""

    case: Case
    seed: int
    first: int
    end: int


Played = list[tuple[int, Task, Tally]]
"""Pieces of tasks: the task's number, the piece, and what came of it."""


def with_values(request: Request, values: Mapping[str, object]) -> Request:
    """The same request, with these values set last."""
    kept = {name: value for name, value in (request.set or {}).items() if name not in values}
    return replace(request, set=kept | dict(values))


@contextmanager
def repeatable(request: Request) -> Iterator[None]:
    """Adds to a failure the command that plays the same game again."""
    try:
        yield
    except PlayError as error:
        case = getattr(error, "case", Case())
        options = with_values(request, dict(case.values)).options()
        command = shell_words(["rulewright", "play", *options, "--seed", error.seed, "--index", error.index])
        lineup = f", put the lineup {Case(lineup=case.lineup)} in the setup, and run" if case.lineup else ""
        if case.level is not None or case.without is not None:
            raise  # No command plays that setup.
        told = PlayError(f"{error}\nTo see it again{lineup}: {command}", error.seed, error.index)
        told.request = request  # type: ignore[attr-defined]
        raise told from error.__cause__


class Stage:
    """Plays any case of one request, in this process. Cases with the same bots share their compiled code."""

    def __init__(self, request: Request, interpreted: bool = False, collector: type[Collector] | None = None) -> None:
        self.request, self.interpreted, self.collector = request, interpreted, collector
        self.variant, self.players = request.resolve()
        self._lock = threading.Lock()
        self._with_extras = lru_cache(1)(self.variant.with_extras)
        self._setups = lru_cache(_SETUPS_KEPT)(self._set_up)
        self._prepared = lru_cache(8)(self._prepare)
        self._simulators: dict[tuple[Any, ...], Simulator] = {}

    def share_code_with(self, other: Stage) -> None:
        """Spares a second translation, where the two have the same rules, bots and collector."""
        self._simulators = other._simulators

    def opener(self) -> Callable[[Request], Stage]:
        """Makes a stage like this one in another process."""
        return partial(type(self), interpreted=self.interpreted, collector=self.collector)

    def reseated(self, players: Sequence[PlayerName]) -> Stage:
        """The same variant for other players, without the settings of those who have left."""
        variant, values = self.variant, self.variant.changed_values()
        bots = (find_player(variant, each).bot for each in players)
        known = {*variant.catalogue.params, *(param.name for bot in bots if bot for param in bot_params(bot).values())}
        if known >= set(values):
            return Stage(replace(self.request, players=players))
        kept = {name: value for name, value in values.items() if name in known}
        return Stage(Request(self.request.game, players, variant.table, set=kept, include=variant.includes))

    def _set_up(self, case: Case) -> Variant:
        game = self.variant.template
        if case.lineup:
            at_hand = set(game.lineup_choices()).issuperset(choice for team in case.lineup for choice in team)
            whole = self.variant if at_hand else self._with_extras()
            return whole.with_setup(whole.template.with_lineup([list(team) for team in case.lineup]))
        if case.level is not None:
            return self.variant.with_setup(game.list_stages()[case.level])
        if case.without is not None:
            return self.variant.with_setup((game.list_features() or [])[case.without].without or {})
        return self.variant

    def resolve(self, case: Case) -> tuple[Variant, list[Player]]:
        try:
            variant = self._setups(case._replace(values=()))
            variant = variant.with_values(dict(case.values)) if case.values else variant
        except SetupError as error:
            raise SetupError(f"With {case}: {error}") from None
        if variant.seats == self.variant.seats:
            return variant, self.players
        return variant, with_values(self.request, dict(case.values)).resolve()[1]

    def _prepare(self, case: Case) -> tuple[Simulator, Variant]:
        variant, found = self.resolve(case)
        players = seated(variant, found)
        kind = variant.catalogue, self.collector, *(player.bot for player in players)
        if kind not in self._simulators:
            # Only the last for these rules is kept, since a bot that has studied its case may hold much memory.
            for earlier in [each for each in self._simulators if each[0] is variant.catalogue]:
                del self._simulators[earlier]
            self._simulators[kind] = Simulator(variant, players, interpreted=self.interpreted, collector=self.collector)
        return self._simulators[kind], variant

    def simulator(self, case: Case) -> Simulator:
        with self._lock:
            return self._prepared(case)[0]

    def prepare(self, case: Case) -> str:
        """Compiles what the case needs, and names its engine."""
        return self.simulator(case).engine

    def play(self, task: Task) -> Tally:
        with self._lock:
            simulator, variant = self._prepared(task.case)
        try:
            return simulator.play(task.seed, task.first, task.end, variant)
        except PlayError as error:
            error.case = task.case  # type: ignore[attr-defined]
            raise

    def play_all(self, pieces: Sequence[tuple[int, Task]]) -> Played:
        played: Played = []
        try:
            for number, piece in pieces:
                played.append((number, piece, self.play(piece)))
        except RulewrightError as error:
            error.played = played  # type: ignore[attr-defined]
            raise
        return played


class _Line:
    """Tasks laid end to end."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks, self._starts = tasks, list(accumulate((task.end - task.first for task in tasks), initial=0))
        self.games = self._starts[-1]

    def cut(self, start: int, stop: int) -> list[tuple[int, Task]]:
        pieces = []
        while start < stop:
            number = bisect_right(self._starts, start) - 1
            task, end = self._tasks[number], min(stop, self._starts[number + 1])
            shift = task.first - self._starts[number]
            pieces.append((number, Task(task.case, task.seed, start + shift, end + shift)))
            start = end
        return pieces


class Executor(ExitStack):
    """Use it in a `with`, which stops its processes and leaves its cluster."""

    def __init__(self, stage: Stage, jobs: int | None = None, scheduler: Any = None) -> None:
        super().__init__()
        self.stage, self._jobs, self._scheduler = stage, chosen_jobs(jobs), scheduler
        self._cluster: Cluster | None = None
        self._pool: Any = None
        self._seconds_here, self._size = 0.0, 1

    def prepare(self, case: Case) -> str:
        """Does all that comes before play, here and on the cluster. Names the engine."""
        if self._scheduler is not None and self._cluster is None:
            from rulewright.lab.cluster.client import connected

            self._cluster = self.enter_context(connected(self._scheduler, self.stage, case))
        return self.stage.prepare(case)

    def parts(self, tasks: Sequence[Task]) -> Iterator[tuple[int, Task, Tally]]:
        """Pieces that cover the tasks, as they finish."""
        line, engine = _Line(tasks), self.prepare(tasks[0].case)
        if self._cluster:
            slices = self._cluster.slices(line.cut, line.games)
        elif engine == "compiled":
            slices = in_slices(lambda *part: self.stage.play_all(line.cut(*part)), 0, line.games, self._jobs)
        elif engine == "exact":
            slices = in_slices(lambda *part: self.stage.play_all(line.cut(*part)), 0, line.games, self._jobs, seconds=0)
        else:
            slices = self._in_python(line, SLOTS if engine == "mixed" else 1)
        try:
            for played in slices:
                yield from played
        except RulewrightError as error:
            yield from vars(error).pop("played", ())
            raise

    def tallies(
        self, tasks: Sequence[Task], advance: Callable[[int], None] = lambda games: None
    ) -> Iterator[tuple[int, Tally]]:
        """Each task's number and tally, once it is whole. `advance` is told of each piece's games."""
        unfinished: dict[int, Tally] = {}
        left = [task.end - task.first for task in tasks]
        with repeatable(self.stage.request):
            for number, piece, tally in self.parts(tasks):
                if unfinished.setdefault(number, tally) is not tally:
                    unfinished[number].add(tally)
                left[number] -= piece.end - piece.first
                if not left[number]:
                    yield number, unfinished.pop(number)
                advance(piece.end - piece.first)

    def all_tallies(self, tasks: Sequence[Task], advance: Callable[[int], None] = lambda games: None) -> list[Tally]:
        """In the order of the tasks."""
        found = dict(self.tallies(tasks, advance)) if tasks else {}
        return [found[number] for number in range(len(tasks))]

    def _in_python(self, line: _Line, smallest: int) -> Iterator[Played]:
        """Python bots run on the caller's thread, where breakpoints and signals work, until the run proves long."""
        request, done, size = self.stage.request, 0, max(smallest, self._size)
        named = [request.game, *split_players(request.players), *request.include]
        can_be_sent = self._jobs > 1 and all(isinstance(each, str | Path) for each in named)
        while done < line.games and self._pool is None:
            began, stop = time.perf_counter(), min(line.games, done + size)
            played = self.stage.play_all(line.cut(done, stop))
            self._seconds_here += (seconds := time.perf_counter() - began)
            done, each = stop, seconds / (stop - done)
            size = self._size = max(1, min(8 * size, int(0.4 / each)))
            yield played
            expected = self._seconds_here + each * (line.games - done)
            if can_be_sent and done < line.games and self._seconds_here > 0.2 and expected > _WORTH_PROCESSES:
                self._open_pool()
        if done < line.games:
            yield from in_slices(
                lambda *part: self._pool.submit(_work, line.cut(*part)).result(),
                done,
                line.games,
                self._jobs,
                seconds=0.4,
                smallest=max(1, min(size, (line.games - done) // self._jobs)),
            )

    def _open_pool(self) -> None:
        self._pool = self.enter_context(process_pool(self._jobs, _open_worker, self.stage.opener(), self.stage.request))


_worker: list[Stage] = []


def _open_worker(opener: Callable[[Request], Stage], request: Request) -> None:
    _worker.append(opener(request))


def _work(pieces: Sequence[tuple[int, Task]]) -> Played:
    return _worker[0].play_all(pieces)
