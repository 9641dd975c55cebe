"""Games in which some seats are learners and the rest are bots. The environments put their interfaces on this."""

from __future__ import annotations

import operator
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn, TypedDict, Unpack

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rulewright.compiler import Buffer, FaultError, bot_layout
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import IllegalActionError, InputError, PlayError, check_whole
from rulewright.engine.fields import describe_position
from rulewright.engine.files import describe_failure
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName
from rulewright.engine.world import allocate
from rulewright.envs import stepping as s
from rulewright.envs.observations import Observer, mark_options
from rulewright.runner.host import BotError, Host
from rulewright.runner.match import Match
from rulewright.runner.players import Player, PlayerName, Request, chosen_seed, seated, split_players
from rulewright.runner.table import Table

MOST_SLOTS = 1 << 20
LARGEST_OUTPUT = 1 << 31
"""Bytes of observations and masks for one step."""
RENDER_MODES = ["ansi", "human"]
_LARGEST_PACKED_BOT = 256
_ROOM_TO_GROW = 32
_FEWEST_FOR_A_THREAD, _SHARES_FOR_A_THREAD = 1024, 4


class Options(TypedDict, total=False):
    """What every environment takes besides the game."""

    set: Mapping[str, object] | None
    preset: str | None
    setup: str | Path | Mapping[str, Any] | None
    include: Iterable[Any]
    history: bool
    """Whether History fields are observed. They are unless this is False."""
    rules: int | None
    """How many rules in play an observation has room for."""
    forfeit: float
    """The reward for a masked-out action: -1 unless given."""


class Games:
    """With no `seat` every seat is a learner. Otherwise that one is, and `opponents` have the rest, in order."""

    def __init__(
        self,
        game: GameName,
        slots: int = 1,
        seat: int | None = None,
        opponents: PlayerName | Sequence[PlayerName] = "random",
        jobs: int = 1,
        **options: Unpack[Options],
    ) -> None:
        for unknown in options.keys() - Options.__annotations__.keys():
            raise InputError(f"An environment has no option {unknown!r}. A parameter goes in set={{{unknown!r}: ...}}.")
        check_whole(slots, "num_envs", 1, MOST_SLOTS)
        self._seat(game, seat, opponents, options)
        self.slots, self.forfeit = slots, float(options.get("forfeit", -1.0))
        self.observer = observer = Observer(
            self.variant, history=options.get("history", True), rules=options.get("rules")
        )
        shape = slots, len(self.learners)
        if slots * len(self.learners) * (8 * len(observer.names) + observer.menu_size) > LARGEST_OUTPUT:
            raise InputError(f"The observations of {slots:,} games would pass 2 GB. Ask for fewer.")
        self.records = np.zeros((slots, s.ACTIONS + len(self.learners)), np.int64)
        self.sights = np.zeros((*shape, len(observer.names)), observer.dtype)
        self.masks = np.zeros((*shape, observer.menu_size), np.int8)
        self.payoffs = np.zeros(shape)
        self.started, self._warned = False, False
        self._copy: NDArray[Any] | None = None
        self._compile(max(1, min(jobs, slots // _FEWEST_FOR_A_THREAD)))

    def _seat(self, game: GameName, seat: int | None, opponents: Any, options: Options) -> None:
        given = options.get("setup"), options.get("preset"), options.get("set"), options.get("include", ())
        names = split_players(opponents)
        self.variant, found = Request(game, None, *given).with_players(names if seat is not None else ())
        seats = self.variant.seats
        self.learners = tuple(range(seats)) if seat is None else (seat,)
        check_whole(seat or 0, "The seat", 0, seats - 1)
        if seat is not None and len(found) not in (1, seats - 1):
            raise InputError(f"Give one opponent, or one for each of the {seats - 1} other seats, not {len(found)}.")
        if any(player.bot is None for player in found):
            raise InputError("A human can take a seat only in `play`.")
        bots = iter(found * seats)
        players = [Player("learner", None) if each in self.learners else next(bots) for each in range(seats)]
        self.players = seated(self.variant, players)

    def _compile(self, threads: int) -> None:
        self._table = table = Table(self.variant, self.players)
        self._hosts = {seat: Host(self.variant, bot) for seat in table.reasons if (bot := self.players[seat].bot)}
        self._views: dict[tuple[int, int | None], Any] = {}
        # Thousands of whole memories would not stay in the processor's cache, and the cells that are in use do.
        bot_cells = tuple((seat.world + seat.at, bot_layout(seat.bot).size) for seat in table.seats if seat.bot)
        bots_size = sum(length for _, length in bot_cells)
        packs = self.slots > 1 and not self._hosts and bots_size <= _LARGEST_PACKED_BOT
        largest = near = 0
        if packs:
            largest = sum(span.most for span in self.variant.catalogue.state_spans) + bots_size
            at_first = control.state_runs(
                Match(self.variant, [Player("", None)] * self.variant.seats, 0, recorder=None).game
            )
            near = min(largest, sum(length for _, length in at_first) + _ROOM_TO_GROW + bots_size)
        store = table.stride * (threads if packs else self.slots)
        try:
            self._cells = allocate(store + self.slots * (near + largest))
            self._log = np.zeros((s.LONGEST_LOG, self.slots), np.int32)
        except (OSError, MemoryError):
            raise InputError(f"There is not room for {self.slots:,} games at once. Ask for fewer.") from None
        table.install(self._cells[:store], self.variant)
        plan = s.Plan(self.learners, table.stride * (not packs), bot_cells * packs, largest, self.observer.has_reals)
        kinds = Buffer("q"), Buffer("q"), self.observer.buffer, Buffer("B"), Buffer("d"), Buffer("i")
        routine = table.routine(s.advance, plan, *kinds, *[int] * 5)
        buffers = self.records, self.observer.table, self.sights, self.masks.view(np.uint8), self.payoffs, self._log
        firsts = [thread * table.stride * packs for thread in range(threads)]
        self._calls = [routine.bind(self._cells[first:], *buffers, store - first, near) for first in firsts]
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        ends = np.linspace(0, self.slots, _SHARES_FOR_A_THREAD * threads + 1 if self._pool else 2, dtype=int)
        self._shares = list(pairwise(ends.tolist()))
        alone = routine.bind(self._cells, *buffers, store, near, 0, self.slots, False)
        self._play: Callable[[], None] = self._play_in_full if self._pool or self._hosts else alone

    # Playing

    def reset(self, seed: int | None) -> None:
        """Begins each slot's next game. A seed starts again from its games 0, 1 and so on."""
        if seed is not None or not self.started:
            self.records[:, s.SEED] = chosen_seed(seed)
            self.records[:, s.INDEX] = np.arange(-self.slots, 0)
        self.records[:, s.STATUS], self.started = s.ENDED, True
        self.advance()
        self.warn_of_overflow()

    def advance(self) -> None:
        """Plays the actions that have been put in `records`."""
        try:
            self._play()
        except FaultError:
            self._fail(int(np.flatnonzero(self.records[:, s.STATUS] == s.BUSY)[0]))

    def advance_and_copy(self) -> NDArray[Any]:
        """Returns a copy of `sights`. Each thread copies what it has just written, while that is in its cache."""
        copy = np.empty_like(self.sights)
        self._copy = copy if self._shares[1:] and not self._hosts else None
        self.advance()
        if self._copy is None:
            copy[:] = self.sights
        self._copy = None
        return copy

    def _work(self, call: Callable[..., None], next_share: Callable[[], tuple[int, int]]) -> None:
        with suppress(IndexError):
            while True:
                start, end = next_share()
                call(start, end, False)
                if self._copy is not None:
                    self._copy[start:end] = self.sights[start:end]

    def _play_in_full(self) -> None:
        begun = np.flatnonzero(self.records[:, s.STATUS] == s.ENDED).tolist() if self._hosts else []
        shares = deque(self._shares)
        others = [self._pool.submit(self._work, call, shares.pop) for call in self._calls[1:]] if self._pool else []
        try:
            self._work(self._calls[0], shares.popleft)
        finally:
            for other in others:
                if not other.cancel():  # A thread that is slow to wake is not waited for.
                    other.result()
        if self._hosts:
            try:
                self._ask_hosts(begun)
            except BotError as error:
                self._fail(error.slot, error)

    def _ask_hosts(self, begun: list[int]) -> None:
        for seat, host in self._hosts.items():
            for slot in begun:
                host.begin(slot, stream(self.records.item(slot, s.SEED), self.records.item(slot, s.INDEX), seat + 1))
        moved = np.arange(self.slots)
        while len(moved):
            for slot in moved[np.isin(self.records[moved, s.STATUS], (s.WAITING, s.HOSTED))].tolist():
                for seat, host in self._hosts.items():
                    if control.decides(self._view(slot), seat):
                        self._ask(host, slot, seat)
            moved = np.flatnonzero(self.records[:, s.STATUS] == s.HOSTED)
            self._calls[0](0, self.slots, True)

    def _ask(self, host: Host, slot: int, seat: int) -> None:
        game = self._view(slot)
        cells = host.choose([slot], [game.observe(seat) if host.bot.observes else self.seen_by(seat, slot)])
        try:
            control.submit(game, seat, self.variant.catalogue.action.assemble(game._world, cells.tolist()))
        except (IllegalActionError, ValueError) as error:
            raise BotError(slot, str(error)) from None

    def _view(self, slot: int, seat: int | None = None) -> Any:
        if (slot, seat) not in self._views:
            self._views[slot, seat] = self._table.view(self._cells, slot, seat)
        return self._views[slot, seat]

    def seen_by(self, seat: int, slot: int = 0) -> Any:
        view = self._view(slot, seat)
        control.copy_view(view, self._view(slot), seat)
        return view

    def _fail(self, slot: int, cause: BotError | None = None) -> NoReturn:
        """Plays a game that broke off again, interpreted, to find the author's own line."""
        self.started = False
        seed, index, logged = self.records[slot, [s.SEED, s.INDEX, s.LOGGED]].tolist()
        entries = self._log[:logged, slot].tolist()[::-1]
        match = Match(self.variant, self.players, seed, index, recorder=None, compile_bots=False).run()
        try:
            while waiting := match.waiting():
                mark_options(match.game, waiting[0], bytearray(self.observer.menu_size), 0)
                if not entries:
                    break
                match.submit(waiting[0], match.view(waiting[0]).action_at(entries.pop()))
                match.run()
            for seat in self.learners:
                match.view(seat).payoff(seat)
        except PlayError:
            raise
        except Exception as error:
            raise PlayError(
                f"A rule failed in game {index} of seed {seed}:\n{describe_failure(error)}", seed, index
            ) from error
        limit = f"It passed a limit of compiled code, such as 64 bits, or failed after {s.LONGEST_LOG:,} actions."
        raise PlayError(f"Game {index} of seed {seed} broke off. {cause or limit}", seed, index) from None

    # Results

    def ending(self, learner: int) -> tuple[float, bool, bool, dict[str, Any]]:
        """For a lone game that is over: the reward, whether terminated, whether truncated, and the info."""
        outcome, offenders = self.records.item(s.OUTCOME), self.records.item(s.OFFENDERS)
        if offenders:
            forfeits = [seat for seat in range(self.variant.seats) if offenders >> seat & 1]
            left_alone = float(len(forfeits) == self.variant.seats - 1)
            reward = self.forfeit if self.learners[learner] in forfeits else left_alone
            return reward, True, False, {"outcome": "forfeit", "forfeits": forfeits}
        name = self.variant.outcomes.get(outcome) or Outcome(outcome).name.lower()
        unfinished = outcome == Outcome.UNFINISHED
        return self.payoffs.item(learner), not unfinished, unfinished, {"outcome": name}

    def warn_of_overflow(self) -> None:
        observer = self.observer
        if observer.most_seen > observer.rules > 0 and not self._warned:
            self._warned = True
            told = (
                f"{observer.most_seen} rules were in play, and observations have room for the oldest {observer.rules}."
            )
            warnings.warn(f"{told} Pass a larger `rules` to see them all.", stacklevel=3)

    def render(self, mode: str | None, seat: int) -> str | None:
        text = describe_position(self.seen_by(seat), seat) if mode else None
        if mode == "human":
            print(text)
        return text if mode == "ansi" else None

    def observation_space(self) -> spaces.Box:
        low, high = np.array(self.observer.limits, self.observer.dtype).T
        if self.observer.has_reals:
            low, high = np.where(low < 0, -np.inf, low), np.where(low < 0, np.inf, high)
        return spaces.Box(low, high, dtype=self.observer.dtype)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def entry_of(action: Any) -> int:
    """An action as a cell. A number that is too large for one is off the menu all the same."""
    try:
        entry = operator.index(action)
    except TypeError:
        raise TypeError(f"An action is the number of an entry of the menu, not {action!r}.") from None
    return entry if 0 <= entry < 1 << 62 else -1
