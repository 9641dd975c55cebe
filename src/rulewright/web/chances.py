"""A replay's graph of the winning chance, with its turning points and blunders: by the solver, or a trained player."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.game import Game
from rulewright.engine.variant import Variant
from rulewright.engine.world import Mode
from rulewright.players.trained import TrainedFile, find_trained, load_trained
from rulewright.runner.match import Match
from rulewright.runner.players import TRAINED_SUFFIX, Player
from rulewright.runner.replays import Replay
from rulewright.solver.hints import Adviser
from rulewright.solver.refusals import UnsolvableError
from rulewright.web.balancing import Background
from rulewright.web.frames import has_secrets
from rulewright.web.library import Library
from rulewright.web.reviewing import opened
from rulewright.web.store import Played
from rulewright.web.wire import PREPARING

MOST_MOMENTS = 6
"""Of blunders, and again of turning points."""
_EXACT_BLUNDER, _ESTIMATED_BLUNDER, _TURNING_POINT = 0.05, 0.15, 0.15
"""Chances, or in a game with scores, shares of the graph's range."""
_THROWS, _RIVALS = 24, 3

Row = list[float]
"""A figure for each seat: its chance of winning, or in a game with scores its expected payoff."""


class _Loss(NamedTuple):
    step: int
    seat: int
    size: float
    played: str
    better: str


@dataclass(frozen=True)
class Moment:
    step: int
    seat: int
    kind: Literal["blunder", "turn"]
    text: str


@dataclass
class _Graph:
    variant: Variant
    values: list[Row] = field(default_factory=list)
    losses: list[_Loss] = field(default_factory=list)

    @property
    def scale(self) -> float:
        figures = [figure for row in self.values for figure in row]
        return (max(figures) - min(figures) or 1.0) if self.variant.scored else 1.0

    def _told(self, figure: float) -> str:
        return f"{figure + 0.0:,.3g}" if self.variant.scored else f"{figure:.0%}"

    def described(self, least_loss: float, note: str) -> dict[str, Any]:
        name, scored = self.variant.template.seat_name, self.variant.scored
        noun, moments = "expected payoff" if scored else "chance", []
        for step, seat, size, played, better in sorted(self.losses, key=lambda each: -each.size)[:MOST_MOMENTS]:
            if size >= least_loss * self.scale:
                cost = f"{size:,.3g}" if scored else f"{100 * size:.0f} points"
                moments.append(
                    Moment(step, seat, "blunder", f"{name(seat)} chose {played}, {cost} worse than {better}")
                )
        gains = [
            max((after[seat] - before[seat], step, seat) for seat in range(len(after)))
            if len(after) > 1
            else (abs(after[0] - before[0]), step, 0)
            for step, (before, after) in enumerate(zip(self.values, self.values[1:], strict=False), 1)
            if step not in {each.step for each in moments}
        ]
        for gain, step, seat in sorted(gains, reverse=True)[:MOST_MOMENTS]:
            if gain >= _TURNING_POINT * self.scale:
                before, after = (self._told(row[seat]) for row in self.values[step - 1 : step + 1])
                moments.append(Moment(step, seat, "turn", f"{name(seat)}'s {noun} goes from {before} to {after}"))
        moments.sort(key=lambda each: each.step)
        return {"values": self.values, "moments": moments, "scored": scored, "note": note}


def _positions(variant: Variant, saved: Replay, mode: Mode) -> Iterator[tuple[Game[Any], Played]]:
    """Each with the actions that were played from it, as far as today's rules allow them."""
    match = Match(
        variant, [Player(name, None) for name in saved.players], saved.seed, saved.index, recorder=None, mode=mode
    )
    with suppress(IllegalActionError, PlayError):
        while True:
            done = len(match.actions)
            step = saved.actions[done : done + len(match.waiting())]
            allowed = all(control.accepts(match.game, seat, _action(match.game, cells)) for seat, cells in step)
            yield match.game, step if allowed else []
            if not (step and allowed):
                return
            saved.continue_in(match, done + len(step))


def _action(game: Game[Any], cells: list[int]) -> Any:
    return game._catalogue.action.assemble(game._world, cells)


def _result(variant: Variant, game: Game[Any]) -> Row:
    end = control.ending_of(game)
    return list(end.payoffs) if variant.scored else [float(seat in end.winners) for seat in range(variant.seats)]


def _solved(variant: Variant, saved: Replay) -> _Graph:
    graph, adviser = _Graph(variant), Adviser(variant, [Player(name, None) for name in saved.players])
    for game, step in _positions(variant, saved, Mode(recalls=has_secrets(variant))):
        if game.over:
            graph.values.append(_result(variant, game))
            break
        deciders = [seat for seat in range(variant.seats) if control.decides(game, seat)]
        for seat in deciders:
            advice = adviser.advise(game, seat, exact=True)
            rows = [list((each.payoffs if variant.scored else each.chances) or ()) for each in advice]
            if seat == deciders[0]:
                weighted = [[each.share * figure for figure in row] for each, row in zip(advice, rows, strict=True)]
                graph.values.append([sum(column) for column in zip(*weighted, strict=True)])
            actions = [_action(game, cells) for mover, cells in step if mover == seat]
            for chosen in (each for each in advice if each.action in actions):
                # A win is worth 1 and a loss -1, so half a payoff is a chance, with a draw as half a win.
                size = ((advice[0].payoff or 0) - (chosen.payoff or 0)) / (1 if variant.scored else 2)
                words = (game.describe_action(seat, each.action) for each in (chosen, advice[0]))
                graph.losses.append(_Loss(len(graph.values), seat, size, *words))
    return graph


class _Estimator:
    def __init__(self, variant: Variant, judge: Callable[[Game[Any], int], float]) -> None:
        self.variant, self._judge, self._copy = variant, judge, variant.empty()

    def figure(self, game: Game[Any], seat: int) -> float:
        if game.over:
            return _result(self.variant, game)[seat]
        payoff = self._judge(game, seat)
        if self.variant.scored:
            return payoff
        return min(1.0, max(0.0, payoff if self.variant.seats == 1 else (payoff + 1) / 2))

    def graph(self, saved: Replay) -> _Graph:
        """An action is held against the others only where its seat's prospects fell, which spares most of the work."""
        graph, seats = _Graph(self.variant), range(self.variant.seats)
        graph.values = [[self.figure(game, n) for n in seats] for game, _ in _positions(self.variant, saved, Mode())]
        for number, (game, step) in enumerate(_positions(self.variant, saved, Mode())):
            for seat, cells in step if len(step) == 1 and number + 1 < len(graph.values) else ():
                if graph.values[number][seat] - graph.values[number + 1][seat] >= _EXACT_BLUNDER * graph.scale:
                    graph.losses.append(self._loss(game, number + 1, seat, _action(game, cells)))
        return graph

    def _loss(self, game: Game[Any], step: int, seat: int, played: Any) -> _Loss:
        """The likeliest rival is chosen on some dice and measured on others, so that luck cannot make a blunder."""
        control.copy_state(self._copy, game)
        control.list_options(self._copy, seat)
        actions = [control.action_at(self._copy, seat, entry) for entry in list(self._copy._options)]
        rivals = sorted(actions, key=lambda action: -self._worth(game, seat, action, range(2)))[:_RIVALS]
        better = max(rivals, key=lambda action: self._worth(game, seat, action, range(_THROWS)))
        best, own = (self._worth(game, seat, each, range(_THROWS, 3 * _THROWS)) for each in (better, played))
        return _Loss(step, seat, best - own, game.describe_action(seat, played), game.describe_action(seat, better))

    def _worth(self, game: Game[Any], seat: int, action: Any, keys: range) -> float:
        figures = []
        for key in keys:
            control.copy_state(self._copy, game)
            self._copy.dice.seed(key)
            control.submit(self._copy, seat, action)
            control.step(self._copy)
            figures.append(self.figure(self._copy, seat))
            if self._copy.dice._state == key:
                break
        return fmean(figures)


class Chances(Background):
    def chances(self, library: Library, path: Path) -> Iterator[dict[str, Any] | bytes]:
        """A trained player's graph comes first, since it is quick, and the solver's then replaces it if it can."""
        yield PREPARING
        _, saved, offer, variant = opened(library, path)
        files = [each for each in offer.bots.values() if each.suffix.lower() == TRAINED_SUFFIX]
        trained: TrainedFile | None = load_trained(variant, files[0]) if files else find_trained(variant)
        if trained:
            note = f"Estimated by the trained player {trained.path.name}, with nothing hidden from it."
            note += " It was trained on other rules than these, and may be far out." * trained.stale
            yield _Estimator(variant, trained.judge(variant)).graph(saved).described(_ESTIMATED_BLUNDER, note)
            yield PREPARING
        try:
            graph = _solved(variant, saved)
        except UnsolvableError as refusal:
            if not trained:
                advice = "`rulewright train` makes a player that can estimate it. Name its file when you start `serve`."
                raise InputError(f"{refusal}\n{advice}") from None
        else:
            note = "Exact, if everyone plays their best from then on"
            yield graph.described(
                _EXACT_BLUNDER, note + ", as far as the seat to move knows" * variant.catalogue.hides + "."
            )
