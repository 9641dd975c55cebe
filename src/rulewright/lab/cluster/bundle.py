"""A request with the designer's files, packed for a machine that does not have them.

Each folder keeps its own number and each file its place within it, so two files of one name never meet.
A worker unpacks them under their digest, so an edited file is never taken for the old one.
"""

from __future__ import annotations

import ast
import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from rulewright.compiler import cache
from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name, registered_games, source_files
from rulewright.lab.cluster.versions import digest_of
from rulewright.lab.executor import Stage
from rulewright.runner.players import Request, split_players

MOST_BYTES = 64 << 20


@dataclass(frozen=True)
class Bundle:
    request: Request
    """Each path in it is relative to where the files are unpacked."""
    files: dict[str, bytes]
    folders: list[str]
    """Where each numbered folder is on the designer's machine."""
    opener: Callable[[Request], Stage]
    fingerprint: str

    @classmethod
    def of(cls, stage: Stage) -> Bundle:
        variant, folders, files = stage.variant, list[Path](), dict[str, Path]()

        def packed(given: Any) -> Any:
            if not isinstance(given, str | Path):
                name = getattr(given, "__name__", given)
                raise InputError(f"{name} cannot be sent to a cluster. Put it in a file, and give the file's path.")
            file = Path(str(given).strip()).resolve()
            folders.extend({file.parent} - set(folders))
            place = PurePosixPath(str(folders.index(file.parent)))
            files.update({f"{place}/{each.relative_to(file.parent).as_posix()}": each for each in _needed_by(file)})
            return place / file.name

        is_installed = variant.name in registered_games()
        request = Request(
            variant.name if is_installed else packed(stage.request.game),
            [
                packed(given) if player.file or not player.ships else player.name
                for given, player in zip(split_players(stage.request.players), stage.players, strict=False)
            ],
            variant.table,
            set=variant.changed_values(),
            include=tuple(map(packed, variant.includes)),
        )
        if (size := sum(file.stat().st_size for file in files.values())) > MOST_BYTES:
            largest = max(files.values(), key=lambda file: file.stat().st_size)
            raise InputError(
                f"The files to send come to {size:,} bytes, and the limit is {MOST_BYTES:,}. The largest is {largest}."
            )
        contents = {name: files[name].read_bytes() for name in sorted(files)}
        return cls(request, contents, list(map(str, folders)), stage.opener(), _fingerprint(stage))

    @property
    def root(self) -> Path:
        return cache.folder().with_name("sources") / hashlib.sha256(repr(self.files).encode()).hexdigest()[:40]

    def unpack(self, root: Path) -> Stage:
        if self.files and not root.is_dir():
            root.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            draft = Path(tempfile.mkdtemp(dir=root.parent))
            for name, content in self.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)
            with suppress(OSError):  # Another worker of this machine was first.
                draft.rename(root)
            shutil.rmtree(draft, ignore_errors=True)

        def placed(part: Any) -> Any:
            return root / part if isinstance(part, PurePosixPath) else part

        sent = self.request
        players, include = [placed(each) for each in split_players(sent.players)], tuple(map(placed, sent.include))
        stage = self.opener(replace(sent, game=placed(sent.game), players=players, include=include))
        if _fingerprint(stage) != self.fingerprint:
            raise InputError(
                "A worker has another version of the game, or sets it up otherwise. "
                "Does the game use a package that differs there, or a file that its sources do not name?"
            )
        return stage

    def at_home(self, message: str, root: Path) -> str:
        """A worker's message, with the designer's own paths."""
        for number, folder in reversed(list(enumerate(self.folders))):
            message = message.replace(str(root / str(number)), folder)
        return message


def _fingerprint(stage: Stage) -> str:
    variant = stage.variant
    is_installed = variant.name in registered_games()
    package = digest_of(variant.game_class.__module__.partition(".")[0]) if is_installed else ""
    return cache.digest(package, variant.values, hashlib.sha256(variant.empty()._world.cells).hexdigest())


def _needed_by(file: Path) -> list[Path]:
    """The modules that were loaded, and whatever else of the folder they name: later imports, and data."""
    needed = source_files(file)
    for each in needed:
        if is_file_name(each.name):
            named = (
                path for path in _named_in(each, file.parent) if path not in needed and _is_within(path, file.parent)
            )
            needed += dict.fromkeys(named)
    return needed


def _named_in(source: Path, folder: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(source.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and 0 < len(node.value) < 256:
            yield source.parent / node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = source.parents[min(level, len(source.parents)) - 1] if level else folder
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    place /= part
                    yield from (place.with_suffix(".py"), place / "__init__.py")


def _is_within(path: Path, folder: Path) -> bool:
    try:
        return ".." not in path.parts and path.is_relative_to(folder) and path.is_file()
    except (OSError, ValueError):  # Most strings are no file's name.
        return False
