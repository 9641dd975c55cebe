"""Games and replays on disk, so that they outlive their worker and the server.

Each is a file of JSON lines. The first names the format and its version and says what is played, and later ones are
only ever added. A line that a crash has cut short is left out. Games are named as the page names them, so a stored
file can load nothing that the command line does not offer.
"""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from platformdirs import user_state_path
from pydantic import BaseModel, Field, ValidationError

from rulewright.engine.control import MOST_SEATS
from rulewright.engine.errors import InputError
from rulewright.engine.recording import Event
from rulewright.engine.saving import unwritable
from rulewright.runner.players import Request
from rulewright.web.library import Library

MOST_FILES, MOST_BYTES = 1_000, 256 << 20
"""Of games, and again of replays. The longest unused go first."""

M = TypeVar("M", bound=BaseModel)
Played = list[tuple[int, list[int]]]


class Chosen(BaseModel):
    """All but the dice."""

    game: str
    source: str
    """The game's registered name or its file, since games in two folders may have one name."""
    players: list[str]
    setup: str | dict[str, Any] | None
    preset: str | None = None
    set: dict[str, int | str]
    includes: list[str]

    def request(self, library: Library) -> Request:
        offer = next((each for each in library.games.values() if each.game == self.source), None)
        if offer is None:
            raise InputError(f"This is a game of {self.source}. Name that file when you start `serve`.")
        return offer.request(self.players, self.setup, self.preset, self.set, self.includes)


class StoredGame(BaseModel):
    format: Literal["rulewright game"] = "rulewright game"
    version: Literal[1] = 1
    chosen: Chosen
    seed: int
    index: int = 0
    started: float
    links: list[str] = Field(default_factory=lambda: [secrets.token_urlsafe(18) for _ in range(MOST_SEATS)])
    """Each seat's secret, for `serve --share`."""


class Steps(BaseModel):
    """Replaces a game's actions from number `at` on, and its events from number `first` on."""

    at: int = 0
    actions: Played = []
    first: int = 0
    events: list[Event] = []
    pending: Played = []
    """Chosen by seats that choose at once, while another has yet to."""
    given_up: bool = False


class StoredReplay(BaseModel):
    format: Literal["rulewright review"] = "rulewright review"
    version: Literal[1] = 1
    place: str
    names: list[str] | None = None
    """What to call the seats."""
    text: str


class Pinned(BaseModel):
    """The parameters of a replay that were not at their defaults when it was opened. The rest follow later edits."""

    values: dict[str, int]


def _parsed(model: type[M], line: bytes, path: Path) -> M:
    try:
        return model.model_validate_json(line)
    except ValidationError as error:
        newer = any(each["loc"] == ("version",) for each in error.errors())
        raise InputError(f"{path}: this {'is in a newer format than version 1' if newer else 'is damaged'}.") from None


def _line(entry: BaseModel) -> bytes:
    return entry.model_dump_json().encode() + b"\n"


class Journal:
    """One stored file, as its worker reads it and adds to it."""

    def __init__(self, path: Path) -> None:
        self.path, data = path, path.read_bytes()
        *self._lines, cut_short = data.split(b"\n")
        self._size, self._whole = len(data), len(data) - len(cut_short)
        with suppress(OSError):
            path.touch()

    def header(self, model: type[M]) -> M:
        return _parsed(model, self._lines[0] if self._lines else b"", self.path)

    def entries(self, model: type[M]) -> list[M]:
        return [_parsed(model, line, self.path) for line in self._lines[1:]]

    def add(self, entry: BaseModel) -> None:
        try:
            with self.path.open("r+b", buffering=0) as file:
                if file.seek(0, os.SEEK_END) != self._size:
                    raise InputError("Another `serve` has played on in this game. Go on there, or restart this one.")
                if self._whole != self._size:
                    self._size = file.truncate(file.seek(self._whole))
                line = _line(entry)
                self._size += file.write(line)
                if self._size != self._whole + len(line):
                    raise InputError(f"{self.path}: cannot be written: the disk is full.")
        except OSError as error:
            raise unwritable(self.path, error) from None
        self._whole = self._size


class Shelf(Generic[M]):
    """A folder of stored files, each under a key that cannot be guessed."""

    def __init__(self, name: str, model: type[M]) -> None:
        self._folder, self._model = Path(os.environ.get("RULEWRIGHT_STATE") or user_state_path("rulewright")), model
        self._folder = self._folder.resolve() / name

    def path(self, key: str) -> Path:
        return self._folder / f"{key}.jsonl"

    def has(self, key: str) -> bool:
        return bool(re.fullmatch(r"[0-9a-f]{24}", key)) and self.path(key).is_file()

    def add(self, header: M, *entries: BaseModel) -> str:
        key = secrets.token_hex(12)
        try:
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._trim()
            self.path(key).write_bytes(_line(header) + b"".join(map(_line, entries)))
        except OSError as error:
            raise InputError(f"{unwritable(self._folder, error)} Name another folder in RULEWRIGHT_STATE.") from None
        return key

    def remove(self, key: str) -> None:
        self.path(key).unlink(missing_ok=True)

    def header(self, key: str) -> M:
        with self.path(key).open("rb") as file:
            return _parsed(self._model, file.readline(), self.path(key))

    def latest(self) -> Iterator[tuple[str, M]]:
        """Those that can be read, the last used first."""
        for path, _ in self._by_use():
            with suppress(OSError, InputError):
                yield path.stem, self.header(path.stem)

    def _by_use(self) -> list[tuple[Path, os.stat_result]]:
        found = []
        for path in self._folder.glob("*.jsonl"):
            with suppress(FileNotFoundError):  # Another server may be trimming too.
                found.append((path, path.stat()))
        return sorted(found, key=lambda each: -each[1].st_mtime)

    def _trim(self) -> None:
        total = 0
        for place, (path, status) in enumerate(self._by_use(), 1):
            total += status.st_size
            if place >= MOST_FILES or total > MOST_BYTES:
                path.unlink(missing_ok=True)
