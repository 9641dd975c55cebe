"""Confined bots outside a tournament: in one game that can be watched step by step, and in a simulation."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from rulewright.arena.contestants import Contestant
from rulewright.arena.entries import Entry
from rulewright.arena.intake import Intake
from rulewright.arena.limits import LEG, Cause, Forfeit, Limits, StoppedError
from rulewright.arena.pool import Pool
from rulewright.arena.protocols import Asked, Begun
from rulewright.arena.seeds import game_key, loading_key, secret_seed
from rulewright.arena.views import pack_view
from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError, PlayError
from rulewright.engine.variant import Variant
from rulewright.engine.world import allocate
from rulewright.runner.match import Match
from rulewright.runner.measures import measures_of
from rulewright.runner.players import Player, seated
from rulewright.runner.tally import Counts, Tally, count_game

if TYPE_CHECKING:
    from rulewright.runner.simulator import Engine


class ForfeitError(PlayError):
    def __init__(self, name: str, seat: int, forfeit: Forfeit, seed: int, index: int, turn: int) -> None:
        when = f"in game {index} of seed {seed}, turn {turn}"
        super().__init__(f"The bot {name} failed {when} ({forfeit.cause}):\n{forfeit.reason}", seed, index)
        self.seat, self.cause, self.reason = seat, forfeit.cause, forfeit.reason


def _entries(intake: Intake, players: Sequence[Player]) -> dict[int, Entry]:
    return {seat: intake.one(each.file) for seat, each in enumerate(players) if each.file and not each.bot}


class ConfinedMatch(Match):
    """`step` asks the confined bots as it asks any other, and raises ForfeitError. `close` it when done."""

    def __init__(self, pool: Pool, intake: Intake, players: Sequence[Player], seed: int, index: int) -> None:
        super().__init__(pool.variant, players, seed, index)
        self._pool, self._entries = pool, _entries(intake, players)
        self._contestants: dict[int, Contestant] = {}
        self._left = dict.fromkeys(self._entries, (pool.limits.time, pool.limits.sleep))

    def waiting(self) -> list[int]:
        return [seat for seat in super().waiting() if seat not in self._entries]

    def _ask(self, seat: int) -> None:
        if seat not in self._entries:
            return super()._ask(seat)
        try:
            begun = None
            if seat not in self._contestants:
                self._contestants[seat] = self._pool.take(self._entries[seat], loading_key(self.seed, self.index, seat))
                begun = Begun([0], [seat], [game_key(self.seed, self.index, seat)])
            contestant, (time, sleep) = self._contestants[seat], self._left[seat]
            if not contestant.alive:
                raise StoppedError(Cause.CRASH, "It has already been stopped.")
            contestant.ask(begun, [], [0], [Asked(_OneGame(self), seat, [0])])
            cells, failed = contestant.answer([0], time, sleep)
            self._left[seat] = time - contestant.cpu, sleep - contestant.slept
            if 0 not in failed:
                return self.submit_cells(seat, cells.tolist())
            forfeit = failed[0]
        except StoppedError as error:
            forfeit = error.forfeit
        except IllegalActionError as error:
            forfeit = Forfeit(Cause.ILLEGAL, str(error))
        raise ForfeitError(self.players[seat].name, seat, forfeit, self.seed, self.index, self.game.turns + 1)

    def close(self) -> None:
        while self._contestants:
            self._pool.give_back(self._contestants.popitem()[1])


class _OneGame:
    def __init__(self, match: Match) -> None:
        self._match = match

    def sights(self, seat: int) -> list[array[int]]:
        game: Any = self._match.game
        return [array("q", [cell]) for cell in game._catalogue.sight.flatten(game._world, game.observe(seat))]

    def view(self, slot: int, seat: int) -> Any:
        return self._match.view(seat)

    def packed_views(self, slots: list[int], seat: int, lists: bool) -> memoryview:
        view = self._match.variant.empty()
        control.copy_state(view, self._match.view(seat))
        cells = allocate(view._catalogue.largest_state + 1)
        return cells[: pack_view(view, False, cells, 0)]


@contextmanager
def _confining(variant: Variant) -> Iterator[tuple[Pool, Intake]]:
    with Intake(variant) as intake, Pool(variant, Limits(), confine=True, workspace=intake.workspace.root) as pool:
        yield pool, intake


@contextmanager
def confined_match_of(variant: Variant, players: Sequence[Player], seed: int | None, index: int) -> Iterator[Match]:
    """One recorded game. A player with a file and no bot is confined, and is never imported here."""
    with _confining(variant) as (pool, intake):
        with closing(ConfinedMatch(pool, intake, seated(variant, players), secret_seed(seed), index)) as match:
            yield match


@contextmanager
def simulator_of(variant: Variant, players: Sequence[Player]) -> Iterator[ConfinedSimulator]:
    with _confining(variant) as (pool, intake):
        yield ConfinedSimulator(pool, intake, players)


class ConfinedSimulator:
    """A Simulator for players of whom some are confined. Any thread may `play`."""

    engine: Engine = "mixed"

    def __init__(self, pool: Pool, intake: Intake, players: Sequence[Player]) -> None:
        from rulewright.arena.referee import Referee
        from rulewright.runner.table import Table

        variant = pool.variant
        confined, self.reasons = _entries(intake, players), Table(variant, seated(variant, players)).reasons
        self._entries = [confined.get(seat) or Entry(str(seat), each.name) for seat, each in enumerate(players)]
        self.reasons |= dict.fromkeys(confined, "It was confined to a process of its own.")
        inside = {self._entries[seat]: each for seat, each in enumerate(players) if seat not in self.reasons}
        self._variant, self._players, self._measures = variant, players, measures_of(variant)
        self._is_plain = not (variant.scored or variant.catalogue.reasons or self._measures)
        self._referee = Referee(pool, [tuple(range(len(players)))], inside, None if self._is_plain else self._count)
        self._referee.prepare(self._entries)

    def _count(self, game: Any) -> Tally:
        counts = Counts(self._variant, self._measures)
        count_game(game, self._measures, counts.whole, counts.floats)
        return counts.tally()

    def parts(self, seed: int, games: int, jobs: int) -> Iterator[Tally]:
        from rulewright.runner.workers import in_slices

        def play(first: int, end: int) -> list[Tally]:
            return [self._play(seed, range(leg * LEG, min(games, (leg + 1) * LEG))) for leg in range(first, end)]

        for tallies in in_slices(play, 0, -(-games // LEG), jobs):
            yield from tallies

    def _play(self, seed: int, indexes: range) -> Tally:
        leg = self._referee.play(self._entries, seed, indexes, until_forfeit=True)
        for index, result in zip(indexes, leg.results, strict=False):
            if result.fault:
                raise PlayError(result.fault, seed, index)
            for seat, forfeit in result.forfeits.items():
                raise ForfeitError(self._players[seat].name, seat, forfeit, seed, index, result.turns + 1)
        tally = Tally()
        for result in leg.results if self._is_plain else ():
            tally.count(result.outcome, result.turns)
        for counted in leg.notes:
            tally.add(counted)
        return tally
