"""From the names, files and folders that a teacher gives to entrants, without running any of their code."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rulewright.engine.errors import InputError, match_name
from rulewright.engine.files import is_file_name, read_toml
from rulewright.engine.variant import Variant
from rulewright.runner.players import named_bots

MOST_ENTRANTS = 1_000
MOST_ENTRY_BYTES, MOST_ENTRY_FILES = 256 << 20, 20_000
_CLUTTER = "__pycache__", "__macosx", "__init__.py", "conftest.py", "thumbs.db", "desktop.ini"
_CONTROLS = re.compile("[\\0-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069\\ud800-\\udfff]")


@dataclass(frozen=True)
class Entry:
    name: str
    bot: str = ""
    """A Python file, or the name of a bot that ships."""
    command: tuple[str, ...] = ()
    folder: Path | None = None
    digest: str = ""
    """Changes whenever one of its files does."""
    flaw: str | None = None
    """Why it cannot be run at all."""

    @cached_property
    def path(self) -> Path | None:
        """All that it may read of the user's files. None for a bot that ships."""
        return self.folder or (Path(self.bot) if is_file_name(self.bot) else None)


def clean_name(name: str) -> str:
    """The same however the file system spells its accents."""
    letters = unicodedata.normalize("NFC", name.strip() or name)
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", letters)


def _as_path(given: str | Path) -> Path:
    return Path(given.strip()) if isinstance(given, str) else given


def _ships(variant: Variant, given: str | Path) -> bool:
    return isinstance(given, str) and given.strip().casefold() in map(str.casefold, named_bots(variant))


def one_entry(variant: Variant, given: str | Path) -> Entry:
    path = _as_path(given)
    if _ships(variant, given) or not (isinstance(given, Path) or path.is_dir() or len(path.parts) > 1 or path.suffix):
        name = match_name(str(given), named_bots(variant), "bot, file or folder")
        return Entry(name, name, digest="ships")
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    if path.is_dir() or path.name.lower() == "bot.toml":
        return _folder_entry(path if path.is_dir() else path.parent)
    if not is_file_name(path.name):
        raise InputError(f"{path}: a bot is a Python file, or a folder with a bot.py or a bot.toml.")
    return _with_digest(Entry(clean_name(path.stem), str(path.resolve())))


def find_entries(variant: Variant, given: Iterable[str | Path]) -> tuple[list[Entry], list[Path]]:
    """The entrants in order of name, and what lay among them that is no entrant."""
    found: list[Entry] = []
    skipped: list[Path] = []
    own = {Path(each).resolve() for each in (variant.name, *variant.includes) if isinstance(each, str | Path)}
    for each in given:
        if not str(each).strip():
            raise InputError("An entry is empty. Give a bot's name, a file or a folder.")
        path = _as_path(each)
        if _ships(variant, each) or not path.is_dir() or _is_one_entrant(path):
            found.append(one_entry(variant, each))
            continue
        for item in _listed(path):
            if item.resolve() in own or _is_test(item):
                continue
            if item.is_symlink() and (item.is_dir() or is_file_name(item.name)):
                # What it leads to would become readable, and could be anything of the user's.
                flaw = f"{item} is a link. Hand in the files themselves."
                found.append(Entry(clean_name(item.stem), folder=item.absolute(), digest="link", flaw=flaw))
            elif item.is_dir() and _holds_code(item):
                found.append(_folder_entry(item))
            elif item.is_file() and is_file_name(item.name):
                found.append(one_entry(variant, item))
            else:
                skipped.append(item)
            if len(found) > MOST_ENTRANTS:
                break
    if len(found) > MOST_ENTRANTS:
        raise InputError(f"A contest takes at most {MOST_ENTRANTS:,} entrants.")
    return _named_apart(list(dict.fromkeys(found))), skipped


def _named_apart(entries: list[Entry]) -> list[Entry]:
    taken = {entry.name.casefold() for entry in entries if entry.path}
    named: dict[str, Entry] = {}
    for entry in entries:
        if not entry.path and entry.name.casefold() in taken:
            entry = replace(entry, name=f"{entry.name} (built in)")
        if (other := named.setdefault(entry.name.casefold(), entry)) is not entry:
            raise InputError(f"Two entrants are called {entry.name!r}: {other.path} and {entry.path}. Rename one.")
    return sorted(named.values(), key=lambda entry: entry.name)


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(item for item in folder.iterdir() if item.name[0] != "." and item.name.lower() not in _CLUTTER)
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}.") from None


def _is_test(item: Path) -> bool:
    return item.name.startswith("test_") and item.with_name(item.name.removeprefix("test_") or "_").is_file()


def _main_file(folder: Path) -> Path | None:
    files = {item.name.lower(): item for item in _listed(folder) if item.is_file()}
    return files.get("bot.toml") or files.get("bot.py")


def _holds_code(folder: Path) -> bool:
    """One that cannot be read, or lacks its bot.py, is an entrant with a flaw, whose author should be told."""
    return not os.access(folder, os.R_OK | os.X_OK) or any(
        file.suffix.lower() in (".py", ".toml", ".java", ".js") for file in _files(folder)
    )


def _is_one_entrant(folder: Path) -> bool:
    """A class's folder can hold a bot.py too. It is one student's if every other Python file there is imported."""
    main = _main_file(folder)
    if main is None or not is_file_name(main.name):
        return main is not None
    items = _listed(folder)
    files = [item for item in items if item.is_file() and is_file_name(item.name) and not _is_test(item)]
    imports = b" ".join(line for file in files for line in re.findall(rb".*\bimport\b.*", _start_of(file)))
    imported = set(re.findall(r"\w+", imports.decode(errors="replace")))
    return all(file == main or file.stem in imported for file in files) and not any(
        item.is_dir() and os.access(item, os.R_OK) and _main_file(item) for item in items
    )


def _start_of(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        return b"\n".join(line[:500] for line in opened.read(1 << 18).splitlines())
    return b""


def _folder_entry(folder: Path) -> Entry:
    entry = Entry(clean_name(Path(os.path.abspath(folder)).name), folder=folder.resolve())  # noqa: PTH100
    try:
        if (main := _main_file(folder.resolve())) is None:
            raise InputError(f"{folder}: this folder has neither a bot.py nor a bot.toml.")
        if not main.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{main}: this is a link to a file outside the entry.")
        entry = replace(entry, bot=str(main)) if is_file_name(main.name) else replace(entry, command=_command(main))
    except InputError as error:
        entry = replace(entry, flaw=str(error))
    return _with_digest(entry)


def _command(file: Path) -> tuple[str, ...]:
    table = {key.strip().lower(): value for key, value in read_toml(file).items()}
    command = table.get("command")
    try:
        words = shlex.split(command, posix=os.name != "nt") if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"{file}: the command cannot be read: {error}.") from None
    if not (isinstance(words, list) and words and all(isinstance(word, str) and "\0" not in word for word in words)):
        raise InputError(f'{file}: it needs a line such as command = ["node", "bot.js"].')
    if sum(map(len, words)) > 2_000:
        raise InputError(f"{file}: the command is longer than the limit of 2,000 characters.")
    return tuple(words)


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def has_changed(entry: Entry) -> bool:
    return bool(entry.path and not entry.flaw) and _with_digest(entry).digest != entry.digest


def _with_digest(entry: Entry) -> Entry:
    digest, size = hashlib.sha256(), 0
    try:
        for count, file in enumerate(_files(entry.folder) if entry.folder else [Path(entry.bot)], 1):
            size += file.lstat().st_size
            if size > MOST_ENTRY_BYTES or count > MOST_ENTRY_FILES:
                limit = f"{MOST_ENTRY_FILES:,} files or {MOST_ENTRY_BYTES >> 20} MB"
                return replace(entry, digest="too large", flaw=f"{entry.path}: an entry may not pass {limit}.")
            contents = bytes(file.readlink()) if file.is_symlink() else file.read_bytes() if file.is_file() else b""
            place = file.relative_to(entry.folder).as_posix() if entry.folder else ""
            digest.update(os.fsencode(place) + b"\0" + hashlib.sha256(contents).digest())
    except OSError as error:
        return replace(entry, digest="unreadable", flaw=f"{error.filename}: cannot be read: {error.strerror}.")
    return replace(entry, digest=digest.hexdigest())
