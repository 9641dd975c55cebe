import importlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulewright import Variant
from rulewright.compiler import Routine
from rulewright.compiler.fingerprint import Fingerprint
from rulewright.engine.errors import CompileError

GAME = """\
from rulewright import Game, Param
from helper import LENGTH, step

class Walk(Game[int]):
    seats, menu_size = 1, 1
    extra = Param(0)
    at: int

    def apply(self, action):
        self.at += step() * 1
        if self.at >= LENGTH + self.extra:
            self.win(0)
        self.end_turn()
"""


@pytest.fixture
def walk(tmp_path, cli):
    (tmp_path / "walk.py").write_text(GAME)
    (tmp_path / "helper.py").write_text("LENGTH = 12\ndef step():\n    return 1\n")

    def run(*words, cache=tmp_path / "cache"):
        done = cli("simulate", "walk.py", "--games", 3, "--json", *words, RULEWRIGHT_CACHE=cache)
        return done.json["mean_turns"], "Compiling" in done.err

    return run


def edit(path, old, new):
    """Keeps the file's size and time, which is all that most caches look at."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_an_edit_anywhere_is_used_and_a_parameter_compiles_nothing(walk, tmp_path):
    assert walk() == (12, True)
    assert walk() == (12, False)
    assert walk("--set", "extra=5") == (17, False)
    edit(tmp_path / "helper.py", "12", "24")
    assert walk() == (24, True)
    edit(tmp_path / "helper.py", "return 1", "return 2")
    assert walk() == (12, True)
    edit(tmp_path / "walk.py", "* 1", "* 3")
    assert walk() == (4, True)


def test_an_edit_to_a_field_or_to_a_parameter_s_default_is_used(walk, tmp_path):
    edit(tmp_path / "walk.py", "self.at += step() * 1", "self.at = self.at + 1 if isinstance(self.at, int) else 99")
    assert walk()[0] == 12
    edit(tmp_path / "walk.py", "Param(0)", "Param(3)")
    assert walk()[0] == 15
    edit(tmp_path / "walk.py", "at: int", "at: float")
    assert walk()[0] == 1


def test_two_first_runs_at_once_and_a_damaged_cache_both_work(walk, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        assert [turns for turns, _ in pool.map(lambda _: walk(), range(2))] == [12, 12]
    for number, file in enumerate(sorted((tmp_path / "cache" / "compiled").iterdir())):
        content = file.read_bytes()
        file.write_bytes((content[: len(content) // 2], content[:-9] + b"x" * 9, b"")[number % 3])
    assert walk() == (12, True)
    assert walk() == (12, False)


def test_a_cache_that_cannot_be_written_is_done_without(walk, tmp_path):
    assert walk(cache=tmp_path / "walk.py" / "no folder can be here") == (12, True)


def test_an_imported_file_is_compiled_as_it_was_last_loaded(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    file, variant = tmp_path / "reloaded.py", Variant("pig")

    def compiled(function):
        return Routine(variant.catalogue, function)(variant.start()._world.cells)

    file.write_text("def answer(game):\n    return 1\ndef unused(game):\n    return 1\n")
    module = importlib.import_module("reloaded")
    assert compiled(module.answer) == 1
    unused = module.unused
    edit(file, "1", "2")
    assert compiled(importlib.reload(module).answer) == 2
    with pytest.raises(CompileError, match="has changed since it was imported"):
        compiled(unused)


NOTEBOOK = """\
import functools, types
from dataclasses import dataclass
from enum import Enum

LIMIT, TABLE, NESTED, SPACE = 1, [1, 2], {"a": ([1],)}, types.ModuleType("space")
SPACE.bonus = 1

class Suit(Enum):
    CLUBS = 1

class Prices:
    apple = 1

    @property
    def pear(self):
        return self.plum

@dataclass(frozen=True)
class Card:
    cost: int

PRICES, CARD = Prices(), Card(1)
PRICES.plum = 1

def helper(extra=1, *, more=1):
    return extra + more

def other(extra=1, *, more=1):
    return 50

def adder(amount):
    def add(number):
        return number + amount
    return add

ADD = adder(1)

def total(game):
    named = getattr(Prices, "apple") + PRICES.pear + CARD.cost + SPACE.bonus + Suit.CLUBS.value
    return LIMIT + sum(TABLE) + NESTED["a"][0][0] + helper() + ADD(0) + named
"""


@pytest.mark.parametrize(
    "change",
    [
        "LIMIT = 7",
        "LIMIT = 1.0",
        "TABLE.append(5)",
        "NESTED['a'][0][0] = 9",
        "SPACE.bonus = 4",
        "Prices.apple = 3",
        "PRICES.plum = 3",
        "Prices.pear = 8",
        "object.__setattr__(CARD, 'cost', 6)",
        "Suit.CLUBS._value_ = 5",
        "helper = other",
        "helper.__code__ = other.__code__",
        "helper.__defaults__ = (4,)",
        "helper.__kwdefaults__['more'] = 4",
        "ADD.__closure__[0].cell_contents = 3",
        "sum = max",
    ],
)
def test_a_change_made_while_python_runs_is_used(change, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "notebook.py").write_text(NOTEBOOK)
    notebook, variant = importlib.import_module("notebook"), Variant("pig")
    del sys.modules["notebook"]

    def compiled():
        return Routine(variant.catalogue, notebook.total)(variant.start()._world.cells)

    before = compiled()
    with monkeypatch.context() as patch:
        patch.setattr("rulewright.compiler.program.Program", None)
        assert compiled() == before, "the second time, nothing is translated"
    exec(change, vars(notebook))
    assert repr(compiled()) == repr(notebook.total(None)) != repr(before)


@pytest.mark.parametrize("constant", [0.0, -0.0, float("inf"), 0, 2**62 + 1, False, None], ids=repr)
def test_a_routine_that_returns_a_constant_is_translated_once(constant, monkeypatch):
    variant = Variant("pig")

    def compiled():
        return Routine(variant.catalogue, lambda game: constant)(variant.start()._world.cells)

    assert repr(compiled()) == repr(constant)
    monkeypatch.setattr("rulewright.compiler.program.Program", None)
    assert repr(compiled()) == repr(constant)


def test_functions_that_differ_only_in_a_nested_constant_are_told_apart():
    def digest(text):
        space = {"__name__": "typed"}
        exec(f"def answer(game): return lambda: game in {text}", space)
        return Fingerprint(space["answer"]).digest

    texts = "(1, 2)", "(2, 1)", "{1, 2}", "{1, 3}", "(1,2.)"
    assert len({digest(text) for text in texts}) == len(texts)
    assert digest(texts[0]) == digest(texts[0])


@pytest.mark.parametrize("player", ["random", "greedy"])
def test_a_second_run_of_chronicle_translates_nothing(player):
    run = f"import sys, rulewright; rulewright.simulate('chronicle', games=1, players='{player}'); print(*sys.modules)"
    subprocess.run([sys.executable, "-c", run], check=True, capture_output=True)
    assert "rulewright.compiler.program" not in subprocess.check_output([sys.executable, "-c", run], text=True)
