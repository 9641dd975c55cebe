"""Loads users' Python files, each folder as a private package.

A file can import its neighbours by their plain names, yet two users' `helpers.py` never meet, and a file called
`random.py` hides nothing: an installed module always wins. Sources are read afresh, because Python's own bytecode
cache misses an edit that keeps a file's size within one second.
"""

from __future__ import annotations

import builtins
import hashlib
import importlib
import linecache
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from rulewright.engine.sets import HELPERS, compile_sorted

_PREFIX = "_rulewright_"
_packages: dict[str, Folder] = {}
_folders: dict[Path, Folder] = {}
_lent: dict[str, ModuleType] = {}
_lock = threading.RLock()


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        text = self.get_data(self.path)
        _packages[fullname.partition(".")[0]].read[Path(self.path)] = text
        linecache.cache.pop(self.path, None)
        linecache.getlines(self.path)
        return compile_sorted(text, self.path)

    def exec_module(self, module: ModuleType) -> None:
        importer = _packages[module.__name__.partition(".")[0]].import_from_within
        vars(module)["__builtins__"] = vars(builtins) | HELPERS | {"__import__": importer}
        super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] in _packages else None
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


@cache
def _installed(name: str, beside: Path) -> bool:
    if name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(name, [each for each in sys.path if Path(each).resolve() != beside])
    return name == "rulewright" or (spec is not None and spec.origin is not None)


class Folder:
    """One reading of a folder. After an edit there is a new one, and classes from the old go on working."""

    def __init__(self, path: Path) -> None:
        if not _packages:
            sys.meta_path.insert(0, _Finder())
        self.path, self.read = path, dict[Path, bytes]()
        self.shares = True
        """Whether its files can import each other."""
        self._imports: dict[str, set[str]] = {}
        self.package = f"{_PREFIX}{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
        while self.package in _packages:
            self.package += "_"
        _packages[self.package] = self
        sys.modules[self.package] = ModuleType(self.package)
        sys.modules[self.package].__path__ = [str(path)]
        importlib.invalidate_caches()

    def _name(self, file: Path) -> str:
        return f"{self.package}.{file.stem.replace('.', '_')}"

    def is_current(self) -> bool:
        return all(file.is_file() and file.read_bytes() == text for file, text in self.read.items())

    def load(self, file: Path) -> ModuleType:
        name = self._name(file)
        with _lock:
            if name not in sys.modules or sys.modules[name].__file__ != str(file):
                spec = spec_from_file_location(name, file, loader=_Loader(name, str(file)))
                assert spec is not None and spec.loader is not None
                sys.modules[name] = module_from_spec(spec)
                try:
                    spec.loader.exec_module(sys.modules[name])
                except BaseException:
                    del sys.modules[name]
                    raise
            return sys.modules[name]

    def import_from_within(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level == 0 and name in _lent:
            return _lent[name]
        if level == 0 and (top in sys.stdlib_module_names or not self._holds(top)):
            return builtins.__import__(name, globals, locals, fromlist, level)
        found = builtins.__import__(
            name if level else f"{self.package}.{name}", globals, locals, fromlist or ("_",), level
        )
        used = {found.__name__, *(f"{found.__name__}.{each}" for each in fromlist or ())}
        self._imports.setdefault((globals or {}).get("__name__", ""), set()).update(used)
        return found if fromlist or level else sys.modules[f"{self.package}.{top}"]

    def _holds(self, name: str) -> bool:
        there = (self.path / f"{name}.py").is_file() or (self.path / name).is_dir()
        return there and self.shares and not _installed(name, self.path)

    def files_behind(self, file: Path) -> list[Path]:
        """A loaded file, and those of this folder that it has imported, at any remove."""
        names = [self._name(file)]
        for name in names:
            names += sorted({*self._imports.get(name, ()), name.rpartition(".")[0] or name} - set(names))
        files = (getattr(sys.modules.get(name), "__file__", None) for name in names)
        return sorted(Path(each) for each in files if each)


@contextmanager
def importable(modules: Iterable[ModuleType]) -> Iterator[None]:
    """Lets the files loaded meanwhile import these users' modules by their plain names, from any folder."""
    files = {
        Path(module.__file__): module for module in modules if getattr(module, "__file__", None) and module.__file__
    }
    own = {file.stem: m for file, m in files.items() if m.__name__.startswith(_PREFIX) or "." not in m.__name__}
    with _lock:
        _lent.update({name: module for name, module in own.items() if name not in sys.stdlib_module_names})
        try:
            yield
        finally:
            _lent.clear()


@contextmanager
def afresh(file: Path, *, alone: bool = False) -> Iterator[Folder]:
    """A new reading of the file's folder, whose modules are dropped afterwards. `alone` hides its neighbours."""
    with _lock:
        folder = _folders[file.parent] = Folder(file.parent)
        folder.shares = not alone
    try:
        yield folder
    finally:
        with _lock:
            del _packages[folder.package]
            _folders.pop(file.parent, None)
            for name in [name for name in sys.modules if name.partition(".")[0] == folder.package]:
                del sys.modules[name]


def folder_of(file: Path) -> Folder:
    with _lock:
        if file.parent not in _folders or not _folders[file.parent].is_current():
            _folders[file.parent] = Folder(file.parent)
        return _folders[file.parent]
