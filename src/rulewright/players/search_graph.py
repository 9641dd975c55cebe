"""What `mcts` has learnt: positions as nodes, their actions as edges, and where chance has led each edge.

A position that is reached in two ways is one node. Nothing here is ever cleared: a new generation disowns it.
"""

from __future__ import annotations

import math

from rulewright.engine.sequences import Array
from rulewright.engine.state import Plain, size

MOST_NODES, MOST_EDGES, MOST_LINKS, MOST_VALUES = 130_008, 520_024, 520_040, 260_056
"""No powers of two, or the arrays' items would all compete for the same lines of the processor's cache."""
_SLOTS = 1 << 18
_LN_2 = math.log(2)
_SPARE = 2_048
"""More than one simulation can add of anything but edges."""


class Graph(Plain):
    generation: int
    seats: int
    nodes: int
    edges: int
    links: int
    slots: Array[int] = size(_SLOTS)

    key: Array[int] = size(MOST_NODES)
    visits: Array[int] = size(MOST_NODES)
    playouts: Array[int] = size(MOST_NODES)
    first_edge: Array[int] = size(MOST_NODES)
    width: Array[int] = size(MOST_NODES)
    """0 until the node is opened."""
    value: Array[float] = size(MOST_VALUES)
    """For each node, one for each seat."""
    playout_total: Array[float] = size(MOST_VALUES)

    entry: Array[int] = size(MOST_EDGES)
    tries: Array[int] = size(MOST_EDGES)
    mean: Array[float] = size(MOST_EDGES)
    """What the edge is worth to the seat that chooses it."""
    first_link: Array[int] = size(MOST_EDGES)

    child: Array[int] = size(MOST_LINKS)
    times: Array[int] = size(MOST_LINKS)
    worth: Array[float] = size(MOST_LINKS)
    """As `times`, with each discounted for the turns that it took."""
    next_link: Array[int] = size(MOST_LINKS)

    def forget(self, seats: int) -> None:
        self.generation += 1
        self.seats, self.nodes, self.edges, self.links = seats, 0, 0, 1

    def is_full(self, spare: int = _SPARE) -> bool:
        """Whether another simulation might not fit."""
        nodes = self.nodes + spare
        return nodes > MOST_NODES or nodes * self.seats > MOST_VALUES or self.links + spare > MOST_LINKS

    def has_room(self, edges: int) -> bool:
        """For opening a node. The last of the room is kept for new ways that chance may fall in open ones."""
        return self.edges + edges <= MOST_EDGES and not self.is_full(4 * _SPARE)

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
        for at in range(node * self.seats, (node + 1) * self.seats):
            self.value[at] = self.playout_total[at] = 0.0
        return node

    def add_edge(self, node: int, entry: int) -> None:
        """A node's edges must be added one after another."""
        edge = self.edges
        self.edges += 1
        if self.width[node] == 0:
            self.first_edge[node] = edge
        self.width[node] += 1
        self.entry[edge], self.tries[edge], self.mean[edge], self.first_link[edge] = entry, 0, 0.0, 0

    def link(self, edge: int, child: int, discount: float) -> None:
        link = self.first_link[edge]
        while link and self.child[link] != child:
            link = self.next_link[link]
        if not link:
            link = self.links
            self.links += 1
            self.child[link], self.times[link], self.next_link[link] = child, 0, self.first_link[edge]
            self.first_link[edge], self.worth[link] = link, 0.0
        self.times[link] += 1
        self.worth[link] += discount

    def select(self, node: int, width: int, exploration: float) -> int:
        """The edge with the highest upper confidence bound, among the node's first `width`."""
        first, best, best_bound = self.first_edge[node], 0, -1e300
        if width == 1:
            return first
        reach = exploration * math.sqrt(_LN_2 * (self.visits[node].bit_length() - 0.5))  # Near enough to its logarithm.
        for edge in range(first, first + width):
            if self.tries[edge] == 0:
                return edge
            bound = self.mean[edge] + reach / math.sqrt(self.tries[edge])
            if bound > best_bound:
                best, best_bound = edge, bound
        return best

    def add_playout(self, node: int, results: Array[float]) -> None:
        self.playouts[node] += 1
        for seat in range(self.seats):
            at = node * self.seats + seat
            self.playout_total[at] += results[seat]
            if self.width[node] == 0:
                self.value[at] = self.playout_total[at] / self.playouts[node]

    def appraise(self, node: int, chooser: int) -> None:
        """Brings the means of a node's edges up to date."""
        for edge in range(self.first_edge[node], self.first_edge[node] + self.width[node]):
            if self.first_link[edge]:
                self.mean[edge] = self._expected(edge, chooser)

    def revalue(self, node: int, chooser: int, caution: float) -> None:
        """Works a node's value out afresh from its children's, so that what is learnt by one path helps all.

        It is that of the best edge, where `caution` counts against those that have been tried little.
        """
        self.appraise(node, chooser)
        first, best, best_bound = self.first_edge[node], 0, -math.inf
        for edge in range(first, first + self.width[node]):
            if self.first_link[edge]:
                bound = self.mean[edge] - caution / math.sqrt(self.tries[edge])
                if bound > best_bound:
                    best, best_bound = edge, bound
        tries, playouts = self.tries[best], self.playouts[node] if caution else 0
        for seat in range(self.seats):
            at, mean = node * self.seats + seat, self.mean[best] if seat == chooser else self._expected(best, seat)
            self.value[at] = (tries * mean + self.playout_total[at]) / (tries + playouts) if playouts else mean

    def _expected(self, edge: int, seat: int) -> float:
        total, times, link = 0.0, 0, self.first_link[edge]
        while link:
            total += self.worth[link] * self.value[self.child[link] * self.seats + seat]
            times += self.times[link]
            link = self.next_link[link]
        return total / times
