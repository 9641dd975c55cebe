"""Deals afresh the cards that a seat cannot see, for a game's `imagine`. All of it compiles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulewright.engine.game import Game

MOST_SWAPS = 10_000


def deal_unseen(game: Game[Any], seat: int, unseen: Any, hands: Any, sizes: Any, rest: Any, may_hold: Any) -> None:
    """`unseen` is a list that may still hold the cards that are in hands. See `Game.deal_unseen`."""
    total = len(unseen)
    for hand in hands:
        take_out(unseen, hand)
    owners = []
    for other in range(game.seats):
        if sizes is None:
            size = total // game.seats + ((other - game.seat) % game.seats < total % game.seats)
            if rest is not None or size < len(hands[other]) or (other == seat and size != len(hands[seat])):
                raise ValueError("the cards are not shared evenly, so give `deal_unseen` the `sizes` of the hands")
        else:
            size = sizes[other]
        if other != seat:
            owners += [other] * (size - len(hands[other]))
    if len(owners) > len(unseen) or (rest is None and len(owners) < len(unseen)):
        raise ValueError(
            f"`deal_unseen` has {len(unseen)} unseen cards for {len(owners)} places in hands. "
            "Name every pile that the seat can see, and give the pile that takes the other cards as `rest`"
        )
    game.dice.shuffle(unseen)
    if may_hold is not None:
        _make_possible(game, unseen, owners, may_hold)
    for owner, card in zip(owners, unseen, strict=False):
        hands[owner].append(card)
    if rest is not None:
        rest.extend(unseen[len(owners) :])


def take_out(cards: Any, pile: Any) -> None:
    for card in pile:
        if card not in cards:
            raise ValueError(f"{card} is seen more often than it is among the cards given to `deal_unseen`")
        cards.remove(card)


def _make_possible(game: Game[Any], cards: Any, owners: Any, may_hold: Any) -> None:
    """Swaps cards at random until each is in a hand that may hold it. No swap spoils a place that is settled."""
    for place in range(len(owners)):
        swaps = 0
        while not may_hold(owners[place], cards[place]):
            swaps += 1
            if swaps > MOST_SWAPS:
                raise ValueError("`deal_unseen` found no deal that `may_hold` allows")
            one, other = game.dice.between(place, len(cards) - 1), game.dice.below(len(cards))
            one = place if swaps % 2 else one
            if other >= place or may_hold(owners[other], cards[one]):
                cards[one], cards[other] = cards[other], cards[one]
