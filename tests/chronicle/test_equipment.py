"""What is held, stowed and worn, and what each item gives."""

import pytest

from rulewright import SetupError
from rulewright.chronicle import *  # noqa: F403
from rulewright.chronicle.testing import HITS, Scene, member

# ruff: noqa: F405


def wearer(*kit, **own):
    scene = Scene(red=[member(*kit, at=(0, 0), name="A", **own)], blue=[member(at=(1, 0), name="B")])
    return scene, scene.characters[0]


@pytest.mark.parametrize(
    ("weapon", "damage", "reach", "two_handed", "grants"),
    [
        (RAPIER, "8 stab", 1, False, []),
        (LONGBOW, "8 flame", 4, True, []),
        (SHORTBOW, "8 stab", 3, True, [Cripple]),
        (DREADAXE, "11 flame", 1, True, [Gut]),
        (FROSTBLADE, "9 frost", 1, True, [Dreadbolt]),
        (THUNDERCLAP, "10 stab", 1, True, [Throw]),
        (GREATAXE, "13 slash", 1, True, []),
        (BUCKLER, "4 smash", 1, False, []),
        (LEGION_SHIELD, "4 smash", 1, False, [Shelter]),  # Base 5, with the power that its agility -1 costs.
    ],
)
def test_each_weapons_damage_range_and_ability(weapon, damage, reach, two_handed, grants):
    scene, a = wearer(weapon=weapon)
    assert (a.reach(Attack), weapon.two_handed, scene.offered()) == (reach, two_handed, [Attack, *grants])
    scene.use(a, Attack, on=scene.characters[1], rolls=[HITS, 1])
    assert scene.told(TAKE_DAMAGE) == [f"B took {damage} damage"]


@pytest.mark.parametrize(
    ("item", "changes"),
    [
        (BUCKLER, {EVASION: 2}),
        (LEGION_SHIELD, {EVASION: 3, AGILITY: -1, POWER: -1, ACCURACY: -1}),
        (WARHORSE, {SPEED: 3, HEALTH: 3, EVASION: -7}),
        (GUARDIAN_AMULET, {VITALITY: 2}),
        (CHAINMAIL, {DEFENSE: 6, AGILITY: -2, EVASION: -2, POWER: -2, ACCURACY: -2}),
        (SCALE_MAIL, {DEFENSE: 4, AGILITY: -2, EVASION: -2, POWER: -2, ACCURACY: -2}),
    ],
)
def test_each_items_modifiers(item, changes):
    scene, a = wearer(weapon=KNIFE, equipment=[item])
    differences = {stat: a.stat(stat) - scene.characters[1].stat(stat) for stat in scene.game._stats}
    assert {stat: change for stat, change in differences.items() if change} == changes


def test_a_mana_sapphire_raises_the_limit_only_of_one_who_has_mana():
    _, mage = wearer(MAGE, equipment=[MANA_SAPPHIRE])
    assert (mage.amount(MANA), mage.limit(MANA)) == (13, 13)
    mage.take_off(MANA_SAPPHIRE)
    assert (mage.amount(MANA), mage.limit(MANA)) == (10, 10)
    _, berserker = wearer(BERSERKER, equipment=[MANA_SAPPHIRE])
    assert (berserker.amount(MANA), berserker.uses(MANA)) == (0, False)


def test_a_crisis_gem_breaks_once_when_damage_leaves_8_or_less_of_31():
    _, a = wearer(equipment=[CRISIS_GEM])
    seen = []
    for amount in (22, 1, 15):
        a.take_damage(amount, SLASH)
        seen.append((a.health, a.accessory))
    assert seen == [(9, CRISIS_GEM), (18, None), (3, None)]


def test_a_crisis_gem_does_not_save_from_a_fatal_blow():
    _, a = wearer(equipment=[CRISIS_GEM])
    a.take_damage(31, SLASH)
    assert not a.alive


def test_scale_mail_turns_a_quarter_of_every_stab():
    _, a = wearer(equipment=[SCALE_MAIL])
    assert [a.take_damage(*blow) for blow in ((8, STAB), (7, STAB), (8, SLASH))] == [6, 5, 8]


def test_a_shield_is_stowed_behind_a_two_handed_weapon_and_then_gives_nothing():
    scene, a = wearer(weapon=GREATAXE, equipment=[LEGION_SHIELD])
    assert (a.shield, list(a.stowed), a.stat(EVASION), a.knows(Shelter)) == (None, [LEGION_SHIELD], 10, False)
    scene.use(a, SwitchWeapon)
    assert (a.weapon, a.shield, list(a.stowed), a.stat(EVASION)) == (LEGION_SHIELD, None, [GREATAXE], 13)
    scene.next_turn_of(a)
    scene.use(a, SwitchWeapon)
    assert (a.weapon, list(a.stowed), a.stat(EVASION), a.knows(Shelter)) == (GREATAXE, [LEGION_SHIELD], 10, False)


def test_a_shield_stays_beside_each_one_handed_weapon():
    scene, a = wearer(CHRONICLER, equipment=[BUCKLER, RAPIER])
    scene.use(a, SwitchWeapon)
    assert (a.weapon, a.shield, list(a.stowed), a.stat(EVASION)) == (RAPIER, BUCKLER, [KNIFE], 12)


def test_a_shield_that_is_left_alone_becomes_the_weapon():
    _, a = wearer(weapon=KNIFE, equipment=[BUCKLER])
    assert (a.disarm(), a.weapon, a.shield, a.stat(EVASION)) == (KNIFE, BUCKLER, None, 12)
    assert (a.disarm(), a.weapon, a.stat(EVASION)) == (BUCKLER, UNARMED, 10)


def test_after_a_throw_the_stowed_weapon_can_be_drawn_and_then_there_is_nothing_to_switch_to():
    scene, a = wearer(weapon=THUNDERCLAP, equipment=[KNIFE])
    scene.use(a, Throw, on=scene.characters[1])
    scene.use(a, SwitchWeapon)
    assert (a.weapon, list(a.abilities())) == (KNIFE, [Attack])


def test_the_health_that_a_file_gives_is_what_is_left_with_the_equipment_on():
    assert [wearer(equipment=[WARHORSE], health=health)[1].health for health in (2, 40)] == [2, 40]
    with pytest.raises(SetupError, match="health is 41, but its maximum is 40"):
        wearer(equipment=[WARHORSE], health=41)


@pytest.mark.parametrize(
    ("items", "told"), [((CHAINMAIL, SCALE_MAIL), "one armor"), ((WARHORSE, CRISIS_GEM), "one acc")]
)
def test_only_one_armor_and_one_accessory_can_be_worn(items, told):
    with pytest.raises(SetupError, match=f"A: it can wear {told}"):
        wearer(equipment=items)


def test_a_designers_item_gives_its_modifiers_and_abilities_for_just_as_long_as_it_is_worn():
    charm = Accessory("charm", modifiers={TOUGHNESS: -4, STRENGTH: 4}, grants=[Shatter, Fury])
    scene = Scene(
        red=[member(at=(0, 0), health=2)], blue=[member(at=(1, 0))], include=[charm], set={"charm.strength": 5}
    )
    a = scene.characters[0]
    a.wear(charm)
    assert (a.health, a.stat(STRENGTH), a.knows(Shatter), a.knows(Fury)) == (5, 10, True, True)
    a.take_off(charm)
    assert (a.health, a.stat(STRENGTH), a.knows(Shatter), a.knows(Fury)) == (2, 5, False, False)
