"""The examples that ask keep the contract, give their known answers, and play by their rulebooks."""

from pathlib import Path

import pytest

from rulewright import Variant, simulate, solve
from rulewright.engine import control
from rulewright.testing import act, answering, check_game, load_file, start

EXAMPLES = Path(__file__).parents[2] / "examples"
HEARTS, TOWNSHIP, FIVE_DICE = (EXAMPLES / name / f"{name}.py" for name in ("hearts", "township", "five_dice"))
town, dice = load_file(TOWNSHIP), load_file(FIVE_DICE)


@pytest.mark.parametrize("name", ["backgammon", "five_dice", "hearts", "othello", "township"])
def test_it_keeps_the_contract(name):
    check_game(EXAMPLES / name / f"{name}.py", games=1, decisions=70)


@pytest.mark.parametrize(("name", "value", "sets"), [("kuhn", -1 / 18, 12), ("leduc", -0.085606424, 936)])
def test_poker_has_its_known_value_and_information_sets(name, value, sets):
    solved = solve(EXAMPLES / "poker" / f"{name}.py")
    assert (solved.payoffs[0], solved.information_sets) == (pytest.approx(value), sets)


def test_a_search_beats_chance_at_hearts():
    found = simulate(
        HEARTS, players="mcts,random,random,random", set={"mcts.simulations": 50}, games=60, seed=1, jobs=1
    )
    assert found.payoffs[0].low > max(payoff.mean for payoff in found.payoffs[1:])


def test_an_imagined_deal_of_hearts_fits_the_pass_and_the_suits_not_followed():
    variant = Variant(HEARTS)
    game = next(game for seed in range(9) if (game := variant.start(seed)).passing)
    while not any(game.voids[seat] for seat in range(4) if seat != game.seat):
        act(game, game.question.options[0])
    seat = game.seat
    for luck in range(10):
        view = variant.copy_of(game, seat)
        view.dice.seed(luck)
        view.imagine(seat)
        assert [len(hand) for hand in view.hands] == [len(hand) for hand in game.hands]
        assert set(game.passed[seat]) <= {*view.hands[(seat + game.passing) % 4], *game.played}
        assert not any(card.suit in view.voids[other] for other in range(4) for card in view.hands[other])


@pytest.mark.parametrize(("box", "mean"), [("chance", 70 / 3), ("five_of_a_kind", 2.301432)])
def test_one_box_of_five_dice_has_its_known_mean(box, mean):
    number = int(dice.Box[box.upper()])
    assert solve(FIVE_DICE, set={"first_box": number, "last_box": number}).payoffs[0] == pytest.approx(mean)


def test_a_solitaire_for_points_is_shown_by_its_mean_and_not_as_always_won(cli):
    shown = cli("simulate", FIVE_DICE, "--games", 5, "--interpreted").out
    assert "mean payoff" in shown and "won" not in shown


def test_the_upper_bonus_is_given_once():
    game = start(FIVE_DICE, set={"needed": 5}, rolls=[1] * 5)
    act(game, dice.Box.ONES, rolls=[2] * 5)
    act(game, dice.Box.TWOS, rolls=[3] * 5)
    assert control.payoff_of(game, 0) == 5 + 35 + 10


def holding(*hands):
    """A game of Township in which every deck is of Crowns."""
    game = start(TOWNSHIP, set={"seats": len(hands)})
    for player, hand in zip(game.players, hands, strict=True):
        player.hand, player.held, player.deck = hand, len(hand), [town.Crown] * 10
        player.cards = hand + player.deck
    return game


def test_a_sieve_draws_as_many_as_were_discarded():
    game = holding([town.Sieve, town.Debt, town.Debt, town.Penny], [])
    with answering(game, [town.Debt, town.Debt, None]):
        game.players[0].play(town.Sieve)
    assert game.players[0].hand == [town.Penny, town.Crown, town.Crown]


def test_a_wall_spares_only_the_player_who_shows_it():
    game = holding([town.Raid], [town.Wall] + [town.Penny] * 4, [town.Debt] + [town.Penny] * 4)
    with answering(game, [town.Wall, None, town.Debt, town.Penny]):
        game.players[0].play(town.Raid)
    assert [len(player.hand) for player in game.players] == [0, 5, 3]


def test_an_echo_of_an_echo_plays_two_actions_twice_each():
    game = holding([town.Echo, town.Echo, town.Forge, town.Fair], [])
    with answering(game, [town.Echo, town.Forge, town.Fair]):
        game.players[0].play(town.Echo)
    assert (game.players[0].hand, game.players[0].coins) == ([town.Crown] * 6, 4)
