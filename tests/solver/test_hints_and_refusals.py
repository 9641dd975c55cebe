from enum import Enum

import pytest

from rulewright import Adviser, Array, Game, History, InputError, Param, RulewrightError, play, simulate, size, solve
from rulewright.codefest import Move
from rulewright.codefest.orders import Orders
from rulewright.runner.match import Match
from rulewright.runner.players import Request, seated


def match_of(game, players, seed=1, **options):
    variant, found = Request(game, players, **options).resolve(humans=True)
    match = Match(variant, seated(variant, found), seed)
    return match, Adviser(variant, match.players)


def test_a_hint_gives_each_move_its_chance_with_the_best_first():
    match, adviser = match_of("kerplop", "human")
    advice = adviser.advise(match.game, 0)
    assert len({each.action for each in advice}) == 4
    assert advice[0].chance == pytest.approx(0.1145807914, abs=1e-10)
    assert advice[0].words.startswith("11.5% to win")
    assert advice[0].chance > advice[-1].chance + 0.01


def test_following_the_hints_arrives_where_every_move_is_a_sure_win():
    match, adviser = match_of("kerplop", "human", setup={"levels": [{"layout": "K" + "_" * 10, "start": 10}]})
    assert adviser.advise(match.game, 0)[0].words == "100.0% to win, in 5.00 turns on average"
    while not match.game.over:
        match.submit(0, adviser.advise(match.game, 0)[0].action)
        match.step()
    assert (match.outcome, match.game.turns) == ("won", 5)


def test_hints_are_against_the_bot_that_is_really_there():
    match, adviser = match_of("pig", "human,random", set={"goal": 12})
    assert adviser.advise(match.game, 0)[0].chance == pytest.approx(
        solve("pig", players="best,random", set={"goal": 12}).value
    )


def test_best_and_hints_cope_with_orders_that_are_not_on_the_menu():
    match, adviser = match_of("codefest", "human,best", set={"hp": 90, "best.open_hands": 1}, seed=3)
    while not match.game.over:
        advice = adviser.advise(match.game, 0)
        assert sum(each.share for each in advice) == pytest.approx(1)
        assert all(each.chance <= advice[0].chance + 1e-9 for each in advice)
        match.submit(0, Orders(Move(match.game.turns % 3), strength=3, vitality=7, intellect=11))
        match.step()
    assert len(adviser._oracle.regions) == 2


def test_where_part_of_the_game_is_hidden_a_hint_gives_no_chance():
    match, adviser = match_of("codefest", "human,brute", set={"hp": 20})
    (advice,) = adviser.advise(match.game, 0)
    assert advice.chance is None
    assert "hidden" in advice.words
    assert match.game.accepts(0, advice.action)


@pytest.mark.parametrize("tool", [solve, simulate, play])
def test_best_does_not_peek_without_open_hands(tool):
    with pytest.raises(InputError, match=r"cheating(.|\n)*--open-hands"):
        tool("codefest", players="best,best")


def test_several_optimised_seats_of_three_are_refused():
    with pytest.raises(InputError, match=r"(?s)gang up.*all but one.*solve pig --players best,random,random"):
        solve("pig", set={"seats": 3})


def test_a_game_too_large_for_the_limit_is_refused_with_the_command_to_use():
    with pytest.raises(InputError, match=r"more than the 0.01 GB.*\n.*rulewright simulate pig --players mcts,mcts$"):
        solve("pig", memory=0.01)


class Go(Enum):
    ON = 0


class Oddity(Game[Go]):
    seats = 1
    kind = Param(0)
    total: int
    rolled: History[int]

    def apply(self, action):
        self.rolled += 1
        if self.kind == 0:
            self.end_turn()
            if self.dice.chance(1, 2):
                self.win(0)
            elif self.turns == 3:
                self.lose()
        elif self.kind == 1:
            self.total = (self.total * 6 + self.dice.below(6)) % 10**15
        else:
            self.total = 10 // (self.dice.roll(20) - 13)


def test_rules_that_go_by_the_turn_s_number_are_solved_with_it():
    assert solve(Oddity).outcomes["won"] == 7 / 8


def test_a_vast_game_is_refused_long_before_it_fills_the_memory():
    seen = []
    with pytest.raises(InputError, match="too large"):
        solve(Oddity, set={"kind": 1}, memory=1, progress=lambda stage, done, total: seen.append(done))
    assert 0 < max(seen) < 200_000


def test_a_rule_that_fails_on_any_roll_is_shown_its_line():
    with pytest.raises(RulewrightError, match=r"self.dice.roll\(20\) - 13(.|\n)*ZeroDivisionError"):
        solve(Oddity, set={"kind": 2})


def test_rules_that_go_by_other_history_are_refused():
    class Forgetful(Game[Go]):
        rolled: History[int]

        def apply(self, action):
            self.rolled += 1
            if self.rolled > 3:
                self.win(0)

    with pytest.raises(InputError, match="History field `rolled`"):
        solve(Forgetful)


def test_the_command_prints_a_table_or_json(cli):
    assert "11.458%" in cli("solve", "kerplop").out
    found = cli("solve", "codefest", "--players", "Blocker", "--json").json
    assert {"value", "outcomes", "error", "states", "seconds", "mean_turns"} <= found.keys()
    assert (found["mean_turns"], found["outcomes"]["unfinished"]) == (None, 1)


@pytest.mark.parametrize("words", [("--error", "0"), ("--memory", "nan"), ("--players", "human")])
def test_the_command_refuses_bad_options(cli, words):
    done = cli("solve", "pig", *words)
    assert (done.status, done.out) == (2, "")
    assert "Traceback" not in done.err


def test_a_hint_does_not_keep_a_player_waiting_for_a_large_game(monkeypatch):
    monkeypatch.setattr("rulewright.solver.hints.HINT_SECONDS", 0)
    match, adviser = match_of("codefest", "human,brute", set={"hp": 20})
    adviser.open_hands = True
    assert "too large" in adviser.advise(match.game, 0)[0].words


class Days(Game[int]):
    """A point goes into the barn of an odd or an even turn, and the first point decides."""

    seats = menu_size = 1
    barns: Array[Array[int]] = size(2, 1)

    @property
    def barn(self):
        return self.barns[self.turns % 2]

    def apply(self, action):
        if self.dice.chance(50):
            self.barn[0] += 1
        if self.barns[1][0]:
            self.win(0)
        elif self.barns[0][0]:
            self.lose()
        self.end_turn()


def test_the_turn_s_number_counts_where_a_property_reads_it():
    assert solve(Days).value == pytest.approx(1 / 3, abs=1e-12)


STONES = 8


class Nim(Game[int]):
    """Take 1 to 3. Whoever takes the last wins, which is the first seat unless there are a multiple of 4."""

    menu_size = 3
    taken: int

    def allows(self, action):
        return self.taken + action < STONES

    def apply(self, action):
        self.taken += action + 1
        if self.taken == STONES:
            self.win(self.seat)
        self.end_turn()


def test_no_solution_player_or_hint_outlives_a_change_of_the_rules(monkeypatch):
    variant, players = Request(Nim, "human,best").resolve(humans=True)
    adviser, found = Adviser(variant, seated(variant, players)), []
    for stones in (8, 9):
        monkeypatch.setitem(globals(), "STONES", stones)
        played = simulate(Nim, players="best", games=10, seed=1).outcomes["first"].rate
        found.append((solve(Nim).value, played, adviser.advise(variant.start(), 0)[0].chance))
    assert found == [(0, 0, 0), (1, 1, 1)]


def test_a_hint_counts_the_turns_that_a_person_has_wasted():
    level = {"levels": [{"layout": "K" + "_" * 10, "start": 10}]}
    match, adviser = match_of("kerplop", "human", setup=level, set={"max_turns": 7})
    assert adviser.advise(match.game, 0)[0].chance == 1
    match.game.turns = 3
    assert adviser.advise(match.game, 0)[0].chance == 0


def test_an_exact_hint_is_refused_where_there_is_only_a_search():
    match, adviser = match_of("codefest", "human,brute")
    with pytest.raises(InputError, match="too large"):
        adviser.advise(match.game, 0, exact=True)
