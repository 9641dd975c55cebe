"""The classes, constants and game that random programs work on. Nothing here needs a list, a set or a dict."""

import math  # noqa: F401
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from rulewright import Array, Constant, Entity, Game, Kind, List, Param, Struct, size


class Colour(Enum):
    RED = auto()
    GREEN = auto()
    BLUE = auto()

    @property
    def warmth(self):
        return 3 if self is Colour.RED else self.value - 3

    def after(self, steps):
        return Colour((self.value + steps) % 3 + 1)


class Coin(IntEnum):
    NONE = 0
    PENNY = 1
    NICKEL = 5


class Odd(IntEnum):
    """Its operators are its own."""

    ONE = 1
    THREE = 3

    def __add__(self, other):
        return int(self) * 10 - other

    def __radd__(self, other):
        return other * 2 + 1

    def __neg__(self):
        return 77

    def __lt__(self, other):
        return int(self) > other

    def __bool__(self):
        return self is Odd.THREE


class Point(NamedTuple):
    x: int
    y: int = 7

    @property
    def far(self):
        return abs(self.x) + abs(self.y)


class Shift(NamedTuple):
    x: int
    y: int

    @property
    def far(self):
        return self.x * self.y

    def __eq__(self, other):
        return self.x == other[0] if isinstance(other, tuple) else NotImplemented

    def __add__(self, other):
        return Shift(self.x + other[0], self.y - other[1])

    def __gt__(self, other):
        return self.y > other[1]

    def __bool__(self):
        return self.x > 0


class Metal(Constant):
    def __init__(self, name, weight, alloys):
        super().__init__(name)
        self.weight, self.alloys = weight, alloys


TIN, LEAD = Metal("tin", 7, ()), Metal("lead", 11, (1, 2, 3))
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)
ROWS = ((1,), (2, 3), (), (4, 5, 6))
PLACES = (Point(0, 1), Shift(2, 2), Point(-1), Shift(0, 3), Point(2, 2))


class Animal(Kind):
    legs = 4

    def noise(self, volume):
        return volume


class Bird(Animal):
    legs = Param(2)

    def noise(self, volume):
        return super().noise(volume) / 2


class Node(Entity):
    weight: int
    next: "Node | None"


class Gauge(Struct):
    raw: int

    @property
    def level(self):
        self.raw += 1
        return self.raw % 7

    @level.setter
    def level(self, value):
        self.raw = value % 50

    def __bool__(self):
        return self.raw % 2 == 1

    def __contains__(self, number):
        return number % 3 == self.raw % 3


class Sandbox(Game[int]):
    menu_size = 3
    content = (Animal, Bird, TIN, LEAD)
    trace: int
    count: int
    flag: bool
    share: float
    maybe: int | None
    colour: Colour
    point: Point
    gauge: Gauge
    cells: Array[int] = size(4)
    stack: List[int] = size(40)
    nodes: Array[Node] = size(3)

    def apply(self, action):
        self.win(0)


def note(game, value):
    """Folds a value, and its class, into the game's trace."""
    if value is None:
        number = 1
    elif isinstance(value, bool):
        number = 2 + value
    elif isinstance(value, Colour):
        number = 4 + value.value
    elif isinstance(value, Coin | Odd):
        number = 10 + 7 * isinstance(value, Odd) + int(value)
    elif isinstance(value, int):
        number = value % 1_000_003 * 3 + 30
    elif isinstance(value, float):
        number = int(value * 4096.0 % 1_000_003.0) * 3 + 31
    else:
        number = value[0] % 1000 * 1000 + value[1] % 1000 + 5 * isinstance(value, Point) + 11 * isinstance(value, Shift)
    game.trace = (game.trace * 31 + number) % 1_000_000_007
    return value


def tick(game, value):
    """An effect, by which the order of evaluation shows."""
    game.count = (game.count * 3 + 1) % 101
    return value + game.count % 3


def evens(game, limit):
    for number in range(limit % 7):
        if number == 5:
            return
        if number % 2 == 0:
            yield tick(game, number)
    yield -1


def halved(number):
    return number if number < 2 else halved(number // 2) + 1


def spread(first, *rest, scale=2):
    return first + scale * sum(rest) + len(rest)
