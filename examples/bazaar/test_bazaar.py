"""Run these with `python -m pytest test_bazaar.py`."""

from pathlib import Path

from rulewright import Outcome
from rulewright.testing import act, load_file, start

bazaar = load_file(Path(__file__).with_name("bazaar.py"))
Card, Play = bazaar.Card, bazaar.Play


def dealt(*hands, coins=10):
    game = start(bazaar.Bazaar, set={"seats": len(hands)})
    for merchant, hand in zip(game.merchants, hands, strict=True):
        merchant.hand.clear()
        merchant.hand.extend(hand)
        merchant.held, merchant.coins = len(hand), coins
    return game


def coins(game):
    return [merchant.coins for merchant in game.merchants]


def test_a_guard_stops_one_theft():
    game = dealt([Card.GUARD], [Card.THIEF], [Card.THIEF])

    act(game, Play(Card.GUARD), Play(Card.THIEF, 2))
    assert coins(game) == [10, 10, 10]
    act(game, Play(Card.THIEF, 1))
    assert coins(game) == [7, 10, 13]


def test_a_toll_is_paid_by_others_only():
    game = dealt([Card.TOLL, Card.SILK], [Card.SPICE])

    act(game, Play(Card.TOLL), Play(Card.SPICE), Play(Card.SILK))

    assert coins(game) == [15, 11]


def test_a_curse_sets_off_the_robber_s_curse():
    game = dealt([Card.CURSE, Card.THIEF], [Card.CURSE])

    act(game, Play(Card.CURSE), Play(Card.CURSE), Play(Card.THIEF, 1))

    assert coins(game) == [13, 7]
    assert not list(game.queue)


def test_the_richest_wins_when_the_cards_run_out():
    game = dealt([Card.SPICE], [Card.SILK])
    game.deck.fill(0)

    act(game, Play(Card.SPICE), Play(Card.SILK))

    assert game.outcome is Outcome.SECOND
