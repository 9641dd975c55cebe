import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulewright import Variant
from rulewright.compiler import Routine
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
