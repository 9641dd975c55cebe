"""What random programs work on besides the sandbox: collections, strings and dataclasses."""

import itertools  # noqa: F401
from collections import Counter, defaultdict, deque  # noqa: F401
from dataclasses import dataclass, replace  # noqa: F401

from sandbox import Sandbox, note

from rulewright import size

COSTS = [3, 1, 4, 1, 5]
GRAPH = {0: [1, 2], 1: [3], 2: [], 3: [0, 2]}
PRICES = {"tin": 2, "salt": 3, "silk": 8}
LUCKY = {7, 3, 11}
WORDS = ("tin", "salt", "silk", "")


@dataclass(frozen=True, order=True)
class Card:
    rank: int
    suit: str = "tin"

    @property
    def worth(self):
        return self.rank + PRICES.get(self.suit, 0)


class Roomy(Sandbox):
    word: str
    card: Card
    hand: list[int]
    used: set[int]
    stock: dict[int, int]
    piles: list[list[int]] = size(8, 40)


def show(game, value):
    if isinstance(value, str):
        note(game, len(value) + 10 * (value > "s") + 100 * WORDS.count(value) + 1000 * ("i" in value))
    elif isinstance(value, Card):
        note(game, value.rank)
        show(game, value.suit)
    elif isinstance(value, dict):
        for key, item in value.items():
            show(game, key)
            show(game, item)
    elif is_collection(value):
        note(game, 2 * len(value) + isinstance(value, tuple))
        for item in value:
            show(game, item)
    else:
        note(game, value)


def is_collection(value):
    return isinstance(value, list | tuple | set | frozenset | deque)


def grow(items, number):
    items.append(number)
    return items


def doubled(items):
    return (item * 2 for item in items)


def rotated(items, steps):
    items.rotate(steps)
    return items
