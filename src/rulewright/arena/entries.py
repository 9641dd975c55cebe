"""An entrant: its name, its files, and how it is started."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rulewright.arena.archives import LARGEST_ENTRY, Size
from rulewright.arena.bot_search import files_under
from rulewright.arena.limits import Cause, Forfeit
from rulewright.engine.errors import InputError
from rulewright.engine.files import is_file_name, read_toml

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
    flaw: Forfeit | None = None
    """Why it cannot be run at all."""
    person: str = ""
    """Its author's identity at Canvas, Moodle or GitHub."""
    upload: int = 0
    """Canvas's number for its latest file, which rises with time."""
    source: Path | None = None
    """The file or folder that was named to enter it."""

    @cached_property
    def path(self) -> Path | None:
        """All that it may read of the user's files. None for a bot that ships."""
        return self.folder or (Path(self.bot) if is_file_name(self.bot) else None)


def clean_name(name: str) -> str:
    """The same however the file system spells its accents."""
    letters = unicodedata.normalize("NFC", name.strip() or name)
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", letters)


def built_in(name: str) -> Entry:
    return Entry(name, name, digest="ships")


def flawed(name: str, place: Path, reason: str, cause: Cause = Cause.NO_BOT) -> Entry:
    digest = hashlib.sha256(reason.encode(errors="replace")).hexdigest()
    return Entry(clean_name(name), folder=place.absolute(), digest=digest, flaw=Forfeit(cause, reason))


def file_entry(file: Path) -> Entry:
    """It may read nothing that lies beside it."""
    return _with_digest(Entry(clean_name(file.stem), str(file.resolve())))


def folder_entry(name: str, main: Path) -> Entry:
    """`main` is its Python file or its bot.toml."""
    folder = main.parent.resolve()
    entry, main = Entry(clean_name(name), folder=folder), folder / main.name
    try:
        if not main.resolve().is_relative_to(folder):
            raise InputError(f"{main}: this is a link to a file outside the entry.")
        entry = replace(entry, bot=str(main)) if is_file_name(main.name) else replace(entry, command=_command(main))
    except InputError as error:
        entry = replace(entry, flaw=Forfeit(Cause.LOAD, str(error)))
    return _with_digest(entry)


def split_command(command: str, windows: bool = os.name == "nt") -> list[str]:
    """On Windows a backslash parts folders, and escapes nothing."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if windows else "\\"
    return list(lexer)


def _command(file: Path) -> tuple[str, ...]:
    table = {key.strip().lower(): value for key, value in read_toml(file).items()}
    command = table.get("command")
    try:
        words = split_command(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"{file}: the command cannot be read: {error}.") from None
    if not (isinstance(words, list) and words and all(isinstance(word, str) and "\0" not in word for word in words)):
        raise InputError(f'{file}: it needs a line such as command = ["node", "bot.js"].')
    if sum(map(len, words)) > 2_000:
        raise InputError(f"{file}: the command is longer than the limit of 2,000 characters.")
    return tuple(words)


def has_changed(entry: Entry) -> bool:
    return bool(entry.path and not entry.flaw) and _with_digest(entry).digest != entry.digest


def _with_digest(entry: Entry) -> Entry:
    digest, size = hashlib.sha256(), 0
    try:
        for count, file in enumerate(files_under(entry.folder) if entry.folder else [Path(entry.bot)], 1):
            size += file.lstat().st_size
            if Size(count, size).passes(LARGEST_ENTRY):
                flaw = Forfeit(Cause.NO_BOT, f"{entry.path}: an entry may not pass {LARGEST_ENTRY}.")
                return replace(entry, digest="too large", flaw=flaw)
            contents = bytes(file.readlink()) if file.is_symlink() else file.read_bytes() if file.is_file() else b""
            place = file.relative_to(entry.folder).as_posix() if entry.folder else ""
            digest.update(os.fsencode(place) + b"\0" + hashlib.sha256(contents).digest())
    except OSError as error:
        flaw = Forfeit(Cause.NO_BOT, f"{error.filename}: cannot be read: {error.strerror}.")
        return replace(entry, digest="unreadable", flaw=flaw)
    return replace(entry, digest=digest.hexdigest())
