"""Tests of the abilities in questions.py."""

from pathlib import Path

import pytest

from rulewright.chronicle import SPEED, Attack, Square
from rulewright.chronicle.screens.forecasts import Forecaster
from rulewright.chronicle.testing import HITS, MISSES, Scene, load_file, member

questions = load_file(Path(__file__).with_name("questions.py"))
Effect = questions.Effect


@pytest.mark.parametrize(
    ("answers", "after"),
    [
        ([Effect.BURN], (20, 4, (2, 0))),
        ([Effect.SLOW], (23, 1, (2, 0))),
        ([Effect.SHOVE, Square(2, 1)], (23, 4, (2, 1))),
        ([Effect.SHOVE, None], (23, 4, (2, 0))),
    ],
)
def test_a_wild_bolt_does_what_its_user_chooses_once_it_has_hit(answers, after):
    scene = Scene(red=[member(questions.ELEMENTALIST, at=(0, 0))], blue=[member(at=(2, 0))], include=[questions])
    mage, foe = scene.characters
    scene.use(mage, questions.WildBolt, on=foe, rolls=[HITS, 1], answers=answers)
    assert (foe.health, foe.stat(SPEED), foe.square) == after


@pytest.mark.parametrize(("accepts", "after"), [(True, (29, 1)), (False, (27, 2))])
def test_a_parry_may_be_accepted_or_declined(accepts, after):
    scene = Scene(red=[member(at=(0, 0))], blue=[member(questions.DUELLIST, at=(1, 0))], include=[questions])
    foe, duellist = scene.characters
    scene.use(foe, Attack, on=duellist, rolls=[MISSES])
    scene.use(foe, Attack, on=duellist, rolls=[HITS, 1], answers=[accepts])
    assert (duellist.health, duellist.amount(questions.POISE)) == after


def test_a_duellist_may_take_an_attack_that_was_meant_for_an_ally():
    scene = Scene(
        red=[member(at=(0, 0))], blue=[member(at=(1, 0)), member(questions.DUELLIST, at=(2, 0))], include=[questions]
    )
    foe, friend, duellist = scene.characters
    scene.use(foe, Attack, on=friend, rolls=[HITS, 1], answers=[True, False])
    assert (friend.health, duellist.health) == (31, 27)


def test_a_card_spans_every_answer_of_both_teams():
    red, blue = [member(questions.ELEMENTALIST, at=(0, 0))], [member(questions.DUELLIST, at=(2, 0))]
    scene = Scene(red=red, blue=blue, include=[questions])
    forecast = Forecaster(scene.variant, scene.game).of(questions.WildBolt, scene.characters[1])
    assert forecast.damage == (8 // 2, 8 + 3)
