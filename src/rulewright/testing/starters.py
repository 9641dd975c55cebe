"""`new game`: a small game that already works, and a test of it."""

from __future__ import annotations

import keyword
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

from rulewright.engine.errors import InputError
from rulewright.engine.files import test_beside
from rulewright.engine.saving import write_new

_TAKEN_MODULES = {"rulewright", "pytest", "numpy", *sys.stdlib_module_names}
_TAKEN_CLASSES = {"Bot", "Enum", "Game", "Outcome", "Pace", "Param", "Steady", "PerSeat", "None", "True", "False"}


def new_game(file: str | Path) -> list[Path]:
    """Writes the game and its test, and returns their paths. No file is ever replaced."""
    file = Path(str(file).strip())
    test, module = test_beside(file, "game"), file.stem
    if not module.isidentifier() or keyword.iskeyword(module) or module in _TAKEN_MODULES or file.suffix != ".py":
        raise InputError(f"{file}: tests and bots must import the game, so give it a name of its own, like my_game.py.")
    name = "".join(word[:1].upper() + word[1:] for word in module.split("_"))
    words = {"module": module, "game": name if name.isidentifier() and name not in _TAKEN_CLASSES else f"My{name}"}
    templates = files(__package__) / "templates"
    return write_new(
        {
            path: Template((templates / template).read_text("utf-8")).substitute(words)
            for path, template in ((file, "game.txt"), (test, "test_game.txt"))
        }
    )
