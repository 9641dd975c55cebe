"""That `greedy` finds out from the rules what an ability does. It has never met those that are written here."""

import pytest

from rulewright import simulate, solve
from rulewright.chronicle import (
    ACTIVATE_ABILITY,
    BERSERKER,
    FLAME,
    MAGE,
    SELF,
    START_TURN,
    STRENGTH,
    TOXIN,
    ActiveAbility,
    Countdown,
    Mend,
    Rule,
    Status,
)
from rulewright.chronicle.bots import Greedy
from rulewright.chronicle.testing import Scene, member


class Bomb(ActiveAbility):
    def activate(self, character):
        character.take_damage(100, FLAME)


class Fizzle(ActiveAbility):
    reach = 5

    def activate(self, character):
        if self.dice.chance(60):
            character.take_damage(3, FLAME)


class Poisoned(Status):
    unique = True


class Venom(ActiveAbility):
    class Bites(Rule):
        def activate(self, character):
            self.target.add(Poisoned)

    class Works(Rule):
        during, on = Poisoned, START_TURN

        def notify(self, event):
            self.owner.take_damage(8, TOXIN, self.source)


class Binge(Venom):
    targets = SELF


class Stunned(Status):
    unique = True


class Stun(ActiveAbility):
    class Strikes(Rule):
        def activate(self, character):
            self.target.add(Stunned)

    class Stops(Rule):
        during, overrides = Stunned, ACTIVATE_ABILITY

        def notify(self, event):
            event.cancel()

    class Passes(Countdown):
        during, turns = Stunned, 3


class Flex(ActiveAbility):
    targets, free = SELF, True

    def activate(self, character):
        character.change_stat(STRENGTH, 1)


def used_in_one_turn(red, blue):
    scene, bot = Scene(red=red, blue=blue), Greedy()
    bot.dice = scene.variant.empty().dice
    while scene.game.turn.is_open():
        scene.game.turn.play(bot.choose(scene.variant.copy_of(scene.game, 0)))
    return scene, [line.partition(" used ")[2] for line in scene.told(ACTIVATE_ABILITY)]


def test_it_backs_away_to_its_range_before_it_casts():
    scene, used = used_in_one_turn([member(MAGE, at=(4, 3), mana=3)], [member(BERSERKER, at=(5, 3))])
    assert (scene.actor.distance(scene.characters[1]), used) == (4, ["Firebolt on blue 1"])


def test_it_finishes_off_the_hurt():
    _, used = used_in_one_turn([member(MAGE, at=(4, 3), mana=3)], [member(at=(5, 3)), member(at=(0, 3), health=5)])
    assert used[0].endswith("on blue 2")


@pytest.mark.parametrize(("health", "expected"), [(31, []), (10, ["Mend on red 2"])])
def test_it_heals_only_the_hurt(health, expected):
    red = [member(Mend, at=(0, 0)), member(at=(1, 0), health=health)]
    assert used_in_one_turn(red, [member(at=(8, 6)), member(at=(8, 5))])[1] == expected


@pytest.mark.parametrize("ability", [Bomb, Fizzle, Binge])
@pytest.mark.parametrize(("x", "expected"), [(1, ["Attack on blue 1"]), (8, [])])
def test_it_never_harms_itself_for_nothing(ability, x, expected):
    assert used_in_one_turn([member(ability, at=(0, 0))], [member(at=(x, 0))])[1] == expected


@pytest.mark.parametrize("ability", [Venom, Stun])
def test_it_uses_an_ability_whose_effect_comes_later(ability):
    _, used = used_in_one_turn([member(ability, at=(0, 0))], [member(BERSERKER, at=(1, 0))])
    assert used == [f"{ability.__name__} on blue 1"]


def test_it_uses_a_free_ability_first_and_still_ends_its_turn():
    _, used = used_in_one_turn([member(Flex, at=(0, 0))], [member(at=(1, 0))])
    assert set(used[:-1]) == {"Flex"} and used[-1] == "Attack on blue 1"


def test_its_trials_leave_its_copy_as_it_was():
    scene, bot = Scene(red=[member(MAGE, at=(0, 0))], blue=[member(BERSERKER, at=(3, 0))]), Greedy()
    view, bot.dice = scene.variant.copy_of(scene.game, 0), scene.variant.empty().dice
    assert bot.choose(view) == bot.choose(view)
    assert [(each.health, each.square) for each in view.characters] == [(31, (0, 0)), (31, (3, 0))]


def test_it_beats_random_from_either_side():
    assert simulate("chronicle", players="greedy,random", games=500, seed=1).outcomes["red"].low > 0.85
    assert simulate("chronicle", players="random,greedy", games=500, seed=1).outcomes["blue"].low > 0.85


@pytest.mark.slow
def test_the_solver_follows_the_same_greedy_that_is_simulated():
    teams = [
        {"name": name, "members": [{"name": name, "roles": [role], "at": [x, 0], "health": 14}]}
        for name, role, x in (("a", "mage", 0), ("b", "purger", 6))
    ]
    options = {"setup": {"map": ".......", "teams": teams}, "players": "greedy"}
    rate = simulate("chronicle", games=20_000, seed=1, **options).outcomes["a"]
    assert solve("chronicle", **options).value == pytest.approx(rate.rate, abs=2 * (rate.high - rate.rate))
