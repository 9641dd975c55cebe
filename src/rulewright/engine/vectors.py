"""A network's arithmetic, which the compiler knows by name and turns into vector instructions.

`weights` is a flat buffer of float32, and the other arrays are a bot's own. `width` is a constant power of two.
Sums are taken in float32 and in one fixed order, so every processor, and the interpreter, gives the same bits.
"""

from __future__ import annotations

from typing import Any


def add_rectified(
    into: Any, at: int, width: int, weights: Any, start: int, rows: Any, first: int, count: int, factors: Any
) -> None:
    """Sums the rows of a matrix that `rows[first:first + count]` name, and adds what is positive to `into[at:]`.

    The matrix begins at `weights[start]`. Unless `factors` is None, each row is first multiplied by `factors[row]`.
    """
    import numpy as np  # The compiler imports this module, and most runs need no NumPy.

    matrix, total = np.asarray(weights)[start:], np.zeros(width, np.float32)
    for row in rows[first : first + count]:
        values = matrix[row * width : (row + 1) * width]
        total += values if factors is None else np.float32(factors[row]) * values
    into[at : at + width] = (np.maximum(total, 0) + np.array(into[at : at + width])).tolist()


def dot(values: Any, width: int, weights: Any, start: int) -> float:
    """Of the first `width` values and the weights from `start`."""
    import numpy as np

    products = np.array(values[:width], np.float32) * np.asarray(weights)[start : start + width]
    while len(products) > 1:
        products = products[: len(products) // 2] + products[len(products) // 2 :]
    return float(products[0])
