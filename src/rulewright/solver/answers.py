"""Solves one problem: explores it, finds the best play of the seats that have no bot, and follows that play."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from rulewright.engine.coroutines import describe_lost_knowledge
from rulewright.solver.best_play import best_play
from rulewright.solver.chains import Chain, Forecast, forecast
from rulewright.solver.components import most_moves
from rulewright.solver.equilibrium import check_opposed, equilibrium
from rulewright.solver.exploring import MOST_LAYERS, Space, explore
from rulewright.solver.graph import Objective, every_choice
from rulewright.solver.keys import COUNT, KeySet, rows_of
from rulewright.solver.model import Model
from rulewright.solver.problem import Means, Problem, Sight
from rulewright.solver.progress import SOLVING
from rulewright.solver.refusals import (
    BotRefusedError,
    HiddenError,
    NotOpposedError,
    TooLargeError,
    UnboundedError,
    UnsolvableError,
)
from rulewright.solver.store import GIGABYTE
from rulewright.solver.strategies import BySituation, ByState, Strategy
from rulewright.solver.turn_limit import TurnLimit
from rulewright.solver.values import FINEST, Care

USUAL_ERROR = 1e-9
_TOLERABLE, _AFFORDABLE = 1e-4, 3_000_000
"""If the turn limit can move no figure further than this, and would take more states than that, it counts as error."""
_OPENING_STATES, _SMALL_GAME, _SMALL_MEMORY = 20_000, 200_000, 0.5 * GIGABYTE


@dataclass(frozen=True)
class Answer:
    space: Space
    strategy: Strategy | None
    forecast: Forecast
    """Its errors allow for play that is short of the best, too."""
    limited: bool
    """The turn limit was applied."""
    exploitability: float | None = None
    bracket: tuple[float, float] | None = None

    @property
    def information_sets(self) -> int | None:
        if not isinstance(self.strategy, BySituation) or self.bracket:
            return None
        return sum(int(keys.sizes[COUNT]) for keys in self.strategy.keys)


def work_out(
    problem: Problem, means: Means, error: float = USUAL_ERROR, *, keeps_keys: bool = True, brackets: bool = True
) -> Answer:
    """Without `keeps_keys`, only the first states of an open game can be looked up afterwards."""
    variant = problem.variant
    if len(problem.best) > 1 and variant.seats > 2:
        raise NotOpposedError(
            f"With {variant.seats} seats there is no one best way for several to play, as any two could gang up."
        )
    if problem.best and (lost := describe_lost_knowledge(variant.catalogue)):
        raise UnsolvableError(lost)
    try:
        if any(player.bot and player.bot.recalls for player in problem.players):
            return _by_recall(problem, means, error)
        try:
            return _by_position(problem, means, error, keeps_keys)
        except HiddenError:
            pass
        except BotRefusedError as refusal:
            if not (variant.catalogue.hides and problem.sight is Sight.POSITION):
                raise
            with suppress(TooLargeError):  # A bot that goes by the past can be enumerated along with the past.
                return _by_recall(problem, means, error)
            raise refusal from None
        try:
            return _by_recall(problem, means, error)
        except TooLargeError as refusal:
            if len(problem.best) > 1 or not brackets:
                raise HiddenError(
                    f"In {variant.name} a seat cannot see the whole position, so without cheating `best` must go by "
                    f"all that it has seen. {refusal}"
                ) from None
        return _bracketed(problem, means, error)
    except MemoryError:
        raise TooLargeError(f"{variant.name} is too large to solve: the machine's memory ran out.") from None


def care_for(means: Means, tolerance: float = FINEST, tie: float = 1e-11) -> Care:
    return Care(tolerance, tie, lambda done, total: means.progress(SOLVING, done, total), means.threads)


def limit_of(space: Space, aim: float) -> TurnLimit | None:
    """None if it is applied already, or cannot be reached."""
    graph, turns = space.model.graph, next(iter(space.problem.limits.values()))
    if space.problem.limited or most_moves(graph) * max(1, graph.patterns.turns.max()) < turns:
        return None
    return TurnLimit(turns, aim, not space.problem.variant.catalogue.own_payoff)


# Where `best` sees the whole position


def _by_position(problem: Problem, means: Means, error: float, keeps_keys: bool) -> Answer:
    space = explore(problem, means)
    if problem.best and problem.sight is Sight.POSITION and space.positions() is None:
        raise HiddenError("A given bot remembers what the position does not show.")
    if not keeps_keys:
        space = space._replace(keys=_first_keys(space.keys))
    if space.problem.limited:
        return _solved(space, means, error, None)
    limit = limit_of(space, error / 4)
    with suppress(UnboundedError):
        answer = _solved(space, means, error, limit)
        cut_off, size = answer.forecast.cut_off, space.model.graph.never * (limit.turns if limit else 0)
        negligible = max(cut_off, answer.forecast.turns_cut_off) <= error / 2
        out_of_reach = limit and limit.turns > MOST_LAYERS
        if negligible or (problem.best and (out_of_reach or (cut_off <= _TOLERABLE and size > _AFFORDABLE))):
            return replace(answer, forecast=answer.forecast.with_cut_off())
        del answer
    if limit and limit.pays_nothing and not problem.best:
        from rulewright.solver.transient import forecast_to_limit

        in_turns = "turns" in problem.limits
        unsure = error / 2 if space.model.graph.never * limit.turns <= _AFFORDABLE else _TOLERABLE
        if ahead := forecast_to_limit(space.model, limit.turns, in_turns, unsure, care_for(means)):
            return Answer(space, None, ahead, True)
    problem = replace(space.problem, limited=True)
    del space
    try:
        if limit and limit.turns > MOST_LAYERS:
            raise TooLargeError(f"{problem.variant.name} is too large to solve: play can last {limit.turns:,} turns.")
        return _by_position(problem, means, error, keeps_keys)
    except TooLargeError as refusal:
        clock = next(iter(problem.limits))
        raise TooLargeError(
            f"{refusal} That is because its limit on {clock} could change the answer, which makes their count part "
            f"of each state. Try another max_{clock}."
        ) from None


def _first_keys(keys: KeySet) -> KeySet:
    first = rows_of(keys)[:_OPENING_STATES]
    return KeySet(np.zeros(1, dtype=np.int32), first.flatten(), np.array([*first.shape, 0]))


def objectives_of(model: Model, problem: Problem) -> list[Objective]:
    """The one `best` seat's, in order. Alone in a game with no scores, it does not dawdle to keep from losing."""
    (seat,), variant = problem.best, problem.variant
    payoff = model.payoff(seat)
    if variant.seats == 1 and not variant.scored:
        payoff.final[0] = -1.0
    return [payoff, model.winning(seat)]


def _solved(space: Space, means: Means, error: float, limit: TurnLimit | None) -> Answer:
    tried, aim = [], min(error, 1e-4)
    for tolerance, tie in ((max(FINEST, aim * 1e-6), aim / 1000), (FINEST, 1e-14)):
        strategy, ahead = _best(space, care_for(means, tolerance, tie), error, limit)
        tried.append(Answer(space, strategy, ahead, space.problem.limited))
        if ahead.error <= error or (len(space.problem.best) != 1 and tolerance < 2 * FINEST):
            break
    return min(tried, key=lambda each: each.forecast.error)


def _best(space: Space, care: Care, error: float, limit: TurnLimit | None) -> tuple[ByState | None, Forecast]:
    model, graph, best = space.model, space.model.graph, space.problem.best
    if not best:
        return None, forecast(model, Chain(graph, every_choice(graph), care), limit)
    if len(best) == 2:
        slack = check_opposed(model, care)
        policy, gap, cut_off = equilibrium(model, care, error / 2, limit)
        ahead = forecast(model, Chain(*ByState(graph, policy).chain(), care), limit)
        return ByState(graph, policy), ahead._replace(error=ahead.error + gap + slack, cut_off=ahead.cut_off + cut_off)
    objectives = objectives_of(model, space.problem)
    policy, (most, cut_off), fewest = best_play(graph, objectives, care, limit)
    ahead = forecast(model, Chain(*ByState(graph, policy).chain(), care), limit)
    unfinished = ahead.chances.get(model.names[0], 0.0)
    reached = ahead.payoffs[best[0]] + unfinished * (objectives[0].final[0] - model.payoffs[0, best[0]])
    ahead = ahead._replace(error=max(ahead.error, most - reached), cut_off=ahead.cut_off + cut_off)
    if fewest is not None and ahead.mean_turns is not None and ahead.turns_error is not None:
        ahead = ahead._replace(turns_error=max(ahead.turns_error, float(ahead.mean_turns - fewest)))
    return ByState(graph, policy), ahead


# Where it does not


def _by_recall(problem: Problem, means: Means, error: float) -> Answer:
    from rulewright.solver.hidden import solve_tree

    space, care = explore(replace(problem, sight=Sight.RECALL), means), care_for(means)
    model = space.model
    if not problem.best:
        return Answer(space, None, forecast(model, Chain(model.graph, every_choice(model.graph), care), None), True)
    slack = check_opposed(model, care) if len(problem.best) == 2 else 0.0
    strategy, gap, rounding = solve_tree(space, means, error)
    ahead = forecast(model, Chain(*strategy.chain(), care), None)
    ahead = ahead._replace(error=max(ahead.error, gap) + rounding + slack)
    return Answer(space, strategy, ahead, True, gap / 2 if len(problem.best) == 2 else None)


def _bracketed(problem: Problem, means: Means, error: float) -> Answer:
    from rulewright.solver.bracket import fair_player

    (seat,), error = problem.best, max(error, 1e-6)
    seeing = _by_position(replace(problem, sight=Sight.OPEN_HANDS), means, error, True)
    space, care = seeing.space, care_for(means, 1e-12)
    assert isinstance(seeing.strategy, ByState)
    strategy = fair_player(space, seeing.strategy, objectives_of(space.model, problem)[0], means, care)
    ahead = forecast(space.model, Chain(*strategy.chain(), care), limit_of(space, error)).with_cut_off()
    low, high = ahead.payoffs[seat] - ahead.error, seeing.forecast.payoffs[seat] + 2 * seeing.forecast.error
    if problem.variant.seats == 1 and not problem.variant.scored:
        high += seeing.forecast.chances.get(space.model.names[0], 0.0)
    return Answer(space, strategy, ahead._replace(error=high - low), seeing.limited, bracket=(low, high))


def exploitability_of_bots(answer: Answer, means: Means) -> float | None:
    """Of the given bots in a small game with hidden information: the mean of what each seat's best reply gains."""
    problem, graph = answer.space.problem, answer.space.model.graph
    if not problem.variant.catalogue.hides or graph.never > _SMALL_GAME or most_moves(graph) == np.inf:
        return None
    means, gains = replace(means, memory=min(means.memory, _SMALL_MEMORY)), []
    try:
        for seat, payoff in enumerate(answer.forecast.payoffs):
            gains.append(_by_recall(problem.optimising([seat]), means, USUAL_ERROR).forecast.payoffs[seat] - payoff)
    except UnsolvableError:
        return None
    return max(0.0, sum(gains) / len(gains))
