"""Suspends an interpreted rule at a question, as a greenlet.

A greenlet cannot be copied or searched, and the cells of a compiled rule can. So each step of a game that asks is
also run compiled, for its frames alone. A copy of a waiting game has those frames and no greenlet, and takes its
next step compiled. Rules that do not compile can still be played, but not copied in mid-question.
"""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from rulewright.engine.errors import DefinitionError, RulewrightError
from rulewright.engine.packing import pack_at, unpack_from
from rulewright.engine.world import Mode

if TYPE_CHECKING:
    from rulewright.engine.catalogue import Catalogue
    from rulewright.engine.game import Game


class Secrets(NamedTuple):
    places: list[str]
    """The questions at which a rule's locals may hold a secret."""
    open_rolls: list[str]
    """If there are any: the questions at which a local may hold a roll that every seat knows."""


class Compiled(Protocol):
    """A game's rules as machine code."""

    secrets: Secrets

    def run(self, game: Game[Any], opening: bool) -> bool:
        """Up to the next question, or the end of the step. False if it faults."""

    def rehearse(self, game: Game[Any]) -> tuple[set[int], int]:
        """The codes of the options that come up in some random games, and the most in one question."""


compilers: list[Callable[[Catalogue, Mode], Compiled | None]] = []
"""The package puts its compiler here, since the engine lies beneath that. It gives None for rules that it refuses."""

_STOPPED = "that has stopped: a rule fails, or passes a limit. `simulate` names the line, if its games reach it."
_tokens = itertools.count(1)


def compiled(catalogue: Catalogue, mode: Mode | None = None) -> Compiled | None:
    return compilers[0](catalogue, mode or Mode())


@dataclass
class Coroutine:
    greenlet: Any
    stamp: Any = None
    """The question at which it stopped. If the game's cells tell of another, they have been replaced since."""


def _stamp(game: Game[Any]) -> list[list[int]]:
    pending, cells = game._pending, game._world.cells
    lists = pending.offered, pending.frames, pending.collections
    return [cells[each._at : each._at + 1 + cells[each._at]].tolist() for each in lists]


def run(game: Game[Any], rules: Callable[[Game[Any], bool], None], opening: bool) -> None:
    from greenlet import getcurrent, greenlet

    world, waiting = game._world, game._pending.asked != 0
    if world.mode.enumerated or (waiting and (world.coroutine is None or world.coroutine.stamp != _stamp(game))):
        _run_compiled(game, opening)
        return
    foreseen = _foresee(game, opening)
    if not waiting:
        abandon(game)
        world.coroutine = Coroutine(greenlet(lambda: rules(game, opening)))
    coroutine = world.coroutine
    coroutine.greenlet.parent = getcurrent()
    coroutine.greenlet.switch()
    if coroutine.greenlet.dead:
        world.coroutine = None
        return
    # With no frames, a token tells this question from those of other games.
    frames, collections, secret = foreseen if foreseen and foreseen[0] else ([-next(_tokens)], [], False)
    with world.unrecorded():
        game._pending.frames, game._pending.collections, game._pending.has_secret_locals = frames, collections, secret
    coroutine.stamp = _stamp(game)


def suspend(game: Game[Any]) -> None:
    from greenlet import getcurrent

    world = game._world
    if world.answers:
        game._chosen[game._pending.asked - 1] = answer = world.answers.popleft()
        if game._code_of(answer) not in game._pending.offered:
            raise AssertionError(f"The next scripted answer is {answer!r}, which is not among the options.")
    elif world.coroutine is not None and world.coroutine.greenlet is getcurrent():
        getcurrent().parent.switch()
    else:
        raise DefinitionError("Only rules may ask, under `start`, `play` or `apply`. In a test, script the answers")


def abandon(game: Game[Any]) -> None:
    """Ends a suspended rule, which the garbage collector cannot. Once Python is exiting, no greenlet can run."""
    coroutine, game._world.coroutine = game._world.coroutine, None
    if coroutine is not None and coroutine.greenlet and not sys.is_finalizing():
        from greenlet import error, getcurrent

        try:
            coroutine.greenlet.parent = getcurrent()
            coroutine.greenlet.throw()
        except (ValueError, error):
            pass  # It is another thread's, and ends with that.


def _foresee(game: Game[Any], opening: bool) -> tuple[list[int], list[int], bool] | None:
    """The frames that the step will leave. The game is put aside meanwhile."""
    world, pending = game._world, game._pending
    scripted = world.script is not None or world.answers
    if scripted or (pending.frames and pending.frames[0] < 0 and len(pending.frames) == 1):
        return None
    if (rules := compiled(game._catalogue)) is None:
        return None
    cells, spare = world.cells, game._catalogue.spare_start
    chosen = slice(game._chosen._at, game._chosen._at + game._chosen.capacity * game._chosen._stride)
    actions, budget = cells[chosen].tolist(), game._budget
    pack_at(game, spare)
    foreseen = rules.run(game, opening) and (list(pending.frames), list(pending.collections), pending.has_secret_locals)
    unpack_from(game, spare)
    for at, cell in enumerate(actions, chosen.start):
        cells[at] = cell
    game._depth, game._budget, game._running = 0, budget, None
    return foreseen or None


def _run_compiled(game: Game[Any], opening: bool) -> None:
    abandon(game)
    game._world.wording = None
    if game._pending.asked and not game._pending.frames:
        raise DefinitionError(describe_secret_locals(game))
    rules = compiled(game._catalogue, game._world.mode)
    if rules is None or not rules.run(game, opening):
        raise RulewrightError(
            "A copy of a game that waits on a question goes on in compiled code, and "
            + ("these rules do not compile." if rules is None else _STOPPED)
        )


def describe_secret_locals(game: Game[Any]) -> str:
    rules = compiled(game._catalogue)
    places = "; ".join(rules.secrets.places) if rules else type(game).__name__
    return (
        f"{places}: a view cannot play on from this question, since the rule has a local that may come from "
        "something hidden. Keep that value in a field, and read it from there after the question."
    )


def describe_lost_knowledge(catalogue: Catalogue) -> str:
    """A view loses every local if one is secret, and with them whatever the seat does know of them. "" if nothing."""
    if not catalogue.secret_locals or (rules := compiled(catalogue)) is None:
        return ""
    secret = rules.secrets.places[0]
    if rules.secrets.open_rolls:
        return (
            f"{rules.secrets.open_rolls[0]}: a local holds a roll that the seats know, but no view has any locals, "
            f"since one holds a secret ({secret}). Keep the roll in a field."
        )
    return bool(catalogue.verbs.prompts) * (
        f"{secret}: a local holds a secret, and a prompt that is an f-string may tell it to people alone. Keep "
        "what a seat knows in a field, and secrets in Hidden ones."
    )
