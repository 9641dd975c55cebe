"""A problem's rules and bots, compiled for exploring; and all that the threads which run them share."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from rulewright.compiler import Routine
from rulewright.engine import control
from rulewright.engine.errors import RulewrightError
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.layout import Span, layout, spans
from rulewright.engine.state import Region
from rulewright.engine.world import Mode, allocate
from rulewright.runner.table import Table, try_out
from rulewright.solver import expanding as x
from rulewright.solver.history import CLOCKS, Reads, check_kind, history_of, history_read, reads_history, role_of
from rulewright.solver.packing import KeyLayout, Spans
from rulewright.solver.problem import Problem, Sight, Translations
from rulewright.solver.refusals import BotRefusedError, UnsolvableError

_SPARE_CELLS = 24
_MOST_REMEMBERED = 1 << 23
"""Cells, for all that the bots can remember."""


class ReadsClockError(Exception):
    """The rules go by the turn's number, which must then be part of each state."""


def run_rules(game: Game[Any], starting: int) -> float:
    control.list_options(game, 0)
    control.submit_entry(game, 0, game._options[0])
    if starting:
        control.reset(game, 0)
    else:
        control.step(game)
    return control.final_payoff(game, 0)


class Enumerator:
    def __init__(self, problem: Problem, translations: Translations, counted: frozenset[str] = frozenset()) -> None:
        """`counted` are clocks that the rules read, although no limit applies to them."""
        self.problem, self._translations = problem, translations
        variant, players = problem.variant, problem.players
        for seat, player in enumerate(players):
            if player.bot is not None:
                check_kind(variant, player, seat)
        key = Table, variant.catalogue, problem.mode, problem.as_python, variant.seats, *players
        self.table = translations.keep(
            key, lambda: Table(variant, players, mode=problem.mode, interpret=problem.as_python)
        )
        self.known = self._history_in_states(counted)
        for seat, player in enumerate(players):
            for name in {*getattr(player.bot, "reads_history", ())} - {*self.known}:  # Raw, as a trained player does.
                raise BotRefusedError.of(player.name, seat, reads_history(name))
        self.scheme, self.position = self._scheme()
        self.layout = KeyLayout(self.scheme.spans, self._first_position())
        self.memory_width = max(1, *(sum(span.most for span in role.memory) for role in self.scheme.roles))
        self.memories: list[tuple[int, ...]] = []
        """What compiled bots can remember, by its number."""
        self._marks: dict[tuple[int, ...], int] = {}
        self._lock = threading.Lock()
        self.python_bots = self._python_bots()

    def _python_bots(self) -> dict[int, Any]:
        if not self.table.reasons:
            return {}
        from rulewright.solver.python_bots import PythonBot

        return {seat: PythonBot(self.problem, seat, self.known) for seat in self.table.reasons}

    def routine(self, function: Callable[..., Any], *parameters: Any) -> Routine:
        """`function(game, seats, ...)`."""
        return self._translations.keep(
            (self.table, function, *parameters), lambda: self.table.routine(function, *parameters)
        )

    def _reads(self, function: Callable[..., Any], *parameters: Any) -> Reads:
        return self._translations.keep(
            (self.table, Reads, function, *parameters),
            lambda: Routine(self.problem.variant.catalogue, function, *parameters, mode=self.table.mode).fields_read(),
        )

    def _history_in_states(self, counted: frozenset[str]) -> list[str]:
        problem = self.problem
        if problem.sight is Sight.RECALL:
            return [field.name for field in history_of(problem.variant.game_class)]
        return sorted({*problem.limits, *counted}) if problem.limited else []

    def _scheme(self) -> tuple[x.Scheme, Spans]:
        """And the spans of the part of a state that is in the game's own cells."""
        problem, table, catalogue = self.problem, self.table, self.problem.variant.catalogue
        fields, position = layout(catalogue.game).fields, list(catalogue.position_spans)
        if problem.sight is Sight.RECALL:
            # A seat's key takes in all History, and so all of it is needed.
            past = [field for field in fields.values() if field.region is Region.RUN and field.name != "dice"]
            position += spans([field for field in past if field.name != "_rewards"])
            recalling = [seat for seat, each in enumerate(problem.players) if each.bot is None or each.bot.recalls]
            recalling = recalling or [0]  # A long game then shows at once that it has too many histories.
            position += [Span(fields["_keys"].offset + seat, 1, 0, 1) for seat in recalling]
        else:
            position += spans([fields[name] for name in self.known])
        decides_winner = ("end_game" in catalogue.verbs or catalogue.plays) and problem.variant.seats > 1
        if catalogue.rewards and not catalogue.verbs.reads_payoff and (decides_winner or problem.sight is Sight.RECALL):
            position += spans([fields["_rewards"]])
        roles = [role_of(seat, player.bot is None) for seat, player in zip(table.seats, problem.players, strict=True)]
        remembers = bool(table.reasons) or any(role.memory for role in roles)
        marks = Span(table.stride, len(roles), 0, len(roles))
        scheme = x.Scheme(
            tuple(sorted(roles, key=lambda role: (role.best, -role.seat.number))),
            (*position, *[marks] * remembers),
            marks.start,
            fields["turns"].offset,
            fields[next(iter(problem.limits))].offset,
            table.stride + _SPARE_CELLS,
        )
        return scheme, tuple(position)

    def _first_position(self) -> memoryview:
        """Any will do, as states are told by how they differ from it."""
        game, memory = self.problem.root, allocate(self.scheme.stride)
        if game is None:
            try:
                game = self.problem.variant.start(mode=Mode(recalls=self.problem.mode.recalls))
            except Exception as error:
                raise failure(error) from error
        cells = game._world.cells
        for start, fixed, stride, _ in self.position:
            end = start + fixed + stride * cells[start + fixed - 1]
            memory[start:end] = cells[start:end]
        return memory

    def check_reading(self, whole: Routine) -> None:
        """Refuses rules and bots that go by History which is no part of a state. `whole` runs them all."""
        variant, reads = self.problem.variant, whole.fields_read()
        seats = [seat for seat in self.table.seats if seat.bot is not None]
        if not any(
            {*history_read(reads, variant.game_class, bot)} - {*self.known} for bot in (None, *(s.bot for s in seats))
        ):
            return
        by_rules = {*history_read(self._reads(run_rules, int), variant.game_class)} - {*self.known}
        if others := sorted(by_rules - {*CLOCKS}):
            raise UnsolvableError(
                f"The rules of {variant.name} read the History field `{others[0]}`, so what happens next does not "
                "follow from the position. Make it an ordinary field."
            )
        if by_rules:
            raise ReadsClockError(frozenset(by_rules))
        for seat in seats:
            for name in history_read(self._reads(try_out, seat), variant.game_class, seat.bot):
                if name not in self.known:
                    raise BotRefusedError.of(self.problem.players[seat.number].name, seat.number, reads_history(name))

    def count_memories(self) -> int:
        return len(self.memories) + sum(len(bot.memories) for bot in self.python_bots.values())

    def remember(self, memory: tuple[int, ...], seat: int) -> None:
        with self._lock:
            if memory not in self._marks:
                most = min(x.MOST_MEMORIES, _MOST_REMEMBERED // len(memory))
                if len(self.memories) >= most:
                    reason = f"what it remembers takes over {most:,} values"
                    raise BotRefusedError.of(self.problem.players[seat].name, seat, reason)
                self._marks[memory] = len(self.memories)
                self.memories.append(memory)


def failure(error: Exception) -> RulewrightError:
    return RulewrightError(f"A rule failed in a position that play can reach:\n{describe_failure(error)}")
