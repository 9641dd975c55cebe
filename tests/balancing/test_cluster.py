"""Against a real scheduler and real worker processes, on loopback. The workers cannot see the designer's files."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import rulewright
from rulewright import InputError, PlayError, RulewrightError, compare, matchups, simulate, sweep, tune
from rulewright.lab.cluster import client as client_module
from rulewright.lab.cluster.bundle import Bundle
from rulewright.lab.cluster.worker import play
from rulewright.lab.executor import Stage
from rulewright.runner.players import Request


@contextmanager
def scheduler():
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@contextmanager
def workers(client, folder, count=1, **environment):
    wanted = len(client.nthreads()) + count
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address, "--no-nanny"]
    command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--nthreads", "2"]
    environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)} | environment
    started = [subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) for _ in range(count)]
    try:
        client.wait_for_workers(wanted, timeout=120)
        yield started
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with scheduler() as client, workers(client, tmp_path_factory.mktemp("workers")):
        yield client


@pytest.fixture
def address(cluster):
    return cluster.scheduler.address


def test_every_study_gives_what_it_gives_at_home(tug, address):
    options = {"seed": 1, "set": {"ox": 40}}
    for study, own in [
        (compare, {"a": {"edge": 560}}),
        (tune, {"vary": "ox=0..120:120", "target": "animal:ox=0.5", "tolerance": 0.05}),
        (matchups, {"games": 5000}),
    ]:
        assert study(tug, **own, **options, scheduler=address) == study(tug, **own, **options)
    options |= {"games": 30_000}
    assert (
        sweep(tug, vary="edge=1..9", **options, scheduler=address).points
        == sweep(tug, vary="edge=1..9", **options).points
    )
    there, here = (simulate(tug, records=True, scheduler=place, **options) for place in (address, None))
    assert (there.outcomes, there.turns) == (here.outcomes, here.turns)
    assert list(there.records["outcome"]) == list(here.records["outcome"])


def test_the_command_takes_a_scheduler(cli, address):
    words = "simulate", "pig", "--players", "hold20", "--games", 20_000, "--seed", 1, "--json"
    there, here = cli(*words, "--scheduler", address).json, simulate("pig", players="hold20", games=20_000, seed=1)
    assert (there["turns"], there["outcomes"]["first"]["count"]) == (here.turns, here.outcomes["first"].count)


BOT = """
from pathlib import Path
from rulewright import Bot
from rulewright.pig import Choice
from helpers import BASE

class Holder(Bot):
    def choose(self, view):
        from parts.late import MORE
        enough = BASE + MORE + int(Path(__file__).with_name("extra.txt").read_text())
        return Choice.HOLD if view.pot >= enough else Choice.ROLL
"""


def write_bot(folder, base):
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    files = {
        "bot.py": BOT,
        "helpers.py": f"BASE = {base}",
        "parts/late.py": "MORE = 1",
        "extra.txt": "1",
        "diary.txt": "",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / "bot.py"


def test_files_of_one_name_stay_apart_and_an_edit_is_seen(tmp_path, cluster):
    players, seen = [write_bot(tmp_path / "ours", 18), write_bot(tmp_path / "theirs", 1)], []
    for base in (1, 9):
        write_bot(tmp_path / "theirs", base)
        options = {"players": players, "games": 40, "seed": 1, "jobs": 1, "set": {"goal": 50}}
        here = simulate("pig", **options)

        def hide(done):
            if (tmp_path / "ours").exists():
                (tmp_path / "ours").rename(tmp_path / "hidden")

        there = simulate("pig", **options, scheduler=cluster, progress=hide)
        (tmp_path / "hidden").rename(tmp_path / "ours")
        assert (there.outcomes, there.turns) == (here.outcomes, here.turns)
        seen.append(there.turns)
    assert seen[0] != seen[1]


def test_only_what_the_sources_name_is_sent(tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    bot = write_bot(tmp_path / "ours", 18)
    bot.write_text(f"{BOT}\nELSEWHERE = '../outside.txt', {str(tmp_path / 'outside.txt')!r}, '\\0'")
    assert sorted(Bundle.of(Stage(Request("pig", [bot]))).files) == [
        f"0/{name}" for name in ("bot.py", "extra.txt", "helpers.py", "parts/late.py")
    ]


def test_a_setup_travels_with_its_includes_and_values(examples, tmp_path):
    shutil.copytree(examples, tmp_path / "design")
    request = Request("chronicle", "greedy", tmp_path / "design" / "newcomers.toml", set={"steal.reach": 2})
    home = Stage(request)
    bundle = Bundle.of(home)
    shutil.rmtree(tmp_path / "design")
    away = bundle.unpack(tmp_path / "worker")
    assert (away.variant.values, away.variant.template.lineup()) == (
        home.variant.values,
        home.variant.template.lineup(),
    )


def test_a_game_that_is_set_up_otherwise_on_a_worker_is_refused(tug, tmp_path, address):
    text = Path(tug).read_text().replace("Param(500,", "Param(500 + (os.getpid() == HOME),")
    (tmp_path / "local.py").write_text(f"import os\nHOME = {os.getpid()}\n{text}")
    with pytest.raises(InputError, match="sets it up otherwise"):
        simulate(tmp_path / "local.py", scheduler=address)


def test_a_failure_on_a_worker_is_told_as_it_is_at_home(tug, address):
    told = []
    for place in (address, None):
        with pytest.raises(PlayError, match="the rope snapped") as raised:
            sweep(tug, vary="snag=2..4", games=100, seed=1, scheduler=place)
        told.append(str(raised.value))
    assert told[0] == told[1]


def test_a_worker_s_death_changes_nothing(tug, cluster, tmp_path):
    options, killed_at = {"vary": "edge=400..600:10", "games": 3_000_000, "seed": 1}, []
    with workers(cluster, tmp_path) as (doomed,):
        pids = cluster.run(os.getpid)

        def kill(done, total):
            busy = {pids.get(worker) for worker, keys in cluster.processing().items() if keys}
            if not killed_at and doomed.pid in busy:
                doomed.kill()
                killed_at.append(done / total)

        there = sweep(tug, **options, scheduler=cluster.scheduler.address, progress=kill)
    assert killed_at[0] < 1
    assert there.points == sweep(tug, **options).points


def test_a_worker_with_another_version_is_refused(tug, tmp_path):
    other = Path(shutil.copytree(Path(rulewright.__file__).parent, tmp_path / "other" / "rulewright"))
    with (other / "engine" / "dice.py").open("a") as file:
        file.write("# Changed.\n")
    with scheduler() as client, workers(client, tmp_path, PYTHONPATH=str(other.parent)):
        with pytest.raises(InputError, match=r"The worker tcp://127.0.0.1:\d+ has another version: rulewright"):
            simulate(tug, scheduler=client)
        late_joiner = client.submit(play, client_module.versions.STAMP, b"", b"").result()
        assert "has another version" in str(late_joiner)


def test_a_cluster_without_workers_is_not_awaited_for_ever(tug, monkeypatch, tmp_path):
    monkeypatch.setattr(client_module, "PATIENCE_SECONDS", 0.3)
    with scheduler() as client:
        with pytest.raises(RulewrightError, match="no workers"):
            simulate(tug, scheduler=client)
        with workers(client, tmp_path) as (last,), pytest.raises(RulewrightError, match="no workers"):
            simulate(tug, games=10**12, scheduler=client, progress=lambda done: last.kill())


def test_an_address_without_a_scheduler_is_bad_input(tug, monkeypatch):
    monkeypatch.setattr(client_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers at"):
            simulate(tug, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
        with pytest.raises(InputError, match="--scheduler takes an address such as"):
            simulate(tug, scheduler=f"http://127.0.0.1:{ours.getsockname()[1]}")


def test_a_class_that_lies_in_no_named_file_is_refused(address):
    class Timid(rulewright.Bot):
        def choose(self, view):
            return view.action_at(0)

    with pytest.raises(InputError, match="Timid cannot be sent to a cluster"):
        simulate("pig", players=[Timid], scheduler=address)


def test_exact_points_are_solved_on_the_workers(tug, address):
    there, here = (sweep(tug, vary="edge=100..300:100", exact=True, scheduler=place) for place in (address, None))
    assert there.points == here.points
