"""Who is in a contest: those named in this run, and those of earlier runs who have not left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rulewright.arena.database import Entrant
from rulewright.arena.entries import Entry, built_in, clean_name
from rulewright.arena.intake import MOST_ENTRANTS, Intake
from rulewright.engine.errors import InputError, match_name

_NAMES_TOLD = 12


@dataclass
class Roster:
    entries: list[Entry]
    absent: set[str] = field(default_factory=set)
    """Their results stay, but they can play no more: their files are not where they were, or as they were."""
    notes: list[str] = field(default_factory=list)


def listing(names: Iterable[str]) -> str:
    names = sorted(names)
    return ", ".join(names[:_NAMES_TOLD]) + f" and {len(names) - _NAMES_TOLD:,} more" * (len(names) > _NAMES_TOLD)


def _with_source(entry: Entry) -> str:
    return f"{entry.name} from {entry.source.name}" if entry.source else entry.name


def gather(intake: Intake, given: Sequence[str | Path], earlier: Sequence[Entrant], drop: Iterable[str]) -> Roster:
    known = {each.person: each.name for each in earlier if each.person}
    students = {each.name.casefold() for each in earlier if not each.built_in}
    named = {}
    for entry in intake.all(given, known):
        clashes = not entry.source and entry.name.casefold() in students
        entry = replace(entry, name=f"{entry.name} (built in)") if clashes else entry
        named[entry.name.casefold()] = entry
    everyone = [each.name for each in earlier] + [entry.name for entry in named.values()]
    dropped = {match_name(clean_name(name), everyone, "entrant").casefold() for name in drop}
    sources = {Path(str(each).strip()).resolve() for each in given}
    others = [each for each in earlier if each.name.casefold() not in named.keys() | dropped]
    gone = [each.name for each in others if _has_gone(each, sources, intake.seen)]
    roster = Roster([entry for key, entry in named.items() if key not in dropped])
    if again := [_with_source(each) for each in roster.entries if each.person in intake.handed_in_again]:
        roster.notes.append(f"In several downloads, with different files. Taken: {listing(again)}.")
    if kept := [each for each in others if each.name not in gone]:
        _recall(roster, intake, kept, known)
        roster.notes.append(f"Kept from earlier runs: {listing(e.name for e in kept)}. --drop NAME takes one out.")
    # Without a site's number, a file from elsewhere could be a namesake's.
    if changed := [
        old.name if new.person or old.source in (None, new.source) else _with_source(new)
        for old in earlier
        if (new := named.get(old.name.casefold())) and new.digest != old.digest
    ]:
        roster.notes.append(f"Replaced by a new version: {listing(changed)}.")
    if gone:
        roster.notes.append(f"Out of the standings, as their files have gone: {listing(gone)}.")
    if len(roster.entries) > MOST_ENTRANTS:
        raise InputError(f"A contest takes at most {MOST_ENTRANTS:,} entrants.")
    roster.entries.sort(key=lambda entry: entry.name)
    return roster


def _has_gone(entrant: Entrant, sources: set[Path], seen: set[str]) -> bool:
    """It was taken out of a folder that is named again, or its own file has been deleted."""
    if entrant.source is None:  # Version 1 kept no sources, and knew students by their files' names.
        return not entrant.built_in and entrant.name in seen
    is_own = entrant.source.suffix.lower() == ".py" or entrant.source.name == entrant.name
    return entrant.source in sources or (is_own and entrant.source.parent.is_dir() and not entrant.source.exists())


def _recall(roster: Roster, intake: Intake, kept: list[Entrant], known: dict[str, str]) -> None:
    """Only the very files that played before are run without being named."""
    found: dict[object, Entry] = {}
    skipped = list(intake.skipped)
    for source in {each.source for each in kept if each.source}:
        with suppress(InputError):
            found |= {(source, entry.name, entry.digest): entry for entry in intake.all([source], known)}
    intake.skipped = skipped
    for each in kept:
        entry = found.get((each.source, each.name, each.digest))
        if each.built_in and not each.source:
            entry = replace(built_in(each.built_in), name=each.name)
        elif entry is None:
            entry = Entry(each.name, digest=each.digest, person=each.person, source=each.source)
            roster.absent.add(each.name)
        roster.entries.append(entry)
