"""A contest's seeds. The engine's own streams can be run backward to the seed, so these go through a hash."""

from __future__ import annotations

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from rulewright.arena.limits import LEG
from rulewright.runner.players import chosen_seed

BITS = 53
"""So many survive JSON in any language."""
_SHORTEST_SECRET = 16


def secret_seed(seed: int | None) -> int:
    """One that is drawn is too long for an entrant to find by trying each one against its keys."""
    return secrets.randbits(BITS) if seed is None else chosen_seed(seed)


def one_way(*parts: int | str) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()) >> (64 - BITS)


def contest_key(seed: int) -> str:
    """A contest's dice come from this. Without the user's secret, knowing the seed tells nothing of it."""
    return hashlib.blake2b(b"%d" % seed, key=hashlib.sha256(_user_secret()).digest(), digest_size=32).hexdigest()


def secret_file() -> Path:
    return Path(os.environ.get("RULEWRIGHT_SECRET_FILE") or platformdirs.user_data_path("rulewright", False) / "secret")


def _user_secret() -> bytes:
    """Made on first use. Where none can be kept, each contest has its own, and its database still repeats it."""
    file, new = secret_file(), secrets.token_hex(32).encode()
    with suppress(OSError):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=file.parent) as draft:  # Only its owner can read it.
                draft.write(new)
                draft.flush()
                with suppress(FileExistsError):
                    os.link(draft.name, file)
        if len(kept := file.read_bytes().strip()) >= _SHORTEST_SECRET:
            return kept
    return new


def table_seed(key: int | str, names: list[str]) -> int:
    """Everyone who plays alone gets the same."""
    return one_way("pairing", key, *sorted(names)) if len(names) > 1 else one_way("solitaire", key)


def game_key(seed: int, index: int, seat: int) -> int:
    """What a seat's chance comes from."""
    return int.from_bytes(hashlib.blake2b(b"%d %d %d" % (seed, index, seat), digest_size=8).digest()) >> (64 - BITS)


def loading_key(seed: int, index: int, side: int) -> int:
    """What a bot's files draw from while they load. It is the same throughout a leg."""
    return one_way("loading", seed, index // LEG, side)
