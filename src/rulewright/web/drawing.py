"""Turns a seat's view into data for the page: by the game's own code if it names some, and otherwise plainly."""

from __future__ import annotations

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rulewright.engine.errors import DefinitionError
from rulewright.engine.files import load_file
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.web import plain


def _page_module(game: type[Game[Any]]) -> ModuleType | None:
    """One beside the game's own file, or else an installed one. It may leave a subclass to the generic page."""
    if not game.web_page:
        return None
    beside = Path(str(sys.modules[game.__module__].__file__)).parent / f"{game.web_page}.py"
    try:
        module = load_file(beside) if beside.is_file() else import_module(game.web_page)
    except ImportError as error:
        raise DefinitionError(f"{game.__name__}.web_page must name a module: {error}.") from None
    return module if getattr(module, "draws", lambda game: True)(game) else None


def page_file(game: type[Game[Any]]) -> Path | None:
    """The game's JavaScript module. A style sheet and a cover picture may lie beside it."""
    module = _page_module(game)
    if module is None:
        return None
    script = Path(str(module.__file__)).with_suffix(".js")
    if not (script.is_file() and hasattr(module, "describe")):
        raise DefinitionError(f"{module.__file__}: a web page needs a function `describe` here, and {script.name}.")
    return script


def title(name: str, variant: Variant) -> str:
    """A game's name, in its class's own spelling where that is the same word."""
    written = variant.game_class.__name__
    return written if written.lower() == name.lower() else name.replace("_", " ").capitalize()


class Drawing:
    def __init__(self, variant: Variant) -> None:
        module = _page_module(variant.game_class)
        self.describe = partial((module or plain).describe, variant)
        self.detail = partial(getattr(module, "describe_detail", lambda *_: None), variant)
        self.setup = module.describe_setup(variant) if module and hasattr(module, "describe_setup") else None
