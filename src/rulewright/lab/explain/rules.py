"""Whether a rule acted in a turn and, if it did not, what kept it from acting."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from rulewright.engine.constants import snake_case, written_name
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.rules import Rule
from rulewright.engine.variant import Variant
from rulewright.lab.explain.calls import last_turn, watch
from rulewright.lab.explain.findings import Finding, Reason, Subject, findings_of
from rulewright.lab.explain.watcher import RuleWatcher
from rulewright.runner.replays import Replay

MOST_FINDINGS = 40
_MOST_SPANS = 12
_IN_WORDS = {
    Reason.ACTED: "it acted",
    Reason.CANCELLED: "it was cancelled",
    Reason.STOPPED: "it was called, and did nothing",
    Reason.FAILED: "it was chosen, and came to nothing",
    Reason.PASSED_OVER: "it was ready, and passed over",
    Reason.NO_TARGET: "it had no target",
    Reason.UNAFFORDABLE: "it was unaffordable",
    Reason.COOLING: "it was cooling down",
    Reason.NOT_ALLOWED: "another rule did not allow it",
    Reason.NOT_ITS_TURN: "it was not its owner's turn",
    Reason.OWNER_DEAD: "its owner was dead",
    Reason.NOT_TOLD: "it was not told of its event",
    Reason.NO_SUCH_EVENT: "there was no such event",
    Reason.IN_PLAY: "it was in play with no event to wait for",
    Reason.NEVER_ACTIVATED: "it was never activated",
}


@dataclass(frozen=True)
class Account:
    rule: str
    sentence: str
    turn: int | None
    """None for the whole game."""
    acted: bool
    summary: str
    reasons: list[str]
    """Each finding, in words."""
    findings: list[Finding]
    """For the whole game, those of the first turn for each reason."""
    left_out: int
    """How many more findings there were."""
    turns: dict[Reason, list[int]]
    """Each turn of the game, under the reason that tells most about it."""
    difference: str | None
    """How the rules that were given depart from the saved game. The account is then of the game that they play."""


def rule_names(variant: Variant) -> dict[str, list[type]]:
    """What can be asked about. A game without Rules is its own only rule."""
    names: dict[str, list[type]] = {}
    for kind in variant.catalogue.subclasses(Rule):
        if not kind.__module__.startswith("rulewright.engine"):
            names.setdefault(written_name(kind), []).append(kind)
    return names or {written_name(variant.game_class): [variant.game_class]}


def find_rule(names: Iterable[str], wanted: str) -> str:
    """`Rage.Drains` may be given as `rage.drains`, or as `drains` if no other rule ends so."""

    def squeezed(name: str) -> str:
        return "".join(snake_case(name).replace("_", " ").casefold().split())

    names, key = list(names), squeezed(wanted)
    if wanted.strip() in names:
        return wanted.strip()
    found = [name for name in names if squeezed(name) == key]
    found = found or [name for name in names if squeezed(name).endswith(f".{key}")]
    if len(found) > 1:
        raise InputError(f"Several rules are called {wanted.strip()!r}: {', '.join(found)}. Give the whole name.")
    return found[0] if found else match_name(wanted[:200], names, "rule")


def why_rule(saved: Replay, rule: str, turn: int | None, variant: Variant) -> Account:
    """Plays the saved game again. With no turn, the account is of the whole game."""
    names, last = rule_names(variant), last_turn(saved)
    name = find_rule(names, rule)
    if turn is not None and not 1 <= turn <= last:
        raise InputError(f"There is no turn {turn}: this replay has the turns 1 to {last}.")
    subject = Subject(variant, names[name])
    watcher, difference = watch(saved, variant, partial(RuleWatcher, subject, {turn or 0}), turn or last)
    reasons = {number: notes.reason() for number, notes in watcher.turns.items()}
    turns = {r: listed for r in Reason if (listed := [number for number in reasons if reasons[number] is r])}
    if turn is None:
        findings, acted = _examples(saved, variant, subject, turns), Reason.ACTED in turns
        parts = [f"{_IN_WORDS[reason]} in {spans(listed)}" for reason, listed in turns.items()]
        summary = f"{name}{'' if acted else ' never acted'}: {'; '.join(parts) or 'nothing was played'}."
    else:
        findings = findings_of(subject, watcher.turns, turn) if turn in reasons else []
        acted = reasons.get(turn) is Reason.ACTED
        why = _IN_WORDS[reasons[turn]] if turn in reasons else "nothing was played in it"
        summary = f"{name} acted in turn {turn}." if acted else f"{name} did not act in turn {turn}: {why}."
        if refusers := sorted({each.rule for each in findings if each.reason is Reason.REFUSED and not acted}):
            summary += f" {' and '.join(refusers)} said no to a choice."
    shown, sentence = findings[:MOST_FINDINGS], variant.sentence(names[name][0])
    told = [str(each) if turn else f"Turn {each.turn}: {each}" for each in shown]
    return Account(name, sentence, turn, acted, summary, told, shown, len(findings) - len(shown), turns, difference)


def _examples(saved: Replay, variant: Variant, subject: Subject, turns: dict[Reason, list[int]]) -> list[Finding]:
    """Plays the game once more, to follow the first turn for each reason line by line."""
    firsts = {listed[0]: reason for reason, listed in turns.items()}
    watcher, _ = watch(saved, variant, partial(RuleWatcher, subject, set(firsts)), last_turn(saved))
    return [
        each
        for turn, reason in firsts.items()
        for each in findings_of(subject, watcher.turns, turn)
        if each.reason is reason or (each.reason is Reason.REFUSED and reason is not Reason.ACTED)
    ]


def spans(turns: list[int]) -> str:
    """`turns 1 to 4, 7, 9`."""
    runs = [[turn for _, turn in run] for _, run in groupby(enumerate(turns), lambda pair: pair[1] - pair[0])]
    told = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs[:_MOST_SPANS]]
    more = sum(map(len, runs[_MOST_SPANS:]))
    return f"turn{'s' * (len(turns) > 1)} {', '.join(told)}{f' and {more:,} more' if more else ''}"
