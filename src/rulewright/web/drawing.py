"""Turns a seat's view into data for the page: by the game's own code if it names some, and otherwise plainly."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rulewright.engine.errors import DefinitionError
from rulewright.engine.files import load_file
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.lab.overview import overview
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


def rule_book(variant: Variant) -> list[tuple[str, list[str]]]:
    """Headings and their paragraphs: the page's own, or each rule under the class that it is written in."""
    module = _page_module(variant.game_class)
    if module and hasattr(module, "describe_rules"):
        return [(heading, [paragraph]) for heading, paragraph in module.describe_rules(variant).items()]
    book = defaultdict[str, list[str]](list)
    for name, sentence in overview(variant).rules.items():
        book[re.sub(r"([a-z])([A-Z])", r"\1 \2", name.partition(".")[0])].append(sentence)
    return list(book.items())


class Drawing:
    def __init__(self, variant: Variant) -> None:
        module = _page_module(variant.game_class)
        self.describe = partial((module or plain).describe, variant)
        self.detail = partial(getattr(module, "describe_detail", lambda *_: None), variant)
        self.setup = module.describe_setup(variant) if module and hasattr(module, "describe_setup") else None
