"""Picks from a recording the lines that are worth a player's reading."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich.text import Text

from rulewright.chronicle.rules import events as types
from rulewright.engine.constants import snake_case
from rulewright.engine.recording import Event
from rulewright.screen import plain

_QUIET = {"decision", "rule"} | {
    each.name
    for each in (types.START_ENCOUNTER, types.END_ENCOUNTER, types.END_TURN, types.ATTACK, types.HIT, types.STEP)
}
_STYLES = {
    types.TAKE_DAMAGE.name: "red",
    types.HEAL.name: "green",
    types.DEATH.name: "bold red",
    types.GAIN_STATUS.name: "magenta",
    types.LOSE_STATUS.name: "magenta",
    types.ACTIVATE_ABILITY.name: "bold",
    types.DODGE.name: "yellow",
    types.MOVE.name: "",
    types.SUMMON.name: "magenta",
    **{
        each.name: "cyan"
        for each in (types.EQUIP, types.UNEQUIP, types.BUILD_WALL, types.BREAK_WALL, types.REVEAL_THING)
    },
}


def story(events: list[Event], answered: bool = False) -> Iterator[Text]:
    """If `answered`, the decision among them was the answer to a question, which no other event tells."""
    cancellers = {
        event.parent: event.rule for event in events if any(c.what.endswith(" cancelled") for c in event.changes)
    }
    used, dead = "", set[str]()
    for event in events:
        if event.type in (types.START_TURN.name, types.ACTIVATE_ABILITY.name):
            used = event.text
        if event.type == types.START_TURN.name:
            yield plain(event.text.removesuffix(" began"), "underline")
        elif event.type == "decision" and answered:
            yield plain(f"  {event.text}", "cyan")
        elif event.type not in _QUIET and not _moves_no_resource(event):
            line = plain(f"  {event.text}", "strike" if event.cancelled else _STYLES.get(event.type, "dim"))
            if event.cancelled:
                rule = cancellers.get(event.id)
                line = Text.assemble(line, plain(f" (cancelled by {_ability(rule)})" if rule else " (cancelled)"))
            elif (
                event.rule
                and "." in event.rule
                and event.type != types.DEATH.name
                and not _goes_without_saying(event, used)
            ):
                line = Text.assemble(line, plain(f" ({_ability(event.rule)})", "dim"))
            yield line
        if event.type == types.DEATH.name and not event.cancelled:
            dead.add(event.text.removesuffix(" died"))
        for change in event.changes:
            if change.what.endswith(" ai") and (name := change.what.removesuffix(" ai")) not in dead:
                yield plain(
                    f"  The AI took over {name}" if change.after == "yes" else f"  The AI handed {name} back", "cyan"
                )


def _moves_no_resource(event: Event) -> bool:
    return event.type.startswith(("gain ", "lose ")) and re.search(r" (gained|lost) 0 ", event.text) is not None


def _goes_without_saying(event: Event, used: str) -> bool:
    return f" used {_ability(event.rule or '')} " in f"{used} "


def _ability(rule: str) -> str:
    return snake_case(rule.partition(".")[0]).replace("_", " ").title()
