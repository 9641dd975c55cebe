"""Each sentence of the mage's abilities. The 1 after a roll to hit is the variance die."""

import pytest

from rulewright.chronicle import (
    ATTACK,
    DODGE,
    FAIL_ABILITY,
    MAGE,
    MANA,
    TAKE_DAMAGE,
    Armageddon,
    Attack,
    CallingFire,
    Firebolt,
    Frostbolt,
    Frozen,
    Square,
    Stealthed,
    Thunderbolt,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member


def facing(*foes, set=None, **mage):
    scene = Scene(red=[member(MAGE, at=(0, 0), **mage)], blue=[member(at=at) for at in foes], set=set)
    return scene, *scene.characters


def test_mana_starts_full_and_returns_by_2_at_the_end_of_each_own_turn():
    scene, mage, foe = facing((2, 0))
    assert mage.amount(MANA) == mage.limit(MANA) == 10
    scene.use(mage, Firebolt, on=foe, rolls=[MISSES])
    scene.end_turn()
    assert mage.amount(MANA) == 9
    scene.end_turn()
    assert mage.amount(MANA) == 9
    scene.end_turn()
    assert mage.amount(MANA) == 10


@pytest.mark.parametrize(
    ("ability", "cost", "reach"), [(Firebolt, 3, 4), (Thunderbolt, 4, 3), (Frostbolt, 4, 2), (Armageddon, 10, 3)]
)
def test_each_bolt_has_its_cost_and_range(ability, cost, reach):
    scene, mage, near, far = facing((reach, 0), (reach, 1))
    assert not mage.can_use(ability, far)
    scene.use(mage, ability, on=near, rolls=[MISSES])
    assert mage.amount(MANA) == 10 - cost
    assert ability not in facing((1, 0), mana=cost - 1)[0].offered()


def test_firebolt_is_a_spell_attack_base_12_flame():
    scene, mage, foe = facing((4, 0))
    scene.use(mage, Firebolt, on=foe, rolls=[HITS, 1])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 12 flame damage"]


def test_thunderbolt_without_the_mana_fails_pays_nothing_publishes_no_attack_and_spends_the_action():
    scene, mage, foe = facing((2, 0), mana=3)
    scene.use(mage, Thunderbolt, on=foe, rolls=[])
    assert (mage.amount(MANA), foe.health, scene.told(ATTACK)) == (3, 31, [])
    assert scene.told(FAIL_ABILITY) == ["red 1 could not use Thunderbolt"]
    assert not scene.game.turn.is_open()


def test_a_miss_ends_thunderbolt_and_the_mana_stays_spent():
    scene, mage, first, second = facing((2, 0), (3, 0))
    scene.use(mage, Thunderbolt, on=first, second=second, rolls=[15])
    assert (mage.amount(MANA), first.health, second.health) == (6, 31, 31)
    assert len(scene.told(ATTACK)) == len(scene.told(DODGE)) == 1


def test_thunderbolt_damages_the_target_by_magic_against_resilience():
    scene, mage, foe = facing((2, 0), stats={"intellect": 7})
    scene.use(mage, Thunderbolt, on=foe, rolls=[HITS, 1])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 10 lightning damage"]


def test_thunderbolt_arcs_to_a_second_enemy_with_no_new_roll_to_hit():
    scene, mage, first, second = facing((3, 0), (5, 1))
    scene.use(mage, Thunderbolt, on=first, second=second, rolls=[16, 1, 1])
    assert (first.health, second.health, len(scene.told(ATTACK))) == (22, 22, 1)


def test_thunderbolt_arcs_no_further_than_3():
    scene, _mage, first, second = facing((3, 0), (5, 2))
    assert not scene.game.accepts(0, scene.game.use(Thunderbolt, first, second))
    assert scene.game.accepts(0, scene.game.use(Thunderbolt, first))


def test_thunderbolt_arcs_even_when_the_first_blow_kills():
    scene, mage, first, second = facing((3, 0), (5, 1), set={"thunderbolt.base": 40})
    scene.use(mage, Thunderbolt, on=first, second=second, rolls=[HITS, 1, 1])
    assert not first.alive
    assert not second.alive


def frozen():
    scene = Scene(red=[member(MAGE, at=(0, 0)), member(at=(1, 1))], blue=[member(MAGE, at=(1, 0))])
    mage, _friend, foe = scene.characters
    scene.use(mage, Frostbolt, on=foe, rolls=[HITS, 1, 4])
    return scene, mage, foe


@pytest.mark.parametrize(("face", "freezes"), [(3, False), (4, True)])
def test_frostbolt_deals_10_frost_and_freezes_on_4_or_more(face, freezes):
    scene, mage, foe = facing((2, 0))
    scene.use(mage, Frostbolt, on=foe, rolls=[HITS, 1, face])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 10 frost damage"]
    assert foe.has(Frozen) == freezes


def test_freezing_has_no_time_limit_and_outlives_its_source():
    scene, mage, foe = frozen()
    mage.kill()
    for _ in range(10):
        scene.next_turn_of(foe, rolls=[])
    assert foe.has(Frozen)


def test_a_frozen_characters_moves_are_cancelled():
    scene, _mage, foe = frozen()
    scene.walk(foe, (3, 0), rolls=[])
    assert not foe.teleport(Square(5, 5))
    assert foe.square == (1, 0)


@pytest.mark.parametrize(("face", "thaws"), [(75, True), (76, False)])
def test_a_frozen_characters_ability_is_cancelled_unpaid_and_may_thaw_it(face, thaws):
    scene, mage, foe = frozen()
    scene.use(foe, Firebolt, on=mage, rolls=[face])
    assert (foe.amount(MANA), mage.health, scene.game.turn.may_act) == (10, 31, False)
    assert foe.has(Frozen) != thaws


@pytest.mark.parametrize(("face", "thaws"), [(75, True), (76, False)])
def test_later_damage_may_thaw(face, thaws):
    scene, mage, foe = frozen()
    scene.use(mage, Attack, on=foe, rolls=[HITS, 1, face])
    assert foe.has(Frozen) != thaws


def test_freezes_do_not_stack():
    scene, mage, foe = frozen()
    scene.use(mage, Frostbolt, on=foe, rolls=[HITS, 1, 100, 6])
    scene.use(mage, Attack, on=foe, rolls=[HITS, 1, 75])
    assert not foe.has(Frozen)


def test_armageddon_splashes_everyone_beside_the_target_in_joining_order_but_not_the_centre():
    scene = Scene(
        red=[member(MAGE, at=(0, 0)), member(at=(1, 1))], blue=[member(at=(2, 0)), member(at=(1, 0)), member(at=(2, 1))]
    )
    mage, friend, beside, centre, diagonal = scene.characters
    scene.use(mage, Armageddon, on=centre, rolls=[HITS, 1, HITS, 1, MISSES, HITS, 10])
    assert [each.health for each in (centre, mage, friend, beside, diagonal)] == [20, 20, 31, 21, 31]


def test_armageddons_first_blast_splashes_only_on_a_hit():
    scene, mage, centre, beside = facing((2, 0), (3, 0))
    scene.use(mage, Armageddon, on=centre, rolls=[MISSES])
    assert beside.health == 31


def test_armageddon_strikes_a_new_random_enemy_at_any_distance_for_3_turns_and_splashes_hit_or_miss():
    scene, mage, first, far, beside, other, spared = facing((2, 0), (8, 6), (8, 5), (0, 6), (4, 4))
    scene.use(mage, Armageddon, on=first, rolls=[MISSES])
    scene.next_turn_of(mage, rolls=[1, MISSES, HITS, 1])
    assert (far.health, beside.health) == (31, 20)
    scene.next_turn_of(mage, rolls=[2, HITS, 1])
    assert other.health == 20
    scene.next_turn_of(mage, rolls=[1, MISSES, MISSES])
    scene.next_turn_of(mage, rolls=[])
    assert (spared.health, mage.has(CallingFire)) == (31, False)


def test_an_armageddon_turn_with_no_candidate_is_lost_and_stealth_is_no_candidate():
    scene, mage, first, hidden = facing((2, 0), (8, 6))
    hidden.add(Stealthed)
    scene.use(mage, Armageddon, on=first, rolls=[MISSES])
    scene.next_turn_of(mage, rolls=[])
    scene.next_turn_of(mage, rolls=[])
    scene.next_turn_of(mage, rolls=[])
    assert not mage.has(CallingFire)


def test_each_casting_of_armageddon_remembers_its_own_centres():
    scene, mage, first, second = facing((2, 0), (0, 3), set={"armageddon.cost": 0})
    scene.use(mage, Armageddon, on=first, rolls=[MISSES])
    scene.use(mage, Armageddon, on=first, rolls=[MISSES, MISSES])
    scene.next_turn_of(mage, rolls=[HITS, 1])
    assert (first.health, second.health) == (31, 20)


def test_one_blast_that_kills_the_last_of_both_teams_is_a_draw():
    scene = Scene(red=[member(MAGE, at=(0, 0), health=5)], blue=[member(at=(1, 0), health=5)])
    mage, foe = scene.characters
    scene.use(mage, Armageddon, on=foe, rolls=[HITS, 1, HITS, 1])
    scene.end_turn()
    assert scene.outcome == "draw"


def test_armageddon_ends_with_its_caster():
    scene, mage, first, _second = facing((2, 0), (8, 6))
    scene.use(mage, Armageddon, on=first, rolls=[MISSES])
    mage.kill()
    assert not mage.has(CallingFire)
