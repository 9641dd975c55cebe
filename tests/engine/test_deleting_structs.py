"""Deleting a struct from a List moves the later ones, which must never make a name mean another."""

import pytest

from rulewright import Entity, Game, List, Variant, size
from rulewright.compiler import Routine
from rulewright.engine.errors import CompileError


class Unit(Entity):
    number: int
    marks: list[int] = size(2)


class Camp(Game[int]):
    menu_size = 1
    units: List[Unit] = size(6)

    def start(self):
        for number in range(6):
            unit = self.units.add()
            unit.number, unit.marks = number, [number]

    def dismiss(self, unit):
        self.units.remove(unit)


def numbers(game):
    return [unit.number for unit in game.units]


def from_a_list_made_first(game):
    for unit in [each for each in game.units if each.number < 3]:
        game.units.remove(unit)


def through_a_method(game):
    for unit in list(game.units):
        if unit.number < 3:
            game.dismiss(unit)


def by_names(game):
    second, third = game.units[1], game.units[2]
    del game.units[0]
    game.units.remove(third)
    game.units.remove(second)


def by_what_is_inside(game):
    marks = game.units[3].marks
    while game.units[0].number != marks[0]:
        del game.units[0]


def by_index(game):
    for index in reversed(range(len(game.units))):
        unit = game.units[index]
        if unit.number < 3:
            game.dismiss(unit)


def backward(game):
    for unit in reversed(game.units):
        if unit.number < 3:
            game.units.remove(unit)


def one_at_a_time(game):
    while len(game.units) > 3:
        game.units.remove(min(game.units, key=lambda unit: unit.number))


KEEP_NAMES = from_a_list_made_first, through_a_method, by_names, by_what_is_inside
LOOK_AGAIN = by_index, backward, one_at_a_time


@pytest.mark.parametrize("remove", KEEP_NAMES + LOOK_AGAIN)
def test_interpreted_a_name_follows_its_struct(remove):
    remove(game := Variant(Camp).start())
    assert numbers(game) == [3, 4, 5]


@pytest.mark.parametrize("remove", KEEP_NAMES)
def test_compiled_a_name_that_may_have_moved_is_refused(remove):
    with pytest.raises(CompileError, match=r"test_deleting_structs.py, line \d+: .* may have moved"):
        Routine(Variant(Camp).catalogue, remove)


@pytest.mark.parametrize("remove", LOOK_AGAIN)
def test_compiled_a_struct_that_is_looked_up_again_can_be_deleted(remove):
    game = (variant := Variant(Camp)).start()
    Routine(variant.catalogue, remove)(game._world.cells)
    assert numbers(game) == [3, 4, 5]


def test_a_deleted_struct_does_not_become_its_neighbour():
    game = Variant(Camp).start()
    gone, last = game.units[0], game.units[-1]
    game.units.remove(gone)
    assert gone not in game.units and last is game.units[-1]
    with pytest.raises(LookupError, match="has been deleted from its List"):
        _ = gone.number
