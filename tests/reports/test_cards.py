from pathlib import Path

import pytest

import rulewright

GUILD = Path(__file__).parent / "designs" / "guild.py"


def test_the_card_that_decides_games_is_named_with_nothing_declared():
    made = rulewright.report(GUILD, set={"mill.points": 9}, minutes=0.02, seed=1)

    assert [(each.name, each.holder, each.verdict) for each in made.worths if each.decisive] == [
        ("Mill", "buy", "strong")
    ]
    assert made.too_strong[0].startswith("Mill (buy) is too strong") and made.too_strong[0] in made.html()


def test_a_card_that_only_winners_can_afford_is_not_taken_for_a_strong_one():
    made = rulewright.report(GUILD, players="random", seed=1)
    trophy = next(each for each in made.worths if each.name == "Trophy")

    assert max(made.usage.abilities, key=lambda each: each.choices.wins.rate).name == "Trophy"
    assert trophy.by_skill["random"].rate < 0 and made.too_strong == []


def test_a_bot_that_need_not_keep_to_the_menu_measures_no_card(tmp_path):
    (tmp_path / "miller.py").write_text(
        "from rulewright import Bot\nclass Miller(Bot):\n def choose(self, view): return view.action_at(3)\n"
    )

    assert rulewright.report(GUILD, players=tmp_path / "miller.py", games=100, seed=1).worths == []


@pytest.mark.slow
def test_in_a_game_of_questions_a_card_is_barred_where_it_is_bought_and_not_where_it_is_trashed():
    made = rulewright.report(GUILD.with_name("market.py"), set={"mill.points": 6}, minutes=0.02, seed=1)

    assert {each.holder for each in made.worths} == {"Buy a card"}
    assert [each.name for each in made.worths if each.decisive] == ["Mill"]
    assert made.worths[0].by_skill["mcts"].rate == pytest.approx((6 - 2) * (3 + 2 + 1), abs=3)
