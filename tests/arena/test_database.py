"""`version_1` holds a tournament that rulewright 0.1.0 played, resumed and read, with what it read there."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import InputError, Outcome, standings, tournament
from rulewright.arena import schema
from rulewright.arena.database import Database
from rulewright.arena.finals import add_final, final_in, final_tables
from rulewright.arena.history import game_replay, games_with
from rulewright.arena.legs import Leg, Result

OLD = Path(__file__).with_name("version_1")
EXPECTED = json.loads((OLD / "expected.json").read_text())


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(OLD / "tournament.sqlite", tmp_path / "old #1.db"))


def assert_is_as_it_was(db, pairs):
    for pair in pairs:
        games = games_with(db, *pair.split())[:6]
        moves = [len(game_replay(db, pair.split(), each.index).actions) for each in games]
        found = [[e.first, e.winner, e.turns, sorted(e.forfeits), n] for e, n in zip(games, moves, strict=True)]
        assert found == EXPECTED["games"][pair]


def test_version_1_opens_whole_and_reading_changes_nothing(old):
    result = standings(old)

    assert [list(vars(each).values())[:9] for each in result.standings] == EXPECTED["standings"]
    assert (result.played, result.total, result.turns) == (90, 90, EXPECTED["turns"])
    for each in result.standings:
        assert each.forfeits == sum(trouble.games for trouble in result.troubles if trouble.name == each.name)
    assert_is_as_it_was(old, EXPECTED["games"])
    assert old.read_bytes() == (OLD / "tournament.sqlite").read_bytes() and list(old.parent.iterdir()) == [old]


def test_version_1_is_carried_on_and_keeps_its_games(old):
    def run(*entries, **options):
        return tournament("codefest", entries, db=old, set={"hp": 30}, seed=1, **options)

    alone = run("mystic")
    assert (alone.new_games, alone.played, alone.total) == (6, 96, 126) and "name their files" in alone.notes[-1]

    result = run(OLD / "class", games=8)

    assert result.played == result.total == 8 * 21
    assert {each.name for each in result.standings} == {"ann", "bob", "cy", "smith", "typo", "brute", "mystic"}
    assert_is_as_it_was(old, [pair for pair in EXPECTED["games"] if "smith" not in pair])
    with closing(sqlite3.connect(old)) as database:
        pragmas = "user_version", "journal_mode", "integrity_check", "foreign_key_check"
        assert [database.execute(f"PRAGMA {each}").fetchall() for each in pragmas] == [
            [(2,)],
            [("delete",)],
            [("ok",)],
            [],
        ]


def test_a_later_version_is_refused(old):
    with closing(sqlite3.connect(old)) as database:
        database.execute("PRAGMA user_version = 3")

    with pytest.raises(InputError, match="format version 3"):
        standings(old)


def test_a_damaged_database_gives_a_message(old):
    changes = (
        "UPDATE actions SET a = x'00'",
        "UPDATE contest SET value = '{' WHERE key = 'set'",
        "DELETE FROM contest WHERE key = 'set'",
    )
    for number, change in enumerate(changes):
        db = shutil.copy(old, old.with_name(f"{number}.db"))
        with closing(sqlite3.connect(db)) as database, database:
            database.execute(change)
        with pytest.raises(InputError, match="damaged"):
            game_replay(db, ["ann", "brute"], 1)
    old.write_bytes(old.read_bytes()[:3000])
    with pytest.raises(InputError, match="cannot be used"):
        standings(old)


def test_a_finished_database_is_one_file_and_opens_in_a_read_only_folder(contest, old, as_a_user):
    contest.bot("ann")
    (shelf := contest.root / "shelf").mkdir()
    contest.run("brute", db=shelf / "new.db")
    assert os.listdir(shelf) == ["new.db"]  # noqa: PTH208
    shutil.copy(old, shelf / "old.db")
    for path in (*shelf.iterdir(), shelf):
        path.chmod(0o555)

    for name, played in (("new.db", 10), ("old.db", 90)):
        command = [*as_a_user, sys.executable, "-m", "rulewright", "standings", "--db", shelf / name, "--json"]
        assert json.loads(subprocess.check_output(command))["played"] == played
    assert subprocess.run([*as_a_user, "touch", shelf / "x"], capture_output=True).returncode
    shelf.chmod(0o755)


def test_more_games_add_to_those_played_and_fewer_lose_none(contest):
    contest.bot("ann")
    contest.run("mystic", games=10)
    before = games_with(contest.db, "ann", "mystic")

    more = contest.run("mystic", games=300)
    fewer = contest.run("mystic", games=4)

    assert (more.new_games, more.played) == (290, 300) and games_with(contest.db, "ann", "mystic")[:10] == before
    assert more.standings == contest.run("mystic", games=300, db=contest.root / "at once.db").standings
    assert fewer.standings == more.standings and fewer.new_games == 0 and "300 games already" in fewer.notes[0]


def test_a_late_entry_named_alone_plays_all_the_others(contest):
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    contest.run("brute", games=4)
    late = shutil.copy(contest.folder / "ann.py", contest.root / "late.py")

    result = tournament("codefest", [late], db=contest.db)

    assert (len(result.standings), result.new_games, result.played, result.total) == (5, 16, 40, 40)
    assert "Kept from earlier runs: ann, bob, brute, cy" in result.notes[0]
    assert len(tournament("codefest", [late], db=contest.db, drop=["Brute", "cy"]).standings) == 3
    assert contest.run("brute", games=None).played == 40


def test_files_that_are_not_named_run_only_if_they_are_those_that_played(contest):
    contest.bot("ann")
    contest.bot("bob")
    contest.run(games=2)
    contest.bot("bob", "raise KeyError")

    result = tournament("codefest", ["brute"], db=contest.db)

    assert sorted(result.meetings) == [("ann", "bob"), ("ann", "brute"), ("bob", "ann"), ("brute", "ann")]
    assert not result.troubles and result.notes[-1] == "To let bob play the games that are left, name their files."


@given(st.integers(1, 7), st.lists(st.sampled_from([0, 1, 2]), min_size=14, max_size=14))
def test_a_final_ends_only_when_the_other_could_not_have_caught_up(length, winners):
    with (
        closing(sqlite3.connect(":memory:")) as connection,
        closing(sqlite3.connect(f"{(OLD / 'tournament.sqlite').as_uri()}?immutable=1", uri=True)) as stored,
    ):
        stored.backup(connection)
        schema.migrate(connection)
        database = Database(connection, OLD)
        number = add_final(database, [1, 2], length, (-1, 1))
        [(table, sides)] = final_tables(database, number).items()
        while not (final := final_in(database, number)).over:
            result = Result(Outcome.DRAW, 1, winners[played := len(final.games)])
            database.add_leg(table, sides, Leg(0, played, [result], [None] * 2, [], [], {}, []), [b""] * 2)

    lead = (whole := winners[: max(length, len(final.games))]).count(1) - whole.count(2)
    assert final.champion == (final.names[lead < 0] if lead else None)
    assert lead or len(final.games) == 2 * length


def test_standings_can_be_read_at_every_commit_of_a_run_that_changes_the_field(contest, monkeypatch):
    for name in ("ann", "bob", "cy"):
        contest.bot(name)
    contest.run(games=2)
    contest.file("bob.py", "# No bot any more.")
    (contest.folder / "cy.py").unlink()
    commit, seen = Database.__exit__, []
    monkeypatch.setattr(
        Database, "__exit__", lambda *given: commit(*given) or seen.append(standings(contest.db).played)
    )

    result = contest.run(games=2)

    assert set(seen) == {0} and len(seen) > 2 and (len(result.standings), result.total) == (1, 0)
