import pytest

from rulewright import Game, InputError, List, Variant
from rulewright.engine.errors import DefinitionError


def test_set_beats_the_file_which_beats_the_preset(tmp_path):
    (tmp_path / "s.toml").write_text("[set]\ndies_at = 5\nhp = 60\n")
    game = Variant("codefest", preset="original", setup=tmp_path / "s.toml", set={"hp": 70}).template
    assert (game.max_refunds, game.dies_at, game.hp) == (-1, 5, 70)


def test_names_are_matched_whatever_their_case_and_spaces():
    game = Variant(" CodeFest", preset="ORIGINAL", set={" HP ": " 70", "first_weapon": "Fire"}).template
    assert (game.dies_at, game.hp, game.first_weapon) == (0, 70, 1)


def test_a_setup_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "s.toml").write_bytes(b"\xef\xbb\xbf[Set]\r\nGoal = 7 \r\n")
    assert Variant("pig", setup=tmp_path / "s.toml").template.goal == 7


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gaol": 1}, "Did you mean goal"),
        ({"goal": 0}, "goal must be from 1 to"),
        ({"seats": 9}, "seats must be from 1 to 8, not 9"),
        ({"goal": "1.5"}, "whole number"),
        ({"goal": True}, "whole number"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_cause(values, message):
    with pytest.raises(InputError, match=message):
        Variant("pig", set=values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[set", "not valid TOML"),
        (b"\xff\xfe[\x00", "not UTF-8"),
        (b"colour = 1", "no setting called 'colour'"),
        (b"set = 3", "must be a table"),
    ],
)
def test_a_bad_setup_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"s.toml.*{message}"):
        Variant("pig", setup=tmp_path / "s.toml")


def test_a_field_that_cannot_be_stored_is_named():
    class WithDict(Game[int]):
        seen: dict

    class WithoutSize(Game[int]):
        cards: List[int]

    with pytest.raises(DefinitionError, match=r"test_variants.py, line \d+: the field WithDict.seen must say what it"):
        Variant(WithDict)
    with pytest.raises(DefinitionError, match="needs a size"):
        Variant(WithoutSize)


def test_a_changed_parameter_gives_the_setup_that_a_fresh_variant_would_have():
    base = Variant("chronicle")
    for values in ({"firebolt.base": 20}, {"toughness.base": 9}, {"firebolt.base": 1, "mana.limit": 3}):
        changed, fresh = base.with_values(values), Variant("chronicle", set=values)
        assert changed.empty()._world.cells == fresh.empty()._world.cells != base.empty()._world.cells
        assert changed.outcomes == fresh.outcomes
