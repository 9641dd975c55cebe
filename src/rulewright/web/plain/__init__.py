"""The generic page: describes any game from its fields and its picture, for static/plain.js to draw."""

from __future__ import annotations

from typing import Any

from rulewright.engine import control
from rulewright.engine.fields import rules_in_play
from rulewright.engine.game import Game
from rulewright.engine.questions import question_of
from rulewright.engine.variant import Variant
from rulewright.web.plain.choices import choices_of, refused_choices
from rulewright.web.plain.parts import Part, Scene


def describe(variant: Variant, view: Game[Any], seat: int | None, deciding: bool) -> dict[str, Any]:
    scene = Scene(view, seat)
    if view._catalogue.attaches and not view.picture():
        scene.common.append(Part("in play", "words", rules_in_play(view)))
    rewards = [control.reward_of(view, each) for each in range(view.seats)] if view._catalogue.rewards else []
    for parts, reward in zip(scene.seats, rewards, strict=True) if any(rewards) else ():
        parts.append(Part("payoff so far", "value", f"{reward:g}"))
    choices = choices_of(variant, view, seat, scene) if deciding and seat is not None else []
    question = question_of(view)
    refused = refused_choices(view, seat, scene, choices) if choices and seat is not None and not question else []
    return {
        "prompt": question.wording if question and (deciding or seat is None) else "",
        "seats": scene.seats,
        "common": scene.common,
        "deciders": [each for each in range(view.seats) if not view.over and control.decides(view, each)],
        "options": [[each.option, each.label] for each in choices],
        "paths": {each.option: each.path for each in choices if each.path},
        "refused": [[each.option, each.label] for each in refused if not each.path],
        "refusedAt": {spot: each.option for each in refused for spot in each.path},
        "aliases": {alias: each.path[0] for each in choices for alias in each.aliases},
    }
