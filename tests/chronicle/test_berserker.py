"""Each sentence of the berserker's abilities. The last die of an attack is Rage's d3, for 2 to 4."""

import pytest

from rulewright.chronicle import (
    BERSERKER,
    FLAME,
    GAIN_STATUS,
    POWER,
    PURGER,
    RAGE,
    STRENGTH,
    TAKE_DAMAGE,
    Aegis,
    Attack,
    Berserk,
    Gut,
    Mend,
    Wounded,
    Wrath,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member


def duel(foe=(), **berserker):
    scene = Scene(
        red=[member(BERSERKER, at=(0, 0), **berserker), member(PURGER, at=(0, 2))],
        blue=[member(*foe, at=(1, 0)), member(at=(8, 6))],
        rolls=[2],
    )
    return scene, scene.characters[0], scene.characters[2]


def berserk(**options):
    scene, ash, foe = duel(rage=9, **options)
    ash.gain(RAGE, 1)
    return scene, ash, foe


def test_wrath_with_5_rage_is_a_weapon_attack_plus_2_that_spends_none():
    scene, ash, foe = duel(rage=5)
    scene.use(ash, Wrath, on=foe, rolls=[HITS, 1, 1])
    assert (foe.health, ash.amount(RAGE)) == (16, 7)


def test_wrath_with_less_is_a_weapon_attack_minus_2_that_gains_2_rage_on_a_hit():
    scene, ash, foe = duel(rage=4)
    scene.use(ash, Wrath, on=foe, rolls=[HITS, 1, 1])
    assert (foe.health, ash.amount(RAGE)) == (20, 8)


def test_wrath_gains_nothing_of_its_own_on_a_miss():
    scene, ash, foe = duel()
    scene.use(ash, Wrath, on=foe, rolls=[MISSES, 1])
    assert ash.amount(RAGE) == 2


def test_fury_gains_2_rage_after_taking_damage():
    scene, ash, foe = duel()
    scene.use(foe, Attack, on=ash, rolls=[HITS, 1])
    assert (ash.health, ash.amount(RAGE)) == (27, 2)


def test_cancelled_damage_gives_no_rage():
    scene = Scene(red=[member(BERSERKER, Aegis, at=(0, 0))], blue=[member(at=(1, 0))])
    ash, foe = scene.characters
    scene.use(foe, Attack, on=ash, rolls=[HITS, 1])
    assert (ash.health, ash.amount(RAGE)) == (31, 0)


def test_a_fatal_blow_kills_before_fury_can_bring_on_berserk():
    scene, ash, foe = duel(rage=9, health=4)
    scene.use(foe, Attack, on=ash, rolls=[HITS, 1])
    assert (ash.alive, ash.amount(RAGE), scene.told(GAIN_STATUS)) == (False, 9, [])


@pytest.mark.parametrize(("face", "gain"), [(1, 2), (2, 3), (3, 4)])
def test_using_an_ability_on_an_enemy_gains_2_to_4_rage_hit_or_miss(face, gain):
    scene, ash, foe = duel()
    scene.use(ash, Attack, on=foe, rolls=[MISSES, face])
    assert ash.amount(RAGE) == gain


def test_an_ability_used_on_an_ally_gains_no_rage():
    scene = Scene(red=[member(BERSERKER, Mend, at=(0, 0)), member(at=(1, 0))], blue=[member(at=(5, 5))])
    ash, friend, _ = scene.characters
    scene.use(ash, Mend, on=friend, rolls=[1])
    assert (ash.amount(RAGE), ash.attacked) == (0, False)


def test_when_rage_is_full_you_go_berserk():
    _scene, ash, _foe = duel(rage=7)
    ash.gain(RAGE, 2)
    assert not ash.has(Berserk)
    ash.gain(RAGE, 4)
    assert (ash.has(Berserk), ash.amount(RAGE)) == (True, 10)


def test_berserk_raises_strength_by_4_and_so_health_and_its_maximum_by_12():
    _scene, ash, _foe = berserk(health=10)
    assert (ash.stat(STRENGTH), ash.stat(POWER), ash.health, ash.max_health) == (9, 14, 22, 43)


def test_the_ai_controls_a_berserk_character_on_its_own_team_and_hands_it_back():
    _scene, ash, _foe = berserk()
    assert (ash.ai, ash.team) == (True, 0)
    ash.lose(RAGE, 10)
    assert (ash.ai, ash.has(Berserk), ash.stat(STRENGTH)) == (False, False, 5)


def test_a_berserk_character_gains_no_rage():
    _scene, ash, _foe = berserk()
    ash.lose(RAGE, 4)
    ash.take_damage(3, FLAME)
    assert (ash.health, ash.amount(RAGE)) == (40, 6)


def test_rage_does_not_decay_unless_berserk():
    scene, ash, _foe = duel(rage=7)
    scene.next_turn_of(ash)
    assert ash.amount(RAGE) == 7


def test_the_attack_that_sets_you_off_counts_as_attacking():
    scene, ash, foe = duel(rage=9)
    scene.use(ash, Attack, on=foe, rolls=[MISSES, 1])
    scene.end_turn()
    assert (ash.has(Berserk), ash.amount(RAGE)) == (True, 8)


@pytest.mark.parametrize(("health", "left"), [(20, 8), (13, 1), (12, 0)])
def test_the_worked_case(health, left):
    scene, ash, foe = berserk(health=health - 12 or 1)
    ash.take_damage(ash.health - health, FLAME)
    damage = len(scene.told(TAKE_DAMAGE))
    scene.use(ash, Attack, on=foe, rolls=[MISSES, 1])
    rage = []
    for _ in range(3):
        if scene.actor is not ash:
            scene.next_turn_of(ash)
        scene.end_turn()
        rage.append(ash.amount(RAGE))
    assert (rage, ash.health, ash.alive, ash.max_health) == ([8, 4, 0], left, left > 0, 31)
    assert len(scene.told(TAKE_DAMAGE)) == damage, "a fall in maximum health is not damage"


def test_a_berserkers_death_is_recorded_with_its_chain_of_causes():
    scene, ash, _foe = berserk(health=1, name="Ash")
    ash.take_damage(5, FLAME)
    ash.lose(RAGE, 6)
    scene.end_turn()
    event, chain = next(each for each in scene.events if each.type == "death"), []
    while event.parent is not None:
        chain.append(event.rule if event.type == "rule" else event.text)
        event = scene.events[event.parent]
    assert [*chain, event.text] == [
        "Ash died",
        "Ash's maximum health fell by 12",
        "Boost",
        "Ash was no longer berserk",
        "Rage.Empties",
        "Ash lost 4 rage",
        "Rage.Drains",
        "Ash's turn ended",
    ]


@pytest.mark.parametrize(("rolls", "health", "wounded"), [([HITS, 1, 1], 20, True), ([MISSES, 1], 31, False)])
def test_gut_is_a_weapon_attack_minus_2_whose_hit_wounds(rolls, health, wounded):
    scene, ash, foe = duel()
    scene.use(ash, Gut, on=foe, rolls=rolls)
    assert (foe.health, foe.has(Wounded)) == (health, wounded)


def test_each_wound_bleeds_separately_at_the_start_of_the_targets_turn_and_outlives_its_source():
    scene, ash, foe = duel()
    scene.use(ash, Gut, on=foe, rolls=[HITS, 1, 1])
    scene.use(ash, Gut, on=foe, rolls=[HITS, 1, 1])
    ash.kill()
    assert foe.health == 31 - 11 - 2 - 11
    scene.next_turn_of(foe)
    assert scene.told(TAKE_DAMAGE)[-2:] == ["blue 1 took 2 bleed damage"] * 2
    assert foe.health == 3


def test_any_healing_removes_all_wounds():
    scene, ash, foe = duel()
    scene.use(ash, Gut, on=foe, rolls=[HITS, 1, 1])
    scene.use(ash, Gut, on=foe, rolls=[HITS, 1, 1])
    foe.heal(1)
    scene.next_turn_of(foe)
    assert (foe.health, foe.has(Wounded)) == (8, False)
