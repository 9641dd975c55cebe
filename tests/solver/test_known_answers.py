"""The shipped games against values that were worked out elsewhere, and against being played."""

import pytest

from rulewright import simulate, solve

LEVELS = [{"layout": "_A_____DRWD__G___K___", "start": 4}, {"layout": "KG_RD__D__R__G_______", "start": 19}]
KING_ALONE = {"levels": [{"layout": "K" + "_" * 29, "start": 29}]}


def agrees_with_play(solved, game, games=100_000, **options):
    """Each chance lies within twice the half-width of its 95% interval."""
    played = simulate(game, players=solved.players, games=games, seed=1, jobs=1, **options)
    for name, rate in played.outcomes.items():
        assert abs(rate.rate - solved.outcomes[name]) <= rate.high - rate.low, name
    assert played.mean_turns == pytest.approx(solved.mean_turns, rel=0.02)
    assert (played.engine, played.redone) == ("compiled", 0)


@pytest.mark.parametrize(
    ("player", "levels", "chance"),
    [
        ("best", LEVELS[:1], 0.4904437966),
        ("best", LEVELS[1:], 0.2336267523),
        ("best", LEVELS, 0.1145807914),
        ("random", LEVELS[:1], 0.1659679039),
        ("random", LEVELS[1:], 0.0066581814),
        ("random", LEVELS, 0.0011050444),
    ],
)
def test_kerplop_s_chances(player, levels, chance):
    solved = solve("kerplop", players=player, setup={"levels": levels})
    assert solved.value == pytest.approx(chance, abs=1e-10)
    assert solved.error < 1e-9


def test_best_gets_what_was_claimed_for_kerplop():
    agrees_with_play(solve("kerplop"), "kerplop")


def test_best_walks_to_a_lone_king_though_pacing_is_worth_as_much():
    solved = solve("kerplop", setup=KING_ALONE)
    played = simulate("kerplop", players="best", setup=KING_ALONE, games=20)
    assert (solved.value, solved.mean_turns) == (1, 15)
    assert (played.outcomes["won"].count, played.mean_turns) == (20, 15)


def test_a_level_that_cannot_be_won_is_worth_exactly_nothing():
    solved = solve("kerplop", setup={"levels": [{"layout": "__R___G___", "start": 0}]}, set={"room.point": 0})
    assert (solved.value, solved.outcomes["lost"]) == (0, 1)


@pytest.mark.parametrize(
    ("players", "preset", "chance", "turns"),
    [
        ("brute,mystic", None, 0.8962468557, 34.17893),
        ("brute,mystic", "original", 0.8855550889, 33.80896),
        ("blocker,gambler", "original", 1.2e-9, 24.22423),
    ],
)
def test_codefest_s_chances(players, preset, chance, turns):
    solved = solve("codefest", players=players, preset=preset)
    assert solved.value == pytest.approx(chance, abs=1e-10)
    assert solved.mean_turns == pytest.approx(turns, abs=1e-5)
    assert solved.error < 1e-9


def test_playing_the_duel_agrees():
    agrees_with_play(solve("codefest", players="brute,mystic"), "codefest")


def test_two_blockers_never_finish():
    solved = solve("codefest", players="blocker")
    assert (solved.outcomes, solved.mean_turns) == ({"first": 0, "second": 0, "unfinished": 1}, None)


def test_an_even_duel_with_open_hands_is_worth_a_half():
    solved = solve("codefest", set={"hp": 80}, open_hands=True)
    assert abs(solved.value - 0.5) <= solved.error < 1e-9


def test_the_mixed_strategies_of_an_uneven_duel_get_its_value():
    options = {"set": {"hp": 90, "first_weapon": "FIRE"}, "open_hands": True}
    solved = solve("codefest", **options)
    assert 0.55 < solved.value < 0.95
    assert solved.error < 1e-9
    agrees_with_play(solved, "codefest", **options)


def test_pig_has_its_published_values():
    """Neller and Presser (2004) to 100, and OpenSpiel's value iteration to 20."""
    assert solve("pig").value == pytest.approx(0.5305927253, abs=1e-10)
    assert solve("pig", set={"seats": 1}).mean_turns == pytest.approx(12.54523235, abs=1e-8)
    assert solve("pig", set={"goal": 20}).value == pytest.approx(0.61556, abs=1e-5)


@pytest.mark.parametrize("players", ["best,best", "hold20,best"])
def test_best_gets_what_was_claimed_for_pig(players):
    agrees_with_play(solve("pig", players=players, set={"goal": 40}), "pig", set={"goal": 40})


def test_best_plays_the_same_games_interpreted():
    options = {"players": "best", "games": 30, "seed": 3, "set": {"goal": 40}}
    compiled, interpreted = simulate("pig", **options), simulate("pig", interpreted=True, **options)
    assert (compiled.turns, compiled.outcomes) == (interpreted.turns, interpreted.outcomes)


def duel(side, health):
    members = [
        {"name": "Wren", "roles": ["mage"], "at": [0, 0]},
        {"name": "Ash", "roles": ["berserker"], "at": [side - 1] * 2},
    ]
    teams = [
        {"name": name, "members": [each | {"stats": {"health": health}}]}
        for name, each in zip(("red", "blue"), members, strict=True)
    ]
    return {"map": "\n".join(["." * side] * side), "teams": teams}


def test_chronicle_between_random_bots_agrees_with_play():
    setup = duel(3, 4)
    solved = solve("chronicle", players="random", setup=setup)
    assert solved.error < 1e-9
    agrees_with_play(solved, "chronicle", games=40_000, setup=setup)


def test_best_gets_what_was_claimed_for_chronicle():
    setup = duel(2, 2)
    solved = solve("chronicle", players="best,random", setup=setup)
    assert solved.error < 1e-9
    assert solved.value > solve("chronicle", players="random", setup=setup).value + 0.05
    agrees_with_play(solved, "chronicle", games=40_000, setup=setup)


@pytest.mark.slow
def test_chronicle_s_limit_on_rounds_is_honoured():
    options = {"setup": duel(3, 4), "set": {"max_rounds": 2}}
    solved = solve("chronicle", players="random", **options)
    assert solved.outcomes["unfinished"] > 0.03
    agrees_with_play(solved, "chronicle", games=40_000, **options)
