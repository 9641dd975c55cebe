import pytest

import rulewright
from rulewright.engine.errors import DefinitionError
from rulewright.envs import GymEnv
from rulewright.testing import check_game

NAMES = """start refuse deal_unseen ask_all
accepts ask audit blank catalogue copy_from count_choice count_failure decides end_game finish lose mode
notes number odometer options play queue recorder reset reward running scripted show step submit tie value""".split()

RACE = '''
from rulewright import Game, Param

class Race(Game[int]):
    """Whoever takes the last stone wins."""

    menu_size = 2
    taken: int
{declared}

    def apply(self, action: int) -> None:
        self.taken += action + self.dice.roll(2)
{used}
        if self.taken >= 6:
            self.win(self.seat)
        self.end_turn()
'''
WAYS = {
    "nothing": ("", ""),
    "field": ("    {0}: int", "        self.{0} = 1"),
    "param": ("    {0} = Param(0)", "        self.taken += self.{0}"),
    "method": ("    def {0}(self) -> int: return 0", "        self.taken += self.{0}()"),
}


def race(folder, way):
    declared, used = ("\n".join(line.format(name) for name in NAMES) for line in WAYS[way])
    (folder / f"race_{way}.py").write_text(RACE.format(declared=declared, used=used))
    return folder / f"race_{way}.py"


@pytest.mark.parametrize("way", ["field", "param", "method"])
def test_a_game_may_take_any_name_that_the_engine_does_not_call(tmp_path, way):
    own, plain = race(tmp_path, way), race(tmp_path, "nothing")

    check_game(own, games=5)

    assert (
        rulewright.simulate(own, games=200, seed=1).outcomes == rulewright.simulate(plain, games=200, seed=1).outcomes
    )


def test_no_tool_calls_a_name_that_the_author_has_taken(tmp_path):
    own, plain = race(tmp_path, "field"), race(tmp_path, "nothing")
    env = GymEnv(own)

    env.reset(seed=1)
    env.step(0)
    rulewright.lint(own, minutes=0.01)

    assert rulewright.solve(own).value == rulewright.solve(plain).value
    assert rulewright.simulate(own, players=["mcts", "random"], games=20, seed=1).games == 20


def test_a_guide_whose_method_a_search_would_take_for_its_own_is_refused_by_name(tmp_path):
    guide = """
from rulewright import Bot

class Bold(Bot[Race, int]):
    guides_search = True

    def choose(self, view: Race) -> int:
        return self._key(view)

    def _key(self, view: Race) -> int:
        return 1
"""
    path = race(tmp_path, "nothing")
    path.write_text(path.read_text() + guide)
    with pytest.raises(DefinitionError, match=r"line \d+: Bold guides searches, which have a `_key`"):
        rulewright.simulate(path, players="mcts", games=1)
