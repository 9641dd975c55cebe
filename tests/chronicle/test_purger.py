"""Each sentence of the purger's abilities."""

import pytest

from rulewright.chronicle import (
    BERSERKER,
    MAGE,
    PURGER,
    TAKE_DAMAGE,
    TOXIN,
    Attack,
    Firebolt,
    Frostbolt,
    Frozen,
    Mend,
    Revelation,
    Role,
    Shatter,
    Smite,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member

SMITE, MEND = 1, 2


def purger_with(ready, *more):
    scene = Scene(
        red=[member(PURGER, *more, at=(0, 0)), member(at=(0, 3), health=10)],
        blue=[member(BERSERKER, MAGE, at=(1, 0)), member(at=(8, 6))],
        rolls=[ready],
    )
    return scene, *scene.characters[:3]


@pytest.mark.parametrize(("face", "ready"), [(SMITE, Smite), (MEND, Mend)])
def test_a_random_one_of_smite_and_mend_starts_ready_and_attack_is_exempt(face, ready):
    assert purger_with(face)[0].offered() == [Attack, ready]


def test_half_is_rounded_up():
    seer = Role("seer", Revelation, Smite, Mend, Shatter)
    assert len(Scene(red=[member(seer, at=(0, 0))], blue=[member(at=(1, 0))], rolls=[3, 2]).offered()) == 1 + 2


def test_revelation_leaves_another_roles_abilities_alone():
    scene, purger, _friend, foe = purger_with(SMITE, MAGE)
    scene.use(purger, Firebolt, on=foe, rolls=[MISSES])
    assert purger.is_ready(Firebolt)


def test_an_unready_ability_fails():
    scene, purger, _friend, foe = purger_with(MEND)
    scene.use(purger, Smite, on=foe, rolls=[])
    assert foe.health == 31


@pytest.mark.parametrize(("face", "ready"), [(SMITE, Smite), (MEND, Mend)])
def test_using_one_makes_it_unready_and_a_random_one_returns_at_the_end_of_the_turn(face, ready):
    scene, purger, _friend, foe = purger_with(SMITE)
    scene.use(purger, Smite, on=foe, rolls=[MISSES])
    assert not purger.is_ready(Smite)
    scene.next_turn_of(purger, rolls=[face])
    assert scene.offered() == [Attack, ready]


def test_smite_is_a_weapon_attack_plus_2():
    scene, purger, _friend, foe = purger_with(SMITE)
    scene.use(purger, Smite, on=foe, rolls=[HITS, 1])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 13 slash damage"]


def test_a_smite_that_misses_deals_5_flat_flame_damage():
    scene, purger, _friend, foe = purger_with(SMITE)
    scene.use(purger, Smite, on=foe, rolls=[MISSES])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 5 flame damage"]


def test_mend_heals_an_ally_within_3_by_d6_plus_6_with_no_roll_to_hit():
    scene, purger, friend, foe = purger_with(MEND)
    assert not purger.can_use(Mend, purger)
    assert not purger.can_use(Mend, foe)
    scene.use(purger, Mend, on=friend, rolls=[4])
    assert friend.health == 20


def test_aegis_cancels_only_the_first_damage_whatever_its_size():
    _scene, purger, _friend, _foe = purger_with(MEND)
    assert (purger.take_damage(500, TOXIN), purger.take_damage(3, TOXIN), purger.health) == (0, 3, 28)


def test_an_attack_stopped_by_aegis_still_counts_as_a_hit():
    scene, purger, _friend, foe = purger_with(MEND)
    scene.use(foe, Frostbolt, on=purger, rolls=[HITS, 1, 6, 1])
    assert (purger.health, purger.has(Frozen)) == (31, True)
