"""Each sentence of the psion's abilities."""

import pytest

from rulewright.chronicle import (
    BERSERKER,
    FLAME,
    INTELLECT,
    PSION,
    SLASH,
    SMASH,
    STAB,
    STRENGTH,
    TAKE_DAMAGE,
    Berserk,
    Dominate,
    Dominated,
    Shatter,
    Shielded,
    Status,
    TelekineticShield,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member


def facing(*foe, stats=None, **options):
    scene = Scene(
        red=[member(PSION, at=(0, 0), stats=stats)], blue=[member(*foe, at=(1, 0), **options), member(at=(8, 6))]
    )
    return scene, *scene.characters[:2]


def test_shatter_is_a_spell_attack_base_13_neuro():
    scene, iris, foe = facing()
    scene.use(iris, Shatter, on=foe, rolls=[HITS, 1])
    assert (scene.told(TAKE_DAMAGE), iris.reach(Shatter), iris.reach(Dominate)) == (
        ["blue 1 took 13 neuro damage"],
        3,
        2,
    )


@pytest.mark.parametrize(
    ("ability", "cooldown", "rolls"), [(Shatter, 3, [MISSES]), (TelekineticShield, 6, []), (Dominate, 8, [])]
)
def test_used_on_turn_1_hit_or_miss_an_ability_is_back_on_the_turn_after_its_cooldown(ability, cooldown, rolls):
    scene, iris, foe = facing()
    scene.use(iris, ability, on=None if ability is TelekineticShield else foe, rolls=rolls)
    for turn in range(2, cooldown + 2):
        scene.next_turn_of(iris)
        assert (ability in scene.offered()) == (turn == cooldown + 1)


@pytest.mark.parametrize(
    ("amount", "kind", "taken"), [(10, SLASH, 7), (5, STAB, 4), (1, SMASH, 1), (2, SMASH, 1), (10, FLAME, 10)]
)
def test_the_shield_leaves_70_percent_of_physical_damage_with_halves_rounding_up(amount, kind, taken):
    scene, iris, _foe = facing()
    scene.use(iris, TelekineticShield)
    assert iris.take_damage(amount, kind) == taken == 31 - iris.health


def test_a_shield_raised_on_turn_1_expires_at_the_start_of_turn_6():
    scene, iris, _foe = facing()
    scene.use(iris, TelekineticShield)
    for turn in range(2, 7):
        assert iris.has(Shielded)
        scene.next_turn_of(iris)
        assert iris.has(Shielded) == (turn < 6)


def test_with_no_roll_a_dominated_character_joins_your_team_and_takes_your_controller():
    scene, iris, foe = facing()
    scene.use(iris, Dominate, on=foe, rolls=[])
    scene.next_turn_of(foe)
    assert (foe.team, foe.home, scene.game.seat, foe.is_enemy(iris)) == (0, 1, 0, False)


@pytest.mark.parametrize(("intellect", "turns"), [(5, 2), (17, 2), (18, 3), (22, 4)])
def test_domination_lasts_some_of_its_own_turns_fixed_at_casting(intellect, turns):
    scene, iris, foe = facing(stats={"intellect": intellect})
    scene.use(iris, Dominate, on=foe)
    iris.boost(INTELLECT, 50)
    for _ in range(turns):
        scene.next_turn_of(foe)
        assert foe.team == 0
    scene.end_turn()
    assert (foe.team, foe.ai, foe.has(Dominated)) == (1, False, False)


def test_domination_ends_with_its_source():
    scene, iris, foe = facing()
    scene.use(iris, Dominate, on=foe)
    iris.kill()
    assert foe.team == 1


def test_a_dominated_character_counts_for_the_team_it_came_from():
    scene, iris, foe = facing()
    scene.use(iris, Dominate, on=foe)
    scene.characters[2].kill()
    scene.end_turn()
    assert scene.outcome is None


def test_a_berserk_psions_puppet_is_controlled_by_the_ai():
    _scene, iris, foe = facing()
    iris.add(Berserk)
    foe.add(Dominated, iris)
    assert (foe.team, foe.ai) == (0, True)


@pytest.mark.parametrize("first", [Berserk, Dominated])
@pytest.mark.parametrize("ends_first", [Berserk, Dominated])
def test_overlapping_dominate_and_berserk_end_rightly_in_either_order(first, ends_first):
    _scene, iris, ash = facing(BERSERKER)
    for status in (first, Dominated if first is Berserk else Berserk):
        ash.add(status, iris if status is Dominated else ash)
    assert (ash.team, ash.ai) == (0, first is Dominated), "the newer one controls it"
    ash.remove(ends_first)
    assert (ash.team, ash.ai, ash.stat(STRENGTH)) == ((0, False, 5) if ends_first is Berserk else (1, True, 9))
    ash.remove(Status)
    assert (ash.team, ash.ai, ash.stat(STRENGTH), ash.health) == (1, False, 5, 31)
