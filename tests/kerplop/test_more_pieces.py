from pathlib import Path

import pytest

from rulewright import Variant
from rulewright.kerplop.testing import Trial, load_file

EXAMPLES = Path(__file__).parents[2] / "examples" / "kerplop"
more = load_file(EXAMPLES / "more_pieces.py")


def level(layout, start=0, rolls=None):
    return Trial(layout, start, include=[more], set={"hits_to_die": 99, "points_to_advance": 99}, rolls=rolls)


def zone(layout):
    """The first letter of the result on each square of a fresh level."""
    return "".join("".join(level(layout).land(square).results)[:1] or "." for square in range(len(layout)))


def path(trial, kind, squares):
    return [trial.land(square).piece(kind).square for square in squares]


@pytest.mark.parametrize(
    ("layout", "results"),
    [
        ("___L___", ".h...h."),
        ("___F___", "....h.."),
        ("___S___", "..h.h.."),
        ("___H___", "..hhh.."),
        ("___$___", "...g..."),
        ("___B___", "..hhh.."),
        ("___T___", "...k..."),
        ("___U___", "......."),
        ("___*___", "......."),
    ],
)
def test_each_piece_s_zone_on_the_first_turn(layout, results):
    assert zone(layout) == results


def test_the_drifter_passes_through_pieces_and_turns_round_at_the_edge():
    trial = level("_FL_")
    assert path(trial, more.Drifter, [0] * 3) == [2, 3, 2]
    assert trial.land(1).results == ["hit"]
    assert path(trial, more.Drifter, [3] * 2) == [0, 1]


def test_both_pieces_on_a_square_keep_working():
    trial = level("_FK___").land(5)
    assert trial.land(3).results == ["hit"]
    assert level("_FK___").land(5).land(2).outcome == "won"


def test_the_grudge_kills_on_the_third_turn_beside_it_and_never_forgets():
    trial = level("__U___")
    assert [trial.land(square).results for square in (1, 2, 5, 3, 0, 1)] == [[]] * 5 + [["kill"]]


def test_each_grudge_keeps_its_own_count():
    trial = level("U___U")
    assert [trial.land(square).results for square in (1, 1, 3, 3)] == [[]] * 4


def test_the_sentry_passes_over_pieces_and_turns_at_an_occupied_end():
    assert path(level("_SLL_L"), more.Sentry, [0] * 4) == [4, 1, 0, 1]


def test_a_sentry_on_a_full_board_stays():
    assert path(level("LSLL"), more.Sentry, [1]) == [1]


def test_the_fuse_blasts_within_five_on_every_third_turn_and_survives():
    trial = level("*" + "_" * 20)
    told = [trial.land(square).results for square in (1, 1, 7, 1, 1, 11, 1, 1, 3)]
    assert told == [[], [], ["hit"], [], [], [], [], [], ["hit"]]
    assert trial.piece(more.Fuse).square == 9


def test_the_hound_follows_but_never_onto_the_player_or_a_piece():
    assert path(level("H_____"), more.Hound, [3, 3, 3, 2, 0]) == [1, 2, 2, 2, 1]
    assert path(level("HL____"), more.Hound, [5]) == [0]


def test_the_shy_prize_flees_through_pieces_from_one_or_two_squares_as_far_as_the_edge():
    trial = level("___$L_")
    assert path(trial, more.ShyPrize, [0, 3, 1, 3, 4]) == [3, 3, 4, 5, 5]
    assert [trial.land(5).results for _ in range(2)] == [["get point"]] * 2


def test_the_blinker_hides_for_a_turn_and_comes_back_on_any_empty_square():
    assert level("_B_KW").land(4).row == "___KW"
    trials = [level("_B_KW").land(4).land(1, [face]) for face in (1, 2, 3, 4)]
    assert [(trial.piece(more.Blinker).square, trial.results) for trial in trials] == [(n, []) for n in (0, 1, 2, 4)]
    assert trials[0].land(1).results == ["hit"]


def test_the_stalker_jumps_after_a_player_who_moves_away():
    assert path(level("T___________"), more.Stalker, [5, 7, 6, 6, 8, 3, 1]) == [0, 2, 2, 2, 4, 2, 0]


@pytest.mark.parametrize(("layout", "squares"), [("T_K___", [4, 5]), ("T_____", [1, 2]), ("_T____", [2, 0])])
def test_the_stalker_lands_on_no_piece_nor_the_player_nor_off_the_board(layout, squares):
    assert path(level(layout), more.Stalker, squares) == [layout.index("T")] * 2


def test_the_wrecker_s_pillar_stands_on_one_to_eight_and_kills_beside_it():
    layout = "_" * 19 + "X_"
    assert [level(layout, 15, [face]).row.index("P") for face in range(1, 9)] == list(range(1, 9))
    told = [level(layout, 15, [4]).land(square).results for square in (2, 3, 4, 5, 6, 19)]
    assert told == [[], ["kill"], ["kill"], ["kill"], [], []]


@pytest.mark.parametrize("layout", ["______X_____", "__X_________"])
def test_the_pillar_is_deadly_on_the_turn_that_it_is_wrecked_and_scenery_after(layout):
    assert level(layout, 11, [4]).land(11).land(11).land(5).results == ["kill"]
    trial = level(layout, 11, [4])
    assert path(trial, more.Wrecker, [11] * 3)[1:] == [4, 3]
    assert trial.game.is_empty(4)
    assert (trial.land(4).results, trial.piece(more.Wrecker).square) == ([], 4)


def test_the_gauntlet_uses_all_ten():
    features = Variant("kerplop", setup=EXAMPLES / "gauntlet.toml").template.list_features()
    assert len({feature.kind for feature in features if feature.kind.__module__ == more.__name__}) == 10
