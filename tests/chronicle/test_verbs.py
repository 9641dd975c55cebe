"""The verbs that abilities are written with, where no shipped ability shows all that they promise."""

import pytest

from rulewright import Availability, Variant, simulate
from rulewright.chronicle import *  # noqa: F403
from rulewright.chronicle.screens.cards import cards, pools
from rulewright.chronicle.screens.forecasts import Forecaster
from rulewright.chronicle.testing import MISSES, Scene, member
from rulewright.engine import packing
from rulewright.engine.recording import seen_from

# ruff: noqa: F405


def duel(*kit, foe=(), gap=1, include=(), set=None, **own):
    red, blue = [member(*kit, at=(0, 0), name="A", **own)], [member(*foe, at=(gap, 0), name="B")]
    scene = Scene(red=red, blue=blue, include=include, set=set)
    return scene, *scene.characters


# Stats that change together


@pytest.mark.parametrize("changes", [((STRENGTH, 3), (TOUGHNESS, -3)), ((TOUGHNESS, -3), (STRENGTH, 3))])
def test_a_statuss_changes_kill_only_by_their_sum_as_it_begins_and_ends(changes):
    class Trade(Status):
        def activate(self, character):
            for stat, amount in changes:
                character.boost(stat, amount)

    _, a, _ = duel(health=5, include=[Trade])
    a.add(Trade)
    assert (a.health, a.max_health) == (5, 31)
    a.remove(Trade)
    assert (a.health, a.max_health) == (5, 31)


def test_changes_made_by_several_rules_of_a_status_count_together_and_their_sum_can_kill():
    class Wither(Status):
        class Loses(Rule):
            def activate(self, character):
                character.boost(TOUGHNESS, -3)

        class Gains(Rule):
            def activate(self, character):
                character.boost(STRENGTH, 2)

    _, a, b = duel(health=4, include=[Wither])
    a.add(Wither)
    assert (a.health, a.max_health) == (1, 28)
    a.remove(Wither)
    a.take_damage(1, SLASH)
    a.add(Wither, b)
    assert not a.alive


def test_trading_one_armour_for_another_kills_only_by_their_sum():
    hide, harness = Armor("hide", modifiers={TOUGHNESS: 3}), Armor("harness", modifiers={STRENGTH: 3})
    _, a, _ = duel(equipment=[hide], health=5, include=[harness, SCALE_MAIL])
    a.wear(harness)
    assert (a.health, a.armor) == (5, harness)
    a.wear(SCALE_MAIL)
    assert not a.alive


def test_changing_from_one_stance_to_another_of_equal_health_cannot_kill():
    class Strong(Stance):
        def activate(self, character):
            character.boost(STRENGTH, 3)

    class Tough(Stance):
        def activate(self, character):
            character.boost(TOUGHNESS, 3)

    _, a, _ = duel(include=[Strong, Tough])
    a.add(Strong)
    a.take_damage(38, SLASH)
    a.add(Tough)
    assert (a.health, a.max_health, type(a.stance), a.has(Strong)) == (2, 40, Tough, False)


def test_speed_may_be_0_while_other_stats_read_as_at_least_1():
    scene, a, _ = duel(stats={"speed": 0, "will": 0}, gap=3)
    scene.let_ai_play(rolls=[])
    assert (a.stat(SPEED), a.stat(WILL), a.square) == (0, 1, (0, 0))


# Cooldowns, charges and pools


def test_a_cooldown_that_a_rule_sets_still_ticks_and_tells_when_it_ends():
    class Hurry(PassiveAbility):
        on = END_TURN

        def notify(self, event):
            if self.owner.cooldown(Shatter) > 0:
                self.owner.cool(Shatter, self.owner.cooldown(Shatter) - 1)

    scene, a, b = duel(Shatter, Hurry)
    scene.use(a, Shatter, on=b, rolls=[MISSES])
    seen = []
    for _ in range(3):
        scene.next_turn_of(a)
        seen.append(a.cooldown(Shatter))
    assert (seen, len(scene.told(READY_ABILITY))) == ([1, 0, 0], 1)


def test_charges_can_be_given_back_but_never_past_the_most():
    _, a, _ = duel(BottledLightning)
    seen = []
    for change in (lambda: a.spend_charges(BottledLightning, 9), lambda: a.recharge(BottledLightning, 3)) * 2:
        change()
        seen.append(a.charges_left(BottledLightning))
    a.recharge(BottledLightning, 3)
    assert (seen, a.charges_left(BottledLightning), a.charges_left(Attack)) == ([0, 3, 0, 3], 4, 0)


def test_an_ability_that_no_role_gave_brings_the_pool_that_it_is_priced_in():
    scene, a, b = duel(PSION, Firebolt)
    scene.use(a, Firebolt, on=b, rolls=[MISSES])
    assert (a.amount(MANA), b.amount(MANA)) == (7, 0)


def test_a_full_resource_that_no_role_names_starts_full_however_it_is_spent():
    ink = Resource("ink", 8, full=True)

    class Scribble(ActiveAbility):
        def allows(self, character):
            return character.amount(ink) > 0

        def activate(self, character):
            character.lose(ink, 1)

    scene, a, b = duel(Scribble)
    scene.use(a, Scribble, on=b)
    assert (pools(a), pools(b)) == ([(ink, 7, 8)], [])


def test_hundreds_of_abilities_and_dozens_of_resources_each_keep_their_own_state():
    resources = [Resource(f"r{number}", 9, full=True) for number in range(60)]

    def spell(number):
        cost = type("Cost", (Price,), {"resource": resources[number % 60], "cost": 1 + number % 3})
        cools = type("Cools", (Cooldown,), {"cooldown": 2})
        return type(f"Spell{number}", (ActiveAbility,), {"targets": SELF, "free": True, "Cost": cost, "Cools": cools})

    spells = [spell(number) for number in range(300)]
    adept = Role("adept", *spells, resources=resources)
    scene, a, b = duel(adept, foe=[adept])
    used = [spells[number] for number in (0, 61, 124, 299)]
    for each in used:
        scene.use(a, each)
    assert [each for each in a.abilities() if each not in scene.offered()] == used
    assert {each.name: 9 - a.amount(each) for each in resources if not a.is_full(each)} == {
        "r0": 1,
        "r1": 2,
        "r4": 2,
        "r59": 3,
    }
    assert all(b.is_full(each) for each in resources) and len(list(b.abilities())) == 301


# Questions that are asked beforehand


def is_hurt(rule):
    return rule.target.health < rule.target.max_health


def test_allows_may_read_the_target_in_a_helper_function():
    class Finish(ActiveAbility):
        def allows(self, character):
            return is_hurt(self)

    _, a, b = duel(Finish, health=5)
    assert not a.can_use(Finish, b)
    a.heal(99)
    b.take_damage(1, SLASH)
    assert a.can_use(Finish, b)


def test_allows_may_ask_about_another_ability_and_still_know_its_own_target():
    class FollowUp(ActiveAbility):
        reach = 9

        def allows(self, character):
            return character.can_use(RaiseDead) and is_hurt(self)

    _, a, b = duel(FollowUp, RaiseDead)
    b.take_damage(1, SLASH)
    assert a.can_use(FollowUp, b)


def test_a_rule_reads_its_own_abilitys_parameter_even_if_it_derives_from_anothers_rule():
    class Flare(ActiveAbility):
        reach = Param(6)

        class Bolt(Firebolt.Bolt):
            def activate(self, character):
                self.target.take_damage(reach_of(self), FLAME)

    def reach_of(rule):
        return rule.reach

    scene, a, b = duel(Flare)
    scene.use(a, Flare, on=b)
    assert b.health == 31 - 6


def test_a_rules_own_field_is_not_displaced_by_its_abilitys_parameter_of_that_name():
    class Grudge(PassiveAbility):
        stacks = Param(9)

        class Counts(Rule):
            on = TAKE_DAMAGE
            stacks: int

            def notify(self, event):
                self.stacks += 1
                self.owner.heal(self.stacks)

    _, a, _ = duel(Grudge)
    a.take_damage(5, SLASH)
    assert a.health == 27


def test_the_damage_as_rolled_is_told_after_it_has_been_reduced():
    class Notes(PassiveAbility):
        on = TAKE_DAMAGE
        absorbed: int

        def notify(self, event):
            self.absorbed += event.rolled - event.amount

    scene, a, _ = duel(Notes, equipment=[SCALE_MAIL])
    a.take_damage(8, STAB)
    assert [rule.absorbed for rule in scene.game.queue if isinstance(rule, Notes)] == [2]


# Stealth


def test_vanish_cannot_be_used_in_a_turn_in_which_you_have_attacked():
    scene, a, b = duel(WARP)
    scene.use(a, Backstab, on=b)
    assert (a.amount(SECONDS), scene.offered()) == (1, [])
    scene.next_turn_of(a)
    assert Vanish in scene.offered()


def test_enemies_learn_nothing_of_how_a_stealthed_character_walks():
    learnt = []
    for walks in ([], [(0, 1)], [(0, 4)], [(1, 3), (0, 6), (0, 5)]):
        scene, a, _ = duel(WARP, gap=8)
        game = scene.game
        plan = [game.use(Vanish), *(game.walk(*each) for each in walks)]
        while game.turns < 2:
            game.submit(game.seat, plan.pop(0) if plan else END)
            game.step()
        view = scene.variant.copy_of(game, 1)
        position = [view._world.cells[at : at + length].tolist() for at, length in packing.position_runs(view)]
        learnt.append((position, seen_from(1, scene.events)))
        assert a.stealthed
    for each in learnt:
        assert each[0] == learnt[0][0]
        assert each[1] == learnt[0][1]


# Turns


def test_a_stealthed_enemys_square_looks_free_and_an_ability_that_needs_it_free_is_told_to_fail():
    class Mark(ActiveAbility):
        targets, reach = SQUARE, 3

        def allows(self, character):
            return self.game.is_free(self.square)

    scene, _, b = duel(Mark, foe=[RANGER], gap=2)
    game = scene.game
    assert (game.is_free(b.square), game.looks_free(b.square, 0), game.looks_free(b.square, 1)) == (False, True, False)
    game.submit(0, game.use(Mark, at=b.square))
    game.step()
    assert scene.told(FAIL_ABILITY) == ["A could not use Mark"]


class Eager(PassiveAbility):
    def activate(self, character):
        if self.game.ask(character.team, [False, True], "Win at once?"):
            character.nearest_enemy().kill()


@pytest.mark.parametrize(("player", "interpreted"), [("random", True), ("random", False), ("trained", False)])
def test_a_rule_may_ask_before_the_first_turn(player, interpreted):
    members = {"roles": ["mage"], "at": [0, 0]}, {"roles": ["mage"], "at": [5, 0], "abilities": ["eager"]}
    teams = [
        {"name": name, "members": [each | {"name": name}]} for name, each in zip(("red", "blue"), members, strict=True)
    ]
    options = {"setup": {"map": "......", "teams": teams}, "include": [Eager], "interpreted": interpreted}
    result = simulate("chronicle", players=player, games=12, seed=1, jobs=1, **options)
    assert result.outcomes["blue"].count >= (12 if player == "trained" else 4)


def test_extra_turns_without_end_are_cut_off_so_that_the_round_ends():
    class Again(PassiveAbility):
        on = END_TURN

        def notify(self, event):
            self.owner.take_extra_turn()

    scene, _, b = duel(Again)
    scene.next_turn_of(b)
    assert scene.game.turns == 33


def test_those_who_interrupt_go_in_order_and_a_status_counts_the_interrupted_turn_as_the_present_one():
    scene = Scene(
        red=[member(at=(0, 0), name="A")],
        blue=[member(at=(3, 0), name="B"), member(at=(3, 1), name="C")],
        include=[Slowed],
    )
    a, b, c = scene.characters
    c.interrupt()
    b.interrupt()
    scene.walk(a, (1, 0))
    a.add(Slowed, c, lost=1)
    order = []
    for _ in range(3):
        order.append(scene.actor)
        scene.end_turn()
    assert (order, scene.actor, a.has(Slowed)) == ([c, b, a], b, True)


def test_with_stand_off_set_each_later_turn_ends_with_more_damage():
    scene, a, _ = duel(set={"stand_off": 2})
    seen = []
    for _ in range(5):
        scene.next_turn_of(a)
        seen.append(a.health)
    assert seen == [31, 31, 30, 28, 25]


def test_two_who_cannot_reach_each_other_finish_only_with_stand_off_set():
    teams = [
        {"name": name, "members": [{"name": name, "roles": ["sylvan"], "at": [x, 0]}]}
        for name, x in (("a", 0), ("b", 2))
    ]
    outcomes = []
    for turns in (0, 3):
        game = Variant(
            Encounter, setup={"map": ".#.", "teams": teams}, set={"stand_off": turns, "max_rounds": 20}
        ).start()
        while not game.over:
            game.submit(game.seat, END)
            game.step()
        outcomes.append(game.outcome_names()[game.outcome])
    assert outcomes == ["unfinished", "b"]


# What a player is told


@pytest.mark.parametrize(
    ("kit", "own", "ability", "cost", "refusal"),
    [
        ((MAGE,), {"mana": 3}, Thunderbolt, "4 mana", "costs 4 mana, has 3"),
        ((WARP,), {}, Attack, "4 seconds", ""),
        ((ASSASSIN,), {}, Vanish, "1 patience", "costs 1 patience"),
        ((WARRIOR,), {"stamina": 1}, Crash, "1 stamina and 2 from every stat", ""),
        ((ARTIFICER,), {}, BottledLightning, "1 charge, 4 of 4 left", ""),
        ((Snipe,), {}, Snipe, "no cost", "it needs a weapon of range 2 or more"),
        ((WARLOCK,), {}, Dreadbolt, "6 health", ""),
    ],
)
def test_a_card_tells_the_true_cost_and_why_it_is_refused(kit, own, ability, cost, refusal):
    scene, _, _ = duel(*kit, **own)
    card = next(card for card in cards(scene.game) if card.ability is ability)
    assert (card.cost, card.refusal) == (cost, refusal)


def test_a_card_tells_until_when_it_is_refused():
    scene, a, _ = duel(PURGER, Shatter)
    a.cool(Shatter, 2)
    a.exhaust(Smite)
    told = {card.ability: (card.cost, card.refusal) for card in cards(scene.game)}
    assert told[Shatter] == ("cooldown 3", "back in 2 turns")
    assert told[Smite] == ("its readiness", "not ready; one returns at random as each turn ends")


def test_a_forecast_has_the_numbers_that_the_rules_give_and_changes_nothing():
    scene = Scene(
        red=[member(MAGE, PURGER, at=(0, 0)), member(at=(0, 1))], blue=[member(at=(7, 0)), member(PURGER, at=(8, 5))]
    )
    a, friend, foe, warded = scene.characters
    forecaster = Forecaster(scene.variant, scene.game)
    asked = (Firebolt, foe), (Attack, foe), (Firebolt, warded), (Mend, friend)
    told = ["85% to hit, 11\u201312 damage", "85% to hit, 7 damage", "85% to hit, 0 damage", "heals 7\u201312"]
    assert [str(forecaster.of(*each)) for each in asked] == told
    assert (a.amount(MANA), a.square, foe.health) == (10, (0, 0), 31)
    a.add(Frozen)
    assert Forecaster(scene.variant, scene.game).of(Firebolt, foe).cancelled


def test_the_lab_is_told_why_an_ability_is_not_used():
    scene, a, b = duel(MAGE, Shatter, foe=[Shatter], gap=8, mana=3)
    a.cool(Shatter, 1)
    states = [
        [each.state for each in scene.game.list_readiness(kind)] for kind in (Firebolt, Attack, Frostbolt, Shatter)
    ]
    assert states == [
        [Availability.READY],
        [Availability.NO_TARGET, Availability.NOT_ITS_TURN],
        [Availability.UNAFFORDABLE],
        [Availability.COOLING, Availability.NOT_ITS_TURN],
    ]
    b.kill()
    assert scene.game.list_readiness(Shatter)[1].state is Availability.OWNER_DEAD


def test_a_forecasts_chance_is_that_at_the_roll():
    scene, _, foe = duel(WARRIOR, stamina=1)
    forecaster = Forecaster(scene.variant, scene.game)
    assert [forecaster.of(each, foe).chance for each in (Attack, Bash, Crash)] == [85, 77, 67]


def test_a_forecast_spans_dice_that_pull_both_ways():
    class Gamble(ActiveAbility):
        def activate(self, character):
            if character.spell_attack(self.target, 12, FLAME) and self.dice.roll(6) == 6:
                self.target.take_damage(5, FLAME)

    scene, _, foe = duel(Gamble)
    assert Forecaster(scene.variant, scene.game).of(Gamble, foe).damage == (11, 17)


def test_a_shortfall_of_stamina_kills_once_so_twist_fate_heals_by_the_new_maximum():
    scene, warrior, foe = duel(WARRIOR, FATE, stamina=0, health=5)
    scene.use(warrior, Crash, on=foe, rolls=[MISSES])
    assert (warrior.health, warrior.max_health) == (6, 13)
