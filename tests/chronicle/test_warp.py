"""Each sentence of the warp's abilities."""

import pytest

from rulewright.chronicle import MAGE, NOWHERE, SECONDS, WARP, Armageddon, Attack, Backstab, Frozen, Vanish, distance
from rulewright.chronicle.testing import HITS, MISSES, OPEN_FIELD, Scene, member


def facing(*others, foe=(), map=OPEN_FIELD):
    scene = Scene(
        red=[member(WARP, at=(1, 1))], blue=[member(*foe, at=(2, 1)), *(member(at=at) for at in others)], map=map
    )
    return scene, *scene.characters[:2]


def test_seconds_become_6_at_the_start_of_your_turn():
    scene, warp, foe = facing()
    scene.use(warp, Attack, on=foe)
    scene.next_turn_of(warp)
    assert warp.amount(SECONDS) == 6


def test_an_ability_costs_4_seconds_paid_first_and_is_refused_if_unaffordable():
    scene, warp, foe = facing()
    scene.use(warp, Attack, on=foe, rolls=[HITS, 1])
    kinds = [event.type for event in scene.events]
    assert kinds.index("lose seconds") < kinds.index("take damage")
    assert (warp.amount(SECONDS), scene.offered()) == (2, [])
    scene.use(warp, Attack, on=foe, rolls=[])
    assert (warp.amount(SECONDS), foe.health) == (2, 24)


@pytest.mark.parametrize(("square", "left"), [((1, 3), 5), ((1, 4), 4), ((3, 1), 5)])
def test_a_walk_costs_1_if_it_ends_within_half_your_speed_and_otherwise_2(square, left):
    scene, warp, _foe = facing()
    scene.walk(warp, square)
    assert warp.amount(SECONDS) == left


def test_a_walk_that_cannot_be_paid_for_is_refused():
    scene, warp, _foe = facing()
    warp.lose(SECONDS, 5)
    assert {distance(warp.square, square) for square in scene.walks()} == {1, 2}


def test_you_walk_and_act_in_any_order_until_you_have_no_seconds():
    scene, warp, foe = facing()
    scene.walk(warp, (2, 0))
    scene.use(warp, Attack, on=foe)
    assert scene.game.turn.is_open()
    scene.walk(warp, (4, 0))
    assert (scene.game.turns, warp.amount(SECONDS), scene.game.turn.is_open()) == (0, 0, False)


def test_a_frozen_warp_pays_no_seconds_but_the_action_is_spent():
    scene, warp, foe = facing()
    warp.add(Frozen)
    scene.use(warp, Attack, on=foe, rolls=[100])
    assert (warp.amount(SECONDS), scene.game.turn.is_open()) == (6, False)


def test_backstab_costs_5_seconds_and_teleports_beyond_the_target_for_a_weapon_attack_plus_3():
    scene, warp, foe = facing()
    scene.use(warp, Backstab, on=foe, rolls=[HITS, 1])
    assert (warp.square, foe.health, warp.amount(SECONDS)) == ((3, 1), 21, 1)


@pytest.mark.parametrize(("blocked", "face", "square"), [((), 1, (2, 2)), ((), 2, (2, 0)), (((2, 2),), 1, (2, 0))])
def test_otherwise_backstab_takes_the_first_free_flank_for_a_plain_weapon_attack(blocked, face, square):
    scene, warp, foe = facing((3, 1), *blocked)
    scene.use(warp, Backstab, on=foe, rolls=[face, HITS, 1])
    assert (warp.square, foe.health) == (square, 24)


def test_with_all_three_blocked_backstab_stays_and_attacks_minus_2():
    scene, warp, foe = facing(map="..#\n...")
    scene.use(warp, Backstab, on=foe, rolls=[1, HITS, 1])
    assert (warp.square, foe.health) == ((1, 1), 26)


def test_vanish_costs_1_second_and_your_turn_goes_on():
    scene, warp, _foe = facing()
    scene.use(warp, Vanish, rolls=[])
    assert (warp.stealthed, warp.amount(SECONDS), scene.game.turn.may_act, warp.attacked) == (True, 5, True, False)


def test_vanish_is_free_even_without_the_seconds_ability():
    scene = Scene(red=[member(Vanish, at=(0, 0), seconds=1)], blue=[member(at=(1, 0))])
    scene.use(scene.actor, Vanish)
    assert scene.game.turn.may_walk
    assert scene.offered() == [Attack]


def test_enemies_cannot_see_or_target_you():
    scene, warp, _foe = facing()
    scene.use(warp, Vanish)
    scene.end_turn()
    assert not scene.game.accepts(1, scene.game.use(Attack, warp))
    assert [scene.variant.copy_of(scene.game, seat).characters[0].square for seat in (0, 1)] == [(1, 1), NOWHERE]


def test_a_stealthed_move_is_told_to_its_own_team_alone():
    scene, warp, _foe = facing()
    scene.use(warp, Vanish)
    scene.walk(warp, (1, 3))
    assert not any("(1, 3)" in f"{event.text} {event.changes}" for event in scene.events if event.visible_to(1))
    assert any("(1, 3)" in event.text for event in scene.events if event.visible_to(0))


@pytest.mark.parametrize(
    ("map", "goal", "reached"),
    [("#####\n.....", (0, 1), (3, 1)), ("#####\n.....", (1, 1), (3, 1)), (".....\n.....", (1, 1), (1, 1))],
)
def test_you_still_block_your_square_so_a_walker_goes_round_or_stops_short(map, goal, reached):
    scene = Scene(red=[member(WARP, at=(2, 1))], blue=[member(at=(4, 1), stats={"speed": 5})], map=map)
    warp, foe = scene.characters
    scene.use(warp, Vanish)
    scene.walk(foe, goal)
    assert foe.square == reached


def test_splash_still_reaches_you_and_damage_ends_stealth():
    scene = Scene(red=[member(WARP, at=(1, 1)), member(at=(2, 1))], blue=[member(MAGE, at=(4, 1))])
    warp, friend, mage = scene.characters
    scene.use(warp, Vanish)
    scene.use(mage, Armageddon, on=friend, rolls=[HITS, 1, HITS, 1])
    assert (warp.health, warp.stealthed) == (20, False)


def test_stealth_ends_when_you_attack():
    scene, warp, foe = facing()
    scene.use(warp, Vanish)
    scene.use(warp, Attack, on=foe, rolls=[MISSES])
    assert not warp.stealthed


def test_stealth_begun_on_turn_1_ends_at_the_start_of_turn_5():
    scene, warp, _foe = facing()
    scene.use(warp, Vanish)
    for turn in range(2, 6):
        scene.next_turn_of(warp)
        assert warp.stealthed == (turn < 5)
