"""What a designer may write beyond the six roles, and the mistakes that are refused."""

import re
from pathlib import Path

import pytest

from rulewright import Param, Variant
from rulewright.chronicle import (
    ATTACK,
    GREATAXE,
    MAGE,
    MANA,
    SLASH,
    STRENGTH,
    ActiveAbility,
    Attack,
    Countdown,
    Encounter,
    Firebolt,
    Price,
    Status,
    WeaponAttack,
)
from rulewright.chronicle.screens.cards import cards, rules_text
from rulewright.chronicle.testing import HITS, Scene, load_file, member
from rulewright.engine.errors import RulewrightError

tricks = load_file(Path(__file__).parent / "designs" / "tricks.py")


def trio(*kit, foe=(), **foes):
    scene = Scene(red=[member(*kit, at=(0, 0)), member(at=(1, 1))], blue=[member(*foe, at=(1, 0), **foes)])
    scene.next_turn_of(scene.characters[0])
    return scene, *scene.characters


def test_an_ability_may_be_its_own_only_rule():
    scene, rogue, _, foe = trio(tricks.ROGUE)
    assert rules_text(scene.variant, cards(scene.game)[1].ability) == "Throw your newest item."
    scene.use(rogue, tricks.Lob, on=foe)
    scene.use(rogue, tricks.Lob, on=foe)
    scene.next_turn_of(rogue)
    assert (foe.health, rogue.health, tricks.Lob in scene.offered()) == (31 - 8 - 3, 31, False)


def test_what_an_ability_holds_by_itself_stays():
    class Flex(ActiveAbility):
        def activate(self, character):
            character.boost(STRENGTH, 2)

    scene, hero, _, foe = trio(Flex)
    scene.use(hero, Flex, on=foe)
    scene.next_turn_of(hero)
    hero.kill()
    assert scene.told(tricks.MAX_HEALTH_RISES) == ["red 1's maximum health rose by 6"]
    assert hero.stat(STRENGTH) == 5, "and is given back when its owner dies"


def test_what_an_ability_sets_up_for_the_next_attack_does_not_hear_its_own():
    class Primed(Status):
        on = ATTACK

        def notify(self, event):
            self.end()

    class Feint(ActiveAbility):
        def activate(self, character):
            character.add(Primed)

    scene, hero, _, foe = trio(Feint)
    scene.use(hero, Feint, on=foe)
    assert hero.has(Primed)
    scene.use(hero, Attack, on=foe, rolls=[HITS, 1])
    assert not hero.has(Primed)


def test_a_status_may_be_its_own_countdown():
    class Dazed(Status, Countdown):
        turns = 2

    class Daze(ActiveAbility):
        def activate(self, character):
            self.target.add(Dazed)

    scene, hero, _, foe = trio(Daze)
    scene.use(hero, Daze, on=foe)
    dazed = []
    for _ in range(3):
        scene.next_turn_of(foe)
        dazed.append(foe.has(Dazed))
    assert dazed == [True, True, False]


def test_a_ready_rule_takes_its_numbers_from_its_ability():
    class Cleave(ActiveAbility):
        cost, bonus = Param(3), Param(2)

        class Cost(Price):
            """Using it costs {cost} mana."""

        class Blow(WeaponAttack):
            """Make a weapon attack +{bonus}."""

    scene, hero, _, foe = trio(MAGE, Cleave)
    scene.use(hero, Cleave, on=foe, rolls=[HITS, 1])
    assert (hero.amount(MANA), foe.health) == (10 - 3, 31 - 7 - 2)


def test_items_pass_between_packs():
    scene, thief, _, foe = trio(tricks.Pickpocket, foe=[tricks.ROGUE])
    scene.use(thief, tricks.Pickpocket, on=foe, rolls=[2])
    assert [[item.name for item in each.find(tricks.Pack).items] for each in (thief, foe)] == [["bomb"], ["rock"]]


def test_a_status_has_the_fields_it_was_given_when_it_is_activated():
    scene, rogue, _, foe = trio(tricks.ROGUE)
    scene.use(rogue, tricks.Sap, on=foe)
    strengths = []
    for _ in range(3):
        scene.next_turn_of(foe)
        strengths.append(foe.stat(STRENGTH))
    assert strengths == [3, 3, 5]


def test_a_trap_waits_on_its_square():
    scene, rogue, _, foe = trio(tricks.ROGUE)
    scene.use(rogue, tricks.SetTrap, on=(2, 0))
    scene.walk(foe, (2, 0))
    assert (foe.health, rogue.has(tricks.Trap)) == (26, False)


def test_an_override_may_turn_damage_or_an_attack_on_someone_else():
    scene, jester, friend, foe = trio(tricks.JESTER)
    scene.use(jester, tricks.Taunt)
    scene.use(foe, Attack, on=friend, rolls=[HITS, 1])
    assert (jester.health, friend.health) == (27, 31)
    friend.take_damage(10, SLASH)
    friend.teleport(tricks.Square(0, 1))
    friend.take_damage(1, SLASH)
    assert (jester.health, friend.health) == (26, 21)


def test_a_character_may_take_anothers_role_for_a_while():
    scene, jester, _, foe = trio(tricks.JESTER, foe=[MAGE], weapon=GREATAXE)
    own = list(jester.abilities())
    scene.use(jester, tricks.Mimic, on=foe)
    assert (list(jester.abilities()), jester.weapon) == (list(foe.abilities()), GREATAXE)
    jester.remove(tricks.Disguised)
    assert (list(jester.abilities()), jester.knows(Firebolt)) == (own, False)


def test_a_kill_may_give_another_action_and_a_death_a_last_blow():
    scene, jester, _, foe = trio(tricks.Harvest, foe=[tricks.Harvest], health=1)
    scene.use(jester, Attack, on=foe, rolls=[HITS, 1])
    assert (foe.alive, jester.health, scene.game.turn.may_act) == (False, 29, True)


def test_the_dying_take_no_more_damage():
    scene, hero, _, foe = trio(tricks.Harvest, foe=[tricks.Harvest], health=1)
    hero.take_damage(31, SLASH)
    assert (hero.alive, foe.alive) == (False, False)
    assert [told for told in scene.told(tricks.TAKE_DAMAGE) if "red 1" in told] == ["red 1 took 31 slash damage"]


def test_a_group_is_a_sequence_from_which_the_dead_drop_out():
    _, hero, friend, foe = trio()
    near = foe.enemies(1)
    assert (list(near), near[-1], len(near), foe in near) == ([hero, friend], friend, 2, False)
    assert (near.without(hero.bit).random(), near.nearest(friend.square), bool(hero.allies(1))) == (
        friend,
        friend,
        False,
    )
    hero.kill()
    assert (list(near), near[0], hero in near) == ([friend], friend, False)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("range = Param(3)", "line 3: Zap: give its range as `reach`"),
        ("def activate(self, c): self.target.health -= 3", "line 3: Zap: setting `health` would publish no event"),
        (
            "size = Param(1)\n class Grows(Rule):\n  def activate(self, c): c.heal(self.size)\n"
            "class Big(Zap):\n size = Param(2)",
            "line 7: Big: its rule Grows would still read zap.size",
        ),
        ("target = ALLY", "line 3: Zap: write `targets = ENEMY`"),
        ("fail = Param(3)", "line 3: Zap: `fail` is the name of one of a rule's methods"),
        ("class Once(Rule):\n  end: int", "line 4: Zap.Once: `end` is the name"),
        ("class Once(Rule):\n  used: bool\n  def allows(self, c): return not self.used", "cannot read `self.used`"),
        ("def allows(self, c): return self.owner.alive", "there is no `self.owner` yet. Use `character`"),
        ("class Cost(Price): cost = 1\n def activate(self, c): pass", "would keep its rules from running"),
        ("class Cost(Price): price = Param(3)", "line 3: Zap.Cost: a Price needs its `cost`"),
        ("class Wait(Cooldown): turns = Param(3)", "a Cooldown needs its `cooldown`"),
        ("class Bolt(SpellAttack): damage = 3", "a SpellAttack needs its `base`"),
        ("class Ward:\n  def activate(self, c): pass", "Zap.Ward must derive from the Rule"),
        ("def notify(self, event): pass", "line 3: Zap: its `notify` would never be called"),
        ("on = HEAL\n def hear(self, event): pass", "line 3: Zap: it waits for an event, but has no `notify"),
        ("on = [HEAL, MOVE]\n def notify(self, event): event.cancel()", "too late to change or cancel the event"),
        ("on = TAKE_DAMAGE\n def notify(self, event): event.amount -= 1", "Write `overrides`"),
        ("def allows(self, c): c.health > 9", "`allows` must return its answer"),
        ("def allows(self, c): return self.dice.chance(50)", "it must roll nothing"),
    ],
)
def test_a_class_that_would_misbehave_in_silence_is_refused(tmp_path, body, told):
    (tmp_path / "zap.py").write_text(f"from rulewright.chronicle import *\nclass Zap(ActiveAbility):\n {body}\n")
    with pytest.raises(RulewrightError, match=re.escape(told)):
        Variant(Encounter, include=[tmp_path / "zap.py"])
