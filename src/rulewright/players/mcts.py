"""`mcts`: a search bot for every game. It plays on its seat's copy, with dice of its own, and so cannot cheat.

At the root, the simulations are shared out by sequential halving, and each action meets the same luck, turn for turn.
Below it they follow upper confidence bounds, in units of the results' own spread, so any scale of payoff will do.
Where fields are Hidden or seats choose at once, a node is what its seat can see, and results are averaged.
Elsewhere a node is a position, and its value comes from its children's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple

from rulewright.engine import control, knowledge
from rulewright.engine.bots import Bot
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.constants import Param
from rulewright.engine.coroutines import describe_secret_locals
from rulewright.engine.dice import derive, mix
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.machine import peek, wrapping_add, wrapping_multiply
from rulewright.engine.sequences import Array
from rulewright.engine.state import Plain, Region, Scratch, size
from rulewright.engine.variant import Variant
from rulewright.players import imagining
from rulewright.players.guides import ADVICE, guide_of, guided_by
from rulewright.players.imagining import Imagining, Sampling, list_legal, random_entry
from rulewright.players.menus import full_menu_cell, set_menu
from rulewright.players.payoffs import estimate_of, has_estimate, impatience, is_quest, reads_turns, result_of
from rulewright.players.search_graph import MOST_NODES, PROVEN, Graph

MOST_ARMS, WIDEST_NODE, DEEPEST_PATH = 1_024, 256, 128
EFFORT, FEWEST_SIMULATIONS, MOST_SIMULATIONS = 250_000, 300, 20_000
"""Unless told, it runs EFFORT over the state's cells: a small state is quick to play out, and the clock has no say."""
GUIDED_PATIENCE = 16
"""With a guide, the visits before a node is opened, and the unit in which further visits let other actions in."""
CAUTION = 0.5
"""Standard errors by which an action must lead before its value stands for its node's."""
QUEST_GROWTH = 8
"""New nodes that a simulation may open in a quest, where a win may lie far down one narrow path."""
_ODD = 0x2545F4914F6CDD1D


class Step(NamedTuple):
    """One step of a simulation down the graph."""

    node: int
    edge: int
    seat: int
    ended_turn: bool
    certain: bool


class Spread(Plain):
    """Of one decision's results, to tell how much of a difference is noise."""

    count: int
    least: float
    most: float
    _mean: float
    _squares: float

    def add(self, result: float) -> None:
        if not self.count:
            self.least, self.most, self._mean, self._squares = result, result, result, 0.0
        self.count += 1
        step = result - self._mean
        self._mean += step / self.count
        self._squares += step * (result - self._mean)
        self.least, self.most = min(self.least, result), max(self.most, result)

    def deviation(self) -> float:
        return math.sqrt(self._squares / self.count) if self.count else 0.0

    def scale(self) -> float:
        """It stays wide after one rare result, and is never 0."""
        return max(self.deviation(), (self.most - self.least) / 8, 1e-9)


class Mcts(Imagining):
    """Monte Carlo tree search: it tries its actions out in many imagined games, and takes the one that does best."""

    always_compiled = True

    simulations = Param(0, most=10**7, doc="For each decision. 0 suits them to the game; more is stronger and slower.")
    opening = Param(12, least=1, most=1_000, doc="Alone, it runs this many times as many for the first decision.")
    exploration = Param(70, most=10_000, doc="In percent: how much it tries actions that look worse.")
    guided = Param(1, most=1, doc="1 plays simulations as the game's guide would, if it has one; 0 at random.")
    lookahead = Param(24, least=1, doc="Turns played out before the game's `estimate_payoff`, if any, is taken.")
    horizon = Param(2_000, least=1, doc="Decisions played out before a simulation is given up as unfinished.")

    _guide: ClassVar[Any] = None
    _judges: ClassVar[bool] = False
    """A subclass values positions and actions itself, in `_play_out` and `_guess`."""
    _estimates: ClassVar[bool] = False
    _blind: ClassVar[bool] = False
    _counts_turns: ClassVar[bool] = True
    _has_no_history: ClassVar[bool] = False
    """Then an action that takes no dice always leads from one node to the same other, and no key need be made."""
    _menu_cell: ClassVar[int] = 0

    _decided: bool
    _graph: Scratch[Graph]
    _spread: Scratch[Spread]
    _arms: Scratch[Array[int]] = size(MOST_ARMS)
    _results: Scratch[Array[float]] = size(control.MOST_SEATS)
    _path: Scratch[Array[Step]] = size(DEEPEST_PATH)
    _luck: Scratch[int]
    _patience: Scratch[int]

    @classmethod
    def for_seat(
        cls, variant: Variant, seat: int, players: Sequence[type[Bot[Any, Any]] | None]
    ) -> type[Bot[Any, Any]]:
        imagining.require_sound_deals(variant)
        guide = guide_of(variant) if cls._wants_guide() else None
        bot: Any = cls
        return _fitted(bot, guide, variant.catalogue, variant.seats > 1 or reads_turns(variant.catalogue))

    @classmethod
    def _wants_guide(cls) -> bool:
        return True

    def choose(self, view: Game[Any]) -> Any:
        menu = set_menu(view, self._menu_cell, 1)
        cells = self._look(view)
        list_legal(view)
        if len(view._options) == 1:
            entry = view._options[0]
        elif imagining.lacks_locals(view) and not self.recalls:
            entry = self._unaided(view)
        else:
            entry = self._search(view, self._budget(cells, len(view._options)))
        self._settle(view, entry)
        action = self._action(view, entry)
        set_menu(view, self._menu_cell, menu)
        return action

    def _unaided(self, view: Game[Any]) -> int:
        """The entry for a question that no search can go on from."""
        if not self._is_guided():
            raise DefinitionError(describe_secret_locals(view))
        return ADVICE

    def _budget(self, cells: int, options: int) -> int:
        """With no guide to go by, it is enough to try each action and then choose among the better ones."""
        fewest = max(FEWEST_SIMULATIONS, 0 if self._is_guided() else 4 * min(options, MOST_ARMS))
        return self.simulations or min(MOST_SIMULATIONS, max(fewest, EFFORT // cells))

    def _search(self, view: Game[Any], budget: int) -> int:
        graph, options = self._graph, len(view._options)
        keeps = not (view._catalogue.hides or view.simultaneous or self._is_guided())
        wanted = 0 if view.seats == 1 else min(budget, MOST_NODES)
        if not (keeps and self._decided and graph.has_room(2 * MOST_ARMS + options * wanted // 2, wanted)):
            graph.forget(view.seats)
        root = graph.node_for(self._key(view))
        if graph.width[root] == 0:
            self._open_root(view, root, budget)
        if keeps and self._is_feeling_its_way(view):
            budget = max(budget // 8, budget - graph.visits[root]) if self._decided else budget * self.opening
        # A large search opens nodes more slowly, so that the graph lasts it.
        self._patience = max(GUIDED_PATIENCE if self._is_guided() else 1, budget * options // MOST_NODES)
        self._decided, self._spread.count, graph.floor = True, 0, 0.0
        luck = self.dice.below(1 << 62)
        edge = self._mixed(view, root, budget, luck) if view.simultaneous else self._best(view, root, budget, luck)
        return graph.entry[edge]

    def _open_root(self, view: Game[Any], root: int, budget: int) -> None:
        self._open(view, root, min(MOST_ARMS, max(16, budget // 4) if self._is_guided() else MOST_ARMS))

    def _is_guided(self) -> bool:
        return self._guide is not None and self.guided == 1

    def _is_feeling_its_way(self, view: Game[Any]) -> bool:
        """In a quest with no guide, playouts say little, and the graph must do the work."""
        return is_quest(view) and not (self._is_guided() or self._judges)

    def _action(self, view: Game[Any], entry: int) -> Any:
        if self._guide is not None:
            if entry == ADVICE:
                return self._guide.choose(self, view)
        return control.action_at(view, view.seat, entry)

    # The root

    def _best(self, view: Game[Any], root: int, budget: int, luck: int) -> int:
        """Gives the actions equal shares, drops the worse half, and so on. The guide's action stays to the end."""
        graph, arms, alive, done = self._graph, self._arms, self._graph.width[root], 0
        for arm in range(alive):
            arms[arm] = graph.first_edge[root] + arm
        if self._judges or graph.visits[root]:
            self._rank(alive, False)
        alive = min(alive, self._first_arms(budget))
        while alive > 1 and budget > 0 and not graph.exact[root]:
            share = max(1, budget // ((alive - 1).bit_length() * alive))
            for attempt in range(done, done + share):
                for arm in range(alive):
                    if graph.status[arms[arm]] != PROVEN and not graph.exact[root]:
                        self._simulate(view, root, arms[arm], derive(luck, attempt))
                        budget -= 1
            done += share
            if not self._blind:
                graph.appraise_all(root)
            self._rank(alive, alive == 2 or budget <= 0)
            alive = (alive + 1) // 2
        return self._best_proven(root) if graph.exact[root] else arms[0]

    def _first_arms(self, budget: int) -> int:
        return max(16, budget // 2)

    def _rank(self, alive: int, final: bool) -> None:
        arms = self._arms
        for arm in range(1, alive):
            while arm and self._merit(arms[arm], final) > self._merit(arms[arm - 1], final):
                arms[arm], arms[arm - 1] = arms[arm - 1], arms[arm]
                arm -= 1

    def _merit(self, edge: int, final: bool) -> float:
        """To be taken over the guide's, an action must lead it by a standard error."""
        graph = self._graph
        mean = graph.mean_of(edge, self._own_seat)
        if graph.entry[edge] != ADVICE:
            return mean
        return mean + self._spread.deviation() / math.sqrt(graph.tries[edge] + 1) if final else math.inf

    def _best_proven(self, root: int) -> int:
        graph, best = self._graph, -1
        for edge in range(graph.first_edge[root], graph.first_edge[root] + graph.width[root]):
            if graph.status[edge] == PROVEN and (best < 0 or self._merit(edge, True) > self._merit(best, True)):
                best = edge
        return best

    def _mixed(self, view: Game[Any], root: int, budget: int, luck: int) -> int:
        """When seats choose at once, always taking the best action could be read. It draws by tries instead."""
        graph, first, total = self._graph, self._graph.first_edge[root], 0
        for attempt in range(budget):
            self._simulate(view, root, -1, derive(luck, attempt))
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
        graph = self._graph
        if graph.is_full():
            return
        self._luck = luck
        self._imagine(view, luck)
        self._reseed(view)
        view.seat = 0 if view.simultaneous else self._own_seat
        depth, node, known, began = 0, root, -1, view.turns
        growth = QUEST_GROWTH if self._is_feeling_its_way(view) else 0
        while not view.over:
            seat, at_root = view.seat, depth < (view.seats if view.simultaneous else 1)
            if at_root and seat == self._own_seat:
                node = root
            else:
                node = graph.node_for(self._key(view)) if known < 0 else known
            graph.visits[node] += 1
            if graph.width[node] == 0:
                # Seats that choose at once are all in the graph, or none is.
                if not (at_root or (view.simultaneous and seat > 0) or graph.visits[node] > self._patience):
                    growth -= 1
                if growth >= 0 and graph.has_room(WIDEST_NODE):
                    self._open(view, node, WIDEST_NODE)
            if graph.width[node] == 0 or depth == DEEPEST_PATH or graph.exact[node]:
                break
            edge = first_edge if depth == 0 and first_edge >= 0 else self._select(view, node)
            action = self._action(view, graph.entry[edge])
            if self._blind and not control.accepts(view, seat, action):
                view.seat = seat
                break
            graph.tries[edge] += 1
            view.seat, turns = seat, view.turns
            certain = (
                self._play(view, action) and graph.entry[edge] != ADVICE and not (at_root and view._catalogue.hides)
            )
            known = graph.only_child(edge) if certain and self._has_no_history else -1
            self._path[depth] = Step(node, edge, seat, view.turns != turns, certain)
            depth += 1
        if view.over:
            for seat in range(view.seats):
                self._results[seat] = result_of(view, seat)
            node = self._ending()
        elif graph.exact[node]:
            for seat in range(view.seats):
                self._results[seat] = graph.value[node * view.seats + seat]
        else:
            self._play_out(view, began)
        self._learn(view, depth, node)

    def _play(self, view: Game[Any], action: Any) -> bool:
        """Returns whether it took no dice."""
        turns, dice = view.turns, view.dice._state
        control.play_in_order(view, action)
        certain = view.dice._state == dice
        if view.turns != turns:
            self._reseed(view)
        return certain

    def _reseed(self, view: Game[Any]) -> None:
        """Each turn has a stream of its own, so simulations with the same luck stay alike after they part."""
        view.dice.seed(wrapping_add(self._luck, wrapping_multiply(view.turns + 1, _ODD)))

    def _key(self, view: Game[Any]) -> int:
        if self.recalls and knowledge.information_key(view, view.seat):
            return derive(knowledge.information_key(view, view.seat), view.seat)
        key = knowledge.view_key(view, view.seat) if self._blind else _position_key(view)
        if view._catalogue.rewards:
            for seat in range(view.seats):
                key = derive(key, _fingerprint(control.reward_of(view, seat)))
        return derive(key, view.turns if self._counts_turns else 0)

    def _ending(self) -> int:
        """Finished games with the same results are one node."""
        key = 0
        for seat in range(self._graph.seats):
            key = derive(key ^ _fingerprint(self._results[seat]), seat)
        node = self._graph.node_for(key)
        self._graph.exact[node] = True
        return node

    def _open(self, view: Game[Any], node: int, most: int) -> None:
        """Gives the node its edges: the guide's first, and then legal entries in a random order, up to `most`."""
        graph, options = self._graph, view._options
        if self._is_guided():
            advised = self._action(view, ADVICE)
            graph.add_edge(node, ADVICE)
        list_legal(view)
        graph.whole[node] = len(options) <= most
        for place in range(len(options)):
            other = self.dice.between(place, len(options) - 1)
            entry = options[other]
            options[other] = options[place]
            if graph.width[node] < most and not (self._is_guided() and self._action(view, entry) == advised):
                graph.add_edge(node, entry)
        self._guess(view, node)

    def _guess(self, view: Game[Any], node: int) -> None:
        """May tell the graph what to expect of a new node's edges."""

    def _select(self, view: Game[Any], node: int) -> int:
        graph, width, scale = self._graph, self._graph.width[node], self._spread.scale()
        if self._is_guided():
            # Other actions come in late, and need a push. It costs least where poor tries are not averaged in.
            width = min(width, 1 + int(math.sqrt(graph.visits[node] / GUIDED_PATIENCE)))
            scale *= 2.0 if self._blind else 5.0
        elif self._is_feeling_its_way(view):
            scale = graph.value[node] or 1.0  # Small chances must be told apart as well as large ones.
        elif not self._judges:
            scale *= 1.7 if self._blind else 1.1
        return graph.select(node, view.seat, width, scale * self.exploration / 100)

    def _play_out(self, view: Game[Any], began: int) -> None:
        """Fills `_results` for a game that is not over."""
        left, guided, turns = self.horizon, self._is_guided(), view.turns
        while left and not view.over and not (self._estimates and view.turns - began >= self.lookahead):
            left -= 1
            self._play(view, self._action(view, ADVICE if guided else random_entry(view)))
        delay, floor = impatience(view) * (view.turns - turns), self._graph.floor
        discount = 1 / (1 + delay + delay * delay / 2)  # Close to exp(-delay), and much quicker.
        for seat in range(view.seats):
            if view.over:
                result = result_of(view, seat)
            elif self._estimates:
                result = estimate_of(view, seat)
            else:
                result = control.payoff_of(view, seat) if view._catalogue.scored else 0.0
            self._results[seat] = floor + (result - floor) * discount if self._spread.count else result

    def _learn(self, view: Game[Any], depth: int, node: int) -> None:
        graph, kept = self._graph, 1.0
        self._spread.add(self._results[self._own_seat])
        if view._catalogue.scored:
            graph.floor = self._spread.least
        if not self._blind and not (graph.exact[node] and graph.playouts[node]):
            graph.add_playout(node, self._results)
        for at in range(depth - 1, -1, -1):
            step = self._path[at]
            discount = 1 - impatience(view) * (1.0 if step.ended_turn else 0.01)
            if self._blind:
                kept *= discount
                graph.average(step.edge, step.seat, graph.floor + kept * (self._results[step.seat] - graph.floor))
            else:
                graph.link(step.edge, node, discount, step.certain)
                self._revalue(view, step)
                node = step.node

    def _revalue(self, view: Game[Any], step: Step) -> None:
        graph, node = self._graph, step.node
        if graph.status[step.edge] == PROVEN:
            # Discounted, a win is worth less than 1. In a game of wins and losses, only a win is worth more than 0.
            if graph.prove(node, step.seat, math.inf if view._catalogue.scored else 1e-9):
                return
        if self._is_feeling_its_way(view):
            graph.appraise_all(node)
            graph.take_best(node, step.seat, 0.0, True)
        elif self._is_guided() or self._judges:
            graph.take_best(node, step.seat, 0.0 if self._judges else CAUTION * self._spread.deviation(), False)
        else:
            graph.take_average(node)


def _position_key(view: Game[Any]) -> int:
    """A sum, so that the cells are mixed side by side and not one after another."""
    key = 0
    for start, length in control.position_runs(view):
        for at in range(start, start + length):
            key = wrapping_add(key, mix(wrapping_add(peek(view, at), wrapping_multiply(at, _ODD))))
    return key


def _fingerprint(payoff: float) -> int:
    return int(payoff) * 31 + int((payoff - int(payoff)) * 2.0**52)


def is_blind(catalogue: Catalogue) -> bool:
    """Whether a seat must choose without knowing what others know, or do."""
    hides_fields = len(catalogue.hidden) > 1 or catalogue.hides_rules
    return hides_fields or catalogue.game.simultaneous or imagining.needs_sampling(catalogue)


@cache
def _fitted(bot: Any, guide: Any, catalogue: Catalogue, counts_turns: bool) -> type[Mcts]:
    """The bot with room for one game's state, and with its guide's methods."""
    fields = layout(catalogue.game).fields.values()
    settings = {
        "__module__": bot.__module__,
        "__doc__": bot.__doc__,
        "_estimates": has_estimate(catalogue),
        "_blind": is_blind(catalogue),
        "_counts_turns": counts_turns,
        "_has_no_history": not any(each.region is Region.RUN and each.declared_by is not Game for each in fields),
        "_menu_cell": full_menu_cell(catalogue),
    }
    bases = (bot, *[Sampling] * imagining.needs_sampling(catalogue), *[guide] * bool(guide))
    return type(bot.__name__, bases, guided_by(guide, bot, catalogue) | settings | imagining.rooms(catalogue))
