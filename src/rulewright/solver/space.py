"""Finds every state that play can reach, with the chance of each way on from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rulewright.compiler import FaultError, Routine
from rulewright.engine import control
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.dice import MOST_DRAWS
from rulewright.engine.errors import RulewrightError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.layout import Span, layout
from rulewright.engine.variant import Variant
from rulewright.engine.world import allocate
from rulewright.runner.players import Player
from rulewright.runner.seats import Seat
from rulewright.runner.table import Table, try_out
from rulewright.runner.workers import in_slices
from rulewright.solver import expanding as x
from rulewright.solver.bot_memory import ENUMERATED, check_kind, history_read, reads_history, role_of, rules_count_turns
from rulewright.solver.graph import ENDINGS, START, Graph
from rulewright.solver.kernels import Ints, flattened, type_of
from rulewright.solver.keys import Index, Spans, decode, encode, longest_key, number_of
from rulewright.solver.refusals import BotRefusedError, HiddenError, TooLargeError, UnsolvableError
from rulewright.solver.sampling import DEEPEST, has_more_states, wander
from rulewright.solver.store import GIGABYTE, bytes_needed, finished_graph, grown, new_index, new_store

_EFFORT, _SAMPLE_AT = 200_000, 30_000


class Atlas(NamedTuple):
    """From a position to its state."""

    spans: Spans
    first: Ints
    keys: Index
    rank: Ints


class Space(NamedTuple):
    graph: Graph
    atlas: Atlas | None
    """None if the position does not tell what the given bots remember, or if nobody would ask."""


def _work(game: Game[Any], plan: x.Plan, store: x.Store, desk: x.Desk, amount: int, wanders: int) -> int:
    """One entry for both jobs, so that the rules are translated and compiled once."""
    if wanders:
        return wander(game, plan, store.counts, desk, amount)
    return x.expand(game, plan, store, desk, amount)


def _index_positions(game: Game[Any], spans: Spans, first: Ints, key: Ints, old: Index, new: Index) -> bool:
    """Numbers the states' positions as the states are. False if two states share one."""
    for state in range(ENDINGS, len(old.starts) - 1):
        decode(game, spans, first, old.words, old.starts[state], old.starts[state + 1])
        if number_of(new, key, encode(game, spans, first, key), state) != state:
            return False
    return True


@lru_cache(maxsize=64)
def _routine(catalogue: Catalogue, function: Callable[..., Any], *parameters: Any) -> Routine:
    """Kept, as a sweep solves the same classes again and again."""
    return Routine(catalogue, function, *parameters, mode=ENUMERATED)


class Explorer:
    """`players` must be `seated`. Those with no bot are to be optimised."""

    def __init__(
        self,
        variant: Variant,
        players: Sequence[Player],
        *,
        open_hands: bool,
        memory: float,
        report: Callable[[int], None],
        root: Game[Any] | None = None,
        interpret: Sequence[int] = (),
    ) -> None:
        """With a `root`, play starts from that position, and no seat may have a bot."""
        self.variant, self.players, self.memory, self.report = variant, players, memory, report
        self._again = partial(Explorer, variant, players, open_hands=open_hands, memory=memory, report=report)
        self.counts_turns = rules_count_turns(variant.catalogue, variant.name)
        for seat, player in enumerate(players):
            if player.bot is not None:
                check_kind(variant, player, seat)
        self.table = Table(variant, players, mode=ENUMERATED, interpret=interpret)
        for each in self.table.seats:
            self._check_reading(each)
        self.store, self.bots = new_store(), self._python_bots()
        self.store.counts[x.WATCHING] = not open_hands
        self._lay_out(root)

    def _check_reading(self, seat: Seat) -> None:
        if seat.bot is not None:
            reads = _routine(self.variant.catalogue, try_out, seat).fields_read()
            for name in history_read(reads, self.variant.game_class, seat.bot):
                if not (name == "turns" and self.counts_turns):
                    raise BotRefusedError.of(self.players[seat.number].name, seat.number, reads_history(name))

    def _python_bots(self) -> dict[int, Any]:
        if not self.table.reasons:
            return {}
        from rulewright.solver.python_bots import PythonBot

        return {
            seat: PythonBot(self.variant, self.players[seat], seat, self.counts_turns) for seat in self.table.reasons
        }

    def _lay_out(self, root: Game[Any] | None) -> None:
        variant, table, catalogue = self.variant, self.table, self.variant.catalogue
        roles = [role_of(seat, player.bot is None) for seat, player in zip(table.seats, self.players, strict=True)]
        turns = Span(layout(catalogue.game).fields["turns"].offset, 1, 0, 1)
        self.spans = (*catalogue.position_spans, *[turns] * self.counts_turns)
        remembers = bool(self.bots) or any(role.memory for role in roles)
        marks, stride = Span(table.stride, variant.seats, 0, variant.seats), table.stride + 24
        ordered = sorted(roles, key=lambda role: (role.best, -role.seat.number))
        self.plan = x.Plan(tuple(ordered), (*self.spans, *[marks] * remembers), marks.start, stride)
        self.cells = allocate(3 * stride)
        for start in range(0, 3 * stride, stride):
            table.install(self.cells[start : start + table.stride], variant)
        self.game, self.kept = (variant.view(self.cells[at : at + stride], ENUMERATED) for at in (0, stride))
        self._interpret(lambda: control.reset(self.kept, 0) if root is None else control.copy_state(self.kept, root))
        self.kept.turns *= root is not None
        cells = np.asarray(self.cells[stride:])
        first = np.concatenate([cells[span.start : span.start + span.most] for span in self.plan.spans])
        remembered = 1 + max(sum(span.most for span in role.memory) for role in roles)
        picks = variant.seats * x.MOST_PICKS
        self.desk = x.Desk(
            first,
            np.zeros(longest_key(self.plan.spans) + remembered, dtype=np.int64),
            np.zeros(picks * (1 + catalogue.action.size), dtype=np.int64),
            np.zeros(picks),
            new_index(x.MOST_MEMORIES, min(x.MOST_MEMORIES * remembered, 1 << 23)),
            np.zeros(x.RECENT, dtype=np.int32),
            np.zeros(x.LATELY, dtype=np.int64),
            np.zeros(DEEPEST, dtype=np.int64),
        )
        if root is not None:
            self._start_at_first_position()
        self._routine = _routine(catalogue, _work, self.plan, type_of(self.store), type_of(self.desk), int, int)
        self._bind()

    def _start_at_first_position(self) -> None:
        """The start's one choice leads to a state with an empty key."""
        store, counts = self.store, self.store.counts
        number_of(Index(*(each.data for each in store.keys)), (), 0, ENDINGS)
        store.target[0], store.chance[0], store.first_edge[1], store.first_choice[1 : ENDINGS + 1] = ENDINGS, 1.0, 1, 1
        counts[[x.STATES, x.EXPANDED, x.CHOICES, x.EDGES, x.CURRENT]] = ENDINGS + 1, ENDINGS, 1, 1, ENDINGS

    def _bind(self) -> None:
        self._call = self._routine.bind(self.cells, *flattened((self.store, self.desk)))

    def _run(self, work: Callable[[], Any]) -> Any:
        """On a thread with stack enough for the deepest events, which Ctrl-C can leave behind."""
        return work() if self.bots else next(in_slices(lambda first, end: work(), 0, 1, 1))

    def explore(self) -> Space:
        counts, stuck_at, asked = self.store.counts, -1, 0
        may_sample = not self.bots and counts[x.CURRENT] == START
        while True:
            try:
                status = self._run(partial(self._call, _EFFORT, 0))
            except FaultError:
                if counts[x.ACTING] != x.RULES:
                    return self._again(interpret=[*self.table.reasons, int(counts[x.ACTING])]).explore()
                self._explain_fault()
            if status == x.ASKING:
                self._ask_python_bots()
                if (asked := asked + 1) % 1_000:
                    continue
            elif status == x.FULL:
                self.store = grown(self.store, len(self.desk.key), stuck_at == counts[x.EXPANDED])
                stuck_at = counts[x.EXPANDED]
                self._bind()
            elif status not in (x.PAUSED, x.EXPLORED):
                raise self._refusal(status, int(counts[x.ACTING]))
            if bytes_needed(self.store) > self.memory:
                raise self._too_large(int(counts[x.STATES]))
            self.report(int(counts[x.STATES]) - ENDINGS)
            if status == x.EXPLORED:
                return self._finish()
            if may_sample and counts[x.STATES] > _SAMPLE_AT and counts[x.CURRENT] != START:
                self._run(self._sample)
                may_sample = False

    def _ask_python_bots(self) -> None:
        counts, desk, width = self.store.counts, self.desk, 1 + self.variant.catalogue.action.size
        for seat, bot in self.bots.items():
            if counts[x.CURRENT] == START:
                picks = bot.beginnings()
            elif control.decides(self.kept, seat):
                picks = bot.picks(self.kept, self.cells[self.plan.stride + self.plan.marks + seat])
            else:
                continue
            for place, (pick, chance) in enumerate(picks.items(), seat * x.MOST_PICKS):
                desk.picks[place * width : (place + 1) * width], desk.odds[place] = pick, chance
            counts[x.PICKS + seat], counts[x.ROUNDINGS] = len(picks), max(counts[x.ROUNDINGS], bot.roundings)
        counts[x.ANSWERED] = 1

    def _sample(self) -> None:
        """Refuses a game whose random positions are too varied for it to fit."""
        fitting = self.memory / bytes_needed(self.store) * self.store.counts[x.STATES]
        with suppress(FaultError):  # Exploring will come upon it too, and can then say why.
            if has_more_states(fitting, lambda luck: self.desk.trail[: self._call(luck, 1)].tolist()):
                raise self._too_large(int(fitting))

    def _finish(self) -> Space:
        for bot in self.bots.values():
            bot.finish()
        graph, index = finished_graph(self.store, self.variant.seats), self.store.keys
        if all(player.bot is not None for player in self.players):
            return Space(graph, None)
        if self.plan.spans != self.spans:
            old, index = index, new_index(len(graph.columns), len(index.words))
            arguments = self.desk.first, self.desk.key, old, index
            routine = _routine(self.variant.catalogue, _index_positions, self.spans, *map(type_of, arguments))
            if not routine(self.cells, *flattened(arguments)):
                return Space(graph, None)
        return Space(graph, Atlas(self.spans, self.desk.first, index, self.store.rank))

    # Saying why not

    def _too_large(self, states: int) -> TooLargeError:
        return TooLargeError(
            f"{self.variant.name} is too large to solve: it has over {states:,} states, and so needs more than the "
            f"{self.memory / GIGABYTE:.3g} GB allowed."
        )

    def _refusal(self, status: int, seat: int) -> RulewrightError:
        name = self.variant.name
        if status == x.HIDDEN:
            return HiddenError(f"In {name} a seat cannot see the whole position, so `best` would be cheating.")
        if status == x.NO_OPTION:
            return RulewrightError(f"Play can reach a position of {name} that is not over, but has no legal action.")
        if seat == x.RULES or self.players[seat].bot is None:
            return UnsolvableError(f"One decision of {name} can turn out in too many ways to list.")
        memories = f"what it remembers takes over {self.store.counts[x.MEMORIES]:,} values"
        reason = memories if status == x.TOO_MANY_MEMORIES else "its dice can fall in too many ways for one decision"
        return BotRefusedError.of(self.players[seat].name, seat, reason)

    def _interpret(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            if MOST_DRAWS in (len(self.game._odometer._draws), len(self.kept._odometer._draws)):
                raise UnsolvableError(
                    f"One decision of {self.variant.name} can roll over {MOST_DRAWS} dice, as when a rule rolls "
                    "again until it is content. Have it draw once, from what is allowed."
                ) from None
            told = f"A rule failed in a position that play can reach:\n{describe_failure(error)}"
            raise RulewrightError(told) from error

    def _explain_fault(self) -> NoReturn:
        """Does the same again interpreted. The actions and the odometer are still as they were."""
        game, starting = self.game, bool(self.store.counts[x.CURRENT] == START)

        def again() -> None:
            for seat in range(0 if starting else game.seats):
                control.copy_state(game, self.kept)
                if self.players[seat].bot is None and control.decides(game, seat):
                    game.seat = seat
                    game.list_options()
            control.copy_state(game, self.kept)
            game._odometer._next = 0
            x.play(game, game.seats, starting)

        self._interpret(again)
        raise UnsolvableError(f"{self.variant.name} passes a limit of compiled code, such as 64 bits for a number.")
