"""The shapes of requests' bodies."""

from __future__ import annotations

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat, ValidationError
from starlette.requests import Request as Http

from rulewright.engine.control import MOST_SEATS
from rulewright.engine.errors import InputError
from rulewright.engine.files import parse_toml
from rulewright.runner.players import Request
from rulewright.web.guard import read_body
from rulewright.web.library import Library
from rulewright.web.store import Chosen

LARGEST_FORM = 128 << 10
LARGEST_REPLAY = 32 << 20
LONGEST_FINAL = 99

F = TypeVar("F", bound="Form")
Name = Annotated[str, Field(max_length=255)]
Count = Annotated[int, Field(ge=0, le=2**53)]
Players = Annotated[list[Name], Field(max_length=MOST_SEATS)]


class Form(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    @classmethod
    async def of(cls: type[F], http: Http, most: int = LARGEST_FORM) -> F:
        try:
            return cls.model_validate_json(await read_body(http, most))
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}.") from None


class Choice(Form):
    """A game as the page has set it up. `upload` is the text of a setup file."""

    game: Name
    players: Players = []
    setup: Name | None = None
    upload: str | None = None
    upload_name: Name = "setup.toml"
    preset: Name | None = None
    set: dict[Name, int | Name] = {}
    seed: Annotated[str, Field(pattern="^[0-9]{1,19}$")] | None = None
    include: list[Name] | None = None
    """In place of the usual files of rules."""

    def chosen(self, library: Library) -> Chosen:
        offer, text = library.offer(self.game), self.upload and self.upload.removeprefix("\N{BYTE ORDER MARK}")
        return Chosen(
            game=offer.name,
            source=offer.game,
            players=self.players,
            setup=self.setup if text is None else parse_toml(text, "The setup"),
            preset=self.preset,
            set=self.set,
            includes=offer.usual_includes if self.include is None else self.include,
        )

    def request(self, library: Library) -> Request:
        return self.chosen(library).request(library)


class Draft(Choice):
    """With `lenient`, a value in `set` that cannot be used is told of, and does not refuse the rest."""

    lenient: bool = False


class Streamed(Form):
    """A panel's newer request ends its older one."""

    panel: Name
    number: Count


class Figures(Choice, Streamed):
    before: dict[Name, tuple[FiniteFloat, FiniteFloat, FiniteFloat]] | None = None
    """The `readings` of an earlier answer, to be compared with."""


class Study(Choice, Streamed):
    study: Literal["roles", "skills", "tune"]
    vary: dict[Name, Name] = {}
    target: Name = ""


class Example(Choice):
    find: Literal["typical", "longest", "shortest", "rule", "role", "changed", "number"]
    outcome: Name | None = None
    rule: Name = ""
    role: Name = ""
    index: Count = 0


class Look(Form):
    seat: Count | None = None
    since: Count = 0


class Why(Look):
    event: Count


class Advance(Look):
    at: Count


class Detail(Advance):
    part: Count


class Act(Advance):
    """An action, as a place in the game's menu or as its numbers."""

    option: int | None = None
    cells: Annotated[list[Annotated[int | bool, AfterValidator(int)]], Field(max_length=1024)] | None = None


class Reveal(Form):
    give_up: bool = False


class Branch(Form):
    step: Count
    players: Players


class Named(Form):
    name: Name


class Numbered(Form):
    number: Count


class ContestGame(Form):
    table: Count
    index: Count


class NewFinal(Form):
    names: Players
    length: Annotated[int, Field(ge=1, le=LONGEST_FINAL)]
