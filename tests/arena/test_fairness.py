import sqlite3
from collections import Counter

import pytest

from rulewright import InputError, standings, tournament
from rulewright.arena import pool
from rulewright.arena.results import game_replay, pairing_games
from rulewright.arena.sandbox import supervised
from rulewright.arena.tournament import schedule
from rulewright.runner.replays import first_difference


def test_order_jobs_and_a_late_entrant_change_no_other_pairing(contest):
    contest.bot("ann")
    contest.bot("keeps state", "calls.append(1)\nreturn Move(len(calls) * 7 // 5 % 3)", top="calls = []")
    contest.bot("hides state", "os.n = getattr(os, 'n', 0) + 1\nreturn Move(os.n * 7 // 5 % 3)")
    contest.bot("in environ", "os.environ['N'] = os.getenv('N', '') + 'x'\nreturn Move(len(os.getenv('N')) % 7 % 3)")
    contest.bot("draws early", "self.add_luck(min(LUCK, self.attribute_points))", top="LUCK = random.randrange(35)")
    files = sorted(contest.folder.iterdir(), reverse=True)
    first = contest.run("brute", jobs=1)
    contest.bot("a latecomer")
    other = contest.root / "other.db"

    tournament("codefest", ["brute", *files, contest.folder / "a latecomer.py"], games=10, seed=1, jobs=3, db=other)

    assert len(first.meetings) == 30 and not first.troubles
    for pair in first.meetings:
        assert pairing_games(contest.db, *pair) == pairing_games(other, *pair)


def test_each_entrant_has_the_first_seat_in_half_the_games_and_seeds_matter(contest):
    contest.bot("ann")
    contest.run("mystic", games=300)
    contest.run("mystic", games=300, seed=2, db=contest.root / "other.db")

    games = pairing_games(contest.db, "ann", "mystic")

    assert [each.index for each in games] == list(range(300))
    assert Counter(each.first for each in games) == {"ann": 150, "mystic": 150}
    assert games != pairing_games(contest.root / "other.db", "ann", "mystic")


def test_a_changed_or_added_entrant_replays_only_its_own_pairings_and_a_removed_one_leaves(contest):
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    helper = contest.file("di/helper.py", "POINTS = 1")
    contest.bot("di/bot", "self.add_luck(min(POINTS, self.attribute_points))", top="from helper import POINTS")
    assert contest.run(seed=None).new_games == 60
    assert contest.run(seed=None).new_games == 0

    helper.write_text("POINTS = 2")
    assert contest.run(seed=None).new_games == 30
    contest.bot("ed")
    (contest.folder / "bob.py").unlink()
    result = contest.run(seed=None)

    assert result.new_games == 30 and result.played == 60
    assert result.standings == contest.run(seed=result.seed, db=contest.root / "unbroken.db").standings
    assert "bob" not in [each.name for each in result.standings]


def test_an_entrant_edited_during_the_run_is_named_and_plays_again_even_if_the_edit_is_undone(contest):
    file = contest.bot("ann")
    text = file.read_text()

    assert contest.run("brute", progress=lambda *_: file.write_text(text + "\n")).edited == ["ann"]
    file.write_text(text)

    assert contest.run("brute").new_games == 10


def test_an_entrant_that_lacked_a_library_plays_once_it_is_there(contest, monkeypatch):
    contest.bot("ann/bot", top="import wanted")
    library = contest.folder / "ann" / ".libraries"
    library.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(library))
    assert contest.run("brute").meetings["ann", "brute"].forfeits == 10

    (library / "wanted.py").touch()

    assert contest.run("brute").meetings["ann", "brute"].forfeits == 0


def test_a_database_refuses_another_contest_and_is_left_as_it_was(contest):
    contest.bot("ann")
    before = contest.run("brute").standings
    for change, word in (({"seed": 2}, "seed"), ({"set": {"hp": 9}}, "parameters"), ({"time": 1}, "limits")):
        with pytest.raises(InputError, match=f"differs from this one in its {word}"):
            contest.run("brute", **change)
    assert standings(contest.db).standings == before


def test_an_unfinished_game_is_a_draw_and_equal_results_share_a_rank(contest):
    for name in ("ann", "bob", "cy"):
        contest.bot(name, "return Move.BLOCK")

    result = contest.run(set={"max_turns": 5})

    assert [(each.rank, each.draws, each.rating) for each in result.standings] == [(1, 20, 1500)] * 3


def test_any_game_comes_out_as_a_replay_that_verifies(contest):
    contest.bot("ann")
    contest.run("mystic", games=260, set={"hp": 40})
    games = pairing_games(contest.db, "ann", "mystic")
    for index in (0, 1, 255, 259):
        replay = game_replay(contest.db, "Mystic", "ann", index)

        assert replay.players == [games[index].first, games[index].second]
        assert replay.players[("first", "second").index(replay.outcome)] == games[index].winner
        assert replay.turns == games[index].turns and first_difference(replay, replay.variant()) is None


def test_a_shipped_bot_s_parameter_reaches_its_process(contest):
    contest.bot("ann", "assert not self.damage_dealt or self.damage_dealt[0]\nreturn Move.SKILL")

    assert contest.run("blocker").meetings["ann", "blocker"].wins == 10
    fearful = contest.run("blocker", set={"blocker.afraid_below": 999}, db=contest.root / "other.db")
    assert fearful.meetings["ann", "blocker"].forfeits == 10


def test_processes_are_reused_and_their_number_is_bounded(contest, monkeypatch):
    for number in range(9):
        contest.bot(f"bot{number}")
    start, started, most = supervised.SupervisedLauncher.start, [], []

    def counted(launcher, entry):
        started.append(process := start(launcher, entry))
        most.append(len(supervised.procfs.children(launcher._supervisor.pid)))
        return process

    monkeypatch.setattr(supervised.SupervisedLauncher, "start", counted)
    roomy = contest.run(jobs=1, games=2)
    assert len(started) <= 9 + 4  # The rest are `random`, for the trials.

    most.clear()
    monkeypatch.setattr(pool, "MOST_IDLE", 1)
    assert contest.run(jobs=1, games=2, db=contest.root / "other.db").standings == roomy.standings
    assert max(most[-20:]) <= 3


@pytest.mark.parametrize("count", [2, 25, 400])
def test_the_schedule_has_every_pair_once(count):
    assert sorted(schedule(count)) == [(one, other) for one in range(count) for other in range(one + 1, count)]


def test_standings_can_be_read_while_games_are_being_written(contest):
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    seen = []

    contest.run(progress=lambda *_: seen.append(standings(contest.db).played))

    assert seen == [0, 10, 20, 30]


def test_a_file_that_is_no_tournament_is_refused_untouched(contest):
    contest.bot("ann")
    with sqlite3.connect(contest.db) as marks:
        marks.execute("CREATE TABLE marks (name)")
    marks.close()
    before = contest.db.read_bytes()

    with pytest.raises(InputError, match="not a rulewright tournament"):
        contest.run("brute")
    assert contest.db.read_bytes() == before


def test_numpy_s_global_generator_gives_a_pairing_the_same_games_each_time(contest):
    contest.bot("ann", "return np.random.choice(list(Move))", top="import numpy as np")

    one, again = (contest.run("brute", db=contest.root / name) for name in ("one.db", "again.db"))

    assert not one.troubles and (one.new_turns, one.standings) == (again.new_turns, again.standings)
