"""An encounter as data, for page.js to draw. An action is its numbers, in the order of Action's fields."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules.base import SELF, PassiveAbility, Status, title
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown
from rulewright.chronicle.rules.menu import MOST_CHARACTERS
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.things import Thing
from rulewright.chronicle.rules.turns import END, NONE
from rulewright.chronicle.rules.words import under_way
from rulewright.chronicle.screens.cards import Card, belongings, cards, legal_actions, passives, pools, rules_text
from rulewright.chronicle.screens.forecasts import Forecaster
from rulewright.chronicle.screens.rulebook import rulebook
from rulewright.chronicle.screens.terminal.drawing import colour
from rulewright.engine.questions import Question, answers, is_waiting, question_of

FORECASTS = MOST_CHARACTERS
"""The detail that has the cards' numbers. Those before it are the characters' sheets."""
MOST_FORECASTS = 60


def describe_setup(variant: Variant) -> dict[str, Any]:
    """Abilities, statuses and things are named, here and in views, by their numbers in the catalogue."""
    game: Any = variant.template
    terrain, catalogue = game.terrain, variant.catalogue
    worded = [
        *game.abilities,
        *(kind for base in (Status, PassiveAbility, Thing) for kind in catalogue.subclasses(base)),
    ]
    return {
        "floor": [[terrain.is_floor(Square(x, y)) for x in range(terrain.width)] for y in range(terrain.height)],
        "colours": [colour(game, team).removeprefix("bright_") for team in range(game.seats)],
        "stats": [stat.name for stat in game._stats],
        "words": {game.number(kind): {"name": title(kind), "text": rules_text(variant, kind)} for kind in worded},
        "endTurn": END,
        "forecasts": FORECASTS,
    }


def describe_rules(variant: Variant) -> dict[str, str]:
    return rulebook(variant)


def describe(variant: Variant, view: Encounter, seat: int | None, deciding: bool) -> dict[str, Any]:
    statuses = _statuses(view)
    shown = {
        "round": view.rounds + 1,
        "actor": None if view.over else view.turn.actor.number,
        "characters": [_character(each) | {"statuses": statuses[each]} for each in view.characters],
        "things": [_thing(each) for each in view.things()],
        "changedWalls": _changed_walls(view),
    }
    if not deciding:
        return shown
    if (question := question_of(view)) is not None:
        return shown | {"question": _question(view, question)}
    actions = legal_actions(view)
    walks = [action for action in actions if action.walk_x != NONE]
    return shown | {"walks": walks, "cards": [_card(view, card) for card in cards(view, actions)]}


def describe_detail(variant: Variant, view: Encounter, seat: int | None, part: int) -> Any:
    if part == FORECASTS and not (view.over or is_waiting(view)) and seat in (None, view.turn.actor.team):
        return _forecasts(variant, view)
    if not 0 <= part < len(view.characters):
        return None
    character = view.characters[part]
    return {
        "weapon": character.weapon.name,
        "belongings": belongings(character),
        "stats": [character.stat(stat) for stat in view._stats],
        "abilities": [view.number(ability) for ability in (*passives(character), *character.abilities())],
    }


def _forecasts(variant: Variant, view: Encounter) -> list[dict[int, Any]]:
    """For each card, by target. A large battle has them for the nearest targets only."""
    forecaster, hand = Forecaster(variant, view), cards(view)
    most = max(1, MOST_FORECASTS // max(1, len(hand)))
    return [
        {each.number: vars(forecaster.of(card.ability, each)) for each in card.subjects(view.turn.actor)[:most]}
        for card in hand
    ]


def _statuses(view: Encounter) -> dict[Character, list[Any]]:
    """With the turns left, where they count down."""
    statuses, entries = defaultdict(list), dict[Any, dict[str, Any]]()
    for rule in view.queue.sought():
        if isinstance(rule, Status):
            entries[rule] = {"kind": rule._number}
            statuses[rule.owner].append(entries[rule])
        if isinstance(rule, Countdown) and (entry := entries.get(rule) or entries.get(rule.holder)):
            entry["turns"] = rule.turns_left
    return statuses


def _character(character: Character) -> dict[str, Any]:
    square = character.square
    return {
        "name": str(character),
        "role": character.role.name,
        "team": character.team,
        "square": None if square == NOWHERE else square,
        "alive": character.alive,
        "health": character.health,
        "most": character.max_health,
        "ai": character.ai,
        "stealthed": character.stealthed,
        "pools": [(each.name, amount, limit) for each, amount, limit in pools(character)],
    }


def _question(view: Encounter, question: Question) -> dict[str, Any]:
    """An option that is a character or a square can be picked on the map too."""
    view.list_options()
    entries = {view.action_at(entry): entry for entry in view.options}
    options = [
        {
            "entry": entries[answer],
            "label": view.describe_action(question.seat, answer),
            "square": option
            if isinstance(option, Square)
            else option.square
            if isinstance(option, Character)
            else None,
        }
        for answer, option in zip(answers(view), question.options, strict=True)
    ]
    return {"context": under_way(view), "prompt": question.wording, "options": options}


def _thing(thing: Thing) -> dict[str, Any]:
    return {"kind": thing._number, "square": thing.square, "team": thing.owner.home, "hidden": thing.hidden}


def _changed_walls(view: Encounter) -> list[Square]:
    terrain = view.terrain
    if all(word == terrain.floor[place] for place, word in enumerate(view._floor)):
        return []
    squares = (Square(x, y) for y in range(terrain.height) for x in range(terrain.width))
    return [square for square in squares if view.is_floor(square) != terrain.is_floor(square)]


def _card(view: Encounter, card: Card) -> dict[str, Any]:
    targets = card.ability.targets
    return {
        "kind": view.number(card.ability),
        "cost": card.cost,
        "targets": targets.name.lower(),
        "reach": 0 if targets is SELF else view.turn.actor.reach(card.ability),
        "refusal": card.refusal,
        "actions": card.actions,
    }
