import os
import stat
import sys

import pytest

from rulewright import InputError, play, report, simulate, sweep
from rulewright.engine.saving import FileKind, replacing, write_whole

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and named pipes")
RESULT = FileKind("a result", rb"result")


@pytest.mark.parametrize("name", ["bot.py", "Level.TOML", "tournament.db"])
def test_a_result_never_takes_the_name_of_a_user_s_own_work(tmp_path, name):
    with pytest.raises(InputError, match="work of yours"):
        write_whole(tmp_path / name, "result", RESULT)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["game.json", "game.replay", "game", "g" * 250])
def test_a_result_replaces_an_empty_file_or_an_older_one_whatever_its_name(tmp_path, name):
    (tmp_path / name).touch()
    for text in "\N{BYTE ORDER MARK}result 1", "result 2":
        write_whole(tmp_path / name, text, RESULT)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [(name, "result 2")]


SMALL = {"players": "hold20", "seed": 1, "set": {"goal": 5}}
WRITERS = {
    "game.json": lambda path: play("pig", save=path, **SMALL),
    "records.csv": lambda path: simulate("pig", games=5, records=True, **SMALL).records.save(path),
    "sweep.csv": lambda path: sweep("pig", vary={"goal": "5,6"}, games=5, players="hold20", csv=path),
    "sweep.svg": lambda path: sweep("pig", vary={"goal": "5,6"}, games=5, players="hold20", chart=path),
    "sweep.html": lambda path: sweep("pig", vary={"goal": "5,6"}, games=5, players="hold20", chart=path),
    "report.html": lambda path: report("pig", games=50, trials=0, out=path, **SMALL),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_tool_replaces_its_own_result_and_no_other_file(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    WRITERS[name](path)
    for mine in "My notes", "a,b\n1,2\n", '{"format": "mine"}', "<!doctype html><title>Mine</title>", "<svg></svg>":
        path.write_text(mine)
        with pytest.raises(InputError, match="is there already"):
            WRITERS[name](path)
        assert path.read_text() == mine


@posix
def test_a_link_is_judged_by_its_target_and_written_through(tmp_path):
    (tmp_path / "mine.py").write_text("result = 1")
    (tmp_path / "link.json").symlink_to("mine.py")
    with pytest.raises(InputError, match=r"a link to .*mine\.py.*work of yours"):
        write_whole(tmp_path / "link.json", "result", RESULT)
    assert (tmp_path / "mine.py").read_text() == "result = 1"
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_whole(tmp_path / "link", "result", RESULT)
    assert (tmp_path / "real").read_text() == "result"


@posix
def test_a_pipe_or_a_circle_of_links_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "circle").symlink_to("circle")
    for name in "pipe", "circle":
        with pytest.raises(InputError, match="cannot be saved there"):
            write_whole(tmp_path / name, "result", RESULT)
    assert (tmp_path / "pipe").is_fifo()


@posix
def test_a_private_file_stays_private(tmp_path):
    write_whole(tmp_path / "out", "result 1", RESULT)
    (tmp_path / "out").chmod(0o600)
    with replacing(tmp_path / "out", RESULT) as file:
        assert {stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()} == {0o600}
        file.write("result 2")
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600


@pytest.mark.parametrize(("failure", "raised"), [(OSError(28, "No space"), InputError), (KeyboardInterrupt, None)])
def test_a_failed_write_leaves_the_older_file_and_nothing_else(tmp_path, failure, raised):
    write_whole(tmp_path / "out", "result 1", RESULT)

    def fail_half_way():
        with replacing(tmp_path / "out", RESULT) as file:
            file.write("res")
            raise failure

    with pytest.raises(raised or failure):
        fail_half_way()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out", "result 1")]
