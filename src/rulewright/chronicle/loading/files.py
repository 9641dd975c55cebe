"""The shape of an encounter file, and the checks that need no knowledge of the game's content."""

from __future__ import annotations

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StrictInt, ValidationError, model_validator

from rulewright import InputError, SetupError, match_name
from rulewright.chronicle.rules.board import TALLEST, WIDEST
from rulewright.chronicle.rules.menu import MOST_CHARACTERS
from rulewright.chronicle.rules.squares import Square, distance

WALL, FLOOR = "#", "."
LONGEST_NAME, LARGEST_STAT = 40, 10_000


def _printable(name: str) -> str:
    if any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise ValueError("A name cannot hold control characters or line breaks.")
    return unicodedata.normalize("NFC", name)


Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME), AfterValidator(_printable)]
Amount = Annotated[StrictInt, Field(ge=0, le=LARGEST_STAT)]


class _Table(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError(f"Expected a table with the keys {', '.join(cls.model_fields)}.")
        try:
            matched = {match_name(str(key), cls.model_fields, "key"): value for key, value in table.items()}
        except InputError as error:
            raise ValueError(str(error)) from None
        if len(matched) < len(table):
            raise ValueError("A key is given twice, in different letter case.")
        return matched


class Member(_Table):
    name: Name
    roles: list[str] = Field(min_length=1, max_length=4)
    at: list[StrictInt] = Field(min_length=2, max_length=2)
    stats: dict[str, Amount] = {}
    health: Annotated[StrictInt, Field(ge=1)] | None = None
    resources: dict[str, Amount] = {}
    weapon: str | None = None
    equipment: list[str] = Field([], max_length=8)
    abilities: list[str] = Field([], max_length=1_000)
    without: list[str] = Field([], max_length=1_000)

    @property
    def square(self) -> Square:
        return Square(*self.at)


class Team(_Table):
    name: Name
    members: list[Member] = Field(min_length=1)


class EncounterFile(_Table):
    map: str
    teams: list[Team] = Field(min_length=2, max_length=4)

    @property
    def rows(self) -> list[str]:
        return [row.strip() for row in self.map.splitlines()]

    def floor(self) -> list[Square]:
        return [Square(x, y) for y, row in enumerate(self.rows) for x, symbol in enumerate(row) if symbol == FLOOR]


def read(table: dict[str, Any]) -> EncounterFile:
    try:
        file = EncounterFile.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(_place(table, fault["loc"]) + _cause(fault)) from None
    _check_map(file.rows)
    _check_teams(file)
    return file


def _place(table: Any, path: tuple[int | str, ...]) -> str:
    """`team 2 (blue), member 1 (Moth), at: `"""
    parts: list[str] = []
    for step in path:
        if isinstance(table, dict):
            table = {str(key).strip().lower(): value for key, value in table.items()}.get(str(step).lower())
            parts.append(str(step))
        elif isinstance(table, list) and isinstance(step, int):
            table = table[step]
            name = table.get("name") if isinstance(table, dict) else None
            label = f" ({name[:LONGEST_NAME]})" if isinstance(name, str) and name.isprintable() and name else ""
            noun = parts[-1].removesuffix("s") if parts[-1] in ("teams", "members", "roles") else f"{parts[-1]}, item"
            parts[-1] = f"{noun} {step + 1}{label}"
    return f"{', '.join(parts)}: " if parts else ""


def _cause(fault: Any) -> str:
    limits = fault.get("ctx", {})
    match fault["type"]:
        case "value_error":
            return str(limits["error"])
        case "missing":
            return "this key is missing."
        case "too_short":
            return f"there must be at least {limits['min_length']}, not {limits['actual_length']}."
        case "too_long":
            return f"there can be at most {limits['max_length']}, not {len(fault['input'])}."
    return f"{fault['msg'].replace('Input', 'it').replace('String', 'it')}, not {repr(fault['input'])[:60]}."


def _check_map(rows: list[str]) -> None:
    if not rows:
        raise SetupError("map: it is empty. Draw it with . for floor and # for walls.")
    if len(rows) > TALLEST or len(rows[0]) > WIDEST:
        raise SetupError(f"map: it is {len(rows[0])} x {len(rows)}, and the limit is {WIDEST} wide by {TALLEST} tall.")
    for y, row in enumerate(rows):
        for x, symbol in enumerate(row):
            if symbol not in (WALL, FLOOR):
                raise SetupError(f"map: there is {symbol!r} at [{x}, {y}]. Use . for floor and # for walls.")
        if len(row) != len(rows[0]):
            raise SetupError(f"map: row {y + 1} (y = {y}) has {len(row)} squares, but the first has {len(rows[0])}.")


def _check_teams(file: EncounterFile) -> None:
    members = [member for team in file.teams for member in team.members]
    if len(members) > MOST_CHARACTERS:
        raise SetupError(f"teams: there are {len(members)} characters, and the limit is {MOST_CHARACTERS}.")
    for team in file.teams:
        if team.name.casefold() in ("draw", "unfinished"):
            raise SetupError(f"teams: {team.name!r} is the name of an outcome, so it cannot name a team.")
    for what, names in (("teams", [team.name for team in file.teams]), ("characters", [m.name for m in members])):
        folded = [name.casefold() for name in names]
        if twice := [name for name in names if folded.count(name.casefold()) > 1]:
            raise SetupError(f"teams: two {what} are called {twice[0]}. Give each a name of its own.")
    rows, floor, taken = file.rows, file.floor(), dict[Square, str]()
    for team in file.teams:
        for member in team.members:
            square = member.square
            if square in taken:
                fault = f"where {taken[square]} already stands"
            elif not (0 <= square.x < len(rows[0]) and 0 <= square.y < len(rows)):
                fault = f"which is off the map: x runs from 0 to {len(rows[0]) - 1}, and y from 0 to {len(rows) - 1}"
            elif rows[square.y][square.x] == WALL:
                fault = "which is a wall"
            else:
                taken[square] = member.name
                continue
            free = sorted(set(floor) - {each.square for each in members}, key=lambda at: (distance(at, square), at))
            advice = f" The nearest free square is {list(free[0])}." if free else ""
            raise SetupError(f"team {team.name}: {member.name} starts at {member.at}, {fault}.{advice}")
