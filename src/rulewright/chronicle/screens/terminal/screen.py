"""The screen that `play` uses. At a terminal it fills the window; otherwise it prints and reads lines."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Group, RenderableType
from rich.layout import Layout
from rich.rule import Rule
from rich.text import Text

from rulewright import InputError, RulewrightError
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.turns import Action
from rulewright.chronicle.rules.words import under_way
from rulewright.chronicle.screens.cards import Card, rules_text
from rulewright.chronicle.screens.terminal import drawing
from rulewright.chronicle.screens.terminal.choosing import Choice
from rulewright.chronicle.screens.terminal.commands import (
    HELP,
    greedy_choice,
    read_character,
    read_command,
    read_option,
)
from rulewright.chronicle.screens.terminal.story import story
from rulewright.engine.questions import answers, is_waiting, question_of
from rulewright.engine.recording import Event
from rulewright.screen import Hint, QuitError, Screen, plain

if TYPE_CHECKING:
    from rulewright.chronicle.screens.terminal.window import FullScreen

PAUSE = 0.5
"""Seconds for which each of the bots' moves is shown, unless a key is pressed."""
LONGEST_COMMAND = 200
_CARD_LINES, _TEXT_LINES, _LEAST_LOG, _TEAM_WIDTH = 5, 2, 4, 40


class EncounterScreen(Screen):
    def open(self) -> None:
        self._window: FullScreen | None = None
        self._log: list[Text] = []
        self._scrolled, self._was_asked = 0, False
        self._message = Text()
        if (
            sys.stdin.isatty()
            and self.console.is_terminal
            and not (self.console.is_dumb_terminal or self.console.legacy_windows)
        ):
            from rulewright.chronicle.screens.terminal.window import FullScreen  # prompt_toolkit is slow to import.

            self._window = FullScreen()
        elif "human" in self.names:
            self.console.print(plain(HELP, "dim"))

    def close(self) -> None:
        if self._window is not None:
            self._window.close()

    def tell(self, view: Encounter, seat: int | None, events: list[Event]) -> None:
        lines, self._was_asked = list(story(events, self._was_asked)), is_waiting(view)
        if self._window is None:
            for line in lines:
                self.console.print(line)
            return
        self._log += lines
        if seat is not None:
            for other, name in enumerate(self.names):
                if name == "human":
                    view.conceal(other)  # They share the screen.
        if view.over:
            prompt = plain(f"Outcome: {self.variant.outcomes[view.outcome]}. Press enter.", "bold reverse")
            while self._key(partial(self._draw, view, None, prompt)) not in ("enter", "q", "escape", " "):
                pass
        elif self.names[view.seat] != "human":
            self._draw(view, None, plain("space skips the pause · q quits", "dim"))
            if self._window.key(PAUSE) == "q":
                raise QuitError

    def refuse(self, reason: str) -> None:
        if self._window is None:
            super().refuse(reason)
        self._message = plain(reason, "bold red")

    def finish(self, game: Encounter, outcome: str) -> None:
        if self._window is not None:
            for line in self._log[-12:]:
                self.console.print(line)
        self.console.print(drawing.draw_map(game), drawing.draw_teams(game), sep="\n")
        super().finish(game, outcome)

    def ask(self, view: Encounter, seat: int, hint: Hint) -> Any:
        if (question := question_of(view)) is not None:
            return self._answer(view, seat, question.wording)
        choice = Choice(self.variant, view)
        if len(view.living()) > 2:  # Too many to solve, and a hint must not keep the player waiting to learn that.
            hint = partial(_quick_hint, view)
        return self._ask_by_line(choice, hint) if self._window is None else self._ask_by_key(choice, hint)

    def _answer(self, view: Encounter, seat: int, prompt: str) -> Any:
        """A rule has asked a question."""
        options = {view.describe_action(seat, each): each for each in answers(view)}
        if len(options) < len(answers(view)):
            options = {f"{view.describe_action(seat, each)} ({n})": each for n, each in enumerate(answers(view), 1)}
        asked = f"{under_way(view)} {view.seat_name(seat)}: {prompt or 'Choose.'}".strip()
        if self._window is not None:
            return options[self._pick_by_key(view, asked, list(options))]
        self.console.print(drawing.draw_map(view), plain(asked, "bold"), drawing.draw_options(list(options)), sep="\n")
        while True:
            try:
                return options[read_option(self.read_line(f"{view.seat_name(seat)}> "), list(options))]
            except InputError as error:
                self.refuse(str(error))

    def _pick_by_key(self, view: Encounter, asked: str, labels: list[str]) -> str:
        chosen, keys = 0, plain("arrows or 1-9 choose \N{MIDDLE DOT} enter answers \N{MIDDLE DOT} q quit", "dim")
        while True:
            listed = Group(plain(asked, "bold yellow"), drawing.draw_options(labels, chosen))
            key = self._key(partial(self._draw, view, None, keys, listed))
            if key in ("enter", " "):
                return labels[chosen]
            if key == "q":
                self._confirm_quitting(view, None)
            elif key in tuple("123456789")[: len(labels)]:
                chosen = int(key) - 1
            else:
                chosen = (chosen + (key in ("right", "down", "tab")) - (key in ("left", "up", "s-tab"))) % len(labels)

    # Line by line

    def _ask_by_line(self, choice: Choice, hint: Hint) -> Action:
        view, actor = choice.view, choice.view.turn.actor
        self._look(choice)
        while True:
            line = self.read_line(f"{actor}> ")
            try:
                if line in ("help", "h"):
                    self.console.print(plain(HELP, "dim"))
                elif line in ("look", "map"):
                    self._look(choice)
                elif line.split()[:1] == ["cards"]:
                    self.console.print(drawing.draw_sheet(self.variant, read_character(line[len("cards") :], view)))
                elif line in ("?", "hint"):
                    self.show_hint(view, view.seat, hint)
                elif line and not line.startswith("#"):
                    return read_command(line, view, choice.cards)
            except InputError as error:
                self.refuse(str(error))

    def _look(self, choice: Choice) -> None:
        view = choice.view
        self.console.print(drawing.draw_map(view, choice.walks), drawing.draw_teams(view), sep="\n")
        for number, card in enumerate(choice.cards, start=1):
            self.console.print(plain(f"[{number}] {card.name}: {card.cost}, {card.reach}; {_targets(choice, card)}"))

    # Full screen

    def _key(self, draw: Callable[[], None]) -> str:
        """Shows a page, unless keys are waiting already, and shows it again whenever the window changes its size."""
        assert self._window is not None
        while True:
            if not self._window.has_keys():
                draw()
            if key := self._window.key():
                return key

    def _ask_by_key(self, choice: Choice, hint: Hint) -> Action:
        typed: str | None = None

        def redraw() -> None:
            prompt = plain(choice.advice(), "dim") if typed is None else plain(f":{typed}_")
            self._draw(choice.view, choice, prompt)

        while True:
            key, action = self._key(redraw), None
            self._message = Text()
            try:
                if typed is None and key == "q":
                    self._confirm_quitting(choice.view, choice)
                elif typed is None and key == "?":
                    self._advise(choice, hint)
                elif typed is None and key == "i":
                    self._show_sheet(choice.view.occupant(choice.cursor) or choice.view.turn.actor)
                elif key in ("pageup", "pagedown"):
                    self._scrolled = max(0, min(len(self._log) - 1, self._scrolled + (4 if key == "pageup" else -4)))
                elif typed is None:
                    typed, action = "" if key == ":" else None, choice.press(key)
                elif key == "enter":
                    line, typed = typed, None
                    if line.strip().lower() in ("q", "quit"):
                        raise QuitError
                    action = read_command(line, choice.view, choice.cards)
                else:
                    typed = _edited(typed, key)
            except RulewrightError as error:
                self.refuse(f"No hint: {error}" if key == "?" else str(error))
            if action is not None:
                self._scrolled = 0
                return action

    def _advise(self, choice: Choice, hint: Hint) -> None:
        assert self._window is not None
        self._draw(choice.view, choice, plain("Working out a hint. Ctrl-C gives up.", "dim"))
        with self._window.interruptible():
            advice = (f"{choice.view.describe_action(choice.view.seat, action)}: {why}" for action, why in hint()[:3])
            self._message = plain("; ".join(advice), "green")

    def _show_sheet(self, character: Character) -> None:
        lines, first = drawing.draw_sheet(self.variant, character).wrap(self.console, self.console.width), 0
        while True:
            room = max(1, self.console.height - 1)
            more = first + room < len(lines)
            prompt = plain("any key for more" if more else "any key to go back", "reverse")
            page = Text("\n").join([*lines[first : first + room], prompt])
            if self._key(partial(self._show, page)) == "escape" or not more:
                return
            first += room

    def _confirm_quitting(self, view: Encounter, choice: Choice | None) -> None:
        if self._key(partial(self._draw, view, choice, plain("Leave the encounter? y or n", "bold reverse"))) in (
            "y",
            "q",
        ):
            raise QuitError

    def _draw(self, view: Encounter, choice: Choice | None, prompt: Text, hand: RenderableType = " ") -> None:
        width, height = self.console.size
        actor, terrain = view.turn.actor, view.terrain
        room = max(3, height - _CARD_LINES - _TEXT_LINES - _LEAST_LOG - 3)
        board_lines = min(room, max(terrain.height + 1, len(list(view.living()))))
        map_width = max(6, min(3 * terrain.width + 3, width - _TEAM_WIDTH - 2))
        heading = f"Round {min(view.rounds + 1, view.max_rounds)} · {view.seat_name(actor.team)} · {actor}"
        if choice is None:
            board, focus, about = drawing.draw_map(view, room=(map_width, board_lines)), actor, ""
        else:
            card, quarry = choice.card, choice.quarry()
            walks = choice.walks if card is None else ()
            board = drawing.draw_map(view, walks, choice.aims(), choice.cursor, (map_width, board_lines))
            focus = view.occupant(choice.cursor) or actor
            hand = drawing.draw_cards(choice.cards, choice.forecast, choice.chosen, width)
            about = self._about(focus) if card is None else f"{card.name}: {rules_text(self.variant, card.ability)}"
            heading += "" if quarry is None else f" · chances against {quarry}"
        top, page = Layout(size=board_lines), Layout()
        top.split_row(Layout(board, size=map_width + 2), Layout(drawing.draw_teams(view, focus, board_lines)))
        about_lines = max(_TEXT_LINES, min(6, len(plain(about).wrap(self.console, width))))
        log_lines = max(1, height - board_lines - _CARD_LINES - about_lines - 3)
        shown = self._log[: len(self._log) - self._scrolled][-log_lines:]
        page.split_column(
            Layout(Rule(plain(heading, f"bold {drawing.colour(view, actor.team)}"), style="grey50"), size=1),
            top,
            Layout(hand, size=_CARD_LINES),
            Layout(self._message or plain(about or " "), size=about_lines),  # Rich fills an empty one with its name.
            Layout(Group(Rule(style="grey50"), Text("\n", no_wrap=True, overflow="ellipsis").join(shown))),
            Layout(prompt, size=1),
        )
        self._show(page)

    def _show(self, page: RenderableType) -> None:
        assert self._window is not None
        with self.console.capture() as drawn:
            self.console.print(page)
        self._window.show(drawn.get().removesuffix("\n"))

    def _about(self, character: Character) -> str:
        statuses = dict.fromkeys(self.variant.sentence(type(status)) for status in character.statuses())
        return " ".join([drawing.describe(character), *statuses])


def _quick_hint(view: Encounter) -> list[tuple[Any, str]]:
    return [(greedy_choice(view), "what greedy would do")]


def _edited(typed: str, key: str) -> str | None:
    if key == "escape" or (key == "backspace" and not typed):
        return None
    return typed[:-1] if key == "backspace" else (typed + key * (len(key) == 1))[:LONGEST_COMMAND]


def _targets(choice: Choice, card: Card) -> str:
    view, actor = choice.view, choice.view.turn.actor
    targets = [view.characters[number] for number in dict.fromkeys(action.target for action in card.actions)]
    if card.refusal or not targets or targets == [actor]:
        return card.refusal or ("usable" if targets else "no target in range")
    return ", ".join(f"{each} ({choice.forecaster.of(card.ability, each)})".removesuffix(" ()") for each in targets)
