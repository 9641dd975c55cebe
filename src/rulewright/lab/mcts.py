"""`mcts`: a search bot for every game. It plays on its seat's copy, with dice of its own, and so cannot cheat.

At the root, the simulations are shared out by sequential halving, and each action meets the same luck, turn for turn.
Below it they follow upper confidence bounds. Where all is in the open, a node's value comes from its children's.
Elsewhere a node is what its seat can see, each simulation imagines the rest afresh, and results are averaged.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

from rulewright.engine.bots import Bot, bot_params
from rulewright.engine.constants import Param
from rulewright.engine.dice import derive, mix
from rulewright.engine.game import MOST_SEATS, Game, Outcome
from rulewright.engine.machine import peek, poke, wrapping_add, wrapping_multiply
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.engine.variant import Variant
from rulewright.lab.mcts_graph import Graph

ADVICE = -1
"""The edge that stands for whatever the guide would do."""
MOST_ARMS, WIDEST_NODE, DEEPEST_PATH = 1_024, 256, 128
_ODD = 0x2545F4914F6CDD1D


def _digest(view: Game[Any], start: int, end: int) -> int:
    """A sum over the cells, so that any of them can be taken out again."""
    total = 0
    for at in range(start, end):
        cell = peek(view, at)
        if cell:
            total = wrapping_add(total, mix(wrapping_add(cell, wrapping_multiply(at, _ODD))))
    return total


def key_of(view: Game[Any]) -> int:
    """The same for positions that the seat to decide cannot tell apart by their fields."""
    key = 0
    for start, length in view.position_runs():
        key = wrapping_add(key, _digest(view, start, start + length))
        if view.catalogue.hides:
            for at, cells, knower in view.catalogue.hidden:
                if knower != view.seat:
                    unseen = _digest(view, max(at, start), min(at + cells, start + length))
                    key = wrapping_add(key, wrapping_multiply(unseen, -1))
    return key


class Mcts(Bot[Game[Any], Any]):
    """Monte Carlo tree search, with {simulations} simulations for each decision."""

    always_compiled = True

    simulations = Param(1_000, least=1, most=10**7, doc="For each decision. More is stronger and slower.")
    opening = Param(50, least=1, most=1_000, doc="Alone, it runs this many times as many for the first decision.")
    exploration = Param(70, most=10_000, doc="In percent: how much it tries actions that look worse.")
    guided = Param(1, most=1, doc="1 plays simulations as the game's guide would, if it has one; 0 at random.")
    lookahead = Param(12, least=1, doc="Turns played out before the game's `estimate_payoff`, if any, is taken.")
    horizon = Param(2_000, least=1, doc="Decisions played out before a simulation is given up as unfinished.")
    patience = Param(128)
    growth = Param(8)
    trust = Param(50)
    decay = Param(5)

    _guide: ClassVar[Any] = None
    _estimates: ClassVar[bool] = False

    _decided: bool
    _graph: Scratch[Graph]
    _saved: Scratch[Array[int]] = size(1 << 16)
    _arms: Scratch[Array[int]] = size(MOST_ARMS)
    _results: Scratch[Array[float]] = size(MOST_SEATS)
    _path: Scratch[Array[int]] = size(3 * (DEEPEST_PATH + MOST_SEATS))
    """A node, the edge taken from it and the seat that chose, for each step down."""
    _luck: Scratch[int]

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        from rulewright.runner.players import own_bots

        guide = next((bot for bot in reversed(own_bots(variant)) if bot.guides_search), None)
        cells = sum(span.most + 2 for span in variant.catalogue.state_spans) + 1
        return _fitted(cls, variant.game_class, guide, cells, frozenset(variant.catalogue.params))

    def choose(self, view: Game[Any]) -> Any:
        view.list_options()
        if len(view.options) == 1:
            return view.action_at(view.options[0])
        graph, budget = self._graph, self.simulations
        keeps = self._is_open(view) and not self._is_guided()
        if not (keeps and self._decided and graph.has_room(2 * MOST_ARMS)):
            graph.forget(view.seats)
        if keeps and view.seats == 1 and not self._decided:
            budget *= self.opening
        self._decided = True
        self._save(view)
        root = graph.node_for(key_of(view))
        if graph.width[root] == 0:
            self._open(view, root, min(MOST_ARMS, max(16, budget // 8)))
        key = self.dice.below(1 << 62)
        edge = self._mixed(view, root, budget, key) if view.simultaneous else self._halved(view, root, budget, key)
        self._restore(view)
        return self._action(view, graph.entry[edge])

    def _is_open(self, view: Game[Any]) -> bool:
        return not (view.catalogue.hides or view.simultaneous)

    def _is_guided(self) -> bool:
        return self._guide is not None and self.guided == 1

    def _action(self, view: Game[Any], entry: int) -> Any:
        if self._guide is not None:
            if entry == ADVICE:
                return self._guide.choose(self, view)
        return view.action_at(entry)

    # The root

    def _halved(self, view: Game[Any], root: int, budget: int, key: int) -> int:
        """Gives the actions equal shares, drops the worse half, and so on. The guide's action stays to the end."""
        graph, arms, alive, done = self._graph, self._arms, self._graph.width[root], 0
        for arm in range(alive):
            arms[arm] = graph.first_edge[root] + arm
        while alive > 1:
            rounds = 1
            while 1 << rounds < alive:
                rounds += 1
            share = max(1, budget // (rounds * alive))
            for attempt in range(done, done + share):
                if graph.fullness() < 1 or attempt == 0:
                    for arm in range(alive):
                        self._simulate(view, root, arms[arm], derive(key, attempt))
            done, budget = done + share, budget - share * alive
            self._rank(alive, alive == 2)
            alive = (alive + 1) // 2
        return arms[0]

    def _rank(self, alive: int, final: bool) -> None:
        arms = self._arms
        for arm in range(1, alive):
            while arm and self._merit(arms[arm], final) > self._merit(arms[arm - 1], final):
                arms[arm], arms[arm - 1] = arms[arm - 1], arms[arm]
                arm -= 1

    def _merit(self, edge: int, final: bool) -> float:
        graph = self._graph
        if graph.entry[edge] != ADVICE:
            return graph.mean[edge]
        return graph.mean[edge] + self.trust / 100 / math.sqrt(graph.tries[edge]) if final else 1e300

    def _mixed(self, view: Game[Any], root: int, budget: int, key: int) -> int:
        """When seats choose at once, always taking the best action could be read. It draws by tries instead."""
        graph, first, chosen, total = self._graph, self._graph.first_edge[root], 0, 0
        for attempt in range(budget):
            if graph.fullness() < 1:
                self._simulate(view, root, -1, derive(key, attempt))
        for edge in range(first, first + graph.width[root]):
            weight = graph.tries[edge] ** 2
            total += weight
            if weight and self.dice.below(total) < weight:
                chosen = edge
        return chosen

    # One simulation

    def _simulate(self, view: Game[Any], root: int, first_edge: int, luck: int) -> None:
        graph, path, own = self._graph, self._path, self._restore(view)
        self._luck = luck
        view.dice.seed(luck)
        view.imagine(own)
        self._reseed(view)
        view.seat = 0 if view.simultaneous else own
        depth, node, growth, turns = 0, root, self.growth if view.seats == 1 else 0, view.turns
        while not view.over:
            seat = view.seat
            node = root if seat == own and depth < (view.seats if view.simultaneous else 1) else self._node(view)
            graph.visits[node] += 1
            if graph.width[node] == 0:
                ripe = graph.visits[node] > (self.patience if self._is_guided() else 1)
                growth -= not ripe
                if not (ripe or (growth >= 0 and not self._is_guided()) or (view.simultaneous and seat > 0)):
                    if not (view.simultaneous and depth == 0):
                        break
                if graph.has_room(WIDEST_NODE):
                    self._open(view, node, WIDEST_NODE)
            if graph.width[node] == 0 or depth >= DEEPEST_PATH:
                break
            edge = first_edge if depth == 0 and first_edge >= 0 else self._select(node)
            action = self._action(view, graph.entry[edge])
            if view.catalogue.hides and not view.allows(action):
                break
            graph.tries[edge] += 1
            path[3 * depth], path[3 * depth + 1], path[3 * depth + 2] = node, edge, seat
            depth += 1
            self._play(view, action)
        ended = view.over
        self._play_out(view, turns)
        self._learn(view, depth, self._ending() if ended else node)

    def _node(self, view: Game[Any]) -> int:
        return self._graph.node_for(key_of(view))

    def _ending(self) -> int:
        """Finished games with the same results are one node."""
        key = 0
        for seat in range(self._graph.seats):
            key = derive(key ^ int(self._results[seat] * 1e6), seat)
        return self._graph.node_for(key)

    def _open(self, view: Game[Any], node: int, most: int) -> None:
        """Gives the node its edges: the guide's first, and then at most `most` legal entries, in a random order."""
        graph, options = self._graph, view.options
        advised = self._action(view, ADVICE) if self._is_guided() else None
        if advised is not None:
            graph.add_edge(node, ADVICE)
        view.list_options()
        for place in range(len(options)):
            other = self.dice.between(place, len(options) - 1)
            entry = options[other]
            options[other] = options[place]
            if graph.width[node] < most and (advised is None or view.action_at(entry) != advised):
                graph.add_edge(node, entry)

    def _select(self, node: int) -> int:
        """With a guide, other actions are let in only as visits mount."""
        graph, width = self._graph, self._graph.width[node]
        if self._is_guided():
            width = min(width, 1 + int(math.sqrt(graph.visits[node] / 16)))
        scale = graph.value[node] + 1e-9 if graph.seats == 1 and graph.value[node] > 0 else 1.0
        return graph.select(node, width, scale * self.exploration / 100)

    def _play(self, view: Game[Any], action: Any) -> None:
        """Takes the action of `view.seat`. When seats choose at once they come here in order, and the last steps."""
        view._chosen[view.seat] = action
        if view.simultaneous and view.seat + 1 < view.seats:
            view.seat += 1
            return
        turns = view.turns
        view.step()
        if view.turns != turns:
            self._reseed(view)

    def _reseed(self, view: Game[Any]) -> None:
        view.dice.seed(wrapping_add(self._luck, wrapping_multiply(view.turns + 1, _ODD)))

    def _play_out(self, view: Game[Any], began: int) -> None:
        left, guided, turns = self.horizon, self._is_guided(), view.turns
        while left and not view.over and not (self._estimates and view.turns - began >= self.lookahead):
            left -= 1
            if guided:
                self._play(view, self._action(view, ADVICE))
            else:
                view.list_options()
                self._play(view, view.action_at(view.dice.choice(view.options)))
        discount = self._discount(view) ** (view.turns - turns)
        for seat in range(view.seats):
            result = view.payoff(seat) if view.over else view.estimate_payoff(seat)
            if view.seats == 1:
                # Alone, a game that is never finished is no better than one that is lost.
                settled = view.outcome is not Outcome.UNFINISHED and (view.over or self._estimates)
                result = (result + 1) / 2 if settled else 0.0
            self._results[seat] = result * discount

    def _discount(self, view: Game[Any]) -> float:
        """A win is worth a little more for coming soon, or a bot that is sure of it would never get there."""
        return 1 - self.decay / 1000 if view.seats == 1 else 0.9995

    def _learn(self, view: Game[Any], depth: int, node: int) -> None:
        graph, path, discount = self._graph, self._path, self._discount(view)
        if self._is_open(view):
            graph.add_playout(node, self._results)
        worth = 1.0
        for step in range(depth - 1, -1, -1):
            parent, edge, seat = path[3 * step], path[3 * step + 1], path[3 * step + 2]
            if self._is_open(view):
                graph.link(edge, node)
                graph.revalue(parent, seat, discount)
                node = parent
            else:
                worth *= discount
                graph.mean[edge] += (worth * self._results[seat] - graph.mean[edge]) / graph.tries[edge]

    # The position that is searched

    def _save(self, view: Game[Any]) -> None:
        saved, end = self._saved, 0
        for start, length in view.state_runs():
            saved[end], saved[end + 1] = start, length
            for offset in range(length):
                saved[end + 2 + offset] = peek(view, start + offset)
            end += 2 + length
        saved[end] = 0

    def _restore(self, view: Game[Any]) -> int:
        saved, at = self._saved, 0
        while saved[at]:
            start, length = saved[at], saved[at + 1]
            for offset in range(length):
                poke(view, start + offset, saved[at + 2 + offset])
            at += 2 + length
        return view.seat


@cache
def _fitted(bot: type[Mcts], game: type[Game[Any]], guide: Any, cells: int, game_params: frozenset[str]) -> Any:
    """The bot with room for one game's state, and with its guide's methods. The guide's own numbers are fixed."""
    fixed = {name: each.default for name, each in bot_params(guide).items() if each.name not in game_params}
    settings = {
        "__module__": bot.__module__,
        "__doc__": bot.__doc__,
        "_saved": size(cells),
        "_guide": guide,
        "_estimates": game.estimate_payoff is not Game.estimate_payoff,
    }
    own = {name: value for name, value in fixed.items() if not hasattr(bot, name)}
    return type(bot.__name__, (bot, guide) if guide else (bot,), own | settings | {"trusted": False, "observes": False})
