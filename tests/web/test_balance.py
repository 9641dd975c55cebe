"""Balance leads to a decision, and a figure to a game."""

import json
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import rulewright
from rulewright.stats.intervals import wilson
from rulewright.web.readings import difference

DESIGNS = Path(__file__).with_name("designs")

SOLITAIRE = """
from rulewright import Game

class Throw(Game[int]):
    seats, menu_size = 1, 1

    def apply(self, action):
        self.reward(0, self.dice.roll(6))
        self.end_game("thrown")
"""


@pytest.fixture(scope="module")
def api(client_of):
    with rulewright.serve([DESIGNS / "toss.py", DESIGNS / "pot.py"], port=0, patience=200) as server:
        yield client_of(server)


def example(api, game, **form):
    key = api("example", {"game": game, **form})["key"]
    return api(f"replays/{key}"), api(f"replays/{key}/file")


def test_the_interval_of_a_difference_is_newcombe_s():
    before, after = ((wins / games, *wilson(wins / games, games)) for wins, games in ((48, 80), (56, 70)))
    assert difference(before, after) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)


@given(*[st.lists(st.floats(-9, 9), min_size=3, max_size=3).map(sorted)] * 2)
def test_a_difference_the_other_way_round_is_its_mirror_image(one, other):
    one, other = ((value, low, high) for low, value, high in (one, other))
    value, low, high = difference(one, other)
    assert difference(other, one) == pytest.approx((-value, -high, -low)) and low <= value <= high


def test_a_setting_is_listed_kept_in_the_address_and_taken_away(tabs, cli, tmp_path):
    page = tabs("/balance/toss")
    page.get_by_label("Find a parameter").fill("need")
    expect(page.locator(".slider:visible")).to_have_count(1)
    page.get_by_label("needed", exact=True).fill("6")
    page.reload()
    expect(page.locator(".changed-list")).to_have_text("needed: 4 → 6")
    expect(page.locator('[data-outcome="first"]')).to_contain_text(re.compile(r"16\.[67].*was (49\.9|50\.0)"))
    command = shlex.split(page.get_by_label("the simulate command", exact=True).inner_text())
    command[2] = Path(command[2]).resolve()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save as a setup file").click()
    by_file = rulewright.simulate(DESIGNS / "toss.py", setup=download.value.path(), seed=1)
    assert cli(*command[1:], "--json").json["outcomes"]["first"] == vars(by_file.outcomes["first"])
    assert by_file.outcomes["first"].rate == pytest.approx(1 / 6, abs=0.02)
    page.get_by_role("button", name="Play with these values").click()
    expect(page.locator(".bar")).to_contain_text(re.compile("Your move.*needed = 6"))
    page.go_back()
    page.get_by_role("button", name="needed: 4 → 6").click()
    expect(page.get_by_label("needed, exactly")).to_have_value("4")


def test_a_saved_setup_keeps_the_map_the_preset_and_the_included_rules(serve, tmp_path):
    examples = Path(__file__).parents[2] / "examples/kerplop"
    form = {"game": "kerplop", "setup": "gauntlet.toml", "set": {"archer.reach": 1}}
    (tmp_path / "saved.toml").write_text(serve(examples / "gauntlet.toml")("setup-file", form)["text"])
    saved = rulewright.Variant("kerplop", setup=tmp_path / "saved.toml")
    chosen = rulewright.Variant("kerplop", setup=examples / "gauntlet.toml", set=form["set"])
    assert (saved.table, saved.values) == (chosen.table, chosen.values)


def test_tune_finds_the_value_and_the_sliders_take_it(tabs):
    page = tabs("/balance/toss")
    page.get_by_text("Tune for a target").click()
    page.get_by_label("Target value").fill("33.3%")
    page.get_by_label("By varying").last.select_option("needed")
    page.get_by_role("button", name="Tune", exact=True).click()
    page.get_by_role("button", name="Use these values").click()
    expect(page.get_by_label("needed, exactly")).to_have_value("5")
    page.get_by_role("link", name="One that the change decided").click()
    expect(page.locator(".caption")).to_contain_text("the same dice give the outcome first")
    page.keyboard.press("End")
    expect(page.locator(".status")).to_contain_text("Second wins")


def test_a_game_for_points_shows_payoffs_endings_a_shared_win_and_why_a_move_is_refused(api, tabs):
    page = tabs("/balance/pot")
    expect(page.locator('[data-payoff="third"] strong')).to_have_text(re.compile(r"^(1\.99|2\.00)"))
    expect(page.locator('[data-ending="the pot ran out"] strong')).to_have_text(re.compile("^100"))
    page.goto(f"/play/{api.begin('pot', 'human', 'human', 'human')}")
    page.get_by_role("button", name="Grab").click()
    expect(page.locator("#toast")).to_contain_text("only the last seat may grab")
    for seat, move in (("First", "Take"), ("Second", "Leave"), ("Third", "Take")):
        expect(page.get_by_role("status")).to_contain_text(f"{seat} to move")
        page.get_by_role("button", name=move, exact=True).click()
    told = "First and Third share the win.*The pot ran out, after 3 turns.*First2Second0Third2"
    expect(page.locator(".result")).to_contain_text(re.compile(told))


def test_a_solitaire_for_points_shows_its_mean_payoff_and_no_rate_of_wins(serve, visit, toss):
    toss.path.write_text(SOLITAIRE)
    page = visit(serve(toss.path).server.url + "/balance/toss")
    expect(page.locator('[data-payoff="player"] strong')).to_have_text(re.compile(r"^3\.(49|50)"))
    expect(page.get_by_role("heading", name="Mean payoff")).to_be_visible()
    expect(page.locator('[data-outcome="won"]')).to_have_count(0)
    page.locator('[data-payoff="player"] a').click()
    expect(page.locator("body")).to_contain_text(re.compile("typical", re.IGNORECASE))


def test_the_figures_are_given_at_each_skill(api):
    (last,) = api.lines("study", {"game": "pot", "study": "skills"})
    payoffs = {row["name"].split()[0]: row["readings"]["payoff third"][0] for row in last["rows"]}
    assert payoffs == {"random": pytest.approx(2, abs=0.05), "mcts": 4}


def test_examples_are_the_games_that_simulate_plays(api):
    form = {"players": ["hold20", "random"], "set": {"goal": 30}}
    about, longest = example(api, "pig", find="longest", **form)
    games = int(re.search(r"longest of ([\d,]+)", about["place"])[1].replace(",", ""))
    records = rulewright.simulate("pig", games=games, seed=1, records=True, **form).records
    assert longest["turns"] == records["turns"].max() == records["turns"][longest["index"]]
    typical = example(api, "pig", find="typical", outcome="second", **form)[1]
    lengths = sorted(records["turns"][records["outcome"] == "second"])
    assert typical["outcome"] == "second" and abs(typical["turns"] - lengths[len(lengths) // 2]) <= 2


def test_roles_are_rated_and_a_role_or_an_ability_leads_to_a_game_with_a_marked_death(api, tabs):
    form = {"game": "chronicle", "setup": "duel", "players": ["random", "random"]}
    (roles,) = api.lines("study", {**form, "study": "roles"})
    rated = rulewright.matchups("chronicle", setup="duel", players="random", games=20_000, seed=1)
    assert roles["rows"] == {each.name: [each.rate, each.low, each.high] for each in rated.choices}
    won = example(api, "chronicle", setup="duel", players=["random", "random"], find="role", role="psion")[1]
    assert "psion" in json.dumps(next(team for team in won["setup"]["teams"] if team["name"] == won["outcome"]))

    page = tabs("/watch/chronicle?setup=duel&players=random,random&find=rule&rule=Gut")
    expect(page.locator(".caption")).to_contain_text("Gut decided this game")
    page.locator(".marks .death").click()
    expect(page.locator(".status")).to_contain_text("Blue wins")
    page.get_by_label("Search the events").fill("turn began")
    expect(page.locator(".event", has_not_text="turn began")).to_have_count(0)
    page.locator(".event").first.click()
    expect(page.locator(".chain")).to_contain_text("turn began")
    expect(page.locator(".status")).not_to_contain_text("Blue wins")


def test_the_graph_of_the_winning_chance_is_the_solver_s_and_names_a_blunder(api, tabs):
    """With one coin to go, the first seat stakes a sure win on an even roll."""
    play = f"plays/{api.begin('toss', 'human', 'human', seed=3, set={'goal': 2})}"
    for at, option in enumerate((0, 0, 1)):
        end = api(f"{play}/act", {"seat": at % 2, "at": at, "option": option})["end"]
    key = api(f"{play}/reveal", {})["key"]
    (graph,) = api.lines(f"replays/{key}/chances", {})
    assert [row[0] for row in graph["values"]] == pytest.approx([0.5, 0.5, 1, 1 - end["winner"]])
    page = tabs(f"/replay/{key}")
    page.get_by_text("Winning chance").click()
    expect(page.locator(".moment.blunder")).to_have_text(
        ["Turn 2: second chose save, 50 points worse than toss", "Turn 3: first chose toss, 50 points worse than save"]
    )
    assert page.locator(".plot polyline").first.bounding_box()["width"] > 300
    page.locator(".marks .blunder").first.click()
    expect(page.locator(".table")).to_have_attribute("data-step", "2")


def test_a_trained_player_s_graph_comes_first_and_ends_at_the_result(api):
    key = api("example", {"game": "pig", "players": ["hold20"], "find": "number"})["key"]
    graph, saved = next(api.lines(f"replays/{key}/chances", {})), api(f"replays/{key}/file")
    assert "trained player" in graph["note"] and len(graph["values"]) == len(saved["actions"]) + 1
    assert graph["values"][0][0] == pytest.approx(0.53, abs=0.05)
    assert graph["values"][-1] == [saved["outcome"] == "first", saved["outcome"] == "second"]


@pytest.mark.parametrize(("rival", "against"), [("bold", "bold"), ("human", "best play")])
def test_a_hint_says_whose_play_it_assumes(api, tabs, rival, against):
    page = tabs(f"/play/{api.begin('toss', 'human', rival)}")
    expect(page.locator(".table")).to_have_attribute("data-at", "0")
    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".premise")).to_have_text(f"If you play your best from here on, against {against}.")
