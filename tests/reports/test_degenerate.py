from pathlib import Path

import pytest

import rulewright

SIEGE = Path(__file__).parent / "designs" / "siege.py"
PATIENT = """
from rulewright import Bot

class Patient(Bot[Siege, Move]):
    guides_search = True

    def choose(self, view):
        return Move.WAIT
"""


def found(values, **options):
    options = options or {"players": "random", "games": 5_000}
    findings = rulewright.lint(SIEGE, set=values, seed=1, **options).findings
    return {code: [each.summary for each in findings if each.code == code] for code in {each.code for each in findings}}


@pytest.mark.parametrize("options", [{}, {"minutes": 0.01}])
def test_a_sound_duel_has_no_findings(options):
    assert found({}, **options) == {}


def test_a_matchup_that_is_always_won_is_found_although_the_setup_lacks_it():
    findings = found({"wand": 30})

    assert list(findings) == ["always-won"]
    assert sorted(each.partition(" in ")[0] for each in findings["always-won"]) == [
        "wand beats spear",
        "wand beats sword",
    ]
    assert "always-won" not in found({"wand": 24})


def test_a_setup_that_is_always_won_is_found():
    (summary,) = found({"charm.bonus": -30})["always-won"]

    assert summary.startswith("The second seat wins 4,99") and summary.endswith("the setup decides the game.")


def test_a_character_that_cannot_be_targeted_is_named():
    assert found({"cloaked": 1}) == {
        "untargetable": ["Bo can be targeted at none of its enemies' decisions, under random play."]
    }


@pytest.mark.parametrize("options", [{"minutes": 0.01}, {"players": "mcts", "games": 50}])
def test_a_stand_off_is_found_where_good_players_wait(options):
    values = {"strike.chance": 5, "strike.riposte": 100} | ({"mcts.simulations": 50} if "players" in options else {})

    assert "never end" in found(values, **options)["stand-off"][0]
    assert "stand-off" not in found({"strike.chance": 5, "strike.riposte": 100})


@pytest.mark.slow
def test_a_stand_off_is_found_although_the_trained_player_that_leads_finishes_its_games(tmp_path):
    game, bold = tmp_path / "siege.py", {"strike.chance": 30, "strike.riposte": 0}
    game.write_text(SIEGE.read_text().replace("Param(30, most=100), Param(0,", "Param(10), Param(13,") + PATIENT)
    rulewright.train(game, out=tmp_path / "siege.player", games=2_000, seed=1, set=bold)
    result = rulewright.lint(game, set={"trained.simulations": 1}, seed=1, minutes=0.002)  # Too few for mcts to lead.

    assert result.players[0] == "trained"
    assert [each.code for each in result.findings if "under mcts play" in each.summary] == ["stand-off"]


def test_an_ability_whose_holder_does_better_without_it_is_found():
    (summary,) = found({"charm.bonus": -15})["harmful"]

    assert summary.startswith("Ada does better without Charm.")
    assert "harmful" not in found({"charm.bonus": 15})


def test_an_ability_that_is_never_affordable_is_told_from_one_that_is_unwanted(tmp_path):
    (tmp_path / "plain.py").write_text(
        "from rulewright import Bot\nclass Plain(Bot):\n def choose(self, view): return view.action_at(0)\n"
    )

    assert found({"storm.cost": 1}) == {
        "never-affordable": ["Storm was never ready and affordable in 5,000 games of random play."]
    }
    (summary,) = found({}, players=tmp_path / "plain.py", games=500)["never-chosen"]
    assert summary.startswith("Storm was never chosen") and "though it was affordable" in summary


def test_a_report_measures_what_an_ability_is_worth_by_taking_it_away():
    options = {"players": "random", "seed": 1}
    made = rulewright.report(SIEGE, set={"charm.bonus": 40}, **options)
    rates = [rulewright.simulate(SIEGE, set={"charm.bonus": n}, **options).outcomes["first"].rate for n in (40, 0)]

    (charm,) = made.worths
    assert charm.by_skill["random"].low < rates[0] - rates[1] < charm.by_skill["random"].high
    assert charm.verdict == "strong" and made.too_strong[0].startswith("Charm (Ada) is too strong")


def test_each_game_s_report_has_a_page_of_its_own(cli, faire, tmp_path):
    (tmp_path / "wands.toml").write_text('arms = [["wand"], ["wand"]]')
    for game in ((SIEGE,), (faire,), (SIEGE, "--setup", "wands.toml")):
        assert cli("report", *game, "--players", "random", "--games", 50, "--trials", 0).status == 0

    pages = {page.name for page in tmp_path.glob("*.html")}
    assert pages == {"siege-report.html", "faire-report.html", "siege-wands-report.html"}
