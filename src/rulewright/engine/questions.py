"""Questions in the middle of a rule. A game that waits for an answer is a position like any other.

The rule is suspended: compiled, its live locals are kept in `frames`, and interpreted see `coroutines`. The options
then stand in for the game's own actions, as menu entries that follow those. All of this compiles, and costs
nothing in a game that never asks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.engine import coroutines
from rulewright.engine.errors import DefinitionError
from rulewright.engine.machine import (
    Static,
    address,
    as_public,
    as_secret,
    copy_cells,
    is_compiled,
    peek,
    suspend,
)
from rulewright.engine.options import NO_OPTION, NONE_CODE, any_option_of, code_of, families_among, option_of
from rulewright.engine.sequences import Array, List
from rulewright.engine.shapes import Answer
from rulewright.engine.state import Struct, size

if TYPE_CHECKING:
    from rulewright.engine.game import Game

MOST_OPTIONS, MOST_LISTED, MOST_KEPT = 1_024, 8_192, 1_024
_WAIT = NONE_CODE
"""Where seats choose at once, the one option of those that are not asked."""


class Pending(Struct):
    """The question that a game waits on."""

    asked: int
    """1 more than the seat, or 0."""
    prompt: str
    is_secret: bool
    has_secret_locals: bool
    """Some value in the frames may depend on what a seat has not seen, so no view has them."""
    offered: List[int] = size(MOST_OPTIONS)
    """The options' codes."""
    frames: List[int] = size(MOST_KEPT)
    collections: List[int] = size(MOST_KEPT)
    """Those that the frames point to."""
    events: List[int] = size(MOST_KEPT)
    """Those under way."""


class Menu(Struct):
    """The options that have a menu entry of their own. Any other takes a spare one, which follows these."""

    spare: int
    codes: List[int] = size(MOST_LISTED)


class Question(NamedTuple):
    """What a seat is being asked. Other seats see no options."""

    seat: int
    prompt: str
    options: list[Any]
    wording: str
    """The prompt with the gaps of an f-string filled in, where a person is asked."""


def is_waiting(game: Game[Any]) -> bool:
    return game._catalogue.asks and game._pending.asked != 0


def question_of(game: Game[Any]) -> Question | None:
    """Never compiled."""
    if not is_waiting(game):
        return None
    pending = game._pending
    options = [any_option_of(game, code) for code in pending.offered]
    prompt, codes, wording = game._world.wording or ("", [], "")
    is_current = (prompt, codes) == (pending.prompt, list(pending.offered))
    return Question(pending.asked - 1, pending.prompt, options, wording if is_current else pending.prompt)


def prompt_for(game: Game[Any], wording: str) -> str:
    """Compiled code makes no new text, so a position holds only the template of an f-string."""
    catalogue = game._catalogue
    if not isinstance(wording, str) or wording in catalogue.text_numbers:
        return wording
    fitting = [each for each, pattern in catalogue.verbs.prompts.items() if re.fullmatch(pattern, wording, re.DOTALL)]
    return max((each for each in fitting if each in catalogue.text_numbers), key=len, default="")


def answers(game: Game[Any]) -> list[Any]:
    """The options as actions, in the order in which they were given."""
    return [Answer(code) for code in game._pending.offered]


# Asking


def ask(game: Game[Any], seat: int, options: Any, prompt: str, optional: Static[bool], secret: Static[bool]) -> Any:
    if not game._catalogue.asks:
        raise DefinitionError("Write a question as `self.ask(...)` or `self.game.ask(...)`, for the tools to see.")
    if not isinstance(options, list | tuple | range | Array):
        return ask(game, seat, list(options), prompt, optional, secret)
    if not 0 <= seat < game.seats:
        raise IndexError(f"there is no seat {seat}")
    pending = game._pending
    if pending.asked:
        raise DefinitionError("Only rules may ask, and not `allows`, `payoff`, `imagine` or a bot")
    highest = -1
    for option in options:
        highest = _offer(pending, code_of(game, option), highest)
    if optional:
        _offer(pending, NONE_CODE, highest)
    if not (pending.offered or game.over):
        raise ValueError("a question needs at least one option; test for that first, or offer None too")
    families = families_among(game, options)
    pending.prompt, pending.is_secret = prompt_for(game, prompt), secret
    if not is_compiled():
        game._world.wording = pending.prompt, list(pending.offered), prompt
    code = _wait(game, seat)
    code = as_secret(code) if secret else code
    return None if optional and code == NONE_CODE else option_of(game, code, families)


def _offer(pending: Pending, code: int, highest: int) -> int:
    if code > highest or code not in pending.offered:
        if len(pending.offered) == MOST_OPTIONS:
            raise OverflowError(f"a question has at most {MOST_OPTIONS:,} options; ask it in two steps")
        pending.offered.append(code)
    return max(code, highest)


def _wait(game: Game[Any], seat: int) -> int:
    pending, before = game._pending, game.seat
    # A bot may be trying a move out on its own copy, where nobody is there to ask, or to keep a secret from.
    if as_public(int(game._odometer.resting)):
        code = as_public(game.dice.choice(pending.offered))
        drop(game)
        return code
    depth, running = (game._depth, game._running) if game._catalogue.has_events else (0, None)
    pending.asked, game.seat = seat + 1, 0 if game.simultaneous else seat
    if depth:
        cells = depth * game._events._stride
        copy_cells(game, pending.events._extend(cells), game, address(game._events), cells)
    if is_compiled():
        suspend(game)
    else:
        coroutines.suspend(game)
    if pending.events:
        copy_cells(game, address(game._events), game, address(pending.events) + 1, len(pending.events))
    code = as_public(code_answered(game, game._chosen[pending.asked - 1]))
    game.seat, game._depth, game._running = before, depth, running
    drop(game)
    return code


def drop(game: Game[Any]) -> None:
    pending = game._pending
    pending.asked, pending.prompt, pending.is_secret = 0, "", False
    pending.offered.clear()
    drop_locals(game)
    pending.has_secret_locals = False


def drop_locals(game: Game[Any]) -> None:
    pending = game._pending
    if pending.frames:
        pending.frames.clear()
    if pending.collections:
        pending.collections.clear()
    if pending.events:
        pending.events.clear()
    pending.has_secret_locals = True


def ask_all(game: Game[Any], options_by_seat: Sequence[Any], prompt: str) -> Any:
    """Seats that answer one by one, each in secret, play the same game as seats that answer at once."""
    if len(options_by_seat) != game.seats:
        raise ValueError(f"there are {game.seats} seats, and options for {len(options_by_seat)}")
    answers = [ask(game, seat, options_by_seat[seat], prompt, False, True) for seat in range(game.seats)]
    for seat, answer in enumerate(answers):
        game._reveal(seat, code_of(game, answer))
    return as_public(answers)


# Answering


def code_answered(game: Game[Any], action: Any) -> int:
    """An answer may be given as the option itself."""
    return action.code if isinstance(action, Answer) else code_of(game, action)


def is_offered(game: Game[Any], seat: int, action: Any) -> bool:
    if not (is_compiled() or isinstance(action, Answer) or _could_be_an_option(game, action)):
        return False
    code = code_answered(game, action)
    return code in game._pending.offered if seat == game._pending.asked - 1 else code == _WAIT


def _could_be_an_option(game: Game[Any], action: object) -> bool:
    try:
        return code_of(game, action) >= 0
    except (TypeError, ValueError, OverflowError):
        return False


def first_entry(game: Game[Any]) -> int:
    """The options' entries follow those of the game's own actions."""
    return 0 if game._catalogue.plays else game.menu_size


def menu_size(game: Game[Any]) -> int:
    """With the entries of the options."""
    if not game._catalogue.asks:
        return game.menu_size
    return first_entry(game) + len(game._menu.codes) + game._menu.spare


def _place_in_menu(menu: Menu, code: int) -> int:
    """Or -1."""
    low, high = 0, len(menu.codes)
    while low < high:
        middle = (low + high) >> 1
        listed = peek(menu, address(menu.codes) + 1 + middle)
        low, high = (middle + 1, high) if listed < code else (low, middle)
    return low if low < len(menu.codes) and menu.codes[low] == code else -1


def _codes_for(game: Game[Any]) -> Iterable[int]:
    if game.seat == game._pending.asked - 1:
        yield from game._pending.offered
    else:
        yield _WAIT


def list_answers(game: Game[Any]) -> None:
    """As `list_options`."""
    entries, first, spare = game._options, first_entry(game), len(game._menu.codes)
    entries.clear()
    for code in _codes_for(game):
        place = _place_in_menu(game._menu, code)
        entries.append(first + (spare if place < 0 else place))
        spare += place < 0
    entries.sort()


def answer_at(game: Game[Any], entry: int) -> Answer:
    place = entry - first_entry(game)
    if place < len(game._menu.codes):
        return Answer(game._menu.codes[place])
    for code in _codes_for(game):
        if _place_in_menu(game._menu, code) < 0:
            if place == len(game._menu.codes):
                return Answer(code)
            place -= 1
    return Answer(NO_OPTION)


def hide(game: Game[Any], seat: int) -> None:
    """A seat sees neither another's options, nor the locals of a rule that may hold a secret."""
    if game._pending.asked - 1 != seat and game._catalogue.hides:
        game._pending.offered.clear()
    if game._pending.has_secret_locals:
        drop_locals(game)


# The hooks of a game that asks


def sees_answers(method: Any) -> Any:
    """Marks a `list_options`, `action_at` or `describe_action` that is to be called at a question too."""
    method.sees_answers = True
    return method


def _listing(own: Callable[..., None]) -> Callable[..., None]:
    def list_options(self: Game[Any]) -> None:
        if is_waiting(self):
            list_answers(self)
        elif not self._catalogue.plays:
            own(self)

    return list_options


def _numbering(own: Callable[..., Any]) -> Callable[..., Any]:
    def action_at(self: Game[Any], index: int) -> Any:
        if self._catalogue.plays or (self._catalogue.asks and index >= first_entry(self)):
            return answer_at(self, index)
        return own(self, index)

    return action_at


def _describing(own: Callable[..., str]) -> Callable[..., str]:
    def describe_action(self: Game[Any], seat: int, action: Any) -> str:
        if not isinstance(action, Answer):
            return (
                self.describe_option(seat, action)
                if is_waiting(self) and not self._catalogue.plays
                else own(self, seat, action)
            )
        if is_waiting(self) and seat != self._pending.asked - 1 and self.simultaneous:
            return "wait"
        try:
            option = any_option_of(self, action.code)
        except (LookupError, ValueError):
            return "no option"
        is_authors = not own.__module__.startswith("rulewright.engine.")
        return own(self, seat, option) if self._catalogue.plays and is_authors else self.describe_option(seat, option)

    return describe_action


def wrap_hooks(cls: type, base: type) -> None:
    """An author's own menu knows nothing of questions, so it is asked only while there is none."""
    for name, wrapper in (("list_options", _listing), ("action_at", _numbering), ("describe_action", _describing)):
        before = cls
        for owner in cls.__mro__:
            own = vars(owner).get(name)
            if own is not None and hasattr(own, "wraps_hook"):
                break
            if own is not None and not hasattr(own, "sees_answers"):
                wrapped: Any = wraps(own)(wrapper(own))
                wrapped.wraps_hook = True
                setattr(before if owner is base else owner, name, wrapped)
                break
            before = owner if issubclass(owner, base) else before
