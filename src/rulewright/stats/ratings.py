"""Bradley-Terry ratings on the Elo scale, fitted to all games at once, so that their order plays no part."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rulewright.stats.intervals import Z95

MEAN, ELO = 1_500.0, 400 / np.log(10)
Floats = NDArray[np.float64]


def fit(points: Floats) -> tuple[Floats, Floats]:
    """Ratings, and the half-width of each 95% interval. `points[i, j]` is what i took from j: 1 a win, 0.5 a draw.

    Each entrant also gets one imaginary draw, spread over all the others, which keeps a perfect record finite.
    Only differences can be known, so they are measured from the mean entrant, weighted by how well each is known.
    With a plain mean, one bot that loses every game would widen everyone's interval.
    """
    count = len(points)
    points = points + (1 - np.eye(count)) / (2 * max(1, count - 1))
    games, strength = points + points.T, np.zeros(count)

    def log_chances(strength: Floats) -> Floats:
        return -np.logaddexp(0, strength[None, :] - strength[:, None])

    for _ in range(200):
        chances = np.exp(log_chances(strength))
        weights = games * chances * chances.T
        # Only differences count. The constant pins the mean at 0, and is taken out of the covariance again.
        covariance = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count) - 1 / count
        step = covariance @ (points - games * chances).sum(axis=1)
        if np.abs(step).max() < 1e-10:
            break
        likelihood = (points * log_chances(strength)).sum()
        while np.abs(step).max() > 0.1 and (points * log_chances(strength + step)).sum() < likelihood:
            step /= 2
        strength += step
    known = weights.sum(axis=1) + 1e-300
    known /= known.sum()
    variances = np.diag(covariance) - 2 * covariance @ known + known @ covariance @ known
    return MEAN + ELO * (strength - known @ strength), Z95 * ELO * np.sqrt(np.maximum(0, variances))


def ranks(ratings: Floats) -> list[int]:
    """1 more than the number rated higher. Equal results differ only by rounding, and share a rank."""
    return [1 + int((ratings > rating + 1e-4).sum()) for rating in ratings]
