"""`new bot`: a bot that already works, and a test of it."""

from __future__ import annotations

import keyword
import os
import sys
from importlib.resources import files
from pathlib import Path
from string import Template

from rulewright.engine.errors import InputError
from rulewright.engine.files import registered_games, test_beside
from rulewright.engine.saving import write_new
from rulewright.engine.variant import Variant


def new_bot(game: str | Path, file: str | Path) -> list[Path]:
    """Writes the bot and its test, and returns their paths. No file is ever replaced."""
    variant, file = Variant(game), Path(file)
    test = test_beside(file, "bot")
    installed = variant.name in registered_games()
    given = repr(variant.name if installed else Path(os.path.relpath(variant.name, file.parent)).as_posix())
    texts = {
        file: _own_starter(variant) or _plain_starter(variant, installed),
        test: _filled("test_bot", game=given if installed else f"HERE / {given}", file=repr(file.name)),
    }
    return write_new(texts)


def _filled(template: str, **words: str) -> str:
    return Template((files(__package__) / "templates" / f"{template}.txt").read_text("utf-8")).substitute(words)


def _own_starter(variant: Variant) -> str | None:
    name, cls = variant.game_class.starter_bot, variant.game_class
    home = next(base for base in cls.__mro__ if "starter_bot" in vars(base))
    return Path(str(sys.modules[home.__module__].__file__)).with_name(name).read_text("utf-8") if name else None


def _plain_starter(variant: Variant, installed: bool) -> str:
    game = variant.game_class
    module = registered_games()[variant.name].module if installed else Path(variant.name).stem
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split(".")):
        raise InputError(f"{variant.name}: a bot must import the game, so name its file as Python names a module.")
    action = game.action_class.__name__
    home = sys.modules[module if installed else game.__module__]
    action = action if action == "int" or hasattr(home, action) else "object"
    names = sorted({game.__name__, action} - {"int", "object"})
    return _filled("bot", module=module, names=", ".join(names), game=game.__name__, action=action)
