"""What a game is worth to a seat."""

from rulewright.engine.outcomes import Outcome


def scores(seat: int, seats: int) -> list[float]:
    """By Outcome: 1 for a win, and an equal share of a game that no seat wins. Alone, only a win counts."""
    share = 1 / seats if seats > 1 else 0.0
    return [share if outcome >= Outcome.DRAW else float(outcome == seat + 1) for outcome in Outcome]
