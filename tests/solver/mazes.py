"""Games that are nothing but a table, so that any shape of game needs no compiling; and a plain way to solve them."""

import itertools
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from rulewright import Game, List, Outcome, Param, Setup, size

FIRST, SECOND, DRAW = -1, -2, -3


class Room(NamedTuple):
    seat: int
    first: int
    rows: int
    columns: int


class Door(NamedTuple):
    first: int
    end: int
    turns: int


class Maze(Game[int]):
    """Each room belongs to a seat, who picks a door. A door leads to rooms or endings, by weight."""

    menu_size = 8
    max_turns = Param(10**9)
    rooms: Setup[List[Room]] = size(10_000)
    doors: Setup[List[Door]] = size(40_000)
    ways: Setup[List[int]] = size(100_000)
    weights: Setup[List[int]] = size(100_000)
    room: int

    def configure(self, table):
        for seat, doors in table["rooms"]:
            columns = seat if self.simultaneous else 1
            self.rooms.append(Room(seat, len(self.doors), len(doors) // columns, columns))
            for turns, ways in doors:
                self.doors.append(Door(len(self.ways), len(self.ways) + len(ways), turns))
                for weight, way in ways:
                    self.ways.append(way)
                    self.weights.append(weight)

    def start(self):
        self.enter(0)

    def allows(self, action):
        room = self.rooms[self.room]
        return action < (room.columns if self.simultaneous and self.seat else room.rows)

    def apply(self, action):
        self.open(action)

    def open(self, number):
        door, left = self.doors[self.rooms[self.room].first + number], 0
        for way in range(door.first, door.end):
            left += self.weights[way]
        way = door.first
        while not self.dice.chance(self.weights[way], left):
            left, way = left - self.weights[way], way + 1
        if self.ways[way] < 0:
            self.finish((Outcome.FIRST, Outcome.SECOND, Outcome.DRAW)[-1 - self.ways[way]])
            return
        if door.turns:
            self.end_turn()
        self.enter(self.ways[way])

    def enter(self, room):
        self.room, self.seat = room, 0 if self.simultaneous else self.rooms[room].seat


class Market(Maze):
    """Each door also moves so much from the second seat to the first."""

    prices: Setup[List[float]] = size(100)

    def configure(self, table):
        super().configure(table)
        self.prices.extend(table["prices"])

    def apply(self, action):
        price = self.prices[self.rooms[self.room].first + action]
        self.reward(0, price)
        self.reward(1, -price)
        self.open(action)


class Standoff(Maze):
    """Both seats pick at once. In place of a seat, a room gives the width of its table of doors."""

    simultaneous = True
    picked: int

    def apply(self, action):
        self.picked = self.picked * self.rooms[self.room].columns + action

    def resolve(self):
        number, self.picked = self.picked, 0
        self.open(number)


def chances(rooms, mixes):
    """Exactly, by elimination: the chance of each ending from room 0, and the mean turns, or None if it may not end."""
    leads = [{} for _ in rooms]
    turns = [Fraction(0)] * len(rooms)
    for room, ((_, doors), mix) in enumerate(zip(rooms, mixes, strict=True)):
        for (ends_turn, ways), share in zip(doors, mix, strict=True):
            for weight, way in ways if share else ():
                chance = Fraction(share) * weight / sum(each for each, _ in ways)
                leads[room][way] = leads[room].get(way, 0) + chance
                turns[room] += chance * (ends_turn or way < 0)
    for room in reversed(range(len(rooms))):
        leaves = 1 - leads[room].pop(room, 0)
        leads[room] = {way: chance / leaves for way, chance in leads[room].items()} if leaves else {"never": 1}
        turns[room] /= leaves or 1
        for other in range(room):
            through = leads[other].pop(room, 0)
            turns[other] += through * turns[room]
            for way, chance in leads[room].items() if through else ():
                leads[other][way] = leads[other].get(way, 0) + through * chance
    return {way: leads[0].get(way, 0) for way in (FIRST, SECOND, DRAW, "never")}, None if "never" in leads[
        0
    ] else turns[0]


def within_limit(rooms, limit, picks, prices=None):
    """The first seat's mean payoff by backward induction, in a maze whose every door takes a turn.

    `picks` has for each seat `max`, `min` or `mean`.
    """
    firsts = [0, *itertools.accumulate(len(doors) for _, doors in rooms)]

    @cache
    def worth(room, left):
        if room < 0:
            return 0 if prices else {FIRST: 1, SECOND: -1, DRAW: 0}[room]
        if left == 0:
            return 0
        seat, doors = rooms[room]
        return picks[seat](
            Fraction(prices[firsts[room] + door] if prices else 0)
            + Fraction(sum(weight * worth(way, left - 1) for weight, way in ways)) / sum(weight for weight, _ in ways)
            for door, (_, ways) in enumerate(doors)
        )

    return worth(0, limit)


def plans(rooms, seat):
    """Every way for a seat to settle on one door in each of its rooms."""
    own = [room for room, (owner, _) in enumerate(rooms) if owner == seat]
    return [dict(zip(own, picks, strict=True)) for picks in itertools.product(*(range(len(rooms[n][1])) for n in own))]


def following(rooms, plan):
    """Rooms that the plan leaves out are played at random."""
    mixes = [
        [door == plan[room] if room in plan else Fraction(1, len(doors)) for door in range(len(doors))]
        for room, (_, doors) in enumerate(rooms)
    ]
    return chances(rooms, mixes)
