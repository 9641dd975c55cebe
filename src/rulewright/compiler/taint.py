"""Finds the questions at which a suspended rule's locals may tell what a seat has not seen: a taint analysis.

Secrets come from Hidden fields, the dice and secret answers. They flow into whatever is worked out from them, into
collections, and into values that differ by which way a branch on a secret went. Writing one to a field that is not
hidden makes it public. The analysis errs toward calling a value secret, which only makes a search take more care.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from rulewright.compiler.ir import Block, Call, Function
from rulewright.compiler.suspension import NAME, live_after, suspends, uses_of

SECRET, PUBLIC = "freeze i64", "freeze ptr"
"""The instructions that mark a value as one or the other."""
_TAG = re.compile(r"!tbaa !(\d+)")


class Summary(NamedTuple):
    result: bool = False
    changes_arguments: bool = False
    """It puts a secret into a collection that it is given."""


class Taint:
    def __init__(self, secret_tags: set[str]) -> None:
        self.secret_tags = secret_tags
        self.secret_sites: set[Block] = set()
        self._summaries: dict[tuple[Function, frozenset[int]], Summary] = {}
        self._current: set[tuple[Function, frozenset[int]]] = set()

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


class _Flow:
    """One function, for one set of secret arguments."""

    def __init__(self, taint: Taint, function: Function, secret_arguments: frozenset[int]) -> None:
        assert function.body is not None
        self.taint, self.function, self.code = taint, function, function.body
        self.blocks = {block.label: block for block in self.code.blocks}
        self.same: dict[str, str] = {}
        """Union-find over the pointers that may lead to one collection."""
        self.in_arena = {name for name in self.code.parameters if name[1] == "p"}
        for block in self.code.blocks:
            self._join_pointers(block)
        self.secrets = {self._root(self.code.parameters[place]) for place in secret_arguments}
        self.branches: set[Block] = set()

    def summary(self) -> Summary:
        count = -1
        while count != len(self.secrets):
            count = len(self.secrets)
            for block in self.code.blocks:
                self._spread(block)
        if self.function.suspends:
            self.taint.secret_sites |= {block for block, live in live_after(self.code).items() if self._any(live)}
        returns = [block for block in self.code.blocks if str(block.ending).startswith("ret ")]
        collections = [name for name in self.code.parameters if name[1] == "p"]
        return Summary(any(self._any(uses_of(block)) for block in returns), self._any(collections))

    def _root(self, name: str) -> str:
        while name in self.same:
            name = self.same[name]
        return name

    def _any(self, names: list[str]) -> bool:
        return any(self._root(name) in self.secrets for name in names)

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
                if (one := self._root(first)) != (another := self._root(other)):
                    self.same[another] = one
        self.in_arena |= {name for group in groups for name in group if name[1] == "p"}

    def _is_local(self, pointer: str) -> bool:
        """A variable or a collection, and not a field."""
        root = self._root(pointer)
        return pointer.startswith("%v") or any(self._root(name) == root for name in self.in_arena)

    def _spread(self, block: Block) -> None:
        for line in block.lines:
            names = NAME.findall(line)
            if line.startswith("store "):
                target = line.partition(", ptr ")[2].partition(",")[0]
                if self._any(names) and self._is_local(target):
                    self.secrets.add(self._root(target))
            elif names and line.startswith(names[0]) and PUBLIC not in line:
                tag = _TAG.search(line)
                if self._any(names[1:]) or SECRET in line or (tag and tag[1] in self.taint.secret_tags):
                    self.secrets.add(self._root(names[0]))
        call = block.ending
        if isinstance(call, Call) and call.callee is not None:
            given = frozenset(place for place, name in enumerate(call.arguments) if self._any([name]))
            summary = self.taint.summary(call.callee, given)
            changed = [name for name in call.arguments if name.startswith("%p") and summary.changes_arguments]
            self.secrets.update(map(self._root, [call.result] * summary.result + changed))
        elif isinstance(call, str) and block not in self.branches and self._any(uses_of(block)):
            if len(arms := [label for label in dict.fromkeys(block.successors) if self._goes_on(label)]) > 1:
                self.branches.add(block)
                self._diverge(block, arms)

    def _goes_on(self, label: str) -> bool:
        return self.blocks[label].ending != "br label %fault"

    def _reachable(self, labels: list[str], avoiding: str = "") -> set[str]:
        found = set(labels) - {avoiding}
        for label in (waiting := list(found)):
            fresh = [each for each in self.blocks[label].successors if each not in found and each != avoiding]
            found.update(fresh)
            waiting += fresh
        return found

    def _diverge(self, branch: Block, arms: list[str]) -> None:
        """Marks what shows which way a branch went: the values of paths that meet again, or leave a loop apart."""
        order, backward = self.code.walk()
        way = {(branch.label, arm): arm for arm in arms}
        reached: dict[str, str] = {}
        joins = []
        for block in order[order.index(branch) + 1 :]:
            ways = {each for (start, end), each in way.items() if end == block.label and (start, end) not in backward}
            if ways:
                reached[block.label] = block.label if len(ways) > 1 else ways.pop()
                joins += [block] * (reached[block.label] == block.label and block.label not in arms)
                way |= {(block.label, label): reached[block.label] for label in block.successors}
        for block in joins:
            self.secrets.update(map(self._root, re.findall(r"load \w+, ptr (%v\w+)", " ".join(block.lines))))
        apart = [self.blocks[label] for label, each in reached.items() if each in arms]
        if self._matters_after([block.label for block in joins]):
            self._mark_changes(apart)
        for latch, head in backward:
            loop = {label for label in self._reachable([head]) if latch in self._reachable([label], head)} | {head}
            exits = {edge: each for edge, each in way.items() if edge[0] in loop and edge[1] not in loop}
            early = [end for (_, end), each in exits.items() if self._goes_on(end) and each != way.get((latch, head))]
            if branch.label in loop and early:
                self._mark_leaving([self.blocks[label] for label in loop], early)
        asking = [(reached[block.label], block) for block in apart if suspends(block)]
        for arm, block in asking:  # One question in both arms: which call it is would tell the way.
            if any(arm != other and _asked(block) == _asked(each) for other, each in asking):
                self.taint.secret_sites.add(block)

    def _matters_after(self, labels: list[str]) -> bool:
        later = self._reachable(labels)
        return bool(labels) and (not self.function.suspends or any(suspends(self.blocks[label]) for label in later))

    def _mark_changes(self, blocks: list[Block]) -> None:
        for block in blocks:
            targets = re.findall(r"^store .*?, ptr (%[pa]\d+)", "\n".join(block.lines), re.MULTILINE)
            if isinstance(call := block.ending, Call) and call.callee and "collection" in call.callee.effects:
                targets += [name for name in call.arguments if name.startswith("%p")]
            self.secrets.update(self._root(each) for each in targets if self._is_local(each))

    def _mark_leaving(self, loop: list[Block], exits: list[str]) -> None:
        """How many turns a loop took shows in whatever it leaves behind."""
        made = {line.partition(" = ")[0] for block in loop for line in block.lines}
        made |= {block.ending.result for block in loop if isinstance(block.ending, Call)}
        for block in self.code.blocks:
            for line in () if block in loop else [*block.lines, " ".join(uses_of(block))]:
                self.secrets.update(self._root(name) for name in NAME.findall(line) if name in made)
        if self._matters_after(exits):
            self._mark_changes(loop)


def _asked(block: Block) -> object:
    return block.ending.callee and block.ending.callee.identity  # type: ignore[union-attr]
