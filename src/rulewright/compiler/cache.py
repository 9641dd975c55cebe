"""Compiled code on disk, named by a digest of everything that it was made from.

A file appears whole or not at all, and carries its own checksum. Whatever cannot be read is compiled again,
and whatever cannot be written is simply not kept.
"""

from __future__ import annotations

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

MOST_FILES = 50_000


def folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("RULEWRIGHT_CACHE") or user_cache_path("rulewright")) / "compiled"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()[:40]


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def read(place: Path, key: str) -> bytes | None:
    with suppress(OSError):
        stored = (place / key).read_bytes()
        if stored[:32] == _checksum(key, stored[32:]):
            return stored[32:]
    return None


def write(place: Path, key: str, content: bytes) -> None:
    with suppress(OSError):
        place.mkdir(parents=True, exist_ok=True, mode=0o700)
        draft = place / f"{key}.{uuid.uuid4().hex}"
        draft.write_bytes(_checksum(key, content) + content)
        draft.replace(place / key)


def trim(place: Path) -> None:
    """Drops the older half once there are too many files."""
    with suppress(OSError):
        # It follows every compile, and making a path for each takes far longer.
        if len(os.listdir(place)) > MOST_FILES:  # noqa: PTH208
            files = sorted(place.iterdir(), key=lambda each: each.stat().st_mtime)
            for file in files[: len(files) // 2]:
                file.unlink()
