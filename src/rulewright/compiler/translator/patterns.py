"""`match`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import FALSE, Union, Value, known, unpack

_MATCH_THEMSELVES = bool, dict, float, frozenset, int, list, set, str, tuple
Bindings = list[tuple[str, Value]]


class Patterns(Part):
    """Each pattern either leaves for `failed`, or goes on. Names are bound only once all of it has matched."""

    def run_match(self, node: ast.Match) -> None:
        subject, done = self.expressions.evaluate(node.subject), self.flow.label()

        def try_each() -> None:
            for case in node.cases:
                failed = self.flow.label()
                self.flow.path(done, partial(self._run_case, case, subject, partial(self.flow.leave, failed)))
                self.flow.arrive(failed)

        self.flow.path(done, try_each)
        self.flow.arrive(done)

    def _run_case(self, case: ast.match_case, subject: Value, fail: Callable[[], None]) -> None:
        self.frame.line = case.pattern.lineno
        for name, value in self._match(case.pattern, subject, fail):
            self.statements.assign(name, value)
        if case.guard is not None:
            self.expressions.branch(case.guard, lambda: None, fail)
        self.statements.run(case.body)

    def _match(self, pattern: ast.pattern, subject: Value, fail: Callable[[], None]) -> Bindings:
        def need(truth: Value) -> None:
            self.flow.choose(self.operators.truth(truth), lambda: None, fail)

        match pattern:
            case ast.MatchValue(value):
                need(self.comparisons.compare("eq", subject, self.expressions.evaluate(value)))
            case ast.MatchSingleton(constant):
                need(self.comparisons.identical(subject, known(constant)))
            case ast.MatchAs(inner, name):
                return (self._match(inner, subject, fail) if inner else []) + ([(name, subject)] if name else [])
            case ast.MatchOr(choices):
                return self._joined(pattern, lambda carry: self._match_any(choices, subject, fail, carry))
            case ast.MatchSequence() | ast.MatchClass() if isinstance(subject.type, Union):
                return self._joined(
                    pattern,
                    lambda carry: self.flow.split(subject, lambda each: carry(self._match(pattern, each, fail))),
                )
            case ast.MatchSequence(parts):
                return self._match_sequence(parts, subject, need, fail)
            case ast.MatchClass():
                return self._match_class(pattern, subject, need, fail)
            case _:
                raise UnsupportedError("a pattern for a dict does not compile; test its keys with `in`")
        return []

    def _joined(self, pattern: ast.pattern, work: Callable[[Callable[[Bindings], None]], object]) -> Bindings:
        """Brings bindings past a place where paths meet, under names that no code can use."""
        names: dict[str, tuple[int, str]] = {}

        def carry(bindings: Bindings) -> None:
            for name, value in bindings:
                names[name] = self.frame.number, f"{name} at {pattern.lineno}:{pattern.col_offset}"
                self.flow.names[names[name]] = value

        work(carry)
        bindings = [(name, self.flow.read(hidden)) for name, hidden in names.items()]
        for hidden in names.values():
            del self.flow.names[hidden]
        return bindings

    def _match_any(
        self, choices: list[ast.pattern], subject: Value, fail: Callable[[], None], carry: Callable[[Bindings], None]
    ) -> None:
        matched = self.flow.label()

        def try_each() -> None:
            for choice in choices:
                failed = self.flow.label()
                leave = partial(self.flow.leave, failed)
                self.flow.path(matched, lambda choice=choice, leave=leave: carry(self._match(choice, subject, leave)))  # type: ignore[misc]
                self.flow.arrive(failed)
            fail()

        self.flow.path(matched, try_each)
        self.flow.arrive(matched)

    def _match_sequence(
        self, parts: list[ast.pattern], subject: Value, need: Callable[[Value], None], fail: Callable[[], None]
    ) -> Bindings:
        need(FALSE if self.operators.is_text(subject) else self.comparisons.is_instance(subject, (Sequence,)))
        if unpack(subject) is not None and any(
            self.operators.has_special(subject, f"__{name}__") for name in ("len", "iter", "getitem")
        ):
            raise UnsupportedError(f"{subject.type} is a sequence in a way of its own, so it cannot be matched")
        star = next((place for place, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
        length = known(len(parts) - (star is not None))
        need(self.comparisons.compare("eq" if star is None else "ge", self.operators.length(subject), length))
        bindings = []
        for part, item in zip(parts, self.statements.unpacked(subject, len(parts), star), strict=True):
            if not isinstance(part, ast.MatchStar):
                bindings += self._match(part, item, fail)
            elif part.name:
                bindings.append((part.name, item))
        return bindings

    def _match_class(
        self, pattern: ast.MatchClass, subject: Value, need: Callable[[Value], None], fail: Callable[[], None]
    ) -> Bindings:
        wanted = self.expressions.evaluate(pattern.cls)
        if not (wanted.is_known and isinstance(wanted.known, type)):
            raise UnsupportedError("the class in a pattern must be a constant")
        cls = wanted.known
        need(self.calls.invoke(isinstance, subject, wanted))
        subject = self.expressions.as_instance(subject, (cls,), True)
        names = getattr(cls, "__match_args__", ())
        if not names and len(pattern.patterns) == 1 and issubclass(cls, _MATCH_THEMSELVES):
            values = [subject]
        elif len(pattern.patterns) <= len(names) and not {*names[: len(pattern.patterns)]} & {*pattern.kwd_attrs}:
            values = [self.attributes.get(subject, name) for name in names[: len(pattern.patterns)]]
        else:
            raise UnsupportedError(f"{cls.__name__} does not take these patterns")
        values += [self.attributes.get(subject, name) for name in pattern.kwd_attrs]
        parts = zip([*pattern.patterns, *pattern.kwd_patterns], values, strict=True)
        return [binding for part, value in parts for binding in self._match(part, value, fail)]
