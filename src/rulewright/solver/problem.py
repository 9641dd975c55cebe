"""What is to be solved, and with what means."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, TypeVar

from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.mistakes import ships
from rulewright.engine.state import Region
from rulewright.engine.variant import Variant
from rulewright.engine.world import Mode
from rulewright.runner.players import Player
from rulewright.runner.workers import chosen_jobs
from rulewright.solver.kernels import COMPILING
from rulewright.solver.progress import Progress, on_solve
from rulewright.solver.threads import Threads

T = TypeVar("T")
BEST = "best"
OPEN_HANDS = "best.open_hands"
_TURNS_IN_A_ROUND = 10_000
"""More than any game has, so that a turn limit this far beyond the limit on rounds is never reached."""


class Sight(Enum):
    """What `best` goes by."""

    POSITION = auto()
    """The position, which its seat must be able to see whole."""
    OPEN_HANDS = auto()
    RECALL = auto()
    """All that its seat has seen and done. A state is then a history."""


@dataclass(frozen=True)
class Problem:
    variant: Variant
    players: Sequence[Player]
    """They must be `seated`. Those with no bot are to be optimised."""
    sight: Sight = Sight.POSITION
    limited: bool = False
    """The turn limit applies, so the turn's number is part of each state."""
    root: Game[Any] | None = None
    """The position from which play starts, if not the first. No seat may then have a bot."""
    as_python: tuple[int, ...] = ()
    """The seats whose bots are not to be compiled."""

    @property
    def best(self) -> tuple[int, ...]:
        return tuple(seat for seat, player in enumerate(self.players) if player.bot is None)

    @property
    def mode(self) -> Mode:
        return Mode(enumerated=True, limited=self.limited, recalls=self.sight is Sight.RECALL)

    @property
    def limits(self) -> dict[str, int]:
        """By the History field that each applies to."""
        game: Any = self.variant.template
        rounds = layout(type(game)).fields.get("rounds")
        if rounds is None or rounds.region is not Region.RUN or not ships(rounds.declared_by):  # See `end_round`.
            return {"turns": game.max_turns}
        distant = game.max_turns >= _TURNS_IN_A_ROUND * game.max_rounds
        return {"rounds": game.max_rounds} | ({} if distant else {"turns": game.max_turns})

    def optimising(self, seats: Sequence[int]) -> Problem:
        return replace(self, players=without_bots(self.players, seats))


def without_bots(players: Sequence[Player], seats: Sequence[int]) -> list[Player]:
    return [replace(each, bot=None) if seat in seats else each for seat, each in enumerate(players)]


class Translations(dict[Hashable, Any]):
    """Translated rules. One serves a solve or a sweep, and no longer, since rules can be edited in between."""

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        with COMPILING:
            if key not in self:
                self[key] = make()
        return self[key]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Means:
    memory: float
    """In bytes."""
    threads: Threads
    progress: Progress
    translations: Translations


@contextmanager
def means_for(
    memory: float, jobs: int | None, *, progress: Progress | None = None, translations: Translations | None = None
) -> Iterator[Means]:
    tell = progress or on_solve.get() or (lambda *news: None)
    with Threads(chosen_jobs(jobs)) as threads:
        yield Means(memory, threads, tell, Translations() if translations is None else translations)
