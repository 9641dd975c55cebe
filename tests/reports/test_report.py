import shlex
from collections import Counter
from dataclasses import asdict
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

import rulewright
from rulewright import InputError, PlayError
from rulewright.lab.report.usage import amounts_per_use
from rulewright.runner.match import Match
from rulewright.runner.players import Request

report = partial(rulewright.report, players="random")
TILTED = {"tailwind.first": 2}


@pytest.fixture(scope="module")
def tilted(faire):
    return report(faire, set=TILTED, games=4_000, trials=2_000, seed=1)


@pytest.fixture(scope="module")
def encounter():
    return report("chronicle", set={"thunderbolt.base": 40}, games=3_000, trials=320, seed=1)


def test_a_report_counts_the_games_that_simulate_plays(faire, tilted):
    played = rulewright.simulate(faire, set=TILTED, games=4_000, seed=1, records=True)
    turns, places = played.records["turns"], played.records["place_second"]

    assert tilted.outcomes == played.outcomes
    assert tilted.lengths == Counter(turns.tolist())
    assert (tilted.turns.least_in, tilted.turns.most_in) == (turns.argmin(), turns.argmax())
    assert tilted.turn_percentiles[50] == sorted(turns)[1_999]
    assert tilted.measures["place_second"].mean == played.measures["place_second"]
    assert tilted.measures["place_second"].least_in == places.argmin()


def test_use_and_effect_are_what_the_games_recordings_show(faire):
    made = report(faire, games=40, trials=0, seed=2).usage
    variant, players = Request(faire).resolve()
    events = [event for index in range(40) for event in Match(variant, players, 2, index).run().events]
    strides = [event for event in events if event.type == "stride"]
    leaps = sum(event.text.endswith(": leap") for event in events)
    leap, rules = made.abilities[1], {rule.name: rule for rule in made.rules}
    landed = [event for event in strides if event.rule == "Leap"]

    assert 40 * leap.choices.uses == pytest.approx(leaps) == 40 * sum(made.actions["leap"].values())
    assert 40 * leap.choices.failures == pytest.approx(leaps - len(landed))
    assert 40 * leap.effects[0].amount == pytest.approx(5 * sum(not event.cancelled for event in landed))
    assert [(each.way, 40 * each.amount) for each in rules["Tailwind"].effects] == [
        ("altered", pytest.approx(len(strides)))
    ]
    assert 40 * rules["Mud"].effects[0].count == pytest.approx(sum(event.cancelled for event in strides)) != 0
    assert 40 * rules["Mud"].calls == pytest.approx(len(strides))


def test_a_long_run_counts_every_outcome_and_audits_its_first_games(faire):
    long, short = (report(faire, games=games, trials=0, seed=1) for games in (80_000, 50_000))
    played = rulewright.simulate(faire, games=80_000, seed=1, records=True)

    assert (long.outcomes, long.lengths) == (played.outcomes, Counter(played.records["turns"].tolist()))
    assert long.measures["place_first"].mean == played.measures["place_first"]
    assert long.usage == short.usage and "from the first 50,000" in long.html()


def test_a_report_does_not_depend_on_the_workers(faire):
    one, three = (report(faire, games=3_000, trials=100, seed=3, jobs=jobs) for jobs in (1, 3))

    assert one.html() == three.html()


def test_a_python_bot_s_games_are_counted_like_any_other(faire):
    players = [faire.with_name("walker.py"), "random"]
    made = report(faire, players=players, games=300, trials=8, seed=1)

    assert made.outcomes == rulewright.simulate(faire, players=players, games=300, seed=1).outcomes
    assert made.usage.actions["leap"]["first"] == 0 < made.usage.actions["leap"]["second"]
    assert made.seating.players_rotated is not None


def test_a_parameter_s_shift_is_what_setting_it_does(faire, tilted):
    lever = next(each for each in tilted.parameters.ranked if each.name == "tailwind.others")
    trial = lever.trials[-1]
    rates = [
        rulewright.simulate(faire, set=TILTED | moved, games=2_000, seed=1).outcomes["first"].rate
        for moved in ({}, {lever.name: trial.value})
    ]

    assert trial.shift.mean == pytest.approx(rates[1] - rates[0])
    assert trial.shift.high < -0.1
    assert {each.name for each in tilted.parameters.ranked[:3]} > {"tailwind.first", "tailwind.others"}
    assert "unused" in tilted.parameters.idle


def test_a_value_that_breaks_the_game_is_no_lever(faire):
    levers = report(faire, set={"max_turns": 22}, games=500, trials=100, seed=1).parameters

    assert "do not finish" in levers.breaking["max_turns=11"]
    assert "ZeroDivisionError" in levers.breaking["weather.broken_at=0"]
    assert "max_turns" not in [each.name for each in levers.ranked[:3]]


def test_a_fair_game_is_given_no_causes(faire):
    made = report(faire, trials=0, seed=1)

    assert (made.verdict, made.causes) == ("The seats are close to even.", [])


def test_a_lopsided_encounter_is_traced_to_its_parameter_and_ability(encounter):
    causes = [(cause.kind, cause.subject) for cause in encounter.causes]

    assert encounter.verdict.startswith("Blue is favoured")
    assert causes[0] == ("parameter", "thunderbolt.base")
    assert ("source", "Thunderbolt") in causes
    assert "--vary thunderbolt.base=" in encounter.causes[0].command
    assert len(encounter.matchups.choices) == 6 and encounter.seating.lineups_rotated


@pytest.mark.slow
def test_a_broken_role_outside_the_setup_costs_only_the_matchups(faire):
    made = report("chronicle", setup="duel", include=[faire.with_name("jinx.py")], games=200, seed=1)

    assert made.matchups is None and made.parameters.ranked
    assert made.findings[-1].code == "rule-fails" and "jinx.py, line" in made.findings[-1].message


def test_a_stronger_player_is_blamed_and_not_the_rules():
    made = report("codefest", players="mystic,brute", games=2_000, seed=1)

    assert [(cause.kind, cause.subject) for cause in made.causes] == [("players", "brute")]


def test_each_level_is_played_by_itself():
    made = report("kerplop", trials=400, seed=1)
    second = rulewright.simulate(
        "kerplop", setup=rulewright.Variant("kerplop").template.list_stages()["level 2"], games=2_000, seed=1
    )

    assert made.levels[1].wins == second.outcomes["won"]
    assert made.causes[0].subject == "level 2"


def test_the_commands_replay_the_games_that_they_promise(cli, tilted):
    examples = {example.label.partition(" (")[0]: example for example in tilted.examples}

    def played(label):
        return cli(*shlex.split(examples[label].command)[1:], "--json").json

    assert played("The longest")["turns"] == tilted.turns.most
    typical = played("A typical win for second")
    assert (
        typical["outcome"] == "second" and f"({typical['turns']} turns)" in examples["A typical win for second"].label
    )


def test_the_command_saves_the_page_that_python_makes(cli, tilted, tmp_path):
    told = cli(*shlex.split(tilted.command)[1:], "--out", "team.html", "--json").json

    assert told["outcomes"] == {name: asdict(rate) for name, rate in tilted.outcomes.items()}
    assert (tmp_path / "team.html").read_text(encoding="utf-8") == tilted.html()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"out": "game.py"}, "cannot be saved as a .py file"),
        ({"out": "no/such/folder.html"}, "a folder that exists"),
        ({"trials": -1}, "--trials"),
        ({"games": 0}, "--games"),
        ({"players": "human"}, "human"),
    ],
)
def test_bad_input_is_refused_before_any_game_is_played(options, words):
    with pytest.raises(InputError, match=words):
        report("pig", **{"games": 10**12} | options)


def test_a_broken_game_leaves_an_earlier_page_alone(faire, tmp_path):
    earlier = report(faire, games=5, trials=0, out=(out := tmp_path / "old.html")).html()

    with pytest.raises(PlayError, match="To see it: rulewright play"):
        report(faire, set={"weather.broken_at": 7}, out=out, seed=1)

    assert out.read_text(encoding="utf-8") == earlier


@pytest.mark.parametrize("values", [{"goal": 1}, {"max_turns": 1}, {"max_turns": 1, "goal": 1}])
def test_one_game_with_nothing_in_it_still_makes_a_page(faire, values):
    assert "Games worth watching" in report(faire, set=values, games=1, seed=1).html()


def test_the_page_opens_offline_fits_a_phone_and_keeps_text_as_text(encounter, tilted, tmp_path, program):
    encounter.save(tmp_path / "encounter.html")
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{tilted._repr_html_()}", encoding="utf-8")
    with sync_playwright() as playwright:
        page, asked = playwright.chromium.launch(executable_path=program("chromium")).new_page(offline=True), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((tmp_path / "encounter.html").as_uri())
        page.locator("summary", has_text="rules").click()

        assert asked == [page.url]
        assert page.locator("h2").all_inner_texts() == [
            "Too strong", "Why", "Outcomes", "Seat advantage", "Game length", "Which parameters matter most",
            "What each ability or card is worth", "Use and effect", "Matchups", "Lint findings", "Games worth watching",
        ]  # fmt: skip
        assert page.get_by_text("your magic against its resilience, base 40").is_visible()
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width

        page.goto((tmp_path / "notebook.html").as_uri())
        assert "A <coin> says" in page.frame_locator("iframe").locator(".lead").inner_text()


def test_the_damage_that_a_caster_takes_is_not_counted_as_its_spell_s_strength():
    def dreadbolt(cost):
        usage = report("chronicle", players="random", set=cost, games=500, trials=0, seed=1).usage
        (spell,) = [each for each in usage.abilities if each.name == "Dreadbolt"]
        own = sum(each.amount for each in spell.effects if each.event == "take damage" and each.own_side)
        return amounts_per_use(usage, "take damage")["Dreadbolt"], own / spell.choices.uses

    (cheap, little), (dear, much) = dreadbolt({"dreadbolt.cost": 1}), dreadbolt({"dreadbolt.cost": 9})

    assert dear == pytest.approx(cheap, rel=0.15)
    assert little < 1.1 and much > 6
