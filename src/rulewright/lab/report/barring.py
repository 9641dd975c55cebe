"""Takes a card away from a seat in any game, by leaving it out of that seat's menu.

A card is a class or a constant that an action is, or holds. In a game of questions it is an option of the question
through which cards mostly come into play, such as "Buy a card". The author declares nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from rulewright.engine import control, questions
from rulewright.engine.bots import Random
from rulewright.engine.constants import Constant, Param, written_name
from rulewright.engine.game import Game
from rulewright.engine.options import any_option_of
from rulewright.engine.recording import show
from rulewright.engine.state import Kind
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Stage, with_values
from rulewright.lab.report.ablation import Removal
from rulewright.lab.skills import Ladder, Skill
from rulewright.runner.match import Match
from rulewright.runner.players import Player

MOST_CARDS = 100
_LARGEST_MENU = 4_096
_SAMPLED_DECISIONS = 400
_FEWEST_ENUM_CARDS = 5
"""A question's Enum members count as cards if there are so many. Fewer are more likely verbs, such as fold and call."""
_GUIDED = "mcts.guided"


class Choice(NamedTuple):
    """One thing that can be done with a card, such as buying it."""

    card: Any
    how: str


class Barring:
    """The choices that a variant's menu has, and a form of its game in which one seat may not make one of them."""

    def __init__(self, variant: Variant, seed: int) -> None:
        by_entry, (prompt, by_code) = dict(_among_actions(variant)), _among_answers(variant, seed)
        self._choices = list(dict.fromkeys([*by_entry.values(), *by_code.values()]))[:MOST_CARDS]
        numbers = {choice: number for number, choice in enumerate(self._choices, 1)}
        by_entry, by_code = (
            {key: each for key, each in found.items() if each in numbers} for found in (by_entry, by_code)
        )
        entries = tuple(numbers[by_entry[at]] if at in by_entry else 0 for at in range(max(by_entry, default=0) + 1))
        codes = tuple((code, numbers[choice]) for code, choice in by_code.items())
        self._variant, self._bars = variant, (entries, prompt, codes or ((0, 0),))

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
        game = _with_bar(self._variant.game_class, *self._bars)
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


def _among_actions(variant: Variant) -> Iterator[tuple[int, Choice]]:
    """By menu entry."""
    if variant.catalogue.plays:
        return
    game = variant.start()
    for entry in range(game.menu_size) if game.menu_size <= _LARGEST_MENU and not game.over else ():
        if choice := _choice_in(control.action_at(game, game.seat, entry), _is_card):
            yield entry, choice


def _among_answers(variant: Variant, seed: int) -> tuple[str, dict[int, Choice]]:
    """The prompt that most often offers a card for the first time in a game, and its cards by their codes.

    To bar a card from being discarded or trashed would make the worst cards look essential.
    """
    if not variant.catalogue.asks:
        return "", {}
    firsts, offered, decisions, index = Counter[str](), defaultdict[str, set[int]](set), 0, 0
    players = [Player("random", Random)] * variant.seats
    while decisions < _SAMPLED_DECISIONS:
        match, met = Match(variant, players, seed, index, recorder=None), set[int]()
        game, decisions, index = match.game, decisions + 1, index + 1
        while not game.over and len(match.actions) < _SAMPLED_DECISIONS:
            if questions.is_waiting(game):
                codes = {
                    code for code in game._pending.offered if _choice_in(any_option_of(game, code), _could_be_card)
                }
                firsts[game._pending.prompt] += len(codes - met)
                offered[game._pending.prompt] |= codes
                met |= codes
            match.step()
            decisions += 1
    if not +firsts:
        return "", {}
    ((prompt, _),) = firsts.most_common(1)
    # Random players may never afford the dearest, which the menu knows of all the same.
    unseen = set(game._menu.codes).difference(*offered.values())
    options = {code: any_option_of(game, code) for code in sorted(offered[prompt] | unseen)}
    found = {code: choice for code, option in options.items() if (choice := _choice_in(option, _is_card))}
    if not found and len(offered[prompt]) >= _FEWEST_ENUM_CARDS:
        found = {code: Choice(options[code], "") for code in sorted(offered[prompt]) if isinstance(options[code], Enum)}
    return prompt, {code: Choice(card, f"{prompt} {how}".strip()) for code, (card, how) in found.items()}


def _choice_in(option: Any, is_card: Callable[[object], bool]) -> Choice | None:
    parts = option if isinstance(option, tuple) else (option,)
    if not (cards := list(filter(is_card, parts))):
        return None
    how = [show(part) for part in parts if part is not cards[0] and isinstance(part, Enum | str)]
    return Choice(cards[0], " ".join(how))


def _is_card(value: object) -> bool:
    return isinstance(value, Constant) or (isinstance(value, type) and issubclass(value, Kind))


def _could_be_card(value: object) -> bool:
    return _is_card(value) or isinstance(value, Enum)


@cache
def _with_bar(game: Any, entries: tuple[int, ...], prompt: str, codes: tuple[tuple[int, int], ...]) -> type[Game[Any]]:
    """The tables give the number of each choice, by its menu entry or by its code at that prompt."""

    class Barred(game):  # type: ignore[misc]
        __module__ = game.__module__  # Where its bots are looked for.
        barred_choice, barred_seat = Param(0), Param(0)
        _choices_by_entry, _barred_prompt, _choices_by_code = entries, prompt, codes

        @questions.sees_answers
        def list_options(self) -> None:
            """A seat that has nothing else to choose may choose it after all."""
            super().list_options()
            if self.barred_choice and self.seat == self.barred_seat:
                options, kept = self._options, 0
                for place in range(len(options)):
                    if not self._is_barred(options[place]):
                        options[kept] = options[place]
                        kept += 1
                if kept:
                    options.truncate(kept)

        def _is_barred(self, entry: int) -> bool:
            if self._catalogue.asks and questions.is_waiting(self):
                wanted = questions.answer_at(self, entry).code, self.barred_choice
                return self._pending.prompt == self._barred_prompt and wanted in self._choices_by_code
            return entry < len(self._choices_by_entry) and self._choices_by_entry[entry] == self.barred_choice

    return Barred
