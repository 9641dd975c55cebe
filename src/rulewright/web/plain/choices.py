"""Ties each legal action to the squares or the card that it is played with, so that those can be clicked.

No game says which that is. So the action is tried on a copy of the seat's own view, to see what it changes. One that
cannot be tied to anything for certain stays in the menu.
"""

from __future__ import annotations

import sys
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.options import any_option_of
from rulewright.engine.questions import answers, question_of
from rulewright.engine.variant import Variant
from rulewright.web.plain.boards import Rows, stack_of
from rulewright.web.plain.parts import Scene, card_of

_MOST_TRIED, _MOST_ROLLS, _MOST_CALLS = 400, 64, 200_000
_SHORT_MENU = 9

Square = tuple[int, int]


@dataclass
class Choice:
    option: int
    label: str
    path: list[str] = field(default_factory=list)
    """The spots to click, in order: `card TEXT`, or `square ROW COLUMN` on the first board."""
    aliases: list[str] = field(default_factory=list)
    """Other spots that stand for the first."""


def choices_of(variant: Variant, view: Game[Any], seat: int, scene: Scene) -> list[Choice]:
    control.list_options(view, seat)
    actions = {option: control.action_at(view, seat, option) for option in list(view._options)}
    if question := question_of(view):
        order = {answer: place for place, answer in enumerate(answers(view))}
        actions = dict(sorted(actions.items(), key=lambda each: order.get(each[1], 0)))
    choices = [Choice(option, view.describe_action(seat, action)) for option, action in actions.items()]
    hand, boards = _hand(scene, seat), scene.parts("board")
    values = [any_option_of(view, each.code) if question else each for each in actions.values()]
    cards = [(choice, card_of(value).text) for choice, value in zip(choices, values, strict=True) if value is not None]
    if cards and all(text in hand for _, text in cards) and not any(type(value) in (int, bool) for value in values):
        for choice, text in cards:
            choice.label, choice.path = text, [f"card {text}"]
        return choices
    deciders = sum(control.decides(view, each) for each in range(variant.seats))
    if (hand or boards) and len(choices) <= _MOST_TRIED and deciders == 1:
        trial = _Trial(variant, view, seat)
        for choice in choices:
            after = trial.scenes_after(actions[choice.option])
            if after and hand:
                _tie_to_card(choice, hand - _hand(after[0], seat))
            if after and boards and not choice.path:
                _tie_to_squares(choice, boards[0].content.rows, after)
        if boards:
            _widen_to_columns(choices, boards[0].content.rows, control.menu_size(view))
    return choices


def refused_choices(view: Game[Any], seat: int, scene: Scene, legal: list[Choice]) -> list[Choice]:
    """Entries that are not allowed now, but that a player might well try. The rules then say why not."""
    options, hand, boards = {each.option for each in legal}, _hand(scene, seat), scene.parts("board")
    others = [option for option in range(min(view.menu_size, _MOST_TRIED)) if option not in options]
    if boards and (tied := [each for each in legal if each.path]):
        height, width = len(boards[0].content.rows), len(boards[0].content.rows[0])
        if all(each.aliases for each in tied):
            return [Choice(n, "", [f"square {row} {n}" for row in range(height)]) for n in others]
        if all(each.path == ["square {} {}".format(*divmod(each.option, width))] for each in tied):
            return [Choice(n, "", ["square {} {}".format(*divmod(n, width))]) for n in others if n < width * height]
    refused = []
    for option in others if hand or len(view._actions) == view.menu_size <= _SHORT_MENU else ():
        with suppress(Exception):
            label = view.describe_action(seat, control.action_at(view, seat, option))
            if label in hand or not any(each.path for each in legal):
                refused.append(Choice(option, label, [f"card {label}"] * (label in hand)))
    return [each for each in refused if each.path or view.menu_size <= _SHORT_MENU]


def _hand(scene: Scene, seat: int) -> Counter[str]:
    """The seat's own cards, or where it has a hand, those alone."""
    piles = scene.parts("cards", scene.seats[seat] + scene.common * (len(scene.seats) == 1))
    hands = [pile for pile in piles if "hand" in pile.name]
    return Counter(
        card.text for pile in hands or [each for each in piles if "card" in each.name] for card in pile.content
    )


def _tie_to_card(choice: Choice, gone: Counter[str]) -> None:
    if gone.total() == 1:
        (text,) = gone
        if choice.label.isdecimal():
            choice.label = text
        if text.casefold() in choice.label.casefold():
            choice.path = [f"card {text}"]


def _tie_to_squares(choice: Choice, before: Rows, scenes: list[Scene]) -> None:
    boards = [scene.parts("board") for scene in scenes]
    paths = {tuple(_path(before, each[0].content.rows)) if each else () for each in boards}
    if len(paths) == 1:
        choice.path = [f"square {row} {column}" for row, column in paths.pop()]


def _path(before: Rows, after: Rows) -> list[Square]:
    """The square that is played on, after the one that a piece leaves for it, if any."""
    if list(map(len, before)) != list(map(len, after)):
        return []
    changes = {
        (row, column): (old, after[row][column])
        for row, olds in enumerate(before)
        for column, old in enumerate(olds)
        if old != after[row][column]
    }
    if len(changes) == 1:
        return list(changes)
    for one, other in permutations(changes) if len(changes) == 2 else ():
        piece = stack_of(changes[one][0])[1]
        if piece and (_gain(changes[one], piece), _gain(changes[other], piece)) == (-1, 1):
            return [one, other]
    filled = [square for square, (old, _) in changes.items() if not old]
    arrivals = filled or [square for square, (_, new) in changes.items() if new]
    if len(arrivals) != 1:
        return []
    left = [square for square, (old, new) in changes.items() if not new and old == changes[arrivals[0]][1]]
    return [*left, *arrivals] if len(left) <= 1 else []


def _gain(change: tuple[str, str], piece: str) -> int:
    before, after = (count * (kind == piece) for count, kind in map(stack_of, change))
    return after - before


def _widen_to_columns(choices: list[Choice], rows: Rows, menu_size: int) -> None:
    """Where the menu is one of columns, any square of a column stands for it."""
    columns = [choice.path[0].split()[-1] for choice in choices if len(choice.path) == 1]
    if menu_size < len(rows) * len(rows[0]) and columns == [str(choice.option) for choice in choices]:
        for choice in choices:
            choice.aliases = [f"square {row} {choice.option}" for row in range(len(rows))]


class _Trial:
    def __init__(self, variant: Variant, view: Game[Any], seat: int) -> None:
        self._view, self._seat, self._copy = view, seat, variant.empty()

    def scenes_after(self, action: Any) -> list[Scene]:
        """Two, with other dice, if the action rolls any. With part of the game missing, the rules may break off."""
        scenes = []
        for face in (1, 2):
            script = self._copy._world.script = deque([face] * _MOST_ROLLS)
            control.copy_state(self._copy, self._view)
            self._copy.dice.seed(face)  # A copy that waits on a question goes on compiled, and knows no script.
            with suppress(Exception), _bounded(self._view._catalogue.hides):
                control.submit(self._copy, self._seat, action)
                control.step(self._copy)
            with suppress(Exception):
                scenes.append(Scene(self._copy, self._seat))
            if len(script) == _MOST_ROLLS and self._copy.dice._state == face:
                break
        return scenes


@contextmanager
def _bounded(needed: bool) -> Iterator[None]:
    """A rule may search for ever through cards that a view lacks."""
    calls = iter(range(_MOST_CALLS))

    def count(*_: object) -> None:
        if next(calls, None) is None:
            raise TimeoutError

    sys.setprofile(count if needed else None)
    try:
        yield
    finally:
        sys.setprofile(None)
