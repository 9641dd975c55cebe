from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def faire():
    return Path(__file__).parent / "designs" / "faire.py"


@pytest.fixture(scope="session")
def line_of(faire):
    """The number of the one line that has this text."""

    def find(text, file=faire):
        (number,) = [n for n, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line]
        return number

    return find
