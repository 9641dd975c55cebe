import shutil
import subprocess
import sys
import textwrap

import pytest

from rulewright import tournament

BOT = """\
import os, random, sys, time
from rulewright.codefest import Character, Element, Move
{top}

class Bot(Character):
    def make_move(self, opponent):
{body}
        return random.choice(list(Move))
"""

if sys.platform != "linux":
    collect_ignore_glob = ["*"]


class Contest:
    """A folder of entrants, and tournaments between them."""

    def __init__(self, root):
        self.root, self.folder, self.db = root, root / "class", root / "contest.db"
        self.folder.mkdir()

    def file(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def bot(self, name, body="self.add_strength(self.attribute_points)", top=""):
        """`body` begins its make_move, which ends by picking at random."""
        body = textwrap.indent(textwrap.dedent(body), " " * 8)
        return self.file(f"{name}.py", BOT.format(top=textwrap.dedent(top), body=body))

    def program(self, name, text):
        """An entrant that speaks JSON by itself."""
        self.file(f"{name}/speak.py", text)
        return self.file(f"{name}/bot.toml", 'command = ["python", "-S", "speak.py"]').parent

    def run(self, *others, game="codefest", **options):
        return tournament(game, [self.folder, *others], **({"games": 10, "seed": 1, "db": self.db} | options))


@pytest.fixture
def contest(tmp_path):
    return Contest(tmp_path)


@pytest.fixture
def other_systems(monkeypatch):
    """Bots are run in the way that they are on macOS and Windows."""
    from rulewright.arena import pool
    from rulewright.arena.sandbox import launch, portable

    monkeypatch.setattr(
        pool, "open_launcher", lambda variant, *rest: portable.PortableLauncher(launch.game_of(variant), *rest)
    )


@pytest.fixture
def as_a_user():
    """What goes before a command. In a user namespace of its own, it has neither root's number nor root's powers."""
    words = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
    if not shutil.which("unshare") or subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("This machine has no user namespaces.")
    return words
