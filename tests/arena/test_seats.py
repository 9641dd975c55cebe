import csv
from collections import Counter
from itertools import combinations, pairwise

import pytest

from rulewright import check, simulate, tournament
from rulewright.arena.history import game_replay, games_with
from rulewright.arena.schedule import FEWEST_TABLES, seatings, tables
from rulewright.engine.errors import InputError

GAME = '''
from rulewright import Game, Param

class Stalls(Game[int]):
    """Each seat picks a stall. 0 pays 1 three times in four, and otherwise costs 10; 1 pays a die, less 2."""

    seats = Param(1, least=1, most=8)
    menu_size = 2

    def apply(self, action: int) -> None:
        die = self.dice.roll(4)
        self.reward(self.seat, (die - 2 if action else 1 if die > 1 else -10) + 100 * self.seat)
        if self.seat + 1 == self.seats:
            self.end_game("closing time")
        self.end_turn()
'''
BOT = "from rulewright import Bot\nclass Mine(Bot):\n    def choose(self, view):\n        return {}\n"


@pytest.fixture
def stalls(contest):
    (contest.root / "stalls.py").write_text(GAME)

    def run(seats, bots, **options):
        for name, action in bots.items():
            contest.file(f"{name}.py", BOT.format(action))
        return contest.run(game=contest.root / "stalls.py", set={"seats": seats}, **options)

    return run


@pytest.mark.parametrize("seats", range(1, 9))
def test_everyone_has_each_seat_and_each_neighbour_equally_often(seats):
    rows = seatings(seats)

    for start in range(0, len(rows), seats):
        assert all(sorted(column) == list(range(seats)) for column in zip(*rows[start : start + seats], strict=True))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert len(neighbours) == seats * (seats - 1) and len(set(neighbours.values())) <= 1


@pytest.mark.parametrize(("count", "seats"), [(11, 3), (30, 4), (11, 8), (120, 6)])
def test_a_large_field_gets_even_tables_and_a_late_entrant_changes_none(count, seats):
    drawn = tables(count, seats)

    played, met = (
        Counter(e for table in drawn for e in table),
        Counter(p for table in drawn for p in combinations(table, 2)),
    )
    assert len(set(drawn)) == len(drawn) and all(len(set(table)) == seats for table in drawn)
    assert (
        FEWEST_TABLES <= min(played.values()) >= max(played.values()) - 2 and len(met) > 0.95 * count * (count - 1) / 2
    )
    later = tables(count + 1, seats, drawn)
    assert later[: len(drawn)] == drawn and sum(count in table for table in later) >= FEWEST_TABLES


def test_a_solitaire_field_has_the_same_dice_and_is_ranked_by_payoff(stalls, contest):
    result = stalls(1, {"ann": 0, "bob": 1, "cy": 1}, games=301, csv=contest.root / "out.csv")

    bob, cy, ann = result.standings
    assert [(each.name, each.rank, each.rating) for each in (bob, cy, ann)] == [
        ("bob", 1, None),
        ("cy", 1, None),
        ("ann", 3, None),
    ]
    assert bob.payoff_high - bob.payoff_low == pytest.approx(2 * 1.96 * (1.25 / 301) ** 0.5, rel=0.1)
    own = {name: [each.payoffs[0] for each in games_with(contest.db, name)] for name in ("ann", "bob")}
    assert [each == -10 for each in own["ann"]] == [each == -1 for each in own["bob"]]
    assert ann.mean_payoff == pytest.approx(sum(own["ann"]) / 301)
    with (contest.root / "out.csv").open() as file:
        assert float(next(csv.DictReader(file))["mean_payoff"]) == bob.mean_payoff


def test_two_seats_with_scores_go_by_payoff_and_a_bot_that_cannot_play_is_not_ranked(stalls):
    result = stalls(2, {"ann": 0, "bob": 1, "typo": "("}, games=200)

    assert [each.name for each in result.standings] == ["bob", "ann"] and result.played == result.total == 200
    assert [(each.name, each.cause) for each in result.unranked] == [("typo", "does not load")]
    assert result.standings[0].mean_payoff == pytest.approx(50.5, abs=0.3)


def test_seats_are_rotated_at_every_table_and_any_game_can_be_replayed(stalls, contest, cli):
    result = stalls(3, {"ann": 0, "bob": 1, "cy": 1, "di": 0}, games=100)

    assert (result.games, result.played) == (102, 4 * 102) and {e.name for e in result.standings[:2]} == {"bob", "cy"}
    games = games_with(contest.db, "ann")
    assert Counter(each.players.index("ann") for each in games) == {0: 102, 1: 102, 2: 102}
    replay = game_replay(contest.db, games[-2].table, games[-2].index, game=contest.root / "stalls.py")
    assert replay.players == games[-2].players
    told = cli("standings", "--db", contest.db, "--html", "page.html").out
    assert "102 games at each table of 3" in told and "mean payoff" in told and "Head to head" not in told
    saving = "standings", "--db", contest.db, "--index", 1, "--save", "game.json", "--game", "stalls.py"
    assert "at 2 tables" in cli(*saving, "--pair", "ann", "bob").err and cli(*saving, "--table", 2).status == 0


def test_random_fills_empty_seats_until_there_are_entrants_enough(stalls, contest):
    few = stalls(4, {"ann": 0, "bob": 1}, games=8)
    assert len(few.standings) == 2 and sorted(games_with(contest.db, "ann")[0].players) == [
        "ann",
        "bob",
        "random",
        "random",
    ]

    enough = stalls(4, {"cy": 0, "di": 1}, games=8)
    assert enough.played == 8 and "random" not in games_with(contest.db, "ann")[0].players


def test_eight_seats_can_be_played(stalls):
    result = stalls(8, {f"bot{number}": 1 for number in range(8)}, games=8)

    assert all(349 <= each.mean_payoff <= 352 and each.wins == 1 for each in result.standings)


def test_forfeiting_never_pays_better_than_playing(stalls, contest):
    result = stalls(1, {"quitter": "1 if self.dice.chance(50) else 7", "risky": 0}, games=40)

    played = [each.payoffs[0] if each.payoffs else -10 for each in games_with(contest.db, "quitter")]
    quitter = next(each for each in result.standings if each.name == "quitter")
    assert quitter.forfeits > 5 and quitter.mean_payoff == pytest.approx(sum(played) / 40)


RELAY = """
from rulewright import Game

class Relay(Game[int]):
    seats = 3
    menu_size = 10

    def apply(self, action: int) -> None:
        self.reward(self.seat, action)
        if self.turns == 5:
            self.end_game("two rounds")
        self.end_turn()
"""


def test_bots_that_finish_no_game_shift_nobodys_mean_and_other_forfeits_are_explained(contest, cli):
    (game := contest.root / "relay.py").write_text(RELAY)
    second_move_fails = "9 if view.turns < 3 else 10"
    for name, action in {"ann": 1, "bob": 2, "cy": 3, "di": second_move_fails, "ed": second_move_fails}.items():
        contest.file(f"{name}.py", BOT.format(action))

    result = contest.run(game=game, games=6)
    assert [(each.name, each.mean_payoff) for each in result.standings] == [("cy", 6), ("bob", 4), ("ann", 2)]
    assert [each.name for each in result.unranked] == ["di", "ed"] and "finished none" in result.unranked[0].reason
    assert result.played == result.total == 6 and result.forfeit_payoffs is None

    contest.file("di.py", BOT.format("4 if view.turns < 5 else 10"))
    assert contest.run(game=game, games=6).forfeit_payoffs == (2, 8)
    assert "a payoff of 2, and as 8 for the others" in cli("standings", "--db", contest.db).out


def test_copies_that_a_bot_has_finished_with_do_not_count_as_its_memory(stalls):
    looks_ahead = "min(1, sum(__import__('copy').deepcopy(view).seats for _ in range(1_000)))"

    result = stalls(1, {"ann": looks_ahead}, games=1, memory=200, time=10)

    assert not result.troubles and not result.unranked and result.played == 1


def test_a_run_with_other_options_is_told_the_contests_own(stalls):
    stalls(3, {"ann": 0, "bob": 1}, games=3, time=3)

    with pytest.raises(InputError, match=r"It is stalls\.py --set seats=3 --time 3, with seed 1\."):
        stalls(3, {})


def test_an_entrant_that_has_not_played_comes_last(contest):
    for name, body in {"strong": "self.add_strength(self.attribute_points)", "weak": "1 / 0"}.items():
        contest.bot(name, body)
    contest.run(games=2)
    contest.folder.rename(contest.root / "moved")

    result = tournament("codefest", "random", db=contest.db)
    assert [(each.name, each.rank) for each in result.standings] == [("strong", 1), ("weak", 2), ("random", 3)]


def test_three_who_only_win_and_lose_are_ranked_by_payoff(contest):
    contest.file(
        "timid.py", "from rulewright.pig import Choice\n" + BOT.format("Choice.HOLD if view.pot else Choice.ROLL")
    )

    result = contest.run("hold20", "random", game="pig", set={"seats": 3, "goal": 50}, games=60)

    assert result.standings[0].name == "hold20" and sum(each.wins for each in result.standings) == 60
    assert all(each.mean_payoff == pytest.approx((each.wins - each.losses) / 60) for each in result.standings)


def test_check_and_a_confined_simulation_give_payoffs(stalls, contest):
    game, bot = contest.root / "stalls.py", contest.file("bob.py", BOT.format(1))

    checked = check(game, bot, games=100, seed=1)
    simulated = simulate(game, players=[bot], games=300, seed=1, confine=True)

    assert checked.accepted and checked.repeats and checked.against[0].mean_payoff == pytest.approx(0.5, abs=0.4)
    assert simulated.payoffs == simulate(game, players=[bot], games=300, seed=1).payoffs
