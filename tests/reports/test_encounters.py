import pytest

import rulewright

ABILITIES = '''
from rulewright.chronicle import FLAME, START_TURN, ActiveAbility, Param, PassiveAbility, Price, Rule


class Slay(ActiveAbility):
    """Kill the target."""

    reach = Param(9)

    def activate(self, character):
        self.target.take_damage(999, FLAME, character)


class Bomb(ActiveAbility):
    """Deal 100 flat damage to yourself."""

    def activate(self, character):
        character.take_damage(100, FLAME, character)


class Wish(ActiveAbility):
    class Cost(Price):
        """Using it costs {cost} mana."""

        cost = Param(500)


class Fever(PassiveAbility):
    class Burns(Rule):
        """As your turn starts, take 8 damage."""

        on = START_TURN

        def notify(self, event):
            self.owner.take_damage(8, FLAME, self.owner)
'''


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    (file := tmp_path_factory.mktemp("abilities") / "abilities.py").write_text(ABILITIES)

    def options(red, blue):
        members = [{"name": "A", "at": [0, 0]} | red], [{"name": "B", "at": [3, 0]} | blue]
        teams = [{"name": name, "members": each} for name, each in zip(("red", "blue"), members, strict=True)]
        return {"setup": {"map": ".....", "teams": teams}, "include": [file], "players": "greedy", "seed": 1}

    return options


@pytest.mark.slow
def test_an_edge_that_survives_an_exchange_of_lineups_is_put_down_to_the_seat(duel):
    slayers = duel({"roles": ["mage"], "abilities": ["Slay"]}, {"roles": ["warlock"], "abilities": ["Slay"]})

    made = rulewright.report("chronicle", games=200, trials=8, **slayers)

    assert made.seating.lineups_rotated["red"].rate > 0.95
    assert [cause.kind for cause in made.causes if cause.kind in ("seat", "lineup")] == ["seat"]


def test_lint_tells_an_unwanted_an_unaffordable_and_a_harmful_ability_apart(duel):
    options = duel({"roles": ["mage"], "abilities": ["Bomb", "Wish", "Fever"]}, {"roles": ["mage"]})

    found = rulewright.lint("chronicle", games=1_000, **options).findings

    def codes(name):
        return [each.code for each in found if name in each.summary]

    assert (codes("Bomb"), codes("Wish"), codes("Fever")) == (["never-chosen"], ["never-affordable"], ["harmful"])
