"""Reads a typed command, and says what is wrong with one that cannot be played."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from typing import TypeVar

from rulewright import InputError, match_name
from rulewright.chronicle.bots import Greedy
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules.base import SQUARE
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.turns import END, Action
from rulewright.chronicle.screens.cards import Card
from rulewright.chronicle.screens.terminal.drawing import tokens

T = TypeVar("T")

HELP = """\
walk X Y                   walk to a square, before using an ability
ABILITY [TARGET [SECOND]]  as in: firebolt moth, thunderbolt moth iris, vanish
end, auto                  end the turn; do what `greedy` would
look, cards [NAME]         the map; a character's stats and rules
hint, help, quit"""
_FILLERS = {"use", "cast", "on", "and", "at", "to"}


def read_command(line: str, view: Encounter, cards: list[Card]) -> Action:
    words = _words(line)
    while words[:1] and words[0] in ("use", "cast"):
        words.pop(0)
    if words in (["end"], ["e"], ["pass"], ["wait"], ["end", "turn"]):
        return END
    if words == ["auto"]:
        return greedy_choice(view)
    if not words:
        raise InputError("Type a command, or `help`.")
    if words[0] in ("walk", "move", "w"):
        return allowed(view, view.walk(*_square(words[1:])))
    numbered = {str(number): card for number, card in enumerate(cards, start=1)}
    card = numbered[words.pop(0)] if words[0] in numbered else _take(words, {c.name: c for c in cards}, "ability")
    if card.refusal:
        raise InputError(f"{card.name} cannot be used now: {card.refusal}.")
    if card.ability.targets is SQUARE:
        return allowed(view, view.use(card.ability, at=_square(words)))
    named: list[Character] = []
    while words:
        named.append(_take_character(words, view))
    if not named:
        targets = sorted({action.target for action in card.actions})
        if len(targets) != 1:
            choices = ", ".join(str(view.characters[each]) for each in targets)
            raise InputError(f"Name a target: {choices}." if targets else f"{card.name} has no target in range.")
        named.append(view.characters[targets[0]])
    if len(named) > 1 + bool(card.ability._second_gates):
        raise InputError(f"That is too many targets for {card.name}.")
    return allowed(view, view.use(card.ability, named[0], named[1] if named[1:] else None))


def read_option(line: str, labels: list[str]) -> str:
    """An option of a question, by its words or its number."""
    words = _words(line)
    if not words:
        raise InputError("Type one of the options, or its number.")
    numbered = {str(number): label for number, label in enumerate(labels, start=1)}
    if len(words) == 1 and words[0] in numbered and not all(label.isdigit() for label in labels):
        return numbered[words[0]]
    return _take(words, {label: label for label in labels}, "option")


def greedy_choice(view: Encounter) -> Action:
    """`view` is a seat's copy, so its dice are free to use."""
    bot: Greedy = Greedy()
    bot.dice = view.dice
    bot.dice.seed(view.turns)
    return bot.choose(view)


def read_character(line: str, view: Encounter) -> Character:
    """By default, the actor."""
    words = _words(line)
    return _take_character(words, view) if words else view.turn.actor


def _take_character(words: list[str], view: Encounter) -> Character:
    labels, names = tokens(view), {str(each): each for each in view.living()}
    return _take(words, {labels[each.number]: each for each in view.living()} | names, "character")


def allowed(view: Encounter, action: Action) -> Action:
    if not view.allows(action):
        raise InputError(f"{view.describe_refusal(view.seat, action)}.")
    return action


def _words(text: str) -> list[str]:
    return re.sub(r"[,()\[\]_]", " ", unicodedata.normalize("NFC", text).casefold()).split()


def _square(words: list[str]) -> Square:
    numbers = [word for word in words if word not in _FILLERS]
    if len(numbers) != 2 or not all(re.fullmatch(r"[0-9]{1,6}", each) for each in numbers):
        raise InputError("Give the square as two numbers, x and then y, as in: walk 3 1")
    return Square(int(numbers[0]), int(numbers[1]))


def _take(words: list[str], things: Mapping[str, T], what: str) -> T:
    """Removes from the front of `words` the longest name, or else a word that begins only one name."""
    by_words = {"".join(_words(name)): thing for name, thing in things.items()}
    shortest = 2 if words[0] in _FILLERS and words[1:] else 1
    for length in range(min(len(words), 20), shortest - 1, -1):
        if (name := "".join(words[:length])) in by_words:
            del words[:length]
            return by_words[name]
    word = words.pop(0)
    if word in _FILLERS and words:
        return _take(words, things, what)
    starting = [thing for name, thing in by_words.items() if name.startswith(word)]
    if starting and all(thing is starting[0] for thing in starting):
        return starting[0]
    return things[match_name(word[:60], things, what)]
