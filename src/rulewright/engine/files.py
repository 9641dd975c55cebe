"""Reads what users hand in: Python files, setup files, and the names of games."""

from __future__ import annotations

import hashlib
import linecache
import sys
import tomllib
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rulewright.engine.errors import DefinitionError, InputError, RulewrightError, match_name
from rulewright.engine.game import Game

LARGEST_TEXT = 1 << 20
_PACKAGE = str(Path(__file__).parent.parent)
_loaded: dict[Path, tuple[dict[Path, bytes], ModuleType]] = {}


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
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: this is not valid TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: a value is too long or too deeply nested.") from None


def describe_failure(error: BaseException) -> str:
    """The author's own lines that led to `error`, innermost last, and its message."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "<frozen" not in frame.filename]
    outside = [frame for frame in ours if not frame.filename.startswith(_PACKAGE)]
    in_games = [f for f in ours if Path(f.filename).parent.name not in ("engine", "lab", "compiler", "cli")]
    lines = [f"  {f.filename}, line {f.lineno}, in {f.name}\n    {f.line}" for f in (outside or in_games)[-3:]]
    if isinstance(error, SyntaxError):
        lines = [f"  {error.filename}, line {error.lineno}\n    {(error.text or '').strip()}"]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    if isinstance(error, AttributeError):
        message += _nearest_attribute(error)
    label = "" if isinstance(error, RulewrightError) else f"{type(error).__name__}: "
    return "\n".join([*lines, f"{label}{message}"])


def _nearest_attribute(error: AttributeError) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(error.name, dir(error.obj), n=1) if error.name else []
    return f". Did you mean {nearest[0]}?" if nearest else ""


class _FreshLoader(SourceFileLoader):
    """Python's own bytecode cache misses an edit that keeps a file's size within one second."""

    def get_code(self, fullname: str) -> CodeType:
        linecache.cache.pop(self.path, None)
        linecache.getlines(self.path)
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Neighbours:
    """Finds the modules beside a user's file, where no installed module has the name."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.found = folder, dict[str, Path]()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        from importlib.machinery import PathFinder

        if path is not None and name.partition(".")[0] not in self.found:
            return None
        spec = PathFinder.find_spec(name, path or [str(self.folder)])
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FreshLoader(name, spec.loader.path)
            self.found[name] = Path(spec.loader.path)
        return spec


_neighbours: dict[Path, dict[str, tuple[Path, bytes, ModuleType]]] = {}


def _contents(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def load_file(path: Path | str) -> ModuleType:
    """Runs a Python file, unless neither it nor the modules that it took from its folder have changed since.

    Those modules are known only to files of that folder, so two users' `helpers.py` never meet.
    """
    path = Path(path).resolve()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if path in _loaded and all(_contents(file) == text for file, text in _loaded[path][0].items()):
        return _loaded[path][1]
    known = _neighbours.setdefault(path.parent, {})
    if any(_contents(file) != text for file, text, _ in known.values()):
        known.clear()
    module = next((each for file, _, each in known.values() if file == path), None) or _run_file(path, known)
    _loaded[path] = ({file: text for file, text, _ in known.values()}, module)
    return module


def _run_file(path: Path, known: dict[str, tuple[Path, bytes, ModuleType]]) -> ModuleType:
    finder = _Neighbours(path.parent)
    module = ModuleType(f"_rulewright_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    lent = {name: each for name, (_, _, each) in known.items() if name not in sys.modules and not _installed(name)}
    sys.modules.update(lent)
    sys.meta_path.append(finder)
    try:
        exec(_FreshLoader(module.__name__, str(path)).get_code(module.__name__), vars(module))
    except (Exception, SystemExit) as error:
        raise DefinitionError(f"{path.name} could not be loaded:\n{describe_failure(error)}") from None
    finally:
        sys.meta_path.remove(finder)
        for name in lent:
            sys.modules.pop(name, None)
        for name, file in finder.found.items():
            if name in sys.modules:
                known[name] = (file, _contents(file), _keep_privately(sys.modules.pop(name), module.__name__))
    known[path.stem] = (path, _contents(path), module)
    return module


def _installed(name: str) -> bool:
    from importlib.machinery import PathFinder

    return name in sys.stdlib_module_names or PathFinder.find_spec(name) is not None


def _keep_privately(module: ModuleType, prefix: str) -> ModuleType:
    """Annotations are looked up through a class's module, so it must stay known under some name."""
    public, private = module.__name__, f"{prefix}_{module.__name__}"
    sys.modules[private] = module
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    while classes:
        cls = classes.pop()
        if cls.__module__ == public:
            cls.__module__ = private
            classes += [value for value in vars(cls).values() if isinstance(value, type)]
    return module


def source_files(path: Path | str) -> list[Path]:
    """A loaded file and the modules that came from its folder."""
    return sorted(_loaded[Path(path).resolve()][0])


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
    if isinstance(game, type):
        target = f"{game.__module__.rpartition('.')[0]}:{game.__name__}"
        return next((name for name, point in registered_games().items() if point.value == target), game.__name__), game
    if is_file_name(str(game)):
        return str(game), defined_in(load_file(game), Game, "subclass of Game")
    games = registered_games()
    name = match_name(str(game), games, "game")
    return name, games[name].load()
