import shlex
from functools import partial
from pathlib import Path

import pytest

import rulewright
from rulewright.lab.report import levels

lint = partial(rulewright.lint, players="random")
LEVELS = """
[[levels]]
layout = "____K"
start = 0

# layout = "__AAAA__K"
[[levels]]
layout = "__AAAA__K"
start = 0

[[levels]]
layout = "__D___K"
start = 0
"""


@pytest.fixture
def only(faire):
    """The one finding that these values bring about."""

    def find(values, **options):
        (finding,) = lint(faire, set=values, games=3_000, seed=1, **options).findings
        return finding

    return find


def replayed(game, finding, values):
    words = shlex.split(finding.command)
    return rulewright.play(game, set=values, seed=1, index=int(words[words.index("--index") + 1]))


@pytest.mark.parametrize("seed", range(5))
def test_a_sound_game_has_no_findings(faire, seed):
    assert lint(faire, games=3_000, seed=seed).findings == []


def test_the_door_s_105_is_found_with_its_line(cli, line_of):
    finding = cli("lint", "kerplop", "--players", "random", "--json", "--seed", 1).json["findings"][0]

    assert finding["code"] == "percentages"
    assert "Door's odds total 105%" in finding["message"]
    assert f"pieces.py:{finding['line']}" in finding["message"]
    assert "by_percent" in Path(finding["file"]).read_text().splitlines()[finding["line"] - 1]


def test_odds_are_judged_at_their_present_values():
    found = lint("kerplop", set={"door.hit": 50, "room.none": 50}, seed=1).findings
    assert [each.summary[:21] for each in found if each.code == "percentages"] == ["Room's odds total 95%"]


def test_written_odds_are_found_though_no_game_reaches_them(only, line_of):
    finding = only({"weather.storm": 20})

    assert (finding.code, finding.line) == ("percentages", line_of("# written down"))
    assert "110%" in finding.message


def test_odds_that_play_works_out_are_found_with_a_game(only, line_of):
    finding = only({"weather.rain": 25})

    assert (finding.code, finding.line) == ("percentages", line_of("# worked out"))
    assert "95%" in finding.message and "--index 0" in finding.command


def test_a_rule_that_is_called_and_changes_nothing_never_acts(only, line_of):
    finding = only({"mud.square": 999})

    assert (finding.code, finding.line) == ("never-acts", line_of("class Mud"))
    assert "changed nothing" in finding.message


def test_a_rule_that_listens_for_nothing_never_acts(tmp_path, faire):
    deaf = tmp_path / "deaf.py"
    deaf.write_text(faire.read_text().replace('be lost."""\n\n    overrides = STRIDE', 'be lost."""\n'))

    (finding,) = lint(deaf, games=500, seed=1).findings

    assert finding.code == "never-acts"
    assert finding.summary.startswith("Mud") and finding.summary.endswith("It was never called.")


def test_a_piece_that_nobody_reaches_never_acts_and_scenery_is_not_expected_to():
    setup = {"levels": [{"layout": "___W___R_KKK_D", "start": 0}]}

    found = lint("kerplop", setup=setup, set={"door.hit": 50}, seed=1).findings

    assert [(each.code, each.summary.split()[0]) for each in found] == [("never-acts", "Door")]


def test_an_ability_that_is_never_chosen_is_told_from_one_that_always_fails(only, line_of):
    unchosen, failing = only({"may_leap": 0}), only({"leap.luck": 0})

    assert (unchosen.code, unchosen.line, unchosen.command) == ("never-chosen", line_of("class Leap"), None)
    assert (failing.code, failing.line) == ("always-fails", line_of("class Leap"))
    assert "--index" in failing.command


def test_a_seat_advantage_comes_with_a_game_that_the_seat_wins(only, faire):
    finding = only(values := {"tailwind.others": 2})

    assert finding.code == "seat-advantage" and "second" in finding.message
    assert replayed(faire, finding, values).outcome == "second"


def test_a_stronger_player_is_no_seat_advantage():
    assert rulewright.simulate("codefest", seed=1).outcomes["first"].rate > 0.8
    assert lint("codefest", players="brute,mystic", seed=1).findings == []


def test_games_that_often_do_not_finish_come_with_one(only, faire):
    finding = only(values := {"max_turns": 15})

    assert finding.code == "unfinished"
    assert replayed(faire, finding, values).outcome == "unfinished"


def test_a_rule_loop_names_its_rule_line_and_game(only, line_of):
    finding = only({"echo.times": 10**6})

    assert (finding.code, finding.line) == ("rule-loop", line_of("# loops"))
    assert "Echo" in finding.message and "--index 0" in finding.command


def test_a_rule_that_fails_is_a_finding_beside_the_written_odds(faire, line_of):
    result = lint(faire, set={"weather.broken_at": 7, "weather.storm": 20}, seed=1)

    assert [(each.code, each.line) for each in result.findings] == [
        ("rule-fails", line_of("# broken")),
        ("percentages", line_of("# written down")),
    ]
    assert result.broken and "ZeroDivisionError" in result.findings[0].message


@pytest.mark.parametrize("text", [LEVELS, "\ufeff" + LEVELS.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_a_level_that_cannot_be_won_is_proved_so_and_those_behind_it_are_still_checked(tmp_path, text):
    (tmp_path / "levels.toml").write_bytes(text.encode())

    found = lint("kerplop", setup=tmp_path / "levels.toml", games=2_000, seed=1).findings

    assert [each.code for each in found] == ["percentages", "unwinnable"]
    assert found[1].summary.startswith("Level 2 cannot be won")
    assert (Path(found[1].file).name, found[1].line) == ("levels.toml", 8)


def test_a_level_that_is_merely_hard_can_be_won():
    assert rulewright.simulate("kerplop", games=3, seed=1).outcomes["won"].count == 0
    assert "unwinnable" not in [each.code for each in lint("kerplop", games=3, seed=1).findings]


def test_a_level_too_large_to_solve_is_searched_and_only_suspected(monkeypatch):
    monkeypatch.setattr(levels, "SOLVER_GIGABYTES", 1e-4)
    monkeypatch.setattr(levels, "SEARCHED_GAMES", 1)
    setup = {"levels": [{"layout": "________G___G___G___G___G", "start": 0}]}

    found = lint("kerplop", setup=setup, games=200, seed=1).findings

    assert "may be impossible" in next(each.summary for each in found if each.code == "unwinnable")


def test_findings_fail_the_command_only_if_strict_or_if_a_game_breaks(cli, faire):
    words = "lint", faire, "--players", "random", "--games", 500, "--seed", 1, "--set"
    broken = cli(*words, "weather.broken_at=7")

    assert cli(*words, "may_leap=0").status == 0
    assert cli(*words, "may_leap=0", "--strict").status == 1
    assert broken.status == 1 and "rule-fails" in broken.out and "Traceback" not in broken.err
