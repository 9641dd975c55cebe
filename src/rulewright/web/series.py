"""The score of a final."""

from __future__ import annotations

from typing import Any


class Series:
    """It ends once a lead cannot be caught. If it is level after `best_of` games, the next win takes it.

    After as many again with no winner, the title is shared.
    """

    def __init__(self, best_of: int) -> None:
        self.best_of, self.winners = best_of, list[int | None]()

    def add(self, winner: int | None) -> None:
        self.winners.append(winner)

    @property
    def champion(self) -> int | None:
        lead = self.winners.count(0) - self.winners.count(1)
        return int(lead < 0) if abs(lead) > max(0, self.best_of - len(self.winners)) else None

    @property
    def over(self) -> bool:
        return self.champion is not None or len(self.winners) >= 2 * self.best_of

    def state(self) -> dict[str, Any]:
        return {"winners": list(self.winners), "over": self.over, "champion": self.champion}
