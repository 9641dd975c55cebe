"""What the browser's page is given. tests/web plays it in a real browser."""

import json

from rulewright import Variant
from rulewright.chronicle import MAGE, WARP, Firebolt, Square, Thing, Vanish
from rulewright.chronicle.screens import page
from rulewright.chronicle.testing import Scene, member


class Mine(Thing):
    unseen = True


def as_sent(data):
    return json.loads(json.dumps(data))


def test_the_rules_tell_the_turn_the_damage_formula_and_what_these_teams_have():
    book = page.describe_rules(Variant("chronicle", setup="siege", set={"speed.base": 3}))
    assert "usually 3 steps" in book["A turn"] and "the target's resistance" in book["Damage"]
    assert book["Shelter (Cass)"] == "Gain dodge +6 until the start of your next turn."
    assert "Chainmail: defense +6, agility -2." in book["Equipment"]
    assert not any("Firebolt" in heading or "Boost" in heading for heading in book)


def test_each_card_has_its_numbers_for_the_deciding_team_alone():
    scene = Scene(red=[member(MAGE, at=(0, 0))], blue=[member(at=(6, 0))])
    cards = page.describe(scene.variant, scene.game, 0, True)["cards"]
    ours, theirs = (page.describe_detail(scene.variant, scene.game, seat, page.FORECASTS) for seat in (0, 1))
    bolt = [card["kind"] for card in cards].index(scene.game.number(Firebolt))
    assert as_sent(ours)[bolt] == {"1": {"chance": 85, "damage": [11, 12], "healing": None, "cancelled": False}}
    assert theirs is None


def test_a_view_has_changed_walls_but_nothing_that_its_team_cannot_see():
    scene = Scene(red=[member(WARP, at=(0, 0))], blue=[member(at=(4, 0))], map="..#..", include=[Mine])
    warp = scene.characters[0]
    warp.break_wall(Square(2, 0))
    warp.put(Mine, Square(3, 0))
    scene.use(warp, Vanish)
    ours, theirs = (
        as_sent(page.describe(scene.variant, scene.variant.copy_of(scene.game, seat), seat, False)) for seat in (0, 1)
    )
    assert ours["changedWalls"] == theirs["changedWalls"] == [[2, 0]]
    assert ([thing["square"] for thing in ours["things"]], theirs["things"]) == ([[3, 0]], [])
    assert [view["characters"][0]["pools"] for view in (ours, theirs)] == [[["seconds", 5, 6]], [["seconds", None, 6]]]
