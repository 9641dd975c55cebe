"""The worked scenario of each ability beyond the skirmish's, and the sentences that those leave out."""

import pytest

from rulewright import SetupError
from rulewright.chronicle import *  # noqa: F403
from rulewright.chronicle.testing import HITS, MISSES, Scene, member

# ruff: noqa: F405

SIX_STATS = STRENGTH, TOUGHNESS, AGILITY, INTUITION, INTELLECT, WILL


def duel(*kit, foe=None, gap=1, **own):
    """A has the kit and the first turn, and B stands `gap` squares to its right."""
    scene = Scene(red=[member(*kit, at=(0, 0), name="A", **own)], blue=[member(at=(gap, 0), name="B", **(foe or {}))])
    return scene, *scene.characters


def after_each_pass(scene, character, turns, read):
    seen = []
    for _ in range(turns):
        scene.end_turn(rolls=[])
        seen.append(read())
        scene.next_turn_of(character, rolls=[])
    return seen


def six_stats(character):
    return [character.stats[character.game.number(stat)] for stat in SIX_STATS]


# Mage


def test_innovation_gains_2_mana_a_turn():
    scene, a, _ = duel(Innovation, mana=5)
    assert after_each_pass(scene, a, 3, lambda: a.amount(MANA)) == [7, 9, 10]


def test_a_mage_never_gains_innovation_twice():
    scene, a, _ = duel(MAGE, Innovation, mana=5)
    assert after_each_pass(scene, a, 1, lambda: a.amount(MANA)) == [7]


def test_mana_tide_rises_by_1_a_turn_up_to_3():
    scene, a, _ = duel(ManaTide, mana=2)
    assert after_each_pass(scene, a, 5, lambda: a.amount(MANA)) == [2, 3, 5, 8, 10]
    a.lose(MANA, 10)
    assert after_each_pass(scene, a, 1, lambda: a.amount(MANA)) == [3]


# Warlock


def test_life_siphon_heals_half_the_damage_and_then_takes_3():
    scene, a, b = duel(LifeSiphon, stats={"intellect": 9}, health=20)
    assert a.needed_to_hit(b) == 5
    scene.use(a, LifeSiphon, on=b, rolls=[40, 11])
    assert (b.health, scene.told(HEAL), a.health) == (20, ["A healed 5"], 22)


def test_life_siphon_measures_the_damage_before_it_is_cancelled():
    scene, a, b = duel(LifeSiphon, health=20)
    b.learn(Aegis)
    scene.use(a, LifeSiphon, on=b, rolls=[HITS, 1])
    assert (b.health, a.health) == (31, 20 + 4 - 3)


def test_life_siphon_can_kill_its_user_on_a_miss():
    scene, a, b = duel(LifeSiphon, health=3)
    scene.use(a, LifeSiphon, on=b, rolls=[MISSES])
    assert not a.alive


# Psion


def test_daze_cancels_the_targets_next_ability_and_is_back_on_turn_6():
    scene, a, b = duel(Daze)
    scene.use(a, Daze, on=b, rolls=[16, 3])
    assert (b.health, b.has(Stunned)) == (24, True)
    scene.use(b, Attack, on=a, rolls=[])
    assert (a.health, b.has(Stunned), scene.game.turn.may_act) == (31, False, False)
    for turn in range(2, 7):
        scene.next_turn_of(a)
        assert (Daze in scene.offered()) == (turn == 6)


def test_a_stun_does_not_stop_walking_and_has_no_time_limit():
    scene, a, b = duel(Daze)
    scene.use(a, Daze, on=b, rolls=[HITS, 1])
    scene.walk(b, (3, 0))
    for _ in range(9):
        scene.next_turn_of(b)
    assert (b.square, b.has(Stunned)) == ((3, 0), True)


def test_focus_takes_1_more_off_a_cooldown_in_a_turn_without_an_attack():
    scene, a, b = duel(Shatter, Focus)
    scene.use(a, Shatter, on=b, rolls=[5])
    assert after_each_pass(scene, a, 2, lambda: a.cooldown(Shatter)) == [2, 0]
    assert (Shatter in scene.offered(), scene.told(READY_ABILITY)) == (True, ["A's Shatter became ready"])


def test_focus_does_nothing_on_your_first_turn():
    scene, a, _ = duel(TelekineticShield, Focus)
    scene.use(a, TelekineticShield)
    assert after_each_pass(scene, a, 2, lambda: a.cooldown(TelekineticShield)) == [5, 3]


def test_inspiration_adds_1_to_ranges_of_2_or_more_for_the_turn_after_a_cooldown_ends():
    scene, a, b = duel(Shatter, Inspiration, weapon=KNIFE, gap=3)
    scene.use(a, Shatter, on=b, rolls=[5])
    scene.walk(b, (4, 0))
    for _ in range(3):
        assert a.reach(Shatter) == 3
        scene.next_turn_of(a)
    assert (a.reach(Shatter), a.reach(Attack)) == (4, 1)
    scene.use(a, Shatter, on=b, rolls=[50, 10])
    scene.end_turn()
    assert (b.health, a.reach(Shatter)) == (19, 3)


def test_inspirations_add_up_and_reach_a_bow():
    scene, a, _ = duel(Shatter, Daze, Inspiration, weapon=LONGBOW)
    a.cool(Shatter, 1)
    a.cool(Daze, 1)
    scene.next_turn_of(a)
    assert (a.reach(Daze), a.reach(Attack)) == (4, 6)


def test_an_ability_that_revelation_makes_ready_gives_no_inspiration():
    scene = Scene(red=[member(PURGER, Inspiration, at=(0, 0))], blue=[member(at=(1, 0))])
    scene.end_turn()
    assert scene.told(READY_ABILITY)
    assert not scene.characters[0].has(Inspired)


# Artificer


def test_each_artificer_ability_has_its_own_charges():
    scene, a, b = duel(ARTIFICER, gap=2)
    left = []
    for _ in range(4):
        scene.use(a, BottledLightning, on=b, rolls=[5])
        left.append(a.charges_left(BottledLightning))
    scene.next_turn_of(a)
    assert (left, scene.offered(), a.charges_left(InfernoTurret)) == ([3, 2, 1, 0], [Attack, InfernoTurret], 1)


def test_bottled_lightning_splashes_everyone_beside_the_target_even_on_a_miss():
    scene = Scene(
        red=[member(BottledLightning, at=(0, 0), name="A"), member(at=(2, 1), name="D")],
        blue=[member(at=(2, 0), name="B"), member(at=(3, 0), name="C"), member(at=(3, 1), name="E")],
    )
    a, d, b, c, e = scene.characters  # A team's members join together, so D is struck before C.
    scene.use(a, BottledLightning, on=b, rolls=[10, 90, 6, 50, 1])
    assert [each.health for each in (a, b, c, d, e)] == [31, 31, 24, 24, 31]
    assert a.charges_left(BottledLightning) == 3


def test_a_turret_stands_still_and_shoots():
    scene, a, b = duel(InfernoTurret, gap=5)
    scene.use(a, InfernoTurret, rolls=[])
    turret = scene.characters[2]
    assert (turret.square, six_stats(turret), turret.health, turret.max_health) == ((1, 0), [1, 6, 8, 0, 0, 0], 22, 22)
    assert (turret.stat(POWER), turret.stat(ACCURACY), turret.needed_to_hit(b)) == (9, 8, 24)
    scene.next_turn_of(turret)
    assert (scene.walks(), scene.offered(), turret.team) == ([], [Attack, Snipe], a.team)
    scene.use(turret, Attack, on=b, rolls=[24, 4])
    assert (b.health, a.can_use(InfernoTurret)) == (24, False)


# Assassin


def test_patience_grows_in_quiet_turns_and_any_attack_takes_it_all():
    scene, a, b = duel(ASSASSIN)
    seen = after_each_pass(scene, a, 2, lambda: a.amount(PATIENCE))
    scene.use(a, Attack, on=b, rolls=[5])
    assert seen + after_each_pass(scene, a, 2, lambda: a.amount(PATIENCE)) == [1, 2, 0, 1]


def test_rush_steps_toward_the_target_and_attacks():
    scene, a, b = duel(ASSASSIN, patience=3, gap=2)
    scene.use(a, Rush, on=b, rolls=[20, 7])
    scene.end_turn()
    assert (a.square, b.health, a.amount(PATIENCE), scene.told(ATTACK)) == ((1, 0), 24, 0, ["A attacked B"])


def test_a_rush_that_falls_short_stays_paid_and_is_no_attack():
    scene = Scene(red=[member(ASSASSIN, at=(0, 0), patience=3)], blue=[member(at=(2, 0))], map=".#.\n...")
    a, b = scene.characters
    scene.use(a, Rush, on=b, rolls=[])
    assert (a.square, b.square, a.amount(PATIENCE), scene.told(ATTACK)) == ((0, 0), (2, 0), 2, [])
    scene.end_turn()
    assert a.amount(PATIENCE) == 3


def test_vanish_costs_an_assassin_1_patience_and_stays_free():
    scene, a, _ = duel(ASSASSIN)
    assert Vanish not in scene.offered()
    scene.next_turn_of(a)
    scene.use(a, Vanish, rolls=[])
    assert (a.stealthed, a.amount(PATIENCE), scene.game.turn.may_act) == (True, 0, True)


def test_an_assassin_who_is_also_a_warp_pays_only_the_second():
    scene, a, _ = duel(ASSASSIN, WARP, patience=2)
    scene.use(a, Vanish, rolls=[])
    assert (a.stealthed, a.amount(PATIENCE), a.amount(SECONDS)) == (True, 2, 5)


# Chronicler


def test_versatility_carries_a_third_weapon():
    scene, a, _ = duel(CHRONICLER, equipment=[LONGBOW, GREATAXE])
    drawn = []
    for _ in range(3):
        scene.use(a, SwitchWeapon, rolls=[])
        drawn.append(a.weapon)
        scene.next_turn_of(a)
    assert drawn == [LONGBOW, GREATAXE, KNIFE]
    assert not a.carry(RAPIER)


def test_without_versatility_a_third_weapon_is_refused():
    with pytest.raises(SetupError, match="it can carry 2 weapons and shields, and has knife, longbow, greataxe"):
        duel(weapon=KNIFE, equipment=[LONGBOW, GREATAXE])
    _, a, _ = duel(weapon=KNIFE)
    assert [a.carry(LONGSWORD), a.carry(GREATAXE), list(a.stowed)] == [True, False, [LONGSWORD]]


# Demon


def test_ire_gains_1_strength_for_each_damage_taken():
    scene, a, b = duel(Ire, foe={"weapon": KNIFE})
    seen = []
    for _ in range(2):
        scene.use(b, Attack, on=a, rolls=[50, 3])
        seen.append((a.stat(STRENGTH), a.health, a.max_health))
    assert seen == [(6, 27, 34), (7, 23, 37)]


def test_ire_gains_nothing_from_cancelled_damage_and_a_fatal_blow_kills_first():
    _, a, _ = duel(DEMON, health=5)
    a.take_damage(9, BLEED)
    assert (a.health, a.stat(STRENGTH)) == (5, 5)
    a.take_damage(5, SLASH)
    assert not a.alive


def test_stone_veins_cancel_all_bleed_damage():
    scene, a, b = duel(StoneVeins, foe={"weapon": GREATAXE})
    b.learn(Gut)
    scene.use(b, Gut, on=a, rolls=[50, 4])
    for _ in range(2):
        scene.next_turn_of(a)
    assert (a.health, a.has(Wounded)) == (20, True)


def test_a_demon_has_dreadbolt_from_its_frostblade():
    scene, a, _ = duel(DEMON)
    assert scene.offered() == [Attack, Dreadbolt]
    a.disarm()
    assert scene.offered() == [Attack]


# Fate


def test_blight_is_3_stronger_against_the_hurt():
    scene, a, b = duel(FATE)
    scene.use(a, Blight, on=b, rolls=[50, 9])
    assert b.health == 22
    scene.use(a, Blight, on=b, rolls=[50, 10])
    assert (b.health, a.amount(MANA)) == (11, 0)


def test_twist_fate_cancels_the_first_death_and_heals_half():
    scene, a, b = duel(TwistFate, health=4, foe={"weapon": LONGSWORD})
    seen = []
    for _ in range(3):
        scene.use(b, Attack, on=a, rolls=[60, 2])
        seen.append((a.alive, a.health))
    assert seen == [(True, 15), (True, 4), (False, 0)]


def test_twist_fate_counts_as_healing_and_so_removes_wounds():
    _, a, b = duel(TwistFate)
    a.add(Wounded, b, wounds=2)
    a.take_damage(99, SLASH)
    assert (a.health, a.has(Wounded)) == (15, False)


# General


def test_a_soldier_joins_for_4_concentration_which_its_death_gives_back():
    scene = Scene(red=[member(GENERAL, at=(5, 5))], blue=[member(at=(6, 5))])
    a, b = scene.characters
    scene.use(a, Recruit, rolls=[])
    soldier = scene.characters[2]
    assert (soldier.square, six_stats(soldier), soldier.health) == ((5, 6), [3, 4, 2, 2, 2, 2], 22)
    assert (soldier.weapon, list(soldier.abilities()), soldier.stat(SPEED)) == (LONGSWORD, [Attack], 4)
    scene.end_turn()
    assert (scene.actor, a.amount(CONCENTRATION)) == (b, 6)
    soldier.take_damage(22, SLASH)
    assert (soldier.alive, a.amount(CONCENTRATION), a.has(Commanding)) == (False, 10, False)


def test_with_no_free_square_beside_you_nobody_can_be_recruited():
    scene = Scene(red=[member(GENERAL, at=(0, 0))], blue=[member(at=(1, 0))], map="..\n#.")
    assert scene.offered() == [Attack]


def test_a_necromancer_raises_two_zombies_with_its_8_mana():
    scene, a, _ = duel(NECROMANCER, gap=5)
    for _ in range(2):
        scene.use(a, RaiseDead)
    assert ([each.role for each in a.allies()], a.amount(MANA)) == ([ZOMBIE, ZOMBIE], 0)


# Ranger


def test_snipe_reaches_2_further_than_a_bow_and_is_not_on_offer_with_a_knife():
    scene, a, b = duel(Snipe, weapon=LONGBOW, gap=6)
    scene.use(a, Snipe, on=b, rolls=[16, 9])
    assert (b.health, a.reach(Snipe)) == (22, 6)
    assert duel(Snipe, weapon=KNIFE)[0].offered() == [Attack]


def test_ambush_hides_you_until_you_attack():
    scene, a, b = duel(Ambush, weapon=LONGBOW)
    scene.end_turn()
    assert not b.can_use(Attack, a)
    scene.use(a, Attack, on=b, rolls=[50, 2])
    assert (b.health, b.can_use(Attack, a)) == (23, True)


def test_ambush_ends_at_the_start_of_turn_5():
    scene, a, _ = duel(RANGER)
    for turn in range(2, 6):
        scene.next_turn_of(a)
        assert a.stealthed == (turn < 5)


# Rogue


def test_mug_takes_the_targets_accessory_with_all_its_modifiers():
    scene, a, b = duel(ROGUE, rhythm=3, foe={"equipment": [WARHORSE]})
    assert (b.health, b.max_health, b.stat(EVASION), a.chance_to_hit(b)) == (40, 40, 3, 100)
    scene.use(a, Mug, on=b, rolls=[1, 4])
    assert (b.health, b.max_health, b.stat(SPEED), b.stat(EVASION), b.accessory) == (25, 31, 4, 10, None)
    assert (a.health, a.max_health, a.stat(SPEED), a.stat(EVASION), a.amount(RHYTHM)) == (40, 40, 7, 3, 0)


@pytest.mark.parametrize(("theirs", "face", "mine"), [([], HITS, GUARDIAN_AMULET), ([CRISIS_GEM], HITS, CRISIS_GEM)])
def test_mug_takes_off_your_own_accessory_only_for_another(theirs, face, mine):
    scene, a, b = duel(ROGUE, rhythm=3, equipment=[GUARDIAN_AMULET], foe={"equipment": theirs})
    scene.use(a, Mug, on=b, rolls=[face, 1])
    assert (a.accessory, a.stat(VITALITY), a.knows(CrisisGem)) == (mine, 10 if theirs else 12, bool(theirs))
    assert not b.knows(CrisisGem)


def test_rhythm_rises_with_each_basic_attack_hit_or_miss():
    scene, a, b = duel(ROGUE)
    for rolls in ([MISSES], [HITS, 1], [MISSES]):
        scene.use(a, Attack, on=b, rolls=rolls)
    assert a.amount(RHYTHM) == 3
    scene.use(a, Mug, on=b, rolls=[MISSES])
    assert a.amount(RHYTHM) == 0


# Sylvan


def test_forage_gains_d3_plus_2_herbs_up_to_the_limit():
    scene, a, _ = duel(Forage, Morph, herbs=0)
    scene.use(a, Forage, rolls=[2])
    assert a.amount(HERBS) == 4
    scene.use(a, Forage, rolls=[3])
    assert a.amount(HERBS) == 8


def test_morph_changes_six_stats_until_the_start_of_turn_3_and_the_turn_goes_on():
    scene, a, b = duel(Morph, weapon=GREATAXE)
    scene.use(a, Morph, rolls=[])
    assert (a.amount(HERBS), a.health, a.max_health) == (4, 58, 58)
    assert (a.stat(POWER), a.stat(ACCURACY), a.needed_to_hit(b)) == (12, 4, 48)
    scene.use(a, Attack, on=b, rolls=[48, 12])
    assert (b.health, scene.game.turns) == (17, 0)
    a.take_damage(20, SLASH)
    scene.next_turn_of(a)
    assert (a.health, a.max_health) == (38, 58)
    scene.next_turn_of(a)
    assert (six_stats(a), a.health, a.max_health) == ([5] * 6, 11, 31)


def test_each_morph_has_its_own_timer_and_the_end_of_one_can_kill():
    scene, a, _ = duel(Morph)
    scene.use(a, Morph)
    scene.next_turn_of(a)
    scene.use(a, Morph)
    assert a.max_health == 85
    scene.next_turn_of(a)
    a.take_damage(31, SLASH)
    assert (a.health, a.max_health) == (27, 58)
    scene.end_turn()
    scene.end_turn()
    assert not a.alive


def test_vigor_heals_2_a_turn_and_so_removes_wounds():
    scene, a, b = duel(Vigor, health=18)
    scene.end_turn()
    a.add(Wounded, b, wounds=1)
    scene.end_turn()
    assert a.health == 18
    assert after_each_pass(scene, a, 2, lambda: (a.health, a.has(Wounded))) == [(20, False), (22, False)]


# Warrior


def test_each_point_of_stamina_that_you_lack_lowers_all_six_stats_for_good():
    scene, a, b = duel(WARRIOR, stamina=1)
    scene.use(a, Crash, on=b, rolls=[33])
    assert (a.amount(STAMINA), six_stats(a), a.health, a.max_health, a.needed_to_hit(b)) == (0, [3] * 6, 19, 19, 34)
    assert after_each_pass(scene, a, 2, lambda: a.amount(STAMINA)) == [0, 2]
    assert (six_stats(a), b.health) == ([3] * 6, 31)


def test_without_the_stamina_ability_a_stamina_cost_forbids():
    assert duel(Crash, stamina=2)[0].offered() == [Attack]


def test_bash_staggers_the_target_for_its_next_turn():
    scene, a, b = duel(WARRIOR)
    scene.use(a, Bash, on=b, rolls=[50, 5, 3])
    assert (b.health, a.amount(STAMINA), scene.told(TAKE_DAMAGE)) == (22, 3, ["B took 9 smash damage"])
    scene.walk(b, (0, 1))
    scene.use(b, Attack, on=a, rolls=[])
    assert (b.square, a.health) == ((0, 1), 31)
    scene.use(b, Attack, on=a, rolls=[HITS, 1])
    assert a.health == 27


def test_bash_has_no_penalty_with_a_smash_weapon_and_needs_a_range_of_1():
    scene, a, b = duel(Bash, weapon=LEGION_SHIELD)
    scene.use(a, Bash, on=b, rolls=[HITS, 1, 2])
    assert (b.health, b.has(Staggered)) == (31 - 9 * 5 // 10, False)
    assert duel(Bash, weapon=LONGBOW)[0].offered() == [Attack]


def test_crash_pushes_the_target_and_takes_all_its_speed_for_its_next_turn():
    scene = Scene(red=[member(WARRIOR, at=(2, 2))], blue=[member(at=(3, 2))])
    a, b = scene.characters
    scene.use(a, Crash, on=b, rolls=[70, 10])
    assert (b.health, b.square, b.stat(SPEED), a.amount(STAMINA)) == (22, (4, 2), 0, 2)
    scene.end_turn()
    assert scene.walks() == []
    scene.end_turn()
    assert b.stat(SPEED) == 4


def test_crash_takes_the_speed_of_a_target_that_cannot_be_pushed():
    scene = Scene(red=[member(WARRIOR, at=(0, 0))], blue=[member(at=(1, 0))], map="..#")
    a, b = scene.characters
    scene.use(a, Crash, on=b, rolls=[HITS, 1])
    assert (b.square, b.stat(SPEED)) == ((1, 0), 0)


# Abilities from equipment


def test_cripple_takes_half_the_targets_speed_for_its_next_turn():
    scene, a, b = duel(weapon=SHORTBOW, gap=3)
    scene.use(a, Cripple, on=b, rolls=[50, 5])
    scene.end_turn()
    assert (b.health, b.stat(SPEED)) == (26, 2)
    scene.end_turn()
    assert b.stat(SPEED) == 4


def test_shelter_adds_6_dodge_until_your_next_turn_starts():
    scene, a, b = duel(weapon=KNIFE, equipment=[LEGION_SHIELD])
    assert a.stat(EVASION) == 13
    scene.use(a, Shelter, rolls=[])
    assert (a.stat(EVASION), b.needed_to_hit(a)) == (19, 39)
    scene.use(b, Attack, on=a, rolls=[38])
    scene.next_turn_of(a)
    assert (a.health, b.needed_to_hit(a)) == (31, 25)


def test_throw_deals_lightning_and_loses_the_weapon_for_good():
    scene, a, b = duel(weapon=THUNDERCLAP, gap=2, foe={"stats": {"intuition": 8}})
    assert a.needed_to_hit(b) == 25
    scene.use(a, Throw, on=b, rolls=[25, 9])
    scene.next_turn_of(a)
    assert (b.health, scene.offered(), a.weapon) == (22, [Attack], UNARMED)
    scene.walk(a, (1, 0))
    scene.use(a, Attack, on=b, rolls=[80, 2])
    assert scene.told(TAKE_DAMAGE) == ["B took 9 lightning damage", "B took 4 smash damage"]
    assert b.health == 18


def test_switch_weapon_is_free_but_once_a_turn():
    scene, a, b = duel(weapon=KNIFE, equipment=[LONGBOW], gap=4)
    scene.use(a, SwitchWeapon, rolls=[])
    assert scene.offered() == [Attack]
    scene.use(a, Attack, on=b, rolls=[50, 8])
    assert (b.health, scene.game.turns) == (23, 0)
    scene.next_turn_of(a)
    assert scene.offered() == [Attack, SwitchWeapon]


def test_the_random_ai_never_switches_weapon():
    scene, a, _ = duel(weapon=KNIFE, equipment=[LONGBOW])
    scene.let_ai_play(rolls=[MISSES])
    assert (a.weapon, scene.told(ATTACK)) == (KNIFE, ["A attacked B"])
