"""A seed gives one result, whatever the process, the number of jobs or the games played before."""

import os
import subprocess
import sys
import time
from textwrap import indent

import psutil
import pytest

from rulewright import Game, PlayError, RulewrightError, Scratch, simulate
from rulewright.engine.files import load_file

SETS = """
from collections import defaultdict
from enum import Enum
from typing import NamedTuple

from rulewright.codefest import Character, Move

Colour = Enum("Colour", "RED GREEN BLUE")
NAMES = {"ATTACK", "SKILL", "BLOCK"}


class Pair(NamedTuple):
    colour: Colour
    name: str


class Thing:
    def __init__(self, name):
        self.name = name


def orders():
    gathered = defaultdict(set)
    for name in "ATTACK", "SKILL", "BLOCK":
        gathered[0].add(name)
    yield from (list(gathered[0]), list(NAMES - {"X"}), [*frozenset(NAMES) | NAMES], [set(NAMES).pop()])
    yield list(dict.fromkeys(NAMES).keys() - ["X"])
    yield [pair.name for pair in {Pair(*each) for each in zip(Colour, NAMES)}]
    yield [thing.name for thing in set(map(Thing, NAMES))]
    yield [sorted(NAMES)[hash("name") % 3]]


class Sets(Character):
    def make_move(self, opponent):
        return Move[self.dice.choice(self.dice.choice(list(orders())))]
"""
BOTH_WAYS = """
import rulewright, sets
for player in sets.Sets, "sets.py":
    print(rulewright.simulate("codefest", players=[player, "brute"], games=60, seed=1, interpreted=True).turns)
"""


def test_the_order_of_a_bot_s_sets_is_the_same_in_every_process(tmp_path):
    (tmp_path / "sets.py").write_text(SETS)
    turns = set()
    for salt in "1", "2", "3":
        environment = os.environ | {"PYTHONHASHSEED": salt}
        turns.update(subprocess.check_output([sys.executable, "-c", BOTH_WAYS], cwd=tmp_path, env=environment).split())
    assert len(turns) == 1


def test_a_set_in_a_user_s_file_is_sorted_and_otherwise_ordinary(tmp_path):
    (tmp_path / "mine.py").write_text("MIXED = {'b', 40, None, (2, 'z'), 'a', (2, 'y'), 8}\nEMPTY = set()")
    mine = load_file(tmp_path / "mine.py")
    assert list(mine.MIXED) == [None, 8, 40, "a", "b", (2, "y"), (2, "z")]
    assert mine.MIXED & {40, 8, 1} == {8, 40} and isinstance(mine.MIXED, set)
    assert (repr({40, 8} & mine.MIXED), repr(mine.EMPTY)) == ("{8, 40}", "set()")
    with pytest.raises(KeyError):
        mine.EMPTY.pop()


def write_bot(tmp_path, body, top="", members=""):
    path = tmp_path / "mine.py"
    path.write_text(
        f"import itertools, random, time\nfrom rulewright.codefest import Character, Move\n{top}\n"
        f"class Mine(Character):\n{indent(members, '    ')}\n"
        f"    def make_move(self, opponent):\n        print(end='')\n{indent(body, ' ' * 8)}"
    )
    return path


@pytest.mark.parametrize(
    ("cause", "top", "members", "body"),
    [
        ("Mine.seen", "", "seen = []", "self.seen.append(1)\nreturn Move(len(self.seen) % 3)"),
        ("Mine.calls", "", "calls = 0", "Mine.calls += 1\nreturn Move(Mine.calls > 500)"),
        ("calls", "calls = 0", "", "global calls\ncalls += 1\nreturn Move(calls % 3)"),
        ("NOTES", "NOTES = {'n': [0]}", "", "NOTES['n'][0] += 1\nreturn Move(NOTES['n'][0] % 3)"),
        ("LUCK", "LUCK = random.Random(1)", "", "return Move(LUCK.randrange(3))"),
        ("LUCK", "import numpy\nLUCK = numpy.random.default_rng(1)", "", "return Move(int(LUCK.integers(3)))"),
        ("MOVES", "MOVES = itertools.cycle(Move)", "", "return next(MOVES)"),
        ("count", "def count(seen=[]):\n seen.append(1)\n return len(seen)", "", "return Move(count() % 3)"),
        (
            "Mine.seen",
            "",
            "seen = []\ndef prepare(self): self.seen.clear()",
            "self.seen.append(1)\nreturn Move(len(self.seen) % 3)",
        ),
    ],
)
def test_a_bot_that_plays_by_what_it_keeps_between_games_is_stopped(tmp_path, cause, top, members, body):
    path = write_bot(tmp_path, body, top, members)
    for jobs in 1, 2:
        with pytest.raises(RulewrightError, match=rf"mine\.py, line \d+: Mine keeps something .* in `{cause}`"):
            simulate("codefest", players=[path, "brute"], games=100, seed=1, jobs=jobs)


@pytest.mark.parametrize("choice", ["CACHE.setdefault(self.turn, self.turn % 3)", "time.perf_counter_ns() // 997 % 3"])
def test_a_bot_may_keep_a_cache_or_a_log(tmp_path, choice):
    path = write_bot(tmp_path, f"LOG.append(self.turn)\nreturn Move({choice})", "CACHE, LOG = {}, []")
    result = simulate("codefest", players=[path, "brute"], games=100, seed=1)
    assert len(load_file(path).LOG) == result.turns


class Carry(Game[int]):
    """It reads Scratch that it has not filled, later than any trial would look."""

    menu_size = 2
    bonus: Scratch[int]

    def apply(self, action: int) -> None:
        self.bonus += self.turns > 68
        if self.turns == 70:
            self.win(self.bonus - 1)
        self.end_turn()

    def allows(self, action: int) -> bool:
        self.bonus += 5 * (self.turns > 68)
        return True


@pytest.mark.parametrize("interpreted", [False, True])
def test_nothing_left_in_scratch_reaches_another_decision_or_game(interpreted):
    assert simulate(Carry, games=5, seed=1, jobs=1, interpreted=interpreted).outcomes["first"].rate == 1


def test_recursion_through_a_cache_is_an_error_and_no_crash(tmp_path):
    top = "import functools\n@functools.cache\ndef value(n):\n    return value(n + 1)"
    with pytest.raises(PlayError, match=r"(?s)mine\.py, line 6.*RecursionError"):
        simulate("codefest", players=[write_bot(tmp_path, "return value(0)", top), "brute"], games=2, seed=1)


def test_workers_end_when_their_parent_is_killed(tmp_path):
    body = "open(f'{os.getpid()}.pid', 'w').close()\ntime.sleep(0.0001)\nreturn Move.ATTACK"
    words = "simulate", "codefest", "--players", f"{write_bot(tmp_path, body, 'import os')},brute", "--jobs", "2"
    parent = psutil.Popen([sys.executable, "-m", "rulewright", *words, "--games", "10000000"], cwd=tmp_path)
    try:
        while len(list(tmp_path.glob("*.pid"))) < 3:
            assert parent.poll() is None
            time.sleep(0.1)
        children = parent.children(recursive=True)
    finally:
        parent.kill()
        parent.wait()

    def living():
        return [each for each in children if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]

    deadline = time.monotonic() + 60
    while living() and time.monotonic() < deadline:
        time.sleep(0.1)
    left = living()
    for each in left:
        each.kill()
    assert not left


def test_a_user_s_own_set_or_hash_is_left_alone(tmp_path):
    (tmp_path / "mine.py").write_text("def pair(set, hash):\n    return [*map(set, 'a'), hash('b')]")
    assert load_file(tmp_path / "mine.py").pair(str.upper, len) == ["A", 1]
