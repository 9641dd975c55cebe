"""What an ability costs a character, and why it cannot be used, in a player's words. Never compiled."""

from __future__ import annotations

import inspect
from typing import Any

from rulewright import Availability, Param, Readiness
from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.base import ALLY, ANYONE, ENEMY, SQUARE, ActiveAbility, Rule, title
from rulewright.chronicle.rules.battlefield import Battlefield
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Charges, Price
from rulewright.chronicle.rules.squares import NOWHERE, Square
from rulewright.chronicle.rules.turns import NONE, Action
from rulewright.chronicle.rules.vocabulary import SPEED


def _in_play(character: Character) -> list[Rule]:
    return [rule for rule in character.game.queue if isinstance(rule, Rule) and rule.owner is character]


def price_tags(user: Character, ability: type[ActiveAbility]) -> list[str]:
    """From its own rules, and from whatever else charges for it."""
    game = user.game
    game._asked.user = user
    game._asked.ability, game._asked.target, game._asked.square = ability, using.stand_in(user, ability), user.square
    tags = [game.blank(rule).price_tag() for rule in ability.rules]
    if ability.price_tag is not Rule.price_tag or not any(tags):
        tags.append(game.blank(ability).price_tag())
    tags += [
        rule.price_tag_for(ability) for rule in _in_play(user) if type(rule).price_tag_for is not Rule.price_tag_for
    ]
    return list(filter(None, tags))


def refusal(user: Character, ability: type[ActiveAbility]) -> tuple[Availability, str]:
    """Why the actor cannot choose an ability, whatever the target; or READY."""
    game = user.game
    if game.turn.offers(ability):
        return Availability.READY, ""
    if turns := user.cooldown(ability):
        return Availability.COOLING, f"back in {turns} turn{'s' * (turns != 1)}"
    game._asked.user = user
    if not user.is_ready(ability):
        waits = (rule.why_unready(ability) for rule in _in_play(user))
        return Availability.COOLING, next(filter(None, waits), "not ready")
    target = using.stand_in(user, ability)
    for kind in (*ability._gates, *ability._target_gates):
        if using.refuses(kind, user, ability, target, target.square) == (True, False):
            game._asked.ability, game._asked.target, game._asked.square = ability, target, target.square
            rule = game.blank(kind)
            costs = isinstance(rule, Price | Charges) or rule.price_tag()
            return Availability.UNAFFORDABLE if costs else Availability.NOT_ALLOWED, _reason(rule, user)
    for gate in using.gates(user):
        if not gate.allows_ability(ability):
            if tag := gate.price_tag_for(ability):
                return Availability.UNAFFORDABLE, gate.why_refused(user) or f"costs {tag}"
            return Availability.NOT_ALLOWED, f"{title(type(gate)).lower()}: {_reason(gate, user)}"
    return Availability.NOT_ALLOWED, "this turn's action is spent"


def _reason(rule: Rule, user: Character) -> str:
    sentence = " ".join(inspect.cleandoc(vars(type(rule)).get("__doc__") or "").split())
    try:
        sentence = sentence.format_map(_Numbers(rule))
    except (ValueError, IndexError, AttributeError):
        pass
    return rule.why_refused(user) or sentence[:1].lower() + sentence[1:].removesuffix(".") or "its rules forbid it now"


class _Numbers(dict[str, Any]):
    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def __missing__(self, name: str) -> Any:
        value = getattr(type(self.rule), name)
        return self.rule.game.value(value) if isinstance(value, Param) else value


def readiness(holder: Character, ability: type[ActiveAbility]) -> Readiness:
    game = holder.game
    if not holder.alive:
        return Readiness(str(holder), Availability.OWNER_DEAD)
    if game.over or holder is not game.turn.actor:
        return Readiness(str(holder), Availability.NOT_ITS_TURN)
    if not holder.knows(ability):
        return Readiness(str(holder), Availability.NOT_ALLOWED, "it is without that ability now")
    state, detail = refusal(holder, ability)
    if state is Availability.READY and not _has_target(holder, ability):
        return Readiness(
            str(holder), Availability.NO_TARGET, f"none within {holder.reach(ability)} of where it could stand"
        )
    return Readiness(str(holder), state, detail)


def _has_target(actor: Character, ability: type[ActiveAbility]) -> bool:
    game, turn = actor.game, actor.game.turn
    turn.find_walks()
    stands = [actor.square, *filter(turn.can_walk_to, list(game.squares_around(actor.square, actor.stat(SPEED))))]
    if ability.targets is SQUARE:
        aims = {(actor, square) for start in stands for square in using.squares_in_reach(actor, ability, start)}
    else:
        aims = {(target, target.square) for target in game.among(using.candidates(actor, ability))}
    return any(
        any(using.in_reach(actor, ability, start, square) for start in stands)
        and turn.accepts_target(ability, target, square)
        for target, square in aims
    )


def objection(game: Battlefield, action: Action) -> str:
    """Why the actor may not take an action; nothing for one that is made up of numbers that mean nothing."""
    actor, walk = game.turn.actor, Square(action.walk_x, action.walk_y)
    if actor.ai:
        return f"the AI is playing {actor}"
    if walk != NOWHERE and not game.turn.allows(Action(*walk)):
        return _objection_to_walk(actor, walk)
    if not (0 <= action.ability < len(game.abilities) and 0 <= action.target < len(game.characters)):
        return ""
    ability, target = game.abilities[action.ability], game.characters[action.target]
    name, aim = title(ability), Square(action.aim_x, action.aim_y)
    if not actor.knows(ability):
        return f"{actor} does not have {name}"
    if reason := refusal(actor, ability)[1]:
        return f"{name} cannot be used now: {reason}"
    if not using.candidates(actor, ability) & target.bit:
        wanted = {ENEMY: "a visible enemy", ALLY: "an ally", ANYONE: "a visible other"}.get(ability.targets, "its user")
        return f"{name} is for {wanted}, and not for {target}"
    if ability.targets is SQUARE:
        return f"{name} cannot be aimed at {aim}"
    if actor.distance(target) > actor.reach(ability):
        return f"{target} is {actor.distance(target)} away, and {name} has range {actor.reach(ability)}"
    if 0 <= action.second < len(game.characters) and game.turn.allows(action._replace(second=NONE)):
        return f"{game.characters[action.second]} cannot be the second target"
    return f"{name} cannot be used on {target}"


def _objection_to_walk(actor: Character, square: Square) -> str:
    game = actor.game
    if not game.turn.may_walk:
        return f"{actor} has walked already"
    if not game.is_floor(square):
        return f"{square} is {'a wall' if game.is_wall(square) else 'off the map'}"
    occupant = game.occupant(square)
    if occupant is not None and not occupant.bit & game.turn.unseen():
        return f"{occupant} stands on {square}"
    if game.paths.reaches(square):
        return f"{actor} cannot pay for that walk, or is not allowed it"
    return f"{actor} cannot reach {square} in {actor.stat(SPEED)} steps"
