import sqlite3
from collections import Counter

import pytest

from rulewright import InputError, check, codefest, standings, tournament
from rulewright.arena import pool
from rulewright.arena.containment import keeps_to_itself
from rulewright.arena.history import game_replay, games_with
from rulewright.arena.sandbox import supervised
from rulewright.arena.schedule import tables
from rulewright.runner.replays import first_difference

PROGRAM = """
import json, sys
hellos = 0
for line in sys.stdin:
    message = json.loads(line)
    hellos += message["type"] == "hello"
    actions = {{"move": [{}] * len(message.get("games", ()))}}
    print(json.dumps({{"reply": message["id"], "reusable": True, "actions": actions}}), flush=True)
"""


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
        assert games_with(contest.db, *pair) == games_with(other, *pair)


def test_each_entrant_has_the_first_seat_in_half_the_games_and_seeds_matter(contest):
    contest.bot("ann")
    contest.run("mystic", games=300)
    contest.run("mystic", games=300, seed=2, db=contest.root / "other.db")

    games = games_with(contest.db, "ann", "mystic")

    assert [each.index for each in games] == list(range(300))
    assert Counter(each.first for each in games) == {"ann": 150, "mystic": 150}
    assert games != games_with(contest.root / "other.db", "ann", "mystic")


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
    assert result.notes == ["Out of the standings, as their files have gone: bob."]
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
    games = games_with(contest.db, "ann", "mystic")
    for index in (0, 1, 255, 259):
        replay = game_replay(contest.db, ["Mystic", "ann"], index)

        assert replay.players == [games[index].first, games[index].second]
        assert replay.players[("first", "second").index(replay.outcome)] == games[index].winner
        assert replay.turns == games[index].turns and first_difference(replay, replay.variant()) is None


def test_a_shipped_bot_s_parameter_reaches_its_process(contest):
    contest.bot("ann", "assert not self.damage_dealt or self.damage_dealt[0]\nreturn Move.SKILL")

    assert contest.run("blocker").meetings["ann", "blocker"].wins == 10
    fearful = contest.run("blocker", set={"blocker.afraid_below": 999}, db=contest.root / "other.db")
    assert fearful.meetings["ann", "blocker"].forfeits == 10


def test_programs_keep_their_processes_and_their_number_is_bounded(contest, monkeypatch):
    for number in range(5):
        contest.program(f"bot{number}", PROGRAM.format("'SKILL'"))
    start, started = supervised.SupervisedLauncher.start, Counter()

    def counted(launcher, entry):
        started[entry.name] += 1
        return start(launcher, entry)

    monkeypatch.setattr(supervised.SupervisedLauncher, "start", counted)
    roomy = contest.run(jobs=1, games=2)
    assert started["bot0"] == 2  # One of them is new for its sample.

    started.clear()
    monkeypatch.setattr(pool, "MOST_IDLE", 1)
    assert contest.run(jobs=1, games=2, db=contest.root / "other.db").standings == roomy.standings
    assert started["bot0"] > 3


HIDING_PLACES = (
    "os.sys.path",
    "Move.ATTACK.__dict__.setdefault('kept', [])",
    "Character.choose.__dict__.setdefault('k', [])",
)


def test_nothing_that_a_python_bot_hides_outlasts_a_pairing(contest):
    for number, place in enumerate((*HIDING_PLACES, "np.typecodes.setdefault('kept', [])")):
        top = (
            "import numpy as np\n" * ("np." in place)
            + f"kept = {place}\nassert 'mark' not in kept\nkept.append('mark')"
        )
        contest.bot(f"hider{number}", top=top)

    result = contest.run(jobs=1, games=2)

    assert result.played == 12 and not result.troubles and all(each.repeats for each in result.standings)


PLAIN = "import random\nfrom collections import Counter\nfrom rulewright.codefest import Character, Move\n"


@pytest.mark.parametrize(
    ("source", "contained"),
    [
        (
            "SEEN = Counter()\nclass B(Character):\n  def f(self, o):\n    self._n = SEEN[o.hp] = random.random()",
            True,
        ),
        ("import helper\nhelper.TABLE.append(Move.ATTACK.counter())", True),
        ("import sys", False),
        ("import numpy", False),
        ("Move.ATTACK.kept = 1", False),
        ("Move._member_names_.append(1)", False),
        ("setattr(Counter, 'kept', 1)", False),
        ("from rulewright.codefest import Codefest\nCodefest.presets['kept'] = 1", False),
        ("import typing\ntyping.sys.path.append(1)", False),
        ("self = Move\nself.kept = 1", False),
        ("(x for x in ()).gi_frame", False),
        ("class B(Character):\n  def f(self):\n    self.__class__", False),
    ],
)
def test_a_process_is_reused_only_for_a_bot_that_keeps_to_its_own_objects(contest, source, contained):
    bot = contest.file("ann/bot.py", PLAIN + source)
    contest.file("ann/helper.py", "TABLE = []")
    contest.file("ann/numpy.py", "")  # An installed module wins.

    assert keeps_to_itself(bot, bot.parent, [codefest]) == contained


def test_a_plain_bot_is_reloaded_in_its_process_and_others_get_new_ones(contest, monkeypatch):
    source = "SEEN = []\nassert not SEEN\nclass B(Character):\n  def make_move(self, o):\n    return Move(len(SEEN))"
    contest.file("plain.py", PLAIN + source)
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    start, started = supervised.SupervisedLauncher.start, Counter()
    monkeypatch.setattr(supervised.SupervisedLauncher, "start", lambda *a: started.update([a[1].name]) or start(*a))

    assert not contest.run(jobs=1, games=2).troubles
    assert (started["plain"], started["ann"]) == (2, 4)


def test_a_bot_that_keeps_its_process_and_remembers_is_named_and_then_gets_new_ones(contest, cli):
    contest.program("honest", PROGRAM.format("'SKILL'"))
    contest.program("hoarder", PROGRAM.format("'BLOCK' if hellos > 1 else 'ATTACK'"))
    contest.program("patient", PROGRAM.format("'BLOCK' if hellos > 4 else 'ATTACK'"))

    result = contest.run("brute", jobs=1, games=2)

    assert {each.name for each in result.standings if not each.repeats} == {"hoarder", "patient"}
    assert result.meetings["hoarder", "honest"].wins == 2  # It attacked. A block would have lost.
    assert "Does not repeat" in cli("standings", "--db", contest.db).out
    assert "an earlier pairing" in check("codefest", contest.folder / "hoarder", games=2).problems[0]


def test_where_python_bots_keep_their_processes_one_that_hides_state_is_named(contest, other_systems):
    contest.bot("hider", "return Move(len(sys.path) % 3)", top="sys.path.append('mark')")

    result = contest.run("brute", jobs=1, games=2, trust=True)

    assert [each.name for each in result.standings if not each.repeats] == ["hider"]


SEER = """
from rulewright import Bot
from rulewright.arena.seeds import contest_key, game_key, table_seed
from rulewright.pig import Choice, Pig

SEEDS = [table_seed(tried, ["seer", "hold20"]) for seed in range(4) for tried in (seed, contest_key(seed))]
KEYS = {game_key(seed, index, seat) for seed in SEEDS for index in (0, 1) for seat in (0, 1)}

class Seer(Bot[Pig, Choice]):
    def choose(self, view):
        assert self.dice._key not in KEYS, "it knows the seed"
        return Choice.HOLD if view.pot else Choice.ROLL
"""


def test_trying_small_seeds_tells_a_bot_nothing_unless_it_has_the_user_s_secret(contest, monkeypatch):
    secret = contest.root / "kept" / "secret"
    monkeypatch.setenv("RULEWRIGHT_SECRET_FILE", str(secret))
    contest.file("seer.py", SEER)
    assert not contest.run("hold20", game="pig", games=2, seed=1).troubles
    assert secret.stat().st_mode & 0o077 == 0

    contest.file("seer.py", f"import os\nos.environ['RULEWRIGHT_SECRET_FILE'] = {str(secret)!r}{SEER}")
    assert not contest.run("hold20", game="pig", games=2, seed=1).troubles
    told = contest.run("hold20", game="pig", games=2, seed=1, db=contest.root / "trusted.db", trust=True)
    assert "it knows the seed" in told.troubles[0].reason


def test_a_seed_repeats_a_contest_for_its_user_and_its_database_for_anyone(contest, monkeypatch):
    contest.bot("ann")

    def games(name, **options):
        contest.run("mystic", db=contest.root / name, **options)
        return games_with(contest.root / name, "ann", "mystic")

    first = games("first.db")
    assert games("again.db") == first
    monkeypatch.setenv("RULEWRIGHT_SECRET_FILE", str(contest.root / "another user"))
    assert games("other.db") != first
    assert games("copy.db", seed=None, dice_from=contest.root / "first.db") == first


@pytest.mark.parametrize("count", [2, 25, 400])
def test_the_schedule_has_every_pair_once(count):
    assert sorted(tables(count, 2)) == [(one, other) for one in range(count) for other in range(one + 1, count)]


def test_standings_can_be_read_while_games_are_being_written(contest):
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    seen = []

    contest.run(progress=lambda *_: seen.append(standings(contest.db).played))

    assert seen[:2] == [0, 10] and seen[-1] == 30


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
