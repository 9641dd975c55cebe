"""`mcts` with a trained network's values in place of playouts. It tries most what the network advises."""

from __future__ import annotations

import math
from typing import Any

from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.players.guides import ADVICE
from rulewright.players.learning.models import NO_DICE
from rulewright.players.learning.network import REACH, SPREAD, TRUST, Network
from rulewright.players.mcts import MOST_ARMS, Mcts
from rulewright.players.payoffs import result_of
from rulewright.players.search_graph import PROVEN

LEAST_PRIOR = 0.05
"""Beside the best action's."""
WARINESS, VARIETY = 1.6, 0.1
"""How much counts against an action that was seldom tried, and how much luck there is in the search."""


class NetworkSearch(Mcts, Network):
    _judges = True

    @classmethod
    def _wants_guide(cls) -> bool:
        """Where the network has no advice to give."""
        return not cls._advises

    def _unaided(self, view: Game[Any]) -> int:
        if self._is_guided():
            return ADVICE
        self._think(view, self._mixes)
        return self._draw(view)

    def _open_root(self, view: Game[Any], root: int, budget: int) -> None:
        if self._mixes or self._is_guided():
            self._graph.trust = 0.0
        else:
            self._graph.trust = self._settings[TRUST] if self._advises else NO_DICE
        if self._settings[TRUST] > NO_DICE:
            Mcts._open_root(self, view, root, budget)
        else:
            self._open(view, root, MOST_ARMS)

    def _first_arms(self, budget: int) -> int:
        """With no advantages to go by, each action is tried, even if that takes more than the budget."""
        if not self._advises:
            return MOST_ARMS
        return max(64, budget // 2) if self._mixes else max(8, budget // 16)

    def _best(self, view: Game[Any], root: int, budget: int, luck: int) -> int:
        """With no dice to even out, the root is searched as any node is. A little luck keeps games from repeating."""
        if self._mixes or not self._advises or self._settings[TRUST] > NO_DICE:
            return Mcts._best(self, view, root, budget, luck)
        graph, best, best_merit = self._graph, 0, -math.inf
        for attempt in range(budget):
            if not graph.exact[root]:
                self._simulate(view, root, -1, derive(luck, attempt))
        if graph.exact[root]:
            return self._best_proven(root)
        for edge in range(graph.first_edge[root], graph.first_edge[root] + graph.width[root]):
            merit = graph.mean_of(edge, self._own_seat)
            if graph.status[edge] != PROVEN:
                merit -= WARINESS * self._settings[REACH] / math.sqrt(0.1 + graph.tries[edge])
                merit += VARIETY * self._settings[SPREAD] * self._gumbel()
            if merit > best_merit:
                best, best_merit = edge, merit
        return best

    def _select(self, view: Game[Any], node: int) -> int:
        if self._mixes or self._is_guided():
            return Mcts._select(self, view, node)
        return self._graph.select_by_prior(node, view.seat, self._settings[REACH] * self.exploration / 100)

    def _guess(self, view: Game[Any], node: int) -> None:
        if self._mixes or self._is_guided():
            return
        graph, first, best, total = self._graph, self._graph.first_edge[node], -math.inf, 0.0
        self._think(view, False)
        edges = range(first, first + graph.width[node])
        for edge in edges:
            jitter = 4 * VARIETY * self._settings[SPREAD] * self._uniform()
            graph.expect(edge, view.seat, self._advantage(graph.entry[edge]) + jitter)
            best = max(best, graph.mean_of(edge, view.seat))
        for edge in edges:
            lead = (graph.mean_of(edge, view.seat) - best) / self._settings[SPREAD]
            graph.prior[edge] = math.exp(max(-30.0, lead)) + LEAST_PRIOR
            total += graph.prior[edge]
        for edge in edges:
            graph.prior[edge] /= total
        for seat in range(view.seats):
            expected = self._expected(view, seat)
            for edge in edges:
                graph.expect(edge, seat, expected + (graph.mean_of(edge, seat) - best if seat == view.seat else 0.0))

    def _play_out(self, view: Game[Any], began: int) -> None:
        """The guide, if there is one, finishes the turn, so that a walk is valued with the blow that follows it."""
        left = self.horizon
        while self._is_guided() and left and not view.over and view.turns == began:
            left -= 1
            self._play(view, self._action(view, ADVICE))
        if not view.over:
            view.seat = 0 if view.simultaneous else view.seat
            self._think(view, False)
        for seat in range(view.seats):
            self._results[seat] = result_of(view, seat) if view.over else self._expected(view, seat)
