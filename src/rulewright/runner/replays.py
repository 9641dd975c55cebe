"""Replays: JSON with a game's setup, seed, actions and events. Reading one needs no rules, and runs no code."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rulewright.engine.errors import IllegalActionError, InputError, PlayError
from rulewright.engine.files import read_text, registered_games
from rulewright.engine.recording import Change, Event, Recorder
from rulewright.engine.saving import FileKind, write_whole
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.match import Match
from rulewright.runner.players import LARGEST_SEED, Player

VERSION = 1
REPLAY = FileKind("a replay", rb'(?s)\s*\{.*"format"\s*:\s*"rulewright replay"')
LARGEST_REPLAY = 256 << 20
Count = Annotated[int, Field(ge=0, le=LARGEST_SEED)]
_CELL_OF_LIST = re.compile(r"(\[\d+\]| count)$")


class Replay(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    format: Literal["rulewright replay"]
    version: Literal[1]
    game: Annotated[str, Field(max_length=255)]
    includes: list[str]
    """File names, for the reader's information. They are never opened."""
    setup: dict[str, Any]
    set: dict[str, int]
    """The parameters that were not at their defaults."""
    params: dict[str, int]
    """All parameters, as they stood."""
    players: list[str]
    seed: Count
    index: Count
    outcome: str | None
    """None if the game was left before its end."""
    turns: Count
    actions: list[tuple[int, list[int]]]
    events: list[Event]
    note: str | None = None
    """Why the game stopped short, such as a forfeit."""

    @classmethod
    def of(cls, match: Match) -> Replay:
        variant, own = match.variant, match.variant.catalogue.params
        return cls.model_construct(
            format="rulewright replay",
            version=VERSION,
            game=Path(variant.name).name,
            includes=[
                Path(each).name if isinstance(each, str | Path) else getattr(each, "__name__", str(each))
                for each in variant.includes
            ],
            setup=variant.table,
            set={name: value for name, value in variant.changed_values().items() if name in own},
            params={name: variant.values[name] for name in own},
            players=[player.name for player in match.players],
            seed=match.seed,
            index=match.index,
            outcome=match.outcome,
            turns=match.game.turns,
            actions=list(match.actions),
            events=list(match.events),
        )

    @classmethod
    def parse(cls, text: str, place: str) -> Replay:
        try:
            replay = cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"{place}: {_complaint(error)}") from None
        for number, event in enumerate(replay.events):
            if event.id != number or not (event.parent is None or 0 <= event.parent < number):
                raise InputError(
                    f"{place}: this replay is damaged: the event at place {number} has a wrong id or parent."
                )
        return replay

    @classmethod
    def load(cls, path: str | Path) -> Replay:
        return cls.parse(read_text(Path(path), LARGEST_REPLAY), str(path))

    def save(self, path: str | Path) -> None:
        write_whole(path, self.model_dump_json() + "\n", REPLAY)

    def variant(
        self, game: GameName | None = None, include: Iterable[Any] = (), *, as_it_stood: bool = False
    ) -> Variant:
        """Today's rules, from the given files or a registered game; `as_it_stood` also restores old defaults."""
        include = tuple(include)
        if game is None and self.game not in registered_games():
            raise InputError(f"This replay is of {self.game!r}, which is not installed. Give its file with --game.")
        if self.includes and not include:
            raise InputError(f"This game was played with {', '.join(self.includes)}. Give each file with --include.")
        setup = {key: value for key, value in self.setup.items() if key.strip().lower() not in ("include", "set")}
        variant = Variant(game or self.game, setup=setup, set=self.set, include=include)
        if former := {n: v for n, v in variant.game_class.former_values.items() if n not in self.params}:
            variant = variant.with_values(former)
        return (
            variant.with_values({n: v for n, v in self.params.items() if n in variant.params})
            if as_it_stood
            else variant
        )

    def begin(self, variant: Variant, recorder: Callable[[Variant, Any], Recorder] = Recorder) -> Match:
        """The game at its start, with no bots."""
        if len(self.players) != variant.seats:
            raise InputError(f"This replay has {len(self.players)} players, but the game has {variant.seats} seats.")
        return Match(variant, [Player(name, None) for name in self.players], self.seed, self.index, recorder=recorder)

    def continue_in(self, match: Match, stop: int | None = None) -> Match:
        """Plays the recorded actions that `match` has not had yet, up to number `stop`. Raises IllegalActionError."""
        for seat, cells in self.actions[len(match.actions) : stop]:
            match.submit_cells(seat, cells)
            if not match.waiting():
                match.step()
        return match


def _complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"] == ("format",):
        return "this is not a rulewright replay."
    if first["loc"] == ("version",) and first["type"] != "missing":
        found = json.dumps(first["input"])[:20]
        return f"this replay has format version {found}, and this rulewright reads version {VERSION}."
    return f"this replay is damaged: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}."


@dataclass(frozen=True)
class Replayed:
    game: str
    players: list[str]
    seed: int
    index: int
    outcome: str | None
    turns: int
    events: list[Event]
    verified: bool | None
    """None if no check was asked for."""
    difference: str | None
    note: str | None


def first_difference(saved: Replay, variant: Variant) -> str | None:
    """Plays the saved actions again, and tells where the game first departs from the record."""
    return play_again(saved, saved.begin(variant))


def play_again(saved: Replay, match: Match) -> str | None:
    """As `first_difference`, in a match that has been begun."""
    broke_off = None
    try:
        saved.continue_in(match)
    except (IllegalActionError, PlayError) as error:
        broke_off = f"Action {len(match.actions)} can no longer be played: {error}"
    if (number := first_differing_event(saved.events, match.events)) is not None:
        then, now = (events[number] if number < len(events) else None for events in (saved.events, match.events))
        fields = _differing_fields(then, now) if then and now else []
        told = f"Event {number} differs{' in its ' + ', '.join(fields) if fields else ''}."
        today = broke_off if now is None and broke_off else describe_event(now)
        return f"{told}\n  saved: {describe_event(then)}\n  now:   {today}"
    if broke_off or (saved.outcome, saved.turns) == (match.outcome, match.game.turns):
        return broke_off
    ending = f"{match.outcome} after {match.game.turns}"
    return f"The saved game ends {saved.outcome} after {saved.turns} turns; now it is {ending}."


def first_differing_event(saved: list[Event], now: list[Event]) -> int | None:
    for number, pair in enumerate(zip_longest(saved, now)):
        if None in pair or _differing_fields(*pair):
            return number
    return None


def _differing_fields(then: Event, now: Event) -> list[str]:
    """A reworded docstring changes nothing that happened, and nor does who was told."""
    ignored = {"seen_by", "changes", *(["text"] if then.type == "rule" else [])}
    names = [name for name, value in vars(then).items() if name not in ignored and value != getattr(now, name)]
    old, new = _comparable(then.changes, now.changes)
    return names if len(old) == len(new) and all(map(_is_same_change, old, new)) else [*names, "changes"]


def _comparable(then: list[Change], now: list[Change]) -> tuple[list[Change], list[Change]]:
    """Leaves out a list that was saved cell by cell, as lists of classes once were, and is told whole today."""
    if then == now:
        return then, now
    whole = {each.what for each in now if each.after.startswith("(")} - {each.what for each in then}
    lists = [_CELL_OF_LIST.sub("", each.what) for each in then]
    retold = whole.intersection(lists)
    kept = [each for each, name in zip(then, lists, strict=True) if name not in retold]
    return kept, [each for each in now if each.what not in retold]


def _is_same_change(then: Change, now: Change) -> bool:
    """A field that was saved as a bit mask may be a set today."""
    became_a_set = now.after.startswith("{") and then.after.lstrip("-").isdigit()
    return then.what == now.what and (became_a_set or (then.before, then.after) == (now.before, now.after))


def describe_event(event: Event | None) -> str:
    if event is None:
        return "no such event"
    return f"turn {event.turn}, {event.text}" + "".join(f" [{change}]" for change in event.changes)


def replay(
    file: str | Path, *, verify: bool = False, game: GameName | None = None, include: Iterable[Any] = ()
) -> Replayed:
    """Reads a saved game. With `verify` it is also played again, by today's rules, and compared."""
    saved = Replay.load(file)
    difference = first_difference(saved, saved.variant(game, include)) if verify else None
    verified = difference is None if verify else None
    return Replayed(
        saved.game,
        saved.players,
        saved.seed,
        saved.index,
        saved.outcome,
        saved.turns,
        saved.events,
        verified,
        difference,
        saved.note,
    )
