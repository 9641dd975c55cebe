"""Compiled code must give what Python gives, or fault where Python raises."""

import math
from enum import Enum, IntEnum, auto
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import Array, Constant, Entity, Game, Kind, List, Param, Ref, Struct, Variant, size
from rulewright.compiler import FaultError, Routine


class Colour(Enum):
    RED = auto()
    GREEN = auto()
    BLUE = auto()


class Coin(IntEnum):
    PENNY = 1
    NICKEL = 5
    DIME = 10


class Point(NamedTuple):
    x: int
    y: int = 7

    def far(self):
        return abs(self.x) + abs(self.y)


class Metal(Constant):
    def __init__(self, name, weight, alloys=(), rival=None):
        super().__init__(name)
        self.weight, self.alloys, self.rival = weight, alloys, rival


TIN = Metal("tin", 7)
LEAD = Metal("lead", 11, (1, 2, 3), TIN)
GOLD = Metal("gold", 19, (9,), LEAD)


class Animal(Kind):
    legs = 4

    def noise(self, volume):
        return volume


class Bird(Animal):
    legs = Param(2)

    def noise(self, volume):
        return super().noise(volume) * 3


class Parrot(Bird):
    @property
    def legs(self):
        return 1


class Node(Entity):
    weight: int
    next: "Node | None"


class Box(Struct):
    colour: Colour
    point: Point
    maybe: int | None
    share: float
    open: bool


class Sandbox(Game[int]):
    menu_size = 1
    content = (Animal, Bird, Parrot, TIN, LEAD, GOLD)
    box: Box
    grid: Array[Array[int]] = size(3, 4)
    stack: List[int] = size(5)
    nodes: Array[Node] = size(3)
    chosen: List[Ref[Node]] = size(3)
    metal: Metal
    kind: type[Animal]


def division(game, a, b):
    quotient, rest = divmod(a, b)
    return quotient * 1000 + rest + a // 7 + a % -3


def bits(game, a, b):
    return (a & b | ~a ^ 5) + (a >> b) + (a << b % 9) + a.bit_count() + b.bit_length()


def powers(game, a, b):
    return a ** (b % 6) + int(2.0 ** (b % 5))


def floats(game, a, b):
    return round(a / 2) + int(a / 3) + math.floor(a / 4) + math.ceil(a * 0.3) + int(10 * math.sqrt(b)) + int(a % 2.5)


def truth(game, a, b):
    return (a or b) + 10 * (a and b) + (not a) + (0 < a <= b != 5) + (a in (1, 2, b)) + ((a, 1) < (b, 2))


def loops(game, a, b):
    total = 0
    for row in range(a, b, 1 if a < b else -2):
        for index, column in enumerate((3, 1, 4, 1, 5, 9), 1):
            if column == row:
                break
            if index % 2:
                continue
            total += column * row
        if total > 90:
            break
    while a > 0:
        a -= 3
        if a == 4:
            return -total
    return total


def ranges(game, a, b):
    steps = range(a, b, 3)
    total = len(steps) + len(range(a, b, -2)) + 100 * bool(steps)
    for index, each in zip(range(4), steps, strict=False):
        total += index * each
    for each in reversed(steps):
        total = 2 * total + each
    return total + steps[a % 3 - 1]


def rows(game, a, b):
    game.stack.clear()
    game.stack.extend((a % 2, b % 2))
    return (game.stack == (1, 0)) + 2 * ((a % 2, 1) == game.stack) + 4 * (game.stack != (1,))


def test_a_list_field_equals_a_list_or_tuple_of_its_items():
    game = Variant(Sandbox).start()
    game.stack.extend((1, 2))
    assert game.stack == [1, 2] and game.stack == (1, 2) and game.stack != [1]


def evens(limit):
    for number in range(limit):
        if number == 9:
            return
        if number % 2 == 0:
            yield number
    yield -1


def generators(game, a, b):
    total = sum(evens(a)) + max(evens(b))
    for first in evens(a):
        for second in evens(b):
            if second > first:
                break
            total = total * 2 % 1009 + second
    for number in reversed(range(b)):
        total = total * 3 % 1009 + number
    return total


def maybe_unset(game, a, b):
    if a > 0:
        found = a
    for each in range(b):
        last = each
    return found + last


def optionals(game, a, b):
    best = None
    for each in range(a, b):
        if best is None or each * each < best * best:
            best = each
    game.box.maybe = best
    return (game.box.maybe or 99) + game.box.maybe


def swaps(game, a, b):
    for _ in range(5):
        a, b = b, a + b
    return a + (a := b) + a


def enums(game, a, b):
    game.box.colour = Colour(a % 5)
    match game.box.colour:
        case Colour.RED | Colour.BLUE if b > 0:
            return game.box.colour.value + Coin(b)
        case Colour.GREEN:
            return sum(Coin) + (game.box.colour == 2)
        case _:
            return -1


def records(game, a, b):
    game.box.point = Point(a)._replace(y=b) if a > 0 else Point(y=a, x=b)
    x, y = game.box.point
    return game.box.point.far() + (x, y, 3)[b % 4] + (game.box.point == (1, 1)) + (4, 5, 6).index(a % 3 + 4)


def arrays(game, a, b):
    for row in game.grid:
        row.fill(2)
    game.grid[a][b] += 5
    game.stack.clear()
    for number in range(a + 3):
        game.stack.append(number * b)
    return sum(game.grid[a]) + game.stack.pop(b) + len(game.stack) * 10 + (b in game.stack) + game.stack[-1]


def references(game, a, b):
    game.chosen.clear()
    for index, node in enumerate(game.nodes):
        node.weight, node.next = index + a, game.nodes[index + 1] if index < 2 else None
        game.chosen.append(node)
    node = game.chosen[a % 3]
    for _ in range(b):
        node = node.next
    return node.weight + (node is game.nodes[2])


def constants(game, a, b):
    game.metal = (TIN, LEAD, GOLD)[a % 3]
    return game.metal.weight + sum(game.metal.alloys) + game.metal.alloys[b % 3] + game.metal.rival.weight


def classes(game, a, b):
    game.kind = (Animal, Bird, Parrot)[a % 3]
    animal = game.blank(game.kind)
    other = (Animal, Bird, Parrot)[b % 3]
    tests = isinstance(animal, Bird) + 2 * isinstance(animal, other) + 4 * (type(animal) is other)
    return animal.noise(b) + 100 * animal.legs + 1000 * tests


def flags(game, a, b):
    game.box.open, game.box.share = a, b
    assert b != 3
    return game.box.open + int(game.box.share * 1.5)


def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def recursion(game, a, b):
    return fibonacci(a) + spread(a, b, 1, scale=b) + spread(*(a, b))


def spread(first, *rest, scale=2):
    return first + scale * sum(rest) + len(rest)


def shorthands(game, a, b):
    squares = sum(n * m for n in range(a) if n != b for m in [1, n] if m < 7)
    best = max(range(b), key=lambda n: (n * a) % 5, default=-1) + min((3, a, -b), key=abs)
    pair = max((n % 3, -n) for n in range(a + 3))
    return squares + best + pair[1] + any(n == b for n in evens(a)) + next((n for n in range(a) if n > b), 77)


def float_sums(game, a, b):
    return int((sum(0.1 * b for _ in range(a)) - a * b / 10) * 2**60)


def patterns(game, a, b):
    game.stack.clear()
    game.stack.extend(range(a % 4))
    match Colour(a % 3 + 1), b > 0:
        case (Colour.RED | Colour.GREEN, True):
            return pow(a, 2)
        case (_, False):
            game.stack[1], game.stack[0] = game.stack
            return game.stack[0]
    return -1


def loop_elses(game, a, b):
    for found in range(a):
        if found == b:
            break
    else:
        found = -5
    while a > 0:
        a -= 2
        if a == b:
            break
    else:
        return found
    return found + 100


class Ware(NamedTuple):
    name: str
    price: int


WARES = Ware("tin", 2), Ware("salt", 3), Ware("silk", 8)


def nearest(a, b):
    return (a, Coin.DIME) if a > b else None


def tables_and_maybes(game, a, b):
    found = nearest(a, b)
    if found is None and a % 2:
        return WARES[b % 4].price + sum(ware.price for ware in WARES)
    left, right = found
    return left + right + found[0] + (found == (2, 10))


class Span(NamedTuple):
    low: int
    high: int

    def __iter__(self):
        yield from range(self.low, self.high)

    def __len__(self):
        return max(0, self.high - self.low)

    def __contains__(self, number):
        return self.low <= number < self.high

    def __getitem__(self, index):
        return self.low + index


def fill(node, **fields):
    for name, value in fields.items():
        setattr(node, name, value)


def own_sequences_and_keywords(game, a, b):
    span = Span(a, b)
    fill(game.nodes[0])
    fill(game.nodes[0], next=None, weight=sum(span) + len(span) + 100 * (3 in span) + span[4])
    return game.nodes[0].weight + (max(span) if span else -1)


class Size(IntEnum):
    SMALL = 1
    LARGE = 5


class Rank(NamedTuple):
    low: int
    high: int

    def __lt__(self, other):
        return self.high < other.high

    def __add__(self, other):
        return Rank(self.low + other.low, 0)


class Switch(Enum):
    OFF = 0
    ON = 1

    def __bool__(self):
        return self is Switch.ON


def price_of(size) -> int:
    match size:
        case Size.SMALL:
            return 2
        case Size.LARGE:
            return 9


def own_meanings(game, a, b):
    size, coin = (Size.SMALL, Size.LARGE)[a % 2], (Coin.PENNY, Coin.NICKEL, Coin.DIME)[b % 3]
    same = (size == coin) + 2 * ((coin if a else None) == b) + 4 * bool(Switch(a % 2))
    return same + 8 * (Rank(a, b) < Rank(b, a)) + 16 * len(Rank(1, 2) + Rank(a, b)) + 100 * price_of(size)


def list_methods(game, a, b):
    stack = game.stack
    stack.clear()
    stack.extend((a, 3, b))
    stack.insert(a, 7)
    stack.reverse()
    digits = sum(place * each for place, each in enumerate(stack))
    stack.sort(reverse=b > 2)
    return digits + 1000 * sum(place * each for place, each in enumerate(stack))


def test_a_list_field_s_methods_do_what_a_python_list_s_do():
    game, python = Variant(Sandbox).start(), SimpleNamespace(stack=[])
    assert all(list_methods(game, a, b) == list_methods(python, a, b) for a in range(-6, 7) for b in range(5))


CASES = (
    shorthands, patterns, float_sums, loop_elses, tables_and_maybes, own_meanings, list_methods,
    division, bits, powers, floats, truth, loops, ranges, rows, generators,
    maybe_unset, optionals, swaps, enums, records, arrays,
    references, constants, classes, flags, recursion,
    own_sequences_and_keywords,
)  # fmt: skip


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_compiled_code_agrees_with_python(function):
    variant = Variant(Sandbox)
    interpreted, compiled = variant.start(), variant.start()
    routine, results = Routine(variant.catalogue, function, int, int), 0
    for a in range(-6, 13):
        for b in range(-6, 13):
            try:
                expected = function(interpreted, a, b)
            except Exception:
                with pytest.raises(FaultError):
                    routine(compiled._world.cells, a, b)
            else:
                assert routine(compiled._world.cells, a, b) == expected, (a, b)
                results += 1
    assert results >= 10


def large(game, a, b):
    return (a + b) // 3 + (a - b) % 1000 + (a * b >> 5) + (a << 3) // 9 + -a // (b | 1)


def test_arithmetic_past_64_bits_faults_and_is_never_wrong():
    variant = Variant(Sandbox)
    routine, game = Routine(variant.catalogue, large, int, int), variant.start()
    whole = st.integers(-(2**63), 2**63 - 1)

    @given(whole | st.integers(-9, 9), whole | st.integers(-9, 9))
    def check(a, b):
        try:
            assert routine(game._world.cells, a, b) == large(game, a, b)
        except FaultError:
            assert max(abs(a), abs(b)) > 2**30

    check()
    with pytest.raises(FaultError):
        routine(game._world.cells, 2**40, 2**40)


def quotient(game, a, b):
    return a // b


def test_the_one_quotient_past_64_bits_faults():
    variant = Variant(Sandbox)
    with pytest.raises(FaultError):
        Routine(variant.catalogue, quotient, int, int)(variant.start()._world.cells, -(2**63), -1)


def endless(game, depth):
    game.box.maybe = depth
    return 0 if depth < 0 else endless(game, depth + 1) + game.box.maybe


def test_endless_recursion_is_a_fault_and_not_a_crash():
    variant = Variant(Sandbox)
    with pytest.raises(FaultError):
        Routine(variant.catalogue, endless, int)(variant.start()._world.cells, 0)
