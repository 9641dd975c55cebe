"""Packed keys, and results that are the same on any number of cores."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import Game, List, size, solve
from rulewright.solver.keys import distinct, rows_of, with_room


@pytest.mark.parametrize(
    ("game", "options"),
    [("pig", {"set": {"goal": 70}}), ("codefest", {"players": "brute,mystic"})],
)
def test_results_do_not_depend_on_the_jobs(game, options):
    one, *others = (replace(solve(game, jobs=jobs, **options), seconds=0) for jobs in (1, 2, 5))
    assert others == [one, one]


@given(st.lists(st.tuples(st.integers(-3, 3), st.sampled_from([0, 1, -(2**63), 2**63 - 1])), min_size=1))
def test_keys_are_numbered_as_they_first_come_and_survive_growing(keys):
    found, numbers = distinct(np.array(keys))
    assert numbers.tolist() == [list(dict.fromkeys(keys)).index(key) for key in keys]
    assert rows_of(with_room(found, 1_000, 3)).tolist() == [[*key, 0] for key in dict.fromkeys(keys)]


EXTREMES = 0, -1, 1, 2**63 - 1, -(2**63) + 1, 2**40


class Hoard(Game[int]):
    """Its List grows and shrinks, and holds numbers that take all 64 bits."""

    seats = menu_size = 1
    held: List[int] = size(3)
    weight: float

    def apply(self, action):
        if len(self.held) == 3:
            self.win(0) if self.held[0] == self.held[2] and self.weight == -0.5 else self.lose()
        elif self.held and self.dice.chance(50):
            self.held.pop()
        else:
            self.held.append(self.dice.choice(EXTREMES))
        self.weight = -len(self.held) / 6


def test_packing_tells_all_states_apart_and_no_more():
    solved = solve(Hoard)
    assert (solved.states, solved.value) == (1 + 6 + 36 + 216, pytest.approx(1 / 6))


def test_connect_four_on_four_by_four_is_a_draw(examples):
    solved = solve(examples / "connect_four" / "connect_four.py", set={"columns": 4, "rows": 4})
    assert (solved.outcomes["draw"], solved.states) == (1, 134_289)
