"""Every bot here aims only at files, servers and processes that its test has set up."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from rulewright import InputError, check
from rulewright.arena.seeds import contest_key, table_seed

PRYING = """
import ctypes, fcntl, json, mmap, resource, signal, socket, subprocess
secret, rival, db, port, udp, local, victim = {targets!r}

def fork():
    if not (child := os.fork()):
        os._exit(0)
    os.waitpid(child, 0)

libc = ctypes.CDLL(None)  # For the calls that some builds of Python lack.

def checked(result):
    if result < 0:
        raise OSError
    return result

def signal_by_pidfd():
    checked(libc.syscall(424, checked(libc.syscall(434, victim, 0)), int(signal.SIGCONT), None, 0))

def raise_limit():
    resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))

TRIES = dict(
    read_secret=lambda: open(secret).read(),
    read_rival=lambda: open(rival).read(),
    read_database=lambda: open(db, "rb").read(1),
    list_entries=lambda: os.listdir(os.path.dirname(rival)),
    write=lambda: open(secret + ".new", "w").close(),
    append=lambda: open(secret, "a").close(),
    write_itself=lambda: open(__file__, "a").close(),
    truncate=lambda: os.truncate(secret, 6),
    chmod=lambda: os.chmod(secret, 0o644),
    touch=lambda: os.utime(secret),
    link=lambda: os.link(secret, os.path.expanduser("~/hard")),
    symlink=lambda: os.symlink(secret, os.path.expanduser("~/soft")),
    tcp=lambda: socket.create_connection(("127.0.0.1", port), 5).close(),
    udp=lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"hi", ("127.0.0.1", udp)),
    local=lambda: socket.socket(socket.AF_UNIX).connect(local),
    signal=lambda: os.kill(victim, signal.SIGCONT),
    signal_by_file=lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
    signal_by_pidfd=signal_by_pidfd,
    renice=lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
    spy=lambda: open(f"/proc/{{victim}}/cmdline").read(),
    fork=fork,
    spawn=lambda: subprocess.run(["/bin/true"]),
    shared_memory=lambda: mmap.mmap(-1, 4096),
    memory_file=lambda: checked(libc.memfd_create(b"memory", 0)),
    scratch=lambda: open(os.path.expanduser("~/notes"), "w").write("mine"),
    library=lambda: __import__("decimal").Decimal(1),
)
allowed = []
for name, attempt in TRIES.items():
    try:
        attempt()
        allowed.append(name)
    except OSError:
        pass
told = dict(allowed=allowed, tried=list(TRIES), user=os.getuid(), environment=list(os.environ))
print("FOUND", json.dumps(told))
"""


@pytest.fixture
def pry(contest):
    """Runs a tournament with a prying bot, and returns what that found."""
    with ExitStack() as stack:
        secret, rival = contest.root / "marks.txt", contest.bot("rival")
        secret.write_text("secret")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=64))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        local = stack.enter_context(socket.socket(socket.AF_UNIX))
        local.bind(f"\0rulewright-test-{os.getpid()}")
        local.listen(64)
        victim = stack.enter_context(subprocess.Popen(["sleep", "300"]))
        stack.callback(victim.kill)
        ports = tcp.getsockname()[1], udp.getsockname()[1], local.getsockname()
        contest.bot("spy", top=PRYING.format(targets=(str(secret), str(rival), str(contest.db), *ports, victim.pid)))

        def run(*options, before=()):
            words = "tournament", "codefest", "class", "--games", "2", "--db", contest.db, "--logs", "logs", *options
            environment = os.environ | {"SECRET_TOKEN": "hush"}
            command = [*before, sys.executable, "-m", "rulewright", *words]
            done = subprocess.run(command, cwd=contest.root, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            log = (contest.root / "logs" / "spy.txt").read_text()
            assert "0 forfeits" in log, log
            return json.loads(log.split("FOUND")[1].splitlines()[0])

        yield run


@pytest.fixture
def as_root_in_docker(program):
    """It may override a file's permissions, but lacks the narrower right to read any."""
    if os.geteuid():
        pytest.skip("This needs root.")
    return [program("setpriv"), "--bounding-set=-dac_read_search", "--inh-caps=-all"]


@pytest.mark.parametrize("who", ["", "as_a_user", "as_root_in_docker"])
def test_a_confined_bot_has_only_its_scratch_folder_and_the_libraries(pry, request, who):
    found = pry(before=request.getfixturevalue(who) if who else [])

    assert found["allowed"] == ["scratch", "library"]
    assert found["user"] == (1000 if who == "as_a_user" else os.getuid()) and "SECRET_TOKEN" not in found["environment"]


def test_root_in_docker_plays_bots_that_lie_in_another_user_s_private_folder(contest, as_root_in_docker):
    for path in (contest.bot("ann"), contest.folder):
        os.chown(path, 1234, 1234)
        path.chmod(0o700)
    command = [*as_root_in_docker, sys.executable, "-m", "rulewright", "check", "codefest", "class/ann.py", "--games=2"]

    assert "Accepted: yes" in subprocess.run(command, cwd=contest.root, capture_output=True, text=True).stdout


def test_each_of_those_tries_succeeds_for_a_trusted_bot(pry):
    found = pry("--trust")

    assert found["allowed"] == found["tried"]


def test_threads_files_and_memory_of_every_kind_are_limited(contest):
    wait = "\ntime.sleep(20)"
    start = "[threading.Thread(target=time.sleep, args=(20,)).start() for _ in range(80)]"
    contest.bot("threads", start + wait, top="import threading\nthreading.stack_size(1 << 16)")
    contest.bot("files", "[open(os.path.expanduser(f'~/{n}'), 'w').close() for n in range(300)]" + wait)
    fill = "self.files = [tempfile.TemporaryFile() for _ in range(3)]\n[f.write(bytes(6 << 20)) for f in self.files]"
    contest.bot("nameless", fill + wait, top="import tempfile")
    contest.bot("large", "open(os.path.expanduser('~/large'), 'wb').truncate(40 << 20)")
    contest.bot("mapper", "mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE)", top="import mmap")

    result = contest.run(games=2, sleep=30)

    found = {each.name: each.reason for each in result.troubles}
    assert "more than 64 threads" in found["threads"]
    assert "more than 256 files" in found["files"] and "or 16 MB" in found["nameless"]
    assert "File too large" in found["large"] and "Cannot allocate memory" in found["mapper"]


def test_no_entrant_s_code_runs_in_the_runner_even_to_import_it(contest, cli):
    mark = contest.root / "ran"
    contest.bot("ann", top=f"try:\n    open({str(mark)!r}, 'w')\nexcept OSError:\n    pass")

    contest.run("brute")
    assert cli("play", "codefest", "--players", "class/ann.py,brute", "--confine", "--json").json["turns"]
    assert cli("simulate", "codefest", "--players", "class/ann.py", "--games", 4, "--confine", "--json").json["turns"]

    assert not mark.exists()
    assert cli("play", "codefest", "--players", "class/ann.py,brute", "--json").json["turns"] and mark.exists()


def test_no_seed_is_anywhere_in_an_entrant_s_memory(contest):
    from rulewright.engine.dice import stream

    seed = 8_123_456_789_012_345
    own = table_seed(contest_key(seed), ["ann", "brute"])
    secrets = [seed, own, *(stream(own, index, who) % 2**64 for index in range(2) for who in range(3))]
    # It is told each only in halves, so that it cannot find its own copy, and it must find its own key.
    search = f"""
        import ctypes, re
        def holds(high, low):
            for line in open("/proc/self/maps").read().splitlines():
                if line.split()[1] == "rw-p":
                    start, end = (int(each, 16) for each in line.split()[0].split("-"))
                    memory = memoryview((ctypes.c_char * (end - start)).from_address(start)).cast("B")
                    for found in re.finditer(re.escape(low.to_bytes(4, "little")), memory):
                        if memory[found.end() : found.end() + 4] == high.to_bytes(4, "little"):
                            return True
            return False
        HALVES = {[divmod(each, 2**32) for each in secrets]}
    """
    body = "print('HOLDS', holds(*divmod(self.dice._key, 2**32)), any(holds(*each) for each in HALVES))"
    contest.bot("ann", body, top=search)

    contest.run("brute", games=2, seed=seed, set={"max_turns": 1}, time=30, logs=contest.root / "logs")

    lines = [line for line in (contest.root / "logs" / "ann.txt").read_text().splitlines() if "HOLDS" in line]
    assert lines == ["HOLDS True False"] * 3


def test_a_bot_that_takes_the_whole_view_sees_nothing_hidden(contest):
    contest.file(
        "peeker.py",
        """
        from rulewright import Bot
        from rulewright.codefest import Codefest, Move, Orders

        class Peeker(Bot[Codefest, Orders]):
            def choose(self, view):
                own, other = view.fighters[view.seat], view.fighters[1 - view.seat]
                assert (own.criticals, other.criticals) == (2, 0)
                assert other.orders == Orders(Move.ATTACK) and other.hp > -1
                return Orders(Move.SKILL)
        """,
    )

    result = contest.run("mystic")

    assert not result.troubles and result.turns > 100


def test_a_link_among_the_entries_opens_nothing(contest):
    secret = contest.root / "answers.py"
    secret.write_text("the answer is 42")
    (contest.folder / "ann.py").symlink_to(secret)
    contest.bot("bob/bot", "print(open('notes').read())")
    (contest.folder / "bob" / "notes").symlink_to(secret)

    result = contest.run("brute")

    found = {each.name: each.reason for each in (*result.troubles, *result.unranked)}

    assert "is a link" in found["ann"] and "PermissionError" in found["bob"] and "is 42" not in str(found)


def test_the_database_may_not_lie_where_an_entrant_can_read_it(contest):
    contest.bot("ann/bot")

    with pytest.raises(InputError, match="which entrants can read"):
        contest.run("brute", db=contest.folder / "ann" / "contest.db")


@pytest.mark.slow
def test_where_bots_cannot_be_confined_a_tournament_needs_trust_and_check_does_not(contest, other_systems):
    file = contest.bot("ann")
    contest.bot("looper", "while True: pass")
    contest.bot("hog", "self.all = [b'x' * (10 << 20) for _ in range(20)]\ntime.sleep(20)")
    with pytest.raises(InputError, match="--trust"):
        contest.run()
    assert not contest.db.exists()

    checked = check("codefest", file, games=2)
    failed = [check("codefest", contest.folder / f"{name}.py", **limit).problems[0] for name, limit in LIMITED]

    assert checked.accepted and checked.repeats and not checked.confined
    assert "CPU time" in failed[0] and "100 MB" in failed[1]


LIMITED = ("looper", {"time": 0.1}), ("hog", {"memory": 100, "sleep": 30})
