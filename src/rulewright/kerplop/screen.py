"""KerPlop in the terminal: single keys at a keyboard, and one typed command a line from a pipe."""

from __future__ import annotations

import sys
from functools import cache
from typing import Any

from rich.console import Group, RenderableType

from rulewright import RulewrightError
from rulewright.engine.recording import Event
from rulewright.kerplop import drawing
from rulewright.kerplop.events import ADVANCE, GET_POINT, HIT, KILL, START_LEVEL
from rulewright.kerplop.game import KerPlop, Move
from rulewright.kerplop.scene import describe, story
from rulewright.screen import Hint, QuitError, Screen, plain

KEY_HELP = "1 2 or \u2190 \u2192 step   3 4 or \u2193 \u2191 jump   ? hint   0 quit"
TYPED_HELP = "Type 1 or left, 2 or right, 3 or jump left, 4 or jump right, ? for a hint, help, or 0 to quit."
_WORDS = {
    Move.STEP_LEFT: ("left", "l", "step left"),
    Move.STEP_RIGHT: ("right", "r", "step right"),
    Move.JUMP_LEFT: ("jump left", "jl", "down", "s-left"),
    Move.JUMP_RIGHT: ("jump right", "jr", "up", "s-right"),
}
_MOVES = {word: move for move, words in _WORDS.items() for word in (drawing.KEYS[move], *words)}
_STYLES = {
    "decision": "bold",
    START_LEVEL.name: "bold cyan",
    HIT.name: drawing.COLOURS["hit"],
    KILL.name: drawing.COLOURS["lose"],
    GET_POINT.name: drawing.COLOURS["point"],
    ADVANCE.name: drawing.COLOURS["clear"],
}


class RowScreen(Screen):
    """The story scrolls by. At a keyboard the board stays below it, and is drawn afresh for each key."""

    def open(self) -> None:
        super().open()
        self._keyboard = sys.stdin.isatty() and self.console.is_terminal and not self.console.is_dumb_terminal
        self._level_shown = 0
        if "human" in self.names and not self._keyboard:
            self.console.print(plain(TYPED_HELP, "dim"))

    def tell(self, view: KerPlop, seat: int | None, events: list[Event]) -> None:
        for kind, text in story(events):
            if kind == "decision":
                text = f"Turn {events[0].turn}: {text.partition(': ')[2]}"
            self.console.print(plain(text if kind == "decision" else f"  {text}", _STYLES.get(kind, "dim")))
        if view.over or seat is None:
            self.console.print(self._frame(view, None))

    def _frame(self, view: KerPlop, hints: dict[Move, str] | None) -> Group:
        """The moves are listed unless `hints` is None. Where frames scroll by, a level's legend is given once."""
        squares = drawing.visible_squares(view.width, view.player.square, self.console.width)
        scene = describe(self.variant, view, squares)
        parts: list[RenderableType] = ["", drawing.status(scene), drawing.board(scene, squares)]
        if hints is not None:
            parts += ["", drawing.moves(scene, hints), *[plain(KEY_HELP, "dim")] * self._keyboard]
        if not view.over and (self._level_shown != view.level or (self._keyboard and hints is not None)):
            parts += ["", drawing.legend(scene)]
        self._level_shown = view.level
        return Group(*parts, "")

    def ask(self, view: KerPlop, seat: int, hint: Hint) -> Move:
        hints: dict[Move, str] = {}
        complaint, drawn = "", False
        while True:
            if self._keyboard:
                typed = self._read_key(view, hints, complaint)
            else:
                if complaint:
                    self.refuse(complaint)
                elif not drawn:
                    self.console.print(self._frame(view, hints))
                typed = " ".join(self.read_line("move> ").split())
            complaint, drawn = "", True
            if typed in ("0", "q", "c-c", "c-d"):
                raise QuitError
            if typed in _MOVES and view.allows(_MOVES[typed]):
                return _MOVES[typed]
            if typed in _MOVES:
                complaint = f"You cannot {view.describe_action(seat, _MOVES[typed])}: that is off the board."
            elif typed in ("?", "h", "hint"):
                try:
                    hints, drawn = dict(hint()), False
                except RulewrightError as error:
                    complaint = f"No hint: {error}"
            elif typed == "help":
                self.console.print(plain(TYPED_HELP, "dim"))
                self._level_shown, drawn = 0, False
            elif typed:
                complaint = f"{typed[:40]!r} is not a move." + f" {TYPED_HELP}" * (not self._keyboard)

    def _read_key(self, view: KerPlop, hints: dict[Move, str], complaint: str) -> str:
        """Shows the board until a key is pressed, and then takes it away."""
        from prompt_toolkit import ANSI, Application
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.layout import FormattedTextControl, Layout, Window

        @cache
        def draw(width: int) -> ANSI:
            with self.console.capture() as drawn:
                self.console.print(plain(complaint, "red"), end="")
                self.console.print(self._frame(view, hints))
            return ANSI(drawn.get().rstrip("\n"))

        keys = KeyBindings()
        keys.add("<any>")(_exit_with_key)  # Not eager, or the terminal's own reports would be taken for keys.
        window = Window(FormattedTextControl(lambda: draw(self.console.width)), always_hide_cursor=True)
        try:
            return Application[str](Layout(window), key_bindings=keys, erase_when_done=True).run()
        except EOFError:
            raise QuitError from None


def _exit_with_key(event: Any) -> None:
    key = event.key_sequence[0].key
    event.app.exit(result=getattr(key, "value", key).lower())
