"""From the names, files, folders and zips that a teacher gives to entrants, without running any of their code."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from rulewright.arena.archives import LARGEST_CLASS, LARGEST_ENTRY, Workspace, is_zip
from rulewright.arena.bot_search import BotSearch, files_under, holds_code, listed
from rulewright.arena.downloads import Submission, classroom_prefix, submissions_among
from rulewright.arena.entries import Entry, built_in, file_entry, flawed, folder_entry
from rulewright.arena.limits import Cause
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.files import is_file_name
from rulewright.engine.variant import Variant
from rulewright.runner.players import SEARCHING, TRAINED_SUFFIX, find_player, is_trained, named_bots

MOST_ENTRANTS = 1_000
_ZIPS_WITHIN_ZIPS = 2
_FILES_NAMED = 6


class Intake:
    """Entries that had to be unpacked last until it is closed."""

    def __init__(self, variant: Variant) -> None:
        self._variant, self._search, self.workspace = variant, BotSearch(variant), Workspace()
        self.skipped: list[Path] = []
        """What lay among the entries, and is no entrant."""
        self.seen: set[str] = set()
        """The names, without endings, of all that lay there."""
        self.handed_in_again: set[str] = set()
        """Those people whose files differ from one download to another."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workspace.close()

    def _ships(self, given: str | Path) -> bool:
        name = given.strip().casefold() if isinstance(given, str) else ""
        return name in map(str.casefold, named_bots(self._variant)) or name.startswith(SEARCHING)

    def _path(self, given: str | Path) -> Path | None:
        """None for the name of a bot that ships, however it is spelt."""
        if not str(given).strip():
            raise InputError("An entry is empty. Give a bot's name, a file or a folder.")
        path = Path(given.strip()) if isinstance(given, str) else given
        if self._ships(given) or not (isinstance(given, Path) or path.is_dir() or len(path.parts) > 1 or path.suffix):
            return None
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        return path.parent if path.name.lower() == "bot.toml" else path

    def one(self, given: str | Path) -> Entry:
        """One student's bot."""
        if (path := self._path(given)) is None:
            known = [str(given).strip()] if is_trained(self._variant, given) else named_bots(self._variant)
            return built_in(match_name(str(given), known, "bot, file or folder"))
        if path.is_file() and is_trained(self._variant, path):
            return self._trained(path)
        if path.is_dir():
            return self._student(_title(path), path)
        if is_zip(path):
            return self._student(path.stem, self._unzipped(path))
        if not is_file_name(path.name):
            raise InputError(f"{path}: a bot is a Python file, a folder or a zip file.")
        return file_entry(path)

    def _trained(self, file: Path) -> Entry:
        """It holds no code, so it plays as a bot that ships does."""
        try:
            find_player(self._variant, file)
        except InputError as error:
            return flawed(file.stem, file, str(error))
        return file_entry(file)

    def all(self, given: Iterable[str | Path], known: Mapping[str, str] | None = None) -> list[Entry]:
        """The entrants in order of name. `known` has the name that each person already goes by."""
        found: dict[object, Entry] = {}
        for each in given:
            source = (path := self._path(each)) and path.resolve()
            for entry in self._entries(path) if path else [self.one(each)]:
                other = found.get(key := entry.person or (entry.name, entry.path or entry.bot), entry)
                if entry.person and other.digest != entry.digest:
                    self.handed_in_again.add(entry.person)
                if entry.upload >= other.upload:
                    found[key] = replace(entry, source=source)
                if len(found) > MOST_ENTRANTS:
                    raise InputError(f"A contest takes at most {MOST_ENTRANTS:,} entrants.")
        return _named_apart(list(found.values()), known or {})

    def _entries(self, path: Path) -> Iterable[Entry]:
        if people := submissions_among([path])[0]:
            return map(self._submitted, people)
        if is_zip(path):
            folder = self.workspace.new_folder(path.stem)
            self.workspace.unzip(path, folder, LARGEST_CLASS)
            inner = _unwrapped(folder)
            one = not _is_download(inner) and len(self._search.candidates(folder)) == 1
            return [self._student(path.stem, folder)] if one else self._class(inner)
        if not path.is_dir() or (self._search.is_one_entrant(path) and not _is_download(path)):
            return [self.one(path)]
        inner = _unwrapped(path)
        return self._class(inner if _is_download(inner) or inner.name in (path.name, "submissions") else path)

    def _class(self, folder: Path, depth: int = 0) -> Iterator[Entry]:
        items = [item for item in listed(folder) if item.resolve() not in self._search.game_files]
        self.seen.update(name for item in items for name in (item.name, item.stem))
        people, items = submissions_among(items)
        yield from map(self._submitted, people)
        prefix = classroom_prefix(_title(folder), items)
        for item in items:
            if item.is_symlink() and (item.is_dir() or item.suffix.lower() in (".py", ".zip")):
                # What it leads to would become readable, and could be anything of the user's.
                yield flawed(item.stem, item, f"{item} is a link. Hand in the files themselves.")
            elif item.is_dir() and prefix and item.name.startswith(prefix) and item.name != prefix:
                user = item.name.removeprefix(prefix)
                yield replace(self._student(user, item), person=f"github {user.lower()}")
            elif (item.is_dir() and holds_code(item)) or (is_zip(item) and not _is_unpacked(item)):
                yield from self._student_or_download(item, depth)
            elif item.suffix == TRAINED_SUFFIX and not (item.is_symlink() or self.workspace.holds(item)):
                yield self._trained(item)
            elif not (item.is_file() and is_file_name(item.name)):
                self.skipped.append(Path(self.workspace.shown(str(item))))
            elif not self._search.is_test(item):
                yield file_entry(item)

    def _student_or_download(self, item: Path, depth: int) -> Iterator[Entry]:
        name = item.name if item.is_dir() else item.stem
        try:
            folder = item if item.is_dir() else self._unzipped(item)
            inner = _unwrapped(folder)
            # Were one person's files enough, a student could enter under another's name.
            is_download = depth == 0 and len(submissions_among(listed(inner))[0]) > 1
        except InputError as error:
            yield flawed(name, item, str(error))
        else:
            yield from self._class(inner, depth + 1) if is_download else [self._student(name, folder)]

    def _unzipped(self, file: Path) -> Path:
        self.workspace.unzip(file, folder := self.workspace.new_folder(file.stem), LARGEST_ENTRY)
        return folder

    def _submitted(self, submission: Submission) -> Entry:
        name, files = submission.name, submission.latest()
        folders = [each.path for each in submission.uploads if not each.name]
        if folders:  # Moodle gives typed text a folder of its own.
            entry = self._student(name, next(filter(holds_code, folders), folders[0]))
            return replace(entry, person=submission.person)
        folder = self.workspace.new_folder(name)
        try:
            for own_name, file in files.items():
                if is_zip(file):
                    self.workspace.unzip(file, folder / f"{Path(own_name).stem.strip('. ')}_", LARGEST_ENTRY)
                if not (file.is_dir() and f"{own_name}.zip" in files):
                    self.workspace.copy(file, folder / (own_name.strip(". ") or "_"))
            entry = self._student(name, folder, loose=submission.person.startswith("canvas"))
        except InputError as error:
            entry = flawed(name, folder, self.workspace.shown(str(error)))
        return replace(entry, person=submission.person, upload=max(each.number for each in submission.uploads))

    def _student(self, name: str, folder: Path, *, loose: bool = False) -> Entry:
        try:
            found = self._search.candidates(folder, loose=loose)
            for _ in range(_ZIPS_WITHIN_ZIPS):
                if not found and (zips := [f for f in files_under(folder) if is_zip(f) and not f.is_symlink()]):
                    folder = self.workspace.new_folder(name)
                    for number, file in enumerate(zips):
                        self.workspace.unzip(file, folder / f"{file.stem}{number or ''}_", LARGEST_ENTRY)
                    found = self._search.candidates(folder)
        except InputError as error:
            return flawed(name, folder, self.workspace.shown(str(error)))
        if len(found) == 1:
            return folder_entry(name, found[0])
        if found:
            return flawed(name, folder, f"It has several bots: {_some(found, folder)}. Keep one.", Cause.NO_BOT)
        held = f"among {_some(files, folder)}" if (files := list(files_under(folder))) else "as it is empty"
        return flawed(name, folder, f"No bot was found {held}. It needs a Python file with a bot class, or a bot.toml.")


def _title(folder: Path) -> str:
    return Path(os.path.abspath(folder)).name  # noqa: PTH100


def _some(files: list[Path], folder: Path) -> str:
    names = [file.relative_to(folder).as_posix() for file in files[:_FILES_NAMED]]
    return ", ".join(names) + (f" and {len(files) - len(names):,} more" if len(files) > len(names) else "")


def _unwrapped(folder: Path) -> Path:
    """Zipping and unzipping each tend to add a folder around everything."""
    for _ in range(3):
        items = listed(folder)
        if len(items) != 1 or items[0].is_symlink() or not items[0].is_dir() or _is_download(folder):
            break
        folder = items[0]
    return folder


def _is_download(folder: Path) -> bool:
    items = listed(folder)
    return bool(submissions_among(items)[0] or classroom_prefix(_title(folder), items))


def _is_unpacked(archive: Path) -> bool:
    return archive.with_suffix("").is_dir() or archive.with_suffix(".py").is_file()


def _named_apart(entries: list[Entry], known: Mapping[str, str]) -> list[Entry]:
    """Namesakes get their site's number after the name, and a bot that ships gives way to a student's."""
    counts = Counter(entry.name.casefold() for entry in entries if entry.source)
    owners = {name.casefold(): person for person, name in known.items()}
    named: dict[str, Entry] = {}
    for entry in entries:
        folded = entry.name.casefold()
        if entry.person in known:
            entry = replace(entry, name=known[entry.person])
        elif entry.person and (counts[folded] > 1 or folded in owners):
            entry = replace(entry, name=f"{entry.name} ({entry.person.partition(' ')[2]})")
        elif not entry.source and folded in counts:
            entry = replace(entry, name=f"{entry.name} (built in)")
        if (other := named.setdefault(entry.name.casefold(), entry)) is not entry:
            raise InputError(f"Two entrants are called {entry.name!r}: {other.path} and {entry.path}. Rename one.")
    return sorted(named.values(), key=lambda entry: entry.name)
