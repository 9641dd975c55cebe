"""Games as a Python programmer first writes them. The files in drafts/ are kept just as they were written."""

from pathlib import Path

import pytest

from rulewright import simulate

DRAFTS = Path(__file__).with_name("drafts")


@pytest.mark.parametrize(
    ("name", "games"), [("blackjack", 200), ("hearts", 3), ("othello", 2), ("tic_tac_toe", 50), ("yahtzee", 10)]
)
def test_a_first_draft_compiles_and_plays_the_same_games_both_ways(name, games):
    compiled, interpreted = (
        simulate(DRAFTS / f"{name}.py", games=games, seed=1, jobs=1, interpreted=way) for way in (False, True)
    )
    assert (compiled.engine, compiled.redone) == ("compiled", 0)
    assert (compiled.outcomes, compiled.payoffs, compiled.turns) == (
        interpreted.outcomes,
        interpreted.payoffs,
        interpreted.turns,
    )
