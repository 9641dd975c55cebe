"""The compiled rules that the engine itself needs of a game that asks. See `engine.coroutines`."""

from __future__ import annotations

from array import array
from functools import lru_cache
from typing import Any

from rulewright.compiler.routine import FaultError, Routine
from rulewright.compiler.types import Buffer
from rulewright.engine import control, questions
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.dice import derive
from rulewright.engine.errors import CompileError
from rulewright.engine.game import Game
from rulewright.engine.world import Mode

_STEP, _OPENING, _REHEARSE = range(3)
_GAMES, _DECISIONS, _MOST_OPTIONS, _TABLE = 4_000, 40_000, 400_000, 1 << 14
_PLAYED, _DECIDED, _OFFERED, _WIDEST, _SEEN, _CODES = range(6)


def _note(notes: Any, code: int) -> None:
    """In a hash table of 1 more than each code."""
    at = derive(code, 0) & _TABLE - 1
    while notes[_CODES + at] not in (0, code + 1):
        at = at + 1 & _TABLE - 1
    if not notes[_CODES + at] and notes[_SEEN] < questions.MOST_LISTED // 2:
        notes[_CODES + at] = code + 1
        notes[_SEEN] += 1


def _rehearse(game: Game[Any], notes: Any) -> None:
    while notes[_PLAYED] < _GAMES and notes[_DECIDED] < _DECISIONS and notes[_OFFERED] < _MOST_OPTIONS:
        notes[_PLAYED] += 1
        control.reset(game, derive(0, notes[_PLAYED]))
        while not game.over and notes[_DECIDED] < _DECISIONS:
            notes[_DECIDED] += 1
            notes[_WIDEST] = max(notes[_WIDEST], len(game._pending.offered))
            for code in game._pending.offered:
                _note(notes, code)
            for _ in range(game.seats if game.simultaneous else 1):
                control.list_options(game, game.seat)
                notes[_OFFERED] += len(game._options)
                control.play_in_order(game, control.action_at(game, game.seat, game.dice.choice(game._options)))


def _serve(game: Game[Any], notes: Any, task: int) -> None:
    if task != _REHEARSE:
        control.run_rules(game, task == _OPENING)
    elif not (game._mode.enumerated or game._mode.audited or game._mode.recalls):
        _rehearse(game, notes)


class CompiledRules:
    def __init__(self, catalogue: Catalogue, mode: Mode) -> None:
        self._routine = Routine(catalogue, _serve, Buffer("q"), int, mode=mode)
        self.secrets = self._routine.secrets

    def run(self, game: Game[Any], opening: bool) -> bool:
        try:
            self._routine(game._world.cells, array("q"), _OPENING if opening else _STEP)
        except FaultError:
            return False
        return True

    def rehearse(self, game: Game[Any]) -> tuple[set[int], int]:
        notes, faults = array("q", bytes(8 * (_CODES + _TABLE))), 0
        while faults < 3:
            try:
                self._routine(game._world.cells, notes, _REHEARSE)
                break
            except FaultError:  # Real play will say why.
                faults += 1
        return {cell - 1 for cell in notes[_CODES:] if cell}, notes[_WIDEST]


@lru_cache(maxsize=64)
def compiled_rules(catalogue: Catalogue, mode: Mode) -> CompiledRules | None:
    try:
        return CompiledRules(catalogue, mode)
    except CompileError:
        return None
