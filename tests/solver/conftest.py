from pathlib import Path

import pytest

from rulewright.engine.files import load_file


@pytest.fixture(scope="session")
def mazes():
    return load_file(Path(__file__).with_name("mazes.py"))


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"
