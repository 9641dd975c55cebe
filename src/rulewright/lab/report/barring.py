"""Takes a card away from a seat in any game, by leaving it out of that seat's menu.

A card is a class or a constant that an option of the menu is, or holds. The author declares nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from rulewright.engine import control
from rulewright.engine.bots import Random
from rulewright.engine.constants import Constant, Param, written_name
from rulewright.engine.game import Game
from rulewright.engine.recording import show
from rulewright.engine.state import Kind
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Stage, with_values
from rulewright.lab.report.ablation import Removal
from rulewright.lab.skills import Ladder, Skill

MOST_CARDS = 100
_LARGEST_MENU = 4_096
_GUIDED = "mcts.guided"


class Choice(NamedTuple):
    """One thing that can be done with a card, such as buying it."""

    card: Any
    how: str


class Barring:
    """The choices that a variant's menu has, and a form of its game in which one seat may not make one of them."""

    def __init__(self, variant: Variant) -> None:
        by_entry = dict(_choices(variant))
        self._choices, self._variant = list(dict.fromkeys(by_entry.values()))[:MOST_CARDS], variant
        numbers = {choice: number for number, choice in enumerate(self._choices, 1)}
        self._table = tuple(numbers.get(by_entry.get(entry), 0) for entry in range(max(by_entry, default=0) + 1))  # type: ignore[arg-type]

    def removals(self) -> list[Removal]:
        seats = range(self._variant.seats)
        return [
            Removal(
                written_name(card) if isinstance(card, type) else show(card),
                how,
                tuple((seat, Case((("barred_choice", number), ("barred_seat", seat)))) for seat in seats),
                card if isinstance(card, type) else None,
            )
            for number, (card, how) in enumerate(self._choices, 1)
        ]

    def ladder(self, ladder: Ladder) -> Ladder:
        """The same skills at that form of the game, but for those that would not notice the bar."""
        game = _with_bar(self._variant.game_class, self._table)
        skills = []
        for skill in (skill for skill in ladder.skills if keeps_to_the_menu(skill)):
            request = replace(skill.request, game=game)
            request = with_values(request, {_GUIDED: 0}) if _GUIDED in skill.stage.variant.values else request
            skills.append(replace(skill, stage=Stage(request)))
        return replace(ladder, skills=skills)


def keeps_to_the_menu(skill: Skill) -> bool:
    """A bot that is written for one game may work out its moves by itself."""
    bots = (player.bot for player in skill.stage.players)
    return all(bot is Random or (bot and bot.__module__.startswith("rulewright.players.")) for bot in bots)


def _choices(variant: Variant) -> Iterator[tuple[int, Choice]]:
    """By menu entry."""
    game = variant.start()
    for entry in range(game.menu_size) if game.menu_size <= _LARGEST_MENU and not game.over else ():
        action = control.action_at(game, game.seat, entry)
        parts = action if isinstance(action, tuple) else (action,)
        if cards := [part for part in parts if _is_card(part)]:
            how = [show(part) for part in parts if part is not cards[0] and type(part) not in (int, bool, type(None))]
            yield entry, Choice(cards[0], " ".join(how))


def _is_card(value: object) -> bool:
    return isinstance(value, Constant) or (isinstance(value, type) and issubclass(value, Kind))


@cache
def _with_bar(game: Any, table: tuple[int, ...]) -> type[Game[Any]]:
    class Barred(game):  # type: ignore[misc]
        __module__ = game.__module__  # Where its bots are looked for.
        barred_choice, barred_seat = Param(0), Param(0)
        _choice_numbers = table

        def list_options(self) -> None:
            """A seat that has nothing else to choose may choose it after all."""
            super().list_options()
            if self.barred_choice and self.seat == self.barred_seat:
                options, kept = self._options, 0
                for place in range(len(options)):
                    entry = options[place]
                    if entry >= len(self._choice_numbers) or self._choice_numbers[entry] != self.barred_choice:
                        options[kept] = entry
                        kept += 1
                if kept:
                    options.truncate(kept)

    return Barred
