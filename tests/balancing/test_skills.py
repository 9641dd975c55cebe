import time
from pathlib import Path

import pytest

from rulewright import InputError, compare, lint, matchups, report, train, tune
from rulewright.lab.balance.grid import Grid
from rulewright.lab.balance.search import Goal, Search
from rulewright.lab.balance.targets import Gauge, Target
from rulewright.lab.balance.tuners import RoughTuner
from rulewright.lab.executor import Executor, Stage
from rulewright.lab.scores import Reading
from rulewright.lab.skills import ladder_of, verdict_of
from rulewright.runner.players import Request

KNACK = str(Path(__file__).with_name("knack.py"))
BRIEFLY = {"minutes": 0.01, "seed": 1}


def test_weak_players_alone_call_nothing_strong_or_weak():
    result = matchups(KNACK, minutes=0.00002, seed=1)
    verdicts = {each.verdict for each in result.choices}
    assert result.skills.players == ["random"]
    assert "unconfirmed" in verdicts and verdicts <= {"unconfirmed", "even"}


def test_a_choice_is_strong_or_weak_only_where_the_skills_agree():
    result = matchups(KNACK, **BRIEFLY)
    choices = {each.name: each for each in result.choices}

    assert result.skills.players == ["random", "mcts"] and result.players == ["mcts", "mcts"]
    assert [choices[name].verdict for name in ("sword", "stick", "trick")] == ["strong", "weak", "depends on skill"]
    trick = choices["trick"]
    assert trick.by_skill["random"].rate == pytest.approx(0.425, abs=0.01)
    assert trick.rate == trick.by_skill["mcts"].rate == pytest.approx(0.65, abs=0.04)
    assert "Win rate against skill" in result.chart()


def test_named_players_give_one_skill_and_a_line_that_says_so(cli):
    done = cli("matchups", KNACK, "--players", "random", "--seed", 1, "--chart", "tools.svg")

    assert "This describes random only." in done.out and "depends on skill" not in done.out
    assert "95% interval" in done.out


def test_the_study_follows_from_the_seed_whatever_the_clock_and_the_cores(monkeypatch):
    usual, clock = matchups(KNACK, jobs=1, **BRIEFLY), time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: 50 * clock())

    assert matchups(KNACK, jobs=3, **BRIEFLY) == usual


def test_more_minutes_buy_a_stronger_search_and_too_few_ask_for_training():
    none, brief, long = (ladder_of(Request(KNACK), minutes=minutes) for minutes in (1e-6, 0.001, 0.05))

    assert 0 < brief.leader.simulations < long.leader.simulations
    assert long.train is None
    assert [skill.name for skill in none.skills] == ["random"] and "No good player is at hand" in none.note
    assert none.train.startswith(f"rulewright train {KNACK}")


def test_a_search_that_loses_to_a_simpler_player_does_not_lead(tmp_path):
    (tmp_path / "maze.py").write_text(
        "from rulewright import Bot, Game\n"
        "class Maze(Game[int]):\n"
        "    seats, menu_size = 1, 20\n"
        "    code: int\n"
        "    def apply(self, action):\n"
        "        self.code = 20 * self.code + action\n"
        "        if self.turns == 7:\n"
        "            self.win(0) if self.code == 0 else self.lose()\n"
        "        self.end_turn()\n"
        "class Greedy(Bot):\n"
        "    def choose(self, view):\n"
        "        return 0\n"
    )

    ladder = ladder_of(Request(tmp_path / "maze.py"), minutes=0.02)

    assert [skill.name for skill in ladder.skills] == ["random", "greedy"] and ladder.train


def test_variants_that_suit_different_skills_are_not_ranked():
    result = compare(KNACK, b_setup={"tools": [["club"], ["club"]]}, **BRIEFLY)

    assert result.verdict == "depends on skill"
    assert result.by_skill["random"].high < 0 < result.by_skill["mcts"].low == result.low
    assert compare(KNACK, a={"club": 0}, **BRIEFLY).verdict == "a"


def test_tuning_aims_at_strong_play_and_shows_what_weak_play_gets():
    options = {"vary": "trick=0..80", "target": "first=0.5"}

    result = tune(KNACK, **options, **BRIEFLY)

    assert tune(KNACK, players="random", seed=1, **options).set["trick"] > 55
    assert result.met and result.set["trick"] == pytest.approx(15, abs=3)
    (first,) = result.targets
    assert first.depends_on_skill and first.by_skill["random"].rate == pytest.approx(0.39, abs=0.02)
    assert "against skill" in result.chart()


def test_a_deeper_search_objects_to_values_that_suit_only_a_shallow_one():
    options = {"vary": "trick=0..80", "target": "first=0.5", **BRIEFLY}

    shallow, sound = tune(KNACK, set={"mcts.simulations": 8}, **options), tune(KNACK, **options)

    assert shallow.met and not shallow.sure and "stronger play undoes them" in shallow.message
    assert shallow.targets[0].deeper.low > 0.52 and "undoes" not in sound.message


def test_tuning_for_strong_play_admits_a_target_that_is_out_of_reach():
    result = tune(KNACK, vary="trick=25..40", target="first=0.5", **BRIEFLY)

    assert not result.met and result.set["trick"] <= 27 and "stays above 50.0%" in result.message


def test_a_rough_answer_that_clearly_misses_is_corrected():
    stage = Stage(Request(Path(KNACK).with_name("tug.py"), set={"edge": 300}))
    target = Target("first", "outcome", "first", 0.364, True)  # Met at 4. A line between the ends says 6 or 7.
    grid = Grid(stage.variant, "hump=0..10")
    search = Search(list(grid.axes.values()), (0,), [Goal(target.value, 0.012)], tries=2)

    with Executor(stage, 1) as executor:
        gauge = Gauge(executor, [target], False, False, lambda games: None)
        check = RoughTuner(gauge, grid, search, 1, 1_000_000).run(lambda steps: None)

    assert check.met and check.point in [(4,), (5,)] and len(search.readings) == 3


def test_a_report_and_lint_say_when_the_favourite_depends_on_skill():
    made = report(KNACK, **BRIEFLY)

    assert made.verdict.startswith("It depends on skill: first wins 4")
    assert made.by_skill["mcts"].outcomes == made.outcomes and "Outcomes against skill" in made.html()
    assert made.skill_gap.score.rate == pytest.approx((0.65 + 0.575) / 2, abs=0.04)
    assert "That depends on skill" in lint(KNACK, **BRIEFLY).findings[0].summary


def test_one_s_own_ladder_is_played_in_the_order_given(tmp_path):
    (tmp_path / "adept.py").write_text(
        "from rulewright import Bot\nclass Adept(Bot):\n def choose(self, view): return 2\n"
    )

    result = matchups(KNACK, skills=["random", tmp_path / "adept.py"], games=5_000, seed=1)

    assert result.skills.players == ["random", "adept"]
    assert {each.name: each.rate for each in result.choices}["trick"] == pytest.approx(0.65, abs=0.03)


def test_a_ladder_that_ends_with_its_weaker_player_is_doubted():
    upright, reversed_ = (
        ladder_of(Request(KNACK), skills=each, minutes=0.05) for each in ("random,mcts", "mcts,random")
    )

    assert "clearly loses" not in upright.note and "random clearly loses to mcts" in reversed_.note


def test_varying_a_usual_player_s_parameter_keeps_those_players(tmp_path):
    game = "from rulewright.pig import Pig\nclass Mine(Pig):\n bots, default_players = BOTS, ('hold20',)\n"
    (tmp_path / "mine.py").write_text("from rulewright.pig.game import Hold20\nBOTS = (Hold20,)\n" + game)

    assert compare(tmp_path / "mine.py", b={"hold20.enough": 3}, games=200, seed=1).skills.players == ["hold20"]


@pytest.mark.parametrize(
    ("rates", "verdict"),
    [
        ([(0.6, 0.01), (0.58, 0.05)], "strong"),
        ([(0.4, 0.01), (0.42, 0.05)], "weak"),
        ([(0.505, 0.002), (0.52, 0.05)], "even"),
        ([(0.53, 0.005), (0.52, 0.05)], "even"),
        ([(0.6, 0.01), (0.5, 0.05)], "depends on skill"),
        ([(0.515, 0.01), (0.56, 0.045)], "depends on skill"),
    ],
)
def test_a_wide_interval_alone_does_not_make_a_verdict_depend_on_skill(rates, verdict):
    assert verdict_of([Reading(rate, rate - half, rate + half, 1) for rate, half in rates], 0.5, 0.01) == verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": "random", "skills": "random,mcts"}, "not both"),
        ({"minutes": 0}, "--minutes must be"),
        ({"minutes": float("nan")}, "--minutes must be"),
        ({"skills": "random,mtcs"}, "Did you mean mcts"),
        ({"skills": "random,Random"}, "names one player twice"),
    ],
)
def test_bad_input_is_refused_before_any_work(no_play, options, message):
    with pytest.raises(InputError, match=message):
        matchups(KNACK, **options)


@pytest.mark.slow
def test_a_trained_player_joins_the_ladder_and_after_an_edit_is_doubted(tmp_path):
    game = tmp_path / "mine.py"
    game.write_text(Path(KNACK).read_text())
    train(game, games=1_000, out=tmp_path / "mine.player", seed=1)

    result = matchups(game, **BRIEFLY)

    assert result.skills.players[:2] == ["random", "trained"] and result.skills.train is None
    assert {each.name: each for each in result.choices}["trick"].by_skill["trained"].rate > 0.58
    game.write_text(Path(KNACK).read_text().replace("50 + self", "49 + self"))
    assert "--from trained" in ladder_of(Request(game), minutes=0.01).train


RELAY = """
from rulewright import Game, Param

class Relay(Game[int]):
    "Add 1 or a d3. Whoever reaches {goal} wins."
    seats, menu_size, goal = 3, 2, Param(4)
    count: int

    def apply(self, action):
        self.count += self.dice.roll(3) if action else 1
        if self.count >= self.goal:
            self.win(self.seat)
        self.end_turn()
"""


def test_a_player_that_learnt_other_parameters_does_not_reverse_a_verdict(tmp_path):
    (game := tmp_path / "relay.py").write_text(RELAY)
    train(game, games=5_000, out=tmp_path / "relay.player", seed=1)

    result = compare(game, a={"goal": 5}, b={"goal": 6}, minutes=0.1, seed=1)

    assert result.skills.players[-1] == "mcts"
    assert result.low < 5 / 9 - 1 / 3 < result.high and result.low > 0, "by backward induction"


def test_a_search_that_must_sample_its_deals_is_not_taken_to_be_cheap(tmp_path):
    (game := tmp_path / "bids.py").write_text(
        "from rulewright import Game\n"
        "class Bids(Game):\n"
        "    def play(self):\n"
        "        for _ in range(5):\n"
        "            bids = self.ask_all([range(4), range(4)], 'Bid?')\n"
        "            self.reward(int(bids[1] > bids[0]), 1)\n"
        "            self.end_turn()\n"
    )

    assert [skill.name for skill in ladder_of(Request(game), minutes=0.02).skills] == ["random"]


def test_a_trained_player_that_tries_more_than_any_search_would_can_still_lead(tmp_path):
    (game := tmp_path / "wide.py").write_text(
        "from rulewright import Game\n"
        "class Wide(Game[int]):\n"
        "    seats, menu_size = 1, 900\n"
        "    def apply(self, action):\n"
        "        self.win(0) if action == 456 and self.dice.chance(90) else self.lose()\n"
    )
    train(game, games=200, out=tmp_path / "wide.player", seed=1)

    assert ladder_of(Request(game), minutes=0.05).leader.name == "trained"


def test_a_failing_allows_is_a_finding_though_it_fails_while_the_skills_are_chosen(tmp_path):
    (game := tmp_path / "slip.py").write_text(
        "from rulewright import Game\n"
        "class Slip(Game[int]):\n"
        "    menu_size = 2\n"
        "    def allows(self, action):\n"
        "        return 6 // (3 - self.turns) > 0\n"
        "    def apply(self, action):\n"
        "        self.win(0) if self.turns == 5 else self.end_turn()\n"
    )

    assert lint(game, **BRIEFLY).broken
