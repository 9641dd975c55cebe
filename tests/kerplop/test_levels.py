import pytest

from rulewright import InputError, Variant

GOOD = '[[levels]]\nlayout = "__G___K"\nstart = 0\n'


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (GOOD + '[[levels]]\nlayout = "__Q_"\nstart = 0', "level 2: square 2 of the layout has the unknown symbol 'Q'"),
        ('[[levels]]\nlayout = "__k_"\nstart = 0', "Did you mean K, the King"),
        ('[[levels]]\nlayout = "___K"\nstart = 4', "level 1: start is 4, which is off the board.*0 to 3"),
        ('[[levels]]\nlayout = "___K"\nstart = -1', "level 1: start is -1, which is off the board"),
        ('[[levels]]\nlayout = "___K"\nstart = true', "level 1: start must be a whole number"),
        ('[[levels]]\nlayout = "___K"', "level 1: it has no start"),
        ('[[levels]]\nlayout = "__K"\nstart = 0', "level 1: the layout has 3 squares"),
        (f'[[levels]]\nlayout = "{"_" * 201}"\nstart = 0', "level 1: the layout has 201 squares"),
        ("[[levels]]\nlayout = 7\nstart = 0", "level 1: layout must be text"),
        ('[[levels]]\nlayout = "___K"\nstrat = 0', "level 1: .*'strat'. Did you mean start"),
        ('[levels]\nlayout = "___K"\nstart = 0', "two pairs of brackets"),
        ('[[level]]\nlayout = "___K"\nstart = 0', "Did you mean levels"),
        ("levels = []", "there are no levels"),
        ("# To do\n", "there are no levels"),
        (GOOD * 101, "there are 101, and the limit is 100"),
    ],
)
def test_a_bad_level_names_the_file_the_place_and_the_cause(text, told, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml: .*{told}"):
        Variant("kerplop", setup=tmp_path / "mine.toml")


def test_the_command_refuses_a_bad_level_with_status_2(cli, tmp_path):
    (tmp_path / "mine.toml").write_text('[[levels]]\nlayout = "__Q_"\nstart = 0')
    done = cli("play", "kerplop", "--setup", "mine.toml")
    assert (done.status, done.out) == (2, "")
    assert "mine.toml: level 1: square 2" in done.err and "Traceback" not in done.err


def test_a_file_is_read_as_people_save_it(tmp_path):
    (tmp_path / "mine.toml").write_bytes(b'\xef\xbb\xbf[[Levels]]\r\nLayout = " __G___K "\r\nSTART = 1\r\n')
    game = Variant("kerplop", setup=tmp_path / "mine.toml").start()
    assert (game.width, game.player.square, [piece.square for piece in game.pieces()]) == (7, 1, [2, 6])


def test_a_file_that_only_sets_parameters_keeps_the_original_levels(tmp_path):
    (tmp_path / "mine.toml").write_text('[set]\n"archer.reach" = 2')
    variant = Variant("kerplop", setup=tmp_path / "mine.toml")
    assert (len(variant.template.levels), variant.values["archer.reach"]) == (2, 2)


def test_two_of_a_designer_s_pieces_cannot_share_a_symbol(tmp_path):
    pieces = "".join(f"class {name}(GamePiece):\n    symbol = 'Z'\n" for name in ("One", "Two"))
    (tmp_path / "mine.py").write_text("from rulewright.kerplop import *\n" + pieces)
    with pytest.raises(InputError, match=r"One .*Two .* both have the symbol 'Z'"):
        Variant("kerplop", include=[tmp_path / "mine.py"])


def test_the_widest_level_may_be_full_of_moving_pieces():
    game = Variant("kerplop", setup={"levels": [{"layout": "A" * 200, "start": 0}] * 100}).start()
    assert len(list(game.pieces())) == 200
