"""What training has learnt, and the file that keeps it: a zip of NumPy arrays of numbers, read without pickle."""

from __future__ import annotations

import io
import math
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulewright.engine.errors import InputError
from rulewright.engine.saving import write_whole
from rulewright.runner.players import TRAINED_PLAYER

FORMAT, MARK = 1, "rulewright_player"
"""The version is the first array, by whose name the file is known."""
LARGEST_FILE = 1 << 28
"""In bytes, unpacked."""
WIDTHS, SECOND_WIDTH = (64, 128), 64
NO_DICE, LOUD_DICE = 0.01, 4.0
"""Of `trust`. Where dice are so loud, a short search adds nothing."""
LAYERS = "first", "second", "values", "advantages"
_WHOLE = "games", "width"
_FLAGS = "mixes", "advises", "counts_turns", "banks"
_REAL = "temperature", "trust", "value_offset", "value_scale", "advantage_scale"


class Weights(NamedTuple):
    keys: NDArray[np.uint64]
    """In rising order."""
    rows: NDArray[np.float32]

    def of(self, keys: NDArray[np.uint64]) -> NDArray[np.float32]:
        """Zeros for those that it lacks."""
        if not len(self.keys):
            return np.zeros((len(keys), self.rows.shape[1]), np.float32)
        places = np.searchsorted(self.keys, keys) % len(self.keys)
        return np.where((self.keys[places] == keys)[:, None], self.rows[places], np.float32(0))

    def updated(self, keys: NDArray[np.uint64], rows: NDArray[np.float32]) -> Weights:
        every, first = np.unique(np.concatenate([keys, self.keys]), return_index=True)
        return Weights(every, np.concatenate([rows, self.rows])[first])


@dataclass(eq=False)
class Model:
    game: str
    """The name of its class."""
    rules: tuple[int, int]
    """Digests of the rules that it was trained on: rulewright's own files, and all others."""
    width: int
    mixes: bool
    """Seats hide things or choose at once, so it draws its actions, by their advantages."""
    advises: bool
    """It has learnt an advantage for each entry of the menu."""
    counts_turns: bool
    banks: bool
    """The game's `payoff` can be asked before the end, so only what is still to come is learnt."""
    games: int = 0
    temperature: float = 1.0
    trust: float = 0.5
    """How many trials of an action its advantage is as good as."""
    value_offset: float = 0.0
    value_scale: float = 1.0
    advantage_scale: float = 1.0
    usual: dict[int, int] = field(default_factory=dict)
    inputs: frozenset[int] = frozenset()
    """The keys of those that have weights."""
    layers: dict[str, Weights] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in LAYERS:
            self.layers.setdefault(
                name, Weights(np.zeros(0, np.uint64), np.zeros((0, self.width_of(name)), np.float32))
            )

    def width_of(self, layer: str) -> int:
        return self.width if layer == "first" else SECOND_WIDTH

    def save(self, path: str | Path) -> None:
        usual = {key: value for key, value in sorted(self.usual.items()) if key in self.inputs}
        arrays: dict[str, Any] = {
            MARK: np.int64(FORMAT),
            "game": np.frombuffer(self.game.encode(), np.uint8),
            "rules": np.array(self.rules, np.uint64),
            **{name: np.int64(getattr(self, name)) for name in (*_WHOLE, *_FLAGS)},
            **{name: np.float64(getattr(self, name)) for name in _REAL},
            "inputs": np.array(sorted(self.inputs), np.uint64),
            "usual_keys": np.array(list(usual), np.uint64),
            "usual": np.array(list(usual.values()), np.int64),
        }
        for name, weights in self.layers.items():
            arrays |= {f"{name}_keys": weights.keys, name: weights.rows.astype(np.float16)}
        content = io.BytesIO()
        np.savez_compressed(content, **arrays)
        write_whole(path, content.getvalue(), TRAINED_PLAYER)


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_FILE:
                raise InputError(f"{path}: a trained player can be at most {LARGEST_FILE >> 20} MB, unpacked.")
        with np.load(path, allow_pickle=False) as arrays:
            if (version := int(arrays[MARK])) != FORMAT:
                raise InputError(f"{path} is a trained player of format {version}, and this rulewright reads {FORMAT}.")
            return _model_of(arrays)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, MemoryError, RuntimeError):
        raise InputError(f"{path} is not a player that `rulewright train` saved, or it is damaged.") from None


def _model_of(arrays: Any) -> Model:
    own, others = arrays["rules"].tolist()
    numbers: dict[str, Any] = {name: int(arrays[name]) for name in _WHOLE}
    numbers |= {name: bool(arrays[name]) for name in _FLAGS} | {name: float(arrays[name]) for name in _REAL}
    if numbers["width"] not in WIDTHS:
        raise ValueError(numbers)
    model = Model(
        arrays["game"].tobytes().decode(),
        (own, others),
        usual=dict(zip(map(int, arrays["usual_keys"]), map(int, arrays["usual"].clip(-127, 127)), strict=True)),
        inputs=frozenset(map(int, arrays["inputs"])),
        **numbers,
    )
    for name in LAYERS:
        keys, rows = arrays[f"{name}_keys"].astype(np.uint64), arrays[name].astype(np.float32)
        if rows.shape != (*keys.shape, model.width_of(name)) or keys.ndim != 1 or not np.isfinite(rows).all():
            raise ValueError(name)
        model.layers[name] = model.layers[name].updated(keys, rows)
    sizes = model.temperature, model.trust, model.value_scale, model.advantage_scale
    if not (all(0 < each < 1e30 for each in sizes) and math.fabs(model.value_offset) < 1e30 and model.games >= 0):
        raise ValueError(sizes)
    return model
