"""Content that an encounter does not name costs it nothing, and never displaces a designer's own."""

import gzip
from pathlib import Path

import pytest

import rulewright
from rulewright import SetupError, Variant
from rulewright.chronicle import DREADAXE, RHYTHM, ROGUE, Blight, Daze, Encounter, Smite
from rulewright.engine.files import load_file

HERE = Path(__file__).parent
OWN = '''
from rulewright.chronicle import *

STAMINA = Resource("stamina", 9, full=True)


class Daze(ActiveAbility):
    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(2)

    def worth(self, character, target):
        return super().worth(character, target) + character.expected_weapon_damage(target)


ROGUE = Role("rogue", Daze, resource=STAMINA)
'''


def duel(red, blue=None, **options):
    members = ({"name": "A", "at": [0, 0]} | red, {"name": "B", "at": [1, 0]} | (blue or {"roles": ["mage"]}))
    teams = [{"name": name, "members": [each]} for name, each in zip(("red", "blue"), members, strict=True)]
    return Variant(Encounter, setup={"map": "..", "teams": teams}, **options)


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    return tmp_path / "own.py"


def test_the_skirmish_has_none_of_the_further_content_even_with_a_file_that_imports_every_name(own):
    for variant in (Variant(Encounter), Variant(Encounter, include=[own])):
        assert not {Blight, Daze} & set(variant.catalogue.kinds)
        assert "longbow.base" not in variant.params


@pytest.mark.parametrize(
    "named", [{"roles": ["Fate"]}, {"abilities": ["daze"]}, {"weapon": "rapier"}, {"equipment": ["warhorse"]}]
)
def test_naming_any_of_it_brings_in_all_of_it_after_the_skirmishs_abilities(named):
    few, many = Variant(Encounter), duel({"roles": ["mage"]} | named)
    assert many.catalogue is few.with_extras().catalogue
    assert list(many.template.abilities)[: len(few.template.abilities)] == list(few.template.abilities)


def test_its_parameters_can_be_set_in_any_encounter_and_a_slip_gets_a_suggestion():
    assert Variant(Encounter, set={"blight.base": 3}).values["blight.base"] == 3
    assert Variant(Encounter).with_values({"blight.base": 3}).template.value(Blight.Bolt.base) == 3
    with pytest.raises(SetupError, match="Did you mean ranger"):
        duel({"roles": ["rangr"]})


@pytest.mark.parametrize("foe", ["mage", "warrior"])
def test_a_designers_own_names_are_kept(own, foe):
    theirs = load_file(own)
    variant = duel(
        {"roles": ["rogue"], "resources": {"stamina": 7}},
        {"roles": [foe], "abilities": ["daze"]},
        include=[own],
        set={"daze.cooldown": 4},
    )
    rogue, other = variant.start().characters
    assert (rogue.role, rogue.amount(theirs.STAMINA), rogue.limit(theirs.STAMINA)) == (theirs.ROGUE, 7, 9)
    assert rogue.knows(theirs.Daze) and other.knows(theirs.Daze)
    assert variant.sentence(theirs.Daze.Cools) == "Cooldown 4."
    assert variant.with_extras().template.lineup_choices().count("rogue") == 1


def test_ours_then_keep_their_numbers_under_other_names(own):
    variant = duel({"roles": ["warrior"]}, include=[own], set={"builtin.stamina.limit": 6})
    assert (variant.values["stamina.limit"], variant.values["builtin.daze.cooldown"]) == (9, 5)
    assert variant.start().characters[0].limit(rulewright.chronicle.STAMINA) == 6
    assert variant.sentence(Daze.Cools) == "Cooldown 5."


def test_the_balanced_preset_sets_what_the_game_has_and_the_rest_once_that_joins():
    few = Variant(Encounter, preset="balanced")
    assert few.catalogue is Variant(Encounter).catalogue and few.values["stand_off"] > 0
    assert few.with_extras().changed_values() == Encounter.presets["balanced"]


def test_the_balanced_preset_leaves_a_designers_parameter_of_the_same_name_alone(tmp_path):
    (tmp_path / "own.py").write_text(
        OWN.replace("Daze", "Recruit").replace("cooldown = Param(2)", "cooldown, cost = Param(2), Param(1)")
    )
    variant = Variant(Encounter, preset="balanced", include=[tmp_path / "own.py"])
    assert variant.values["recruit.cost"] == 1
    assert variant.with_extras().values["builtin.recruit.cost"] == Encounter.presets["balanced"]["recruit.cost"]


@pytest.mark.parametrize("name", Encounter.setups)
def test_each_ready_encounter_plays_to_its_end(name):
    assert (
        rulewright.simulate("chronicle", setup=name, games=1, seed=1, interpreted=True).outcomes["unfinished"].count
        == 0
    )


@pytest.mark.parametrize("name", ["skirmish-greedy", "crossroads-random", "newcomers-random"])
def test_a_replay_of_the_first_release_still_verifies(name, tmp_path):
    """The first has a warp who attacks and then vanishes, and the last has a designer's abilities, named by slot."""
    (tmp_path / "old.json").write_bytes(gzip.decompress((HERE / "replays" / f"{name}.json.gz").read_bytes()))
    include = [HERE.parents[1] / "examples" / "chronicle" / "more_roles.py"] * name.startswith("newcomers")
    assert rulewright.replay(tmp_path / "old.json", verify=True, include=include).difference is None


LADEN = {
    "roles": ["chronicler", "purger", "rogue"],
    "stats": {"will": 7},
    "health": 40,
    "resources": {"rhythm": 2},
    "weapon": "rapier",
    "equipment": ["warhorse", "dreadaxe", "longbow"],
    "abilities": ["Blight"],
}


def test_the_present_lineup_is_the_very_same_setup():
    variant = duel(LADEN)
    assert variant.template.with_lineup(variant.template.lineup()) == variant.table


def test_another_first_role_keeps_all_else_that_the_member_can_still_hold():
    variant = duel(LADEN, set={"rogue.health": -1})
    a = variant.with_setup(variant.template.with_lineup([["rogue"], ["mage"]])).start().characters[0]
    assert (a.role, a.knows(Smite), a.knows(Blight), a.amount(RHYTHM)) == (ROGUE, True, True, 2)
    assert (a.health, a.weapon.name, list(a.stowed), a.accessory.name) == (37, "rapier", [DREADAXE], "warhorse")


def test_each_feature_can_be_played_without_in_that_one_member():
    variant = duel(LADEN, {"roles": ["purger"]})
    features = [each for each in variant.template.list_features() if each.without is not None]
    assert {each.kind.__name__ for each in features if each.holder == "B"} == {"Smite", "Mend", "Revelation", "Aegis"}
    for feature in features:
        holders = variant.with_setup(feature.without).start().characters
        kept = {other.holder for other in features if other.kind is feature.kind} - {feature.holder}
        assert {str(each) for each in holders if each.knows(feature.kind)} == kept
