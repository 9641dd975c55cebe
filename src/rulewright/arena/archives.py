"""Unpacks zip files, and gathers loose files, in a temporary folder. Nothing is written anywhere else."""

from __future__ import annotations

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rulewright.engine.errors import InputError


class Size(NamedTuple):
    files: int
    bytes: int

    def passes(self, limit: Size) -> bool:
        return self.files > limit.files or self.bytes > limit.bytes

    def __str__(self) -> str:
        return f"{self.files:,} files or {self.bytes >> 20:,} MB"


LARGEST_ENTRY, LARGEST_CLASS = Size(20_000, 256 << 20), Size(100_000, 1 << 30)
DEEPEST_FOLDER = 32
_LONGEST_LISTING = 32 << 20
_UNWANTED = "__macosx", "__pycache__", ".git"


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


class _ZipReader(io.BufferedReader):
    """zipfile reads its list of members in one call, and parses it all before any limit of ours is asked."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _LONGEST_LISTING:
            raise InputError(f"it lists more than {LARGEST_CLASS.files:,} files")
        return super().read(size)


class Workspace:
    def __init__(self) -> None:
        self._used, self._folders = Size(0, 0), 0

    @cached_property
    def root(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="rulewright-entries-")).resolve()

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def new_folder(self, name: str) -> Path:
        self._folders += 1
        folder = self.root / str(self._folders) / (re.sub(r'[<>:"/\\|?*\0]', "_", name).strip(". ")[:60] or "_")
        folder.mkdir(parents=True)
        return folder

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def shown(self, text: str) -> str:
        """Without the temporary part of any path, which means nothing to a reader and differs in every run."""
        return re.sub(rf"{re.escape(str(self.root))}[/\\]\d+[/\\]", "", text)

    def _reserve(self, size: Size, limit: Size) -> None:
        total = Size(self._used.files + size.files, self._used.bytes + size.bytes)
        if size.passes(limit) or total.passes(LARGEST_CLASS):
            whole = f"all the entries together would pass the limit of {LARGEST_CLASS}"
            raise InputError(f"it holds more than the limit of {limit}" if size.passes(limit) else whole)
        self._used = total

    def copy(self, source: Path, target: Path) -> None:
        """A file, or a folder's contents. Links are left out, as they could lead to anything of the user's."""
        found = [Path(parent, name) for parent, _, names in os.walk(source) for name in names] or [source]
        files = [file for file in found if file.is_file() and not file.is_symlink()]
        try:
            self._reserve(Size(len(files), sum(file.stat().st_size for file in files)), LARGEST_ENTRY)
            for file in files:
                (place := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, place)
                place.chmod(file.stat().st_mode & 0o700 | 0o600)
        except (InputError, OSError) as error:
            raise InputError(f"{source}: cannot be copied: {getattr(error, 'strerror', None) or error}.") from None

    def unzip(self, file: Path, target: Path, limit: Size) -> None:
        """The sizes that a zip states are checked first, and zipfile reads no more than those."""
        try:
            with _ZipReader(io.FileIO(file)) as reader, zipfile.ZipFile(reader) as archive:
                members = _members(archive)
                folders = {parts[:end] for parts in members for end in range(1, len(parts))}
                self._reserve(Size(len(members) + len(folders), sum(m.file_size for m in members.values())), limit)
                for parts, member in members.items():
                    _extract(archive, member, target.joinpath(*parts))
        except (InputError, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(self.shown(f"{file}: cannot be unpacked: {reason}.")) from None
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise InputError(self.shown(f"{file}: this is no zip file, or a damaged one ({error}).")) from None


def _members(archive: zipfile.ZipFile) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    """By the parts of their paths. Of a repository's history or a virtual environment, only the folder is kept."""
    paths = {member: _parts(member) for member in archive.infolist()}
    environments = {parts[:-1] for parts in paths.values() if parts[-1:] == ("pyvenv.cfg",) and len(parts) > 1}
    members = {}
    for member, parts in paths.items():
        ends = (n for n, part in enumerate(parts, 1) if part.lower() in _UNWANTED or parts[:n] in environments)
        if end := next(ends, 0):
            members[parts[:end]] = zipfile.ZipInfo("folder/")
            members[parts[:end]].file_size = 0
        elif member.flag_bits & 1:
            raise InputError("it has a password")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is compressed by another method than Deflate, the usual one")
        elif parts and not stat.S_ISLNK(member.external_attr >> 16):
            members[parts] = member
    return members


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
    if re.match(r"[/\\]+[^/\\]|[A-Za-z]:", name) or any(not part.strip(". ") for part in parts):
        raise InputError(f"the path {name[:100]!r} leads outside it")
    if len(parts) > DEEPEST_FOLDER:
        raise InputError(f"its folders are nested more than {DEEPEST_FOLDER} deep")
    return tuple(part.replace(":", "_") for part in parts)  # On Windows a colon would name a drive.


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: Path) -> None:
    if member.filename.endswith(("/", "\\")):
        place.mkdir(parents=True, exist_ok=True)
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as packed, place.open("wb") as file:
        shutil.copyfileobj(packed, file)
    place.chmod(member.external_attr >> 16 & 0o100 | 0o600)
