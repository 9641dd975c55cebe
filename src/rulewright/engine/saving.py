"""Writes users' files, so that neither a slip nor a crash loses one."""

from __future__ import annotations

import os
from pathlib import Path

from rulewright.engine.errors import InputError

_INPUTS = ".py", ".toml", ".db", ".js", ".java"
"""The endings of games, bots, setups and tournaments, which no result may replace."""


def check_destination(path: str | Path, what: str) -> None:
    """Before the work, so that none is lost."""
    path = Path(path)
    if path.suffix.lower() in _INPUTS:
        raise InputError(f"{path}: {what} cannot be saved as a {path.suffix} file, which could be work of yours.")
    if (path.exists() and not path.is_file()) or not path.parent.is_dir():
        raise InputError(f"{path}: {what} cannot be saved there; name a file in a folder that exists.")


def unwritable(path: str | Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written: {error.strerror}.")


def spreadsheet_text(name: str) -> str:
    """An apostrophe keeps a name from being run as a formula."""
    return f"'{name}" if name.startswith(("\t", "\r")) or name.lstrip().startswith(tuple("=+-@")) else name


def write_whole(path: str | Path, text: str) -> None:
    """An older file of the name is lost only once the new one is complete."""
    check_destination(path, "a result")
    target = Path(path).resolve()  # A link is written through, and not replaced.
    draft = target.with_name(f".{target.name}.part")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from None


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
