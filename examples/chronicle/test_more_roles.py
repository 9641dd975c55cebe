"""Tests of a designer's own abilities, with the kit in rulewright.chronicle.testing."""

from pathlib import Path

from rulewright.chronicle import (
    BERSERKER,
    DEFENSE,
    DODGE,
    FLAME,
    MAGE,
    TAKE_DAMAGE,
    UNARMED,
    Attack,
    Firebolt,
    Mend,
    Smite,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, load_file, member

roles = load_file(Path(__file__).with_name("more_roles.py"))


def pair(role, foe=BERSERKER):
    scene = Scene(red=[member(role, at=(1, 1))], blue=[member(foe, at=(2, 1))])
    return scene, *scene.characters


def test_a_stolen_weapon_can_be_thrown_once():
    scene, thief, ash = pair(roles.THIEF)
    assert roles.Throw not in scene.offered()
    scene.use(thief, roles.Steal, on=ash, rolls=[HITS])
    assert (ash.weapon, scene.told(roles.STEAL)) == (UNARMED, ["red 1 stole blue 1's weapon"])
    assert not thief.can_use(roles.Steal, ash)
    scene.use(thief, roles.Throw, on=ash, rolls=[HITS, 1])
    assert (ash.health, thief.can_use(roles.Throw)) == (16, False)


def test_a_riposte_uses_attack_in_the_middle_of_the_enemys_ability():
    scene, thief, purger = pair(roles.THIEF, Smite)
    scene.use(purger, Smite, on=thief, rolls=[MISSES, HITS, 1])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 7 stab damage", "red 1 took 5 flame damage"]


def test_a_bear_has_other_stats_weapon_and_abilities_and_then_its_own_again():
    scene, druid, foe = pair(roles.DRUID, MAGE)
    scene.use(druid, roles.Morph)
    assert (druid.max_health, druid.weapon, list(druid.abilities())) == (40, roles.CLAWS, [Attack, roles.Maul])
    scene.use(foe, Attack, on=druid, rolls=[HITS, 1])
    scene.use(druid, roles.Maul, on=foe, rolls=[HITS, 1])
    assert (foe.health, foe.square) == (31 - 1 - 12, (4, 1))
    for _ in range(3):
        scene.next_turn_of(druid)
    assert (druid.max_health, druid.weapon, druid.knows(Mend), druid.knows(roles.Thorns)) == (31, UNARMED, True, False)


def test_a_gambler_spends_luck_to_roll_a_miss_again():
    scene, gambler, foe = pair(roles.GAMBLER)
    scene.use(gambler, Attack, on=foe, rolls=[MISSES, HITS, 1])
    assert (foe.health, gambler.amount(roles.LUCK), scene.told(DODGE)) == (24, 2, [])


def test_switch_trades_squares():
    scene, gambler, foe = pair(roles.GAMBLER)
    scene.use(gambler, roles.Switch, on=foe)
    assert (gambler.square, foe.square) == ((2, 1), (1, 1))


def test_a_wager_remembers_its_target_pays_once_and_is_then_cleared_away():
    scene, gambler, foe = pair(roles.GAMBLER)
    gambler.take_damage(20, FLAME)
    scene.use(gambler, roles.Wager, on=foe, rolls=[HITS, 1])
    scene.next_turn_of(gambler)
    foe.heal(3)
    foe.heal(3)
    scene.end_turn()
    assert gambler.health == 14
    assert not any(isinstance(rule, roles.Wager) for rule in scene.game.queue)


def test_the_banner_helps_whoever_is_near_it_now():
    scene = Scene(
        red=[member(roles.CAPTAIN, at=(0, 0)), member(at=(0, 2))], blue=[member(at=(7, 0)), member(at=(8, 0))]
    )
    captain, friend, *_ = scene.characters
    assert friend.stat(DEFENSE) == 14
    scene.walk(captain, (1, 0))
    assert friend.stat(DEFENSE) == 10
    scene.walk(friend, (1, 1))
    assert friend.stat(DEFENSE) == 14
    captain.kill()
    assert friend.stat(DEFENSE) == 10


def test_a_leap_lands_on_a_free_square():
    scene, captain, foe = pair(roles.CAPTAIN)
    assert not scene.game.accepts(0, scene.game.use(roles.Leap, at=foe.square))
    scene.use(captain, roles.Leap, on=(3, 1))
    assert (captain.square, foe.health) == ((3, 1), 27)


def test_the_silenced_are_offered_only_attack_for_a_turn():
    scene, captain, mage = pair(roles.CAPTAIN, MAGE)
    scene.use(captain, roles.Bash, on=mage, rolls=[HITS, 1])
    scene.next_turn_of(mage)
    assert scene.offered() == [Attack]
    scene.next_turn_of(mage)
    assert Firebolt in scene.offered()
