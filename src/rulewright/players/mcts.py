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
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.constants import Param
from rulewright.engine.control import MOST_SEATS
from rulewright.engine.dice import derive
from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.engine.variant import Variant
from rulewright.players.rollouts import Rehearsing
from rulewright.players.search_graph import Graph

ADVICE = -1
"""The edge that stands for whatever the guide would do."""
MOST_ARMS, WIDEST_NODE, DEEPEST_PATH = 1_024, 256, 128
EFFORT, FEWEST_SIMULATIONS, MOST_SIMULATIONS = 250_000, 300, 20_000
"""Unless told, it runs EFFORT over the state's cells: a small state is quick to play out, and the clock has no say."""
PATIENCE = 16
"""The visits before a node is opened. With a guide, also the unit in which they let other actions in."""
CAUTION = 0.5
"""Standard errors by which an action must lead before its value stands for its node's."""
SELDOM = 8
"""A node's value is worked out afresh once in so many visits. That is most of a step's cost."""
LONE_GROWTH = 8
"""New nodes that a simulation may open in a game of one seat, where a win may lie far down one narrow path."""
LONE_IMPATIENCE, IMPATIENCE, STEP_IMPATIENCE = 0.005, 0.0005, 0.00005
"""What a result loses by a turn alone, a turn in company, and a step within one. Without it, a bot that is sure
of winning would never get there."""


class Mcts(Rehearsing):
    """Monte Carlo tree search: it tries its actions out in many imagined games, and takes the one that does best."""

    always_compiled = True

    simulations = Param(0, most=10**7, doc="For each decision. 0 suits them to the game; more is stronger and slower.")
    opening = Param(12, least=1, most=1_000, doc="Alone, it runs this many times as many for the first decision.")
    exploration = Param(70, most=10_000, doc="In percent: how much it tries actions that look worse.")
    guided = Param(1, most=1, doc="1 plays simulations as the game's guide would, if it has one; 0 at random.")
    lookahead = Param(6, least=1, doc="Turns played out before the game's `estimate_payoff`, if any, is taken.")
    horizon = Param(2_000, least=1, doc="Decisions played out before a simulation is given up as unfinished.")

    _guide: ClassVar[Any] = None
    _estimates: ClassVar[bool] = False

    _decided: bool
    _graph: Scratch[Graph]
    _arms: Scratch[Array[int]] = size(MOST_ARMS)
    _results: Scratch[Array[float]] = size(MOST_SEATS)
    _path: Scratch[Array[int]] = size(4 * DEEPEST_PATH)
    """For each step down: a node, the edge taken from it, the seat that chose, and whether a turn ended."""
    _count: Scratch[int]
    _total: Scratch[float]
    _squares: Scratch[float]
    """Of this decision's results, to tell how much of a difference is noise."""

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        from rulewright.runner.players import own_bots

        guide = next((bot for bot in reversed(own_bots(variant)) if bot.guides_search and not bot.observes), None)
        bases: tuple[Any, ...] = (cls, guide) if guide else (cls,)
        return _fitted(bases, variant.catalogue)

    def choose(self, view: Game[Any]) -> Any:
        view.list_options()
        if len(view._options) <= 1:
            return view.action_at(view._options[0])
        graph, cells = self._graph, self._save(view)
        budget = self.simulations or min(MOST_SIMULATIONS, max(FEWEST_SIMULATIONS, EFFORT // cells))
        keeps = self._is_open(view) and not self._is_guided()
        if not (keeps and self._decided and graph.has_room(2 * MOST_ARMS)):
            graph.forget(view.seats)
        root = graph.node_for(self._key(view))
        if graph.width[root] == 0:
            self._open(view, root, min(MOST_ARMS, max(16, budget // 4)))
        if keeps and view.seats == 1:
            budget = max(budget // 8, budget - graph.visits[root]) if self._decided else budget * self.opening
        self._decided, self._count, self._total, self._squares = True, 0, 0.0, 0.0
        key = self.dice.below(1 << 62)
        edge = self._mixed(view, root, budget, key) if view.simultaneous else self._halved(view, root, budget, key)
        self._restore(view)
        return self._action(view, graph.entry[edge])

    def _is_open(self, view: Game[Any]) -> bool:
        return not (view._catalogue.hides or view.simultaneous)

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
            share = max(1, budget // ((alive - 1).bit_length() * alive))
            for attempt in range(done, done + share):
                for arm in range(alive):
                    self._simulate(view, root, arms[arm], derive(key, attempt))
            done, budget = done + share, budget - share * alive
            if self._is_open(view):
                graph.appraise(root, self._own_seat)
            self._rank(alive)
            alive = (alive + 1) // 2
        return arms[0]

    def _rank(self, alive: int) -> None:
        arms, final = self._arms, alive == 2
        for arm in range(1, alive):
            while arm and self._merit(arms[arm], final) > self._merit(arms[arm - 1], final):
                arms[arm], arms[arm - 1] = arms[arm - 1], arms[arm]
                arm -= 1

    def _merit(self, edge: int, final: bool) -> float:
        """To be taken over the guide's, an action must lead it by a standard error."""
        graph = self._graph
        if graph.entry[edge] != ADVICE:
            return graph.mean[edge]
        if not final:
            return math.inf
        return graph.mean[edge] + self._spread() / math.sqrt(graph.tries[edge] + 1)

    def _spread(self) -> float:
        return math.sqrt(max(0.0, self._squares - self._total**2 / self._count) / self._count)

    def _mixed(self, view: Game[Any], root: int, budget: int, key: int) -> int:
        """When seats choose at once, always taking the best action could be read. It draws by tries instead."""
        graph, first, total = self._graph, self._graph.first_edge[root], 0
        for attempt in range(budget):
            self._simulate(view, root, -1, derive(key, attempt))
        chosen = first
        for edge in range(first, first + graph.width[root]):
            weight = graph.tries[edge] ** 2
            total += weight
            if weight and self.dice.below(total) < weight:
                chosen = edge
        return chosen

    # One simulation

    def _simulate(self, view: Game[Any], root: int, first_edge: int, luck: int) -> None:
        """Once the graph is full, further simulations are left out."""
        graph, path = self._graph, self._path
        if graph.is_full():
            return
        self._imagine(view, luck)
        depth, node, began = 0, root, view.turns
        growth = LONE_GROWTH if self._is_feeling_its_way() else 0
        while not view.over:
            seat, at_root = view.seat, depth < (view.seats if view.simultaneous else 1)
            node = root if at_root and seat == self._own_seat else graph.node_for(self._key(view))
            graph.visits[node] += 1
            if graph.width[node] == 0:
                # Seats that choose at once are all in the graph, or none is.
                if not (at_root or (view.simultaneous and seat > 0) or self._is_ripe(node)):
                    growth -= 1
                if growth >= 0 and graph.has_room(WIDEST_NODE):
                    self._open(view, node, WIDEST_NODE)
            if graph.width[node] == 0 or depth == DEEPEST_PATH:
                break
            edge = first_edge if depth == 0 and first_edge >= 0 else self._select(view, node)
            action = self._action(view, graph.entry[edge])
            if view._catalogue.hides and not view.allows(action):
                break
            graph.tries[edge] += 1
            at, turns = 4 * depth, view.turns
            self._play(view, action)
            path[at], path[at + 1], path[at + 2], path[at + 3] = node, edge, seat, view.turns != turns
            depth += 1
        ended = view.over
        self._play_out(view, began)
        self._learn(view, depth, self._ending() if ended else node)

    def _is_ripe(self, node: int) -> bool:
        """Random play-outs say less than a guide's, so more of them go by before a node is worth opening."""
        patience = 1 if self._is_feeling_its_way() else PATIENCE if self._is_guided() else 2 * PATIENCE
        return self._graph.visits[node] > patience

    def _is_feeling_its_way(self) -> bool:
        """Alone and with no guide, play-outs say little, and the graph must do the work."""
        return self._graph.seats == 1 and not self._is_guided()

    def _ending(self) -> int:
        """Finished games with the same results are one node."""
        key = 0
        for seat in range(self._graph.seats):
            key = derive(key ^ int(self._results[seat] * 1e6), seat)
        return self._graph.node_for(key)

    def _open(self, view: Game[Any], node: int, most: int) -> None:
        """Gives the node its edges: the guide's first, and then legal entries in a random order, up to `most`."""
        graph, options = self._graph, view._options
        if self._is_guided():
            advised = self._action(view, ADVICE)
            graph.add_edge(node, ADVICE)
        view.list_options()
        for place in range(len(options)):
            other = self.dice.between(place, len(options) - 1)
            entry = options[other]
            options[other] = options[place]
            if graph.width[node] < most and not (self._is_guided() and view.action_at(entry) == advised):
                graph.add_edge(node, entry)

    def _select(self, view: Game[Any], node: int) -> int:
        graph, width, scale = self._graph, self._graph.width[node], 1.0
        if self._is_guided():
            # Other actions come in late, and need a push. It costs least where poor tries are not averaged in.
            width = min(width, 1 + int(math.sqrt(graph.visits[node] / PATIENCE)))
            scale = 5.0 if self._is_open(view) else 2.0
        if graph.seats == 1 and graph.value[node] > 0:
            scale *= graph.value[node]  # Small chances must be told apart as well as large ones.
        return graph.select(node, width, scale * self.exploration / 100)

    def _play_out(self, view: Game[Any], began: int) -> None:
        left, guided, turns = self.horizon, self._is_guided(), view.turns
        while left and not view.over and not (self._estimates and view.turns - began >= self.lookahead):
            left -= 1
            if guided:
                self._play(view, self._action(view, ADVICE))
                continue
            view.list_options()
            if not view._options:
                break  # Only a world that was imagined wrongly gets here.
            self._play(view, view.action_at(view.dice.choice(view._options)))
        delay = _impatience(view) * (view.turns - turns)
        discount = 1 / (1 + delay + delay * delay / 2)  # Close to exp(-delay), and much quicker.
        for seat in range(view.seats):
            result = view.payoff(seat) if view.over else view.estimate_payoff(seat)
            if view.seats == 1:
                # Alone, a game that is never finished is no better than one that is lost.
                settled = view.outcome is not Outcome.UNFINISHED and (view.over or self._estimates)
                result = (result + 1) / 2 if settled else 0.0
            self._results[seat] = result * discount

    def _learn(self, view: Game[Any], depth: int, node: int) -> None:
        graph, path, worth = self._graph, self._path, 1.0
        own = self._results[self._own_seat]
        self._count, self._total, self._squares = self._count + 1, self._total + own, self._squares + own * own
        if self._is_open(view):
            graph.add_playout(node, self._results)
        eager = self._is_feeling_its_way()
        for at in range(4 * depth - 4, -1, -4):
            parent, edge, seat = path[at], path[at + 1], path[at + 2]
            discount = 1 - (_impatience(view) if path[at + 3] else STEP_IMPATIENCE)
            if self._is_open(view):
                graph.link(edge, node, discount)
                if eager or graph.visits[parent] % SELDOM == 0:
                    graph.revalue(parent, seat, 0.0 if eager else CAUTION * self._spread())
                node = parent
            else:
                worth *= discount
                graph.mean[edge] += (worth * self._results[seat] - graph.mean[edge]) / graph.tries[edge]


def _impatience(view: Game[Any]) -> float:
    return LONE_IMPATIENCE if view.seats == 1 else IMPATIENCE


@cache
def _fitted(bases: tuple[Any, ...], catalogue: Catalogue) -> type[Mcts]:
    """The bot with room for one game's state, and with its guide's methods. The guide's own numbers are fixed."""
    bot, guide, game = bases[0], bases[1] if bases[1:] else None, catalogue.game
    cells = sum(span.most + 2 for span in catalogue.state_spans) + 1
    own = {name: each for name, each in bot_params(bases[-1]).items() if each.name not in catalogue.params}
    fixed = {name: each.default for name, each in own.items() if not hasattr(bot, name)}
    settings = {
        "__module__": bot.__module__,
        "__doc__": bot.__doc__,
        "trusted": False,
        "observes": False,
        "_saved": size(cells),
        "_weights": size(cells),
        "_guide": guide,
        "_deals": len(catalogue.hidden) > 1 and game.imagine is Game.imagine,
        "_estimates": game.estimate_payoff is not Game.estimate_payoff,
    }
    return type(bot.__name__, bases, fixed | settings)
