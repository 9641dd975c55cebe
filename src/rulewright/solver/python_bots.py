"""Enumerates a bot that does not compile, by running it as Python under every fall of its dice.

What the bot keeps in its attributes is saved and put back, and so is part of the state. What it may keep elsewhere,
and chance from other sources, cannot be seen. They are looked for by asking the same question twice.
"""

from __future__ import annotations

import pickle
import random
import sys
from collections.abc import Callable, Collection, Hashable
from contextlib import suppress
from functools import cache, partial
from inspect import getattr_static
from pathlib import Path
from typing import Any

from rulewright.engine import control, knowledge
from rulewright.engine.dice import MOST_DRAWS, TINY, mix
from rulewright.engine.errors import RulewrightError
from rulewright.engine.game import Game
from rulewright.engine.packing import state_runs
from rulewright.runner.bot_dice import BotDice
from rulewright.runner.host import BotError, Host, deciding_method
from rulewright.solver.expanding import MOST_MEMORIES, MOST_PICKS
from rulewright.solver.history import history_of, reads_history
from rulewright.solver.problem import Problem
from rulewright.solver.refusals import BotRefusedError
from rulewright.solver.snapshots import MOST_ITEMS, OWN_CHANCE, Refusal, Snapshot, history_within

MOST_WAYS = 20_000
_ALWAYS_TWICE, _THEN_EVERY = 5_000, 4
_OURS = tuple(str(Path(__file__).parents[1] / folder) for folder in ("engine", "runner", "solver"))

Picks = dict[tuple[int, ...], float]
"""By the number of what the bot then remembers, followed by its action's cells."""


class _Generator(random.Random):
    """Stands behind the `random` module. Whole numbers come from the dice."""

    luck: BotDice

    def _randbelow(self, total: int) -> int:
        return self.luck.below(total)

    def random(self) -> float:
        raise Refusal(f"it draws fractions from `random`; {OWN_CHANCE}")


class _EnumeratedDice(BotDice):
    """Dice that follow the odometer of a game."""

    __slots__ = ("_game",)

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(0)
        self._game, self._generator = game, _Generator(0)
        self._generator.luck = self

    @property
    def game(self) -> Any:
        return self._game


def _relays(cls: type) -> set[Any]:
    return {each.__code__ for base in cls.__mro__ for each in vars(base).values() if hasattr(each, "is_relay")}


def _tripwire(cls: type, name: str, relays: set[Any]) -> property:
    inner = getattr_static(cls, name, None)

    def read(self: Any) -> Any:
        code = sys._getframe(1).f_code
        if code not in relays and not code.co_filename.startswith(_OURS):
            raise Refusal(reads_history(name))
        return inner.__get__(self, cls) if hasattr(inner, "__set__") else vars(self)[name]

    def write(self: Any, value: Any) -> None:
        if hasattr(inner, "__set__"):
            inner.__set__(self, value)
        else:
            vars(self)[name] = value

    return property(read, write)


def _watch(thing: Any, names: list[str], relays: set[Any]) -> None:
    """From now on, only a relay may read these attributes."""
    cls: Any = type(thing)
    watched = type(cls)(cls.__name__, (cls,), {"__slots__": (), "__module__": cls.__module__})
    for name in names:
        setattr(watched, name, _tripwire(cls, name, relays))
    thing.__class__ = watched


class PythonBot(Host):
    def __init__(self, problem: Problem, seat: int, known: Collection[str]) -> None:
        """`known` are the History fields that are part of each state, and that the bot may so read."""
        variant, player = problem.variant, problem.players[seat]
        assert player.bot is not None
        super().__init__(variant, player.bot)
        self._name, self._seat, self._asked, self._counts_turns = player.name, seat, 0, "turns" in known
        self._view, self._relays = variant.empty(problem.mode), _relays(player.bot) | _relays(variant.game_class)
        history = [each.name for each in history_of(variant.game_class) if each.name not in known]
        _watch(self._view, history, self._relays)
        self._dice = _EnumeratedDice(self._view)
        self._tables: dict[int, Any] = {}
        self._marks: dict[Hashable, int] = {}
        self.memories: list[tuple[Snapshot, Any, list[tuple[Any, str, Any]]]] = []
        self._answers: dict[Hashable, Picks] = {}
        self._fingerprint = b""
        self.roundings = 0
        """The most that have gone into any one chance."""

    def _dice_for(self, key: int) -> BotDice:
        return self._dice

    def beginnings(self) -> Picks:
        picks = self._enumerate(self._begin)
        self._fingerprint = self._pickled_tables()
        return picks

    def picks(self, game: Game[Any], mark: int) -> Picks:
        if self.bot.observes:
            question = mark, game.observe(self._seat)  # type: ignore[attr-defined]
        elif game._catalogue.hides:
            control.copy_view(self._view, game, self._seat)
            cells, known = self._view._world.cells, knowledge.information_key(self._view, self._seat)
            question = (
                mark,
                (known * self.bot.recalls, *(cells[at : at + n].tobytes() for at, n in state_runs(self._view))),
            )
        else:
            return self._checked_picks(game, mark)
        if question not in self._answers:
            self._answers[question] = self._checked_picks(game, mark)
        return self._answers[question]

    def _checked_picks(self, game: Game[Any], mark: int) -> Picks:
        picks = self._enumerate(partial(self._decide, game, mark, 0))
        self._asked += 1
        if self._asked <= _ALWAYS_TWICE or self._asked % _THEN_EVERY == 0:
            later = 0 if self._counts_turns else 1 + mix(self._asked) % (4 << self._asked % 9)
            if self._enumerate(partial(self._decide, game, mark, later)) != picks:
                raise self._refused(
                    "asked twice in the same position it answered differently, so it goes by the turn's number, "
                    "remembers something outside its attributes, or has chance from elsewhere than `self.dice`"
                )
        return picks

    def finish(self) -> None:
        if self._pickled_tables() != self._fingerprint:
            raise self._refused(f"it changes a table of over {MOST_ITEMS // 2} items as it plays")

    def _pickled_tables(self) -> bytes:
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            return pickle.dumps(list(self._tables.values()))
        return b""

    def _refused(self, reason: str) -> BotRefusedError:
        return BotRefusedError.of(self._name, self._seat, reason)

    def _enumerate(self, run: Callable[[], tuple[int, ...]]) -> Picks:
        odometer, picks = self._view._odometer, Picks()
        odometer.reset(MOST_DRAWS)
        dropped = 0.0
        try:
            for ways in range(MOST_WAYS):
                pick = run()
                if odometer.stopped:
                    dropped += odometer.chance()
                else:
                    picks[pick] = picks.get(pick, 0.0) + odometer.chance()
                self.roundings = max(self.roundings, ways + 2 * odometer.draws())
                if not odometer.advance() and len(picks) < MOST_PICKS:
                    break
            else:
                raise Refusal(f"its dice can fall in over {MOST_WAYS:,} ways for one decision")
            if dropped > TINY:
                raise Refusal(f"it may well roll over {MOST_DRAWS} dice for one decision")
            assert self._dice._generator is not None
            if self._dice._generator.getstate() != _untouched():
                self._dice._generator.random()
        except Refusal as refusal:
            raise self._refused(str(refusal)) from None
        except BotError as error:
            raise RulewrightError(f"The bot {self._name} failed in a position that play can reach:\n{error}") from error
        return picks

    def _begin(self) -> tuple[int, ...]:
        self.begin(0, 0)
        bot, history = self._playing[0][0].__self__, []
        for thing, makers in list(history_within(bot)):
            history += [(thing, name, make) for name, make in makers.items()]
            if makers:
                _watch(thing, list(makers), self._relays)
        Snapshot(bot, self._tables, first=True)
        return self._mark(self._playing[0], history), *[0] * self._action.size

    def _decide(self, game: Any, mark: int, later: int) -> tuple[int, ...]:
        memory, self._playing[0], history = self.memories[mark]
        memory.put_back()
        for thing, name, make in history:
            setattr(thing, name, make())
        if not self.bot.observes:
            control.copy_view(self._view, game, self._seat)
            self._view.turns += later
        cells = self.choose([0], [game.observe(self._seat) if self.bot.observes else self._view])
        action = self._action.assemble(game._world, cells.tolist())
        if not control.accepts(game, self._seat, action):
            refusal = control.explain_refusal(game, self._seat, action)
            raise BotError(0, f"  {deciding_method(self.bot)}\n{refusal}")
        return self._mark(self._playing[0], history), *cells

    def _mark(self, playing: Any, history: list[tuple[Any, str, Any]]) -> int:
        memory = Snapshot(playing[0].__self__, self._tables)
        if memory.key not in self._marks:
            if len(self.memories) >= MOST_MEMORIES:
                raise Refusal(f"what it remembers takes over {MOST_MEMORIES:,} values")
            self._marks[memory.key] = len(self.memories)
            self.memories.append((memory, playing, history))
        return self._marks[memory.key]


@cache
def _untouched() -> Any:
    return random.Random(0).getstate()
