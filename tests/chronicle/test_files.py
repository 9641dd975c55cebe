"""Encounter files, a designer's own files, and lineups."""

from pathlib import Path

import pytest

from rulewright import InputError, RulewrightError, Variant
from rulewright.chronicle import (
    MAGIC,
    MANA,
    RAGE,
    Armageddon,
    Attack,
    Dominate,
    Dreadbolt,
    Encounter,
    Firebolt,
    Frostbolt,
    Gut,
    RaiseDead,
    Shatter,
    TelekineticShield,
    Thunderbolt,
    Wrath,
)
from rulewright.chronicle.testing import HITS, Scene, load_file, member

PLAIN_RULES = Path(__file__).parent / "designs" / "plain_rules.py"
MAP = "....\n.#..\n...."
FILE = f'''map = """
{MAP}
"""

[[teams]]
name = "red"
members = [
  {{ name = "Ash", roles = ["berserker"], at = [0, 1] }},
  {{ name = "Wren", roles = ["mage"], at = [0, 2], stats = {{ intellect = 7 }} }},
]

[[teams]]
name = "blue"
members = [{{ name = "Moth", roles = ["warlock", "psion"], at = [3, 2] }}]

[set]
"thunderbolt.cost" = 5
'''


def load(tmp_path, text):
    path = tmp_path / "fight.toml"
    path.write_bytes(text.encode())
    return Variant(Encounter, setup=path)


def sheets(variant):
    return [
        (str(each), each.square, each.team, list(each.abilities()), each.stat(MAGIC))
        for each in variant.start().characters
    ]


def test_an_empty_file_is_refused_and_one_with_only_parameters_is_the_default_encounter(tmp_path):
    with pytest.raises(InputError, match="the file is empty"):
        load(tmp_path, "\n")
    assert len(sheets(load(tmp_path, "[set]\nmax_rounds = 5"))) == 6


def test_an_accent_reads_the_same_however_it_is_stored(tmp_path):
    assert sheets(load(tmp_path, FILE.replace("Wren", "Wre\u0301n")))[1][0] == "Wr\u00e9n"


def test_an_encounter_file_gives_the_map_the_teams_and_parameters(tmp_path):
    variant = load(tmp_path, FILE)
    assert sheets(variant) == [
        ("Ash", (0, 1), 0, [Attack, Wrath, Gut], 10),
        ("Wren", (0, 2), 0, [Attack, Firebolt, Thunderbolt, Frostbolt, Armageddon], 12),
        ("Moth", (3, 2), 1, [Attack, Dreadbolt, RaiseDead, Shatter, TelekineticShield, Dominate], 10),
    ]
    assert (list(variant.outcomes.values()), variant.values["thunderbolt.cost"]) == (
        ["red", "blue", "draw", "unfinished"],
        5,
    )


def test_a_file_reads_the_same_with_crlf_a_byte_order_mark_other_case_and_stray_spaces(tmp_path):
    untidy = (
        FILE.replace(".#..", "  .#.. ")
        .replace('"mage"', '" Mage"')
        .replace("roles", "Roles")
        .replace("intellect", "INTELLECT")
    )
    assert sheets(load(tmp_path, "\ufeff" + untidy.replace("\n", "\r\n"))) == sheets(load(tmp_path, FILE))


def test_with_no_file_it_is_three_a_side_with_all_six_roles():
    game = Variant(Encounter, setup={"set": {"fury.gain": 3}}).template
    assert [len(team) for team in game.lineup()] == [3, 3]
    assert sorted(game.lineup()[0] + game.lineup()[1]) == sorted(game.lineup_choices())


@pytest.mark.parametrize("name", Encounter.setups)
def test_each_ready_encounter_starts(name):
    assert not Variant(Encounter, setup=name).start().over


CROWD = ", ".join(f'{{ name = "M{n}", roles = ["mage"], at = [{n}, 0] }}' for n in range(30))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"mage"', '"maje"', "team red, Wren: There is no role called 'maje'. Did you mean mage"),
        ("stats =", "stat =", "team 1 (red), member 2 (Wren): There is no key called 'stat'. Did you mean stats"),
        ("map =", "mapp =", "There is no key called 'mapp'. Did you mean map?"),
        ("intellect", "wit", "team red, Wren: There is no stat called 'wit'"),
        ("= 7", '= "7"', "member 2 (Wren), stats, intellect: it should be a valid integer, not '7'."),
        ("= 7", "= 70000", "intellect: it should be less than or equal to 10000"),
        (
            "[0, 2]",
            "[0, 1]",
            "team red: Wren starts at [0, 1], where Ash already stands. The nearest free square is [0, 0].",
        ),
        ("[0, 2]", "[1, 1]", "Wren starts at [1, 1], which is a wall. The nearest free square is [1, 0]."),
        ("[0, 2]", "[-1, 2]", "which is off the map: x runs from 0 to 3, and y from 0 to 2"),
        ("[0, 2]", "[0]", "member 2 (Wren), at: there must be at least 2, not 1."),
        ("[0, 2]", "[0.5, 2]", "at, item 1: it should be a valid integer, not 0.5."),
        (", at = [3, 2]", "", "team 2 (blue), member 1 (Moth), at: this key is missing."),
        (".#..", ".#.", "map: row 2 (y = 1) has 3 squares, but the first has 4."),
        (".#..", ".X..", "map: there is 'X' at [1, 1]."),
        (MAP, "", "map: it is empty."),
        (MAP, "." * 31, "map: it is 31 x 1, and the limit is 30 wide by 25 tall."),
        (
            'members = [{ name = "Moth',
            f'members = [{CROWD}, {{ name = "Moth',
            "there are 33 characters, and the limit is 32.",
        ),
        ('["mage"]', '["mage", "psion", "warp", "purger", "warlock"]', "roles: there can be at most 4, not 5."),
        ('["mage"]', '["mage", "MAGE"]', "Wren: a role is listed twice."),
        ('["mage"]', '"mage"', "roles: it should be a valid list, not 'mage'."),
        ('"blue"', '"Red"', "two teams are called red."),
        ('"blue"', '"draw"', "'draw' is the name of an outcome"),
        ('"Moth"', '"ash"', "two characters are called Ash."),
        ('"Moth"', '"\\u001b[2J"', "A name cannot hold control characters"),
        ('[[teams]]\nname = "blue"\nmembers', "[set.more]\nmembers", "There is no parameter"),
        ("at = [0, 1]", "at = [0, 1], health = 40", "Ash: health is 40, but its maximum is 31."),
        ("at = [0, 1]", "at = [0, 1], resources = { rage = 11 }", "Ash: rage is 11, but its limit is 10."),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError) as error:
        load(tmp_path, FILE.replace(old, new))
    assert "fight.toml: " in str(error.value)
    assert message in str(error.value)


def test_a_designers_file_is_listed_in_the_encounter_and_its_role_takes_the_place_of_ours(tmp_path):
    (tmp_path / "my_roles.py").write_bytes(PLAIN_RULES.read_bytes())
    variant = load(tmp_path, 'include = ["my_roles.py"]\n' + FILE)
    theirs = load_file(tmp_path / "my_roles.py")
    assert variant.start().characters[0].role is theirs.BERSERKER
    assert variant.template.lineup_choices() == [
        "mage",
        "berserker",
        "purger",
        "warlock",
        "psion",
        "warp",
        "stormcaller",
    ]


def test_plainly_written_rules_play_as_ours_do():
    theirs = load_file(PLAIN_RULES)
    scene = Scene(
        red=[member(theirs.STORMCALLER, at=(0, 0))],
        blue=[member(theirs.BERSERKER, at=(2, 0), rage=8), member(at=(3, 0))],
    )
    mage, ash, other = scene.characters
    scene.use(mage, theirs.Thunderbolt, on=ash, second=other, rolls=[HITS, 1, 1])
    assert (mage.amount(MANA), ash.health, ash.ai, ash.has(theirs.Berserk), other.health) == (6, 34, True, True, 22)
    scene.use(mage, theirs.Enthrall, on=ash)
    teams = []
    for _ in range(3):
        scene.next_turn_of(ash)
        teams.append(ash.team)
    assert (teams, ash.amount(RAGE), ash.health) == ([0, 0, 1], 0, 22)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('Role("odd", Berserk)', "is no ActiveAbility or PassiveAbility"),
        ('Role("odd", weapon=RAGE)', "needs a Weapon"),
        ("class Odd(Rule):\n    during = Rage", "`during` must be one subclass of Status"),
        (
            "import rulewright\nclass Odd(PassiveAbility):\n    class One(rulewright.Rule): pass",
            "Odd.One must derive from",
        ),
        ("MANY = [Resource(f'r{n}', 1) for n in range(200)]", "resources, and the limit is 200"),
    ],
)
def test_a_designers_mistake_gets_a_message(tmp_path, code, message):
    (tmp_path / "odd.py").write_text(
        f"from rulewright.chronicle import Berserk, PassiveAbility, RAGE, Rage, Resource, Role, Rule\n{code}\n"
    )
    with pytest.raises(RulewrightError, match=message):
        Variant(Encounter, include=[tmp_path / "odd.py"])


def test_a_lineup_changes_each_members_first_role_and_keeps_names_squares_and_stats(tmp_path):
    variant = load(tmp_path, FILE)
    assert variant.template.lineup() == [["berserker", "mage"], ["warlock"]]
    other = variant.with_setup(variant.template.with_lineup([["warp", "psion"], ["mage"]]))
    assert other.template.lineup() == [["warp", "psion"], ["mage"]]
    assert sheets(other)[1] == ("Wren", (0, 2), 0, [Attack, Shatter, TelekineticShield, Dominate], 12)
