"""Tells whether two machines have the same code. A version number alone would pass two different checkouts."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def digest_of(package: str) -> str:
    """Of an imported package's sources and setup files, whatever their line endings."""
    file, digest = Path(sys.modules[package].__file__ or ""), hashlib.sha256()
    within = (
        [each for each in file.parent.rglob("*") if each.suffix in (".py", ".toml")]
        if file.stem == "__init__"
        else [file]
    )
    for name, path in sorted((each.relative_to(file.parent).as_posix(), each) for each in within):
        digest.update(repr((name, path.read_bytes().replace(b"\r\n", b"\n"))).encode())
    return digest.hexdigest()[:12]


# Python's version counts too, since a bot's `random` module may draw otherwise in another.
_PYTHON = ".".join(map(str, sys.version_info[:2]))
STAMP = f"rulewright {version('rulewright')} ({digest_of('rulewright')}) on Python {_PYTHON}"
