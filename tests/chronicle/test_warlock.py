"""Each sentence of the warlock's abilities."""

import pytest

from rulewright.chronicle import (
    AGILITY,
    FROST,
    HEAL,
    INTELLECT,
    INTUITION,
    MAGIC,
    MANA,
    SPEED,
    STRENGTH,
    TAKE_DAMAGE,
    TOUGHNESS,
    UNARMED,
    WARLOCK,
    WILL,
    Attack,
    Bound,
    Dreadbolt,
    Frightened,
    RaiseDead,
    Square,
)
from rulewright.chronicle.testing import HITS, MISSES, OPEN_FIELD, Scene, member


def facing(foe=(3, 1), map=OPEN_FIELD, **warlock):
    scene = Scene(red=[member(WARLOCK, at=(1, 1), **warlock)], blue=[member(at=foe)], map=map)
    return scene, *scene.characters


def frightened(**options):
    scene, moth, foe = facing(**options)
    scene.use(moth, Dreadbolt, on=foe, rolls=[HITS, 1, 3])
    return scene, moth, foe


def test_a_warlock_has_8_mana_that_never_returns():
    scene, moth, _foe = facing()
    assert moth.amount(MANA) == moth.limit(MANA) == 8
    scene.use(moth, RaiseDead)
    scene.next_turn_of(moth)
    assert moth.amount(MANA) == 4


@pytest.mark.parametrize(("face", "frightens"), [(2, False), (3, True)])
def test_dreadbolt_deals_10_neuro_and_frightens_on_3_or_more(face, frightens):
    scene, moth, foe = facing(foe=(4, 1))
    scene.use(moth, Dreadbolt, on=foe, rolls=[HITS, 1, face])
    assert scene.told(TAKE_DAMAGE) == ["blue 1 took 10 neuro damage", "red 1 took 6 neuro damage"]
    assert foe.has(Frightened) == frightens


def test_fright_lasts_until_the_end_of_the_targets_next_turn():
    scene, _moth, foe = frightened()
    scene.next_turn_of(foe)
    assert foe.has(Frightened)
    scene.end_turn()
    assert not foe.has(Frightened)


def test_fright_that_comes_in_ones_own_turn_lasts_through_the_next():
    scene, moth, foe = facing()
    scene.next_turn_of(foe)
    foe.add(Frightened, moth)
    scene.next_turn_of(foe)
    assert foe.has(Frightened)


def test_a_frightened_walk_becomes_a_jump_of_3_away_from_where_the_warlock_then_stands():
    scene, moth, foe = frightened()
    moth.teleport(Square(3, 0))
    scene.walk(foe, (2, 1), rolls=[])
    assert foe.square == (3, 4)


@pytest.mark.parametrize(("face", "landing"), [(1, (5, 2)), (2, (2, 5))])
def test_on_a_tie_d2_chooses_the_axis(face, landing):
    scene, _moth, foe = frightened(foe=(2, 2))
    scene.walk(foe, (2, 1), rolls=[face])
    assert foe.square == landing


@pytest.mark.parametrize(("row", "landing"), [("....##.", (6, 1)), ("......#", (3, 1)), ("......", (3, 1))])
def test_the_jump_tests_only_its_landing_and_stays_put_if_that_is_blocked_or_off_the_board(row, landing):
    scene, _moth, foe = frightened(map=f"{row}\n{row}")
    scene.walk(foe, (2, 1))
    assert foe.square == landing


def test_a_push_is_not_a_move_by_choice():
    _scene, moth, foe = frightened()
    assert (moth.push(foe, 1), foe.square) == (1, (4, 1))


def test_fright_ends_with_its_source():
    _scene, moth, foe = frightened()
    moth.kill()
    assert not foe.has(Frightened)


def test_dreadbolt_costs_6_health_even_on_a_miss_and_can_kill_its_caster():
    scene, moth, foe = facing(health=6)
    scene.use(moth, Dreadbolt, on=foe, rolls=[MISSES])
    scene.end_turn()
    assert scene.outcome == "blue"


@pytest.mark.parametrize(("before", "after"), [(31, 28), (24, 21), (23, 23), (21, 21), (20, 23), (1, 4)])
def test_blood_pact_takes_3_at_24_or_more_and_gives_3_at_20_or_less(before, after):
    scene, moth, _foe = facing(health=before)
    scene.end_turn()
    assert moth.health == after


def test_blood_pact_gives_after_it_takes():
    scene = Scene(red=[member(WARLOCK, at=(0, 0), health=24)], blue=[member(at=(5, 5))], set={"blood_pact.share": 20})
    scene.end_turn()
    assert scene.told(TAKE_DAMAGE) + scene.told(HEAL) == ["red 1 took 6 bleed damage", "red 1 healed 6"]


@pytest.mark.parametrize(
    ("map", "square"),
    [
        ("....\n....\n....", (2, 1)),
        ("....\n..#.\n....", (1, 2)),
        ("....\n..#.\n.#..", (0, 1)),
        ("....\n#.#.\n.#..", (1, 0)),
    ],
)
def test_the_zombie_rises_on_the_first_free_square_of_right_down_left_up(map, square):
    scene, moth, _foe = facing(map=map)
    scene.use(moth, RaiseDead, rolls=[])
    zombie = scene.characters[2]
    assert (str(zombie), zombie.square, zombie.team, zombie.ai) == ("Zombie 1", square, 0, False)


def test_raise_dead_cannot_be_used_with_no_free_square():
    assert RaiseDead not in facing(map=".#..\n#.#.\n.#..")[0].offered()


def test_raise_dead_cannot_be_used_among_32_characters():
    crowd = [member(at=(number % 9, 3 + number // 9)) for number in range(31)]
    assert RaiseDead not in Scene(red=[member(WARLOCK, at=(0, 0))], blue=crowd).offered()


def test_a_zombie_is_unarmed_has_only_attack_and_takes_shares_of_your_current_stats():
    scene, moth, _foe = facing()
    scene.use(moth, RaiseDead)
    moth.boost(STRENGTH, 5)
    scene.use(moth, RaiseDead)
    first, second = scene.characters[2:]
    stats = [first.stat(each) for each in (STRENGTH, TOUGHNESS, AGILITY, INTUITION, INTELLECT, WILL, SPEED, MAGIC)]
    assert stats == [5, 6, 1, 2, 1, 3, 4, 3], "intellect reads as 1, but adds 0 to magic"
    assert (first.health, first.weapon, list(first.abilities()), second.stat(STRENGTH)) == (34, UNARMED, [Attack], 10)


def test_you_share_a_tenth_of_every_damage_to_the_zombie_even_the_fatal_one():
    scene, moth, foe = facing()
    scene.use(moth, RaiseDead)
    for amount in (3, 25, 39):
        scene.characters[2].take_damage(amount, FROST, foe)
    assert [text for text in scene.told(TAKE_DAMAGE) if "red" in text] == [
        f"red 1 took {n} frost damage" for n in (1, 2, 3)
    ]
    assert not moth.has(Bound)


def test_a_zombie_outlives_its_warlock_and_keeps_its_team_in_the_fight():
    scene, moth, _foe = facing()
    scene.use(moth, RaiseDead)
    moth.kill()
    scene.next_turn_of(scene.characters[2])
    assert scene.outcome is None


def test_a_zombie_waits_for_its_teams_next_phase():
    scene, moth, foe = facing()
    scene.use(moth, RaiseDead)
    scene.end_turn()
    assert scene.actor is foe
