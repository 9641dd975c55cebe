"""A list of classes, such as a deck-builder's cards, in the log and in saved games."""

from pathlib import Path

from rulewright.runner.replays import Replay, first_difference

GAME, SAVED = Path(__file__).with_name("piles.py"), Replay.load(Path(__file__).with_name("piles_v1.json"))


def test_a_list_of_classes_is_told_whole():
    events = SAVED.continue_in(SAVED.begin(SAVED.variant(GAME))).events
    assert [str(event.changes[0]) for event in events] == [
        "table () → (Penny)",
        "table (Penny) → (Penny, Pound)",
        "table (Penny, Pound) → (Pound, Pound)",
    ]


def test_a_replay_that_told_it_cell_by_cell_still_verifies_and_still_notices_other_changes(tmp_path):
    assert first_difference(SAVED, SAVED.variant(GAME)) is None
    (edited := tmp_path / "piles.py").write_text(GAME.read_text().replace("win(0)", "win(1)"))
    assert "Event 2 differs" in first_difference(SAVED, SAVED.variant(edited))
