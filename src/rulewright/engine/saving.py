"""Writes users' files, so that neither a slip nor a crash loses one."""

from __future__ import annotations

import codecs
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from rulewright.engine.errors import InputError

_INPUTS = ".py", ".toml", ".db", ".js", ".java"
"""The endings of games, bots, setups and tournaments, which no result may take."""
_OPENING_BYTES = 1 << 16


class FileKind(NamedTuple):
    """A kind of result. It may replace only an empty file, or an earlier result of its own kind."""

    name: str
    """With its article: "a replay"."""
    opening: bytes
    """A regular expression for how such a file begins."""


def check_destination(path: str | Path, kind: FileKind) -> None:
    """Before the work, so that none is lost."""
    target = Path(os.path.realpath(path))
    shown = f"{path} (a link to {target})" if os.path.lexists(path) and Path(path).is_symlink() else str(path)
    for suffix in {Path(path).suffix.lower(), target.suffix.lower()}.intersection(_INPUTS):
        raise InputError(f"{shown}: {kind.name} cannot be saved as a {suffix} file, which could be work of yours.")
    try:
        there = os.path.lexists(target)
        if (there and not target.is_file()) or not target.parent.is_dir():
            raise InputError(f"{shown}: {kind.name} cannot be saved there; name a file in a folder that exists.")
        if not os.access(target.parent, os.W_OK) or (there and not os.access(target, os.W_OK)):
            raise InputError(f"{shown}: cannot be written: the file or its folder is read-only.")
        if there and not _is_replaceable(target, kind):
            raise InputError(
                f"{shown} is there already, and is not {kind.name} that rulewright saved. "
                "Choose another name, or remove the file first."
            )
    except OSError as error:
        raise unwritable(path, error) from None


def _is_replaceable(file: Path, kind: FileKind) -> bool:
    with file.open("rb") as opened:
        opening = opened.read(_OPENING_BYTES).removeprefix(codecs.BOM_UTF8)
    return not opening or re.match(kind.opening, opening) is not None


def unwritable(path: str | Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written: {error.strerror}.")


def spreadsheet_text(name: str) -> str:
    """An apostrophe keeps a name from being run as a formula."""
    return f"'{name}" if name.startswith(("\t", "\r")) or name.lstrip().startswith(tuple("=+-@")) else name


@contextmanager
def replacing(path: str | Path, kind: FileKind, *, binary: bool = False) -> Iterator[IO[Any]]:
    """A file to write. An older one of the name is lost only once the block has ended well, and passes on its mode.

    A link is written through, and not replaced. Text is UTF-8, with line ends as given.
    """
    check_destination(path, kind)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") if binary else draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
            if target.exists():
                _copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_permissions(source: Path, draft: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # Only root may give a file away.
            os.chown(draft, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, draft)


def write_whole(path: str | Path, content: str | bytes, kind: FileKind) -> None:
    with replacing(path, kind, binary=isinstance(content, bytes)) as file:
        file.write(content)


def write_new(texts: dict[Path, str]) -> list[Path]:
    """Writes nothing if any of the files is there already."""
    for path in texts:
        if os.path.lexists(path):
            raise InputError(f"{path} is there already. Choose another name.")
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise unwritable(error.filename, error) from None
    return list(texts)
