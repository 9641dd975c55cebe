import os
import subprocess
import sys
import time

import pytest

from rulewright.arena.database import opened
from rulewright.arena.history import game_replay, games_with
from rulewright.arena.limits import LONGEST_LOG
from rulewright.arena.schedule import tables

SOMETIMES = "if self.turn == 1:\n    self.doomed = self.dice.chance(25)\nif self.turn == 2 and self.doomed:\n    "
BURN = """
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


def reasons(result):
    return {each.name: (each.cause, each.reason) for each in result.troubles}


def test_a_broken_bot_forfeits_with_its_reason_and_the_contest_goes_on(contest):
    contest.bot("crasher", "1 / 0")
    contest.bot("looper", "while True: pass")
    contest.bot("sleeper", "time.sleep(60)")
    contest.bot("hog", "self.all = [bytearray(100 << 20) for _ in range(20)]")
    contest.bot("quitter", "os._exit(3)")
    contest.bot("reader", "input()")
    contest.bot("wordy", "return 'attack'")
    contest.bot("cheat", "self.strength = 9999")
    contest.bot("recurser", "self.make_move(opponent)")
    contest.bot("caller", "subprocess.run(['true'])", top="import subprocess")
    contest.file("typo.py", "def make_move(:")
    contest.file("empty.py", "")
    contest.file("wide.py", "import random".encode("utf-16"))
    contest.bot("fine")

    result = contest.run("brute", time=0.3, sleep=0.3, memory=96)

    expected = {
        "crasher": ("crash", "crasher.py, line 7, in make_move"),
        "looper": ("timeout", "more than 0.3 s of CPU time"),
        "sleeper": ("timeout", "slept or waited"),
        "hog": ("over a limit", "96 MB"),
        "quitter": ("crash", "exited with status 3"),
        "reader": ("crash", "EOFError"),
        "wordy": ("crash", "must return a Move"),
        "cheat": ("illegal move", "strength +9998"),
        "recurser": ("crash", "RecursionError"),
        "caller": ("crash", "subprocess.run(['true'])\nPermissionError"),
        "typo": ("does not load", "typo.py, line 1"),
        "wide": ("does not load", "Save it as UTF-8"),
    }
    found, rows = reasons(result), {each.name: each for each in result.standings}
    assert found.keys() == expected.keys()
    assert [(each.name, "must define one bot class" in each.reason) for each in result.unranked] == [("empty", True)]
    for name, (cause, words) in expected.items():
        assert found[name][0] == cause and words in found[name][1], found[name]
        assert (rows[name].rank, rows[name].wins, rows[name].losses, rows[name].forfeits) == (3, 0, 0, 130)
    assert (rows["fine"].forfeits, rows["fine"].wins + rows["fine"].losses) == (0, 130)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("raise KeyError", "crash"),
        ("os.abort()", "crash"),
        ("os.kill(os.getpid(), 9)", "crash"),
        ("self.luck = -1", "illegal move"),
        ("burn(60)", "timeout"),
        ("bytearray(1 << 30)", "over a limit"),
    ],
)
def test_only_the_guilty_games_are_forfeited_and_the_rest_go_as_they_would_have(contest, failure, cause):
    contest.bot("ann", SOMETIMES + "return Move.BLOCK")
    contest.run("mystic", games=12, db=contest.root / "sound.db")
    contest.bot("ann", SOMETIMES + failure, top=BURN)

    result = contest.run("mystic", games=12, time=0.1)

    games, sound = (games_with(db, "ann", "mystic") for db in (contest.db, contest.root / "sound.db"))
    lost = [each for each in games if each.forfeits]
    assert len(lost) == result.meetings["ann", "mystic"].forfeits in range(1, 9) and reasons(result)["ann"][0] == cause
    assert all(each.winner == "mystic" and each.turns == 1 for each in lost)
    assert all(each == sound[each.index] for each in games if not each.forfeits)
    replay = game_replay(contest.db, ["ann", "mystic"], lost[0].index)
    assert (replay.outcome, replay.turns) == (None, 1) and replay.note.startswith(f"ann forfeits: {cause}.")


def test_the_limit_is_on_each_game_however_its_time_is_spread(contest):
    contest.bot("steady", "burn(0.01)", top=BURN)
    contest.bot("greedy", "self.slow = getattr(self, 'slow', self.dice.chance(50))\nburn(0.04 * self.slow)", top=BURN)

    result = contest.run(games=8, time=0.1, set={"max_turns": 4})

    assert result.meetings["steady", "greedy"].forfeits == 0
    assert 0 < result.meetings["greedy", "steady"].forfeits < 8


def test_waiting_for_a_busy_processor_is_no_bot_s_fault(contest):
    contest.bot("ann", "burn(0.09)", top=BURN)
    cores, spin = os.sched_getaffinity(0), "import time\nend = time.time() + 20\nwhile time.time() < end: pass"
    rivals, played = [], []

    def crowd(done, _):
        if not done:
            rivals.extend(
                subprocess.Popen([sys.executable, "-S", "-c", spin], start_new_session=True) for _ in range(4)
            )
        else:
            for rival in rivals:
                rival.kill()
        played.append(time.monotonic())

    os.sched_setaffinity(0, {min(cores)})
    try:
        result = contest.run("brute", games=2, time=0.15, sleep=0.1, set={"max_turns": 1}, progress=crowd)
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()

    assert not result.troubles
    assert played[1] - played[0] > 3 * 0.15  # Its three games took longer, by the clock, than they may.


def test_a_bot_that_hangs_only_against_one_opponent_is_given_up_on_after_five_games(contest):
    contest.bot("ann", "while self.turn == 2 and opponent.luck == 33: pass")
    contest.bot("bob", "self.reset_attribute_points()\nself.add_luck(28)")

    result = contest.run("brute", games=200, time=0.1)

    assert (result.meetings["ann", "bob"].forfeits, result.meetings["ann", "brute"].forfeits) == (200, 0)
    assert [(each.games, each.reason.startswith("Not played")) for each in result.troubles] == [(195, True), (5, False)]


def test_other_pairings_are_played_while_a_bot_sleeps(contest):
    contest.bot("ann", "time.sleep(2 * (opponent.luck == 33))")
    contest.bot("bob", "self.reset_attribute_points()\nself.add_luck(28)")

    contest.run("brute", games=2, jobs=1, sleep=60, set={"max_turns": 2})

    with opened(contest.db) as database:
        finished = [sides for (sides,) in database.rows("SELECT sides FROM counted ORDER BY id")]
    assert tables(3, 2)[0] == (0, 1) and finished.index("1,2") > 0


def test_a_barred_bot_s_opponent_is_not_started(contest):
    contest.file("typo.py", "def make_move(:")
    contest.bot("ann", top="print('loaded')")

    def loads(db):
        contest.run("brute", db=contest.root / db, logs=contest.root / "logs")
        return (contest.root / "logs" / "ann.txt").read_text().count("loaded")

    with_typo = loads("one.db")
    (contest.folder / "typo.py").unlink()
    assert with_typo == loads("other.db") > 0


def test_what_a_bot_prints_is_logged_up_to_a_bound_and_changes_nothing(contest):
    contest.bot("ann", "pass")
    quiet = contest.run("brute", db=contest.root / "quiet.db")
    noise = "print('{\"reply\": 2}' * 200)\nos.write(1, bytes(40))\nprint('oh', file=sys.stderr)"
    contest.bot("ann", noise, top="print('\\x1b[2Jloading')")

    loud = contest.run("brute", logs=contest.root / "logs")

    assert loud.standings == quiet.standings
    log = (contest.root / "logs" / "ann.txt").read_text()
    assert "loading" in log and "\x1b" not in log and LONGEST_LOG // 2 < len(log) < LONGEST_LOG + 500


def test_a_failure_of_the_rules_is_nobody_s_forfeit(contest, cli):
    (contest.root / "shaky.py").write_text(
        "from rulewright import Game\n"
        "class Shaky(Game[int]):\n    menu_size = 2\n"
        "    def apply(self, action: int) -> None:\n        self.win(1 // action - 1)\n"
    )
    bot = "from rulewright import Bot\nfrom shaky import Shaky\nclass B(Bot[Shaky, int]):\n    def choose(self, view):"
    contest.file("zero.py", f"{bot}\n        return 0")
    contest.file("one.py", f"{bot}\n        return 1")

    done = cli("tournament", "shaky.py", "class", "--games", 4)

    assert done.status == 1, done.err
    assert "The rules failed in 2 games" in done.out and "shaky.py, line 5" in done.out and "forfeited" not in done.out


def test_one_mistake_is_one_reason_whatever_its_message_and_the_counts_add_up(contest):
    contest.bot("keys", "self.turn > 1 and {}[self.dice.below(10**9)]")
    contest.bot("many", "".join(f"assert self.turn < 2 or self.dice.chance(75), {line}\n" for line in range(9)))

    result = contest.run("brute", games=60)

    own = {name: [each for each in result.troubles if each.name == name] for name in ("keys", "many")}
    assert [each.games for each in own["keys"]] == [120] and own["many"][-1].cause == "other reasons"
    assert sum(each.games for each in own["many"]) == next(e.forfeits for e in result.standings if e.name == "many")


def test_a_bot_that_is_given_up_on_in_three_pairings_forfeits_to_everyone_alike(contest):
    contest.bot("dies", "self.turn > 1 and opponent.luck == 33 and os.kill(os.getpid(), 9)")
    for name in ("bob", "cy", "di"):
        contest.bot(name, "self.reset_attribute_points()\nself.add_luck(28)")

    result = contest.run("blocker", games=8, set={"max_turns": 3})

    assert [each.forfeits for each in result.meetings.values() if each.name == "dies"] == [8] * 4
    assert result.played == result.total and "in 3 pairings" in result.troubles[0].reason
    assert contest.run("blocker", games=8, set={"max_turns": 3}).new_games == 0
