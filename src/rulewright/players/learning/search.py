"""`mcts` with a trained network's values in place of playouts. It tries most what the network advises."""

from __future__ import annotations

import math
from typing import Any

from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.players.learning.models import NO_DICE
from rulewright.players.learning.network import REACH, SPREAD, TRUST, Network
from rulewright.players.mcts import MOST_ARMS, Mcts
from rulewright.players.search_graph import PROVEN

LEAST_PRIOR = 0.05
"""Beside the best action's."""
WARINESS, VARIETY = 1.6, 0.1
"""How much counts against an action that was seldom tried, and how much luck there is in the choice."""


class NetworkSearch(Mcts, Network):
    _judges = True

    def _unaided(self, view: Game[Any]) -> int:
        self._think(view, self._mixes)
        return self._draw(view)

    def _open_root(self, view: Game[Any], root: int, budget: int) -> None:
        self._graph.trust = 0.0 if self._mixes else self._settings[TRUST] if self._advises else NO_DICE
        self._open(view, root, MOST_ARMS)

    def _first_arms(self, budget: int) -> int:
        return max(8, budget // 16) if self._advises and not self._mixes else max(64, budget // 2)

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
        if self._mixes:
            return Mcts._select(self, view, node)
        return self._graph.select_by_prior(node, view.seat, self._settings[REACH] * self.exploration / 100)

    def _guess(self, view: Game[Any], node: int) -> None:
        if self._mixes:
            return
        graph, first, best, total = self._graph, self._graph.first_edge[node], -math.inf, 0.0
        self._think(view, False)
        edges = range(first, first + graph.width[node])
        for edge in edges:
            graph.expect(edge, view.seat, self._advantage(graph.entry[edge]))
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
        view.seat = 0 if view.simultaneous else view.seat
        self._think(view, False)
        for seat in range(view.seats):
            self._results[seat] = self._expected(view, seat)
