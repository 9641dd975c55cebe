"""One thread's memory for expanding states, and its answer to each reason for which the compiled code stops."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from rulewright.compiler import FaultError
from rulewright.engine import control
from rulewright.engine.dice import MOST_DRAWS, Odometer
from rulewright.engine.errors import RulewrightError
from rulewright.engine.game import Game
from rulewright.engine.world import allocate
from rulewright.runner.seats import Seats
from rulewright.runner.watchdog import MOST_SECONDS, watching
from rulewright.solver import expanding as x
from rulewright.solver import falls
from rulewright.solver.enumerator import Enumerator, failure
from rulewright.solver.graph import REWARDS
from rulewright.solver.kernels import COMPILING, Ints, flattened, type_of
from rulewright.solver.keys import COUNT, WIDTH, KeySet, enlarge, new_keys, number_of, with_room
from rulewright.solver.problem import Sight
from rulewright.solver.refusals import BotRefusedError, HiddenError, UnsolvableError
from rulewright.solver.sampling import LENGTH, LUCK, TRAIL, wander
from rulewright.solver.store import enlarge_patterns, new_patterns

_FIRST_ROOM = 1 << 10
_FEW_LIVES, _MANY_LIVES, _IDLE_WALKS = 8, 200, 16


class BotFaultError(Exception):
    """The compiled bot in this seat stopped. Run as Python, it either copes or shows why."""


def _work(game: Game[Any], seats: Seats, scheme: x.Scheme, block: x.Block, tools: x.Tools, lives: int) -> int:
    """One entry for both jobs, so that the rules are translated and compiled once."""
    if lives:
        return wander(game, scheme, block.counts, tools, block.sources, lives)
    return x.expand(game, scheme, block, tools)


def _ints(size: int) -> Ints:
    return np.zeros(size, dtype=np.int32)


class Expander:
    def __init__(self, shared: Enumerator) -> None:
        self.shared, self.problem, self.scheme = shared, shared.problem, shared.scheme
        variant, stride = self.problem.variant, self.scheme.stride
        self.cells = allocate(3 * stride)
        for start in range(0, 3 * stride, stride):
            shared.table.install(self.cells[start : start + shared.table.stride], variant)
        np.asarray(self.cells)[stride + shared.layout.addresses] = shared.layout.first
        self.game, self.kept = (variant.view(self.cells[at : at + stride], self.problem.mode) for at in (0, stride))
        self.block, self.tools = self._new_block(variant.seats), self._new_tools(variant.seats)
        self.routine = shared.routine(_work, self.scheme, type_of(self.block), type_of(self.tools), int)
        self._call: Callable[..., int] | None = None
        self.version = 0
        """Goes up whenever the block's arrays may have moved."""

    def _new_block(self, seats: int) -> x.Block:
        counts, room = np.zeros(x.COUNTERS, dtype=np.int64), _FIRST_ROOM
        counts[x.WATCHING], counts[x.ROOTED] = self.problem.sight is Sight.POSITION, self.problem.root is not None
        sets = new_keys(1, room), new_keys(x.ENDING_CELLS + seats), new_keys(2)
        patterns = new_patterns(seats, room, 4 * room)
        return x.Block(
            counts, np.zeros(room, dtype=np.int64), *sets, _ints(room), patterns, *map(_ints, [4 * room] * 3)
        )

    def _new_tools(self, seats: int) -> x.Tools:
        shared, picks = self.shared, seats * x.MOST_PICKS
        longest_key = max(shared.layout.most_words, shared.memory_width, x.ENDING_CELLS + seats)
        return x.Tools(
            *shared.layout.start(),
            np.zeros(longest_key, dtype=np.int64),
            np.zeros(picks * (1 + self.problem.variant.catalogue.action.size), dtype=np.int64),
            np.zeros(picks),
            new_keys(shared.memory_width, 2),
            falls.new_falls(),
            np.zeros(_FIRST_ROOM),
        )

    @property
    def roundings(self) -> int:
        return int(self.block.counts[x.ROUNDINGS] + self.tools.falls.counts[falls.ROUNDINGS])

    def take(self, keys: Ints, seeking: bool = False) -> None:
        """Copies the keys of the states to expand. If `seeking`, the second is a successor of the first to stop at."""
        block, (count, width) = self.block, keys.shape
        if keys.size > len(block.sources) or count > len(block.shape):
            enlarge(block.sources, keys.size)
            enlarge(block.shape, count)
            self._moved()
        self.widen(width)
        block.sources[: keys.size] = keys.ravel()
        block.counts[: x.EDGES], block.counts[x.SEEKING] = (count - seeking, -1, width), seeking

    def widen(self, width: int) -> None:
        if width > self.block.found.sizes[WIDTH]:
            self.block = self.block._replace(found=with_room(self.block.found, _FIRST_ROOM, width))
            enlarge(self.block.numbers, 2 * len(self.block.found.slots))
            self._moved()

    def _moved(self) -> None:
        self._call, self.version = None, self.version + 1

    def _run(self, lives: int = 0) -> int:
        if len(self.shared.memories) > self.tools.memories.sizes[COUNT]:
            self._learn_memories()
        if self._call is None:
            with COMPILING:
                self._call = self.routine.bind(self.cells, *flattened((self.block, self.tools)))
        return self._call(lives)

    def expand(self) -> None:
        counts = self.block.counts
        while True:
            try:
                status = self._run()
            except FaultError:
                if counts[x.ACTING] != x.RULES:
                    raise BotFaultError(int(counts[x.ACTING])) from None
                self._explain_fault()
            if status in (x.EXPANDED, x.ARRIVED):
                return
            if status == x.FULL:
                self._make_room()
            elif status == x.NEW_BITS:
                self.shared.layout.give(self.tools.packing.wanted)
                self.widen(self.shared.layout.width)
            elif status == x.NEW_MEMORY:
                self._note_memory()
            elif status == x.ASKING:
                self._ask_python_bots()
            else:
                raise self._refusal(status, int(counts[x.ACTING]))

    def walk(self, luck: int) -> list[int]:
        """The hashes of the first states of one random game. This expander is then of no use for expanding."""
        self._start_walk(luck)
        self._walk_on(_FEW_LIVES)
        return self.block.sources[TRAIL : TRAIL + self.block.sources[LENGTH]].tolist()  # type: ignore[no-any-return]

    def dive(self) -> None:
        """Plays one very long game while the bots remember new things, which soon shows one that counts for ever."""
        self._start_walk(0)
        idle, known = 0, self.shared.count_memories()
        while idle < _IDLE_WALKS and self._walk_on(_MANY_LIVES):
            idle, known = idle + 1 if self.shared.count_memories() == known else 0, self.shared.count_memories()

    def _start_walk(self, luck: int) -> None:
        self.block.sources[LUCK], self.block.counts[x.STARTING] = luck, 1

    def _walk_on(self, lives: int) -> bool:
        self.block.sources[LENGTH] = 0
        while (status := self._run(lives)) in (x.NEW_MEMORY, x.ASKING):
            self._note_memory() if status == x.NEW_MEMORY else self._ask_python_bots()
        return status == x.GOING

    def _make_room(self) -> None:
        """Doubles whatever is over half full. If nothing is, it is the rows that one state needs."""
        block, counts, patterns = self.block, self.block.counts, self.block.patterns
        rows = int(counts[x.ROWS] + np.prod(counts[x.PICKS + np.array(self.problem.best, dtype=int)])) + 1
        first, last = int(counts[x.ROWS]), min(rows, len(patterns.columns))
        entries = int(patterns.first_entry[first : last + 1].max())
        enlarge_patterns(patterns, 2 * rows, 2 * entries)
        enlarge(block.target, 2 * (int(counts[x.EDGES]) + entries))
        enlarge(self.tools.lost, 2 * (entries - int(patterns.first_entry[first]) + REWARDS + control.MOST_SEATS))
        found, endings, shapes = (
            with_room(keys, int(keys.sizes[COUNT]) // 2 + 2) for keys in (block.found, block.endings, block.shapes)
        )
        enlarge(block.first_row, len(shapes.slots))
        enlarge(block.numbers, 2 * max(len(found.slots), len(endings.slots)))
        self.block = block._replace(found=found, endings=endings, shapes=shapes)
        self._moved()

    # Bots

    def _note_memory(self) -> None:
        memory = tuple(self.tools.key[: self.shared.memory_width].tolist())
        self.shared.remember(memory, int(self.block.counts[x.ACTING]))

    def _learn_memories(self) -> None:
        """Each thread has a table of its own, with the numbers of the shared one."""
        old = self.tools.memories
        news, room = self.shared.memories[old.sizes[COUNT] :], len(old.words)
        memories = with_room(old, len(news))
        for memory in news:
            number_of(KeySet(*(each.data for each in memories)), memory, 0)
        if memories.slots is not old.slots or len(memories.words) != room:
            self.tools, self._call = self.tools._replace(memories=memories), None

    def _ask_python_bots(self) -> None:
        counts, tools, width = self.block.counts, self.tools, 1 + self.problem.variant.catalogue.action.size
        for seat, bot in self.shared.python_bots.items():
            if counts[x.STARTING]:
                picks = bot.beginnings()
            elif control.decides(self.kept, seat):
                picks = bot.picks(self.kept, self.cells[self.scheme.stride + self.scheme.marks + seat])
            else:
                continue
            for place, (pick, chance) in enumerate(picks.items(), seat * x.MOST_PICKS):
                tools.picks[place * width : (place + 1) * width], tools.odds[place] = pick, chance
            counts[x.PICKS + seat], counts[x.ROUNDINGS] = len(picks), max(counts[x.ROUNDINGS], bot.roundings)
        counts[x.ANSWERED] = 1

    # Saying why not

    def _refusal(self, status: int, seat: int) -> RulewrightError:
        name, players = self.problem.variant.name, self.problem.players
        if status == x.HIDDEN:
            return HiddenError(f"In {name} a seat cannot see the whole position, so `best` would be cheating.")
        if status == x.NO_OPTION:
            return RulewrightError(f"Play can reach a position of {name} that is not over, but has no legal action.")
        if seat == x.RULES:
            return UnsolvableError(
                f"The dice of one decision of {name} can fall in too many ways to list. The most are rolled at "
                f"{self._busiest_line()}. Roll fewer at a time, or roll again in a `while` loop and not by recursion. "
                f"A loop that counts its passes must seldom need over {MOST_DRAWS} dice."
            )
        if players[seat].bot is None:
            return UnsolvableError(f"A seat of {name} can have over {x.MOST_PICKS - 1:,} legal actions at once.")
        return BotRefusedError.of(players[seat].name, seat, "its dice can fall in too many ways for one decision")

    def _play_again(self) -> None:
        """The last run, as Python. The actions and the odometer are still as they were."""
        game, starting = self.game, bool(self.block.counts[x.STARTING])
        try:
            control.copy_state(game, self.kept)
            for seat in () if starting else self.problem.best:
                if control.decides(game, seat):
                    chosen = game._chosen[seat]
                    control.list_options(game, seat)
                    for entry in game._options:
                        control.submit_entry(game, seat, entry)
                    game._chosen[seat] = chosen
            game._odometer.again_as_python()
            with watching(game, MOST_SECONDS):
                control.reset(game, 0) if starting else control.step(game)
            for seat in range(game.seats if game.over else 0):
                control.final_payoff(game, seat)
        except Exception as error:
            raise failure(error) from error

    def _explain_fault(self) -> NoReturn:
        self._play_again()
        name = self.problem.variant.name
        raise UnsolvableError(f"{name} passes a limit of compiled code, such as 64 bits for a number.")

    def _busiest_line(self) -> str:
        lines, dice, outer = Counter[str](), Odometer.read.__code__, sys.getprofile()

        def watch(frame: Any, event: str, _: object) -> None:
            if event == "call" and frame.f_code is dice:
                while frame.f_code.co_filename == dice.co_filename:
                    frame = frame.f_back
                lines[f"{frame.f_code.co_filename}, line {frame.f_lineno}"] += 1

        sys.setprofile(watch)
        try:
            self._play_again()
        finally:
            sys.setprofile(outer)
        return max(lines, key=lines.__getitem__, default="its start")
