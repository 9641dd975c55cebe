"""A seeded sample of what `programs.py` writes. Run that file itself for thousands more."""

from pathlib import Path

import pytest

from rulewright.engine.files import load_file

programs = load_file(Path(__file__).with_name("programs.py"))
AGREED = ("agrees", "raises")


@pytest.mark.parametrize("first", range(0, 120, 20))
def test_a_random_function_does_the_same_compiled_and_interpreted(first, tmp_path):
    verdicts = {seed: programs.verdict_on_function(seed, tmp_path) for seed in range(first, first + 20)}
    assert {seed: verdict for seed, verdict in verdicts.items() if verdict.startswith("DIFFERS")} == {}
    assert sum(verdict == "agrees" for verdict in verdicts.values()) >= 15


@pytest.mark.parametrize("seed", range(4))
def test_a_random_bot_plays_the_same_compiled_and_interpreted(seed, tmp_path):
    assert programs.verdict_on_bot(seed, tmp_path) in AGREED


@pytest.mark.parametrize("seed", range(3))
def test_a_random_rule_that_asks_plays_the_same_compiled_and_interpreted(seed, tmp_path):
    assert programs.verdict_on_questions(seed, tmp_path) in AGREED
