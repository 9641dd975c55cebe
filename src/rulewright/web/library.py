"""All that the server may load: the installed games, and the files named on its command line.

A request only ever picks from here by name. No text from a request becomes a path.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

from rulewright.engine.bots import Bot
from rulewright.engine.errors import InputError, SetupError, match_name
from rulewright.engine.files import is_file_name, load_file, load_game, read_toml, registered_games, source_files
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.runner.players import SEARCHING, TRAINED_SUFFIX, Request, find_player
from rulewright.web.contest_files import ContestFiles
from rulewright.web.drawing import page_file


@dataclass
class Offer:
    """One game, with the files that go with it."""

    name: str
    game: str
    """A registered name, or the path of a file."""
    page: Path | None
    setups: dict[str, Path]
    bots: dict[str, Path] = field(default_factory=dict)
    includes: list[Path] = field(default_factory=list)
    """Files of rules that are in every new game."""
    known: dict[str, Path] = field(default_factory=dict)
    """Those, and the ones that its setups include, by file name."""
    sources: list[Path] = field(default_factory=list)
    """Every file whose edit may change how the game goes or is described."""

    @property
    def usual_includes(self) -> list[str]:
        return [path.name for path in self.includes]

    @property
    def page_files(self) -> list[Path]:
        return [self.page.with_suffix(suffix) for suffix in (".js", ".css")] if self.page else []

    def has(self, suffix: str) -> bool:
        """Whether its page has a file of this kind."""
        return self.page is not None and self.page.with_suffix(suffix).is_file()

    def player(self, name: str) -> str | Path:
        if name.startswith(SEARCHING):
            return f"{SEARCHING}{self.player(name.removeprefix(SEARCHING))}"
        if name not in self.bots and not re.fullmatch(r"\w+", name):
            raise InputError(f"There is no player called {name!r}. Name a bot's file when you start `serve`.")
        return self.bots.get(name, name)

    def included(self, names: object) -> list[Path]:
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise SetupError("`include` must be a list of Python files.")
        bare = [PureWindowsPath(name.strip()).name for name in names]
        if unknown := [name for name in bare if name not in self.known]:
            raise InputError(f"This needs {unknown[0]!r}. Name that file when you start `serve`.")
        return [self.known[name] for name in bare]

    def request(
        self,
        players: Sequence[str] = (),
        setup: str | Mapping[str, Any] | None = None,
        preset: str | None = None,
        values: Mapping[str, object] | None = None,
        includes: list[str] | None = None,
    ) -> Request:
        """`setup` is the name of one on offer, or an uploaded table. `includes` replaces the usual ones."""
        files = list(self.includes) if includes in (None, self.usual_includes) else self.included(includes)
        source: Path | dict[str, Any] | None = None
        if isinstance(setup, str):
            source = self.setups[match_name(setup, self.setups, "setup")]
        elif setup is not None:
            source = {key.strip().lower(): value for key, value in setup.items()}
            files += self.included(source.pop("include", []))
        return Request(self.game, tuple(map(self.player, players)), source, preset, values, tuple(dict.fromkeys(files)))


class Library:
    """Each file is sorted by what it holds, and offered with every game that it suits."""

    def __init__(self, files: Iterable[str | Path] = (), db: str | Path | None = None, trust: bool = False) -> None:
        self.games: dict[str, Offer] = {}
        self.replays: dict[str, Path] = {}
        paths = list(dict.fromkeys(Path(file).resolve() for file in files))
        if missing := [path for path in paths if not path.exists()]:
            raise InputError(f"{missing[0]}: there is no such file.")
        self.contest = None if db is None else ContestFiles.sort(Path(db), paths, trust)
        self.files = paths = [path for path in paths if not (self.contest and path in self.contest.entries)]
        for path in paths:
            if path.is_dir():
                raise InputError(f"{path}: a folder of entrants needs --db. Otherwise name the files in it.")
            if path.suffix.lower() not in (".py", ".toml", ".json", TRAINED_SUFFIX):
                kinds = "games, rules and bots (.py), setups (.toml), replays (.json) and trained players (.player)"
                raise InputError(f"{path}: `serve` takes {kinds}.")
        modules = {path: load_file(path) for path in paths if path.suffix.lower() == ".py"}
        own = [path for path, module in modules.items() if _defined(module, Game)]
        for game in (*map(str, own), *registered_games()):
            self._add_game(game, self.games.keys() | (registered_games().keys() - {game}))
        # A game's page and the modules that other files import may well be named too, by a shell's `*.py`.
        parts = {file for path in modules for file in source_files(path) if file != path}
        pages = {offer.page.with_suffix(".py") for offer in self.games.values() if offer.page}
        for path, module in modules.items():
            if path not in (*own, *pages) and len(_defined(module, Bot)) != 1:
                self._add_rules(path, module, path in parts)
        for path in paths:
            is_bot = path in modules and path not in own and len(_defined(modules[path], Bot)) == 1
            if is_bot or path.suffix.lower() == TRAINED_SUFFIX:
                self._add_bot(path)
            elif path.suffix.lower() == ".toml":
                self._add_setup(path)
            elif path.suffix.lower() == ".json":
                self.replays[_free_name(path.name, self.replays)] = path
        for offer in self.games.values():
            offer.sources = _sources(offer)

    def offer(self, name: str) -> Offer:
        return self.games[match_name(name, self.games, "game")]

    def offer_for_saved(self, game: str) -> Offer:
        for offer in self.games.values():
            if Path(offer.game).name == game:
                return offer
        raise InputError(f"This needs the game {game!r}. Name its file when you start `serve`.")

    def _add_game(self, game: str, taken: Iterable[str]) -> None:
        name, cls = _free_name(Path(game).stem, taken), load_game(game)[1]
        self.games[name] = Offer(name, game, page_file(cls), dict(cls.setups))

    def _add_rules(self, path: Path, module: ModuleType, is_part: bool) -> None:
        """They belong to the games whose classes they are built from."""
        classes = [value if isinstance(value, type) else type(value) for value in vars(module).values()]
        files = {_folder_or_file(base.__module__) for cls in classes for base in cls.__mro__}
        games = [
            offer
            for offer in self.games.values()
            if any(_folder_or_file(base.__module__) in files for base in _own_bases(load_game(offer.game)[1]))
        ]
        if not (games or is_part):
            raise InputError(f"{path}: the file defines no game, no bot, and no rules for one of the games.")
        for offer in games:
            offer.includes.append(path)
            offer.known[path.name] = path

    def _add_bot(self, path: Path) -> None:
        for offer in self._suited(path, "bot", lambda offer: find_player(offer.request().variant(), path)):
            offer.bots[_free_name(path.name, offer.bots)] = path

    def _add_setup(self, path: Path) -> None:
        read_toml(path)
        variants: dict[str, Variant] = {}

        def fit(offer: Offer) -> None:
            variants[offer.name] = Variant(offer.game, setup=path, include=offer.includes)

        for offer in self._suited(path, "setup", fit):
            offer.setups[_free_name(path.name, offer.setups)] = path
            offer.known |= {file.name: file for file in variants[offer.name].includes}

    def _suited(self, path: Path, what: str, fit: Any) -> list[Offer]:
        suited, objections = [], []
        for offer in self.games.values():
            try:
                fit(offer)
                suited.append(offer)
            except InputError as error:
                objections.append(f"  {offer.name}: {str(error).removeprefix(f'{path}: ')}")
        if not suited:
            raise InputError("\n".join([f"{path}: this {what} suits none of the games.", *objections]))
        return suited


def _sources(offer: Offer) -> list[Path]:
    loaded = [*offer.known.values(), *(path for path in offer.bots.values() if path.suffix.lower() == ".py")]
    files = {*offer.setups.values(), *offer.bots.values(), *loaded}
    loaded += [Path(offer.game)] * is_file_name(offer.game) + ([offer.page.with_suffix(".py")] if offer.page else [])
    files.update(loaded, *map(source_files, loaded))
    for base in _own_bases(load_game(offer.game)[1]):
        if installed := getattr(sys.modules.get(_folder_or_file(base.__module__)), "__file__", None):
            path = Path(installed)
            files.update(path.parent.rglob("*.py") if path.name == "__init__.py" else [path])
        files.add(Path(str(sys.modules[base.__module__].__file__)).with_suffix(TRAINED_SUFFIX))  # It may be made later.
    return sorted(files)


def _defined(module: ModuleType, base: type) -> list[type]:
    classes = [each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__]
    return [cls for cls in classes if issubclass(cls, base) and not set(cls.__subclasses__()) & set(classes)]


def _own_bases(game: type) -> list[type]:
    return [base for base in game.__mro__ if issubclass(base, Game) and base is not Game]


def _folder_or_file(module: str) -> str:
    """A game's package: `rulewright.NAME` for one that ships, and otherwise the top level."""
    return ".".join(module.split(".")[: 2 if module.startswith("rulewright.") else 1])


def _free_name(name: str, taken: Iterable[str]) -> str:
    folded = {each.casefold() for each in taken}
    numbered = (f"{name} {number}" for number in range(2, len(folded) + 3))
    return next(each for each in (name, *numbered) if each.casefold() not in folded)
