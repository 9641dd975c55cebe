"""What follows when nobody has any choice left: each outcome's chance, and the mean number of turns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.solver.components import Components, components, havens
from rulewright.solver.graph import ENDINGS, ROUNDING, START, Graph, endings, every_choice, with_payoffs
from rulewright.solver.kernels import Floats
from rulewright.solver.reductions import merging
from rulewright.solver.sweeps import Task
from rulewright.solver.values import NO_REWARDS, Care, gains_of, largest_ratio, settle, shortfall


class Forecast(NamedTuple):
    chances: dict[int, float]
    """By Outcome, for those that can happen. Play that never ends is UNFINISHED."""
    error: float
    mean_turns: float | None
    """None if play may never end."""
    turns_error: float | None


def _made_to_end(chain: Graph, *, everywhere: bool) -> tuple[Task, Components, bool]:
    """Leads play that would never end to NEVER, and says whether there was any."""
    parts = components(chain, every_choice(chain), everywhere=everywhere)
    trapped = havens(chain, every_choice(chain), parts)
    if trapped is not None:
        chain = merging(chain, np.arange(len(chain.columns)), ~trapped.inside, trapped.members)[0]
        parts = components(chain, every_choice(chain), everywhere=everywhere)
    return Task(chain, every_choice(chain), NO_REWARDS), parts, trapped is not None


def from_everywhere(chain: Graph, outcome: int, care: Care) -> tuple[Floats, Floats | None]:
    """From each state, the outcome's chance; and the mean turns, if there is no other way for the game to end."""
    task, parts, _ = _made_to_end(chain, everywhere=True)
    chances = with_payoffs(chain, np.arange(ENDINGS) == outcome)
    settle(task, parts, chances, care)
    if endings(task.graph) != [outcome]:
        return chances, None
    turns = np.zeros_like(chances)
    settle(task._replace(rewards=task.graph.turns), parts, turns, care)
    return chances, turns


def forecast(chain: Graph, care: Care) -> Forecast:
    """Only states that can be reached may have a choice.

    If no equation is out by more than r, no value is out by more than r times the mean number of moves.
    """
    task, parts, endless = _made_to_end(chain, everywhere=False)
    moves = np.zeros(len(chain.columns))
    leaves = gains_of(task, parts, moves)[1]
    moving = task._replace(rewards=leaves)
    settle(moving, parts, moves, Care(1e-7, report=care.report))
    most_moves = 1.001 * (moves[START] + max(0.0, shortfall(moving, parts, moves, care)))

    def found(asked: Task, payoffs: Floats) -> tuple[float, float]:
        values = with_payoffs(chain, payoffs)
        settle(asked, parts, values, care)
        out_by = max(largest_ratio(side * gains_of(asked, parts, values, side)[0], leaves) for side in (1.0, -1.0))
        return float(values[START]), float(out_by * most_moves + ROUNDING * values[START]) if out_by != 0 else 0.0

    possible = endings(task.graph)
    results = {end: found(task, np.arange(ENDINGS) == end) if possible[1:] else (1.0, 0.0) for end in possible}
    chances = {end: min(1.0, max(0.0, chance)) for end, (chance, _) in results.items()}
    turns = (None, None) if endless else found(task._replace(rewards=task.graph.turns), np.zeros(ENDINGS))
    return Forecast(chances, min(1.0, max(error for _, error in results.values())), *turns)
