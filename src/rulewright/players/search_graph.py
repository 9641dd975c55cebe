"""What `mcts` has learnt: positions as nodes, their actions as edges, and where chance has led each edge.

A position that is reached in two ways is one node. Nothing here is ever cleared: a new generation disowns it.
Values are kept for every seat.
"""

from __future__ import annotations

import math

from rulewright.engine.sequences import Array
from rulewright.engine.state import Plain, size

MOST_NODES, MOST_EDGES, MOST_LINKS = 130_008, 520_024, 520_040
MOST_NODE_VALUES, MOST_EDGE_VALUES = 260_056, 1_040_072
"""No powers of two, or the arrays' items would all compete for the same lines of the processor's cache."""
_SLOTS = 1 << 18
_LN_2 = math.log(2)
_SPARE = 2_048
"""More than one simulation can add of anything but edges."""
UNTRIED, BY_CHANCE, CERTAIN, PROVEN = range(4)
"""An edge is certain if it rolls no dice, and proven if it also leads to a node whose value is exact."""


class Graph(Plain):
    generation: int
    seats: int
    nodes: int
    edges: int
    links: int
    floor: float
    """What a value tends to as it is discounted."""
    trust: float
    """How many tries an edge's first guess counts for, where chance has a say."""
    slots: Array[int] = size(_SLOTS)

    key: Array[int] = size(MOST_NODES)
    visits: Array[int] = size(MOST_NODES)
    playouts: Array[int] = size(MOST_NODES)
    first_edge: Array[int] = size(MOST_NODES)
    width: Array[int] = size(MOST_NODES)
    """0 until the node is opened."""
    whole: Array[bool] = size(MOST_NODES)
    """It has an edge for every legal action."""
    exact: Array[bool] = size(MOST_NODES)
    value: Array[float] = size(MOST_NODE_VALUES)
    playout_total: Array[float] = size(MOST_NODE_VALUES)

    entry: Array[int] = size(MOST_EDGES)
    tries: Array[int] = size(MOST_EDGES)
    status: Array[int] = size(MOST_EDGES)
    first_link: Array[int] = size(MOST_EDGES)
    prior: Array[float] = size(MOST_EDGES)
    """A trained network's share of a node's tries for the edge."""
    mean: Array[float] = size(MOST_EDGE_VALUES)
    guess: Array[float] = size(MOST_EDGE_VALUES)

    child: Array[int] = size(MOST_LINKS)
    times: Array[int] = size(MOST_LINKS)
    discounted: Array[float] = size(MOST_LINKS)
    """As `times`, with each discounted for the turns that it took."""
    next_link: Array[int] = size(MOST_LINKS)

    def forget(self, seats: int) -> None:
        self.generation += 1
        self.seats, self.nodes, self.edges, self.links = seats, 0, 0, 1

    def is_full(self, spare: int = _SPARE) -> bool:
        """Whether another simulation might not fit."""
        nodes = self.nodes + spare
        return nodes > MOST_NODES or nodes * self.seats > MOST_NODE_VALUES or self.links + spare > MOST_LINKS

    def has_room(self, edges: int, nodes: int = 0) -> bool:
        """For opening a node. The last of the room is kept for new ways that chance may fall in open ones."""
        edges += self.edges
        return edges <= MOST_EDGES and edges * self.seats <= MOST_EDGE_VALUES and not self.is_full(4 * _SPARE + nodes)

    def node_for(self, key: int) -> int:
        slot, ours = key & (_SLOTS - 1), self.generation * MOST_NODES
        while self.slots[slot] >= ours:
            if self.key[self.slots[slot] - ours] == key:
                return self.slots[slot] - ours
            slot = (slot + 1) & (_SLOTS - 1)
        node = self.nodes
        self.nodes += 1
        self.slots[slot], self.key[node] = ours + node, key
        self.visits[node] = self.playouts[node] = self.width[node] = 0
        self.exact[node] = False
        for at in range(node * self.seats, (node + 1) * self.seats):
            self.value[at] = self.playout_total[at] = 0.0
        return node

    def add_edge(self, node: int, entry: int) -> int:
        """A node's edges must be added one after another."""
        edge = self.edges
        self.edges += 1
        if self.width[node] == 0:
            self.first_edge[node] = edge
        self.width[node] += 1
        self.entry[edge], self.tries[edge], self.status[edge], self.first_link[edge] = entry, 0, UNTRIED, 0
        for seat in range(self.seats):
            self.expect(edge, seat, 0.0)
        return edge

    def expect(self, edge: int, seat: int, guess: float) -> None:
        self.mean[edge * self.seats + seat] = self.guess[edge * self.seats + seat] = guess

    def mean_of(self, edge: int, seat: int) -> float:
        return self.mean[edge * self.seats + seat]

    def select(self, node: int, chooser: int, width: int, exploration: float) -> int:
        """The edge with the highest upper confidence bound, among the node's first `width`."""
        first, best, best_bound = self.first_edge[node], 0, -math.inf
        if width == 1:
            return first
        reach = exploration * math.sqrt(_LN_2 * (self.visits[node].bit_length() - 0.5))  # Near enough to its logarithm.
        guessed = 1 if self.trust else 0
        for edge in range(first, first + width):
            if self.tries[edge] + guessed == 0:
                return edge
            bound = self.mean_of(edge, chooser)
            if self.status[edge] != PROVEN:
                bound += reach / math.sqrt(self.tries[edge] + guessed)
            if bound > best_bound:
                best, best_bound = edge, bound
        return best

    def select_by_prior(self, node: int, chooser: int, exploration: float) -> int:
        """PUCT: an edge that a network thinks little of may never be tried, so the search goes deep."""
        first, best, best_bound = self.first_edge[node], 0, -math.inf
        reach = exploration * math.sqrt(self.visits[node])
        for edge in range(first, first + self.width[node]):
            bound = self.mean_of(edge, chooser)
            if self.status[edge] != PROVEN:
                bound += reach * self.prior[edge] / (1 + self.tries[edge])
            if bound > best_bound:
                best, best_bound = edge, bound
        return best

    # Learning, where a node is what one seat can see

    def average(self, edge: int, chooser: int, result: float) -> None:
        at = edge * self.seats + chooser
        self.mean[at] += (result - self.mean[at]) / (self.tries[edge] + self.trust)

    # Learning, where a node is a whole position

    def add_playout(self, node: int, results: Array[float]) -> None:
        self.playouts[node] += 1
        for seat in range(self.seats):
            at = node * self.seats + seat
            self.playout_total[at] += results[seat]
            if self.width[node] == 0:
                self.value[at] = self.playout_total[at] / self.playouts[node]

    def link(self, edge: int, child: int, discount: float, certain: bool) -> None:
        link = self.first_link[edge]
        while link and self.child[link] != child:
            link = self.next_link[link]
        if not link:
            link = self.links
            self.links += 1
            self.child[link], self.times[link], self.next_link[link] = child, 0, self.first_link[edge]
            self.first_link[edge], self.discounted[link] = link, 0.0
        self.times[link] += 1
        self.discounted[link] += discount
        if certain and not self.next_link[self.first_link[edge]]:
            self.status[edge] = PROVEN if self.exact[child] else CERTAIN
        else:
            self.status[edge] = BY_CHANCE
        self._appraise(edge)

    def only_child(self, edge: int) -> int:
        """Where an edge that is certain leads, or -1."""
        return self.child[self.first_link[edge]] if self.status[edge] >= CERTAIN else -1

    def _appraise(self, edge: int) -> None:
        trust = self.trust if self.status[edge] == BY_CHANCE else 0.0
        for seat in range(self.seats):
            at = edge * self.seats + seat
            total, times, link = trust * (self.guess[at] - self.floor), trust, self.first_link[edge]
            while link:
                total += self.discounted[link] * (self.value[self.child[link] * self.seats + seat] - self.floor)
                times += self.times[link]
                link = self.next_link[link]
            self.mean[at] = self.floor + total / times

    def appraise_all(self, node: int) -> None:
        """Brings the node's edges up to date with what has been learnt by other paths."""
        for edge in range(self.first_edge[node], self.first_edge[node] + self.width[node]):
            if self.first_link[edge]:
                self._appraise(edge)

    def prove(self, node: int, chooser: int, most: float) -> bool:
        """Makes the node exact if all its edges are proven, or one is proven to give `most`, which none can beat."""
        first, best, proven = self.first_edge[node], -1, self.whole[node]
        for edge in range(first, first + self.width[node]):
            if self.status[edge] != PROVEN:
                proven = False
            elif best < 0 or self.mean_of(edge, chooser) > self.mean_of(best, chooser):
                best = edge
        if best < 0 or not (proven or self.mean_of(best, chooser) >= most):
            return False
        self.exact[node] = True
        for seat in range(self.seats):
            self.value[node * self.seats + seat] = self.mean_of(best, seat)
        return True

    def take_best(self, node: int, chooser: int, caution: float, pure: bool) -> None:
        """Values a node by its best edge, and unless `pure` its own playouts. `caution` counts against the untried."""
        first, best, best_bound = self.first_edge[node], -1, -math.inf
        for edge in range(first, first + self.width[node]):
            if self.first_link[edge] or self.trust:
                bound = self.mean_of(edge, chooser) - caution / math.sqrt(max(1, self.tries[edge]))
                if bound > best_bound:
                    best, best_bound = edge, bound
        tries, playouts = max(1, self.tries[best]), 0 if pure else self.playouts[node]
        for seat in range(self.seats):
            at, mean = node * self.seats + seat, self.mean_of(best, seat)
            self.value[at] = (tries * mean + self.playout_total[at]) / (tries + playouts) if playouts else mean

    def take_average(self, node: int) -> None:
        """Values a node by all its edges. Random playouts are too noisy for the best of them to be believed."""
        first = self.first_edge[node]
        for seat in range(self.seats):
            at = node * self.seats + seat
            total, weights = self.playout_total[at], self.playouts[node]
            for edge in range(first, first + self.width[node]):
                tries = self.tries[edge] if self.first_link[edge] else 0
                total, weights = total + tries * self.mean_of(edge, seat), weights + tries
            self.value[at] = total / weights
