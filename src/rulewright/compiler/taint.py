"""Finds the questions at which a suspended rule's locals may tell what a seat has not seen: a taint analysis.

Secrets come from Hidden fields, shuffles, deals, secret answers, and the dice of a game that hides anything else.
They flow into whatever is worked out from them, into collections, and into values that differ by which way a branch
on a secret went. Writing one to a field that is not hidden makes it public. The analysis errs toward calling a value
secret, which only makes a search take more care.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from rulewright.compiler.ir import Block, Builder, Call, Function
from rulewright.compiler.suspension import NAME, live_after, suspends, uses_of

SECRET, PUBLIC = "freeze i64", "freeze ptr"
"""The instructions that mark a value as one or the other."""
_TAG = re.compile(r"!tbaa !(\d+)")


class Summary(NamedTuple):
    result: bool = False
    changes_arguments: bool = False
    """It puts a secret into a collection that it is given."""


class Taint:
    """With `in_the_open`, it follows what the tags give only until that is marked as a secret."""

    def __init__(self, secret_tags: set[str], *, in_the_open: bool = False) -> None:
        self.secret_tags, self.in_the_open = secret_tags, in_the_open
        self.secret_sites: set[Block] = set()
        self._summaries: dict[tuple[Function, frozenset[int]], Summary] = {}
        self._current: set[tuple[Function, frozenset[int]]] = set()
        self._graphs: dict[Function, _Graph] = {}

    def graph_of(self, function: Function) -> _Graph:
        if function not in self._graphs:
            assert function.body is not None
            self._graphs[function] = _Graph(function.body, self)
        return self._graphs[function]

    def follow(self, root: Function) -> None:
        """Again until nothing changes, for the sake of functions that call themselves."""
        before = None
        while before != self._summaries:
            before = dict(self._summaries)
            self._current.clear()
            self.summary(root, frozenset())

    def summary(self, function: Function, secret_arguments: frozenset[int]) -> Summary:
        key = function, secret_arguments
        if key not in self._current:
            self._current.add(key)
            self._summaries.setdefault(key, Summary())
            self._summaries[key] = _Flow(self, function, secret_arguments).summary()
        return self._summaries[key]


class _Step(NamedTuple):
    """An instruction, as the analysis sees it. Names are those of `_Graph.root`."""

    target: str
    sources: frozenset[str]
    secret_itself: bool


class _Graph:
    """What is so of one function, whichever of its arguments are secret."""

    def __init__(self, code: Builder, taint: Taint) -> None:
        self.code, self.blocks = code, {block.label: block for block in code.blocks}
        self.successors = {block.label: list(dict.fromkeys(block.successors)) for block in code.blocks}
        self.order, self.backward = code.walk()
        self.same: dict[str, str] = {}
        """Union-find over the pointers that may lead to one collection."""
        self.in_arena = {name for name in code.parameters if name[1] == "p"}
        for block in code.blocks:
            self._join_pointers(block)
        self.in_arena = set(map(self.root, self.in_arena))
        self.steps = {block: list(self._steps(block, taint)) for block in self.order}

    def root(self, name: str) -> str:
        while name in self.same:
            self.same[name] = self.same.get(self.same[name], self.same[name])
            name = self.same[name]
        return name

    def _join_pointers(self, block: Block) -> None:
        groups = []
        for line in block.lines:
            if " ptr " in line and not any(word in line for word in ("%memory", "@", "icmp", PUBLIC)):
                names = [name for name in NAME.findall(line) if name.lstrip("%v")[0] in "pa"]
                if re.search(r"getelementptr|load ptr|store ptr|select|insertvalue", line):
                    groups.append(names + re.findall(r"%r\d+", line) * ("insertvalue" in line))
            elif "extractvalue" in line and line.startswith("%p"):
                groups.append(NAME.findall(line))
        if isinstance(call := block.ending, Call) and call.callee and call.callee.returns:
            given = [name for name in call.arguments if name.startswith("%p")]
            groups.append([*given, call.result] if "p" in call.callee.returns.slots else given * call.callee.allocates)
        for first, *others in filter(None, groups):
            for other in others:
                if (one := self.root(first)) != (another := self.root(other)):
                    self.same[another] = one
        self.in_arena |= {name for group in groups for name in group if name[1] == "p"}

    def is_local(self, pointer: str) -> bool:
        """A variable or a collection, and not a field."""
        return pointer.startswith("%v") or self.root(pointer) in self.in_arena

    def _steps(self, block: Block, taint: Taint) -> Iterator[_Step]:
        for line in block.lines:
            names = NAME.findall(line)
            if line.startswith("store "):
                if self.is_local(target := line.partition(", ptr ")[2].partition(",")[0]):
                    yield _Step(self.root(target), frozenset(map(self.root, names)), False)
            elif (
                names
                and line.startswith(names[0])
                and PUBLIC not in line
                and not (taint.in_the_open and SECRET in line)
            ):
                hidden = SECRET in line or not taint.secret_tags.isdisjoint(_TAG.findall(line))
                yield _Step(self.root(names[0]), frozenset(map(self.root, names[1:])), hidden)

    def goes_on(self, label: str) -> bool:
        return self.blocks[label].ending != "br label %fault"

    @cached_property
    def _predecessors(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {label: [] for label in self.blocks}
        for block in self.order:
            for label in self.successors[block.label]:
                found[label].append(block.label)
        return found

    def _leading_to(self, labels: Iterable[str], stop: str = "") -> set[str]:
        found = set(labels)
        for label in (waiting := list(found)):
            fresh = [] if label == stop else [each for each in self._predecessors[label] if each not in found]
            found.update(fresh)
            waiting += fresh
        return found

    @cached_property
    def loops(self) -> dict[tuple[str, str], set[str]]:
        """The blocks of each, by the jump that leads back."""
        return {(latch, head): self._leading_to([latch], head) | {head} for latch, head in self.backward}

    @cached_property
    def before_suspending(self) -> set[str]:
        return self._leading_to(block.label for block in self.order if suspends(block))

    @cached_property
    def live_after(self) -> dict[Block, list[str]]:
        return live_after(self.code)


class _Flow:
    """One function, for one set of secret arguments."""

    def __init__(self, taint: Taint, function: Function, secret_arguments: frozenset[int]) -> None:
        self.taint, self.function, self.graph = taint, function, taint.graph_of(function)
        self.secrets = {self.graph.root(self.graph.code.parameters[place]) for place in secret_arguments}
        self.branches: set[Block] = set()
        self.loops_left: set[tuple[str, str]] = set()

    def summary(self) -> Summary:
        graph, count = self.graph, -1
        while count != len(self.secrets):
            count = len(self.secrets)
            for block in graph.order:
                self._spread(block)
        if self.function.suspends:
            self.taint.secret_sites |= {block for block, live in graph.live_after.items() if self._any(live)}
        returns = [block for block in graph.order if str(block.ending).startswith("ret ")]
        collections = [name for name in graph.code.parameters if name[1] == "p"]
        return Summary(any(self._any(uses_of(block)) for block in returns), self._any(collections))

    def _any(self, names: list[str]) -> bool:
        return not self.secrets.isdisjoint(map(self.graph.root, names))

    def _mark(self, names: Iterable[str]) -> None:
        self.secrets.update(map(self.graph.root, names))

    def _spread(self, block: Block) -> None:
        for step in self.graph.steps[block]:
            if step.secret_itself or not self.secrets.isdisjoint(step.sources):
                self.secrets.add(step.target)
        call = block.ending
        if isinstance(call, Call) and call.callee is not None:
            given = frozenset(place for place, name in enumerate(call.arguments) if self._any([name]))
            summary = self.taint.summary(call.callee, given)
            changed = [name for name in call.arguments if name.startswith("%p") and summary.changes_arguments]
            self._mark([call.result] * summary.result + changed)
        elif isinstance(call, str) and block not in self.branches:
            arms = [label for label in self.graph.successors[block.label] if self.graph.goes_on(label)]
            if len(arms) > 1 and self._any(uses_of(block)):
                self.branches.add(block)
                self._diverge(block, arms)

    def _diverge(self, branch: Block, arms: list[str]) -> None:
        """Marks what shows which way a branch went: the values of paths that meet again, or leave a loop apart."""
        graph = self.graph
        way = {(branch.label, arm): arm for arm in arms}
        arriving = {arm: {arm} for arm in arms if (branch.label, arm) not in graph.backward}
        reached: dict[str, str] = {}
        joins = []
        for block in graph.order[graph.order.index(branch) + 1 :]:
            if ways := arriving.get(label := block.label):
                reached[label] = label if len(ways) > 1 else next(iter(ways))
                joins += [block] * (reached[label] == label and label not in arms)
                for following in graph.successors[label]:
                    way[label, following] = reached[label]
                    if (label, following) not in graph.backward:
                        arriving.setdefault(following, set()).add(reached[label])
        for block in joins:
            self._mark(re.findall(r"load \w+, ptr (%v\w+)", " ".join(block.lines)))
        apart = [graph.blocks[label] for label, each in reached.items() if each in arms]
        if self._matters_after([block.label for block in joins]):
            self._mark_changes(apart)
        for back, loop in graph.loops.items():
            if branch.label in loop:
                exits = {edge: each for edge, each in way.items() if edge[0] in loop and edge[1] not in loop}
                if early := [end for (_, end), each in exits.items() if graph.goes_on(end) and each != way.get(back)]:
                    self._mark_leaving(back, early)
        asking = [(reached[block.label], block) for block in apart if suspends(block)]
        for arm, block in asking:  # One question in both arms: which call it is would tell the way.
            if any(arm != other and _asked(block) == _asked(each) for other, each in asking):
                self.taint.secret_sites.add(block)

    def _matters_after(self, labels: list[str]) -> bool:
        return bool(labels) and not (self.function.suspends and self.graph.before_suspending.isdisjoint(labels))

    def _mark_changes(self, blocks: list[Block]) -> None:
        for block in blocks:
            targets = re.findall(r"^store .*?, ptr (%[pa]\d+)", "\n".join(block.lines), re.MULTILINE)
            if isinstance(call := block.ending, Call) and call.callee and "collection" in call.callee.effects:
                targets += [name for name in call.arguments if name.startswith("%p")]
            self._mark(filter(self.graph.is_local, targets))

    def _mark_leaving(self, back: tuple[str, str], exits: list[str]) -> None:
        """How many turns a loop took shows in whatever it leaves behind."""
        graph, labels = self.graph, self.graph.loops[back]
        loop = [graph.blocks[label] for label in labels]
        if back not in self.loops_left:
            self.loops_left.add(back)
            made = {line.partition(" = ")[0] for block in loop for line in block.lines}
            made |= {block.ending.result for block in loop if isinstance(block.ending, Call)}
            outside = [block for block in graph.order if block.label not in labels]
            used = NAME.findall(" ".join(line for block in outside for line in (*block.lines, *uses_of(block))))
            self._mark(made.intersection(used))
        if self._matters_after(exits):
            self._mark_changes(loop)


def _asked(block: Block) -> object:
    return block.ending.callee and block.ending.callee.identity  # type: ignore[union-attr]
