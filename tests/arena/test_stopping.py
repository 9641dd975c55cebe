import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from rulewright import InputError, standings

OTHER_SYSTEMS = """
from rulewright.arena import pool
from rulewright.arena.sandbox import launch, portable
from rulewright.cli import main
pool.open_launcher = lambda variant, *rest: portable.PortableLauncher(launch.game_of(variant), *rest)
main()
"""


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def played(db):
    with suppress(InputError):
        return standings(db).played
    return 0


def living(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] * (process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return found


@contextmanager
def running(contest, *options, how=("-m", "rulewright")):
    (scratch := contest.root / "tmp").mkdir(exist_ok=True)
    words = "tournament", "codefest", "class", "--db", contest.db, "--json", *map(str, options)
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        [sys.executable, *how, *words], cwd=contest.root, env=environment, stdout=subprocess.PIPE, process_group=0
    ) as runner:
        try:
            yield runner
        finally:
            runner.kill()


@pytest.mark.slow
def test_forty_bots_killed_halfway_and_resumed_end_with_the_standings_of_an_unbroken_run(contest):
    for number in range(36):
        contest.bot(f"student {number}", f"self.add_strength(min({number}, self.attribute_points))")
    contest.bot("crasher", "assert self.turn < 3 or self.dice.chance(90)")
    contest.bot("looper", "while True: pass")
    contest.bot("hog", "self.all = [bytearray(100 << 20) for _ in range(20)]")
    contest.bot("chatterbox", "print('chatter ' * 100)")
    options = "--games", 2, "--time", 0.3, "--memory", 96, "--set", "hp=20"

    for enough, stop in ((300, signal.SIGINT), (780, signal.SIGKILL)):
        with running(contest, *options) as runner:
            wait_for(lambda enough=enough: played(contest.db) >= enough)
            family = psutil.Process(runner.pid).children(recursive=True)
            os.killpg(runner.pid, stop)
            assert runner.wait() == (130 if stop == signal.SIGINT else -stop)
        assert len(family) > 1 and played(contest.db) < 1560
        wait_for(lambda family=family: not living(family))
    with running(contest, *options) as runner:
        resumed = json.loads(runner.communicate()[0])

    whole = contest.run(
        seed=resumed["seed"], games=2, time=0.3, memory=96, set={"hp": 20}, db=contest.root / "whole.db"
    )
    assert resumed["standings"] == [vars(each) for each in whole.standings] and resumed["turns"] == whole.turns
    assert 0 < resumed["new_games"] <= 780 and {each.name for each in whole.troubles} == {"crasher", "looper", "hog"}
    with closing(sqlite3.connect(contest.db)) as database:
        assert database.execute("SELECT count(*) FROM games").fetchone() == (1560,)
    assert not list((contest.root / "tmp").iterdir())


@pytest.mark.parametrize("how", [("-m", "rulewright"), ("-c", OTHER_SYSTEMS)], ids=["linux", "other systems"])
def test_a_killed_runner_leaves_no_trusted_bot_nor_any_child_of_one(contest, how):
    mark = contest.root / "started"
    body = f"subprocess.Popen(['sleep', '300'], start_new_session=True)\nopen({str(mark)!r}, 'w')\ntime.sleep(300)"
    contest.bot("parent", body, top="import subprocess")

    with running(contest, "brute", "--trust", "--sleep", 300, how=how) as runner:
        wait_for(mark.exists)
        family = psutil.Process(runner.pid).children(recursive=True)
        assert "sleep" in [each.name() for each in family]

    wait_for(lambda: not living(family))
    assert not list((contest.root / "tmp").iterdir())


def test_bots_die_even_if_the_supervisor_is_killed_and_nobody_is_blamed(contest):
    mark = contest.root / "tmp"
    contest.bot("ann", "open(os.path.expanduser('~/started'), 'w')\ntime.sleep(300)")

    with running(contest, "brute", "--sleep", 300) as runner:
        wait_for(lambda: list(mark.glob("*/*/started")))
        supervisor, *bots = psutil.Process(runner.pid).children(recursive=True)
        supervisor.kill()
        assert runner.wait() == 1

    wait_for(lambda: not living(bots))
    assert bots and standings(contest.db).played == 0


def test_a_finish_and_a_timeout_leave_no_process(contest):
    before = set(psutil.Process().children(recursive=True))
    pids = contest.root / "pids"
    start = "subprocess.Popen(['sleep', '300'], start_new_session=True).pid"
    top = f"import subprocess\nprint(os.getpid(), {start}, file=open({str(pids)!r}, 'a'), flush=True)"
    contest.bot("fine", top=top)
    contest.bot("looper", "while True: pass", top=top)

    contest.run(trust=True, time=0.1, games=2)

    started = list(map(int, pids.read_text().split()))
    assert len(started) >= 12 and not any(map(psutil.pid_exists, started))
    assert set(psutil.Process().children(recursive=True)) <= before


def test_two_runs_cannot_share_a_database(contest):
    contest.bot("ann")

    def again(*_):
        with pytest.raises(InputError, match="another tournament is using"):
            contest.run("brute")
        refused.append(True)

    refused = []
    assert contest.run("brute", games=2, progress=again).played == 2 and refused
