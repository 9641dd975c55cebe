"""The base combat facts, the order of play, and the rulings on the rule system."""

import random
from collections import deque

import pytest

from rulewright import Variant
from rulewright.chronicle import (
    ACCURACY,
    AGILITY,
    BERSERKER,
    BLEED,
    CRIT,
    DEATH,
    DEFENSE,
    END_ENCOUNTER,
    EVASION,
    FLAME,
    FROST,
    GAIN_STATUS,
    HEALTH,
    KNIFE,
    LIGHTNING,
    MAGE,
    MAGIC,
    MANA,
    NEURO,
    POWER,
    PSION,
    PURGER,
    RESILIENCE,
    SLASH,
    SMASH,
    STAB,
    STRENGTH,
    TAKE_DAMAGE,
    TOXIN,
    VITALITY,
    WARLOCK,
    WARP,
    WILL,
    Ability,
    Attack,
    Berserk,
    Dominate,
    Dominated,
    Encounter,
    Frozen,
    Param,
    PassiveAbility,
    Rule,
    Shielded,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member
from rulewright.engine.errors import RuleLoopError


def pair(*kit, foe=(), stats=None, foe_stats=None, **options):
    scene = Scene(
        red=[member(*kit, at=(0, 0), stats=stats)], blue=[member(*foe, at=(1, 0), stats=foe_stats)], **options
    )
    return scene, *scene.characters


def order(scene, turns):
    names = []
    for _ in range(turns):
        names.append(str(scene.actor))
        scene.end_turn()
    return names


def test_each_derived_stat_is_the_sum_of_two():
    stats = {"strength": 1, "toughness": 2, "agility": 4, "intuition": 8, "intellect": 16, "will": 32}
    _scene, one, _ = pair(stats=stats)
    derived = (HEALTH, EVASION, MAGIC, POWER, ACCURACY, DEFENSE, RESILIENCE, VITALITY, CRIT)
    assert [one.stat(each) for each in derived] == [3, 12, 48, 5, 20, 34, 10, 17, 40]
    assert one.health == one.max_health == 10


def test_a_stat_reads_as_at_least_1_but_sums_use_the_unclamped_value():
    _scene, one, _ = pair()
    one.boost(AGILITY, -8)
    one.boost(POWER, 1)
    assert (one.stat(AGILITY), one.stat(POWER), one.stat(ACCURACY)) == (1, 3, 2)


@pytest.mark.parametrize(
    ("accuracy", "dodge", "needed"), [(10, 10, 16), (10, 3, -17), (1, 1000, 99), (10, 6, 0), (5, 13, 50)]
)
def test_the_roll_needed_to_hit_is_truncated_toward_zero(accuracy, dodge, needed):
    _scene, one, foe = pair(stats={"accuracy": accuracy}, foe_stats={"dodge": dodge})
    assert one.needed_to_hit(foe) == needed


@pytest.mark.parametrize(("rolls", "health"), [([15], 31), ([16, 4], 27)])
def test_equal_stats_hit_on_16_and_the_unarmed_deal_4_smash(rolls, health):
    scene, one, foe = pair()
    scene.use(one, Attack, on=foe, rolls=rolls)
    assert (foe.health, one.chance_to_hit(foe)) == (health, 85)


@pytest.mark.parametrize(
    ("role", "text"),
    [
        (MAGE, "7 stab"),
        (BERSERKER, "13 slash"),
        (PURGER, "11 slash"),
        (WARLOCK, "7 stab"),
        (PSION, "7 stab"),
        (WARP, "7 stab"),
    ],
)
def test_attack_is_a_weapon_attack_with_the_roles_weapon(role, text):
    scene, one, foe = pair(role)
    scene.use(one, Attack, on=foe, rolls=[HITS, 1, 1] if role is BERSERKER else [HITS, 1])
    assert (scene.told(TAKE_DAMAGE), one.reach(Attack)) == ([f"blue 1 took {text} damage"], 1)


@pytest.mark.parametrize(("base", "face", "dealt"), [(25, 9, 25), (25, 10, 24), (25, 25, 23), (0, 1, 1)])
def test_damage_is_raw_less_a_tenth_of_its_own_die(base, face, dealt):
    scene, one, foe = pair()
    with scene.rolling([face]):
        assert one.damage(foe, base, MAGIC, FLAME) == dealt


@pytest.mark.parametrize(
    ("types", "stat"),
    [((SLASH, STAB, SMASH), "defense"), ((FLAME, FROST, LIGHTNING), "resilience"), ((TOXIN, BLEED, NEURO), "vitality")],
)
def test_each_damage_type_has_its_resist_stat(types, stat):
    _scene, one, foe = pair(foe_stats={stat: 20})
    assert [one.raw_damage(foe, 10, MAGIC, each) for each in types] == [5, 5, 5]


def test_health_stays_within_its_maximum_and_the_dead_leave_the_board_at_once():
    scene, _one, foe = pair()
    foe.heal(5)
    assert foe.health == 31
    foe.take_damage(100, FLAME)
    foe.heal(5)
    assert (foe.health, scene.game.is_free(foe.square)) == (0, True)


def test_the_first_role_gives_the_weapon_and_a_shared_resource_is_one_pool():
    scene, one, _ = pair(WARLOCK, MAGE, BERSERKER)
    one.lose(MANA, 5)
    scene.end_turn()
    assert (one.weapon, one.limit(MANA), one.amount(MANA)) == (KNIFE, 10, 7)


def test_a_turn_is_an_optional_walk_and_then_at_most_one_ability():
    scene, _one, foe = pair()
    game = scene.game
    game.submit(0, game.walk(1, 1))
    game.step()
    assert not game.accepts(0, game.walk(0, 1))
    game.submit(0, game.use(Attack, foe))
    game.step()
    assert (game.seat, game.turns) == (1, 1)


@pytest.mark.parametrize("seed", range(40))
def test_a_walk_is_up_to_speed_steps_through_free_squares_on_a_map_of_any_shape(seed):
    dice = random.Random(seed)
    width, height, speed = dice.choice((2, 7, 19, 20, 29, 30)), dice.choice((2, 3, 8, 25)), dice.randint(1, 12)
    squares = [(x, y) for x in range(width) for y in range(height)]
    start, foe, *rest = dice.sample(squares, len(squares))
    walls = set(rest[: len(rest) // 4])
    rows = ["".join("#" if (x, y) in walls else "." for x in range(width)) for y in range(height)]
    scene = Scene(red=[member(at=start, stats={"speed": speed})], blue=[member(at=foe)], map="\n".join(rows))
    steps, frontier, free = {start: 0}, deque([start]), set(rest) - walls
    while frontier:
        x, y = here = frontier.popleft()
        for near in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & free - steps.keys():
            steps[near] = steps[here] + 1
            frontier.append(near)
    assert set(scene.walks()) == {square for square, count in steps.items() if 0 < count <= speed}


def test_the_smallest_team_goes_first_and_ties_go_to_whose_earliest_living_member_joined_first():
    scene = Scene(
        a=[member(at=(0, 0)), member(at=(1, 0))], b=[member(at=(0, 2))], c=[member(at=(0, 4)), member(at=(1, 4))]
    )
    assert order(scene, 4) == ["b 1", "a 1", "a 2", "c 1"]
    scene.characters[3].kill()
    assert order(scene, 5) == ["c 2", "b 1", "c 2", "a 1", "a 2"]


def test_nobody_has_two_turns_in_a_round():
    scene = Scene(a=[member(at=(0, 0))], b=[member(at=(0, 2)), member(at=(1, 2))])
    one, _, last = scene.characters
    scene.end_turn()
    one.add(Dominated, last)
    assert order(scene, 4) == ["b 1", "b 2", "a 1", "b 1"]
    assert scene.game.rounds == 1


def test_whoever_joins_a_team_during_its_phase_waits_for_its_next_phase():
    scene = Scene(a=[member(PSION, at=(0, 0))], b=[member(at=(0, 2)), member(at=(1, 2))])
    scene.use(scene.actor, Dominate, on=scene.characters[1])
    assert order(scene, 5) == ["a 1", "b 2", "b 2", "a 1", "b 1"]


def test_an_encounter_is_unfinished_after_100_rounds():
    scene, *_ = pair()
    order(scene, 199)
    assert scene.outcome is None
    scene.end_turn()
    assert (scene.outcome, scene.game.turns, len(scene.told(END_ENCOUNTER))) == ("unfinished", 200, 1)


class Spite(PassiveAbility):
    class Returns(Rule):
        """Return {amount} damage for damage taken, and heal {heal}."""

        on = TAKE_DAMAGE
        amount, heal = Param(1), Param(0)

        def notify(self, event):
            self.owner.heal(self.heal)
            event.source.take_damage(self.amount, STAB)


def test_a_long_chain_that_ends_is_allowed_to_end():
    _scene, one, foe = pair(Spite, foe=[Spite], stats={"toughness": 62}, foe_stats={"toughness": 62})
    foe.take_damage(1, STAB, one)
    assert (one.health, foe.health) == (1, 0)


def test_a_chain_that_never_ends_is_an_error_that_names_its_rules():
    _scene, one, foe = pair(Spite, foe=[Spite], set={"spite.heal": 1})
    with pytest.raises(RuleLoopError, match=r"Spite\.Returns"):
        foe.take_damage(1, STAB, one)


class LastStand(PassiveAbility):
    class Survives(Rule):
        """The first time that you would die, you do not."""

        overrides = DEATH

        def notify(self, event):
            event.cancel()
            self.end()


def test_a_cancelled_death_leaves_1_health():
    _scene, one, _foe = pair(LastStand)
    one.take_damage(99, FLAME)
    assert (one.alive, one.health) == (True, 1)
    one.take_damage(99, FLAME)
    assert not one.alive


class Warm(PassiveAbility):
    class Immune(Rule):
        """You cannot be frozen."""

        overrides = GAIN_STATUS

        def notify(self, event):
            if event.status is Frozen:
                event.cancel()

    class Nimble(Rule):
        """While berserk, agility is higher by 2."""

        during = Berserk

        def activate(self, character):
            character.boost(AGILITY, 2)


def test_a_status_can_be_refused():
    _scene, one, _foe = pair(Warm)
    assert one.add(Frozen).ended
    assert not one.has(Frozen)


def test_a_later_abilitys_rule_during_a_status_is_only_for_those_who_have_that_ability():
    _scene, one, foe = pair(Warm)
    one.add(Berserk)
    foe.add(Berserk)
    assert [(each.stat(STRENGTH), each.stat(AGILITY)) for each in (one, foe)] == [(9, 7), (9, 5)]


def test_the_dead_take_no_status_and_keep_no_rules():
    scene, one, _foe = pair(BERSERKER, MAGE)
    one.add(Berserk)
    one.kill()
    one.add(Shielded)
    one.boost(WILL, 3)
    assert (list(scene.game.queue), one.health, one.stat(STRENGTH), one.stat(WILL)) == ([], 0, 5, 5)


def test_every_number_is_a_parameter():
    values = Variant(Encounter).values
    expected = {"thunderbolt.cost": 4, "thunderbolt.base": 9, "thunderbolt.chain_range": 3, "fury.gain": 2}
    expected |= {"rage.strength": 4, "max_rounds": 100, "greataxe.base": 13, "warlock.limit": 8, "speed.base": 4}
    assert expected.items() <= values.items()


def test_every_rules_sentence_has_its_numbers_filled_in():
    variant = Variant(Encounter)
    sentences = [
        variant.sentence(rule) for rule in variant.catalogue.subclasses(Rule) if rule._written_in not in (None, rule)
    ]
    assert len(sentences) > 60
    assert all(sentence and "{" not in sentence for sentence in sentences)


def test_there_are_17_roles_with_52_abilities():
    whole = Variant(Encounter).with_extras()
    roles = whole.template.lineup_choices()
    assert (roles[:6], len(roles)) == (["mage", "berserker", "purger", "warlock", "psion", "warp"], 17)
    abilities = {each.__name__ for each in whole.catalogue.subclasses(Ability) if ".rules.base" not in each.__module__}
    assert len(abilities - {"Rhythm", "CrisisGem", "ScaleMail"}) == 52, "beside the rules of a resource and two items"


def test_the_kit_fails_on_scripted_rolls_left_over():
    scene, one, foe = pair()
    with pytest.raises(AssertionError, match="never made"):
        scene.use(one, Attack, on=foe, rolls=[MISSES, 1])
