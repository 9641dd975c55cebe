"""Reads what users hand in: Python files, setup files, and the names of games."""

from __future__ import annotations

import os
import re
import sysconfig
import tomllib
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from rulewright.engine.errors import DefinitionError, InputError, RulewrightError, match_name
from rulewright.engine.folders import folder_of
from rulewright.engine.game import Game
from rulewright.engine.mistakes import advice_on_constant, advice_on_missing
from rulewright.engine.state import Struct

LARGEST_TEXT = 1 << 20
_PACKAGE = str(Path(__file__).parent.parent)
_TOOLS = tuple(str(Path(_PACKAGE, name)) for name in ("engine", "lab", "compiler", "cli", "runner"))


def read_text(path: Path, most: int = LARGEST_TEXT) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    if len(text) > most:
        raise InputError(f"{path}: the file is longer than the limit of {most:,} characters.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, place: str) -> dict[str, Any]:
    # tomllib's time and memory grow with the square of a key's parts.
    if re.search(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){100}""", text):
        raise InputError(f"{place}: a key is too deeply nested: the limit is 100 parts.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{place}: this is not valid TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{place}: a value is too long or too deeply nested.") from None


def test_beside(file: Path, what: str) -> Path:
    """Where the test of a new game or bot goes."""
    if not is_file_name(file.name):
        raise InputError(f"{file}: a {what}'s file must end in .py.")
    return file.with_name(f"test_{file.stem.replace('.', '_')}.py")


@cache
def _libraries() -> tuple[str, ...]:
    return tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib"))


def describe_failure(error: BaseException) -> str:
    """The author's own lines that led to `error`, innermost last, and its message."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "<frozen" not in frame.filename]
    outside = [frame for frame in ours if not frame.filename.startswith(_PACKAGE)]
    outside = [frame for frame in outside if not frame.filename.startswith(_libraries())] or outside
    in_games = [frame for frame in ours if not frame.filename.startswith(_TOOLS)]
    lines = [f"  {f.filename}, line {f.lineno}, in {f.name}\n    {f.line}" for f in (outside or in_games)[-3:]]
    if isinstance(error, SyntaxError):
        lines = [f"  {error.filename}, line {error.lineno}\n    {(error.text or '').strip()}"] * bool(error.lineno)
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    if isinstance(error, SyntaxError | ValueError) and "source code string cannot contain null" in message:
        message += ". Was the file saved as UTF-16? Save it as UTF-8."
    if isinstance(error, AttributeError):
        message = _about_attribute(error)
    if isinstance(error, TypeError) and re.search(r"'NoneType'|got None$", message):
        message += ". Is a `return` missing?"
    label = "" if isinstance(error, RulewrightError) else f"{type(error).__name__}: "
    return "\n".join([*lines, f"{label}{message}"])


def _about_attribute(error: AttributeError) -> str:
    # A failed write, unlike a failed read, names neither its object nor its attribute.
    failed = re.match(r"'(\w+)' object (has no )?attribute '(\w+)'", str(error))
    if failed is None:
        return str(error)
    frame = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1]
    suspects = [each for each in (error.obj, *frame.f_locals.values()) if type(each).__name__ == failed[1]]
    if suspects and isinstance(suspects[0], Struct) and not failed[2]:
        return advice_on_constant(failed[3], getattr(type(suspects[0]), failed[3]))
    advice = advice_on_missing(suspects[0], failed[3]) if suspects else ""
    return f"{failed[0]}. {advice[0].upper()}{advice[1:]}" if advice else str(error)


def load_file(path: Path | str) -> ModuleType:
    """Runs a Python file, unless it and the modules that came from its folder are as they were last time."""
    path = Path(path).resolve()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        return folder_of(path).load(path)
    except (Exception, SystemExit) as error:
        raise DefinitionError(f"{path.name} could not be loaded:\n{describe_failure(error)}") from None


def source_files(path: Path | str) -> list[Path]:
    """A loaded file and the modules that came from its folder."""
    path = Path(path).resolve()
    return folder_of(path).files_behind(path)


def defined_in(module: ModuleType, base: type, what: str) -> Any:
    """The one subclass of `base` that a file defines and does not itself build on."""
    found = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module.__name__
    }
    leaves = [cls for cls in found if not any(other is not cls and issubclass(other, cls) for other in found)]
    if len(leaves) != 1:
        names = " and ".join(sorted(cls.__name__ for cls in leaves)) or "none"
        raise InputError(f"{module.__file__}: the file must define one {what}, and it has {names}.")
    return leaves[0]


def registered_games() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in sorted(entry_points(group="rulewright.games"), key=lambda p: p.name)}


def is_file_name(name: str) -> bool:
    return name.strip().lower().endswith(".py")


def load_game(game: str | Path | type[Game[Any]]) -> tuple[str, type[Game[Any]]]:
    """A game's name and class, from a registered name, a Python file or the class itself."""
    if not (issubclass(game, Game) if isinstance(game, type) else isinstance(game, str | os.PathLike)):
        raise InputError(f"A game is a name, a file or a subclass of Game, and this {game!r} is none of them.")
    if isinstance(game, type):
        target = f"{game.__module__.rpartition('.')[0]}:{game.__name__}"
        return next((name for name, point in registered_games().items() if point.value == target), game.__name__), game
    if is_file_name(str(game)):
        return str(game), defined_in(load_file(game), Game, "subclass of Game")
    games = registered_games()
    name = match_name(str(game), games, "game")
    return name, games[name].load()
