"""A contest's seeds. The engine's own streams can be run backward to the seed, so these go through a hash."""

from __future__ import annotations

import hashlib
import secrets

from rulewright.arena.limits import LEG
from rulewright.runner.players import chosen_seed

BITS = 53
"""So many survive JSON in any language."""


def secret_seed(seed: int | None) -> int:
    """One that is drawn is too long for an entrant to find by trying each one against its keys."""
    return secrets.randbits(BITS) if seed is None else chosen_seed(seed)


def one_way(*parts: int | str) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()) >> (64 - BITS)


def pairing_seed(seed: int, one: str, other: str) -> int:
    return one_way("pairing", seed, *sorted((one, other)))


def game_key(seed: int, index: int, seat: int) -> int:
    """What a seat's chance comes from."""
    return int.from_bytes(hashlib.blake2b(b"%d %d %d" % (seed, index, seat), digest_size=8).digest()) >> (64 - BITS)


def loading_key(seed: int, index: int, side: int) -> int:
    """What a bot's files draw from while they load. It is the same throughout a leg."""
    return one_way("loading", seed, index // LEG, side)
