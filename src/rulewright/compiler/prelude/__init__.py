"""Python's built-in functions and collections, written out in the Python that compiles. None of it is ever run."""

from collections import Counter, defaultdict, deque

from rulewright.compiler.prelude import mappings, sequences, sets
from rulewright.engine.sets import SortedFrozenSet, SortedSet

MODELS: dict[type, type] = {
    tuple: sequences.TupleMethods,
    list: sequences.ListMethods,
    deque: sequences.DequeMethods,
    set: sets.SetMethods,
    SortedSet: sets.SetMethods,
    frozenset: sets.FrozenSetMethods,
    SortedFrozenSet: sets.FrozenSetMethods,
    dict: mappings.DictMethods,
    defaultdict: mappings.DefaultDictMethods,
    Counter: mappings.CounterMethods,
}
"""The methods of each collection. `self` is that collection, whether it is a constant or lies in the arena."""

STANDS_FOR: dict[type, type] = {sequences.Range: range, sequences.Slice: slice, mappings.Keywords: dict}
