import os
import sys

import pytest

from rulewright import InputError
from rulewright.engine.saving import write_whole

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.mark.parametrize("name", ["bot.py", "Level.TOML", "tournament.db"])
def test_a_result_never_replaces_a_user_s_own_work(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="work of yours"):
        write_whole(tmp_path / name, "result")
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("name", ["game.json", "game.replay", "game"])
def test_a_result_replaces_an_older_one_whatever_its_name(tmp_path, name):
    for text in "old", "new":
        write_whole(tmp_path / name, text)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(name, "new")]


@posix
def test_a_link_is_written_through_and_a_pipe_is_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_whole(tmp_path / "link", "result")
    assert (tmp_path / "real").read_text() == "result"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="cannot be saved there"):
        write_whole(tmp_path / "pipe", "result")
    assert (tmp_path / "pipe").is_fifo()
