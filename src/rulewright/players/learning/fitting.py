"""Fits the network to self-play's samples, by Adam, with NumPy and SciPy's sparse matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rulewright.players.learning import self_play as sp
from rulewright.players.learning.bases import Basis, key_of
from rulewright.players.learning.models import LOUD_DICE, NO_DICE, Weights
from rulewright.players.learning.network import POOLS
from rulewright.players.learning.trials import ADVISED_TRIALS
from rulewright.players.learning.wiring import Wiring

Floats = NDArray[np.float32]
Places = NDArray[np.intp]
BATCH, SMALLEST_BATCH, FEWEST_BATCHES = 512, 32, 8
VALUE_WEIGHT = 3.0
"""Beside the advantages, which are differences of values and need them to be precise."""
SPARSITY, STEADYING = 0.5, 30.0
"""Each first-layer unit's mean is drawn to this many deviations below 0, at this many times the learning rate."""
LEAST_SHARE, SLOW_RATE = 0.1, 0.2
FIRST_PULL, LEAST_PULL, PULL_ROUNDS = 0.1, 0.01, 50
"""A trial's share in a policy's target, which halves over so many rounds. The rest is the anchor's."""
MEMORY = 0.9
"""Of each running average, from one round to the next."""


class Book(NamedTuple):
    """The arrays that `play_part` writes."""

    samples: NDArray[np.float64]
    rows: NDArray[np.int32]
    groups: NDArray[np.int32]
    pools: NDArray[np.int32]
    tallies: NDArray[np.float64]


def joined(books: Sequence[Book]) -> Book:
    """A copy of what has been written, with a row of `samples` for each."""
    parts, samples, groups = [], 0, 0
    for book in books:
        counts = book.tallies[[sp.SAMPLES, sp.GROUPS, sp.FOUND]].astype(int).tolist()
        own = book.samples.ravel()[: counts[0] * sp.SAMPLE].reshape(-1, sp.SAMPLE)
        pools = book.pools[: counts[1]] + samples * (POOLS + 1)
        parts.append((own, book.rows[: counts[2]], book.groups[: counts[2]] + groups, pools))
        samples, groups = samples + counts[0], groups + counts[1]
    every, rows, numbers, pools = map(np.concatenate, zip(*parts, strict=True))
    return Book(every, rows, numbers, pools, np.sum([book.tallies for book in books], axis=0))


def beginning(book: Book, samples: int) -> Book:
    """A copy of the first samples of a book that has been `joined`."""
    samples, tallies = min(samples, len(book.samples)), np.zeros(sp.TALLIES)
    groups = np.searchsorted(book.pools // (POOLS + 1), samples)
    tallies[[sp.SAMPLES, sp.GROUPS, sp.FOUND]] = samples, groups, np.searchsorted(book.groups, groups)
    return joined([book._replace(tallies=tallies)])


class Layer:
    """The weights behind the rows that samples have used so far."""

    def __init__(self, basis: Basis, learnt: Weights, spread: float, random: np.random.Generator) -> None:
        self._basis, self._learnt, self._spread, self._random = (
            basis,
            learnt,
            0.0 if len(learnt.keys) else spread,
            random,
        )
        self.rows, self._columns = np.zeros(0, np.intp), np.zeros(0, np.intp)
        self._places = np.full(basis.matrix.shape[0], -1)
        self.weights = self._slow = self._mean = self._square = np.zeros((0, learnt.rows.shape[1]), np.float32)
        self._matrix = self._transposed = basis.matrix[self.rows][:, self._columns]
        self._steps = 0

    def places_of(self, rows: NDArray[Any]) -> Places:
        """In `table()`. Only the first rows of a new network start at random: later ones would be noise."""
        if (self._places[rows] < 0).any():
            new = np.unique(rows[self._places[rows] < 0])
            self._places[new] = len(self.rows) + np.arange(len(new))
            columns = np.setdiff1d(self._basis.matrix[new].indices, self._columns)
            weights = self._learnt.of(self._basis.keys[columns])
            weights += self._spread * self._random.standard_normal(weights.shape, np.float32)
            self.rows, self._columns, self._spread = np.append(self.rows, new), np.append(self._columns, columns), 0.0
            self.weights, self._slow = (np.concatenate([each, weights]) for each in (self.weights, self._slow))
            self._mean, self._square = (np.concatenate([each, 0 * weights]) for each in (self._mean, self._square))
            self._matrix = self._basis.matrix[self.rows][:, self._columns]
            self._transposed = self._matrix.T.tocsr()
        return self._places.take(rows)

    def places_if_used(self, rows: Places) -> Places:
        return self._places[rows][self._places[rows] >= 0]

    def shift(self, places: Places, amounts: Floats) -> None:
        """Of rows that have one weight each."""
        self.weights[self._matrix.indices[self._matrix.indptr[places]]] += amounts

    def table(self) -> Floats:
        return self._matrix @ self.weights

    def move_average(self) -> None:
        self._slow += SLOW_RATE * (self.weights - self._slow)

    def slow_table(self) -> Floats:
        """Of an average over the last rounds."""
        return self._matrix @ self._slow

    def descend(self, slopes: Floats, rate: float) -> None:
        """`slopes` are those of the loss, for each row of the table."""
        slopes, self._steps = self._transposed @ slopes, self._steps + 1
        self._mean *= 0.9
        self._mean += slopes
        slopes *= slopes
        self._square *= 0.998
        self._square += slopes
        np.sqrt(self._square, out=slopes)
        slopes += 2e-4
        np.divide(self._mean, slopes, out=slopes)
        slopes *= rate * 0.1 / (1 - 0.9**self._steps) * ((1 - 0.998**self._steps) / 0.002) ** 0.5
        self.weights -= slopes

    def forget_the_tiny(self) -> None:
        """Averages that have decayed for long become denormal numbers, which are very slow."""
        self._mean[np.abs(self._mean) < 1e-12] = 0
        self._square[self._square < 1e-24] = 0

    def learnt(self) -> Weights:
        return self._learnt.updated(self._basis.keys[self._columns], self.weights)


class Head(NamedTuple):
    """For each sample, some rows of a last layer, and what each should give."""

    places: Places
    targets: Floats
    wanted: Floats
    """1 or 0."""

    def part(self, samples: Places) -> Head:
        return Head(self.places[samples], self.targets[samples], self.wanted[samples])


class Fitter:
    def __init__(self, wiring: Wiring, seats: int, seed: int) -> None:
        self._wiring, self._model, self._seats = wiring, wiring.model, seats
        self._random = np.random.default_rng([seed, self._model.games])
        units = wiring.bases["second"].matrix.shape[0]
        spreads = {"first": 0.05, "second": (2 / units) ** 0.5, "values": 0.01, "advantages": 0.01}
        self._layers = {
            name: Layer(basis, self._model.layers[name], spreads[name], self._random)
            for name, basis in wiring.bases.items()
        }
        self._layers["second"].places_of(np.arange(units))
        self._layers["values"].places_of(np.arange(seats * seats))
        self._memory = MEMORY if self._model.games else 0.0
        self._noise, self._error, self._rounds = 0.0, 0.0, 0
        self._constants = np.array(wiring.inputs.constant_rows(), np.intp)

    @property
    def is_taught(self) -> bool:
        return self._memory > 0

    def fit(self, book: Book, rate: float, *, imitate: bool = False) -> None:
        """To `imitate` is to learn the chances with which the actions were drawn, and not to better them."""
        samples = book.samples
        if not len(samples):
            return
        first = self._layers["first"]
        places = first.places_of(book.rows)
        ones = np.ones(len(places), np.float32)
        inputs = sparse.csr_array((ones, (book.groups, places)), shape=(len(book.pools), len(first.rows)))
        owners, pools = np.divmod(book.pools, POOLS + 1)
        group_ends = np.searchsorted(owners, np.arange(len(samples) + 1))
        values, advantages, squares = self._values(samples), self._advantages(samples), 0.0
        if imitate:
            advantages = advantages._replace(targets=samples[:, sp.LOGITS : sp.TARGETS].astype(np.float32))
        elif self._model.mixes and advantages.wanted.any():
            advantages = self._anchored(advantages, inputs, _pooling(np.diff(group_ends), pools, self._wiring))
        batches = max(1, len(samples) // BATCH, min(FEWEST_BATCHES, len(samples) // SMALLEST_BATCH))
        for batch in np.array_split(self._random.permutation(len(samples)), batches):
            counts = group_ends[batch + 1] - group_ends[batch]
            groups = np.repeat(group_ends[batch] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
            heads = [values.part(batch), advantages.part(batch)]
            squares += self._step(inputs[groups], _pooling(counts, pools[groups], self._wiring), heads, rate, imitate)
        self._weigh_trust(squares, float(advantages.wanted.sum()), book.tallies)
        self._memory, self._rounds = MEMORY, self._rounds + 1
        for layer in self._layers.values():
            layer.forget_the_tiny()
            layer.move_average()

    def _values(self, samples: NDArray[np.float64]) -> Head:
        """The scale follows the targets, and the weights are changed to match, so that any payoffs are alike to fit."""
        model, layer, seats = self._model, self._layers["values"], self._seats
        viewers, wanted = samples[:, sp.VIEWER].astype(int)[:, None], samples[:, [sp.VALUED] * seats] > 0
        targets = np.where(wanted, samples[:, sp.TARGETS : sp.TARGETS + seats], 0.0)
        offset = self._blend(model.value_offset, targets[wanted].mean())
        scale = self._blend(model.value_scale**2, ((targets[wanted] - offset) ** 2).mean()) ** 0.5 or model.value_scale
        if self._memory:
            layer.weights *= model.value_scale / scale
            shift = np.full(len(layer.rows), (model.value_offset - offset) / scale)
            layer.weights[:, 0] += np.linalg.lstsq(layer._matrix.toarray(), shift)[0]
        model.value_offset, model.value_scale = offset, scale
        places = layer.places_of(viewers * seats + (np.arange(seats) - viewers) % seats)
        return Head(places, np.float32((targets - offset) / scale), np.float32(wanted))  # type: ignore[arg-type]

    def _advantages(self, samples: NDArray[np.float64]) -> Head:
        model, layer = self._model, self._layers["advantages"]
        entries = samples[:, sp.ENTRIES : sp.TRIALS].astype(int)
        wanted = (np.arange(ADVISED_TRIALS) < samples[:, [sp.TRIED]]) & (entries < len(layer._places))
        targets = _centred(np.where(wanted, samples[:, sp.TRIALS : sp.LOGITS], 0.0), wanted)
        measured = (targets[wanted] ** 2).mean() if wanted.any() else (0.1 * model.value_scale) ** 2
        scale = max(self._blend(model.advantage_scale**2, measured) ** 0.5, 0.02 * model.value_scale)
        if model.mixes:
            scale = model.advantage_scale
        elif self._memory:
            layer.weights *= model.advantage_scale / scale
        model.advantage_scale, places = scale, np.zeros(entries.shape, np.intp)
        places[wanted] = layer.places_of(entries[wanted])
        return Head(places, np.float32(targets / scale), np.float32(wanted))  # type: ignore[arg-type]

    def _anchored(self, head: Head, inputs: Any, pooling: Any) -> Head:
        """Draws the targets towards the recent average policy, as in magnetic mirror descent, which damps cycles."""
        first, between, last = (self._layers[name].slow_table() for name in ("first", "second", "advantages"))
        hidden = _second_layer(np.maximum(inputs @ first, 0), pooling, between)[1]
        logits = np.einsum("su,sku->sk", hidden, last[head.places])
        pull = max(LEAST_PULL, FIRST_PULL / (1 + self._rounds / PULL_ROUNDS))
        return head._replace(targets=(1 - pull) * logits + pull * head.targets)

    def _blend(self, old: float, new: float) -> float:
        return float(self._memory * old + (1 - self._memory) * new)

    def _weigh_trust(self, squares: float, count: float, tallies: NDArray[np.float64]) -> None:
        """An advantage's error against a trial is the trial's noise, and its own."""
        if count and tallies[sp.NOISE_COUNT]:
            self._error = self._blend(self._error, squares / count * self._model.advantage_scale**2)
            self._noise = self._blend(self._noise, tallies[sp.NOISE] / tallies[sp.NOISE_COUNT])
            own = max(self._error - self._noise, self._noise / 32, 1e-300)
            self._model.trust = max(NO_DICE, self._noise / own)
        elif not self._model.advises:
            self._noise = self._blend(self._noise, tallies[sp.NOISE])
            self._model.trust = LOUD_DICE if self._noise else NO_DICE

    def _step(self, inputs: Any, pooling: Any, heads: list[Head], rate: float, imitate: bool) -> float:
        """Returns the summed squares of the advantages' errors."""
        first, second, count = self._layers["first"], self._layers["second"], len(heads[0].places)
        sums, constants = inputs @ first.table(), first.places_if_used(self._constants)
        groups, members = np.maximum(sums, 0), inputs[:, constants].toarray().T
        kinds, shares = members.argmax(0), members / np.maximum(members.sum(1, keepdims=True), 1)
        between = second.table()
        units, hidden = _second_layer(groups, pooling, between)
        slopes, squares = np.zeros_like(hidden), 0.0
        for name, head in zip(("values", "advantages"), heads, strict=True):
            if head.wanted.any():
                table, width = self._layers[name].table(), head.places.shape[1]
                outputs = np.einsum("su,sku->sk", hidden, table[head.places])
                errors = (outputs - head.targets) * head.wanted
                if name == "values":
                    errors *= VALUE_WEIGHT
                elif imitate:
                    errors = VALUE_WEIGHT * (_softmax(outputs, head.wanted) - _softmax(head.targets, head.wanted))
                elif self._model.mixes:
                    errors = _policy_gradient(outputs, errors, head.wanted)
                else:
                    errors = _centred(errors, head.wanted)
                    squares = float((errors**2).sum())
                errors /= head.wanted.sum()
                parts = errors.ravel(), head.places.ravel(), np.arange(count + 1) * width
                by_row = sparse.csr_array(parts, shape=(count, len(table)))
                slopes += by_row @ table
                self._layers[name].descend(by_row.T @ hidden, rate)
        slopes *= hidden > 0
        slopes[:, 0] = 0
        below = slopes @ between[:-1].T
        second.descend(np.vstack([units.T @ (slopes - slopes.mean(0)), slopes.sum(0)]), rate)
        second.weights[-1] -= units.mean(0) @ (second.weights[:-1] - between[:-1])
        below = below if pooling is None else pooling.T @ below.reshape(-1, groups.shape[1])
        below *= groups > 0
        # Inputs are all positive, so a plain step would mostly move each unit's mean, until half of them were dead.
        below -= (shares @ below)[kinds]
        first.descend(inputs.T @ below, rate)
        means = shares @ sums
        excess = means + SPARSITY * np.sqrt(shares @ (sums - means[kinds]) ** 2)
        first.shift(constants, -min(1.0, STEADYING * rate) * excess)
        return squares

    def publish(self) -> None:
        """To the arrays that self-play reads. An average is less noisy, but mixing cannot bear its lag."""
        for name, layer in self._layers.items():
            self._wiring.put(name, layer.rows, layer.table() if self._model.mixes else layer.slow_table())

    def update_model(self) -> None:
        inputs, model = self._wiring.inputs, self._model
        model.layers = {name: layer.learnt() for name, layer in self._layers.items()}
        names, starts = zip(*inputs.first_rows.items(), strict=True)
        used = np.unique(np.searchsorted(starts, self._layers["first"].rows, "right") - 1)
        model.inputs, model.usual = model.inputs | {key_of(names[place]) for place in used}, inputs.usual


def _second_layer(groups: Floats, pooling: Any, table: Floats) -> tuple[Floats, Floats]:
    """Its inputs and its outputs."""
    units = groups if pooling is None else (pooling @ groups).reshape(-1, len(table) - 1)
    hidden = np.maximum(units @ table[:-1] + table[-1], 0)
    hidden[:, 0] = 1
    return units, hidden


def _centred(values: Any, wanted: Any) -> Any:
    """Only differences between one decision's actions matter. The luck that they share drops out."""
    return (values - values.sum(1, keepdims=True) / np.maximum(wanted.sum(1, keepdims=True), 1)) * wanted


def _softmax(logits: Floats, wanted: Floats) -> Any:
    odds = np.exp(np.where(wanted > 0, logits - np.where(wanted > 0, logits, -1e30).max(1, keepdims=True), -30))
    return odds / odds.sum(1, keepdims=True) * wanted


def _policy_gradient(logits: Floats, errors: Floats, wanted: Floats) -> Any:
    """Each error counts by its action's chance, but never for nothing, so that a dropped action can come back."""
    shares = _softmax(logits, wanted) + LEAST_SHARE * wanted
    errors = shares * (errors - (shares * errors).sum(1, keepdims=True) / (shares.sum(1, keepdims=True) + 1e-9))
    return errors / (np.sqrt((errors**2).sum() / wanted.sum()) + 1e-9)


def _pooling(counts: Places, pools: NDArray[np.int32], wiring: Wiring) -> Any:
    """The matrix that adds each group into its sample's pool, if there are any."""
    if wiring.inputs.pooled is None:
        return None
    used = np.flatnonzero(pools < POOLS)
    rows = np.repeat(np.arange(len(counts)) * POOLS, counts) + pools
    return sparse.csr_array(
        (np.ones(len(used), np.float32), (rows[used], used)), shape=(len(counts) * POOLS, len(pools))
    )
