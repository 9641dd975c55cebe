"""How `play` shows a game in the terminal. This plain screen suits any game, and a game's own builds on it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rich.console import Console
from rich.text import Text

from rulewright.engine import control
from rulewright.engine.errors import RulewrightError
from rulewright.engine.fields import describe_position
from rulewright.engine.questions import answers, question_of
from rulewright.engine.recording import Event
from rulewright.engine.variant import Variant
from rulewright.stats.formatting import counted

Hint = Callable[[], list[tuple[Any, str]]]
"""Each legal action with a few words on how good it is, the best first."""

_MOST_SEARCHED = 4096
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0xD800, 0xE000)], "\N{REPLACEMENT CHARACTER}"
)


def plain(text: object, style: str = "") -> Text:
    """Text from a user, as text: neither markup nor the terminal's own codes."""
    return Text(str(text).translate(_UNPRINTABLE), style=style)


def _named_action(view: Any, seat: int, typed: str, numbered: bool) -> Any:
    """An entry of the menu that is not on offer, for the rules to say why not."""
    if numbered and typed.isdigit():
        return None
    for entry in range(min(control.menu_size(view), _MOST_SEARCHED)):
        with suppress(Exception):  # An author need only describe the actions that are legal.
            if view.describe_action(seat, action := view.action_at(entry)).lower() == typed:
                return action
    return None


class QuitError(Exception):
    """The player has left the game."""


class Screen:
    """It is given only what its seat may see. `seat` is None for an onlooker at a game of bots, who sees all."""

    def __init__(self, console: Console, variant: Variant, names: list[str]) -> None:
        self.console, self.variant, self.names = console, variant, names

    def open(self) -> None:
        self.console.print(plain(self.variant.sentence(self.variant.game_class), "italic"))

    def close(self) -> None:
        """Always called, so that the terminal can be put back as it was."""

    def tell(self, view: Any, seat: int | None, events: list[Event]) -> None:
        """What has happened since the last call for this seat, and the game as it now stands."""
        for event in events:
            if event.type != "rule" or event.changes:
                changes = "; ".join(map(str, event.changes))
                style = "bold" if event.type == "decision" else "dim" if event.type == "rule" else ""
                text = event.text + " (cancelled)" * event.cancelled
                self.console.print(plain(text if event.parent is None else f"  {text}", style), plain(changes, "cyan"))

    def ask(self, view: Any, seat: int, hint: Hint) -> Any:
        """The human's action, or QuitError. An illegal one is refused with `refuse`, and asked for again."""
        self.console.print(plain(describe_position(view, seat)))
        if (question := question_of(view)) and question.wording:
            self.console.print(plain(question.wording, "bold"))
        view.list_options()
        actions = answers(view) or [view.action_at(index) for index in view._options]
        labels = [view.describe_action(seat, action) for action in actions]
        numbered = not all(label.isdigit() for label in labels)
        keys = [str(number + 1) for number in range(len(labels))] if numbered else labels
        self.console.print(
            plain("   ".join(f"[{key}] {label * numbered}" for key, label in zip(keys, labels, strict=True)))
        )
        while True:
            typed = self.read_line(f"{view.seat_name(seat)} (? for a hint, q to quit)> ")
            starting = [label for label in labels if typed and label.lower().startswith(typed)]
            if typed in keys:
                return actions[keys.index(typed)]
            if numbered and len(starting) == 1:
                return actions[labels.index(starting[0])]
            if typed in ("?", "hint"):
                self.show_hint(view, seat, hint)
            elif (refused := _named_action(view, seat, typed, numbered)) is not None:
                return refused
            else:
                self.refuse(f"{typed!r} is not one of the choices.")

    def show_hint(self, view: Any, seat: int, hint: Hint) -> None:
        try:
            for action, worth in hint():
                self.console.print(plain(f"  {view.describe_action(seat, action)}: {worth}", "green"))
        except RulewrightError as error:
            self.refuse(f"No hint: {error}")

    def refuse(self, reason: str) -> None:
        self.console.print(plain(reason, "red"))

    def finish(self, game: Any, outcome: str) -> None:
        if picture := game.picture():
            self.console.print(plain(picture))
        ending = control.ending_of(game)
        winners = [f"{game.seat_name(seat)}, {self.names[seat]}" for seat in ending.winners]
        who = f" ({'; '.join(winners) if winners[1:] else self.names[ending.winners[0]]})" if winners else ""
        after = f"after {counted(game.turns, 'turn')}{ending.reason and ': '}{ending.reason}"
        self.console.print(plain(f"Outcome: {outcome}{who * (game.seats > 1)}, {after}.", "bold"))
        if self.variant.scored:
            payoffs = (f"{game.seat_name(seat)} {payoff:,.6g}" for seat, payoff in enumerate(ending.payoffs))
            self.console.print(plain(f"Payoffs: {', '.join(payoffs)}."))

    def read_line(self, prompt: str) -> str:
        """In lower case and without spaces around it. The end of input is a wish to quit."""
        self.console.print(plain(prompt, "bold"), end="")
        line = sys.stdin.readline()
        typed = line.strip().removeprefix("\N{BYTE ORDER MARK}").lower()
        if not sys.stdin.isatty():
            self.console.print(plain(typed))
        if not line or typed in ("q", "quit"):
            raise QuitError
        return typed
