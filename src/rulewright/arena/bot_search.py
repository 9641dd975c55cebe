"""Finds the bot among a student's files, by reading them. None is run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rulewright.engine.bots import Bot
from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name
from rulewright.engine.variant import Variant
from rulewright.runner.players import own_bots

DEEPEST_BOT = 6
_MOST_SOURCES = 2_000
_CLUTTER = "__pycache__", "__macosx", "__init__.py", "conftest.py", "thumbs.db", "desktop.ini"
_LIBRARIES = "node_modules", "venv", "site-packages"
_CODE = ".py", ".toml", ".java", ".js", ".zip"


def listed(folder: Path) -> list[Path]:
    """Without hidden files and other clutter."""
    try:
        return sorted(item for item in folder.iterdir() if item.name[0] != "." and item.name.lower() not in _CLUTTER)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from None


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def holds_code(folder: Path) -> bool:
    """One that cannot be read counts too, since its author should be told."""
    return not os.access(folder, os.R_OK | os.X_OK) or any(file.suffix.lower() in _CODE for file in files_under(folder))


def main_file(folder: Path) -> Path | None:
    files = {item.name.lower(): item for item in listed(folder) if item.is_file()}
    return files.get("bot.toml") or files.get("bot.py")


class Outline(NamedTuple):
    bases: dict[str, set[str]]
    """For each class or alias, the names that it is made from."""
    imports: frozenset[str]
    """Every dotted name in its import statements."""

    def uses(self, file: Path) -> bool:
        return any(file.stem in name.split(".") for name in self.imports)


def outline(file: Path) -> Outline:
    """By patterns and not by parsing, so that a bot with a syntax error is found, and its author told."""
    text = ""
    with suppress(OSError), file.open("rb") as opened:
        text = opened.read(1 << 18).replace(b"\0", b"").decode(errors="replace")
    return _outline_of(text)


@lru_cache(64)
def _outline_of(text: str) -> Outline:
    classes = re.findall(r"\bclass[ \t]{1,9}(\w{1,99})[ \t]{0,9}\(([^)]{0,300})", text)
    aliases = [(alias, name) for name, alias in re.findall(r"\b(\w{1,99}) as (\w{1,99})", text)]
    imports: set[str] = set()
    for line in text.splitlines():
        if found := re.search(r"(?:\bfrom +([\w.]+) +)?\bimport\b([^#]*)", line[:500]):
            imports.update(f"{found[1]}.{name}" if found[1] else name for name in re.findall(r"[\w.]+", found[2]))
            imports.update([found[1]] if found[1] else [])
    bases = {name: set(re.findall(r"\w+", made_from)) for name, made_from in (*aliases, *classes)}
    return Outline(bases, frozenset(name for name in imports if not name.startswith("rulewright")))


def _descendants(cls: type[object]) -> list[type]:
    return [cls, *(each for child in cls.__subclasses__() for each in _descendants(child))]


class BotSearch:
    def __init__(self, variant: Variant) -> None:
        ours = [cls for cls in _descendants(Bot) if cls.__module__.startswith("rulewright.")]
        inherited = [base for bot in own_bots(variant) for base in bot.__mro__ if issubclass(base, Bot)]
        game_s = [cls for cls in _descendants(Bot) if cls.__module__ == variant.game_class.__module__]
        self._bot_classes = {cls.__name__ for cls in (*ours, *inherited, *game_s)}
        self.game_files = {Path(e).resolve() for e in (variant.name, *variant.includes) if isinstance(e, str | Path)}

    def _defining_bots(self, files: dict[Path, Outline]) -> list[Path]:
        known = set(self._bot_classes)
        for _ in range(DEEPEST_BOT):
            known |= {name for each in files.values() for name, bases in each.bases.items() if bases & known}
        return [file for file, each in files.items() if any(bases & known for bases in each.bases.values())]

    def is_test(self, item: Path) -> bool:
        """A bot can have such a name too."""
        if not (is_file_name(item.name) and re.fullmatch(r"test_.*|.*_test|tests?", item.stem, re.IGNORECASE)):
            return False
        tested = item.with_name(item.name.removeprefix("test_"))
        return (tested != item and tested.is_file()) or not self._defining_bots({item: outline(item)})

    def is_one_entrant(self, folder: Path) -> bool:
        """A class's folder can hold a bot.py too. It is one student's if every other Python file there is imported."""
        main = main_file(folder)
        if main is None or not is_file_name(main.name):
            return main is not None
        items = listed(folder)
        files = {f: outline(f) for f in items if f.is_file() and is_file_name(f.name) and not self.is_test(f)}
        return all(file == main or any(each.uses(file) for each in files.values()) for file in files) and not any(
            item.is_dir() and os.access(item, os.R_OK) and main_file(item) for item in items
        )

    def candidates(self, folder: Path, *, loose: bool = False) -> list[Path]:
        """The files that could be the bot.

        A bot.py or bot.toml stands for its whole folder, unless the files there are `loose`: gathered by us, and
        perhaps from several attempts.
        """
        files = self._sources(folder)
        outlines = {file: outline(file) for file in files if is_file_name(file.name)}
        bots = self._defining_bots(outlines)
        found = [file for file in files if file.name.lower() == "bot.toml"]
        found += [f for f in bots if not any(outlines[other].uses(f) for other in bots if other != f)]
        for main in (file for file in files if file.name.lower() in ("bot.toml", "bot.py")):
            stands_for_folder = main == main_file(main.parent) and not (loose and main.parent == folder)
            if stands_for_folder and (main in found or main in bots or not bots):
                if not any(other.name.lower() in ("bot.toml", "bot.py") and _above(other, main) for other in found):
                    found = [main, *(file for file in found if not file.is_relative_to(main.parent))]
        # With one Python file, loading it will tell its author more than we could.
        return sorted(found or bots or (outlines if len(outlines) == 1 else ()))

    def _sources(self, folder: Path) -> list[Path]:
        """Python files and bot.toml files, the shallowest first."""
        names, found, level = {file.name for file in self.game_files}, list[Path](), [folder]
        for _ in range(DEEPEST_BOT):
            items = [item for each in level[:_MOST_SOURCES] for item in listed(each)]
            files = (item for item in items if item.name.lower() == "bot.toml" or is_file_name(item.name))
            found += [file for file in files if file.is_file() and file.name not in names.difference(["bot.py"])]
            level = [item for item in items if item.is_dir() and not (item.is_symlink() or _is_library(item))]
        return [file for file in found[:_MOST_SOURCES] if not self.is_test(file)]


def _above(one: Path, other: Path) -> bool:
    return one.parent != other.parent and other.is_relative_to(one.parent)


def _is_library(folder: Path) -> bool:
    return folder.name in _LIBRARIES or not os.access(folder, os.R_OK | os.X_OK) or (folder / "pyvenv.cfg").exists()
